"""The steps of a turn: its rolls, shuffles and decisions. Each is made once, and read back when it runs again."""

from typing import Any

from tacosim.compiler.intrinsics import call_at
from tacosim.compiler.routines import by_type, routine
from tacosim.engine import streams
from tacosim.engine.records import EVERYONE, MAX_MOVES, NO_CARD, NO_TARGET, NOBODY, State, move_code
from tacosim.engine.story import note
from tacosim.games.homemade.declaration import RECENT
from tacosim.games.homemade.state import (
    ASKED,
    FIRST_ANSWER,
    HIDDEN_ANSWER,
    HIDDEN_ROLL,
    IMPOSSIBLE,
    MOST_STEPS,
    ROLL,
    WIN,
    WON,
    blueprint_at,
)

UNTOLD = -1  # in a guide, for a step that the seat did not witness
ENDLESS_TURN = f"the turn has not ended after {MOST_STEPS:,} decisions, rolls and shuffles"
TOO_MANY_OPTIONS = f"ask was given more than {MAX_MOVES} different options"


class Interruption(BaseException):
    """It ends a run of the turn's code. `except Exception` in that code lets it pass."""


def _raise_interruption() -> None:
    raise Interruption


@by_type(_raise_interruption)
def _raise_in_compiled_code() -> Any:
    def raise_any() -> None:
        raise InterruptedError  # numba raises only ordinary exceptions, and compiled rules catch none

    return raise_any


@routine
def interrupt(state: State, outcome: int) -> None:
    state.outcome = outcome
    _raise_interruption()


@routine
def core_seat(state: State, seat: int) -> int:
    """In a sampled world, the core counts the seats from the one whose world it is."""
    return seat - state.rotation + (state.players if seat < state.rotation else 0)


@routine
def is_news(state: State) -> bool:
    return state.place >= state.first_untold


@routine
def tell(state: State, action: int, seat: int, card: int, target: int, witnesses: int, value: int) -> None:
    if state.story and is_news(state):
        note(state, action, seat, card, target, witnesses, value)


@routine
def add_step(state: State, value: int, told: int, witnesses: int, is_roll: bool) -> None:
    step = state.steps[state.step_count]
    step.value, step.told, step.witnesses, step.is_roll = value, told, witnesses, is_roll
    state.step_count += 1


@routine
def is_new_step(state: State) -> bool:
    if state.place == MOST_STEPS:
        raise RuntimeError(ENDLESS_TURN)
    return state.place == state.step_count


@routine
def guided(state: State) -> int:
    """What a sampled world's seat was told at this step."""
    return state.guide.steps[state.place].told if state.place < state.guide.step_count else UNTOLD


@routine
def next_value(state: State) -> int:
    state.place += 1
    return state.steps[state.place - 1].value


@routine
def shuffling_key(state: State) -> int:
    if is_new_step(state):
        add_step(state, streams.bits(state.shuffling), 0, 0, False)
    return next_value(state)


@routine
def roll_die(state: State, sides: int, seat: int) -> int:
    """Only `seat` sees it, unless that is NOBODY."""
    witnesses = EVERYONE if seat == NOBODY else 1 << seat
    if is_new_step(state):
        face = guided(state) if guided(state) != UNTOLD else 1 + streams.below(state.luck, sides)
        add_step(state, face, face, witnesses, True)
    face = next_value(state)
    if state.story:
        roller = seat if seat != NOBODY else state.on_turn if state.on_turn >= 0 else NO_TARGET
        if seat != NOBODY:
            tell(state, HIDDEN_ROLL, roller, NO_CARD, NO_TARGET, EVERYONE, 0)
        tell(state, ROLL, roller, NO_CARD, NO_TARGET, witnesses, face)
    return face


@routine
def action_in(code: int) -> int:
    return (code & 255) << 7 | code >> 24


@routine
def begin_offer(state: State) -> None:
    state.option_count = 0
    for word in range(len(state.offered)):
        state.offered[word] = 0


@routine
def offer(state: State, action: int, place: int) -> None:
    """An option that comes again is left out."""
    if state.offered[action // 63] >> action % 63 & 1:
        return
    if state.option_count == MAX_MOVES:
        raise ValueError(TOO_MANY_OPTIONS)
    state.offered[action // 63] |= 1 << action % 63
    state.options[state.option_count] = move_code(action >> 7, NO_CARD, NO_TARGET, action & 127)
    state.option_places[state.option_count] = place
    state.option_count += 1


@routine
def take_option(state: State, option: int) -> None:
    witnesses = 1 << state.asked if state.is_secret else EVERYONE
    add_step(state, state.option_places[option], action_in(state.options[option]), witnesses, False)


@routine
def answer(state: State, action: int) -> bool:
    """False if the action is not among the options."""
    for option in range(state.option_count):
        if action_in(state.options[option]) == action:
            take_option(state, option)
            return True
    return False


@routine
def asked_option(state: State, seat: int) -> int:
    """The option that a compiled script chooses. For any other answer, the turn's code must end and run again."""
    if state.may_consult:
        state.decider, state.is_consulting[0] = core_seat(state, seat), True
        choice = call_at(state.consult, state, 0, 0, 0)
        state.is_consulting[0] = False
        if choice >= 0:
            return choice
        state.stop = -choice
    interrupt(state, ASKED)
    return 0


@routine
def settle(state: State, seat: int, question: int, is_secret: bool) -> None:
    """Answer the options if they leave no choice, or if a sampled world is still catching up. Otherwise, ask."""
    if state.option_count == 0:
        raise ValueError("ask was given no options, so the seat has no move. Test for that first")
    state.asked, state.question, state.is_secret = seat, question, is_secret
    action = guided(state)
    if action == UNTOLD:
        option = 0
        if state.option_count > 1 and state.place >= state.guide.step_count:
            option = asked_option(state, seat)
        elif state.option_count > 1:
            option = streams.below(state.luck, state.option_count)
        take_option(state, option)
    elif not answer(state, action):
        interrupt(state, IMPOSSIBLE)


@routine
def next_answer(state: State, seat: int) -> int:
    """The place of the chosen option."""
    place = next_value(state)
    step = state.steps[state.place - 1]
    if step.witnesses == EVERYONE:
        for earlier in range(RECENT - 1, 0, -1):
            state.cells[earlier] = state.cells[earlier - 1]
        state.cells[0] = step.told + 1
    if state.story:
        if step.witnesses != EVERYONE:
            tell(state, HIDDEN_ANSWER, seat, NO_CARD, NO_TARGET, EVERYONE, 0)
        first_seat = blueprint_at(state.rules.blueprint).first_seat_action
        target = (seat + step.told - first_seat) % state.players if step.told >= first_seat else NO_TARGET
        tell(state, FIRST_ANSWER + min(step.told, first_seat), seat, NO_CARD, target, step.witnesses, 0)
    return place


@routine
def end_game(state: State, winners: int) -> None:
    """`winners` has a bit for each. Among several, a lot decides."""
    state.winner, state.is_tied, count = NOBODY, False, 0
    for seat in range(state.players):
        if winners >> seat & 1:
            count += 1
            tell(state, WIN, seat, NO_CARD, NO_TARGET, EVERYONE, 0)
            if count == 1 or streams.below(state.luck, count) == 0:
                state.winner = core_seat(state, seat)
    state.is_tied = count > 1
    interrupt(state, WON)
