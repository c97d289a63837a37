"""A copy of a script's functions, translated, with the values that they read."""

import ast
import builtins
import types
from collections.abc import Mapping
from typing import Any

import numpy as np

from tacosim.compiler import arithmetic, containers, dicts, facts
from tacosim.compiler.faithful import OWN_PREFIX
from tacosim.compiler.routines import script_routine
from tacosim.scripting.dependencies import has_own_members, members_named, own_function
from tacosim.scripting.reach import code_objects, names_used
from tacosim.scripting.translation.constants import as_constant
from tacosim.scripting.translation.loops import Loops
from tacosim.scripting.translation.matching import Matching
from tacosim.scripting.translation.scopes import KeysAsLambdas, NestedFunctions, UniqueNames
from tacosim.scripting.translation.trees import Rule, Unit, statements, tree_of
from tacosim.scripting.translation.values import Containers, FrozenGlobals, MovesAsList, Numbers

# The first rules see a whole function once. The others also see each function that is lifted out of it.
WHOLE_FUNCTION_RULES = (Matching, UniqueNames, FrozenGlobals, KeysAsLambdas)
RULES = (NestedFunctions, Loops, Numbers, Containers)
REPLACEMENTS = arithmetic.REPLACEMENTS | containers.REPLACEMENTS
# What the rules call, as own_NAME.
SUPPORT = {
    OWN_PREFIX + name: member for module in (arithmetic, containers, dicts) for name, member in vars(module).items()
}


def _array_fields(layout: np.dtype) -> set[str]:
    fields = {name: layout[name] for name in layout.names or ()}
    inner = (name for kind in fields.values() for name in _array_fields(kind.base))
    return {name for name, kind in fields.items() if kind.shape and kind.base.kind == "i"} | set(inner)


class Translator:
    def __init__(self, texts: Mapping[str, str], view: np.dtype, floats: set[str]) -> None:
        """`texts` are the script's files, and `floats` the names of containers that must begin with floats."""
        self._texts, self._floats, self._array_fields = texts, floats, _array_fields(view)
        self._fact_slots: dict[Any, int] = {}
        self._copies: dict[types.FunctionType, Any] = {}

    def function(self, function: types.FunctionType, takes_moves: bool = False) -> Any:
        if function not in self._copies:
            closed_over = dict(
                zip(function.__code__.co_freevars, (cell.cell_contents for cell in function.__closure__ or ()))
            )
            namespace = vars(builtins) | function.__globals__ | closed_over
            names = sorted({name for code in code_objects(function.__code__) for name in code.co_names})
            used = [name for name in (*names_used(function), *closed_over) if name in namespace]
            scope = {name: self._value(namespace[name], names) for name in used}
            scope |= SUPPORT | {"__name__": __name__, "__builtins__": builtins, facts.SLOTS_NAME: self._fact_slots}
            if tree := tree_of(function, self._texts[function.__code__.co_filename]):
                unit = Unit(function.__code__.co_filename, namespace, [tree], self._floats, self._array_fields)
                code = self._translated(unit, scope, takes_moves)
            else:
                code = function.__code__
            cells = tuple(types.CellType(scope[name]) for name in code.co_freevars)
            copy = types.FunctionType(code, scope, function.__name__, function.__defaults__, cells)
            copy.__kwdefaults__ = function.__kwdefaults__
            self._copies[function] = script_routine(copy)
        return self._copies[function]

    def _translated(self, unit: Unit, scope: dict[str, Any], takes_moves: bool) -> types.CodeType:
        """The code of the unit's own function. Those lifted out of it go into `scope`."""
        own = unit.definitions[0]
        own.args.defaults, own.args.kw_defaults = [], [None] * len(own.args.kwonlyargs)
        rules: list[type[Rule]] = [*[MovesAsList] * (takes_moves and len(own.args.args) > 1), *WHOLE_FUNCTION_RULES]
        for rule in rules:
            rule(unit, own).apply()
        for definition in unit.definitions:
            for rule in RULES:
                rule(unit, definition).apply()
            definition.body = definition.body or statements("pass", definition)
        made: dict[str, Any] = {}
        module = ast.fix_missing_locations(ast.Module(list(unit.definitions), []))
        exec(compile(module, unit.file, "exec", dont_inherit=True), scope, made)
        code = made.pop(own.name).__code__
        scope |= {name: script_routine(lifted) for name, lifted in made.items()}
        return code

    def _module(self, module: types.ModuleType, names: list[str]) -> types.ModuleType:
        if not has_own_members(module) and module.__name__ not in ("math", "random"):
            return module
        copy = types.ModuleType(module.__name__)
        for name, member, inner_names in members_named(module, names):
            setattr(copy, name, self._value(member, inner_names))
        return copy

    def _value(self, value: Any, names: list[str]) -> Any:
        if function := own_function(value):
            return self.function(function)
        if isinstance(value, types.ModuleType):
            return self._module(value, names)
        if isinstance(value, types.BuiltinFunctionType | types.MethodType):
            return REPLACEMENTS.get(value, value)
        return as_constant(value)
