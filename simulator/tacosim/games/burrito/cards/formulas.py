"""Working out new cards' formulas, and the scores that depend on them."""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

from numba import types

from tacosim.engine.cards import kinds_in
from tacosim.engine.records import EVERYONE, NO_TARGET, NOBODY, Record, State, View, side_of
from tacosim.games.burrito.cards import program
from tacosim.games.burrito.cards.program import DEEPEST_FORMULA
from tacosim.games.burrito.codes import ANY_KIND, GAME_OVER, IN_HAND, IN_MEAL, IN_PILE, IN_TRASH, STILL_HELD
from tacosim.games.burrito.state import RULES, VIEW
from tacosim.games.burrito.table import ask, log_happening, rescore, seat_in_turn
from tacosim.jit.bits import bit_count, lowest_bit, without_lowest_bit
from tacosim.jit.build import ENGINE_OPTIONS, EntryPoint, by_type, engine_entry, rare_routine, routine
from tacosim.jit.intrinsics import address_of, call_at, pointer_to, scramble

# Working out a new card's formulas. A `table` is a state, which holds the truth, or a view.

Cast: TypeAlias = tuple[int, int, int, int]  # the seats of ME, THEM and OTHER, and some random bits
Change: TypeAlias = tuple[int, int]  # a card and its copies, which are counted as if the meal of THEM had gained them
NO_CHANGE = (0, 0)
EMPTY_STACK = (0,) * DEEPEST_FORMULA


@routine
def meal_score(table: Record, seat: int) -> int:
    return int(table.seats[seat].score) - int(table.seats[seat].head_start)


@routine
def group_of(rules: Record, table: Record, group: int, them: int) -> int:
    seats = 0
    for seat in range(table.players):
        is_opponent = side_of(rules.teams, seat) != side_of(rules.teams, them)
        if group == program.OPPONENTS or group == program.PARTNERS:
            seats |= int(seat != them and is_opponent == (group == program.OPPONENTS)) << seat
        else:
            seats |= int(seat != them or group == program.ALL_PLAYERS) << seat
    return seats


@routine
def ranked_seat(table: Record, seats: int, sign: int, them: int) -> int:
    """The highest score among some seats, or with a sign of -1 the lowest. A tie goes to the first in turn."""
    found = NOBODY
    for steps in range(table.players):
        seat = seat_in_turn(table, them, steps)
        if seats >> seat & 1 and (found == NOBODY or sign * meal_score(table, seat) > sign * meal_score(table, found)):
            found = seat
    return found


@routine
def drawn_seat(table: Record, seats: int, luck: int, them: int) -> int:
    seat, left = them, 1 + luck % bit_count(seats)
    while left:
        seat = seat_in_turn(table, seat, 1)
        left -= seats >> seat & 1
    return seat


@rare_routine
def other_seats(rules: Record, table: Record, who: int, them: int, luck: int) -> int:
    if who <= program.PREVIOUS:
        return 1 << seat_in_turn(table, them, 1 if who == program.NEXT else table.players - 1)
    if who >= program.OPPONENTS:
        return group_of(rules, table, who, them)
    first = program.LEADER if who < program.LAST else program.LAST
    first = first if who < program.RANDOM_OPPONENT else program.RANDOM_OPPONENT
    seats = group_of(rules, table, program.OPPONENTS + who - first, them)
    if first == program.RANDOM_OPPONENT:
        return 1 << drawn_seat(table, seats, luck, them)
    return 1 << ranked_seat(table, seats, 1 if first == program.LEADER else -1, them)


@routine
def seats_of(rules: Record, table: Record, who: int, cast: Cast) -> int:
    """A bit for each seat that is named."""
    return 1 << cast[who] if who <= program.OTHER else other_seats(rules, table, who, cast[1], cast[3])


@routine
def kinds_at(table: Record, zone: int, seat: int) -> int:
    """A bit for each kind that is there. Of the pile, only cards that have been turned up count."""
    if zone <= IN_MEAL:
        return kinds_in(table.seats[seat].hand) if zone == IN_HAND else kinds_in(table.seats[seat].meal)
    return kinds_in(table.trash) if zone == IN_TRASH else kinds_in(table.flipped)


@routine
def copies_at(table: Record, zone: int, seat: int, card: int) -> int:
    if zone <= IN_MEAL:
        return int(table.seats[seat].hand[card] if zone == IN_HAND else table.seats[seat].meal[card])
    return int(table.trash[card] if zone == IN_TRASH else table.flipped[card])


@routine
def measure_one(rules: Record, table: Record, term: Record, seat: int, change: Change) -> int:
    op, zone, (changed, more) = term.op, int(term.zone), change
    if op == program.SCORE:
        return meal_score(table, seat)
    if zone == IN_PILE:
        return int(table.pile_size)
    if term.kinds == ANY_KIND and zone != IN_TRASH and op not in (program.POINTS, program.DIFFERENT):
        player = table.seats[seat]
        return max(0, int(player.hand_size if zone == IN_HAND else player.meal_size) + more)
    left, total = (kinds_at(table, zone, seat) | 1 << changed) & int(term.kinds), 0
    while left:
        card, left = lowest_bit(left), without_lowest_bit(left)
        copies = max(0, copies_at(table, zone, seat, card) + more * (card == changed))
        each = int(rules.points[card]) if op == program.POINTS else 1
        total += min(copies, 1) if op == program.DIFFERENT else copies * each
    return total


