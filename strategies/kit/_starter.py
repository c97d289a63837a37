"""A strategy for a game of your own. It makes the move with the highest rating, and breaks ties at random.

`view` has the fields of the game's Table, with whatever your seat may not see left blank. `view.seats[0]` is your own
seat, and `view.question` is what the game asks. A move equals the option that it stands for, as in `move == "hold"`.
`move.word` is its text, and `move.number` its number, or its seat counted from yours. See docs/games.md.
"""

from tacosim.toolkit import Move, View

PARAMS = {"liking_for_more": 1.0}  # `tacosim tune` can search for better values


def rate(view: View, move: Move) -> float:
    return view.params.liking_for_more * move.number
