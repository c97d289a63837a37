"""The course of a game, the moves that are open, and what a player knows of it."""

from typing import Any

from tacosim.engine import cards, streams
from tacosim.engine.cards import DISCARDED, HELD, PLAYED, count_dealt, count_use, draw, kinds_in, offer, offer_kinds
from tacosim.engine.records import EVERYONE, NO_CARD, NO_TARGET, NOBODY, Record, State, View, move_code, move_parts
from tacosim.engine.story import note, note_standings
from tacosim.games.tacocat.state import (
    ANSWERING,
    ARROW_WINS,
    ATTACK,
    ATTACKING,
    BEGIN,
    DEAL,
    DEFEND,
    DRAW,
    DUEL,
    DUEL_TIED,
    DUEL_WINS,
    DUEL_WON,
    DUELLING,
    DUELS,
    EXCHANGE,
    EXCHANGING,
    GAME_OVER,
    KINDS,
    MAX_ROUNDS,
    RANK1,
    RANK12,
    ROUND_TIED,
    ROUND_WON,
    ROUNDS,
    RUN,
    SACRIFICE,
    SET_ASIDE,
    SHOW,
    SHOWDOWN,
    STAND,
    STOP,
    unseen,
)
from tacosim.jit.build import routine
from tacosim.jit.intrinsics import clear, copy, scramble

# A round's deal and its showdown, and the pawn's way along the board.


@routine
def log_happening(state: State, action: int, seat: int, card: int, witnesses: int) -> None:
    if state.recording:
        note(state, action, seat, card, NO_TARGET, witnesses, state.pawn)


@routine
def gain(state: State, seat: int, card: int) -> None:
    state.seats[seat].hand[card] += 1
    state.seats[seat].hand_size += 1


@routine
def lowest_card(state: State, seat: int) -> int:
    lowest = RANK12
    for rank in range(RANK12, 0, -1):
        lowest = rank if state.seats[seat].hand[rank] else lowest
    return lowest


@routine
def clear_round(state: State) -> None:
    state.pile_size = state.stacked = state.attack_left = state.attack_step = 0
    state.attack_card = NO_CARD
    state.duel_winner = NO_TARGET
    state.breached = False
    state.arrow = state.boards[0].arrow[state.pawn]
    clear(state.discards)
    clear(state.seats)
    for seat in range(2):
        state.seats[seat].floor = RANK1
        state.seats[seat].ceiling = RANK12


@routine
def open_round(state: State) -> None:
    state.phase = EXCHANGING if state.rules.exchange else DUELLING
    state.decider = state.arrow if state.rules.exchange and state.arrow != NO_TARGET else 0


@routine
def deal_round(state: State) -> None:
    """Each round has its own stream, so two arms of a study meet the same deals however they play."""
    state.rounds += 1
    clear_round(state)
    streams.start(state.shuffling, scramble(state.deal_key, streams.SHUFFLING), state.rounds)
    for rank in range(RANK1, KINDS):
        cards.add_to_pile(state, rank, state.rules.deck[rank])
    hand_size = int(state.boards[0].hand_size[state.pawn])
    cards.lay_out_hands(state, hand_size, state.treatment.card if state.rounds == 1 else NO_CARD, state.deal_key)
    log_happening(state, BEGIN, state.arrow, NO_CARD, EVERYONE)
    for seat in range(2):
        for place in range(hand_size):
            card = state.pile[state.pile_size + seat * hand_size + place]
            gain(state, seat, card)
            if state.rounds == 1:
                count_dealt(state, seat, card)
            log_happening(state, DEAL, seat, card, 1 << seat)
    open_round(state)


@routine
def move_pawn(state: State, winner: int) -> None:
    spaces = state.rules.spaces
    if state.rules.tiles:
        state.boards[0].covered[state.pawn] = state.boards[1].covered[spaces - 1 - state.pawn] = True
    step = 2 * winner - 1
    state.pawn += step
    while 0 <= state.pawn < spaces and state.boards[0].covered[state.pawn]:
        state.pawn += step


@routine
def showdown(state: State) -> int:
    """The round's winner, or NO_TARGET for a tie on the centre."""
    first, second = lowest_card(state, 0), lowest_card(state, 1)
    count_use(state, 0, first, HELD, 1)
    count_use(state, 1, second, HELD, 1)
    log_happening(state, SHOW, 0, first, EVERYONE)
    log_happening(state, SHOW, 1, second, EVERYONE)
    winner = int(state.arrow) if first == second else int(second < first)
    if state.rounds == state.first_round:
        state.first_round_winner = winner
    counts = state.space_counts[state.pawn]
    counts[ROUNDS] += 1
    counts[ARROW_WINS] += (winner != NO_TARGET) & (winner == state.arrow)
    counts[DUELS] += state.duel_winner != NO_TARGET
    counts[DUEL_WINS] += (winner != NO_TARGET) & (winner == state.duel_winner)
    return winner


