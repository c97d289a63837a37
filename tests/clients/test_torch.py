"""Policies made with torch. It is no dependency of ours, so only `.ci/run` installs it and runs these."""

import runpy

import pytest
import torch

import tacosim
from support import ROOT
from tacosim.pettingzoo import as_strategy, env


def policy_of(seed, samples=False):
    table = env("burrito", players=2)
    torch.manual_seed(seed)
    layer = torch.nn.Linear(len(table.observation_names), len(table.action_names))

    def policy(seen):
        logits = layer(torch.tensor(seen["observation"]).float()).detach()
        logits[torch.tensor(seen["action_mask"]) == 0] = -torch.inf
        return int(torch.distributions.Categorical(logits=logits).sample() if samples else logits.argmax())

    return as_strategy("burrito", policy)


def test_two_checkpoints_are_two_strategies():
    assert len(tacosim.run("burrito", policy_of(1), policy_of(2), games=10, seed=1).table) == 2


@pytest.mark.parametrize("samples", [False, True])
def test_a_policy_plays_the_same_games_on_any_number_of_workers(samples):
    policy = policy_of(1, samples)
    before = torch.get_rng_state()
    one, two = (tacosim.run("burrito", policy, "random", games=60, seed=1, workers=count) for count in (1, 2))
    assert one.seats.equals(two.seats) and torch.equal(before, torch.get_rng_state())


def test_maskable_ppo_learns_against_casual_and_enters_a_tournament():
    result = runpy.run_path(str(ROOT / "examples" / "maskable_ppo.py"))["main"](16_000)
    shares = result.tables["head_to_head"].set_index(["strategy", "opponent"])
    assert shares.low["ppo", "random"] > 0.5
