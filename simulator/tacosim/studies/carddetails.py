"""One card in depth: when to play it, its fate, its worth in points, its pairs, and its worth in other settings.

Each detail has the arms of one role, its sums, and what it makes of them.
"""

import contextlib
import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from tacosim import limits
from tacosim.engine.game import NOT_SERVED, SERVED_ON
from tacosim.errors import InputError
from tacosim.houserules.resolve import resolve_rules
from tacosim.render.findings import (
    Cell,
    Column,
    Dots,
    Lines,
    Panel,
    Table,
    as_percent,
    listed_briefly,
    plus_minus,
    shown,
    tabulate,
)
from tacosim.runs.lineup import Strategy, load_strategies
from tacosim.runs.plan import Arm, Plan
from tacosim.runs.request import Request
from tacosim.runs.rows import Rows, Sums, in_deck, moments
from tacosim.stats import estimates, hands, metrics
from tacosim.stats.estimates import MISSING, Estimate, extremes, share, share_difference
from tacosim.stats.hands import ANY_CARD, Hands
from tacosim.studies import verdicts
from tacosim.studies.balance import SCORECARD
from tacosim.studies.study import LEVEL, Level, among, players_at
from tacosim.studies.tournament import built_ins
from tacosim.studies.verdicts import Claim, Judgement, judged
from tacosim.text import listed

DEALT, HOLD = "dealt", "hold"  # the roles of the arms in which the card is dealt first: with a free choice, and without
SPLITS = {"size": "table size", "strategy": "strategy", "variant": "variant", "stacking": "reading of its rule"}
AT_ONCE, HOLDS = limits.CARDS, (20, 10, 4, 0)  # sizes of the pile
LARGE_MEAL = 8  # points
HEAD_STARTS = (-100, -32, -16, -8, -6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6, 8, 10, 16, 32, 100)
POINTS_AXIS = "Win chance (percentage points)"
PAIRS_TOLD = 3


class Detail(NamedTuple):
    tables: Sequence[Table]
    panels: Sequence[Panel] = ()
    sentences: Sequence[str] = ()


def opening(level: Level, *more: str) -> str:
    """The start of a sentence about one level: "Among casual players, at a table of 3, "."""
    text = ", ".join(filter(None, [among(level.name).strip() or f"for {level.players}", *more]))
    return f"{text[0].upper()}{text[1:]}, "


def _settings(
    request: Request, part: str, lineup: list[Strategy], players: int
) -> Iterator[tuple[Any, list[Strategy], int, Any]]:
    """Each setting in which a split repeats the experiment: its line-up, table size and change to the rules."""
    game = request.game
    if part == "size":
        yield from ((size, lineup[:size], size, None) for size in game.printed_seats or game.seats)
    elif part == "strategy":
        yield from ((each.label, [each], players, None) for each in load_strategies(game, built_ins(game)))
    else:
        changes = game.star.stackings if game.star and part == "stacking" else game.variants
        yield from ((name, lineup, players, each) for name, each in changes.items())


def detail_arms(
    request: Request, lineup: list[Strategy], card: str, instead: str | None, parts: Sequence[str]
) -> list[Arm]:
    game, players, arms = request.game, request.table_size(lineup), []
    star = game.star if game.star and game.star.key == card else None
    if star or "points" in parts:
        arms.append(request.arm(card, lineup, players, role=DEALT, card=card, tracking=True))
    sizes = [
        players,
        *(size for _, _, size, _ in _settings(request, "size", lineup, players) if {"timing", "size"} & {*parts}),
    ]
    for size in sorted(set(sizes)) if star else ():
        with contextlib.suppress(InputError):  # a table that these house rules rule out
            for pile in (AT_ONCE, *(pile for pile in HOLDS if star and pile < star.first_pile(request.rules, size))):
                name = f"{size} players, " + ("served at once" if pile == AT_ONCE else f"held until {pile}")
                held = {"role": HOLD, "card": card, "hold_until": pile, "tracking": pile not in (AT_ONCE, 0)}
                arms.append(request.arm(name, lineup[:size], size, None, **held))
    for points in HEAD_STARTS if "points" in parts else ():
        arms.append(request.arm(f"head start {points}", lineup, players, role="points", points=points, card=instead))
    for part in (part for part in SPLITS if part in parts):
        for setting, its_lineup, size, change in _settings(request, part, lineup, players):
            with contextlib.suppress(InputError):
                rules = resolve_rules(game, change, request.rules)
                own = {
                    "role": part,
                    "facets": {"players" if part == "size" else part: setting},
                    "tracking": part == "stacking",
                }
                arms.append(request.arm(f"{part} {setting}", its_lineup, size, rules, counts_cards=True, **own))
    return arms


