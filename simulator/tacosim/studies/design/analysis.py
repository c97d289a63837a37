"""What `design` makes of its finalists' games. An arm's facets say what its candidate changes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from tacosim.engine.game import Game
from tacosim.render.findings import INTERVAL, Chart, Dots, Findings, Table, in_words, listed, shown
from tacosim.runs.plans.plan import Arm, Plan
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.sums import Sums
from tacosim.stats import metrics
from tacosim.stats.estimates import Estimate, Moments
from tacosim.stats.metrics import Metric
from tacosim.studies.common.measures import is_side_arm, metric_sums, side_metrics
from tacosim.studies.compare.verdict import SCORECARD
from tacosim.studies.design.goals import DEFAULTS_IN_WORDS, Goal, Misses, misses

SEARCHED_SHOWN = 12


@dataclass(frozen=True)
class Finalist:
    facets: Mapping[str, Any]
    by_level: Mapping[str, Sequence[Estimate]]  # of each goal's metric
    worst: Sequence[Estimate]
    missed: Misses

    @property
    def name(self) -> str:
        return _name(self.facets["rules"], self.facets["variant"])


def _name(rules: str, variant: str) -> str:
    return f"{variant} ({rules})" if variant else rules or "no change"


def _goals(plan: Plan) -> list[Goal]:
    return [Goal(*each) for each in plan.details["goals"]]


def goal_metrics(game: Game, arms: Sequence[Arm], goals: Sequence[Goal], players: int) -> list[Metric]:
    keys = [goal.metric for goal in goals]
    known = (metrics.WIN_RATE, *metrics.balance(game, players), *side_metrics(game, arms, keys, players))
    return [next(metric for metric in known if metric.key == key) for key in keys]


def _metrics(plan: Plan) -> dict[int, list[Metric]]:
    return {size: goal_metrics(plan.game, plan.arms, _goals(plan), size) for size in {arm.players for arm in plan.arms}}


def tally(plan: Plan, batch: list[Rows]) -> Sums:
    return metric_sums(batch, _metrics(plan))


def finalists(plan: Plan, sums: Sums) -> list[Finalist]:
    """The finalists, in the plan's order."""
    goals, measured = _goals(plan), _metrics(plan)
    found: dict[str, tuple[Mapping[str, Any], dict[str, list[Estimate]]]] = {}
    for number, arm in enumerate(plan.arms):
        if not is_side_arm(arm):
            estimates = [metric.estimate(Moments(sums[f"{number} {metric.key}"])) for metric in measured[arm.players]]
            found.setdefault(arm.facets["rules"], (arm.facets, {}))[1][arm.level] = estimates
    result = []
    for facets, by_level in found.values():
        worst = [goal.least_favourable(each) for goal, each in zip(goals, zip(*by_level.values()))]
        result.append(Finalist(facets, by_level, worst, misses(goals, worst)))
    return result


def _ranked(found: list[Finalist]) -> list[tuple[Finalist, bool]]:
    """Best first, with whether it meets the goals: clearly within each bound, and not clearly beaten on nearness."""
    within = [each for each in found if each.missed.bounds.high < 0]
    nearest = min((each.missed.distance.high for each in within), default=0.0)
    meeting = [each for each in within if each.missed.distance.low <= nearest]

    def order(each: Finalist) -> tuple[Any, ...]:
        missed, facets = each.missed, each.facets
        doubt = (
            (0.0, 0.0) if each in within else (missed.shortfall, max(missed.bounds.high, 0) * (not missed.shortfall))
        )
        changes = facets["changes"] if each in meeting and not missed.distance.high else 0
        return (
            each not in meeting,
            doubt,
            changes,
            missed.distance.value,
            facets["changes"],
            facets["size"],
            missed.bounds.value,
        )

    return [(each, each in meeting) for each in sorted(found, key=order)]


def _verdict(ranked: list[tuple[Finalist, bool]], goals: Sequence[Goal], measured: Sequence[Metric]) -> list[str]:
    best, meets = ranked[0]
    figures = listed(
        [f"{metric.key} is {in_words(each, metric.percent)}" for metric, each in zip(measured, best.worst)]
    )
    figures = f"With {best.name}, {figures}{', each at its less favourable level' * (len(best.by_level) > 1)}."
    if not meets:
        broken = [str(goal) for goal, each in zip(goals, best.worst) if goal.sign != "=" and goal.miss(each).value >= 0]
        why = f"it misses {listed(broken)}" if broken else "it is too close to call, and more --games may settle it"
        return [f"No candidate meets the goals. The nearest is {best.name}: {why}.", figures]
    if any(goal.sign == "=" for goal in goals):
        short = ", though it does not hit the target" * (best.missed.distance.low > 0)
        return [f"The nearest to the goals is {best.name}{short}.", figures]
    if not best.facets["changes"]:
        return ["The rules meet the goals as they are.", figures]
    return [f"The smallest change that meets the goals is {best.name}.", figures]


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


def findings(plan: Plan, sums: Sums) -> Findings:
    goals, measured = _goals(plan), _metrics(plan)[plan.arms[0].players]
    ranked = _ranked(finalists(plan, sums))
    headers = [header for goal in goals for header in ([str(goal), INTERVAL] if len(goals) < 3 else [str(goal)])]
    main = Table("finalists", "The finalists, on fresh deals", ("Rules", "Changes", "Meets", *headers))
    levels = Table("levels", "At each level", ("Rules", "Level", *(each.key for each in measured)), 2, is_detail=True)
    for each, meets in ranked:
        row = {"rules": each.facets["rules"], "changes": each.facets["changes"], "meets": meets}
        cells: list[str] = []
        for metric, estimate in zip(measured, each.worst):
            row |= estimate.columns(metric.key, f"{metric.key}_")
            cells += shown(estimate, metric.percent)[: len(headers) // len(goals)]
        main.add(row, each.name, row["changes"], "yes" if meets else "no", *cells)
        for level, estimates in each.by_level.items():
            place = {"rules": each.facets["rules"], "level": level}
            levels.rows += [{**place, "metric": m.key, **e.columns("value")} for m, e in zip(measured, estimates)]
            levels.cells.append([each.name, level, *(shown(e, m.percent)[0] for m, e in zip(measured, estimates))])
    names, level_names = [each.name for each, _ in ranked], list(ranked[0][0].by_level)
    panels = [
        Dots(
            SCORECARD[metric.key].name if metric.key in SCORECARD else metric.title,
            f"goal (dashed): {goal}",
            names,
            {level: [each.by_level[level][place] for each, _ in ranked] for level in level_names},
            metric.percent,
            goal.target,
        )
        for place, (goal, metric) in enumerate(zip(goals, measured))
    ]
    notes = [f"The goals are the defaults: {DEFAULTS_IN_WORDS}."] * plan.details["default_goals"]
    notes += ["Each figure is the less favourable of casual's and master's."] * (len(level_names) > 1)
    left_out = f", and {plan.details['unplayable']:,} more could not be played" * bool(plan.details["unplayable"])
    notes.append(f"There were {plan.details['candidates']:,} candidates{left_out}.")
    return Findings(
        "a design",
        [main, *[levels] * (len(level_names) > 1), *[_searched(plan)] * bool(plan.details["searched"])],
        _verdict(ranked, goals, measured),
        Chart("Which rules meet the goals?", panels, min(len(panels), 2), shares_labels=len(panels) > 1),
        [estimate for each, _ in ranked for metric, estimate in zip(measured, each.worst) if metric.percent],
        notes,
        leads_with_verdict=True,
    )
