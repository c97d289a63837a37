"""Every command, on a game of the user's own."""

import json
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from pettingzoo.test import api_test

import tacosim
from support import COURT, DATA, HOLD_AT_20, PATIENCE, PIG, shell
from tacosim import pettingzoo

FEW = ("--games", 200, "--seed", 1)
QUICK = [
    (("run", PIG, HOLD_AT_20, "master", "casual", *FEW, "--plot", "a.png"), "hold_at_20.py"),
    (("value", COURT, "random", *FEW, "--plot", "a.png"), "crown"),
    (("compare", COURT, "--trainings", 1, "--levels", *FEW, "--plot", "a.png"), "short"),
    (("sweep", PIG, "goal=20,40", "players=2..3", "--strategy", "random", *FEW), "goal"),
    (("tournament", PIG, *FEW), "casual"),
    (("tune", HOLD_AT_20, "--game", PIG, "--against", "random", "--generations", 2, "--verbose", *FEW), "enough"),
    (("train", PIG, "--start", "scratch", *FEW), "random"),
    (("replay", COURT, "random", "--players", 3, "--seed", 1, "--explain", "--plot", "a.png"), "Turn 2"),
    (("run", PATIENCE, "master", *FEW, "--plot", "a.png"), "Alone, master wins"),
    (("list", COURT), "short"),
    (("rules", COURT), "deck.crown = 1"),
]
SLOW = [
    (("run", COURT, "grandmaster:effort=0.1", "search:playouts=20", "--games", 10), "grandmaster"),
    (("compare", PIG, "classic", "classic:goal=30", *FEW, "--plot", "a.png"), "goal=30"),
    (("compare", PIG, "classic", "classic:goal=30", "--levels", "--adapt", 50, *FEW), "goal=30"),
    (("value", COURT, "--card", "crown", "--detail", "all", "random", *FEW), "other card in the opening hand"),
    (("design", PIG, "goal=20,40", "--goal", "turns<12", "--trainings", 2, *FEW), "goal="),
    (("design", COURT, "--strategy", "random", *FEW), "Court"),
    (("report", PIG, *FEW), ""),
    (("report", COURT, "--variant", "short", "--levels", "--adapt", 20, "--trainings", 2, *FEW), ""),
    (("report", PATIENCE, *FEW), ""),
    (("compare", PATIENCE, "classic", "classic", "--levels", "--trainings", 2, *FEW), "Patience"),
    (("check", COURT, "--games", 3), "no card was lost"),
    (("check", HOLD_AT_20, "--game", PIG), "passed all"),
]


@pytest.mark.parametrize(
    "case", [*QUICK, *(pytest.param(each, marks=pytest.mark.slow) for each in SLOW)], ids=lambda case: case[0][0]
)
def test_a_command_takes_the_path_of_a_game(cli, case):
    status, output, messages = cli(*case[0])
    assert status == 0 and "interpreter" not in messages, messages
    assert case[1].lower() in output.lower() and "nan" not in output.lower().split()


@pytest.mark.parametrize(
    ("command", "reason"),
    [
        (("value", PIG), "has no cards"),
        (("advise", PIG), "tacosim play"),
        (("tournament", PATIENCE), "two or more seats"),
        (("run", PIG, "expert"), "strategy for burrito"),
        (("run", PIG, "--players", 7), "2 to 6 players"),
        (("run", "missing.py"), "Cannot read"),
    ],
)
def test_one_sentence_says_what_cannot_apply(cli, command, reason):
    status, _, messages = cli(*command)
    assert status == 2 and reason in messages and len(messages.splitlines()) == 1


def test_the_starters_work_together(cli):
    assert cli("invent", "mine.py")[0] == cli("new", "mine.py", "bot.py")[0] == 0
    status, output, messages = cli("run", "mine.py", "bot.py", "random", "--games", 100)
    assert status == 0 and "bot.py" in output and "interpreter" not in messages
    assert cli("invent", "mine.py")[0] == 2


def test_master_is_trained_once_and_again_after_an_edit(cli):
    text = Path(PATIENCE).read_text() + f"# {Path.cwd()}\n"
    Path("mine.py").write_text(text)
    taught = ["Teaching master" in cli("run", "mine.py", "master", "--games", 10)[2] for _ in range(2)]
    Path("mine.py").write_text(text.replace(">= 15", ">= 99"))
    status, output, messages = cli("run", "mine.py", "master", "--games", 10, "--format", "json")
    assert [*taught, "Teaching master" in messages] == [True, False, True]
    assert json.loads(output)[0]["wins"] == 0


def test_the_games_own_casual_plays():
    games = tacosim.run(PATIENCE, "casual", games=2000, seed=1).games
    assert games.score_0.min() == 13 and games.score_0.max() == 18


