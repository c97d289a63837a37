"""What players remember beyond their views, which sampled worlds must respect. It is kept only while recording.

A player's memory changes only by what that player witnessed, so it gives nothing away. Where a card that
turns up may or may not be a remembered one, it is forgotten: the true game always stays possible.
"""

from tacosim.compiler.intrinsics import clear, copy
from tacosim.compiler.routines import rare_routine, routine
from tacosim.engine.records import EVERYONE, NO_CARD, UNKNOWN, Record, State
from tacosim.games.burrito import cards
from tacosim.games.burrito.cards import ANY_KIND
from tacosim.games.burrito.seats import is_among, seat_after, seats_from, steps_between


@routine
def _one_fewer(state: State, counts: Record, kinds: int) -> None:
    for card in range(state.rules.kinds):
        counts[card] -= is_among(kinds, card) and counts[card] > 0


@routine
def _card_leaves(state: State, holder: int, card: int, witnesses: int, could_be: int) -> None:
    """`could_be` has a bit for each kind that it might be, to those who do not see it."""
    for seat in range(state.players):
        memory = state.memories[seat]
        if memory.draws[holder]:
            _one_fewer(state, memory.shown, 1 << card if witnesses >> seat & 1 else could_be)
        for viewer in range(state.players):
            both_see = witnesses >> seat & witnesses >> viewer & 1
            _one_fewer(state, memory.shared[holder, viewer], 1 << card if both_see else could_be)
        state.glimpsed[holder, seat] -= state.glimpsed[holder, seat] > 0


@routine
def _card_arrives(state: State, holder: int, card: int, witnesses: int) -> None:
    for seat in range(state.players):
        state.glimpsed[holder, seat] += witnesses >> seat & 1
        for viewer in range(state.players):
            state.memories[seat].shared[holder, viewer, card] += witnesses >> seat & witnesses >> viewer & 1


@routine
def _card_is_drawn(state: State, seat: int, card: int, witnesses: int) -> None:
    for viewer in range(state.players):
        if witnesses >> viewer & 1:
            _one_fewer(state, state.memories[viewer].shown, 1 << card)
        else:
            state.memories[viewer].draws[seat] += 1


@rare_routine
def remember_hand_seen(state: State, holder: int, first: int, second: int) -> None:
    """Two players see a hand, and each is aware that the other sees it."""
    player = state.seats[holder]
    for seat, viewer in ((first, second), (second, first)):
        memory = state.memories[seat]
        for card in range(state.rules.kinds):
            memory.shown[card] -= min(memory.shown[card], player.hand[card], memory.draws[holder])
            memory.shared[holder, viewer, card] = player.hand[card]
        memory.draws[holder] = 0
        state.glimpsed[holder, seat] = player.hand_size


@rare_routine
def remember_hands_moved(state: State, first: int, second: int) -> None:
    glimpsed = state.glimpsed
    for seat in range(state.players):
        draws, shared = state.memories[seat].draws, state.memories[seat].shared
        draws[first], draws[second] = draws[second], draws[first]
        glimpsed[first, seat], glimpsed[second, seat] = glimpsed[second, seat], glimpsed[first, seat]
        for viewer in range(state.players):
            one, other = shared[first, viewer], shared[second, viewer]
            for card in range(state.rules.kinds):
                one[card], other[card] = other[card], one[card]


@rare_routine
def remember_going_into_pile(state: State, counts: Record, witnesses: int) -> None:
    """Cards that were shown earlier are kept beside these only if they must still be in the pile."""
    for seat in range(state.players):
        if not witnesses >> seat & 1:
            continue
        memory, drawn = state.memories[seat], 0
        for holder in range(state.players):
            drawn += memory.draws[holder]
        for card in range(state.rules.kinds):
            memory.shown[card] = max(memory.shown[card] - drawn, 0) + counts[card]
        clear(memory.draws)


