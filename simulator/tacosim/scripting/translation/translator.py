"""A copy of a script's functions, translated, with the values that they read."""

import ast
import builtins
import enum
import functools
import types
from collections.abc import Hashable, Mapping, Sequence
from typing import Any

import numpy as np
from numba.core.dispatcher import Dispatcher

from tacosim.compiler import agreed, arithmetic, containers, dicts, facts
from tacosim.compiler.faithful import OWN_PREFIX
from tacosim.compiler.routines import Routine, rule_routine, script_routine
from tacosim.compiler.words import CompiledWord
from tacosim.scripting.reach import is_users, names_used
from tacosim.scripting.translation.constants import as_constant
from tacosim.scripting.translation.loops import Loops
from tacosim.scripting.translation.matching import Matching
from tacosim.scripting.translation.scopes import KeysAsLambdas, NestedFunctions, UniqueNames
from tacosim.scripting.translation.trees import Rule, Unit, statements, tree_of
from tacosim.scripting.translation.values import Containers, FrozenGlobals, MovesAsList, Numbers
from tacosim.scripting.translation.words import CountedLoops, OptionsAsTuples, TextsAsWords

# The first rules see a whole function once. The others also see each function that is lifted out of it.
WHOLE_FUNCTION_RULES: tuple[type[Rule], ...] = (Matching, UniqueNames, FrozenGlobals, KeysAsLambdas)
RULES: tuple[type[Rule], ...] = (NestedFunctions, Loops, Numbers, Containers)
REPLACEMENTS = arithmetic.REPLACEMENTS | containers.REPLACEMENTS
PLAIN_CLASSES = (BaseException, enum.Enum, tuple, np.generic)
# What the rules call, as own_NAME.
SUPPORT = {
    OWN_PREFIX + name: member for module in (arithmetic, containers, dicts) for name, member in vars(module).items()
} | {OWN_PREFIX + "zip": zip, OWN_PREFIX + "always": True}


class Translator:
    def __init__(
        self, texts: Mapping[str, str], floats: set[str], words: Sequence[str] = (), is_game: bool = False
    ) -> None:
        """`texts` are the script's files, and `floats` the names of containers that must begin with floats.

        With the `words` of a user's game, it translates that game's own code, or a script for it.
        """
        self._words = {word: number for number, word in enumerate(words)}
        self._routine = rule_routine if is_game else script_routine
        self._whole_rules = (*WHOLE_FUNCTION_RULES, *([TextsAsWords, OptionsAsTuples] if words else []))
        self._rules = (*RULES, *([CountedLoops] if is_game else []))
        self._texts, self._floats = texts, floats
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
            scope |= SUPPORT | {"__name__": __name__, "__builtins__": builtins, facts.SLOTS_NAME: self._fact_slots}
            if tree := tree_of(function, self._texts.get(function.__code__.co_filename, "")):
                unit = Unit(function.__code__.co_filename, namespace, [tree], self._floats)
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
        scope |= {name: self._word(text) for name, text in unit.texts.items()}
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
        return REPLACEMENTS.get(value, value) if isinstance(value, Hashable) and value in agreed.FUNCTIONS else object()
