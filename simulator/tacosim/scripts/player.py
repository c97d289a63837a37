"""A script made ready to decide: compiled if that keeps its meaning, and interpreted if not."""

import array
import functools
import math
import numbers
import random
import time
import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from tacosim import limits
from tacosim.engine import loop
from tacosim.engine.game import Dialect, Game
from tacosim.engine.loop import THREE_INTEGERS
from tacosim.engine.plainview import Move as PlainMove, PlainRecord, Readers, plain
from tacosim.engine.records import MOVE, Move, Record, View, code_of, move_parts, parts_among, read_as, record, retyped
from tacosim.engine.streams import below
from tacosim.errors import Unfaithful, warn
from tacosim.jit import cache
from tacosim.jit.build import (
    ENGINE_SECONDS,
    JIT_DISABLED,
    SCRIPT_OPTIONS,
    EntryPoint,
    TooSlow,
    engine_entry,
    helper,
    routine,
)
from tacosim.jit.faithful import WORD_KEYS, FloatAmongIntegers
from tacosim.jit.intrinsics import address_of, as_argument, forget_facts, not_none
from tacosim.scripts.identity import Reach, digest
from tacosim.scripts.load import Params, Script
from tacosim.scripts.python.causes import Cause, explain

if TYPE_CHECKING:
    from tacosim.scripts.python.translator import Translator

# The two forms of script, fitted to the one call that the loop makes. See `find_move` for the answers.

MOVE_BYTES = MOVE.itemsize


@routine
def index_of(view: View, move: Move) -> int:
    return (address_of(move) - address_of(view._moves)) // MOVE_BYTES


def adapt_rate(rate: Callable[..., Any]) -> Callable[..., int]:
    def decide(view: View, count: int, _second: int, _third: int) -> int:
        forget_facts(view._facts, rate)
        best, choice, ties = -math.inf, 0, 0
        for index in range(count):
            rating = not_none(rate(view, view._moves[index])) * 1.0
            if rating != rating:
                raise ValueError("rate returned NaN, which is not a number")
            view._ratings[index] = rating
            choice = index if rating > best else choice
            ties = 1 if rating > best else ties + (rating == best)
            best = rating if rating > best else best
        passed_over = below(view._stream, ties)
        while passed_over:
            choice += 1
            passed_over -= view._ratings[choice] == best
        return ~choice

    return decide


def adapt_choose(choose: Callable[..., Any]) -> Callable[..., int]:
    def decide(view: View, count: int, _second: int, _third: int) -> int:
        forget_facts(view._facts, choose)
        move = not_none(choose(view, view._moves[:count]))
        return (index_of(view, move) & 255) << 32 | code_of(move)

    return decide


@routine
def _noted_rating(view: View, move: Move) -> float:
    return view._ratings[index_of(view, move)]


@functools.cache
def best_rated(view: np.dtype) -> EntryPoint:
    """The answer of a `rate` script whose ratings the interpreter has already written into the view."""
    return engine_entry(adapt_rate(_noted_rating), (view, *THREE_INTEGERS))


# A script run by Python itself, for one seat.


def _new_move(code: int) -> PlainMove:
    return PlainMove(*move_parts(code))


_shared_move = functools.cache(_new_move)


class Interpreter:
    def __init__(self, script: Script, function: Any, layout: np.dtype, view: View, job: Record) -> None:
        """`function` is the script's, as it takes a view of the type `layout`."""
        self._function, self._view, self._job = function, view, job
        self._shown = read_as(layout, view)
        self._readers = Readers(self._shown)
        self._codes, self._ratings = view["_moves"].view(np.int32).data, view["_ratings"].data
        self._move = _new_move if script.reached.sets_attributes else _shared_move
        self._best_rated = (
            functools.partial(best_rated(view.dtype).call, as_argument(view)) if script.form == "rate" else None
        )
        self._params_type = layout["params"] if script.defaults else np.dtype([])
        self.begin_game()

    def begin_game(self) -> None:
        """What a script writes to its parameters lasts for a game, as it does in compiled code."""
        self._params = plain(np.ndarray((1,), self._params_type, self._view["params"].data)[0])

    def decide(self, count: int) -> int:
        """The answer that compiled code would give."""
        view: Any = PlainRecord(self._readers)
        view._job, view.params = self._job, self._params
        moves = view._moves = list(map(self._move, self._codes[:count]))
        if self._best_rated:
            rate = self._function
            self._note([rate(view, move) for move in moves])
            return self._best_rated(count, 0, 0)
        move = self._function(view, moves.copy())
        if not isinstance(move, PlainMove):
            raise TypeError(f"choose returned {move!r}, which is not a legal move: return one of moves")
        return code_of(move)

    def _note(self, ratings: list[Any]) -> None:
        try:
            self._ratings[: len(ratings)] = array.array("d", ratings)
        except TypeError:
            odd = next(each for each in ratings if not isinstance(each, numbers.Real | np.bool_))
            raise TypeError(f"rate returned {odd!r}, which is not a number") from None


