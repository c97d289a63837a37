"""The one loop that plays games: for batches, playouts, replays and a person at the keyboard."""

import functools
import random
from collections.abc import Callable
from typing import Any

import numpy as np
from numba import types

from tacosim import limits
from tacosim.engine import streams
from tacosim.engine.cards import draws_at, sum_draws
from tacosim.engine.game import Correction, Engine, Game, once_for_each_engine
from tacosim.engine.records import CARD_COUNTS, FOR_STAKES, MAX_MOVES, NOBODY, STREAM, Record, View, record, side_score
from tacosim.engine.story import leads_by_stage, story_at, tension
from tacosim.engine.tips import follower
from tacosim.jit import cache
from tacosim.jit.build import SCRIPT_OPTIONS, EntryPoint, engine_entry, helper, routine
from tacosim.jit.intrinsics import (
    RAISED,
    address_of,
    call_at,
    clear,
    clear_start,
    copy,
    copy_start,
    pointer_to,
    scramble,
    try_at,
)

# The record that one thread plays games in, and the layout of the figures that a game leaves there.

MAX_POOL = 2 * limits.ENTRANTS

# The core's figures come first, and the game's follow. One with a space in its name is summed, but never stored.
LEADS = "leads by stage"
CORE_FIGURES = ("winner_seat", "turns", "lead_changes", "comeback", "last_play_turns", LEADS)
CORE_SEAT_FIGURES = ("strategy", "score", "decisions")
# Seat figures with a bit for each kind of card that a seat is associated with. The second is for the kinds that do not
# fit the first. Neither is stored.
ASSOCIATED, KINDS_IN_A_FIGURE = ("associated", "also associated"), 31
FIGURE_SLOTS = 80
SEAT_FIGURE_SLOTS = 48
FIRST_CARD_SLOT = FIGURE_SLOTS + limits.SEATS * SEAT_FIGURE_SLOTS  # a state's CARD_COUNTS go here
ALL_SLOTS = FIRST_CARD_SLOT + CARD_COUNTS.itemsize // 4

# `decide` is the address of an entry point, or 0 to hand each decision to Python.
# `unread` has a bit for each of `Engine.view_parts` that need not be filled in.
POLICY = record(
    decide="i8",
    unread="i8",
    writes_on_view="?",
    think="i8",
    network="i8",
    tips="i8",
    follow_tips="i8",
    params=("i8", limits.PARAMS),
)
# `networks` has an address for each training. The games take them in turn.
ENTRANT = record(own=POLICY, playout=POLICY, networks=("i8", limits.TRAININGS))


@functools.cache
def table_record(engine: Engine) -> np.dtype:
    """A game in progress, with its players."""
    return record(
        move_count="i8",
        heartbeat="i8",
        halted="?",
        stepping="?",
        deciders=("i8", limits.SEATS),
        decisions=("i8", limits.SEATS),
        moves=("i4", MAX_MOVES),
        views=(engine.view, limits.SEATS),
        state=engine.state,
    )


@functools.cache
def job_record(engine: Engine) -> np.dtype:
    return record(
        seed="i8",
        first_game="i8",
        game_id="i8",
        game_key="i8",
        in_game="?",
        play_on="i8",
        play_game="i8",  # the same address, unless a learner takes in each game
        playouts="i8",
        search="i8",
        reseed="i8",
        experience="i8",  # the address of what a learner keeps of its games, or 0
        tracked_games="i8",  # if set, only so many first games note who leads
        trainings="i8",
        pool_size="i8",
        places="i8",  # for entrants in one game: its seats, or its teams
        fixed_seats="?",
        entrants=(ENTRANT, MAX_POOL),
        shuffling=STREAM,
        order=("i8", MAX_POOL),
        seating=("i8", limits.SEATS),
        figures=("i4", ALL_SLOTS),
        kept=("i4", ALL_SLOTS),
        table=table_record(engine),
        # Playouts start from `clean_view`, a view that no script has touched, and take place at `playout_table`.
        clean_view=engine.view,
        notes=engine.notes,
        clean_view_at="i8",
        playout_count="i8",
        is_rehearsal="?",  # each seat then has the playout strategy of the entrant with its number
        playout_table=table_record(engine),
    )


FINISHED, WAITING, HALTED, ILLEGAL_MOVE = range(4)
NO_CHOICE, NEW_GAME = -1, -2
USUAL_MOVES = 32
CODE_BITS = 2**32 - 1
GAME_KEYS, SEATING_KEYS = 1, 2
THREE_INTEGERS = (types.int64,) * 3
CARD_COUNT_BYTES = CARD_COUNTS.itemsize
CORE_COUNT, CORE_SEAT_COUNT = len(CORE_FIGURES), len(CORE_SEAT_FIGURES)

move_list_at = pointer_to(record(codes=("i4", MAX_MOVES)))


