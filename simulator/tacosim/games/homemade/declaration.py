"""All that is known of a user's game without running it, as plain data that a result can store."""

import dataclasses
import functools
import hashlib
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from tacosim import limits
from tacosim.games.homemade.fields import LARGEST, NOBODY, Field, Number, Pile, Word
from tacosim.houserules.settings import fold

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
    def word_numbers(self) -> dict[str, int]:
        return {word: number for number, word in enumerate(self.words)}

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
