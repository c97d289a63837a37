"""Reading the new cards of some rules, and refusing those that make no sense."""

import contextlib
import functools
import json
from collections import Counter
from collections.abc import Iterator, Mapping

from tacosim.errors import InputError
from tacosim.games.burrito import program
from tacosim.games.burrito.cards import ANY_KIND, HEALTH_INSPECTOR, IN_MEAL
from tacosim.games.burrito.kinds import MEAL_TRAITS, card_numbers, has_trait, is_meal_key
from tacosim.games.burrito.language.formulas import read_formula
from tacosim.games.burrito.language.parts import (
    Card,
    Kinds,
    Mistake,
    Step,
    Steps,
    Term,
    every_step,
    formula_of,
    whom_it_names,
)
from tacosim.games.burrito.language.phrases import Context, kinds_of_keys, read_kinds
from tacosim.games.burrito.language.ranges import check_ranges
from tacosim.games.burrito.language.steps import needs_open_meals, read_step, short_form_of
from tacosim.houserules.newcards import named_numbers, new_card_names
from tacosim.houserules.rulesfile import line_of
from tacosim.houserules.settings import Rules

FORMULA_TRAITS = ("worth", "bonus", "worth_in_hand")
MOMENTS = {
    "effects": program.WHEN_PLAYED,
    "when_served": program.WHEN_PLAYED,
    "each_turn": program.EACH_TURN,
    "when_drawn": program.WHEN_DRAWN,
    "when_discarded": program.WHEN_DISCARDED,
}
REACTION_MOMENTS = {"before": program.BEFORE, "after": program.AFTER}
TRAITS = ("title", "points", "protects", *FORMULA_TRAITS, *MOMENTS, *REACTION_MOMENTS, "reaction", "optional")
MOST_OF_A_TRAIT = 127  # a view holds each in a byte
NEEDS_OPEN_MEALS = 'that would give a face-down card away. Play with meals = "open", or leave the card out.'


def face_down_kinds(rules: Rules) -> int:
    """Under hidden meals, a card is played face up if the table must know where it lies."""

    def is_face_up(key: str) -> bool:
        bars_plays = set(rules.get(f"cards.{key}.protects", ())) - {"health_inspector"}
        return bool(bars_plays) or has_trait(rules, key, "when_served", "each_turn", "reaction")

    if rules["meals"] == "open":
        return 0
    return kinds_of_keys(rules, [key for key in card_numbers(rules) if is_meal_key(rules, key) and not is_face_up(key)])


def reads_scores(formula: Term | None, whom: set[int]) -> bool:
    return bool(whom & {*program.RANKED}) or any(
        term.op == program.SCORE for term in (formula.parts() if formula else ())
    )


def reads_luck(formula: Term | None, whom: set[int]) -> bool:
    return bool(whom & {*program.DRAWN}) or any(
        term.op == program.ROLL for term in (formula.parts() if formula else ())
    )


def _reads_hidden_cards(formula: Term, face_down: int) -> bool:
    in_meals = (term for term in formula.parts() if term.place.zone == IN_MEAL)
    counts_all = (program.COUNT, program.MOST, program.FEWEST)
    return any(
        term.kinds.bits & face_down and not (term.kinds.bits == ANY_KIND and term.op in counts_all) for term in in_meals
    )


