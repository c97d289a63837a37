"""Compiling an entry point and all its routines as one unit.

Left alone, numba optimises and emits every function, and then again inside each of its callers.
Here a routine stops at unoptimised IR, and the entry point does that work once, for all of them.
"""

from types import SimpleNamespace
from typing import Any

import llvmlite.binding as llvm
from numba import types
from numba.core import ir
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, DefaultPassBuilder
from numba.core.compiler_machinery import LoweringPass, register_pass
from numba.core.typed_passes import IRLegalization, NativeLowering, NopythonTypeInference
from numba.core.untyped_passes import InlineClosureLikes

from tacosim.compiler.facts import LoweringWithFacts
from tacosim.compiler.faithful import GuardUnassigned, RefuseUnfaithful
from tacosim.compiler.promotion import FollowNumPy
from tacosim.compiler.supervising import SUPERVISOR

# In unoptimised instructions, callees included. A call costs numba a status check and a trip through
# memory, so every routine is inlined, up to a size that keeps deep scripts quick to compile.
LARGEST_INLINED = 3600

RARE: set[str] = set()  # the names of routines that are never inlined
_inlined_sizes: dict[str, int] = {}


def _keep_loops_rolled(module: Any) -> None:
    """A loop over seats is too short to repay the tests that come with unrolling it. One of a fixed length has none."""
    setting = module.add_metadata(["llvm.loop.unroll.runtime.disable"])
    loop = module.add_metadata([setting])
    loop.operands = (loop, setting)  # as LLVM demands
    for block in (block for function in module.functions for block in function.blocks):
        if block.terminator and block.terminator.opname == "br":
            block.terminator.set_metadata("llvm.loop", loop)


class _RoutineLibrary(JITCodeLibrary):
    _linking_libraries: list[Any]
    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_functions(self, module: Any) -> None:
        pass

    def add_ir_module(self, module: Any) -> None:
        for function in module.functions:
            steps = [step for block in function.blocks for step in block.instructions]
            callees = [step.callee.name for step in steps if step.opname == "call"]
            size = len(steps) + sum(_inlined_sizes.get(callee, 0) for callee in callees)
            if steps and self.name in RARE:
                function.attributes.add("noinline")
                function.attributes.add("cold")
            if 0 < size <= LARGEST_INLINED and "noinline" not in function.attributes:
                function.attributes.add("alwaysinline")
                _inlined_sizes[function.name] = size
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


class _EntryLibrary(JITCodeLibrary):
    _final_module: Any
    _linking_libraries: list[Any]

    def _optimize_functions(self, module: Any) -> None:
        pass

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
        # The entry's own callees are inlined at any size, since it calls each only once or twice.
        called_directly = {function.name for function in self._final_module.functions}
        for library in dict.fromkeys(needed):
            if isinstance(library, _RoutineLibrary):
                self._final_module.link_in(library._final_module, preserve=True)
        for function in self.get_defined_functions():
            if function.name not in own and function.linkage == llvm.Linkage.external:
                function.linkage = "internal"
                if function.name in called_directly and b"noinline" not in b" ".join(function.attributes):
                    function.add_function_attribute("alwaysinline")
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

    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.passes = [(LoweringWithFacts if each is NativeLowering else each, name) for each, name in passes.passes]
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


class EntryPipeline(_Pipeline):
    library_class = _EntryLibrary
