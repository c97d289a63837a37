"""The search behind `design`: goals, the candidates that may meet them, and racing those down to a few finalists."""

import contextlib
import itertools
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from tacosim.errors import InputError
from tacosim.houserules.resolve import check_table
from tacosim.houserules.settings import Switch, Whole, Word, plain_text
from tacosim.houserules.writing import as_assignment
from tacosim.runs.plans.strategy import Strategy
from tacosim.runs.request import Request
from tacosim.stats.estimates import Estimate
from tacosim.studies.axes import PARAM, is_setting, rules_at

NUMBER = r"(?:\d{1,12}\.?\d{0,20}|\.\d{1,20})"
GOAL = re.compile(rf"([^<>=]+?)\s*(<|>|=)=?\s*([+-]?{NUMBER})\s*(%?)(?:\s*(?:±|\+/?-)\s*({NUMBER})\s*(%?))?")
SMALLEST_SCALE = 0.1
AS_IT_IS = object()
FEW_VALUES = 3
FINALISTS = 5
ALL_FINALISTS = 8  # so few need no search
FEWEST_GAMES = 100
ROUND_BUDGET = 50  # the games of a round, in all its arms, as a multiple of those of one arm of the final
MOST_KEPT = 3  # where a round would go over its budget, it keeps one candidate in so many


class Goal(NamedTuple):
    metric: str
    sign: str  # "<", ">", or "=" for as near as can be
    target: float
    tolerance: float | None = None  # of an "=" goal

    def __str__(self) -> str:
        within = "" if self.tolerance is None else f"+-{self.tolerance:.10g}"
        return f"{self.metric}{self.sign}{self.target:.10g}{within}"

    def is_within_tolerance(self, found: Estimate) -> bool:
        """True if the whole interval is, or if the goal has no tolerance."""
        return (
            self.tolerance is None
            or self.target - self.tolerance <= found.low <= found.high <= self.target + self.tolerance
        )

    def miss(self, found: Estimate, stretch: float = 1.0) -> Estimate:
        """How far it lies on the wrong side, as a share of the target. `stretch` widens its interval."""
        value, low, high = (found.value + (end - found.value) * stretch - self.target for end in found[:3])
        if self.sign == "=":
            ends = (abs(value), max(0.0, low, -high), max(-low, high))
        else:
            ends = (value, low, high) if self.sign == "<" else (-value, -high, -low)
        return Estimate(ends[0], ends[1], ends[2]).scaled(1 / max(abs(self.target), SMALLEST_SCALE))

    def least_favourable(self, by_level: Sequence[Estimate]) -> Estimate:
        """The interval is one for the worse of the true values, whichever level that is."""
        if self.sign == "=":
            return max(by_level, key=lambda each: abs(each.value - self.target))
        worst = max if self.sign == "<" else min
        value, low, high = (worst(each[part] for each in by_level) for part in range(3))
        return Estimate(
            value,
            low,
            high,
            1.0,
            max(each.training_share for each in by_level),
            max(each.trainings for each in by_level),
        )


def parse_goal(text: str) -> Goal:
    found = GOAL.fullmatch(plain_text(text).replace("≤", "<").replace("≥", ">"))
    if not found:
        raise InputError(f"'{text}' is not a goal. Write METRIC<X, METRIC>X or METRIC=X, in quotes: \"seat_gap<0.03\".")
    metric, sign, target, in_percent, tolerance, tolerance_in_percent = found.groups()
    if tolerance and (sign != "=" or float(tolerance) == 0):
        raise InputError(f"In '{text}', only an = goal takes a tolerance, above 0, as in \"win_rate=0.5+-0.03\".")
    within = float(tolerance) / (100 if in_percent or tolerance_in_percent else 1) if tolerance else None
    return Goal(metric, sign, float(target) / (100 if in_percent else 1), within)


class Misses(NamedTuple):
    """One candidate's misses. `bounds` is below zero where every bound is kept."""

    bounds: Estimate  # the worst of its misses on < and >
    shortfall: float  # the sum of those
    distance: Estimate  # the sum of its misses on =


