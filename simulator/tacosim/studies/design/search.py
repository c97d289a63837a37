"""Narrowing thousands of candidates to a few finalists, in rounds of ever more games on fresh deals."""

import itertools
from collections.abc import Callable, Sequence

from tacosim.studies.design.candidates import Candidate
from tacosim.studies.design.goals import Misses

FINALISTS = 5
ALL_FINALISTS = 8  # so few need no search
FEWEST_GAMES = 100
ROUND_BUDGET = 50  # the games of a round, in all its arms, as a multiple of those of one arm of the final
MOST_KEPT = 3  # where a round would go over its budget, it keeps one candidate in so many


def _hopeful(tried: Sequence[tuple[Candidate, Misses]]) -> list[tuple[Candidate, Misses]]:
    """Drop the candidates that clearly break a bound, or that enough others clearly beat. The order is kept."""
    hopeful = [(candidate, missed) for candidate, missed in tried if missed.bounds.low <= 0]
    sure = [(candidate, missed) for candidate, missed in hopeful if missed.bounds.high < 0]
    if any(missed.distance.high for _, missed in tried):
        nearest = min((missed.distance.high for _, missed in sure), default=float("inf"))
        return [(candidate, missed) for candidate, missed in hopeful if missed.distance.low <= nearest]
    return hopeful[: hopeful.index(sure[FINALISTS - 1]) + 1] if len(sure) >= FINALISTS else hopeful


def ranked(tried: Sequence[tuple[Candidate, Misses]]) -> list[tuple[Candidate, Misses]]:
    """Sort candidates by their estimates, best first."""
    return sorted(
        tried, key=lambda pair: (pair[1].shortfall, pair[1].distance.value, pair[0].cost, pair[1].bounds.value)
    )


def _best(tried: Sequence[tuple[Candidate, Misses]], count: int) -> list[Candidate]:
    """Pick in turn the best by its estimates, the least changed that is sure, and the least changed that may do."""
    hopeful = _hopeful(tried)
    sure = [pair for pair in hopeful if pair[1].bounds.high < 0]
    orders = [ranked(hopeful)] if any(missed.distance.high for _, missed in tried) else [ranked(hopeful), sure, hopeful]
    in_turn = [pair for pairs in itertools.zip_longest(*orders) for pair in pairs if pair]
    chosen = {candidate.rules: candidate for candidate, _ in (*in_turn, *ranked(tried))}
    return sorted(list(chosen.values())[:count], key=lambda each: each.cost)


def search(
    candidates: list[Candidate], arms_each: int, most_games: int, play: Callable[[list[Candidate], int], list[Misses]]
) -> tuple[list[Candidate], list[tuple[Candidate, Misses, int]]]:
    """The finalists, and every candidate with its latest misses and the games behind them.

    `play` measures some candidates on so many fresh deals each.
    """
    alive, games, budget = candidates, FEWEST_GAMES // 2, ROUND_BUDGET * most_games
    latest: dict[str, tuple[Candidate, Misses, int]] = {}
    while len(alive) > (FINALISTS if latest else ALL_FINALISTS):
        games = min(max(2 * games, budget // (len(alive) * arms_each)), most_games)
        tried = list(zip(alive, play(alive, games)))
        latest |= {candidate.rules: (candidate, missed, games) for candidate, missed in tried}
        affordable = max(len(alive) // MOST_KEPT, budget // (2 * games * arms_each))
        kept = min(len(_hopeful(tried)), affordable) if games < most_games else 0
        alive = _best(tried, max(kept, FINALISTS))
    return alive, list(latest.values())


def second_thoughts(
    adapted: Sequence[tuple[Candidate, Misses]], tried: Sequence[tuple[Candidate, Misses, int]]
) -> list[Candidate]:
    """Rules can look tame only because a player has not learnt them.

    If no finalist is sure once it has, the worse ones give way to candidates that go further than the best.
    """
    finalists = [candidate for candidate, _ in ranked(adapted)]
    if any(missed.bounds.high < 0 for _, missed in adapted):
        return finalists
    further = [
        (candidate, missed)
        for candidate, missed, _ in tried
        if candidate not in finalists
        and all(candidate.changes.get(key) == value for key, value in finalists[0].changes.items())
    ]
    newcomers = [candidate for candidate, missed in ranked(further) if missed.bounds.low <= 0][: FINALISTS - 1]
    return [*finalists[: FINALISTS - len(newcomers)], *newcomers]
