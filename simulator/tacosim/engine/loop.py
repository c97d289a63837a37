"""The one loop that plays games: for batches, playouts, replays and a person at the keyboard."""

import functools
import random
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types

from tacosim.compiler.intrinsics import address_of, call_at, clear, clear_start, copy, copy_start, scramble
from tacosim.compiler.routines import SCRIPT_OPTIONS, EntryPoint, routine
from tacosim.engine import streams
from tacosim.engine.game import Engine, Game
from tacosim.engine.job import (
    CORE_FIGURES,
    CORE_SEAT_FIGURES,
    FIGURE_SLOTS,
    FIRST_CARD_SLOT,
    SEAT_FIGURE_SLOTS,
    job_record,
    table_record,
)
from tacosim.engine.records import CARD_COUNTS, NOBODY, STREAM, Record
from tacosim.engine.story import story_at, tension

FINISHED, WAITING, HALTED, ILLEGAL_MOVE = range(4)
NO_CHOICE = -1
USUAL_MOVES = 32
GAME_KEYS, SEATING_KEYS = 1, 2
THREE_INTEGERS = (types.int64,) * 3
CARD_COUNT_BYTES = CARD_COUNTS.itemsize
CORE_COUNT, CORE_SEAT_COUNT = len(CORE_FIGURES), len(CORE_SEAT_FIGURES)


@routine
def find_move(table: Record, answer: int) -> int:
    """The index of a script's move, or NO_CHOICE if it is not legal.

    `rate` scripts answer `~index`. `choose` scripts answer the move's code, with its likely index
    in the high 32 bits to save a search.
    """
    if answer < 0:
        return ~answer if ~answer < table.move_count else NO_CHOICE
    code, likely_index = answer & 0xFFFFFFFF, answer >> 32
    if likely_index < table.move_count and table.moves[likely_index] == code:
        return likely_index
    for index in range(table.move_count):
        if table.moves[index] == code:
            return index
    return NO_CHOICE


@routine
def begin_thinking(view: Record, move_count: int) -> None:
    view._thoughts.move_count = move_count
    view._thoughts.is_ready = False


@routine
def wipe_writing(view: Record) -> None:
    """What a script writes on its view lasts for one decision, as in Python. `observe` leaves some fields alone."""
    if view._is_written_on:
        clear_start(view, address_of(view._stream) - address_of(view))
        view._has_card_traits = False


@routine
def take_seat(table: Record, seat: int, policy: Record, key: int) -> None:
    view = table.views[seat]
    table.deciders[seat] = policy.decide
    table.decisions[seat] = 0
    wipe_writing(view)
    view._unread, view._is_written_on = policy.unread, policy.writes_on_view
    view._has_card_traits = False
    view._thoughts.think = policy.think
    view._thoughts.network = policy.network
    copy(view.params, policy.params)
    clear(view.memory)
    streams.start(view._stream, key, streams.SEAT_STREAMS + seat)


@routine
def seat_entrants(job: Record) -> None:
    """A block of games plays the rotations of one order. From a larger pool, each game draws its own."""
    table = job.table
    players = table.state.players
    block = job.game_id // players if job.pool_size == players else job.game_id
    streams.start(job.shuffling, scramble(job.seed, SEATING_KEYS), block)
    for entrant in range(job.pool_size):
        place = streams.below(job.shuffling, entrant + 1)
        job.order[entrant] = job.order[place]
        job.order[place] = entrant
    place = job.game_id % players
    table.state.unread = 0 if table.state.recording else -1
    for seat in range(players):
        entrant = seat if job.fixed_seats else job.order[place]
        place = place + 1 if place + 1 < players else 0
        job.seating[seat] = entrant
        if entrant == 0:
            table.state.treatment.seat = seat
        seated = job.entrants[entrant]
        if job.trainings > 1:
            seated.own.network = seated.playout.network = seated.networks[job.game_id % job.trainings]
        take_seat(table, seat, seated.own, job.game_key)
        table.state.unread &= table.views[seat]._unread
        table.views[seat]._job = address_of(job)
        table.views[seat]._playouts = job.playouts