def _of_role(batch: Sequence[Rows], role: str) -> dict[int, Rows]:
    return {number: rows for number, rows in enumerate(batch) if rows.arm.role == role}


def _timing_sums(batch: Sequence[Rows]) -> Sums:
    sums = {}
    for size, group in itertools.groupby(_of_role(batch, HOLD).values(), lambda rows: rows.arm.players):
        held = list(group)
        won = [rows.first_payoff().astype(np.int8) for rows in held]
        sums[f"held {size}"] = moments(*won)
        # The first hold and the last play alike until the first ends, so its meal is no effect of either.
        if len(held) > 2:
            meal, gain = held[1][SERVED_ON], won[-1] - won[1]
            small, large = (meal != NOT_SERVED) & (meal < LARGE_MEAL), meal >= LARGE_MEAL
            sums[f"meal {size}"] = moments(gain * small, small, gain * large, large)
    return sums


def _stacking_sums(plan: Plan, first: Rows, second: Rows) -> Sums:
    """Two games that part say nothing of a rule, so the first's own meals are scored again by the second's."""
    assert plan.game.star
    scores = plan.game.star.scored_again(first.by_seat, first.arm.rules, second.arm.rules)
    before, after = first.scores_by_side(), scores.reshape(-1, first.arm.sides, len(first)).sum(axis=0)
    sums = {"scored again": moments(((before == before.max(axis=0)) != (after == after.max(axis=0))).any(axis=0))}
    for metric in metrics.balance(plan.game, first.arm):
        if metric.key in SCORECARD:
            sums[f"stacking {metric.key}"] = moments(*metric.columns(second), *metric.columns(first))
    return sums


def detail_sums(plan: Plan, batch: Sequence[Rows], card: str, baselines: Sequence[str], has_pairs: bool) -> Sums:
    """`baselines` are those of a card's effect and of its worth."""
    sums, star = _timing_sums(batch), plan.game.star
    for dealt in _of_role(batch, DEALT).values():
        is_entrant = dealt.by_seat("strategy") == 0
        for fate in star.fates if star and star.key == card else ():
            sums[fate] = moments(((dealt.by_seat(fate) > 0) & is_entrant).any(axis=0))
        for number, rows in _of_role(batch, "points").items():
            sums[str(number)] = moments(rows.first_payoff(), dealt.first_payoff())
    for number, rows in enumerate(batch):
        if rows.arm.role in SPLITS:
            own = Hands(plan.game, rows)
            sums[str(number)] = moments(*(column for each in (card, *baselines) for column in own.first(each)))
    if len(stackings := _of_role(batch, "stacking")) == 2:
        sums |= _stacking_sums(plan, *stackings.values())
    if has_pairs:
        own = Hands(plan.game, batch[0])
        alone = {each: own.first(each) for each in (*own.cards, ANY_CARD)}
        for other in (other for other in own.cards if other != card):
            sums[f"pair {other}"] = moments(*own.first_two(card, other), *alone[card], *alone[other], *alone[ANY_CARD])
    return sums


def _when(pile: int) -> str:
    return "at once" if pile == AT_ONCE else f"with {pile} cards left" if pile else "once the pile is empty"


def _best_time(level: Level, size: int, piles: Sequence[int], gains: Mapping[int, Judgement]) -> str:
    """A best time is named only if it clearly beats every other."""
    won = level.moments(f"held {size}", level.plan.arms[0])
    best = max(range(len(piles)), key=won.means.__getitem__)
    rivals = [
        pile for place, pile in enumerate(piles) if place == best or not share_difference(won.only(best, place)).low > 0
    ]
    mattering = [pile for pile, each in gains.items() if each.matters]
    if all(each.finding == verdicts.TOO_SMALL for each in gains.values()):
        return "it hardly matters when it is served."
    if not mattering:
        still_open = [each for each in gains.values() if each.finding != verdicts.TOO_SMALL]
        return f"no time to serve it is shown to matter, but {verdicts.why_open(still_open)} to be sure."
    if AT_ONCE in rivals:
        worst = min(mattering, key=lambda pile: gains[pile].change.value)
        advice = "serve it at once" if len(rivals) == 1 else "nothing beats serving it at once"
        return (
            f"{advice}: serving it {_when(worst)} costs "
            f"{shown(gains[worst].change.scaled(-1), signed=True)[1:]} points."
        )
    gain = f"{shown(gains[piles[best]].change, signed=True)[1:]} points"
    if len(rivals) == 1:
        return f"it is best served {_when(piles[best])}, which gains {gain}."
    return (
        f"holding it gains up to {gain}. "
        f"The games cannot choose between serving it {listed(list(map(_when, rivals)), 'or')}."
    )


