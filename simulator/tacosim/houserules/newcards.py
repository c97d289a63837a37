"""New cards in house rules. Each is a few more settings: `cards.NAME.title`, `deck.NAME`, and its traits."""

import contextlib
import re
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from tacosim import limits
from tacosim.errors import InputError
from tacosim.houserules.settings import Kind, Rules, Setting, fold, plain_text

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
