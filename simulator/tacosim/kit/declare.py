"""The fields that a user's game is declared with, and all that is known of it without running it."""

import collections
import dataclasses
import functools
import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tacosim import limits
from tacosim.houserules.settings import fold
from tacosim.text import BLANK

# The fields that a game's Table and Seat are declared with.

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


# All that is known of a user's game without running it, as plain data that a result can store.

MOST_WORDS, MOST_SETTINGS, MOST_PILES, MOST_NUMBERS = 240, 32, 12, 1000
UNSEEN = "?"  # stands for a card that a seat cannot see
RECENT = 3  # the first cells hold so many of the latest open answers
SEAT_FIELDS: dict[str, Field] = {
    "score": Number(-LARGEST, LARGEST),
    "out": Number(0, 1),
    "number": Number(0, limits.SEATS - 1),
}
FIELD_KINDS = {kind.__name__: kind for kind in (Number, Word, Pile)}


def _as_json(fields: Mapping[str, Field]) -> list[Any]:
    """Lists keep their order wherever they are stored."""
    parts = ((name, each, dataclasses.asdict(each)) for name, each in fields.items())
    return [
        [name, type(each).__name__, own | ({"cards": list(each.cards.items())} if isinstance(each, Pile) else {})]
        for name, each, own in parts
    ]


def _from_json(stored: list[Any]) -> dict[str, Field]:
    return {
        name: FIELD_KINDS[kind](**own | ({"cards": dict(own["cards"])} if "cards" in own else {}))
        for name, kind, own in stored
    }


def cells_of(field: Field) -> int:
    return 0 if isinstance(field, Pile) else getattr(field, "count", None) or 1


@dataclasses.dataclass(frozen=True, eq=False)
class Declaration:
    name: str
    about: str
    players: range
    table: dict[str, Field]
    seat: dict[str, Field]
    settings: dict[str, Field]
    switches: list[str]  # the settings that are true or false
    variants: dict[str, dict[str, Any]]
    spoken: list[str]  # the other texts that its code can reach
    has_casual: bool
    has_secrets: bool  # one seat may know what another does not
    deals_hands: bool = False  # its set-up gives every seat cards from the deck
    scoring: str | None = None
    teams: int | None = None
    questions: Sequence[str] = ()  # those that its code builds, with a BLANK for each part that varies

    def as_json(self) -> dict[str, Any]:
        parts = {name: _as_json(getattr(self, name)) for name in ("table", "seat", "settings")}
        parts |= {"players": [self.players[0], self.players[-1]], "variants": list(self.variants.items())}
        return json.loads(
            json.dumps({each.name: getattr(self, each.name) for each in dataclasses.fields(self)} | parts)
        )

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "Declaration":
        parts: dict[str, Any] = {name: _from_json(stored[name]) for name in ("table", "seat", "settings")}
        parts |= {
            "players": range(stored["players"][0], stored["players"][1] + 1),
            "variants": dict(stored["variants"]),
        }
        return cls(**{**stored, **parts})

    @functools.cached_property
    def shape(self) -> str:
        """A digest of all that compiled code and a network's weights depend on."""
        parts = _as_json(self.table), _as_json(self.seat), self.words, self.players[-1]
        settings = [(name, getattr(each, "choices", name in self.switches)) for name, each in self.settings.items()]
        return hashlib.sha256(repr((parts, settings)).encode()).hexdigest()[:16]

    def piles(self, of_seat: bool) -> dict[str, Pile]:
        return {name: each for name, each in (self.seat if of_seat else self.table).items() if isinstance(each, Pile)}

    @functools.cached_property
    def all_piles(self) -> dict[str, Pile]:
        """The table's, and then a seat's."""
        return self.piles(False) | self.piles(True)

    @functools.cached_property
    def cards(self) -> list[str]:
        return list(dict.fromkeys(card for pile in self.all_piles.values() for card in pile.cards))

    @functools.cached_property
    def card_keys(self) -> dict[str, str]:
        """Each card's name as a setting or a column has it: "8 of hearts" is 8_of_hearts."""
        keys: dict[str, str] = {}
        for number, card in enumerate(self.cards):
            key = re.sub(r"\W+", "_", card.lower().replace("-", " minus " if card[0] == "-" else " ")).strip("_")
            keys[card] = key if key and fold(key) not in map(fold, keys.values()) else f"{key}_card{number}"
        return keys

    @functools.cached_property
    def deck(self) -> str:
        """The name of the first face-down pile of the table's that starts with cards, if any."""
        return next((name for name, pile in self.piles(False).items() if pile.cards and pile.seen_by == NOBODY), "")

    @functools.cached_property
    def words(self) -> list[str]:
        """Every text of the game, by its number. A card's is one more than its kind."""
        fields = [*self.table.values(), *self.seat.values(), *self.settings.values()]
        choices = [word for each in fields if isinstance(each, Word) for word in each.choices]
        return list(dict.fromkeys(["", *self.cards, UNSEEN, *choices, *self.spoken]))

    @functools.cached_property
    def texts(self) -> list[str]:
        """The words, and then the questions that it builds."""
        return list(dict.fromkeys([*self.words, *self.questions]))

    @functools.cached_property
    def word_numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.texts)}

    def number_of_built(self, question: str) -> int:
        """That of the longest of the `questions` that fits it, or 0."""
        patterns = {each: ".*".join(map(re.escape, each.split(BLANK))) for each in self.questions}
        fitting = [each for each, pattern in patterns.items() if re.fullmatch(pattern, question, re.DOTALL)]
        return self.word_numbers[max(fitting, key=len, default="")]

    def numbers(self, of_seat: bool) -> Iterator[tuple[str, Number | Word, int]]:
        """Each field that is not a pile, with its first cell among those of the table or of one seat."""
        cell = 0 if of_seat else RECENT
        for name, field in (self.seat if of_seat else self.table).items():
            if not isinstance(field, Pile):
                yield name, field, cell
                cell += cells_of(field)

    @property
    def table_cells(self) -> int:
        return RECENT + sum(map(cells_of, self.table.values()))

    @property
    def seat_cells(self) -> int:
        return sum(map(cells_of, self.seat.values()))
