"""`design`: the rules that meet some goals with the fewest and smallest changes."""

import contextlib
import itertools
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Unpack

from tacosim import limits
from tacosim.engine.game import Game
from tacosim.errors import InputError, notify
from tacosim.games import GameName
from tacosim.houserules.resolve import as_assignment, as_list, check_table
from tacosim.houserules.settings import Switch, Whole, Word, plain_text
from tacosim.jit.intrinsics import scramble
from tacosim.options import AtLevels
from tacosim.render.findings import Cell, Chart, Column, Dots, Findings, Table, plus_minus, tabulate
from tacosim.runs.lineup import Strategy
from tacosim.runs.plan import Arm, Plan
from tacosim.runs.request import Request, typed
from tacosim.runs.rows import Rows, Sums, in_deck
from tacosim.stats import hands
from tacosim.stats.estimates import Estimate
from tacosim.stats.metrics import SKILL, STRONGEST_CARD, Metric, balance
from tacosim.studies import verdicts
from tacosim.studies.balance import Balance, find_metric, with_draws, with_side_arms
from tacosim.studies.driver import Result, carry_out, plan_of, play_aside
from tacosim.studies.study import Level, at_level, players_at
from tacosim.studies.sweep import PARAM, Axes, arm_at, axes_arguments, is_setting, read_axes, rules_at, seated_at
from tacosim.text import listed
from tacosim.training.jobs import TeachingRequest, adapted

# The search behind `design`: goals, the candidates that may meet them, and racing those down to a few finalists.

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
        share, trainings = max(each.training_share for each in by_level), max(each.trainings for each in by_level)
        return Estimate(value, low, high, 1.0, share, trainings, by_level[0].in_points)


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


# `design`: the rules that meet some goals with the fewest and smallest changes.
#
# The plan is the final: the finalists on fresh deals. The search before it is not stored, but the seed repeats it.

DEFAULT_GOALS = {
    "seat_gap<0.05": "fair seats",
    "skill>0.1": "skill that counts",
    "strongest_card<0.1": "no card that dominates",
    "last_play_turns<0.2": "a last turn that does not undo the game",
}
RATE_TOLERANCE, OTHER_TOLERANCE = 0.02, 2.0
DEFAULT_GAMES = 20_000
STRETCH = 1.6  # in the search, so that a good candidate is dropped about once in a thousand times
MOST_LISTED = 100


@dataclass(frozen=True)
class Finalist:
    facets: Mapping[str, Any]
    by_level: Mapping[str, Sequence[Estimate]]  # of each goal's metric
    worst: Sequence[Estimate]
    missed: Misses
    is_trusted: bool  # every network has learnt its rules

    @property
    def name(self) -> str:
        return _name(self.facets["rules"], self.facets["variant"])


def _name(rules: str, variant: str) -> str:
    return f"{variant} ({rules})" if variant else rules or "no change"


def _meeting(found: list[Finalist], goals: Sequence[Goal]) -> list[Finalist]:
    """The finalists whose whole intervals meet every goal."""
    within = [each for each in found if each.is_trusted and each.missed.bounds.high < 0]
    return [
        each
        for each in within
        if all(goal.is_within_tolerance(one) for level in each.by_level.values() for goal, one in zip(goals, level))
    ]


def _ranked(found: list[Finalist], goals: Sequence[Goal]) -> list[tuple[Finalist, bool]]:
    """The finalists, best first, each with whether it meets the goals."""
    meeting = _meeting(found, goals)

    def order(each: Finalist) -> tuple[Any, ...]:
        missed, facets = each.missed, each.facets
        doubt = 0.0 if missed.shortfall else max(missed.bounds.high, 0)
        changes = facets["changes"] if each in meeting and not missed.distance.high else 0
        return (
            each not in meeting,
            missed.shortfall,
            doubt,
            changes,
            missed.distance.value,
            facets["changes"],
            facets["size"],
            missed.bounds.value,
        )

    return [(each, each in meeting) for each in sorted(found, key=order)]


def _missed_goals(finalist: Finalist, goals: Sequence[Goal]) -> list[str]:
    """Those that its estimates miss, however narrow their intervals."""
    return [
        str(goal)
        for goal, (value, *_) in zip(goals, finalist.worst)
        if (
            not goal.is_within_tolerance(Estimate(value, value, value))
            if goal.sign == "="
            else goal.miss(Estimate(value)).value >= 0
        )
    ]


