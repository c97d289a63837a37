"""How Python functions become machine code, under a time limit and with all their routines at once."""

import contextlib
import ctypes
import functools
import inspect
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
import weakref
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from types import SimpleNamespace
from typing import Any, TypeVar, cast

import llvmlite.binding as llvm
import numba
import numpy as np
from llvmlite.ir import Aggregate, AllocaInstr
from numba import types
from numba.core import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, DefaultPassBuilder
from numba.core.compiler_lock import global_compiler_lock
from numba.core.compiler_machinery import LoweringPass, register_pass
from numba.core.registry import CPUDispatcher
from numba.core.typed_passes import (
    InlineOverloads,
    IRLegalization,
    NativeLowering,
    NopythonRewrites,
    NopythonTypeInference,
)
from numba.core.typing import signature
from numba.core.untyped_passes import InlineClosureLikes, RewriteSemanticConstants, WithLifting

from tacosim.errors import TacosimError, notify
from tacosim.jit import cache, optimiser
from tacosim.jit.faithful import FollowNumPy, GuardUnassigned, RefuseUnfaithful
from tacosim.jit.passes import (
    FoldLengths,
    LoweringThatUnwinds,
    LoweringWithFacts,
    Usage,
    by_address,
    tuned_for_compiling,
)
from tacosim.waiting import signals_deferred

# Stopping a compilation, at Ctrl-C or when its time is up.

TICK_SECONDS, UNWINDING_SECONDS = 0.05, 1
# Raised inside one of these, an exception would be lost, or would leave numba half set up.
DELICATE = ("llvmlite.binding", "importlib", "__del__", "__enter__", "__exit__", "refresh")
SUPERVISOR: "ContextVar[Supervisor]" = ContextVar("supervisor")


class TooSlow(TacosimError):
    """A compilation ran out of time."""


class _Stop(BaseException):
    """numba would take an ordinary exception for a fault in the code that it compiles."""


class Supervisor:
    def __init__(self, seconds: float) -> None:
        self._seconds, self._began, self._used = seconds, time.monotonic(), time.process_time()
        self._thread, self._done = threading.get_ident(), threading.Event()

    def _seconds_left(self) -> float:
        """Other threads add to the processor's time, and other processes to the clock's, so the smaller counts."""
        return self._seconds - min(time.monotonic() - self._began, time.process_time() - self._used)

    def _watch(self, work: Callable[[], Any], signals: list[int]) -> None:
        while not self._done.wait(TICK_SECONDS):
            if signals or self._seconds_left() < 0:
                frames = [frame for frame, _ in traceback.walk_stack(sys._current_frames()[self._thread])]
                codes = [frame.f_code for frame in frames]
                inner = frames[: codes.index(work.__code__)] if work.__code__ in codes else []
                places = " ".join(f"{frame.f_globals.get('__name__')}.{frame.f_code.co_name}" for frame in inner)
                if inner and not any(word in places for word in DELICATE):
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(self._thread), ctypes.py_object(_Stop))
                    self._done.wait(UNWINDING_SECONDS)

    def run(self, work: Callable[[], Any]) -> Any:
        """The optimiser starts now, so that it is ready when it is needed."""
        command, pipe = [sys.executable, "-P", "-S", optimiser.__file__], subprocess.PIPE
        # It finds the packages that this process has found, and runs no start-up code, which could print.
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        with signals_deferred() as signals, contextlib.suppress(_Stop):
            with subprocess.Popen(
                command, stdin=pipe, stdout=pipe, stderr=pipe, start_new_session=True, env=environment
            ) as process:
                self._optimiser: Any = process
                SUPERVISOR.set(self)
                threading.Thread(target=self._watch, args=[work, signals], daemon=True).start()
                try:
                    result = work()
                except Exception:
                    if not signals:
                        raise
                finally:
                    self._done.set()
                    process.kill()
            if not signals:
                return result
        if signals:
            signal.raise_signal(signals[0])
            raise KeyboardInterrupt  # the signal's own handler may only have noted it
        raise TooSlow(f"Compiling took over {self._seconds:.0f} s.")

    def optimised(self, bitcode: bytes, machine_options: dict[str, Any]) -> bytes:
        pickle.dump((bitcode, machine_options, self._seconds_left()), self._optimiser.stdin)
        while True:
            with contextlib.suppress(subprocess.TimeoutExpired):
                result, complaint = self._optimiser.communicate(timeout=TICK_SECONDS)
                break
        if self._optimiser.returncode == optimiser.OUT_OF_TIME:
            raise _Stop
        if self._optimiser.returncode:
            raise TacosimError(f"LLVM's optimiser failed: {complaint.decode(errors='replace')[-300:]}")
        return result


