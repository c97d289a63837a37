"""A real Dask scheduler and workers, all on 127.0.0.1."""

import contextlib
import logging
import os
import shutil
import signal
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from distributed import Client, LocalCluster

import tacosim
from runs.test_processes import stored_games
from support import ROOT, start, wait_until
from tacosim.games import find_game
from tacosim.houserules.resolve import default_rules
from tacosim.learn.players import master_for

pytestmark = pytest.mark.slow


def free_address():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return f"tcp://127.0.0.1:{probe.getsockname()[1]}"


@contextlib.contextmanager
def cluster(folder, workers, env=None):
    """Yields the address, the scheduler's process and the workers'. They run in a folder without the user's files."""
    address, processes = free_address(), []
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL, "cwd": folder, "env": os.environ | (env or {})}
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    commands = [["scheduler", "--port", address.rpartition(":")[2]]] + [
        ["worker", address, "--nthreads", "1", "--no-nanny"]
    ] * workers
    try:
        processes += [
            subprocess.Popen([sys.executable, "-m", "dask", *command, *local], **quiet) for command in commands
        ]
        with Client(address, timeout=120, set_as_default=False) as client:
            client.wait_for_workers(workers, timeout=120)
        yield address, processes[0], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    with cluster(tmp_path_factory.mktemp("workers"), 2) as (address, _, _):
        yield address


def test_rows_equal_a_local_runs_and_workers_need_no_script_files(address, write):
    write("aid.py", "PLACE = int(open('place.txt').read())\n")
    write("place.txt", "1")
    write("bot.py", "from aid import PLACE\n\ndef choose(view, moves):\n    return moves[PLACE]\n")
    local = tacosim.run("burrito", "bot.py", "random", games=20_000, seed=1)
    assert tacosim.run("burrito", "bot.py", "random", games=9000, seed=1, scheduler=address, out="kept").games_played
    for name in ("bot.py", "aid.py", "place.txt"):
        Path(name).unlink()
    with Client(address, set_as_default=False) as client:
        remote = tacosim.resume("kept", games=20_000, scheduler=client, trust=True)
    assert remote.games.equals(local.games) and remote.table.equals(local.table)


def test_a_study_with_a_precision_equals_a_local_one(address):
    local, remote = (
        tacosim.value("tacocat", "greedy", card="rank1", precision="1%", seed=1, scheduler=at) for at in (None, address)
    )
    assert remote.table.equals(local.table) and remote.games_played == local.games_played


def test_a_script_error_comes_back_with_the_users_own_path(address, write):
    write("bot.py", "def rate(view, move):\n    return view.hand[99]\n")
    with pytest.raises(tacosim.ScriptError, match="(?s)bot.py, line 2 failed in game 0 of seed 1.*tacosim replay"):
        tacosim.run("burrito", "bot.py", seed=1, scheduler=address)


def test_a_worker_killed_midway_changes_no_row(tmp_path):
    with cluster(tmp_path, 2) as (address, _, workers):
        run = ("run", "burrito", "random", "--games", "800k", "--seed", 1, "--out", "kept", "--scheduler", address)
        with start(*run) as process:
            wait_until(lambda: stored_games() > 0)
            workers[0].kill()
            killed_at = stored_games()
            _, messages = process.communicate(timeout=300)
    assert process.returncode == 0 and killed_at < 800_000, messages
    assert tacosim.load("kept").games.equals(tacosim.run("burrito", "random", games="800k", seed=1).games)


def test_a_worker_that_joins_needs_nothing_from_one_that_is_dying(tmp_path):
    with (
        cluster(tmp_path, 1) as (address, _, [first]),
        Client(address, set_as_default=False) as client,
        contextlib.ExitStack() as started,
    ):
        run = start("run", "burrito", "random", "--games", "800k", "--out", "kept", "--scheduler", address)
        started.callback(run.kill)
        wait_until(lambda: stored_games() > 0)
        [dying] = client.nthreads()
        first.send_signal(signal.SIGSTOP)
        second = started.enter_context(subprocess.Popen(first.args, cwd=tmp_path, stderr=subprocess.DEVNULL))
        started.callback(second.kill)
        wait_until(lambda: any(batches for worker, batches in client.has_what().items() if worker != dying))
        first.kill()
        _, messages = run.communicate(timeout=120)
    assert run.returncode == 0 and stored_games() == 800_000, messages


def test_a_run_leaves_no_plan_on_the_scheduler(address):
    with Client(address, set_as_default=False) as client:
        tacosim.run("burrito", "random", games=5, scheduler=client)
        assert not client.list_datasets()


def test_an_unreachable_scheduler(cli):
    status, _, message = cli("run", "burrito", "random", "--scheduler", free_address())
    assert status == 2 and "Cannot reach a Dask scheduler" in message


