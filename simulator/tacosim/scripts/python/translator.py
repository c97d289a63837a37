"""A copy of a script's functions, rewritten, with the values that they read in the forms that numba takes."""

import ast
import builtins
import collections
import dataclasses
import enum
import functools
import types
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from typing import Any

import numba
import numpy as np
from numba.core.dispatcher import Dispatcher

from tacosim.jit import faithful, passes
from tacosim.jit.build import Routine, rule_routine, script_routine
from tacosim.jit.faithful import OWN_PREFIX
from tacosim.scripts.identity import is_users, names_used
from tacosim.scripts.python import arithmetic, containers
from tacosim.scripts.python.causes import Cause, doubts
from tacosim.scripts.python.containers import CompiledWord, ConstantDict, WordDict
from tacosim.scripts.python.rewrites import (
    Containers,
    CountedLoops,
    FrozenGlobals,
    JoinedLists,
    KeysAsLambdas,
    Loops,
    Matching,
    MovesAsList,
    NestedFunctions,
    Numbers,
    Rule,
    UniqueNames,
    Unit,
    local_names,
    statements,
    tree_of,
)
from tacosim.scripts.python.texts import OptionsAsTuples, TextFunctions, TextsAsWords

# A script's global values, in the forms that numba takes as constants.

LONGEST = 1000  # numba takes no longer tuple
MADE_BY_DATACLASS = {"__init__", "__repr__", "__eq__", "__hash__", "__setattr__", "__delattr__", "__replace__"}
MADE_BY_DATACLASS |= {"__getstate__", "__setstate__", "__annotate_func__"}


def _is_simple_dataclass(kind: Any) -> bool:
    """One with only plain fields, which a named tuple can stand for until one of them is set."""
    if not (isinstance(kind, type) and dataclasses.is_dataclass(kind) and kind.__bases__ == (object,)):
        return False
    methods = {name for name, member in vars(kind).items() if callable(member) or isinstance(member, property)}
    is_plain = all(each.init and each.compare and not each.kw_only for each in dataclasses.fields(kind))
    return is_plain and methods <= MADE_BY_DATACLASS and kind.__dataclass_params__.eq  # type: ignore[attr-defined]


@functools.cache
def _as_named_tuple(kind: Any) -> Any:
    return collections.namedtuple(kind.__name__, [each.name for each in dataclasses.fields(kind)])


def _floated(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_floated, value))
    if isinstance(value, ConstantDict):
        return ConstantDict(value.keys, _floated(value.values))
    return float(value) if type(value) is int else value


def _of_one_type(frozen: tuple[Any, ...]) -> tuple[Any, ...] | None:
    """Whole numbers among floats become floats."""
    for attempt in (frozen, _floated(frozen)):
        try:
            if isinstance(numba.typeof(attempt), numba.types.UniTuple):
                return attempt
        except (ValueError, numba.TypingError):
            return None
    return None


def as_constant(value: Any, as_code: Callable[[Any], Any], as_word: Callable[[str], Any] = str) -> Any:
    """The value itself, if there is no better form. numba then refuses it. `as_code` gets modules and callables."""

    def each_of(items: Iterable[Any]) -> tuple[Any, ...]:
        return tuple(as_constant(item, as_code, as_word) for item in items)

    if type(value) is str:
        return as_word(value)
    if isinstance(value, np.ndarray):
        frozen = value.copy()  # numba would read a large one where it lies, edits and all
        frozen.flags.writeable = False
        return frozen
    if _is_simple_dataclass(value):
        return _as_named_tuple(value)
    if _is_simple_dataclass(type(value)):
        kind = _as_named_tuple(value.__class__)
        return kind(*each_of(getattr(value, name) for name in kind._fields))
    if callable(value) or isinstance(value, types.ModuleType):
        return as_code(value)
    if isinstance(value, tuple):
        return value._make(each_of(value)) if hasattr(value, "_make") else each_of(value)
    if type(value) not in (list, set, frozenset, dict) or len(value) > LONGEST:
        return value
    if type(value) is list or not (value or type(value) is dict):
        return _of_one_type(each_of(value)) or each_of(value)
    # A set is a dict without values, since a tuple would compare and add in its own way.
    values = _of_one_type(each_of(value.values())) if type(value) is dict else (None,) * len(value)
    keys = _of_one_type(each_of(value))
    if keys and values and isinstance(keys[0], CompiledWord) and type(values[0]) in (int, float, bool, CompiledWord):
        return WordDict(keys, values)
    return ConstantDict(keys, values) if keys and values else value


# A copy of a script's functions, translated, with the values that they read.

# The first rules see a whole function once. The others also see each function that is lifted out of it.
WHOLE_FUNCTION_RULES: tuple[type[Rule], ...] = (Matching, UniqueNames, FrozenGlobals, KeysAsLambdas)
RULES: tuple[type[Rule], ...] = (NestedFunctions, JoinedLists, Loops, Numbers, Containers)
REPLACEMENTS = arithmetic.REPLACEMENTS | containers.REPLACEMENTS
PLAIN_CLASSES = (BaseException, enum.Enum, tuple, np.generic)
# What the rules call, as own_NAME.
SUPPORT = {
    OWN_PREFIX + name: member for module in (arithmetic, containers) for name, member in vars(module).items()
} | {OWN_PREFIX + "zip": zip, OWN_PREFIX + "always": True}


