"""A decision's moves as a person meets them: grouped by card, and found by a few typed words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tacosim.engine.records import NO_CARD
from tacosim.live.telling import Storyteller


class Offer(NamedTuple):
    """The moves that name one card, or else those that name none."""

    card: int
    is_spent: bool
    moves: dict[int, str]  # what each is called, by its index


def offers_of(teller: Storyteller) -> list[Offer]:
    offers: dict[tuple[int, bool], Offer] = {}
    for index, (move, name) in enumerate(zip(teller.session.moves(), teller.move_names())):
        card, is_spent = teller.narrator.card_of(move)
        key = (card, is_spent and card != NO_CARD)
        offers.setdefault(key, Offer(*key, {})).moves[index] = name
    return sorted(offers.values(), key=lambda offer: offer.card)


def without_title(name: str, title: str) -> str:
    """Beside its card, "serve Food +2 to Ana" is "serve to Ana"."""
    return " ".join(name.replace(title, "", 1).split()) or "choose"


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", text.casefold())


def _fits(typed: Sequence[str], words: Sequence[str]) -> bool:
    """True if each typed word starts another word of the name. A number must be whole."""
    left = list(words)
    for word in typed:
        found = [each for each in left if each == word or (each.startswith(word) and not word.isdecimal())]
        if not found:
            return False
        left.remove(min(found, key=len))
    return True


def moves_meant(typed: str, names: dict[int, str]) -> list[int]:
    """The moves that some words could mean, such as "food 2" or "crow ana". A move's whole name means only it."""
    words = _words(typed)
    exact = [move for move, name in names.items() if _words(name) == words]
    return exact or [move for move, name in names.items() if words and _fits(words, _words(name))]
