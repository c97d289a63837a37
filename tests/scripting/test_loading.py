"""Scripts as people write and save them."""

import warnings
from pathlib import Path

import pytest

import tacosim
from support import shell
from tacosim.games.burrito import FOOD3, PLAY

CONTRACT = """
    from tacosim.games.burrito import FOOD3, PLAY

    GAME = "burrito"
    PARAMS = {"appetite": 2.0}
    RANGES = {"appetite": (0, 5)}

    def rate(view, move):
        if move.action == PLAY and move.card == FOOD3 and move.target == 0:
            return view.params.appetite
        return 0
"""
FIRST, LAST = (f"def choose(view, moves):\n    return moves[{index}]\n" for index in (0, -1))

pytestmark = pytest.mark.filterwarnings("error::tacosim.TacosimWarning")


def scores(strategy, game="burrito", games=200, **options):
    return (
        tacosim.run(game, strategy, "random", games=games, seed=1, **options).games.filter(like="score").values.tolist()
    )


def test_parameters_reach_the_script_and_cost_no_compilation(write, capsys):
    hungry = scores(write("bot.py", CONTRACT))
    capsys.readouterr()
    assert scores("bot.py:appetite=4.5") == scores(("bot.py", {"appetite": 1})) == hungry != scores("bot.py:appetite=0")
    assert "Compiling" not in capsys.readouterr().err


def test_a_fraction_needs_no_zero_before_its_point():
    assert scores("casual:slips=.5") == scores("casual:slips=0.5") != scores("casual")
    assert tacosim.sweep("burrito", "slips=.1,.5", strategy="casual", games=10, seed=1).games_played == 10


@pytest.mark.slow
def test_the_highest_rating_is_played_and_ties_are_uniform(write):
    write("flat.py", "def rate(view, move):\n    return True\n")
    assert scores("flat.py") == scores("random")
    game = tacosim.new_game("burrito", position={"hands": [["food3", "food1"], ["food1"]]}, seed=1)
    assert game.describe(game.ask(write("bot.py", CONTRACT))) == "serve Food +3 to seat 0"


@pytest.mark.slow
def test_a_script_without_a_game_plays_both_and_another_games_is_refused(write):
    assert len(scores(write("first.py", FIRST), "tacocat")) == len(scores("first.py")) == 200
    with pytest.raises(tacosim.ScriptError, match="bot.py is a script for burrito, not tacocat"):
        scores(write("bot.py", CONTRACT), "tacocat")


PICKERS = {
    "bot.py": "def choose(view, moves):\n    return moves[{}]\n",
    "aid.py": "def pick(moves):\n    return moves[{}]\n",
    "place.py": "PLACE = {}\n",
    "place.txt": "{}",
    "fast.py": "import numba\n\n@numba.vectorize\ndef place(count):\n    return {} + 0 * count\n",
}
USERS = {
    "aid.py": "from aid import pick\n\ndef choose(view, moves):\n    return pick(moves)\n",
    "place.py": "import place\n\ndef choose(view, moves):\n    return moves[place.PLACE]\n",
    "place.txt": "import numpy as np\n\nAT = np.loadtxt('place.txt', int, ndmin=1)\n"
    "def choose(view, moves):\n    return moves[AT[0]]\n",
    "fast.py": "from fast import place\n\ndef choose(view, moves):\n    return moves[place(len(moves))]\n",
}


@pytest.mark.parametrize("edited", PICKERS)
@pytest.mark.slow
def test_an_edit_takes_effect_on_the_next_run(write, edited):
    write("bot.py", USERS.get(edited, ""))
    for index, plain in ((0, FIRST), (-1, LAST)):
        write(edited, PICKERS[edited].format(index))
        assert scores("bot.py") == scores(write("plain.py", plain))


@pytest.mark.slow
def test_an_edit_to_a_sibling_reaches_a_new_process_through_the_cache(write):
    write("bot.py", USERS["aid.py"])
    command = ("run", "burrito", "bot.py", "random", "--games", 300, "--seed", 1, "--format", "csv")
    runs = [shell(*command) for index in (0, -1, 0) if write("aid.py", PICKERS["aid.py"].format(index))]
    assert runs[0].stdout == runs[2].stdout != runs[1].stdout
    assert "Compiling" not in runs[2].stderr


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252"])
def test_a_script_is_read_as_python_reads_it(write, encoding):
    path = Path("mes stratégies", "mon bot.py")
    path.parent.mkdir()
    path.write_bytes(
        f"# coding: {encoding.removesuffix('-sig')}\n# café\n{FIRST}".replace("\n", "\r\n").encode(encoding)
    )
    assert scores(str(path)) == scores(write("first.py", FIRST))


