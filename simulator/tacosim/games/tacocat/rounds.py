"""A round's deal and its showdown, and the pawn's way along the board."""

from tacosim.compiler.intrinsics import clear, scramble
from tacosim.compiler.routines import routine
from tacosim.engine import pile, streams
from tacosim.engine.counting import HELD, count_dealt, count_use
from tacosim.engine.records import EVERYONE, NO_CARD, NO_TARGET, NOBODY, State
from tacosim.engine.story import note, note_standings
from tacosim.games.tacocat import cards
from tacosim.games.tacocat.cards import KINDS, RANK1, RANK12
from tacosim.games.tacocat.state import ARROW_WINS, DUEL_WINS, DUELS, MAX_ROUNDS, ROUNDS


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
    state.phase = cards.EXCHANGING if state.rules.exchange else cards.DUELLING
    state.decider = state.arrow if state.rules.exchange and state.arrow != NO_TARGET else 0


@routine
def deal_round(state: State) -> None:
    """Each round has its own stream, so two arms of a study meet the same deals however they play."""
    state.rounds += 1
    clear_round(state)
    streams.start(state.shuffling, scramble(state.deal_key, streams.SHUFFLING), state.rounds)
    for rank in range(RANK1, KINDS):
        pile.add_to_pile(state, rank, state.rules.deck[rank])
    hand_size = int(state.boards[0].hand_size[state.pawn])
    pile.lay_out_hands(state, hand_size, state.treatment.card if state.rounds == 1 else NO_CARD, state.deal_key)
    log_happening(state, cards.BEGIN, state.arrow, NO_CARD, EVERYONE)
    for seat in range(2):
        for place in range(hand_size):
            card = state.pile[state.pile_size + seat * hand_size + place]
            gain(state, seat, card)
            if state.rounds == 1:
                count_dealt(state, seat, card)
            log_happening(state, cards.DEAL, seat, card, 1 << seat)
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
    log_happening(state, cards.SHOW, 0, first, EVERYONE)
    log_happening(state, cards.SHOW, 1, second, EVERYONE)
    winner = int(state.arrow) if first == second else int(second < first)
    if state.rounds == state.first_round:
        state.first_round_winner = winner
        state.first_shown[0], state.first_shown[1] = first, second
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
        log_happening(state, cards.ROUND_TIED, NO_TARGET, NO_CARD, EVERYONE)
    else:
        state.scores[winner] += 1
        move_pawn(state, winner)
        log_happening(state, cards.ROUND_WON, winner, NO_CARD, EVERYONE)
        if state.one_round or not 0 <= state.pawn < state.rules.spaces:
            state.winner = winner
    if state.tracking:
        note_standings(state)
    if state.winner != NOBODY or state.one_round or state.rounds >= MAX_ROUNDS:
        state.decider = NOBODY
        state.phase = cards.GAME_OVER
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
