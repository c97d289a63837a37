"""`run`: who wins, by strategy and by seat, and what the games were like."""

import functools
import itertools
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np

from tacosim.engine.game import UNSCORED
from tacosim.games import GameName
from tacosim.options import Adapting, StrategySpecs
from tacosim.render.findings import (
    Cell,
    Chart,
    Column,
    Dots,
    Findings,
    Lines,
    Panel,
    Table,
    as_percent,
    listed_briefly,
    plus_minus,
    shown,
    tabulate,
)
from tacosim.runs.plan import Plan
from tacosim.runs.request import typed
from tacosim.runs.rows import Rows, Sums, moments
from tacosim.stats import metrics
from tacosim.stats.estimates import MISSING, Estimate, Moments, clustered_share, extremes, seat_gap, share
from tacosim.stats.metrics import counted, histogram, percentiles, terms
from tacosim.studies.driver import Result, carry_out, plan_of
from tacosim.studies.study import STRATEGY, Level, Study, payoff_column
from tacosim.text import listed
from tacosim.training.jobs import TeachingRequest

TRACKED_GAMES = 10_000  # noting who leads slows a game, and so many settle the curve to about a point
SCORES_DRAWN = 25
SPREAD = (10, 50, 90)


def _labels(rows: Rows) -> list[str]:
    return list(dict.fromkeys(entrant.label for entrant in rows.arm.lineup))


def _seat_wins(sums: Sums) -> list[int]:
    """The moments of each seat's wins. One seat wins at most, so the counts give every product."""
    return [sums["turns"][0], *sums["seat_wins"], *np.diag(sums["seat_wins"]).ravel().tolist()]


def _wins_of(entrants: list[bool], sums: Sums) -> list[int]:
    """The moments of whether one of these entrants won."""
    wins = sum(itertools.compress(sums["entrant_wins"], entrants))
    return [sums["turns"][0], wins, wins]


def _seat_payoffs(level: Level) -> Moments:
    return level.sums.moments("seat scores") if level.sums.has_stakes else level.sums.derived(_seat_wins)


def _by_strategy(level: Level) -> tuple[Table, dict[str, Estimate]]:
    arm, sums, rows, rates = level.plan.arms[0], level.sums, [], {}
    for label, seats in Counter(entrant.label for entrant in arm.lineup).items():
        if f"seats of {label}" in sums:
            won, seats = sums.moments(f"seats of {label}"), seats * arm.players // arm.places
            rates[label] = clustered_share(won)
        else:
            won = sums.derived(functools.partial(_wins_of, [entrant.label == label for entrant in arm.lineup]))
            rates[label] = share(won).scaled(1 / seats)
        counts = (None, None) if sums.has_stakes else (won.totals[0], level.games - sum(sums["seat_wins"]))
        rows.append((label, seats, level.games, counts[0], rates[label], counts[1]))
    columns = [
        STRATEGY,
        Column("seats", "Seats"),
        Column("games"),
        Column("wins", "Wins", is_optional=True),
        payoff_column(arm),
        Column("unfinished", is_optional=True),
    ]
    return tabulate("strategies", f"{terms(arm).title} for each seat held", columns, rows), rates


def _scores(level: Level, labels: Sequence[str]) -> Table:
    rows = []
    for label in labels:
        if counts := counted(level.sums, f"score of {label}"):
            mean = level.sums[f"total score of {label}"][0] / sum(counts.values())
            rows.append((label, Cell(mean, f"{mean:z,.1f}"), *percentiles(counts, *SPREAD)))
    columns = [
        STRATEGY,
        Column("mean", "Mean"),
        *(Column(f"p{each}", f"{each}%") for each in SPREAD),
    ]
    return tabulate("scores", "Final scores, and those that so many games do not pass", columns, rows)


def _score_curves(counts: Mapping[str, Mapping[int, int]]) -> list[Panel]:
    """How often each strategy reaches each score, over the range in which most scores lie."""
    ends = [end for each in counts.values() for end in percentiles(each, 2, 95)]
    if len(set(ends)) < 2:
        return []
    scores = sorted({round(each) for each in np.linspace(min(ends), max(ends), SCORES_DRAWN)})
    series = {
        label: [Estimate(sum(n for own, n in each.items() if own >= score) / sum(each.values())) for score in scores]
        for label, each in counts.items()
    }
    return [Lines("Final scores", "Score", "Seats with at least this score", scores, series, y_range=(0, 1))]


def _summary(level: Level) -> Table:
    rows = []
    for metric in metrics.basics(level.game, level.plan.arms[0]):
        found = metric.estimate(level.sums.moments(metric.key)) if metric.key in level.sums else None
        if found and (found.value or metric not in (metrics.UNFINISHED, metrics.NO_WINNER)):
            rows.append((Cell(metric.key, metric.title), Cell(found, plus_minus(found, metric.percent))))
    return tabulate(
        "summary", "An average game", [Column("metric", "Figure"), Column("value", "Value", prefix="")], rows
    )


