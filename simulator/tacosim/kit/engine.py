"""Running a user's game from one decision to the next, and what each seat knows of it."""

from typing import Any

from tacosim import limits
from tacosim.engine import streams
from tacosim.engine.cards import HELD, count_dealt, count_use
from tacosim.engine.records import EVERYONE, NO_CARD, NO_TARGET, NOBODY, State, View, is_read, parts_among
from tacosim.engine.story import note, note_standings
from tacosim.errors import GameFault
from tacosim.jit.build import rare_routine, routine
from tacosim.jit.intrinsics import RAISED, clear, copy_start, scramble, try_at
from tacosim.kit.table import (
    ASKED,
    BACK,
    COPY,
    FAILED,
    LATEST_ANSWERS,
    LATEST_ROLLS,
    MOST_PARTS,
    MOST_TURNS,
    NO_COPY,
    NO_SEAT,
    OUT,
    PART_BITS,
    SEEN,
    TURN,
    VIEW_PARTS,
    WON,
    action_in,
    action_part,
    blueprint_at,
    code_for,
    core_seat,
    mix,
    option_with,
    part_of,
    start_of,
    take_option,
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


@routine
def begin_turn(state: State, seat: int) -> None:
    state.on_turn, state.lives_before, state.answers_before = seat, state.life_count, state.answer_count
    state.step_count = state.first_untold = 0
    if state.story or not state.never_waits:
        copy_cells(state, state.cells_before, state.cells)


@routine
def begin_run(state: State) -> None:
    state.place, state.outcome = 0, FAILED
    state.life_count, state.answer_count = state.lives_before, state.answers_before


@routine
def run_code(state: State, may_consult: bool) -> int:
    """Returns the seat that the code names to go next, NO_SEAT or RAISED."""
    begin_run(state)
    state.may_consult, state.is_consulting[0] = may_consult, False
    return try_at(state.rules.code, state, 0, 0, 0, state.is_consulting)


@routine
def following_seat(state: State, named: int) -> int:
    """The seat that was named, or else the next that is not out."""
    return next_seat(state, state.on_turn if named == NO_SEAT else named - 1)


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
        seat = following_seat(state, named)
        if state.tracking or seat == NO_SEAT:
            note_scores(state)
        if seat == NO_SEAT:
            state.winner = state.decider = NOBODY
            return
        state.turns += 1
        begin_turn(state, seat)
        note(state, TURN, seat, NO_CARD, NO_TARGET, EVERYONE, 0)
    state.winner = state.decider = NOBODY
    if not state.guide:  # a fault in a playout is a draw, since no replay could show it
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
    state.life_count, state.answer_count, state.sight_count, state.winning_seats = limits.CARDS, 0, 0, 0
    clear(state.is_disordered)
    if state.recording:
        copy_start(state.numbers_seen, state.cells, CELL_BYTES * blueprint.first_pile_cell)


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
    take_option(state, option_with(state, action_in(code)))
    state.first_untold = state.step_count
    copy_cells(state, state.cells, state.cells_before)
    play_until_asked(state)


@routine
def write_figures(state: State, figures: Any, seat_figures: Any) -> None:
    figures[0], figures[1] = state.is_tied, state.winning_seats


# What a seat knows: the table's own cells, with the seats counted from it and the secrets left blank.

WHOLE_VIEW, ANSWERS = parts_among(VIEW_PARTS, *VIEW_PARTS), parts_among(VIEW_PARTS, "answers")


@routine
def own_seat(state: State, seat: int) -> int:
    """The game's own number for one of the core's seats."""
    return (seat + state.rotation) % state.players


@routine
def show_pile(state: State, pile: int, viewer: int, cells: Any, shown: int) -> None:
    """The order of a pile that only others see would tell which cards they moved, so it is sorted.

    Its owner keeps the order for as long as cards have left it only by their places.
    """
    blueprint, start = blueprint_at(state.rules.blueprint), start_of(state, pile)
    watchers = blueprint.pile_watchers[pile]
    is_sorted = watchers != 0 and not watchers >> viewer & 1
    is_sorted &= blueprint.pile_owners[pile] != viewer or state.is_disordered[pile] != 0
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


@rare_routine
def show_answers(state: State, viewer: int, view: View) -> None:
    first_seat = blueprint_at(state.rules.blueprint).first_seat_action
    view.answer_count = min(state.answer_count, LATEST_ANSWERS)
    for number in range(view.answer_count):
        answer = state.answers[state.answer_count - view.answer_count + number & LATEST_ANSWERS - 1]
        seat, action = ((answer >> 32) - viewer) % state.players, answer & 2**32 - 1
        for place in range(MOST_PARTS):  # a seat among the options was counted from the one that chose
            other = action_part(action, place) - first_seat
            action += (other + seat) % state.players - other << PART_BITS * place if other >= 0 else 0
        view.answers[number] = code_for(action) | seat << 32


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
    if is_read(view._unread, ANSWERS):
        show_answers(state, viewer, view)
    found = 0
    for place in range(state.step_count - 1, -1, -1):
        step = state.steps[place]
        if found < LATEST_ROLLS and step.is_roll and step.witnesses >> viewer & 1:
            view.rolls[found] = step.told
            found += 1
    for place in range(found, LATEST_ROLLS):
        view.rolls[place] = 0
