"""A study made once at each level of play, and whether its findings hold at both."""

import itertools
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from tacosim.render.findings import Chart, Claim, Dots, Findings, Heat, Panel, Table, decimals, in_words, shown
from tacosim.runs.plans.plan import Arm, Plan
from tacosim.runs.plans.sums import Sums
from tacosim.stats.estimates import Estimate

HOLDS, UNCLEAR, REVERSES = "holds", "unclear", "reverses"
NO_EFFECT, TOO_FEW_GAMES, TOO_FEW_TRAININGS, NOT_LEARNT = (
    "no effect",
    "too few games",
    "too few trainings",
    "not learnt",
)
REVERSALS_NAMED = 3
PLAYERS = {"casual": "casual players", "master": "strong players"}


def among(level: str) -> str:
    """Words to follow a figure, such as " among strong players". A study with a line-up of its own has none."""
    return f" among {PLAYERS[level]}" if level in PLAYERS else ""


def at_level(level: str, arms: Iterable[Arm]) -> list[Arm]:
    return [replace(arm, name=f"{level}: {arm.name}", level=level) if level else arm for arm in arms]


def plain_name(arm: Arm) -> str:
    return arm.name.removeprefix(f"{arm.level}: ")


def sums_at(level: str, sums: Mapping[str, list[int]]) -> Sums:
    return {key.removeprefix(f"{level}: "): each for key, each in sums.items() if key.startswith(f"{level}: ")}


def split(plan: Plan) -> dict[str, Plan]:
    """The study as it would be at each level alone."""
    return {
        level: replace(
            plan,
            arms=tuple(replace(arm, name=plain_name(arm)) for arm in plan.arms if arm.level == level),
            aside=sums_at(level, plan.aside),
        )
        for level in dict.fromkeys(arm.level for arm in plan.arms)
    }


def verdict(claims: Sequence[Claim]) -> str:
    if not all(claim.is_clear for claim in claims):
        return UNCLEAR
    return HOLDS if len({claim.change.value > 0 for claim in claims}) == 1 else REVERSES


def clear_for(claims: Sequence[Claim]) -> str:
    clear = [claim.level for claim in claims if claim.is_clear]
    return "neither" if not clear else "both" if len(clear) == len(claims) else clear[0]


def why_unclear(claims: Sequence[Claim]) -> str:
    """Say whether claims that are not clear show that nothing changes, or show nothing."""
    trusted = [claim for claim in claims if claim.is_trusted]
    open_ones = [claim for claim in trusted if not claim.is_negligible]
    if not open_ones:
        return NO_EFFECT if trusted else NOT_LEARNT
    return TOO_FEW_TRAININGS if all(claim.change.is_training_bound for claim in open_ones) else TOO_FEW_GAMES


def reading(claims: Sequence[Claim]) -> str:
    """The verdict for people, which says more than "unclear"."""
    if verdict(claims) != UNCLEAR:
        return verdict(claims)
    if any(claim.is_clear for claim in claims):
        return f"{clear_for(claims)} only"
    why, trusted = why_unclear(claims), [claim.level for claim in claims if claim.is_trusted]
    return f"{why} for {trusted[0]}" if why == NO_EFFECT and len(trusted) < len(claims) else why


def matched(claims: Sequence[Claim]) -> list[list[Claim]]:
    """Each claim at every level, in the order of the last level."""
    by_level: dict[str, dict[tuple[str, str], Claim]] = {}
    for claim in claims:
        by_level.setdefault(claim.level, {})[claim.table, str(claim.row)] = claim
    levels = list(by_level.values())
    return [
        [each[key] for each in levels] for key in (levels[-1] if levels else ()) if all(key in each for each in levels)
    ]


def _judged(claims: Sequence[Claim] | None, says_for_whom: bool) -> dict[str, str | None]:
    judged = {"verdict": verdict(claims) if claims else None}
    return judged | {"clear_for": clear_for(claims) if claims else None} if says_for_whom else judged


def _joined(found: Mapping[str, Findings], name: str, matched: list[list[Claim]], says_for_whom: bool) -> Table:
    parts = {level: table for level, each in found.items() for table in each.tables if table.name == name}
    first, own = next(iter(parts.values())), [claims for claims in matched if claims[0].table == name]
    keys = list(own[0][0].row) if own else []
    by_row = {str(list(claims[0].row.values())): claims for claims in own}
    is_detail = first.is_detail or bool(own) or name == "scorecard"
    table = Table(name, first.title, ("Level", *first.headers), first.text_columns + 1, is_detail=is_detail)
    for level, part in parts.items():
        table.cells += [
            [level, *cells] if any(cells[1:]) else [f"{level}: {cells[0]}", *cells[1:], ""] for cells in part.cells
        ]
        for row in part.rows:
            judged = _judged(by_row.get(str([row[key] for key in keys])), says_for_whom) if own else {}
            table.rows.append({"level": level, **row, **judged})
    return table


