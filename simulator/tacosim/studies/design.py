"""`design`: the rules that meet some goals with the fewest and smallest changes.

The plan is the final: the finalists on fresh deals. The search before it is not stored, but the seed repeats it.
"""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Unpack

from tacosim import limits
from tacosim.compiler.intrinsics import scramble
from tacosim.errors import InputError, notify
from tacosim.houserules.resolve import as_list
from tacosim.render.findings import Cell, Chart, Column, Dots, Findings, Table, plus_minus, tabulate
from tacosim.runs.plans.plan import Arm, Plan
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.strategy import Strategy
from tacosim.runs.plans.sums import Sums
from tacosim.runs.request import AtLevels, Request, typed
from tacosim.games import GameName
from tacosim.stats import hands
from tacosim.stats.estimates import Estimate
from tacosim.stats.metrics import SKILL, STRONGEST_CARD, Metric
from tacosim.studies import flags
from tacosim.studies.axes import Axes, arm_at, axes_arguments, read_axes, seated_at
from tacosim.studies.balance import Balance, find_metric, with_draws, with_side_arms
from tacosim.studies.driver import carry_out, plan_of, play_aside
from tacosim.studies.racing import (
    Candidate,
    Goal,
    Misses,
    candidates,
    grid_points,
    misses,
    parse_goal,
    search,
    second_thoughts,
    single_changes,
)
from tacosim.studies.result import Result
from tacosim.studies.study import PLAYERS, Level, at_level
from tacosim.text import listed
from tacosim.training.adapting import TeachingRequest, adapted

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


def _why_not(best: Finalist, goals: Sequence[Goal]) -> str:
    broken = [
        str(goal)
        for goal, each in zip(goals, best.worst)
        if (
            goal.miss(each).value >= 0
            if goal.sign != "="
            else not goal.is_within_tolerance(Estimate(each.value, each.value, each.value))
        )
    ]
    if broken:
        return f"it misses {listed(broken)}"
    if any(each.is_training_bound for each in best.worst):
        return "it is too close to call, since the trainings differ"
    return "it is too close to call, and more --games may settle it"


def _verdict(ranked: list[tuple[Finalist, bool]], goals: Sequence[Goal]) -> list[str]:
    best, meets = ranked[0]
    if not best.is_trusted:
        return [f"No candidate can be said to meet the goals. Try {best.name} first, once master has learnt it."]
    if not meets:
        return [f"No candidate meets the goals. The nearest is {best.name}: {_why_not(best, goals)}."]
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
            sums |= hands.use_sums(plan.game, rows, f"{number} ") | hands.draw_sums(plan.game, rows, f"{number} ")
        return sums

    def goal_metrics(self, plan: Plan) -> list[Metric]:
        known = {metric.key: metric for metric in self.metrics(plan)[plan.arms[0].players]}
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

    def _flags(self, level: Level) -> list[flags.Flag]:
        variants = [
            flags.Measured.of(
                level,
                arm := level.plan.arms[number],
                arm.facets["rules"] or level.plan.rules_name,
                values,
                f"{number} ",
            )
            for number, values in self.values(level).items()
        ]
        return flags.find_flags(level.game, variants) if self.is_final else []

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
                meets if each.is_trusted else Cell(False, "unknown"),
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
                {
                    PLAYERS.get(level.name, level.name): [each.by_level[level.name][place] for each, _ in ranked]
                    for level in levels
                },
                metric.percent,
                goal.target,
            )
            for place, (goal, metric) in enumerate(zip(goals, measured))
        ]
        raised, best = (
            [flag for level in levels for flag in self._flags(level)],
            ranked[0][0].facets["rules"] or levels[0].plan.rules_name,
        )
        problems = [flags.sentence(group) for group in flags.grouped(raised) if group[0].variant == best]
        verdict = _verdict(ranked, goals)
        verdict += (
            [f"The goals are the defaults: {listed(list(DEFAULT_GOALS.values()))}."] if self.has_default_goals else []
        )
        left_out = f", and {self.unplayable:,} more could not be played" if self.unplayable else ""
        return Findings(
            "a design",
            [*verdict, *problems[:2]],
            [*tables, *self._searched(), flags.flags_table(raised)],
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


def _goals(request: Request, lineup: list[Strategy], given: Sequence[str], arms: Sequence[Arm]) -> list[Goal]:
    smallest = [arm for arm in arms if arm.players == min(each.players for each in arms)]
    goals = [parse_goal(str(text)) for text in given or DEFAULT_GOALS]
    goals = [goal._replace(metric=find_metric(request.game, smallest, goal.metric)) for goal in goals]
    sample = replace(
        request.plan(smallest[:1]),
        arms=(*with_side_arms(request, smallest[0], lineup, [goal.metric for goal in goals]), *smallest[1:]),
    )
    measured = Design(tuple(goals)).goal_metrics(sample)
    for goal, metric in zip(goals, measured):
        if metric.percent and abs(goal.target) > 1:
            raise InputError(f"{goal.metric} is a share, so it never reaches {goal.target:g}. Write {goal.target:g}%.")
    usual = [RATE_TOLERANCE if metric.percent else OTHER_TOLERANCE for metric in measured]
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
    request.pace.games = request.pace.games or (None if request.pace.precision else DEFAULT_GAMES)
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
