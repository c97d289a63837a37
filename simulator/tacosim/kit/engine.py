"""Running a user's game from one decision to the next, what each seat knows, and the worlds that agree."""

from typing import Any

from tacosim import limits
from tacosim.engine import streams
from tacosim.engine.cards import HELD, count_dealt, count_use
from tacosim.engine.records import EVERYONE, NO_CARD, NO_TARGET, NOBODY, Record, State, View, is_read, parts_among
from tacosim.engine.story import note, note_standings
from tacosim.errors import GameFault
from tacosim.jit.build import rare_routine, routine
from tacosim.jit.intrinsics import RAISED, copy, copy_start, scramble, try_at
from tacosim.kit.table import (
    ASKED,
    BACK,
    COPY,
    FAILED,
    LATEST_ROLLS,
    LIFE,
    LIVES,
    MOST_TURNS,
    NO_COPY,
    NO_SEAT,
    OUT,
    SEEN,
    STEP,
    TURN,
    UNTOLD,
    VIEW_PARTS,
    WON,
    action_in,
    answer,
    blueprint_at,
    core_seat,
    deal_out,
    mix,
    note_life,
    part_of,
    start_of,
)

# Running a user's set-up and turns, from one decision to the next.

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


# What a seat knows: the table's own cells, with the seats counted from it and the secrets left blank.

WHOLE_VIEW = parts_among(VIEW_PARTS, *VIEW_PARTS)


@routine
def own_seat(state: State, seat: int) -> int:
    """The game's own number for one of the core's seats."""
    return (seat + state.rotation) % state.players


@routine
def show_pile(state: State, pile: int, viewer: int, cells: Any, shown: int) -> None:
    """The order of a pile that only others see would tell which of its cards they have moved, so it is sorted."""
    blueprint, start = blueprint_at(state.rules.blueprint), start_of(state, pile)
    watchers = blueprint.pile_watchers[pile]
    is_sorted = watchers != 0 and not watchers >> viewer & 1
    cells[shown] = state.cells[start]
    for place in range(1, 1 + state.cells[start]):
        card = state.cells[start + place]
        kind, cell = card & 255 if card >> SEEN + viewer & 1 else blueprint.kinds, shown + place
        while is_sorted and cell > shown + 1 and cells[cell - 1] > kind:
            cells[cell] = cells[cell - 1]
            cell -= 1
        cells[cell] = kind


@routine
def show_cells(state: State, viewer: int, cells: Any) -> None:
    blueprint = blueprint_at(state.rules.blueprint)
    for cell in range(blueprint.table_cells):
        cells[cell] = state.cells[cell] if blueprint.number_watchers[cell] >> viewer & 1 else blueprint.lows[cell]
    for pile in range(blueprint.table_piles):
        show_pile(state, pile, viewer, cells, start_of(state, pile))
    for place in range(state.players):
        seat = viewer + place - (state.players if viewer + place >= state.players else 0)
        for own in range(blueprint.seat_cells):
            cell = blueprint.table_cells + seat * blueprint.seat_cells + own
            value = state.cells[cell] if blueprint.number_watchers[cell] >> viewer & 1 else blueprint.lows[cell]
            cells[blueprint.table_cells + place * blueprint.seat_cells + own] = value
        for own in range(blueprint.seat_piles):
            shown = start_of(state, blueprint.table_piles + place * blueprint.seat_piles + own)
            show_pile(state, blueprint.table_piles + seat * blueprint.seat_piles + own, viewer, cells, shown)


@routine
def observe(state: State, seat: int, view: View) -> None:
    view.players = state.players
    if not is_read(view._unread, WHOLE_VIEW):
        return
    viewer = own_seat(state, seat)
    view.rules.blueprint, view.turns = state.rules.blueprint, state.turns
    view.on_turn = NO_SEAT if state.on_turn == NO_SEAT else (state.on_turn - viewer) % state.players
    view.question = state.question if seat == state.decider else 0
    show_cells(state, viewer, view.cells)
    found = 0
    for place in range(state.step_count - 1, -1, -1):
        step = state.steps[place]
        if found < LATEST_ROLLS and step.is_roll and step.witnesses >> viewer & 1:
            view.rolls[found] = step.told
            found += 1
    for place in range(found, LATEST_ROLLS):
        view.rolls[place] = 0


# A whole game that agrees with what one seat knows.
#
# A turn's own variables may hold secrets, so a world cannot start in the middle of one. It guesses the secrets as they
# were when the turn began, and runs the turn again with all that the seat witnessed. If that leads to another decision
# or another view, the guess is dropped.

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
