"""Ctrl-C, pipes, odd arguments, and what importing tacosim leaves alone."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import tacosim
from support import COMMAND, shell, start

RUN = ["run", "burrito", "random", "--games", "300", "--plot", "plot.png"]
LONG = "x" * 300


@pytest.mark.parametrize(("notice", "delay"), [("engine", 0.5), ("expert", 0.3)])
@pytest.mark.slow
def test_ctrl_c_while_compiling_stops_the_command(write, notice, delay):
    tacosim.run("burrito", "random", games=1)
    cache = {"TACOSIM_CACHE": os.path.abspath("cache")} if notice == "engine" else {}
    script = "from tacosim.strategies.burrito import expert\ndef rate(view, move):\n"
    script += f"    return expert.rate(view, move) + {time.time()}"
    with start("run", "burrito", write("on_expert.py", script), "--games", "1b", env=cache) as process:
        assert notice in process.stderr.readline()
        time.sleep(delay)
        process.send_signal(signal.SIGINT)
        output, messages = process.communicate(timeout=60)
    assert (process.returncode, output, messages.strip()) == (130, "", "Stopped.")


@pytest.mark.parametrize("form", ["table", "csv"])
@pytest.mark.parametrize(("redirection", "status"), [("| true", 0), (">&-", 0), ("2>&-", 0), (">/dev/full", 1)])
@pytest.mark.slow
def test_a_failed_output_gives_no_traceback_and_the_plot_is_still_written(form, redirection, status):
    line = f"set -o pipefail; {subprocess.list2cmdline([*COMMAND, *RUN, '--format', form])} {redirection}"
    done = subprocess.run(["bash", "-c", line], capture_output=True, text=True, timeout=300)
    assert done.returncode == status and "Traceback" not in done.stderr and Path("plot.png").exists()
    assert ("Cannot write the output: No space left" in done.stderr) == bool(status)


def test_shell_completion():
    done = shell(env={"_TACOSIM_COMPLETE": "bash_complete", "COMP_WORDS": "tacosim tou", "COMP_CWORD": "1"})
    assert done.stdout.strip() == "plain,tournament"


def test_one_game_id_and_none():
    one, listed, none = (tacosim.events("burrito", "random", seed=1, game_ids=ids) for ids in (3, [3], []))
    assert one.equals(listed) and set(one.game_id) == {3}
    assert none.empty and list(none) == list(one)


def test_one_column_by_its_name():
    result = tacosim.run("burrito", "random", games=9, seed=1)
    assert result.read("turns").equals(result.games[["turns"]]) and list(next(result.parts("turns"))) == ["turns"]


@pytest.mark.parametrize(
    "command",
    [
        f"run burrito --out {LONG}",
        f"run burrito --rules {LONG}",
        f"run burrito {LONG}.py",
        f"run burrito {LONG}.npz",
        f"run burrito random --games 9 --plot {LONG}/a.png",
        f"compare burrito classic {LONG}.toml",
        f"load {LONG}",
        f"resume {LONG}",
        f"replay {LONG}",
        f"report {LONG} --html {LONG}.html",
        f"new burrito {LONG}.py",
        f"train burrito --save {LONG}.npz",
    ],
    ids=lambda command: command.replace(LONG, "LONG"),
)
def test_an_over_long_path_gets_one_message(cli, command):
    status, _, message = cli(*command.split())
    assert status in (1, 2) and message.count("Error:") == 1


@pytest.mark.slow
def test_numba_is_left_as_it_was():
    code = """
import numba, tacosim
from numba.core.bytecode import FunctionIdentity as Identity
numbers = Identity._unique_ids
tacosim.run("tacocat", lambda view, move: move.card, games=1)
assert Identity._unique_ids is numbers
assert numba.njit(lambda n: 2 ** -n)(1) == 0
"""
    subprocess.run([sys.executable, "-c", code], check=True)
