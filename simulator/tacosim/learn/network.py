"""The network: its weights, and its arithmetic inside the compiled loop, which is all in integers."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np

from tacosim.engine import streams
from tacosim.engine.encoding import NO_LEAD_BUCKET, Encoding, Layout
from tacosim.engine.game import Game, once_for_each_engine
from tacosim.engine.loop import THREE_INTEGERS
from tacosim.engine.records import (
    CERTAIN,
    INFERENCE_BUFFER,
    INPUT_WORDS,
    INPUTS_ALONE,
    LEAD_BUCKETS,
    MOVE_ODDS,
    WIN_ODDS,
    Record,
    blank,
    record,
)
from tacosim.houserules.settings import Rules, team_count
from tacosim.jit.bits import lowest_bit, without_lowest_bit
from tacosim.jit.build import EntryPoint, engine_entry, routine
from tacosim.jit.intrinsics import address_of, clear, copy, pointer_to
from tacosim.jit.simd import WIDTH, dot, follow_inputs, multiply, rectify

# A network's weights: two hidden layers, a logit for each action, and the chances of winning.
#
# Each stage of a game has a second layer and outputs of its own. Weights are trained as floats, and kept and played as
# 16-bit integers.

EPISODE_VALUE, GAME_VALUE = range(2)  # the outputs that are chances to win
FIRST_LEAD_BUCKET = 2
FIRST_ACTION = FIRST_LEAD_BUCKET + LEAD_BUCKETS  # a move's logit is its action's plus its lead bucket's


class Weights(NamedTuple):
    first: Any  # a row for each input
    first_bias: Any
    second: Any  # for each stage, as are the rest: a row for each unit of the first layer
    second_bias: Any
    outputs: Any  # a row for each value, each lead bucket and each action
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
    """Weights of format 1, which had one stage and no lead buckets, in today's form."""
    outputs, output_bias = (np.insert(each, [FIRST_LEAD_BUCKET] * LEAD_BUCKETS, 0, axis=0) for each in weights[4:])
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


# The network inside the compiled loop. It reads only the view, and all its arithmetic is in integers.

MOST_INPUTS, MOST_ACTIONS, MOST_STAGES = 64 * (INPUT_WORDS - 1), 512, 3
MOST_OUTPUTS = FIRST_ACTION + MOST_ACTIONS


def weights_record(kind: str, **more: Any) -> np.dtype:
    """A record with room for any network's weights, or for a number for each of them."""
    return record(
        **more,
        first_bias=(kind, WIDTH),
        second_bias=(kind, (MOST_STAGES, WIDTH)),
        output_bias=(kind, (MOST_STAGES, MOST_OUTPUTS)),
        second=(kind, (MOST_STAGES, WIDTH, WIDTH)),
        outputs=(kind, (MOST_STAGES, MOST_OUTPUTS, WIDTH)),
        first=(kind, (MOST_INPUTS, WIDTH)),
    )


def parts_in_use(held: Record, weights: Weights) -> Weights:
    """The parts of such a record that have the shapes of these weights."""
    return Weights(*(held[name][tuple(map(slice, each.shape))] for name, each in zip(weights._fields, weights)))


NETWORK = weights_record("i2", kinds="i8", players="i8", input_words="i8")
network_at = pointer_to(NETWORK)

# A move's odds by how far its logit lies below the best. Decimals give the same table on every machine.
LOGIT_STEP = 8
ODDS = np.array([int(CERTAIN * (Decimal(-step * LOGIT_STEP) / LOGIT_SCALE).exp()) for step in range(900)], np.int32)


