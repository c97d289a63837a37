"""`compare`: each variant's balance, beside the first's on the same deals.

Each arm's facets name its `variant` and its `part`: "table" for the user's line-up, "ranking"
for the roster, or the strategy that a lone expert faces.
"""

import itertools
import math
import os
from dataclasses import dataclass, replace
from typing import Any, Unpack

import numpy as np

from tacosim.errors import InputError, warn
from tacosim.houserules.resolve import RulesSources, as_list, check_table, resolve_rules
from tacosim.houserules.settings import Rules
from tacosim.houserules.writing import as_assignment, rules_name
from tacosim.render.findings import INTERVAL, Chart, Dots, Findings, Table, in_words, listed, shown
from tacosim.runs.plan import Arm, Plan
from tacosim.runs.rows import Rows
from tacosim.runs.sums import Sums, moments
from tacosim.scripting.strategy import load_strategies
from tacosim.stats import estimates, metrics
from tacosim.stats.estimates import NO_CHANGE, Estimate, Moments, holm
from tacosim.stats.metrics import Metric
from tacosim.studies.common.playing import carry_out
from tacosim.studies.common.request import Adapting, Request, filled, typed
from tacosim.studies.common.result import Result

SKILL_OPPONENTS = ("greedy", "random")
CHANGES_NAMED = 3


def _named_rules(request: Request, sources: list[Any]) -> dict[str, Rules]:
    all_rules = [resolve_rules(request.game, source, request.rules) for source in sources]
    short = [rules_name(request.game, [source]) for source in sources]
    named: dict[str, Rules] = {}
    for source, name, rules in zip(sources, short, all_rules):
        name = rules_name(request.game, [source], short.count(name) > 1)
        name += f" #{len(named) + 1}" * (name in named)
        if twin := next((other for other in named if named[other] == rules), None):
            warn(f"{name} comes out equal to {twin}, so the two cannot differ.")
        named[name] = rules
    return named


def _argument(request: Request, source: Any, rules: Rules) -> str:
    if isinstance(source, str) and not os.path.isfile(source):
        return source
    changed = [as_assignment(key, value) for key, value in rules.items() if value != request.rules.get(key)]
    return f"classic:{','.join(changed)}".rstrip(":")


def _playable_variants(request: Request, players: int) -> list[str]:
    check_table(request.game, request.rules, players)
    playable = []
    for name in request.game.variants:
        try:
            check_table(request.game, resolve_rules(request.game, name, request.rules), players)
            playable.append(name)
        except InputError as error:
            warn(f"{name} is left out: {error}")
    return playable


def compare(
    game: str, variants: RulesSources = None, *more: RulesSources, skill: bool = True, **options: Unpack[Adapting]
) -> Result:
    """Variants side by side on the same deals; by default, all of the game's own."""
    request = Request(game, options, Adapting)
    lineup = request.strategies()
    players = request.table_size(lineup)
    sources = [*as_list(variants), *more] or _playable_variants(request, players)
    if len(sources) < 2:
        raise InputError("compare needs two or more variants. Add one, such as classic.")
    named = _named_rules(request, sources)
    roster = load_strategies(request.game, request.game.roster) if skill else []
    duels = {name: load_strategies(request.game, ["expert", name]) for name in SKILL_OPPONENTS if skill}
    arms = []
    for name, rules in named.items():
        try:
            arms.append(request.arm(name, lineup, players, rules, facets=_facets(name, "table"), tracking=True))
        except InputError as error:
            raise InputError(f"In {name}: {error}") from None
        for part, duel in duels.items():
            arms.append(
                request.pool_arm(
                    f"{name}: expert v {part}", filled(duel, players), players, rules, facets=_facets(name, part)
                )
            )
        if roster:
            arms.append(request.pool_arm(f"{name}: roster", roster, players, rules, facets=_facets(name, "ranking")))
    arguments = [_argument(request, source, rules) for source, rules in zip(sources, named.values())]
    arguments += typed(lineup, "--strategy") + ["--no-skill"] * (not skill)
    return carry_out(request, request.plan("compare", arms, arguments))


def _facets(variant: str, part: str) -> dict[str, str]:
    return {"variant": variant, "part": part}


@dataclass(frozen=True)
class Cell:
    variant: str
    metric: Metric
    value: Estimate
    change: Estimate
    size: float  # the change, in standard deviations of one game
    significant: bool = False


def _metrics(plan: Plan, arm: Arm) -> list[Metric]:
    part = arm.facets["part"]
    if part == "table":
        is_mixed = len({entrant.label for entrant in arm.lineup}) > 1
        return [metrics.WIN_RATE] * is_mixed + metrics.balance(plan.game, arm.players)
    if part in SKILL_OPPONENTS:
        return [replace(metrics.WIN_RATE, key=f"expert_vs_{part}", title=f"Expert against {part}")]
    return []


def _roster_columns(rows: Rows) -> list[np.ndarray]:
    """For each strategy, whether it won and how many seats it held."""
    winner, seated = rows.winning_entrant(), rows.by_seat("strategy")
    labels = dict.fromkeys(entrant.label for entrant in rows.arm.lineup)
    pairs = [(rows.is_labelled(winner, label), rows.is_labelled(seated, label).sum(axis=0)) for label in labels]
    return [column for pair in pairs for column in pair]


def tally(plan: Plan, batch: list[Rows]) -> Sums:
    sums: Sums = {}
    base: dict[str, list[np.ndarray]] = {}
    for number, rows in enumerate(batch):
        for metric in _metrics(plan, rows.arm):
            columns = list(metric.columns(rows))
            sums[f"{number} {metric.key}"] = moments(*columns, *base.setdefault(metric.key, columns))
        if rows.arm.facets["part"] == "ranking":
            sums[f"{number} ranking"] = moments(*_roster_columns(rows))
    return sums


