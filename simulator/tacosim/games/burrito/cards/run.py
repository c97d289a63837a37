"""Carrying out new cards' steps."""

from tacosim.engine import streams
from tacosim.engine.cards import PLAYED, count_use
from tacosim.engine.records import EVERYONE, NO_CARD, NO_TARGET, UNKNOWN, Record, State, is_read
from tacosim.engine.streams import below
from tacosim.games.burrito import codes
from tacosim.games.burrito.cards import program
from tacosim.games.burrito.cards.formulas import (
    NO_CHANGE,
    SCORE_HANDS,
    abandon_game,
    copies_at,
    do_scoring_task,
    evaluate,
    kinds_at,
    seats_of,
    settle_scores,
)
from tacosim.games.burrito.codes import IN_HAND, IN_MEAL, IN_PILE, IN_TRASH
from tacosim.games.burrito.state import EVERY_SEAT
from tacosim.games.burrito.table import (
    HAND_CARDS,
    announce,
    ask,
    exchange,
    gain,
    give_up,
    goes_in_meals,
    is_face_down,
    lift,
    log_happening,
    look_at,
    lose,
    may_look,
    note_last_card,
    open_play,
    pass_round,
    put_in_pile,
    remember_going_into_pile,
    seat_in_turn,
    serve,
    steps_between,
    take_from_pile,
    throw_away,
    trash_inspected_meal,
)
from tacosim.jit.bits import lowest_bit, without_lowest_bit
from tacosim.jit.build import rare_routine, routine
from tacosim.jit.intrinsics import clear

# The one way in which a new card moves a card, which also tells those who see it go.


@routine
def take_out(state: State, zone: int, seat: int, card: int, actor: int) -> tuple[int, int, int]:
    """The card, who has seen it, and who counts as having played it. One from the pile has left it already."""
    if zone == IN_HAND:
        lose(state, seat, card)
        return card, 1 << seat, seat
    if zone == IN_MEAL:
        lift(state, seat, card, below(state.luck, state.seats[seat].meal_size) if card == UNKNOWN else 0)
        card, state.lifted.card = int(state.lifted.card), NO_CARD
        return card, int(state.lifted.seen), int(state.lifted.played_by)
    if zone == IN_TRASH:
        throw_away(state, card, -1)
        return card, EVERYONE, actor
    if state.flip_count:
        state.flipped[card] -= 1
        state.flip_count -= 1
    return card, 0, actor


@routine
def put_in(state: State, zone: int, seat: int, card: int, seen: int, played_by: int) -> int:
    """Returns who has seen it now."""
    if zone == IN_HAND:
        gain(state, seat, card)
        return seen | 1 << seat
    if zone == IN_MEAL:
        serve(state, seat, card, played_by, seen)
        return seen | int(may_look(state, seat, seat)) << seat if is_face_down(state, card) else EVERYONE
    if zone == IN_TRASH:
        throw_away(state, card, 1)
        return EVERYONE
    put_in_pile(state, card)
    return seen


@routine
def update_known_hands(state: State, step: Record, card: int, witnesses: int) -> None:
    """To those who do not see it, a card that leaves a hand could be any that they knew to be there."""
    known, source, receiver = state.known, state.act.source, state.act.receiver
    for viewer in range(state.players):
        sees = witnesses >> viewer & 1
        for kind in range(state.rules.kinds if step.zone == IN_HAND else 0):
            known[source, viewer, kind] -= known[source, viewer, kind] > 0 and (kind == card or not sees)
        known[receiver, viewer, card] += sees and step.to_zone == IN_HAND


@routine
def tell_of_move(state: State, step: Record, card: int, actor: int, witnesses: int) -> None:
    zone, to_zone, source, receiver = step.zone, step.to_zone, state.act.source, state.act.receiver
    if zone == IN_PILE and to_zone == IN_HAND and witnesses == 1 << receiver:
        log_happening(state, codes.DRAW, receiver, card, NO_TARGET, witnesses)
        return
    action, seat, target = codes.MOVED + codes.ZONE_COUNT * zone + to_zone, source, receiver
    if zone == IN_HAND and to_zone == IN_HAND and actor == receiver:
        action, seat, target = codes.STEAL, receiver, source
    elif zone == IN_HAND and to_zone == IN_TRASH:
        action, target = codes.DROP, NO_TARGET
    elif zone == IN_MEAL and to_zone == IN_TRASH:
        action, seat, target = codes.SPOIL, actor, source
    announce(state, action, seat, card, target, witnesses)


@rare_routine
def move_card(state: State, step: Record, card: int, actor: int, seen_by: int) -> None:
    """Move a card between a step's places. An UNKNOWN one is any of a meal's."""
    card, seen, played_by = take_out(state, step.zone, state.act.source, card, actor)
    witnesses = put_in(state, step.to_zone, state.act.receiver, card, seen | seen_by, played_by)
    if is_read(state.unread, EVERY_SEAT):
        update_known_hands(state, step, card, witnesses)
    tell_of_move(state, step, card, actor, witnesses)


