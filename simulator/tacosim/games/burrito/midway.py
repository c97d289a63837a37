"""Putting a described table midway through a new card, at the step where it asks seat 0."""

from collections.abc import Iterator

from tacosim.engine.records import NO_CARD, NO_TARGET, Record, State
from tacosim.errors import InputError
from tacosim.games.burrito import cards, program
from tacosim.games.burrito.formulas import NO_CHANGE, evaluate, seats_of
from tacosim.games.burrito.moments import open_moment
from tacosim.games.burrito.picking import phase_of_picking
from tacosim.games.burrito.scoring import settle_scores
from tacosim.games.burrito.seats import goes_in_meals, seat_in_turn
from tacosim.games.burrito.table import serve, throw_away

Question = tuple[int, int, int, int]  # a card, its moment, the place of the step that asks, and who its loop goes round


def _questions_of(state: State, card: int, moment: int) -> Iterator[Question]:
    steps, who, loop_end = state.rules._book.steps, program.ME, 0
    place = int(state.rules._book.cards[card].starts[moment])
    while place and steps[place].op != program.STOP:
        step = steps[place]
        if step.op == program.BEGIN_EACH:
            who, loop_end = int(step.who), int(steps[place + 1].jump)
        if step.op in (program.CHOOSE, program.OFFER) or step.pick == program.CHOSEN:
            yield card, moment, place, who if place < loop_end else program.ME
        place += 1


def _questions(state: State) -> Iterator[Question]:
    """Yield a play's questions in order: reactions before it, its own steps, and reactions after it."""
    played, me = int(state.pending_card), state.seats[0]
    entry, is_on_me = state.rules._book.cards[played], state.pending_target == 0 and state.current != 0
    mine = [
        card for card in range(state.rules.kinds) if (me.meal if goes_in_meals(state.rules, card) else me.hand)[card]
    ]

    def reactions(moment: int, kinds: int) -> Iterator[Question]:
        for card in (each for each in mine if is_on_me and kinds >> each & 1):
            yield from _questions_of(state, card, moment)

    yield from reactions(program.BEFORE, int(entry.reacting_before))
    yield from _questions_of(state, played, program.WHEN_PLAYED)
    yield from reactions(program.AFTER, int(entry.reacting_after))


def _people(state: State, moment: int) -> tuple[int, int]:
    """ME and OTHER."""
    if moment != program.WHEN_PLAYED:
        return 0, int(state.current)
    return int(state.current), int(state.current if state.pending_target == NO_TARGET else state.pending_target)


def _seats_asked_about(state: State, question: Question) -> list[int]:
    """List the seats that the question's loop has yet to reach when it asks seat 0, or none if it never does."""
    _, moment, place, who = question
    me, other = _people(state, moment)
    seats = seats_of(state.rules, state, who, (me, me, other, 0)) | (who == program.RANDOM_OPPONENT and me != 0)
    in_turn = [seat for steps in range(state.players) if seats >> (seat := seat_in_turn(state, me, steps)) & 1]
    step = state.rules._book.steps[place]
    if step.op == program.MOVE and step.actor == program.ME:
        return in_turn if me == 0 else []
    return in_turn[in_turn.index(0) :] if 0 in in_turn else []


def _begin_pick(state: State, step: Record) -> int:
    act, rules = state.act, state.rules
    cast = (int(act.me), int(act.them), int(act.other), 0)
    act.source, act.receiver = (seats_of(rules, state, who, cast).bit_length() - 1 for who in (step.who, step.to_whom))
    act.cards_left = max(1, evaluate(rules, state, step.formula, cast, NO_CHANGE))
    state.flip_count, source = state.flipped.sum(), state.seats[act.source]
    if (step.zone == cards.IN_PILE) != (state.flip_count > 0):
        raise InputError("flipped is for the cards that you have turned up from the pile. Give them, or remove it.")
    if step.zone == cards.IN_HAND and act.source and state.known[act.source, 0].sum() < source.hand_size:
        raise InputError("You pick from an opponent's hand, so you can see it. Name all its cards, as hand = [...].")
    return phase_of_picking(step)


def phase_of_acting(state: State, number: int) -> int | None:
    """Go to the question of this number among those that the pending play puts to seat 0, if there is one."""
    settle_scores(state.rules, state)
    asked = [(question, seats) for question in _questions(state) if (seats := _seats_asked_about(state, question))]
    if not 1 <= number <= len(asked):
        return None
    (card, moment, place, _), (them, *waiting) = asked[number - 1]
    played, act, step = int(state.pending_card), state.act, state.rules._book.steps[place]
    if state.rules._reacted_to >> played & 1 and state.pending_target not in (state.current, NO_TARGET):
        state.blow.card, state.blow.by, state.blow.at = played, state.current, state.pending_target
    if moment != program.BEFORE and goes_in_meals(state.rules, played):
        serve(state, state.pending_target, played, state.current, 1)
        state.pending_card = NO_CARD
    elif moment == program.AFTER:
        throw_away(state, played, 1)
        state.pending_card = NO_CARD
    open_moment(state, moment, 0, *_people(state, moment))
    act.card, act.repeats, act.place, act.them, act.waiting = (
        card,
        1,
        place + 1,
        them,
        sum(1 << seat for seat in waiting),
    )
    if step.op == program.MOVE:
        return _begin_pick(state, step)
    return cards.CHOOSING if step.op == program.CHOOSE else cards.REACTING