def _meal_matters(levels: Sequence[Level]) -> tuple[Table, str]:
    rows, findings = [], {}
    for level in levels:
        sizes = [
            size
            for size in dict.fromkeys(arm.players for arm in level.arms(HOLD).values())
            if f"meal {size}" in level.sums
        ]
        for size in sizes:
            sums = level.moments(f"meal {size}", level.plan.arms[0])
            small, large = (estimates.smooth(sums.only(*pair), estimates.ratio_of, 2) for pair in ((0, 1), (2, 3)))
            gap = estimates.apart(large, small)
            claim = Claim(gap, excuse=verdicts.excuse_of(level.plan.arms[0]))
            findings[among(level.name) + (f" at a table of {size}" if len(sizes) > 1 else "")] = found = judged(
                {0: claim}, level.games
            )[0]
            rows.append((level.name, size, small, large, gap, found.finding))
    columns = [LEVEL, Column("players", "Players"), Column("small", f"Under {LARGE_MEAL} points", signed=True)]
    columns += [
        Column("large", f"{LARGE_MEAL} or more", signed=True),
        Column("delta", "Difference", signed=True),
        Column("finding", "Finding"),
    ]
    table = tabulate(
        "meal", "What holding it to the end gains, by one's meal at the first size of pile (points)", columns, rows
    )
    told = [f"{'more' if each.change.value > 0 else 'less'}{whom}" for whom, each in findings.items() if each.matters]
    if told:
        return table, f"With a meal of {LARGE_MEAL} points or more, holding it on gains {listed_briefly(told)}."
    is_settled = all(each.finding == verdicts.TOO_SMALL for each in findings.values())
    return (
        table,
        f"The size of one's meal {'does not change that' if is_settled else 'is not shown to change that'}."
        if rows
        else "",
    )


def timing(levels: Sequence[Level]) -> tuple[Detail, list[list[str]]]:
    """Also gives the rows for the answer's table, with a cell for each level."""
    rows, sentences, series = [], [], dict[str, dict[int, Estimate]]()
    judgements: dict[str, dict[tuple[int, int], Judgement]] = {}
    sizes = list(dict.fromkeys(arm.players for arm in levels[0].arms(HOLD).values()))
    for level, size in itertools.product(levels, sizes):
        arms = [arm for arm in level.arms(HOLD).values() if arm.players == size]
        piles, won = [arm.hold_until or 0 for arm in arms], level.moments(f"held {size}", arms[0])
        excuse = verdicts.excuse_of(arms[0])
        changes = {pile: share_difference(won.only(place, 0)) for place, pile in enumerate(piles) if place}
        gains = judged({pile: Claim(change, excuse=excuse) for pile, change in changes.items()}, level.games)
        judgements.setdefault(level.name, {}).update({(size, pile): each for pile, each in gains.items()})
        where = f"at a table of {size}" if len(sizes) > 1 else ""
        sentences += [] if excuse else [opening(level, where) + _best_time(level, size, piles, gains)]
        series[" ".join(filter(None, [players_at(level.name), where]))] = {
            pile: each.change for pile, each in gains.items()
        }
        rows += [(level.name, size, pile, share(won, place)) for place, pile in enumerate(piles)]
    by_claim = verdicts.by_claim(judgements)
    columns = [
        LEVEL,
        Column("players", "Players"),
        Column("moment", "Served"),
        Column("pile"),
        Column("win_rate", "Win rate", ""),
    ]
    table = tabulate(
        "when",
        "When to serve it, if it is dealt",
        [*columns, Column("delta", "Beside at once (points)", signed=True), *verdicts.COLUMNS],
        [
            (
                name,
                size,
                _when(pile),
                None if pile == AT_ONCE else pile,
                rate,
                found[name].change if found else estimates.NO_CHANGE,
                *verdicts.verdict_cells(found, name),
            )
            for name, size, pile, rate in rows
            for found in [by_claim.get((size, pile))]
        ],
    )
    held = [pile for pile in HOLDS if any(pile in each for each in series.values())]
    lines = {name: [each.get(pile, MISSING) for pile in held] for name, each in series.items()}
    panel = Lines(
        "Holding it, beside serving it at once",
        "Cards left when it is served",
        POINTS_AXIS,
        list(map(str, held)),
        lines,
        reference=0,
    )
    meal_table, meal = _meal_matters(levels)
    brief = [
        [
            f"Served {_when(pile)}" + (f", table of {size}" if len(sizes) > 1 else ""),
            *(each.marked() for each in found.values()),
        ]
        for (size, pile), found in by_claim.items()
        if len(sizes) == 1 or pile == 0
    ]
    return Detail([table, meal_table], [panel], [" ".join([*sentences, meal]).strip()] if sentences else []), brief