# Which cards a new card's MOVE step moves: at random, the best, the worst, or by a player's choice.


@routine
def step_under_way(state: State) -> Record:
    return state.rules._book.steps[state.act.place - 1]


@routine
def actor_of(state: State, step: Record) -> int:
    return state.act.me if step.actor == program.ME else state.act.them


@routine
def movable_kinds(state: State, step: Record) -> int:
    kinds = 1 << state.targeted_play.card if step.kinds == program.THAT_KIND else int(step.kinds)
    return kinds & (state.rules._meal_cards if step.to_zone == IN_MEAL else HAND_CARDS)


@routine
def kinds_to_pick(state: State, step: Record) -> int:
    return movable_kinds(state, step) & kinds_at(state, step.zone, state.act.source)


@routine
def is_blind(state: State, step: Record) -> bool:
    """True if the card is any of a hidden meal's. A step can name only kinds that lie face up."""
    if step.zone != IN_MEAL or step.kinds != codes.ANY_KIND or state.rules.meals == codes.OPEN:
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
            log_happening(state, codes.SEE, actor, card, NO_TARGET, 1 << actor)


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
    return codes.SPOILING if step.zone == IN_MEAL and step.to_zone == IN_TRASH else codes.PICKING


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
    elif state.phase == codes.ACTING:
        state.act.cards_left = 0


@routine
def move_chosen_card(state: State, card: int) -> None:
    state.act.cards_left -= 1
    move_card(state, step_under_way(state), card, state.decider, int(card != UNKNOWN) << state.decider)


# Carrying out new cards' steps. A step never makes another card act, so one record holds how far they have got.

MOST_SKIPS = 9999
NO_ANSWER = -1


@routine
def end_moment(state: State) -> None:
    act, targeted_play = state.act, state.targeted_play
    state.phase = codes.PLAY_OVER
    if act.moment == program.EACH_TURN:
        state.phase = codes.DRAWING
    elif act.moment == program.WHEN_DRAWN:
        open_play(state)
    elif act.moment == program.AFTER or act.is_cancelled:
        targeted_play.card = NO_CARD
    elif act.moment == program.BEFORE and targeted_play.card == codes.HEALTH_INSPECTOR:
        trash_inspected_meal(state, targeted_play.by, targeted_play.at)
    elif act.moment == program.BEFORE:
        state.phase = codes.STANDING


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
        announce(state, codes.ACTS, act.me, act.card, NO_TARGET, EVERYONE)
        return
    give_up(state, act.me, act.card, False)
    throw_away(state, act.card, 1)
    count_use(state, act.me, act.card, PLAYED, 1)
    state.actions_played[act.me] |= 1 << act.card
    announce(state, codes.REACT, act.me, act.card, NO_TARGET, EVERYONE)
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
        ask(state, act.them, codes.CHOOSING)
    elif op == program.OFFER and state.played_out:
        act.place = step.jump
    elif op == program.OFFER:
        ask(state, act.me, codes.REACTING)


@routine
def change_turns(state: State, step: Record, actor: int, turns: int) -> None:
    if step.op == program.GO_NEXT:
        state.next_seat, state.is_turn_promised = actor, True
        log_happening(state, codes.AGAIN, actor, NO_CARD, NO_TARGET, EVERYONE)
    elif step.op == program.MISS:
        for _ in range(min(turns, MOST_SKIPS - state.seats[actor].skips)):
            state.seats[actor].skips += 1
            state.work += 1
            log_happening(state, codes.SKIP, state.act.me, NO_CARD, actor, EVERYONE)
    else:
        state.is_reversed = not state.is_reversed
        if not state.is_turn_promised:
            state.next_seat = seat_in_turn(state, state.current, 1)
        announce(state, codes.REVERSE, actor, state.act.card, NO_TARGET, EVERYONE)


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
        announce(state, codes.CANCELLED, state.targeted_play.by, state.targeted_play.card, act.me, EVERYONE)


@routine
def run_cards(state: State) -> None:
    """Go on to the moment's end, or to a decision."""
    act = state.act
    while state.phase == codes.ACTING:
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
    state.phase = codes.ACTING
    if action == codes.OPTION:
        act.place += option - step.first_option
    elif action == codes.DECLINE:
        act.place = step.jump
    elif action != codes.REACT:
        move_chosen_card(state, card)


def carry_on(state: State, action: int, card: int, option: int) -> int:
    """The engine's rare rules: take the answer to a card's question, or NO_ANSWER, and go on with its steps."""
    if action <= SCORE_HANDS:
        do_scoring_task(state, action)
        return 0
    if action != NO_ANSWER:
        answer_card(state, action, card, option)
    run_cards(state)
    return 0
