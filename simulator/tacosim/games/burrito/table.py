"""The table's basic changes, each of which keeps what the players know up to date."""

from typing import Any

from tacosim.engine.cards import add_to_pile, draw
from tacosim.engine.records import EVERYONE, NO_CARD, NO_TARGET, UNKNOWN, Record, State, is_read, move_code
from tacosim.engine.story import UNNOTICED, note
from tacosim.engine.streams import below
from tacosim.games.burrito import codes
from tacosim.games.burrito.cards.program import AFTER, BEFORE
from tacosim.games.burrito.codes import (
    ACTING,
    ALL_KINDS,
    ANY_KIND,
    CRAFTY_CROW,
    EMPTY_HANDED,
    HEALTH_INSPECTOR,
    HOT_SAUCE_BOSS,
    IN_HAND,
    KINDS,
    LAST_CARD,
    NO_BUENO,
    ON_ALL_HANDS,
    OPEN,
    ORDER_ENVY,
    PLAY_OVER,
    SECRET,
    TURN,
)
from tacosim.games.burrito.state import (
    COUNTS_BYTES,
    EVENT_WINDOW,
    EVENTS,
    EVERY_SEAT,
    KNOWN_BYTES_A_HAND,
    MAX_MULTIPLIERS,
    SEAT_BYTES,
)
from tacosim.jit.build import rare_routine, routine
from tacosim.jit.intrinsics import clear, clear_start, copy, copy_start

# Counting round the table, and telling kinds of card apart.


@routine
def seat_after(state: State, seat: int, steps: int) -> int:
    ahead = seat + steps
    return ahead - state.players if ahead >= state.players else ahead


@routine
def seat_in_turn(table: Record, seat: int, steps: int) -> int:
    """The same in the direction of play, for a state or a view."""
    return seat_after(table, seat, table.players - steps if table.is_reversed else steps)


@routine
def steps_between(state: State, viewer: int, seat: int) -> int:
    """A seat as `viewer` counts it. A value that stands for no seat stays as it is."""
    if seat >= state.players:
        return seat
    return seat - viewer if seat >= viewer else seat - viewer + state.players


@routine
def seats_from(state: State, viewer: int, seats: int) -> int:
    """A set of seats, with a bit for each, as `viewer` counts them."""
    everyone = (1 << state.players) - 1
    return ((seats & everyone) >> viewer | (seats & everyone) << state.players - viewer) & everyone


@routine
def is_among(kinds: int, card: int) -> bool:
    """`kinds` has a bit for each. NO_CARD and UNKNOWN are among none."""
    return kinds >> min(card, 63) & 1 != 0


@routine
def goes_in_meals(rules: Record, card: int) -> bool:
    return is_among(rules._meal_cards, card)


# What players remember beyond their views, which sampled worlds must respect. It is kept only while recording.
#
# A player's memory changes only by what that player witnessed, so it gives nothing away. Where a card that
# turns up may or may not be a remembered one, it is forgotten: the true game always stays possible.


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
    zone, to_zone = divmod(action - codes.MOVED, codes.ZONE_COUNT)
    if zone == codes.IN_HAND:
        _card_leaves(state, source, card, witnesses, ANY_KIND)
    for viewer in range(state.players if zone == codes.IN_PILE else 0):
        _one_fewer(state, state.memories[viewer].shown, 1 << card if witnesses >> viewer & 1 else ANY_KIND)
    if to_zone == codes.IN_HAND:
        _card_arrives(state, receiver, card, witnesses)


@routine
def remember(state: State, action: int, seat: int, card: int, target: int, witnesses: int) -> None:
    if action in (codes.DRAW, codes.FLIP):
        _card_is_drawn(state, seat, card, witnesses)
    elif action in (codes.PLAY, codes.DISCARD, codes.BLOCK, codes.DROP, codes.REACT):
        _card_leaves(state, seat, card, witnesses, state.rules._face_down_cards)
    elif action in (codes.SALVAGE, codes.CLAIM) and card != codes.HEALTH_INSPECTOR:
        _card_arrives(state, seat, card, EVERYONE)
    elif action == codes.STEAL:
        _card_leaves(state, target, card, witnesses, ANY_KIND)
        _card_arrives(state, seat, card, witnesses)
    elif action == codes.SEE:
        _one_fewer(state, state.memories[seat].shown, 1 << card)
    elif action >= codes.MOVED:
        _card_moves(state, action, seat, card, target, witnesses)


