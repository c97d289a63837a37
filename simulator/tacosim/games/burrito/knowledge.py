"""What a player knows: their view, and the worlds that agree with it."""

from tacosim.engine import cards, streams
from tacosim.engine.records import (
    EVERYONE,
    NO_CARD,
    NO_TARGET,
    UNKNOWN,
    VECTOR_BYTES,
    Record,
    State,
    View,
    is_read,
    move_code,
)
from tacosim.games.burrito.cards.formulas import seen_points
from tacosim.games.burrito.cards.run import step_under_way
from tacosim.games.burrito.codes import HEALTH_INSPECTOR, HIDDEN, IN_MEAL, KINDS, OPEN, PICKING, REACTING, SPOILING
from tacosim.games.burrito.helpers import unseen
from tacosim.games.burrito.play import set_table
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
from tacosim.games.burrito.table import (
    HAND_CARDS,
    count_in_meal,
    gain,
    is_face_down,
    rescore,
    seat_after,
    serve,
    steps_between,
    throw_away,
)
from tacosim.jit.build import rare_routine, routine
from tacosim.jit.intrinsics import clear, copy, copy_start

# What a player knows for certain, with seats counted from that player.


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
    for steps in range(state.players if state.rules._has_formulas else 0):
        view.seats[steps].points = seen_points(view, steps, 0, 0)
        rescore(state.rules, view.seats[steps])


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
        unread &= ~(COURSE | TRASH | ALL_RULES)  # a score can depend on them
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


# A whole game that agrees with all that one player knows, with the unseen cards placed at random.


@routine
def known_or_sampled(state: State, meal_card: int) -> int:
    return cards.draw_among(state, state.rules._face_down_cards) if meal_card == UNKNOWN else meal_card


@routine
def restore_seat(view: View, notes: Record, state: State, seat: int) -> None:
    shown, player = view.seats[seat], state.seats[seat]
    player.head_start = shown.head_start
    player.panda_retakes = shown.panda_retakes
    player.skips = shown.skips
    rescore(state.rules, player)
    for card in range(view.rules.kinds):
        state.known[seat, 0, card] = shown.hand[card]
        for _ in range(shown.hand[card]):
            gain(state, seat, card)
        for _ in range(shown.meal[card] if view.rules.meals == OPEN else 0):
            serve(state, seat, card, 0, 1)
    for place in range(0 if view.rules.meals == OPEN else shown.meal_size):
        placed = notes.face_down[seat, place]
        serve(state, seat, known_or_sampled(state, placed.card), placed.played_by, placed.seen)


@routine
def restore_play(view: View, notes: Record, state: State) -> None:
    state.decider = 0
    state.phase = view.phase
    state.turns = view.turn
    state.current = view.current
    state.next_seat, state.is_turn_promised = notes.next_seat, notes.is_turn_promised
    state.pending_card = known_or_sampled(state, view.pending_card)
    state.pending_target = view.pending_target
    state.blocks = view.blocks
    state.last_to_play = view.last_to_play
    state.played_out = int(view.last_card)
    state.receiver = view.receiver if notes.act.card == NO_CARD else NO_TARGET
    state.is_reversed = view.is_reversed
    state.plays_left = view.plays_left
    state.reshuffles_left = view.reshuffles_left
    copy(state.act, notes.act)
    copy(state.targeted_play, notes.targeted_play)
    copy(state.lifted, notes.lifted)
    state.lifted.card = known_or_sampled(state, notes.lifted.card)
    # A full ring starts at its first slot, and a part-filled one has as many slots before its end.
    state.event_count = view.event_count
    newest = -state.event_count & (EVENT_WINDOW - 1)
    for age in range(EVENT_WINDOW):
        slot, event = (newest + age) & (EVENT_WINDOW - 1), view.events[age]
        code = move_code(event.action, event.card, event.seat, event.target)
        state.events[slot] = state.events[slot + EVENT_WINDOW] = code