def _whether(finalist: Finalist, meets: bool, goals: Sequence[Goal]) -> Cell:
    if not finalist.is_trusted:
        return Cell(False, "unknown")
    return Cell(meets, "yes" if meets else "no" if _missed_goals(finalist, goals) else "perhaps")


def _verdict(ranked: list[tuple[Finalist, bool]], goals: Sequence[Goal]) -> list[str]:
    best, meets = ranked[0]
    if not best.is_trusted:
        return [f"No candidate can be said to meet the goals. Try {best.name} first, once master has learnt it."]
    if missed := not meets and _missed_goals(best, goals):
        return [f"No candidate meets the goals. The nearest is {best.name}: it misses {listed(missed)}."]
    if not meets:
        is_bound = any(each.is_training_bound for each in best.worst)
        why = "since the trainings differ" if is_bound else "and more --games may settle it"
        return [
            f"No candidate is sure to meet the goals. The likeliest is {best.name}: it is too close to call, {why}."
        ]
    if any(goal.sign == "=" for goal in goals):
        exact = listed([str(goal) for goal in goals if goal.sign == "="])
        return [f"The nearest to the goals is {best.name}, which meets {exact}."]
    if not best.facets["changes"]:
        return ["The rules meet the goals as they are."]
    return [f"The smallest change that meets the goals is {best.name}."]


@dataclass(frozen=True)
class Design(Balance):
    """Each main arm's facets say what its candidate changes."""

    name = "design"
    goals: tuple[Goal, ...]
    is_final: bool = False  # which measures more than its goals, for the flags
    has_default_goals: bool = False
    candidates: int = 0
    unplayable: int = 0
    searched: Sequence[tuple[str, str, int, float, int]] = ()  # rules, variant, changes, shortfall and games

    def wants(self, plan: Plan, key: str) -> bool:
        return self.is_final or key in (goal.metric for goal in self.goals)

    def pairs(self, arm: Arm, base: Arm) -> bool:
        return False

    def tally(self, plan: Plan, batch: list[Rows]) -> Sums:
        sums = super().tally(plan, batch)
        for number, rows in enumerate(batch if self.is_final else ()):
            sums |= hands.card_sums(plan.game, rows, f"{number} ")
        return sums

    def goal_metrics(self, plan: Plan) -> list[Metric]:
        known = {metric.key: metric for metric in self.metrics(plan)[plan.arms[0].players, plan.arms[0].aim]}
        return [known[goal.metric] for goal in self.goals]

    def finalists(self, levels: Sequence[Level]) -> list[Finalist]:
        """In the plan's order."""
        values, found = {level.name: self.values(level) for level in levels}, []
        for places in zip(*(level.arms().items() for level in levels)):
            by_level = {
                level.name: [values[level.name][number][goal.metric] for goal in self.goals]
                for level, (number, _) in zip(levels, places)
            }
            worst = [goal.least_favourable(each) for goal, each in zip(self.goals, zip(*by_level.values()))]
            is_trusted = not any(arm.unlearnt for _, arm in places)
            found.append(Finalist(places[0][1].facets, by_level, worst, misses(self.goals, worst), is_trusted))
        return found

    def _flags(self, level: Level) -> list[verdicts.Flag]:
        arms, rules_name = level.plan.arms, level.plan.rules_name
        variants = [
            verdicts.Measured.of(level, arms[number], arms[number].facets["rules"] or rules_name, values, f"{number} ")
            for number, values in self.values(level).items()
        ]
        return self.flags(level.game, variants) if self.is_final else []

    def _searched(self) -> list[Table]:
        columns = [
            Column("rules", "Rules"),
            Column("variant"),
            Column("changes", "Changes"),
            Column("shortfall", "Shortfall"),
            Column("games", "Games"),
        ]
        rows = [
            (Cell(rules, _name(rules, variant)), variant, changes, Cell(miss, f"{miss:.2f}"), games)
            for rules, variant, changes, miss, games in self.searched
        ]
        title = "The best of the search, unconfirmed and before any learning (0 meets the goals)"
        return [tabulate("searched", title, columns, rows)] if rows else []

    def findings(self, levels: Sequence[Level]) -> Findings:
        goals, measured = self.goals, self.goal_metrics(levels[0].plan)
        ranked = _ranked(self.finalists(levels), goals)
        columns = [Column("rules", "Rules"), Column("changes", "Changes"), Column("meets", "Meets")]
        columns += [
            Column(metric.key, f"{metric.title}\n{str(goal).removeprefix(metric.key)}", percent=metric.percent)
            for goal, metric in zip(goals, measured)
        ]
        rows = [
            (
                Cell(each.facets["rules"], each.name),
                each.facets["changes"],
                _whether(each, meets, goals),
                *each.worst,
            )
            for each, meets in ranked
        ]
        tables = [tabulate("finalists", "", columns, rows)]
        if len(levels) > 1:
            columns = [
                Column("rules", "Rules"),
                Column("level", "Level"),
                Column("metric", "Metric"),
                Column("value", "Value", ""),
            ]
            each_level = [
                (
                    Cell(each.facets["rules"], each.name),
                    level,
                    metric.key,
                    Cell(found, plus_minus(found, metric.percent)),
                )
                for each, _ in ranked
                for level, estimates in each.by_level.items()
                for metric, found in zip(measured, estimates)
            ]
            tables.append(tabulate("levels", "At each level of play", columns, each_level))
        panels = [
            Dots(
                metric.title,
                f"goal (dashed): {goal}",
                [each.name for each, _ in ranked],
                {players_at(level.name): [each.by_level[level.name][place] for each, _ in ranked] for level in levels},
                metric.percent,
                goal.target,
            )
            for place, (goal, metric) in enumerate(zip(goals, measured))
        ]
        raised = [flag for level in levels for flag in self._flags(level)]
        best = ranked[0][0].facets["rules"] or levels[0].plan.rules_name
        problems = [verdicts.sentence(group) for group in verdicts.grouped(raised) if group[0].variant == best]
        verdict = _verdict(ranked, goals)
        verdict += (
            [f"The goals are the defaults: {listed(list(DEFAULT_GOALS.values()))}."] if self.has_default_goals else []
        )
        left_out = f", and {self.unplayable:,} more could not be played" if self.unplayable else ""
        return Findings(
            "a design",
            [*verdict, *problems[:2]],
            [*tables, *self._searched(), verdicts.flags_table(raised)],
            Chart(verdict[0], panels, min(len(panels), 2), shares_labels=len(panels) > 1),
            method="Each figure is the worse of casual and strong players'." if len(levels) > 1 else "",
            remarks=problems[2:],
            notes=[f"There were {self.candidates:,} candidates{left_out}. The finalists were played on fresh deals."],
            headline=[found for each, _ in ranked for metric, found in zip(measured, each.worst) if metric.percent],
        )


