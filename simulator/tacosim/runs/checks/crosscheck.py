"""Putting real decisions to a script's compiled form and to Python, to see that they agree."""

import math
import random
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from tacosim.compiler.intrinsics import as_argument, as_bytes
from tacosim.engine import loop
from tacosim.engine.records import Record
from tacosim.runs.plans.plan import Arm
from tacosim.runs.seats.asking import Asker
from tacosim.runs.seats.contestants import Contestants
from tacosim.scripting.plainview import moves_of
from tacosim.scripting.player import Player
from tacosim.scripting.source import describe_failure

CLOSE_ENOUGH = 1e-9  # sums and powers may differ in their last bits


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
    return Outcome(choice, np.concatenate([view["_ratings"], view["memory"]]), int(view["_stream"]["position"]))


def _library_state(player: Player) -> Any:
    if not player.script.dependencies.uses_library_random:
        return None
    _, keys, place, *_ = np.random.get_state()
    return random.getstate(), keys[0], place


class CrossCheck:
    def __init__(self, contestants: Contestants, arm: Arm, player: Player, job: Record) -> None:
        """The job's games are played as usual, except that `player` is asked twice."""
        self.contestants, self.arm, self.player, self.job = contestants, arm, player, job
        for seated, entrant in zip(job["entrants"], arm.lineup):
            if contestants.player(arm, entrant) is player:
                seated["own"]["decide"] = 0
        self._asker = Asker(contestants, arm, job, player)

    def play(self, games: int, seconds: float = math.inf) -> Verdict:
        """Up to the first difference or failure. Another script's failure is raised."""
        deadline, choice = time.monotonic() + seconds, loop.NO_CHOICE
        columns = np.empty((0, games), np.int32)
        with np.errstate(all="ignore"):
            while self.contestants.play_games.call(as_argument(self.job), columns, choice) == loop.WAITING:
                found = self._ask_both() if self._asker.player is self.player else self._asker.ask()
                if isinstance(found, Verdict):
                    return found
                choice = found
                if time.monotonic() > deadline:
                    break
        return Verdict()

    def _ask_both(self) -> int | Verdict:
        asker, view = self._asker, as_bytes(self._asker.view)
        before = view.copy()
        compiled = _outcome(asker, asker.ask)
        after, view[:] = view.copy(), before
        asker.begin_game()
        library_before = _library_state(self.player)
        python = _outcome(asker, asker.interpret)
        view[:] = after
        errors = [each.choice for each in (python, compiled) if isinstance(each.choice, BaseException)]
        # The two forms get different numbers from `random`.
        if _library_state(self.player) != library_before or len(errors) == 2:
            return Verdict(error=errors[0]) if isinstance(compiled.choice, BaseException) else compiled.choice
        is_close = np.allclose(compiled.numbers, python.numbers, CLOSE_ENOUGH, CLOSE_ENOUGH, equal_nan=True)
        if isinstance(compiled.choice, int) and is_close and compiled[::2] == python[::2]:
            return compiled.choice
        return Verdict(self._difference(compiled, python))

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
            place = int(np.argmin(np.isclose(compiled.numbers, python.numbers, CLOSE_ENOUGH, CLOSE_ENOUGH, True)))
            subject = f'the rating of "{deed(place)}"' if place < len(moves) else "a value in view.memory"
            what = f"{subject} is {compiled.numbers[place]:g}, where in Python it is {python.numbers[place]:g}"
        when = f"turn {self.job['table']['state']['turns']} of game {self.job['game_id']}, seed {self.job['seed']}"
        return f"compiled, {what} ({when})"
