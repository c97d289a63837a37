"""Running a user's set-up and turns, from one decision to the next."""

from typing import Any

from tacosim import limits
from tacosim.compiler.intrinsics import RAISED, copy_start, scramble, try_at
from tacosim.compiler.routines import rare_routine, routine
from tacosim.engine import streams
from tacosim.engine.counting import HELD, count_dealt, count_use
from tacosim.engine.records import EVERYONE, NO_CARD, NO_TARGET, NOBODY, State
from tacosim.engine.story import note, note_standings
from tacosim.errors import GameFault
from tacosim.games.homemade.piles import NO_COPY, mix, note_life, part_of, start_of
from tacosim.games.homemade.state import (
    ASKED,
    BACK,
    COPY,
    FAILED,
    LIFE,
    MOST_TURNS,
    NO_SEAT,
    OUT,
    TURN,
    WON,
    blueprint_at,
)
from tacosim.games.homemade.steps import action_in, answer, core_seat

SCORE, IS_OUT = range(2)  # the first of a seat's cells
CELL_BYTES = 8
ENDLESS_GAME = f"the game has not ended after {MOST_TURNS:,} turns. Call win when table.turns reaches a limit"


@routine
def seat_cell(state: State, seat: int) -> int:
    blueprint = blueprint_at(state.rules.blueprint)
    return blueprint.table_cells + seat * blueprint.seat_cells


@routine
def next_seat(state: State, seat: int) -> int:
    """The next that is not out, which may be the seat itself. If all are out, it is NO_SEAT. This reads a view too."""
    for _ in range(state.players):
        seat = seat + 1 if seat + 1 < state.players else 0
        if not state.cells[seat_cell(state, seat) + IS_OUT]:
            return seat
    return NO_SEAT


@routine
def copy_cells(state: State, target: Any, source: Any) -> None:
    copy_start(target, source, CELL_BYTES * blueprint_at(state.rules.blueprint).cells_in_use)


@rare_routine
def begin_lives(state: State) -> None:
    for pile in range(blueprint_at(state.rules.blueprint).piles_in_use):
        start = start_of(state, pile)
        for cell in range(start + 1, start + 1 + state.cells[start]):
            state.cells[cell] &= (1 << LIFE) - 1
            state.life_witnesses[part_of(state.cells[cell], COPY)] = 0
            note_life(state, state.cells[cell])


@routine
def begin_turn(state: State, seat: int) -> None:
    state.on_turn = seat
    state.step_count = state.first_untold = state.guide.step_count = state.guide.life_count = 0
    if state.recording or state.life_count != limits.CARDS:
        begin_lives(state)
    copy_cells(state, state.cells_before, state.cells)


@routine
def run_code(state: State, may_consult: bool) -> int:
    """Returns the seat that the code names to go next, NO_SEAT or RAISED."""
    state.place, state.outcome, state.life_count = 0, FAILED, limits.CARDS
    state.may_consult, state.is_consulting[0] = may_consult, False
    return try_at(state.rules.code, state, 0, 0, 0, state.is_consulting)


@rare_routine
def count_hands(state: State, are_dealt: bool) -> None:
    """A seat's hand is its first pile."""
    blueprint = blueprint_at(state.rules.blueprint)
    for seat in range(state.players if blueprint.seat_piles else 0):
        for own in range(blueprint.seat_piles if are_dealt else 1):
            start = start_of(state, blueprint.table_piles + seat * blueprint.seat_piles + own)
            for cell in range(start + 1, start + 1 + state.cells[start]):
                if not are_dealt:
                    count_use(state, seat, state.cells[cell] & 255, HELD, 1)
                elif part_of(state.cells[cell], BACK) == blueprint.deck:
                    count_dealt(state, seat, state.cells[cell] & 255)


