"""One card in depth: where its effect is largest, its worth in points, when to play it, and its fate."""

import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from tacosim.render.findings import INTERVAL, Detail, Dots, Lines, Table, in_words, listed_briefly, shown
from tacosim.runs.plans.plan import Plan
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.sums import Sums, moments
from tacosim.stats import estimates, hands
from tacosim.stats.estimates import Estimate, Moments, extremes, share, share_difference
from tacosim.stats.hands import ANY_CARD, Hands
from tacosim.stats.tallies import Tallies

SPLITS = {"size": "table size", "strategy": "strategy", "variant": "variant", "stacking": "reading of its rule"}
EFFECT_AXIS = "Effect on the chance to win (percentage points)"


def _levels(plan: Plan, part: str) -> dict[Any, int]:
    """The arms of a part that are measured against a base, by level."""
    numbered = enumerate(plan.arms)
    return {arm.facets["level"]: n for n, arm in numbered if arm.facets["part"] == part and "base" in arm.facets}


def _evidence(plan: Plan, batch: list[Rows], number: int) -> list[np.ndarray]:
    """The columns for an arm's card and then for its base's, from the hands of both."""
    own, base = batch[number], batch[batch[number].arm.facets["base"]]
    both = Hands(plan.game, [base, own])
    return [*both.first(str(own.arm.card)), *both.first(base.arm.card or ANY_CARD)]


def tally(plan: Plan, batch: list[Rows]) -> Sums:
    sums: Sums = {}
    won, has_hands = [rows.first_entrant_won() for rows in batch], plan.arms[0].counts_cards

    def columns(number: int) -> list[np.ndarray]:
        if has_hands and plan.arms[number].facets["part"] in SPLITS:
            return _evidence(plan, batch, number)
        return [won[number], won[plan.arms[number].facets["base"]]]

    for part in (*SPLITS, "points", "timing"):
        sums |= {str(number): moments(*columns(number)) for number in _levels(plan, part).values()}
    star = plan.game.star
    if star and star.key in _levels(plan, "card"):
        rows = batch[_levels(plan, "card")[star.key]]
        is_entrant = rows.by_seat("strategy") == 0
        for fate in star.fates:
            sums[fate] = moments(((rows.by_seat(fate) > 0) & is_entrant).any(axis=0))
    if stackings := _levels(plan, "stacking"):
        first, second = stackings.values()
        bases = [plan.arms[number].facets["base"] for number in (first, second)]
        sums["stacking"] = moments(*columns(second), *columns(first))
        sums["stacking winners"] = moments(batch[bases[0]]["winner_seat"] != batch[bases[1]]["winner_seat"])
    return sums


def _effect(plan: Plan, sums: Tallies, number: int, main: Estimate) -> Estimate:
    """A setting that is the study's own gets the study's own figure."""
    arm, own = plan.arms[number], plan.arms[1]
    if not own.counts_cards:
        return share_difference(sums.moments(str(number)))
    if (arm.rules, arm.lineup, arm.players) == (own.rules, own.lineup, own.players):
        return main
    return hands.lead(sums.moments(str(number), bool(arm.trainings)))


def _split(plan: Plan, sums: Tallies, part: str, main: Estimate) -> Detail:
    effects = {level: _effect(plan, sums, number, main) for level, number in _levels(plan, part).items()}
    title = f"By {SPLITS[part]}"
    table = Table(part, f"Effect {title.lower()}", (SPLITS[part].capitalize(), "Effect", INTERVAL))
    names = {level: f"{level} players" if part == "size" else level for level in effects}
    for level, effect in effects.items():
        key = "players" if part == "size" else part
        table.add({key: level, **effect.columns("effect")}, names[level], *shown(effect, signed=True))
    least, most = (
        f"{shown(effects[levels[0]], signed=True)[0]} ({listed_briefly([names[level] for level in levels])})"
        for levels in extremes(effects)
    )
    text = f"{title}, the effect is {least}." if least == most else f"{title}, the effect runs from {least} to {most}."
    if part == "stacking":
        (first, second), both = effects, sums.moments("stacking")
        change = (
            hands.lead_difference(both)
            if plan.arms[0].counts_cards
            else estimates.smooth_difference(both, estimates.gap_of)
        )
        text = (
            f"Playing {second} in place of {first} changes the card's effect by {in_words(change, signed=True)}, "
            f"and the winner in {in_words(share(sums.moments('stacking winners')))} of games."
        )
    return Detail(
        table, Dots(title, EFFECT_AXIS, list(names.values()), {"": list(effects.values())}, reference=0), [text]
    )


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


