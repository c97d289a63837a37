"""`tournament`: head-to-head shares, ratings, and whether the ranks can be trusted."""

import graphlib
import itertools
import math

import numpy as np

from tacosim.analysis.estimates import MISSING, Estimate, Z, holm, two_sided_p, wilson
from tacosim.analysis.findings import INTERVAL, Chart, Dots, Findings, Heat, Table, in_words, listed, shown
from tacosim.runs.plan import Plan
from tacosim.runs.rows import Rows
from tacosim.runs.sums import Sums, merged

ELO = 400 / math.log(10)
PRIOR_PRECISION = 0.01  # keeps the rating of a strategy that never wins or loses finite


def tally(plan: Plan, batch: list[Rows]) -> Sums:
    """For each set of entrants that met, as a hex digit for each seat, the wins of each and then the unfinished."""
    labels = plan.details["entrants"]
    sums: Sums = {}
    for rows in batch:
        place = np.array([*(labels.index(entrant.label) for entrant in rows.arm.lineup), len(labels)])
        seated = np.sort(place[rows.by_seat("strategy")], axis=0)
        tables, table_of = np.unique(16 ** np.arange(rows.arm.players) @ seated, return_inverse=True)
        wins = np.zeros((len(tables), len(labels) + 1), np.int64)
        np.add.at(wins, (table_of, place[rows.winning_entrant()]), 1)
        sums = merged(sums, {f"{table:0{rows.arm.players}x}": row for table, row in zip(tables, wins.tolist())})
    return sums


def fit_ratings(seats: np.ndarray, wins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Luce's model, in which a seat wins in proportion to exp(rating): the centred ratings and their covariance."""
    from scipy.optimize import minimize

    games, count = wins.sum(axis=1), seats.shape[1]

    def chances(ratings: np.ndarray) -> np.ndarray:
        strengths = seats * np.exp(ratings - ratings.max())
        return strengths / strengths.sum(axis=1, keepdims=True)

    def misfit(ratings: np.ndarray) -> tuple[float, np.ndarray]:
        chance = chances(ratings)
        value = PRIOR_PRECISION * ratings @ ratings / 2 - (wins * np.log(np.maximum(chance, 1e-300))).sum()
        return value, games @ chance - wins.sum(axis=0) + PRIOR_PRECISION * ratings

    def information(ratings: np.ndarray) -> np.ndarray:
        chance = chances(ratings)
        return np.diag(games @ chance + PRIOR_PRECISION) - (chance.T * games) @ chance

    ratings = minimize(misfit, np.zeros(count), jac=True, hess=information, method="trust-exact").x
    centring = np.eye(count) - 1 / count
    return centring @ ratings * ELO, centring @ np.linalg.inv(information(ratings)) @ centring * ELO**2


def _ties(labels: list[str], order: list[int], ratings: np.ndarray, covariance: np.ndarray) -> str:
    pairs = list(itertools.combinations(order, 2))
    errors = [math.sqrt(covariance[a, a] + covariance[b, b] - 2 * covariance[a, b]) for a, b in pairs]
    clear = dict(zip(pairs, holm([two_sided_p(ratings[a] - ratings[b], e) for (a, b), e in zip(pairs, errors)])))
    unclear = [f"{labels[a]} from {labels[b]}" for a, b in zip(order, order[1:]) if not clear[a, b]]
    return f"These games cannot tell {listed(unclear)}." if unclear else "Every rank can be told from the next."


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


def findings(plan: Plan, sums: Sums) -> Findings:
    labels = list(plan.details["entrants"])
    tables = sorted(sums)
    seats = np.array([np.bincount([int(digit, 16) for digit in table], minlength=len(labels)) for table in tables])
    outcomes = np.array([sums[table] for table in tables])
    wins, games = outcomes[:, :-1], outcomes.sum(axis=1)
    beats = wins.T @ (seats > 0)
    ratings, covariance = fit_ratings(seats, wins)
    order = sorted(range(len(labels)), key=lambda entrant: -ratings[entrant])
    names = [labels[entrant] for entrant in order]
    ranking = Table("ratings", "Ratings (400 more is ten times the odds)", ("Strategy", "Wins", "Rating", INTERVAL))
    versus = Table("head_to_head", "The row's share of the games that it or the column won", ("", *names))
    rated, grid = [], []
    for a in order:
        rating, reach = float(ratings[a]), Z * math.sqrt(covariance[a, a])
        rated.append(Estimate(rating, rating - reach, rating + reach))
        row = {"strategy": labels[a], "games": int(games @ (seats[:, a] > 0)), "wins": int(wins[:, a].sum())}
        ranking.add(row | rated[-1].columns("rating"), labels[a], f"{row['wins']:,}", *shown(rated[-1], False))
        grid.append([MISSING if a == b else wilson(int(beats[a, b]), int(beats[a, b] + beats[b, a])) for b in order])
        versus.cells.append([labels[a], *("" if b == a else shown(cell)[0] for b, cell in zip(order, grid[-1]))])
        versus.rows += [
            {"strategy": labels[a], "opponent": labels[b], **cell.columns("share")}
            for b, cell in zip(order, grid[-1])
            if cell is not MISSING
        ]
    sentences = [
        f"{names[0]} ranks first, and takes {in_words(grid[0][1])} of its games with {names[1]}, which is second.",
        _ties(labels, order, ratings, covariance),
        _cycle(labels, beats),
    ]
    if grid[0][1] is MISSING:
        sentences[0] = f"{names[0]} ranks first and {names[1]} second, though no game has decided between them."
    if unfinished := int(outcomes[:, -1].sum()):
        lost = f"{unfinished:,} games were unfinished, and count for nobody."
        sentences = [*sentences, lost] if wins.any() else [lost]
    panels = (
        Dots("Ratings", "Rating (the mean is 0)", names, {"": rated}, percent=False, reference=0),
        Heat("Head to head", "Opponent", "Strategy", names, names, grid, "Share of the pair's wins", centre=0.5),
    )
    headline = [cell for a, row_cells in enumerate(grid) for cell in row_cells[a + 1 :]]
    return Findings("a tournament", [ranking, versus], sentences, Chart(sentences[0], panels), headline)
