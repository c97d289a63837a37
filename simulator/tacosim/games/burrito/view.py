"""What a player knows for certain, with seats counted from that player."""

from tacosim.compiler.intrinsics import clear, copy, copy_start
from tacosim.compiler.routines import routine
from tacosim.engine.records import EVERYONE, NO_CARD, NO_TARGET, UNKNOWN, Record, State, View
from tacosim.engine.viewparts import is_read
from tacosim.games.burrito.cards import HIDDEN, OPEN
from tacosim.games.burrito.seats import seat_after, steps_between
from tacosim.games.burrito.state import (
    BYTES_BEFORE_HAND,
    BYTES_BEFORE_TRAITS,
    CARD_TRAITS,
    COURSE,
    EVENT_WINDOW,
    EVENTS,
    EVERY_SEAT,
    FLIPPED,
    HAND,
    LIFTED,
    PENDING,
    SETTINGS,
    TRASH,
)
from tacosim.games.burrito.table import count_in_meal, is_face_down, rescore


@routine
def observe_hidden_meal(state: State, viewer: int, owner: int, shown: Record) -> None:
    clear(shown.meal)
    shown.points = 0
    rescore(state.rules, shown)
    for place in range(shown.meal_size):
        placed = state.face_down[owner, place]
        if placed.seen >> viewer & 1:
            count_in_meal(state.rules, shown, placed.card, 1)
        else:
            shown.hidden += 1
            shown.hidden_by[steps_between(state, viewer, placed.played_by)] += 1


@routine
def observe_seats(state: State, viewer: int, view: View) -> None:
    copy(view.seats[0], state.seats[viewer])
    for steps in range(1, state.players):
        seat, shown = seat_after(state, viewer, steps), view.seats[steps]
        copy_start(shown, state.seats[seat], BYTES_BEFORE_HAND)
        copy(shown.hand, state.known[seat, viewer])
    if not state.rules.show_hand_sizes:
        for steps in range(1, state.players):
            view.seats[steps].hand_size = HIDDEN
    if state.rules.meals != OPEN:
        for steps in range(state.players):
            observe_hidden_meal(state, viewer, seat_after(state, viewer, steps), view.seats[steps])


@routine
def observe_events(state: State, viewer: int, view: View) -> None:
    """The newest events first, with their seats counted from the viewer."""
    copy(view.events, state.events[-state.event_count & (EVENT_WINDOW - 1) :])
    view.event_count = min(state.event_count, EVENT_WINDOW)
    for age in range(view.event_count):
        event = view.events[age]
        event.seat = steps_between(state, viewer, event.seat)
        event.target = steps_between(state, viewer, event.target)


@routine
def observe_course(state: State, viewer: int, view: View) -> None:
    view.players = state.players
    view.phase = state.phase
    view.turn = state.turns
    view.current = steps_between(state, viewer, state.current)
    view.pile_size = state.pile_size
    view.plays_left = state.plays_left
    view.reshuffles_left = state.reshuffles_left


@routine
def observe_pending(state: State, viewer: int, view: View) -> None:
    concealed = is_face_down(state, state.pending_card) and viewer != state.current
    view.pending_card = UNKNOWN if concealed else state.pending_card
    view.pending_target = steps_between(state, viewer, state.pending_target)
    view.blocks = state.blocks
    view.last_to_play = steps_between(state, viewer, state.last_to_play)
    view.last_card = state.played_out & (EVERYONE if state.rules.show_hand_sizes else 1 << viewer) != 0


@routine
def observe_lifted(state: State, viewer: int, view: View) -> None:
    view.lifted_card = state.lifted.card
    view.lifted_by = view.receiver = NO_TARGET
    if state.lifted.card == NO_CARD:
        return
    view.receiver = steps_between(state, viewer, state.receiver)
    if not state.lifted.seen >> viewer & 1:
        view.lifted_card = UNKNOWN
        view.lifted_by = steps_between(state, viewer, state.lifted.played_by)


@routine
def observe(state: State, viewer: int, view: View) -> None:
    unread = view._unread
    if is_read(unread, COURSE):
        observe_course(state, viewer, view)
    if is_read(unread, PENDING):
        observe_pending(state, viewer, view)
    if is_read(unread, LIFTED):
        observe_lifted(state, viewer, view)
    if is_read(unread, HAND):
        copy(view.hand, state.seats[viewer].hand)
    if is_read(unread, TRASH):
        copy(view.trash, state.trash)
    if is_read(unread, FLIPPED):
        copy(view.flipped, state.flipped)
    if is_read(unread, SETTINGS):
        copy_start(view.rules, state.rules, BYTES_BEFORE_TRAITS)
    if is_read(unread, CARD_TRAITS) and not view._has_card_traits:
        copy(view.rules.traits, state.rules.traits)
        view._has_card_traits = True
    if is_read(unread, EVERY_SEAT):
        observe_seats(state, viewer, view)
    if is_read(unread, EVENTS):
        observe_events(state, viewer, view)
