"""A script's globals as they were when it was loaded, and putting them back so."""

import collections
import contextlib
import functools
import operator
import types
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tacosim.scripting.reach import Reach, is_users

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
