"""The kinds of card under some rules: their numbers, titles and printed points, and which go into meals."""

import re
from collections import Counter

from tacosim.games.burrito.cards import BOX, KEYS, MEAL_KINDS
from tacosim.houserules.newcards import new_card_names
from tacosim.houserules.settings import Rules

PRINTED_TITLES = {key: title for key, title, _ in BOX}
MEAL_TRAITS = ("points", "worth", "bonus", "protects", "when_served", "each_turn")
HAND_TRAITS = ("worth_in_hand", "when_drawn", "when_discarded", "reaction")


def card_numbers(rules: Rules) -> dict[str, int]:
    return {key: card for card, key in enumerate((*KEYS, *new_card_names(rules)))}


def points_of(rules: Rules, key: str) -> int:
    return rules.get(f"points.{key}", rules.get(f"cards.{key}.points", 0))


def card_titles(rules: Rules) -> dict[str, str]:
    """Food and Tummy Aches go by their true points. Cards that would then share a title get their keys too."""
    titles = {key: re.sub(r"[+-]\d", f"{points_of(rules, key):+}", title) for key, title in PRINTED_TITLES.items()}
    titles |= {name: rules[f"cards.{name}.title"] for name in new_card_names(rules)}
    uses = Counter(titles.values())
    return {key: f"{title} ({key})" if uses[title] > 1 else title for key, title in titles.items()}


def has_trait(rules: Rules, key: str, *traits: str) -> bool:
    return any(f"cards.{key}.{trait}" in rules for trait in traits)


def is_meal_key(rules: Rules, key: str) -> bool:
    """A new card with no rule at all is a blank meal card."""
    if key in KEYS:
        return key in KEYS[:MEAL_KINDS]
    return has_trait(rules, key, *MEAL_TRAITS) or not has_trait(rules, key, "effects", *HAND_TRAITS)