class _Reader:
    def __init__(self, rules: Rules, key: str, origins: Mapping[str, str]) -> None:
        self.rules, self.key, self.origins = rules, key, origins
        self.numbers, self.used_numbers = named_numbers(rules, key, TRAITS), set[str]()
        self.face_down = face_down_kinds(rules)

    def has(self, *traits: str) -> list[str]:
        return [trait for trait in traits if has_trait(self.rules, self.key, trait)]

    def where(self, trait: str) -> str:
        return self.origins.get(f"cards.{self.key}.{trait}", "")

    def refusal(self, trait: str, complaint: str) -> InputError:
        return InputError(f"cards.{self.key}{self.where(trait)} {complaint}")

    @contextlib.contextmanager
    def reading(self, trait: str, entry: int = 0) -> Iterator[tuple[Context, str]]:
        value = self.rules[f"cards.{self.key}.{trait}"]
        text = value[entry] if isinstance(value, list) else str(value)
        try:
            yield Context(self.rules, self.key, trait, self.numbers, self.used_numbers), text
        except Mistake as mistake:
            where = line_of(self.where(trait), entry)
            raise InputError(f'cards.{self.key}.{trait}{where}, at "{text}": {mistake}') from None

    def formula(self, trait: str) -> Term:
        with self.reading(trait) as (context, text):
            formula = read_formula(context, text)
            whom = {term.place.who for term in formula.parts()}
            if reads_scores(formula, whom) or reads_luck(formula, whom):
                raise Mistake("a score cannot depend on scores, or on chance. Use count, most or points instead.")
        return formula

    def step(self, trait: str, entry: int) -> Steps:
        with self.reading(trait, entry) as (context, text):
            steps = read_step(context, text)
            for step in every_step(steps if self.face_down else ()):
                formula = formula_of(step)
                is_by_formula = formula and _reads_hidden_cards(formula, self.face_down)
                if (
                    is_by_formula
                    or reads_scores(formula, whom_it_names(step))
                    or needs_open_meals(step, self.face_down)
                ):
                    raise Mistake(NEEDS_OPEN_MEALS)
        return steps

    def steps(self, trait: str) -> list[Steps]:
        return [self.step(trait, entry) for entry in range(len(self.rules.get(f"cards.{self.key}.{trait}", ())))]

    def reacts_to(self, trait: str) -> Kinds:
        with self.reading(trait) as (context, text):
            kinds = read_kinds(context, text)
            kinds = kinds._replace(bits=ANY_KIND ^ 1 << HEALTH_INSPECTOR) if kinds.bits == ANY_KIND else kinds
            if kinds.bits & self.face_down:
                raise Mistake(NEEDS_OPEN_MEALS)
        return kinds

    def check_traits(self) -> None:
        if f"deck.{self.key}" not in self.rules:
            raise self.refusal("title", "has no copies. Add copies = N to it, or check the card's name.")
        for trait in self.has(*MEAL_TRAITS) if self.has("effects") else ():
            fix = "use when_served for what a meal card does" if trait == "points" else "remove one, or make two cards"
            raise self.refusal(trait, f"has both {trait} and effects, but an action card goes into no meal: {fix}.")
        if len(self.has(*REACTION_MOMENTS)) > 1:
            raise self.refusal("after", "reacts both before and after. Remove one, or make two cards.")
        given = self.has(*REACTION_MOMENTS, "reaction", "optional")
        if given and not (self.has("reaction") and self.has(*REACTION_MOMENTS)):
            fix = 'Give it before = "KINDS" or after = "KINDS", and reaction = ["STEP"].'
            raise self.refusal(given[0], f"has only part of a reaction. {fix}")

    def card(self) -> Card:
        self.check_traits()
        steps = {MOMENTS[trait]: sum(self.steps(trait), ()) for trait in self.has(*MOMENTS)}
        reacts_to = None
        for trait in self.has(*REACTION_MOMENTS):
            reacts_to, steps[REACTION_MOMENTS[trait]] = self.reacts_to(trait), sum(self.steps("reaction"), ())
        short_effects, long_effects = Counter[str](), list[Step]()
        context = Context(self.rules, self.key, "effects", {}, set())
        for step in steps[program.WHEN_PLAYED] if self.has("effects") else ():
            short = short_form_of(context, step)
            if short and short_effects[short[0]] + short[1] <= MOST_OF_A_TRAIT:
                short_effects[short[0]] += short[1]
            else:
                long_effects.append(step)
        formulas = {trait: self.formula(trait) for trait in self.has(*FORMULA_TRAITS)}
        is_optional = self.rules.get(f"cards.{self.key}.optional", False)
        card = Card(self.key, formulas, steps, short_effects, tuple(long_effects), reacts_to, is_optional)
        if len(card.options) > program.MOST_OPTIONS:
            raise self.refusal("title", f"has more than the limit of {program.MOST_OPTIONS} options. Remove a choice.")
        return card


def aimed_kinds(rules: Rules, cards: Mapping[str, Card]) -> int:
    """Give a bit for each kind of card that is aimed at one player."""
    printed = ("crafty_crow", "order_envy", "health_inspector")
    keys = [key for key in card_numbers(rules) if is_meal_key(rules, key) or key in printed]
    return kinds_of_keys(rules, keys + [key for key, card in cards.items() if card.names_other])


def read_cards(rules: Rules, origins: Mapping[str, str]) -> tuple[dict[str, Card], list[str]]:
    """The cards, and the keys of the named numbers that none of them uses."""
    readers = [_Reader(rules, key, origins) for key in new_card_names(rules)]
    cards = {reader.key: reader.card() for reader in readers}
    for reader in readers:
        reacts_to = cards[reader.key].reacts_to
        if reacts_to and not reacts_to.bits & aimed_kinds(rules, cards):
            complaint = f"reacts to {reacts_to.plural}, which are never aimed at one player. Name a card that is."
            raise reader.refusal(reader.has(*REACTION_MOMENTS)[0], complaint)
    check_ranges(rules, cards)
    unused = [f"cards.{each.key}.{name}" for each in readers for name in each.numbers if name not in each.used_numbers]
    return cards, unused


@functools.lru_cache(maxsize=256)
def _cards_in(rules: str) -> dict[str, Card]:
    return read_cards(json.loads(rules), {})[0]


def cards_of(rules: Rules) -> dict[str, Card]:
    """The new cards of rules that have been checked."""
    return _cards_in(json.dumps(dict(rules)))


def is_extended(rules: Rules) -> bool:
    """True if there are teams, or a card says more than points, protection and effects that have a short form."""
    cards = cards_of(rules).values()
    says_more = any(each.formulas or each.long_effects or set(each.steps) - {program.WHEN_PLAYED} for each in cards)
    return bool(rules["teams"]) or says_more or any(has_trait(rules, each.key, "when_served") for each in cards)
