"""Putting real decisions to a script's compiled form and to Python, to see that they agree.

Two tables play the same game in step. One has every shortcut of real play. The other has none, and Python sits there.
"""

import contextlib
import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tacosim.compiler.intrinsics import as_argument, copy
from tacosim.engine import loop
from tacosim.engine.plainview import moves_of
from tacosim.engine.records import MEMORY_SLOTS, Record, blank
from tacosim.runs.checks import draws
from tacosim.runs.plans.plan import Arm
from tacosim.runs.seats.asking import Asker
from tacosim.runs.seats.contestants import Contestants
from tacosim.scripting.player import Player
from tacosim.scripting.source import describe_failure

# Sums and powers may differ in their last bits.
CLOSE_IN_FLOAT64, CLOSE_IN_FLOAT32 = 1e-9, 1e-4


class Outcome(NamedTuple):
    choice: int | BaseException
    numbers: np.ndarray  # the ratings and the memory
    draws: int


class Verdict(NamedTuple):
    difference: str = ""
    error: BaseException | None = None  # Python's own, where both forms failed


def _outcome(asker: Asker, ask: Callable[[], int]) -> Outcome:
    asker.job["playout_count"] = 0
    try:
        choice: int | BaseException = ask()
    except (Exception, SystemExit) as error:
        choice = error
    view = asker.view
    ratings = view["_ratings"][: asker.job["table"]["move_count"] if asker.player.script.form == "rate" else 0]
    return Outcome(choice, np.concatenate([ratings, view["memory"]]), int(view["_stream"]["position"]))


class CrossCheck:
    def __init__(self, contestants: Contestants, arm: Arm, player: Player, job: Record) -> None:
        """The job's games are played as usual, except that `player` is asked twice."""
        self.contestants, self.arm, self.player, self.job = contestants, arm, player, job
        job["entrants"]["own"]["decide"] = 0
        self._full_job = blank(job.dtype)
        copy(self._full_job, job)
        self._full_job["entrants"]["own"]["unread"] = self._full_job["entrants"]["playout"]["unread"] = 0
        self._full_job["reseed"] = 0
        self._asker, self._python_asker = (Asker(contestants, arm, each, player) for each in (job, self._full_job))
        self._tolerance = CLOSE_IN_FLOAT32 if player.entry and player.entry.usage.has_float32 else CLOSE_IN_FLOAT64
        self.compared = 0  # decisions

    def play(self, games: int, seconds: float = math.inf) -> Verdict:
        """Play up to the first difference or failure, or for `seconds` of processor time.

        Another script's failure is raised.
        """
        deadline, choice = math.inf, loop.NO_CHOICE
        columns, play = np.empty((0, games), np.int32), self.contestants.play_games.call
        with np.errstate(all="ignore"):
            while time.thread_time() < deadline and play(as_argument(self.job), columns, choice) == loop.WAITING:
                play(as_argument(self._full_job), columns, choice)
                self._asker.begin_game()
                self._python_asker.begin_game()
                found = self._ask_both() if self._asker.player is self.player else self._asker.ask()
                if isinstance(found, Verdict):
                    return found
                choice = found
                if self.compared:  # the first may have had to wait for the compiler
                    deadline = min(deadline, time.thread_time() + seconds)
        return Verdict()

    def _ask_both(self) -> int | Verdict:
        script = self.player.script
        same_draws = draws.drawing_from(draws.compiled_state(), script) if script.uses_library_random else None
        compiled = _outcome(self._asker, self._asker.ask)
        with same_draws or contextlib.nullcontext():
            python = _outcome(self._python_asker, self._python_asker.interpret)
        self.compared += 1
        if isinstance(python.choice, BaseException) and isinstance(compiled.choice, BaseException):
            return Verdict(error=python.choice)
        is_same = compiled.choice == python.choice and compiled.draws == python.draws
        if isinstance(compiled.choice, int) and is_same and self._agreeing(compiled, python).all():
            return compiled.choice
        return Verdict(self._difference(compiled, python))

    def _agreeing(self, compiled: Outcome, python: Outcome) -> np.ndarray:
        return np.isclose(compiled.numbers, python.numbers, self._tolerance, self._tolerance, equal_nan=True)

    def _difference(self, compiled: Outcome, python: Outcome) -> str:
        moves, names = moves_of(self.job["table"]), ["itself", *(f"seat {n}" for n in range(1, self.arm.players))]
        describe = self.contestants.game.narrator(self.arm.rules).describe_move

        def deed(choice: int | BaseException) -> str:
            return (
                describe(moves[choice], names)
                if isinstance(choice, int)
                else f"fail ({describe_failure(choice, set())[1]})"
            )

        if compiled.choice != python.choice:
            what = f"it would {deed(compiled.choice)}, where in Python it would {deed(python.choice)}"
        elif compiled.draws != python.draws:
            what = "it draws on chance more or less often than in Python"
        else:
            place = int(np.argmin(self._agreeing(compiled, python)))
            subject = (
                f'the rating of "{deed(place)}"'
                if place < len(compiled.numbers) - MEMORY_SLOTS
                else "a value in view.memory"
            )
            what = f"{subject} is {compiled.numbers[place]:g}, where in Python it is {python.numbers[place]:g}"
        when = f"turn {self.job['table']['state']['turns']} of game {self.job['game_id']}, seed {self.job['seed']}"
        return f"compiled, {what} ({when})"
