"""Games from which a learner gathers a gradient, played like any others on this machine's cores."""

import itertools
import threading
from collections.abc import Mapping

import numpy as np

from tacosim.compiler.intrinsics import address_of, as_argument
from tacosim.engine.records import Record, blank
from tacosim.learning.network import load_weights, parts_in_use, think
from tacosim.learning.weights import Weights
from tacosim.runs.backends.batches import Batch, BatchPlayer
from tacosim.runs.backends.threads import Threads
from tacosim.runs.plans.pace import Pace
from tacosim.runs.plans.plan import Arm, Plan
from tacosim.scripting.script import Script
from tacosim.training.experience import EXPERIENCE, LESSON
from tacosim.training.noting import learning_steps


class _LearningPlayer(BatchPlayer):
    """Each thread adds to a gradient of its own."""

    def __init__(self, plan: Plan, scripts: Mapping[str, Script]) -> None:
        super().__init__(plan, scripts, lambda plan, rows: {}, keeps_rows=False)
        self.network = self.contestants.network(plan.arms[0], plan.arms[0].lineup[0])
        self.lesson = blank(LESSON)
        self.lesson["network"], self.lesson["think"] = address_of(self.network), think(plan.game).address
        self._steps = learning_steps(plan.game)
        self.lesson["learn"] = self._steps.learn.address
        self.by_thread: dict[int, tuple[Record, Record]] = {}

    def _new_job(self, arm: Arm, start: int) -> Record:
        if threading.get_ident() not in self.by_thread:
            experience, ending = blank(EXPERIENCE), blank(self.plan.game.engine.state)
            experience["lesson"], experience["ending"] = address_of(self.lesson), address_of(ending)
            self.by_thread[threading.get_ident()] = experience, ending
        job = super()._new_job(arm, start)
        job["experience"] = address_of(self.by_thread[threading.get_ident()][0])
        job["play_game"] = self._steps.play_game.address
        policies = job["entrants"]["own"]
        policies["think"][policies["network"] == self.lesson["network"]] = self._steps.think.address
        return job

    def play(self, start: int, stop: int) -> Batch:
        batch = super().play(start, stop)
        self._steps.learn.call(as_argument(self.by_thread[threading.get_ident()][0]), 0, 0, 0)
        return batch


class Practice:
    """The learner is each arm's first entrant."""

    def __init__(self, plan: Plan, scripts: Mapping[str, Script], pace: Pace, endings: int) -> None:
        """Each game's ending is played again `endings` times, which only suits players without a memory."""
        self._player = _LearningPlayer(plan, scripts)
        self._player.lesson["endings"] = endings
        self._threads = Threads(self._player, pace.workers, pace.timeout)

    def play(self, weights: Weights, temperature: float, start: int, stop: int) -> tuple[Weights, int]:
        """The gradient from these games of every arm, and how many decisions went into it."""
        lesson = self._player.lesson
        load_weights(self._player.network, weights)
        lesson["temperature"] = temperature
        lesson["second_transposed"][: len(weights.second)] = weights.second.swapaxes(1, 2)
        cuts = np.unique(np.linspace(start, stop, self._threads.workers + 1).astype(int)).tolist()
        for future in [self._threads.submit(*cut) for cut in itertools.pairwise(cuts)]:
            self._threads.wait_for(future)
        total, decisions = Weights(*(np.zeros(each.shape, np.int32) for each in weights)), 0
        for experience, _ in self._player.by_thread.values():
            for whole, part in zip(total, parts_in_use(experience["gradient"], weights)):
                whole += part
                part[:] = 0
            decisions += int(experience["learnt_count"])
            experience["learnt_count"] = 0
        return total, decisions

    def close(self) -> None:
        self._threads.close()
