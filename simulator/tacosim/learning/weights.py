"""A network's weights: two hidden layers, a logit for each action, and the chances of winning.

They are trained as floats, and kept and played as 16-bit integers.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tacosim.compiler.vectors import WIDTH
from tacosim.engine.encoding import Encoding, Layout
from tacosim.houserules.settings import Rules

VALUES = 2  # the chance to win the episode, and the game
LARGEST_ACTIVATION = 16


class Weights(NamedTuple):
    first: Any  # a row for each input
    first_bias: Any
    second: Any  # a row for each unit of the first layer
    second_bias: Any
    outputs: Any  # a row for each value, and then for each action
    output_bias: Any


LOGIT_SCALE = 512
# The integer that stands for 1. Activations are shifted to 2048, and a product loses 16 bits.
SCALES = Weights(1024, 1024, 16384, LOGIT_SCALE, 16384, LOGIT_SCALE)
LIMITS = Weights(*((2**15 - 1) / scale for scale in SCALES))


def shapes(encoding: Encoding, kinds: int, players: int) -> Weights:
    inputs = encoding.inputs.size(kinds, players)
    outputs = VALUES + encoding.actions.size(kinds, players)
    return Weights((inputs, WIDTH), (WIDTH,), (WIDTH, WIDTH), (WIDTH,), (outputs, WIDTH), (outputs,))


def as_integers(weights: Weights) -> Weights:
    scaled = (np.rint(np.asarray(each) * scale) for each, scale in zip(weights, SCALES))
    return Weights(*(np.clip(each, 1 - 2**15, 2**15 - 1).astype(np.int16) for each in scaled))


def as_floats(weights: Weights) -> Weights:
    return Weights(*(each.astype(np.float32) / scale for each, scale in zip(weights, SCALES)))


def untrained(encoding: Encoding, kinds: int, players: int, seed: int) -> Weights:
    """It plays at random, since its outputs start at zero."""
    chance = np.random.default_rng(seed)
    spreads = Weights(0.12, 0, (2 / WIDTH) ** 0.5, 0, 0, 0)
    return as_integers(
        Weights(*(chance.normal(0, spread, shape) for spread, shape in zip(spreads, shapes(encoding, kinds, players))))
    )


def _nearest_seats(own_players: int, players: int) -> list[int]:
    """The seat at the network's own table that is most like each seat. Neighbours stay neighbours."""
    between = [max(1, min(seat, own_players - 2)) for seat in range(2, players - 1)]
    return [0, 1, *between, own_players - 1][:players]


def _rows(layout: Layout, own_kinds: int, cards: Sequence[int], seats: Sequence[int]) -> list[int]:
    """The network's own row for each entry of a layout with these cards and seats."""

    def block(start: int, entries: int, planes: int) -> list[int]:
        in_planes = [start + entries + plane * own_kinds + card for plane in range(planes) for card in cards]
        return [*range(start, start + entries), *in_planes]

    rows = block(0, layout.table, layout.planes)
    for seat in seats:
        rows += block(layout.size(own_kinds, seat), layout.seat, layout.seat_planes)
    return rows


def fitted(
    encoding: Encoding, weights: Weights, own_kinds: Sequence[str], own_players: int, rules: Rules, players: int
) -> Weights:
    """The same player at another table. New cards and seats borrow the rows of those most like them."""
    kinds = encoding.kinds(rules)
    cards = [own_kinds.index(key if key in own_kinds else encoding.nearest_card(rules, key)) for key in kinds]
    seats = _nearest_seats(own_players, players)
    inputs, is_known = encoding.inputs, [key in own_kinds for key in kinds]
    # Seats that share rows each get a part, and a borrowed card counts only where it is at hand.
    divisors = [1] * inputs.table
    for plane in range(inputs.planes):
        divisors += [int(known or plane < encoding.borrowed_planes) for known in is_known]
    for seat in seats:
        divisors += [seats.count(seat)] * inputs.seat + [
            seats.count(seat) * known for known in is_known
        ] * inputs.seat_planes
    by_row = np.array(divisors)[:, None]
    first = weights.first[_rows(inputs, len(own_kinds), cards, seats)] // np.maximum(by_row, 1) * (by_row > 0)
    outputs = [*range(VALUES), *(VALUES + row for row in _rows(encoding.actions, len(own_kinds), cards, seats))]
    return weights._replace(
        first=first.astype(np.int16), outputs=weights.outputs[outputs], output_bias=weights.output_bias[outputs]
    )