@routine
def write_core_figures(job: Record) -> None:
    state = job.table.state
    job.figures[0] = state.winner
    job.figures[1] = state.turns
    if state.tracking:
        job.figures[2], job.figures[3], job.figures[4] = tension(state)
    if state.counts_cards:
        copy_start(job.figures[FIRST_CARD_SLOT:], state.card_counts, CARD_COUNT_BYTES)
        clear(state.card_counts)
    for seat in range(state.players):
        slot = FIGURE_SLOTS + seat * SEAT_FIGURE_SLOTS
        job.figures[slot] = job.seating[seat]
        job.figures[slot + 1] = state.scores[seat]
        job.figures[slot + 2] = job.table.decisions[seat]


def _play_on(engine: Engine) -> Callable[..., int]:
    list_moves, observe, apply = engine.list_moves, engine.observe, engine.apply

    def play_on(table: Record, choice: int, _second: int, _third: int) -> int:
        """Play until the game ends or Python must decide. `choice` answers the decision left open."""
        state = table.state
        while state.decider != NOBODY:
            if choice == NO_CHOICE:
                seat = state.decider
                count = table.move_count = list_moves(state, table.moves)
                choice = 0
                if count > 1 or table.stepping:
                    if table.halted:
                        return HALTED
                    view = table.views[seat]
                    wipe_writing(view)
                    observe(state, seat, view)
                    copy_start(view._moves, table.moves, 4 * USUAL_MOVES)
                    if count > USUAL_MOVES:
                        copy(view._moves, table.moves)
                    begin_thinking(view, count)
                    table.heartbeat += 1
                    table.decisions[seat] += count > 1
                    if table.stepping or table.deciders[seat] == 0:
                        return WAITING
                    choice = find_move(table, call_at(table.deciders[seat], view, count, 0, 0))
                    if choice == NO_CHOICE:
                        return ILLEGAL_MOVE
            apply(state, int(table.moves[choice]))
            choice = NO_CHOICE
        return FINISHED

    return play_on


def _play_games(engine: Engine) -> Callable[..., int]:
    deal, write_figures = engine.deal, engine.write_figures

    def play_games(job: Record, columns: Any, choice: int) -> int:
        """Fill `columns`, a game at a time. After WAITING, call again with the choice."""
        table = job.table
        while job.game_id - job.first_game < columns.shape[1]:
            if not job.in_game:
                if table.halted:
                    return HALTED
                job.in_game = True
                job.game_key = scramble(scramble(job.seed, GAME_KEYS), job.game_id)
                seat_entrants(job)
                if job.reseed:
                    call_at(job.reseed, job.shuffling, job.game_key, 0, 0)
                table.heartbeat += 1
                table.state.standing_count = 0
                if table.state.story:
                    story_at(table.state.story).game = job.game_id - job.first_game
                    clear(table.state.scores)
                deal(table.state, job.game_key)
            status = call_at(job.play_on, table, choice, 0, 0)
            if status != FINISHED:
                return status
            write_core_figures(job)
            write_figures(table.state, job.figures[CORE_COUNT:], job.figures[FIGURE_SLOTS + CORE_SEAT_COUNT :])
            row = job.game_id - job.first_game
            for column in range(columns.shape[0]):
                columns[column, row] = job.figures[job.kept[column]]
            job.in_game = False
            job.game_id += 1
            choice = NO_CHOICE
        return FINISHED

    return play_games


@functools.cache
def play_on(game: Game) -> EntryPoint:
    notice = f"Compiling the {game.title} engine. This happens once."
    arguments = (table_record(game.engine), *THREE_INTEGERS)
    return EntryPoint(_play_on(game.engine), arguments, f"{game.name} play_on", notice)


@functools.cache
def play_games(game: Game) -> EntryPoint:
    arguments = (job_record(game.engine), types.int32[:, ::1], types.int64)
    return EntryPoint(_play_games(game.engine), arguments, f"{game.name} play_games")


def seed_libraries(_stream: Record, game_key: int, _second: int, _third: int) -> int:
    """Make `random` and `np.random` depend on the game alone."""
    seed = scramble(game_key, streams.LIBRARY_RANDOM) >> 31
    random.seed(seed)
    np.random.seed(seed ^ 1)
    return 0


@functools.cache
def reseed() -> EntryPoint:
    return EntryPoint(seed_libraries, (STREAM, *THREE_INTEGERS), "reseed", options=SCRIPT_OPTIONS)
