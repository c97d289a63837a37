"""The set-up and the turn of a user's game: compiled if that keeps their meaning, and tried in Python."""

import collections
import contextlib
import functools
import itertools
import random
import sys
import time
import types
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from numba import types as numba_types

from tacosim import limits
from tacosim.engine.game import Game
from tacosim.engine.plainview import quick
from tacosim.engine.records import NO_CARD, NOBODY, Record, State, blank
from tacosim.errors import GameFault, ScriptError, warn
from tacosim.houserules.resolve import check_table, default_rules
from tacosim.houserules.settings import Rules
from tacosim.jit.build import Callback, by_type, helper
from tacosim.jit.intrinsics import RAISED, as_argument, copy, not_none, pointer_to
from tacosim.kit import engine
from tacosim.kit.game import declaration_of
from tacosim.kit.objects import classes_of, seat_number
from tacosim.kit.table import FAILED, NO_SEAT, NOTES, SEEN, STATE, VIEW, Interruption, blueprint_at, start_of
from tacosim.scripts.identity import Reach, digest
from tacosim.scripts.load import describe_failure
from tacosim.scripts.player import UserCode, kit_hash
from tacosim.scripts.python.translator import MOST_ROUNDS

# The set-up and the turn of a user's game, made ready to run: compiled if that keeps their meaning.

MOST_LINES = 10 * MOST_ROUNDS
_state_at = pointer_to(STATE)


@functools.lru_cache(maxsize=64)
def state_in_python(address: int) -> Any:
    return quick(_state_at(address))


def new_state(game: Game, rules: Rules, players: int, code: int = 0) -> Record:
    check_table(game, rules, players)
    state = blank(STATE)
    state["players"], state["treatment"]["card"], state["rules"]["code"] = players, NO_CARD, code
    game.pack_rules(rules, state)
    return state


def named_seat(returned: Any) -> int:
    return NO_SEAT if returned is None else seat_number(returned)


@by_type(named_seat)
def _named_seat(returned: Any) -> Any:
    if isinstance(returned, numba_types.NoneType):
        return lambda returned: NO_SEAT
    return lambda returned: NO_SEAT if returned is None else seat_number(not_none(returned))


@helper
def _no_setup(table: Any) -> None:
    pass


def _runner(game: Game, module: types.ModuleType, prepare: Callable[[Any], Any]) -> Callable[..., int]:
    table, seat = classes_of(declaration_of(game), False)
    turn, setup = prepare(module.turn), prepare(module.setup) if getattr(module, "setup", None) else _no_setup

    def run(state: State, _first: int, _second: int, _third: int) -> int:
        if state.on_turn == NO_SEAT:
            return named_seat(setup(table(state, 0)))
        return named_seat(turn(table(state, 0), seat(state, state.on_turn)))

    return run


@contextlib.contextmanager
def _stopping_endless_loops(files: Any) -> Iterator[None]:
    lines = 0

    def count_line(frame: types.FrameType, event: str, argument: Any) -> Any:
        nonlocal lines
        lines += 1
        if lines > MOST_LINES:
            raise RuntimeError("this loop does not end")
        return count_line

    if sys.gettrace():  # a debugger has it
        yield
        return
    sys.settrace(lambda frame, event, argument: count_line if frame.f_code.co_filename in files else None)
    try:
        yield
    finally:
        sys.settrace(None)


class InPython:
    """The code as Python itself runs it."""

    def __init__(self, game: Game, module: types.ModuleType) -> None:
        self.reached = Reach(*filter(None, (module.turn, getattr(module, "setup", None))))
        self._run = _runner(game, module, lambda function: function)

    def attempt(self, state: Any) -> int | BaseException:
        state.may_consult = False  # so Python shares no shortcut with the compiled code that it checks
        try:
            with _stopping_endless_loops(self.reached.texts):
                named = self._run(state, 0, 0, 0)
            if state.outcome != FAILED:
                raise RuntimeError("a bare `except:` has caught a decision. Write `except Exception:`")
            return named
        except (Exception, SystemExit, Interruption) as error:
            state.outcome = state.outcome if isinstance(error, Interruption) else FAILED
            return error

    def run(self, address: int) -> int:
        result = self.attempt(state_in_python(address))
        return result if isinstance(result, int) else RAISED

    def again(self, state: State) -> int | BaseException:
        """Run the current turn on a copy of the state, up to where it stopped."""
        twin = blank(STATE)
        copy(twin, state)
        again = quick(twin)
        engine.copy_cells(again, again.cells, again.cells_before)
        again.story, again.place, again.life_count, again.outcome = 0, 0, limits.CARDS, FAILED
        return self.attempt(again)