@routine
def find_move(table: Record, answer: int) -> int:
    """The index of a script's move, or NO_CHOICE if it is not legal.

    `rate` scripts answer `~index`. `choose` scripts answer the move's code, with its likely index
    in the high 32 bits to save a search.
    """
    if answer < 0:
        return ~answer if ~answer < table.move_count else NO_CHOICE
    code, likely_index = answer & CODE_BITS, answer >> 32
    if likely_index < table.move_count and table.moves[likely_index] == code:
        return likely_index
    for index in range(table.move_count):
        if table.moves[index] == code:
            return index
    return NO_CHOICE


@routine
def begin_thinking(view: Record, move_count: int) -> None:
    view._inference.move_count = move_count
    view._inference.is_encoded = view._inference.is_ready = False


@routine
def wipe_writing(view: Record) -> None:
    """What a script writes on its view lasts for one decision, as in Python. `observe` leaves some fields alone."""
    if view._is_written_on:
        clear_start(view, address_of(view._stream) - address_of(view))
        view._has_rules = False


@routine
def take_seat(table: Record, seat: int, policy: Record, key: int) -> None:
    view = table.views[seat]
    table.deciders[seat] = policy.decide
    table.decisions[seat] = 0
    wipe_writing(view)
    view._unread, view._is_written_on = policy.unread, policy.writes_on_view
    view._tips, view._follow_tips = policy.tips, policy.follow_tips
    view._inference.think = policy.think
    view._inference.network = policy.network
    view._inference.has_sums = False
    copy(view.params, policy.params)
    clear(view.memory)
    streams.start(view._stream, key, streams.SEAT_STREAMS + seat)


