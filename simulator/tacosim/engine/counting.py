"""What studies ask a game to count: the opening hands, what becomes of the cards, and what each draw leads to."""

import numpy as np

from tacosim import limits
from tacosim.compiler.intrinsics import clear, pointer_to
from tacosim.compiler.routines import rare_routine, routine
from tacosim.engine.records import USES, State, record, side_of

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
    """Given what the pile held, its top card was random. So a draw is an experiment, if it could have gone both ways."""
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
