"""`run`: who wins, by strategy and by seat, and what the games were like."""

from typing import Unpack

from tacosim.runs.plans.strategy import StrategySpecs
from tacosim.runs.request import Adapting, Request, typed
from tacosim.studies.playing import carry_out
from tacosim.studies.result import Result


def run(game: str, strategies: StrategySpecs = None, *more: StrategySpecs, **options: Unpack[Adapting]) -> Result:
    """Win rates by strategy and by seat."""
    request = Request(game, options, Adapting)
    lineup = request.strategies(strategies, *more, default=("expert", "random"))
    arm = request.arm("run", lineup, request.table_size(lineup))
    return carry_out(request, request.plan("run", [arm], typed(lineup)))
