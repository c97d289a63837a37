"""Finding a card by a name that a person typed."""

import re
from collections.abc import Mapping, Sequence
from typing import TypeVar

from tacosim.errors import InputError, unknown
from tacosim.houserules.settings import fold, plain_text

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