@routine
def _note_face_down(state: State, viewer: int, placed: Record, noted: Record) -> None:
    """Who played a card and who has seen it are public."""
    noted.card = placed.card if placed.seen >> viewer & 1 else UNKNOWN
    noted.played_by = steps_between(state, viewer, placed.played_by)
    noted.seen = seats_from(state, viewer, placed.seen)


@routine
def _note_acting(state: State, viewer: int, notes: Record) -> None:
    act, targeted_play = notes.act, notes.targeted_play
    clear(act)
    clear(targeted_play)
    act.card = targeted_play.card = NO_CARD
    if state.targeted_play.card != NO_CARD:
        targeted_play.card = state.targeted_play.card
        targeted_play.by = steps_between(state, viewer, state.targeted_play.by)
        targeted_play.at = steps_between(state, viewer, state.targeted_play.at)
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
        for place in range(0 if state.rules.meals == codes.OPEN else state.seats[holder].meal_size):
            _note_face_down(state, viewer, state.face_down[holder, place], notes.face_down[steps, place])


# Moving cards between hands, meals and the trash, and who sees them move.


@rare_routine
def _record_happening(state: State, action: int, seat: int, card: int, target: int, witnesses: int) -> None:
    note(state, action, seat, card, target, witnesses, state.pile_size)
    remember(state, action, seat, card, target, witnesses)


@routine
def log_happening(state: State, action: int, seat: int, card: int, target: int, witnesses: int) -> None:
    if state.recording:
        _record_happening(state, action, seat, card, target, witnesses)


@routine
def announce(state: State, action: int, seat: int, card: int, target: int, witnesses: int) -> None:
    """Add a public event. Its card is named only if it was face up."""
    if is_read(state.unread, EVENTS):
        state.event_count += 1
        newest = -state.event_count & (EVENT_WINDOW - 1)
        code = move_code(action, card if witnesses == EVERYONE else UNKNOWN, seat, target)
        state.events[newest] = state.events[newest + EVENT_WINDOW] = code
    log_happening(state, action, seat, card, target, witnesses)


@routine
def is_face_down(state: State, card: int) -> bool:
    return is_among(state.rules._face_down_cards, card)


@routine
def may_look(state: State, seat: int, owner: int) -> bool:
    return state.rules.meals == OPEN or (state.rules.meals == SECRET and seat == owner)


@routine
def gain(state: State, seat: int, card: int) -> None:
    state.seats[seat].hand_size += 1
    state.held[seat] |= 1 << card
    state.blockers |= int(card == NO_BUENO) << seat
    state.seats[seat].hand[card] += 1


@routine
def lose(state: State, seat: int, card: int) -> None:
    was_only_copy = state.seats[seat].hand[card] == 1
    state.seats[seat].hand_size -= 1
    state.held[seat] ^= int(was_only_copy) << card
    state.blockers ^= int(was_only_copy & (card == NO_BUENO)) << seat
    state.seats[seat].hand[card] -= 1


@routine
def ask(state: State, seat: int, phase: int) -> None:
    state.decider = seat
    state.phase = phase


@routine
def forget_one(state: State, seat: int, card: int) -> None:
    if state.known[seat, seat, card]:
        for viewer in range(state.players):
            state.known[seat, viewer, card] -= state.known[seat, viewer, card] > 0


@routine
def give_up(state: State, seat: int, card: int, face_down: bool) -> None:
    """Take a card from a hand. Face down, it could be any meal card that the others knew to be there."""
    lose(state, seat, card)
    if face_down:
        for kind in range(state.rules.kinds):
            if is_face_down(state, kind):
                forget_one(state, seat, kind)
    else:
        forget_one(state, seat, card)


@routine
def throw_away(state: State, card: int, copies: int) -> None:
    state.trash[card] += copies
    state.trash_size += copies


@routine
def rescore(rules: Record, player: Record) -> None:
    player.multiplier = rules.multipliers[min(player.meal[HOT_SAUCE_BOSS], MAX_MULTIPLIERS)]
    player.score = player.points * player.multiplier + player.head_start


@routine
def count_in_meal(rules: Record, player: Record, card: int, copies: int) -> None:
    player.meal[card] += copies
    player.points += int(rules.points[card]) * copies
    rescore(rules, player)


