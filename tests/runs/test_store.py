"""Storing, loading, extending and trusting results."""

import json
import shutil
from pathlib import Path

import duckdb
import pandas as pd
import pytest

import tacosim
from support import DATA, shell
from tacosim.runs import store

BOT = "from aid import PLACE\n\ndef choose(view, moves):\n    return moves[PLACE]\n"
STUDIES = {
    "run": ["greedy", "random"],
    "value": ["greedy"],
    "compare": ["classic", "secret"],
    "sweep": ["players=2..3"],
    "tournament": ["greedy", "random", "bully"],
}


def stored_run(*lineup, games=500, out="kept"):
    return tacosim.run("burrito", lineup or ["greedy", "random"], games=games, seed=1, out=out)


@pytest.mark.parametrize(("study", "arguments"), STUDIES.items())
@pytest.mark.slow
def test_every_study_loads_and_extends_to_the_rows_of_a_fresh_one(study, arguments):
    def play(games, **options):
        return getattr(tacosim, study)("burrito", arguments, games=games, seed=1, **options)

    first, loaded = play(150, out="kept"), tacosim.load("kept")
    assert loaded.table.equals(first.table) and loaded.games.equals(play(150).games) and repr(loaded) == repr(first)
    longer, fresh = tacosim.resume("kept", games=400), play(400)
    assert longer.table.equals(fresh.table) and longer.seats.equals(fresh.seats)


@pytest.mark.parametrize("folder", sorted((DATA / "format-1").glob("*")), ids=lambda folder: folder.name)
def test_the_stored_samples_of_format_1_open_whole(folder):
    result = tacosim.load(folder)
    expected = json.loads((DATA / "format-1.json").read_text())[folder.name]
    # The stored intervals were wrong for so few games: see test_edges.py.
    corrected = {"compare": ["significant"], "tournament": ["low", "high"]}.get(folder.name, [])
    table = pd.DataFrame(expected["table"]).drop(columns=corrected)
    pd.testing.assert_frame_equal(result.table[table.columns], table, check_dtype=False)
    assert (len(result.games), int(result.seats.score.sum())) == (expected["rows"], expected["total_score"])
    assert result.plot().axes


def test_the_same_plan_is_reused_and_other_work_is_never_overwritten(write):
    stored_run()
    before = {path: path.read_bytes() for path in Path("kept").rglob("*.*")}
    assert tacosim.run("burrito", "greedy", "random", games=500, out="kept").seed == 1
    with pytest.raises(tacosim.InputError, match="other work"):
        stored_run("expert", "random")
    with pytest.raises(tacosim.InputError, match="tacosim resume kept --games 900"):
        stored_run(games=900)
    assert before == {path: path.read_bytes() for path in Path("kept").rglob("*.*")}
    write("mine/notes.txt", "dear")
    with pytest.raises(tacosim.InputError, match="other files"):
        stored_run(out="mine")


def test_parts_open_in_pandas_and_duckdb_and_can_be_read_in_pieces(monkeypatch):
    monkeypatch.setattr(store, "ROWS_PER_PART", 1000)
    result = stored_run(games=40_000)
    pieces = list(tacosim.load("kept").parts(["turns"]))
    assert len(pieces) > 2 and list(pieces[0]) == ["turns"]
    assert pd.concat(pieces, ignore_index=True).equals(result.read(["turns"]))
    total = result.games.turns.sum()
    assert pd.read_parquet("kept/games").turns.sum() == total
    assert duckdb.sql("select sum(turns) from 'kept/games/*.parquet'").fetchall() == [(total,)]


def edit_manifest(change):
    manifest = json.loads(Path("kept/run.json").read_text())
    change(manifest)
    Path("kept/run.json").write_text(json.dumps(manifest))


@pytest.mark.parametrize(
    ("harm", "message"),
    [
        (lambda part: part.unlink(), "is missing"),
        (lambda part: part.write_bytes(part.read_bytes()[:-9]), "is damaged"),
        (lambda part: Path("kept/run.json").write_text("{"), "run.json is damaged"),
        (lambda part: edit_manifest(lambda manifest: manifest["parts"].pop()), "run.json is damaged"),
        (lambda part: edit_manifest(lambda manifest: manifest["progress"]["sums"].clear()), "run.json is damaged"),
        (lambda part: edit_manifest(lambda manifest: manifest.update(format_version=5)), "newer format 5"),
        (lambda part: shutil.rmtree("kept"), "holds no stored result"),
    ],
)
def test_harm_is_named(harm, message):
    stored_run()
    harm(next(Path("kept/games").iterdir()))
    for read in (tacosim.load, tacosim.resume):
        with pytest.raises(tacosim.InputError, match=message):
            read("kept")


@pytest.mark.slow
def test_loading_and_reporting_run_no_script_and_resuming_asks_first(write):
    write("aid.py", "PLACE = 0\nopen('ran', 'w').close()\n")
    stored_run(write("bot.py", BOT), "random")
    assert tacosim.resume("kept", games=600).games_played == 600
    unbroken = stored_run("bot.py", "random", games=700, out=None).games
    write("aid.py", "PLACE = -1\n")
    Path("ran").unlink()
    assert len(tacosim.load("kept").seats) == 1200 and tacosim.report("kept").exists()
    for command in (("resume", "kept", "--games", 700), ("replay", "kept")):
        refused = shell(*command, input="")
        assert refused.returncode == 2 and "--trust" in refused.stderr
    assert not Path("ran").exists()
    assert tacosim.resume("kept", games=700, trust=True).games.equals(unbroken)


def test_resuming_refuses_games_that_now_go_differently(write, monkeypatch):
    write("aid.py", "")
    write("bot.py", "import os\ndef choose(view, moves):\n    return moves[int(os.environ['PLACE'])]\n")
    monkeypatch.setenv("PLACE", "0")
    with pytest.warns(tacosim.TacosimWarning):
        stored_run("bot.py", "random", games=10)
        monkeypatch.setenv("PLACE", "-1")
        for again in (lambda: tacosim.resume("kept", games=20), lambda: tacosim.replay("kept", game_id=3)):
            with pytest.raises(tacosim.ScriptError, match="now goes differently.*besides its view"):
                again()
    assert not tacosim.load("kept").partial


def test_a_function_is_marked_as_not_resumable():
    def flat(view, move):
        return 0

    with pytest.warns(tacosim.TacosimWarning, match="not resumable"):
        stored_run(flat, "random")
    assert not tacosim.load("kept").resumable
    with pytest.raises(tacosim.InputError, match="not resumable"):
        tacosim.resume("kept", games=900)
    with pytest.raises(tacosim.InputError, match="Dask"):
        tacosim.run("burrito", flat, scheduler="tcp://127.0.0.1:1")


@pytest.mark.slow
def test_precision_stops_at_the_same_game_for_any_workers_and_respects_the_cap():
    runs = [tacosim.run("burrito", "greedy", "random", precision="0.3%", seed=1, workers=n) for n in (1, 2, 5)]
    assert len({run.games_played for run in runs}) == 1
    assert 0.0026 < (runs[0].table.high - runs[0].table.low).max() / 2 <= 0.003
    capped = tacosim.run("burrito", "greedy", "random", precision="0.01%", games=2500, seed=1)
    assert capped.games_played == 2500 and "cap" in repr(capped)
