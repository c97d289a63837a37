"""What every game must do, whether it is built in or a user's. A new game needs no test of its own for these."""

import pickle
import random

import numpy as np
import pytest

import tacosim
from support import COURT, PATIENCE, ROOT
from tacosim.games import GAMES, open_game

EXAMPLES = [str(path) for path in sorted((ROOT / "examples" / "games").glob("*.py")) if "def turn" in path.read_text()]
pytestmark = pytest.mark.slow


@pytest.fixture(params=[*GAMES, COURT, PATIENCE, *EXAMPLES], ids=lambda name: name.rpartition("/")[2])
def name(request):
    return request.param


def decisions(game, seed):
    chance = random.Random(seed)
    while not game.over:
        yield game
        game.apply(chance.choice(game.moves()))


def test_the_examples_are_found():
    assert len(EXAMPLES) >= 3


def test_moves_are_distinct_and_read_differently(name):
    for game in decisions(tacosim.new_game(name, seed=1), 1):
        assert 1 < len(set(map(game.describe, game.moves()))) == len(set(game.moves())) == len(game.moves())


def test_a_copy_goes_on_as_the_game_does(name):
    game = tacosim.new_game(name, seed=2)
    game.apply(game.moves()[-1])
    copy = pickle.loads(pickle.dumps(game))
    for each in (game, copy):
        list(decisions(each, 2))
    assert copy.events.equals(game.events) and copy.scores == game.scores


def test_a_batch_its_replays_and_its_events_tell_the_same_games(name):
    result = tacosim.run(name, "random", games=6, seed=3)
    events = tacosim.events(result)
    for game_id, row in result.games.iterrows():
        told = tacosim.replay(result, game_id=game_id)
        assert (told.scores, told.turns) == (list(row.filter(regex=r"^score_\d")), row.turns)
        assert list(told.events.action) == list(events.action[events.game_id == game_id])


def test_rows_depend_on_the_seed_alone(name):
    lineup = [*open_game(name).roster[:1], "random"][-open_game(name).seats[-1] :]

    def rows(games, workers, seed=7):
        return tacosim.run(name, lineup, games=games, workers=workers, seed=seed)

    one = rows(3000, 1)
    for workers in (2, 5):
        other = rows(3000, workers)
        assert other.games.equals(one.games) and other.table.equals(one.table)
    assert rows(1000, 2).games.equals(one.games[:1000])
    assert not rows(1000, 2, seed=8).games.equals(one.games[:1000])


def test_every_input_and_action_has_a_name_of_its_own_and_the_mask_is_the_moves(name):
    table, game = tacosim.pettingzoo.env(name), tacosim.new_game(name, seed=4)
    table.reset(seed=4)
    seen = table.last()[0]
    assert len(set(table.observation_names)) == len(seen["observation"])
    assert len(set(table.action_names)) == len(seen["action_mask"])
    assert np.count_nonzero(seen["action_mask"]) == len(game.moves())
