"""A script made ready to decide: compiled if that keeps its meaning, and interpreted if not."""

import array
import ast
import functools
import math
import numbers
import os
import random
import re
import time
import traceback
import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from numba.core.ir import Loc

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
from tacosim.jit.faithful import FloatAmongIntegers
from tacosim.jit.intrinsics import address_of, as_argument, forget_facts, not_none
from tacosim.scripts.identity import Reach, digest
from tacosim.scripts.load import Params, Script

# Why a script is not compiled, in plain words: the line, the construct, and what to write instead.

CONSTRUCTS: dict[type, str] = {
    ast.Try: "`try` is not compiled. Test for the case with `if`",
    ast.ExceptHandler: "`except` is not compiled. Test for the case with `if`",
    ast.With: "`with` is not compiled. Read files at the top of the script",
    ast.Import: "`import` inside a function is not compiled. Move it to the top of the script",
    ast.ImportFrom: "`import` inside a function is not compiled. Move it to the top of the script",
    ast.ClassDef: "a class inside a function is not compiled. Move it to the top of the script",
    ast.YieldFrom: "`yield from` is not compiled. Write a loop that yields",
    ast.JoinedStr: "an f-string is not compiled. Leave text out of a decision",
    ast.Starred: "unpacking with `*` is not compiled. Write out the items",
    ast.SetComp: "a set comprehension is not compiled. Use a list",
    ast.Lambda: "a lambda is compiled only as a `key`, or with a name of its own. Write a `def`",
    ast.Delete: "`del` is not compiled. Leave the variable as it is",
}
USUAL_CURE = "Use numbers, tuples, lists, small dicts and plain functions"
# What numba says, and what that means.
COMPLAINTS = {
    r"Unknown attribute '(\w+)' of type (?:Table|Seat|Rules) ": "there is no field `{}`. Check its spelling",
    r"Unknown attribute '(\w+)' of type word": "`.{}` of a text is not compiled. Look the text up in a global dict",
    r"Untyped global name '(\w+)'": f"`{{}}` is not compiled. {USUAL_CURE}",
    r"NameError: name '(\w+)'": "`{}` is not defined",
    r"Unknown attribute '(\w+)' of type (?:reference to )?Record": "there is no field `{}`. Check its spelling",
    r"Unknown attribute '(\w+)'": f"`.{{}}` is not compiled for this kind of value. {USUAL_CURE}",
    r"Cannot unify .* for '([A-Za-z]\w*?)(?:__\d+)?[.']": "`{}` holds two kinds of value. Use a variable for each",
    r"unify return type": "the function returns different kinds of value. Return one kind on every path",
    r"Cannot infer the type of variable '([A-Za-z]\w*)": "nothing shows what `{}` will hold. Start it with an item",
    r"Function\(<function same ": "`is` compares objects, not their values. Write ==",
    r"Function\(<built-in function (?:setitem|setattr)|Cannot resolve setattr": (
        "it changes a value that is fixed in compiled code, or stores another kind of value in it. Make a new one"
    ),
}


def _place(reached: Reach, function: Any, refusal: Exception, text: str) -> tuple[str, int] | None:
    """The innermost line of the script's that numba had reached, or None if it only disliked what is returned."""
    names = {os.path.basename(file): file for file in reached.texts}
    mentions = re.findall(r'File "([^"\n]+)", line (\d+)|([^\s/]+) \((\d+)\)', text)
    places = [(os.path.basename(a or c), int(b or d)) for a, b, c, d in mentions]
    # Some refusals name no line, but numba's own frames know which one it had reached.
    spots = [getattr(frame.f_locals.get("self"), "loc", None) for frame, _ in traceback.walk_tb(refusal.__traceback__)]
    places = places or [(os.path.basename(at.filename), at.line) for at in reversed(spots) if isinstance(at, Loc)]
    if places and all(name in ("player.py", "records.py", "objects.py") for name, _ in places):
        return None
    own = [(names[name], line) for name, line in places if name in names]
    return own[0] if own else (function.__code__.co_filename, function.__code__.co_firstlineno)


def _construct(text: str, line: int) -> str | None:
    try:
        nodes = [node for node in ast.walk(ast.parse(text)) if getattr(node, "lineno", 0) == line]
    except SyntaxError:
        return None
    keys = [node.value for node in nodes if isinstance(node, ast.keyword)]
    return next((CONSTRUCTS[type(node)] for node in nodes if type(node) in CONSTRUCTS and node not in keys), None)


def explain(reached: Reach, function: Any, refusal: Exception) -> str:
    """Say why a script is not compiled. If it only returns the wrong thing, the interpreter says so instead."""
    if isinstance(refusal, Unfaithful):
        return str(refusal)
    said = re.sub(r"\x1b\[[0-9;]*m", "", str(refusal))
    place = _place(reached, function, refusal, said)
    if place is None:
        return ""
    file, line = place
    text = reached.texts[file]
    meanings = (
        words.format(*found.groups()) for pattern, words in COMPLAINTS.items() if (found := re.search(pattern, said))
    )
    quoted = "".join(text.splitlines()[line - 1 : line]).strip()[:60]
    vague = f"{f'`{quoted}`' if quoted else 'this line'} is not compiled. {USUAL_CURE}, each holding one kind of value"
    return f"{file}, line {line}: {_construct(text, line) or next(meanings, vague)}"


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

    seconds = limits.COMPILING_SECONDS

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

    def _translated(self, floats: set[str]) -> Callable[..., int]:
        """What numba is to compile. The containers named in `floats` begin with those."""
        raise NotImplementedError

    def _attempt(self, record: np.dtype, notice: str) -> EntryPoint | Exception:
        """A container that turns out to be given floats is made to begin with them, and the code is tried again."""
        arguments, floats, deadline = (record, *loop.THREE_INTEGERS), set[str](), time.thread_time() + self.seconds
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
                        lambda _: self._translated(floats),
                        seconds,
                    )
            except FloatAmongIntegers as refusal:
                if refusal.variable in floats:
                    return refusal
                floats.add(refusal.variable)
                notice = ""
            except Exception as refusal:  # numba's refusals have no one base class
                return refusal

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
                self._fall_back(explain(self.reached, self.function, outcome))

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
        key = digest(cache.code_digest(view), script.code_key, self._dialect and (self._dialect.key, kit_hash()))
        super().__init__(
            script.function, script.reached, script.place, key, bool(script.source.files) and script.source.is_exact
        )
        self.seconds = ENGINE_SECONDS if script.is_ours else limits.COMPILING_SECONDS
        if not interpret:
            with script.loaded_globals.in_force():
                self.compile(self._view, f"Compiling {script.name}.")
        if self.entry and self.entry.usage.writes_on_view and script.uses_master:
            self._fall_back(f"{script.place}: it writes on the view that master reads. Copy what it changes")

    def _translated(self, floats: set[str]) -> Callable[..., int]:
        from tacosim.scripts.python.translator import Translator  # a warm start need not import it

        script, dialect = self.script, self._dialect
        translator = Translator(script.reached.texts, floats, dialect.words if dialect else ())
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
        if self.entry is None or self._dialect:  # which reads the view by code that no usage covers
            return 0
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
