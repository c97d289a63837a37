"""What a card is worth, from every card of every opening hand.

The cards of a hand are exchangeable. So the chance to win with a given first card is the chance to win, weighted by
that card's share of the hand, and ordinary games measure it for all cards at once.
"""

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from tacosim.engine.cards import MOMENTS, UNIT
from tacosim.engine.game import Game
from tacosim.engine.records import USES
from tacosim.houserules.settings import Rules
from tacosim.runs.rows import Rows, Sums, in_deck, moments as moments_of
from tacosim.stats.estimates import (
    LEVEL,
    MISSING,
    Estimate,
    Moments,
    Statistic,
    Z,
    at_level,
    clustered_share,
    paired_variance,
    widest,
)
from tacosim.stats.metrics import CARD, STRONGEST_CARD, Metric, Tallies

ANY_CARD = ""

Evidence = tuple[np.ndarray, np.ndarray]  # for each game: the weight of the hands that won, and of all the hands


class Hands:
    """The opening hands of an arm's ordinary deals, in the seats that play like the first entrant."""

    def __init__(self, game: Game, rows: Rows) -> None:
        self._rows, self.cards = rows, in_deck(game, rows.arm.rules)
        self._copies = {card: rows.by_seat(f"dealt {card}") for card in self.cards}
        self._sizes = np.maximum(sum(self._copies.values()), 1)  # of each seat's hand, in each game
        self._weights = UNIT * np.array(rows.arm.studied_entrants)[rows.by_seat("strategy")]

    def _evidence(self, shares: np.ndarray | int, winner: str) -> Evidence:
        weighted = np.rint(self._weights * shares).astype(np.int64)
        return (weighted * self._rows.payoffs(winner)).sum(axis=0), weighted.sum(axis=0)

    def first(self, card: str, winner: str = "winner_seat") -> Evidence:
        """The evidence on hands whose first card is this one. A card that the deck lacks changes nothing."""
        return self._evidence(self._copies[card] / self._sizes if card in self.cards else 1, winner)

    def first_two(self, card: str, other: str) -> Evidence:
        orders = np.maximum(self._sizes * (self._sizes - 1), 1)
        return self._evidence(self._copies[card] * self._copies[other] / orders, "winner_seat")


def sum_of_rates(signs: Sequence[float]) -> Statistic:
    """A signed sum of the win rates of several pieces of evidence, whose columns lie side by side."""

    def statistic(means: Sequence[float]) -> tuple[float, list[float]]:
        value, slopes = 0.0, []
        for sign, wins, cases in zip(signs, means[::2], means[1::2]):
            value += sign * wins / cases if cases else math.nan
            slopes += [sign / cases, -sign * wins / cases**2] if cases else [0.0, 0.0]
        return value, slopes

    return statistic


def _few_hands(moments: Moments) -> float:
    """A variance that keeps an interval open where the few hands so far have all gone one way, as in Wilson's."""
    weights = {n: moments.totals[n] for n in range(1, moments.width, 2) if moments.totals[n]}
    hands = [max(weight / UNIT, weight**2 / moments.product(n, n)) for n, weight in weights.items()]  # at the least
    return sum((Z / 2 / count) ** 2 for count in hands)


def _contrast(moments: Moments, signs: Sequence[float]) -> tuple[float, float, list[float]]:
    """A signed sum of win rates: its value, its standard error, and its value in each training."""
    statistic = sum_of_rates(signs)
    value, slopes = statistic(moments.means)
    error = math.sqrt(moments.variance(slopes) / moments.games + _few_hands(moments))
    return value, error, [statistic(each.means)[0] for each in moments.trainings]


def contrast(moments: Moments, signs: Sequence[float], level: float = LEVEL) -> Estimate:
    value, error, by_training = _contrast(moments, signs)
    if math.isnan(value):
        return MISSING
    most = sum(map(abs, signs)) / 2
    return moments.bounded(at_level(value, error, by_training, level), -most, most)


def pieces(moments: Moments, *places: int) -> Moments:
    """The columns of some pieces of evidence, by their places."""
    return moments.only(*(column for place in places for column in (2 * place, 2 * place + 1)))


def lead(moments: Moments, first: int = 0, second: int = 1, level: float = LEVEL) -> Estimate:
    """How much more often one piece of evidence wins than another."""
    return contrast(pieces(moments, first, second), (1, -1), level)


def _paired(moments: Moments) -> tuple[float, float, list[float]]:
    """The change in a lead between two arms, which may seldom differ."""
    value, _, by_training = _contrast(moments, (1, -1, -1, 1))
    slopes = [sum_of_rates((1, -1))(means)[1] for means in (moments.means[:4], moments.means[4:])]
    return value, math.sqrt(paired_variance(moments, *slopes) / moments.games + _few_hands(moments)), by_training


