"""A script plays the games that CPython would play, or stops with CPython's error."""

import warnings
from pathlib import Path

import pytest

import tacosim
from support import DATA, ROOT, shell

WRONG, EVERYDAY = DATA / "scripts", ROOT / "benchmarks" / "everyday"
WINS = {"int_list": 182, "negative_power": 182, "is_constant": 182, "stable_sort": 171, "global_list": 184}
ERRORS = {"unassigned": "line 7.* game 0 .*UnboundLocalError", "log_of_zero": "line 5.* game 0 .*ValueError"}
HEADER = "import math\nimport numpy as np\nfrom tacosim.games.burrito import *\n"
RATE, CHOOSE = "def rate(view, move):\n    ", "def choose(view, moves):\n    "
# Each would give other games, were it compiled as numba likes. With each, what its warning says.
INTERPRETED = {
    RATE + "for card in {move.card * 8, 1, 64}:\n        return card": "line 5: it depends on the order of a set",
    RATE + "return np.argsort(view.hand)[3] == move.card": "ties in an order of its own",
    RATE + "return ~(move.card == 1) * move.card": "Write `not`",
    RATE + "counts = np.ones(13, np.int8)\n    return counts[move.card % 13]": "line 5: .*narrow numbers",
    "A, B = {1, 2}, {1, 2, 3}\n" + RATE + "return (A <= B) * move.card": "line 6: .*not compiled",
    "W = np.ones(2)\n" + RATE + "return ((W[0] > 0) + (W[1] > 0)) * move.card": "True and True",
    RATE + "return np.partition(view.hand, 3)[0] * move.card": r"line 5: `.partition` is not compiled",
    RATE + "view.memory = np.ones(64)\n    return move.card": "replaces `memory` as a whole",
    "from tacosim.toolkit import *\n"
    + RATE
    + "view.hand[0] += 1\n    return master_chance(view, move)": "master reads",
    RATE + "view.pile_size -= 0.5\n    return view.pile_size % 1 * move.card": "`pile_size` is given a wider kind",
    RATE + "seen = [False]\n    seen[0] += move.card\n    return seen[0]": "wider kind",
    RATE + "cards = {1, 2}\n    return move.card / 2 in cards": "float among whole numbers",
    RATE + "card = move.card\n    return card is view.players": "Write ==",
    RATE + "return len(f'{move.card:.2f}')": "f-string",
    RATE + "return max(map(str, [move.card]), key=view.hand.tolist().count) == '1'": "line 5: .*not compiled",
    "SEEN = {}\n" + RATE + "SEEN[move.card] = 1\n    return len(SEEN)": "changes the global `SEEN`",
    "TURNS = 0\n" + RATE + "global TURNS\n    TURNS += 1\n    return TURNS % 3": "changes the global `TURNS`",
}


def run(script, games=300, **options):
    return tacosim.run("burrito", script, "random", games=games, seed=1, **options)


def interpreted(write, text):
    """The same script, made to call itself, which is never compiled."""
    form = "rate" if "def rate" in text else "choose"
    return write(
        "plain.py",
        f"{text}\ninner = {form}\ndef {form}(v, m, again=0):\n    return {form}(v, m) if again else inner(v, m)\n",
    )


@pytest.mark.filterwarnings("ignore:.*global `seen`", "error::tacosim.TacosimWarning")
@pytest.mark.parametrize("name", WINS)
@pytest.mark.slow
def test_scripts_that_numba_alone_gets_wrong(name):
    with warnings.catch_warnings(action="ignore" if name == "global_list" else "error"):
        result = run(WRONG / f"{name}.py", workers=2)
        assert result.table.wins[0] == result.seats.query("strategy != 'random'").won.sum() == WINS[name]
        assert tacosim.replay(result, game_id=299).winner_seat == result.games.winner_seat[299]


@pytest.mark.parametrize("name", ERRORS)
@pytest.mark.slow
def test_a_script_stops_with_pythons_error_and_line(name):
    with pytest.raises(tacosim.ScriptError, match=ERRORS[name]):
        run(WRONG / f"{name}.py")
    assert tacosim.check(WRONG / f"{name}.py", game="burrito", games=5).table.fault.notna().all()


