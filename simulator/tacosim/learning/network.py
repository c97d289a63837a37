"""The network inside the compiled loop. It reads only the view, and all its arithmetic is in integers."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

import numpy as np

from tacosim.compiler.bits import lowest_bit, without_lowest_bit
from tacosim.compiler.intrinsics import address_of, clear, copy, pointer_to
from tacosim.compiler.routines import EntryPoint, routine
from tacosim.compiler.vectors import WIDTH, dot, follow_inputs, multiply, rectify
from tacosim.engine import streams
from tacosim.engine.encoding import NO_OUTLOOK
from tacosim.engine.game import Game, once_for_each_engine
from tacosim.engine.loop import THREE_INTEGERS
from tacosim.engine.records import (
    CERTAIN,
    INPUT_WORDS,
    INPUTS_ALONE,
    MOVE_ODDS,
    THOUGHTS,
    WIN_ODDS,
    Record,
    blank,
    record,
)
from tacosim.learning.weights import FIRST_ACTION, FIRST_OUTLOOK, GAME_VALUE, LOGIT_SCALE, Weights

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
def odds_below(gap: int) -> int:
    return int(ODDS[min((gap + LOGIT_STEP // 2) // LOGIT_STEP, len(ODDS) - 1)])


@routine
def logit(network: Record, thoughts: Record, output: int) -> int:
    stage = thoughts.stage
    return (dot(thoughts.layers[1], network.outputs[stage, output]) >> 16) + int(network.output_bias[stage, output])


@routine
def work_out_first_layer(network: Record, thoughts: Record) -> None:
    """Most inputs are as they were at this seat's last decision, so only the rows of the others are read."""
    if not thoughts.has_sums:
        copy(thoughts.sums, network.first_bias)
        clear(thoughts.summed_inputs)
        thoughts.has_sums = True
    follow_inputs(thoughts.sums, network.first, thoughts.summed_inputs, thoughts.inputs, network.input_words)
    copy(thoughts.summed_inputs, thoughts.inputs)
    rectify(thoughts.layers[0], thoughts.sums, 1)


@routine
def weigh_moves(network: Record, thoughts: Record) -> None:
    work_out_first_layer(network, thoughts)
    stage = thoughts.stage
    multiply(thoughts.layers[1], network.second_bias[stage], network.second[stage], thoughts.layers[0])
    rectify(thoughts.layers[1], thoughts.layers[1], 2)
    left = 0  # a bit for each outlook; many moves share one
    for index in range(thoughts.move_count if stage else 0):
        left |= 1 << int(thoughts.outlooks[index])
    while left:
        outlook, left = lowest_bit(left), without_lowest_bit(left)
        thoughts.outlook_logits[outlook] = logit(network, thoughts, FIRST_OUTLOOK + outlook)
    thoughts.outlook_logits[NO_OUTLOOK], best = 0, -(2**31)
    for index in range(thoughts.move_count):
        own = logit(network, thoughts, FIRST_ACTION + thoughts.actions[index])
        thoughts.odds[index] = own + thoughts.outlook_logits[thoughts.outlooks[index]]
        best = max(best, int(thoughts.odds[index]))
    odds_in_all = 0
    for index in range(thoughts.move_count):
        thoughts.odds[index] = odds_below(best - thoughts.odds[index])
        odds_in_all += int(thoughts.odds[index])
    thoughts.odds_in_all = odds_in_all
    thoughts.is_ready = True


@routine
def win_odds(network: Record, thoughts: Record, value: int) -> int:
    """The chance to win, out of CERTAIN."""
    lead = logit(network, thoughts, value)
    winning, losing = odds_below(max(-lead, 0)), odds_below(max(lead, 0))
    return winning * CERTAIN // (winning + losing)


@routine
def draw_move(thoughts: Record, stream: Record) -> int:
    lot, choice = streams.below(stream, thoughts.odds_in_all), 0
    for index in range(thoughts.move_count):
        lot -= thoughts.odds[index]
        choice += int(lot >= 0)
    return choice


def _think(game: Game) -> Callable[..., int]:
    encoding = game.encoding
    encode, stage_of = encoding.encode, encoding.stage_of
    action_of, outlook_of = encoding.action_of, encoding.outlook_of
    view_at, place_in_view = pointer_to(game.engine.view), place_of_thoughts(game)

    def think(thoughts: Record, question: int, _second: int, _third: int) -> int:
        view, network = view_at(address_of(thoughts) - place_in_view), network_at(thoughts.network)
        if not thoughts.is_encoded:
            clear(thoughts.inputs)
            thoughts.stage = stage_of(view)
            encode(view, network.kinds, network.players, thoughts.stage, thoughts.inputs)
            thoughts.is_encoded = True
        if question == INPUTS_ALONE:
            return 0
        if not thoughts.is_ready:
            for index in range(thoughts.move_count):
                move = view._moves[index]  # which a script may have written on
                thoughts.actions[index] = action_of(move, network.kinds) % MOST_ACTIONS
                thoughts.outlooks[index] = outlook_of(view, move) if thoughts.stage else NO_OUTLOOK
            weigh_moves(network, thoughts)
        if question == WIN_ODDS:
            return win_odds(network, thoughts, GAME_VALUE)
        return 0 if question == MOVE_ODDS else draw_move(thoughts, view._stream)

    return think


def place_of_thoughts(game: Game) -> int:
    """How many bytes into a view they lie."""
    return game.engine.view.fields["_thoughts"][1]  # type: ignore[index]


@once_for_each_engine
def think(game: Game) -> EntryPoint:
    notice = f"Compiling the network for {game.title}. This happens once."
    return EntryPoint(_think(game), (THOUGHTS, *THREE_INTEGERS), f"{game.engine.name} think", notice)
