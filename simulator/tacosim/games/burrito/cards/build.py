"""From a card's parts to what the engine and the bots need: its checks, its guessed worth and its program."""

import contextlib
import functools
import itertools
import json
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from tacosim import limits
from tacosim.engine.records import Record
from tacosim.errors import InputError
from tacosim.games.burrito.cards import program
from tacosim.games.burrito.cards.parse import (
    ALL,
    Action,
    Card,
    Choice,
    Context,
    Each,
    If,
    Kinds,
    Mistake,
    Step,
    Steps,
    Term,
    every_step,
    formula_of,
    kinds_of_keys,
    needs_open_meals,
    read_formula,
    read_kinds,
    read_step,
    short_form_of,
    whom_it_names,
)
from tacosim.games.burrito.codes import (
    ANY_KIND,
    HEALTH_INSPECTOR,
    IN_HAND,
    IN_MEAL,
    MEAL_TRAITS,
    card_numbers,
    has_trait,
    is_meal_key,
    points_of,
)
from tacosim.houserules.file import line_of
from tacosim.houserules.settings import Rules, named_numbers, new_card_names

# What a card can come to under some rules: the range of each formula, and the steps that can never act.

Range = tuple[int, int]  # the least and the most


def _in_deck(rules: Rules, kinds: Kinds) -> list[tuple[int, int]]:
    """The copies and the printed points of each of these kinds."""
    keys = [key for key, card in card_numbers(rules).items() if kinds.bits >> card & 1]
    return [(rules[f"deck.{key}"], points_of(rules, key)) for key in keys]


def _is_nobody(rules: Rules, who: int) -> bool:
    return who == program.PARTNERS and not rules["teams"]


def _measure_range(rules: Rules, term: Term) -> Range:
    if term.op == program.SCORE:
        return -program.LARGEST_SCORE, program.LARGEST_SCORE
    cards = [] if _is_nobody(rules, term.place.who) else _in_deck(rules, term.kinds)
    worths = [copies * (points if term.op == program.POINTS else 1) for copies, points in cards]
    return sum(min(each, 0) for each in worths), sum(max(each, 0) for each in worths)


def _truth(can_fail: bool, can_hold: bool) -> Range:
    return int(not can_fail), int(can_hold)


