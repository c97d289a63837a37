"""A user's game as a learner sees it, worked out from its declaration."""

import functools
from collections.abc import Iterator
from typing import Any, NamedTuple

from tacosim.engine.encoding import Encoding, Layout, at_least_names, entry_names, put_at_least, put_flag, put_one_of
from tacosim.engine.records import Move, View, code_of
from tacosim.jit.build import routine
from tacosim.jit.intrinsics import scramble
from tacosim.kit.declare import NOBODY, RECENT, Declaration, Number, Word
from tacosim.kit.table import (
    FIRST_TUPLE,
    HIGHEST_OPTION,
    LATEST_ROLLS,
    LOWEST_OPTION,
    TUPLE_FLAG,
    action_in,
    blueprint_at,
)

ROOM = 1984  # it decides how fine a game's inputs are, so saved players depend on it
BUCKETS = 32  # questions and answers share so many inputs
TURN_STEPS, ROLL_STEPS = (2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96), (1, 2, 3, 4, 5, 6, 7, 8, 10, 12, 16, 20)
# Small numbers are told apart exactly, and larger ones more and more roughly.
SIZES = (*range(1, 33), *range(34, 66, 2), *range(67, 128, 3), *(int(128 * 1.3**step) for step in range(35)))
FEW_SIZES = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 256, 1024)


class Reading(NamedTuple):
    name: str
    cell: int  # among those of the table or of one seat, or -1 for the size of the pile of this name
    steps: list[int]
    is_word: bool  # each step is then a choice that it equals
    names: list[str]


class PileReading(NamedTuple):
    name: str
    planes: int
    has_top: bool


class Inputs(NamedTuple):
    """These are the inputs of the table, or of one seat."""

    readings: list[Reading]
    piles: list[PileReading]
    names: list[str]


def _steps(low: int, high: int, coarseness: int) -> list[int]:
    if high - low <= 32:
        return list(range(low + 1, high + 1))[::coarseness]
    if low > 0:
        return [low + size for size in SIZES[::coarseness] if low + size <= high]
    below = (1 - size for size in reversed((FEW_SIZES if high > 0 else SIZES)[::coarseness]))
    return [step for step in (*below, *SIZES[::coarseness]) if low < step <= high]


def _readings(label: str, field: Number | Word, cell: int, coarseness: int) -> Iterator[Reading]:
    if isinstance(field, Word):
        names = [f"{label} is {choice!r}" for choice in field.choices]
        yield Reading(label, cell, list(range(len(names))), True, names)
        return
    steps = _steps(field.low, field.high, coarseness)
    for place in range(field.count or 1):
        name = f"{label}[{place}]" if field.count else label
        yield Reading(name, cell + place, steps, False, at_least_names(name, steps))


