"""A view as plain Python values, for the interpreter and for people.

NumPy's small integers overflow where compiled code would widen them, so none may reach a script.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from tacosim.engine.records import Record, move_parts
from tacosim.errors import unknown


@dataclass(unsafe_hash=True)
class Move:
    """A move, with its target counted from the decider."""

    action: int
    card: int
    target: int
    count: int


def moves_of(table: Record) -> list[Move]:
    return [Move(*move_parts(code)) for code in table["moves"][: table["move_count"]].tolist()]


def _from_the_start(index: Any) -> Any:
    if isinstance(index, int | np.integer) and index < 0:
        raise IndexError(f"a view's arrays have spare room at their ends, so they take no index such as {index}")
    return index


class Records(list[Any]):
    def __getitem__(self, index: Any) -> Any:
        return super().__getitem__(_from_the_start(index))


class Numbers(np.ndarray):
    """An array whose items come out as Python's own numbers."""

    is_field = False  # its slices and copies are ordinary arrays, as in compiled code

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(_from_the_start(index) if self.is_field else index, value)

    def __getitem__(self, index: Any) -> Any:
        item = super().__getitem__(_from_the_start(index) if self.is_field else index)
        return item.item() if isinstance(item, np.generic) else item

    def __iter__(self) -> Iterator[Any]:
        return iter(self.tolist())

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array.item() if array.ndim == 0 else array.view(Numbers)

    def __repr__(self) -> str:
        return repr(self.tolist())


def _plain(value: Any) -> Any:
    if value.dtype.names:
        return Records(map(PlainRecord, value)) if value.ndim else PlainRecord(value)
    if value.ndim == 0:
        return value.item()
    # Floats are the script's memory, which must outlive this copy.
    numbers = (value.astype(np.int64) if value.dtype.kind == "i" else value).view(Numbers)
    numbers.is_field = True
    return numbers


class PlainRecord:
    """A record's fields as attributes, each converted when it is first read."""

    def __init__(self, record: Record) -> None:
        self._record = record

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name == "_record":
            raise AttributeError(name)
        if name not in self._record.dtype.fields:
            raise AttributeError(str(unknown("field", name, dir(self))))
        value = self._record[name]
        vars(self)[name] = value = value if name.startswith("_") else _plain(value)
        return value

    def __dir__(self) -> list[str]:
        return [name for name in self._record.dtype.names if not name.startswith("_")]

    def __repr__(self) -> str:
        return f"<fields: {', '.join(dir(self))}>"