@routine
def serve(state: State, owner: int, card: int, played_by: int, seen: int) -> None:
    player = state.seats[owner]
    if state.rules.meals != OPEN:
        placed = state.face_down[owner, player.meal_size]
        placed.card = card
        placed.played_by = played_by
        placed.seen = seen | int(state.rules.meals == SECRET) << owner if is_face_down(state, card) else EVERYONE
    player.meal_size += 1
    state.fed |= 1 << owner
    count_in_meal(state.rules, player, card, 1)


@routine
def lift(state: State, owner: int, card: int, place: int) -> None:
    """Move a card from a meal to `state.lifted`: the one at `place` if it is UNKNOWN, else the first copy."""
    player = state.seats[owner]
    state.lifted.card, state.lifted.played_by, state.lifted.seen = card, owner, EVERYONE
    player.meal_size -= 1
    state.fed ^= int(player.meal_size == 0) << owner
    if state.rules.meals != OPEN:
        while card != UNKNOWN and state.face_down[owner, place].card != card:
            place += 1
        copy(state.lifted, state.face_down[owner, place])
        for later in range(place, player.meal_size):
            copy(state.face_down[owner, later], state.face_down[owner, later + 1])
    count_in_meal(state.rules, player, state.lifted.card, -1)


@routine
def protects(traits: Record, threat: int) -> bool:
    if threat == CRAFTY_CROW:
        return traits.protects_from_crow
    return traits.protects_from_envy if threat == ORDER_ENVY else traits.protects_from_inspector


@routine
def is_protected(state: State, owner: int, threat: int) -> bool:
    for card in range(KINDS, state.rules.kinds):
        if state.seats[owner].meal[card] and protects(state.rules.traits[card], threat):
            return True
    return False


@routine
def throw_away_meal(state: State, owner: int) -> None:
    player = state.seats[owner]
    for card in range(ALL_KINDS):
        state.trash[card] += player.meal[card]
    state.trash_size += player.meal_size
    clear(player.meal)
    player.meal_size = player.points = 0
    state.fed &= ~(1 << owner)
    rescore(state.rules, player)


@routine
def clear_table(state: State) -> None:
    """No card anywhere, and nothing remembered."""
    state.turns = state.pile_size = state.stacked = 0
    state.trash_size = state.flip_count = state.event_count = 0
    state.blockers = state.fed = state.played_out = state.work = state.act.cards_left = 0
    state.is_reversed = state.is_turn_promised = state.is_holding = False
    state.targeted_play.card = state.act.card = NO_CARD
    clear(state.held)
    clear(state.trash)
    clear(state.flipped)
    clear_start(state.seats, state.players * SEAT_BYTES)
    if is_read(state.unread, EVERY_SEAT):
        clear_start(state.known, state.players * KNOWN_BYTES_A_HAND)
    for slot in range(2 * EVENT_WINDOW):
        state.events[slot] = move_code(0, NO_CARD, NO_TARGET, NO_TARGET)
    clear(state.actions_played)
    clear(state.boss_fates)
    if state.recording:
        clear(state.memories)
        clear(state.glimpsed)


@routine
def in_endgame(state: State) -> bool:
    return ((state.pile_size == 0) & (state.reshuffles_left == 0)) | state.rules.empty_hand_ends_at_once


@routine
def cards_in_hands(state: State) -> int:
    count = 0
    for seat in range(state.players):
        count += state.seats[seat].hand_size
    return count


@routine
def cards_to_play_out(state: State, seat: int) -> int:
    """The card that brings this count to zero in the endgame is a last card."""
    return cards_in_hands(state) if state.rules.game_ends == ON_ALL_HANDS else int(state.seats[seat].hand_size)


@routine
def note_last_card(state: State, seat: int, card: int, face_down: bool) -> None:
    """Call it for each card that a player chose to part with."""
    if in_endgame(state) and cards_to_play_out(state, seat) == 0:
        state.played_out |= 1 << seat
        witnesses = 1 << seat if face_down else EVERYONE
        witnesses = witnesses if state.rules.show_hand_sizes else 1 << seat | UNNOTICED
        log_happening(state, LAST_CARD, seat, card, NO_TARGET, witnesses)


@routine
def open_play(state: State) -> None:
    """The draw is over, and a player with no card passes."""
    ask(state, state.current, TURN)
    if state.seats[state.current].hand_size == 0:
        log_happening(state, EMPTY_HANDED, state.current, NO_CARD, NO_TARGET, EVERYONE)
        state.phase = PLAY_OVER


