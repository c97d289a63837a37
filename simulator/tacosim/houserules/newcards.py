"""New cards in house rules. Each is a few more settings: `cards.NAME.title`, `deck.NAME`, and its traits."""

import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from tacosim.errors import InputError
from tacosim.houserules.settings import Rules, Setting, fold, plain_text

NAME = re.compile(r"[^\W\d_]\w{0,29}")


@dataclass(frozen=True)
class NewCards:
    """How a game takes them."""

    most: int
    taken_names: Collection[str]  # its printed cards, and whatever else a card's key could be mistaken for
    settings: Callable[[str], Sequence[Setting]]  # of the card of that name, its title first
    example: str  # TOML, for `tacosim rules` to print
    describe: Callable[[Rules, str], str]  # what a card does, for people: "+5 in a meal"
    does_nothing: Callable[[Rules, str], bool]


def new_card_names(rules: Rules) -> list[str]:
    """The new cards' keys, in the order of their numbers."""
    return [key.split(".")[1] for key in rules if key.startswith("cards.") and key.endswith(".title")]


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
