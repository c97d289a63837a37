"""What the server offers, and the games that it keeps."""

import collections
import contextlib
import dataclasses
import itertools
import json
import os
import re
import secrets
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeVar

import flask
import msgspec
from werkzeug.exceptions import NotFound

from tacosim import limits
from tacosim.engine.game import Game
from tacosim.errors import InputError, TacosimError, naming_failure
from tacosim.files import write_whole
from tacosim.games import GAMES, GameName, open_game
from tacosim.houserules.resolve import StoredSettings, changes, is_playable
from tacosim.houserules.settings import Rules
from tacosim.live.coach import Counsel
from tacosim.live.match import Match, MatchSetup, Progress
from tacosim.live.replay import Games
from tacosim.options import StrategySpecs, TableOptions
from tacosim.runs.lineup import load_strategies, spec_list
from tacosim.scripts.identity import digest
from tacosim.training.jobs import TeachingRequest

# What the command line lets the browser choose from. The browser names nothing else.

LEVELS = {
    "casual": "Newcomers (casual)",
    "master": "Strong (master)",
    "grandmaster": "Strongest (grandmaster)",
    "random": "Anything goes (random)",
}
Made = TypeVar("Made")
# Setting a table up may compile or train, and loads scripts into shared modules.
SETTING_UP = threading.RLock()


class RulesPreset:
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
        self.sizes = [size for size in game.seats if is_playable(game, self.rules, size)]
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

    def setup(self, players: int, opponents: str, rules: Rules | None = None) -> MatchSetup:
        """A saved game has `rules` of its own, in which its cards may have another order."""
        rules = rules if rules and repr(rules) != repr(self.rules) else None
        if opponents not in self.levels:
            raise InputError("This server does not offer those opponents. Name them when you start it.")

        def make() -> MatchSetup:
            lineup = self._named.get(opponents) or load_strategies(self.game, opponents)
            return MatchSetup(self.request(players, rules), lineup[: max(players - 1, 1)])

        return self.kept((players, opponents, repr(rules)), make)


def presets_of(game: GameName | None, opponents: StrategySpecs, options: Mapping[str, Any]) -> list[RulesPreset]:
    """Without rules of the user's own, each variant is on offer."""
    given = [name for name in ("variant", "rules", "strategy", "players") if options.get(name)]
    if game is None and given:
        raise InputError(f"--{given[0]} belongs to one game. Name it, as in `tacosim serve {next(iter(GAMES))}`.")
    games = [open_game(each) for each in (GAMES if game is None else [game])]
    if options.get("variant") or options.get("rules"):
        return [RulesPreset(games[0], opponents, options)]
    return [RulesPreset(each, opponents, {**options, "variant": name}) for each in games for name in each.variants]


# The folder in which the server keeps its games and its token.

FORMAT_VERSION = 1
MOST_GAMES = 1000
KEY = re.compile(r"[0-9a-f]{16}")
TOKEN = re.compile(r"[\w-]{22}", re.ASCII)


class _Format(msgspec.Struct):
    format_version: int


@dataclass
class SavedGame:
    game: str  # a built-in's name, or a digest of the text of a user's
    game_version: int
    changes: dict[str, Any]  # the settings that are not at their defaults
    players: int
    opponents: str
    progress: Progress
    status: str = ""  # for a list of games: "Turn 7"
    is_over: bool = False
    revision: int = 0  # it rises with every change, so that a page can tell that it is out of date


class Saves:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        with naming_failure(f"keep games in {folder}", "Name another with --saves."):
            folder.mkdir(parents=True, exist_ok=True)
            self.token = self._kept_token()

    def _kept_token(self) -> str:
        """An open page goes on working after a restart, since the address stays the same."""
        with open(os.open(self.folder / "token", os.O_RDWR | os.O_CREAT, 0o600), "r+", errors="replace") as file:
            if not TOKEN.fullmatch(token := file.read()):
                file.seek(0)
                file.truncate(file.write(token := secrets.token_urlsafe(16)))
        return token

    def _path(self, key: str) -> Path:
        if not KEY.fullmatch(key):
            raise NotFound
        return self.folder / f"{key}.json"

    def latest_first(self) -> list[str]:
        paths = [path for path in self.folder.glob("*.json") if KEY.fullmatch(path.stem)]
        return [path.stem for path in sorted(paths, key=lambda path: -path.stat().st_mtime)]

    def new_key(self) -> str:
        if len(self.latest_first()) >= MOST_GAMES:
            raise InputError(
                f"There are {MOST_GAMES:,} saved games, which is the limit. Delete some from the list of your games."
            )
        return secrets.token_hex(8)

    def read(self, key: str) -> SavedGame:
        path = self._path(key)
        try:
            stored = msgspec.json.decode(path.read_bytes())
            if msgspec.convert(stored, _Format).format_version <= FORMAT_VERSION:
                return msgspec.convert(stored, SavedGame)
        except FileNotFoundError:
            raise NotFound from None
        except (OSError, msgspec.DecodeError):
            raise InputError(f"The saved game {key} is damaged. Start a new one.") from None
        raise InputError(f"The game {key} was saved by a newer tacosim. Upgrade to open it.")

    def write(self, key: str, game: SavedGame) -> None:
        text = json.dumps({"format_version": FORMAT_VERSION, **dataclasses.asdict(game)})
        with naming_failure("save the game", "Make room, and move again.", kind=TacosimError):
            write_whole(self._path(key), lambda file: file.write(text.encode()))

    def delete(self, key: str) -> None:
        self._path(key).unlink(missing_ok=True)


