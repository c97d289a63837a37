"""What the releases played and stored. These samples are never rewritten."""

import hashlib
import io
import json
import shlex
import shutil
import warnings
from pathlib import Path

import pandas as pd
import pytest

import tacosim
from support import DATA

RELEASE = DATA / "release-1"
STORED = json.loads((RELEASE / "stored.json").read_text())
WITHOUT_PLAYOUTS = [name for name in STORED if name != "search"]


# Their methods have changed, so an earlier release's games cannot be added to.
REMEASURED = ("value", "compare", "sweep", "design")


def is_refused_with_a_command_that_runs(cli, study):
    if study not in REMEASURED:
        return False
    with pytest.raises(tacosim.InputError, match=f"To run it afresh: tacosim {study} ") as refusal:
        tacosim.resume("kept", games=20, trust=True)
    status, _, messages = cli(*shlex.split(str(refusal.value).partition("afresh: tacosim ")[2]))
    assert status == 0, messages
    return True


def as_text(games):
    return pd.read_csv(io.StringIO(games.to_csv(index=False)), dtype=str)


@pytest.mark.parametrize("game", ["burrito", "tacocat"])
@pytest.mark.slow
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
def test_a_stored_study_loads_replays_and_resumes(name, cli):
    shutil.copytree(RELEASE / "stored" / name, "kept")
    assert tacosim.load("kept").games_played == 12
    told = tacosim.replay("kept", game_id=5, trust=True)
    assert {"scores": told.scores, "turns": told.turns} == STORED[name]["game_5"]
    if is_refused_with_a_command_that_runs(cli, name):
        return
    longer = tacosim.resume("kept", games=20, trust=True)
    assert as_text(longer.games).equals(pd.read_csv(RELEASE / "resumed" / f"{name}.csv", dtype=str))
    assert tacosim.load("kept").table.equals(longer.table)


def test_an_earlier_releases_folder_is_never_written_over():
    shutil.copytree(RELEASE / "stored" / "run", "kept")
    with pytest.raises(tacosim.InputError, match="earlier release. Load or resume it"):
        tacosim.run("burrito", "random", games=12, out="kept")
    assert tacosim.load("kept").games.equals(tacosim.load(RELEASE / "stored" / "run").games)


@pytest.mark.parametrize(
    "folder", sorted(DATA.glob("format-[234]/*")), ids=lambda path: f"{path.parent.name}-{path.name}"
)
def test_a_sample_of_a_format_loads_replays_and_resumes(folder, cli):
    shutil.copytree(folder, "kept")
    expected, stored = json.loads(folder.parent.with_suffix(".json").read_text())[folder.name], tacosim.load("kept")
    table = pd.DataFrame(expected["table"])
    pd.testing.assert_frame_equal(stored.table[table.columns], table, check_dtype=False)
    assert tacosim.replay("kept", game_id=5).scores == expected["game_5"] and stored.plot().axes
    if folder.parent.name != "format-4" and is_refused_with_a_command_that_runs(cli, stored.command.split()[1]):
        return
    assert int(tacosim.resume("kept", games=20).seats.score.sum()) == expected["total_score_of_20"]


SECOND = DATA / "release-2"
SECOND_STORED = json.loads((SECOND / "stored.json").read_text())


SECOND_ROWS = [case for case in json.loads((SECOND / "rows.json").read_text()) if "guided" not in case["lineup"]]


@pytest.mark.parametrize("case", SECOND_ROWS, ids=lambda case: case["lineup"][0])
@pytest.mark.slow
def test_a_seed_gives_the_games_that_it_gave_in_the_second_release(case):
    shutil.copytree(SECOND / "bots", ".", dirs_exist_ok=True)
    shutil.copy(DATA / "player-1.npz", ".")
    with warnings.catch_warnings(action="ignore"):
        games = tacosim.run(case["game"], case["lineup"], rules=case["rules"], seed=case["seed"], games=20).games
    assert games.turns.tolist() == case["turns"] and games.filter(like="score").values.tolist() == case["scores"]


@pytest.mark.parametrize("name", SECOND_STORED)
@pytest.mark.slow
def test_a_study_of_the_second_release_has_its_tables_and_is_replayed_and_resumed(name, cli):
    shutil.copytree(SECOND / "bots", ".", dirs_exist_ok=True)
    shutil.copytree(SECOND / "stored" / name, "kept")
    call, stored = SECOND_STORED[name], tacosim.load("kept")
    for table, rows in call["tables"].items():
        found = pd.DataFrame(json.loads(stored.tables[table].to_json(orient="records", double_precision=12)))
        # Verdicts are given by today's rules, so these two tables, which choose among the main one's figures, differ.
        if table not in ("levels", "scorecard"):
            columns = [each for each in rows[0] if each not in ("verdict", "clear_for")]
            pd.testing.assert_frame_equal(found[columns], pd.DataFrame(rows)[columns], check_dtype=False)
    assert stored.plot().axes
    if "guided" in stored.command:  # which now follows other tips
        with pytest.raises(tacosim.InputError, match="played differently"):
            tacosim.resume("kept", games=20)
        return
    assert tacosim.replay("kept", game_id=5, trust=True).scores == call["game_5"]
    if is_refused_with_a_command_that_runs(cli, call["function"]):
        return
    longer = tacosim.resume("kept", games=20, trust=True)
    assert int(longer.seats.score.sum()) == call["total_score_of_20"] and list(longer.games) == call["columns"]


@pytest.mark.parametrize(
    "case", json.loads((SECOND / "observations.json").read_text()), ids=lambda case: case["players"]
)
def test_the_environment_keeps_its_observations_and_action_numbers(case):
    table, shown = tacosim.pettingzoo.env(case["game"], players=case["players"], rules=case["rules"]), hashlib.sha256()
    table.reset(seed=4)
    for step, agent in enumerate(table.agent_iter(), 1):
        seen, _, ended, _, _ = table.last()
        shown.update(agent.encode() + seen["observation"].tobytes() + seen["action_mask"].tobytes())
        legal = seen["action_mask"].nonzero()[0]
        table.step(None if ended else legal[step % len(legal)])
    assert (step, shown.hexdigest()) == (case["steps"], case["sha256"])


def test_a_missing_player_is_named():
    shutil.copytree(DATA / "format-2" / "value", "kept")
    (player,) = Path("kept/players").iterdir()
    player.unlink()
    with pytest.raises(tacosim.InputError, match=f"^kept/players/{player.name} is missing"):
        tacosim.load("kept")
