"""What a game says about its own rules."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tacosim.houserules.newcards import NewCards, new_card_names
from tacosim.houserules.settings import Rules, Setting


@dataclass(frozen=True, eq=False, kw_only=True)
class Rulebook:
    name: str  # as users type it: "burrito"
    title: str  # as printed on the box
    settings: Sequence[Setting]  # every house rule, with its default
    variants: Mapping[str, Rules]  # named sets of settings: {"secret": {"meals": "secret"}}
    seats: range  # the table sizes that the engine plays
    usual_seats: int  # the size of a table for which the user gives none
    printed_seats: range | None = None  # those that the box names, if it names fewer
    check_rules: Callable[[Rules, int], None]  # raises InputError if so many players cannot play by these rules
    new_cards: NewCards | None = None
    # Checks the settings that refer to each other, and cleans them. It is told where each key was set: " in ours.toml".
    finish_rules: Callable[[dict[str, Any], Mapping[str, str]], None] = lambda rules, origins: None

    def settings_under(self, rules: Rules) -> list[Setting]:
        """The game's own, and those of each new card."""
        names = new_card_names(rules)
        return [
            *self.settings,
            *(each for name in names if self.new_cards for each in self.new_cards.settings_under(rules, name)),
        ]
