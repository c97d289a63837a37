"""The compiled part of learning: from a game's decisions to the gradient of an actor-critic loss."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from tacosim import limits
from tacosim.engine import streams
from tacosim.engine.encoding import NO_LEAD_BUCKET
from tacosim.engine.game import Game, once_for_each_engine
from tacosim.engine.loop import FINISHED, NO_CHOICE, THREE_INTEGERS, job_record, table_record
from tacosim.engine.records import (
    CERTAIN,
    FOR_STAKES,
    INFERENCE_BUFFER,
    INPUT_WORDS,
    MAX_MOVES,
    STREAM,
    Record,
    payoff,
    record,
    side_of,
)
from tacosim.jit.bits import lowest_bit, without_lowest_bit
from tacosim.jit.build import EntryPoint, engine_entry, routine
from tacosim.jit.intrinsics import address_of, call_at, clear, copy, copy_start, pointer_to
from tacosim.jit.simd import WIDTH, active_units, add_times, keep_active
from tacosim.learn.network import (
    ACTIVATION_SCALE,
    EPISODE_VALUE,
    FIRST_ACTION,
    FIRST_LEAD_BUCKET,
    GAME_VALUE,
    MOST_STAGES,
    SCALES,
    network_at,
    place_of_inference,
    weights_record,
    win_odds,
)

# The records in which a learner keeps a game's decisions, and the gradient that it makes of them.

ROOM = 4096  # decisions in one game; nothing is learnt from a longer one
# Playing and learning do not fit a processor's cache together, so this many decisions are learnt from in one go.
MOST_WAITING = 2048
GRADIENT_SCALE = 2.0**16  # gradients are summed as integers, so that no sharing of games among threads can show

OPTION = record(chance="f4", action="i2", lead_bucket="i1", oddness="i1")
DECISION = record(
    seat="i8",
    stage="i8",
    episode="i8",
    lead="i8",
    choice="i8",
    move_count="i8",
    value="f8",
    game_value="f8",
    # These three are known once the game is over.
    won="f4",
    advantage="f4",
    weight="f4",
    inputs=("i8", INPUT_WORDS),
    layers=("i2", (2, WIDTH)),
    options=(OPTION, MAX_MOVES),
)
OPTION_BYTES, BYTES_BEFORE_OPTIONS = OPTION.itemsize, DECISION.fields["options"][1]  # type: ignore[index]

# What all threads share during a round of games.
LESSON = record(
    network="i8",  # the address of the learner's weights
    think="i8",  # and that of the code that plays by them
    learn="i8",  # and that of the code that learns from the waiting decisions
    entropy_coef="f8",
    endings="i8",
    second_transposed=("i2", (MOST_STAGES, WIDTH, WIDTH)),
)

# What each thread has to itself.
EXPERIENCE = record(
    lesson="i8",
    ending="i8",  # the address of a copy of the state, from when the game's ending began
    has_ending="?",
    endings_played="i8",
    count="i8",
    waiting_count="i8",
    learnt_count="i8",
    sampling=STREAM,
    following=("i8", limits.SEATS),  # each seat's next decision, while a game is gone through backwards
    advantages=("f8", limits.SEATS),  # and that decision's advantage
    errors=("f4", (2, WIDTH)),
    activations=("f4", WIDTH),
    gradient=weights_record("i4"),
    decisions=(DECISION, ROOM),
    waiting=(DECISION, MOST_WAITING),
)
lesson_at, experience_at = pointer_to(LESSON), pointer_to(EXPERIENCE)


# How much better each decision of a game turned out than the network expected, and which ones to learn from.

LAMBDA = 0.55  # of generalised advantage estimation, along each seat's own decisions
# A gradient costs more than a decision does, so only a share get one: mostly those that surprised.
LEAST_SURPRISE, FULL_SURPRISE = 0.025, 0.34
MOST_ADVANTAGE = 16.0  # so that no sum overflows


@routine
def advantage_of(experience: Record, place: int, won: float) -> float:
    """Call it for each decision in turn, from the game's last. An episode within a game has its own winner."""
    decision = experience.decisions[place]
    seat, outcome = decision.seat, won
    if experience.following[seat]:
        later = experience.decisions[experience.following[seat]]
        outcome = later.value + LAMBDA * experience.advantages[seat]
        if later.episode != decision.episode:
            outcome = (np.sign(later.lead - decision.lead) + 1) / 2
    experience.following[seat], experience.advantages[seat] = place, outcome - decision.value
    return outcome - decision.value


