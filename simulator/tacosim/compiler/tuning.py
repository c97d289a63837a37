"""Sparing numba work that changes no result, for as long as it compiles our code."""

import contextlib
import gc
import itertools
import secrets
from collections.abc import Iterator
from typing import Any

from numba import types
from numba.core.bytecode import FunctionIdentity
from numba.core.targetconfig import ConfigStack
from numba.core.types.functions import BaseFunction

PLAIN_TYPES = (types.Number, types.Boolean, types.Record, types.Array)

# Symbols carry a counter. numba's starts at 1, so code cached by two processes could share a name.
_SYMBOL_NUMBERS = itertools.count(secrets.randbits(48))
_resolve = BaseFunction.get_call_type
_resolved: dict[tuple[Any, ...], tuple[Any, Any]] = {}


def _resolve_once(function: Any, context: Any, arguments: Any, named: Any) -> Any:
    """numba tries every form of an operator or a builtin again at each use, several times over."""
    flags = ConfigStack.top_or_none()
    if named or flags is None or not all(isinstance(kind, PLAIN_TYPES) for kind in arguments):
        return _resolve(function, context, arguments, named)
    key = (function, context, *arguments, flags.nrt, flags.boundscheck, flags.error_model)
    if key not in _resolved:
        found = _resolve(function, context, arguments, named)
        _resolved[key] = found, function.get_impl_key(found)
    found, function._impl_keys[found.args] = _resolved[key]
    return found


@contextlib.contextmanager
def tuned_for_compiling() -> Iterator[None]:
    """Use our own symbol numbers, and do not search for garbage: compiling makes many objects and frees few.

    numba also spells out each record for messages that it never shows, and ours have hundreds of fields.
    """
    from unittest.mock import patch  # a warm start need not import it

    was_collecting = gc.isenabled()
    gc.disable()
    try:
        with (
            patch.object(FunctionIdentity, "_unique_ids", _SYMBOL_NUMBERS),
            patch.object(types.Record, "__repr__", types.Type.__repr__),
            patch.object(BaseFunction, "get_call_type", _resolve_once),
        ):
            yield
    finally:
        if was_collecting:
            gc.enable()
