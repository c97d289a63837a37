"""A pile that is shuffled only as far as it is drawn."""

from tacosim.compiler.intrinsics import scramble
from tacosim.compiler.routines import routine
from tacosim.engine.records import NO_CARD, State
from tacosim.engine.streams import FORCING, below


@routine
def add_to_pile(state: State, card: int, copies: int) -> None:
    for place in range(state.pile_size, state.pile_size + copies):
        state.pile[place] = card
    state.pile_size += copies


@routine
def draw(state: State) -> int:
    """Take a card. It stays in the array just past the pile's end, so raising the size puts it back."""
    top = state.pile_size - 1
    place = top
    if state.stacked:
        state.stacked -= 1
    else:
        place = below(state.shuffling, top + 1)
    card = state.pile[place]
    state.pile[place] = state.pile[top]
    state.pile[top] = card
    state.pile_size = top
    return int(card)


@routine
def lay_out_hands(state: State, hand_size: int, forced_card: int, key: int) -> None:
    """Draw every seat's hand, to lie in seat order past the pile's end.

    A forced card trades places with its seat's first. The copy is chosen uniformly, which makes
    the deal exactly an ordinary one given that first card.
    """
    deck_size = state.pile_size
    for _ in range(state.players * hand_size):
        draw(state)
    if forced_card == NO_CARD:
        return
    forcing = scramble(key, FORCING)
    chosen, best_lot = 0, -1
    for place in range(deck_size):
        if state.pile[place] == forced_card and scramble(forcing, place) > best_lot:
            chosen, best_lot = place, scramble(forcing, place)
    first = state.pile_size + state.treatment.seat * hand_size
    state.pile[chosen] = state.pile[first]
    state.pile[first] = forced_card


@routine
def draw_among(state: State, kinds: int) -> int:
    """Take a card uniformly among those of the pile whose kinds have their bits set. There must be one."""
    while True:
        card = draw(state)
        if kinds >> card & 1:
            return card
        state.pile_size += 1
