"""What a game of your own is written with (see docs/games.md), and the one engine that plays any such game.

A turn is an ordinary function. To go on after a decision, the engine puts the table back as it was when the turn began,
and runs the function again with the answers so far. An `ask` that has no answer yet interrupts it.
"""

from tacosim.kit.declare import Number, Pile, Word
from tacosim.kit.objects import ask, move, roll, show, shuffle, win

__all__ = ["Number", "Pile", "Word", "ask", "move", "roll", "show", "shuffle", "win"]