@routine
def seat_entrants(job: Record) -> None:
    """A block of games plays the rotations of one order. From a larger pool, each game draws its own."""
    table = job.table
    players, places = table.state.players, job.places
    block = job.game_id // places if job.pool_size == places else job.game_id
    streams.start(job.shuffling, scramble(job.seed, SEATING_KEYS), block)
    for entrant in range(job.pool_size):
        place = streams.below(job.shuffling, entrant + 1)
        job.order[entrant] = job.order[place]
        job.order[place] = entrant
    place = 0 if job.fixed_seats else job.game_id % places
    table.state.unread = 0 if table.state.recording else -1
    for seat in range(players):
        entrant = place if job.fixed_seats else job.order[place]
        place = place + 1 if place + 1 < places else 0
        job.seating[seat] = entrant
        if entrant == 0 and seat < places:
            table.state.treatment.seat = seat
        seated = job.entrants[entrant]
        if job.trainings > 1:
            seated.own.network = seated.playout.network = seated.networks[job.game_id % job.trainings]
        take_seat(table, seat, seated.own, job.game_key)
        table.state.unread &= table.views[seat]._unread
        table.views[seat]._job = address_of(job)
        table.views[seat]._playouts = job.playouts
    if table.state.draws:
        draws = draws_at(table.state.draws)
        draws.seats = 0
        for seat in range(players):
            draws.seats |= (draws.entrants >> job.seating[seat] & 1) << seat
    if places < players:  # a team's seats take turns at a study's treatment
        table.state.treatment.seat += places * (job.game_id // places % (players // places))


@routine
def write_core_figures(job: Record) -> None:
    state = job.table.state
    job.figures[0] = state.winner
    job.figures[1] = state.turns
    job.figures[5] = 0
    if state.tracking:
        job.figures[2], job.figures[3], job.figures[4] = tension(state)
        job.figures[5] = leads_by_stage(state)
    if state.draws:
        sum_draws(state, job.game_id % job.trainings)
    if state.counts_cards:
        copy_start(job.figures[FIRST_CARD_SLOT:], state.card_counts, CARD_COUNT_BYTES)
        clear(state.card_counts)
    for seat in range(state.players):
        slot = FIGURE_SLOTS + seat * SEAT_FIGURE_SLOTS
        job.figures[slot] = job.seating[seat]
        job.figures[slot + 1] = state.scores[seat]
        job.figures[slot + 2] = job.table.decisions[seat]


def _decide(engine: Engine) -> Callable[[Record], int]:
    list_moves, observe = engine.list_moves, engine.observe

    def decide(table: Record) -> int:
        """The decider's move, as a `choose` script answers. If play must stop, it is that status, negated."""
        state = table.state
        seat = state.decider
        view = table.views[seat]
        listed = move_list_at(address_of(view._moves)).codes
        count = table.move_count = list_moves(state, listed)
        if count <= 1 and not table.stepping:
            return int(listed[0])
        if table.halted:
            return -HALTED
        wipe_writing(view)
        observe(state, seat, view)
        if view._tips:
            count = table.move_count = call_at(view._follow_tips, view, count, 0, 0)
            if count == 1 and not table.stepping:
                return int(listed[0])
        # Answers are checked against a copy that no script can reach. Copying must wait for the writing to end,
        # so the script reads the original meanwhile.
        copy_start(table.moves, listed, 4 * USUAL_MOVES)
        if count > USUAL_MOVES:
            copy_start(table.moves, listed, 4 * count)
        begin_thinking(view, count)
        table.heartbeat += 1
        table.decisions[seat] += count > 1
        if table.stepping or table.deciders[seat] == 0:
            return -WAITING
        if view._tips:  # a script may count on a move that they took away. It then gets any of the others
            answer = try_at(table.deciders[seat], view, count, 0, 0, view._has_all_moves)
            if not view._has_all_moves[0] and (answer == RAISED or find_move(table, answer) == NO_CHOICE):
                answer = ~streams.below(view._stream, count)
        else:
            answer = call_at(table.deciders[seat], view, count, 0, 0)
        choice = find_move(table, answer)
        if choice == NO_CHOICE:
            return -ILLEGAL_MOVE
        return choice << 32 | (int(table.moves[choice]) if answer < 0 else answer & CODE_BITS)

    return routine(decide)


def _consult(engine: Engine) -> Callable[..., int]:
    list_moves, decide, table_at = engine.list_moves, _decide(engine), pointer_to(table_record(engine))
    offset = table_record(engine).fields["state"][1]  # type: ignore[index]

    def consult(state: Record, key: int, _second: int, _third: int) -> int:
        """The index of the move that is chosen at this state's table, or a status, negated. A key sets its luck."""
        table = table_at(address_of(state) - offset)
        if key:
            streams.start(table.views[state.decider]._stream, key, streams.SEAT_STREAMS)
        answer = decide(table)
        if answer >= 0 and table.views[state.decider]._tips:  # which have moved the moves from their places
            table.move_count = list_moves(state, table.moves)
            return find_move(table, answer & CODE_BITS)
        return answer if answer < 0 else answer >> 32

    return consult


def _play_on(engine: Engine) -> Callable[..., int]:
    deal, decide, apply, consults = engine.deal, _decide(engine), engine.apply, engine.consults

    def play_on(table: Record, choice: int, game_key: int, _third: int) -> int:
        """Play until the game ends or Python must decide. `choice` answers the decision left open, or is NEW_GAME."""
        state = table.state
        state.stop = 0
        if choice == NEW_GAME:  # dealing reaches most of the rules, which would otherwise be compiled twice
            deal(state, game_key)
            choice = NO_CHOICE
        while state.decider != NOBODY:
            if consults and state.stop:
                return state.stop
            answer = decide(table) if choice == NO_CHOICE else int(table.moves[choice])
            if answer < 0:
                return -answer
            apply(state, answer & CODE_BITS)
            choice = NO_CHOICE
        return FINISHED

    return play_on


def _play_games(engine: Engine) -> Callable[..., int]:
    write_figures = engine.write_figures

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
                if job.tracked_games and not table.state.story:
                    table.state.tracking = job.game_id < job.tracked_games
                if table.state.story:
                    story_at(table.state.story).game = job.game_id - job.first_game
                    clear(table.state.scores)
                choice = NEW_GAME
            status = call_at(job.play_game, table, choice, job.game_key, 0)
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


def is_compiled(game: Game) -> bool:
    return cache.holds(cache.code_digest((_play_on(game.engine), (table_record(game.engine), *THREE_INTEGERS))))


@once_for_each_engine
def play_on(game: Game) -> EntryPoint:
    notice = f"Compiling the {game.title} engine. This happens once."
    arguments = (table_record(game.engine), *THREE_INTEGERS)
    return engine_entry(_play_on(game.engine), arguments, notice)


@once_for_each_engine
def play_games(game: Game) -> EntryPoint:
    arguments = (job_record(game.engine), types.int32[:, ::1], types.int64)
    return engine_entry(_play_games(game.engine), arguments)


@once_for_each_engine
def rare_rules(game: Game) -> EntryPoint | None:
    engine = game.engine
    if engine.rare_rules is None:
        return None
    return engine_entry(engine.rare_rules, (engine.state, *THREE_INTEGERS))


@once_for_each_engine
def consult(game: Game) -> EntryPoint | None:
    engine = game.engine
    if not engine.consults:
        return None
    return engine_entry(_consult(engine), (engine.state, *THREE_INTEGERS))


@once_for_each_engine
def follow_tips(game: Game) -> EntryPoint:
    return engine_entry(follower(move_list_at), (game.engine.view, *THREE_INTEGERS))


def seed_libraries(_stream: Record, game_key: int, _second: int, _third: int) -> int:
    """Make `random` and `np.random` depend on the game alone."""
    seed = scramble(game_key, streams.LIBRARY_RANDOM) >> 31
    random.seed(seed)
    np.random.seed(seed ^ 1)
    return 0


@functools.cache
def reseed() -> EntryPoint:
    return engine_entry(seed_libraries, (STREAM, *THREE_INTEGERS), options=SCRIPT_OPTIONS)


# Sampled worlds, and playing them out. Scripts reach this through `tacosim.toolkit`.

# What a script asks about a world.
WHOLE_GAME, THIS_ROUND, CARDS_HELD, USUAL_CHOICE, SET_TABLE, SEARCH = range(6)
LOST, UNDECIDED, WON = range(3)  # with stakes, a playout gives WON times the score
NO_WORLD = -(2**61)
FORGETFUL_PLAYOUTS = Correction(
    "playouts forgot some of what the players had seen, and `search` dropped moves that it had not tried",
    lambda rules, uses_playouts: uses_playouts,
)
TOO_MANY = f"it asked for more than {limits.PLAYOUTS_PER_DECISION:,} playouts in one decision"


@helper
def ask_about_world(view: View, world: int, question: int, subject: int) -> int:
    if view._playouts == 0:
        raise RuntimeError("playouts must be imported at the top of the script, and called from a plain function")
    return call_at(view._playouts, view._job, world, question, subject)


@routine
def seat_for_playout(job: Record, world: int) -> None:
    own = job.seating[job.table.state.decider]
    for seat in range(job.table.state.players):
        take_seat(job.playout_table, seat, job.entrants[seat if job.is_rehearsal else own].playout, world)


def _explore(engine: Engine) -> Callable[..., int]:
    observe, take_notes = engine.observe, engine.take_notes
    sample_world, cards_held, consults = engine.sample_world, engine.cards_held, engine.consults

    def explore(job: Record, world: int, question: int, subject: int) -> int:
        """Answer a question on a world. The subject is a move's code, a seat and a card, or a search's address."""
        table, playout_table = job.table, job.playout_table
        if job.clean_view_at != table.heartbeat:
            observe(table.state, table.state.decider, job.clean_view)
            take_notes(table.state, table.state.decider, job.notes)
            job.clean_view_at = table.heartbeat
            job.playout_count = 0
        if table.halted:
            raise InterruptedError
        if question == SEARCH:
            return call_at(job.search, job, world, subject, 0)
        entrant = job.entrants[job.seating[table.state.decider]]
        if question == USUAL_CHOICE:
            view = playout_table.views[0]
            copy(view, job.clean_view)
            copy(view._moves, table.moves)
            take_seat(playout_table, 0, entrant.playout, world)
            begin_thinking(view, table.move_count)
            return find_move(table, call_at(entrant.playout.decide, view, table.move_count, 0, 0))
        if consults:  # its world may ask the seats for their secret answers
            seat_for_playout(job, world)
        sample_world(job.clean_view, job.notes, playout_table.state, world)
        if question == CARDS_HELD:
            return cards_held(playout_table.state, subject >> 8, subject & 255)
        job.playout_count += 1
        if job.playout_count > limits.PLAYOUTS_PER_DECISION:
            raise RuntimeError(TOO_MANY)
        seat_for_playout(job, world)
        state = playout_table.state
        state.one_round = question in (THIS_ROUND, SET_TABLE)
        playout_table.heartbeat += 1
        if question == SET_TABLE:
            return NO_WORLD if state.decider == NOBODY else 0
        if find_move(table, subject) == NO_CHOICE:
            raise ValueError("it asked for a playout of a move that is not legal")
        if state.decider == NOBODY:  # no world was found, which favours no move
            return 0 if state.scoring.kind == FOR_STAKES else UNDECIDED
        playout_table.moves[0] = subject
        if call_at(job.play_on, playout_table, 0, 0, 0) != FINISHED:
            raise ValueError("its PLAYOUT strategy returned a move that is not legal")
        if state.scoring.kind == FOR_STAKES:
            return WON * side_score(state, 0)
        is_drawn = state.winner == NOBODY and (state.teams or state.players) > 1
        return UNDECIDED if is_drawn else WON if state.winner == 0 else LOST

    return explore


@once_for_each_engine
def explore(game: Game) -> EntryPoint:
    arguments = (job_record(game.engine), *THREE_INTEGERS)
    notice = f"Compiling playouts for {game.title}. This happens once."
    return engine_entry(_explore(game.engine), arguments, notice)


@once_for_each_engine
def world_rules(game: Game) -> EntryPoint | None:
    engine = game.engine
    return engine_entry(engine.world_rules, (engine.state, *THREE_INTEGERS)) if engine.world_rules else None


def allow_playouts(game: Game, job: Record) -> None:
    job["playouts"] = explore(game).address
    job["playout_table"]["state"]["world_rules"] = entry.address if (entry := world_rules(game)) else 0
