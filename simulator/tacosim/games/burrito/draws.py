"""Cards that leave the pile other than by a turn's draw, and cards that go back into it."""

from tacosim.compiler.intrinsics import clear
from tacosim.compiler.routines import rare_routine, routine
from tacosim.engine.pile import add_to_pile, draw
from tacosim.engine.records import EVERYONE, NO_CARD, NO_TARGET, State
from tacosim.engine.streams import below
from tacosim.games.burrito import cards
from tacosim.games.burrito.memory import remember_going_into_pile
from tacosim.games.burrito.table import gain, log_happening

HAND_CARDS = cards.ANY_KIND & ~(1 << cards.HEALTH_INSPECTOR)


@routine
def place_of_draw(state: State, kinds: int) -> int:
    """That of a random card of these kinds, or -1. A stacked pile gives its topmost."""
    for place in range(state.pile_size - 1, state.pile_size - 1 - state.stacked, -1):
        if kinds >> int(state.pile[place]) & 1:
            state.stacked -= 1
            return place
    chosen, candidates = -1, 0
    for place in range(state.pile_size - state.stacked):
        candidates += kinds >> int(state.pile[place]) & 1
    passed_over = below(state.shuffling, candidates) if candidates else -1
    while passed_over >= 0:
        chosen += 1
        passed_over -= kinds >> int(state.pile[chosen]) & 1
    return chosen


@rare_routine
def take_from_pile(state: State, kinds: int) -> int:
    """A random card of these kinds, or NO_CARD."""
    # An ordinary draw usually fits, and is far quicker. A saved game under plainer rules needs the other draw.
    if state.rules._is_extended and state.pile_size and not state.stacked:
        card = draw(state)
        if kinds >> card & 1:
            return card
        state.pile_size += 1
    place = place_of_draw(state, kinds)
    if place < 0:
        return NO_CARD
    card = int(state.pile[place])
    state.pile_size -= 1
    for later in range(place, state.pile_size):
        state.pile[later] = state.pile[later + 1]
    return card


@routine
def put_in_pile(state: State, card: int) -> None:
    """It goes among the shuffled cards, under any that are stacked."""
    for place in range(state.pile_size, state.pile_size - state.stacked, -1):
        state.pile[place] = state.pile[place - 1]
    state.pile[state.pile_size - state.stacked] = card
    state.pile_size += 1


@rare_routine
def extra_draw(state: State, seat: int) -> None:
    card = take_from_pile(state, HAND_CARDS)
    if card != NO_CARD:
        log_happening(state, cards.DRAW, seat, card, NO_TARGET, 1 << seat)
        gain(state, seat, card)


@rare_routine
def reshuffle(state: State, seat: int) -> None:
    state.reshuffles_left -= 1
    if state.recording:
        remember_going_into_pile(state, state.trash, EVERYONE)
    for card in range(state.rules.kinds):
        add_to_pile(state, card, state.trash[card])
    clear(state.trash)
    state.trash_size = 0
    log_happening(state, cards.RESHUFFLE, seat, NO_CARD, NO_TARGET, EVERYONE)