class Search:
    def __init__(self, request: Request, lineups: Mapping[str, list[Strategy]], goals: Sequence[Goal]) -> None:
        self.request, self.lineups, self.study = request, lineups, Design(tuple(goals))
        self._rounds = itertools.count(1)

    def arms(self, candidate: Candidate, more: Sequence[str] = ()) -> list[Arm]:
        """The arms that measure the goals' metrics, and `more`."""
        arms, changes, keys = [], candidate.changes, [*(goal.metric for goal in self.study.goals), *more]
        facets = {
            "rules": candidate.rules,
            "changes": len(changes),
            "size": candidate.size,
            "variant": candidate.variant,
        }
        for level, lineup in self.lineups.items():
            table = replace(arm_at(self.request, lineup, changes), name=candidate.rules or "base", facets=facets)
            table = with_draws(self.request.game, table) if more else table
            arms += at_level(level, with_side_arms(self.request, table, seated_at(lineup, changes), keys))
        return arms

    def play(self, alive: list[Candidate], games: int, adapts: bool = False) -> list[Misses]:
        notify(f"Searching: {len(alive):,} candidates, {games:,} games each.")
        seed, found = scramble(self.request.seed, ~next(self._rounds)), []
        at_once = max(1, limits.ARMS // 2 // len(self.arms(alive[0])))
        for first in range(0, len(alive), at_once):
            plan = plan_of(
                self.request, self.study, [arm for each in alive[first : first + at_once] for arm in self.arms(each)]
            )
            plan = replace(
                adapted(replace(plan, trainings=1), self.request.pace) if adapts else plan, seed=seed, games=games
            )
            found += [
                misses(self.study.goals, each.worst, STRETCH)
                for each in self.study.finalists(play_aside(self.request, plan, "Searching"))
            ]
        return found


def _usual_goals(game: Game, arm: Arm) -> list[Goal]:
    """Those that have a meaning in this game."""
    keys = [each.key for each in balance(game, arm)] + [SKILL] * (arm.sides > 1)
    keys += [STRONGEST_CARD] * bool(in_deck(game, arm.rules))
    goals = [
        goal._replace(target=float(f"{goal.target * arm.aim.unit:.2g}"))
        for goal in map(parse_goal, DEFAULT_GOALS)
        if goal.metric in keys
    ]
    if arm.sides == 1:
        raise InputError('Nobody plays against anyone here, so name a goal of your own, such as --goal "win_rate=0.5".')
    return goals


def _goals(request: Request, lineup: list[Strategy], given: Sequence[str], arms: Sequence[Arm]) -> list[Goal]:
    smallest = [arm for arm in arms if arm.players == min(each.players for each in arms)]
    goals = [parse_goal(str(text)) for text in given] or _usual_goals(request.game, smallest[0])
    goals = [goal._replace(metric=find_metric(request.game, smallest, goal.metric)) for goal in goals]
    sample = replace(
        request.plan(smallest[:1]),
        arms=(*with_side_arms(request, smallest[0], lineup, [goal.metric for goal in goals]), *smallest[1:]),
    )
    measured = Design(tuple(goals)).goal_metrics(sample)
    for goal, metric in zip(goals, measured):
        if metric.percent and abs(goal.target) > 1 and not arms[0].aim.has_stakes:
            raise InputError(f"{goal.metric} is a share, so it never reaches {goal.target:g}. Write {goal.target:g}%.")
    usual = [RATE_TOLERANCE * arms[0].aim.unit if metric.percent else OTHER_TOLERANCE for metric in measured]
    return [
        goal._replace(tolerance=goal.tolerance or each) if goal.sign == "=" else goal
        for goal, each in zip(goals, usual)
    ]


def design(
    game: GameName, axes: Axes = (), *more: Axes, goal: str | Sequence[str] | None = None, **options: Unpack[AtLevels]
) -> Result:
    """Search the axes, or else the variants and single changes, for the least change that meets every goal."""
    request = TeachingRequest(game, options, AtLevels)
    lineups = request.lineups()
    request.options["levels"] = "" not in lineups  # so that no number of candidates leaves master out
    first = next(iter(lineups.values()))
    request.plays_by_default(DEFAULT_GAMES)
    grid = read_axes(request, [axis for each in (axes, *more) for axis in as_list(each)], first[0], limits.CANDIDATES)
    found, unplayable = candidates(request, first, grid_points(request, grid) if grid else single_changes(request))
    goals = _goals(
        request, first, as_list(goal), [arm_at(request, first, each.changes) for each in found[: limits.ARMS]]
    )
    searching = Search(request, lineups, goals)
    most_games = min(request.pace.games or DEFAULT_GAMES, 5 * DEFAULT_GAMES)
    finalists, tried = search(found, len(searching.arms(found[0])), most_games, searching.play)
    if tried and request.plan([arm for each in finalists for arm in searching.arms(each)]).adaptation:
        finalists = second_thoughts(list(zip(finalists, searching.play(finalists, most_games, adapts=True))), tried)
    tried.sort(key=lambda each: (each[1].shortfall, each[1].distance.value, each[0].cost))
    searched = [
        (each.rules, each.variant, len(each.changes), round(missed.shortfall + missed.distance.value, 6), games)
        for each, missed, games in tried[:MOST_LISTED]
    ]
    in_order = [found[0], *(each for each in finalists if each is not found[0])]
    arms = [arm for each in in_order for arm in searching.arms(each, [STRONGEST_CARD, SKILL])]
    study = Design(tuple(goals), True, not goal, len(found), unplayable, searched)
    own = {"goal": [str(each) for each in goals] if goal else None, "strategy": typed(lineups.get("", []))}
    return carry_out(request, plan_of(request, study, arms, *axes_arguments(grid), **own))
