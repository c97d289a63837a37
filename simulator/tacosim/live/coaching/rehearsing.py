"""Playing a decision's moves out, on one player's knowledge, with a strategy in every seat."""

import itertools
import threading
import time
from collections.abc import Sequence
from concurrent.futures import wait
from dataclasses import dataclass

import numpy as np

from tacosim.compiler.intrinsics import address_of, as_argument, copy, scramble
from tacosim.compiler.routines import JIT_DISABLED
from tacosim.daemons import POLL_SECONDS, DaemonPool
from tacosim.engine import playouts
from tacosim.engine.records import Record, blank
from tacosim.errors import InputError, ScriptError
from tacosim.learning.rehearsal import rehearse
from tacosim.learning.search import search
from tacosim.learning.tree import TREE
from tacosim.live.coaching.evidence import Playouts
from tacosim.live.session import ask_afresh, contestants_of
from tacosim.runs.plans.plan import Arm
from tacosim.runs.plans.strategy import Strategy, playout_strategy
from tacosim.runs.request import Request
from tacosim.text import listed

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
        self._rehearse, self._explore = rehearse(game), playouts.explore(game)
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
            self._explore.call(as_argument(job), 0, playouts.SEARCH, address_of(tree))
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
