"""A script run by Python itself, for one seat."""

import array
import functools
import numbers
from typing import Any

import numpy as np

from tacosim.compiler.intrinsics import as_argument
from tacosim.engine.plainview import Move as PlainMove, PlainRecord, Readers, plain
from tacosim.engine.records import Record, View, code_of, move_parts, read_as
from tacosim.scripting.adapters import best_rated
from tacosim.scripting.script import Script


def _new_move(code: int) -> PlainMove:
    return PlainMove(*move_parts(code))


_shared_move = functools.cache(_new_move)


class Interpreter:
    def __init__(self, script: Script, function: Any, layout: np.dtype, view: View, job: Record) -> None:
        """`function` is the script's, as it takes a view of the type `layout`."""
        self._function, self._view, self._job = function, view, job
        self._shown = read_as(layout, view)
        self._readers = Readers(self._shown)
        self._codes, self._ratings = view["_moves"].view(np.int32).data, view["_ratings"].data
        self._move = _new_move if script.reached.sets_attributes else _shared_move
        self._best_rated = (
            functools.partial(best_rated(view.dtype).call, as_argument(view)) if script.form == "rate" else None
        )
        self._params_type = layout["params"] if script.defaults else np.dtype([])
        self.begin_game()

    def begin_game(self) -> None:
        """What a script writes to its parameters lasts for a game, as it does in compiled code."""
        self._params = plain(np.ndarray((1,), self._params_type, self._view["params"].data)[0])

    def decide(self, count: int) -> int:
        """The answer that compiled code would give."""
        view: Any = PlainRecord(self._readers)
        view._job, view.params = self._job, self._params
        moves = view._moves = list(map(self._move, self._codes[:count]))
        if self._best_rated:
            rate = self._function
            self._note([rate(view, move) for move in moves])
            return self._best_rated(count, 0, 0)
        move = self._function(view, moves.copy())
        if not isinstance(move, PlainMove):
            raise TypeError(f"choose returned {move!r}, which is not a legal move: return one of moves")
        return code_of(move)

    def _note(self, ratings: list[Any]) -> None:
        try:
            self._ratings[: len(ratings)] = array.array("d", ratings)
        except TypeError:
            odd = next(each for each in ratings if not isinstance(each, numbers.Real | np.bool_))
            raise TypeError(f"rate returned {odd!r}, which is not a number") from None
