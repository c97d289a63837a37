"""The set-up and the turn of a user's game: compiled if that keeps their meaning."""

import contextlib
import functools
import sys
import types
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

from numba import types as numba_types

from tacosim import limits
from tacosim.engine.game import Game
from tacosim.engine.plainview import quick
from tacosim.engine.records import NO_CARD, Record, State, blank
from tacosim.errors import warn
from tacosim.houserules.resolve import check_table, default_rules
from tacosim.houserules.settings import Rules
from tacosim.jit.build import Callback, by_type, helper
from tacosim.jit.intrinsics import RAISED, copy, not_none, pointer_to
from tacosim.kit import engine
from tacosim.kit.game import declaration_of
from tacosim.kit.objects import classes_of, seat_number
from tacosim.kit.table import FAILED, NO_SEAT, STATE, Interruption, sight_turn
from tacosim.scripts.identity import Reach, digest
from tacosim.scripts.load import describe_failure
from tacosim.scripts.player import UserCode, kit_hash
from tacosim.scripts.python.rewrites import MOST_ROUNDS

if TYPE_CHECKING:
    from tacosim.scripts.python.translator import Translator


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
        sight_turn(state)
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
        self.question = ""  # the last that `again` met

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
        engine.begin_run(again)
        again.story, again.recording = 0, False
        result = self.attempt(again)
        self.question = getattr(again, "question_text", "")
        return result


def deals_hands(game: Game, module: types.ModuleType) -> bool:
    """True if the set-up asks nothing, and leaves every seat with cards from the deck."""
    state = new_state(game, default_rules(game), game.usual_seats)
    trial = quick(state)
    engine.lay_out(trial, 0)
    engine.begin_turn(trial, NO_SEAT)
    trial.counts_cards = True
    if not isinstance(InPython(game, module).attempt(trial), int):
        return False
    engine.count_hands(trial, True)
    return bool(state["card_counts"]["dealt"][: game.usual_seats].any(axis=1).all())


class GameCode(UserCode):
    """`address` is what the engine calls."""

    seconds, is_game = 4 * limits.COMPILING_SECONDS, True

    def __init__(self, game: Game, module: types.ModuleType) -> None:
        self.game, self.python, self._module = game, InPython(game, module), module
        declaration, reached = declaration_of(game), self.python.reached
        self.words = declaration.texts
        key = digest("game", declaration.shape, self.words, list(declaration.settings), reached.text, kit_hash())
        super().__init__(module.turn, reached, module.turn.__code__.co_filename, key)
        self._interpreter = Callback(self.python.run)
        self.compile(STATE, f"Compiling the rules of {game.title}.")

    def _translated(self, translator: "Translator") -> Callable[..., int]:
        return _runner(self.game, self._module, translator.function)

    @property
    def address(self) -> int:
        return (self.entry or self._interpreter).address

    def warn_if_interpreted(self) -> None:
        if self.fallback:
            warn(f"{self.fallback}. {self.game.title} runs in the interpreter, often 1,000 times slower.")

    def built_question(self, state: State) -> str:
        """The open question, whole, if the code builds it."""
        if int(state["question"]) < len(declaration_of(self.game).words):
            return ""
        self.python.again(state)
        return self.python.question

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
