"""Noticing a script that never returns."""

import time

from tacosim.engine.records import Record
from tacosim.errors import StuckScript
from tacosim.runs.checks.blame import failure
from tacosim.runs.plans.plan import Arm
from tacosim.runs.seats.contestants import Contestants


class Watch:
    """Notices a game that makes no decision and no playout for too long."""

    def __init__(self, contestants: Contestants, arm: Arm, job: Record) -> None:
        self.contestants, self.arm, self.job = contestants, arm, job
        self._pulse, self._since = -1, time.monotonic()

    def check(self, timeout: float) -> None:
        pulse = int(self.job["table"]["heartbeat"] + self.job["playout_table"]["heartbeat"])
        if pulse != self._pulse:
            self._pulse, self._since = pulse, time.monotonic()
        elif time.monotonic() - self._since > timeout:
            cause = f"it has not returned in {timeout:g} s. Look for an endless loop, or raise --timeout"
            raise StuckScript(str(failure(self.contestants, self.arm, self.job, cause)))
