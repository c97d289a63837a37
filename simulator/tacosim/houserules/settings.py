"""House-rule settings: what kinds there are, and how a typed value becomes a clean one."""

import functools
import json
import numbers
import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, TypeAlias

from tacosim.text import printable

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
