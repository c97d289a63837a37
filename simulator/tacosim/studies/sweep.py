"""`sweep`: the balance metrics over a grid. Each arm's facets are its place on the axes."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, TypeAlias, Unpack

from tacosim import limits
from tacosim.engine.game import Game
from tacosim.errors import InputError, unknown
from tacosim.houserules.resolve import as_list, find_setting, resolve_rules, split_outside_brackets
from tacosim.houserules.rulesfile import parse_value
from tacosim.houserules.settings import fold, plain_text
from tacosim.houserules.writing import as_assignment
from tacosim.render.findings import (
    INTERVAL,
    Chart,
    Findings,
    Heat,
    Lines,
    Panel,
    Table,
    in_words,
    listed_briefly,
    shown,
)
from tacosim.runs.pace import whole
from tacosim.runs.plan import Arm, Plan
from tacosim.runs.rows import Rows
from tacosim.runs.sums import Sums, moments
from tacosim.scripting.strategy import Strategy
from tacosim.stats import metrics
from tacosim.stats.estimates import MISSING, Estimate, Moments, extremes
from tacosim.stats.metrics import Metric
from tacosim.studies.common.playing import carry_out
from tacosim.studies.common.request import Adapting, Request, typed
from tacosim.studies.common.result import Result

Axes: TypeAlias = "str | Mapping[str, Any] | Sequence[str | Mapping[str, Any]]"

NUMBER = r"\s*([+-]?\d{1,15}(?:\.\d{1,15})?)\s*"
RANGE = re.compile(rf"{NUMBER}\.\.{NUMBER}(?::{NUMBER})?")
PARAM = "param."


MAX_HEAT_MAPS = 12


def _check_size(arms: int) -> None:
    if arms > limits.ARMS:
        raise InputError(f"That sweep has {arms:,} arms, and the limit is {limits.ARMS:,}. Use fewer values.")


def _values(given: Any) -> list[Any]:
    if not isinstance(given, str):
        _check_size(len(given) if hasattr(given, "__len__") else 1)
        return as_list(given.tolist() if hasattr(given, "tolist") else given)
    if ".." not in given:
        return [parse_value(part) for part in split_outside_brackets(given)]
    match = RANGE.fullmatch(plain_text(given))
    first, last, step = (Decimal(part or 1) for part in match.groups()) if match else (Decimal(0),) * 3
    if step <= 0 or last < first:
        raise InputError(f"'{given}' is not a range. Write LOW..HIGH or LOW..HIGH:STEP, such as 0..6 or 0..1:0.25.")
    count = int((last - first) / step) + 1
    _check_size(count)
    kind = int if first % 1 == step % 1 == 0 else float
    return [kind(first + place * step) for place in range(count)]


def _axis_name(request: Request, key: str, entrant: Strategy) -> str:
    if fold(key) in ("players", "variant"):
        return fold(key)
    for prefix in (PARAM, f"{entrant.name}.", f"{entrant.name.removesuffix('.py')}."):
        if key.startswith(prefix):
            return PARAM + key.removeprefix(prefix)
    if key in entrant.script.defaults and key not in request.rules:
        return PARAM + key
    return find_setting(request.game, request.rules, key)[0]


def _read_axes(request: Request, given: list[Any], entrant: Strategy) -> dict[str, list[Any]]:
    axes: dict[str, list[Any]] = {}
    for each in given:
        if not isinstance(each, Mapping) and "=" not in str(each):
            raise InputError(f"'{each}' is not an axis. Write KEY=VALUES, such as players=2..4 or hand_size=3,5,7.")
        for key, values in each.items() if isinstance(each, Mapping) else [str(each).split("=", 1)]:
            name = _axis_name(request, key.strip(), entrant)
            found = _values(values)
            if name in axes or not found or len({str(value) for value in found}) < len(found):
                raise InputError(f"Sweep {name} once, over one or more values that all differ.")
            axes[name] = found
    if not axes:
        raise InputError("sweep needs an axis, such as players=2..4.")
    _check_size(math.prod(map(len, axes.values())))
    return axes


def _arm(request: Request, lineup: list[Strategy], point: dict[str, Any]) -> Arm:
    name = ", ".join(as_assignment(key, value) for key, value in point.items())
    params = {key.removeprefix(PARAM): value for key, value in point.items() if key.startswith(PARAM)}
    settings = {key: value for key, value in point.items() if key != "players" and not key.startswith(PARAM)}
    facets = {key: str(value) if isinstance(value, list | tuple) else value for key, value in point.items()}
    try:
        players = whole("players", point.get("players", request.table_size(lineup)), 0, limits.SEED)
        rules = resolve_rules(request.game, settings, request.rules)
        # A lone strategy's parameter changes in one seat only, or the table would stay even.
        seated = [lineup[0].but(params), *(lineup[1:] or lineup)]
        return request.arm(name, seated, players, rules, facets=facets, tracking=True)
    except InputError as error:
        raise InputError(f"At {name}: {error}") from None


def sweep(game: str, axes: Axes = (), *more: Axes, metric: str | None = None, **options: Unpack[Adapting]) -> Result:
    """The balance metrics at every combination of the axes' values."""
    request = Request(game, options, Adapting)
    lineup = request.strategies()
    grid = _read_axes(request, [axis for each in (axes, *more) for axis in as_list(each)], lineup[0])
    arms = [_arm(request, lineup, dict(zip(grid, point))) for point in itertools.product(*grid.values())]
    is_even = all(len({entrant.label for entrant in arm.lineup}) == 1 for arm in arms)
    metric = metric or ("turns" if is_even else "win_rate")
    known = [each.key for each in swept_metrics(request.game, max(arm.players for arm in arms))]
    if metric not in known:
        raise unknown("metric", metric, known)
    arguments = [f"{key}={','.join(as_assignment('', value)[1:] for value in values)}" for key, values in grid.items()]
    arguments += [*typed(lineup, "--strategy"), "--metric", metric]
    return carry_out(request, request.plan("sweep", arms, arguments, metric=metric))


