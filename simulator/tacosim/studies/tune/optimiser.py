"""CMA-ES over a script's parameters."""

import warnings
from collections.abc import Callable, Sequence

from tacosim.runs.plans.strategy import Strategy
from tacosim.scripting.script import Params
from tacosim.scripting.source import own_random_state

FIRST_STEP = 0.2  # of each parameter's range
SIGNIFICANT_DIGITS = 3


def bounds(strategy: Strategy, name: str) -> tuple[float, float]:
    start = strategy.params[name]
    span = 3 * max(abs(start), 1)
    return strategy.script.ranges.get(name, (start - span, start + span))


def _as_params(strategy: Strategy, names: list[str], point: Sequence[float]) -> Params:
    """The parameters at a point of the optimiser's unit cube."""
    params: Params = {}
    for name, share in zip(names, point):
        lowest, highest = bounds(strategy, name)
        value = lowest + share * (highest - lowest)
        is_whole = isinstance(strategy.params[name], int)
        rounded = round(value) if is_whole else float(f"{value:.{SIGNIFICANT_DIGITS}g}")
        params[name] = min(max(rounded, lowest), highest)
    return params


def optimise(
    strategy: Strategy, names: list[str], generations: int, seed: int, wins: Callable[[int, list[Params]], list[int]]
) -> Params:
    """The best values for `names`. `wins` scores a generation's candidates, given its number."""
    with warnings.catch_warnings(action="ignore"):
        import cma

    spans = [bounds(strategy, name) for name in names]
    start = [(strategy.params[name] - lowest) / (highest - lowest) for name, (lowest, highest) in zip(names, spans)]
    # A whole-numbered parameter must keep trying its neighbours, and CMA-ES needs two dimensions.
    least_steps = [
        min(0.25 / (highest - lowest), FIRST_STEP) if isinstance(strategy.params[name], int) else 0.0
        for name, (lowest, highest) in zip(names, spans)
    ]
    spare = [0.5] if len(names) == 1 else []
    settings = {
        "bounds": [0, 1],
        "minstd": least_steps + [0.0] * len(spare),
        "popsize": max(10, len(names)),
        "seed": seed % (2**32 - 1) + 1,
        "verbose": -9,
    }
    with own_random_state():
        optimiser = cma.CMAEvolutionStrategy(start + spare, FIRST_STEP, settings)
        for generation in range(generations):
            points = optimiser.ask()
            scores = wins(generation, [_as_params(strategy, names, point) for point in points])
            optimiser.tell(points, [-score for score in scores])
    return _as_params(strategy, names, optimiser.result.xfavorite)
