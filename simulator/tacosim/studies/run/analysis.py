"""What `run` makes of its games: win rates by strategy and by seat, and an average game."""

import functools
import itertools
from collections import Counter

import numpy as np

from tacosim.render.findings import INTERVAL, Chart, Dots, Findings, Panel, Table, in_words, listed_briefly, shown
from tacosim.runs.plans.plan import Plan
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.sums import Sums, moments
from tacosim.stats import metrics
from tacosim.stats.estimates import MISSING, Estimate, clustered_share, extremes, seat_gap, share
from tacosim.stats.tallies import Tallies


def tally(plan: Plan, batch: list[Rows]) -> Sums:
    (rows,) = batch
    sums = {
        "entrant_wins": np.bincount(rows.winning_entrant() + 1, minlength=rows.arm.players + 1)[1:].tolist(),
        "seat_wins": np.bincount(rows["winner_seat"] + 1, minlength=rows.arm.players + 1)[1:].tolist(),
    }
    if rows.arm.sides < rows.arm.players:
        seating, won = rows.by_seat("strategy"), rows.won_by_seat()
        for label in dict.fromkeys(entrant.label for entrant in rows.arm.lineup):
            held = rows.is_labelled(seating, label)
            sums[f"seats of {label}"] = moments((held & won).sum(axis=0), held.sum(axis=0))
    for metric in metrics.basics(plan.game, rows.arm.players):
        sums[metric.key] = moments(*metric.columns(rows))
    for part in plan.game.breakdowns(rows.arm.rules):
        sums[part.hits] = moments(rows[part.hits], rows[part.chances])
    return sums


def _seat_wins(sums: Sums) -> list[int]:
    """The moments of each seat's wins. One seat wins at most, so the counts give every product."""
    return [sums["turns"][0], *sums["seat_wins"], *np.diag(sums["seat_wins"]).ravel().tolist()]


def _wins_of(entrants: list[bool], sums: Sums) -> list[int]:
    """The moments of whether one of these entrants won."""
    wins = sum(itertools.compress(sums["entrant_wins"], entrants))
    return [sums["turns"][0], wins, wins]


def _by_strategy(plan: Plan, sums: Tallies, games: int) -> tuple[Table, dict[str, Estimate]]:
    arm, lineup = plan.arms[0], plan.arms[0].lineup
    table = Table("strategies", "Win rate for each seat held", ("Strategy", "Seats", "Wins", "Win rate", INTERVAL))
    rates = {}
    for label, seats in Counter(entrant.label for entrant in lineup).items():
        if arm.sides < arm.players:  # several seats win at once
            won, seats = sums.moments(f"seats of {label}"), seats * arm.players // arm.places
            rate = clustered_share(won)
        else:
            won = sums.derived(functools.partial(_wins_of, [entrant.label == label for entrant in lineup]))
            rate = share(won).scaled(1 / seats)
        wins, rates[label] = won.totals[0], rate
        row = {"strategy": label, "seats": seats, "games": games, "wins": wins, **rate.columns("win_rate")}
        table.add(row | {"unfinished": games - sum(sums["seat_wins"])}, label, seats, f"{wins:,}", *shown(rate))
    return table, rates


def _summary(plan: Plan, sums: Tallies) -> Table:
    table = Table("summary", "An average game", ("Figure", "Value", INTERVAL))
    for metric in metrics.basics(plan.game, plan.arms[0].players):
        if metric.key not in sums:
            continue  # stored before there was such a metric
        estimate = metric.estimate(sums.moments(metric.key))
        if metric not in (metrics.UNFINISHED, metrics.NO_WINNER) or estimate.value:
            table.add(
                {"metric": metric.key, **estimate.columns("value")}, metric.title, *shown(estimate, metric.percent)
            )
    return table


def _breakdown(plan: Plan, sums: Tallies) -> tuple[list[Table], list[Panel]]:
    title = plan.game.breakdown_title
    table = Table("breakdown", title, ("Where", "Who", "Cases", "Share", INTERVAL), text_columns=2)
    found = {}
    for part in plan.game.breakdowns(plan.arms[0].rules):
        if part.hits in sums and (cases := (counted := sums.moments(part.hits)).totals[1]):
            rate = found[part.place, part.what] = clustered_share(counted)
            row = {"place": part.place, "who": part.what, "cases": cases, **rate.columns("share")}
            table.add(row, part.place, part.what, f"{cases:,}", *shown(rate))
    if not found:
        return [], []
    places = list(dict.fromkeys(place for place, _ in found))
    series = {who: [found.get((place, who), MISSING) for place in places] for _, who in found}
    return [table], [Dots(title, "Share of cases", places, series, reference=0.5)]


def _verdict(rates: dict[str, Estimate], seats: list[Estimate], gap: Estimate, side: str) -> str:
    """`side` is the word for one of `seats`, which can be teams."""
    par = f"par is {1 / len(seats):.1%}".replace(".0%", "%")
    if len(seats) == 1:
        return f"Alone, {next(iter(rates))} wins {in_words(seats[0])} of its games."
    if len(rates) == 1:
        if gap.low == 0:
            return f"With {next(iter(rates))} in every seat, no {side} can be told from another; {par}."
        _, best = extremes(dict(enumerate(seats)))
        leaders = f"{side} {best[0]} wins" if len(best) == 1 else f"{side}s {listed_briefly(best, len(best))} win"
        return f"With {next(iter(rates))} in every seat, {leaders} most: {in_words(seats[best[0]])}; {par}."
    first, second = sorted(rates, key=lambda label: -rates[label].value)[:2]
    if rates[first].low <= rates[second].high:
        return f"{first} and {second} are too close to call: {in_words(rates[first])} and {in_words(rates[second])}."
    return f"{first} wins most: {in_words(rates[first])} of games for each seat held; {par}."


def findings(plan: Plan, sums: Tallies) -> Findings:
    players, sides, games = plan.arms[0].players, plan.arms[0].sides, sums["turns"][0]
    by_strategy, rates = _by_strategy(plan, sums, games)
    seat_moments = sums.derived(_seat_wins)
    seats = [share(seat_moments, seat % sides) for seat in range(players)]
    by_seat = Table("seats", "Win rate by seat (0 plays first)", ("Seat", "Win rate", INTERVAL))
    for seat, rate in enumerate(seats):
        by_seat.add({"seat": seat, **rate.columns("win_rate")}, seat, *shown(rate))
    sentences = [
        _verdict(
            rates,
            seats[:sides],
            seat_gap(seat_moments.only(*range(sides)), sides),
            "seat" if sides == players else "team",
        )
    ]
    if (unfinished := games - sum(sums["seat_wins"])) and not plan.game.can_be_lost_by_all:
        lost = f"{unfinished:,} of {games:,} games were unfinished, and nobody won them."
        sentences = [lost] if unfinished == games else [*sentences, lost]
    more_tables, more_panels = _breakdown(plan, sums)
    seat_names = [f"seat {seat}" + (f" (team {seat % sides})" if sides < players else "") for seat in range(players)]
    panels = [
        Dots(
            "By strategy", "Win rate for each seat held", list(rates), {"": list(rates.values())}, reference=1 / sides
        ),
        Dots("By seat", "Win rate", seat_names, {"": seats}, reference=1 / sides),
        *more_panels,
    ]
    tables = [by_strategy, by_seat, _summary(plan, sums), *more_tables]
    headline = list(rates.values()) if len(rates) > 1 else seats
    return Findings("win rates", tables, sentences, Chart("Who wins?", panels), headline)
