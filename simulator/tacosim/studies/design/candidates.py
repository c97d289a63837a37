"""The rules that `design` may try, each with what it changes."""

import contextlib
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from tacosim.errors import InputError
from tacosim.houserules.resolve import check_table
from tacosim.houserules.settings import Switch, Whole, Word
from tacosim.houserules.writing import as_assignment
from tacosim.runs.plans.strategy import Strategy
from tacosim.runs.request import Request
from tacosim.studies.common.axes import PARAM, is_setting, rules_at

AS_IT_IS = object()
FEW_VALUES = 3


class Candidate(NamedTuple):
    changes: dict[str, Any]  # what differs from the base
    size: float  # of those changes, each as a share of the base's value
    variant: str  # the built-in that it equals, if any

    @property
    def rules(self) -> str:
        return ",".join(as_assignment(key, value) for key, value in self.changes.items())

    @property
    def cost(self) -> tuple[int, float]:
        return len(self.changes), self.size


def _size(before: Any, after: Any) -> float:
    if isinstance(before, list) and isinstance(after, list):
        return sum(itertools.starmap(_size, itertools.zip_longest(before, after, fillvalue=0)))
    if all(type(each) in (int, float) for each in (before, after)):
        return abs(after - before) / max(abs(before), 1)
    return float(before != after)


def single_changes(request: Request) -> Iterator[dict[str, Any]]:
    """The built-in variants, and each setting a step away."""
    yield from ({"variant": name} for name in request.game.variants)
    for setting in request.game.settings_under(request.rules):
        now, kind = request.rules.get(setting.key), setting.kind
        values: Sequence[Any] = (
            [not now] if isinstance(kind, Switch) else kind.choices if isinstance(kind, Word) else []
        )
        if isinstance(kind, Whole) and now is not None and (now or kind.highest <= FEW_VALUES):
            values = [each for each in (now - 1, now + 1) if kind.lowest <= each <= kind.highest]
        yield from ({setting.key: value} for value in values)


def grid_points(request: Request, axes: Mapping[str, list[Any]]) -> Iterator[dict[str, Any]]:
    """Any setting may also be left as it is. A value that it can never take is refused."""
    for key, values in axes.items():
        for value in values:
            rules_at(request, {key: value})
    for point in itertools.product(*([*each, AS_IT_IS] for each in axes.values())):
        yield {key: value for key, value in zip(axes, point) if value is not AS_IT_IS}


def candidates(
    request: Request, lineup: Sequence[Strategy], points: Iterator[dict[str, Any]]
) -> tuple[list[Candidate], int]:
    """The distinct ones that can be played, least changed first, and how many points cannot be."""
    players = request.table_size(lineup)
    base = {**request.rules, "players": players, **{PARAM + name: value for name, value in lineup[0].params.items()}}
    variants: dict[str, str] = {}
    for name in request.game.variants:
        with contextlib.suppress(InputError):
            variants.setdefault(str(rules_at(request, {"variant": name})), name)
    found: dict[str, Candidate] = {}
    unplayable = 0
    for point in itertools.chain([{}], points):
        try:
            rules = rules_at(request, point)
            check_table(request.game, rules, point.get("players", players))
        except InputError:
            if not point:
                raise
            unplayable += 1
            continue
        whole = {**rules, **{key: value for key, value in point.items() if not is_setting(key)}}
        sizes = {key: size for key, value in whole.items() if (size := _size(base.get(key), value))}
        name = variants.get(str(rules), "") if all(map(is_setting, sizes)) and sizes else ""
        candidate = Candidate({key: whole[key] for key in sizes}, sum(sizes.values()), name)
        found.setdefault(candidate.rules, candidate)
    return sorted(found.values(), key=lambda each: each.cost), unplayable