def load_weights(network: Record, weights: Weights) -> None:
    for part, values in zip(parts_in_use(network, weights), weights):
        part[:] = values
    network["input_words"] = -(-len(weights.first) // 64)


def new_network(weights: Weights, kinds: int, players: int) -> Record:
    network = blank(NETWORK)
    network["kinds"], network["players"] = kinds, players
    load_weights(network, weights)
    return network


@routine
def policy_weight_below(gap: int) -> int:
    return int(ODDS[min((gap + LOGIT_STEP // 2) // LOGIT_STEP, len(ODDS) - 1)])


@routine
def logit(network: Record, inference: Record, output: int) -> int:
    stage = inference.stage
    return dot(inference.layers[1], network.outputs[stage, output]) + int(network.output_bias[stage, output])


@routine
def work_out_first_layer(network: Record, inference: Record) -> None:
    """Most inputs are as they were at this seat's last decision, so only the rows of the others are read."""
    if not inference.has_sums:
        copy(inference.sums, network.first_bias)
        clear(inference.summed_inputs)
        inference.has_sums = True
    follow_inputs(inference.sums, network.first, inference.summed_inputs, inference.inputs, network.input_words)
    copy(inference.summed_inputs, inference.inputs)
    rectify(inference.layers[0], inference.sums, 1)


@routine
def weigh_moves(network: Record, inference: Record) -> None:
    work_out_first_layer(network, inference)
    stage = inference.stage
    multiply(inference.layers[1], network.second_bias[stage], network.second[stage], inference.layers[0])
    rectify(inference.layers[1], inference.layers[1], 2)
    left = 0  # a bit for each lead bucket; many moves share one
    for index in range(inference.move_count if stage else 0):
        left |= 1 << int(inference.lead_buckets[index])
    while left:
        lead_bucket, left = lowest_bit(left), without_lowest_bit(left)
        inference.lead_bucket_logits[lead_bucket] = logit(network, inference, FIRST_LEAD_BUCKET + lead_bucket)
    inference.lead_bucket_logits[NO_LEAD_BUCKET], best = 0, -(2**31)
    for index in range(inference.move_count):
        own = logit(network, inference, FIRST_ACTION + inference.actions[index])
        inference.policy_weights[index] = own + inference.lead_bucket_logits[inference.lead_buckets[index]]
        best = max(best, int(inference.policy_weights[index]))
    policy_total = 0
    for index in range(inference.move_count):
        inference.policy_weights[index] = policy_weight_below(best - inference.policy_weights[index])
        policy_total += int(inference.policy_weights[index])
    inference.policy_total = policy_total
    inference.is_ready = True


@routine
def win_odds(network: Record, inference: Record, value: int) -> int:
    """The chance to win, out of CERTAIN."""
    lead = logit(network, inference, value)
    winning, losing = policy_weight_below(max(-lead, 0)), policy_weight_below(max(lead, 0))
    return winning * CERTAIN // (winning + losing)


@routine
def draw_move(inference: Record, stream: Record) -> int:
    lot, choice = streams.below(stream, inference.policy_total), 0
    for index in range(inference.move_count):
        lot -= inference.policy_weights[index]
        choice += int(lot >= 0)
    return choice


def _think(game: Game) -> Callable[..., int]:
    encoding = game.encoding
    encode, stage_of = encoding.encode, encoding.stage_of
    action_of, renumber, lead_bucket_of = encoding.action_of, encoding.renumber, encoding.lead_bucket_of
    view_at, place_in_view = pointer_to(game.engine.view), place_of_inference(game)

    def think(inference: Record, question: int, _second: int, _third: int) -> int:
        view, network = view_at(address_of(inference) - place_in_view), network_at(inference.network)
        if not inference.is_encoded:
            clear(inference.inputs)
            inference.stage = stage_of(view)
            encode(view, network.kinds, network.players, inference.stage, inference.inputs)
            inference.is_encoded = True
        if question == INPUTS_ALONE:
            return 0
        if not inference.is_ready:
            for index in range(inference.move_count):
                move = view._moves[index]  # which a script may have written on
                inference.actions[index] = action_of(move, network.kinds) % MOST_ACTIONS
                inference.lead_buckets[index] = lead_bucket_of(view, move) if inference.stage else NO_LEAD_BUCKET
            renumber(view, inference)
            weigh_moves(network, inference)
        if question == WIN_ODDS:
            return win_odds(network, inference, GAME_VALUE)
        return 0 if question == MOVE_ODDS else draw_move(inference, view._stream)

    return think


def place_of_inference(game: Game) -> int:
    """How many bytes into a view they lie."""
    return game.engine.view.fields["_inference"][1]  # type: ignore[index]


@once_for_each_engine
def think(game: Game) -> EntryPoint:
    notice = f"Compiling the network for {game.title}. This happens once."
    return engine_entry(_think(game), (INFERENCE_BUFFER, *THREE_INTEGERS), notice)
