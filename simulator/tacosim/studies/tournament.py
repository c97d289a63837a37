"""`tournament`: head-to-head shares and ratings, or each entrant alone against one field."""

import graphlib
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Unpack

import numpy as np

from tacosim import limits
from tacosim.engine.game import Game
from tacosim.errors import InputError
from tacosim.games import GameName
from tacosim.houserules.settings import team_count
from tacosim.options import Options, StrategySpecs
from tacosim.render.findings import Cell, Chart, Column, Dots, Findings, Heat, plus_minus, shown, tabulate
from tacosim.runs.lineup import load_strategies, spec_list
from tacosim.runs.plan import SEED_STEP, Plan
from tacosim.runs.request import typed
from tacosim.runs.rows import Rows, Sums, merged, moments
from tacosim.stats.estimates import (
    LEVEL,
    MISSING,
    NO_CHANGE,
    Estimate,
    Ratings,
    clustered_share,
    holm,
    share,
    share_difference,
    stand_out,
    two_sided_p,
    wilson,
)
from tacosim.stats.metrics import terms
from tacosim.studies.driver import Result, carry_out, plan_of
from tacosim.studies.study import STRATEGY, Level, Study, payoff_column
from tacosim.text import is_or_are, listed
from tacosim.training.jobs import TeachingRequest

SAME_RATING = 0.01  # closer than the fit itself is exact


def built_ins(game: Game) -> list[str]:
    """Those that are ranked when the user names none."""
    return ["master", *game.roster, "casual", "random"]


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
        f"{names[0]} ranks first, and takes {shown(first_share)} of its games with {names[1]}, which is second.{doubt}"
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
    return ""


@dataclass(frozen=True)
class Tournament(Study):
    name = "tournament"
    entrants: tuple[str, ...]

    def tally(self, plan: Plan, batch: list[Rows]) -> Sums:
        """Count each entrant's wins, then the games with no winner. A key has a hex digit for each entrant."""
        labels, sums = self.entrants, Sums()
        for rows in batch:
            place = np.array([*(labels.index(entrant.label) for entrant in rows.arm.lineup), len(labels)])
            seated = np.sort(place[rows.entrants()], axis=0)
            tables, table_of = np.unique(16 ** np.arange(rows.arm.places) @ seated, return_inverse=True)
            wins = np.zeros((len(tables), len(labels) + 1), np.int64)
            np.add.at(wins, (table_of, place[rows.winning_entrant()]), 1)
            sums = merged(sums, {f"{table:0{rows.arm.places}x}": row for table, row in zip(tables, wins.tolist())})
        return sums

    def findings(self, levels: Sequence[Level]) -> Findings:
        labels, sums = list(self.entrants), levels[0].sums
        seats = np.array(
            [np.bincount([int(digit, 16) for digit in key], minlength=len(labels)) for key in sorted(sums)]
        )
        outcomes = np.array([sums[key] for key in sorted(sums)])
        wins, games = outcomes[:, :-1], outcomes.sum(axis=1)
        draws = outcomes[:, -1] * levels[0].game.can_be_lost_by_all
        points = wins + seats * (draws / seats.sum(axis=1))[:, None]  # a draw is shared among the seats
        beats, ratings = points.T @ (seats > 0), Ratings(seats, points)
        by_entrant = [ratings.rating(entrant) for entrant in range(len(labels))]
        order = sorted(range(len(labels)), key=lambda entrant: -by_entrant[entrant].value)
        names, rated = [labels[each] for each in order], [by_entrant[each] for each in order]
        grid = [
            [MISSING if a == b else wilson(float(beats[a, b]), float(beats[a, b] + beats[b, a])) for b in order]
            for a in order
        ]
        ranking = tabulate(
            "ratings",
            "",
            [
                STRATEGY,
                Column("games", "Games"),
                Column("wins", "Wins"),
                Column("draws", "Draws", is_optional=True),
                Column("rating", "Rating", "", percent=False),
            ],
            [
                (
                    labels[a],
                    int(games @ (seats[:, a] > 0)),
                    int(wins[:, a].sum()),
                    int(draws @ (seats[:, a] > 0)) if draws.any() else None,
                    by_entrant[a],
                )
                for a in order
            ],
        )
        versus = tabulate(
            "head_to_head",
            "The row's percent of the games that it or the column won" + ", with draws shared" * bool(draws.any()),
            [Column("strategy"), Column("opponent"), Column("share", prefix="")],
            [
                (name, rival, cell)
                for name, row in zip(names, grid)
                for rival, cell in zip(names, row)
                if cell is not MISSING
            ],
        )
        ranks = [f"#{rank}" for rank in range(1, len(names) + 1)]
        matrix = [
            [f"{rank} {name}", *("" if cell is MISSING else f"{100 * cell.value:.0f}" for cell in row)]
            for rank, name, row in zip(ranks, names, grid)
        ]
        first = _verdict(names, rated, grid[0][1], ratings.p_of_equal(order[0], order[1]) <= LEVEL)
        sentences = (
            [first, _ties(labels, order, ratings), _cycle(labels, beats)] if wins.any() else ["Nobody won a game."]
        )
        loose = [label for label, is_anchor in zip(labels, ratings.anchors) if not is_anchor]
        opponents = names if sum(map(len, names)) < 80 else ranks
        panels = (
            Dots("Ratings", "Rating (the mean is 0)", names, {"": rated}, percent=False, reference=0),
            Heat(
                "Head to head", "Opponent", "Strategy", opponents, names, grid, "Share of the pair's wins", centre=0.5
            ),
        )
        return Findings(
            "a tournament",
            list(filter(None, sentences)),
            [ranking, replace(versus, headers=["", *ranks], cells=matrix)],
            Chart(sentences[0], panels),
            method="400 more is ten times the odds.",
            notes=[f"Too one-sided to place well, and so left out of the mean that is 0: {listed(loose)}."]
            if loose
            else [],
            headline=[cell for place, row in enumerate(grid) for cell in row[place + 1 :]],
        )