# The games on one server. Each is saved after every change, and has a lock of its own.

MOST_IN_MEMORY, LOCKS = 32, 256


@dataclass
class OpenGame:
    key: str
    preset: RulesPreset
    saved: SavedGame
    match: Match
    hint: Counsel | None = None  # for the decision at hand

    def prepare_coach(self) -> None:
        if not self.match.setup.has_coach_at(self.match.session):
            with SETTING_UP:
                self.match.setup.coach_at(self.match.session)


class Lobby:
    def __init__(
        self, presets: Sequence[RulesPreset], saves: Saves, stored: dict[str, Games], seed: int | None
    ) -> None:
        """With a `seed`, the new games take it and the numbers after it."""
        self.presets, self.saves, self.stored = presets, saves, stored
        self._seeds = None if seed is None else itertools.count(seed)
        self._open_games: collections.OrderedDict[str, OpenGame] = collections.OrderedDict()
        self._locks = [threading.Lock() for _ in range(LOCKS)]

    def new_seed(self) -> int:
        return next(self._seeds) % (limits.SEED + 1) if self._seeds else secrets.randbelow(limits.SEED)

    def _preset_of(self, saved: SavedGame) -> RulesPreset | None:
        fitting = (each for each in self.presets if (each.identity, each.changes) == (saved.game, saved.changes))
        return next(fitting, None)

    def games(self) -> Iterator[tuple[str, RulesPreset | None, SavedGame | None]]:
        """Every saved game, the latest first. One that cannot be opened here can still be deleted."""
        for key in self.saves.latest_first():
            try:
                saved = self.saves.read(key)
            except InputError:
                yield key, None, None
            else:
                yield key, self._preset_of(saved), saved

    def start(self, preset: RulesPreset, players: int, opponents: str, progress: Progress) -> str:
        key, match = self.saves.new_key(), Match(preset.setup(players, opponents), progress)
        saved = SavedGame(preset.identity, preset.game.version, preset.changes, players, opponents, progress)
        self.save(OpenGame(key, preset, saved, match))
        return key

    def _opened(self, key: str) -> OpenGame:
        saved = self.saves.read(key)
        if (opened := self._open_games.pop(key, None)) and opened.saved.revision == saved.revision:
            return opened
        preset = self._preset_of(saved)
        if preset is None:
            raise InputError("That game has other rules than this server. Start the server with its rules again.")
        rules = preset.game.stored_rules(saved.changes, saved.game_version)
        setup = preset.setup(saved.players, saved.opponents, rules)
        return OpenGame(key, preset, saved, Match(setup, saved.progress))

    @contextlib.contextmanager
    def opened(self, key: str) -> Iterator[OpenGame]:
        """After an error, the game is read afresh from its file."""
        with self._locks[hash(key) % LOCKS]:
            opened = self._opened(key)
            yield opened
            self._open_games[key] = opened
            if len(self._open_games) > MOST_IN_MEMORY:
                self._open_games.popitem(last=False)

    def save(self, opened: OpenGame) -> None:
        match, revision = opened.match, opened.saved.revision + 1
        status = match.teller.outcome()[-1] if match.is_over else f"At turn {match.session.state['turns']}."
        now = replace(opened.saved, progress=match.progress, status=status, is_over=match.is_over, revision=revision)
        self.saves.write(opened.key, now)
        opened.saved, opened.hint = now, None


def lobby() -> Lobby:
    return flask.current_app.config["LOBBY"]