@routine
def _card_moves(state: State, action: int, source: int, card: int, receiver: int, witnesses: int) -> None:
    zone, to_zone = divmod(action - cards.MOVED, cards.ZONE_COUNT)
    if zone == cards.IN_HAND:
        _card_leaves(state, source, card, witnesses, ANY_KIND)
    for viewer in range(state.players if zone == cards.IN_PILE else 0):
        _one_fewer(state, state.memories[viewer].shown, 1 << card if witnesses >> viewer & 1 else ANY_KIND)
    if to_zone == cards.IN_HAND:
        _card_arrives(state, receiver, card, witnesses)


@routine
def remember(state: State, action: int, seat: int, card: int, target: int, witnesses: int) -> None:
    if action in (cards.DRAW, cards.FLIP):
        _card_is_drawn(state, seat, card, witnesses)
    elif action in (cards.PLAY, cards.DISCARD, cards.BLOCK, cards.DROP, cards.REACT):
        _card_leaves(state, seat, card, witnesses, state.rules._face_down_cards)
    elif action in (cards.SALVAGE, cards.CLAIM) and card != cards.HEALTH_INSPECTOR:
        _card_arrives(state, seat, card, EVERYONE)
    elif action == cards.STEAL:
        _card_leaves(state, target, card, witnesses, ANY_KIND)
        _card_arrives(state, seat, card, witnesses)
    elif action == cards.SEE:
        _one_fewer(state, state.memories[seat].shown, 1 << card)
    elif action >= cards.MOVED:
        _card_moves(state, action, seat, card, target, witnesses)


@routine
def _note_face_down(state: State, viewer: int, placed: Record, noted: Record) -> None:
    """Who played a card and who has seen it are public."""
    noted.card = placed.card if placed.seen >> viewer & 1 else UNKNOWN
    noted.played_by = steps_between(state, viewer, placed.played_by)
    noted.seen = seats_from(state, viewer, placed.seen)


@routine
def _note_acting(state: State, viewer: int, notes: Record) -> None:
    act, blow = notes.act, notes.blow
    clear(act)
    clear(blow)
    act.card = blow.card = NO_CARD
    if state.blow.card != NO_CARD:
        blow.card = state.blow.card
        blow.by, blow.at = steps_between(state, viewer, state.blow.by), steps_between(state, viewer, state.blow.at)
    if state.act.card == NO_CARD:
        return
    copy(act, state.act)
    act.me, act.them = steps_between(state, viewer, act.me), steps_between(state, viewer, act.them)
    act.source, act.receiver = steps_between(state, viewer, act.source), steps_between(state, viewer, act.receiver)
    act.other, act.waiting = steps_between(state, viewer, act.other), seats_from(state, viewer, act.waiting)


@routine
def take_notes(state: State, viewer: int, notes: Record) -> None:
    memory = state.memories[viewer]
    notes.next_seat = steps_between(state, viewer, state.next_seat)
    notes.is_turn_promised = state.is_turn_promised
    notes.unlisted = state.unlisted
    _note_acting(state, viewer, notes)
    notes.lifted.card = NO_CARD
    if state.lifted.card != NO_CARD:
        _note_face_down(state, viewer, state.lifted, notes.lifted)
    copy(notes.memory.shown, memory.shown)
    for steps in range(state.players):
        holder = seat_after(state, viewer, steps)
        notes.memory.draws[steps] = memory.draws[holder]
        for other_steps in range(state.players):
            other = seat_after(state, viewer, other_steps)
            notes.glimpsed[steps, other_steps] = state.glimpsed[holder, other] if state.rules.show_hand_sizes else 0
            for card in range(state.rules.kinds):
                notes.memory.shared[steps, other_steps, card] = memory.shared[holder, other, card]
        for place in range(0 if state.rules.meals == cards.OPEN else state.seats[holder].meal_size):
            _note_face_down(state, viewer, state.face_down[holder, place], notes.face_down[steps, place])
