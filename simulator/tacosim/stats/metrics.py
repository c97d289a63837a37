"""The measures of a game, each defined once: its columns, its interval and its paired difference."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from tacosim.engine.game import Game
from tacosim.engine.job import LEADS
from tacosim.engine.story import PROGRESS
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.sums import Sums
from tacosim.stats import estimates
from tacosim.stats.estimates import Estimate, Moments
from tacosim.stats.tallies import Tallies


@dataclass(frozen=True)
class Metric:
    key: str
    title: str
    columns: Callable[[Rows], Sequence[np.ndarray]]
    estimate: Callable[[Moments], Estimate]
    difference: Callable[[Moments], Estimate]  # of moments that hold an arm's columns, then the base's
    percent: bool = False
    has_par: bool = False  # it is a win rate, which follows the number of sides
    is_of_lineup: bool = True  # false if other strategies play for it, in a side arm


def share_metric(key: str, title: str, happened: Callable[[Rows], np.ndarray]) -> Metric:
    return Metric(key, title, lambda rows: [happened(rows)], estimates.share, estimates.share_difference, True)


def mean_metric(key: str, title: str, column: Callable[[Rows], np.ndarray], per: int = 1) -> Metric:
    return Metric(
        key,
        title,
        lambda rows: [column(rows)],
        lambda moments: estimates.smooth(moments, estimates.mean_of, 1).scaled(1 / per),
        lambda moments: estimates.smooth_difference(moments, estimates.mean_of).scaled(1 / per),
    )


def _figure(name: str) -> Callable[[Rows], np.ndarray]:
    return lambda rows: rows[name]


def _seat_won(seat: int, rows: Rows) -> np.ndarray:
    return rows["winner_seat"] == seat % rows.arm.sides


def _margin(rows: Rows) -> np.ndarray:
    scores = rows.scores_by_side()
    if len(scores) == 1:
        return np.zeros_like(scores[0])
    best, second = np.maximum(scores[0], scores[1]), np.minimum(scores[0], scores[1])
    for score in scores[2:]:
        best, second = np.maximum(best, score), np.maximum(second, np.minimum(best, score))
    return best - second


WIN_RATE = replace(share_metric("win_rate", "First strategy's win rate", Rows.first_entrant_won), has_par=True)
UNFINISHED = share_metric("unfinished", "Unfinished games", lambda rows: rows["winner_seat"] < 0)
NO_WINNER = replace(UNFINISHED, key="no_winner", title="Games that nobody wins")


def fairness(players: int) -> list[Metric]:
    seats = [
        replace(share_metric(f"seat_{seat}_win_rate", f"Seat {seat} wins", partial(_seat_won, seat)), has_par=True)
        for seat in range(players)
    ]
    gap = partial(estimates.seat_gap, seats=players)
    title = "Seat advantage"
    return [
        *seats,
        Metric("seat_gap", title, lambda rows: list(rows.won_by_seat()), gap, estimates.seat_gap_difference, True),
    ]


def basics(game: Game, players: int) -> list[Metric]:
    """What every run can measure."""
    own = [
        (share_metric if name in game.switches else mean_metric)(name, title, _figure(name))
        for name, title in game.metrics.items()
    ]
    return [
        mean_metric("turns", "Turns", _figure("turns")),
        *own,
        mean_metric("winning_score", "Winning score", lambda rows: rows.scores_by_side().max(axis=0)),
        mean_metric("mean_score", "Mean score", lambda rows: rows.by_seat("score").sum(axis=0), players),
        mean_metric("margin", "Winning margin", _margin),
        NO_WINNER if game.can_be_lost_by_all else UNFINISHED,
    ]


def balance(game: Game, players: int) -> list[Metric]:
    """Fairness, pace and tension, from an arm that tracks its games."""
    turns, *rest = basics(game, players)
    spread = Metric(
        "turns_spread",
        "Spread of turns",
        lambda rows: [rows["turns"], rows["turns"] ** 2],
        partial(estimates.smooth, statistic=estimates.spread_of, width=2),
        partial(estimates.smooth_difference, statistic=estimates.spread_of),
    )
    return [
        *fairness(players),
        turns,
        mean_metric("turns_each", "Turns a player", _figure("turns"), players),
        spread,
        mean_metric("decisions", "Decisions a player", lambda rows: rows.by_seat("decisions").sum(axis=0), players),
        *rest,
        mean_metric("lead_changes", "Lead changes", _figure("lead_changes")),
        share_metric("comeback", "Comebacks", _figure("comeback")),
        share_metric("last_play_turns", "Last-turn upsets", _figure("last_play_turns")),
    ]


CARD, STRONGEST_CARD = "card.", "strongest_card"
# An arm is given the wins of its side arms' first entrants, as columns of these names.
SKILL, EXPERT_VS = "skill", "expert_vs_"
EVEN_SHARES = 840  # which every number of sides divides


def expert_against(rival: str) -> Metric:
    return replace(
        share_metric(EXPERT_VS + rival, f"Expert against {rival}", _figure(EXPERT_VS + rival)), is_of_lineup=False
    )


def skill(players: int, has_teams: bool) -> Metric:
    """How far a better player is above par. With teams, par can differ between arms, so each game carries its own."""
    if has_teams:
        above_par = mean_metric(
            SKILL,
            "Edge from skill",
            lambda rows: rows[SKILL] * EVEN_SHARES - EVEN_SHARES // rows.arm.sides,
            EVEN_SHARES,
        )
        return replace(above_par, percent=True)
    return Metric(
        SKILL,
        "Edge from skill",
        lambda rows: [rows[SKILL]],
        lambda moments: estimates.share(moments).scaled(1, -1 / players),
        estimates.share_difference,
        True,
    )


def lead_sums(rows: Rows, prefix: str = "") -> Sums:
    """At each stage, the moments of whether the leader went on to win, in the games that had one."""
    stages = np.arange(len(PROGRESS))
    patterns = np.arange(2 ** len(PROGRESS))[:, None] >> stages & 1
    led, won = (
        np.bincount(each, minlength=len(patterns)) @ patterns
        for each in reversed(np.divmod(rows[LEADS], len(patterns)))
    )
    return {
        f"{prefix}leader {percent}": [cases, wins, wins]
        for percent, cases, wins in zip(PROGRESS, led.tolist(), won.tolist())
        if cases
    }


def leader_wins(sums: Tallies, prefix: str = "") -> dict[float, Estimate]:
    """By the share of the game that has gone."""
    keys = {percent / 100: f"{prefix}leader {percent}" for percent in PROGRESS}
    return {progress: estimates.share(sums.moments(key)) for progress, key in keys.items() if key in sums}