@pytest.mark.parametrize(
    ("body", "error"),
    [
        ("if view.turn < 49:\n        score = 1\n    return score", "line 7.*UnboundLocalError"),
        ("return math.exp(view.turn * 14.5)", "line 5.*OverflowError"),
        ("return math.sqrt(48 - view.turn)", "line 5.*ValueError"),
        ("return {1: 2}[1 + (view.turn > 48)]", "line 5.*KeyError: 2"),
        ("return max(n for n in range(49 - view.turn))", "line 5.*ValueError"),
    ],
)
@pytest.mark.slow
def test_an_error_on_a_rare_path_is_raised_by_compiled_code(write, monkeypatch, body, error):
    monkeypatch.setattr("tacosim.runs.checks.FIRST_CHECK_GAMES", 0)
    with warnings.catch_warnings(action="error"), pytest.raises(tacosim.ScriptError, match=error):
        run(write("bot.py", HEADER + RATE + body), games=5000)


@pytest.mark.parametrize(
    "path", [WRONG / "writes_params.py", *sorted(EVERYDAY.glob("*.py"))], ids=lambda path: path.stem
)
@pytest.mark.slow
def test_everyday_python_compiles_and_plays_the_interpreters_games(write, path):
    with warnings.catch_warnings(action="error"):
        compiled = run(path, games=60).games
    with pytest.warns(tacosim.TacosimWarning, match="calls itself"):
        plain = run(interpreted(write, path.read_text()), games=60).games
    assert compiled.filter(like="score").equals(plain.filter(like="score")) == (path.stem != "random_choice")


@pytest.mark.parametrize(("text", "reason"), INTERPRETED.items(), ids=range(len(INTERPRETED)))
@pytest.mark.slow
def test_what_cannot_be_faithful_is_interpreted_and_says_why_in_plain_words(write, text, reason):
    with pytest.warns(tacosim.TacosimWarning, match=reason) as caught:
        run(write("bot.py", HEADER + text), games=2)
    assert "numba" not in str(caught[0].message)


@pytest.mark.slow
def test_the_safety_net_catches_an_overflow_and_is_remembered(write):
    text = HEADER + RATE + "return (view.turn * 2**40 * 2**30 + move.card) % 1009"
    with pytest.warns(tacosim.TacosimWarning, match=r"compiled, .*where in Python .*\(turn \d+ of game 0"):
        netted = run(write("bot.py", text), games=20).table.wins[0]
    with warnings.catch_warnings(action="ignore"):
        assert netted == run(interpreted(write, text), games=20).table.wins[0]
    assert "where in Python" in shell("run", "burrito", "bot.py", "--games", 1).stderr


@pytest.mark.filterwarnings("ignore::tacosim.TacosimWarning")
@pytest.mark.slow
def test_check_finds_a_rare_difference_and_state_that_outlives_a_game(write, monkeypatch):
    monkeypatch.setattr("tacosim.jit.cache.load_note", lambda key: None)  # an earlier run has noted the difference
    rare = RATE + "return (2**62 * (4 if view.players == 7 else 1) + move.card) % 1009"
    tries = tacosim.check(write("rare.py", HEADER + rare), game="burrito", games=3).table
    assert tries.compiled[0] and tries.players[tries.difference.notna()].iloc[0] == 7
    counting = "import itertools\nCALLS = itertools.count()\n" + CHOOSE + "return moves[next(CALLS) % len(moves)]"
    faults = tacosim.check(write("counting.py", counting), game="tacocat", games=3).table.fault
    assert faults.str.contains("differently the second time").any()


@pytest.mark.slow
def test_a_loop_over_the_spare_seats_is_warned_of(write):
    with pytest.warns(tacosim.TacosimWarning, match=r"bot.py, line 5.*opponents\(view\)"):
        run(write("bot.py", HEADER + RATE + "return max(s.score for s in view.seats[1:]) * move.card"), games=2)
    body = "assert [s.score for s in opponents(view)] == [view.seats[1].score]\n    return 0"
    with warnings.catch_warnings(action="error"):
        assert run(write("good.py", HEADER + RATE + body), games=20).games_played == 20


@pytest.mark.parametrize("script", ["greedy", "bot.py"])
@pytest.mark.slow
def test_tune_saves_a_script_that_plays_as_the_tuned_one(write, script):
    write("bot.py", "from tacosim.strategies.burrito import greedy\n" + RATE + "return greedy.rate(view, move)")
    options = {"game": "burrito", "only": "spite", "generations": 2, "games": 200, "seed": 1}
    tuned = tacosim.tune(script, save="tuned.py", **options)._origin.plan.spec["tuned"]
    assert run("tuned.py").table.wins[0] == run(tuned).table.wins[0] != run(script).table.wins[0]
    with pytest.raises(tacosim.InputError, match="bot.py exists"):
        tacosim.tune(script, save="bot.py", **options)
    assert "PARAMS" not in Path("bot.py").read_text()
