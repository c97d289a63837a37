"""Counting round the table, and telling kinds of card apart."""

from tacosim.compiler.routines import routine
from tacosim.engine.records import Record, State


@routine
def seat_after(state: State, seat: int, steps: int) -> int:
    ahead = seat + steps
    return ahead - state.players if ahead >= state.players else ahead


@routine
def seat_in_turn(table: Record, seat: int, steps: int) -> int:
    """The same in the direction of play, for a state or a view."""
    return seat_after(table, seat, table.players - steps if table.is_reversed else steps)


@routine
def steps_between(state: State, viewer: int, seat: int) -> int:
    """A seat as `viewer` counts it. A value that stands for no seat stays as it is."""
    if seat >= state.players:
        return seat
    return seat - viewer if seat >= viewer else seat - viewer + state.players


@routine
def seats_from(state: State, viewer: int, seats: int) -> int:
    """A set of seats, with a bit for each, as `viewer` counts them."""
    everyone = (1 << state.players) - 1
    return ((seats & everyone) >> viewer | (seats & everyone) << state.players - viewer) & everyone


@routine
def is_among(kinds: int, card: int) -> bool:
    """`kinds` has a bit for each. NO_CARD and UNKNOWN are among none."""
    return kinds >> min(card, 63) & 1 != 0


@routine
def goes_in_meals(rules: Record, card: int) -> bool:
    return is_among(rules._meal_cards, card)
