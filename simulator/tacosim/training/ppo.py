"""Proximal policy optimisation: from a batch of games to better weights. It needs JAX and Optax."""

import functools
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import optax

from tacosim.learning.weights import LARGEST_ACTIVATION, LIMITS, VALUES, Weights

MINIBATCH = 2048
CLIP = 0.2
LAMBDA = 0.8  # of generalised advantage estimation, along each seat's own decisions
DECAY = 0.1  # without it, weights drift until the sums of the integer network wrap round
# The weights run ahead of their latest steps. Without that, self-play circles a mixed strategy and never settles.
OPTIMISM, LEAD_KEPT = 6, 0.7
VALUE_WEIGHT = 2.5
GAME_VALUE_WEIGHT = 0.1  # that estimate is only for scripts to read, and should not crowd the rest out
# A gradient costs several times what a decision does, so only a share get one: mostly those that surprised.
SHARE_LEARNT, LEAST_SURPRISE = 0.4, 0.15

# Muon for the two hidden layers, which learns from fewer games than Adam does, and Adam for the rest.
_MATRIX = optax.contrib.MuonDimensionNumbers()
OPTIMISER = optax.chain(
    optax.clip_by_global_norm(1.0),
    optax.contrib.muon(
        learning_rate=5.0,  # both rates are multiplied by the schedule's
        adam_learning_rate=1.0,
        beta=0.9,
        ns_steps=3,
        adam_b2=0.99,
        muon_weight_dimension_numbers=Weights(_MATRIX, None, _MATRIX, None, None, None),
    ),
)


class Samples(NamedTuple):
    """A row for each decision. Inputs and legal actions are bits, packed into bytes."""

    inputs: Any
    legal: Any
    action: Any
    chance: Any  # that the action had when it was drawn
    advantage: Any
    outcomes: Any  # the targets of the two values
    weight: Any  # 0 for a row that only fills a minibatch


def advantages(values: np.ndarray, rewards: np.ndarray, is_last: np.ndarray) -> np.ndarray:
    """Each episode's decisions lie together, in order. Only its last one has a reward."""
    found = np.where(is_last, rewards, np.roll(values, -1)) - values
    places = np.flatnonzero(is_last)
    while len(places := places[(places > 0) & ~is_last[places - 1]] - 1):
        found[places] += LAMBDA * found[places + 1]
    return found


def samples_from(decisions: np.ndarray, won: np.ndarray, input_bytes: int, action_bytes: int) -> Samples:
    """`won` is 1 or 0 for each decision's seat, or a half if nobody won the game."""
    order = np.argsort(decisions["game_id"] * 8 + decisions["seat"], kind="stable")
    game_id, seat, episode, lead, value = (
        decisions[name][order] for name in ("game_id", "seat", "episode", "lead", "value")
    )
    ends_game = np.append((game_id[1:] != game_id[:-1]) | (seat[1:] != seat[:-1]), True)
    ends_episode = ends_game | (np.roll(episode, -1) != episode)
    rewards = np.where(ends_game, won[order], (np.sign(np.roll(lead, -1) - lead) + 1) / 2)
    advantage = np.empty(len(order), np.float32)
    advantage[order] = advantages(value, rewards, ends_episode)
    outcomes = np.stack([np.clip(decisions["value"] + advantage, 0, 1), won], axis=1).astype(np.float32)
    return Samples(
        decisions["inputs"].view(np.uint8)[:, :input_bytes],
        decisions["legal"].view(np.uint8)[:, :action_bytes],
        decisions["action"],
        decisions["chance"],
        (advantage - advantage.mean()) / (advantage.std() + 1e-3),
        outcomes,
        np.ones(len(order), np.float32),
    )


def _bits(packed: Any, count: int) -> Any:
    return jnp.unpackbits(packed, axis=1, count=count, bitorder="little")


