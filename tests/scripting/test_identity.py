"""Scripts that differ are never merged, cached as one, or reused for each other."""

import json
import os
import pickle
import threading
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context

import numpy as np
import pytest

import tacosim
from support import shell
from tacosim.scripts.identity import Reach

pytestmark = pytest.mark.filterwarnings("ignore::tacosim.TacosimWarning")


@dataclass
class Config:
    sign: float


class Slotted:
    __slots__ = ("sign",)

    def __init__(self, sign):
        self.sign = sign


def make(config):
    def rate(view, move):
        return config.sign * (move.action == 1 and move.target == 0)

    return rate


def notebook(code, **scope):
    scope["__name__"] = "__main__"
    exec(code, scope)
    return scope


def run(strategy, **options):
    return tacosim.run("burrito", strategy, "random", games=60, seed=1, **options)


@pytest.mark.parametrize("kind", [Config, Slotted])
@pytest.mark.slow
def test_closures_over_different_objects_are_different_strategies(kind):
    table = tacosim.run("burrito", make(kind(1.0)), make(kind(-1.0)), games=60, seed=1).table
    assert len(table) == 2 and table.win_rate[0] > 0.7


@pytest.mark.parametrize(
    "pair",
    [
        (slice(0, 1), slice(0, 12)),
        (1, 1.0),
        (np.zeros(2, "i4"), np.zeros(1, "i8")),
        (np.array([Config(1)]), np.array([Config(2)])),
        ({"a": 1, "b": 2}, {"b": 2, "a": 1}),
        ([make(Config(1))], [make(Config(2))]),
        (Config(1).__eq__, Config(2).__eq__),
        ([1].index, [2].index),
        (np.sin, np.cos),
    ],
    ids=lambda pair: type(pair[0]).__name__,
)
def test_different_values_are_described_differently_and_exactly(pair):
    first, second = map(Reach, pair)
    assert first.text != second.text and first.is_exact and second.is_exact


@pytest.mark.parametrize("value", [threading.Lock(), (n for n in range(3)), os.environ, lambda: open("x").close()])
def test_what_cannot_be_described_says_so(value):
    assert not Reach(value).is_exact


@pytest.mark.parametrize("body", ["view.hand[PART].sum()", "view.hand[:{stop}].sum()"])
@pytest.mark.slow
def test_an_edited_slice_is_compiled_again(write, body):
    script = "PART = slice(0, {stop})\ndef choose(view, moves):\n    return moves[" + body + " % len(moves)]\n"
    command = ("run", "burrito", "bot.py", "random", "--games", 300, "--seed", 1, "--format", "csv")
    short, long = (shell(*command).stdout for stop in (1, 12) if write("bot.py", script.format(stop=stop)))
    assert "bot.py" in short and short != long


def test_out_does_not_reuse_a_function_whose_params_have_changed():
    scope = notebook("PARAMS = {'sign': 1.0}\ndef rate(view, move):\n    return view.params.sign * move.card")
    assert run(scope["rate"], out="kept").table.equals(run(scope["rate"], out="kept").table)
    scope["PARAMS"] = {"sign": -1.0}
    with pytest.raises(tacosim.InputError, match="other work"):
        run(scope["rate"], out="kept")


@pytest.mark.parametrize(
    "script",
    [
        "PARAMS = json.load(open('outside.json'))\ndef rate(view, move):\n    return view.params.sign * move.card",
        "DATA = json.load(open('outside.json'))\ndef rate(view, move):\n    return DATA['sign'] * move.card",
        "def rate(view, move):\n    with open('outside.json') as f:\n        return json.load(f)['sign'] * move.card",
    ],
)
@pytest.mark.slow
def test_out_does_not_reuse_a_script_whose_outside_data_has_changed(write, script):
    write("outside.json", json.dumps({"sign": 1.0}))
    run(write("bots/bot.py", f"import json\n{script}"), out="kept")
    write("outside.json", json.dumps({"sign": -1.0}))
    with pytest.raises(tacosim.InputError, match="Name a new folder"):
        run("bots/bot.py", out="kept")


@pytest.mark.parametrize("slow", ["", "repr(view); "], ids=["compiled", "interpreted"])
@pytest.mark.slow
def test_rows_agree_with_the_table_after_globals_are_edited(slow):
    code = f"def rate(view, move):\n    {slow}return SIGN * TABLE[0] * (move.target == 0)"
    scope = notebook(code, SIGN=1, TABLE=np.ones(200_000))
    result = run(scope["rate"])
    scope["SIGN"], scope["TABLE"][0] = 0, -1
    assert result.seats.query("strategy == 'rate'").won.sum() == result.table.wins[0] > 30
    assert (scope["SIGN"], scope["TABLE"][0]) == (0, -1)


@pytest.mark.slow
def test_rows_that_cannot_be_played_again_are_refused(write):
    write("sign.txt", "1")
    result = run(write("bot.py", "def rate(view, move):\n    return int(open('sign.txt').read()) * move.card"))
    write("sign.txt", "-1")
    with pytest.raises(tacosim.ScriptError, match="do not add up to the table"):
        result.read()


@pytest.mark.parametrize("out", [None, "kept"])
@pytest.mark.slow
def test_a_result_can_be_pickled_with_any_kind_of_strategy(write, out):
    lineup = [write("bot.py", "def rate(view, move):\n    return move.card"), make(Config(1.0)), "greedy"]
    result = tacosim.run("burrito", lineup, games=30, seed=1, out=out)
    again = pickle.loads(pickle.dumps(result))
    assert again.table.equals(result.table) and again.games.equals(result.games)
    assert tacosim.replay(again, game_id=3).text == tacosim.replay(result, game_id=3).text


@pytest.mark.slow
def test_a_result_comes_back_from_a_process_pool():
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        result = pool.submit(tacosim.run, "tacocat", "greedy", "random", games=50, seed=1).result()
    assert result.games.equals(tacosim.run("tacocat", "greedy", "random", games=50, seed=1).games)
