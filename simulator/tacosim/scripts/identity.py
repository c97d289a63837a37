"""All the code and data that a script can reach, and its globals as they were loaded."""

import collections
import contextlib
import dis
import functools
import hashlib
import inspect
import itertools
import linecache
import operator
import pickle
import random
import sys
import types
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

# The one walk over a script: all the code and data that its function can reach.
#
# What cannot be described exactly is never taken to be equal to anything.

LIBRARIES = sys.stdlib_module_names | {"numpy", "numba", "scipy", "pandas", "tacosim"}
BUILT_INS = "tacosim.strategies"
MOST_OWN_FILES = 50  # an installed package with more is a library, and too large to walk
GENERATORS = (random.Random, np.random.Generator, np.random.RandomState)
SCALARS = (type(None), type(...), bool, int, float, complex, str, bytes, range)
# With these a script reaches data that no walk can see: files, the clock, or names made up as it runs.
OUTSIDE_MODULES = {"os", "posix", "nt", "sys", "io", "_io", "time", "datetime", "pathlib", "secrets", "importlib"}
OUTSIDE_FUNCTIONS = {"open", "input", "eval", "exec", "globals", "__import__"}
OUTSIDE_METHODS = {"load", "loadtxt", "genfromtxt", "fromfile", "read_csv", "read_json", "read_text", "read_bytes"}
# What Python and its class builders keep in a class for their own use.
CLASS_BOOKKEEPING = {"__dict__", "__weakref__", "__doc__", "__module__", "__firstlineno__", "__static_attributes__"}
CLASS_BOOKKEEPING |= {"__annotations__", "__annotations_cache__", "__annotate_func__", "__orig_bases__", "_abc_impl"}
CLASS_BOOKKEEPING |= {"__dataclass_fields__", "__dataclass_params__", "__slotnames__", "__replace__", "__repr__"}


@functools.cache
def _is_large_and_installed(folder: Path) -> bool:
    is_installed = {"site-packages", "dist-packages"} & set(folder.parts)
    return bool(is_installed) and any(itertools.islice(folder.rglob("*.py"), MOST_OWN_FILES, None))


def _is_other_library(package: str) -> bool:
    folders = () if package in LIBRARIES else getattr(sys.modules.get(package), "__path__", ())
    return any(_is_large_and_installed(Path(folder)) for folder in folders)


def is_users(module_name: str | None) -> bool:
    """True if code is a script's own, as a built-in's is, rather than a library's."""
    name = module_name or "__main__"
    package = name.partition(".")[0]
    return name.startswith(BUILT_INS) or not (package in LIBRARIES - {"__main__"} or _is_other_library(package))


def code_objects(code: types.CodeType) -> Iterator[types.CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, types.CodeType):
            yield from code_objects(constant)


@functools.lru_cache(maxsize=1024)
def _steps_with_names(code: types.CodeType) -> list[tuple[str, str]]:
    steps = (step for each in code_objects(code) for step in dis.get_instructions(each))
    return [(step.opname, step.argval) for step in steps if step.opcode in dis.hasname]


def names_used(function: types.FunctionType, *operations: str) -> list[str]:
    """A function's globals, by default. `co_names` would take `view.params.panda` for a call of `panda`."""
    wanted = operations or ("LOAD_GLOBAL", "LOAD_NAME")
    return sorted({name for operation, name in _steps_with_names(function.__code__) if operation in wanted})


def digest(*parts: Any) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:16]


