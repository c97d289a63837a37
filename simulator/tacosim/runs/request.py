"""The options that every simulating function takes, and what they come to."""

import functools
import os
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypedDict

from tacosim import limits
from tacosim.engine.game import Game
from tacosim.errors import InputError, warn
from tacosim.houserules.resolve import RulesSources, as_list, check_table, resolve_rules, variant_settings
from tacosim.houserules.settings import Rules
from tacosim.houserules.teams import side_count, team_count
from tacosim.houserules.writing import rules_name
from tacosim.learning.players import SavedPlayer, master_for
from tacosim.runs.plans.pace import Pace, game_count, whole
from tacosim.runs.plans.plan import ANALYSIS_VERSION, Arm, Entrant, Plan, repeated, rules_arguments, typed_strategy
from tacosim.runs.plans.strategy import Strategy, StrategySpecs, load_strategies, spec_list
from tacosim.scripting.gamefile import GameName, open_game
from tacosim.scripting.script import Script

DEFAULT_GAMES = 100_000
DEFAULT_ADAPT = 100_000  # for the studies that adapt unasked
DEFAULT_CAP = 10**9
LEVELS = ("casual", "master")


class TableOptions(TypedDict, total=False):
    """Who plays, and by which rules."""

    strategy: StrategySpecs
    players: int | None
    seed: int | None
    variant: str | None
    rules: RulesSources
    timeout: float | None
    fixed_seats: bool | None


class Running(TypedDict, total=False):
    """How many games are played, and where."""

    games: int | str | None
    precision: float | str | None
    workers: int | None
    scheduler: Any
    progress: bool | None


class Options(TableOptions, Running, total=False):
    out: str | os.PathLike[str] | None


class Adapting(Options, total=False):
    adapt: int | str | None
    trainings: int | None


class AtLevels(Adapting, total=False):
    levels: bool | None


