"""A script made ready to decide: compiled if numba takes it, and interpreted if not."""

import functools
import numbers
import os
import random
import re
import traceback
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core.ir import Loc

from tacosim import limits
from tacosim.compiler.routines import JIT_DISABLED, SCRIPT_OPTIONS, EntryPoint
from tacosim.engine import loop
from tacosim.engine.game import Game
from tacosim.engine.records import Record, View, code_of, read_as, record, retyped
from tacosim.errors import warn
from tacosim.scripting.adapters import adapt_choose, adapt_rate
from tacosim.scripting.identity import GENERATORS, digest
from tacosim.scripting.plainview import Move, PlainRecord
from tacosim.scripting.script import Params, Script

_compiled: dict[str, "EntryPoint | Exception"] = {}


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


def _compile(script: Script, view: np.dtype, key: str) -> EntryPoint | Exception:
    adapt = adapt_rate if script.form == "rate" else adapt_choose
    arguments = (_with_params(view, script), *loop.THREE_INTEGERS)
    disk_key = key if script.source.files and script.source.is_exact else None
    try:
        with warnings.catch_warnings(action="ignore"), script.loaded_globals.in_force():
            return EntryPoint(
                adapt(script.dependencies.compilable), arguments, disk_key, f"Compiling {script.name}.", SCRIPT_OPTIONS
            )
    except Exception as refusal:  # numba's refusals have no one base class
        return refusal


def _explain(script: Script, refusal: Exception) -> str:
    """Where numba gave up and why, or nothing if it only disliked what the script returns."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", str(refusal))
    names = {os.path.basename(file): file for file in script.dependencies.files}
    mentions = re.findall(r'File "([^"\n]+)", line (\d+)|([^\s/]+) \((\d+)\)', text)
    places = [(os.path.basename(a or c), b or d) for a, b, c, d in mentions]
    # Some refusals name no line, but numba's own frames know which one it had reached.
    reached = [
        getattr(frame.f_locals.get("self"), "loc", None) for frame, _ in traceback.walk_tb(refusal.__traceback__)
    ]
    places = places or [(os.path.basename(at.filename), at.line) for at in reversed(reached) if isinstance(at, Loc)]
    if places and all(name in ("adapters.py", "records.py") for name, _ in places):
        return ""
    own = [(names[name], line) for name, line in places if name in names]
    file, line = own[0] if own else (script.place, script.function.__code__.co_firstlineno)
    reason = next((row for row in text.splitlines() if row.strip() and not row.startswith("Failed in")), "")
    if "load_from_data_pointer" in reason:
        reason = "a list cannot hold moves or seats; keep their indexes"
    return f"{file}, line {line}: numba cannot compile this ({reason.strip()[:120]})"


def _checked_rating(rate: Callable[..., Any], view: View, move: Move) -> float:
    rating = rate(view, move)
    if not isinstance(rating, numbers.Real | np.bool_):
        raise TypeError(f"rate returned {rating!r}, which is not a number")
    return float(rating)


class Player:
    def __init__(self, script: Script, view: np.dtype, interpret: bool = False) -> None:
        """`view` is the type of the views that it will be shown."""
        self.script, self._view = script, view
        self.entry: EntryPoint | None = None
        self.refusal = ""
        self._params = _params_record(script)
        if interpret or JIT_DISABLED:
            return
        if code := script.dependencies.recursion:
            self.refusal = f"{code.co_filename}, line {code.co_firstlineno}: {code.co_name} calls itself"
        else:
            key = digest(_layout_key(view), script.code_key)
            outcome = _compiled[key] = _compiled.get(key) or _compile(script, view, key)
            if isinstance(outcome, EntryPoint):
                self.entry = outcome
            else:
                self.refusal = _explain(script, outcome)
        if self.refusal:
            warn(f"{self.refusal}. {script.name} runs in the interpreter: on one core, often 1,000 times slower.")

    @functools.cached_property
    def callable_entry(self) -> EntryPoint:
        """What playouts call. Without the JIT, that is the interpreter."""
        return self.entry or EntryPoint(lambda view, count, *_: self.interpret(view, count, None), (), None)

    def _unread(self, game: Game) -> int:
        """A bit for each part of the view that it cannot read, since compiled code never names it."""
        script = self.script
        if self.entry is None or not script.source.is_exact:
            return 0
        mentioned = script.reached.text + " ".join(script.dependencies.helpers_names)
        if script.dependencies.uses_master:
            mentioned += " ".join(game.encoding.reads)
        return sum(1 << number for number, part in enumerate(game.engine.view_parts) if part not in mentioned)

    @functools.cached_property
    def _generators(self) -> list[Any]:
        shared = (random.random.__self__, np.random.random.__self__)  # type: ignore[attr-defined]
        met = (value for _, value in self.script.reached.met.values())
        return [value for value in met if isinstance(value, GENERATORS) and value not in shared]

    def seat(self, policy: Record, game: Game, entry: EntryPoint | None, overrides: Params) -> None:
        """Fill in a POLICY record."""
        policy["decide"], policy["unread"] = entry.address if entry else 0, self._unread(game)
        policy["params"] = _pack_params(self.script, overrides)

    def interpret(self, view: View, count: int, job: Record) -> int:
        plain: Any = PlainRecord(read_as(self._view, view))
        plain._job = job
        plain._moves = [Move(*parts) for parts in view["_moves"][:count].tolist()]
        plain.params = PlainRecord(np.ndarray((1,), self._params, view["params"].data)[0])
        if self.script.form == "rate":
            return adapt_rate(functools.partial(_checked_rating, self.script.function))(plain, count, 0, 0)
        move = self.script.function(plain, plain._moves)
        if not isinstance(move, Move):
            raise TypeError(f"choose returned {move!r}, which is not a legal move: return one of moves")
        return code_of(move)

    def decide(self, view: View, count: int, job: Record) -> int:
        return self.entry.call(view, count, 0, 0) if self.entry else self.interpret(view, count, job)

    def seed_generators(self, key: int) -> None:
        """Make generators that the script keeps in globals depend on the game alone."""
        for number, generator in enumerate(self._generators):
            seed = (key + number) % 2**32
            if isinstance(generator, np.random.Generator):
                generator.bit_generator.state = type(generator.bit_generator)(seed).state
            elif not isinstance(generator, random.SystemRandom):
                generator.seed(seed)
