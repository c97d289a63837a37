"""A whole game that agrees with one player's view, with the unseen cards placed at random."""

from tacosim.compiler.intrinsics import copy
from tacosim.compiler.routines import routine
from tacosim.engine import pile, streams
from tacosim.engine.records import NO_CARD, NO_TARGET, NOBODY, Record, State, View
from tacosim.games.tacocat.cards import EXCHANGING, KINDS, RANK1
from tacosim.games.tacocat.helpers import unseen
from tacosim.games.tacocat.rounds import clear_round, gain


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
        pile.add_to_pile(state, rank, unseen(view, rank))
    opponent.exchanged = view.opponent_exchanged
    opponent.floor, opponent.ceiling = view.opponent_floor, view.opponent_ceiling
    opponent.has_chosen = view.phase == EXCHANGING and view.arrow == 1
    possible_ranks = (2 << int(opponent.ceiling)) - (1 << int(opponent.floor))
    for _ in range(view.opponent_hand_size):
        gain(state, 1, pile.draw_among(state, possible_ranks))


@routine
def cards_held(state: State, seat: int, card: int) -> int:
    return int(state.seats[seat].hand[card])
