"""Moving cards between hands, meals and the trash, and who sees them move."""

from typing import Any

from tacosim.compiler.intrinsics import clear, clear_start, copy
from tacosim.compiler.routines import rare_routine, routine
from tacosim.engine.records import EVERYONE, NO_CARD, NO_TARGET, UNKNOWN, Record, State, move_code
from tacosim.engine.story import note
from tacosim.engine.viewparts import is_read
from tacosim.games.burrito.cards import (
    ALL_KINDS,
    CRAFTY_CROW,
    HOT_SAUCE_BOSS,
    KINDS,
    NO_BUENO,
    ON_ALL_HANDS,
    OPEN,
    ORDER_ENVY,
    SECRET,
)
from tacosim.games.burrito.memory import remember
from tacosim.games.burrito.seats import goes_in_meals, is_among
from tacosim.games.burrito.state import EVENT_WINDOW, EVENTS, EVERY_SEAT, KNOWN_BYTES_A_HAND, MAX_MULTIPLIERS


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
    return state.rules.meals != OPEN and goes_in_meals(state.rules, card)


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
            if is_among(state.rules._meal_cards, kind):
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
        placed.seen = seen | int(state.rules.meals == SECRET) << owner
    player.meal_size += 1
    count_in_meal(state.rules, player, card, 1)


@routine
def lift(state: State, owner: int, card: int, place: int) -> None:
    """Move a card from a meal to `state.lifted`: the one at `place` if it is UNKNOWN, else the first copy."""
    player = state.seats[owner]
    state.lifted.card, state.lifted.played_by, state.lifted.seen = card, owner, EVERYONE
    player.meal_size -= 1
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
    rescore(state.rules, player)


@routine
def exchange_counts(one: Any, other: Any, kinds: int) -> None:
    for card in range(kinds):
        one[card], other[card] = other[card], one[card]


@routine
def exchange_meals(state: State, first: int, second: int) -> None:
    one, other = state.seats[first], state.seats[second]
    exchange_counts(one.meal, other.meal, state.rules.kinds)
    one.meal_size, other.meal_size = other.meal_size, one.meal_size
    one.points, other.points = other.points, one.points
    rescore(state.rules, one)
    rescore(state.rules, other)
    if state.rules.meals == OPEN:
        return
    looks = int(state.rules.meals == SECRET)
    for place in range(max(one.meal_size, other.meal_size)):
        here, there = state.face_down[first, place], state.face_down[second, place]
        here.card, there.card = there.card, here.card
        here.played_by, there.played_by = there.played_by, here.played_by
        here.seen, there.seen = there.seen | looks << first, here.seen | looks << second


@routine
def exchange_hands(state: State, first: int, second: int) -> None:
    one, other = state.seats[first], state.seats[second]
    one.hand_size, other.hand_size = other.hand_size, one.hand_size
    state.held[first], state.held[second] = state.held[second], state.held[first]
    if (state.blockers >> first ^ state.blockers >> second) & 1:
        state.blockers ^= 1 << first | 1 << second
    exchange_counts(one.hand, other.hand, state.rules.kinds)
    if not is_read(state.unread, EVERY_SEAT):
        return
    known = state.known
    for viewer in range(state.players):
        exchange_counts(known[first, viewer], known[second, viewer], state.rules.kinds)
    for card in range(state.rules.kinds):
        known[first, second, card] = known[first, first, card] = one.hand[card]
        known[second, first, card] = known[second, second, card] = other.hand[card]


@routine
def clear_table(state: State) -> None:
    """No card anywhere, and nothing remembered."""
    state.turns = state.pile_size = state.stacked = 0
    state.trash_size = state.flip_count = state.event_count = state.turns_to_wait = 0
    state.blockers = state.played_out = 0
    clear(state.held)
    clear(state.trash)
    clear(state.flipped)
    clear(state.seats)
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