SHARED_GENERATORS = (random.random.__self__, np.random.random.__self__)  # type: ignore[attr-defined]
_compiled: dict[str, "EntryPoint | Exception"] = {}
_differences: dict[str, str] = {}
_causes: dict[str, list[Cause]] = {}


def _params_record(script: Script) -> np.dtype:
    return record(**{name: "i8" if isinstance(value, int) else "f8" for name, value in script.defaults.items()})


def _pack_params(script: Script, params: Params) -> np.ndarray:
    checked = {name: script.clean_param(name, value) for name, value in params.items()}
    packed = np.zeros(limits.PARAMS, np.int64)
    for slot, (name, default) in enumerate(script.defaults.items()):
        packed.view(type(default))[slot] = checked.get(name, default)
    return packed


def _with_params(view: np.dtype, script: Script) -> np.dtype:
    """A view with this script's names on the bytes of `params`."""
    return retyped(view, lambda name, kind: _params_record(script) if name == "params" and script.defaults else kind)


class UserCode:
    """A script or a game: compiled if that keeps its meaning, and otherwise interpreted, for a reason that it gives."""

    seconds, is_game = limits.COMPILING_SECONDS, False
    words: Sequence[str] = ()  # of the user's game that it is or plays

    def __init__(self, function: Any, reached: Reach, place: str, key: str, is_kept: bool = True) -> None:
        """`key` names all else that its machine code depends on. Unless it `is_kept`, nothing goes to the disk."""
        self.function, self.reached, self.place = function, reached, place
        ours = [
            value for _, value in reached.met.values() if str(getattr(value, "__module__", "")).startswith("tacosim.")
        ]
        self._key = digest(key, cache.code_digest([*ours, adapt_rate, adapt_choose]))
        self._disk_key = self._key if is_kept else None
        self.entry: EntryPoint | None = None
        self.fallback = ""  # why it is not compiled

    def _translated(self, translator: "Translator") -> Callable[..., int]:
        raise NotImplementedError

    def _prepared(self, guesses: set[str]) -> Callable[..., int]:
        from tacosim.scripts.python.translator import Translator  # a warm start need not import it

        translator = Translator(self.reached.texts, guesses, self.words, self.is_game)
        translated = self._translated(translator)
        _causes[self._key] = [*translator.refusals, *translator.doubts]
        if translator.refusals:
            raise Unfaithful(*translator.refusals[0])
        return translated

    def _attempt(self, record: np.dtype, notice: str) -> EntryPoint | Exception:
        """A container that turns out to be given floats or words is made to begin with them, and it is tried again."""
        arguments, guesses, deadline = (record, *loop.THREE_INTEGERS), set[str](), time.thread_time() + self.seconds
        while True:
            try:
                with warnings.catch_warnings(action="ignore"):
                    seconds = deadline - time.thread_time()
                    return EntryPoint(
                        self.function,
                        arguments,
                        self._disk_key,
                        notice,
                        SCRIPT_OPTIONS,
                        lambda _: self._prepared(guesses),
                        seconds,
                    )
            except Exception as refusal:  # numba's refusals have no one base class
                guess = WORD_KEYS if self.words and "dict of list" in str(refusal) else None
                guess = refusal.variable if isinstance(refusal, FloatAmongIntegers) else guess
                if guess is None or guess in guesses:
                    return refusal
                guesses.add(guess)
                notice = ""

    def compile(self, record: np.dtype, notice: str) -> None:
        """`record` is the type of what it is called with."""
        if JIT_DISABLED:
            return
        if code := self.reached.recursion:
            self._fall_back(f"{code.co_filename}, line {code.co_firstlineno}: {code.co_name} calls itself. Use a loop")
        elif self.difference:
            self._fall_back(self.difference)
        else:
            outcome = _compiled[self._key] = _compiled.get(self._key) or self._attempt(record, notice)
            if isinstance(outcome, TooSlow):
                self.note_difference(
                    f"{self.place}: it has not compiled in {self.seconds} s. "
                    "Shorten it, or replace repeated lines by a loop"
                )
            elif isinstance(outcome, EntryPoint):
                self.entry = outcome
            else:
                self._fall_back(explain(self.reached, self.function, outcome, _causes.get(self._key, ())))

    def _fall_back(self, reason: str) -> None:
        self.entry, self.fallback = None, reason  # `_compiled` keeps the code, since other threads may still be in it

    @property
    def difference(self) -> str | None:
        """Why its compiled form cannot stand for Python: nothing if it can, and None if nobody has looked."""
        return _differences.get(self._key, cache.load_note(self._disk_key) if self._disk_key else None)

    def note_difference(self, difference: str) -> None:
        _differences[self._key] = difference
        if self._disk_key:
            cache.save_note(self._disk_key, difference)
        if difference:
            self._fall_back(difference)


