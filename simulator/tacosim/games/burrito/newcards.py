"""The cards that house rules add: their settings, their names, and the traits that the engine reads."""

import re
from collections.abc import Mapping
from typing import Any

from tacosim import limits
from tacosim.engine.job import CORE_SEAT_FIGURES
from tacosim.engine.records import Record
from tacosim.errors import InputError
from tacosim.games.burrito.cards import BOX, EFFECTS, KEYS, MEAL_KINDS, MOST_EFFECTS, NEW_KINDS
from tacosim.games.burrito.figures import PRINTED_SEAT_FIGURES
from tacosim.games.burrito.helpers import name_code
from tacosim.houserules.cardnames import find_card
from tacosim.houserules.newcards import NewCards, new_card_names
from tacosim.houserules.settings import ListOf, Rules, Setting, Text, Whole, Word, plain_text

COUNTED_EFFECTS = ("draw", "steal", "drop", "burden")
WITHOUT_VICTIM = ("draw", "again")
THREATS = {
    "crafty_crow": "protects_from_crow",
    "order_envy": "protects_from_envy",
    "health_inspector": "protects_from_inspector",
}
PRINTED_TITLES = {key: title for key, title, _ in BOX}
# Words that rows, events and `value --card` use for other things.
RESERVED = ("all", "ordinary", "unknown", "seat", "won", "arm", "game_id", *CORE_SEAT_FIGURES, *PRINTED_SEAT_FIGURES)
EFFECT_WORDS = {
    "draw": "its player draws {}",
    "again": "its player takes the next turn",
    "skip": "an opponent misses a turn",
    "steal": "its player steals {} from an opponent's hand",
    "drop": "an opponent loses {} from the hand",
    "burden": "an opponent draws {}",
    "peek": "its player sees an opponent's hand",
    "spoil": "a card of an opponent's meal is trashed",
}
EXAMPLE = f"""\
Up to {NEW_KINDS} new kinds of card, each a table at the end of the file. To try one, remove the # before its lines.

[cards.guacamole]  # a meal card
copies = 3
points = 5  # from -100 to 100
protects = ["crafty_crow"]  # also order_envy and health_inspector; this needs open meals

[cards.siesta]  # an action card
title = "Long Siesta"
copies = 2
effects = ["skip", "draw 1"]  # up to four of: draw N, again, skip, steal N, drop N, burden N, peek, spoil
"""


class Effect:
    wanted = 'one of "draw N", "again", "skip", "steal N", "drop N", "burden N", "peek" and "spoil", with N from 1 to 9'

    def clean(self, value: Any) -> str:
        match = re.fullmatch(r"([a-z]+)[\s_]*0?([1-9]?)", plain_text(value).lower())
        if not match or match[1] not in EFFECTS or bool(match[2]) != (match[1] in COUNTED_EFFECTS):
            raise ValueError
        return f"{match[1]} {match[2]}".strip()


def card_settings(name: str) -> list[Setting]:
    """A new card's settings have no defaults: the rules hold only those that were given."""
    key = f"cards.{name}"
    return [
        Setting(f"{key}.title", None, Text(40, "a name of up to 40 characters, in quotes"), "Its name for people"),
        Setting(f"deck.{name}", None, Whole(0, limits.CARDS), "Its copies", [f"{key}.copies"]),
        Setting(f"{key}.points", None, Whole(-100, 100), "Its value in a meal", [f"points.{name}"]),
        Setting(f"{key}.protects", None, ListOf(Word(tuple(THREATS)), 0, len(THREATS), True), "What it guards from"),
        Setting(f"{key}.effects", None, ListOf(Effect(), 1, MOST_EFFECTS, True), "What it does, in order"),
    ]


def card_numbers(rules: Rules) -> dict[str, int]:
    return {key: card for card, key in enumerate((*KEYS, *new_card_names(rules)))}


def points_of(rules: Rules, key: str) -> int:
    return rules.get(f"points.{key}", rules.get(f"cards.{key}.points", 0))


