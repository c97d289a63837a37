"""The coach: playing moves out on one player's knowledge, recommending one, and finding a game's mistakes."""

import itertools
import math
import threading
import time
from collections.abc import Sequence
from concurrent.futures import wait
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from tacosim.engine import loop
from tacosim.engine.game import Reason
from tacosim.engine.records import Record, blank
from tacosim.errors import InputError, ScriptError
from tacosim.jit.build import JIT_DISABLED
from tacosim.jit.intrinsics import address_of, as_argument, copy, scramble
from tacosim.learn.search import TREE, rehearse, search
from tacosim.live.session import ask_afresh, contestants_of, second_opinion
from tacosim.live.telling import Decision
from tacosim.render.findings import listed_briefly
from tacosim.runs.lineup import Strategy, load_strategies, playout_strategy
from tacosim.runs.plan import Arm
from tacosim.runs.request import Request
from tacosim.runs.rows import moments
from tacosim.stats.estimates import LEVEL, Estimate, Moments, share_difference, wilson
from tacosim.text import listed
from tacosim.waiting import POLL_SECONDS, DaemonPool

# What the playouts of some moves show.


def paired_gap(first: np.ndarray, second: np.ndarray) -> Estimate:
    return share_difference(Moments(moments(first, second)))


@dataclass(frozen=True)
class Playouts:
    """A row of answers for each move that was tried, and a column for each world, which all the moves share."""

    moves: Sequence[int]
    answers: np.ndarray

    @property
    def worlds(self) -> int:
        return self.answers.shape[1]

    def wins(self, move: int) -> np.ndarray:
        return self.answers[self.moves.index(move)] & 1

    def came_true(self, move: int, reason: int) -> np.ndarray:
        return self.answers[self.moves.index(move)] >> 1 + reason & 1

    def chance(self, move: int) -> Estimate:
        return wilson(int(self.wins(move).sum()), self.worlds)

    def lead(self, move: int, other: int) -> Estimate:
        return paired_gap(self.wins(move), self.wins(other))

    def order(self) -> list[int]:
        return sorted(self.moves, key=lambda move: -self.wins(move).sum())

    def as_good_as_best(self) -> list[int]:
        """The best, and those not clearly behind it. Luck helped to pick the best, so the test is strict."""
        best, *others = self.order()
        return [best, *(other for other in others if self.lead(best, other).p > LEVEL / len(others))]

    def explained(self, move: int, other: int, reason: int, tests: int) -> float:
        """How much of a move's lead goes with a reason. It is 0 unless the reason clearly sets the two apart."""
        came_true = self.came_true(move, reason), self.came_true(other, reason)
        if np.array_equal(*came_true) or (gap := paired_gap(*came_true)).p >= LEVEL / tests:
            return 0.0
        wins, is_true = np.concatenate([self.wins(move), self.wins(other)]), np.concatenate(came_true) == 1
        return gap.value * float(wins[is_true].mean() - wins[~is_true].mean())


# Playing a decision's moves out, on one player's knowledge, with a strategy in every seat.

LEAST_WORLDS = 30
SIMULATIONS, EARLIER_SIMULATIONS = 400, 150  # for each move: about ten times as many as `grandmaster` has


@dataclass(frozen=True)
class Opinion:
    """The player's own strategy's move, and the search that led to it. A tree without nodes guides nobody."""

    choice: int
    tree: Record


def without_playouts(request: Request, strategy: Strategy) -> Strategy:
    """A strategy that plays games out is too slow for that itself, so the one from its own playouts stands in."""
    if not strategy.script.uses_playouts:
        return strategy
    simpler = playout_strategy(request.game, strategy.script)
    if not simpler.script.asks_master:
        return simpler
    training = {"training": strategy.training} if strategy.training else {}
    return Strategy(simpler.script, simpler.name, simpler.overrides | training, strategy.saved, strategy.saved_as)


class Rehearser:
    def __init__(self, request: Request, table: Arm, lineup: Sequence[Strategy]) -> None:
        """`lineup` has a strategy for each seat, counted from the player's own."""
        seated = [without_playouts(request, each) for each in lineup]
        self.arm = request.pool_arm("run", seated, table.players, table.rules)
        self.contestants, self._workers = contestants_of(request, self.arm), request.pace.workers
        self._players = [self.contestants.player(self.arm, entrant) for entrant in self.arm.lineup]
        self.labels = [each.label for each in seated]
        for player, label in zip(self._players, self.labels):
            if player.entry is None and not JIT_DISABLED:
                raise InputError(f"{label} is not compiled, so it cannot play thousands of playouts. Mend it first.")
        self.searches = seated[0].script.is_ours and seated[0].script.name == "master"
        self._followers = sum(each.script.uses_search << seat for seat, each in enumerate(lineup)) | 1
        game = request.game
        self._rehearse, self._explore = rehearse(game), loop.explore(game)
        self._search = search(game).address if self.searches else 0

    def _job(self, table: Record) -> Record:
        job = self.contestants.new_job(self.arm, 0)
        copy(job["table"], table)
        job["playouts"], job["search"] = self._explore.address, self._search
        for entrant, player in zip(job["entrants"], self._players):
            copy(entrant["playout"], entrant["own"])
            entrant["playout"]["decide"] = player.callable_entry.address
        return job

    def opinion(self, table: Record) -> Opinion:
        job, tree = self._job(table), blank(TREE)
        tree["choice"], tree["followers"] = ask_afresh(self.contestants, self.arm, job), self._followers
        if self.searches:
            tree["simulations"], tree["earlier_simulations"] = SIMULATIONS, EARLIER_SIMULATIONS
            self._explore.call(as_argument(job), 0, loop.SEARCH, address_of(tree))
        return Opinion(int(tree["choice"]), tree)

    def play(self, table: Record, opinion: Opinion, moves: Sequence[int], worlds: range, seconds: float) -> Playouts:
        """Play these moves out, until the worlds or the time run out."""
        deadline, is_stopped = time.monotonic() + seconds, threading.Event()
        answers: dict[int, list[int]] = {}

        def work(share: range) -> None:
            job = self._job(table)
            argument, tree, call = as_argument(job), address_of(opinion.tree), self._rehearse.call
            for world in itertools.takewhile(lambda _: not is_stopped.is_set(), share):
                if worlds.index(world) >= LEAST_WORLDS and time.monotonic() > deadline:
                    return
                key = scramble(world, 0)
                answers[world] = [call(argument, key, tree, move) for move in moves]

        count = 1 if self.contestants.needs_python else self._workers
        threads = DaemonPool(count)
        try:
            futures = [threads.submit(work, worlds[first::count]) for first in range(count)]
            while wait(futures, POLL_SECONDS).not_done:
                pass  # a wait without a limit could not be interrupted on Windows
        finally:
            is_stopped.set()
            threads.close()
        for error in filter(None, (future.exception() for future in futures)):
            who = listed(list(dict.fromkeys(self.labels)), "or")
            raise ScriptError(f"{who} failed in a playout: {type(error).__name__}: {error}. Try `tacosim check`.")
        return Playouts(list(moves), np.array([answers[world] for world in sorted(answers)]).T)