class Translator:
    def __init__(
        self, texts: Mapping[str, str], guesses: set[str], words: Sequence[str] = (), is_game: bool = False
    ) -> None:
        """`texts` are the script's files, and `guesses` what earlier attempts showed of its containers.

        With the `words` of a user's game, it translates that game's own code, or a script for it.
        """
        pieces = (piece for word in words for piece in word.split())  # which one function may hand to another
        self._words = {word: number for number, word in enumerate(dict.fromkeys([*words, *pieces]))}
        self._routine = rule_routine if is_game else script_routine
        self._whole_rules = (*WHOLE_FUNCTION_RULES, *([TextFunctions, TextsAsWords, OptionsAsTuples] if words else []))
        self._rules = (*RULES, *([CountedLoops] if is_game else []))
        self._texts, self._guesses = texts, guesses
        self.refusals: list[Cause] = []
        self.doubts: list[Cause] = []
        self._fact_slots: dict[Any, int] = {}
        self._copies: dict[types.FunctionType, Any] = {}

    def function(self, function: types.FunctionType, takes_moves: bool = False) -> Any:
        if function not in self._copies:
            closed_over = dict(
                zip(function.__code__.co_freevars, (cell.cell_contents for cell in function.__closure__ or ()))
            )
            namespace = vars(builtins) | function.__globals__ | closed_over
            used = [name for name in (*names_used(function), *closed_over) if name in namespace]
            scope = {name: self._value(namespace[name]) for name in used}
            scope |= SUPPORT | {"__name__": __name__, "__builtins__": builtins, passes.SLOTS_NAME: self._fact_slots}
            if tree := tree_of(function, self._texts.get(function.__code__.co_filename, "")):
                unit = Unit(
                    function.__code__.co_filename, namespace, [tree], self._guesses, list(self._words), self.refusals
                )
                code = self._translated(unit, scope, takes_moves)
            else:
                code = function.__code__
            cells = tuple(types.CellType(scope[name]) for name in code.co_freevars)
            copy = types.FunctionType(code, scope, function.__name__, self._value(function.__defaults__), cells)
            copy.__kwdefaults__ = {name: self._value(each) for name, each in (function.__kwdefaults__ or {}).items()}
            self._copies[function] = self._routine(copy)
        return self._copies[function]

    def _translated(self, unit: Unit, scope: dict[str, Any], takes_moves: bool) -> types.CodeType:
        """The code of the unit's own function. Those lifted out of it go into `scope`."""
        own = unit.definitions[0]
        own.args.defaults, own.args.kw_defaults = [], [None] * len(own.args.kwonlyargs)
        if takes_moves and not self._words and len(own.args.args) > 1:
            MovesAsList(unit, own).apply()
        for rule in self._whole_rules:
            rule(unit, own).apply()
        for definition in unit.definitions:
            for rule in self._rules:
                rule(unit, definition).apply()
            definition.body = definition.body or statements("pass", definition)
            unknown = {name for name, value in scope.items() if type(value) is object} - local_names(definition)
            self.doubts += doubts(unit.file, definition, unknown, scope)
        scope |= {name: self._value(value) for name, value in unit.constants.items()}
        scope[OWN_PREFIX + "ranks"] = np.argsort(np.argsort(list(self._words)))
        if self.refusals:
            return (lambda: None).__code__
        made: dict[str, Any] = {}
        module = ast.fix_missing_locations(ast.Module(list(unit.definitions), []))
        exec(compile(module, unit.file, "exec", dont_inherit=True), scope, made)
        code = made.pop(own.name).__code__
        scope |= {name: self._routine(lifted) for name, lifted in made.items()}
        return code

    def _value(self, value: Any) -> Any:
        return as_constant(value, self._code, self._word if self._words else str)

    def _word(self, text: str) -> CompiledWord:
        """A text that the game does not know equals none of its words."""
        return CompiledWord(self._words.setdefault(text, len(self._words)))

    def _code(self, value: Any) -> Any:
        """What takes the place of a module or a callable. numba refuses `object()`, and names the line."""
        if isinstance(value, types.ModuleType):
            translated: Any = types.ModuleType(value.__name__)
            translated.__getattr__ = functools.cache(lambda name: self._value(getattr(value, name)))
            return translated
        function = value.py_func if isinstance(value, Dispatcher) and not isinstance(value, Routine) else value
        if isinstance(function, types.FunctionType) and is_users(function.__module__):
            return self.function(function)
        packages = {str(getattr(each, "__module__", "")).partition(".")[0] for each in (value, type(value))}
        is_plain_class = isinstance(value, type) and issubclass(value, PLAIN_CLASSES)
        if is_plain_class or packages & {"numba", "tacosim"}:
            return value
        return (
            REPLACEMENTS.get(value, value) if isinstance(value, Hashable) and value in faithful.FUNCTIONS else object()
        )
