"""Carrying out new cards' steps. A step never makes another card act, so one record holds how far they have got."""

from tacosim.compiler.bits import lowest_bit, without_lowest_bit
from tacosim.compiler.routines import routine
from tacosim.engine import streams
from tacosim.engine.counting import PLAYED, count_use
from tacosim.engine.records import EVERYONE, NO_CARD, NO_TARGET, Record, State
from tacosim.games.burrito import cards, program
from tacosim.games.burrito.table import trash_inspected_meal
from tacosim.games.burrito.formulas import NO_CHANGE, evaluate, seats_of
from tacosim.games.burrito.hands import exchange, look_at, pass_round
from tacosim.games.burrito.picking import (
    actor_of,
    begin_moving,
    move_chosen_card,
    move_next_card,
    put_the_rest_back,
    step_under_way,
)
from tacosim.games.burrito.scoring import abandon_game, settle_scores
from tacosim.games.burrito.seats import goes_in_meals, seat_in_turn, steps_between
from tacosim.games.burrito.table import (
    announce,
    ask,
    give_up,
    log_happening,
    note_last_card,
    open_play,
    throw_away,
)

MOST_SKIPS = 9999
NO_ANSWER = -1


@routine
def end_moment(state: State) -> None:
    act, blow = state.act, state.blow
    state.phase = cards.PLAY_OVER
    if act.moment == program.EACH_TURN:
        state.phase = cards.DRAWING
    elif act.moment == program.WHEN_DRAWN:
        open_play(state)
    elif act.moment == program.AFTER or act.is_cancelled:
        blow.card = NO_CARD
    elif act.moment == program.BEFORE and blow.card == cards.HEALTH_INSPECTOR:
        trash_inspected_meal(state, blow.by, blow.at)
    elif act.moment == program.BEFORE:
        state.phase = cards.STANDING


@routine
def start_next_card(state: State) -> None:
    """Every copy in a meal acts at a turn's start, and one copy reacts: from the meal if it is a meal card."""
    act = state.act
    card, act.unfired = lowest_bit(act.unfired), without_lowest_bit(act.unfired)
    player, act.repeats = state.seats[act.me], 1
    if act.moment == program.EACH_TURN:
        act.repeats = player.meal[card]
    elif act.moment >= program.BEFORE:
        act.repeats = min(1, player.meal[card] if goes_in_meals(state.rules, card) else player.hand[card])
    if act.repeats:
        act.card, act.place = card, state.rules._book.cards[card].starts[act.moment]


@routine
def show_card(state: State) -> None:
    """One that reacts from a hand is spent."""
    act = state.act
    if act.moment < program.BEFORE or goes_in_meals(state.rules, act.card):
        announce(state, cards.ACTS, act.me, act.card, NO_TARGET, EVERYONE)
        return
    give_up(state, act.me, act.card, False)
    throw_away(state, act.card, 1)
    count_use(state, act.me, act.card, PLAYED, 1)
    state.actions_played[act.me] |= 1 << act.card
    announce(state, cards.REACT, act.me, act.card, NO_TARGET, EVERYONE)
    if step_under_way(state).is_optional:
        note_last_card(state, act.me, act.card, False)


@routine
def take_next_seat(state: State, step: Record) -> None:
    act = state.act
    if act.waiting == 0:
        act.them, act.place = act.me, step.jump
        return
    act.them = act.me
    while not act.waiting >> act.them & 1:
        act.them = seat_in_turn(state, act.them, 1)
    act.waiting ^= 1 << act.them


