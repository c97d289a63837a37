"""What `design` makes of its finalists' games. An arm's facets say what its candidate changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tacosim.engine.game import Game
from tacosim.render.findings import INTERVAL, Chart, Dots, Findings, Flag, Table, in_words, shown
from tacosim.runs.plans.plan import Arm, Plan
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.sums import Sums
from tacosim.stats import metrics
from tacosim.stats.estimates import Estimate
from tacosim.stats.metrics import Metric
from tacosim.stats.tallies import Tallies
from tacosim.stats.uses import use_shares, use_sums
from tacosim.studies.common import flags
from tacosim.studies.common.measures import metric_sums, more_metrics
from tacosim.studies.common.scorecard import scorecard
from tacosim.studies.design.goals import ANY_ENDING, DEFAULTS_IN_WORDS, Goal, Misses, misses
from tacosim.text import listed

SEARCHED_SHOWN = 12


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


def _goals(plan: Plan) -> list[Goal]:
    stored = plan.details["goals"]
    tolerances = plan.details.get("tolerances", [None] * len(stored))
    return [Goal(metric, sign, target, tolerance) for (metric, sign, target), tolerance in zip(stored, tolerances)]


def goal_metrics(game: Game, arms: Sequence[Arm], goals: Sequence[Goal], players: int) -> list[Metric]:
    keys = [goal.metric for goal in goals]
    known = (metrics.WIN_RATE, *metrics.balance(game, players), *more_metrics(game, arms, keys, players))
    return [next(metric for metric in known if metric.key == key) for key in keys]


def _metrics(plan: Plan) -> dict[int, list[Metric]]:
    return {size: goal_metrics(plan.game, plan.arms, _goals(plan), size) for size in {arm.players for arm in plan.arms}}


def _flag_metrics(plan: Plan, players: int) -> list[Metric]:
    """The final measures more than its goals. The search does not, and nor did studies stored without tolerances."""
    if "tolerances" not in plan.details:
        return []
    sides = [arm.facets["column"] for arm in plan.arms if arm.is_side_arm]
    expert = [metrics.EXPERT_SKILL] if metrics.EXPERT_VS_RANDOM in sides else []
    beyond = more_metrics(plan.game, plan.arms, [metrics.STRONGEST_CARD, *sides], players)
    return [*metrics.balance(plan.game, players), *beyond, *expert]


def tally(plan: Plan, batch: list[Rows]) -> Sums:
    sums = metric_sums(batch, {size: own + _flag_metrics(plan, size) for size, own in _metrics(plan).items()})
    for number, rows in enumerate(batch if "tolerances" in plan.details else ()):
        sums |= use_sums(plan.game, rows, f"{number} ")
    return sums


def _estimate(plan: Plan, sums: Tallies, number: int, metric: Metric) -> Estimate:
    return metric.estimate(sums.moments(f"{number} {metric.key}", bool(plan.arms[number].trainings)))


def finalists(plan: Plan, sums: Tallies) -> list[Finalist]:
    """The finalists, in the plan's order."""
    goals, measured = _goals(plan), _metrics(plan)
    numbers: dict[str, list[int]] = {}
    for number, arm in enumerate(plan.arms):
        if not arm.is_side_arm:
            numbers.setdefault(arm.facets["rules"], []).append(number)
    result = []
    for own in numbers.values():
        arms = [plan.arms[number] for number in own]
        by_level = {
            arm.level: [_estimate(plan, sums, number, metric) for metric in measured[arm.players]]
            for number, arm in zip(own, arms)
        }
        worst = [goal.least_favourable(each) for goal, each in zip(goals, zip(*by_level.values()))]
        is_trusted = not any(arm.unlearnt for arm in arms)
        result.append(Finalist(arms[0].facets, by_level, worst, misses(goals, worst), is_trusted))
    return result


def _flags(plan: Plan, sums: Tallies) -> list[Flag]:
    by_level: dict[str, list[flags.Measured]] = {}
    for number, arm in enumerate(plan.arms):
        if not arm.is_side_arm and (measures := _flag_metrics(plan, arm.players)):
            found = {metric.key: _estimate(plan, sums, number, metric) for metric in measures}
            uses = use_shares(sums, f"{number} ", bool(arm.trainings))
            name = arm.facets["rules"] or plan.base_rules_name()
            by_level.setdefault(arm.level, []).append(flags.Measured(name, arm, found, uses))
    return [flag for variants in by_level.values() for flag in flags.find_flags(plan.game, variants)]


def _meeting(found: list[Finalist], goals: Sequence[Goal]) -> list[Finalist]:
    """The finalists whose whole intervals meet every goal."""
    within = [each for each in found if each.is_trusted and each.missed.bounds.high < 0]
    if any(goal.sign == "=" and goal.tolerance is None for goal in goals):
        nearest = min((each.missed.distance.high for each in within), default=0.0)
        return [each for each in within if each.missed.distance.low <= nearest]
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


