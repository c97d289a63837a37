"""The integer network and the compiled gradient, beside the same network and loss written out in NumPy."""

import numpy as np
import pytest

from tacosim.engine.records import blank
from tacosim.learn.network import FIRST_ACTION, FIRST_LEAD_BUCKET, Weights, as_floats
from tacosim.learn.players import SHIPPED, read_player
from tacosim.runs.request import Request
from tacosim.training import gradient
from tacosim.training.course import as_strategy
from tacosim.training.gradient import EXPERIENCE, GRADIENT_SCALE
from tacosim.training.loop import Practice

TEMPERATURE = 0.02


def practised(player, games):
    """The gradient from some games, and the decisions behind it."""
    request = Request(player.game.name, {"seed": 1, "workers": 1})
    arm = request.arm("0", [as_strategy(request, player, "learner")], player.players, player.rules[0])
    practice = Practice(request.plan([arm]), request.scripts, request.pace, endings=1)
    found, _ = practice.play(player.weights, TEMPERATURE, 0, games)
    ((experience, _),) = practice._player.by_thread.values()
    return found, experience["waiting"][experience["waiting"]["weight"] > 0]


def outputs_for(weights, decision):
    """The logits of the two values, and the log of each move's chance."""
    bits = np.unpackbits(decision["inputs"].view(np.uint8), count=len(weights.first), bitorder="little")
    stage, options = decision["stage"], decision["options"][: decision["move_count"]]
    hidden = np.maximum(bits @ weights.first + weights.first_bias, 0)
    hidden = np.maximum(hidden @ weights.second[stage] + weights.second_bias[stage], 0)
    outputs = weights.outputs[stage] @ hidden + weights.output_bias[stage]
    logits = outputs[FIRST_ACTION + options["action"]]
    logits += outputs[FIRST_LEAD_BUCKET + options["lead_bucket"]] * (options["lead_bucket"] > 0)
    return outputs[:2], logits - np.logaddexp.reduce(logits), options


def loss(weights, decisions):
    total = 0.0
    for decision in decisions:
        values, log_chances, options = outputs_for(weights, decision)
        targets = np.array([decision["value"] + decision["advantage"], decision["won"]])
        misjudged = (np.logaddexp(0, values) - targets * values) @ [gradient.VALUE_WEIGHT, gradient.GAME_VALUE_WEIGHT]
        oddness_cost = gradient.ODDNESS_COST * (1 + gradient.SETTLED_FACTOR * (2 * decision["value"] - 1) ** 8)
        cost = np.exp(log_chances) @ (TEMPERATURE * log_chances + oddness_cost * options["oddness"])
        total += decision["weight"] * (misjudged + cost - decision["advantage"] * log_chances[decision["choice"]])
    return total


@pytest.mark.parametrize("path", sorted(SHIPPED.glob("*/*.npz")), ids=lambda path: f"{path.parent.name}-{path.stem}")
@pytest.mark.slow
def test_the_integer_network_gives_the_trained_ones_chances(path):
    player = read_player(None, path)
    weights, (_, decisions) = as_floats(player.weights), practised(player, 20)
    outputs = [outputs_for(weights, each) for each in decisions]
    errors = np.array([np.abs(np.exp(log_chances) - options["chance"]).max() for _, log_chances, options in outputs])
    assert len(errors) > 200 and errors.mean() < 0.01 and errors.max() < 0.15  # from rounding to 16 bits
    assert np.mean([options["chance"].max() < 0.9 for *_, options in outputs]) > 0.05, "It mixes its moves."


@pytest.mark.parametrize("part", Weights._fields)
@pytest.mark.slow
def test_the_gradient_is_the_slope_of_the_loss(part):
    player = read_player(None, SHIPPED / "1" / "burrito-3.npz")
    found, decisions = practised(player, 6)
    assert set(decisions["stage"]) == {0, 1, 2}
    weights = Weights(*(each.astype(float) for each in as_floats(player.weights)))
    own, slope = getattr(weights, part), getattr(found, part) / GRADIENT_SCALE
    # Along its own signs, with random sizes, a missing or misplaced term changes the slope.
    direction = np.sign(slope) * np.random.default_rng(1).random(own.shape)
    above, below = (loss(weights._replace(**{part: own + step * direction}), decisions) for step in (1e-7, -1e-7))
    assert (above - below) / 2e-7 == pytest.approx((slope * direction).sum(), rel=0.05)


def test_advantages_run_back_along_each_seats_episode_alone():
    experience = blank(EXPERIENCE)
    for name, values in {
        "seat": [0, 1, 0, 0],
        "episode": [0, 0, 0, 1],
        "lead": [0, 0, 0, 1],
        "value": [0.5, 0.6, 0.25, 0.5],
    }.items():
        experience["decisions"][name][:4] = values
    # Seat 0 wins the first episode, and loses the game.
    found = [gradient.advantage_of(experience, place, won) for place, won in ((3, 0), (2, 0), (1, 1), (0, 0))]
    assert found == pytest.approx([-0.5, 0.75, 0.4, -0.25 + gradient.LAMBDA * 0.75])