def _breakdown(level: Level) -> tuple[list[Table], list[Panel]]:
    title, rows = level.game.breakdown_title, []
    for part in level.game.breakdowns(level.plan.arms[0].rules):
        if part.hits in level.sums and (found := level.sums.moments(part.hits)).totals[1]:
            rows.append((part.place, part.what, found.totals[1], clustered_share(found)))
    if not rows:
        return [], []
    columns = [
        Column("place", "Where"),
        Column("who", "Who"),
        Column("cases", "Cases"),
        Column("share", "Share", prefix=""),
    ]
    rates, places = {row[:2]: row[3] for row in rows}, list(dict.fromkeys(row[0] for row in rows))
    series = {who: [rates.get((place, who), MISSING) for place in places] for _, who in rates}
    return [tabulate("breakdown", title, columns, rows)], [Dots(title, "Share of cases", places, series, reference=0.5)]


def leads_panel(title: str, curves: Mapping[str, Mapping[float, Estimate]]) -> Lines:
    stages = sorted({progress for curve in curves.values() for progress in curve})
    series = {name: [curve.get(progress, MISSING) for progress in stages] for name, curve in curves.items()}
    return Lines(
        title,
        "Percent of the game gone",
        "The leader goes on to win",
        [round(100 * each) for each in stages],
        series,
        y_range=(0, 1),
    )


LEADS = (Column("progress", "Share of the game gone"), Column("leader_wins", "The leader wins", prefix=""))


def _who_wins(level: Level, rates: Mapping[str, Estimate], seats: Sequence[Estimate]) -> str:
    arm, only = level.plan.arms[0], next(iter(rates))
    unit, side = terms(arm).unit or " of games", "seat" if arm.sides == arm.players else "team"
    if arm.sides == 1:
        who = f"Alone, {only}" if arm.players == 1 else f"With {listed(list(rates))} playing, the table"
        return f"{who} wins {plus_minus(seats[0])}{unit}."
    draws = 1 - sum(level.sums["seat_wins"]) / level.games if level.game.can_be_lost_by_all else 0
    even = sum(each.value for each in seats) / arm.sides if arm.aim.has_stakes else (1 - draws) / arm.sides
    par = f"par is {even:z.3g}" if arm.aim.has_stakes else f"par is {even:.1%}".replace(".0%", "%")
    par += f", since {as_percent(draws)} are draws" if draws and not arm.aim.has_stakes else ""
    if len(rates) == 1:
        if seat_gap(_seat_payoffs(level).only(*range(arm.sides)), arm.sides).low == 0:
            return f"With {only} in every seat, no {side} can be told from another; {par}."
        _, best = extremes(dict(enumerate(seats)))
        leaders = f"{side} {best[0]} wins" if len(best) == 1 else f"{side}s {listed_briefly(best, len(best))} win"
        return f"With {only} in every seat, {leaders} most: {shown(seats[best[0]])}{terms(arm).unit}, where {par}."
    first, second = sorted(rates, key=lambda label: -rates[label].value)[:2]
    if rates[first].low <= rates[second].high:
        figures = f"{plus_minus(rates[first])} and {plus_minus(rates[second])}{terms(arm).unit}"
        return f"{first} and {second} are too close to call: {figures}."
    return f"{first} wins most: {shown(rates[first])}{unit}, where {par}."


def _course(lengths: Mapping[int, int], leads: Mapping[float, Estimate]) -> list[str]:
    if not lengths:
        return []
    short, usual, long = percentiles(lengths, *SPREAD)
    spread = f", and four in five last {short:,} to {long:,}" if short < long else ""
    sentences = [f"A usual game lasts {usual:,} {'turn' if usual == 1 else 'turns'}{spread}."]
    if {0.5, 0.9} <= leads.keys() and leads[0.5].half_width < 0.1:
        half, late = as_percent(leads[0.5].value), as_percent(leads[0.9].value)
        sentences.append(f"The leader at half-time goes on to win {half} of games, and with a tenth left, {late}.")
    return sentences