def card_titles(rules: Rules) -> dict[str, str]:
    """Food and Tummy Aches go by their true points. Cards that would then share a title get their keys too."""
    titles = {key: re.sub(r"[+-]\d", f"{points_of(rules, key):+}", title) for key, title in PRINTED_TITLES.items()}
    titles |= {name: rules[f"cards.{name}.title"] for name in new_card_names(rules)}
    shared = [title for title in titles.values() if list(titles.values()).count(title) > 1]
    return {key: f"{title} ({key})" if title in shared else title for key, title in titles.items()}


def is_meal_key(rules: Rules, key: str) -> bool:
    return key in KEYS[:MEAL_KINDS] if key in KEYS else f"cards.{key}.effects" not in rules


def _check_card(rules: Rules, name: str, origins: Mapping[str, str]) -> None:
    key = f"cards.{name}"
    if f"deck.{name}" not in rules:
        raise InputError(
            f"{key}{origins.get(f'{key}.title', '')} has no copies. Add copies = N to it, or check the card's name."
        )
    for trait in ("points", "protects"):
        if f"{key}.effects" in rules and f"{key}.{trait}" in rules:
            where = origins.get(f"{key}.{trait}") or origins.get(f"{key}.effects", "")
            raise InputError(
                f"{key}{where} has both {trait} and effects. A meal card has {trait}, and an action card has "
                "effects: remove one, or make two cards."
            )


def finish_rules(rules: dict[str, Any], origins: Mapping[str, str]) -> None:
    for name in new_card_names(rules):
        _check_card(rules, name, origins)
    titles, where = card_titles(rules), origins.get("not_as_last_card", "")
    names = {key: (title, key) for key, title in titles.items()}
    barred = {find_card(typed, names, f" in not_as_last_card{where}", hint=1) for typed in rules["not_as_last_card"]}
    if "no_bueno" in barred:
        raise InputError(f"not_as_last_card{where} cannot hold no_bueno, which is no play of its own. Remove it.")
    rules["not_as_last_card"] = [key for key in titles if key in barred]


def pack_traits(rules: Rules, key: str, traits: Record) -> None:
    traits["_name"] = name_code(key)
    traits["is_meal_card"] = is_meal_key(rules, key)
    traits["not_as_last_card"] = key in rules["not_as_last_card"]
    traits["has_victim"] = key in ("crafty_crow", "order_envy")
    for threat in rules.get(f"cards.{key}.protects", ()):
        traits[THREATS[threat]] = True
    for place, words in enumerate(rules.get(f"cards.{key}.effects", ())):
        effect, _, amount = words.partition(" ")
        traits["_effects"][place], traits["_amounts"][place] = EFFECTS[effect], int(amount or 1)
        traits[effect] += int(amount or 1)
        traits["has_victim"] |= effect not in WITHOUT_VICTIM


def describe(rules: Rules, key: str) -> str:
    if not is_meal_key(rules, key):
        effects = (words.partition(" ") for words in rules[f"cards.{key}.effects"])
        return ", and ".join(EFFECT_WORDS[name].format(amount) for name, _, amount in effects)
    threats = ", ".join(PRINTED_TITLES[threat] for threat in rules.get(f"cards.{key}.protects", ()))
    worth = f"{points_of(rules, key):+} in a meal" if points_of(rules, key) else "no points in a meal"
    return f"{worth}, which it protects from {threats}" if threats else worth


def does_nothing(rules: Rules, key: str) -> bool:
    """Even a blank card can be a bluff under hidden meals, or fill a meal that has a limit."""
    is_blank = is_meal_key(rules, key) and not points_of(rules, key) and not rules.get(f"cards.{key}.protects")
    return is_blank and rules["meals"] == "open" and not rules["meal_limit"]


NEW_CARDS = NewCards(
    NEW_KINDS, (*KEYS, *PRINTED_TITLES.values(), *RESERVED), card_settings, EXAMPLE, describe, does_nothing
)
