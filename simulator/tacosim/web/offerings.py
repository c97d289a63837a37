"""What the command line lets the browser choose from. The browser names nothing else."""

import json
import threading
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

from tacosim.engine.game import Game
from tacosim.errors import InputError
from tacosim.games import GAMES
from tacosim.houserules.resolve import StoredSettings
from tacosim.houserules.settings import Rules
from tacosim.houserules.writing import changes
from tacosim.live.match import Venue
from tacosim.runs.plans.strategy import StrategySpecs, load_strategies, spec_list
from tacosim.runs.request import TableOptions
from tacosim.games import GameName, open_game
from tacosim.scripting.reach import digest
from tacosim.training.adapting import TeachingRequest

LEVELS = {
    "casual": "Newcomers (casual)",
    "master": "Strong (master)",
    "grandmaster": "Strongest (grandmaster)",
    "random": "Anything goes (random)",
}
Made = TypeVar("Made")
# Setting a table up may compile or train, and loads scripts into shared modules.
SETTING_UP = threading.RLock()


class Offering:
    """A game under one set of rules."""

    def __init__(self, game: Game, opponents: StrategySpecs, options: Mapping[str, Any]) -> None:
        request = TeachingRequest(game, options, TableOptions)
        self.game, self.rules, self._options = game, request.rules, {**options, "strategy": None}
        self.title = game.title + ("" if request.rules_name == "classic" else f": {request.rules_name}")
        self.identity = digest(game.identity) if game.definition else game.name
        self.changes = json.loads(json.dumps(changes(game, self.rules)))  # as a saved game gives them back
        named = load_strategies(game, spec_list([opponents, options.get("strategy")]))  # type: ignore[list-item]
        self._named = {", ".join(each.label for each in named): named} if named else {}
        self.levels = {label: LEVELS.get(label, label) for label in (*self._named, *LEVELS)}
        stand_ins = load_strategies(game, "random") * (len(named) + 1)
        self.players = request.table_size(stand_ins)
        request.arm("run", stand_ins, self.players)  # which refuses a table that cannot be played
        self._kept: dict[Any, Any] = {}

    def request(self, players: int, rules: Rules | None = None) -> TeachingRequest:
        table = {"players": players, "variant": None, "rules": StoredSettings(rules)} if rules else {"players": players}
        return TeachingRequest(self.game, self._options | table, TableOptions)

    def kept(self, key: Any, make: Callable[[], Made]) -> Made:
        """What is slow to set up is made once. Whoever needs something that is ready does not wait for it."""
        if key not in self._kept:
            with SETTING_UP:
                self._kept[key] = self._kept.get(key) or make()
        return self._kept[key]

    def venue(self, players: int, opponents: str, rules: Rules | None = None) -> Venue:
        """A saved game has `rules` of its own, in which its cards may have another order."""
        rules = rules if rules and repr(rules) != repr(self.rules) else None
        if opponents not in self.levels:
            raise InputError("This server does not offer those opponents. Name them when you start it.")

        def make() -> Venue:
            lineup = self._named.get(opponents) or load_strategies(self.game, opponents)
            return Venue(self.request(players, rules), lineup[: max(players - 1, 1)])

        return self.kept((players, opponents, repr(rules)), make)


def offerings_of(game: GameName | None, opponents: StrategySpecs, options: Mapping[str, Any]) -> list[Offering]:
    """Without rules of the user's own, each variant is on offer."""
    given = [name for name in ("variant", "rules", "strategy", "players") if options.get(name)]
    if game is None and given:
        raise InputError(f"--{given[0]} belongs to one game. Name it, as in `tacosim serve {next(iter(GAMES))}`.")
    games = [open_game(each) for each in (GAMES if game is None else [game])]
    if options.get("variant") or options.get("rules"):
        return [Offering(games[0], opponents, options)]
    return [Offering(each, opponents, {**options, "variant": name}) for each in games for name in each.variants]
