"""What `tournament` makes of its games: head-to-head shares, ratings, and whether the ranks can be trusted."""

import graphlib
import itertools
import math

import numpy as np

from tacosim.render.findings import INTERVAL, Chart, Dots, Findings, Heat, Table, in_words, shown
from tacosim.runs.plans.plan import Plan
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.sums import Sums, merged
from tacosim.stats.estimates import LEVEL, MISSING, Estimate, holm, two_sided_p, wilson
from tacosim.stats.ratings import Ratings
from tacosim.stats.tallies import Tallies
from tacosim.text import listed

SAME_RATING = 0.01  # closer than the fit itself is exact
LETTERS_ACROSS = 70


def tally(plan: Plan, batch: list[Rows]) -> Sums:
    """Count each entrant's wins, and then the unfinished games. A key has a hex digit for each entrant of a game."""
    labels = plan.details["entrants"]
    sums: Sums = {}
    for rows in batch:
        place = np.array([*(labels.index(entrant.label) for entrant in rows.arm.lineup), len(labels)])
        seated = np.sort(place[rows.entrants()], axis=0)
        tables, table_of = np.unique(16 ** np.arange(rows.arm.places) @ seated, return_inverse=True)
        wins = np.zeros((len(tables), len(labels) + 1), np.int64)
        np.add.at(wins, (table_of, place[rows.winning_entrant()]), 1)
        sums = merged(sums, {f"{table:0{rows.arm.places}x}": row for table, row in zip(tables, wins.tolist())})
    return sums


def _ties(labels: list[str], order: list[int], ratings: Ratings) -> str:
    pairs = list(itertools.combinations(order, 2))
    clear = dict(zip(pairs, holm([ratings.p_of_equal(a, b) for a, b in pairs])))
    unclear = [f"{labels[a]} from {labels[b]}" for a, b in itertools.pairwise(order) if not clear[a, b]]
    return f"These games cannot tell {listed(unclear)}." if unclear else "Every rank can be told from the next."


def _verdict(names: list[str], rated: list[Estimate], first_share: Estimate, is_clear: bool) -> str:
    if len(level := [name for name, each in zip(names, rated) if rated[0].value - each.value < SAME_RATING]) > 1:
        return f"{listed(level)} are tied for first place."
    if first_share is MISSING:
        return f"{names[0]} ranks first and {names[1]} second, though no game has decided between them."
    doubt = "" if is_clear else " That may be luck."
    return (
        f"{names[0]} ranks first, and takes {in_words(first_share)} of its games with {names[1]}, "
        f"which is second.{doubt}"
    )


def _cycle(labels: list[str], beats: np.ndarray) -> str:
    pairs = list(itertools.combinations(range(len(labels)), 2))
    p_values = [two_sided_p(beats[a, b] - beats[b, a], math.sqrt(beats[a, b] + beats[b, a])) for a, b in pairs]
    sorter = graphlib.TopologicalSorter[str]()
    for (a, b), clear in zip(pairs, holm(p_values)):
        if clear:
            winner, loser = (a, b) if beats[a, b] > beats[b, a] else (b, a)
            sorter.add(labels[loser], labels[winner])
    try:
        sorter.prepare()
    except graphlib.CycleError as cycle:
        return f"There is a rock-paper-scissors cycle, which ratings cannot show: {' beats '.join(cycle.args[1])}."
    return "No rock-paper-scissors cycle shows."


def _share(cell: Estimate, is_brief: bool) -> str:
    return f"{100 * cell.value:.0f}" if is_brief and cell.value >= 0 else shown(cell)[0]


def findings(plan: Plan, sums: Tallies) -> Findings:
    labels = list(plan.details["entrants"])
    tables = sorted(sums)
    seats = np.array([np.bincount([int(digit, 16) for digit in table], minlength=len(labels)) for table in tables])
    outcomes = np.array([sums[table] for table in tables])
    wins, games = outcomes[:, :-1], outcomes.sum(axis=1)
    beats = wins.T @ (seats > 0)
    ratings = Ratings(seats, wins)
    by_entrant = [ratings.rating(entrant) for entrant in range(len(labels))]
    order = sorted(range(len(labels)), key=lambda entrant: -by_entrant[entrant].value)
    names = [labels[entrant] for entrant in order]
    # Names that would crowd the matrix give way to their ranks.
    is_crowded = sum(map(len, names)) > LETTERS_ACROSS
    heads = [f"#{rank}" for rank in range(1, len(names) + 1)] if is_crowded else names
    full = [f"{head} {name}" for head, name in zip(heads, names)] if is_crowded else names
    ranking = Table("ratings", "Ratings (400 more is ten times the odds)", ("Strategy", "Wins", "Rating", INTERVAL))
    versus = Table("head_to_head", "The row's share of the games that it or the column won", ("", *heads))
    rated, grid = [], []
    for a, head, name in zip(order, heads, full):
        rated.append(by_entrant[a])
        row = {"strategy": labels[a], "games": int(games @ (seats[:, a] > 0)), "wins": int(wins[:, a].sum())}
        ranking.add(row | rated[-1].columns("rating"), name, f"{row['wins']:,}", *shown(rated[-1], False))
        grid.append([MISSING if a == b else wilson(int(beats[a, b]), int(beats[a, b] + beats[b, a])) for b in order])
        versus.cells.append([head, *("" if cell is MISSING else _share(cell, is_crowded) for cell in grid[-1])])
        versus.rows += [
            {"strategy": labels[a], "opponent": labels[b], **cell.columns("share")}
            for b, cell in zip(order, grid[-1])
            if cell is not MISSING
        ]
    sentences = [
        _verdict(names, rated, grid[0][1], ratings.p_of_equal(order[0], order[1]) <= LEVEL),
        _ties(labels, order, ratings),
        _cycle(labels, beats),
    ]
    loose = [label for label, is_anchor in zip(labels, ratings.anchors) if not is_anchor]
    notes = [f"Too one-sided to place well, and so left out of the mean that is 0: {listed(loose)}."] if loose else []
    if unfinished := int(outcomes[:, -1].sum()):
        fate = "had no winner" if plan.game.can_be_lost_by_all else "were unfinished"
        lost = f"{unfinished:,} games {fate}, and count for nobody."
        sentences = [*sentences, lost] if wins.any() else [lost]
    panels = (
        Dots("Ratings", "Rating (the mean is 0)", full, {"": rated}, percent=False, reference=0),
        Heat("Head to head", "Opponent", "Strategy", heads, full, grid, "Share of the pair's wins", centre=0.5),
    )
    headline = [cell for a, row_cells in enumerate(grid) for cell in row_cells[a + 1 :]]
    return Findings(
        "a tournament", [ranking, versus], sentences, Chart("Which strategy is strongest?", panels), headline, notes
    )
