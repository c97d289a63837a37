"""A script made ready to decide: compiled if that keeps its meaning, and interpreted if not."""

import functools
import random
import time
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np

from tacosim import limits
from tacosim.compiler import cache
from tacosim.compiler.faithful import FloatAmongIntegers
from tacosim.compiler.routines import ENGINE_SECONDS, JIT_DISABLED, SCRIPT_OPTIONS, EntryPoint, helper
from tacosim.compiler.supervising import TooSlow
from tacosim.engine import loop
from tacosim.engine.game import Dialect, Game
from tacosim.engine.records import Record, View, record, retyped
from tacosim.engine.viewparts import parts_among
from tacosim.errors import warn
from tacosim.scripting.adapters import adapt_choose, adapt_rate
from tacosim.scripting.interpreter import Interpreter
from tacosim.scripting.reach import digest
from tacosim.scripting.refusals import explain
from tacosim.scripting.script import Params, Script

TOO_SLOW = f"it has not compiled in {limits.COMPILING_SECONDS} s. Shorten it, or replace repeated lines by a loop"
SHARED_GENERATORS = (random.random.__self__, np.random.random.__self__)  # type: ignore[attr-defined]
_compiled: dict[str, "EntryPoint | Exception"] = {}
_differences: dict[str, str] = {}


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


@functools.cache
def _layout_key(view: np.dtype) -> str:
    return digest(view)


def _translated(script: Script, dialect: Dialect | None, floats: set[str], function: Any) -> Callable[..., int]:
    from tacosim.scripting.translation.translator import Translator  # a warm start need not import it

    translator = Translator(script.reached.texts, floats, dialect.words if dialect else ())
    translated = translator.function(function, script.form == "choose")
    if dialect:
        translated = helper(dialect.adapt(translated, script.form))
    return adapt_rate(translated) if script.form == "rate" else adapt_choose(translated)


def _compile(script: Script, dialect: Dialect | None, view: np.dtype, disk_key: str | None) -> EntryPoint | Exception:
    """A container that turns out to be given floats is made to begin with them, and the script is tried again."""
    arguments, notice, floats = (view, *loop.THREE_INTEGERS), f"Compiling {script.name}.", set[str]()
    prepare = functools.partial(_translated, script, dialect, floats)
    deadline = time.thread_time() + (ENGINE_SECONDS if script.is_ours else limits.COMPILING_SECONDS)
    while True:
        try:
            with warnings.catch_warnings(action="ignore"), script.loaded_globals.in_force():
                seconds = deadline - time.thread_time()
                return EntryPoint(script.function, arguments, disk_key, notice, SCRIPT_OPTIONS, prepare, seconds)
        except FloatAmongIntegers as refusal:
            if refusal.variable in floats:
                return refusal
            floats.add(refusal.variable)
            notice = ""
        except Exception as refusal:  # numba's refusals have no one base class
            return refusal


class Player:
    def __init__(self, script: Script, view: np.dtype, interpret: bool = False, dialect: Dialect | None = None) -> None:
        """`view` is the type of the views that it will be shown."""
        self.script, self._view = script, _with_params(view, script)
        self._dialect = None if script.is_ours else dialect
        self._key = digest(_layout_key(view), script.code_key, self._dialect and self._dialect.key)
        self._disk_key = self._key if script.source.files and script.source.is_exact else None
        self.entry: EntryPoint | None = None
        if interpret or JIT_DISABLED:
            return
        if code := script.reached.recursion:
            self._fall_back(f"{code.co_filename}, line {code.co_firstlineno}: {code.co_name} calls itself. Use a loop")
        elif self.difference:
            self._fall_back(f"{script.place}: {self.difference}")
        else:
            outcome = _compiled[self._key] = _compiled.get(self._key) or _compile(
                script, self._dialect, self._view, self._disk_key
            )
            if isinstance(outcome, TooSlow):
                self.note_difference(TOO_SLOW)
            elif not isinstance(outcome, EntryPoint):
                self._fall_back(explain(script.reached, script.function, outcome))
            elif outcome.usage.writes_on_view and script.uses_master:
                self._fall_back(f"{script.place}: it writes on the view that master reads. Copy what it changes")
            else:
                self.entry = outcome

    def _fall_back(self, reason: str) -> None:
        self.entry = None
        if reason:
            warn(f"{reason}. {self.script.name} runs in the interpreter, often 100 times slower.")

    @property
    def difference(self) -> str | None:
        """Why its compiled form cannot stand for Python: nothing if it can, and None if nobody has looked."""
        return _differences.get(self._key, cache.load_note(self._disk_key) if self._disk_key else None)

    def note_difference(self, difference: str) -> None:
        _differences[self._key] = difference
        if self._disk_key:
            cache.save_note(self._disk_key, difference)
        if difference:
            self._fall_back(f"{self.script.place}: {difference}")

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
        if self.entry is None or self._dialect:  # which reads the view by code that no usage covers
            return 0
        read, parts = self.entry.usage.fields, game.engine.view_parts
        if thinking and "_thoughts" in read:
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
