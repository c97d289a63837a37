"""Playing a decision's moves out, on one player's knowledge, with a strategy in every seat."""

import itertools
import threading
from collections.abc import Sequence
from concurrent.futures import wait
from dataclasses import dataclass

import numpy as np

from tacosim.engine import loop
from tacosim.engine.plainview import plain
from tacosim.engine.records import NOBODY, SHARES, Record, View, blank
from tacosim.errors import InputError, ScriptError
from tacosim.jit.build import JIT_DISABLED
from tacosim.jit.intrinsics import address_of, as_argument, clear, copy, scramble
from tacosim.learn.search import TREE, rehearse, search
from tacosim.live.session import ask_afresh, contestants_of
from tacosim.runs.lineup import Strategy, playout_strategy
from tacosim.runs.plan import Arm
from tacosim.runs.request import Request
from tacosim.runs.rows import moments
from tacosim.stats.estimates import (
    LEVEL,
    MISSING,
    Estimate,
    Moments,
    mean_of,
    share,
    share_difference,
    smooth,
    smooth_difference,
)
from tacosim.text import listed
from tacosim.waiting import POLL_SECONDS, DaemonPool

LEAST_WORLDS, MOST_WORLDS = 30, 20_000
SIMULATIONS, EARLIER_SIMULATIONS = 400, 150  # for each move: about ten times as many as `grandmaster` has
SETTING_UP = 40  # a playout takes about as long as its decisions and so many more