@rare_routine
def give_up_protection(state: State, seat: int, owner: int) -> None:
    for card in range(codes.KINDS, state.rules.kinds):
        while state.rules.traits[card].protects_from_inspector and state.seats[owner].meal[card]:
            lift(state, owner, card, 0)
            throw_away(state, card, 1)
            announce(state, codes.SPARED, seat, card, owner, EVERYONE)
    state.lifted.card = NO_CARD


@routine
def trash_inspected_meal(state: State, seat: int, owner: int) -> None:
    if is_protected(state, owner, HEALTH_INSPECTOR):
        give_up_protection(state, seat, owner)
        return
    state.boss_fates[owner, codes.BOSS_INSPECTED] += state.seats[owner].meal[HOT_SAUCE_BOSS]
    throw_away_meal(state, owner)
    announce(state, codes.INSPECT, seat, HEALTH_INSPECTOR, owner, EVERYONE)


# Whole hands and meals: exchanging them, passing them round, and looking at them.


@routine
def _swap_counts(state: State, one: Any, other: Any) -> None:
    copy(state.counts_in_transit, one)
    copy_start(one, other, COUNTS_BYTES)
    copy_start(other, state.counts_in_transit, COUNTS_BYTES)


@routine
def _with_bits_swapped(seats: int, first: int, second: int) -> int:
    return seats ^ ((seats >> first ^ seats >> second) & 1) * (1 << first | 1 << second)


@routine
def _swap_meals(state: State, first: int, second: int) -> None:
    one, other = state.seats[first], state.seats[second]
    _swap_counts(state, one.meal, other.meal)
    one.meal_size, other.meal_size = other.meal_size, one.meal_size
    state.fed = _with_bits_swapped(state.fed, first, second)
    one.points, other.points = other.points, one.points
    rescore(state.rules, one)
    rescore(state.rules, other)
    for place in range(0 if state.rules.meals == OPEN else max(one.meal_size, other.meal_size)):
        here, there = state.face_down[first, place], state.face_down[second, place]
        here.card, there.card = there.card, here.card
        here.played_by, there.played_by = there.played_by, here.played_by
        here.seen, there.seen = there.seen, here.seen


@routine
def _swap_hands(state: State, first: int, second: int) -> None:
    one, other = state.seats[first], state.seats[second]
    one.hand_size, other.hand_size = other.hand_size, one.hand_size
    state.held[first], state.held[second] = state.held[second], state.held[first]
    state.blockers = _with_bits_swapped(state.blockers, first, second)
    _swap_counts(state, one.hand, other.hand)
    for viewer in range(state.players if is_read(state.unread, EVERY_SEAT) else 0):
        _swap_counts(state, state.known[first, viewer], state.known[second, viewer])
    if state.recording:
        remember_hands_moved(state, first, second)


@routine
def _show_meal(state: State, viewer: int, owner: int) -> None:
    for place in range(0 if state.rules.meals == OPEN else state.seats[owner].meal_size):
        state.face_down[owner, place].seen |= 1 << viewer


@routine
def _show_hand(state: State, viewer: int, holder: int) -> None:
    for card in range(state.rules.kinds if is_read(state.unread, EVERY_SEAT) else 0):
        state.known[holder, viewer, card] = state.known[holder, holder, card] = state.seats[holder].hand[card]
    if state.recording:
        remember_hand_seen(state, holder, viewer, holder)


@routine
def exchange_meals(state: State, first: int, second: int) -> None:
    _swap_meals(state, first, second)
    if state.rules.meals == SECRET:
        _show_meal(state, first, first)
        _show_meal(state, second, second)


@routine
def exchange_hands(state: State, first: int, second: int) -> None:
    _swap_hands(state, first, second)
    _show_hand(state, second, first)
    _show_hand(state, first, second)


@rare_routine
def exchange(state: State, zone: int, first: int, second: int) -> None:
    if first == second:
        return
    if zone == IN_HAND:
        exchange_hands(state, first, second)
    else:
        exchange_meals(state, first, second)
    log_happening(state, codes.SWAP_HANDS if zone == IN_HAND else codes.SWAP_MEALS, first, NO_CARD, second, EVERYONE)


@rare_routine
def pass_round(state: State, zone: int, steps: int) -> None:
    """Each hand or meal goes to the seat so many steps after its own, which must be a neighbour."""
    seat = 0
    for _ in range(state.players - 1):
        seat = seat_after(state, seat, steps)
        if zone == IN_HAND:
            _swap_hands(state, 0, seat)
        else:
            _swap_meals(state, 0, seat)
    for giver in range(state.players):
        seat = seat_after(state, giver, steps)
        if zone == IN_HAND:
            _show_hand(state, giver, seat)
        elif state.rules.meals == SECRET:
            _show_meal(state, seat, seat)
        log_happening(state, codes.PASS_HAND if zone == IN_HAND else codes.PASS_MEAL, giver, NO_CARD, seat, EVERYONE)


