"""The moves open at each decision. Targets count from the decider."""

from typing import Any

from tacosim.compiler.bits import lowest_bit, without_lowest_bit
from tacosim.compiler.routines import rare_routine, routine
from tacosim.engine.listing import kinds_below, kinds_in, offer, offer_kinds, offer_targets
from tacosim.engine.records import NO_CARD, NO_TARGET, UNKNOWN, State, move_code, move_parts
from tacosim.games.burrito import cards
from tacosim.games.burrito.cards import CRAFTY_CROW, DISCARD, FOOD_FIGHT, ORDER_ENVY, PLAY, TRASH_PANDA
from tacosim.games.burrito.picking import is_blind, kinds_to_pick, step_under_way
from tacosim.games.burrito.seats import goes_in_meals, seat_after, seats_from, steps_between
from tacosim.games.burrito.table import cards_to_play_out, in_endgame, is_protected, may_look
from tacosim.limits import SEATS


@routine
def write_on_each(moves: Any, place: int, card: int, first_target: int) -> None:
    for steps in range(SEATS):
        moves[place + steps] = move_code(PLAY, card, first_target + steps, 1)


@routine
def list_new_cards(state: State, moves: Any, count: int) -> int:
    left = state.held[state.decider] >> cards.KINDS
    while left:
        card, left = cards.KINDS + lowest_bit(left), without_lowest_bit(left)
        traits = state.rules.traits[card]
        is_aimed = traits.is_meal_card | traits.has_victim
        write_on_each(moves, count, card, int(traits.has_victim) if is_aimed else NO_TARGET)
        count += is_aimed * (state.players - 1 - traits.has_victim) + traits.is_playable
        count = offer(moves, count, DISCARD, card, NO_TARGET, True)
    return count


@routine
def is_barred(state: State, card: int, steps: int) -> bool:
    """True if a house rule or a protecting card rules this play out."""
    rules, seat = state.rules, state.decider
    if rules.traits[card].not_as_last_card and in_endgame(state) and cards_to_play_out(state, seat) == 1:
        return True
    if card in (CRAFTY_CROW, ORDER_ENVY):
        return is_protected(state, seat_after(state, seat, steps), card)
    return goes_in_meals(rules, card) and 0 < rules.meal_limit <= state.seats[seat_after(state, seat, steps)].meal_size


@routine
def may_be_barred(state: State) -> bool:
    """A quick test, which spares most turns a look at each move."""
    can_aim = state.held[state.decider] & (1 << CRAFTY_CROW | 1 << ORDER_ENVY)
    return can_aim != 0 or state.rules.meal_limit > 0 or cards_to_play_out(state, state.decider) == 1


@rare_routine
def drop_barred_plays(state: State, moves: Any, count: int) -> int:
    kept = 0
    for index in range(count):
        action, card, steps, _ = move_parts(int(moves[index]))
        moves[kept] = moves[index]
        kept += int(action != PLAY or not is_barred(state, card, steps))
    return kept


@routine
def crows_targets(state: State) -> int:
    """A bit for each seat with a meal. The decider's own counts only for the Crow that swaps."""
    fed = 0
    for seat in range(state.players):
        fed |= int(state.seats[seat].meal_size > 0) << seat
    return seats_from(state, state.decider, fed) & ~int(not state.rules.crow_swaps)


@routine
def list_plays(state: State, moves: Any) -> int:
    seat, players = state.decider, state.players
    held = state.held[seat]
    barred = 0 if state.seats[seat].panda_retakes else state.trash[TRASH_PANDA]
    can_salvage = int(state.trash_size > barred)
    count = offer_targets(moves, 0, PLAY, CRAFTY_CROW, crows_targets(state) * (held >> CRAFTY_CROW & 1))
    for card in range(cards.MEAL_KINDS):
        write_on_each(moves, count + players * kinds_below(held, card), card, 0)
    count += players * kinds_below(held, cards.MEAL_KINDS)
    write_on_each(moves, count, ORDER_ENVY, 1)
    count += (players - 1) * (held >> ORDER_ENVY & 1)
    count = offer(moves, count, PLAY, TRASH_PANDA, NO_TARGET, held >> TRASH_PANDA & can_salvage)
    count = offer(moves, count, PLAY, FOOD_FIGHT, NO_TARGET, held >> FOOD_FIGHT & 1)
    count = offer_kinds(moves, count, DISCARD, held, cards.HEALTH_INSPECTOR, NO_TARGET)
    if held >> cards.KINDS:
        count = list_new_cards(state, moves, count)
    return drop_barred_plays(state, moves, count) if state.rules._bars_plays and may_be_barred(state) else count


