"""A whole game that agrees with all that one player knows, with the unseen cards placed at random."""

from tacosim.compiler.intrinsics import copy
from tacosim.compiler.routines import routine
from tacosim.engine import pile, streams
from tacosim.engine.records import NO_CARD, NO_TARGET, UNKNOWN, Record, State, View, move_code
from tacosim.games.burrito.cards import HEALTH_INSPECTOR, HIDDEN, OPEN
from tacosim.games.burrito.draws import HAND_CARDS
from tacosim.games.burrito.engine import set_table
from tacosim.games.burrito.helpers import unseen
from tacosim.games.burrito.state import EVENT_WINDOW
from tacosim.games.burrito.table import gain, rescore, serve, throw_away
from tacosim.games.burrito.view import copy_rules


@routine
def known_or_sampled(state: State, meal_card: int) -> int:
    return pile.draw_among(state, state.rules._face_down_cards) if meal_card == UNKNOWN else meal_card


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
    copy(state.blow, notes.blow)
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
        gain(state, neediest, pile.draw_among(state, HAND_CARDS))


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
        pile.add_to_pile(state, card, unseen(view, card) - notes.memory.shown[card])
        throw_away(state, card, view.trash[card])
    restore_play(view, notes, state)
    for seat in range(view.players):
        restore_seat(view, notes, state, seat)
    fill_hands(view, state, view.pile_size + notes.unlisted - place_shown_cards(view, notes, state))
    for _ in range(notes.unlisted):
        throw_away(state, pile.draw(state), 1)
    for card in range(view.rules.kinds):
        pile.add_to_pile(state, card, state.flipped[card])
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
