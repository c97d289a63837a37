"""What a game says about its rules: its settings, its teams and the new cards that it takes."""

import contextlib
import functools
import json
import numbers
import re
import unicodedata
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias, TypeVar

from tacosim import limits
from tacosim.errors import InputError, unknown
from tacosim.text import printable

# House-rule settings: what kinds there are, and how a typed value becomes a clean one.

Rules: TypeAlias = Mapping[str, Any]

SWITCH_WORDS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}


def plain_text(text: object) -> str:
    """Text without outer spaces, invisible marks, wide digits or typographic dashes."""
    visible = "".join(c for c in unicodedata.normalize("NFKC", str(text)) if unicodedata.category(c) != "Cf")
    return re.sub("[\u2010-\u2015\u2212]", "-", visible).strip()


@functools.lru_cache(maxsize=4096)
def _folded(text: str) -> str:
    return re.sub(r"[\s_\-+()!]", "", plain_text(text).casefold())


def fold(name: object) -> str:
    """A name without the case, spaces and punctuation that people vary."""
    return _folded(str(name))


def as_toml(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)


class Kind(Protocol):
    @property
    def wanted(self) -> str:
        """What to write, for messages and comments."""

    def clean(self, value: Any) -> Any:
        """The value in its one true form. Raises ValueError if it has none."""


@dataclass(frozen=True)
class Whole:
    lowest: int
    highest: int

    @property
    def wanted(self) -> str:
        return f"a whole number from {self.lowest} to {self.highest}"

    def clean(self, value: Any) -> int:
        # "1.000" is left out: it is one to some people and a thousand to others.
        if isinstance(value, str) and re.fullmatch(r"[+-]?\d{1,18}(\.00?)?", plain_text(value)):
            value = float(plain_text(value))
        if isinstance(value, bool) or not isinstance(value, numbers.Real):
            raise ValueError
        if not self.lowest <= float(value) <= self.highest or value % 1:
            raise ValueError
        return int(float(value))


@dataclass(frozen=True)
class Switch:
    wanted = "true or false"

    def clean(self, value: Any) -> bool:
        word = {"1": "yes", "0": "no"}.get(plain_text(value), plain_text(value).lower())
        if word not in SWITCH_WORDS:
            raise ValueError
        return SWITCH_WORDS[word]


@dataclass(frozen=True)
class Word:
    choices: tuple[str, ...]

    @property
    def wanted(self) -> str:
        *most, last = map(as_toml, self.choices)
        return f"{', '.join(most)} or {last}"

    def clean(self, value: Any) -> str:
        return self.choices[[fold(choice) for choice in self.choices].index(fold(value))]


@dataclass(frozen=True)
class Text:
    longest: int
    wanted: str

    def clean(self, value: Any) -> str:
        # Of the invisible marks, only the joiner stays, since some emoji need it.
        visible = "".join(c for c in str(value) if unicodedata.category(c) != "Cf" or c == "\N{ZERO WIDTH JOINER}")
        text = " ".join(printable(unicodedata.normalize("NFC", visible)).split())
        if isinstance(value, list | tuple | dict | bool | None) or not 0 < len(text) <= self.longest:
            raise ValueError
        return text


@dataclass(frozen=True)
class ListOf:
    item: Kind
    shortest: int
    longest: int
    takes_one_word: bool = False  # as a list of one

    @property
    def wanted(self) -> str:
        length = self.longest if self.shortest == self.longest else f"{self.shortest} to {self.longest}"
        return f"a list in [ ] of {length} entries, each {self.item.wanted}"

    def clean(self, value: Any) -> list[Any]:
        items = value.tolist() if hasattr(value, "tolist") else value
        if isinstance(items, str) and self.takes_one_word:
            items = [items]
        if not isinstance(items, list | tuple) or not self.shortest <= len(items) <= self.longest:
            raise ValueError
        return [self.item.clean(item) for item in items]


@dataclass(frozen=True)
class OneOrList:
    items: ListOf

    @property
    def wanted(self) -> str:
        return f"{self.items.item.wanted}, or a list in [ ] of them"

    def clean(self, value: Any) -> Any:
        return (self.items.item if isinstance(value, str) else self.items).clean(value)


@dataclass(frozen=True)
class Setting:
    key: str
    default: Any
    kind: Kind
    about: str
    aliases: Sequence[str] = ()
    # For a list: each entry's own key and aliases, so that one entry can be set alone.
    entries: Sequence[Sequence[str]] = ()
    by_seat: bool = False  # a list with an entry for each seat


# Finding a card by a name that a person typed.

Card = TypeVar("Card")
SIGNED_NUMBER = re.compile(r"(?:\+|(?<!\w)-)\s*\d+")  # in "food-3", the hyphen only parts two words


def _signed_numbers(text: str) -> set[str]:
    return {found.replace(" ", "") for found in SIGNED_NUMBER.findall(plain_text(text))}


def _is_spelling(typed: str, name: str, title: str) -> bool:
    """Case, spaces and punctuation may vary, but "Food -3" is not "Food +3"."""
    return fold(typed) == fold(name) and _signed_numbers(typed) <= _signed_numbers(f"{name} {title}")


def cards_named(typed: object, names: Mapping[Card, Sequence[str]]) -> list[Card]:
    """The cards that fit a name best. Each has its title, its key, and then any nicknames."""
    text = plain_text(typed)
    exact = [card for card, each in names.items() if text.casefold() in (plain_text(n).casefold() for n in each[:2])]
    near, nicknamed = (
        [card for card, each in names.items() if any(_is_spelling(text, name, each[0]) for name in each[part])]
        for part in (slice(2), slice(2, None))
    )
    return exact or near or nicknamed


