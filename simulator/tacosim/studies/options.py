"""The options that every simulating function takes, and what they come to."""

import numbers
import os
import re
import secrets
import sys
from collections.abc import Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any, TypedDict

from tacosim import limits
from tacosim.core.houserules import RulesSources, as_list, check_table, resolve_rules, variant_settings
from tacosim.core.settings import Rules, Whole, plain_text
from tacosim.errors import InputError, unknown
from tacosim.games import find_game
from tacosim.runs.plan import Arm, Entrant, Plan, repeated, rules_arguments, typed_strategy
from tacosim.runs.threads import usable_cores
from tacosim.scripting.script import Script
from tacosim.scripting.strategy import Strategy, StrategySpecs, load_strategies, spec_list

DEFAULT_GAMES = 100_000
DEFAULT_CAP = 10**9
DEFAULT_TIMEOUT = 20.0
SUFFIXES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}
GAME_COUNT = re.compile(r"(\d+|[1-9]\d{0,2}(?:[,_ ]\d{3})+|\d+(?:_\d+)+)(\.\d+)?(e\+?\d{1,3})? ?([kmb]?)")


class Table(TypedDict, total=False):
    """Who plays, and by which rules."""

    strategy: StrategySpecs
    players: int | None
    seed: int | None
    variant: str | None
    rules: RulesSources
    timeout: float | None


class Running(TypedDict, total=False):
    """How many games are played, and where."""

    games: int | str | None
    precision: float | str | None
    workers: int | None
    scheduler: Any
    progress: bool | None


class Options(Table, Running, total=False):
    out: str | os.PathLike[str] | None


def whole(name: str, value: Any, lowest: int, highest: int) -> int:
    if isinstance(value, numbers.Integral) and not isinstance(value, bool) and lowest <= int(value) <= highest:
        return int(value)
    raise InputError(f"{name} cannot be {value!r}. Write {Whole(lowest, highest).wanted}.")


def game_count(given: Any, name: str = "games") -> int:
    match = GAME_COUNT.fullmatch(plain_text(given).lower()[:100])
    # "1.000" is one to some people and a thousand to others.
    is_clear = match and (match[3] or match[4] or not match[2] or not isinstance(given, str))
    if match and is_clear:
        count = Decimal(re.sub("[,_ ]", "", match[1]) + (match[2] or "") + (match[3] or "")) * SUFFIXES[match[4]]
        if count > limits.GAMES:
            raise InputError(f"{name} cannot be {given}: the limit is 10^12.")
        if count >= 1 and count % 1 == 0:
            return int(count)
    raise InputError(f"{name} cannot be {given!r}. Write a whole number from 1, such as 5000, 200k, 1m or 1e6.")


def half_width(given: Any) -> float:
    text = plain_text(given)
    try:
        fraction = float(Decimal(text.removesuffix("%")) / (100 if text.endswith("%") else 1))
    except ArithmeticError:
        fraction = 0
    if not 0 < fraction < 0.5:
        raise InputError(f"precision cannot be {given!r}. Write a half-width under 50%, such as 0.1% or 0.001.")
    return fraction


class Pace:
    """The checked options that change no game."""

    def __init__(self, options: Mapping[str, Any], allowed: Any) -> None:
        for name in options:
            if name not in allowed.__annotations__:
                raise unknown("argument", name, allowed.__annotations__)
        given = {name: value for name, value in options.items() if value is not None}
        self.games = game_count(given["games"]) if "games" in given else None
        self.precision = half_width(given["precision"]) if "precision" in given else None
        self.workers = whole("workers", given.get("workers", min(usable_cores(), limits.WORKERS)), 1, limits.WORKERS)
        self.scheduler = given.get("scheduler")
        self.progress = bool(given.get("progress", sys.stderr.isatty()))
        self.timeout = given.get("timeout", DEFAULT_TIMEOUT)
        if not (isinstance(self.timeout, numbers.Real) and float(self.timeout) > 0):
            raise InputError(f"timeout cannot be {self.timeout!r}. Write a number of seconds above 0.")


class Request:
    """A call's game, rules and options, checked, and the scripts loaded for it."""

    def __init__(self, game: str, options: Mapping[str, Any], allowed: Any = Options) -> None:
        self.pace = Pace(options, allowed)
        self.game = find_game(game)
        self.options = {name: value for name, value in options.items() if value is not None}
        self.out = Path(self.options["out"]).expanduser() if "out" in self.options else None
        self.players: int | None = self.options.get("players")
        if self.players is not None:
            whole("players", self.players, -limits.SEED, limits.SEED)
        variant = variant_settings(self.game, str(self.options.get("variant", "classic")))
        self.rules = resolve_rules(self.game, [variant, *as_list(self.options.get("rules"))])
        self.scripts: dict[str, Script] = {}
        self.seed = whole("seed", self.options["seed"], 0, limits.SEED) if "seed" in self.options else self._seed()

    def _seed(self) -> int:
        """A stored result lends its seed, so that the same command again finds its work."""
        if self.out:
            from tacosim.runs import store

            if store.holds_result(self.out):
                return store.read_store(self.out).plan.seed
        return secrets.randbelow(10**9)

    def strategies(self, *specs: StrategySpecs, default: Sequence[str] = ("expert",)) -> list[Strategy]:
        named = spec_list([*specs, self.options.get("strategy")])  # type: ignore[list-item]
        return load_strategies(self.game, named or default)

    def table_size(self, lineup: Sequence[Strategy]) -> int:
        if self.players is not None:
            return self.players
        return len(lineup) if len(lineup) > 1 else self.game.printed_seats[-1]

    def arm(self, name: str, lineup: Sequence[Strategy], players: int, rules: Rules | None = None, **more: Any) -> Arm:
        """The last strategy fills the table."""
        check_table(self.game, rules or self.rules, players)
        if len(lineup) > players:
            raise InputError(f"{len(lineup)} strategies do not fit {players} seats. Drop one, or raise --players.")
        return self.pool_arm(name, [*lineup, *[lineup[-1]] * (players - len(lineup))], players, rules, **more)

    def pool_arm(
        self, name: str, pool: Sequence[Strategy], players: int, rules: Rules | None = None, **more: Any
    ) -> Arm:
        """Each game's players are drawn from the pool, which is repeated until it could fill the table."""
        check_table(self.game, rules or self.rules, players)
        self.scripts |= {each.script.digest: each.script for each in pool}
        entrants = tuple(Entrant(each.label, each.script.digest, each.overrides) for each in pool)
        return Arm(name, rules or self.rules, entrants * -(-players // len(pool)), players, **more)

    def plan(self, command: str, arms: Sequence[Arm], arguments: Sequence[str] = (), **details: Any) -> Plan:
        if len(arms) > limits.ARMS:
            raise InputError(f"That makes {len(arms):,} arms, and the limit is {limits.ARMS:,}. Split the study.")
        games = self.pace.games or (DEFAULT_CAP if self.pace.precision else DEFAULT_GAMES)
        used = {entrant.script for arm in arms for entrant in arm.lineup}
        sources = {key: script.source for key, script in self.scripts.items() if key in used}
        players = ["--players", str(self.players)] * (self.players is not None)
        words = (*arguments, *players, *rules_arguments(self.game, self.rules))
        return Plan(
            command, self.game.name, self.seed, games, tuple(arms), sources, self.pace.precision, details, words
        )


def typed(strategies: Sequence[Strategy], option: str = "") -> list[str]:
    """Strategies as arguments of a command line."""
    words = [typed_strategy(each.script.source, each.overrides) for each in strategies]
    return repeated(option, words) if option else words
