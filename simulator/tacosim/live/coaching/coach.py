"""Picking one move to recommend, and finding a finished game's mistakes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tacosim.engine.records import Record
from tacosim.live.coaching import wording
from tacosim.live.coaching.evidence import Playouts
from tacosim.live.coaching.rehearsing import Opinion, Rehearser
from tacosim.live.session import contestants_of, second_opinion
from tacosim.live.telling import Decision
from tacosim.runs.plans.plan import Arm
from tacosim.runs.plans.strategy import Strategy, load_strategies
from tacosim.runs.request import Request
from tacosim.stats.estimates import Estimate, wilson
from tacosim.text import listed

SURVEY_SECONDS, FINAL_SECONDS, REVIEW_SECONDS = 0.3, 0.45, 4.0
MOST_WORLDS = 20_000  # in a look that is limited by time
FINALISTS, SUSPECTS, MISTAKES_SHOWN = 3, 5, 3


@dataclass(frozen=True)
class Counsel:
    choice: int
    sentences: list[str]
    survey: Playouts  # of every move
    final: Playouts  # of those that were worth a closer look, in other worlds; or else the survey again

    def table(self) -> list[tuple[int, Estimate]]:
        """Each move with its chance to win, from all its playouts, best first."""
        looks = [self.survey] if self.final is self.survey else [self.survey, self.final]
        rows = []
        for move in self.survey.moves:
            wins = [look.wins(move) for look in looks if move in look.moves]
            rows.append((move, wilson(sum(int(each.sum()) for each in wins), sum(map(len, wins)))))
        return sorted(rows, key=lambda row: -row[1].value)


class Mistake(NamedTuple):
    number: int  # of the decision, from 0
    cost: Estimate
    sentences: list[str]


class Review(NamedTuple):
    chances: list[Estimate]  # after each decision
    mistakes: list[Mistake]  # the clear ones, worst first


def _worlds(look: int) -> range:
    return range(look * MOST_WORLDS, (look + 1) * MOST_WORLDS)


class Coach:
    def __init__(self, request: Request, table: Arm, own: Strategy, opponents: Sequence[Strategy]) -> None:
        """`own` is how the player goes on after the move, and `opponents` are the other seats in turn."""
        self.rehearser = rehearser = Rehearser(request, table, [own, *opponents])
        own_style = "grandmaster" if rehearser.searches else rehearser.labels[0]
        others = listed(list(dict.fromkeys(rehearser.labels[1:]))) if opponents else ""
        self.assumption = (
            "The coach sees only what you know, and places the unseen cards at random. "
            f"It assumes that you go on like {own_style}" + (f", and the others like {others}." if others else ".")
        )
        casual = load_strategies(request.game, "casual")[0]
        steady = casual.but({"slips": 0} if "slips" in casual.params else {})
        arm = request.pool_arm("run", [steady], table.players, table.rules)
        # A casual player that is only master with slips says nothing about newcomers.
        self._newcomer = None if casual.script.asks_master else (contestants_of(request, arm), arm)

    def newcomers_choice(self, table: Record) -> int | None:
        return self._newcomer and second_opinion(*self._newcomer, table)

    def chances(self, decision: Decision, seconds: float) -> list[Estimate]:
        opinion = self.rehearser.opinion(decision.table)
        played = self.rehearser.play(decision.table, opinion, decision.moves, range(2**62), seconds)
        return [played.chance(move) for move in decision.moves]

    def counsel(self, decision: Decision, worlds: range | None = None) -> Counsel:
        """Play every move out in these worlds. Without them, answer within a second."""
        table, play = decision.table, self.rehearser.play
        opinion, newcomers = self.rehearser.opinion(table), self.newcomers_choice(table)
        if worlds:
            survey = final = play(table, opinion, decision.moves, worlds, math.inf)
        else:
            survey = play(table, opinion, decision.moves, _worlds(0), SURVEY_SECONDS)
            natural = _most_natural(decision, survey, opinion, newcomers)
            wanted = {*survey.order()[:FINALISTS], natural, opinion.choice, newcomers}
            final = play(table, opinion, [move for move in decision.moves if move in wanted], _worlds(1), FINAL_SECONDS)
        choice = _most_natural(decision, final, opinion, newcomers)
        return Counsel(choice, wording.advice(decision, survey, final, choice, newcomers), survey, final)

    def review(self, decisions: Sequence[tuple[Decision, int]]) -> Review:
        """The suspects are picked in some worlds and judged in others, or the luckiest estimates would top the list."""
        chances, suspects, mistakes = [], [], []
        for number, (decision, choice) in enumerate(decisions):
            opinion, seconds = self.rehearser.opinion(decision.table), REVIEW_SECONDS / 2 / len(decisions)
            survey = self.rehearser.play(decision.table, opinion, decision.moves, _worlds(0), seconds)
            chances.append(survey.chance(choice))
            if (better := survey.order()[0]) != choice:
                suspects.append((survey.lead(better, choice).low, number, [better, opinion.choice], opinion))
        for _, number, rivals, opinion in sorted(suspects, key=lambda suspect: -suspect[0])[:SUSPECTS]:
            decision, choice = decisions[number]
            moves = list(dict.fromkeys([*rivals, choice]))
            played = self.rehearser.play(decision.table, opinion, moves, _worlds(1), REVIEW_SECONDS / 2 / SUSPECTS)
            if choice not in played.as_good_as_best():
                mistakes.append(_mistake(number, decision, played, _most_natural(decision, played, opinion), choice))
        clear = [each for each in mistakes if each.cost.low > 0]
        return Review(chances, sorted(clear, key=lambda each: -each.cost.value)[:MISTAKES_SHOWN])


def _most_natural(decision: Decision, played: Playouts, opinion: Opinion, newcomers: int | None = None) -> int:
    """Among the moves that cannot be told apart: the least odd, and then one that a player would think of."""

    def strangeness(move: int) -> tuple[int, bool, int, bool]:
        is_unheard_of = move not in (opinion.choice, newcomers)
        return decision.oddness[move], is_unheard_of, -int(played.wins(move).sum()), move != newcomers

    return min(played.as_good_as_best(), key=strangeness)


def _mistake(number: int, decision: Decision, played: Playouts, better: int, choice: int) -> Mistake:
    sentence = (
        f"On turn {decision.turn}, {decision.quoted(choice)} left you a chance of {played.chance(choice).value:.0%}. "
        f"Better was {decision.quoted(better)}, which wins {wording.about(played.chance(better))}."
    )
    return Mistake(number, played.lead(better, choice), [sentence, *wording.why(decision, played, better, choice)])
