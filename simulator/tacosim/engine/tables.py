"""A table as a person describes it: in a file, or as a set position."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any

from tacosim import limits
from tacosim.engine.cards import add_to_pile
from tacosim.engine.records import State
from tacosim.errors import InputError, unknown
from tacosim.houserules.settings import Kind, Whole, as_toml, cards_named, find_card, fold, plain_text

COUNTED = (
    re.compile(r"(?P<count>\d{1,3})(?:\s*[x×*]\s*|\s+(?=[^\W\dx]|[+-]))(?P<name>.+)", re.IGNORECASE),
    re.compile(r"(?P<name>.+?)\s*\(?[x×*]\s*(?P<count>\d{1,3})\)?", re.IGNORECASE),
)


class TableError(InputError):
    """A table that cannot occur. Its `cause` has no key of the file's, so that a page can say it too."""

    def __init__(self, cause: str, key: str) -> None:
        """`key` is the path of what to check: "opponents.0.meal"."""
        *owner, name = key.split(".")
        where = f" of opponent {int(owner[1]) + 1}" if owner[1:] else f" of {owner[0]}" if owner else ""
        super().__init__(f"{cause} Check {name}{where}.")
        self.cause, self.key = cause, key


class Section:
    """One table of the file, whose keys may be spelt as people vary them."""

    def __init__(self, given: Any, known: Sequence[str], owner: str = "", path: str = "") -> None:
        self.where, self.path = f" of {owner}" if owner else "", path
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
        """Read a key. It must be there unless it has a default."""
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


class Deck:
    """Finds cards by any of their names, and counts those that the description has not placed."""

    def __init__(self, copies: Sequence[int], names: Mapping[int, Sequence[str]]) -> None:
        """A card's names are its title, its key, and then any nicknames."""
        self.titles = {card: each[0] for card, each in names.items()}
        self.left = Counter({card: int(copies[card]) for card in names})
        self._copies, self._names = dict(self.left), names

    def _singular(self, name: Any) -> Any:
        shorter = (plain_text(name).removesuffix(ending) for ending in ("s", "S", "es"))
        return next((each for each in (name, *shorter) if cards_named(each, self._names)), name)

    def take(self, name: Any, where: str, key: str = "") -> int:
        return self.take_card(find_card(self._singular(name), self._names, f" in {where}"), key or where)

    def take_several(self, entry: Any, where: str, key: str) -> list[int]:
        """An entry may give a count before or after its card: "2x food3", "2 No Buenos" or "Food +3 x2"."""
        readings = [found for pattern in COUNTED if (found := pattern.fullmatch(plain_text(entry)))]
        if not readings or cards_named(self._singular(entry), self._names):
            return [self.take(entry, where, key)]
        if len(readings) > 1:  # a count clings to its x, so "5 x2" is two fives
            words = plain_text(entry).split()
            readings = [each for each in readings if each["name"] in words and each["count"] not in words]
        if len(readings) != 1:
            raise InputError(f"In {where}, either number of '{entry}' could be the count. List the cards one by one.")
        return [self.take(readings[0]["name"], where, key) for _ in range(int(readings[0]["count"]))]

    def take_card(self, card: int, key: str) -> int:
        self.left[card] -= 1
        if self.left[card] < 0:
            copies = self._copies[card]
            raise TableError(f"The table has {copies + 1} of {self.titles[card]}, but the deck has only {copies}.", key)
        return card

    def take_all(self, section: Section, key: str) -> list[int]:
        return [
            card
            for entry in section.names(key)
            for card in self.take_several(entry, key + section.where, section.path + key)
        ]


class Position(Section):
    """A set position, which shows every card. A card may also be given by the number that scripts know it by."""

    def __init__(self, given: Mapping[str, Any], known: Sequence[str], deck: Deck, state: State) -> None:
        super().__init__(given, known, "a position")
        self.deck, self.state = deck, state

    def _taken(self, names: Sequence[Any], key: str) -> list[int]:
        numbers = list(self.deck.titles)
        return [self.deck.take_card(int(name), key) if name in numbers else self.deck.take(name, key) for name in names]

    def cards(self, key: str) -> list[int]:
        return self._taken(self.names(key), key)

    def cards_by_seat(self, key: str) -> list[list[int]]:
        lists = self.names(key) if key in self else [()] * self.state.players
        if len(lists) != self.state.players or not all(isinstance(each, list | tuple) for each in lists):
            raise InputError(f"'{key}' needs a list of cards for each of the {self.state.players} seats.")
        return [self._taken(each, key) for each in lists]

    def stack(self, top_first: Sequence[int]) -> None:
        """Put cards on the pile, to be drawn in this order."""
        for card in reversed(top_first):
            add_to_pile(self.state, card, 1)
        self.state.stacked = len(top_first)