@routine
def steer(state: State, step: Record, seats: int, value: int) -> None:
    """The steps that decide which step comes next."""
    act, op = state.act, step.op
    if op == program.STOP:
        act.repeats -= 1
        if act.moment == program.EACH_TURN:  # a copy that has left the meal meanwhile does not act
            act.repeats = min(act.repeats, int(state.seats[act.me].meal[act.card]))
        act.place = state.rules._book.cards[act.card].starts[act.moment]
        act.card = act.card if act.repeats else NO_CARD
    elif op == program.JUMP or (op == program.UNLESS and value == 0):
        act.place = step.jump
    elif op == program.BEGIN_EACH:
        act.waiting = seats
    elif op == program.NEXT_EACH:
        take_next_seat(state, step)
    elif op == program.CHOOSE:
        ask(state, act.them, cards.CHOOSING)
    elif op == program.OFFER and state.played_out:
        act.place = step.jump
    elif op == program.OFFER:
        ask(state, act.me, cards.REACTING)


@routine
def change_turns(state: State, step: Record, actor: int, turns: int) -> None:
    if step.op == program.GO_NEXT:
        state.next_seat, state.is_turn_promised = actor, True
        log_happening(state, cards.AGAIN, actor, NO_CARD, NO_TARGET, EVERYONE)
    elif step.op == program.MISS:
        for _ in range(min(turns, MOST_SKIPS - state.seats[actor].skips)):
            state.seats[actor].skips += 1
            state.work += 1
            log_happening(state, cards.SKIP, state.act.me, NO_CARD, actor, EVERYONE)
    else:
        state.is_reversed = not state.is_reversed
        if not state.is_turn_promised:
            state.next_seat = seat_in_turn(state, state.current, 1)
        announce(state, cards.REVERSE, actor, state.act.card, NO_TARGET, EVERYONE)


@routine
def take_step(state: State) -> None:
    act, rules = state.act, state.rules
    step = rules._book.steps[act.place]
    act.place += 1
    if step.needs_scores:
        settle_scores(rules, state)
    cast = (int(act.me), int(act.them), int(act.other), int(streams.bits(state.luck)) if step.needs_luck else 0)
    seats, actor = seats_of(rules, state, step.who, cast), actor_of(state, step)
    value = evaluate(rules, state, step.formula, cast, NO_CHANGE) if step.formula else 0
    if step.op <= program.OFFER:
        steer(state, step, seats, value)
    elif step.op == program.SHOW:
        show_card(state)
    elif step.op == program.MOVE:
        begin_moving(state, step, lowest_bit(seats), lowest_bit(seats_of(rules, state, step.to_whom, cast)), value)
    elif step.op == program.LOOK:
        look_at(state, step.zone, actor, lowest_bit(seats))
    elif step.op == program.EXCHANGE:
        exchange(state, step.zone, actor, lowest_bit(seats))
    elif step.op == program.PASS_ON:
        pass_round(state, step.zone, steps_between(state, act.them, lowest_bit(seats)))
    elif step.op != program.CANCEL:
        change_turns(state, step, actor, value)
    elif not act.is_cancelled:
        act.is_cancelled = True
        announce(state, cards.CANCELLED, state.blow.by, state.blow.card, act.me, EVERYONE)


@routine
def run_cards(state: State) -> None:
    """Go on to the moment's end, or to a decision."""
    act = state.act
    while state.phase == cards.ACTING:
        state.work += 1
        if state.work > program.MOST_WORK:
            abandon_game(state)
        elif act.cards_left:
            move_next_card(state)
        elif state.flip_count:
            put_the_rest_back(state)
        elif act.card != NO_CARD:
            take_step(state)
        elif act.unfired and not act.is_cancelled:
            start_next_card(state)
        else:
            end_moment(state)


@routine
def answer_card(state: State, action: int, card: int, option: int) -> None:
    act, step = state.act, step_under_way(state)
    state.phase = cards.ACTING
    if action == cards.OPTION:
        act.place += option - step.first_option
    elif action == cards.DECLINE:
        act.place = step.jump
    elif action != cards.REACT:
        move_chosen_card(state, card)


def carry_on(state: State, action: int, card: int, option: int) -> int:
    """The engine's rare rules: take the answer to a card's question, or NO_ANSWER, and go on with its steps."""
    if action != NO_ANSWER:
        answer_card(state, action, card, option)
    run_cards(state)
    return 0
