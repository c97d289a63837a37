"""The axes of `sweep` and `design`: what may vary, over which values, and the arm at each point."""

import math
import re
from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, TypeAlias

from tacosim import limits
from tacosim.errors import InputError
from tacosim.houserules.resolve import as_list, find_setting, resolve_rules, split_outside_brackets
from tacosim.houserules.rulesfile import parse_value
from tacosim.houserules.settings import Rules, fold, plain_text
from tacosim.houserules.writing import as_assignment
from tacosim.runs.plans.pace import whole
from tacosim.runs.plans.plan import Arm
from tacosim.runs.plans.strategy import Strategy
from tacosim.runs.request import Request

Axes: TypeAlias = "str | Mapping[str, Any] | Sequence[str | Mapping[str, Any]]"

NUMBER = r"\s*([+-]?\d{1,15}(?:\.\d{1,15})?)\s*"
RANGE = re.compile(rf"{NUMBER}\.\.{NUMBER}(?::{NUMBER})?")
PARAM = "param."


def _check_size(points: int, limit: int) -> None:
    if points > limit:
        raise InputError(f"Those axes make {points:,} arms, and the limit is {limit:,}. Use fewer values.")


def _values(given: Any, limit: int) -> list[Any]:
    if not isinstance(given, str):
        _check_size(len(given) if hasattr(given, "__len__") else 1, limit)
        return as_list(given.tolist() if hasattr(given, "tolist") else given)
    if ".." not in given:
        return [parse_value(part) for part in split_outside_brackets(given)]
    match = RANGE.fullmatch(plain_text(given))
    first, last, step = (Decimal(part or 1) for part in match.groups()) if match else (Decimal(0),) * 3
    if step <= 0 or last < first:
        raise InputError(f"'{given}' is not a range. Write LOW..HIGH or LOW..HIGH:STEP, such as 0..6 or 0..1:0.25.")
    count = int((last - first) / step) + 1
    _check_size(count, limit)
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
    return find_setting(request.game, request.game.settings_under(request.rules), key)[0]


def read_axes(request: Request, given: list[Any], entrant: Strategy, limit: int) -> dict[str, list[Any]]:
    axes: dict[str, list[Any]] = {}
    for each in given:
        if not isinstance(each, Mapping) and "=" not in str(each):
            raise InputError(f"'{each}' is not an axis. Write KEY=VALUES, such as players=2..4 or hand_size=3,5,7.")
        for key, values in each.items() if isinstance(each, Mapping) else [str(each).split("=", 1)]:
            name = _axis_name(request, key.strip(), entrant)
            found = _values(values, limit)
            if any(setting.by_seat and setting.key == name for setting in request.game.settings):
                found = [each if isinstance(each, list | tuple) else [each] for each in found]  # for the first seat
            if name in axes or not found or len({str(value) for value in found}) < len(found):
                raise InputError(f"Give {name} once, with one or more values that all differ.")
            axes[name] = found
    _check_size(math.prod(map(len, axes.values())), limit)
    return axes


def axes_arguments(axes: Mapping[str, list[Any]]) -> list[str]:
    return [f"{key}={','.join(as_assignment('', value)[1:] for value in values)}" for key, values in axes.items()]


def is_setting(axis: str) -> bool:
    return axis != "players" and not axis.startswith(PARAM)


def rules_at(request: Request, point: Mapping[str, Any]) -> Rules:
    return resolve_rules(request.game, {key: value for key, value in point.items() if is_setting(key)}, request.rules)


def seated_at(lineup: Sequence[Strategy], point: Mapping[str, Any]) -> list[Strategy]:
    """A lone strategy's parameter changes in one seat only, or the table would stay even."""
    params = {key.removeprefix(PARAM): value for key, value in point.items() if key.startswith(PARAM)}
    return [lineup[0].but(params), *(lineup[1:] or lineup)]


def arm_at(request: Request, lineup: Sequence[Strategy], point: Mapping[str, Any]) -> Arm:
    name = ", ".join(as_assignment(key, value) for key, value in point.items())
    facets = {key: str(value) if isinstance(value, list | tuple) else value for key, value in point.items()}
    try:
        players = whole("players", point.get("players", request.table_size(lineup)), 0, limits.SEED)
        seated = seated_at(lineup, point)
        return request.arm(
            name,
            seated[:players] if len(lineup) == 1 else seated,
            players,
            rules_at(request, point),
            facets=facets,
            tracking=True,
        )
    except InputError as error:
        raise InputError(f"At {name}: {error}") from None
