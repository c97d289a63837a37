"""Sampled worlds, and playing them out. Scripts reach this through `tacosim.toolkit`."""

from collections.abc import Callable

from tacosim import limits
from tacosim.compiler.intrinsics import call_at, copy
from tacosim.compiler.routines import EntryPoint, helper
from tacosim.engine.game import Correction, Engine, Game, once_for_each_engine
from tacosim.engine.job import job_record
from tacosim.engine.loop import FINISHED, NO_CHOICE, THREE_INTEGERS, begin_thinking, find_move, take_seat
from tacosim.engine.records import NOBODY, Record, View

# What a script asks about a world.
WHOLE_GAME, THIS_ROUND, CARDS_HELD, USUAL_CHOICE, SET_TABLE, SEARCH = range(6)
LOST, UNDECIDED, WON = range(3)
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


def _explore(engine: Engine) -> Callable[..., int]:
    observe, take_notes = engine.observe, engine.take_notes
    sample_world, cards_held = engine.sample_world, engine.cards_held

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
        sample_world(job.clean_view, job.notes, playout_table.state, world)
        if question == CARDS_HELD:
            return cards_held(playout_table.state, subject >> 8, subject & 255)
        job.playout_count += 1
        if job.playout_count > limits.PLAYOUTS_PER_DECISION:
            raise RuntimeError(TOO_MANY)
        for seat in range(playout_table.state.players):
            take_seat(playout_table, seat, entrant.playout, world)
        playout_table.state.one_round = question in (THIS_ROUND, SET_TABLE)
        playout_table.heartbeat += 1
        if question == SET_TABLE:
            return 0
        if find_move(table, subject) == NO_CHOICE:
            raise ValueError("it asked for a playout of a move that is not legal")
        playout_table.moves[0] = subject  # a world that could not be made is a game that is over
        if call_at(job.play_on, playout_table, 0, 0, 0) != FINISHED:
            raise ValueError("its PLAYOUT strategy returned a move that is not legal")
        winner = playout_table.state.winner
        return UNDECIDED if winner == NOBODY else WON if winner == 0 else LOST

    return explore


@once_for_each_engine
def explore(game: Game) -> EntryPoint:
    arguments = (job_record(game.engine), *THREE_INTEGERS)
    notice = f"Compiling playouts for {game.title}. This happens once."
    return EntryPoint(_explore(game.engine), arguments, f"{game.engine.name} explore", notice)
