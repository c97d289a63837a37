"""From decisions and their advantages to the gradient of an actor-critic loss.

Only the inputs and the units that were on get a share of it, and the activations are those that played. That makes it
several times cheaper than a dense library's. `tests/learning/test_gradient.py` writes the loss out, and checks it.
"""

import math

import numpy as np

from tacosim.compiler.bits import lowest_bit, without_lowest_bit
from tacosim.compiler.gradients import active_units, add_times, keep_active
from tacosim.compiler.intrinsics import clear
from tacosim.compiler.routines import routine
from tacosim.compiler.vectors import WIDTH
from tacosim.engine.encoding import NO_OUTLOOK
from tacosim.engine.records import Record
from tacosim.learning.network import MOST_STAGES, network_at
from tacosim.learning.weights import (
    ACTIVATION_SCALE,
    EPISODE_VALUE,
    FIRST_ACTION,
    FIRST_OUTLOOK,
    GAME_VALUE,
    SCALES,
)
from tacosim.training.experience import GRADIENT_SCALE, lesson_at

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
def cost_of(option: Record, temperature: float, oddness_cost: float) -> float:
    """Being predictable has a cost, which keeps a learner trying things. So has being odd."""
    return temperature * math.log(option.chance + np.float32(1e-9)) + oddness_cost * option.oddness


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
            usual_cost += option.chance * cost_of(option, lesson.temperature, oddness_cost)
    for index in range(decision.move_count):
        option = decision.options[index]
        if option.chance > NEGLIGIBLE or index == decision.choice:
            extra_cost = cost_of(option, lesson.temperature, oddness_cost) - usual_cost
            error = weight * (option.chance * (advantage + extra_cost) - advantage * (index == decision.choice))
            add_output_error(experience, network, stage, FIRST_ACTION + option.action, error)
            if option.outlook != NO_OUTLOOK:
                add_output_error(experience, network, stage, FIRST_OUTLOOK + option.outlook, error)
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