def _inputs(game: Declaration, of_seat: bool, coarseness: int) -> Inputs:
    whose = "{seat}: " if of_seat else ""
    readings = [
        reading
        for name, field, cell in game.numbers(of_seat)
        if field.seen_by != NOBODY
        for reading in _readings(whose + name, field, cell, coarseness)
    ]
    piles, names = [], []
    copies = [sum(pile.cards.get(card, 0) for pile in game.all_piles.values()) for card in game.cards]
    for name in game.piles(of_seat):
        steps = _steps(0, 64, coarseness)
        readings.append(Reading(name, -1, steps, False, at_least_names(f"{whose}cards in {name}", steps)))
        planes = min(max(copies, default=0), 4 // coarseness) if coarseness < 8 else 0
        piles.append(PileReading(name, planes, coarseness <= (1 if of_seat else 4)))
        for card in game.cards:
            names += at_least_names(f"{whose}{card} in {name}", range(1, planes + 1))
        names += [f"{whose}{card} is on top of {name}" for card in game.cards] if piles[-1].has_top else []
    first = ["{seat}: has the turn"] if of_seat else _first_names()
    return Inputs(readings, piles, [*first, *(name for each in readings for name in each.names), *names])


def _first_names() -> list[str]:
    names = at_least_names("turns", TURN_STEPS)
    for back in range(LATEST_ROLLS):
        names += at_least_names(f"roll {back + 1} back", ROLL_STEPS)
    for what in ("question", *(f"open answer {back + 1} back" for back in range(RECENT))):
        names += [f"{what} is in group {bucket}" for bucket in range(BUCKETS)]
    return names


@functools.cache
def inputs_of(game: Declaration) -> tuple[Inputs, Inputs] | None:
    """The table's and a seat's, in as much detail as a network has room for."""
    for coarseness in (1, 2, 4, 8):
        table, seat = _inputs(game, False, coarseness), _inputs(game, True, coarseness)
        if len(table.names) + game.players[-1] * len(seat.names) <= ROOM:
            return table, seat
    return None


@routine
def put_bucket(words: Any, place: int, number: int) -> int:
    put_flag(words, place + number % BUCKETS, number)
    return place + BUCKETS


@routine
def put_pile(view: View, reading: Any, kinds: int, words: Any, place: int) -> int:
    size = view.cells[reading.start]
    for cell in range(reading.start + 1, reading.start + 1 + size):
        for plane in range(reading.planes if view.cells[cell] < kinds else 0):
            bit = place + view.cells[cell] * reading.planes + plane
            if not words[bit >> 6] >> (bit & 63) & 1:
                put_flag(words, bit, 1)
                break
    place += kinds * reading.planes
    if not reading.has_top:
        return place
    if size and view.cells[reading.start + size] < kinds:
        put_one_of(words, place, view.cells[reading.start + size], kinds)
    return place + kinds


@routine
def encode(view: View, kinds: int, players: int, stage: int, words: Any) -> int:
    blueprint = blueprint_at(view.rules.blueprint)
    place = put_at_least(words, 0, view.turns, TURN_STEPS)
    for back in range(LATEST_ROLLS):
        place = put_at_least(words, place, view.rolls[back], ROLL_STEPS)
    place = put_bucket(words, place, view.question)
    for back in range(RECENT):
        place = put_bucket(words, place, view.cells[back])
    for part in range(players + 1):
        if part:
            place = put_flag(words, place, view.on_turn == part - 1)
        for number in range(blueprint.reading_ends[part - 1] if part else 0, blueprint.reading_ends[part]):
            reading = blueprint.readings[number]
            value = view.cells[reading.cell]
            if reading.is_word:
                put_one_of(words, place, value, reading.steps)
            for step in range(0 if reading.is_word else reading.steps):
                if value < blueprint.steps[reading.first_step + step]:
                    break
                put_flag(words, place + step, 1)
            place += reading.steps
        for number in range(blueprint.pile_reading_ends[part - 1] if part else 0, blueprint.pile_reading_ends[part]):
            place = put_pile(view, blueprint.pile_readings[number], blueprint.kinds, words, place)
    return place


@routine
def is_taken(view: View, inference: Any, number: int, index: int) -> bool:
    for other in range(inference.move_count):
        if inference.actions[other] == number and (other < index or not code_of(view._moves[other]) & TUPLE_FLAG):
            return True
    return False


@routine
def action_of(move: Move, kinds: int) -> int:
    return action_in(code_of(move))


@routine
def renumber(view: View, inference: Any) -> None:
    """A tuple borrows a number by its hash, or the next that is free."""
    count, taken = blueprint_at(view.rules.blueprint).first_seat_action, 0
    for index in range(inference.move_count):
        taken |= code_of(view._moves[index]) & TUPLE_FLAG
    for index in range(inference.move_count if taken else 0):
        action = action_in(code_of(view._moves[index]))
        if action >= FIRST_TUPLE:
            number = scramble(action, 1) % count
            for _ in range(count):
                if not is_taken(view, inference, number, index):
                    break
                number = (number + 1) % count
            inference.actions[index] = number


@routine
def episode_of(view: View) -> tuple[int, int]:
    return 0, 0


def options_of(game: Declaration) -> list[Any]:
    """What each action stands for, up to those for the seats."""
    return [*game.words, *range(LOWEST_OPTION, HIGHEST_OPTION + 1), False, True]


def encoding_of(game: Declaration) -> Encoding:
    inputs = inputs_of(game)
    assert inputs, "a game with too many inputs is refused when it is read"
    table, seat = inputs
    braces = str.maketrans({"{": "(", "}": ")"})
    seat_names = ["{seat}" + name.removeprefix("{seat}").translate(braces) for name in seat.names]
    others = set(map(str, options_of(game)[len(game.words) :]))
    options = [repr(each) if each in others else str(each) for each in options_of(game)]  # "2" is not 2
    return Encoding(
        inputs=[Layout(table=len(table.names), planes=0, seat=len(seat.names))],
        actions=Layout(table=len(options_of(game)), planes=0, seat=1),
        encode=encode,
        action_of=action_of,
        renumber=renumber,
        episode_of=episode_of,
        kinds=lambda rules: (),
        input_names=lambda rules, players: entry_names((), players, table.names, (), seat_names),
        action_names=lambda rules, players: entry_names((), players, options, (), ["{seat}"]),
    )