# The coach's sentences. Each figure in them was measured in playouts.

SMALL, LARGE = 0.03, 0.10  # differences in the chance to win
# A reason that names a card tells more than one that nearly says who wins, and one with a lesson tells most.
VAGUE_WEIGHT, LESSON_WEIGHT = 0.2, 3


def at_most(difference: float) -> str:
    count = math.ceil(100 * difference)
    return f"{count} percentage points" if count > 1 else "a percentage point"


def about(chance: Estimate) -> str:
    return f"{chance.value:.0%} ({chance.low:.0%} to {chance.high:.0%})"


def why(decision: Decision, played: Playouts, move: int, other: int) -> list[str]:
    """The reason that best explains why a move beats another, if the playouts show one."""

    def teaches(reason: Reason) -> bool:
        return bool(reason.lesson) and decision.spent[other] == reason.kept != decision.spent[move]

    def weight(number: int) -> float:
        reason = decision.reasons[number]
        factor = LESSON_WEIGHT if teaches(reason) else VAGUE_WEIGHT if reason.is_vague else 1
        return factor * played.explained(move, other, number, len(decision.reasons))

    best = max(decision.reasons, key=weight, default=None)
    if best is None or weight(best) <= 0:
        return []
    reason = decision.reasons[best]
    own, others = (played.came_true(each, best).mean() for each in (move, other))
    lesson = f"{reason.lesson} With this move, " if teaches(reason) else "with this move, "
    return [f"Why: {lesson}{reason.text} in {own:.0%} of games, against {others:.0%} after {decision.quoted(other)}."]


def _how_much(lead: Estimate) -> str:
    return "It matters a little" if lead.value < SMALL else "It matters" if lead.value < LARGE else "It matters a lot"


def _stakes(decision: Decision, played: Playouts, choice: int, newcomers: int | None) -> list[str]:
    equals = played.as_good_as_best()
    behind = [move for move in played.order() if move not in equals and played.lead(choice, move).low > 0]
    if newcomers in behind:
        other, whose = newcomers, "a newcomer's move"
    elif behind and len(equals) == 1:
        other, whose = behind[0], "the next best move"
    else:
        leads = [played.lead(choice, move) for move in equals if move != choice]
        gap = max((max(lead.high, -lead.low) for lead in leads), default=0)
        return [f"The choice is close: the best moves are within {at_most(gap)} of this one."]
    weight, chance = _how_much(played.lead(choice, other)), played.chance(other).value
    stakes = f"{weight}: {whose}, {decision.quoted(other)}, wins {chance:.0%}."
    return [stakes, *why(decision, played, choice, other)]


def advice(decision: Decision, survey: Playouts, final: Playouts, choice: int, newcomers: int | None) -> list[str]:
    """`survey` tried every move, and `final` those that were worth a closer look."""
    name, chance = decision.quoted(choice), about(final.chance(choice))
    if len(survey.moves) == 1:
        return [f"Your only move is {name}, which wins {chance}."]
    outcomes = {int(won) for played in (survey, final) for move in played.moves for won in set(played.wins(move))}
    if len(outcomes) == 1:
        verb, state = ("wins", "won") if 1 in outcomes else ("loses", "lost")
        return [
            f"Every move {verb}, in each of {survey.worlds:,} playouts.",
            f"The game looks {state} whatever you do, so make the natural move: {name}.",
        ]
    others = [decision.quoted(move) for move in final.as_good_as_best() if move != choice]
    verdict = f"Best: {name}, which wins {chance}."
    if others:
        verdict = f"Natural: {name}, which wins {chance}. It cannot be told apart from {listed_briefly(others, 2)}."
    return [verdict, *_stakes(decision, final, choice, newcomers)]


# Picking one move to recommend, and finding a finished game's mistakes.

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
        return Counsel(choice, advice(decision, survey, final, choice, newcomers), survey, final)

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
        f"Better was {decision.quoted(better)}, which wins {about(played.chance(better))}."
    )
    return Mistake(number, played.lead(better, choice), [sentence, *why(decision, played, better, choice)])
