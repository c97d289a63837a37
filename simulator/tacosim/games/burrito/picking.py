"""Which cards a new card's MOVE step moves: at random, the best, the worst, or by a player's choice."""

from tacosim.compiler.bits import lowest_bit, without_lowest_bit
from tacosim.compiler.intrinsics import clear
from tacosim.compiler.routines import routine
from tacosim.engine.records import NO_CARD, NO_TARGET, UNKNOWN, Record, State
from tacosim.engine.streams import below
from tacosim.games.burrito import cards, program
from tacosim.games.burrito.cards import IN_HAND, IN_MEAL, IN_PILE, IN_TRASH
from tacosim.games.burrito.draws import HAND_CARDS, put_in_pile, take_from_pile
from tacosim.games.burrito.formulas import copies_at, kinds_at
from tacosim.games.burrito.hands import look_at
from tacosim.games.burrito.memory import remember_going_into_pile
from tacosim.games.burrito.moving import move_card
from tacosim.games.burrito.table import ask, log_happening, may_look


@routine
def step_under_way(state: State) -> Record:
    return state.rules._book.steps[state.act.place - 1]


@routine
def actor_of(state: State, step: Record) -> int:
    return state.act.me if step.actor == program.ME else state.act.them


@routine
def movable_kinds(state: State, step: Record) -> int:
    kinds = 1 << state.blow.card if step.kinds == program.THAT_KIND else int(step.kinds)
    return kinds & (state.rules._meal_cards if step.to_zone == IN_MEAL else HAND_CARDS)


@routine
def kinds_to_pick(state: State, step: Record) -> int:
    return movable_kinds(state, step) & kinds_at(state, step.zone, state.act.source)


@routine
def is_blind(state: State, step: Record) -> bool:
    """True if the card is any of a hidden meal's. A step can name only kinds that lie face up."""
    if step.zone != IN_MEAL or step.kinds != cards.ANY_KIND or state.rules.meals == cards.OPEN:
        return False
    return step.pick != program.CHOSEN or not may_look(state, actor_of(state, step), state.act.source)


@routine
def begin_moving(state: State, step: Record, source: int, receiver: int, amount: int) -> None:
    act, actor = state.act, actor_of(state, step)
    act.source, act.receiver = source, receiver
    act.cards_left = 0 if step.zone == step.to_zone and source == receiver else max(amount, 0)
    if act.cards_left and step.zone == IN_HAND and step.pick == program.CHOSEN and source != actor:
        look_at(state, IN_HAND, actor, source)
    for _ in range(step.count if act.cards_left else 0):
        card = take_from_pile(state, movable_kinds(state, step))
        if card == NO_CARD:
            break
        state.flipped[card] += 1
        state.flip_count += 1
        if step.pick == program.CHOSEN:
            log_happening(state, cards.SEE, actor, card, NO_TARGET, 1 << actor)


@routine
def put_the_rest_back(state: State) -> None:
    step = step_under_way(state)
    if state.recording and step.pick == program.CHOSEN:
        remember_going_into_pile(state, state.flipped, 1 << actor_of(state, step))
    for card in range(state.rules.kinds):
        for _ in range(state.flipped[card]):
            put_in_pile(state, card)
    clear(state.flipped)
    state.flip_count = 0


@routine
def extreme_kinds(state: State, kinds: int, sign: int) -> int:
    """Keep the kinds with the most printed points, or with a sign of -1 the fewest."""
    best, found = -program.LARGEST_NUMBER, 0
    while kinds:
        card, kinds = lowest_bit(kinds), without_lowest_bit(kinds)
        points = sign * int(state.rules.points[card])
        found = (0 if points > best else found) | int(points >= best) << card
        best = max(best, points)
    return found


@routine
def random_card(state: State, zone: int, seat: int, kinds: int) -> int:
    total, left = 0, kinds
    while left:
        total += copies_at(state, zone, seat, lowest_bit(left))
        left = without_lowest_bit(left)
    passed_over = below(state.luck, total)
    while passed_over >= copies_at(state, zone, seat, lowest_bit(kinds)):
        passed_over -= copies_at(state, zone, seat, lowest_bit(kinds))
        kinds = without_lowest_bit(kinds)
    return lowest_bit(kinds)


@routine
def phase_of_picking(step: Record) -> int:
    return cards.SPOILING if step.zone == IN_MEAL and step.to_zone == IN_TRASH else cards.PICKING


@routine
def next_card(state: State, step: Record) -> int:
    """NO_CARD if there is none, or if the actor is now asked."""
    if step.zone == IN_PILE and step.count == 0:
        return take_from_pile(state, movable_kinds(state, step))
    kinds = kinds_to_pick(state, step)
    if kinds == 0:
        return NO_CARD
    if step.pick == program.CHOSEN:
        ask(state, actor_of(state, step), phase_of_picking(step))
        return NO_CARD
    if is_blind(state, step):
        return UNKNOWN
    if step.pick != program.AT_RANDOM:
        kinds = extreme_kinds(state, kinds, 1 if step.pick == program.BEST else -1)
    return random_card(state, step.zone, state.act.source, kinds)


@routine
def move_next_card(state: State) -> None:
    step = step_under_way(state)
    card = next_card(state, step)
    if card != NO_CARD:
        state.act.cards_left -= 1
        move_card(state, step, card, actor_of(state, step), 0)
    elif state.phase == cards.ACTING:
        state.act.cards_left = 0


@routine
def move_chosen_card(state: State, card: int) -> None:
    state.act.cards_left -= 1
    move_card(state, step_under_way(state), card, state.decider, int(card != UNKNOWN) << state.decider)