def test_a_run_that_fails_to_start_leaves_dasks_log_as_it_was(address, monkeypatch):
    def lost(client):
        raise ConnectionError("The scheduler has gone.")

    handler = logging.StreamHandler()
    monkeypatch.setattr(logging.getLogger("distributed"), "handlers", [handler])
    monkeypatch.setattr(Client, "nthreads", lost)
    # A notebook keeps the last traceback, and with it all that the run had opened.
    with pytest.raises(ConnectionError) as kept:
        tacosim.run("burrito", "random", games=5, scheduler=address)
    assert "has gone" in str(kept.value) and handler.level == logging.NOTSET


def test_a_worker_with_another_engine(tmp_path, cli):
    shutil.copytree(ROOT / "simulator" / "tacosim", "other/tacosim")
    shutil.copytree(ROOT / "strategies", "other/tacosim/strategies")
    with open("other/tacosim/games/burrito/engine.py", "a") as engine:
        engine.write("# another version\n")
    with cluster(tmp_path, 1, {"PYTHONPATH": os.path.abspath("other")}) as (address, _, _):
        status, _, message = cli("run", "burrito", "random", "--scheduler", address)
    assert status == 1 and "another engine" in message


def test_a_cluster_object_is_accepted_and_workers_warnings_come_through(write):
    write("bot.py", "def rate(view, move):\n    return len(repr(open)) * move.card\n")
    with (
        LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0") as workers,
        pytest.warns(tacosim.TacosimWarning, match="On a Dask worker.*bot.py runs in the interpreter"),
    ):
        assert tacosim.run("burrito", "bot.py", "random", games=5, scheduler=workers).games_played == 5


def test_a_lost_worker_and_a_lost_scheduler_are_each_said_once_without_dasks_log(tmp_path):
    with (
        cluster(tmp_path, 1) as (address, scheduler, [worker]),
        start("run", "burrito", "random", "--games", "1b", "--out", "kept", "--scheduler", address) as process,
    ):
        wait_until(lambda: stored_games() > 0)
        # The worker finishes a batch, and dies while the run is fetching it. Dask logs that.
        process.send_signal(signal.SIGSTOP)
        time.sleep(2)
        worker.send_signal(signal.SIGSTOP)
        process.send_signal(signal.SIGCONT)
        time.sleep(0.5)
        worker.kill()
        first = process.stderr.readline()
        scheduler.kill()
        rest = process.stderr.read()
    assert first == "The Dask scheduler has no workers left. Waiting for one.\n"
    assert process.returncode == 1 and rest.startswith("Error: The Dask cluster failed")
    assert "Traceback" not in rest and " - distributed" not in rest
    assert tacosim.load("kept").games_played == stored_games() > 0


def test_saved_players_travel_to_the_workers(address):
    Path("ours.npz").write_bytes(master_for(find_game("burrito"), default_rules(find_game("burrito")), 2).content)
    local, remote = (
        tacosim.run("burrito", "ours.npz", "master", games=500, seed=1, scheduler=at) for at in (None, address)
    )
    assert remote.table.equals(local.table)


def test_trainings_share_the_games_on_a_cluster_as_they_do_here(address):
    options = {"adapt": 350, "trainings": 3, "games": 500, "seed": 2}
    local, remote = (tacosim.run("tacocat", "master", "casual", scheduler=at, **options) for at in (None, address))
    assert remote.games.equals(local.games) and remote.table.equals(local.table)


def test_explain_finds_the_same_tips_on_a_cluster(address):
    local, remote = (
        tacosim.explain("tacocat", "random", tips=1, games=300, seed=1, scheduler=at) for at in (None, address)
    )
    assert (
        len(local.table) == 1
        and remote.table.equals(local.table)
        and remote.tables["losses"].equals(local.tables["losses"])
    )


def test_trainings_on_a_cluster_give_the_local_weights_even_if_a_worker_is_lost(tmp_path, monkeypatch):
    def weights(folder, **options):
        (tmp_path / folder).mkdir(exist_ok=True)
        monkeypatch.setattr("tacosim.training.jobs._path", lambda name: tmp_path / folder / name)
        result = tacosim.run("tacocat", "master", "casual", rules="no-tiles", adapt=8000, games=20, seed=1, **options)
        return sorted(result._origin.plan.networks)

    def lose_a_busy_worker(address, worker):
        with Client(address, set_as_default=False) as client:
            wait_until(lambda: all(client.processing().values()))
        worker.kill()

    local = weights("local")
    monkeypatch.delattr("tacosim.training.jobs.set_up")
    with cluster(tmp_path, 2) as (address, _, workers), ThreadPoolExecutor(1) as pool:
        loss = pool.submit(lose_a_busy_worker, address, workers[0])
        assert weights("remote", scheduler=address) == local and len(local) >= 5
        loss.result()
