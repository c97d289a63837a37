"""A designer's goals, and how far an estimate is from meeting one."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tacosim.errors import InputError
from tacosim.houserules.settings import plain_text
from tacosim.stats.estimates import Estimate

DEFAULT_GOALS = ("seat_gap<0.05", "skill>0.1", "strongest_card<0.1", "last_play_turns<0.3")
DEFAULTS_IN_WORDS = "fair seats, skill that counts, no card that dominates, and an ending that does not undo the game"
GOAL = re.compile(r"([^<>=]+?)\s*(<|>|=)=?\s*([+-]?(?:\d{1,12}\.?\d{0,20}|\.\d{1,20}))\s*(%?)")
SMALLEST_SCALE = 0.1


class Goal(NamedTuple):
    metric: str
    sign: str  # "<", ">", or "=" for as near as can be
    target: float

    def __str__(self) -> str:
        return f"{self.metric}{self.sign}{self.target:.10g}"

    def miss(self, found: Estimate, stretch: float = 1.0) -> Estimate:
        """How far it lies on the wrong side, as a share of the target. `stretch` widens its interval."""
        value, low, high = (found.value + (end - found.value) * stretch - self.target for end in found[:3])
        if self.sign == "=":
            ends = (abs(value), max(0.0, low, -high), max(-low, high))
        else:
            ends = (value, low, high) if self.sign == "<" else (-value, -high, -low)
        return Estimate(*ends).scaled(1 / max(abs(self.target), SMALLEST_SCALE))

    def least_favourable(self, by_level: Sequence[Estimate]) -> Estimate:
        """The interval is one for the worse of the true values, whichever level that is."""
        if self.sign == "=":
            return max(by_level, key=lambda each: abs(each.value - self.target))
        worst = max if self.sign == "<" else min
        return Estimate(*(worst(each[part] for each in by_level) for part in range(3)))


def parse_goal(text: str) -> Goal:
    found = GOAL.fullmatch(plain_text(text).replace("≤", "<").replace("≥", ">"))
    if not found:
        raise InputError(f"'{text}' is not a goal. Write METRIC<X, METRIC>X or METRIC=X, in quotes: \"seat_gap<0.03\".")
    return Goal(found[1], found[2], float(found[3]) / (100 if found[4] else 1))


class Misses(NamedTuple):
    """One candidate's misses. `bounds` is below zero where every bound is kept."""

    bounds: Estimate  # the worst of its misses on < and >
    shortfall: float  # the sum of those
    distance: Estimate  # the sum of its misses on =


def misses(goals: Sequence[Goal], found: Sequence[Estimate], stretch: float = 1.0) -> Misses:
    bounds = [goal.miss(each, stretch) for goal, each in zip(goals, found) if goal.sign != "="]
    distances = [goal.miss(each, stretch) for goal, each in zip(goals, found) if goal.sign == "="]
    return Misses(
        Estimate(*(max((each[part] for each in bounds), default=-1.0) for part in range(3))),
        sum(max(each.value, 0) for each in bounds),
        Estimate(*(sum(each[part] for each in distances) for part in range(3))),
    )
