"""What a game of your own is written with. See docs/games.md."""

from tacosim.games.homemade.fields import Number, Pile, Word
from tacosim.games.homemade.verbs import ask, move, roll, show, shuffle, win

__all__ = ["Number", "Pile", "Word", "ask", "move", "roll", "show", "shuffle", "win"]