def lead_difference(moments: Moments) -> Estimate:
    value, error, by_training = _paired(moments)
    return (
        MISSING
        if math.isnan(value)
        else at_level(value, error, by_training, LEVEL)._replace(in_points=moments.in_points)
    )


def _leads(moments: Moments, first: int, count: int, level: float) -> dict[int, Estimate]:
    """The lead of each of `count` cards over the evidence that follows them, where a hand has held the card."""
    found = {place: lead(moments, place, first + count, level) for place in range(first, first + count)}
    return {place: each for place, each in found.items() if each is not MISSING}


def largest_lead(moments: Moments, count: int) -> Estimate:
    """The luckiest card tops the list, so the lower end is one that holds for all the cards at once."""
    strict, usual = (_leads(moments, 0, count, level).values() for level in (LEVEL / count, LEVEL))
    best = max(usual, key=lambda each: each.value)
    return best._replace(low=max(each.low for each in strict), high=max(each.high for each in usual), p=1.0)


def largest_lead_difference(moments: Moments, count: int) -> Estimate:
    def contenders(first: int) -> tuple[float, list[int]]:
        leads = _leads(moments, first, count, LEVEL / count).items()
        surest = max(each.low for _, each in leads)
        return max(each.value for _, each in leads), [place for place, each in leads if each.high >= surest]

    (own, own_places), (base, base_places) = contenders(0), contenders(count + 1)
    both = [pieces(moments, a, count, b, 2 * count + 1) for a in own_places for b in base_places]
    found = moments.bounded(widest(own - base, [_paired(each)[1:] for each in both]), -1, 1)

    def change(card: int) -> Estimate:
        return lead_difference(pieces(moments, card, count, card + count + 1, 2 * count + 1))

    # It gains at least what the base's best card gains, and at most what its own does. That is tight for like arms.
    low, high = min(change(b - count - 1).low for b in base_places), max(change(a).high for a in own_places)
    return found._replace(low=max(found.low, low), high=min(found.high, high))


def _columns(game: Game, cards: Sequence[str], rows: Rows) -> list[np.ndarray]:
    """An arm's rows keep the evidence, since several metrics use it."""
    if f"wins {ANY_CARD}" not in rows.columns:
        hands = Hands(game, rows)
        for card in (*hands.cards, ANY_CARD):
            rows.columns[f"wins {card}"], rows.columns[f"cases {card}"] = hands.first(card)
    known = [card if f"wins {card}" in rows.columns else ANY_CARD for card in (*cards, ANY_CARD)]
    return [rows[f"{part} {card}"] for card in known for part in ("wins", "cases")]


def card_effect(game: Game, card: str, title: str) -> Metric:
    return Metric(
        CARD + card, f"{title}, beside an average card", partial(_columns, game, [card]), lead, lead_difference, True
    )


def strongest_card(game: Game, cards: Sequence[str]) -> Metric:
    estimate, change = (partial(each, count=len(cards)) for each in (largest_lead, largest_lead_difference))
    return Metric(STRONGEST_CARD, "Best card's edge", partial(_columns, game, cards), estimate, change, True)


def plain_card(game: Game, rules: Rules) -> str:
    """What a card's worth is measured beside."""
    return game.plain_card if game.plain_card in in_deck(game, rules) else ANY_CARD


def draw_sums(game: Game, rows: Rows, prefix: str = "") -> Sums:
    """The evidence on each card at each moment, and on its baseline, as `lead` reads them."""
    if rows.draws is None:
        return {}
    sums, numbers = rows.draws.sum(axis=0), game.cards(rows.arm.rules)
    return {
        f"{prefix}drawn {card} {least}": [len(rows), *sums[moment, number].tolist()]
        for card, number in numbers.items()
        for moment, least in enumerate(MOMENTS)
    }


def use_sums(game: Game, rows: Rows, prefix: str = "") -> Sums:
    if not rows.arm.counts_cards:
        return {}
    counts = {card: [rows[f"{use} {card}"] for use in USES] for card in in_deck(game, rows.arm.rules)}
    return {f"{prefix}uses {card}": moments_of(*each, np.sum(each, axis=0)) for card, each in counts.items()}


def use_shares(sums: Tallies, prefix: str = "", has_trainings: bool = True) -> dict[str, dict[str, Estimate]]:
    """Each card's shares of copies that were played, discarded, or still held at the end, if the game plays any."""
    start = f"{prefix}uses "
    counts = {key.removeprefix(start): sums.moments(key, has_trainings, False) for key in sums if key.startswith(start)}
    if not any(each.totals[USES.index("played")] for each in counts.values()):
        return {}
    return {
        card: {use: clustered_share(each.only(place, len(USES))) for place, use in enumerate(USES)}
        for card, each in counts.items()
    }


def card_sums(game: Game, rows: Rows, prefix: str = "") -> Sums:
    return use_sums(game, rows, prefix) | draw_sums(game, rows, prefix)