def fates(levels: Sequence[Level], title: str) -> Iterator[Detail]:
    star = levels[0].game.star
    words = {fate: text for fate, text in (star.fates if star else {}).items() if fate in levels[0].sums}
    rows = [
        (level.name, Cell(fate, text), share(level.moments(fate, level.plan.arms[0])))
        for level in levels
        for fate, text in words.items()
    ]
    if rows:
        columns = [LEVEL, Column("fate", "Fate"), Column("share", "Games", "")]
        yield Detail(
            [tabulate("fates", f"What befalls a {title} that is dealt (a game can count twice)", columns, rows)]
        )


def _stacking(levels: Sequence[Level]) -> Detail:
    rows, sentences = list[tuple[Any, ...]](), []
    for level in levels:
        first, second = level.arms("stacking").values()
        measured = [each for each in metrics.balance(level.game, first) if f"stacking {each.key}" in level.sums]
        claims = {}
        for metric in measured:
            sums = level.moments(f"stacking {metric.key}", first)
            smallest = verdicts.smallest_change(metric, first, metric.estimate(sums).value)
            claims[metric] = Claim(metric.difference(sums), smallest, excuse=verdicts.excuse_of(first, second))
        found, changed = judged(claims, level.games), share(level.moments("scored again", first))
        rescoring = Cell("top_scorers", "Other top scorers, if scored again")
        rows.append((level.name, rescoring, Cell(changed, plus_minus(changed)), None))
        rows += [
            (level.name, Cell(metric.key, metric.title), Cell(each.change, each.marked(metric.percent)), each.finding)
            for metric, each in found.items()
        ]
        told = [
            f"{metric.title.lower()} by {shown(each.change, metric.percent, True)}"
            for metric, each in found.items()
            if each.matters
        ]
        sentences.append(
            f"{opening(level)}scoring the same meals with {second.facets['stacking']} "
            f"changes the top scorers in {as_percent(changed.value)} of games. "
            + (
                f"Playing by it changes {listed(told)}."
                if told
                else "No measure of the game is shown to change by enough to matter."
            )
        )
    columns = [LEVEL, Column("metric", "Measure"), Column("delta", "Change"), Column("finding")]
    title = f"With {second.facets['stacking']} in place of {first.facets['stacking']}"
    return Detail([tabulate("stacking_changes", title, columns, rows)], [], sentences)


def splits(levels: Sequence[Level]) -> Iterator[Detail]:
    for part, words in SPLITS.items():
        own = [level for level in levels if level.arms(part)]
        rows, series, sentences = [], {}, []
        for level in own:
            arms = level.arms(part)
            settings = [next(iter(arm.facets.values())) for arm in arms.values()]
            names = [f"{each} players" if part == "size" else each for each in settings]
            sums = [level.moments(str(number), arm) for number, arm in arms.items()]
            worths = dict(zip(names, (hands.lead(each, 0, 2) for each in sums)))
            shown_level = "" if part == "strategy" else level.name
            rows += [
                (shown_level, Cell(*pair), worths[pair[1]], hands.lead(each))
                for pair, each in zip(zip(settings, names), sums)
            ]
            series[players_at(level.name) if shown_level else ""] = list(worths.values())
            least, most = (
                (f"{shown(worths[each[0]], signed=True)} ({listed_briefly(each)})" for each in extremes(worths) if each)
                if all(each is not MISSING for each in worths.values())
                else ("", "")
            )
            if least and part != "stacking":
                sentences.append(
                    f"By {words}{among(shown_level)}, its worth when dealt "
                    + (f"is {least}." if least == most else f"runs from {least} to {most}.")
                )
        if rows:
            columns = [
                LEVEL,
                Column("players" if part == "size" else part, words.capitalize()),
                Column("worth", "Worth when dealt (points)", signed=True),
                Column("effect", prefix=""),
            ]
            yield Detail(
                [tabulate(part, "", columns, rows)],
                [Dots(f"Dealt, by {words}", POINTS_AXIS, names, series, reference=0)],
                sentences,
            )
    if "scored again" in levels[0].sums:
        yield _stacking(levels)