@rare_routine
def look_at(state: State, zone: int, viewer: int, owner: int) -> None:
    if zone == IN_HAND:
        _show_hand(state, viewer, owner)
    else:
        _show_meal(state, viewer, owner)
    log_happening(state, codes.PEEK if zone == IN_HAND else codes.PEEK_AT_MEAL, viewer, NO_CARD, owner, EVERYONE)


# Cards that leave the pile other than by a turn's draw, and cards that go back into it.

HAND_CARDS = codes.ANY_KIND & ~(1 << codes.HEALTH_INSPECTOR)


@routine
def place_of_draw(state: State, kinds: int) -> int:
    """That of a random card of these kinds, or -1. A stacked pile gives its topmost."""
    for place in range(state.pile_size - 1, state.pile_size - 1 - state.stacked, -1):
        if kinds >> int(state.pile[place]) & 1:
            state.stacked -= 1
            return place
    chosen, candidates = -1, 0
    for place in range(state.pile_size - state.stacked):
        candidates += kinds >> int(state.pile[place]) & 1
    passed_over = below(state.shuffling, candidates) if candidates else -1
    while passed_over >= 0:
        chosen += 1
        passed_over -= kinds >> int(state.pile[chosen]) & 1
    return chosen


@rare_routine
def take_from_pile(state: State, kinds: int) -> int:
    """A random card of these kinds, or NO_CARD."""
    # An ordinary draw usually fits, and is far quicker. A saved game under plainer rules needs the other draw.
    if state.rules._is_extended and state.pile_size and not state.stacked:
        card = draw(state)
        if kinds >> card & 1:
            return card
        state.pile_size += 1
    place = place_of_draw(state, kinds)
    if place < 0:
        return NO_CARD
    card = int(state.pile[place])
    state.pile_size -= 1
    for later in range(place, state.pile_size):
        state.pile[later] = state.pile[later + 1]
    return card


@routine
def put_in_pile(state: State, card: int) -> None:
    """It goes among the shuffled cards, under any that are stacked."""
    for place in range(state.pile_size, state.pile_size - state.stacked, -1):
        state.pile[place] = state.pile[place - 1]
    state.pile[state.pile_size - state.stacked] = card
    state.pile_size += 1


@rare_routine
def extra_draw(state: State, seat: int) -> None:
    card = take_from_pile(state, HAND_CARDS)
    if card != NO_CARD:
        log_happening(state, codes.DRAW, seat, card, NO_TARGET, 1 << seat)
        gain(state, seat, card)


@rare_routine
def reshuffle(state: State, seat: int) -> None:
    state.reshuffles_left -= 1
    if state.recording:
        remember_going_into_pile(state, state.trash, EVERYONE)
    for card in range(state.rules.kinds):
        add_to_pile(state, card, state.trash[card])
    clear(state.trash)
    state.trash_size = 0
    log_happening(state, codes.RESHUFFLE, seat, NO_CARD, NO_TARGET, EVERYONE)


# The moments at which new cards may act. Opening one only notes it, and cards/run.py then carries it out.


@routine
def acts_at(state: State, moment: int, card: int) -> bool:
    return state.rules._acting[moment] >> card & 1 != 0


@rare_routine
def open_moment(state: State, moment: int, kinds: int, me: int, other: int) -> None:
    act = state.act
    act.moment, act.unfired, act.me, act.them, act.other = moment, kinds, me, me, other
    act.card, act.is_cancelled = NO_CARD, False
    state.phase = ACTING


@routine
def reactions_come_first(state: State, card: int, by: int, at: int) -> bool:
    """Call it when a card is about to take effect on a player. If it is true, the card waits for the moment's end."""
    if not is_among(state.rules._reacted_to, card):
        return False
    state.targeted_play.card, state.targeted_play.by, state.targeted_play.at = card, by, at
    open_moment(state, BEFORE, state.rules._book.cards[card].reacting_before, at, by)
    return True


@routine
def open_later_reactions(state: State) -> None:
    targeted_play = state.targeted_play
    open_moment(
        state, AFTER, state.rules._book.cards[targeted_play.card].reacting_after, targeted_play.at, targeted_play.by
    )
