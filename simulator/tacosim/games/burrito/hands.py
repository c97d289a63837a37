"""Whole hands and meals: exchanging them, passing them round, and looking at them."""

from typing import Any

from tacosim.compiler.intrinsics import copy, copy_start
from tacosim.compiler.routines import rare_routine, routine
from tacosim.engine.records import EVERYONE, NO_CARD, State
from tacosim.engine.viewparts import is_read
from tacosim.games.burrito import cards
from tacosim.games.burrito.cards import IN_HAND, OPEN, SECRET
from tacosim.games.burrito.memory import remember_hand_seen, remember_hands_moved
from tacosim.games.burrito.seats import seat_after
from tacosim.games.burrito.state import COUNTS_BYTES, EVERY_SEAT
from tacosim.games.burrito.table import log_happening, rescore


@routine
def _swap_counts(state: State, one: Any, other: Any) -> None:
    copy(state.counts_in_transit, one)
    copy_start(one, other, COUNTS_BYTES)
    copy_start(other, state.counts_in_transit, COUNTS_BYTES)


@routine
def _swap_meals(state: State, first: int, second: int) -> None:
    one, other = state.seats[first], state.seats[second]
    _swap_counts(state, one.meal, other.meal)
    one.meal_size, other.meal_size = other.meal_size, one.meal_size
    one.points, other.points = other.points, one.points
    rescore(state.rules, one)
    rescore(state.rules, other)
    for place in range(0 if state.rules.meals == OPEN else max(one.meal_size, other.meal_size)):
        here, there = state.face_down[first, place], state.face_down[second, place]
        here.card, there.card = there.card, here.card
        here.played_by, there.played_by = there.played_by, here.played_by
        here.seen, there.seen = there.seen, here.seen


@routine
def _swap_hands(state: State, first: int, second: int) -> None:
    one, other = state.seats[first], state.seats[second]
    one.hand_size, other.hand_size = other.hand_size, one.hand_size
    state.held[first], state.held[second] = state.held[second], state.held[first]
    if (state.blockers >> first ^ state.blockers >> second) & 1:
        state.blockers ^= 1 << first | 1 << second
    _swap_counts(state, one.hand, other.hand)
    for viewer in range(state.players if is_read(state.unread, EVERY_SEAT) else 0):
        _swap_counts(state, state.known[first, viewer], state.known[second, viewer])
    if state.recording:
        remember_hands_moved(state, first, second)


@routine
def _show_meal(state: State, viewer: int, owner: int) -> None:
    for place in range(0 if state.rules.meals == OPEN else state.seats[owner].meal_size):
        state.face_down[owner, place].seen |= 1 << viewer


@routine
def _show_hand(state: State, viewer: int, holder: int) -> None:
    for card in range(state.rules.kinds if is_read(state.unread, EVERY_SEAT) else 0):
        state.known[holder, viewer, card] = state.known[holder, holder, card] = state.seats[holder].hand[card]
    if state.recording:
        remember_hand_seen(state, holder, viewer, holder)


@routine
def exchange_meals(state: State, first: int, second: int) -> None:
    _swap_meals(state, first, second)
    if state.rules.meals == SECRET:
        _show_meal(state, first, first)
        _show_meal(state, second, second)


@routine
def exchange_hands(state: State, first: int, second: int) -> None:
    _swap_hands(state, first, second)
    _show_hand(state, second, first)
    _show_hand(state, first, second)


@rare_routine
def exchange(state: State, zone: int, first: int, second: int) -> None:
    if first == second:
        return
    if zone == IN_HAND:
        exchange_hands(state, first, second)
    else:
        exchange_meals(state, first, second)
    log_happening(state, cards.SWAP_HANDS if zone == IN_HAND else cards.SWAP_MEALS, first, NO_CARD, second, EVERYONE)


@rare_routine
def pass_round(state: State, zone: int, steps: int) -> None:
    """Each hand or meal goes to the seat so many steps after its own, which must be a neighbour."""
    seat = 0
    for _ in range(state.players - 1):
        seat = seat_after(state, seat, steps)
        if zone == IN_HAND:
            _swap_hands(state, 0, seat)
        else:
            _swap_meals(state, 0, seat)
    for giver in range(state.players):
        seat = seat_after(state, giver, steps)
        if zone == IN_HAND:
            _show_hand(state, giver, seat)
        elif state.rules.meals == SECRET:
            _show_meal(state, seat, seat)
        log_happening(state, cards.PASS_HAND if zone == IN_HAND else cards.PASS_MEAL, giver, NO_CARD, seat, EVERYONE)


@rare_routine
def look_at(state: State, zone: int, viewer: int, owner: int) -> None:
    if zone == IN_HAND:
        _show_hand(state, viewer, owner)
    else:
        _show_meal(state, viewer, owner)
    log_happening(state, cards.PEEK if zone == IN_HAND else cards.PEEK_AT_MEAL, viewer, NO_CARD, owner, EVERYONE)