@routine
def end_round(state: State) -> None:
    winner = showdown(state)
    if winner == NO_TARGET:
        log_happening(state, ROUND_TIED, NO_TARGET, NO_CARD, EVERYONE)
    else:
        state.scores[winner] += 1
        move_pawn(state, winner)
        log_happening(state, ROUND_WON, winner, NO_CARD, EVERYONE)
        if state.one_round or not 0 <= state.pawn < state.rules.spaces:
            state.winner = winner
    if state.tracking:
        note_standings(state)
    if state.winner != NOBODY or state.one_round or state.rounds >= MAX_ROUNDS:
        state.decider = NOBODY
        state.phase = GAME_OVER
    else:
        deal_round(state)


@routine
def set_table(state: State, key: int) -> None:
    """Everything but the cards."""
    state.deal_key = key
    state.winner = NOBODY
    state.rounds = state.turns = state.scores[0] = state.scores[1] = 0
    state.first_round = 1
    state.pawn = state.rules.spaces // 2
    clear(state.first_ranks)
    clear(state.space_counts)
    clear(state.boards[0].covered)
    clear(state.boards[1].covered)


@routine
def deal(state: State, key: int) -> None:
    set_table(state, key)
    if state.tracking:
        note_standings(state)
    deal_round(state)


# The decisions of a round: the exchange, the duel and the fights.


@routine
def discard(state: State, action: int, seat: int, card: int) -> None:
    state.seats[seat].hand[card] -= 1
    state.seats[seat].hand_size -= 1
    state.discards[card] += 1
    count_use(state, seat, card, DISCARDED if action == SACRIFICE else PLAYED, 1)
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
                log_happening(state, EXCHANGE, seat, rank, EVERYONE)
        if player.set_aside_count == 0:
            log_happening(state, STAND, seat, NO_CARD, EVERYONE)
    for _ in range(player.set_aside_count):
        card = draw(state)
        gain(state, seat, card)
        log_happening(state, DRAW, seat, card, 1 << seat)
    player.exchanged = player.set_aside_count
    player.set_aside_count = 0
    clear(player.set_aside)


@routine
def open_duel(state: State) -> None:
    state.seats[0].has_chosen = state.seats[1].has_chosen = False
    state.phase = DUELLING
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
    state.phase = ATTACKING if state.seats[seat].hand_size > 1 else SHOWDOWN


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
    discard(state, DUEL, 0, first)
    discard(state, DUEL, 1, second)
    if first != second:
        state.duel_winner = int(second > first)
        log_happening(state, DUEL_WON, state.duel_winner, NO_CARD, EVERYONE)
        give_attack_to(state, state.duel_winner)
        return
    log_happening(state, DUEL_TIED, NO_TARGET, NO_CARD, EVERYONE)
    open_duel(state)
    if state.seats[0].hand_size == 1:
        state.phase = SHOWDOWN


@routine
def attack(state: State, seat: int, lowest: int, count: int, step: int) -> None:
    """`count` cards from `lowest` up, `step` ranks apart."""
    state.turns += 1
    state.attack_card = lowest + (count - 1) * step
    state.attack_left = count
    state.attack_step = step
    for answered in range(count):
        discard(state, ATTACK, seat, state.attack_card - answered * step)
    state.decider = 1 - seat
    state.phase = ANSWERING


@routine
def answer(state: State, seat: int, action: int, card: int) -> None:
    discard(state, action, seat, card)
    if action == SACRIFICE:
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
    if state.phase == EXCHANGING:
        if action == SET_ASIDE:
            set_aside(state, seat, card)
        if action == STOP or exchange_left(state, seat) == 0:
            finish_exchange(state, seat)
    elif state.phase == DUELLING:
        duel(state, seat, card)
    elif state.phase == ATTACKING:
        attack(state, seat, card, count, int(action == RUN))
    else:
        answer(state, seat, action, card)
    if state.phase == SHOWDOWN:
        end_round(state)


# The moves open at each decision.

SHORTEST_RUN = 3


@routine
def list_jumbo_attacks(player: Record, moves: Any, count: int) -> int:
    most = player.hand_size - 1
    streak = 0
    for rank in range(RANK1, KINDS):
        for copies in range(2, min(player.hand[rank], most) + 1):
            moves[count] = move_code(ATTACK, rank, NO_TARGET, copies)
            count += 1
        streak = (streak + 1) * int(player.hand[rank] > 0)
        for length in range(SHORTEST_RUN, min(streak, most) + 1):
            moves[count] = move_code(RUN, rank - length + 1, NO_TARGET, length)
            count += 1
    return count


