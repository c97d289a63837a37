"""Each move's chance to win, from playouts on one player's knowledge."""

import itertools
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tacosim.compiler.intrinsics import scramble
from tacosim.engine import playouts
from tacosim.engine.game import Game
from tacosim.engine.records import Record
from tacosim.runs.sums import moments
from tacosim.stats.estimates import Estimate, Moments, share_difference, wilson

ASSUMPTION = (
    "The coach sees only what you know. It places the unseen cards at random, "
    "and assumes that everyone, you included, plays like expert from here on."
)
LEAST_WORLDS = 30
REVIEW_SECONDS = 4.0
SUSPECTS = 5


def _wins(game: Game, job: Record, choices: Sequence[int], worlds: Iterator[int], seconds: float) -> np.ndarray:
    """A row for each choice and a column for each world, which all the choices share."""
    explore = playouts.explore(game).call
    codes = job["table"]["moves"][list(choices)].tolist()
    deadline = time.monotonic() + seconds
    results: list[list[bool]] = []
    while len(results) < LEAST_WORLDS or time.monotonic() < deadline:
        world = scramble(next(worlds), 0)
        job["playout_count"] = 0
        results.append([explore(job, world, playouts.WHOLE_GAME, code) == playouts.WON for code in codes])
    return np.array(results).T


def advise(game: Game, job: Record, seconds: float) -> list[Estimate]:
    """For each open move of a job's snapshot."""
    wins = _wins(game, job, range(job["table"]["move_count"]), itertools.count(), seconds)
    return [wilson(int(row.sum()), len(row)) for row in wins]


@dataclass(frozen=True)
class Decision:
    job: Record
    choice: int
    move_names: list[str]
    when: str


def costliest(game: Game, decisions: Sequence[Decision]) -> list[tuple[Decision, int, Estimate]]:
    """Clear mistakes, worst first, each with the better move and what it would have gained.

    The suspects are picked on some worlds and judged on others, or the luckiest estimates would top the list.
    """
    worlds = itertools.count()
    suspects = []
    for decision in decisions:
        choices = range(len(decision.move_names))
        rates = _wins(game, decision.job, choices, worlds, REVIEW_SECONDS / 2 / len(decisions)).mean(axis=1)
        suspects.append((rates.max() - rates[decision.choice], int(rates.argmax()), decision))
    mistakes = []
    for _, better, decision in sorted(suspects, key=lambda suspect: -suspect[0])[:SUSPECTS]:
        wins = _wins(game, decision.job, (better, decision.choice), worlds, REVIEW_SECONDS / 2 / SUSPECTS)
        gain = share_difference(Moments(moments(*wins)))
        if gain.low > 0:
            mistakes.append((decision, better, gain))
    return sorted(mistakes, key=lambda mistake: -mistake[2].value)