@functools.cache
def kit_hash() -> str:
    """The objects of a user's game reach their methods by their types, which no digest of code can follow."""
    return cache.source_hash(cache.PACKAGE / name for name in ("limits.py", "engine", "kit"))


class Player(UserCode):
    def __init__(self, script: Script, view: np.dtype, interpret: bool = False, dialect: Dialect | None = None) -> None:
        """`view` is the type of the views that it will be shown."""
        self.script, self._view = script, _with_params(view, script)
        self._dialect = None if script.is_ours else dialect
        self.words = self._dialect.words if self._dialect else ()
        key = digest(
            cache.code_digest(view), script.code_key, self._dialect and (self._dialect.key, self.words, kit_hash())
        )
        super().__init__(
            script.function, script.reached, script.place, key, bool(script.source.files) and script.source.is_exact
        )
        self.seconds = ENGINE_SECONDS if script.is_ours else limits.COMPILING_SECONDS
        if not interpret:
            with script.loaded_globals.in_force():
                self.compile(self._view, f"Compiling {script.name}.")
        if self.entry and self.entry.usage.writes_on_view and script.uses_master:
            self._fall_back(f"{script.place}: it writes on the view that master reads. Copy what it changes")

    def _translated(self, translator: "Translator") -> Callable[..., int]:
        script, dialect = self.script, self._dialect
        translated = translator.function(self.function, script.form == "choose")
        if dialect:
            translated = helper(dialect.adapt(translated, script.form))
        return adapt_rate(translated) if script.form == "rate" else adapt_choose(translated)

    def _fall_back(self, reason: str) -> None:
        super()._fall_back(reason)
        warn(f"{reason}. {self.script.name} runs in the interpreter, often 100 times slower.")

    def interpreter(self, view: View, job: Record) -> Interpreter:
        function, form = self.script.function, self.script.form
        return Interpreter(
            self.script, self._dialect.adapt(function, form) if self._dialect else function, self._view, view, job
        )

    @functools.cached_property
    def callable_entry(self) -> EntryPoint:
        """What playouts call. Without the JIT, that is the interpreter."""
        return self.entry or EntryPoint(lambda view, count, *_: self.interpreter(view, None).decide(count), (), None)

    def _unread(self, game: Game, thinking: EntryPoint | None) -> int:
        """A bit for each part of the view that its compiled code cannot read."""
        if self.entry is None:
            return 0
        if self._dialect:  # which reads the view by code that no usage covers
            return 0 if "answers" in self.reached.names else game.engine.history_parts
        read, parts = self.entry.usage.fields, game.engine.view_parts
        if thinking and "_inference" in read:
            read |= thinking.usage.fields
        return parts_among(parts, *(part for part in parts if part not in read))

    def seat(
        self, policy: Record, game: Game, thinking: EntryPoint | None, entry: EntryPoint | None, overrides: Params
    ) -> None:
        """Fill in a POLICY record. `thinking` is the code of the network that it may ask."""
        policy["decide"], policy["unread"] = entry.address if entry else 0, self._unread(game, thinking)
        policy["writes_on_view"] = bool(entry and entry.usage.writes_on_view)
        policy["params"] = _pack_params(self.script, overrides)

    def begin_game(self, key: int) -> None:
        """Put its globals back as they were loaded, and make the generators among them depend on the game alone."""
        self.script.loaded_globals.restore()
        for number, generator in enumerate(each for each in self.script.generators if each not in SHARED_GENERATORS):
            seed = (key + number) % 2**32
            if isinstance(generator, np.random.Generator):
                generator.bit_generator.state = type(generator.bit_generator)(seed).state
            elif not isinstance(generator, random.SystemRandom):
                generator.seed(seed)