def _verdict(ranked: list[tuple[Finalist, bool]], goals: Sequence[Goal], measured: Sequence[Metric]) -> list[str]:
    best, meets = ranked[0]
    if not best.is_trusted:
        return [f"No candidate can be said to meet the goals. Try {best.name} first, once master has learnt it."]
    figures = listed(
        [f"{metric.key} is {in_words(each, metric.percent)}" for metric, each in zip(measured, best.worst)]
    )
    if len(best.by_level) > 1:
        figures += ", each at its less favourable level"
    figures = f"With {best.name}, {figures}."
    if not meets:
        return [f"No candidate meets the goals. The nearest is {best.name}: {_why_not(best, goals)}.", figures]
    if any(goal.sign == "=" for goal in goals):
        exact = listed([str(goal) for goal in goals if goal.sign == "="])
        has_tolerance = any(goal.tolerance for goal in goals)
        return [
            f"The nearest to the goals is {best.name}" + (f", which meets {exact}." if has_tolerance else "."),
            figures,
        ]
    if not best.facets["changes"]:
        return ["The rules meet the goals as they are.", figures]
    return [f"The smallest change that meets the goals is {best.name}.", figures]


def _notes(plan: Plan, has_levels: bool) -> list[str]:
    notes = []
    if plan.details["default_goals"]:
        words = DEFAULTS_IN_WORDS[:-1] if str(_goals(plan)[-1]) == ANY_ENDING else DEFAULTS_IN_WORDS
        notes.append(f"The goals are the defaults: {listed(words)}.")
    if has_levels:
        notes.append("Each figure is the less favourable of casual's and master's.")
    unplayable = plan.details["unplayable"]
    left_out = f", and {unplayable:,} more could not be played" if unplayable else ""
    return [*notes, f"There were {plan.details['candidates']:,} candidates{left_out}."]


def _searched(plan: Plan) -> Table:
    headers = ("Rules", "Changes", "Shortfall", "Games")
    table = Table("searched", "The best of the search, unconfirmed (0 meets the goals)", headers)
    table.is_detail = not plan.details["default_goals"]
    for rules, variant, changes, shortfall, games in plan.details["searched"]:
        table.rows.append(
            {"rules": rules, "variant": variant, "changes": changes, "shortfall": shortfall, "games": games}
        )
        if len(table.cells) < SEARCHED_SHOWN or variant:
            table.cells.append([_name(rules, variant), str(changes), f"{shortfall:.2f}", f"{games:,}"])
    return table


def findings(plan: Plan, sums: Tallies) -> Findings:
    goals, measured = _goals(plan), _metrics(plan)[plan.arms[0].players]
    ranked = _ranked(finalists(plan, sums), goals)
    headers = [header for goal in goals for header in ([str(goal), INTERVAL] if len(goals) < 3 else [str(goal)])]
    main = Table("finalists", "The finalists, on fresh deals", ("Rules", "Changes", "Meets", *headers))
    levels = Table("levels", "At each level", ("Rules", "Level", *(each.key for each in measured)), 2, is_detail=True)
    for each, meets in ranked:
        row = {"rules": each.facets["rules"], "changes": each.facets["changes"], "meets": meets}
        cells: list[str] = []
        for metric, estimate in zip(measured, each.worst):
            row |= estimate.columns(metric.key, f"{metric.key}_")
            cells += shown(estimate, metric.percent)[: len(headers) // len(goals)]
        main.add(row, each.name, row["changes"], "yes" if meets else "no" if each.is_trusted else "unknown", *cells)
        for level, estimates in each.by_level.items():
            place = {"rules": each.facets["rules"], "level": level}
            levels.rows += [{**place, "metric": m.key, **e.columns("value")} for m, e in zip(measured, estimates)]
            levels.cells.append([each.name, level, *(shown(e, m.percent)[0] for m, e in zip(measured, estimates))])
    names, level_names = [each.name for each, _ in ranked], list(ranked[0][0].by_level)
    panels = [
        Dots(
            scorecard(plan.game)[metric.key].name if metric.key in scorecard(plan.game) else metric.title,
            f"goal (dashed): {goal}",
            names,
            {level: [each.by_level[level][place] for each, _ in ranked] for level in level_names},
            metric.percent,
            goal.target,
        )
        for place, (goal, metric) in enumerate(zip(goals, measured))
    ]
    tables, has_levels, raised = [main], len(level_names) > 1, _flags(plan, sums)
    if has_levels:
        tables.append(levels)
    if plan.details["searched"]:
        tables.append(_searched(plan))
    best = ranked[0][0].facets["rules"] or plan.base_rules_name()
    problems = [flags.sentence(group, best, has_levels) for group in flags.grouped(raised) if group[0].variant == best]
    return Findings(
        "a design",
        tables,
        [*_verdict(ranked, goals, measured), *problems],
        Chart("Which rules meet the goals?", panels, min(len(panels), 2), shares_labels=len(panels) > 1),
        [estimate for each, _ in ranked for metric, estimate in zip(measured, each.worst) if metric.percent],
        _notes(plan, has_levels),
        leads_with_verdict=True,
        flags=raised if "tolerances" in plan.details else None,
    )
