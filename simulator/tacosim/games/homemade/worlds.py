"""A whole game that agrees with what one seat knows.

A turn's own variables may hold secrets, so a world cannot start in the middle of one. It guesses the secrets as they
were when the turn began, and runs the turn again with all that the seat witnessed. If that leads to another decision or
another view, the guess is dropped.
"""

from tacosim.compiler.intrinsics import RAISED, copy, copy_start, scramble
from tacosim.compiler.routines import routine
from tacosim.engine import streams
from tacosim.engine.records import NO_CARD, NOBODY, Record, State, View
from tacosim.games.homemade.engine import copy_cells, run_code
from tacosim.games.homemade.piles import deal_out, start_of
from tacosim.games.homemade.state import ASKED, LIVES, STEP, blueprint_at
from tacosim.games.homemade.steps import UNTOLD
from tacosim.games.homemade.view import show_cells

GUESSES = 300
STEP_BYTES = STEP.itemsize


@routine
def take_notes(state: State, viewer: int, notes: Record) -> None:
    notes.code, notes.viewer, notes.on_turn = state.rules.code, viewer, state.on_turn
    copy(notes.offered, state.offered)
    copy_cells(state, notes.cells_before, state.cells_before)
    guide = notes.guide
    guide.step_count, guide.life_count = state.step_count, min(state.life_count, LIVES - 1)
    for place in range(guide.step_count):
        guide.steps[place].told = state.steps[place].told if state.steps[place].witnesses >> viewer & 1 else UNTOLD
    for life in range(guide.life_count):
        guide.kinds[life] = state.life_kinds[life] if state.life_witnesses[life] >> viewer & 1 else UNTOLD


@routine
def agrees(state: State, view: View) -> bool:
    """True if the seat is asked the same question, and sees the same table."""
    blueprint = blueprint_at(state.rules.blueprint)
    if state.asked != state.rotation or state.question != view.question or state.place != state.guide.step_count:
        return False
    show_cells(state, state.rotation, state.cells_seen)
    for cell in range(blueprint.table_cells + state.players * blueprint.seat_cells):
        if state.cells_seen[cell] != view.cells[cell]:
            return False
    for pile in range(blueprint.piles_in_use):
        start = start_of(state, pile)
        for cell in range(start, start + 1 + view.cells[start]):
            if state.cells_seen[cell] != view.cells[cell]:
                return False
    return True


@routine
def guess(view: View, notes: Record, state: State, key: int) -> bool:
    """True if the guess agrees with the view. Its options may still differ."""
    blueprint = blueprint_at(state.rules.blueprint)
    streams.start(state.shuffling, key, streams.SHUFFLING)
    streams.start(state.luck, key, streams.LUCK)
    copy_cells(state, state.cells, notes.cells_before)
    for cell in range(blueprint.table_cells + state.players * blueprint.seat_cells):
        if not blueprint.number_watchers[cell] >> notes.viewer & 1:
            choices = blueprint.highs[cell] - blueprint.lows[cell] + 1
            state.cells[cell] = blueprint.lows[cell] + streams.below(state.luck, choices)
    for back in range(blueprint.piles_in_use):
        if blueprint.first_cells[start_of(state, back)]:
            deal_out(state, 0, blueprint.piles_in_use - 1, back, streams.bits(state.shuffling))
    copy_cells(state, state.cells_before, state.cells)
    state.step_count = 0
    return run_code(state, False) == RAISED and state.outcome == ASKED and agrees(state, view)


@routine
def has_same_options(state: State, notes: Record) -> bool:
    for word in range(len(state.offered)):
        if state.offered[word] != notes.offered[word]:
            return False
    return True


@routine
def begin_world(view: View, notes: Record, state: State) -> None:
    state.rules.blueprint, state.rules.code = view.rules.blueprint, notes.code
    state.players, state.turns, state.on_turn, state.rotation = view.players, view.turns, notes.on_turn, notes.viewer
    state.is_sampled, state.winner, state.treatment.card = True, NOBODY, NO_CARD
    state.guide.step_count, state.guide.life_count = notes.guide.step_count, notes.guide.life_count
    copy_start(state.guide.steps, notes.guide.steps, STEP_BYTES * notes.guide.step_count)
    copy_start(state.guide.kinds, notes.guide.kinds, 2 * notes.guide.life_count)


@routine
def sample_world(view: View, notes: Record, state: State, key: int) -> None:
    """If no guess agrees, the world is a game that nobody has won."""
    begin_world(view, notes, state)
    state.decider = NOBODY
    for attempt in range(GUESSES):
        if guess(view, notes, state, scramble(key, attempt)) and has_same_options(state, notes):
            state.decider = 0
            return
