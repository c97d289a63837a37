"""Measuring each piece of the advice that `guided` follows."""

import importlib
import inspect
from collections.abc import Callable
from typing import Any

import tacosim
from tacosim.toolkit import master_chance, random_float

UNLIKELY = 1e-9


def pieces(game: str) -> dict[str, Callable[..., int]]:
    guided = importlib.import_module(f"tacosim.strategies.{game}.guided")
    return {name: getattr(guided, name) for name in guided.PARAMS if name != "slips"}


def wording(game: str) -> dict[str, str]:
    return {name: inspect.cleandoc(piece.__doc__ or "") for name, piece in pieces(game).items()}


def breaker(name: str, piece: Callable[..., int]) -> Callable[..., Any]:
    """`master`, but wherever the piece prefers some moves, it draws among the others by its own chances."""

    def choose(view: Any, moves: Any) -> Any:
        advised = max(piece(view, move) for move in moves)
        allowed = [move for move in moves if piece(view, move) < advised]
        allowed = allowed if len(allowed) else list(moves)
        lot = random_float(view) * sum(master_chance(view, move) + UNLIKELY for move in allowed)
        for move in allowed:
            lot -= master_chance(view, move) + UNLIKELY
            if lot < 0:
                return move
        return allowed[-1]

    choose.__name__ = name
    return choose


def cost_of_breaking(game: str, **options: Any) -> tacosim.Result:
    breakers = [breaker(name, piece) for name, piece in pieces(game).items()]
    return tacosim.tournament(game, "master", *breakers, against="master", **options)


def gain_from_following(game: str, **options: Any) -> tacosim.Result:
    """The first entrant follows none, which is `casual`, and each of the others one."""
    none = dict.fromkeys(pieces(game), 0) | {"slips": 0.05}
    entrants = [("guided", none), *(("guided", none | {name: 1}) for name in pieces(game))]
    return tacosim.tournament(game, entrants, against="casual", **options)


def following_all(game: str) -> tuple[str, dict[str, int]]:
    return "guided", dict.fromkeys(pieces(game), 1)