def forward(weights: Weights, inputs: Any) -> Any:
    """The logits of the values and of the actions, as the integer network approximates them."""
    hidden = jnp.clip(inputs @ weights.first + weights.first_bias, 0, LARGEST_ACTIVATION)
    hidden = jnp.clip(hidden @ weights.second + weights.second_bias, 0, LARGEST_ACTIVATION)
    return hidden @ weights.outputs.T + weights.output_bias


def _loss(weights: Weights, batch: Samples, entropy_weight: float) -> Any:
    outputs = forward(weights, _bits(batch.inputs, len(weights.first)).astype(jnp.float32))
    value_logits, logits = outputs[:, :VALUES], outputs[:, VALUES:]
    is_legal = _bits(batch.legal, logits.shape[1]).astype(bool)
    log_chances = jax.nn.log_softmax(jnp.where(is_legal, logits, -1e4))
    is_taken = batch.action[:, None] == jnp.arange(logits.shape[1])
    ratio = jnp.exp((log_chances * is_taken).sum(axis=1)) / batch.chance
    gain = jnp.minimum(ratio * batch.advantage, jnp.clip(ratio, 1 - CLIP, 1 + CLIP) * batch.advantage)
    entropy = -(jnp.exp(log_chances) * log_chances).sum(axis=1)
    misjudged = optax.sigmoid_binary_cross_entropy(value_logits, batch.outcomes)
    value_loss = VALUE_WEIGHT * misjudged[:, 0] + GAME_VALUE_WEIGHT * misjudged[:, 1]
    return ((value_loss - gain - entropy_weight * entropy) * batch.weight).mean()


@functools.partial(jax.jit, donate_argnums=(0, 1))
def _step(weights: Weights, state: Any, batch: Samples, rate: float, entropy_weight: float) -> tuple[Weights, Any]:
    moments, leads = state
    steps, moments = OPTIMISER.update(jax.grad(_loss)(weights, batch, entropy_weight), moments, weights)
    moved, new_leads = [], []
    for each, step, lead, limit in zip(weights, steps, leads, LIMITS):
        new_leads.append(LEAD_KEPT * lead + OPTIMISM * rate * step)
        moved.append(jnp.clip(each + rate * (step - DECAY * each) + new_leads[-1] - lead, -limit, limit))
    return Weights(*moved), (moments, new_leads)


class Learner:
    def __init__(self, weights: Weights) -> None:
        self.weights = Weights(*map(jnp.array, weights))
        self._optimiser = OPTIMISER.init(self.weights), [jnp.zeros_like(each) for each in self.weights]

    def learn(self, decisions: np.ndarray, won: np.ndarray, rate: float, entropy_weight: float, seed: Any) -> None:
        """One pass over a sample of the decisions, each weighted by how unlikely it was to be drawn."""
        sizes = (-(-len(rows) // 8) for rows in (self.weights.first, self.weights.outputs))
        samples = samples_from(decisions, won, *sizes)
        chance = np.random.default_rng(seed)
        surprise = np.abs(samples.advantage) + LEAST_SURPRISE
        keep = np.minimum(surprise * SHARE_LEARNT / surprise.mean(), 1)
        kept = np.flatnonzero(chance.random(len(keep)) < keep)
        rows = -(-len(kept) // MINIBATCH) * MINIBATCH
        order = chance.permutation(rows)
        picked = kept[order % len(kept)]
        shuffled = Samples(*(column[picked] for column in samples))
        shuffled.weight[:] = (order < len(kept)) * keep.mean() / keep[picked]
        for start in range(0, rows, MINIBATCH):
            batch = Samples(*(column[start : start + MINIBATCH] for column in shuffled))
            self.weights, self._optimiser = _step(self.weights, self._optimiser, batch, rate, entropy_weight)

    def state(self) -> list[np.ndarray]:
        """All that a checkpoint must keep."""
        return [np.array(leaf) for leaf in jax.tree.leaves((self.weights, self._optimiser))]

    def restore(self, state: list[np.ndarray]) -> None:
        structure = jax.tree.structure((self.weights, self._optimiser))
        self.weights, self._optimiser = jax.tree.unflatten(structure, [jnp.array(leaf) for leaf in state])
