"""The cards that house rules add: their settings, and the traits that the engine and scripts read."""

import functools
import re
from collections.abc import Mapping
from typing import Any

from tacosim import limits
from tacosim.engine.job import CORE_SEAT_FIGURES
from tacosim.engine.records import Record
from tacosim.errors import InputError, unknown
from tacosim.games.burrito.cards import KEYS, NEW_KINDS
from tacosim.games.burrito.figures import PRINTED_SEAT_FIGURES
from tacosim.games.burrito.helpers import name_code
from tacosim.games.burrito.kinds import PRINTED_TITLES, card_numbers, card_titles, has_trait, is_meal_key, points_of
from tacosim.games.burrito.language.assembly import Assembly
from tacosim.games.burrito.language.cards import cards_of, read_cards
from tacosim.games.burrito.language.english import describe
from tacosim.games.burrito.language.judging import guessed_traits
from tacosim.games.burrito.language.parts import Action, every_step, formula_of
from tacosim.games.burrito.language.ranges import idleness
from tacosim.games.burrito.program import LARGEST_NUMBER
from tacosim.houserules.cardnames import find_card
from tacosim.houserules.newcards import NewCards
from tacosim.houserules.settings import ListOf, Rules, Setting, Switch, Text, Whole, Word, plain_text

THREATS = {
    "crafty_crow": "protects_from_crow",
    "order_envy": "protects_from_envy",
    "health_inspector": "protects_from_inspector",
}
# Words that rows, events and `value --card` use for other things.
RESERVED = ("all", "ordinary", "unknown", "seat", "won", "arm", "game_id", *CORE_SEAT_FIGURES, *PRINTED_SEAT_FIGURES)
LONGEST_TEXT, MOST_LINES = 300, 8
NUMBER = Whole(-LARGEST_NUMBER, LARGEST_NUMBER)
EXAMPLE = f"""\
Up to {NEW_KINDS} new kinds of card, each a table at the end of the file. To try one, remove the # before its lines.

[cards.guacamole]  # a meal card
copies = 3
points = 5  # from -100 to 100
protects = ["crafty_crow"]  # also order_envy and health_inspector

[cards.olives]  # a set
copies = 4
bonus = "[1, 4, 9][count(this)]"

[cards.siesta]  # an action card
title = "Long Siesta"
copies = 2
effects = ["each opponent: miss 1 turn", "draw 1"]
"""


class Wording:
    """A step, a formula or a list of kinds. Its case, spaces and curly quotes do not matter."""

    def __init__(self, what: str) -> None:
        self.wanted = f"{what} in quotes, of up to {LONGEST_TEXT} characters"

    def clean(self, value: Any) -> str:
        one_line = " ".join(value.split()) if isinstance(value, str) else value
        text = re.sub("[\u2018\u2019\u02bc]", "'", plain_text(Text(LONGEST_TEXT, "").clean(one_line))).lower()
        short = re.fullmatch(r"(draw|steal|drop|burden)[\s_]*0?(\d+)", text)
        return f"{short[1]} {short[2]}" if short else text.removesuffix(".").replace(" :", ":")


class Formula(Wording):
    def clean(self, value: Any) -> Any:
        try:
            return NUMBER.clean(value)
        except ValueError:
            return super().clean(value)


class KindsOfCard(Wording):
    def clean(self, value: Any) -> str:
        return super().clean(" or ".join(map(str, value)) if isinstance(value, list) else value)


@functools.lru_cache(maxsize=256)
def card_settings(name: str) -> list[Setting]:
    """A new card's settings have no defaults: the rules hold only those that were given."""
    key, formula, kinds = f"cards.{name}", Formula("a number, or a formula"), KindsOfCard("kinds of card")
    steps = ListOf(Wording("a step"), 1, MOST_LINES, True)
    title = Text(40, "a name of up to 40 characters, in quotes")
    return [
        Setting(f"{key}.title", None, title, "Its name for people", [f"{key}.name"]),
        Setting(f"deck.{name}", None, Whole(0, limits.CARDS), "Its copies", [f"{key}.copies"]),
        Setting(f"{key}.points", None, Whole(-100, 100), "Its printed points", [f"points.{name}"]),
        Setting(f"{key}.protects", None, ListOf(Word(tuple(THREATS)), 0, len(THREATS), True), "What it guards from"),
        Setting(f"{key}.effects", None, steps, "What an action card does"),
        Setting(f"{key}.worth", None, formula, "What each copy scores in a meal, in place of its printed points"),
        Setting(f"{key}.bonus", None, formula, "What a meal that holds it gets, once"),
        Setting(f"{key}.worth_in_hand", None, formula, "What each copy scores in a hand at the end"),
        Setting(f"{key}.when_served", None, steps, "What it does when it is played into a meal"),
        Setting(f"{key}.each_turn", None, steps, "What it does from a meal, as its owner's turn starts"),
        Setting(f"{key}.when_drawn", None, steps, "What it does as a turn's ordinary draw"),
        Setting(f"{key}.when_discarded", None, steps, "What it does when it is discarded"),
        Setting(f"{key}.before", None, kinds, "The cards before which it reacts"),
        Setting(f"{key}.after", None, kinds, "The cards after which it reacts"),
        Setting(f"{key}.reaction", None, steps, "What it does then"),
        Setting(f"{key}.optional", None, Switch(), "Whether its holder is asked first"),
    ]