def _crossing(curve: Mapping[int, float], beyond: float) -> float:
    points = sorted(curve)
    for left, right in zip(points, points[1:]):
        if curve[left] < 0 <= curve[right]:
            return left + (right - left) * curve[left] / (curve[left] - curve[right])
    return beyond


def worth_in_points(surplus: Mapping[int, Estimate]) -> Estimate:
    """The head start at which its surplus over the card is zero. The interval holds those not ruled out."""
    return Estimate(
        _crossing({points: each.value for points, each in surplus.items()}, math.nan),
        _crossing({points: each.high for points, each in surplus.items()}, -math.inf),
        _crossing({points: each.low for points, each in surplus.items()}, math.inf),
    )


def points(levels: Sequence[Level], card: Cell) -> Iterator[Detail]:
    rows, panels, sentences = [], [], []
    for level in (level for level in levels if level.arms("points")):
        paired = {arm.points: level.moments(str(number), arm) for number, arm in level.arms("points").items()}
        surpluses = {head_start: share_difference(each) for head_start, each in paired.items()}
        worth = worth_in_points(surpluses)
        worth = worth if math.isfinite(worth.half_width) else worth._replace(value=math.nan)
        text = f"it is worth as much as a head start of {plus_minus(worth, percent=False)} points."
        if all(each.low > 0 for each in surpluses.values()) or all(each.high < 0 for each in surpluses.values()):
            text = f"no head start from {min(paired)} to {max(paired)} points matches its effect."
        elif math.isnan(worth.value):
            text = "the games are too few to say what head start it is worth."
        near = [each for each in paired if not abs(each - worth.value) > max(6, abs(worth.value))]
        series = {
            "with a head start": [share(paired[each]) for each in near],
            "dealt the card": [share(paired[each], 1) for each in near],
        }
        rows.append((level.name, card, worth))
        panels.append(Lines(f"Worth in points{among(level.name)}", "Head start (points)", "Win rate", near, series))
        sentences.append(opening(level) + text)
    if rows:
        columns = [LEVEL, Column("card", "Card"), Column("points", "Worth as a head start", "", percent=False)]
        yield Detail([tabulate("points", "", columns, rows)], panels, sentences)


def pairs(levels: Sequence[Level], card: str) -> Detail:
    game, rules = levels[0].game, levels[0].plan.arms[0].rules
    titles, others = game.card_titles(rules), [other for other in in_deck(game, rules) if other != card]
    # Each card counts for a little more when two are taken from a finite deck than when one is.
    size = sum(game.dealt_copies(rules).values())
    each, found, sentences = (size - 1) / max(size - 2, 1), {}, []
    for level in levels:
        arm = level.plan.arms[0]
        gains = {
            other: hands.contrast(level.moments(f"pair {other}", arm), (1, -each, -each, 2 * each - 1))
            for other in others
        }
        order = sorted(others, key=lambda other: math.inf if math.isnan(gains[other].value) else -gains[other].value)
        found[level.name] = judged(
            {other: Claim(gains[other], excuse=verdicts.excuse_of(arm)) for other in order},
            level.games,
        )
        told = sorted(
            (other for other in order if found[level.name][other].matters), key=lambda other: -abs(gains[other].value)
        )
        changes = [f"{shown(gains[other], signed=True)} points with {titles[other]}" for other in told[:PAIRS_TOLD]]
        text = (
            f"holding it gains {listed(changes)}, beyond their separate worth."
            if told
            else "no other card in the opening hand is shown to change its worth."
        )
        sentences.append(opening(level) + text)
    by_other = verdicts.by_claim(found)
    columns = [
        LEVEL,
        Column("card"),
        Column("other", "With"),
        Column("gain", "Gain (points)", "", signed=True),
        Column("significant"),
        *verdicts.COLUMNS,
    ]
    rows = [
        (
            name,
            card,
            Cell(other, titles[other]),
            one.change,
            one.significant,
            *verdicts.verdict_cells(by_other[other], name),
        )
        for name, own in found.items()
        for other, one in own.items()
    ]
    series = {players_at(level.name): [by_other[other][level.name].change for other in by_other] for level in levels}
    panel = Dots(
        "In one hand with",
        "Gain beyond their separate worth (percentage points)",
        [titles[other] for other in by_other],
        series,
        reference=0,
    )
    return Detail(
        [tabulate("pairs", "What it gains from another card in the opening hand", columns, rows)], [panel], sentences
    )
