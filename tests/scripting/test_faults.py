"""A faulty script stops the run, with its file, the cause and the game."""

import re
import shlex

import pytest

import tacosim
from support import shell

RATE, CHOOSE = "def rate(view, move):\n    ", "def choose(view, moves):\n    "
IN_PLAY = {
    "raises": (RATE + "if view.turn > 9:\n        raise ValueError('too late')\n    return 0", "line 3.*too late"),
    "its own exception": ("class Oops(Exception):\n    pass\n" + RATE + "raise Oops('no')", "line 4.*Oops: no"),
    "index": (RATE + "return view.hand[view.turn]", "line 2.*IndexError"),
    "seat from the end": (RATE + "return view.seats[-1].score", "line 2.*spare room"),
    "negative index": (RATE + "view.memory[view.players - 9] = 1\n    return 0", "line 2.*spare room"),
    "no target": (RATE + "return view.seats[move.target].score", "line 2.*IndexError"),
    "index in a helper": (
        "def peek(view):\n    return view.trash[50]\n" + RATE + "return peek(view)",
        "line 2.*IndexError",
    ),
    "past the moves": (CHOOSE + "return moves[len(moves)]", "IndexError"),
    "division": (RATE + "return 1 / view.pile_size", "ZeroDivisionError"),
    "nan": (RATE + "return float('nan')", "not a number"),
    "none": (RATE + "if move.action == 1:\n        return 1.0", "not a number"),
    "text": (RATE + "return 'high'", "not a number"),
    "edited move": (CHOOSE + "moves[0].card = 12\n    return moves[0]", "not legal"),
    "an index for a move": (CHOOSE + "return 0", "not a legal move"),
    "a misspelt field": (RATE + "return view.pilesize", "Did you mean 'pile_size'"),
    "endless recursion": (RATE + "return rate(view, move)", "RecursionError"),
    "exit": ("import sys\n" + RATE + "sys.exit(0)", "SystemExit"),
}
AT_LOAD = {
    "def rate(view, move)\n    return 0": "bot.py, line 1: SyntaxError",
    "import nowhere": "bot.py, line 1: ModuleNotFoundError",
    "x = 1": "exactly one of rate",
    RATE + "return 0\n" + CHOOSE + "return moves[0]": "exactly one of rate",
    "def rate(view):\n    return 0": r"def rate\(view, move\)",
    "PARAMS = {'a': 'b'}\n" + RATE + "return 0": "int or float",
    "PARAMS = {'a': 9}\nRANGES = {'a': (0, 1)}\n" + RATE + "return 0": "the range of a",
    "#" * 1_000_001: "limit of 1 MB",
}


@pytest.mark.parametrize(("text", "cause"), IN_PLAY.values(), ids=IN_PLAY)
def test_a_fault_in_play_is_named_and_can_be_replayed(cli, write, text, cause):
    status, output, message = cli("run", "burrito", write("bot.py", text), "random", "--seed", 5, "--games", 50)
    assert (status, output) == (2, "")
    assert re.search(r"Error: .*bot.py.* failed in game \d+ of seed 5", message) and re.search(cause, message)
    assert "Traceback" not in message
    command = shlex.split(message.split("To see it happen: ")[1])
    status, story, traceback = cli(*command[1:])
    assert status == 2 and "Turn 1" in story and "Traceback" in traceback


@pytest.mark.parametrize(("text", "cause"), AT_LOAD.items(), ids=range(len(AT_LOAD)))
def test_a_script_that_cannot_load_says_why(write, text, cause):
    with pytest.raises(tacosim.InputError, match=cause):
        tacosim.run("burrito", write("bot.py", text), games=1)


def test_debugging_gives_print_and_breakpoint(write):
    write("bot.py", RATE + "print('rating', move)\n    breakpoint()\n    return 0")
    done = shell("replay", "burrito", "bot.py", "random", "--seed", 1, "--debug", input="p view.players * 111\nq\n")
    assert "rating Move(action=" in done.stdout and "(Pdb) 222" in done.stdout


@pytest.mark.parametrize("work", ["view.memory[0] += 1", "repr(open)"], ids=["compiled", "interpreted"])
@pytest.mark.slow
def test_a_script_that_never_returns_is_named(write, work):
    write("bot.py", RATE + f"while view.turn > 3:\n        {work}\n    return 0")
    done = shell("run", "burrito", "bot.py", "random", "--timeout", 1, "--seed", 1)
    assert done.returncode == 2 and re.search(r"bot.py failed in game \d+ of seed 1: it has not returned", done.stderr)


@pytest.mark.filterwarnings("ignore::tacosim.TacosimWarning")
@pytest.mark.slow
def test_a_slow_script_that_makes_progress_is_left_alone(write):
    write("bot.py", "import time\n" + CHOOSE + "time.sleep(0.05)\n    return moves[0]")
    assert tacosim.run("burrito", "bot.py", games=1, timeout=1.5, seed=1).games_played == 1


@pytest.mark.slow
def test_check_finds_a_fault_that_only_one_variant_shows(cli, write):
    write("bot.py", "GAME = 'burrito'\n" + RATE + "return 1 / (view.seats[1].hand_size + 1)")
    tries = tacosim.check("bot.py", games=20).table
    assert set(tries.variant[tries.fault.notna()]) == {"no-show"} and tries.compiled.all()
    assert cli("check", "bot.py", "--games", 20)[0] == 2