@dataclass(frozen=True)
class Run(Study):
    name = "run"

    def tally(self, plan: Plan, batch: list[Rows]) -> Sums:
        (rows,) = batch
        arm, labels, seating, scores = rows.arm, _labels(rows), rows.by_seat("strategy"), rows.by_seat("score")
        sums = {
            "entrant_wins": np.bincount(rows.winning_entrant() + 1, minlength=arm.players + 1)[1:].tolist(),
            "seat_wins": np.bincount(rows["winner_seat"] + 1, minlength=arm.players + 1)[1:].tolist(),
        }
        is_shared = arm.sides < arm.players or arm.aim.has_stakes  # several seats have a payoff at once
        for label in labels:
            held = rows.is_labelled(seating, label) if len(labels) > 1 or is_shared else None
            own = scores.ravel() if held is None else np.compress(held.ravel(), scores)
            if arm.aim.scoring != UNSCORED:
                sums |= histogram(f"score of {label}", own) | {f"total score of {label}": [int(own.sum())]}
            if held is not None and is_shared:
                sums[f"seats of {label}"] = moments((held * rows.payoffs()).sum(axis=0), held.sum(axis=0))
        if arm.aim.has_stakes:
            sums["seat scores"] = moments(*rows.payoffs())
        for metric in metrics.basics(plan.game, arm):
            sums[metric.key] = moments(*metric.columns(rows))
        # Among unequal players, the shares within games would tell who is stronger, and not what the rules do.
        for part in plan.game.breakdowns(arm.rules) if len(labels) == 1 else ():
            sums[part.hits] = moments(rows[part.hits], rows[part.chances])
        return (
            sums
            | histogram("length", rows["turns"])
            | (metrics.lead_sums(rows) if arm.tracked_games and metrics.has_leader(arm) else {})
        )

    def findings(self, levels: Sequence[Level]) -> Findings:
        (level,) = levels
        arm, sums = level.plan.arms[0], level.sums
        by_strategy, rates = _by_strategy(level)
        seats, title = [share(_seat_payoffs(level), seat % arm.sides) for seat in range(arm.players)], terms(arm).title
        by_seat = tabulate(
            "seats", f"{title} by seat (0 plays first)", [Column("seat", "Seat"), payoff_column(arm)], enumerate(seats)
        )
        winner = _who_wins(level, rates, seats[: arm.sides])
        scores, lengths, leads = _scores(level, list(rates)), counted(sums, "length"), metrics.leader_wins(sums)
        more_tables, more_panels = _breakdown(level)
        tables = [by_strategy, by_seat, _summary(level), *more_tables, scores]
        score_counts = {label: each for label in rates if (each := counted(sums, f"score of {label}"))}
        each_score = [(label, *pair) for label, each in score_counts.items() for pair in each.items()]
        tables.append(tabulate("score_counts", "", [Column("strategy"), Column("score"), Column("seats")], each_score))
        tables.append(tabulate("lengths", "", [Column("turns"), Column("games")], lengths.items()))
        tables.append(
            tabulate(
                "leads", "How safe a lead is", LEADS, [(Cell(at, f"{at:.0%}"), each) for at, each in leads.items()]
            )
        )
        names = [
            f"seat {seat}" + (f" (team {seat % arm.sides})" if arm.sides < arm.players else "")
            for seat in range(arm.players)
        ]
        panels: list[Panel] = [Dots("By seat", title, names, {"": seats}, reference=arm.par), *more_panels]
        brief = by_seat
        if arm.sides == 1:
            panels, brief = [Dots("The table", title, [listed(list(rates))], {"": seats[:1]})], tables[2]
        elif len(rates) > 1:
            axis = f"{title} for each seat held"
            panels.insert(0, Dots("By strategy", axis, list(rates), {"": list(rates.values())}, reference=arm.par))
            brief = by_strategy
            if scores.cells and any(row["p10"] or row["p90"] for row in scores.rows):
                cells = [
                    [*own[:2], own[-1], median, f"{low} to {high}"]
                    for own, (_, _, low, median, high) in zip(by_strategy.cells, scores.cells)
                ]
                rate = title if arm.aim.has_stakes else "Win rate a seat"
                brief = Table("", "", ("Strategy", "Seats", rate, "Median score", "Four scores in five"), cells)
        panels += _score_curves(score_counts)
        panels += [leads_panel("How safe is a lead?", {"": leads})] if leads else []
        if not sum(sums["seat_wins"]) and not level.game.can_be_lost_by_all:
            winner = "Nobody won a game."
        return Findings(
            "who wins",
            [winner, *_course(lengths, leads)],
            tables,
            Chart(winner, panels, 2 if len(panels) > 3 else 1),
            [brief],
            notes=[f"The leads are from the first {TRACKED_GAMES:,} games."]
            if leads and level.games > TRACKED_GAMES
            else [],
            headline=list(rates.values()) if len(rates) > 1 else seats,
        )


def run(game: GameName, strategies: StrategySpecs = None, *more: StrategySpecs, **options: Unpack[Adapting]) -> Result:
    """Win rates by strategy and by seat; by default, of `master` against `casual`."""
    request = TeachingRequest(game, options, Adapting)
    has_rival = bool(request.named(strategies, *more)) or request.sides(request.rules, request.table_size([])) > 1
    lineup = request.strategies(strategies, *more, beside=["casual"] if has_rival else [])
    arm = request.arm("run", lineup, request.table_size(lineup), tracked_games=TRACKED_GAMES)
    return carry_out(request, replace(plan_of(request, Run(), [arm], *typed(lineup)), names_arms=False))
