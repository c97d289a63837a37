"""A view as plain Python values, for the interpreter and for people.

NumPy's small integers overflow where compiled code would widen them, so none may reach a script.
"""

import functools
from collections.abc import Callable, Iterator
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
        return list.__getitem__(self, index if type(index) is int and index >= 0 else _from_the_start(index))


class Numbers(np.ndarray):
    """An array whose items come out as Python's own numbers."""

    is_field = False  # its slices and copies are ordinary arrays, as in compiled code

    def __setitem__(self, index: Any, value: Any) -> None:
        super().__setitem__(_from_the_start(index) if self.is_field else index, value)

    def __getitem__(self, index: Any) -> Any:
        if type(index) is int and index >= 0 and self.ndim == 1:
            return self.item(index)
        item = super().__getitem__(_from_the_start(index) if self.is_field else index)
        return item.item() if isinstance(item, np.generic) else item

    def __iter__(self) -> Iterator[Any]:
        return iter(self.tolist())

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: bool = False) -> Any:
        return array.item() if array.ndim == 0 else array.view(Numbers)

    def __repr__(self) -> str:
        return repr(self.tolist())


def _numbers(cells: Numbers) -> Numbers:
    # Floats are the script's memory, which must outlive this copy.
    numbers: Any = cells.astype(np.int64) if cells.dtype.kind == "i" else cells
    numbers.is_field = True
    return numbers


class Readers(dict[str, Callable[[], Any]]):
    """The functions that give each field of a record as it is now. Each is made when first needed."""

    def __init__(self, record: Record) -> None:
        self.cells = np.asarray(record)

    def __missing__(self, name: str) -> Callable[[], Any]:
        names = self.cells.dtype.names or ()
        if name not in names:
            raise AttributeError(str(unknown("field", name, [each for each in names if not each.startswith("_")])))
        reader = self[name] = self._reader(name, self.cells[name])
        return reader

    @staticmethod
    def _reader(name: str, cells: np.ndarray) -> Callable[[], Any]:
        if not cells.dtype.names:
            return functools.partial(_numbers, cells.view(Numbers)) if cells.ndim else cells.item
        if name.startswith("_"):
            return lambda: cells[()]  # our own helpers write to these
        if cells.ndim:
            each = [Readers(record) for record in cells]
            return lambda: Records(map(PlainRecord, each))
        return functools.partial(PlainRecord, Readers(cells))


class PlainRecord:
    """A record's fields as attributes, each converted when it is first read."""

    def __init__(self, readers: Readers) -> None:
        self._readers = readers

    def __getattr__(self, name: str) -> Any:
        if name == "_readers":
            raise AttributeError(name)
        value = self.__dict__[name] = self._readers[name]()
        return value

    def __dir__(self) -> list[str]:
        return [name for name in self._readers.cells.dtype.names or () if not name.startswith("_")]

    def __repr__(self) -> str:
        return f"<fields: {', '.join(dir(self))}>"


def plain(record: Record) -> Any:
    return PlainRecord(Readers(record))


@functools.cache
def _quick_class(layout: np.dtype) -> type:
    def scalar(name: str) -> property:
        return property(lambda self: self._cells[name][0], lambda self, value: self._cells[name].__setitem__(0, value))

    names = [name for name in layout.names or () if not layout[name].shape and not layout[name].names]
    return type(
        "QuickRecord", (), {"__array__": lambda self, *_, **__: self._whole} | {name: scalar(name) for name in names}
    )


class _QuickRecords(dict[int, Any]):
    def __init__(self, records: np.ndarray) -> None:
        self._records = records

    def __array__(self, *_: Any, **__: Any) -> np.ndarray:
        return self._records

    def __missing__(self, place: int) -> Any:
        self[place] = quick(self._records[place])
        return self[place]


def quick(record: Record) -> Any:
    """The same memory, for routines that Python runs. Its numbers are Python's own, and are read much faster."""
    cells, made = np.asarray(record), _quick_class(record.dtype)()
    made._whole, made._cells = cells, {}
    for name in record.dtype.names:
        part = cells[name]
        if part.dtype.names:
            setattr(made, name, _QuickRecords(part) if part.ndim else quick(part[()]))
        elif part.ndim:
            setattr(made, name, part.data)
        else:
            made._cells[name] = part.reshape(1).data
    return made