@routine
def measure(rules: Record, table: Record, term: Record, cast: Cast, change: Change) -> int:
    """Over several seats, it is the sum, the most or the fewest."""
    seats, total, is_first = seats_of(rules, table, term.who, cast), 0, True
    while seats:
        seat, seats = lowest_bit(seats), without_lowest_bit(seats)
        more = change[1] if seat == cast[1] and term.zone == IN_MEAL else 0
        found = measure_one(rules, table, term, seat, (change[0], more))
        if term.op == program.MOST or term.op == program.FEWEST:
            total = found if is_first or (found > total) == (term.op == program.MOST) else total
        else:
            total += found
        is_first = False
    return total


@routine
def combined(op: int, first: int, second: int) -> int:
    if op <= program.MINUS:
        return first + second if op == program.PLUS else first - second
    if op <= program.DIVIDED:
        return first * second if op == program.TIMES else first // second if second else 0
    if op <= program.LARGER:
        return min(first, second) if op == program.SMALLER else max(first, second)
    if op <= program.AT_MOST:
        return int(first < second if op == program.BELOW else first <= second)
    if op <= program.UNEQUAL:
        return int((first == second) == (op == program.EQUAL))
    return int(first != 0 and second != 0 if op == program.BOTH else first != 0 or second != 0)


@rare_routine
def evaluate(rules: Record, table: Record, place: int, cast: Cast, change: Change) -> int:
    """The stack is a tuple with its top first, since a script's helpers may write nowhere."""
    terms, stack = rules._book.terms, EMPTY_STACK
    while terms[place].op != program.END:
        term = terms[place]
        op, number, below = int(term.op), int(term.number), stack[:-1]
        if op == program.NUMBER:
            value = number
        elif op == program.ROLL:
            value = 1 + scramble(cast[3], int(term.die)) % number
        elif op == program.PLAYERS:
            value = int(table.players)
        elif op <= program.FEWEST:
            value = measure(rules, table, term, cast, change)
        elif op == program.ENTRY:
            value, below = int(terms[place + min(stack[0], number)].number) if stack[0] > 0 else 0, stack[1:]
            place += number
        elif op == program.SELECT:
            value, below = stack[1] if stack[2] else stack[0], stack[3:] + EMPTY_STACK[:2]
        else:
            value, below = combined(op, stack[1], stack[0]), stack[2:] + EMPTY_STACK[:1]
        stack = (int(value),) + below
        place += 1
    return stack[0]


@rare_routine
def meal_points(rules: Record, table: Record, seat: int, card: int, more: int) -> int:
    """What a meal scores before its Bosses, if it gains `more` copies of a card."""
    meal, cast, total = table.seats[seat].meal, (seat, seat, seat, 0), 0
    left = kinds_in(meal) | 1 << card
    while left:
        kind, left = lowest_bit(left), without_lowest_bit(left)
        copies, entry = int(meal[kind]) + more * (kind == card), rules._book.cards[kind]
        if copies > 0 and entry.worth:
            total += copies * evaluate(rules, table, entry.worth, cast, (card, more))
        else:
            total += copies * int(rules.points[kind])
        if copies > 0 and entry.bonus:
            total += evaluate(rules, table, entry.bonus, cast, (card, more))
    return total


# Scores. Printed points are kept up to date as cards move, and formulas are worked out only when a score is read.


@routine
def settle_scores(rules: Record, table: Record) -> None:
    for seat in range(table.players if rules._has_formulas else 0):
        table.seats[seat].points = meal_points(rules, table, seat, 0, 0)
        rescore(rules, table.seats[seat])


@rare_routine
def score_hands(state: State) -> None:
    for seat in range(state.players):
        left = state.held[seat] & state.rules._scored_in_hand
        while left:
            card, left = lowest_bit(left), without_lowest_bit(left)
            formula = state.rules._book.cards[card].worth_in_hand
            for _ in range(state.seats[seat].hand[card]):
                state.scores[seat] += evaluate(state.rules, state, formula, (seat, seat, seat, 0), NO_CHANGE)
                if state.decider == NOBODY:
                    log_happening(state, STILL_HELD, seat, card, NO_TARGET, EVERYONE)


# Formulas are compiled apart, and called by address, so that a game without new cards compiles none.

SETTLE_STATE, SCORE_HANDS = range(-3, -1)  # among the actions that rare rules take
RULES_IN_VIEW, view_at = VIEW.fields["rules"][1], pointer_to(VIEW)  # type: ignore[index]


def _points_in_view(rules: Record, seat: int, card: int, more: int) -> int:
    return meal_points(rules, view_at(address_of(rules) - RULES_IN_VIEW), seat, card, more)


@functools.cache
def formulas_for_views() -> EntryPoint:
    return engine_entry(_points_in_view, (RULES, *[types.int64] * 3))


@routine
def seen_points(view: View, seat: int, card: int, more: int) -> int:
    """The `meal_points` of a view whose rules have formulas."""
    return call_at(view.rules._formulas, view.rules, seat, card, more)


@routine
def do_scoring_task(state: State, task: int) -> None:
    if task == SETTLE_STATE:
        settle_scores(state.rules, state)
    else:
        score_hands(state)


def score_by_formulas(state: State, task: int) -> None:
    do_scoring_task(state, task)


@by_type(score_by_formulas, jit_options=ENGINE_OPTIONS)
def _score_by_address(state: Any, task: Any) -> Callable[..., Any]:
    return lambda state, task: call_at(state.rare_rules, state, task, 0, 0)


@routine
def post_scores(state: State, is_final: bool) -> None:
    if state.rules._has_formulas:
        score_by_formulas(state, SETTLE_STATE)
    for seat in range(state.players):
        state.scores[seat] = state.seats[seat].score
    if is_final and state.rules._scored_in_hand:
        score_by_formulas(state, SCORE_HANDS)


@rare_routine
def abandon_game(state: State) -> None:
    ask(state, NOBODY, GAME_OVER)
    post_scores(state, False)
    state.tied = False