def swept_metrics(game: Game, players: int) -> list[Metric]:
    return [metrics.WIN_RATE, *metrics.balance(game, players)]


def tally(plan: Plan, batch: list[Rows]) -> Sums:
    return {
        f"{number} {metric.key}": moments(*metric.columns(rows))
        for number, rows in enumerate(batch)
        for metric in swept_metrics(plan.game, rows.arm.players)
    }


def _panels(axes: list[str], metric: Metric, grid: dict[tuple[Any, ...], Estimate]) -> list[Panel]:
    xs = list(dict.fromkeys(place[0] for place in grid))
    if len(axes) == 1:
        return [Lines("", axes[0], metric.title, xs, {"": list(grid.values())}, metric.percent)]
    ys = list(dict.fromkeys(place[1] for place in grid))
    return [
        Heat(
            ", ".join(f"{axis}={value}" for axis, value in zip(axes[2:], rest)),
            axes[0],
            axes[1],
            [str(x) for x in xs],
            [str(y) for y in ys],
            [[grid.get((x, y, *rest), MISSING) for x in xs] for y in ys],
            metric.title,
            metric.percent,
        )
        for rest in dict.fromkeys(place[2:] for place in grid)
    ]


def _verdict(metric: Metric, by_arm: dict[str, Estimate]) -> str:
    least, most = extremes(by_arm)
    low, high = by_arm[least[0]], by_arm[most[0]]
    if least == most:
        where = f"at {least[0]}" if len(by_arm) == 1 else "at every point"
        return f"{metric.title}: {in_words(low, metric.percent)} {where}."
    doubt = " The intervals overlap, so that may be noise." if low.high >= high.low else ""
    return (
        f"{metric.title}: from {in_words(low, metric.percent)} at {listed_briefly(least)} "
        f"to {in_words(high, metric.percent)} at {listed_briefly(most)}.{doubt}"
    )


def findings(plan: Plan, sums: Sums) -> Findings:
    axes, chosen = list(plan.arms[0].facets), plan.details["metric"]
    focus = next(m for arm in plan.arms for m in swept_metrics(plan.game, arm.players) if m.key == chosen)
    table = Table("sweep", focus.title, (*axes, "Value", INTERVAL), text_columns=len(axes))
    grid, names, headline = {}, {}, []
    for number, arm in enumerate(plan.arms):
        for metric in swept_metrics(plan.game, arm.players):
            if f"{number} {metric.key}" not in sums and metric.key != chosen:
                continue  # stored before there was such a metric
            estimate = metric.estimate(Moments(sums[f"{number} {metric.key}"]))
            table.rows.append({**arm.facets, "metric": metric.key, **estimate.columns("value")})
            headline += [estimate] * (metric is metrics.WIN_RATE)
            if metric.key == chosen:
                place = tuple(arm.facets.values())
                grid[place], names[place] = estimate, arm.name
                table.cells.append([*map(str, place), *shown(estimate, metric.percent)])
    text = _verdict(focus, {names[place]: estimate for place, estimate in grid.items()})
    panels = _panels(axes, focus, grid)
    notes = ["--metric shows another metric; CSV, JSON and the DataFrame hold them all."]
    notes += [f"The plot has the first {MAX_HEAT_MAPS} of {len(panels)} maps."] * (len(panels) > MAX_HEAT_MAPS)
    chart = Chart(text, panels[:MAX_HEAT_MAPS], columns=min(len(panels), 2))
    return Findings("a sweep", [table], [text], chart, headline, notes)
