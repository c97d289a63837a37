"""The moves open at each decision."""

from typing import Any

from tacosim.compiler.routines import routine
from tacosim.engine.listing import kinds_in, offer, offer_kinds
from tacosim.engine.records import NO_CARD, NO_TARGET, Record, State, move_code
from tacosim.games.tacocat import cards
from tacosim.games.tacocat.cards import KINDS, RANK1
from tacosim.games.tacocat.rounds import lowest_card

SHORTEST_RUN = 3


@routine
def list_jumbo_attacks(player: Record, moves: Any, count: int) -> int:
    most = player.hand_size - 1
    streak = 0
    for rank in range(RANK1, KINDS):
        for copies in range(2, min(player.hand[rank], most) + 1):
            moves[count] = move_code(cards.ATTACK, rank, NO_TARGET, copies)
            count += 1
        streak = (streak + 1) * int(player.hand[rank] > 0)
        for length in range(SHORTEST_RUN, min(streak, most) + 1):
            moves[count] = move_code(cards.RUN, rank - length + 1, NO_TARGET, length)
            count += 1
    return count


@routine
def list_moves(state: State, moves: Any) -> int:
    player = state.seats[state.decider]
    held = kinds_in(player.hand)
    if state.phase == cards.EXCHANGING:
        count = offer_kinds(moves, 0, cards.SET_ASIDE, held, KINDS, NO_TARGET)
        moves[count] = move_code(cards.STOP, NO_CARD, NO_TARGET, 0)
        return count + 1
    if state.phase == cards.DUELLING:
        return offer_kinds(moves, 0, cards.DUEL, held, KINDS, NO_TARGET)
    if state.phase == cards.ATTACKING:
        count = offer_kinds(moves, 0, cards.ATTACK, held, KINDS, NO_TARGET)
        return list_jumbo_attacks(player, moves, count) if state.rules.jumbo_attacks else count
    attack, lowest = state.attack_card, lowest_card(state, state.decider)
    defences = held >> attack << attack
    may_sacrifice = (lowest < attack) & ((defences == 0) | (not state.rules.must_defend))
    count = offer_kinds(moves, 0, cards.DEFEND, defences, KINDS, NO_TARGET)
    return offer(moves, count, cards.SACRIFICE, lowest, NO_TARGET, may_sacrifice)
