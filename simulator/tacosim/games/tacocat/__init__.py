"""Tacocat Spelled Backwards: the constants and helpers that a strategy script imports."""

from tacosim.engine.records import NO_CARD, NO_TARGET
from tacosim.games.tacocat.state import *

__all__ = [
    "ANSWERING",
    "ATTACK",
    "ATTACKING",
    "DEFEND",
    "DUEL",
    "DUELLING",
    "EXCHANGING",
    "KINDS",
    "NO_CARD",
    "NO_TARGET",
    "RANK1",
    "RANK10",
    "RANK11",
    "RANK12",
    "RANK2",
    "RANK3",
    "RANK4",
    "RANK5",
    "RANK6",
    "RANK7",
    "RANK8",
    "RANK9",
    "RUN",
    "SACRIFICE",
    "SET_ASIDE",
    "STOP",
    "highest",
    "lowest",
    "unseen",
]
