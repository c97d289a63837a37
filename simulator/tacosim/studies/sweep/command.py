"""`sweep`: the balance metrics over a grid. Each arm's facets are its place on the axes."""

import itertools
from typing import Unpack

from tacosim import limits
from tacosim.errors import InputError
from tacosim.houserules.resolve import as_list
from tacosim.runs.request import AtLevels
from tacosim.scripting.gamefile import GameName
from tacosim.studies.common.axes import Axes, arm_at, axes_arguments, read_axes, seated_at
from tacosim.studies.common.levels import at_level
from tacosim.studies.common.measures import find_metric, with_side_arms
from tacosim.studies.playing import carry_out
from tacosim.studies.result import Result
from tacosim.training.firstuse import StudyRequest


def sweep(
    game: GameName, axes: Axes = (), *more: Axes, metric: str | None = None, **options: Unpack[AtLevels]
) -> Result:
    """The balance metrics at every combination of the axes' values."""
    request = StudyRequest(game, options, AtLevels)
    lineups = request.lineups()
    first = next(iter(lineups.values()))
    grid = read_axes(request, [axis for each in (axes, *more) for axis in as_list(each)], first[0], limits.ARMS)
    if not grid:
        raise InputError("sweep needs an axis, such as players=2..4.")
    points = [dict(zip(grid, values)) for values in itertools.product(*grid.values())]
    tables = {level: [arm_at(request, lineup, point) for point in points] for level, lineup in lineups.items()}
    some = next(iter(tables.values()))
    is_even = all(len({entrant.label for entrant in arm.lineup}) == 1 for arm in some)
    metric = find_metric(request.game, some, metric or ("turns" if is_even else "win_rate"))
    arms = [
        each
        for level, lineup in lineups.items()
        for arm, point in zip(tables[level], points)
        for each in at_level(level, with_side_arms(request, arm, seated_at(lineup, point), [metric]))
    ]
    arguments = [*axes_arguments(grid), *request.lineup_arguments(first, "--strategy"), "--metric", metric]
    return carry_out(request, request.plan("sweep", arms, arguments, metric=metric))