# Compiling an entry point and all its routines as one unit.
#
# Left alone, numba optimises and emits every function, and then again inside each of its callers.
# Here a routine stops at unoptimised IR, and the entry point does that work once, for all of them.

# In unoptimised instructions, callees included. A call costs numba a status check and a trip through
# memory, so every routine is inlined, up to a size that keeps deep scripts quick to compile.
LARGEST_INLINED = 3600

NEEDLESS_IN_ENGINES = (WithLifting, InlineClosureLikes, InlineOverloads, NopythonRewrites)  # they allocate nothing
RARE: set[str] = set()  # the names of routines that are never inlined
HOT: set[str] = set()  # and of those that always are
_inlined_sizes: dict[str, int] = {}
_too_large: set[str] = set()  # the symbols of routines that only an entry point inlines


def _keep_loops_rolled(module: Any) -> None:
    """A loop over seats is too short to repay the tests that come with unrolling it. One of a fixed length has none."""
    setting = module.add_metadata(["llvm.loop.unroll.runtime.disable"])
    loop = module.add_metadata([setting])
    loop.operands = (loop, setting)  # as LLVM demands
    for block in (block for function in module.functions for block in function.blocks):
        if block.terminator and block.terminator.opname == "br":
            block.terminator.set_metadata("llvm.loop", loop)


def _leave_results_unset(module: Any) -> None:
    """numba zeroes the places for a call's result and exception whenever the caller begins, even for a rare call.

    Compiled code has no `try`, so it uses neither until the callee has filled it in. A result of several parts may
    own memory, and keeps its zeroes.
    """
    blocks = [block for function in module.functions for block in function.blocks]
    calls = [step.args for block in blocks for step in block.instructions if step.opname == "call"]
    places = [place for arguments in calls if _is_numbas_call(arguments) for place in arguments[:2]]
    unset = {id(place) for place in places if not isinstance(place.type.pointee, Aggregate)}
    for block in blocks:
        block.instructions[:] = [
            step for step in block.instructions if step.opname != "store" or id(step.operands[1]) not in unset
        ]


def _is_numbas_call(arguments: Sequence[Any]) -> bool:
    """True if the arguments begin with a place for the result and a place for an exception."""
    return len(arguments) > 1 and isinstance(arguments[1], AllocaInstr) and arguments[1].name.startswith("excinfo")


class _Library(JITCodeLibrary):
    _linking_libraries: list[Any]

    def _optimize_functions(self, module: Any) -> None:
        pass

    def add_ir_module(self, module: Any) -> None:
        _leave_results_unset(module)
        super().add_ir_module(module)


