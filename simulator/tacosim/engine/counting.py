"""Counting the cards of the opening hands, and what becomes of the first entrant's, for the studies that ask."""

from tacosim.compiler.routines import routine
from tacosim.engine.records import USES, State

PLAYED, DISCARDED, HELD = range(len(USES))


@routine
def count_dealt(state: State, seat: int, card: int) -> None:
    if state.counts_cards:
        state.card_counts.dealt[seat, card] += 1


@routine
def count_use(state: State, seat: int, card: int, use: int, copies: int) -> None:
    if state.counts_cards and seat == state.treatment.seat:
        state.card_counts.uses[use, card] += copies