@dataclass(frozen=True)
class Playouts:
    """A row of payoffs in SHARES for each move that was tried, and a column for each world, which all moves share."""

    moves: Sequence[int]
    payoffs: np.ndarray
    trainings: np.ndarray  # that the player had in each world
    has_stakes: bool
    effort: int  # that they took, in decisions

    @property
    def worlds(self) -> int:
        return len(self.trainings)

    def of(self, move: int) -> np.ndarray:
        return self.payoffs[self.moves.index(move)]

    def _estimate(self, *moves: int) -> Estimate:
        """Of one move, or of its lead over another."""
        if not self.worlds:
            return MISSING
        block = np.array([self.of(move) for move in moves])
        is_share = not self.has_stakes and not (block % SHARES).any()
        block = block // SHARES if is_share else block
        parts = [Moments(moments(*block[:, self.trainings == each])) for each in np.unique(self.trainings)]
        whole = Moments(moments(*block), parts, self.has_stakes)
        if is_share:
            return share_difference(whole) if moves[1:] else share(whole)
        found = smooth_difference(whole, mean_of) if moves[1:] else smooth(whole, mean_of, 1)
        return whole.bounded(found.scaled(1 / SHARES), 1 - len(moves), 1)

    def chance(self, move: int) -> Estimate:
        return self._estimate(move)

    def lead(self, move: int, other: int) -> Estimate:
        return self._estimate(move, other)

    def order(self) -> list[int]:
        return sorted(self.moves, key=lambda move: -self.of(move).sum())

    def as_good_as_best(self) -> list[int]:
        """The best, and those not clearly behind it. Luck helped to pick the best, so the test is strict."""
        best, *others = self.order()
        return [best, *(other for other in others if self.lead(best, other).p > LEVEL / len(others))]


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
    """Nothing here depends on the clock or the cores, so a position always gets the same figures."""

    def __init__(self, request: Request, table: Arm, lineup: Sequence[Strategy]) -> None:
        """`lineup` has a strategy for each seat, counted from the player's own."""
        seated, request = [without_playouts(request, each) for each in lineup], request.with_every_training()
        self.arm = request.pool_arm("run", seated, table.players, table.rules)
        self.contestants, self._workers = contestants_of(request, self.arm), request.pace.workers
        self.arm = self.contestants.plan.arms[0]
        self._players = [self.contestants.player(self.arm, entrant) for entrant in self.arm.lineup]
        self.labels = [each.label for each in seated]
        for player, label in zip(self._players, self.labels):
            if player.entry is None and not JIT_DISABLED:
                raise InputError(f"{label} is not compiled, so it cannot play thousands of games out. Mend it first.")
        self.searches = seated[0].script.is_ours and seated[0].script.name == "master"
        self._followers = sum(each.script.uses_search << seat for seat, each in enumerate(lineup)) | 1
        self._game = game = request.game
        self._rehearse, self._explore, _ = rehearse(game), loop.explore(game), loop.world_rules(game)
        self._search = search(game).address if self.searches else 0

    def _job(self, table: Record) -> Record:
        job = self.contestants.new_job(self.arm, 0)
        copy(job["table"], table)
        loop.allow_playouts(self._game, job)
        job["search"], job["is_rehearsal"] = self._search, True
        for entrant, player in zip(job["entrants"], self._players):
            copy(entrant["playout"], entrant["own"])
            entrant["playout"]["decide"] = player.callable_entry.address
        return job

    def opinion(self, table: Record) -> Opinion:
        job, tree = self._job(table), blank(TREE)
        tree["choice"], tree["followers"] = ask_afresh(self.contestants, self.arm, job), self._followers
        if self.searches:
            tree["simulations"], tree["earlier_simulations"] = SIMULATIONS, EARLIER_SIMULATIONS
            job["is_rehearsal"] = False  # the search knows only the network
            self._explore.call(as_argument(job), 0, loop.SEARCH, address_of(tree))
        return Opinion(int(tree["choice"]), tree)

    def play(self, table: Record, opinion: Opinion, moves: Sequence[int], worlds: range) -> Playouts:
        """Play these moves out, in those of the worlds that can be found."""
        is_stopped, payoffs = threading.Event(), dict[int, list[int]]()

        def work(own_worlds: range) -> int:
            job = self._job(table)
            argument, tree, call = as_argument(job), address_of(opinion.tree), self._rehearse.call
            for key in itertools.takewhile(
                lambda _: not is_stopped.is_set(), (scramble(each, 0) for each in own_worlds)
            ):
                if (first := call(argument, key, tree, moves[0])) != loop.NO_WORLD:
                    payoffs[key] = [first, *(call(argument, key, tree, move) for move in moves[1:])]
            return int(job["playout_table"]["heartbeat"] + job["playout_table"]["state"]["world_effort"])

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
        keys = sorted(payoffs) if 2 * len(payoffs) >= len(worlds) else []  # a few lucky finds would be no fair sample
        block = np.array([payoffs[key] for key in keys], np.int64).reshape(len(keys), len(moves)).T
        effort = sum(future.result() for future in futures) + SETTING_UP * len(worlds) * len(moves)
        return Playouts(list(moves), block, np.array(keys) % self.arm.training_count, self.arm.aim.has_stakes, effort)

    def worlds_within(self, effort: float, table: Record, opinion: Opinion, moves: Sequence[int]) -> int:
        """How many worlds these moves can be played out in, for so many decisions."""
        trial = self.play(table, opinion, moves[:1], range(LEAST_WORLDS))
        each = trial.effort / LEAST_WORLDS * len(moves) * (1000 if self.contestants.needs_python else 1)
        return max(LEAST_WORLDS, min(int(effort / each), MOST_WORLDS)) if trial.worlds else LEAST_WORLDS

    def next_views(self, table: Record, move: int) -> list[tuple[View, int | None]]:
        """In a few worlds, what the player sees as soon as a move is made, with the winner if that ends the game."""
        job, found = self._job(table), []
        playout = job["playout_table"]
        for world in range(LEAST_WORLDS):
            job["playout_count"], view = 0, blank(self._game.engine.view)
            if self._explore.call(as_argument(job), scramble(world, 0), loop.SET_TABLE, 0) != loop.NO_WORLD:
                clear(playout["deciders"])
                playout["moves"][0] = table["moves"][move]
                self.contestants.play_on.call(as_argument(playout), 0, 0, 0)
                self._game.engine.observe(playout["state"], 0, view)
                is_over = playout["state"]["decider"] == NOBODY
                found.append((plain(view), int(playout["state"]["winner"]) if is_over else None))
        return found
