"""Testing whether a variant changes which of the built-in strategies are best."""

import itertools
import math
from collections.abc import Mapping

import numpy as np

from tacosim.render.findings import Table, shown
from tacosim.runs.plans.plan import Plan
from tacosim.runs.plans.rows import Rows
from tacosim.stats import estimates
from tacosim.stats.estimates import Estimate, Moments, holm


def roster_columns(rows: Rows) -> list[np.ndarray]:
    """Two columns for each strategy: whether it won, and how many seats it held."""
    winner, seated = rows.winning_entrant(), rows.entrants()
    labels = dict.fromkeys(entrant.label for entrant in rows.arm.lineup)
    pairs = [(rows.is_labelled(winner, label), rows.is_labelled(seated, label).sum(axis=0)) for label in labels]
    return [column for pair in pairs for column in pair]


def _rank_difference(roster: Moments, first: int, second: int) -> Estimate:
    slopes = [0.0] * roster.width
    value = 0.0
    for place, sign in ((first, 1), (second, -1)):
        rate, along = estimates.ratio_of(roster.means[2 * place : 2 * place + 2])
        slopes[2 * place : 2 * place + 2] = [sign * slope for slope in along]
        value += sign * rate
    error = math.sqrt(roster.variance(slopes) / roster.games + 1 / roster.games**2)
    return Estimate(value, p=1.0 if math.isnan(value) else estimates.two_sided_p(value, error))


def ranking(plan: Plan, sums: Mapping[str, list[int]]) -> tuple[list[Table], list[str]]:
    """Two strategies change places only if each is clearly ahead under one of the variants."""
    arms = {n: arm for n, arm in enumerate(plan.arms) if arm.facets.get("part") == "ranking"}
    if not arms:
        return [], []
    labels = list(dict.fromkeys(entrant.label for entrant in next(iter(arms.values())).lineup))
    rosters = {arm.facets["variant"]: Moments(sums[f"{n} ranking"]) for n, arm in arms.items()}
    table = Table("ranking", "Win rate for each seat held, at tables drawn from the roster", ("Variant", *labels))
    table.is_detail = "all" not in plan.details.get("metrics", ())
    for variant, roster in rosters.items():
        rates = [estimates.clustered_share(roster.only(2 * place, 2 * place + 1)) for place in range(len(labels))]
        table.rows += [{"variant": variant, "strategy": s, **r.columns("win_rate")} for s, r in zip(labels, rates)]
        table.cells.append([variant, *(shown(rate)[0] for rate in rates)])
    pairs = list(itertools.combinations(range(len(labels)), 2))
    gaps = {(variant, pair): _rank_difference(rosters[variant], *pair) for variant in rosters for pair in pairs}
    clear = dict(zip(gaps, holm([gap.p for gap in gaps.values()])))
    base = next(iter(rosters))
    swaps = [
        f"under {variant}, {labels[pair[gap.value < 0]]} overtakes {labels[pair[gap.value > 0]]}"
        for (variant, pair), gap in gaps.items()
        if clear[variant, pair] and clear[base, pair] and gap.value * gaps[base, pair].value < 0
    ]
    return [table], [
        f"The ranking of strategies {'changes: ' + '; '.join(swaps) if swaps else 'shows no clear change'}."
    ]
