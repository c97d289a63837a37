"""Reading the phrases that steps and formulas share: whom, where, which cards and which number."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from tacosim.errors import InputError, unknown
from tacosim.games.burrito import program
from tacosim.games.burrito.cards import ANY_KIND, IN_HAND, IN_MEAL, IN_PILE, IN_TRASH
from tacosim.games.burrito.kinds import card_numbers, card_titles, is_meal_key, points_of
from tacosim.games.burrito.language.parts import Kinds, Mistake, Place
from tacosim.houserules.cardnames import find_card
from tacosim.houserules.settings import Rules, fold

WHO = {
    "me": program.ME,
    "them": program.THEM,
    "next player": program.NEXT,
    "previous player": program.PREVIOUS,
    "leader": program.LEADER,
    "last": program.LAST,
    "other leader": program.OTHER_LEADER,
    "other last": program.OTHER_LAST,
    "overall leader": program.OVERALL_LEADER,
    "overall last": program.OVERALL_LAST,
    "random opponent": program.RANDOM_OPPONENT,
    "each opponent": program.OPPONENTS,
    "random other player": program.RANDOM_OTHER,
    "each other player": program.OTHER_PLAYERS,
    "each partner": program.PARTNERS,
    "everyone": program.ALL_PLAYERS,
}
OTHER_SPELLINGS = {"each player": "everyone", "next": "next player", "previous": "previous player"}
POSSESSIVES = {"my": "me", "their": "them", "its": "them"}
OTHERS = {"victim": "effects", "owner": "when_served", "attacker": "reaction"}  # each with the key that has one
ZONES = {"hand": IN_HAND, "meal": IN_MEAL, "trash": IN_TRASH, "pile": IN_PILE}
GROUPS: dict[str, Callable[[Rules, str], bool]] = {
    "food": lambda rules, key: points_of(rules, key) > 0,
    "ache": lambda rules, key: points_of(rules, key) < 0,
    "meal card": is_meal_key,
    "action card": lambda rules, key: not is_meal_key(rules, key),
}


@dataclass(frozen=True)
class Context:
    """What the words of one key of one card can refer to."""

    rules: Rules
    card: str
    trait: str
    numbers: Mapping[str, int]
    used_numbers: set[str]


def without_article(text: str) -> str:
    return re.sub(r"^(the|a|an) ", "", text.strip())


def read_who(context: Context, text: str) -> int:
    word = without_article(text)
    word = OTHER_SPELLINGS.get(word, word)
    own_other = [name for name, trait in OTHERS.items() if trait == context.trait]
    if word in own_other:
        return program.OTHER
    if word in OTHERS:
        fix = f"Write {own_other[0]} here" if own_other else "Name another player, such as leader or next player"
        raise Mistake(f"only a card's {OTHERS[word]} can name its {word}. {fix}.")
    if word not in WHO:
        raise Mistake(str(unknown("player", word, [*own_other, *WHO])))
    return WHO[word]


def read_place(context: Context, text: str) -> Place:
    owner, _, zone = without_article(text).rpartition(" ")
    if zone not in ZONES or bool(owner) != (ZONES[zone] <= IN_MEAL):
        raise Mistake(f"'{text}' is no place. Write the pile, the trash, or a hand or a meal: my hand, leader's meal.")
    if not owner:
        return Place(ZONES[zone])
    return Place(ZONES[zone], read_who(context, POSSESSIVES.get(owner, owner.removesuffix("'s"))))


def kinds_of_keys(rules: Rules, keys: list[str]) -> int:
    numbers = card_numbers(rules)
    return sum(1 << numbers[key] for key in set(keys))


def _one_kind(context: Context, text: str) -> Kinds:
    rules, word = context.rules, without_article(text)
    keys = [key for key in card_numbers(rules) if key != "health_inspector"]
    if word in ("card", "cards"):
        return Kinds(ANY_KIND)
    if (name := word.removesuffix("s")) in GROUPS:
        return Kinds(kinds_of_keys(rules, [key for key in keys if GROUPS[name](rules, key)]), name, f"{name}s")
    titles = card_titles(rules)
    names = {key: (title, key, f"{key}s") for key, title in titles.items()}
    try:
        key = context.card if word in ("this", "this card") else find_card(word, names, hint=1)
    except InputError as error:
        raise Mistake(f"{error} Groups are card, food, ache, meal card and action card.") from None
    return Kinds(kinds_of_keys(rules, [key]), titles[key], f"{titles[key]} cards")


def read_kinds(context: Context, text: str) -> Kinds:
    parts = [_one_kind(context, each) for each in re.split(r",? or |, ", text)]
    bits = 0
    for part in parts:
        bits |= part.bits
    return Kinds(bits, " or ".join(part.singular for part in parts), " or ".join(part.plural for part in parts))


def is_number(context: Context, word: str) -> bool:
    return word.isdecimal() or fold(word) in map(fold, context.numbers)


def read_number(context: Context, word: str) -> int:
    """Digits, or one of the card's named numbers."""
    if word.isdecimal():
        if len(word) > 9 or int(word) > program.LARGEST_NUMBER:
            raise Mistake(f"{word} is past the limit of {program.LARGEST_NUMBER:,}. Use a smaller number.")
        return int(word)
    name = next((name for name in context.numbers if fold(name) == fold(word)), None)
    if name is None:
        raise Mistake(
            f"'{word}' is no number. Write digits, count({word}), or give the card a line such as {word} = 2."
        )
    context.used_numbers.add(name)
    return context.numbers[name]