@routine
def note_scores(state: State) -> None:
    for seat in range(state.players):
        cell = seat_cell(state, seat)
        state.scores[core_seat(state, seat)] = state.cells[cell + SCORE]
        if state.story and state.cells[cell + IS_OUT] > state.cells_before[cell + IS_OUT]:
            note(state, OUT, seat, NO_CARD, NO_TARGET, EVERYONE, 0)
    if state.tracking:
        note_standings(state)


@routine
def play_until_asked(state: State) -> None:
    while True:
        named = run_code(state, state.consult != 0)
        if named == RAISED and state.outcome == ASKED:
            state.decider = core_seat(state, state.asked)
            return
        if state.counts_cards and state.on_turn == NO_SEAT:
            count_hands(state, True)
        if named == RAISED and state.outcome == WON:
            note_scores(state)
            if state.counts_cards:
                count_hands(state, False)
            state.decider = NOBODY
            return
        if named == RAISED or state.turns == MOST_TURNS:
            break
        seat = next_seat(state, state.on_turn) if named == NO_SEAT else named
        if state.tracking or seat == NO_SEAT:
            note_scores(state)
        if seat == NO_SEAT:
            state.winner = state.decider = NOBODY
            return
        state.turns += 1
        begin_turn(state, seat)
        note(state, TURN, seat, NO_CARD, NO_TARGET, EVERYONE, 0)
    # A guess at the secrets may be one that the rules can never bring about, so its failure is no fault of theirs.
    state.winner = state.decider = NOBODY
    if not state.is_sampled:
        raise GameFault(ENDLESS_GAME)


@routine
def lay_out(state: State, key: int) -> None:
    blueprint = blueprint_at(state.rules.blueprint)
    streams.start(state.shuffling, key, streams.SHUFFLING)
    streams.start(state.luck, key, streams.LUCK)
    copy_cells(state, state.cells, blueprint.first_cells)
    for pile in range(blueprint.piles_in_use):
        start = start_of(state, pile)
        if blueprint.pile_watchers[pile] == 0 and state.cells[start]:
            mix(state, start + 1, state.cells[start], streams.bits(state.shuffling))
    state.turns, state.winner, state.is_tied, state.first_dealt = 0, NOBODY, False, NO_COPY


@rare_routine
def force_first_card(state: State, key: int) -> None:
    """Try the set-up, to learn which copy goes first to the study's seat. Then that trades kinds with a copy of the
    study's card, chosen uniformly, which makes the deal an ordinary one given that first card.
    """
    begin_turn(state, NO_SEAT)
    state.first_untold = MOST_TURNS
    run_code(state, False)
    first_dealt, forcing = state.first_dealt, scramble(key, streams.FORCING)
    lay_out(state, key)
    start = start_of(state, blueprint_at(state.rules.blueprint).deck)
    first, chosen, best_lot = 0, 0, -1
    for cell in range(start + 1, start + 1 + state.cells[start]):
        first = cell if part_of(state.cells[cell], COPY) == first_dealt else first
        if state.cells[cell] & 255 == state.treatment.card and scramble(forcing, cell) > best_lot:
            chosen, best_lot = cell, scramble(forcing, cell)
    if first and chosen:
        state.cells[chosen] = state.cells[chosen] & ~255 | state.cells[first] & 255
        state.cells[first] = state.cells[first] & ~255 | state.treatment.card


@routine
def deal(state: State, key: int) -> None:
    lay_out(state, key)
    if state.treatment.card != NO_CARD:
        force_first_card(state, key)
    begin_turn(state, NO_SEAT)
    play_until_asked(state)


@routine
def list_moves(state: State, moves: Any) -> int:
    for option in range(state.option_count):
        moves[option] = state.options[option]
    return state.option_count


@routine
def apply(state: State, code: int) -> None:
    answer(state, action_in(code))
    state.first_untold = state.step_count
    copy_cells(state, state.cells, state.cells_before)
    play_until_asked(state)


@routine
def write_figures(state: State, figures: Any, seat_figures: Any) -> None:
    figures[0] = state.is_tied
