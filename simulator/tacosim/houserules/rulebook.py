"""What a game says about its own rules."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from tacosim.houserules.settings import Rules, Setting


@dataclass(frozen=True, eq=False, kw_only=True)
class Rulebook:
    name: str  # as users type it: "burrito"
    title: str  # as printed on the box
    settings: Sequence[Setting]  # every house rule, with its default
    variants: Mapping[str, Rules]  # named sets of settings: {"secret": {"meals": "secret"}}
    seats: range  # the table sizes that the engine plays
    printed_seats: range  # those that the box names
    check_rules: Callable[[Rules, int], None]  # raises InputError if so many players cannot play by these rules
