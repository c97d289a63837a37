"""Reading a table as one of its players typed it: the parts that every game shares."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from tacosim import limits
from tacosim.errors import InputError, unknown
from tacosim.houserules.settings import Kind, Whole, as_toml, fold, plain_text


class Section:
    """One table of the file, whose keys may be spelt as people vary them."""

    def __init__(self, given: Any, known: Sequence[str], owner: str = "") -> None:
        self.where = f" of {owner}" * bool(owner)
        if not isinstance(given, Mapping):
            raise InputError(f"{owner} cannot be {as_toml(given)[:60]}. Write it as the example from `advise` does.")
        self.parts: dict[str, Any] = {}
        for typed, value in given.items():
            key = next((key for key in known if fold(key) == fold(typed)), None)
            if key is None:
                raise unknown("key", typed, known, self.where)
            if key in self.parts:
                raise InputError(f"{key}{self.where} is set twice. Keep one.")
            self.parts[key] = value

    def __contains__(self, key: str) -> bool:
        return key in self.parts

    def read(self, key: str, kind: Kind, default: Any = None) -> Any:
        """Without a default, it must be there."""
        if key not in self.parts and default is None:
            raise InputError(f"{key}{self.where} is missing. Give {kind.wanted}.")
        try:
            return kind.clean(self.parts[key]) if key in self.parts else default
        except (ValueError, OverflowError):
            raise InputError(
                f"{key}{self.where} cannot be {as_toml(self.parts[key])[:60]}. Write {kind.wanted}."
            ) from None

    def count(self, key: str, default: int | None = None, highest: int = limits.CARDS) -> int:
        return self.read(key, Whole(0, highest), default)

    def names(self, key: str) -> list[Any]:
        listed = self.parts.get(key, [])
        names = list(listed) if isinstance(listed, list | tuple) else [listed]
        if len(names) > limits.CARDS:
            raise InputError(f"{key}{self.where} has {len(names)} cards, and the limit is {limits.CARDS}.")
        return names


def _spelling(name: Any) -> str:
    """Signs are kept: "+2" is not "-2"."""
    text = plain_text(name)
    return text if text[:1] in ("+", "-") else fold(text)


class Deck:
    """Finds cards by any of their names, and counts those that the description has not placed."""

    def __init__(self, copies: Sequence[int], names: Mapping[int, Sequence[str]]) -> None:
        """A card's first name is its title."""
        self.titles = {card: each[0] for card, each in names.items()}
        self.left = Counter({card: int(copies[card]) for card in names})
        self._copies = dict(self.left)
        self._cards = {_spelling(name): card for card, each in reversed([*names.items()]) for name in each}

    def find(self, name: Any, where: str) -> int:
        if _spelling(name) not in self._cards:
            raise unknown("card", name, self.titles.values(), f" in {where}")
        return self._cards[_spelling(name)]

    def take(self, name: Any, where: str) -> int:
        return self.take_card(self.find(name, where), where)

    def take_card(self, card: int, where: str) -> int:
        self.left[card] -= 1
        if self.left[card] < 0:
            raise InputError(
                f"With {where}, the table has {self._copies[card] + 1} of {self.titles[card]}, but the deck has only "
                f"{self._copies[card]}. Count that card again, or give the rules that you play."
            )
        return card

    def take_all(self, section: Section, key: str) -> list[int]:
        return [self.take(name, key + section.where) for name in section.names(key)]