class Reach:
    """A walk over everything that some values lead to, and a text that differs whenever they do.

    A `lasting` one holds for any Python and any release: it leaves out bytecode, for which a file's text
    stands, and takes a built-in by its name.
    """

    def __init__(self, *values: Any, lasting: bool = False) -> None:
        self.is_exact = True
        self.met: dict[int, tuple[int, Any]] = {}  # by id: its number, and the object itself, to keep the id taken
        self.variables: list[tuple[dict[str, Any], str]] = []  # each global, by its namespace and name
        self.names: set[str] = set()  # of all globals and attributes in the code
        self.sets_attributes = False  # other than those of an object that it is making
        self.functions: list[types.FunctionType] = []  # the script's own, each after those that it calls
        self.texts: dict[str, str] = {}  # of their files, which may be edited before they are compiled
        self.recursion: types.CodeType | None = None
        self.libraries: set[str] = set()  # such as torch, whose code and state the walk does not see
        self._open: list[types.FunctionType] = []
        self._lasting = lasting
        self._modules: list[types.ModuleType] = []
        try:
            self.text, called = self._describe(values), len(self.functions)
            self.text += self._module_members()
            self.functions = self.functions[called:] + self.functions[:called]
        except RecursionError:
            self.text = self._inexact(values)
        self.is_exact &= not self.names & OUTSIDE_METHODS

    def has(self, *values: Any) -> bool:
        return any(id(value) in self.met for value in values)

    def _inexact(self, value: Any) -> str:
        self.is_exact = False
        return type(value).__name__

    def _all(self, values: Any) -> str:
        return f"({', '.join(map(self._describe, values))})"

    def _describe(self, value: Any) -> str:
        if type(value) in SCALARS:
            return repr(value)
        if type(value) is tuple:
            return self._all(value)
        if type(value) is slice:
            return "slice" + self._all((value.start, value.stop, value.step))
        if type(value) is frozenset:
            return f"frozenset{sorted(map(self._describe, value))}"
        if isinstance(value, np.dtype | np.generic):
            return f"{value!r}"
        if isinstance(value, types.CodeType):
            return self._code(value)
        if id(value) in self.met:
            if any(value is function for function in self._open):
                self.recursion = value.__code__
            return f"#{self.met[id(value)][0]}"
        self.met[id(value)] = (len(self.met), value)
        return self._object(value)

    def _object(self, value: Any) -> str:
        if type(value) is list:
            return "list" + self._all(value)
        if type(value) in (dict, types.MappingProxyType):
            return "dict" + self._all(value.items())
        if type(value) is set:
            # The order of a set of numbers can steer a script. That of a set of words differs in each process.
            members = list(map(self._describe, value))
            return f"set{members if all(isinstance(each, int | float) for each in value) else sorted(members)}"
        if type(value) is np.ndarray and not value.dtype.hasobject:
            return f"{value.dtype}{value.shape}{hashlib.sha256(value.tobytes()).hexdigest()}"
        if hasattr(type(value), "__dlpack__") and hasattr(value, "tolist") and not isinstance(value, np.ndarray):
            return f"{type(value).__name__}{value.dtype}{hashlib.sha256(pickle.dumps(value.tolist())).hexdigest()}"
        if isinstance(value, GENERATORS):
            return type(value).__name__  # each game seeds it afresh
        if isinstance(value, types.ModuleType):
            return self._module(value)
        if isinstance(value, type):
            return self._class(value)
        if isinstance(value, property):
            return "property" + self._all((value.fget, value.fset))
        return self._callable(value) if callable(value) or inspect.isroutine(value) else self._instance(value)

    def _code(self, code: types.CodeType) -> str:
        counts = (code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_flags)
        shape = (code.co_names, code.co_varnames, code.co_freevars, code.co_exceptiontable, counts)
        return "" if self._lasting else f"{code.co_code.hex()}{shape}{self._all(code.co_consts)}"

    def _walks_into(self, module_name: str | None) -> bool:
        return is_users(module_name) and not (self._lasting and str(module_name).startswith(BUILT_INS))

    def _by_name(self, module_name: str, name: str) -> str:
        package = module_name.partition(".")[0]
        self.is_exact &= package not in OUTSIDE_MODULES
        if _is_other_library(package):
            self.libraries.add(package)
        return f"{module_name}.{name}"

    def _module(self, module: types.ModuleType) -> str:
        is_ours = module.__name__.partition(".")[0] == "tacosim" and not self._lasting
        if is_ours or self._walks_into(module.__name__):
            self._modules.append(module)
        return self._by_name(module.__name__, "")

    def _module_members(self) -> str:
        """Any code may be handed any module, so each is searched for every name, until no new one turns up."""
        described: dict[tuple[int, str], str] = {}
        while pending := [
            (number, name)
            for number, module in enumerate(self._modules)
            for name in sorted(vars(module))
            if (number, name) not in described
            and (name in self.names or ("getattr" in self.names and not name.startswith("__")))
        ]:
            for number, name in pending:
                described[number, name] = self._variable(vars(self._modules[number]), name)
        return str(described)

    def _variable(self, namespace: dict[str, Any], name: str, members: Sequence[str] = ()) -> str:
        """A module's `members` are walked at once, so that `functions` keeps the order of the calls."""
        self.variables.append((namespace, name))
        if name not in namespace:
            self.is_exact &= name not in OUTSIDE_FUNCTIONS
            return ""
        text = f"{name}={self._describe(value := namespace[name])}"
        if any(value is module for module in self._modules):
            for member in filter(vars(value).__contains__, members):
                text += self._variable(vars(value), member, [each for each in members if each != member])
        return text

    def _function(self, function: types.FunctionType) -> str:
        names = sorted({name for code in code_objects(function.__code__) for name in code.co_names})
        self.names.update(names)
        self._open.append(function)
        self.is_exact &= not any(map(self._imports_the_unseen, names_used(function, "IMPORT_NAME")))
        sets_one = function.__name__ != "__init__" and bool(names_used(function, "STORE_ATTR", "DELETE_ATTR"))
        self.sets_attributes |= sets_one or bool(self.names & {"setattr", "vars", "__dict__"})
        used = names_used(function, "LOAD_GLOBAL", "LOAD_NAME", "STORE_GLOBAL", "DELETE_GLOBAL")
        variables = [text for name in used if (text := self._variable(function.__globals__, name, names))]
        held = (function.__defaults__, function.__kwdefaults__, vars(function), function.__closure__)
        text = f"{function.__qualname__}{self._code(function.__code__)}{variables}{self._all(held)}"
        self._open.pop()
        if is_users(function.__module__) or not self._open:
            self.functions.append(function)
            file = function.__code__.co_filename
            self.texts[file] = self.texts.get(file) or "".join(linecache.getlines(file, function.__globals__))
        return text

    @staticmethod
    def _imports_the_unseen(module_name: str) -> bool:
        return is_users(module_name) or module_name.partition(".")[0] in OUTSIDE_MODULES

    def _class(self, kind: type) -> str:
        if not self._walks_into(kind.__module__):
            return self._by_name(kind.__module__, kind.__qualname__)
        members = sorted((name, each) for name, each in vars(kind).items() if name not in CLASS_BOOKKEEPING)
        return f"class {kind.__qualname__}{self._all(kind.__bases__)}{self._all(members)}"

    def _callable(self, value: Any) -> str:
        module_name, name = getattr(value, "__module__", None), getattr(value, "__name__", "")
        if isinstance(value, types.FunctionType) and (self._walks_into(module_name) or len(self.met) == 1):
            return self._function(value)
        is_importable = getattr(sys.modules.get(module_name or "numpy"), name, None) is value
        if is_importable and not self._walks_into(module_name or "numpy"):
            return self._by_name(module_name or "numpy", name)
        if isinstance(value, types.FunctionType):
            return self._function(value)  # made by a library, as a named tuple's methods are
        if isinstance(value, types.MethodType):
            return "method" + self._all((value.__self__, value.__func__))
        # numba's decorators, `staticmethod` and `functools.cache` do what the function inside them does.
        inner = getattr(value, "py_func", None) or getattr(value, "__wrapped__", None)
        if inner and type(value).__name__ in ("CPUDispatcher", "staticmethod", "classmethod", "_lru_cache_wrapper"):
            return type(value).__name__ + self._describe(inner)
        return self._instance(value)

    def _instance(self, value: Any) -> str:
        """Describe an object by the recipe that would copy it."""
        if isinstance(value, types.CellType):
            return self._describe(value.cell_contents) if value != types.CellType() else ""
        if type(value).__module__.startswith("numba"):
            return self._inexact(value)
        try:
            recipe = value.__reduce_ex__(4)
        except Exception:  # open files, locks and the like each refuse in their own way
            return self._inexact(value)
        if isinstance(recipe, str):
            return self._inexact(value)
        # A class can leave parts of its state out of the recipe.
        parts = [list(part) if isinstance(part, Iterator) else part for part in recipe]
        return self._all((type(value), getattr(value, "__dict__", None), *parts))