def test_a_stored_result_loads_without_its_game_and_resumes_only_with_trust():
    marked = f"open({str(Path('ran').absolute())!r}, 'w').close()\n"
    Path("mine.py").write_text(Path(PIG).read_text() + marked)
    whole = tacosim.run("mine.py", "random", "casual", games=300, seed=1)
    tacosim.run("mine.py", "random", "casual", games=100, seed=1, out="kept")
    Path("mine.py").write_text("raise SystemExit")
    Path("ran").unlink()
    assert "Mine, 2 players" in shell("load", "kept").stdout
    refused = shell("resume", "kept", "--games", 300, input="")
    assert refused.returncode == 2 and "mine.py" in refused.stderr and not Path("ran").exists()
    assert shell("resume", "kept", "--games", 300, "--trust").returncode == 0
    assert tacosim.load("kept").games.equals(whole.games)


def test_an_edited_game_is_other_work():
    shutil.copy(PIG, "mine.py")
    tacosim.run("mine.py", "random", games=10, out="kept")
    Path("mine.py").write_text(Path(PIG).read_text() + "# edited\n")
    with pytest.raises(tacosim.InputError, match="differs in its game"):
        tacosim.run("mine.py", "random", games=10, out="kept")


def test_the_stored_sample_opens_replays_and_resumes():
    shutil.copytree(DATA / "own-game-3", "kept")
    stored = tacosim.load("kept").games
    assert tacosim.replay("kept", game_id=3, trust=True).winner_seat == stored.winner_seat[3]
    assert tacosim.resume("kept", games=40, trust=True).games[:20].equals(stored)
    (player,) = Path("kept/players").glob("*.npz")
    again = tacosim.run(COURT, player, "random", games=20, seed=1).games
    assert again.drop(columns=["strategy_0", "strategy_1"]).equals(stored.drop(columns=["strategy_0", "strategy_1"]))


def test_a_saved_player_outlives_an_edit_of_the_rules_but_not_of_the_fields():
    shutil.copy(PIG, "mine.py")
    tacosim.train("mine.py", start="scratch", games=50, save="mine.npz")
    Path("mine.py").write_text(Path(PIG).read_text().replace("!= 1", "!= 2"))
    assert tacosim.run("mine.py", "mine.npz", "random", games=10).games_played == 10
    Path("mine.py").write_text(Path(PIG).read_text().replace("stake = Number(0, 205)", "stake = Number(0, 300)"))
    with pytest.raises(tacosim.InputError, match="Train it again"):
        tacosim.run("mine.py", "mine.npz", games=10)


def test_stepping_and_events_speak_the_games_words():
    game = tacosim.new_game(PIG, seed=3)
    assert game.moves() == ["roll", "hold"] and game.view().question == "Do you roll again?"
    stake, seat = game.view().stake, game.to_play
    assert game.ask(HOLD_AT_20) == "roll" and len(game.advice(0.05)) == 2
    game.apply("hold")
    assert game.view(seat).seats[0].score == stake == game.events.query("action == 'roll' and value > 1").value.iloc[0]
    assert repr(pickle.loads(pickle.dumps(game))) == repr(game)
    result = tacosim.run(PIG, "random", games=20, seed=1)
    wins = tacosim.events(result).query("action == 'win'")
    assert wins.seat.tolist() == result.games.winner_seat.tolist()


def test_a_person_plays_with_a_coach(cli, monkeypatch):
    answers = iter(["?", *["1", "2"] * 500])
    monkeypatch.setattr("builtins.input", lambda prompt: next(answers))
    status, output, _ = cli("play", PIG, "random", "--set", "goal=20", "--seed", 1)
    assert status == 0 and "Do you roll again?" in output and "wins after" in output


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("game", [COURT, PATIENCE])
def test_it_is_a_pettingzoo_environment(game):
    api_test(pettingzoo.env(game), 200)


@pytest.mark.slow
def test_dask_plays_the_same_games():
    from distributed import LocalCluster

    with LocalCluster(n_workers=1, threads_per_worker=1, dashboard_address=None) as cluster:
        far = tacosim.run(PIG, HOLD_AT_20, "master", games=500, seed=1, scheduler=cluster)
    assert far.table.equals(tacosim.run(PIG, HOLD_AT_20, "master", games=500, seed=1).table)


def test_the_key_of_a_kept_master_is_the_same_in_every_process():
    code = f"""
from tacosim.training import jobs
game = jobs.TeachingRequest({str(PIG)!r}, {{}}).game
print(jobs._name("master", game, game.identity))
"""
    first, second = (subprocess.check_output([sys.executable, "-c", code]) for _ in range(2))
    assert first == second and first.startswith(b"master-")