def plus_minus(estimate: Estimate, percent: bool, signed: bool = False) -> str:
    if not math.isfinite(estimate.half_width):
        return shown(estimate, percent, signed)[0]
    half_width = estimate.half_width * (100 if percent else 1)
    return f"{shown(estimate, percent, signed)[0]} ±{half_width:.{decimals(estimate, percent)}f}"


def _side_by_side(levels: Sequence[str], matched: list[list[Claim]], says_for_whom: bool) -> Table:
    has_values = any(claims[0].value for claims in matched)
    headers = [header for level in levels for header in ([level, "Change"] if has_values else [level])]
    table = Table("levels", "At each level of play", ("Finding", *headers, "Verdict"))
    for claims in matched:
        row: dict[str, Any] = {"finding": claims[0].label}
        cells = []
        for level, claim in zip(levels, claims):
            row |= claim.change.columns(level, f"{level}_")
            change = plus_minus(claim.change, claim.percent, signed=True)
            cells += [shown(claim.value, claim.percent)[0]] if claim.value else []
            cells.append(change if claim.is_trusted else f"({change})")
        table.add(row | _judged(claims, says_for_whom), claims[0].label, *cells, reading(claims))
    return table


def _merged(panels: Mapping[str, Any]) -> list[Panel]:
    """One panel with a series for each level, where that can be read."""
    last = [*panels.values()][-1]
    if not isinstance(last, Heat):
        axes = {level: list(each.labels if isinstance(each, Dots) else each.x) for level, each in panels.items()}
        order = [*axes.values()][-1]
        if all(sorted(map(str, axis)) == sorted(map(str, order)) for axis in axes.values()):
            firsts = {level: dict(zip(axes[level], next(iter(each.series.values())))) for level, each in panels.items()}
            series = {level: [by_place[place] for place in order] for level, by_place in firsts.items()}
            is_shared = len({each.reference for each in panels.values()}) == 1
            return [replace(last, series=series, reference=last.reference if is_shared else None)]
    return [replace(each, title=f"{level}: {each.title}".rstrip(": ")) for level, each in panels.items()]


def _chart(charts: Mapping[str, Any]) -> Chart:
    first = next(iter(charts.values()))
    by_title = [{panel.title: panel for panel in chart.panels} for chart in charts.values()]
    shared = [title for title in by_title[0] if all(title in each for each in by_title)]
    panels = [
        panel for title in shared for panel in _merged({level: each[title] for level, each in zip(charts, by_title)})
    ]
    return replace(first, panels=panels, columns=2 if isinstance(panels[0], Heat) else first.columns)


def reversals(groups: Sequence[Sequence[Claim]]) -> list[str]:
    return [
        f"{claims[0].label} reverses: "
        + ", but ".join(f"{in_words(each.change, each.percent, True)} with {each.level}" for each in claims)
        + "."
        for claims in groups
        if verdict(claims) == REVERSES
    ][:REVERSALS_NAMED]


def _count(groups: Sequence[Sequence[Claim]]) -> list[str]:
    counts = Counter(map(reading, groups))
    if not counts:
        return []
    return [
        f"Findings at the two levels of play: {'; '.join(f'{word}: {count}' for word, count in counts.most_common())}."
    ]


def combined(found: Mapping[str, Findings], is_judged: bool, says_for_whom: bool) -> Findings:
    """A study that `is_judged` gives its own verdict on the claims. In any other, each level speaks for itself."""
    last = [*found.values()][-1]
    claims = [replace(claim, level=level) for level, each in found.items() for claim in each.claims]
    groups = matched(claims)
    in_view = [each for each in groups if each[0].is_shown]
    main, *others = (_joined(found, table.name, groups, says_for_whom) for table in last.tables)
    spoken = [[f"With {level}: {sentence}" for sentence in each.sentences] for level, each in found.items()]
    in_turn = [sentence for sentences in itertools.zip_longest(*spoken) for sentence in sentences if sentence]
    legend = (
        "A finding holds if it is clear at both levels, and reverses if it is clear at both in opposite ways. "
        "Clear means that it stands out among all the rows, which takes more than an interval that misses zero. "
        "No effect is within 2 points, or 5% for other figures. ± is a 95% interval, and pp is percentage points."
    )
    if not all(claim.is_trusted for claim in claims):
        legend += " A change in brackets gives no verdict."
    return Findings(
        f"{last.title}, at two levels of play",
        [main, _side_by_side(list(found), in_view, says_for_whom), *others],
        _count(in_view) if is_judged else [*in_turn, *_count(in_view), *reversals(in_view)],
        _chart({level: each.chart for level, each in found.items()}),
        [estimate for each in found.values() for estimate in each.headline],
        [legend],
        claims,
        is_judged,
        None if last.flags is None else [flag for each in found.values() for flag in each.flags or ()],
    )
