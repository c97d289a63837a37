"""The options that functions and commands share. Each is declared here alone, with its type and its command's help."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Any, NamedTuple, TypeAlias, TypedDict

RulesSource: TypeAlias = "str | os.PathLike[str] | Mapping[str, Any]"
RulesSources: TypeAlias = "RulesSource | Sequence[RulesSource] | None"
StrategyName: TypeAlias = "str | os.PathLike[str] | Callable[..., Any]"
StrategySpec: TypeAlias = "StrategyName | tuple[StrategyName, Mapping[str, Any]]"
StrategySpecs: TypeAlias = "StrategySpec | Sequence[StrategySpec] | None"
Count: TypeAlias = int | str | None  # of games, such as "200k"


class Flag(NamedTuple):
    """How a command line takes an option. `kind` is the type of a value there, or list if it may be repeated."""

    kind: type
    metavar: str
    help: str
    is_echoed: bool = False  # in the command that a result gives for repeating it


class RuleOptions(TypedDict, total=False):
    variant: Annotated[str | None, Flag(str, "A+B", "Variants to play; see `tacosim list`.")]
    rules: Annotated[RulesSources, Flag(list, "FILE", "A rules file, applied after --variant.")]


class Patience(TypedDict, total=False):
    timeout: Annotated[float | None, Flag(float, "S", "Seconds that a script may take over a decision [20].")]


class Seating(TypedDict, total=False):
    strategy: Annotated[StrategySpecs, Flag(list, "S", "A name or a script, as in greedy:spite=0.4. Repeatable.")]
    fixed_seats: Annotated[bool | None, Flag(bool, "", "Entrant k sits in seat k, and they do not rotate.", True)]
    adapt: Annotated[Count, Flag(str, "N", "Games in which master learns new rules first, or 0 [up to 100k].", True)]
    training_seed: Annotated[int | None, Flag(int, "N", "The seed of that learning [0].", True)]
    players: Annotated[int | None, Flag(int, "N", "Repeat the last strategy until N seats are filled.", True)]
    seed: Annotated[int | None, Flag(int, "N", "Without it, one is drawn and printed.")]


class TableOptions(Seating, RuleOptions, Patience, total=False):
    """Who plays, and by which rules."""


class Running(TypedDict, total=False):
    """How many games are played, and where."""

    games: Annotated[Count, Flag(str, "N", "Games for each line-up and set of rules, such as 200k or 1m [100k].")]
    precision: Annotated[float | str | None, Flag(str, "P", "Stop at this ±, such as 0.1%; --games is the cap.")]
    workers: Annotated[int | None, Flag(int, "N", "Cores to use [all cores].")]
    scheduler: Annotated[Any, Flag(str, "ADDRESS", "Run on the Dask cluster at this address.")]
    progress: bool | None


class Resuming(Running, Patience, total=False):
    pass


class Options(TableOptions, Running, total=False):
    out: Annotated[str | os.PathLike[str] | None, Flag(str, "DIR", "Keep the result in this folder.")]


class Adapting(Options, total=False):
    trainings: Annotated[int | None, Flag(int, "K", "Share the games among K trainings of master, up to 5.", True)]


class AtLevels(Adapting, total=False):
    levels: Annotated[bool | None, Flag(bool, "", "Answer for master too, however many rules it must learn.", True)]


class Retelling(TableOptions, total=False):
    arm: Annotated[str | None, Flag(str, "NAME", "Which arm of a stored study [the first].")]
    trust: bool | None
    card: Annotated[str | None, Flag(str, "KEY", "Deal the first entrant this card first, as `value` does.")]
    points: Annotated[int | None, Flag(int, "N", "Give the first entrant a head start, as `value` does.")]
    hold_until: Annotated[int | None, Flag(int, "N", "Make it serve --card with N cards left, as `value` does.")]
    tip: Annotated[str | Sequence[str] | None, Flag(list, "RULE", "A tip for the first entrant, from `explain`.")]


class Advising(TableOptions, total=False):
    games: Annotated[Count, Flag(str, "N", "Playouts for each move [60k, shared among the moves].")]
    workers: Annotated[int | None, Flag(int, "N", "Cores to use [all cores].")]
    opponents: Annotated[StrategySpecs, Flag(list, "S", "How the others play [as you do]. Repeatable.")]


def flags_of(options: Any) -> dict[str, Flag]:
    return {
        name: kind.__metadata__[0] for name, kind in options.__annotations__.items() if hasattr(kind, "__metadata__")
    }
