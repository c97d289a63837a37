"""Real processes that are stopped, killed, starved of disk or started twice."""

import json
import os
import random
import resource
import shutil
import signal
import time
from pathlib import Path

import pytest

import tacosim
from support import shell, start, wait_until

RUN = ("run", "burrito", "greedy", "random", "--seed", 1)
PLAYERS = shutil.ignore_patterns("*.npz", "*.checkpoint", "*.tmp")
ENDLESS = (*RUN, "--games", "1b", "--out", "kept")


def stored_games():
    path = Path("kept/run.json")
    return json.loads(path.read_text())["progress"]["games"] if path.exists() else -1


def assert_resumes_to_the_unbroken_run():
    games = tacosim.load("kept").games_played + 5000
    resumed, unbroken = (
        tacosim.resume("kept", games=games),
        tacosim.run("burrito", "greedy", "random", games=games, seed=1),
    )
    assert not resumed.partial and resumed.table.equals(unbroken.table) and resumed.games.equals(unbroken.games)


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 143)])
@pytest.mark.slow
def test_a_signal_shows_the_partial_result_and_how_to_go_on(number, status):
    with start(*ENDLESS) as process:
        wait_until(lambda: stored_games() > 0)
        second = shell(*ENDLESS)
        process.send_signal(number)
        output, messages = process.communicate(timeout=60)
    assert second.returncode == 2 and "Another process is writing" in second.stderr
    assert process.returncode == status and "PARTIAL" in output and "tacosim resume kept" in messages
    assert tacosim.load("kept").partial and f"{stored_games():,} of 1,000,000,000" in output


@pytest.mark.slow
def test_an_interrupted_run_resumes_to_the_unbroken_one():
    with start(*ENDLESS) as process:
        wait_until(lambda: stored_games() > 0)
        process.send_signal(signal.SIGINT)
        process.communicate(timeout=60)
    assert_resumes_to_the_unbroken_run()


@pytest.mark.slow
def test_kill_9_at_random_moments():
    chance = random.Random(1)
    for attempt in range(4):
        before = stored_games()
        with start(*(("resume", "kept") if attempt else ENDLESS)) as process:
            wait_until(lambda before=before: stored_games() > before)
            time.sleep(chance.uniform(0, 0.7))
            process.kill()
        assert len(tacosim.load("kept").read(["game_id"])) == stored_games()
    assert_resumes_to_the_unbroken_run()


@pytest.mark.slow
def test_a_failed_write_loses_nothing():
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    tacosim.run("burrito", "greedy", "random", games=1000, seed=1, out="kept")
    failed = shell("resume", "kept", "--games", "100k", preexec_fn=limit_file_size)
    assert failed.returncode == 1 and "The first 1,000 games are safe" in failed.stderr
    assert "Traceback" not in failed.stderr
    assert_resumes_to_the_unbroken_run()


@pytest.mark.slow
def test_two_first_runs_at_once_then_a_corrupt_cache_then_none_that_can_be_written(write):
    command = ("run", "tacocat", "random", "--games", 500, "--seed", 1, "--format", "json")
    cache = {"TACOSIM_CACHE": os.path.abspath("cache")}
    expected = shell(*command).stdout
    with start(*command, env=cache) as one, start(*command, env=cache) as two:
        firsts = [process.communicate(timeout=300) for process in (one, two)]
    assert [output for output, _ in firsts] == [expected] * 2 and json.loads(expected)[0]["games"] == 500
    assert "Burrito" not in firsts[0][1] and "Compiling" not in shell(*command, env=cache).stderr
    for path in Path("cache").iterdir():
        path.write_bytes(path.read_bytes()[:-99])
    assert shell(*command, env=cache).stdout == expected
    # Permissions do not stop root, but a home that is a file stops anyone.
    home = os.path.abspath(write("home", ""))
    assert shell(*command, env={"TACOSIM_CACHE": "", "HOME": home, "XDG_CACHE_HOME": home}).stdout == expected


@pytest.mark.slow
def test_a_study_with_no_seed_that_is_killed_while_master_learns_goes_on(tmp_path):
    cache = {"TACOSIM_CACHE": str(shutil.copytree(os.environ["TACOSIM_CACHE"], tmp_path / "cache", ignore=PLAYERS))}
    command = ("run", "tacocat", "--set", "board=[3,4,3]", "--adapt", "40k", "--trainings", 2, "--workers", 1)
    with start(*command, "--games", 50, "--out", "kept", env=cache) as process:
        wait_until(lambda: list(Path("cache").glob("adapted-*.npz")))
        process.kill()
    resumed = shell("resume", "kept", env=cache)
    assert resumed.returncode == 0 and "1 training of 40,000 games" in resumed.stderr
    assert tacosim.load("kept").games_played == 50