def _is_one_sided(paired: Mapping[int, Moments]) -> bool:
    """True if the card clearly beats every head start, or clearly loses to them all."""
    surpluses = [share_difference(each) for each in paired.values()]
    return all(each.low > 0 for each in surpluses) or all(each.high < 0 for each in surpluses)


def _points(plan: Plan, sums: Tallies) -> Detail:
    paired = {points: sums.moments(str(number)) for points, number in _levels(plan, "points").items()}
    worth = worth_in_points({points: share_difference(each) for points, each in paired.items()})
    is_bounded = math.isfinite(worth.half_width)
    worth = worth if is_bounded else worth._replace(value=math.nan)
    table = Table("points", "Worth as a head start", ("Card", "Points", INTERVAL))
    card = str(plan.arms[1].card)
    table.add(
        {"card": card, **worth.columns("points")},
        plan.game.card_titles(plan.arms[0].rules)[card],
        *shown(worth, percent=False),
    )
    text = f"It is worth as much as a head start of {in_words(worth, percent=False)} points."
    if _is_one_sided(paired):
        text = f"No head start from {min(paired)} to {max(paired)} points matches its effect."
    elif math.isnan(worth.value):
        text = "These games are too few to say what head start it is worth."
    near = [points for points in paired if not abs(points - worth.value) > max(6, abs(worth.value))]
    series = {
        "with a head start": [share(paired[points]) for points in near],
        "dealt the card": [share(paired[points], 1) for points in near],
    }
    return Detail(table, Lines("Worth in points", "Head start (points)", "Win rate", near, series), [text])


def _timing(plan: Plan, sums: Tallies) -> Detail:
    paired = {turn: sums.moments(str(number)) for turn, number in _levels(plan, "timing").items()}
    headers = ("Own turn", "Win rate", INTERVAL, "Against free choice", INTERVAL)
    table = Table("timing", "Made to keep the card until a set turn, then serve it to itself", headers)
    rates = {turn: share(each) for turn, each in paired.items()}
    for turn, rate in rates.items():
        change = share_difference(paired[turn])
        row = {"turn": turn, **rate.columns("win_rate"), **change.columns("delta", "delta_")}
        table.add(row, turn, *shown(rate), *shown(change, signed=True))
    worst, best = (f"turn {listed_briefly(turns)}, {in_words(rates[turns[0]])}" for turns in extremes(rates))
    text = f"Made to serve it on a set turn, the entrant does best on its {best}, and worst on {worst}."
    if best == worst:
        text = "Made to serve it on a set turn, the entrant does the same on every turn."
    series = {"on that turn": list(rates.values()), "free choice": [share(each, 1) for each in paired.values()]}
    return Detail(table, Lines("Turn by turn", "The entrant's own turn", "Win rate", list(rates), series), [text])


def _fates(plan: Plan, sums: Tallies, fates: Mapping[str, str], card: str) -> Detail:
    title = f"Fate of the entrant's {plan.game.card_titles(plan.arms[0].rules)[card]}"
    table = Table("fates", f"{title} (a game can count twice)", ("Fate", "Games", INTERVAL))
    rates = [share(sums.moments(fate)) for fate in fates]
    for (fate, words), rate in zip(fates.items(), rates):
        table.add({"fate": fate, **rate.columns("share")}, words, *shown(rate))
    return Detail(table, Dots(title, "Share of games in which it is dealt one", list(fates.values()), {"": rates}))


def asked_for(plan: Plan, sums: Tallies, main: Estimate) -> Iterator[Detail]:
    star = plan.game.star
    if star and (fates := {fate: words for fate, words in star.fates.items() if fate in sums}):
        yield _fates(plan, sums, fates, star.key)
    for part in SPLITS:
        if _levels(plan, part):
            yield _split(plan, sums, part, main)
    if _levels(plan, "points"):
        yield _points(plan, sums)
    if _levels(plan, "timing"):
        yield _timing(plan, sums)