def deals_hands(game: Game, module: types.ModuleType) -> bool:
    """True if the set-up asks nothing, and leaves every seat with cards from the deck."""
    state = new_state(game, default_rules(game), game.usual_seats)
    trial = quick(state)
    engine.lay_out(trial, 0)
    engine.begin_turn(trial, NO_SEAT)
    trial.life_count, trial.counts_cards = limits.CARDS, True
    if not isinstance(InPython(game, module).attempt(trial), int):
        return False
    engine.count_hands(trial, True)
    return bool(state["card_counts"]["dealt"][: game.usual_seats].any(axis=1).all())


class GameCode(UserCode):
    """`address` is what the engine calls."""

    seconds = 4 * limits.COMPILING_SECONDS

    def __init__(self, game: Game, module: types.ModuleType) -> None:
        self.game, self.python, self._module = game, InPython(game, module), module
        declaration, reached = declaration_of(game), self.python.reached
        key = digest("game", declaration.shape, list(declaration.settings), reached.text, kit_hash())
        super().__init__(module.turn, reached, module.turn.__code__.co_filename, key)
        self._interpreter, self.is_vetted = Callback(self.python.run), False
        self.compile(STATE, f"Compiling the rules of {game.title}.")

    def _translated(self, floats: set[str]) -> Callable[..., int]:
        from tacosim.scripts.python.translator import Translator

        return _runner(
            self.game,
            self._module,
            Translator(self.reached.texts, floats, declaration_of(self.game).words, True).function,
        )

    @property
    def address(self) -> int:
        return (self.entry or self._interpreter).address

    def vet(self, rules: Rules, players: int) -> None:
        vet_game(self, rules, players)

    def warn_if_interpreted(self) -> None:
        if self.fallback:
            warn(f"{self.fallback}. {self.game.title} runs in the interpreter, often 1,000 times slower.")

    def fault(self, state: State, endless: str) -> tuple[str, str]:
        """The place and the cause of the failure that stopped a state. `endless` is the cause if its turn is sound."""
        result = self.python.again(state)
        whole_turn = f"{self.place}, line {self.function.__code__.co_firstlineno}"
        if isinstance(result, BaseException) and not isinstance(result, Interruption):
            place, cause = describe_failure(result, self.reached.texts)
            return place or whole_turn, cause
        if state["turns"] == engine.MOST_TURNS:
            return whole_turn, endless
        self.note_difference(f"{self.place}: compiled, it fails where Python does not")
        return self.place, "compiled, it fails where Python does not. Run it again, and it will be interpreted"


# Trying a user's game in Python, with random moves: against its compiled form, and for lost cards and leaks.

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
            self.difference = f"{self.code.place}: compiled, turn {state.turns} of a game goes otherwise than in Python"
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
            f"{code.place} changes a global while it is played. A turn is run again after each decision, so keep all "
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
    engine.observe(state, seat, seen)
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
    engine.take_notes(state, state.decider, notes)
    engine.begin_world(seen, notes, world)
    guesses = (engine.guess(seen, notes, world, key) for key in range(GUESSES_AT_A_DECISION))
    if not any(agrees and not engine.has_same_options(world, notes) for agrees in guesses):
        return ""
    asking = code.python.again(state)
    place, _ = describe_failure(asking, code.reached.texts) if isinstance(asking, BaseException) else (code.place, "")
    return f"{place}: the options depend on something that the seat cannot see, and so give it away. Show it first."


def examine_game(code: GameCode, rules: Rules, players: int, games: int, seconds: float) -> tuple[str, int]:
    """The first fault found, if any, and the number of decisions examined."""
    examined = itertools.count()

    def inspect(state: Any) -> str:
        next(examined)
        return _lost_card(state) or _secret_in_a_view(state) or _secret_in_the_options(code, state)

    return _try(code, Trial(code, rules, players), games, seconds, inspect), next(examined)
