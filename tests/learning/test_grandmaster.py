"""`grandmaster`: master with a tree search."""

import shutil
from pathlib import Path

import pytest

import tacosim
from support import DATA, ROOT, share_error
from tacosim.games import GAMES

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(("game", "players", "games"), [("burrito", 2, 800), ("burrito", 3, 600), ("tacocat", 2, 4000)])
def test_it_beats_master(game, players, games):
    rate = tacosim.run(game, "grandmaster", "master", players=players, games=games, seed=1).table.win_rate[0]
    assert rate > 1 / players + share_error(1 / players, games)


def test_it_finds_the_one_winning_move_for_a_network_that_knows_nothing():
    """Serving myself the +1 ties it. Only the -3 leaves the opponent's last card, a +1, too small to catch up."""
    tacosim.train("burrito", players=2, start="scratch", games=1, test_games=1, seed=1, save="new.npz")
    position = {"hands": [["food1", "ache3"], ["food1"]], "pile": []}
    for seed in range(8):
        game = tacosim.new_game("burrito", position=position, seed=seed)
        move = game.ask("grandmaster:network=new.npz")
        assert (move.card, move.target) == (tacosim.games.burrito.ACHE3, 1)


@pytest.mark.parametrize("game", GAMES)
def test_its_games_are_the_same_on_any_workers_and_in_a_replay(game):
    lineup = ["grandmaster:effort=0.2", "master"]
    one, two = (tacosim.run(game, lineup, games=20, seed=1, workers=workers) for workers in (1, 2))
    assert one.games.equals(two.games) and tacosim.replay(one, game_id=7).turns == one.games.turns[7]


@pytest.mark.parametrize(("rules", "players"), [("no-show", 4), (ROOT / "examples" / "expansion.toml", 8)])
def test_it_plays_under_other_rules_and_at_the_largest_table(rules, players):
    result = tacosim.run("burrito", "grandmaster:effort=0.2", "random", rules=rules, players=players, games=150, seed=1)
    assert result.table.low[0] > 1 / players


def test_a_search_that_fills_its_tree_still_moves():
    game = tacosim.new_game("tacocat", seed=1)
    assert game.ask("grandmaster:effort=20") in game.moves()


def test_it_takes_a_saved_player_which_is_stored_and_named_in_the_command():
    shutil.copy(DATA / "player-1.npz", "our player.npz")
    spec = "grandmaster:network=our player.npz,effort=0.1"
    whole = tacosim.run("tacocat", spec, "casual", games=20, seed=1)
    as_pair = ("grandmaster", {"network": Path("our player.npz"), "effort": 0.1})
    tacosim.run("tacocat", as_pair, "casual", games=10, seed=1, out="kept")
    assert (
        whole.table.strategy[0] == spec and f"network={Path('our player.npz').absolute()},effort=0.1" in whole.command
    )
    shipped = tacosim.run("tacocat", "grandmaster:effort=0.1", "casual", games=20, seed=1)
    Path("our player.npz").unlink()
    assert tacosim.resume("kept", games=20).games.equals(whole.games)
    assert not shipped.games.turns.equals(whole.games.turns)
