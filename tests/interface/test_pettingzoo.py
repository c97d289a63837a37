"""The environment, by PettingZoo's own tests and against the engine."""

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import tacosim
from support import ROOT

TABLES = [
    ("burrito", 3, None),
    ("burrito", 5, ROOT / "examples" / "expansion.toml"),
    ("burrito", 2, "no-show"),
    ("tacocat", 2, None),
]


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(("game", "players", "rules"), TABLES)
def test_it_passes_pettingzoos_tests(game, players, rules):
    api_test(tacosim.pettingzoo.env(game, players=players, rules=rules), num_cycles=200)
    seed_test(lambda: tacosim.pettingzoo.env(game, players=players, rules=rules), num_cycles=100)


def policy(observation):
    legal = np.flatnonzero(observation["action_mask"])
    return legal[np.flatnonzero(observation["observation"]).sum() % len(legal)]


@pytest.mark.parametrize("game", ["burrito", "tacocat"])
def test_a_policy_plays_the_same_games_as_a_strategy_and_in_the_environment(game):
    winners = tacosim.run(
        game, tacosim.pettingzoo.as_strategy(game, policy), players=2, games=8, seed=5
    ).games.winner_seat
    table = tacosim.pettingzoo.env(game, players=2)
    for game_id, winner in enumerate(winners):
        table.reset(seed=None if game_id else 5)
        rewards = {}
        for agent in table.agent_iter():
            observation, rewards[agent], ended, _, _ = table.last()
            table.step(None if ended else policy(observation))
        assert rewards == {f"player_{winner}": 1, f"player_{1 - winner}": -1}
    table.reset()
    with pytest.raises(tacosim.InputError, match="not legal"):
        table.step(int(np.argmin(table.last()[0]["action_mask"])))
