"""The two forms of script, fitted to the one call that the loop makes. See `find_move` for the answers."""

import math
from collections.abc import Callable
from typing import Any

from tacosim.compiler.intrinsics import address_of
from tacosim.engine.records import MOVE, View, code_of
from tacosim.engine.streams import below

MOVE_BYTES = MOVE.itemsize


def adapt_rate(rate: Callable[..., Any]) -> Callable[..., int]:
    def decide(view: View, count: int, _second: int, _third: int) -> int:
        best, choice, ties = -math.inf, 0, 0
        for index in range(count):
            rating = rate(view, view._moves[index]) * 1.0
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
        move = choose(view, view._moves[:count])
        likely_index = (address_of(move) - address_of(view._moves)) // MOVE_BYTES & 255
        return likely_index << 32 | code_of(move)

    return decide
