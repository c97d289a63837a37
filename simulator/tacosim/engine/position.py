"""Reading a set position: the parts that every game shares."""

from collections.abc import Mapping, Sequence
from typing import Any

from tacosim.engine.described import Deck
from tacosim.engine.pile import add_to_pile
from tacosim.engine.records import State
from tacosim.errors import InputError, unknown
from tacosim.houserules.settings import Whole


class Position:
    """A user's description of a position, with a count of the cards that it has not placed."""

    def __init__(
        self,
        parts: Mapping[str, Any],
        known: Sequence[str],
        cards: Mapping[str, int],
        titles: Mapping[str, str],
        state: State,
    ) -> None:
        for name in parts:
            if name not in known:
                raise unknown("part of a position", name, known)
        self.parts, self.state = parts, state
        self.deck = Deck(state.rules.deck, {card: (titles[key], key) for key, card in cards.items()})

    def _take(self, name: Any, part: str) -> int:
        """A card may also be given by the number that scripts know it by."""
        is_number = name in list(self.deck.titles)
        return self.deck.take_card(int(name), part) if is_number else self.deck.take(name, part)

    def cards(self, part: str) -> list[int]:
        return [self._take(name, part) for name in self.parts.get(part, ())]

    def cards_by_seat(self, part: str) -> list[list[int]]:
        lists = self.parts.get(part, [()] * self.state.players)
        if len(lists) != self.state.players or not all(isinstance(each, list | tuple) for each in lists):
            raise InputError(f"'{part}' needs a list of cards for each of the {self.state.players} seats.")
        return [[self._take(name, part) for name in each] for each in lists]

    def number(self, part: str, default: int, highest: int) -> int:
        kind = Whole(0, highest)
        try:
            return kind.clean(self.parts.get(part, default))
        except ValueError:
            raise InputError(f"'{part}' of a position must be {kind.wanted}.") from None

    def stack(self, top_first: Sequence[int]) -> None:
        """Put cards on the pile, to be drawn in this order."""
        for card in reversed(top_first):
            add_to_pile(self.state, card, 1)
        self.state.stacked = len(top_first)
