"""The functions that a script calls, and what they use of ours."""

import functools
import linecache
import random
import types
from collections.abc import Iterator
from typing import Any

import numpy as np
from numba.core.dispatcher import Dispatcher

from tacosim import toolkit
from tacosim.compiler.routines import Routine
from tacosim.scripting.reach import GENERATORS, code_objects, is_users, names_used

PLAYOUT_HELPERS = (toolkit.playout, toolkit.playout_choice, toolkit.playout_round, toolkit.world_hand)
MASTER_HELPERS = (toolkit.master_chance, toolkit.master_choice, toolkit.master_win_chance)


def own_function(value: Any) -> types.FunctionType | None:
    """The script's own function that a value is, or that numba's decorator has wrapped."""
    if isinstance(value, Dispatcher) and not isinstance(value, Routine):
        value = value.py_func
    return value if isinstance(value, types.FunctionType) and is_users(value.__module__) else None


def has_own_members(module: types.ModuleType) -> bool:
    return is_users(module.__name__) or module.__name__.startswith("tacosim")


@functools.cache
def names_mentioned(routine: Any) -> frozenset[str]:
    """By one of our own routines, and by those that it calls."""
    function = routine.py_func
    names = frozenset(function.__code__.co_names)
    for name in names_used(function):
        if isinstance(callee := function.__globals__.get(name), Routine):
            names |= names_mentioned(callee)
    return names


def members_named(module: types.ModuleType, names: list[str]) -> Iterator[tuple[str, Any, list[str]]]:
    """Each with the names to look for in it. Two modules may import each other, so a name is followed only once."""
    for name in names:
        if name in vars(module):
            member = vars(module)[name]
            yield name, member, [n for n in names if n != name] if isinstance(member, types.ModuleType) else names


class Dependencies:
    def __init__(self, function: types.FunctionType) -> None:
        self.functions: list[types.FunctionType] = []  # each after those that it calls
        self.texts: dict[str, str] = {}  # of their files, which may be edited before they are compiled
        self.helpers_names: set[str] = set()  # all that the code of our own helpers mentions
        self.recursion: types.CodeType | None = None
        self.uses_library_random = self.uses_playouts = self.uses_master = False
        self._open: list[types.FunctionType] = []
        self._function(function)
        self.namespaces = [each.__globals__ for each in self.functions]
        self.files = set(self.texts)

    def _function(self, function: types.FunctionType) -> None:
        if function in self._open:
            self.recursion = function.__code__
        if function in self._open or function in self.functions:
            return
        self._open.append(function)
        file = function.__code__.co_filename
        if file not in self.texts:
            self.texts[file] = "".join(linecache.getlines(file, function.__globals__))
        names = sorted({name for code in code_objects(function.__code__) for name in code.co_names})
        found = [function.__globals__[name] for name in names_used(function) if name in function.__globals__]
        for value in (*found, *(cell.cell_contents for cell in function.__closure__ or ())):
            self._value(value, names)
        self.functions.append(self._open.pop())

    def _module(self, module: types.ModuleType, names: list[str]) -> None:
        self.uses_library_random |= module in (random, np.random) or (module is np and "random" in names)
        if has_own_members(module):
            for _, member, inner_names in members_named(module, names):
                self._value(member, inner_names)

    def _value(self, value: Any, names: list[str]) -> None:
        if function := own_function(value):
            self._function(function)
        elif isinstance(value, types.ModuleType):
            self._module(value, names)
        elif isinstance(value, Routine):
            self.helpers_names |= names_mentioned(value)
        self.uses_playouts |= any(value is helper for helper in PLAYOUT_HELPERS)
        self.uses_master |= any(value is helper for helper in MASTER_HELPERS)
        self.uses_library_random |= isinstance(getattr(value, "__self__", None), GENERATORS)
