"""What every engine does with cards: drawing them, listing their moves, and counting them for studies."""

from typing import Any

import numpy as np

from tacosim import limits
from tacosim.engine.records import NO_CARD, USES, State, move_code, record, side_of
from tacosim.engine.streams import FORCING, below
from tacosim.jit.bits import at_least, bit_count
from tacosim.jit.build import rare_routine, routine
from tacosim.jit.intrinsics import clear, pointer_to, scramble

# A pile that is shuffled only as far as it is drawn.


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


# Writing lists of moves.
#
# A move is written whether or not it is open, and counted only if it is, which spares the processor
# a branch that it cannot predict. Counts are first folded into bits, so that no read waits on a write.

GROUP = 8  # kinds are listed this many at a time
WHOLE_GROUP = 2**GROUP - 1


def _card_codes(kinds: int) -> list[int]:
    codes = [move_code(0, card, 0, 0) for card in range(GROUP) if kinds >> card & 1]
    return codes + [0] * (GROUP - len(codes))


# For each set of kinds in a group, their part of the moves' codes, in order.
CARD_CODES = np.array([_card_codes(kinds) for kinds in range(2**GROUP)], np.int16)


@routine
def kinds_in(counts: Any) -> int:
    """A bit for each kind of card that is there."""
    return at_least(counts, 1)


@routine
def kinds_below(kinds: int, card: int) -> int:
    """A card's place in a list of the kinds. Unlike a running count, it waits for no other card."""
    return bit_count(kinds & ((1 << card) - 1))


@routine
def offer(moves: Any, count: int, action: int, card: int, target: int, is_open: int) -> int:
    moves[count] = move_code(action, card, target, 1)
    return count + int(is_open)


@routine
def offer_kinds(moves: Any, count: int, action: int, kinds: int, kind_count: int, target: int) -> int:
    """A move for each of the first `kind_count` kinds whose bit is set."""
    kinds &= (1 << kind_count) - 1
    for first in range(0, kind_count, GROUP):
        group, code = kinds >> first & WHOLE_GROUP, move_code(action, first, target, 1)
        for place in range(GROUP):
            moves[count + place] = code + int(CARD_CODES[group, place])
        count += bit_count(group)
    return count


@routine
def offer_targets(moves: Any, count: int, action: int, card: int, targets: int) -> int:
    """A move for each seat whose bit is set. All the seats fit in one group."""
    for place in range(GROUP):
        target = int(CARD_CODES[targets, place]) >> 8  # the table holds each set bit's number in a card's byte
        moves[count + place] = move_code(action, card, target, 1)
    return count + bit_count(targets)


# What studies ask a game to count: the opening hands, what becomes of the cards, and what each draw leads to.

PLAYED, DISCARDED, HELD = range(len(USES))
UNIT = 1024  # a weight of 1, since sums must be whole numbers

# Draws are told apart by the cards that they leave in the pile. Each moment begins at one of these sizes.
MOMENTS = (0, 4, 8, 13, 21, 31)
MOMENT_AT = np.searchsorted(MOMENTS, np.arange(limits.CARDS + 1), "right") - 1
DRAWN_KINDS = 63
DRAWS = record(
    kinds="i8",
    baseline="i8",  # a bit for each kind that the others are set beside
    entrants="i8",  # a bit for each whose draws count
    seats="i8",  # and the same by seat, in this game
    in_pile=("i4", DRAWN_KINDS),
    # This game's draws of each kind, and its draws of the baseline, weighted by how likely that kind was instead.
    weights=("i8", (len(MOMENTS), DRAWN_KINDS, 2, limits.SEATS)),
    columns=("i8", 4),  # for each of the two: the weight that won, and all the weight
    # The sums of those columns over the games, and then of their products.
    sums=("i8", (limits.TRAININGS, len(MOMENTS), DRAWN_KINDS, 20)),
)
draws_at = pointer_to(DRAWS)


@routine
def count_dealt(state: State, seat: int, card: int) -> None:
    if state.counts_cards:
        state.card_counts.dealt[seat, card] += 1


@routine
def count_use(state: State, seat: int, card: int, use: int, copies: int) -> None:
    if state.counts_cards and seat == state.treatment.seat:
        state.card_counts.uses[use, card] += copies


@rare_routine
def count_draw(state: State, seat: int, card: int) -> None:
    """Given what the pile held, its top card was random. So a draw that could go both ways is an experiment."""
    draws, plain = draws_at(state.draws), 0
    if not draws.seats >> seat & 1:
        return
    clear(draws.in_pile)
    for place in range(state.pile_size + 1):  # the drawn card lies just past the end
        draws.in_pile[state.pile[place]] += 1
        plain += draws.baseline >> int(state.pile[place]) & 1
    moment = MOMENT_AT[state.pile_size]
    draws.weights[moment, card, 0, seat] += UNIT * (plain > 0)
    for kind in range(draws.kinds if draws.baseline >> card & 1 else 0):
        draws.weights[moment, kind, 1, seat] += (int(draws.in_pile[kind]) * UNIT + plain // 2) // plain


@rare_routine
def sum_draws(state: State, training: int) -> None:
    """Add a finished game to the sums. Its draws are not independent, so it counts as one case."""
    draws = draws_at(state.draws)
    for moment in range(len(MOMENTS)):
        for kind in range(draws.kinds):
            clear(draws.columns)
            for which in range(2):
                for seat in range(state.players):
                    weight, draws.weights[moment, kind, which, seat] = draws.weights[moment, kind, which, seat], 0
                    draws.columns[2 * which] += weight * (side_of(state.teams, seat) == state.winner)
                    draws.columns[2 * which + 1] += weight
            for first in range(4 if draws.columns[1] or draws.columns[3] else 0):
                draws.sums[training, moment, kind, first] += draws.columns[first]
                for second in range(4):
                    draws.sums[training, moment, kind, 4 + 4 * first + second] += (
                        draws.columns[first] * draws.columns[second]
                    )
