"""How fast a training learns, and how much it explores."""

from dataclasses import dataclass, replace

from tacosim.houserules.settings import Rules
from tacosim.runs.execution import play_plan
from tacosim.runs.plans.plan import Plan
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.strategy import load_strategies
from tacosim.runs.plans.sums import Sums
from tacosim.runs.request import Request

SAMPLE_GAMES = 100
# The first and last temperature for a user's game, times its decisions: the fewer they are, the more each is worth.
MIXING_HEAT, PLAIN_HEAT = (0.4, 0.05), (0.4, 0.03)


@dataclass(frozen=True)
class Schedule:
    """The learning rate falls to zero in a straight line, and the temperature falls to its last value."""

    rate: float
    decay: float  # without it, weights drift until the sums of the integer network wrap round
    first_temperature: float  # a move that wins this much less often than another is made e times less often
    last_temperature: float
    endings: int  # in self-play, each game's ending is played again so many times
    # The weights run ahead of their latest steps by this much. Without that, self-play circles a mixed strategy.
    optimism: float


FROM_SCRATCH = Schedule(rate=0.035, decay=0.03, first_temperature=0.02, last_temperature=0.003, endings=1, optimism=5)
FROM_A_PLAYER = Schedule(
    rate=0.012, decay=0.005, first_temperature=0.004, last_temperature=0.0012, endings=0, optimism=5
)


def _decisions(plan: Plan, batch: list[Rows]) -> Sums:
    return {"decisions": [int(batch[0].by_seat("decisions").sum())]}


def decisions_in_a_game(request: Request, rules: Rules, players: int) -> float:
    """The mean of a few random games, and at least 1."""
    own = Request(request.game, {"seed": 0, "games": SAMPLE_GAMES, "workers": 1, "timeout": request.pace.timeout})
    arm = own.arm("run", load_strategies(own.game, "random"), players, rules, tracking=True)
    progress, stopped = play_plan(own.plan([arm]), own.scripts, own.pace, _decisions, doing="")
    if stopped:
        raise KeyboardInterrupt
    return max(progress.sums["decisions"][0] / SAMPLE_GAMES, 1)


def usual_schedule(request: Request, rules: Rules, players: int, is_new: bool, is_self_play: bool) -> Schedule:
    usual = FROM_SCRATCH if is_new else FROM_A_PLAYER
    if request.game.definition is None:
        return usual
    decisions = decisions_in_a_game(request, rules, players)
    if is_self_play and request.game.has_secrets:
        first, last = (heat / decisions for heat in MIXING_HEAT)
        first = max(usual.first_temperature, first if is_new else 2 * last)
        return replace(usual, first_temperature=first, last_temperature=max(usual.last_temperature, last))
    # Without secrets, or against fixed opponents, there is a best move, and no need to mix.
    first, last = (heat / decisions for heat in PLAIN_HEAT)
    start = usual if is_self_play else FROM_SCRATCH
    return replace(start, first_temperature=first, last_temperature=last, optimism=0)