@routine
def time_forced_card(state: State, moves: Any, count: int) -> int:
    """The timing study holds the forced card back, and once the pile is small enough serves it to its own player."""
    player, kept = state.seats[state.decider], state.treatment.card
    if player.hand[kept] == 0:
        state.is_holding = False
    elif state.pile_size <= state.treatment.hold_until:
        state.is_holding, state.served_on = False, player.points
        if not is_barred(state, kept, 0):
            return offer(moves, 0, PLAY, kept, 0, True)
    elif player.hand[kept] == 1 and player.hand_size > 1:
        others = 0
        for index in range(count):
            moves[others] = moves[index]
            others += int(move_parts(int(moves[index]))[1] != kept)
        return others
    return count


@routine
def offer_each(moves: Any, action: int, kinds: int, target: int) -> int:
    if kinds >> cards.KINDS:
        return offer_kinds(moves, 0, action, kinds, cards.ALL_KINDS, target)
    return offer_kinds(moves, 0, action, kinds, cards.KINDS, target)


@routine
def list_meal_cards(state: State, moves: Any, action: int, owner: int) -> int:
    """What a Crow can take from a meal: any kind in it, or one card blind."""
    player = state.seats[owner]
    target = steps_between(state, state.decider, owner)
    if not may_look(state, state.decider, owner):
        return offer(moves, 0, action, UNKNOWN, target, player.meal_size > 0)
    return offer_each(moves, action, kinds_in(player.meal), target)


@rare_routine
def list_answers(state: State, moves: Any) -> int:
    """What a new card asks for. Each move has a card and a target that a script can look up."""
    act, step = state.act, step_under_way(state)
    if state.phase == cards.REACTING:
        return offer(moves, offer(moves, 0, cards.DECLINE, act.card, 0, True), cards.REACT, act.card, 0, True)
    if state.phase == cards.CHOOSING:
        for option in range(step.count):
            moves[option] = move_code(cards.OPTION, act.card, 0, step.first_option + option)
        return int(step.count)
    is_for_me = step.to_zone <= cards.IN_MEAL and act.receiver == state.decider
    action = cards.SPOIL if state.phase == cards.SPOILING else cards.TAKE if is_for_me else cards.SEND
    target = steps_between(state, state.decider, act.source) if step.zone <= cards.IN_MEAL else 0
    if is_blind(state, step):
        return offer(moves, 0, action, UNKNOWN, target, True)
    return offer_each(moves, action, kinds_to_pick(state, step), target)


@routine
def list_moves(state: State, moves: Any) -> int:
    phase, seat = state.phase, state.decider
    count = 0
    if phase == cards.TURN:
        count = list_plays(state, moves)
        if state.is_holding and seat == state.treatment.seat:
            count = time_forced_card(state, moves, count)
    elif phase == cards.BLOCKING:
        count = offer(moves, count, cards.PASS, NO_CARD, NO_TARGET, True)
        count = offer(moves, count, cards.BLOCK, cards.NO_BUENO, NO_TARGET, True)
    elif phase == cards.SALVAGING:
        barred = int(state.seats[seat].panda_retakes == 0) << TRASH_PANDA
        count = offer_each(moves, cards.SALVAGE, kinds_in(state.trash) & ~barred, NO_TARGET)
    elif phase == cards.CLAIMING:
        count = offer_each(moves, cards.CLAIM, kinds_in(state.flipped), NO_TARGET)
    elif phase == cards.LIFTING:
        count = list_meal_cards(state, moves, cards.LIFT, state.pending_target)
    elif phase >= cards.SPOILING:
        count = list_answers(state, moves)
    elif phase == cards.GIVING:
        for target in range(state.players):
            is_other = seat_after(state, seat, target) != state.pending_target
            count = offer(moves, count, cards.GIVE, NO_CARD, target, is_other)
    elif phase == cards.SENDING_BACK:
        count = list_meal_cards(state, moves, cards.SEND_BACK, state.receiver)
        count = offer(moves, count, cards.KEEP, NO_CARD, NO_TARGET, True)
    else:
        for target in range(state.players):
            count = offer(moves, count, cards.INSPECT, cards.HEALTH_INSPECTOR, target, True)
    return count
