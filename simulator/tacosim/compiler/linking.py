"""Compiling an entry point and all its routines as one unit.

Left alone, numba optimises and emits every function, and then again inside each of its callers.
Here a routine stops at unoptimised IR, and the entry point does that work once, for all of them.
"""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from llvmlite.ir import Aggregate, AllocaInstr
from numba import types
from numba.core import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, DefaultPassBuilder
from numba.core.compiler_machinery import LoweringPass, register_pass
from numba.core.typed_passes import (
    InlineOverloads,
    IRLegalization,
    NativeLowering,
    NopythonRewrites,
    NopythonTypeInference,
)
from numba.core.untyped_passes import InlineClosureLikes, RewriteSemanticConstants, WithLifting

from tacosim.compiler.facts import LoweringWithFacts
from tacosim.compiler.faithful import GuardUnassigned, RefuseUnfaithful
from tacosim.compiler.lengths import FoldLengths
from tacosim.compiler.promotion import FollowNumPy
from tacosim.compiler.supervising import SUPERVISOR
from tacosim.compiler.unwinding import LoweringThatUnwinds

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