class _RoutineLibrary(_Library):
    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            steps = [step for block in function.blocks for step in block.instructions]
            callees = [step.callee.name for step in steps if step.opname == "call"]
            size = len(steps) + sum(_inlined_sizes.get(callee, 0) for callee in callees)
            if steps and self.name in RARE:
                function.attributes.add("noinline")
                function.attributes.add("cold")
            if steps and (size <= LARGEST_INLINED or self.name in HOT) and "noinline" not in function.attributes:
                function.attributes.add("alwaysinline")
                _inlined_sizes[function.name] = size
            elif steps and "noinline" not in function.attributes:
                _too_large.add(function.name)
        _keep_loops_rolled(module)
        super().add_ir_module(module)

    def finalize(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0

    def _get_module_for_linking(self) -> Any:
        """numba's own functions that call a routine, such as `map`, need its callees too."""
        module = self._final_module.clone()
        for function in module.functions:
            if not function.is_declaration and function.linkage == llvm.Linkage.external:
                function.linkage = "linkonce_odr"
        for callee in dict.fromkeys(self._linking_libraries):
            module.link_in(callee._get_module_for_linking(), preserve=True)
        return module


class _EntryLibrary(_Library):
    _final_module: Any

    def add_ir_module(self, module: Any) -> None:
        """The entry's own callees are inlined at any size, since it calls each only once or twice."""
        for block in (block for function in module.functions for block in function.blocks):
            for step in block.instructions:
                if step.opname == "call" and step.callee.name in _too_large:
                    step.attributes.add("alwaysinline")
        super().add_ir_module(module)

    def _optimize_final_module(self) -> None:
        name, options = self._final_module.name, {"opt": 3}
        self._codegen._customize_tm_options(options)
        self._final_module = llvm.parse_bitcode(SUPERVISOR.get().optimised(self._final_module.as_bitcode(), options))
        self._final_module.name = name

    def finalize(self) -> None:
        needed = self._linking_libraries
        for library in needed:
            if isinstance(library, _RoutineLibrary):
                needed += [callee for callee in library._linking_libraries if callee not in needed]
        # A function that nothing has asked for yet would be dropped, so routines stay external until all are in.
        own = {function.name for function in self.get_defined_functions()}
        for library in dict.fromkeys(needed):
            if isinstance(library, _RoutineLibrary):
                self._final_module.link_in(library._final_module, preserve=True)
        for function in self.get_defined_functions():
            if function.name not in own and function.linkage == llvm.Linkage.external:
                function.linkage = "internal"
        self._linking_libraries = [library for library in needed if not isinstance(library, _RoutineLibrary)]
        super().finalize()


def _unsigned(index: Any) -> Any:
    if isinstance(index, types.BaseTuple) and all(isinstance(part, types.Integer) for part in index):
        return types.UniTuple(types.uint64, len(index))
    return types.uint64 if isinstance(index, types.Integer) else index


@register_pass(mutates_CFG=False, analysis_only=False)
class _NoNegativeIndexes(LoweringPass):
    """Nothing counts from the end of a record's array, so no index into one need be tested for a sign.

    Those arrays have spare room at their ends, so in a script `view.seats[-1]` is better an IndexError.
    """

    _name = "tacosim_no_negative_indexes"

    def __init__(self) -> None:
        LoweringPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        arrays = types.NestedArray if state.flags.boundscheck else types.Array
        for node, call in list(state.calltypes.items()):
            reads = isinstance(node, ir.Expr) and node.op in ("getitem", "static_getitem")
            if (reads or isinstance(node, ir.SetItem | ir.StaticSetItem)) and call and isinstance(call.args[0], arrays):
                del state.calltypes[node]
                state.calltypes[node] = call.replace(args=(call.args[0], _unsigned(call.args[1]), *call.args[2:]))
        return True


class _Pipeline(Compiler):
    library_class: type
    lowering: type = LoweringWithFacts

    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.passes = [(self.lowering if each is NativeLowering else each, name) for each, name in passes.passes]
        if not self.state.flags.nrt:
            passes.passes = [(each, name) for each, name in passes.passes if each not in NEEDLESS_IN_ENGINES]
        else:
            passes.add_pass_after(FoldLengths, RewriteSemanticConstants)
        passes.add_pass_after(_NoNegativeIndexes, IRLegalization)
        passes.finalize()
        return [passes]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class RoutinePipeline(_Pipeline):
    library_class = _RoutineLibrary


class ScriptPipeline(RoutinePipeline):
    def define_pipelines(self) -> list[Any]:
        (passes,) = super().define_pipelines()
        passes.add_pass_after(GuardUnassigned, InlineClosureLikes)
        passes.add_pass_after(FollowNumPy, NopythonTypeInference)
        passes.add_pass_after(RefuseUnfaithful, FollowNumPy)
        passes.finalize()
        return [passes]


class RulePipeline(ScriptPipeline):
    lowering = LoweringThatUnwinds


class KitPipeline(RoutinePipeline):
    lowering = LoweringThatUnwinds


class EntryPipeline(_Pipeline):
    library_class = _EntryLibrary


# How Python functions become machine code.
#
# A *routine* is plain Python when Python calls it, and is compiled into any compiled caller.
# An *entry point* is compiled whole, cached on disk, and called from Python or by its address.

Function = TypeVar("Function", bound=Callable[..., Any])

JIT_DISABLED = bool(numba.config.DISABLE_JIT)
ENGINE_OPTIONS = {"_nrt": False, "boundscheck": cache.CHECKS_ENGINE_BOUNDS, "error_model": "numpy"}
SCRIPT_OPTIONS = {"boundscheck": True}
ENGINE_SECONDS = 3600  # of compiling, which only ends an optimiser whose parent was killed

ENTRY_POINTS: "weakref.WeakValueDictionary[int, EntryPoint | Callback]" = weakref.WeakValueDictionary()


class Routine(CPUDispatcher):
    def __init__(
        self,
        function: Callable[..., Any],
        options: dict[str, Any],
        pipeline: type = RoutinePipeline,
        inlining: str = "",
    ) -> None:
        self.inlining = inlining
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
    return cast(Function, Routine(function, ENGINE_OPTIONS, inlining="never"))


def hot_routine(function: Function) -> Function:
    """A large routine that runs in every turn. It is inlined in spite of its size."""
    HOT.add(function.__qualname__)
    return cast(Function, Routine(function, ENGINE_OPTIONS, inlining="always"))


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

    def register(choose: Function) -> Function:
        cache.OVERLOADS.setdefault(function, []).append(choose)
        return numba.extending.overload(function, strict=False, **options)(choose)  # strict would compare annotations

    return register


def engine_entry(
    function: Callable[..., int], arguments: Sequence[Any], notice: str = "", **options: Any
) -> "EntryPoint":
    """One of our own entry points. It is compiled again only when code or data that it reaches has changed."""
    return EntryPoint(function, arguments, cache.code_digest((function, arguments)), notice, **options)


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
