"""What a seat knows: the table's own cells, with the seats counted from it and the secrets left blank."""

from typing import Any

from tacosim.compiler.routines import routine
from tacosim.engine.records import State, View
from tacosim.engine.viewparts import is_read, parts_among
from tacosim.games.homemade.piles import start_of
from tacosim.games.homemade.state import LATEST_ROLLS, NO_SEAT, SEEN, VIEW_PARTS, blueprint_at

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
