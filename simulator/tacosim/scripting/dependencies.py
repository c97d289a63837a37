"""Everything that a script's function can reach: to compile it, and to know when it has changed."""

import dis
import hashlib
import random
import sys
import types
from collections.abc import Iterator
from typing import Any

import numpy as np
from numba.core.dispatcher import Dispatcher

from tacosim import toolkit
from tacosim.compiler.routines import SCRIPT_OPTIONS, Routine

LIBRARIES = sys.stdlib_module_names | {"numpy", "numba", "scipy", "pandas", "tacosim"}
GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
PLAYOUT_HELPERS = (toolkit.playout, toolkit.playout_choice, toolkit.playout_round, toolkit.world_hand)


def _is_users(module_name: str | None) -> bool:
    name = module_name or "__main__"
    return name.startswith("tacosim.strategies") or name.partition(".")[0] not in LIBRARIES - {"__main__"}


def _code_objects(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from _code_objects(constant)


def _globals_read(codes: list[types.CodeType]) -> set[str]:
    """Not all of `co_names`, where `view.params.panda` would pass for a call of the function `panda`."""
    steps = (step for code in codes for step in dis.get_instructions(code))
    return {step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")}


def _describe(value: Any) -> str:
    """Text that differs whenever the value does, and is the same in every process."""
    if isinstance(value, np.ndarray) and value.dtype != object:
        return f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
    if isinstance(value, list | tuple):
        return f"{type(value).__name__}{getattr(value, '_fields', '')}({', '.join(map(_describe, value))})"
    if isinstance(value, dict):
        return _describe(list(value.items()))
    if isinstance(value, set | frozenset):
        return str(sorted(map(_describe, value)))
    if isinstance(value, type) and hasattr(value, "__members__"):
        return _describe({name: member.value for name, member in value.__members__.items()})
    if value is None or isinstance(value, int | float | complex | str | bytes | range | np.generic):
        return repr(value)
    return f"{getattr(value, '__name__', type(value).__name__)}{getattr(value, '_fields', '')}"


class Dependencies:
    """Walks from a function through its helpers and globals, making a twin that numba can compile."""

    def __init__(self, function: types.FunctionType) -> None:
        self.values: list[str] = []
        self.codes: list[str] = []
        self.namespaces: list[dict[str, Any]] = []
        self.files: set[str] = set()
        self.names: set[str] = set()
        self.generators: list[Any] = []
        self.recursion: types.CodeType | None = None
        self.uses_library_random = self.uses_playouts = False
        self.is_opaque = False  # it calls code that cannot be walked, such as a function under @vectorize
        self._twins: dict[types.FunctionType, Any] = {}
        self._open: list[types.FunctionType] = []
        self.twin = self._function(function)

    def _function(self, function: types.FunctionType) -> Any:
        if function in self._open:
            self.recursion = function.__code__
            return function
        if function in self._twins:
            return self._twins[function]
        self._open.append(function)
        codes = list(_code_objects(function.__code__))
        names = sorted({name for code in codes for name in code.co_names})
        self.names.update(names)
        self.files.add(function.__code__.co_filename)
        for code in codes:
            shape = (code.co_names, code.co_varnames, code.co_freevars, code.co_argcount, code.co_exceptiontable)
            self.codes.append(f"{code.co_code.hex()}{shape}{_describe(code.co_consts)}")
        self.values.append(_describe((function.__defaults__, function.__kwdefaults__)))
        found = sorted(_globals_read(codes) & function.__globals__.keys())
        self.values.append(str(found))
        scope = {name: self._value(function.__globals__[name], names) for name in found}
        scope |= {"__name__": __name__, "__builtins__": __builtins__}
        cells = tuple(types.CellType(self._value(cell.cell_contents, names)) for cell in function.__closure__ or ())
        twin = types.FunctionType(function.__code__, scope, function.__name__, function.__defaults__, cells)
        self.namespaces.append(function.__globals__)  # after those of its callees, whose settings it overrides
        twin.__kwdefaults__ = function.__kwdefaults__
        self._twins[self._open.pop()] = Routine(twin, SCRIPT_OPTIONS)
        return self._twins[function]

    def _module(self, module: types.ModuleType, names: list[str]) -> types.ModuleType:
        if module in (random, np.random) or (module is np and "random" in names):
            self.uses_library_random = True
        if not _is_users(module.__name__) and not module.__name__.startswith("tacosim"):
            return module
        twin = types.ModuleType(module.__name__)
        # Two modules may import each other, so a name is followed only once on the way down.
        for name in names:
            if name in vars(module):
                member = vars(module)[name]
                is_module = isinstance(member, types.ModuleType)
                setattr(twin, name, self._value(member, [n for n in names if n != name] if is_module else names))
        return twin

    def _value(self, value: Any, names: list[str]) -> Any:
        if isinstance(value, Dispatcher) and not isinstance(value, Routine):
            value = value.py_func
        if isinstance(value, types.FunctionType) and _is_users(value.__module__):
            return self._function(value)
        self.values.append(_describe(value))
        if isinstance(value, types.ModuleType):
            return self._module(value, names)
        self.is_opaque |= type(value).__module__.startswith("numba")
        self.uses_playouts |= any(value is helper for helper in PLAYOUT_HELPERS)
        self.uses_library_random |= isinstance(getattr(value, "__self__", None), GENERATORS)
        if isinstance(value, GENERATORS):
            self.generators.append(value)
        # numba takes a table of numbers as a tuple, but not as a list.
        if isinstance(value, list) and value and {type(item) for item in value} in ({int}, {float}, {bool}):
            return tuple(value)
        return value