def _finish_cards(rules: dict[str, Any], origins: Mapping[str, str]) -> None:
    cards, unused_numbers = read_cards(rules, origins)
    for key in unused_numbers:
        if key in origins:
            traits = [
                each.aliases[0] if each.key.startswith("deck.") else each.key
                for each in card_settings(key.split(".")[1])
            ]
            raise InputError(
                f"{unknown('setting', key, traits, origins[key])} A named number must be used by its card."
            )
        del rules[key]  # a formula that used it has been replaced
    Assembly(rules, cards)  # which checks the limits


def finish_rules(rules: dict[str, Any], origins: Mapping[str, str]) -> None:
    _finish_cards(rules, origins)
    titles, where = card_titles(rules), origins.get("not_as_last_card", "")
    names = {key: (title, key) for key, title in titles.items()}
    barred = {find_card(typed, names, f" in not_as_last_card{where}", hint=1) for typed in rules["not_as_last_card"]}
    if "no_bueno" in barred:
        raise InputError(f"not_as_last_card{where} cannot hold no_bueno, which is no play of its own. Remove it.")
    rules["not_as_last_card"] = [key for key in titles if key in barred]


def has_victim(rules: Rules, key: str) -> bool:
    if key in KEYS:
        return key in ("crafty_crow", "order_envy")
    return not is_meal_key(rules, key) and cards_of(rules)[key].names_other


def is_playable(rules: Rules, key: str) -> bool:
    if key in KEYS:
        return key not in ("no_bueno", "health_inspector")
    return is_meal_key(rules, key) or has_trait(rules, key, "effects")


def pack_traits(rules: Rules, key: str, traits: Record) -> None:
    traits["_name"] = name_code(key)
    traits["is_meal_card"], traits["is_playable"] = is_meal_key(rules, key), is_playable(rules, key)
    traits["not_as_last_card"], traits["has_victim"] = key in rules["not_as_last_card"], has_victim(rules, key)
    for threat in rules.get(f"cards.{key}.protects", ()):
        traits[THREATS[threat]] = True
    if key not in KEYS:
        card = cards_of(rules)[key]
        for name, value in {**card.short_effects, **guessed_traits(rules, card)}.items():
            traits[name] = value


def _is_named(rules: Rules, key: str) -> bool:
    """True if some card counts or moves this kind by its name."""
    cards, bit = cards_of(rules).values(), 1 << card_numbers(rules)[key]
    steps = [step for card in cards for each in card.steps.values() for step in every_step(each)]
    formulas = [*(each for card in cards for each in card.formulas.values()), *filter(None, map(formula_of, steps))]
    named = [term.kinds for formula in formulas for term in formula.parts()]
    named += [step.kinds for step in steps if isinstance(step, Action)]
    return any(kinds.bits & bit and kinds.singular != "card" for kinds in named)


def does_nothing(rules: Rules, key: str) -> bool:
    """Even a blank card can be a bluff under hidden meals, or fill a meal that has a limit."""
    card = cards_of(rules)[key]
    has_rule = (
        points_of(rules, key) or rules.get(f"cards.{key}.protects") or card.formulas or "" in idleness(rules, card)
    )
    takes_room = is_meal_key(rules, key) and (rules["meals"] != "open" or rules["meal_limit"])
    return not (has_rule or takes_room or _is_named(rules, key))


def needs_no_play(rules: Rules, key: str) -> bool:
    return has_trait(rules, key, "when_drawn", "when_discarded") or not (
        is_playable(rules, key) or has_trait(rules, key, "reaction")
    )


NEW_CARDS = NewCards(
    NEW_KINDS,
    (*KEYS, *PRINTED_TITLES.values(), *RESERVED),
    card_settings,
    NUMBER,
    EXAMPLE,
    describe,
    does_nothing,
    needs_no_play,
)


def with_partners_as_opponents(rules: Rules) -> Rules:
    """Rules that say today what these said when a card's opponents were all the other players."""
    words = {
        "each opponent": "each other player",
        "random opponent": "random other player",
        "(?<!overall )leader": "other leader",
        "(?<!overall )last": "other last",
    }

    def reworded(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(reworded, value))
        for old, new in words.items() if isinstance(value, str) else ():
            value = re.sub(rf"\b{old}\b", new, value)
        return value

    texts = [key for key in rules if key.startswith("cards.") and not key.endswith(".title") and rules.get("teams")]
    return {**rules, **{key: reworded(rules[key]) for key in texts}}
