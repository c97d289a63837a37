"""Games in which a learner notes each of its decisions, played like any others on this machine's cores."""

import itertools
import threading
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from tacosim.compiler.intrinsics import address_of
from tacosim.engine.records import Record, blank
from tacosim.learning.network import DECISION, EXPERIENCE, load_weights
from tacosim.learning.weights import Weights
from tacosim.runs.backends.batches import Batch, BatchPlayer
from tacosim.runs.backends.threads import Threads
from tacosim.runs.plans.pace import Pace
from tacosim.runs.plans.plan import Arm, Plan
from tacosim.runs.plans.rows import Rows
from tacosim.scripting.script import Script

ROOM = 2**17  # decisions in one arm's batch; only games that go on for hundreds of rounds could fill it


class _NotingPlayer(BatchPlayer):
    """This player's batches hold, as `rows`, the learner's decisions, and whether each one's seat won."""

    def __init__(self, plan: Plan, scripts: Mapping[str, Script]) -> None:
        super().__init__(plan, scripts, lambda plan, rows: {}, keeps_rows=False)
        self._own = threading.local()

    def _new_job(self, arm: Arm, start: int) -> Record:
        own = self._own
        if not hasattr(own, "decisions"):
            own.decisions, own.experience = np.empty(ROOM, DECISION), blank(EXPERIENCE)
            own.experience["room"], own.experience["decisions"] = ROOM, address_of(own.decisions)
        own.experience["count"] = 0
        job = super()._new_job(arm, start)
        job["experience"] = address_of(own.experience)
        return job

    def _play_arm(self, arm: Arm, slots: dict[str, int], start: int, stop: int) -> tuple[Rows, float]:
        rows, seconds = super()._play_arm(arm, slots, start, stop)
        count = self._own.experience["count"]
        decisions = self._own.decisions[:count].view(np.uint8).copy().view(DECISION)
        if count == ROOM:
            decisions = decisions[decisions["game_id"] < decisions["game_id"][-1]]
        winners = rows["winner_seat"][decisions["game_id"] - start]
        decisions["game_id"] = decisions["game_id"] * len(self.plan.arms) + int(arm.name)
        self._own.noted.append((decisions, np.where(winners < 0, 0.5, winners == decisions["seat"])))
        return rows, seconds

    def play(self, start: int, stop: int) -> Batch:
        self._own.noted = []
        return replace(super().play(start, stop), rows=self._own.noted)


class Practice:
    """The learner is each arm's first entrant. Arms are named by their numbers."""

    def __init__(self, plan: Plan, scripts: Mapping[str, Script], pace: Pace) -> None:
        player = _NotingPlayer(plan, scripts)
        self._network = player.contestants.network(plan.arms[0], plan.arms[0].lineup[0])
        self._network["is_learning"] = True
        self._threads = Threads(player, pace.workers, pace.timeout)

    def play(self, weights: Weights, start: int, stop: int) -> tuple[np.ndarray, np.ndarray]:
        """These games of every arm: the decisions, in an order that the workers cannot change, and their outcomes."""
        load_weights(self._network, weights)
        cuts = np.unique(np.linspace(start, stop, self._threads.workers + 1).astype(int)).tolist()
        futures = [self._threads.submit(*cut) for cut in itertools.pairwise(cuts)]
        by_arm = zip(*(self._threads.wait_for(future).rows for future in futures))
        decisions, won = zip(*itertools.chain.from_iterable(by_arm))
        return np.concatenate([each.view(np.uint8) for each in decisions]).view(DECISION), np.concatenate(won)

    def close(self) -> None:
        self._threads.close()
