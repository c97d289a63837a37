"""The functions that a script calls and the values that it reads, gathered into a copy for numba to compile."""

import random
import types
from typing import Any

import numpy as np
from numba.core.dispatcher import Dispatcher

from tacosim import toolkit
from tacosim.compiler.routines import SCRIPT_OPTIONS, Routine
from tacosim.scripting.identity import GENERATORS, code_objects, is_users, names_used

PLAYOUT_HELPERS = (toolkit.playout, toolkit.playout_choice, toolkit.playout_round, toolkit.world_hand)

MASTER_HELPERS = (toolkit.master_chance, toolkit.master_choice, toolkit.master_win_chance)


class Dependencies:
    def __init__(self, function: types.FunctionType) -> None:
        self.namespaces: list[dict[str, Any]] = []
        self.files: set[str] = set()
        self.helpers_names: set[str] = set()  # all that the code of our own helpers mentions
        self.recursion: types.CodeType | None = None
        self.uses_library_random = self.uses_playouts = self.uses_master = False
        self._copies: dict[types.FunctionType, Any] = {}
        self._open: list[types.FunctionType] = []
        self.compilable = self._function(function)

    def _function(self, function: types.FunctionType) -> Any:
        if function in self._open:
            self.recursion = function.__code__
            return function
        if function in self._copies:
            return self._copies[function]
        self._open.append(function)
        names = sorted({name for code in code_objects(function.__code__) for name in code.co_names})
        self.files.add(function.__code__.co_filename)
        found = [name for name in names_used(function) if name in function.__globals__]
        scope = {name: self._value(function.__globals__[name], names) for name in found}
        scope |= {"__name__": __name__, "__builtins__": __builtins__}
        cells = tuple(types.CellType(self._value(cell.cell_contents, names)) for cell in function.__closure__ or ())
        copy = types.FunctionType(function.__code__, scope, function.__name__, function.__defaults__, cells)
        self.namespaces.append(function.__globals__)  # after those of its callees, whose settings it overrides
        copy.__kwdefaults__ = function.__kwdefaults__
        self._copies[self._open.pop()] = Routine(copy, SCRIPT_OPTIONS)
        return self._copies[function]

    def _note_helper(self, helper: Routine) -> None:
        function = helper.py_func
        self.helpers_names.update(function.__code__.co_names)
        for name in names_used(function):
            if isinstance(callee := function.__globals__.get(name), Routine):
                self._note_helper(callee)

    def _module(self, module: types.ModuleType, names: list[str]) -> types.ModuleType:
        if module in (random, np.random) or (module is np and "random" in names):
            self.uses_library_random = True
        if not is_users(module.__name__) and not module.__name__.startswith("tacosim"):
            return module
        copy = types.ModuleType(module.__name__)
        # Two modules may import each other, so a name is followed only once on the way down.
        for name in names:
            if name in vars(module):
                member = vars(module)[name]
                is_module = isinstance(member, types.ModuleType)
                setattr(copy, name, self._value(member, [n for n in names if n != name] if is_module else names))
        return copy

    def _value(self, value: Any, names: list[str]) -> Any:
        if isinstance(value, Dispatcher) and not isinstance(value, Routine):
            value = value.py_func
        if isinstance(value, types.FunctionType) and is_users(value.__module__):
            return self._function(value)
        if isinstance(value, types.ModuleType):
            return self._module(value, names)
        if isinstance(value, Routine):
            self._note_helper(value)
        self.uses_playouts |= any(value is helper for helper in PLAYOUT_HELPERS)
        self.uses_master |= any(value is helper for helper in MASTER_HELPERS)
        self.uses_library_random |= isinstance(getattr(value, "__self__", None), GENERATORS)
        if isinstance(value, np.ndarray):
            return value.copy()  # numba would read a large one where it lies, edits and all
        # numba takes a table of numbers as a tuple, but not as a list.
        if isinstance(value, list) and value and {type(item) for item in value} in ({int}, {float}, {bool}):
            return tuple(value)
        return value
