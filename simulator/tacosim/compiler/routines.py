"""How Python functions become machine code.

A *routine* is plain Python when Python calls it, and is compiled into any compiled caller.
An *entry point* is compiled whole, cached on disk, and called from Python or by its address.
"""

import ctypes
import functools
import inspect
import weakref
from collections.abc import Callable, Sequence
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba import types
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import CPUDispatcher
from numba.core.typing import signature

from tacosim.compiler import cache
from tacosim.compiler.linking import (
    HOT,
    RARE,
    EntryPipeline,
    KitPipeline,
    RoutinePipeline,
    RulePipeline,
    ScriptPipeline,
)
from tacosim.compiler.references import by_address
from tacosim.compiler.supervising import Supervisor
from tacosim.compiler.tuning import tuned_for_compiling
from tacosim.compiler.usage import Usage
from tacosim.errors import notify

Function = TypeVar("Function", bound=Callable[..., Any])

JIT_DISABLED = bool(numba.config.DISABLE_JIT)
ENGINE_OPTIONS = {"_nrt": False, "boundscheck": cache.CHECKS_ENGINE_BOUNDS, "error_model": "numpy"}
SCRIPT_OPTIONS = {"boundscheck": True}
ENGINE_SECONDS = 3600  # of compiling, which only ends an optimiser whose parent was killed

ENTRY_POINTS: "weakref.WeakValueDictionary[int, EntryPoint | Callback]" = weakref.WeakValueDictionary()


class Routine(CPUDispatcher):
    def __init__(self, function: Callable[..., Any], options: dict[str, Any], pipeline: type = RoutinePipeline) -> None:
        inner = {"nopython": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
        super().__init__(function, targetoptions=inner | options, pipeline_class=pipeline)

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        # As in compiled code, integers are widened: NumPy's small ones would overflow.
        result = self.py_func(*[int(each) if isinstance(each, np.integer) else each for each in arguments], **named)
        return int(result) if isinstance(result, np.integer) else result

    def get_call_template(self, arguments: Sequence[Any], named: dict[str, Any]) -> Any:
        # One compilation serves every integer width and every constant.
        kinds = tuple(map(widen, arguments))
        if inspect.isgeneratorfunction(self.py_func):
            kinds, named = tuple(map(by_address, kinds)), {name: by_address(kind) for name, kind in named.items()}
        return super().get_call_template(kinds, named)


def widen(kind: Any) -> Any:
    return types.int64 if isinstance(kind, types.Integer) else types.unliteral(kind)


def routine(function: Function) -> Function:
    """Engine code, which is trusted to stay in bounds and allocates nothing."""
    return cast(Function, Routine(function, ENGINE_OPTIONS))


def rare_routine(function: Function) -> Function:
    """A routine that most games never reach. It is called, not inlined, which keeps the loop small."""
    RARE.add(function.__qualname__)
    return routine(function)


def hot_routine(function: Function) -> Function:
    """A large routine that runs in every turn. It is inlined in spite of its size."""
    HOT.add(function.__qualname__)
    return routine(function)


def helper(function: Function) -> Function:
    """Code that scripts call with their own numbers, so every index is checked."""
    return cast(Function, Routine(function, SCRIPT_OPTIONS))


def script_routine(function: Function) -> Function:
    """A script's own code, which is refused wherever it would not mean what Python means."""
    return cast(Function, Routine(function, SCRIPT_OPTIONS, ScriptPipeline))


def rule_routine(function: Function) -> Function:
    """The code of a user's game. It is checked as a script's is, and frees its lists when a decision interrupts it."""
    return cast(Function, Routine(function, SCRIPT_OPTIONS, RulePipeline))


def interrupting_helper(function: Function) -> Function:
    """A helper that raises an exception in the ordinary course of play, while it holds a list."""
    return cast(Function, Routine(function, SCRIPT_OPTIONS, KitPipeline))


def by_type(function: Any, **options: Any) -> Callable[[Function], Function]:
    """Register a function that, given the types of `function`'s arguments, returns the code to compile for them."""
    return numba.extending.overload(function, strict=False, **options)  # strict would compare annotations


class EntryPoint:
    """A compiled function of records, arrays and integers that returns an integer."""

    def __init__(
        self,
        function: Callable[..., int],
        arguments: Sequence[Any],
        key: str | None,
        notice: str = "",
        options: dict[str, Any] = ENGINE_OPTIONS,
        prepare: Callable[[Any], Callable[..., int]] = lambda function: function,
        seconds: float = ENGINE_SECONDS,
    ) -> None:
        """Load `function`, or compile what `prepare` makes of it. Without a `key`, nothing is kept on disk."""
        self.call: Callable[..., int] = function
        self.address, self.usage = id(self), Usage()
        if not JIT_DISABLED and arguments:
            with global_compiler_lock:
                compiled = cache.load(key) if key else None
                if compiled is None:
                    if notice:
                        notify(notice)
                    compiled = _compile(functools.partial(prepare, function), arguments, options, seconds)
                    if key:
                        cache.save(key, compiled)
                self.address = compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
            self.call, self.usage = compiled.entry_point, compiled.metadata["usage"]
            self._compiled = compiled
        ENTRY_POINTS[self.address] = self


class Callback:
    """A Python function of a record's address, which compiled code calls as it would an entry point."""

    def __init__(self, function: Callable[[int], int]) -> None:
        def answer(result: Any, _exception: int, record: int, *_: int) -> int:
            result[0] = function(record)
            return 0

        shape = ctypes.CFUNCTYPE(ctypes.c_int32, ctypes.POINTER(ctypes.c_int64), *[ctypes.c_int64] * 5)
        self._compiled = shape(answer)
        self.address = ctypes.cast(self._compiled, ctypes.c_void_p).value or 0
        self.call = lambda record, *_: function(np.asarray(record).ctypes.data)
        ENTRY_POINTS[self.address] = self


def _compile(make: Callable[[], Any], arguments: Sequence[Any], options: dict[str, Any], seconds: float) -> Any:
    kinds = tuple(numba.from_dtype(kind) if isinstance(kind, np.dtype) else kind for kind in arguments)
    entry = {"nopython": True, "nogil": True, "no_cfunc_wrapper": True}

    def work() -> Any:
        dispatcher = CPUDispatcher(make(), targetoptions=entry | options, pipeline_class=EntryPipeline)
        dispatcher.compile(types.int64(*kinds))
        return dispatcher.overloads[kinds]

    with tuned_for_compiling():
        compiled = Supervisor(seconds).run(work)
    for environment in compiled._find_referenced_environments():
        compiled.library.codegen.set_env(environment.env_name, environment)
    return compiled


def primitive(result: Any, emit: Callable[..., Any]) -> Callable[[Function], Function]:
    """Give a Python function a compiled twin, whose instructions `emit` writes."""

    def register(function: Function) -> Function:
        @functools.wraps(function)
        def typer(*arguments: Any) -> Any:
            return signature(result, *map(widen, arguments))

        typer.__signature__ = inspect.signature(function)  # type: ignore[attr-defined]
        numba.extending.type_callable(function)(lambda context: typer)
        numba.extending.lower_builtin(function, types.VarArg(types.Any))(emit)
        return function

    return register
