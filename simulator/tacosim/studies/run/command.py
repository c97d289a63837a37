"""`run`: who wins, by strategy and by seat, and what the games were like."""

from typing import Unpack

from tacosim.runs.plans.strategy import StrategySpecs
from tacosim.runs.request import Adapting, typed
from tacosim.scripting.gamefile import GameName
from tacosim.studies.playing import carry_out
from tacosim.studies.result import Result
from tacosim.training.firstuse import StudyRequest


def run(game: GameName, strategies: StrategySpecs = None, *more: StrategySpecs, **options: Unpack[Adapting]) -> Result:
    """Win rates by strategy and by seat."""
    request = StudyRequest(game, options, Adapting)
    lineup = request.strategies(
        strategies, *more, beside=["random"] if request.players != 1 and request.game.seats[-1] > 1 else []
    )
    arm = request.arm("run", lineup, request.table_size(lineup))
    return carry_out(request, request.plan("run", [arm], typed(lineup)))
