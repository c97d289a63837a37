"""The environment, by PettingZoo's own tests and against the engine."""

import copy
import itertools
import pickle

import numpy as np
import pytest
from pettingzoo.test import api_test, seed_test

import tacosim
from support import FIESTA, ROOT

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


def play_on(table):
    """The rest of the game, as everything that the agents are shown."""
    shown = []
    for agent in table.agent_iter():
        seen, reward, ended, _, _ = table.last()
        shown.append((agent, seen["observation"].tobytes(), reward))
        table.step(None if ended else policy(seen))
    return shown


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("opponents", [None, "casual", ["master", "bot.py"]])
def test_a_copy_plays_on_identically(write, opponents):
    write(
        "bot.py",
        "import random\ndef rate(view, move):\n    view.memory[0] += 1\n"
        "    return random.random() + view.memory[0] % 3",
    )
    table = tacosim.pettingzoo.env("burrito", players=3, opponents=opponents)
    table.reset(seed=np.int64(7))
    for _ in range(5):
        table.step(policy(table.last()[0]))
    copies = [copy.deepcopy(table), pickle.loads(pickle.dumps(table))]
    rest = play_on(table)
    assert len(rest) > 5 and all(play_on(each) == rest for each in copies)


def test_a_live_game_can_be_copied():
    game = tacosim.new_game("burrito", position={"hands": [["food1", "food2"], ["ache1", "no_bueno"]]}, seed=1)
    game.apply(game.moves()[0])
    games = [copy.deepcopy(game), pickle.loads(pickle.dumps(game)), game]
    for each in games:
        while not each.over:
            each.apply(each.ask("greedy") if each.view().turn < 4 else each.moves()[0])
    assert games[0].events.equals(game.events) and games[1].events.equals(game.events)


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_one_agent_meets_opponents_from_every_seat_and_plays_a_runs_games():
    table = tacosim.pettingzoo.env("burrito", players=3, opponents="casual")
    api_test(table, num_cycles=100)
    strategy = tacosim.pettingzoo.as_strategy("burrito", policy)
    seats = tacosim.run("burrito", strategy, "casual", players=3, games=9, seed=5).seats.query("strategy == 'policy'")
    assert table.possible_agents == ["player_0"] and set(seats.seat) == {0, 1, 2}
    for row in seats.itertuples():
        table.reset(seed=None if row.game_id else 5)
        assert table.infos["player_0"]["seat"] == row.seat and play_on(table)[-1][2] == (1 if row.won else -0.5)


def test_an_odd_seed_or_render_mode_is_refused():
    with pytest.raises(tacosim.InputError, match="seed cannot be 1.5"):
        tacosim.pettingzoo.env("tacocat").reset(seed=1.5)
    with pytest.raises(tacosim.InputError, match="Unknown render_mode 'rgb_array'"):
        tacosim.pettingzoo.env("tacocat", render_mode="rgb_array")


@pytest.mark.parametrize(("game", "players", "rules"), [*TABLES, ("burrito", 4, [FIESTA, "teams=2"])])
def test_every_bit_and_action_has_a_name_that_agrees_with_the_game(game, players, rules):
    table = tacosim.pettingzoo.env(game, players=players, rules=rules)
    table.reset(seed=3)
    live = tacosim.new_game(game, players=players, rules=rules, seed=3)
    session, names = live._session, table.observation_names
    cards, encoding = session.game.cards(session.arm.rules), session.game.encoding
    kinds = len(encoding.kinds(session.arm.rules))
    assert len(set(names)) == sum(
        encoding.inputs[block].size(kinds, players) for block in encoding.shown_blocks(live.view())
    )
    assert len(set(table.action_names)) == encoding.actions.size(kinds, players)
    while not live.over:
        seen, view = table.last()[0], live.view()
        bits, action = dict(zip(names, seen["observation"])), policy(seen)
        assert all(bits[f"{key} in my hand >= 2"] == (view.hand[card] >= 2) for key, card in cards.items())
        if game == "burrito":
            assert bits["pile size <= 10"] == (view.pile_size <= 10)
            if len(encoding.shown_blocks(view)) > 1:
                assert bits["play goes backwards"] == view.is_reversed
                for seat, (key, card) in itertools.product(range(1, players), cards.items()):
                    assert bits[f"opponent {seat}: {key} in the meal >= 2"] == (view.seats[seat].meal[card] >= 2)
            assert bits["opponent 1: known points >= 3"] == (view.seats[1].points >= 3)
        else:
            assert bits["rounds that I have won >= 2"] == (view.rounds_won[0] >= 2)
        (move,) = (each for each in live.moves() if encoding.action_of(each, kinds) == action)
        named = set(table.action_names[action].split()) & set(cards)
        assert {cards[key] for key in named} <= {move.card}
        live.apply(move)
        table.step(action)
