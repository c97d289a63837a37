"""Sampled worlds, and playing them out. Scripts reach this through `tacosim.toolkit`."""

import functools
from collections.abc import Callable

from tacosim import limits
from tacosim.compiler.intrinsics import call_at, copy
from tacosim.compiler.routines import EntryPoint
from tacosim.engine.game import Correction, Engine, Game
from tacosim.engine.job import job_record
from tacosim.engine.loop import FINISHED, NO_CHOICE, THREE_INTEGERS, begin_thinking, find_move, take_seat
from tacosim.engine.records import NOBODY, Record

# What a script asks about a world.
WHOLE_GAME, THIS_ROUND, CARDS_HELD, USUAL_CHOICE, WITH_REASONS = range(5)
LOST, UNDECIDED, WON = range(3)
OUTCOME_BITS = 2  # an answer WITH_REASONS has the reasons above these
FORGETFUL_PLAYOUTS = Correction(
    "playouts forgot some of what the players had seen, and `search` dropped moves that it had not tried", True
)
TOO_MANY = f"it asked for more than {limits.PLAYOUTS_PER_DECISION:,} playouts in one decision"


def _explore(engine: Engine) -> Callable[..., int]:
    observe, take_notes, reasons_met = engine.observe, engine.take_notes, engine.reasons_met
    sample_world, cards_held = engine.sample_world, engine.cards_held

    def explore(job: Record, world: int, question: int, subject: int) -> int:
        """Answer a question on a world. The subject is a move's code, or a seat and a card."""
        table, playout_table = job.table, job.playout_table
        if job.clean_view_at != table.heartbeat:
            observe(table.state, table.state.decider, job.clean_view)
            take_notes(table.state, table.state.decider, job.notes)
            job.clean_view_at = table.heartbeat
            job.playout_count = 0
        if table.halted:
            raise InterruptedError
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
        if find_move(table, subject) == NO_CHOICE:
            raise ValueError("it asked for a playout of a move that is not legal")
        for seat in range(playout_table.state.players):
            take_seat(playout_table, seat, entrant.playout, world)
        playout_table.state.one_round = question == THIS_ROUND
        playout_table.moves[0] = subject
        playout_table.heartbeat += 1
        if call_at(job.play_on, playout_table, 0, 0, 0) != FINISHED:
            raise ValueError("its PLAYOUT strategy returned a move that is not legal")
        winner = playout_table.state.winner
        outcome = UNDECIDED if winner == NOBODY else WON if winner == 0 else LOST
        return outcome | reasons_met(playout_table.state) << OUTCOME_BITS if question == WITH_REASONS else outcome

    return explore


@functools.cache
def explore(game: Game) -> EntryPoint:
    arguments = (job_record(game.engine), *THREE_INTEGERS)
    notice = f"Compiling playouts for {game.title}. This happens once."
    return EntryPoint(_explore(game.engine), arguments, f"{game.name} explore", notice)