@dataclass(frozen=True)
class Stakes(Study):
    """With stakes, the entrants are ranked by their points a game."""

    name = "tournament for stakes"
    entrants: tuple[str, ...]

    def tally(self, plan: Plan, batch: list[Rows]) -> Sums:
        """For each pair: the first's points and its places, in the games that have the second."""
        sums = Sums()
        for rows in batch:
            seated = {label: rows.is_labelled(rows.entrants(), label) for label in self.entrants}
            for (a, own), (b, other) in itertools.product(enumerate(seated.values()), repeat=2):
                held = own & other.any(axis=0)
                if held.any():
                    points = (held * rows.payoffs()[: rows.arm.places]).sum(axis=0)
                    sums = merged(sums, {f"{a} {b}": moments(points, held.sum(axis=0))})
        return sums

    def findings(self, levels: Sequence[Level]) -> Findings:
        sums, pairs = levels[0].sums, itertools.product(enumerate(self.entrants), repeat=2)
        points = {
            (own, other): clustered_share(sums.moments(f"{a} {b}"))
            for (a, own), (b, other) in pairs
            if f"{a} {b}" in sums
        }
        names = sorted((own for own, other in points if own == other), key=lambda name: -points[name, name].value)
        column = payoff_column(levels[0].plan.arms[0])
        versus = [(*pair, each) for pair, each in points.items() if pair[0] != pair[1]]
        rated = [points[name, name] for name in names]
        doubt = " That may be luck." if rated[0].low <= rated[1].high else ""
        first = f"{names[0]} ranks first, with {plus_minus(rated[0])} points a game, and {names[1]} second.{doubt}"
        return Findings(
            "a tournament",
            [first],
            [
                tabulate("ratings", "", [STRATEGY, column], zip(names, rated)),
                tabulate(
                    "head_to_head", "With each opponent", [STRATEGY, Column("opponent", "Opponent"), column], versus
                ),
            ],
            Chart(first, [Dots("Against all the others", column.header, names, {"": rated})]),
            headline=rated,
        )


