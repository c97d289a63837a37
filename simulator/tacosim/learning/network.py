"""The network inside the compiled loop. It reads only the view, and all its arithmetic is in integers."""

import functools
from collections.abc import Callable
from decimal import Decimal

import numpy as np

from tacosim.compiler.intrinsics import address_of, clear, copy, pointer_to
from tacosim.compiler.routines import EntryPoint, routine
from tacosim.compiler.vectors import WIDTH, add_rows, dot, multiply, rectify
from tacosim.engine import streams
from tacosim.engine.encoding import Encoding, put_flag
from tacosim.engine.game import Game
from tacosim.engine.job import job_record
from tacosim.engine.loop import THREE_INTEGERS
from tacosim.engine.records import CERTAIN, INPUT_WORDS, MOVE_ODDS, THOUGHTS, WIN_ODDS, Record, blank, record
from tacosim.learning.weights import LOGIT_SCALE, VALUES, Weights

MOST_INPUTS, MOST_ACTIONS = 64 * (INPUT_WORDS - 1), 512
ACTION_WORDS = MOST_ACTIONS // 64

NETWORK = record(
    kinds="i8",
    players="i8",
    input_words="i8",
    is_learning="?",
    first_bias=("i2", WIDTH),
    second_bias=("i2", WIDTH),
    output_bias=("i2", VALUES + MOST_ACTIONS),
    second=("i2", (WIDTH, WIDTH)),
    outputs=("i2", (VALUES + MOST_ACTIONS, WIDTH)),
    first=("i2", (MOST_INPUTS, WIDTH)),
)
network_at = pointer_to(NETWORK)

# What a learner notes of one decision.
DECISION = record(
    inputs=("i8", INPUT_WORDS),
    legal=("i8", ACTION_WORDS),
    game_id="i8",
    seat="i4",
    action="i4",
    episode="i4",
    lead="i4",
    chance="f4",
    value="f4",
)
EXPERIENCE = record(count="i8", room="i8", decisions="i8")  # the last is an array's address
decision_at, experience_at = pointer_to(DECISION), pointer_to(EXPERIENCE)
DECISION_BYTES = DECISION.itemsize

# A move's odds by how far its logit lies below the best. Decimals give the same table on every machine.
LOGIT_STEP = 8
ODDS = np.array([int(CERTAIN * (Decimal(-step * LOGIT_STEP) / LOGIT_SCALE).exp()) for step in range(900)], np.int32)


def load_weights(network: Record, weights: Weights) -> None:
    for name, values in zip(weights._fields, weights):
        network[name][: len(values)] = values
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
    return (dot(thoughts.layers[1], network.outputs[output]) >> 16) + network.output_bias[output]


@routine
def weigh_moves(network: Record, thoughts: Record) -> None:
    add_rows(thoughts.layers[0], network.first_bias, network.first, thoughts.inputs, network.input_words)
    rectify(thoughts.layers[0], 1)
    multiply(thoughts.layers[1], network.second_bias, network.second, thoughts.layers[0])
    rectify(thoughts.layers[1], 2)
    best = -(2**31)
    for index in range(thoughts.move_count):
        thoughts.odds[index] = logit(network, thoughts, VALUES + thoughts.actions[index])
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


@routine
def note_decision(job: Record, network: Record, thoughts: Record, choice: int, episode: int, lead: int) -> None:
    experience = experience_at(job.experience)
    if experience.count == experience.room:
        return
    decision = decision_at(experience.decisions + experience.count * DECISION_BYTES)
    experience.count += 1
    copy(decision.inputs, thoughts.inputs)
    clear(decision.legal)
    for index in range(thoughts.move_count):
        put_flag(decision.legal, thoughts.actions[index], 1)
    decision.game_id, decision.seat = job.game_id, job.table.state.decider
    decision.action, decision.episode, decision.lead = thoughts.actions[choice], episode, lead
    decision.chance = thoughts.odds[choice] / thoughts.odds_in_all
    decision.value = win_odds(network, thoughts, 0) / CERTAIN


def _think(game: Game, encoding: Encoding) -> Callable[..., int]:
    encode, action_of, episode_of = encoding.encode, encoding.action_of, encoding.episode_of
    view_at, job_at = pointer_to(game.engine.view), pointer_to(job_record(game.engine))
    place_in_view = game.engine.view.fields["_thoughts"][1]  # type: ignore[index]

    def think(thoughts: Record, question: int, _second: int, _third: int) -> int:
        view, network = view_at(address_of(thoughts) - place_in_view), network_at(thoughts.network)
        if not thoughts.is_ready:
            clear(thoughts.inputs)
            encode(view, network.kinds, network.players, thoughts.inputs)
            for index in range(thoughts.move_count):
                # A script may have written on the moves.
                thoughts.actions[index] = action_of(view._moves[index], network.kinds) % MOST_ACTIONS
            weigh_moves(network, thoughts)
        if question == WIN_ODDS:
            return win_odds(network, thoughts, 1)
        if question == MOVE_ODDS:
            return 0
        choice = draw_move(thoughts, view._stream)
        if network.is_learning:
            episode, lead = episode_of(view)
            note_decision(job_at(view._job), network, thoughts, choice, episode, lead)
        return choice

    return think


@functools.cache
def think(game: Game, encoding: Encoding) -> EntryPoint:
    notice = f"Compiling the network for {game.title}. This happens once."
    return EntryPoint(
        _think(game, encoding), (THOUGHTS, *THREE_INTEGERS), f"{game.name} think {encoding.version}", notice
    )