def _combined_range(op: int, first: Range, second: Range) -> Range:
    (a, b), (c, d) = first, second
    products, overlap, is_one_number = [x * y for x in first for y in second], a <= d and c <= b, a == b == c == d
    are_true, are_false = ([each != (0, 0) for each in (first, second)], [a <= 0 <= b, c <= 0 <= d])
    quotients = [x // y for x in first for y in second] if c > 0 else [-max(-a, b), max(-a, b)]
    return {
        program.PLUS: (a + c, b + d),
        program.MINUS: (a - d, b - c),
        program.TIMES: (min(products), max(products)),
        program.DIVIDED: (min(quotients), max(quotients)),
        program.SMALLER: (min(a, c), min(b, d)),
        program.LARGER: (max(a, c), max(b, d)),
        program.BELOW: _truth(b >= c, a < d),
        program.AT_MOST: _truth(b > c, a <= d),
        program.EQUAL: _truth(not is_one_number, overlap),
        program.UNEQUAL: _truth(overlap, not is_one_number),
        program.BOTH: _truth(any(are_false), all(are_true)),
        program.EITHER: _truth(all(are_false), any(are_true)),
    }[op]


def value_range(rules: Rules, term: Term) -> Range:
    """Interval arithmetic: the formula never leaves this range, though it may not reach the ends."""
    parts = [value_range(rules, each) for each in term.operands]
    if term.op == program.ENTRY:
        return min(0, *itertools.chain(*parts[1:])), max(0, *itertools.chain(*parts[1:]))
    if term.op == program.SELECT:
        return min(*parts[1], *parts[2]), max(*parts[1], *parts[2])
    if parts:
        return _combined_range(term.op, *parts)
    plain = {program.NUMBER: (term.number,) * 2, program.ROLL: (1, term.number), program.PLAYERS: (2, limits.SEATS)}
    return plain.get(term.op) or _measure_range(rules, term)


def _largest(rules: Rules, term: Term) -> int:
    return max(map(abs, value_range(rules, term)))


def check_ranges(rules: Rules, cards: Mapping[str, Card]) -> None:
    """Formulas are worked out exactly, so cards whose numbers could overflow are refused."""
    points = sum(abs(copies * each) for copies, each in _in_deck(rules, Kinds()))
    for key, card in cards.items():
        steps = every_step(sum(card.steps.values(), ()))
        formulas = [*card.formulas.values(), *filter(None, map(formula_of, steps))]
        if any(_largest(rules, part) > program.LARGEST_PART for each in formulas for part in each.parts()):
            raise InputError(f"A formula of cards.{key} could pass the limit of 10^18. Multiply fewer numbers.")
        points += rules[f"deck.{key}"] * sum(_largest(rules, each) for each in card.formulas.values())
        if points * max(rules["hot_sauce_multipliers"]) > program.LARGEST_SCORE:
            raise InputError(f"With cards.{key}, a score could pass the limit of 10^9. Make it worth less.")


def _why_action_is_idle(rules: Rules, action: Action, is_about_me: bool) -> str:
    is_own = action.place.who == action.actor or (is_about_me and action.place.who == program.ME)
    if action.amount and value_range(rules, action.amount)[1] <= 0:
        return "its amount is never above 0"
    if action.op == program.MOVE and action.kinds.bits != program.THAT_KIND:
        has_copies = any(copies for copies, _ in _in_deck(rules, action.kinds))
        return "" if has_copies else f"the deck has no {action.kinds.singular}"
    if action.op == program.LOOK and action.place.zone == IN_MEAL:
        return "every meal is open" if rules["meals"] == "open" else ""
    return "it names the player itself" if is_own and action.op in (program.LOOK, program.EXCHANGE) else ""


def _idleness(rules: Rules, steps: Steps, is_about_me: bool = True) -> Iterator[str]:
    for step in steps:
        match step:
            case Action():
                yield _why_action_is_idle(rules, step, is_about_me)
            case Each(who, body):
                yield from (
                    ["without teams, nobody is a partner"]
                    if _is_nobody(rules, who)
                    else _idleness(rules, body, who == program.ME)
                )
            case If(condition, then, otherwise):
                least, most = value_range(rules, condition)
                for branch, is_reached in ((then, (least, most) != (0, 0)), (otherwise, least <= 0 <= most)):
                    yield from (
                        _idleness(rules, branch, is_about_me)
                        if is_reached
                        else ["its condition rules it out"] * len(branch)
                    )
            case Choice(options):
                yield from _idleness(rules, sum(options, ()), is_about_me)


def idleness(rules: Rules, card: Card) -> list[str]:
    """For each of a card's actions, why it can never do anything, or "" if it can."""
    found = []
    for moment, steps in card.steps.items():
        reasons = list(_idleness(rules, steps))
        if moment >= program.BEFORE and card.reacts_to and not any(n for n, _ in _in_deck(rules, card.reacts_to)):
            reasons = [f"the deck has no {card.reacts_to.singular}"] * len(reasons)
        found += reasons
    return found


# Reading the new cards of some rules, and refusing those that make no sense.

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


# Rough guesses, in points, at what a new card's steps do for each player. The scripted built-ins play by them.

A_CARD, A_TURN, A_LOOK, A_CANCELLED_PLAY = 1.5, 2.0, 0.3, 3.0
USUAL_AMOUNT, USUAL_ALL, TURNS_TO_COME = 2, 4, 4
PLAYER, TARGET, OTHERS = range(3)
ONE_OF_THE_OTHERS = 0.6  # of what befalls them all
Shares = dict[int, float]  # of a gain, for the card's player, its target and each of the others


def _amount(amount: Term | None) -> int:
    if amount is None or amount.op != program.NUMBER:
        return USUAL_AMOUNT
    return USUAL_ALL if amount == ALL else min(amount.number, 2 * USUAL_ALL)


def _shares(who: int, them: Shares) -> Shares:
    known = {
        program.ME: {PLAYER: 1.0},
        program.THEM: them,
        program.OTHER: {TARGET: 1.0},
        program.PARTNERS: {PLAYER: 1.0},
        program.OPPONENTS: {OTHERS: 1.0},
        program.OTHER_PLAYERS: {OTHERS: 1.0},
        program.ALL_PLAYERS: {PLAYER: 1.0, OTHERS: 1.0},
    }
    return known.get(who, {OTHERS: ONE_OF_THE_OTHERS})


class _Judge:
    def __init__(self, rules: Rules, card: Card) -> None:
        self.rules, self.card = rules, card

    def usual_points(self, kinds: Kinds, pick: int) -> float:
        bits = self.card.reacts_to.bits if kinds.bits == program.THAT_KIND and self.card.reacts_to else kinds.bits
        keys = [
            key for key, card in card_numbers(self.rules).items() if bits >> card & 1 and is_meal_key(self.rules, key)
        ]
        points = [points_of(self.rules, key) for key in keys for _ in range(self.rules[f"deck.{key}"])] or [0]
        extreme = {program.BEST: max, program.WORST: min}.get(pick, statistics.fmean)(points)
        return (statistics.fmean(points) + extreme) / 2

    def changes(self, action: Action) -> list[tuple[int, float]]:
        """Who gains, and how much."""
        if action.op != program.MOVE:
            worths = {program.MISS: -A_TURN * _amount(action.amount), program.GO_NEXT: A_TURN, program.LOOK: A_LOOK}
            return [(action.actor, (worths | {program.CANCEL: A_CANCELLED_PLAY}).get(action.op, 0.0))]
        pick, places = action.pick, (action.place, action.to_place)
        if pick == program.CHOSEN:
            is_own, is_gained = (place.zone <= IN_MEAL and place.who == action.actor for place in places)
            is_served_to_another = action.to_place.zone == IN_MEAL and not is_gained
            pick = program.WORST if (is_own and not is_gained) or is_served_to_another else program.BEST
        quality = {program.BEST: 1.5, program.WORST: 0.5}.get(pick, 1.0)
        worths = {IN_HAND: A_CARD * quality, IN_MEAL: self.usual_points(action.kinds, pick)}
        return [
            (place.who, sign * _amount(action.amount) * worths.get(place.zone, 0.0))
            for place, sign in zip(places, (-1, 1))
        ]

    def gains(self, steps: Steps, them: Shares) -> Shares:
        total: Shares = defaultdict(float)

        def count(shares: Shares, points: float) -> None:
            for role, share in shares.items():
                total[role] += share * points

        for step in steps:
            match step:
                case Action():
                    for who, points in self.changes(step):
                        count(_shares(who, them), points)
                case Each(who, body):
                    count(self.gains(body, _shares(who, them)), 1)
                case If(_, then, otherwise):
                    count(self.gains(then + otherwise, them), 0.5)
                case Choice(options):
                    best = max(options, key=self.to_chooser)
                    count(self.gains(best, them), 1)
        return total

    def to_chooser(self, steps: Steps) -> float:
        gains = self.gains(steps, {PLAYER: 1.0})
        return gains[PLAYER] - (gains[TARGET] + gains[OTHERS]) / 2


def guessed_traits(rules: Rules, card: Card) -> dict[str, object]:
    """Effects with a short form have traits of their own, and are left out."""
    judge, steps = _Judge(rules, card), card.steps
    played = judge.gains(
        steps.get(program.WHEN_PLAYED, ()) if is_meal_key(rules, card.key) else card.long_effects, {PLAYER: 1.0}
    )
    reaction = judge.to_chooser(steps.get(program.BEFORE, steps.get(program.AFTER, ())))
    lasting = TURNS_TO_COME * judge.to_chooser(steps.get(program.EACH_TURN, ()))
    in_hand = card.formulas.get("worth_in_hand")
    held = (in_hand.number if in_hand and in_hand.op == program.NUMBER else 0) - judge.to_chooser(
        steps.get(program.WHEN_DISCARDED, ())
    )
    in_meal, held = (lasting + reaction / 2, held) if is_meal_key(rules, card.key) else (0.0, held + reaction / 2)
    options = [reaction, *map(judge.to_chooser, card.options)]
    return {
        "worth_to_player": round(played[PLAYER]),
        "worth_to_target": round(played[TARGET] + in_meal),
        "worth_to_others": round(played[OTHERS]),
        "worth_held": round(held),
        "option_worth": [round(each) for each in options] + [0] * (program.MOST_OPTIONS + 1 - len(options)),
    }


# Writing new cards into the rows of steps and terms that the engine follows.

Row = dict[str, Any]


class Assembly:
    """The first row of each list is never used, so that a start of 0 can stand for none."""

    def __init__(self, rules: Rules, cards: dict[str, Card]) -> None:
        self._rules, self._cards = rules, cards
        self._terms: list[Row] = [{}]
        self._steps: list[Row] = [{}]
        self._formulas: dict[Term, int] = {}
        self._options = 0  # of the card at hand
        self._entries = {key: self._add_card(card) for key, card in cards.items()}

    def _add_term(self, term: Term, dice: dict[int, int]) -> None:
        """A die is known by the row of its first roll."""
        is_table = term.op == program.ENTRY
        for operand in term.operands[:1] if is_table else term.operands:
            self._add_term(operand, dice)
        row = {"op": term.op, "number": term.number, "kinds": term.kinds.bits, **term.place._asdict()}
        if term.op == program.ROLL:
            row["die"] = dice.setdefault(term.die, len(self._terms))
        self._terms.append(row)
        for entry in term.operands[1:] if is_table else ():
            self._add_term(entry, dice)

    def _add_formula(self, formula: Term) -> int:
        if formula not in self._formulas:
            self._formulas[formula] = len(self._terms)
            self._add_term(formula, {})
            self._terms.append({"op": program.END})
        return self._formulas[formula]

    def _add(self, op: int, step: Step | None = None, **fields: Any) -> Row:
        formula, whom = (formula_of(step), whom_it_names(step)) if step else (None, set())
        needs = {"needs_scores": reads_scores(formula, whom), "needs_luck": reads_luck(formula, whom)}
        self._steps.append({"op": op, "formula": self._add_formula(formula) if formula else 0, **needs, **fields})
        return self._steps[-1]

    def _land(self, *jumps: Row) -> None:
        for jump in jumps:
            jump["jump"] = len(self._steps)

    def _add_choice(self, options: tuple[Steps, ...]) -> None:
        self._add(program.CHOOSE, count=len(options), first_option=self._options + 1)
        self._options += len(options)
        entrances, exits = [self._add(program.JUMP) for _ in options], []
        for entrance, option in zip(entrances, options):
            self._land(entrance)
            self._add_steps(option)
            exits.append(self._add(program.JUMP))
        self._land(*exits)

    def _add_steps(self, steps: Steps) -> None:
        for step in steps:
            match step:
                case Action():
                    places = {**step.place._asdict(), "to_zone": step.to_place.zone, "to_whom": step.to_place.who}
                    self._add(
                        step.op,
                        step,
                        kinds=step.kinds.bits,
                        pick=step.pick,
                        count=step.among,
                        actor=step.actor,
                        **places,
                    )
                case Each(who, body):
                    self._add(program.BEGIN_EACH, step, who=who)
                    top, turn = len(self._steps), self._add(program.NEXT_EACH)
                    self._add_steps(body)
                    self._add(program.JUMP, jump=top)
                    self._land(turn)
                case If(_, then, otherwise):
                    test = self._add(program.UNLESS, step)
                    self._add_steps(then)
                    past_otherwise = self._add(program.JUMP)
                    self._land(test)
                    self._add_steps(otherwise)
                    self._land(past_otherwise)
                case Choice(options):
                    self._add_choice(options)

    def _add_moment(self, card: Card, moment: int) -> int:
        start, is_optional = len(self._steps), card.is_optional and moment >= program.BEFORE
        offers = [self._add(program.OFFER)] if is_optional else []
        if moment != program.WHEN_PLAYED or is_meal_key(self._rules, card.key):
            self._add(program.SHOW, is_optional=is_optional)
        self._add_steps(card.steps[moment])
        self._land(*offers)
        self._add(program.STOP)
        return start

    def _add_card(self, card: Card) -> Row:
        self._options, starts = 0, [0] * len(program.MOMENTS)
        for moment in card.steps:
            starts[moment] = self._add_moment(card, moment)
        entry = {"starts": starts} | {trait: self._add_formula(formula) for trait, formula in card.formulas.items()}
        for what, rows, most in (
            ("steps", self._steps, program.MOST_STEPS),
            ("formulas", self._terms, program.MOST_TERMS),
        ):
            if len(rows) > most:
                raise InputError(
                    f"With cards.{card.key}, the cards' {what} pass the limit of {most} parts. Shorten some."
                )
        return entry

    def write(self, packed: Record) -> None:
        book, numbers = packed["_book"], card_numbers(self._rules)
        entries = {numbers[key]: entry for key, entry in self._entries.items()}
        for records, rows in (
            (book["terms"], enumerate(self._terms)),
            (book["steps"], enumerate(self._steps)),
            (book["cards"], entries.items()),
        ):
            for place, row in rows:
                for name, value in row.items():
                    records[name][place] = value
        aimed = aimed_kinds(self._rules, self._cards)
        for key, card in self._cards.items():
            bit = 1 << numbers[key]
            for moment in card.steps:
                packed["_acting"][moment] |= bit
            packed["_has_steps"] |= bool(card.steps)
            packed["_has_formulas"] |= "worth" in card.formulas or "bonus" in card.formulas
            packed["_scored_in_hand"] |= bit * ("worth_in_hand" in card.formulas)
            targeted_plays = card.reacts_to.bits & aimed if card.reacts_to else 0
            packed["_reacted_to"] |= targeted_plays
            for targeted_play in (each for each in numbers.values() if targeted_plays >> each & 1):
                book["cards"]["reacting_before" if program.BEFORE in card.steps else "reacting_after"][
                    targeted_play
                ] |= bit
