"""Interpreted strategies on several processes."""

import multiprocessing
import os
import signal
import subprocess
import sys
from concurrent.futures import BrokenExecutor, wait

import pytest

import tacosim
from support import DATA, start, wait_until
from tacosim.runs import remote as processes

pytestmark = pytest.mark.filterwarnings("ignore::tacosim.TacosimWarning")
SCRIPT = DATA / "scripts" / "global_list.py"
AGENT = """
    WEIGHTS = [0.0] * 13

    def policy(view, move):
        repr(move)
        return WEIGHTS[move.card % 13] * (move.target == 0)
"""


@pytest.fixture
def workers_used(monkeypatch):
    """Workers start at once, and each batch waits until they have been tried."""
    used, submit = [], processes.Processes.submit

    def submit_once_tried(self, start, stop):
        wait(self._trials)
        future = submit(self, start, stop)
        used.append(self.workers)
        return future

    monkeypatch.setattr(processes, "SECONDS_ALONE", 0)
    monkeypatch.setattr(processes.Processes, "submit", submit_once_tried)
    return used


def wins(strategy, workers):
    return int(tacosim.run("burrito", strategy, "random", games=300, seed=1, workers=workers).table.wins[0])


@pytest.mark.slow
def test_a_script_plays_the_same_games_in_several_processes(workers_used):
    assert wins(SCRIPT, 2) == 184 and workers_used[-1] == 2


@pytest.mark.parametrize("is_edited", [False, True])
@pytest.mark.slow
def test_a_worker_plays_a_function_only_if_its_module_holds_the_same_values(
    write, monkeypatch, workers_used, is_edited
):
    monkeypatch.syspath_prepend(os.path.dirname(os.path.abspath(write("agent.py", AGENT))))
    monkeypatch.delitem(sys.modules, "agent", raising=False)
    import agent

    if is_edited:
        agent.WEIGHTS = [1.0] * 3 + [-1.0] * 10
    assert wins(agent.policy, 2) == wins(agent.policy, 1) and workers_used[-1] == (1 if is_edited else 2)


def _wins_at_once():
    processes.SECONDS_ALONE = 0
    return wins(SCRIPT, 2)


@pytest.mark.slow
def test_an_interpreted_script_plays_inside_a_pool():
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(_wins_at_once) == 184


def test_a_pool_that_breaks_before_a_batch_is_sent_gets_our_message(monkeypatch, workers_used):
    def broken(*arguments):
        raise BrokenExecutor

    monkeypatch.setattr("loky.ProcessPoolExecutor.submit", broken)
    with pytest.raises(tacosim.TacosimError, match="A worker process ended"):
        wins(SCRIPT, 2)


@pytest.mark.slow
def test_ctrl_c_while_workers_start_is_quiet_even_without_psutil_or_pgrep(write):
    import psutil

    def workers(process):
        # Unlike `children`, this copes with a short-lived child that ends while it is being read.
        running = psutil.process_iter(["ppid", "cmdline"], ad_value=[])
        children = (each for each in running if each.info["ppid"] == process.pid)
        return [each for each in children if "LokyProcess" in " ".join(each.info["cmdline"])]

    slim = {"PATH": "", "PYTHONPATH": os.path.dirname(os.path.abspath(write("slim/psutil.py", "raise ImportError")))}
    wins(SCRIPT, 1)
    with start("run", "burrito", SCRIPT, "random", "--workers", 2, env=slim) as process:
        wait_until(lambda: len(workers(process)) == 2)
        for pid in (process.pid, *(each.pid for each in workers(process))):
            os.kill(pid, signal.SIGINT)
        _, messages = process.communicate(timeout=30)
    assert process.returncode == 130 and "Traceback" not in messages and "Stopped early" in messages


def test_a_signal_that_the_garbage_collector_swallows_still_stops_the_command(write):
    script = """
        import os, signal, time

        class Litter:
            def __del__(self):
                os.kill(os.getpid(), signal.SIGTERM)
                time.sleep(5)

        Litter()
        for _ in range(3000):
            time.sleep(0.01)
    """
    command = [sys.executable, "-m", "tacosim", "run", "burrito", write("bot.py", script)]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (143, "\nStopped.\n")


def test_the_default_workers_honour_a_quota(monkeypatch):
    from tacosim.options import Running
    from tacosim.runs.plan import Pace

    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    assert Pace({}, Running).workers == 1