class Request:
    """A call's game, rules and options, checked, and the scripts loaded for it."""

    def __init__(self, game: "GameName | Game", options: Mapping[str, Any], allowed: Any = Options) -> None:
        self.pace = Pace(options, allowed)
        self.game = open_game(game)
        self.options = {name: value for name, value in options.items() if value is not None}
        self.out = Path(self.options["out"]).expanduser() if "out" in self.options else None
        self.players: int | None = self.options.get("players")
        if self.players is not None:
            whole("players", self.players, -limits.SEED, limits.SEED)
        variant = variant_settings(self.game, str(self.options.get("variant", "classic")))
        self.rules = resolve_rules(self.game, [variant, *as_list(self.options.get("rules"))])
        named = [*as_list(self.options.get("variant")), *as_list(self.options.get("rules"))]
        self.rules_name = rules_name(self.game, named)
        self.fixed_seats = bool(self.options.get("fixed_seats"))
        self._warned_of_rotation = False
        self.adapt = 0 if str(adapt := self.options.get("adapt", 0)).strip() == "0" else game_count(adapt, "adapt")
        self.levels = bool(self.options.get("levels"))
        self._default_lineup = False
        self.networks: dict[str, SavedPlayer] = {}
        self.scripts: dict[str, Script] = {}
        self.seed = whole("seed", self.options["seed"], 0, limits.SEED) if "seed" in self.options else self._seed()
        if "trainings" in self.options:
            whole("trainings", self.options["trainings"], 1, limits.TRAININGS)

    @functools.cached_property
    def stored_plan(self) -> Plan | None:
        """A stored result lends its seed and its trainings, so that the same command again finds its work."""
        if self.out is None:
            return None
        from tacosim.runs.plans import store

        return store.read_store(self.out).plan if store.holds_result(self.out) else None

    def _seed(self) -> int:
        return self.stored_plan.seed if self.stored_plan else secrets.randbelow(10**9)

    @property
    def trainings(self) -> int:
        if not (self.adapt or self.levels):
            return 1
        usual = self.stored_plan.trainings if self.stored_plan else limits.TRAININGS
        return int(self.options.get("trainings", usual))

    def strategies(self, *specs: StrategySpecs, beside: Sequence[str] = ()) -> list[Strategy]:
        """Load the strategies that are named, or else the game's usual one with the others `beside` it."""
        named = spec_list([*specs, self.options.get("strategy")])  # type: ignore[list-item]
        return load_strategies(self.game, named or ["master" if self.adapt else self.game.usual_strategy, *beside])

    def master(self, rules: Rules, players: int, training: int = 1) -> SavedPlayer:
        return master_for(self.game, rules, players, training)

    def network(self, strategy: Strategy, rules: Rules, players: int) -> SavedPlayer | None:
        """The one that a strategy will ask at this table."""
        if strategy.saved or not strategy.is_learned:
            return strategy.saved
        return self.master(rules, players, strategy.training or 1)

    def lineups(self, *specs: StrategySpecs) -> dict[str, list[Strategy]]:
        """One for each level of play, or else the user's own, at a level with no name."""
        is_named = bool(spec_list([*specs, self.options.get("strategy")]))  # type: ignore[list-item]
        if self.levels and is_named:
            raise InputError("--levels seats casual everywhere, and then master. Drop it, or drop the line-up.")
        if self.levels:
            return {level: load_strategies(self.game, level) for level in LEVELS}
        self._default_lineup = not is_named and not self.adapt
        return {"": self.strategies(*specs)}

    def lineup_arguments(self, lineup: Sequence[Strategy], option: str = "") -> list[str]:
        return ["--levels"] if self.levels else typed(lineup, option)

    def table_size(self, lineup: Sequence[Strategy]) -> int:
        if self.players is not None:
            return self.players
        teams = team_count(self.rules)
        return len(lineup) if len(lineup) > max(teams, 1) else 2 * teams or self.game.usual_seats

    def arm(self, name: str, lineup: Sequence[Strategy], players: int, rules: Rules | None = None, **more: Any) -> Arm:
        """The last strategy fills the table."""
        check_table(self.game, rules or self.rules, players)
        if len(lineup) > players:
            raise InputError(f"{len(lineup)} strategies do not fit {players} seats. Drop one, or raise --players.")
        self._check_rotation(lineup, players, rules or self.rules)
        return self.pool_arm(
            name, seated(lineup, rules or self.rules, players), players, rules, fixed_seats=self.fixed_seats, **more
        )

    def _check_rotation(self, lineup: Sequence[Strategy], players: int, rules: Rules) -> None:
        if self.fixed_seats or self._warned_of_rotation or len({each.label for each in lineup}) == 1:
            return
        for setting in self.game.settings:
            if setting.by_seat and len(set([*rules[setting.key], *[0] * players][:players])) > 1:
                self._warned_of_rotation = True
                warn(
                    f"{setting.key} belongs to a seat, and the entrants take turns in the seats, so each gets it "
                    "equally often. To keep it with one entrant, add --fixed-seats."
                )
                return

    def pool_arm(
        self, name: str, pool: Sequence[Strategy], players: int, rules: Rules | None = None, **more: Any
    ) -> Arm:
        """Each game's players are drawn from the pool, which is repeated until it could fill the table."""
        check_table(self.game, rules or self.rules, players)
        self.scripts |= {each.script.digest: each.script for each in pool}
        entrants = tuple(self._entrant(each, rules or self.rules, players) for each in pool)
        seats_master = any(each.script.asks_master and not (each.saved or each.training) for each in pool)
        trainings = self._shipped_trainings(rules or self.rules, players) if seats_master else {}
        repeats = -(-side_count(rules or self.rules, players) // len(pool))
        return Arm(name, rules or self.rules, entrants * repeats, players, trainings=trainings, **more)

    def _shipped_trainings(self, rules: Rules, players: int) -> dict[str, list[str]]:
        """Map the first shipped network to all the trainings that share its games."""
        shipped = [self.master(rules, players, number + 1) for number in range(self.trainings)]
        self.networks |= {each.key: each for each in shipped}
        return {shipped[0].key: [each.key for each in shipped]} if self.trainings > 1 else {}

    def _entrant(self, strategy: Strategy, rules: Rules, players: int) -> Entrant:
        network = self.network(strategy, rules, players)
        if network:
            self.networks[network.key] = network
        return Entrant(
            strategy.label,
            strategy.script.digest,
            strategy.overrides,
            network.key if network else None,
            strategy.saved_as,
        )

    def plan(self, command: str, arms: Sequence[Arm], arguments: Sequence[str] = (), **details: Any) -> Plan:
        if len(arms) > limits.ARMS:
            raise InputError(f"That makes {len(arms):,} arms, and the limit is {limits.ARMS:,}. Split the study.")
        games = self.pace.games or (DEFAULT_CAP if self.pace.precision else DEFAULT_GAMES)
        used = {entrant.script for arm in arms for entrant in arm.lineup}
        sources = {key: script.source for key, script in self.scripts.items() if key in used}
        keys = [each.network for arm in arms for each in arm.lineup if each.network]
        keys += [key for arm in arms for trained in arm.trainings.values() for key in trained]
        networks = {key: self.networks[key] for key in keys}
        if self.adapt and not networks:
            raise InputError(
                "--adapt trains a learned player, and the line-up has none. Name master or a .npz file, or drop it."
            )
        if "trainings" in self.options and not (self.adapt or self.levels):
            raise InputError(
                "--trainings shares the games among trainings of master. Add --levels or --adapt, or drop it."
            )
        words = list(arguments)
        if self.adapt:
            words += ["--adapt", str(self.adapt)]
        if self.adapt or (self.levels and self.trainings < limits.TRAININGS):
            words += ["--trainings", str(self.trainings)]
        if self.players is not None:
            words += ["--players", str(self.players)]
        if self.fixed_seats:
            words.append("--fixed-seats")
        return Plan(
            command,
            self.game.name,
            self.seed,
            games,
            tuple(arms),
            sources,
            self.pace.precision,
            details,
            (*words, *rules_arguments(self.game, self.rules)),
            self.game.version,
            self.rules_name,
            self.adapt,
            self._default_lineup,
            trainings=self.trainings,
            has_separate_starts=all(
                each.network in arm.trainings for arm in arms for each in arm.lineup if each.network
            ),
            analysis_version=ANALYSIS_VERSION,
            game_definition=self.game.definition,
            networks=networks,
        )


def filled(lineup: Sequence[Strategy], players: int) -> list[Strategy]:
    return [*lineup, *[lineup[-1]] * (players - len(lineup))]


def seated(lineup: Sequence[Strategy], rules: Rules, players: int) -> list[Strategy]:
    """An entrant for each team, unless the line-up names every seat or there are no teams."""
    sides = side_count(rules, players)
    if sides < len(lineup) < players:
        raise InputError(
            f"{len(lineup)} strategies fit neither {sides} teams nor their {players} seats. Name one for each team, or "
            "one for each seat."
        )
    return filled(lineup, sides)


def typed(strategies: Sequence[Strategy], option: str = "") -> list[str]:
    """Strategies as arguments of a command line."""
    words = [typed_strategy(each.script.source, each.overrides, each.saved_as) for each in strategies]
    return repeated(option, words) if option else words