# A script's globals as they were when it was loaded, and putting them back so.

ABSENT = object()


def _refill(container: Any, contents: Any) -> None:
    container.clear()
    (container.update if isinstance(container, dict | set) else container.extend)(contents)


def _rebind(namespace: dict[str, Any], name: str, value: Any) -> None:
    if value is ABSENT:
        namespace.pop(name, None)
    else:
        namespace[name] = value


def _reset_attributes(holder: Any, read: Callable[[Any], dict[str, Any]], saved: dict[str, Any]) -> None:
    now = read(holder)
    for name in now.keys() - saved.keys():
        delattr(holder, name)
    for name, value in saved.items():
        if now.get(name, ABSENT) is not value:
            setattr(holder, name, value)


def _class_attributes(kind: type) -> dict[str, Any]:
    return {name: value for name, value in vars(kind).items() if not name.startswith("__")}


def _slots(instance: Any) -> dict[str, Any]:
    members = (item for kind in type(instance).__mro__ for item in vars(kind).items())
    names = [name for name, member in members if isinstance(member, types.MemberDescriptorType)]
    return {name: getattr(instance, name) for name in names if hasattr(instance, name)}


def _restorer(value: Any) -> Callable[[], object] | None:
    """What would put a value back as it is now. Things that it holds have restorers of their own."""
    if isinstance(value, dict):
        return functools.partial(_refill, value, dict(value))
    if isinstance(value, list | set | collections.deque | bytearray):
        return functools.partial(_refill, value, list(value))
    if isinstance(value, np.ndarray) and value.flags.writeable:
        return functools.partial(operator.setitem, value, ..., value.copy())
    if isinstance(value, types.CellType) and value != types.CellType():
        return functools.partial(setattr, value, "cell_contents", value.cell_contents)
    if isinstance(value, type) and is_users(value.__module__):
        return functools.partial(_reset_attributes, value, _class_attributes, _class_attributes(value))
    if is_users(type(value).__module__) and (slots := _slots(value)):
        return functools.partial(_reset_attributes, value, _slots, slots)
    return None


class Snapshot:
    """Values are restored in place, so whatever shared one of them still does."""

    def __init__(self, reached: Reach) -> None:
        self._reached = reached
        self._restorers = [restore for _, value in reached.met.values() if (restore := _restorer(value))]
        self._restorers += [
            functools.partial(_rebind, namespace, name, namespace.get(name, ABSENT))
            for namespace, name in reached.variables
        ]

    def restore(self) -> None:
        for restore in self._restorers:
            restore()

    @contextlib.contextmanager
    def in_force(self) -> Iterator[None]:
        """A notebook may have edited the globals since. It gets its edits back afterwards."""
        edited = Snapshot(self._reached)
        self.restore()
        try:
            yield
        finally:
            edited.restore()
