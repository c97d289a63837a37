"""A study's sums, and the measures of a game, each with its columns, its interval and its paired difference."""

import bisect
import functools
import itertools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from tacosim.engine.game import HIGHEST, LOWEST, UNSCORED, Game
from tacosim.engine.loop import LEADS
from tacosim.engine.records import SHARES
from tacosim.engine.story import PROGRESS
from tacosim.runs.batches import Tally
from tacosim.runs.plan import Arm, Plan
from tacosim.runs.rows import Rows, Sums, merged
from tacosim.stats import estimates
from tacosim.stats.estimates import (
    MISSING,
    NO_CHANGE,
    Estimate,
    Moments,
    mean_of,
    ratio_of,
    share,
    share_difference,
    smooth,
    smooth_difference,
    stand_out,
)

# A study's sums, kept apart for each training, so that intervals can cover the spread between trainings.

PREFIX = "training "
EXACT = 999


def by_training(tally: Tally, plan: Plan, batch: list[Rows]) -> Sums:
    """Training k of one arm plays the same games as training k of the others, so they are summed together."""
    count = max(rows.arm.training_count for rows in batch)
    if count == 1:
        return tally(plan, batch)
    parts = {training: [rows.of_training(training, count) for rows in batch] for training in range(count)}
    return {
        f"{PREFIX}{training}: {key}": sums
        for training, part in parts.items()
        if len(part[0])
        for key, sums in tally(plan, part).items()
    }


class Tallies(dict[str, list[int]]):
    """The sums of all games together."""

    def __init__(self, sums: Mapping[str, list[int]], has_stakes: bool = False) -> None:
        self.has_stakes = has_stakes
        parts: dict[str, Sums] = {}
        for key, each in sums.items():
            training, _, name = key.partition(": ") if key.startswith(PREFIX) else ("", "", key)
            parts.setdefault(training, {})[name] = each
        self.trainings = [parts[training] for training in sorted(parts) if training]
        super().__init__(functools.reduce(merged, parts.values(), Sums()))

    def moments(self, key: str, has_trainings: bool = True, is_payoff: bool = True) -> Moments:
        """`has_trainings` is false for an arm that played no network, among arms that did."""
        trainings = [Moments(each[key]) for each in self.trainings if has_trainings and key in each]
        return Moments(self[key], trainings, self.has_stakes and is_payoff)

    def derived(self, make: Callable[[Sums], Sequence[int]]) -> Moments:
        """Moments that are worked out from other sums."""
        return Moments(make(self), [Moments(make(each)) for each in self.trainings])