def find_card(typed: object, names: Mapping[Card, Sequence[str]], where: str = "", hint: int = 0) -> Card:
    """The one card of this name. A message offers the names at place `hint`: 0 for titles, and 1 for keys."""
    found = cards_named(typed, names)
    if not found:
        raise unknown("card", typed, [each[hint] for each in names.values()], where)
    if len(found) > 1:
        choices = " or ".join(f"{names[card][1]} ({names[card][0]})" for card in found)
        raise InputError(f"'{typed}'{where} could be {choices}. Write its key.")
    return found[0]


# Teams, for any game that lists the setting. Seat k is on team k mod their number.

TEAMS = Setting("teams", 0, Whole(0, limits.SEATS // 2), "How many teams share the seats, or 0 for none")


def team_count(rules: Rules) -> int:
    return rules.get(TEAMS.key, 0)


def side_count(rules: Rules, players: int) -> int:
    """A side is a team, or a seat where there are none. One side wins."""
    return team_count(rules) or players


def check_teams(rules: Rules, players: int) -> None:
    teams = team_count(rules)
    if teams == 1:
        raise InputError("teams = 1 leaves nobody to play against. Write 2 or more, or 0 for no teams.")
    if teams and (players % teams or players < 2 * teams):
        sizes = " or ".join(map(str, range(2 * teams, limits.SEATS + 1, teams)))
        raise InputError(f"{teams} equal teams need {sizes} players, not {players}. Change --players, or teams.")


# New cards in house rules. Each is a few more settings: `cards.NAME.title`, `deck.NAME`, and its traits.

NAME = re.compile(r"[^\W\d_]\w{0,29}")


@dataclass(frozen=True)
class NewCards:
    """How a game takes them."""

    most: int
    taken_names: Collection[str]  # its printed cards, and whatever else a card's key could be mistaken for
    settings: Callable[[str], Sequence[Setting]]  # of the card of that name, its title first
    number: Kind  # of any other key of a card, which names a number for its steps and formulas
    example: str  # TOML, for `tacosim rules` to print
    describe: Callable[[Rules, str], str]  # what a card does, in sentences for people
    does_nothing: Callable[[Rules, str], bool]
    needs_no_play: Callable[[Rules, str], bool]  # it has a use without anyone playing it

    def settings_under(self, rules: Rules, name: str) -> list[Setting]:
        """A card's traits, and then its named numbers."""
        traits = self.settings(name)
        numbers = named_numbers(
            rules, name, [each.key.rpartition(".")[2] for each in traits if each.key.startswith("cards.")]
        )
        return [*traits, *(Setting(f"cards.{name}.{each}", None, self.number, "A named number") for each in numbers)]


def new_card_names(rules: Rules) -> list[str]:
    """The new cards' keys, in the order of their numbers."""
    return [key.split(".")[1] for key in rules if key.startswith("cards.") and key.endswith(".title")]


def sort_cards(rules: dict[str, object]) -> None:
    """Number the new cards by their keys, so that the order of a file's tables changes no game."""
    for name in sorted(new_card_names(rules)):
        rules[f"cards.{name}.title"] = rules.pop(f"cards.{name}.title")


def named_numbers(rules: Rules, name: str, traits: Collection[str]) -> dict[str, int]:
    start = f"cards.{name}."
    own = {key.removeprefix(start): value for key, value in rules.items() if key.startswith(start)}
    return {word: value for word, value in own.items() if word not in traits}


def name_in_key(key: str) -> str | None:
    """The card that a typed key such as `Cards.Sour Cream.points` is about, as it was typed."""
    table, _, rest = key.partition(".")
    return plain_text(rest.rpartition(".")[0] or rest) if fold(table) in ("cards", "card") and rest else None


def add_card(new_cards: NewCards, rules: dict[str, object], typed: str, where: str) -> None:
    """Make room for a card's settings, unless the rules have it already."""
    names = new_card_names(rules)
    name = re.sub(r"[\s\-]+", "_", typed.lower())
    if fold(name) in map(fold, names):
        return
    if fold(name) in map(fold, new_cards.taken_names):
        raise InputError(
            f"cards.{typed}{where}: that name is taken. Choose another, such as my_{name}. "
            "To change a printed card, set its deck. or points. key."
        )
    if not NAME.fullmatch(name):
        raise InputError(
            f"cards.{typed[:40]}{where}: a card's name is a letter, then up to 29 letters, digits and underscores. "
            'Rename it, and put any other text in its title = "...".'
        )
    if len(names) == new_cards.most:
        raise InputError(f"cards.{name}{where} is a new kind of card past the limit of {new_cards.most}. Remove one.")
    rules[f"cards.{name}.title"] = name.replace("_", " ").title()


def add_number(new_cards: NewCards, rules: dict[str, object], key: str, value: object) -> None:
    """Make room for a named number, if that is what a key of a card is."""
    name = next((name for name in new_card_names(rules) if fold(name) == fold(name_in_key(key))), "")
    word = re.sub(r"[\s\-]+", "_", plain_text(key.rpartition(".")[2]).lower())
    known = (each for setting in new_cards.settings_under(rules, name) for each in (setting.key, *setting.aliases))
    if key.count(".") == 2 and NAME.fullmatch(word) and fold(f"cards.{name}.{word}") not in map(fold, known):
        if len(new_cards.settings_under(rules, name)) - len(new_cards.settings(name)) == limits.NAMED_NUMBERS:
            raise InputError(
                f"cards.{name} has more than the limit of {limits.NAMED_NUMBERS} named numbers. Remove some."
            )
        with contextlib.suppress(ValueError, OverflowError):
            rules[f"cards.{name}.{word}"] = new_cards.number.clean(value)


# What a game says about its own rules.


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
