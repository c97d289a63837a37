"""Giving a script's Python form the random numbers that its compiled form draws."""

import contextlib
import ctypes
import functools
import inspect
import random
from collections.abc import Callable, Iterator
from typing import Any

import numba
import numpy as np
from numba._helperlib import rnd_get_np_state_ptr, rnd_get_py_state_ptr  # type: ignore[attr-defined]

from tacosim.scripting.script import Script

# numba's generator, of which each thread has one for `random` and one for `np.random`.
TWISTER = np.dtype([("place", "i4"), ("words", "u4", 624), ("has_gauss", "i4"), ("gauss", "f8")], align=True)
# From one state of the generator, numba's versions of these give other numbers.
OWN_METHODS = {random: ("gauss", "normalvariate"), np.random: ("beta", "gamma")}


def _twisters() -> list[Any]:
    addresses = rnd_get_py_state_ptr(), rnd_get_np_state_ptr()
    memories: list[Any] = [(ctypes.c_char * TWISTER.itemsize).from_address(address) for address in addresses]
    return [np.frombuffer(memory, TWISTER) for memory in memories]


def compiled_state() -> tuple[Any, Any]:
    """This thread's compiled generators, in the forms that Python's take."""
    (own,), (numpys,) = _twisters()
    return (
        (3, (*own["words"].tolist(), int(own["place"])), float(own["gauss"]) if own["has_gauss"] else None),
        ("MT19937", numpys["words"].copy(), numpys["place"], numpys["has_gauss"], numpys["gauss"]),
    )


def set_compiled_state(state: tuple[Any, Any]) -> None:
    (_, (*words, place), gauss), (_, numpy_words, numpy_place, *numpy_gauss) = state
    own, numpys = _twisters()
    own[0], numpys[0] = (place, words, gauss is not None, gauss or 0), (numpy_place, numpy_words, *numpy_gauss)


def python_state() -> tuple[Any, Any]:
    return random.getstate(), np.random.get_state()


def set_python_state(state: tuple[Any, Any]) -> None:
    random.setstate(state[0])
    np.random.set_state(state[1])


@functools.cache
def _compiled_twin(function: Callable[..., Any]) -> Callable[..., Any]:
    return numba.njit(lambda *given: function(*given))


@contextlib.contextmanager
def drawing_from(state: tuple[Any, Any], script: Script) -> Iterator[None]:
    """Python's generators draw as compiled ones would from `state`. Afterwards they go on as they were."""
    own_methods = [(vars(module), name) for module, names in OWN_METHODS.items() for name in names]
    functions = [namespace[name] for namespace, name in own_methods]
    replaced = [
        (namespace, name, namespace[name])
        for namespace, name in (*script.reached.variables, *own_methods)
        if name in script.reached.names and any(namespace.get(name) is function for function in functions)
    ]

    def use_twins(are_used: bool) -> None:
        for namespace, name, function in replaced:
            namespace[name] = functools.partial(draw, function) if are_used else function

    def draw(function: Callable[..., Any], *given: Any, **named: Any) -> Any:
        kept = compiled_state()
        set_compiled_state(python_state())
        use_twins(False)  # numba must find the real functions when it compiles a twin
        try:
            return _compiled_twin(function)(
                *(inspect.signature(function).bind(*given, **named).args if named else given)
            )
        finally:
            use_twins(True)
            set_python_state(compiled_state())
            set_compiled_state(kept)

    before = python_state()
    set_python_state(state)
    use_twins(True)
    try:
        yield
    finally:
        use_twins(False)
        set_python_state(before)
