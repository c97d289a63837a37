"""Each move's chance to win, and a reason for the best, from playouts on one player's knowledge."""

import functools
import itertools
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from tacosim.compiler.intrinsics import as_argument, copy, scramble
from tacosim.compiler.routines import JIT_DISABLED
from tacosim.engine import playouts
from tacosim.engine.records import Record
from tacosim.errors import InputError, ScriptError
from tacosim.live.session import Session
from tacosim.render.findings import in_words, listed_briefly
from tacosim.runs.checks.vetting import vetted_contestants
from tacosim.runs.plans.strategy import StrategySpecs, load_strategies
from tacosim.runs.plans.sums import moments
from tacosim.runs.request import Request
from tacosim.stats.estimates import LEVEL, Estimate, Moments, share_difference, wilson

LEAST_WORLDS = 30
REVIEW_SECONDS = 4.0
SUSPECTS = 5


@dataclass(frozen=True)
class Playouts:
    """A row for each move, and a column for each world, which all the moves share."""

    answers: np.ndarray
    reasons: Sequence[str]

    @property
    def wins(self) -> np.ndarray:
        return self.answers & (2**playouts.OUTCOME_BITS - 1) == playouts.WON

    def chances(self) -> list[Estimate]:
        return [wilson(int(row.sum()), len(row)) for row in self.wins]

    def came_true(self, reason: int) -> np.ndarray:
        return self.answers >> playouts.OUTCOME_BITS + reason & 1

    def order(self) -> list[int]:
        return np.argsort(-self.wins.sum(axis=1), kind="stable").tolist()

    def as_good_as_best(self) -> list[int]:
        """The best, and those not clearly behind it. Luck helped to pick the best, so the test is strict."""
        wins, (best, *others) = self.wins, self.order()
        leads = {other: share_difference(Moments(moments(wins[best], wins[other]))) for other in others}
        return [best, *(other for other, lead in leads.items() if lead.p > LEVEL / len(leads))]

    def telling_reason(self, first: int, second: int) -> int | None:
        """The one that most sets two moves apart, among those that clearly do."""
        gaps = [
            share_difference(Moments(moments(*self.came_true(n)[[first, second]]))) for n in range(len(self.reasons))
        ]
        clear = [number for number, gap in enumerate(gaps) if gap.p < LEVEL / len(gaps)]
        return max(clear, key=lambda number: abs(gaps[number].value), default=None)

    def reason(self, names: Sequence[str], first: int, second: int) -> list[str]:
        if (reason := self.telling_reason(first, second)) is None:
            return []
        shares = self.came_true(reason).mean(axis=1)
        return [
            f'Why: after "{names[first]}", {self.reasons[reason]} in {shares[first]:.0%} of playouts, '
            f'against {shares[second]:.0%} after "{names[second]}".'
        ]

    def in_words(self, names: Sequence[str]) -> list[str]:
        (best, *rivals), chances = self.as_good_as_best(), self.chances()
        if len(names) == 1:
            return [f'Your only move is "{names[0]}": you win {in_words(chances[0])}.']
        if not self.wins.any() or self.wins.all():
            outcome = "wins" if self.wins.any() else "loses"
            return [f"Every move {outcome}, in each of {self.wins.shape[1]:,} playouts."]
        verdict = f'Best: "{names[best]}", which wins {in_words(chances[best])}.'
        if rivals:
            others = listed_briefly([f'"{names[each]}"' for each in rivals])
            verdict = f'"{names[best]}" wins most, {in_words(chances[best])}, but cannot be told apart from {others}.'
        behind = [move for move in self.order() if move not in (best, *rivals)]
        reasons = (self.reason(names, best, other) for other in (*behind, *rivals))
        return [verdict, *next(filter(None, reasons), [])]


@dataclass(frozen=True)
class Decision:
    job: Record
    choice: int
    move_names: list[str]
    when: str


class Coach:
    def __init__(self, request: Request, session: Session, strategy: StrategySpecs) -> None:
        """`strategy` plays every seat in the playouts."""
        assumed, *more = load_strategies(request.game, strategy)
        if more or assumed.script.uses_playouts:
            raise InputError("Advice assumes one strategy for everyone, which uses no playouts itself. Try master.")
        arm = request.arm("run", [assumed], session.arm.players, session.arm.rules)
        self.plan, self._game = request.plan("run", [arm]), request.game
        self._contestants = vetted_contestants(self.plan, request.scripts)
        player, self._policy = (
            self._contestants.player(arm, arm.lineup[0]),
            self._contestants.new_job(arm, 0)["entrants"][0]["own"],
        )
        if player.entry is None and not JIT_DISABLED:
            raise InputError(
                f"{assumed.label} is not compiled, so it cannot play thousands of playouts. Mend it first."
            )
        self._policy["decide"] = player.callable_entry.address
        self.assumption = (
            "The coach sees only what you know. It places the unseen cards at random, "
            f"and assumes that everyone, you included, plays like {assumed.label} from here on."
        )

    def _play(self, job: Record, choices: Sequence[int], worlds: Iterator[int], seconds: float) -> Playouts:
        """Play these moves out until the worlds or the time run out."""
        for entrant in job["entrants"]:
            copy(entrant["playout"], self._policy)
        explore, count = (
            functools.partial(playouts.explore(self._game).call, as_argument(job)),
            np.asarray(job)["playout_count"],
        )
        codes, deadline = job["table"]["moves"][list(choices)].tolist(), time.monotonic() + seconds
        answers = []
        for world in worlds:
            count[()], key = 0, scramble(world, 0)
            answers.append([explore(key, playouts.WITH_REASONS, code) for code in codes])
            if len(answers) >= LEAST_WORLDS and time.monotonic() > deadline:
                break
        return Playouts(np.array(answers).T, self._game.reasons)

    def try_moves(self, job: Record, worlds: Iterator[int], seconds: float = float("inf")) -> Playouts:
        """Play out each open move of a session's snapshot."""
        try:
            return self._play(job, range(job["table"]["move_count"]), worlds, seconds)
        except Exception as error:
            label = self.plan.arms[0].lineup[0].label
            raise ScriptError(
                f"{label} failed in a playout: {type(error).__name__}: {error}. Try `tacosim check`."
            ) from error

    def costliest(self, decisions: Sequence[Decision]) -> list[tuple[Decision, int, Estimate, list[str]]]:
        """Clear mistakes, worst first, each with the better move, what it would have gained, and why.

        The suspects are picked on some worlds and judged on others, or the luckiest estimates would top the list.
        """
        worlds, suspects, mistakes = itertools.count(), [], []
        for decision in decisions:
            rates = self.try_moves(decision.job, worlds, REVIEW_SECONDS / 2 / len(decisions)).wins.mean(axis=1)
            suspects.append((rates.max() - rates[decision.choice], int(rates.argmax()), decision))
        for _, better, decision in sorted(suspects, key=lambda suspect: -suspect[0])[:SUSPECTS]:
            pair = (better, decision.choice)
            played = self._play(decision.job, pair, worlds, REVIEW_SECONDS / 2 / SUSPECTS)
            gain = share_difference(Moments(moments(*played.wins)))
            if gain.low > 0:
                mistakes.append((decision, better, gain, played.reason([decision.move_names[n] for n in pair], 0, 1)))
        return sorted(mistakes, key=lambda mistake: -mistake[2].value)