def histogram(key: str, values: np.ndarray) -> Sums:
    """Count each value. So that memory stays flat, those past EXACT either way are rounded to three digits."""
    least = int(values.min(initial=0))
    if max(int(values.max(initial=0)), -least) > EXACT:
        steps = 10 ** np.log10(np.maximum(np.abs(values), 100)).astype(np.int64) // 100
        found, counts = np.unique((values + steps // 2) // steps * steps, return_counts=True)
    else:
        every_count = np.bincount(values - least)
        found, counts = np.flatnonzero(every_count) + least, every_count[every_count > 0]
    return {f"{key} = {value}": [count] for value, count in zip(found.tolist(), counts.tolist())}


def counted(sums: Sums, key: str) -> dict[int, int]:
    """What `histogram` counted, in the order of the values."""
    parts = (name.rpartition(" = ") for name in sums)
    return dict(sorted((int(value), sums[f"{key} = {value}"][0]) for name, _, value in parts if name == key))


def percentiles(counts: Mapping[int, int], *percents: int) -> list[int]:
    """For each, the least value that so many percent of the cases do not pass."""
    values, reached = list(counts), list(itertools.accumulate(counts.values()))
    return [values[bisect.bisect_left(reached, reached[-1] * percent / 100)] for percent in percents]


def _moments(block: np.ndarray) -> Moments:
    return Moments([block.shape[1], *block.sum(axis=1).tolist(), *(block @ block.T).ravel().tolist()])


def _by_training(columns: Sequence[np.ndarray], trainings: int, kept: np.ndarray) -> Moments:
    """The moments of the `kept` games. Game i is played by training i mod their count."""
    block, training_of = np.array(columns, float)[:, kept], (np.arange(len(kept)) % trainings)[kept]
    moments = _moments(block)
    if trainings > 1:
        moments.trainings = [_moments(block[:, training_of == each]) for each in np.unique(training_of)]
    return moments


def _estimates(own: np.ndarray, base: np.ndarray, is_share: bool, trainings: int) -> tuple[Estimate, Estimate]:
    """Games without a number are left out. The others are centred first, or large numbers would lose their spread."""
    known, base_known = ~np.isnan(own), ~np.isnan(base)
    if not known.any():
        return MISSING, MISSING
    centre = 0.0 if is_share else float(own[known].mean())
    columns = [np.where(known, own - centre, 0), known, np.where(base_known, base - centre, 0), base_known]
    paired, alone = _by_training(columns, trainings, np.ones_like(known)), _by_training(columns[:1], trainings, known)
    value = share(alone) if is_share else smooth(alone, mean_of, 1).scaled(1, centre)
    if is_share and known.all() and base_known.all():
        return value, share_difference(paired.only(0, 2))
    return value, smooth_difference(paired, ratio_of) if base_known.any() else MISSING


def measured(arms: Sequence[Arm], values: np.ndarray) -> list[dict[str, Any]]:
    """`values` has a row for each arm and a column for each game. Each is set beside its level's first arm."""
    is_share = bool(np.isin(values[~np.isnan(values)], (0, 1)).all())
    levels = [arm.level for arm in arms]
    bases = list(map(levels.index, levels))
    trainings = [max(arm.training_count, arms[base].training_count) for arm, base in zip(arms, bases)]
    found = [_estimates(own, values[base], is_share, count) for own, base, count in zip(values, bases, trainings)]
    rows = [
        {"arm": arm.name, "games": int(np.count_nonzero(~np.isnan(own))), **value.columns("value")}
        for arm, own, (value, _) in zip(arms, values, found)
    ]
    tested = [number for number, base in enumerate(bases) if number != base]
    clear = dict(zip(tested, stand_out([found[number][1] for number in tested])))
    for number, row in enumerate(rows if tested else ()):
        change = found[number][1] if number in clear else NO_CHANGE
        row |= change.columns("delta", "delta_") | {"significant": clear.get(number, False)}
    return rows


# The measures of a game, each defined once: its columns, its interval and its paired difference.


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


def _seat_payoff(seat: int, rows: Rows) -> np.ndarray:
    return rows.payoffs()[seat]


def _winning_score(rows: Rows) -> np.ndarray:
    scores = rows.scores_by_side()
    return scores.min(axis=0) if rows.arm.aim.scoring == LOWEST else scores.max(axis=0)


def _margin(rows: Rows) -> np.ndarray:
    scores = rows.scores_by_side() * (-1 if rows.arm.aim.scoring == LOWEST else 1)
    best, second = np.maximum(scores[0], scores[1]), np.minimum(scores[0], scores[1])
    for score in scores[2:]:
        best, second = np.maximum(best, score), np.maximum(second, np.minimum(best, score))
    return best - second


class Terms(NamedTuple):
    """The words for payoffs, which are wins or else stakes."""

    column: str
    title: str
    unit: str  # it follows a figure
    change_unit: str
    chance: str


def terms(arm: Arm) -> Terms:
    if arm.aim.has_stakes:
        return Terms("points", "Points a game", " points a game", "points a game", "the points won")
    return Terms("win_rate", "Win rate", "", "percentage points", "the chance to win")


def has_leader(arm: Arm) -> bool:
    """True if the scores tell who is winning."""
    return arm.sides > 1 and arm.aim.scoring in (HIGHEST, LOWEST)


UNFINISHED = share_metric("unfinished", "Unfinished games", lambda rows: rows["winner_seat"] < 0)
NO_WINNER = replace(UNFINISHED, key="no_winner", title="Draws")


def win_rate(arm: Arm) -> Metric:
    whose = "The table's" if arm.sides == 1 else "First strategy's"
    own = share_metric("win_rate", f"{whose} {terms(arm).title.lower()}", Rows.first_payoff)
    return replace(own, has_par=arm.par is not None)


def fairness(arm: Arm) -> list[Metric]:
    if arm.sides == 1:
        return []
    verb, has_par = "scores" if arm.aim.has_stakes else "wins", arm.par is not None
    seats = [
        replace(
            share_metric(f"seat_{seat}_win_rate", f"Seat {seat} {verb}", partial(_seat_payoff, seat)), has_par=has_par
        )
        for seat in range(arm.players)
    ]
    gap, change = partial(estimates.seat_gap, seats=arm.players), estimates.seat_gap_difference
    return [*seats, Metric("seat_gap", "Seat advantage", lambda rows: list(rows.payoffs()), gap, change, True)]


def basics(game: Game, arm: Arm) -> list[Metric]:
    """What every run can measure, where it has a meaning."""
    is_contest = arm.sides > 1 and not arm.aim.has_stakes
    own = [
        (share_metric if name in game.switches else mean_metric)(name, title, _figure(name))
        for name, title in game.metrics.items()
    ]
    mean_score = mean_metric("mean_score", "Mean score", lambda rows: rows.by_seat("score").sum(axis=0), arm.players)
    return [
        mean_metric("turns", "Turns", _figure("turns")),
        *own * is_contest,
        *[mean_metric("winning_score", "Winning score", _winning_score)] * has_leader(arm),
        *[mean_score] * (arm.aim.scoring != UNSCORED),
        *[mean_metric("margin", "Winning margin", _margin)] * has_leader(arm),
        *[NO_WINNER if game.can_be_lost_by_all else UNFINISHED] * is_contest,
    ]


def balance(game: Game, arm: Arm) -> list[Metric]:
    """Fairness, pace and tension, from an arm that tracks its games."""
    players, (turns, *rest) = arm.players, basics(game, arm)
    spread = Metric(
        "turns_spread",
        "Spread of turns",
        lambda rows: [rows["turns"], rows["turns"] ** 2],
        partial(estimates.smooth, statistic=estimates.spread_of, width=2),
        partial(estimates.smooth_difference, statistic=estimates.spread_of),
    )
    tension = [
        mean_metric("lead_changes", "Lead changes", _figure("lead_changes")),
        share_metric("comeback", "Comebacks", _figure("comeback")),
        share_metric("last_play_turns", "Last-turn upsets", _figure("last_play_turns")),
    ]
    return [
        *fairness(arm),
        turns,
        mean_metric("turns_each", "Turns a player", _figure("turns"), players),
        spread,
        mean_metric("decisions", "Decisions a player", lambda rows: rows.by_seat("decisions").sum(axis=0), players),
        *rest,
        *tension * has_leader(arm),
    ]


CARD, STRONGEST_CARD = "card.", "strongest_card"
# An arm is given the wins of its side arms' first entrants, as columns of these names.
SKILL, EXPERT_VS = "skill", "expert_vs_"


def expert_against(rival: str) -> Metric:
    return replace(
        share_metric(EXPERT_VS + rival, f"Expert against {rival}", _figure(EXPERT_VS + rival)), is_of_lineup=False
    )


def _edge(rows: Rows) -> np.ndarray:
    """A side arm's first entrant beside its table's mean, in SHARES. Without draws or stakes, that mean is par."""
    total = rows[f"{SKILL} total"] if rows.arm.par is None else 1
    return rows[SKILL].astype(np.int64) * SHARES - total * (SHARES // rows.arm.sides)


def skill(arm: Arm, has_one_par: bool = True) -> Metric:
    """How far a better player is above an even share."""
    if has_one_par:
        return replace(
            share_metric(SKILL, "Edge from skill", _figure(SKILL)),
            estimate=lambda moments: estimates.share(moments).scaled(1, -1 / arm.players),
        )
    plain, has_stakes = mean_metric(SKILL, "Edge from skill", _edge, SHARES), arm.aim.has_stakes
    return replace(
        plain,
        estimate=lambda moments: plain.estimate(moments)._replace(in_points=has_stakes),
        difference=lambda moments: plain.difference(moments)._replace(in_points=has_stakes),
        percent=True,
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