@routine
def give_credit(experience: Record, lesson: Record, state: Record) -> None:
    """Draw decisions to wait for learning. Each counts for as many as it stands for."""
    clear(experience.following)
    count = 0 if experience.count == ROOM else experience.count
    for place in range(count - 1, -1, -1):
        decision = experience.decisions[place]
        decision.won = payoff(state, side_of(state.teams, decision.seat))
        decision.advantage = advantage_of(experience, place, decision.won)
        if state.scoring.kind == FOR_STAKES:  # which can pass what an estimate can reach, so none stands in for them
            decision.advantage = min(max(decision.won - decision.value, -MOST_ADVANTAGE), MOST_ADVANTAGE)
        chance = min(1.0, (abs(decision.advantage) + LEAST_SURPRISE) / FULL_SURPRISE)
        if streams.fraction(experience.sampling) < chance:
            decision.weight = 1 / chance
            size = BYTES_BEFORE_OPTIONS + decision.move_count * OPTION_BYTES
            copy_start(experience.waiting[experience.waiting_count], decision, size)
            experience.waiting_count += 1
            if experience.waiting_count == MOST_WAITING:
                call_at(lesson.learn, experience, 0, 0, 0)
    experience.count = 0


# From decisions and their advantages to the gradient of an actor-critic loss.
#
# Only the inputs and the units that were on get a share of it, and the activations are those that played. That makes it
# several times cheaper than a dense library's. `tests/learning/test_gradient.py` writes the loss out, and checks it.

VALUE_WEIGHT = 0.35
GAME_VALUE_WEIGHT = 0.02  # that estimate is only for scripts to read, and should not crowd the rest out
# What a step of oddness costs, in chances to win: in an open game, and more as the result becomes certain.
ODDNESS_COST, SETTLED_FACTOR = 0.0004, 16
NEGLIGIBLE = 1e-4  # a move's chance
SECOND_SCALE, OUTPUT_SCALE = SCALES.second, SCALES.outputs


@routine
def add_output_error(experience: Record, network: Record, stage: int, output: int, error: float) -> None:
    add_times(experience.errors[1], network.outputs[stage, output], error / OUTPUT_SCALE)
    add_times(experience.gradient.outputs[stage, output], experience.activations, error)
    experience.gradient.output_bias[stage, output] += int(error)


@routine
def pass_errors_back(experience: Record, lesson: Record, decision: Record) -> None:
    gradient, stage, errors = experience.gradient, decision.stage, experience.errors
    keep_active(errors[1], decision.layers[1])
    add_times(gradient.second_bias[stage], errors[1], 1.0)
    for first in range(0, WIDTH, 64):
        left = active_units(decision.layers[1], first)
        while left:
            unit = first + lowest_bit(left)
            add_times(errors[0], lesson.second_transposed[stage, unit], errors[1, unit] / SECOND_SCALE)
            left = without_lowest_bit(left)
        left = active_units(decision.layers[0], first)
        while left:
            unit = first + lowest_bit(left)
            add_times(gradient.second[stage, unit], errors[1], decision.layers[0, unit] / ACTIVATION_SCALE)
            left = without_lowest_bit(left)
    keep_active(errors[0], decision.layers[0])
    add_times(gradient.first_bias, errors[0], 1.0)
    for word in range(network_at(lesson.network).input_words):
        left = int(decision.inputs[word])
        while left:
            add_times(gradient.first[64 * word + lowest_bit(left)], errors[0], 1.0)
            left = without_lowest_bit(left)


@routine
def cost_of(option: Record, entropy_coef: float, oddness_cost: float) -> float:
    """The entropy bonus, plus a penalty for moves that look unnatural."""
    return entropy_coef * math.log(option.chance + np.float32(1e-9)) + oddness_cost * option.oddness


@routine
def learn_from_decision(experience: Record, lesson: Record, decision: Record) -> None:
    network, stage = network_at(lesson.network), decision.stage
    advantage, won, weight = decision.advantage, decision.won, decision.weight * GRADIENT_SCALE
    clear(experience.errors)
    clear(experience.activations)
    add_times(experience.activations, decision.layers[1], 1 / ACTIVATION_SCALE)
    add_output_error(experience, network, stage, EPISODE_VALUE, -weight * VALUE_WEIGHT * advantage)
    add_output_error(experience, network, stage, GAME_VALUE, weight * GAME_VALUE_WEIGHT * (decision.game_value - won))
    oddness_cost, usual_cost = ODDNESS_COST * (1 + SETTLED_FACTOR * (2 * decision.value - 1) ** 8), 0.0
    for index in range(decision.move_count):
        option = decision.options[index]
        if option.chance > NEGLIGIBLE:
            usual_cost += option.chance * cost_of(option, lesson.entropy_coef, oddness_cost)
    for index in range(decision.move_count):
        option = decision.options[index]
        if option.chance > NEGLIGIBLE or index == decision.choice:
            extra_cost = cost_of(option, lesson.entropy_coef, oddness_cost) - usual_cost
            error = weight * (option.chance * (advantage + extra_cost) - advantage * (index == decision.choice))
            add_output_error(experience, network, stage, FIRST_ACTION + option.action, error)
            if option.lead_bucket != NO_LEAD_BUCKET:
                add_output_error(experience, network, stage, FIRST_LEAD_BUCKET + option.lead_bucket, error)
    pass_errors_back(experience, lesson, decision)