def test_scripts_may_share_a_file_name_or_be_called_random(write):
    lineup = [
        write("a/bot.py", FIRST),
        write("b/bot.py", LAST),
        write("random.py", f"import random\n{FIRST}"),
        "random",
    ]
    result = tacosim.run("burrito", lineup, games=400, seed=1)
    assert list(result.table.strategy) == lineup
    assert result.table.wins[0] > 5 * result.table.wins[1]


def test_a_parameter_may_share_its_name_with_a_helper(write):
    script = """
        PARAMS = {"bonus": 1.0}

        def bonus(view):
            return view.params.bonus

        def rate(view, move):
            return bonus(view)
    """
    assert scores(write("bot.py", script)) == scores("random")


@pytest.mark.parametrize("game", ["burrito", "tacocat"])
@pytest.mark.slow
def test_the_starter_builds_on_expert_and_is_never_written_over(game):
    path = tacosim.new(game, "mine.py")
    bonus = {"burrito": "boss_bonus", "tacocat": "jumbo_bonus"}[game]
    assert scores(f"mine.py:{bonus}=0", game) == scores("expert", game) != scores(f"mine.py:{bonus}=-2", game)
    with pytest.raises(tacosim.InputError, match="exists"):
        tacosim.new(game, path)


@pytest.mark.slow
def test_the_nearer_of_two_scripts_built_on_sets_a_parameter(write):
    calls = "\ndef rate(view, move):\n    return base.rate(view, move)\n"
    write("middle.py", "from tacosim.strategies.burrito import greedy as base\nPARAMS = {'spite': 2.0}" + calls)
    assert scores(write("top.py", "import middle as base" + calls)) == scores("greedy:spite=2") != scores("greedy")


def test_a_plain_function_is_a_strategy(write):
    def hungry(view, move):
        return move.action == PLAY and move.card == FOOD3 and move.target == 0

    assert scores(hungry) == scores(write("bot.py", CONTRACT))


def test_memory_lasts_one_game(write):
    script = """
        def choose(view, moves):
            if view.memory[0] > view.turn or (view.turn > 20 and view.memory[0] == 0):
                raise ValueError("memory is wrong")
            view.memory[0] = view.turn
            return moves[0]
    """
    assert scores(write("bot.py", script)) == scores(write("first.py", FIRST))


TWIN = """
    from tacosim.games.burrito import leader, meal_score, unseen
    from tacosim.toolkit import random_float

    def depth(n):
        return {depth}

    def rate(view, move):
        {extra}
        view.memory[1] += 1
        big = view.hand[0] * 100 * view.pile_size * 100 + move.action * 1000 + view.events[0].seat
        big += meal_score(view, leader(view)) + unseen(view, 2) + depth(2)
        return (big + view.memory[1]) % 7 + random_float(view)
"""


@pytest.mark.parametrize(
    ("changes", "warning"),
    [
        ({"extra": "float(True), {1: 'a', 2: 3}.items(), open"}, r"slow.py, line 8: .*is not compiled"),
        ({"depth": "n and 1 + depth(n - 1)"}, "line 4: depth calls"),
    ],
)
@pytest.mark.slow
def test_the_interpreter_warns_and_plays_the_same_games(write, changes, warning):
    plain = {"depth": "n", "extra": "pass"}
    compiled = scores(write("fast.py", TWIN.format(**plain)), games=20)
    with pytest.warns(tacosim.TacosimWarning, match=f"{warning}.*times slower"):
        assert scores(write("slow.py", TWIN.format(**plain | changes)), games=20) == compiled


@pytest.mark.parametrize(
    "pick",
    [
        "moves[random.randrange(len(moves))]",
        "moves[np.random.randint(len(moves))]",
        "random.choice(sorted(moves, key=repr))",
        "moves[OWN.integers(len(moves))]",
    ],
)
@pytest.mark.slow
def test_library_random_is_reproducible_across_workers(write, pick):
    header = "import random\nimport numpy as np\nOWN = np.random.default_rng()\n"
    write("bot.py", f"{header}def choose(view, moves):\n    return {pick}\n")
    with warnings.catch_warnings(action="ignore"):
        one, three = (scores("bot.py", games=100, workers=workers) for workers in (1, 3))
    assert one == three and len(set(map(tuple, one))) > 30
