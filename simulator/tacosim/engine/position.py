"""Reading a set position: the parts that every game shares."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from tacosim.engine.pile import add_to_pile
from tacosim.engine.records import State
from tacosim.errors import InputError, unknown
from tacosim.houserules.settings import Whole, fold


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
        self.parts, self.keys, self.titles, self.state = parts, cards, titles, state
        self.left = Counter({card: int(state.rules.deck[card]) for card in cards.values()})

    def _take(self, name: Any) -> int:
        for key, card in self.keys.items():
            if name == card or fold(name) in (fold(key), fold(self.titles[key])):
                self.left[card] -= 1
                if self.left[card] < 0:
                    raise InputError(f"The position holds more {key} than the deck. Remove one, or change the deck.")
                return card
        raise unknown("card", name, self.keys)

    def cards(self, part: str) -> list[int]:
        return [self._take(name) for name in self.parts.get(part, ())]

    def cards_by_seat(self, part: str) -> list[list[int]]:
        lists = self.parts.get(part, [()] * self.state.players)
        if len(lists) != self.state.players or not all(isinstance(each, list | tuple) for each in lists):
            raise InputError(f"'{part}' needs a list of cards for each of the {self.state.players} seats.")
        return [[self._take(name) for name in each] for each in lists]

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