@dataclass(frozen=True)
class Field(Study):
    """Each arm's first entrant, alone against the same opponents and deals."""

    name = "tournament --against"

    def tally(self, plan: Plan, batch: list[Rows]) -> Sums:
        won = [rows.first_payoff() for rows in batch]
        return {str(number): moments(each, won[0]) for number, each in enumerate(won)}

    def findings(self, levels: Sequence[Level]) -> Findings:
        (level,) = levels
        arms = level.plan.arms
        names, paired = [arm.name for arm in arms], [level.sums.moments(str(number)) for number in range(len(arms))]
        rates, changes = list(map(share, paired)), [NO_CHANGE, *map(share_difference, paired[1:])]
        clear = [False, *stand_out(changes[1:])]
        others, words = list(dict.fromkeys(entrant.label for entrant in arms[0].lineup[1:])), terms(arms[0])
        field = f"{'against' if arms[0].sides > 1 else 'with'} {listed(others or ['its like'])}"
        columns = [
            STRATEGY,
            Column("games"),
            Column("wins", is_optional=True),
            payoff_column(arms[0]),
        ]
        columns += [Column("delta", "Change (points)"), Column("significant")]
        rows = [
            (
                name,
                each.games,
                None if each.in_points else each.totals[0],
                rate,
                Cell(change, "" if change is NO_CHANGE else plus_minus(change, signed=True)),
                is_clear,
            )
            for name, each, rate, change, is_clear in zip(names, paired, rates, changes, clear)
        ]
        groups: dict[str, list[int]] = {"better than": [], "worse than": [], "not clearly better or worse than": []}
        for number in sorted(range(1, len(names)), key=lambda number: -changes[number].value):
            list(groups.values())[int(changes[number].value < 0) if clear[number] else 2].append(number)
        sentences = [
            f"{listed([names[each] for each in own])} {is_or_are(own)} {standing} {names[0]}"
            + (f": {plus_minus(changes[own[0]], signed=True)} points." if len(own) == 1 else ".")
            for standing, own in groups.items()
            if own
        ]
        panels = (
            Dots(field[0].upper() + field[1:], words.title, names, {"": rates}, reference=arms[0].par),
            Dots(
                f"Beside {names[0]}",
                f"Change ({words.change_unit})",
                names[1:],
                {"": changes[1:]},
                reference=0,
            ),
        )
        table = tabulate("strategies", "", columns, rows)
        return Findings(f"each alone {field}", sentences, [table], Chart(sentences[0], panels), headline=changes[1:])


def tournament(
    game: GameName,
    strategies: StrategySpecs = None,
    *more: StrategySpecs,
    against: StrategySpecs = None,
    **options: Unpack[Options],
) -> Result:
    """All entrants against each other, or with `against`, each alone against the same field."""
    request = TeachingRequest(game, options)
    field_specs = spec_list(against)
    if request.players == 1 or request.game.seats[-1] == 1:
        raise InputError("A tournament needs two or more seats. To compare strategies that play alone, use run.")
    named = request.named(strategies, *more) or built_ins(request.game)
    loaded = load_strategies(request.game, named + field_specs)
    entrants, field = loaded[: len(named)], loaded[len(named) :]
    labels = [entrant.label for entrant in entrants]
    if len(set(labels)) != len(labels) or not 2 <= len(labels) <= limits.ENTRANTS:
        raise InputError(f"A tournament takes 2 to {limits.ENTRANTS} different entrants. Name each one once.")
    if field:
        players = request.table_size([entrants[0], *field] if len(field) > 1 else field)
        arms = [request.arm(entrant.label, [entrant, *field], players) for entrant in entrants]
        return carry_out(request, plan_of(request, Field(), arms, *typed(entrants), against=typed(field)))
    if request.fixed_seats:
        raise InputError(
            "In a tournament of all against all, nobody has a seat of their own. Drop --fixed-seats, or add --against."
        )
    teams = team_count(request.rules)
    players = (
        (request.table_size([]) if teams or request.game.definition else 2)
        if request.players is None
        else request.players
    )
    sides = request.sides(request.rules, players)
    if sides == 1:  # each entrant has a table to itself
        arms = [request.arm(entrant.label, [entrant], players) for entrant in entrants]
        return carry_out(request, plan_of(request, Field(), arms, *typed(entrants)))
    if sides == 2:
        # Pairs get unrelated deals, as the ratings' intervals assume.
        arms = [
            request.arm(f"{first.label} v {second.label}", [first, second], players, seed_offset=number * SEED_STEP)
            for number, (first, second) in enumerate(itertools.combinations(entrants, 2))
        ]
    else:
        # A pool with one entrant for each seat would be read as naming the seats, and not as taking whole teams.
        arms = [request.pool_arm("all", entrants * 2 if sides < players == len(entrants) else entrants, players)]
    study = Stakes if arms[0].aim.has_stakes else Tournament
    return carry_out(request, plan_of(request, study(tuple(labels)), arms, *typed(entrants)))
