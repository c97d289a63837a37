"""Trying a user's game in Python, with random moves: against its compiled form, and for lost cards and leaks."""

import collections
import contextlib
import itertools
import random
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tacosim.compiler.intrinsics import RAISED, as_argument, copy
from tacosim.compiler.routines import Callback
from tacosim.engine.plainview import quick
from tacosim.engine.records import NOBODY, blank
from tacosim.errors import GameFault, ScriptError
from tacosim.games.homemade import engine, view, worlds
from tacosim.games.homemade.piles import start_of
from tacosim.games.homemade.state import NOTES, SEEN, STATE, VIEW, blueprint_at
from tacosim.houserules.settings import Rules
from tacosim.scripting.gamecode import GameCode, new_state, state_in_python
from tacosim.scripting.reach import Reach
from tacosim.scripting.source import describe_failure

FIRST_CHECK_GAMES, FIRST_CHECK_SECONDS = 40, 0.8
GUESSES_AT_A_DECISION = 3


class Trial:
    """Each run of the game's code is made in Python, and once more by the compiled code on a copy of the state."""

    def __init__(self, code: GameCode, rules: Rules, players: int) -> None:
        self.code, self.difference = code, ""
        self._both, self._twin = Callback(self._run_both), blank(STATE)
        self._record = new_state(code.game, rules, players, self._both.address)
        self.state = quick(self._record)
        self.state.recording = True

    def _run_both(self, address: int) -> int:
        state, compiled = state_in_python(address), RAISED
        if self.code.entry is None or state.is_sampled:
            return self.code.python.run(address)
        copy(self._twin, state)
        with contextlib.suppress(BaseException):
            compiled = self.code.entry.call(as_argument(self._twin), 0, 0, 0)
        result = self.code.python.run(address)
        parts = ("outcome", "winner", "asked", "question", "offered", "step_count", "cells")
        is_same = all(np.array_equal(self._twin[part], np.asarray(state)[part]) for part in parts)
        if not (is_same and result == compiled):
            self.difference = f"{self.code.file}: compiled, turn {state.turns} of a game goes otherwise than in Python"
        return result

    def decisions(self, games: int, seconds: float) -> Iterator[int]:
        """Stop at each decision, and give the number of its game. A fault ends the trial, and a run reports it."""
        deadline, chance = time.thread_time() + seconds, random.Random(0)
        with contextlib.suppress(GameFault), contextlib.redirect_stdout(None):
            for game in range(games):
                self.state.standing_count = 0
                engine.deal(self.state, game)
                while self.state.decider != NOBODY and not self.difference:
                    yield game
                    engine.apply(self.state, self.state.options[chance.randrange(self.state.option_count)])
                    if time.thread_time() > deadline:
                        return
                if self.difference:
                    return


def _try(
    code: GameCode, trial: Trial, games: int, seconds: float, inspect: Callable[[Any], str] = lambda state: ""
) -> str:
    """The first complaint of `inspect`, if any."""
    functions = code.reached.functions
    before = Reach(*functions).text
    complaint = next(filter(None, (inspect(trial.state) for _ in trial.decisions(games, seconds))), "")
    if Reach(*functions).text != before:
        raise ScriptError(
            f"{code.file} changes a global while it is played. A turn is run again after each decision, so keep all "
            "that changes in Table or Seat."
        )
    if code.entry:
        code.note_difference(trial.difference)
    return complaint


def vet_game(code: GameCode, rules: Rules, players: int) -> None:
    if not code.is_vetted and (code.entry is None or code.difference is None):
        _try(code, Trial(code, rules, players), FIRST_CHECK_GAMES, FIRST_CHECK_SECONDS)
    code.is_vetted = True
    code.warn_if_interpreted()


def _card_cells(state: Any) -> list[int]:
    starts = (start_of(state, pile) for pile in range(blueprint_at(state.rules.blueprint).piles_in_use))
    return [cell for start in starts for cell in range(start + 1, start + 1 + state.cells[start])]


def _lost_card(state: Any) -> str:
    blueprint = blueprint_at(state.rules.blueprint)
    first = [blueprint.first_cells[start_of(state, pile) :] for pile in range(blueprint.piles_in_use)]
    dealt = collections.Counter(card & 255 for pile in first for card in pile[1 : 1 + pile[0]])
    is_whole = dealt == collections.Counter(state.cells[cell] & 255 for cell in _card_cells(state))
    return "" if is_whole else f"A card has been lost or made in turn {state.turns}."


def _seen(state: Any, seat: int) -> Any:
    seen = quick(blank(VIEW))
    view.observe(state, seat, seen)
    return seen


def _secret_in_a_view(state: Any) -> str:
    """A seat's view must not change when all that it may not see does."""
    blueprint, seat, twin = blueprint_at(state.rules.blueprint), state.decider, blank(STATE)
    copy(twin, state)
    other = quick(twin)
    for cell in _card_cells(other):
        if not other.cells[cell] >> SEEN + seat & 1:
            other.cells[cell] = other.cells[cell] & ~255 | (other.cells[cell] + 1 & 255) % blueprint.kinds
    for cell in range(blueprint.first_pile_cell):
        if not blueprint.number_watchers[cell] >> seat & 1:
            other.cells[cell] += 1
    is_same = np.asarray(_seen(state, seat)).tobytes() == np.asarray(_seen(other, seat)).tobytes()
    return "" if is_same else f"Seat {seat} is shown a secret in turn {state.turns}."


def _secret_in_the_options(code: GameCode, state: Any) -> str:
    """Two games that look the same to a seat must give it the same options."""
    seen, notes, world = _seen(state, state.decider), quick(blank(NOTES)), quick(blank(STATE))
    worlds.take_notes(state, state.decider, notes)
    worlds.begin_world(seen, notes, world)
    guesses = (worlds.guess(seen, notes, world, key) for key in range(GUESSES_AT_A_DECISION))
    if not any(agrees and not worlds.has_same_options(world, notes) for agrees in guesses):
        return ""
    asking = code.python.again(state)
    place, _ = describe_failure(asking, code.reached.texts) if isinstance(asking, BaseException) else (code.file, "")
    return f"{place}: the options depend on something that the seat cannot see, and so give it away. Show it first."


def examine_game(code: GameCode, rules: Rules, players: int, games: int, seconds: float) -> tuple[str, int]:
    """The first fault found, if any, and the number of decisions examined."""
    examined = itertools.count()

    def inspect(state: Any) -> str:
        next(examined)
        return _lost_card(state) or _secret_in_a_view(state) or _secret_in_the_options(code, state)

    return _try(code, Trial(code, rules, players), games, seconds, inspect), next(examined)