def learn_from_waiting(experience: Record, _first: int, _second: int, _third: int) -> int:
    lesson = lesson_at(experience.lesson)
    for stage in range(MOST_STAGES):  # one at a time, for the cache's sake
        for place in range(experience.waiting_count):
            if experience.waiting[place].stage == stage:
                learn_from_decision(experience, lesson, experience.waiting[place])
    experience.learnt_count += experience.waiting_count
    experience.waiting_count = 0
    return 0


# The compiled steps that a learner adds to the one loop: noting each decision, and taking in each game.


def _think_and_note(game: Game) -> Callable[..., int]:
    episode_of, oddness_of, place_in_view = game.encoding.episode_of, game.encoding.oddness_of, place_of_inference(game)
    view_at, state_at, job_at = map(pointer_to, (game.engine.view, game.engine.state, job_record(game.engine)))

    def think_and_note(inference: Record, question: int, _second: int, _third: int) -> int:
        view, network = view_at(address_of(inference) - place_in_view), network_at(inference.network)
        job = job_at(view._job)
        experience = experience_at(job.experience)
        lesson = lesson_at(experience.lesson)
        choice = call_at(lesson.think, inference, question, 0, 0)
        if lesson.endings and inference.stage and not experience.has_ending:
            experience.has_ending = True
            copy(state_at(experience.ending), job.table.state)
        if experience.count == ROOM:
            return choice
        decision = experience.decisions[experience.count]
        experience.count += 1
        copy(decision.inputs, inference.inputs)
        copy(decision.layers, inference.layers)
        decision.seat, decision.stage = job.table.state.decider, inference.stage
        decision.choice, decision.move_count = choice, inference.move_count
        decision.episode, decision.lead = episode_of(view)
        decision.value = win_odds(network, inference, EPISODE_VALUE) / CERTAIN
        decision.game_value = win_odds(network, inference, GAME_VALUE) / CERTAIN
        share = 1 / inference.policy_total
        for index in range(inference.move_count):
            option = decision.options[index]
            option.chance = inference.policy_weights[index] * share
            option.action, option.lead_bucket = inference.actions[index], inference.lead_buckets[index]
            option.oddness = oddness_of(view, view._moves[index]) if option.chance > NEGLIGIBLE else 0
        return choice

    return think_and_note


def _play_and_learn(game: Game) -> Callable[..., int]:
    state_at, job_at = pointer_to(game.engine.state), pointer_to(job_record(game.engine))

    def play_and_learn(table: Record, choice: int, game_key: int, _third: int) -> int:
        """Play a game, and then its ending again with other luck, as often as the lesson says."""
        job, state = job_at(table.views[0]._job), table.state
        experience = experience_at(job.experience)
        lesson = lesson_at(experience.lesson)
        status = call_at(job.play_on, table, choice, game_key, 0)
        while status == FINISHED:
            streams.start(experience.sampling, job.game_key, -1 - experience.endings_played)
            give_credit(experience, lesson, state)
            if not experience.has_ending or experience.endings_played == lesson.endings:
                experience.has_ending, experience.endings_played = False, 0
                break
            experience.endings_played += 1
            copy(state, state_at(experience.ending))
            key = streams.bits(experience.sampling)
            streams.start(state.shuffling, key, streams.SHUFFLING)
            streams.start(state.luck, key, streams.LUCK)
            status = call_at(job.play_on, table, NO_CHOICE, 0, 0)
        return status

    return play_and_learn


class LearningSteps(NamedTuple):
    think: EntryPoint
    play_game: EntryPoint
    learn: EntryPoint


@once_for_each_engine
def learning_steps(game: Game) -> LearningSteps:
    notice = f"Compiling the learner for {game.title}. This happens once."
    return LearningSteps(
        engine_entry(_think_and_note(game), (INFERENCE_BUFFER, *THREE_INTEGERS), notice),
        engine_entry(_play_and_learn(game), (table_record(game.engine), *THREE_INTEGERS)),
        engine_entry(learn_from_waiting, (EXPERIENCE, *THREE_INTEGERS)),
    )