def _cells(plan: Plan, sums: Sums) -> list[Cell]:
    first = plan.arms[0].facets["variant"]
    cells = []
    for number, arm in enumerate(plan.arms):
        for metric in _metrics(plan, arm):
            if f"{number} {metric.key}" not in sums:
                continue  # stored before there was such a metric
            paired = Moments(sums[f"{number} {metric.key}"])
            change = NO_CHANGE if arm.facets["variant"] == first else metric.difference(paired)
            lead = [1.0] + [0.0] * (paired.width // 2 - 1)
            deviation = math.sqrt((paired.variance(lead) + paired.variance([0.0] * len(lead) + lead)) / 2)
            size = abs(change.value) / deviation if deviation else math.inf if change.value else 0.0
            cells.append(Cell(arm.facets["variant"], metric, metric.estimate(paired), change, size))
    if not any(cell.value.value for cell in cells if cell.metric is metrics.UNFINISHED):
        cells = [cell for cell in cells if cell.metric is not metrics.UNFINISHED]
    tested = [cell for cell in cells if cell.variant != first]
    verdicts = holm([cell.change.p for cell in tested])
    return cells[: len(cells) - len(tested)] + [replace(c, significant=v) for c, v in zip(tested, verdicts)]


def _rank_difference(roster: Moments, first: int, second: int) -> Estimate:
    slopes = [0.0] * roster.width
    value = 0.0
    for place, sign in ((first, 1), (second, -1)):
        rate, along = estimates.ratio_of(roster.means[2 * place : 2 * place + 2])
        slopes[2 * place : 2 * place + 2] = [sign * slope for slope in along]
        value += sign * rate
    error = math.sqrt(roster.variance(slopes) / roster.games + 1 / roster.games**2)
    return Estimate(value, p=1.0 if math.isnan(value) else estimates.two_sided_p(value, error))


def _ranking(plan: Plan, sums: Sums) -> tuple[list[Table], list[str]]:
    """Two strategies change places only if each is clearly ahead under one of the variants."""
    arms = {n: arm for n, arm in enumerate(plan.arms) if arm.facets["part"] == "ranking"}
    if not arms:
        return [], []
    labels = list(dict.fromkeys(entrant.label for entrant in next(iter(arms.values())).lineup))
    rosters = {arm.facets["variant"]: Moments(sums[f"{n} ranking"]) for n, arm in arms.items()}
    table = Table("ranking", "Win rate for each seat held, at tables drawn from the roster", ("Variant", *labels))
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


def _change_in_words(cell: Cell) -> str:
    return f"{cell.metric.title.lower()} {in_words(cell.change, cell.metric.percent, signed=True)}"


def _sentences(variants: list[str], cells: list[Cell]) -> list[str]:
    clear = sorted((cell for cell in cells if cell.significant), key=lambda cell: -cell.size)
    changed = list(dict.fromkeys(cell.variant for cell in clear))
    sentences = []
    for variant in changed:
        largest = [cell for cell in clear if cell.variant == variant][:CHANGES_NAMED]
        leads = all(cell.size < largest[0].size for cell in clear if cell.variant != variant)
        rank = "differs most" if leads and len(variants) > 2 else "differs"
        sentences.append(f"{variant} {rank} from {variants[0]}: {'; '.join(map(_change_in_words, largest))}.")
    if same := [variant for variant in variants[1:] if variant not in changed]:
        sentences.append(f"No clear difference from {variants[0]} shows for {listed(same)}.")
    return sentences


def _scorecard(title: str, variants: list[str], by_metric: dict[str, list[Cell]]) -> Chart:
    panels = []
    for base, *others in by_metric.values():
        metric = base.metric
        axis = "Change (percentage points)" if metric.percent else "Change"
        heading = f"{metric.title}: {shown(base.value, metric.percent)[0]}"
        panels.append(Dots(heading, axis, variants[1:], {"": [c.change for c in others]}, metric.percent, 0))
    subtitle = f"Each panel's title has the value under {variants[0]}; its dots are the changes from that."
    return Chart(f"{title}\n{subtitle}", panels, columns=4, shares_labels=True)


def findings(plan: Plan, sums: Sums) -> Findings:
    cells = _cells(plan, sums)
    variants = list(dict.fromkeys(cell.variant for cell in cells))
    by_metric: dict[str, list[Cell]] = {}
    for cell in cells:
        by_metric.setdefault(cell.metric.key, []).append(cell)
    headers = ("Metric / variant", "Value", INTERVAL, "Change", INTERVAL, "")
    table = Table("balance", f"Each variant beside {variants[0]}, on the same deals", headers)
    for group in by_metric.values():
        table.cells.append([group[0].metric.title] + [""] * (len(headers) - 1))
        for cell in group:
            percent = cell.metric.percent
            row = {"variant": cell.variant, "metric": cell.metric.key, **cell.value.columns("value")}
            row |= cell.change.columns("delta", "delta_") | {"significant": cell.significant}
            change = ("", "") if cell is group[0] else shown(cell.change, percent, signed=True)
            table.add(row, f"  {cell.variant}", *shown(cell.value, percent), *change, "*" * cell.significant)
    ranking_tables, ranking_sentences = _ranking(plan, sums)
    sentences = _sentences(variants, cells)
    headline = [cell.change for cell in cells if cell.metric.key.endswith("win_rate")]
    notes = ["* is significant after Holm's adjustment for every change in the table. pp is percentage points."]
    chart = _scorecard(sentences[0], variants, by_metric)
    return Findings(
        "variants compared", [table, *ranking_tables], sentences + ranking_sentences, chart, headline, notes
    )