@routine
def list_moves(state: State, moves: Any) -> int:
    player = state.seats[state.decider]
    held = kinds_in(player.hand)
    if state.phase == EXCHANGING:
        count = offer_kinds(moves, 0, SET_ASIDE, held, KINDS, NO_TARGET)
        moves[count] = move_code(STOP, NO_CARD, NO_TARGET, 0)
        return count + 1
    if state.phase == DUELLING:
        return offer_kinds(moves, 0, DUEL, held, KINDS, NO_TARGET)
    if state.phase == ATTACKING:
        count = offer_kinds(moves, 0, ATTACK, held, KINDS, NO_TARGET)
        return list_jumbo_attacks(player, moves, count) if state.rules.jumbo_attacks else count
    attack, lowest = state.attack_card, lowest_card(state, state.decider)
    defences = held >> attack << attack
    may_sacrifice = (lowest < attack) & ((defences == 0) | (not state.rules.must_defend))
    count = offer_kinds(moves, 0, DEFEND, defences, KINDS, NO_TARGET)
    return offer(moves, count, SACRIFICE, lowest, NO_TARGET, may_sacrifice)


# What a player knows for certain, with the board turned so that the player's goal is at its start.


@routine
def observe(state: State, viewer: int, view: View) -> None:
    me, opponent = state.seats[viewer], state.seats[1 - viewer]
    view.players = 2
    view.phase = state.phase
    view.round_number = state.rounds
    view.pawn = state.rules.spaces - 1 - state.pawn if viewer else state.pawn
    view.arrow = NO_TARGET if state.arrow == NO_TARGET else state.arrow ^ viewer
    view.pile_size = state.pile_size
    view.hand_size = me.hand_size
    view.exchange_left = exchange_left(state, viewer) if state.phase == EXCHANGING else 0
    # Cards set aside still count, or the size would give away a choice made in secret.
    view.opponent_hand_size = opponent.hand_size + opponent.set_aside_count
    view.opponent_exchanged = opponent.exchanged
    view.opponent_floor = opponent.floor
    view.opponent_ceiling = opponent.ceiling
    view.attack_card = state.attack_card
    view.attack_left = state.attack_left
    view.attack_step = state.attack_step
    view.breached = state.breached
    view.rounds_won[0] = state.scores[viewer]
    view.rounds_won[1] = state.scores[1 - viewer]
    copy(view.hand, me.hand)
    copy(view.set_aside, me.set_aside)
    copy(view.discards, state.discards)
    copy(view.board, state.boards[viewer])
    copy(view.rules, state.rules)


# A whole game that agrees with one player's view, with the unseen cards placed at random.


@routine
def turn_board(state: State) -> None:
    """Make the board as seat 1 sees it."""
    first, second = state.boards[0], state.boards[1]
    for space in range(state.rules.spaces):
        opposite = state.rules.spaces - 1 - space
        second.hand_size[opposite] = first.hand_size[space]
        second.covered[opposite] = first.covered[space]
        second.arrow[opposite] = NO_TARGET if first.arrow[space] == NO_TARGET else 1 - first.arrow[space]


@routine
def restore_board(view: View, state: State) -> None:
    copy(state.rules, view.rules)
    copy(state.boards[0], view.board)
    turn_board(state)
    state.players = 2
    state.rounds = state.first_round = view.round_number
    state.pawn = view.pawn
    state.scores[0], state.scores[1] = view.rounds_won[0], view.rounds_won[1]


@routine
def take_notes(state: State, viewer: int, notes: Record) -> None:
    me = state.seats[viewer]
    notes.floor, notes.ceiling, notes.exchanged = me.floor, me.ceiling, me.exchanged


@routine
def sample_world(view: View, notes: Record, state: State, key: int) -> None:
    """The opponent has yet to choose, where the two choose at once."""
    state.deal_key = key
    state.winner = NOBODY
    state.treatment.card = NO_CARD
    streams.start(state.shuffling, key, streams.SHUFFLING)
    restore_board(view, state)
    clear_round(state)
    state.decider = 0
    state.phase = view.phase
    state.attack_card = view.attack_card
    state.attack_left = view.attack_left
    state.attack_step = view.attack_step
    state.breached = view.breached
    me, opponent = state.seats[0], state.seats[1]
    copy(state.discards, view.discards)
    copy(me.hand, view.hand)
    copy(me.set_aside, view.set_aside)
    me.hand_size = view.hand_size
    me.floor, me.ceiling, me.exchanged = notes.floor, notes.ceiling, notes.exchanged
    for rank in range(RANK1, KINDS):
        me.set_aside_count += view.set_aside[rank]
        cards.add_to_pile(state, rank, unseen(view, rank))
    opponent.exchanged = view.opponent_exchanged
    opponent.floor, opponent.ceiling = view.opponent_floor, view.opponent_ceiling
    opponent.has_chosen = view.phase == EXCHANGING and view.arrow == 1
    possible_ranks = (2 << int(opponent.ceiling)) - (1 << int(opponent.floor))
    for _ in range(view.opponent_hand_size):
        gain(state, 1, cards.draw_among(state, possible_ranks))


@routine
def cards_held(state: State, seat: int, card: int) -> int:
    return int(state.seats[seat].hand[card])
