"""The set-up and the turn of a user's game, made ready to run: compiled if that keeps their meaning."""

import contextlib
import functools
import sys
import types
import warnings
from collections.abc import Callable, Iterator
from typing import Any

from numba import types as numba_types

from tacosim import limits
from tacosim.compiler import cache
from tacosim.compiler.intrinsics import RAISED, copy, not_none, pointer_to
from tacosim.compiler.routines import JIT_DISABLED, SCRIPT_OPTIONS, Callback, EntryPoint, by_type, helper
from tacosim.compiler.supervising import TooSlow
from tacosim.engine import loop
from tacosim.engine.game import Game
from tacosim.engine.plainview import quick
from tacosim.engine.records import NO_CARD, Record, State, blank
from tacosim.errors import warn
from tacosim.games.homemade import engine
from tacosim.games.homemade.game import declaration_of
from tacosim.games.homemade.objects import classes_of
from tacosim.games.homemade.state import FAILED, NO_SEAT, STATE
from tacosim.games.homemade.steps import Interruption
from tacosim.games.homemade.verbs import seat_number
from tacosim.houserules.resolve import check_table, default_rules
from tacosim.houserules.settings import Rules
from tacosim.scripting.reach import Reach, digest
from tacosim.scripting.refusals import explain
from tacosim.scripting.source import describe_failure
from tacosim.scripting.translation.words import MOST_ROUNDS

COMPILING_SECONDS = 4 * limits.COMPILING_SECONDS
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


class GameCode:
    """`address` is what the engine calls."""

    def __init__(self, game: Game, module: types.ModuleType) -> None:
        self.game, self.python = game, InPython(game, module)
        self.entry: EntryPoint | None = None
        self.reached, self.function = self.python.reached, module.turn
        self.file = module.turn.__code__.co_filename
        self._key = digest("game", declaration_of(game).shape, list(declaration_of(game).settings), self.reached.text)
        self._interpreter = Callback(self.python.run)
        self.fallback = ""  # why it is not compiled
        self.is_vetted = False
        if JIT_DISABLED:
            return
        if code := self.reached.recursion:
            self.fallback = f"{code.co_filename}, line {code.co_firstlineno}: {code.co_name} calls itself. Use a loop"
        elif self.difference:
            self.fallback = self.difference
        else:
            self._compile(module)

    def _compile(self, module: types.ModuleType) -> None:
        def translated(_: Any) -> Callable[..., int]:
            from tacosim.scripting.translation.translator import Translator

            return _runner(
                self.game, module, Translator(self.reached.texts, set(), declaration_of(self.game).words, True).function
            )

        arguments, notice = (STATE, *loop.THREE_INTEGERS), f"Compiling the rules of {self.game.title}."
        try:
            with warnings.catch_warnings(action="ignore"):
                self.entry = EntryPoint(
                    module.turn, arguments, self._key, notice, SCRIPT_OPTIONS, translated, COMPILING_SECONDS
                )
        except TooSlow:
            self.note_difference(
                f"{self.file}: it has not compiled in {COMPILING_SECONDS} s. Replace repeated lines by a loop"
            )
        except Exception as refusal:  # numba's refusals have no one base class
            self.fallback = explain(self.reached, self.function, refusal)

    @property
    def address(self) -> int:
        return (self.entry or self._interpreter).address

    @property
    def difference(self) -> str | None:
        """Why its compiled form cannot stand for Python: nothing if it can, and None if nobody has looked."""
        return cache.load_note(self._key)

    def note_difference(self, difference: str) -> None:
        cache.save_note(self._key, difference)
        if difference:
            self._retired, self.entry, self.fallback = self.entry, None, difference  # other threads may still be in it

    def vet(self, rules: Rules, players: int) -> None:
        vet_game(self, rules, players)

    def warn_if_interpreted(self) -> None:
        if self.fallback:
            warn(f"{self.fallback}. {self.game.title} runs in the interpreter, often 1,000 times slower.")

    def fault(self, state: State, endless: str) -> tuple[str, str]:
        """The place and the cause of the failure that stopped a state. `endless` is the cause if its turn is sound."""
        result = self.python.again(state)
        whole_turn = f"{self.file}, line {self.function.__code__.co_firstlineno}"
        if isinstance(result, BaseException) and not isinstance(result, Interruption):
            place, cause = describe_failure(result, self.reached.texts)
            return place or whole_turn, cause
        if state["turns"] == engine.MOST_TURNS:
            return whole_turn, endless
        self.note_difference(f"{self.file}: compiled, it fails where Python does not")
        return self.file, "compiled, it fails where Python does not. Run it again, and it will be interpreted"