def misses(goals: Sequence[Goal], found: Sequence[Estimate], stretch: float = 1.0) -> Misses:
    found = [each if not math.isnan(each.value) else Estimate(0.0, -1.0, 1.0) for each in found]  # no hand held it
    bounds = [goal.miss(each, stretch) for goal, each in zip(goals, found) if goal.sign != "="]
    distances = [goal.miss(each, stretch) for goal, each in zip(goals, found) if goal.sign == "="]
    worst = [max((each[part] for each in bounds), default=-1.0) for part in range(3)]
    total = [sum(each[part] for each in distances) for part in range(3)]
    shortfall = sum(max(each.value, 0) for each in bounds)
    return Misses(Estimate(worst[0], worst[1], worst[2]), shortfall, Estimate(total[0], total[1], total[2]))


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


def _hopeful(tried: Sequence[tuple[Candidate, Misses]]) -> list[tuple[Candidate, Misses]]:
    """Drop the candidates that clearly break a bound, or that enough others clearly beat. The order is kept."""
    hopeful = [(candidate, missed) for candidate, missed in tried if missed.bounds.low <= 0]
    sure = [(candidate, missed) for candidate, missed in hopeful if missed.bounds.high < 0]
    if any(missed.distance.high for _, missed in tried):
        nearest = min((missed.distance.high for _, missed in sure), default=float("inf"))
        return [(candidate, missed) for candidate, missed in hopeful if missed.distance.low <= nearest]
    return hopeful[: hopeful.index(sure[FINALISTS - 1]) + 1] if len(sure) >= FINALISTS else hopeful


def ranked(tried: Sequence[tuple[Candidate, Misses]]) -> list[tuple[Candidate, Misses]]:
    """Sort candidates by their estimates, best first."""
    return sorted(
        tried, key=lambda pair: (pair[1].shortfall, pair[1].distance.value, pair[0].cost, pair[1].bounds.value)
    )


def _best(tried: Sequence[tuple[Candidate, Misses]], count: int) -> list[Candidate]:
    """Pick in turn the best by its estimates, the least changed that is sure, and the least changed that may do."""
    hopeful = _hopeful(tried)
    sure = [pair for pair in hopeful if pair[1].bounds.high < 0]
    orders = [ranked(hopeful)] if any(missed.distance.high for _, missed in tried) else [ranked(hopeful), sure, hopeful]
    in_turn = [pair for pairs in itertools.zip_longest(*orders) for pair in pairs if pair]
    chosen = {candidate.rules: candidate for candidate, _ in (*in_turn, *ranked(tried))}
    return sorted(list(chosen.values())[:count], key=lambda each: each.cost)


def search(
    candidates: list[Candidate], arms_each: int, most_games: int, play: Callable[[list[Candidate], int], list[Misses]]
) -> tuple[list[Candidate], list[tuple[Candidate, Misses, int]]]:
    """The finalists, and every candidate with its latest misses and the games behind them.

    `play` measures some candidates on so many fresh deals each.
    """
    alive, games, budget = candidates, FEWEST_GAMES // 2, ROUND_BUDGET * most_games
    latest: dict[str, tuple[Candidate, Misses, int]] = {}
    while len(alive) > (FINALISTS if latest else ALL_FINALISTS):
        games = min(max(2 * games, budget // (len(alive) * arms_each)), most_games)
        tried = list(zip(alive, play(alive, games)))
        latest |= {candidate.rules: (candidate, missed, games) for candidate, missed in tried}
        affordable = max(len(alive) // MOST_KEPT, budget // (2 * games * arms_each))
        kept = min(len(_hopeful(tried)), affordable) if games < most_games else 0
        alive = _best(tried, max(kept, FINALISTS))
    return alive, list(latest.values())


def second_thoughts(
    adapted: Sequence[tuple[Candidate, Misses]], tried: Sequence[tuple[Candidate, Misses, int]]
) -> list[Candidate]:
    """Rules can look tame only because a player has not learnt them.

    If no finalist is sure once it has, the worse ones give way to candidates that go further than the best.
    """
    finalists = [candidate for candidate, _ in ranked(adapted)]
    if any(missed.bounds.high < 0 for _, missed in adapted):
        return finalists
    further = [
        (candidate, missed)
        for candidate, missed, _ in tried
        if candidate not in finalists
        and all(candidate.changes.get(key) == value for key, value in finalists[0].changes.items())
    ]
    newcomers = [candidate for candidate, missed in ranked(further) if missed.bounds.low <= 0][: FINALISTS - 1]
    return [*finalists[: FINALISTS - len(newcomers)], *newcomers]
