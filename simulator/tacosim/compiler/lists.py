"""An empty list starts with room for a few items. numba's has none, so its first `append` would move it."""

from typing import Any

from numba import types
from numba.core.lowering import Lower
from numba.cpython.listobj import ListInstance

ROOM = 7  # with any more, numba would shrink the list at its first item


class LowerWithRoom(Lower):
    def lower_expr(self, result_type: Any, expression: Any) -> Any:
        if expression.op == "build_list" and not expression.items and isinstance(result_type, types.List):
            return ListInstance.allocate(self.context, self.builder, result_type, ROOM).value
        return super().lower_expr(result_type, expression)