@routine
def room_for_shown(view: View, notes: Record, state: State, seat: int) -> int:
    """How many more of the cards that were seen going into the pile this hand can hold."""
    shown, player = view.seats[seat], state.seats[seat]
    room = int(notes.memory.draws[seat])
    for card in range(view.rules.kinds):
        room -= player.hand[card] - shown.hand[card]
    return room if shown.hand_size == HIDDEN else min(room, shown.hand_size - player.hand_size)


@routine
def place_shown_cards(view: View, notes: Record, state: State) -> int:
    """Each is as likely to be in any place of the pile as in any draw since.

    Those that stay in the pile are counted in `state.flipped` for now. Returns how many they are.
    """
    staying, lacking = 0, state.pile_size - view.pile_size
    for card in range(view.rules.kinds):
        lacking += notes.memory.shown[card]
    pile_room = view.pile_size - unseen(view, HEALTH_INSPECTOR)
    for card in range(view.rules.kinds):
        for _ in range(notes.memory.shown[card]):
            holder, places = 0, pile_room
            for seat in range(1, view.players if card != HEALTH_INSPECTOR and lacking else 0):
                room = room_for_shown(view, notes, state, seat)
                places += room
                if room and streams.below(state.shuffling, places) < room:
                    holder = seat
            if holder:
                gain(state, holder, card)
                lacking -= 1
            else:
                state.flipped[card] += 1
                staying += 1
                pile_room -= card != HEALTH_INSPECTOR
    return staying


@routine
def fill_hands(view: View, state: State, pile_size: int) -> None:
    """Each unseen card that is not in the pile goes to a hand that lacks one, or else to the smallest."""
    while state.pile_size > pile_size:
        neediest, need = 1, -(2**31)
        for seat in range(1, view.players):
            lacks = view.seats[seat].hand_size - state.seats[seat].hand_size
            if lacks > need:
                neediest, need = seat, lacks
        gain(state, neediest, cards.draw_among(state, HAND_CARDS))


@routine
def restore_knowledge(notes: Record, state: State, holder: int, viewer: int) -> None:
    """An opponent knows the cards that I saw it learn, and as many more as it is known to have seen."""
    player, known = state.seats[holder], state.known[holder, viewer]
    wanted, others = int(notes.glimpsed[holder, viewer]), int(player.hand_size)
    for card in range(state.rules.kinds):
        known[card] = notes.memory.shared[holder, viewer, card]
        wanted -= known[card]
        others -= known[card]
    for card in range(state.rules.kinds if wanted > 0 else 0):
        for _ in range(player.hand[card] - known[card]):
            is_known = streams.below(state.shuffling, others) < wanted
            known[card] += is_known
            wanted -= is_known
            others -= 1


@routine
def sample_world(view: View, notes: Record, state: State, key: int) -> None:
    copy_rules(state.rules, view.rules)
    state.players = view.players
    set_table(state, key)
    for card in range(view.rules.kinds):
        cards.add_to_pile(state, card, unseen(view, card) - notes.memory.shown[card])
        throw_away(state, card, view.trash[card])
    restore_play(view, notes, state)
    for seat in range(view.players):
        restore_seat(view, notes, state, seat)
    fill_hands(view, state, view.pile_size + notes.unlisted - place_shown_cards(view, notes, state))
    for _ in range(notes.unlisted):
        throw_away(state, cards.draw(state), 1)
    for card in range(view.rules.kinds):
        cards.add_to_pile(state, card, state.flipped[card])
    copy(state.flipped, view.flipped)
    for card in range(view.rules.kinds):
        for _ in range(view.flipped[card]):
            state.pile[state.pile_size + state.flip_count] = card
            state.flip_count += 1
    for holder in range(view.players):
        for viewer in range(1, view.players):
            if viewer != holder:
                restore_knowledge(notes, state, holder, viewer)
        for card in range(view.rules.kinds):
            state.known[holder, holder, card] = state.seats[holder].hand[card]


@routine
def cards_held(state: State, seat: int, card: int) -> int:
    return int(state.seats[seat].hand[card])
