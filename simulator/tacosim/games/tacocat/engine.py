"""The decisions of a round: the exchange, the duel and the fights."""

from tacosim.compiler.intrinsics import clear
from tacosim.compiler.routines import routine
from tacosim.engine.counting import DISCARDED, PLAYED, count_use
from tacosim.engine.listing import kinds_in
from tacosim.engine.pile import draw
from tacosim.engine.records import EVERYONE, NO_CARD, NO_TARGET, State, move_parts
from tacosim.games.tacocat import cards
from tacosim.games.tacocat.cards import KINDS, RANK1
from tacosim.games.tacocat.rounds import end_round, gain, log_happening


@routine
def discard(state: State, action: int, seat: int, card: int) -> None:
    state.seats[seat].hand[card] -= 1
    state.seats[seat].hand_size -= 1
    state.discards[card] += 1
    count_use(state, seat, card, DISCARDED if action == cards.SACRIFICE else PLAYED, 1)
    log_happening(state, action, seat, card, EVERYONE)


@routine
def exchange_left(state: State, seat: int) -> int:
    """How many more cards a player may set aside."""
    player = state.seats[seat]
    if state.arrow == 1 - seat:
        return int(state.seats[1 - seat].exchanged - player.set_aside_count)
    return int(player.hand_size)


@routine
def replace_cards(state: State, seat: int) -> None:
    player = state.seats[seat]
    for rank in range(RANK1, KINDS):
        state.discards[rank] += player.set_aside[rank]
    if state.recording:
        for rank in range(RANK1, KINDS):
            for _ in range(player.set_aside[rank]):
                log_happening(state, cards.EXCHANGE, seat, rank, EVERYONE)
        if player.set_aside_count == 0:
            log_happening(state, cards.STAND, seat, NO_CARD, EVERYONE)
    for _ in range(player.set_aside_count):
        card = draw(state)
        gain(state, seat, card)
        log_happening(state, cards.DRAW, seat, card, 1 << seat)
    player.exchanged = player.set_aside_count
    player.set_aside_count = 0
    clear(player.set_aside)


@routine
def open_duel(state: State) -> None:
    state.seats[0].has_chosen = state.seats[1].has_chosen = False
    state.phase = cards.DUELLING
    state.decider = 0


@routine
def finish_exchange(state: State, seat: int) -> None:
    other = 1 - seat
    state.seats[seat].has_chosen = True
    state.decider = other
    if state.arrow != NO_TARGET:
        replace_cards(state, seat)
        if state.seats[other].has_chosen or exchange_left(state, other) == 0:
            open_duel(state)
    elif state.seats[other].has_chosen:
        for each in range(2):
            replace_cards(state, each)
        open_duel(state)


@routine
def set_aside(state: State, seat: int, card: int) -> None:
    player = state.seats[seat]
    player.hand[card] -= 1
    player.hand_size -= 1
    player.set_aside[card] += 1
    player.set_aside_count += 1
    count_use(state, seat, card, DISCARDED, 1)


@routine
def give_attack_to(state: State, seat: int) -> None:
    state.decider = seat
    state.phase = cards.ATTACKING if state.seats[seat].hand_size > 1 else cards.SHOWDOWN


@routine
def duel(state: State, seat: int, card: int) -> None:
    if state.tracking and state.rounds == 1:
        state.first_ranks[seat] |= kinds_in(state.seats[seat].hand)
    state.seats[seat].duel_card = card
    state.seats[seat].has_chosen = True
    state.decider = 1 - seat
    if not state.seats[1 - seat].has_chosen:
        return
    first, second = state.seats[0].duel_card, state.seats[1].duel_card
    discard(state, cards.DUEL, 0, first)
    discard(state, cards.DUEL, 1, second)
    if first != second:
        state.duel_winner = int(second > first)
        log_happening(state, cards.DUEL_WON, state.duel_winner, NO_CARD, EVERYONE)
        give_attack_to(state, state.duel_winner)
        return
    log_happening(state, cards.DUEL_TIED, NO_TARGET, NO_CARD, EVERYONE)
    open_duel(state)
    if state.seats[0].hand_size == 1:
        state.phase = cards.SHOWDOWN


@routine
def attack(state: State, seat: int, lowest: int, count: int, step: int) -> None:
    """`count` cards from `lowest` up, `step` ranks apart."""
    state.turns += 1
    state.attack_card = lowest + (count - 1) * step
    state.attack_left = count
    state.attack_step = step
    for answered in range(count):
        discard(state, cards.ATTACK, seat, state.attack_card - answered * step)
    state.decider = 1 - seat
    state.phase = cards.ANSWERING


@routine
def answer(state: State, seat: int, action: int, card: int) -> None:
    discard(state, action, seat, card)
    if action == cards.SACRIFICE:
        state.breached = True
        state.seats[seat].floor = card
        if state.rules.must_defend:
            state.seats[seat].ceiling = min(state.seats[seat].ceiling, state.attack_card - 1)
    state.attack_card -= state.attack_step
    state.attack_left -= 1
    if state.attack_left == 0:
        give_attack_to(state, 1 - seat if state.breached else seat)
        state.attack_card = NO_CARD
        state.attack_step = 0
        state.breached = False


@routine
def apply(state: State, move: int) -> None:
    seat = state.decider
    action, card, _, count = move_parts(move)
    if state.phase == cards.EXCHANGING:
        if action == cards.SET_ASIDE:
            set_aside(state, seat, card)
        if action == cards.STOP or exchange_left(state, seat) == 0:
            finish_exchange(state, seat)
    elif state.phase == cards.DUELLING:
        duel(state, seat, card)
    elif state.phase == cards.ATTACKING:
        attack(state, seat, card, count, int(action == cards.RUN))
    else:
        answer(state, seat, action, card)
    if state.phase == cards.SHOWDOWN:
        end_round(state)
