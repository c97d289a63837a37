"""Freeing a function's lists when an exception passes through it, which numba does not do.

A user's game leaves its turn by an exception when it ends or waits for Python, so it would soon run out of memory.
"""

from typing import Any

from llvmlite.ir import Ret
from numba.core.callconv import RETCODE_NONE, RETCODE_OK
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering

from tacosim.compiler.lists import LowerWithRoom
from tacosim.compiler.optimiser import CLEANING
from tacosim.compiler.usage import Usage


class _Lower(LowerWithRoom):
    def lower(self) -> None:
        self.metadata["usage"] = Usage(only_reads=False)
        super().lower()

    def _owns_memory(self, name: str) -> bool:
        kind = self.fndesc.typemap.get(name)
        return kind is not None and self.context.data_model_manager[kind].contains_nrt_meminfo()

    def _find_singly_assigned_variable(self) -> None:
        """Variables that own memory get a place on the stack, which holds zero whenever they have no value."""
        super()._find_singly_assigned_variable()
        self._singly_assigned_vars: set[str] = {
            name for name in self._singly_assigned_vars if not self._owns_memory(name)
        }

    def lower_normal_function(self, description: Any) -> None:
        super().lower_normal_function(description)
        owners = [name for name in self.varmap if self._owns_memory(name)]
        returns = [block for block in self.function.blocks if isinstance(block.terminator, Ret)]
        failures = [block for block in returns if block.terminator.return_value not in (RETCODE_OK, RETCODE_NONE)]
        if not (owners and failures):
            return
        cleaning = self.function.append_basic_block(CLEANING)
        self.builder.position_at_end(cleaning)
        status = self.builder.phi(RETCODE_OK.type)
        for name in owners:
            self.decref(self.typeof(name), self.builder.load(self.varmap[name]))
        self.builder.ret(status)
        for block in failures:
            status.add_incoming(block.instructions.pop().return_value, block)
            block.terminator = None
            self.builder.position_at_end(block)
            self.builder.branch(cleaning)


@register_pass(mutates_CFG=True, analysis_only=False)
class LoweringThatUnwinds(NativeLowering):
    _name = "tacosim_lowering_that_unwinds"
    lowering_class = _Lower
