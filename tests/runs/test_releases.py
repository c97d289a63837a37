"""What the releases played and stored. These samples are never rewritten."""

import io
import json
import shutil

import pandas as pd
import pytest

import tacosim
from support import DATA

RELEASE = DATA / "release-1"
STORED = json.loads((RELEASE / "stored.json").read_text())
WITHOUT_PLAYOUTS = [name for name in STORED if name != "search"]


def as_text(games):
    return pd.read_csv(io.StringIO(games.to_csv(index=False)), dtype=str)


@pytest.mark.parametrize("game", ["burrito", "tacocat"])
def test_a_seed_gives_the_rows_that_it_gave_in_the_release(game):
    shutil.copytree(RELEASE / "bots", ".", dirs_exist_ok=True)
    cases = pd.read_parquet(RELEASE / "rows.parquet").groupby("case")
    played = [(json.loads(case), rows) for case, rows in cases if json.loads(case)["game"] == game]
    assert len(played) > 15
    for case, rows in played:
        games = tacosim.run(game, case["lineup"], rules=case["rules"], seed=case["seed"], games=len(rows)).games
        expected = rows.drop(columns="case").dropna(axis=1, how="all")
        assert as_text(games).equals(as_text(expected[games.columns])) and set(games) == set(expected), case


@pytest.mark.parametrize("name", WITHOUT_PLAYOUTS)
def test_a_stored_study_loads_replays_and_resumes(name):
    shutil.copytree(RELEASE / "stored" / name, "kept")
    assert tacosim.load("kept").games_played == 12
    told = tacosim.replay("kept", game_id=5, trust=True)
    assert {"scores": told.scores, "turns": told.turns} == STORED[name]["game_5"]
    longer = tacosim.resume("kept", games=20, trust=True)
    assert as_text(longer.games).equals(pd.read_csv(RELEASE / "resumed" / f"{name}.csv", dtype=str))
    assert tacosim.load("kept").table.equals(longer.table)


@pytest.mark.parametrize("name", WITHOUT_PLAYOUTS)
def test_the_call_that_stored_a_study_finds_it_again(name, capsys):
    shutil.copytree(RELEASE / "bots", ".", dirs_exist_ok=True)
    shutil.copytree(RELEASE / "stored" / name, "kept")
    call = STORED[name]
    again = getattr(tacosim, call["function"])(*call["arguments"], **call["options"], games=12, out="kept")
    assert again.table.equals(tacosim.load(RELEASE / "stored" / name).table)
    assert "Reusing the 12 games" in capsys.readouterr().err


@pytest.mark.parametrize("folder", sorted((DATA / "format-2").iterdir()), ids=lambda folder: folder.name)
def test_a_sample_of_format_2_loads_replays_and_resumes(folder):
    shutil.copytree(folder, "kept")
    expected, stored = json.loads((DATA / "format-2.json").read_text())[folder.name], tacosim.load("kept")
    pd.testing.assert_frame_equal(stored.table, pd.DataFrame(expected["table"]), check_dtype=False)
    assert tacosim.replay("kept", game_id=5).scores == expected["game_5"] and stored.plot().axes
    assert int(tacosim.resume("kept", games=20).seats.score.sum()) == expected["total_score_of_20"]
