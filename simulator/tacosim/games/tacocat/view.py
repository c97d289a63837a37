"""What a player knows for certain, with the board turned so that the player's goal is at its start."""

from tacosim.compiler.intrinsics import copy
from tacosim.compiler.routines import routine
from tacosim.engine.records import NO_TARGET, State, View
from tacosim.games.tacocat.cards import EXCHANGING
from tacosim.games.tacocat.engine import exchange_left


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
