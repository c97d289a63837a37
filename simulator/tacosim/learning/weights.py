"""A network's weights: two hidden layers, a logit for each action, and the chances of winning.

Each stage of a game has a second layer and outputs of its own. Weights are trained as floats, and kept and played as
16-bit integers.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from tacosim.compiler.vectors import WIDTH
from tacosim.engine.encoding import Encoding, Layout
from tacosim.engine.records import OUTLOOKS
from tacosim.houserules.settings import Rules
from tacosim.houserules.teams import team_count

EPISODE_VALUE, GAME_VALUE = range(2)  # the outputs that are chances to win
FIRST_OUTLOOK = 2
FIRST_ACTION = FIRST_OUTLOOK + OUTLOOKS  # a move's logit is its action's plus its outlook's


class Weights(NamedTuple):
    first: Any  # a row for each input
    first_bias: Any
    second: Any  # for each stage, as are the rest: a row for each unit of the first layer
    second_bias: Any
    outputs: Any  # a row for each value, each outlook and each action
    output_bias: Any


LOGIT_SCALE, ACTIVATION_SCALE = 512, 2048
# The integer that stands for 1. A product with an activation loses 16 bits.
SCALES = Weights(1024, 1024, 16384, LOGIT_SCALE, 16384, LOGIT_SCALE)
LIMITS = Weights(*((2**15 - 1) / scale for scale in SCALES))


def shapes(encoding: Encoding, kinds: int, players: int) -> Weights:
    inputs, stages = sum(block.size(kinds, players) for block in encoding.inputs), encoding.stages
    outputs = FIRST_ACTION + encoding.actions.size(kinds, players)
    return Weights(
        (inputs, WIDTH), (WIDTH,), (stages, WIDTH, WIDTH), (stages, WIDTH), (stages, outputs, WIDTH), (stages, outputs)
    )


def as_integers(weights: Weights) -> Weights:
    scaled = (np.rint(np.asarray(each) * scale) for each, scale in zip(weights, SCALES))
    return Weights(*(np.clip(each, 1 - 2**15, 2**15 - 1).astype(np.int16) for each in scaled))


def as_floats(weights: Weights) -> Weights:
    return Weights(*(each.astype(np.float32) / scale for each, scale in zip(weights, SCALES)))


def untrained(encoding: Encoding, kinds: int, players: int, seed: int) -> Weights:
    """It plays at random, since its outputs start at zero."""
    chance = np.random.default_rng(seed)
    weights = Weights(*(np.zeros(shape) for shape in shapes(encoding, kinds, players)))
    is_usual = np.concatenate(
        [np.full(block.size(kinds, players), not block.is_usually_off) for block in encoding.inputs]
    )
    weights.first[is_usual] = chance.normal(0, 0.12, (is_usual.sum(), WIDTH))
    weights.second[:] = chance.normal(0, (2 / WIDTH) ** 0.5, (WIDTH, WIDTH))
    return as_integers(weights)


def with_stages(weights: Weights) -> Weights:
    """Weights of format 1, which had one stage and no outlooks, in today's form."""
    outputs, output_bias = (np.insert(each, [FIRST_OUTLOOK] * OUTLOOKS, 0, axis=0) for each in weights[4:])
    return Weights(*weights[:2], *(each[None] for each in (*weights[2:4], outputs, output_bias)))


def grown(weights: Weights, wanted: Weights) -> Weights:
    """The same player in the shapes of a later encoding. It ignores the new inputs, and plays the new stages alike."""
    first = np.pad(weights.first, ((0, wanted.first[0] - len(weights.first)), (0, 0)))
    staged = (np.array(np.broadcast_to(part, shape)) for part, shape in zip(weights[2:], wanted[2:]))
    return Weights(first, weights.first_bias, *staged)


def _nearest_seats(own_players: int, own_teams: int, players: int, teams: int) -> list[int]:
    """The seat at the network's own table that is most like each. Neighbours stay neighbours, and partners partners."""
    if own_teams and teams and (own_players, own_teams) != (players, teams):
        rivals = [1 if 2 * seat < players else own_players - 1 for seat in range(players)]
        return [0, *(rivals[seat] if seat % teams else own_teams for seat in range(1, players))]
    if own_players == 1:
        return [0] * players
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


def _divisors(layout: Layout, is_known: Sequence[bool], seats: Sequence[int], borrowed_planes: int) -> list[int]:
    """Seats that share rows each get a part, and a borrowed card counts only where it is at hand. 0 drops a row."""
    divisors = [1] * layout.table
    for plane in range(layout.planes):
        divisors += [int(known or plane < borrowed_planes) for known in is_known]
    for seat in seats:
        divisors += [seats.count(seat)] * layout.seat
        divisors += [seats.count(seat) * known for known in is_known] * layout.seat_planes
    return divisors


def fitted(
    encoding: Encoding, weights: Weights, own_rules: Rules, own_players: int, rules: Rules, players: int
) -> Weights:
    """The same player at another table. New cards and seats borrow the rows of those most like them."""
    kinds, own_kinds = encoding.kinds(rules), encoding.kinds(own_rules)
    cards = [own_kinds.index(key if key in own_kinds else encoding.nearest_card(rules, key)) for key in kinds]
    seats = _nearest_seats(own_players, team_count(own_rules), players, team_count(rules))
    is_known = [key in own_kinds for key in kinds]
    rows: list[int] = []
    divisors: list[int] = []
    start = 0
    for block in encoding.inputs:
        rows += [start + row for row in _rows(block, len(own_kinds), cards, seats)]
        divisors += _divisors(block, is_known, seats, 0 if start else encoding.borrowed_planes)
        start += block.size(len(own_kinds), own_players)
    by_row = np.array(divisors)[:, None]
    first = weights.first[rows] // np.maximum(by_row, 1) * (by_row > 0)
    actions = _rows(encoding.actions, len(own_kinds), cards, seats)
    outputs = [*range(FIRST_ACTION), *(FIRST_ACTION + row for row in actions)]
    return weights._replace(
        first=first.astype(np.int16), outputs=weights.outputs[:, outputs], output_bias=weights.output_bias[:, outputs]
    )
