"""What a player knows for certain, with seats counted from that player."""

from tacosim.compiler.intrinsics import clear, copy, copy_start
from tacosim.compiler.routines import rare_routine, routine
from tacosim.engine.records import EVERYONE, NO_CARD, NO_TARGET, UNKNOWN, VECTOR_BYTES, Record, State, View
from tacosim.engine.viewparts import is_read
from tacosim.games.burrito.cards import HIDDEN, IN_MEAL, KINDS, OPEN, PICKING, REACTING, SPOILING
from tacosim.games.burrito.picking import step_under_way
from tacosim.games.burrito.scoring import settle_scores
from tacosim.games.burrito.seats import seat_after, steps_between
from tacosim.games.burrito.state import (
    ALL_RULES,
    ANY_PART,
    BYTES_BEFORE_MEAL,
    BYTES_BEFORE_TRAITS,
    COURSE,
    EVENT_WINDOW,
    EVENTS,
    EVERY_SEAT,
    FLIPPED,
    HAND,
    IN_TRANSIT,
    PENDING,
    PRINTED_BYTES,
    TRAITS_BYTES,
    TRASH,
)
from tacosim.games.burrito.table import count_in_meal, is_face_down, rescore


@routine
def copy_counts(state: State, target: Record, source: Record) -> None:
    """Without new cards, the rest of both arrays stays at zero."""
    copy_start(target, source, PRINTED_BYTES)
    if state.rules.kinds > KINDS:
        copy(target, source)


@routine
def copy_rules(target: Record, rules: Record) -> None:
    copy_start(target, rules, BYTES_BEFORE_TRAITS)
    copy_start(target.traits, rules.traits, TRAITS_BYTES * int(rules.kinds))
    if rules.kinds > KINDS:
        copy(target._book, rules._book)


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


@rare_routine
def observe_new_cards(state: State, viewer: int, view: View) -> None:
    for steps in range(state.players):
        seat, shown = seat_after(state, viewer, steps), view.seats[steps]
        copy(shown.meal, state.seats[seat].meal)
        copy(shown.hand, state.known[seat, viewer])
    copy(view.seats[0].hand, state.seats[viewer].hand)


@routine
def observe_seats(state: State, viewer: int, view: View) -> None:
    seat, players = viewer, state.players
    for steps in range(players):
        shown = view.seats[steps]
        copy_start(shown, state.seats[seat], BYTES_BEFORE_MEAL + VECTOR_BYTES)
        copy_start(shown.hand, state.known[seat, viewer], PRINTED_BYTES)
        seat = seat + 1 if seat + 1 < players else 0
    copy_start(view.seats[0].hand, state.seats[viewer].hand, PRINTED_BYTES)
    if state.rules.kinds > KINDS:
        observe_new_cards(state, viewer, view)
    if not state.rules.show_hand_sizes:
        for steps in range(1, state.players):
            view.seats[steps].hand_size = HIDDEN
    if state.rules.meals != OPEN:
        for steps in range(state.players):
            observe_hidden_meal(state, viewer, seat_after(state, viewer, steps), view.seats[steps])
    settle_scores(state.rules, view)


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
    view.is_reversed = state.is_reversed
    view.reshuffles_left = state.reshuffles_left


@routine
def observe_pending(state: State, viewer: int, view: View) -> None:
    concealed = is_face_down(state, state.pending_card) and viewer != state.current
    view.pending_card = UNKNOWN if concealed else state.pending_card
    view.pending_target = steps_between(state, viewer, state.pending_target)
    view.blocks = state.blocks
    view.last_to_play = steps_between(state, viewer, state.last_to_play)
    view.last_card = state.played_out & (EVERYONE if state.rules.show_hand_sizes else 1 << viewer) != 0


@rare_routine
def observe_acting(state: State, viewer: int, view: View) -> None:
    """Nobody else learns what a player could react with."""
    step = step_under_way(state)
    if state.phase != REACTING or viewer == state.decider:
        view.acting_card = state.act.card
    if state.phase == SPOILING or state.phase == PICKING:
        view.pick_from, view.pick_to = step.zone, step.to_zone
        view.pick_owner = steps_between(state, viewer, state.act.source) if step.zone <= IN_MEAL else NO_TARGET
        view.receiver = steps_between(state, viewer, state.act.receiver) if step.to_zone <= IN_MEAL else NO_TARGET


@routine
def observe_transit(state: State, viewer: int, view: View) -> None:
    view.lifted_card, view.acting_card = state.lifted.card, NO_CARD
    view.lifted_by = view.receiver = view.pick_from = view.pick_owner = view.pick_to = NO_TARGET
    if state.act.card != NO_CARD:
        observe_acting(state, viewer, view)
    if state.lifted.card == NO_CARD:
        return
    view.receiver = steps_between(state, viewer, state.receiver)
    if not state.lifted.seen >> viewer & 1:
        view.lifted_card = UNKNOWN
        view.lifted_by = steps_between(state, viewer, state.lifted.played_by)


@routine
def observe(state: State, viewer: int, view: View) -> None:
    unread = view._unread
    if not is_read(unread, ANY_PART):
        return
    if state.rules._has_formulas and is_read(unread, EVERY_SEAT):
        unread &= ~(COURSE | TRASH)  # a score can depend on them
    if is_read(unread, COURSE):
        observe_course(state, viewer, view)
    if is_read(unread, PENDING):
        observe_pending(state, viewer, view)
    if is_read(unread, IN_TRANSIT):
        observe_transit(state, viewer, view)
    if is_read(unread, HAND):
        copy_counts(state, view.hand, state.seats[viewer].hand)
    if is_read(unread, TRASH):
        copy_counts(state, view.trash, state.trash)
    if is_read(unread, FLIPPED):
        copy_counts(state, view.flipped, state.flipped)
        if state.phase == PICKING and viewer != state.decider:
            clear(view.flipped)
    if not view._has_rules and is_read(unread, ALL_RULES):
        copy_rules(view.rules, state.rules)
        view._has_rules = True
    if is_read(unread, EVERY_SEAT):
        observe_seats(state, viewer, view)
    if is_read(unread, EVENTS):
        observe_events(state, viewer, view)
