"""Strategy scripts for a user's game, which see the table in the game's own names."""

from collections.abc import Callable
from typing import Any

from tacosim.engine.game import Dialect
from tacosim.engine.records import Move, View, code_of
from tacosim.games.homemade.declaration import Declaration
from tacosim.games.homemade.objects import Option, classes_of

NO_OPTION = "choose returned something that is not among the moves"


def dialect_of(game: Declaration) -> Dialect:
    def shown_view(view: View) -> Any:
        return classes_of(game, True).table(view, 0)

    def adapted(function: Callable[..., Any], form: str) -> Callable[..., Any]:
        table = classes_of(game, True).table

        def rate(view: View, move: Move) -> Any:
            return function(table(view, 0), Option(view, code_of(move)))

        def choose(view: View, moves: Any) -> Move:
            chosen = function(table(view, 0), [Option(view, code_of(move)) for move in moves])
            for move in moves:
                if Option(view, code_of(move)) == chosen:
                    return move
            raise ValueError(NO_OPTION)

        return rate if form == "rate" else choose

    return Dialect(game.shape, game.words, adapted, shown_view, lambda view, move: Option(view, code_of(move)))
