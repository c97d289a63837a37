"""`sweep`: an arm for each point of a grid of settings, parameters and table sizes."""

import itertools
import math
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, TypeAlias, Unpack

from tacosim import limits
from tacosim.analysis.sweeps import swept_metrics
from tacosim.core.houserules import as_assignment, as_list, find_setting, resolve_rules, split_outside_brackets
from tacosim.core.rulesfile import parse_value
from tacosim.core.settings import fold, plain_text
from tacosim.errors import InputError, unknown
from tacosim.runs.plan import Arm
from tacosim.scripting.strategy import Strategy
from tacosim.studies.options import Options, Request, typed, whole
from tacosim.studies.result import Result
from tacosim.studies.stored import carry_out

Axes: TypeAlias = "str | Mapping[str, Any] | Sequence[str | Mapping[str, Any]]"

NUMBER = r"\s*([+-]?\d{1,15}(?:\.\d{1,15})?)\s*"
RANGE = re.compile(rf"{NUMBER}\.\.{NUMBER}(?::{NUMBER})?")
PARAM = "param."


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
    return find_setting(request.game, key)[0]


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


def sweep(game: str, axes: Axes = (), *more: Axes, metric: str | None = None, **options: Unpack[Options]) -> Result:
    """The balance metrics at every combination of the axes' values."""
    request = Request(game, options)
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
