"""The fields that a game's Table and Seat are declared with."""

import collections
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from tacosim import limits

LARGEST = 1_000_000
EVERYONE, OWNER, OTHERS, NOBODY = WATCHERS = ("everyone", "owner", "others", "nobody")


def _require(holds: object, complaint: str) -> None:
    if not holds:
        raise ValueError(complaint)


def _check_watchers(seen_by: str) -> None:
    _require(seen_by in WATCHERS, f"seen_by cannot be {seen_by!r}. Write one of {', '.join(map(repr, WATCHERS))}")


def _words(given: Iterable[str], what: str) -> list[str]:
    words = [] if isinstance(given, str) else list(given)
    are_texts = not isinstance(given, str) and all(isinstance(each, str) for each in words)
    _require(are_texts, f'{what} must be a list of texts, such as ["one", "two"]')
    return words


@dataclass
class Number:
    """A whole number from `low` to `high`. With a `count`, it is a list of so many."""

    low: int
    high: int
    start: int | None = None
    seen_by: str = EVERYONE
    count: int | None = None

    def __post_init__(self) -> None:
        are_whole = type(self.low) is type(self.high) is int
        _require(
            are_whole and -LARGEST <= self.low <= self.high <= LARGEST,
            f"a Number needs a low and a high end, as whole numbers from -{LARGEST:,} to {LARGEST:,}",
        )
        self.start = max(self.low, min(0, self.high)) if self.start is None else self.start
        _require(
            isinstance(self.start, int) and self.low <= self.start <= self.high,
            f"start cannot be {self.start!r}. Write a whole number from {self.low} to {self.high}",
        )
        _require(self.count is None or self.count in range(1, 401), "count must be a whole number from 1 to 400")
        _check_watchers(self.seen_by)


@dataclass
class Word:
    """One of some texts. It starts as the first."""

    choices: Any
    seen_by: str = EVERYONE

    def __post_init__(self) -> None:
        self.choices = list(dict.fromkeys(_words(self.choices, "a Word's choices")))
        _require(self.choices, "a Word needs at least one choice")
        _check_watchers(self.seen_by)


@dataclass
class Pile:
    """Cards in an order. It starts with `cards`: a list of names, or a dict from a name to its copies."""

    cards: Any = ()
    seen_by: str = EVERYONE

    def __post_init__(self) -> None:
        names = _words(self.cards, "a Pile's cards")
        self.cards = dict(self.cards if isinstance(self.cards, Mapping) else collections.Counter(names))
        _require(
            all(type(copies) is int and 0 <= copies <= limits.CARDS for copies in self.cards.values()),
            f"the copies of a card must be a whole number from 0 to {limits.CARDS}",
        )
        _require(all(name.strip("? ") for name in names), 'a card needs a name other than "" and "?"')
        _check_watchers(self.seen_by)


Field = Number | Word | Pile
