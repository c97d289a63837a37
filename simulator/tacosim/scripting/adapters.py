"""The two forms of script, fitted to the one call that the loop makes. See `find_move` for the answers."""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from tacosim.compiler.intrinsics import address_of, forget_facts, not_none
from tacosim.compiler.routines import EntryPoint, routine
from tacosim.engine.loop import THREE_INTEGERS
from tacosim.engine.records import MOVE, Move, View, code_of
from tacosim.engine.streams import below
from tacosim.scripting.reach import digest

MOVE_BYTES = MOVE.itemsize


@routine
def index_of(view: View, move: Move) -> int:
    return (address_of(move) - address_of(view._moves)) // MOVE_BYTES


def adapt_rate(rate: Callable[..., Any]) -> Callable[..., int]:
    def decide(view: View, count: int, _second: int, _third: int) -> int:
        forget_facts(view._facts, rate)
        best, choice, ties = -math.inf, 0, 0
        for index in range(count):
            rating = not_none(rate(view, view._moves[index])) * 1.0
            if rating != rating:
                raise ValueError("rate returned NaN, which is not a number")
            view._ratings[index] = rating
            choice = index if rating > best else choice
            ties = 1 if rating > best else ties + (rating == best)
            best = rating if rating > best else best
        passed_over = below(view._stream, ties)
        while passed_over:
            choice += 1
            passed_over -= view._ratings[choice] == best
        return ~choice

    return decide


def adapt_choose(choose: Callable[..., Any]) -> Callable[..., int]:
    def decide(view: View, count: int, _second: int, _third: int) -> int:
        forget_facts(view._facts, choose)
        move = not_none(choose(view, view._moves[:count]))
        return (index_of(view, move) & 255) << 32 | code_of(move)

    return decide


@routine
def _noted_rating(view: View, move: Move) -> float:
    return view._ratings[index_of(view, move)]


@functools.cache
def best_rated(view: np.dtype) -> EntryPoint:
    """The answer of a `rate` script whose ratings the interpreter has already written into the view."""
    return EntryPoint(adapt_rate(_noted_rating), (view, *THREE_INTEGERS), f"best rated {digest(view)}")
