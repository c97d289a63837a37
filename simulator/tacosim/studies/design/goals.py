"""A designer's goals, and how far an estimate is from meeting one."""

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from tacosim.errors import InputError
from tacosim.houserules.settings import plain_text
from tacosim.stats.estimates import Estimate

DEFAULT_GOALS = ("seat_gap<0.05", "skill>0.1", "strongest_card<0.1", "last_play_turns<0.3")
DEFAULTS_IN_WORDS = (
    "fair seats",
    "skill that counts",
    "no card that dominates",
    "an ending that does not undo the game",
)
ANY_ENDING = "last_play_turns<1"  # the default where a deciding round is no flaw: it is shown, and bounds nothing
RATE_TOLERANCE, OTHER_TOLERANCE = 0.02, 2.0
NUMBER = r"(?:\d{1,12}\.?\d{0,20}|\.\d{1,20})"
GOAL = re.compile(rf"([^<>=]+?)\s*(<|>|=)=?\s*([+-]?{NUMBER})\s*(%?)(?:\s*(?:±|\+/?-)\s*({NUMBER})\s*(%?))?")
SMALLEST_SCALE = 0.1


class Goal(NamedTuple):
    metric: str
    sign: str  # "<", ">", or "=" for as near as can be
    target: float
    tolerance: float | None = None  # of an "=" goal. Studies stored without one take the nearest as meeting it

    def __str__(self) -> str:
        within = "" if self.tolerance is None else f"+-{self.tolerance:.10g}"
        return f"{self.metric}{self.sign}{self.target:.10g}{within}"

    def is_within_tolerance(self, found: Estimate) -> bool:
        """True if the whole interval is, or if the goal has no tolerance."""
        return (
            self.tolerance is None
            or self.target - self.tolerance <= found.low <= found.high <= self.target + self.tolerance
        )

    def miss(self, found: Estimate, stretch: float = 1.0) -> Estimate:
        """How far it lies on the wrong side, as a share of the target. `stretch` widens its interval."""
        value, low, high = (found.value + (end - found.value) * stretch - self.target for end in found[:3])
        if self.sign == "=":
            ends = (abs(value), max(0.0, low, -high), max(-low, high))
        else:
            ends = (value, low, high) if self.sign == "<" else (-value, -high, -low)
        return Estimate(ends[0], ends[1], ends[2]).scaled(1 / max(abs(self.target), SMALLEST_SCALE))

    def least_favourable(self, by_level: Sequence[Estimate]) -> Estimate:
        """The interval is one for the worse of the true values, whichever level that is."""
        if self.sign == "=":
            return max(by_level, key=lambda each: abs(each.value - self.target))
        worst = max if self.sign == "<" else min
        value, low, high = (worst(each[part] for each in by_level) for part in range(3))
        return Estimate(value, low, high, is_training_bound=any(each.is_training_bound for each in by_level))


def parse_goal(text: str) -> Goal:
    found = GOAL.fullmatch(plain_text(text).replace("≤", "<").replace("≥", ">"))
    if not found:
        raise InputError(f"'{text}' is not a goal. Write METRIC<X, METRIC>X or METRIC=X, in quotes: \"seat_gap<0.03\".")
    metric, sign, target, in_percent, tolerance, tolerance_in_percent = found.groups()
    if tolerance and (sign != "=" or float(tolerance) == 0):
        raise InputError(f"In '{text}', only an = goal takes a tolerance, above 0, as in \"win_rate=0.5+-0.03\".")
    within = float(tolerance) / (100 if in_percent or tolerance_in_percent else 1) if tolerance else None
    return Goal(metric, sign, float(target) / (100 if in_percent else 1), within)


class Misses(NamedTuple):
    """One candidate's misses. `bounds` is below zero where every bound is kept."""

    bounds: Estimate  # the worst of its misses on < and >
    shortfall: float  # the sum of those
    distance: Estimate  # the sum of its misses on =


def misses(goals: Sequence[Goal], found: Sequence[Estimate], stretch: float = 1.0) -> Misses:
    found = [each if not math.isnan(each.value) else Estimate(0.0, -1.0, 1.0) for each in found]  # no hand held it
    bounds = [goal.miss(each, stretch) for goal, each in zip(goals, found) if goal.sign != "="]
    distances = [goal.miss(each, stretch) for goal, each in zip(goals, found) if goal.sign == "="]
    worst = [max((each[part] for each in bounds), default=-1.0) for part in range(3)]
    total = [sum(each[part] for each in distances) for part in range(3)]
    shortfall = sum(max(each.value, 0) for each in bounds)
    return Misses(Estimate(worst[0], worst[1], worst[2]), shortfall, Estimate(total[0], total[1], total[2]))
