"""Moving cards between hands, meals and the trash, and who sees them move."""

from tacosim.compiler.routines import rare_routine
from tacosim.games.burrito.cards import HEALTH_INSPECTOR, HOT_SAUCE_BOSS
from tacosim.games.burrito import cards
from tacosim.engine.records import EVERYONE, NO_CARD
from tacosim.compiler.intrinsics import clear, clear_start, copy
from tacosim.compiler.routines import rare_routine, routine
from tacosim.engine.records import EVERYONE, NO_CARD, NO_TARGET, UNKNOWN, Record, State, move_code
from tacosim.engine.story import UNNOTICED, note
from tacosim.engine.viewparts import is_read
from tacosim.games.burrito.cards import (
    ALL_KINDS,
    CRAFTY_CROW,
    EMPTY_HANDED,
    HOT_SAUCE_BOSS,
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
from tacosim.games.burrito.memory import remember
from tacosim.games.burrito.seats import is_among
from tacosim.games.burrito.state import (
    EVENT_WINDOW,
    EVENTS,
    KNOWN_BYTES_A_HAND,
    MAX_MULTIPLIERS,
    SEAT_BYTES,
)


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
def clear_table(state: State) -> None:
    """No card anywhere, and nothing remembered."""
    state.turns = state.pile_size = state.stacked = 0
    state.trash_size = state.flip_count = state.event_count = 0
    state.blockers = state.played_out = state.work = state.act.cards_left = 0
    state.is_reversed = state.is_turn_promised = state.is_holding = False
    state.blow.card = state.act.card = NO_CARD
    clear(state.held)
    clear(state.trash)
    clear(state.flipped)
    clear_start(state.seats, state.players * SEAT_BYTES)
    clear_start(state.known, state.players * KNOWN_BYTES_A_HAND)
    for slot in range(2 * EVENT_WINDOW):
        state.events[slot] = move_code(0, NO_CARD, NO_TARGET, NO_TARGET)
    clear(state.actions_played)
    clear(state.plays_blocked)
    clear(state.boss_fates)
    state.swappers = 0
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
    for card in range(cards.KINDS, state.rules.kinds):
        while state.rules.traits[card].protects_from_inspector and state.seats[owner].meal[card]:
            lift(state, owner, card, 0)
            throw_away(state, card, 1)
            announce(state, cards.SPARED, seat, card, owner, EVERYONE)
    state.lifted.card = NO_CARD


@routine
def trash_inspected_meal(state: State, seat: int, owner: int) -> None:
    if is_protected(state, owner, HEALTH_INSPECTOR):
        give_up_protection(state, seat, owner)
        return
    state.boss_fates[owner, cards.BOSS_INSPECTED] += state.seats[owner].meal[HOT_SAUCE_BOSS]
    throw_away_meal(state, owner)
    announce(state, cards.INSPECT, seat, HEALTH_INSPECTOR, owner, EVERYONE)


