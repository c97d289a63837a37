"""What a card can come to under some rules: the range of each formula, and the steps that can never act."""

import itertools
from collections.abc import Iterator, Mapping

from tacosim import limits
from tacosim.errors import InputError
from tacosim.games.burrito import program
from tacosim.games.burrito.cards import IN_MEAL
from tacosim.games.burrito.kinds import card_numbers, points_of
from tacosim.games.burrito.language.parts import (
    Action,
    Card,
    Choice,
    Each,
    If,
    Kinds,
    Steps,
    Term,
    every_step,
    formula_of,
)
from tacosim.houserules.settings import Rules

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
