"""A stored plan is checked as strictly as a typed one, and outlives the release that wrote it."""

import errno
import json
import os
import shutil
import stat
import zlib
from pathlib import Path

import pytest

import tacosim
from runs.test_releases import RELEASE
from runs.test_store import edit_manifest, stored_run
from tacosim import files

EDITS = {
    "hand_size": lambda plan: plan["arms"][0]["rules"].update(hand_size=60),
    "deck": lambda plan: plan["arms"][0]["rules"].update({"deck.food1": -5}),
    "setting": lambda plan: plan["arms"][0]["rules"].update(nonsense=1),
    "players": lambda plan: plan["arms"][0].update(players=7),
    "players as text": lambda plan: plan["arms"][0].update(players="3"),
    "no arms": lambda plan: plan.update(arms=[]),
    "two arms": lambda plan: plan["arms"].append(plan["arms"][0]),
    "card": lambda plan: plan["arms"][0].update(card="health_inspector"),
    "points": lambda plan: plan["arms"][0].update(points=10**9),
    "lineup": lambda plan: plan["arms"][0].update(lineup=plan["arms"][0]["lineup"] * 20),
    "script": lambda plan: plan["scripts"].clear(),
    "command": lambda plan: plan.update(command="os"),
    "another study": lambda plan: plan.update(command="sweep"),
    "games": lambda plan: plan.update(games=3),
    "negative seed": lambda plan: plan.update(seed=-1),
}


def release_sample(name="run"):
    shutil.copytree(RELEASE / "stored" / name, "kept")


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
@pytest.mark.parametrize("store", [release_sample, lambda: stored_run(games=12)], ids=["format 1", "new"])
def test_an_edited_plan_is_refused(cli, store, edit):
    store()
    edit_manifest(lambda manifest: edit(manifest["plan"]))
    for command in (["load", "kept"], ["resume", "kept", "--games", 20], ["replay", "kept"]):
        status, output, message = cli(*command)
        assert (status, output) == (2, "") and "run.json is damaged" in message


def test_an_edited_seed_cannot_relabel_the_games():
    stored_run()
    edit_manifest(lambda manifest: manifest["plan"].update(seed=2))
    with pytest.raises(tacosim.InputError, match="plan has been edited"):
        tacosim.load("kept")


def test_without_a_checksum_an_edited_seed_is_caught_by_playing():
    release_sample()
    edit_manifest(lambda manifest: manifest["plan"].update(seed=2))
    before = Path("kept/run.json").read_bytes()
    with pytest.raises(tacosim.InputError, match="now goes differently"):
        tacosim.resume("kept", games=20)
    assert Path("kept/run.json").read_bytes() == before


def test_a_plan_that_lacks_a_setting_gets_its_default():
    unbroken = stored_run(games=40, out=None).games
    stored_run(games=20)
    edit_manifest(lambda manifest: manifest["plan"]["arms"][0]["rules"].pop("panda_retakes"))
    assert tacosim.report("kept").exists() and tacosim.replay("kept").turns == unbroken.turns[0]
    assert tacosim.resume("kept", games=40).games.equals(unbroken)


@pytest.mark.parametrize(
    ("name", "metric"), [("run", "margin"), ("compare", "comeback"), ("sweep", "margin"), ("value", "boss_stolen")]
)
@pytest.mark.slow
def test_sums_that_lack_a_metric_still_load_report_resume_and_replay(name, metric):
    def forget(manifest):
        sums = manifest["progress"]["sums"]
        kept = manifest["progress"]["sums"] = {key: each for key, each in sums.items() if not key.endswith(metric)}
        assert len(kept) < len(sums)
        manifest["sums_crc32"] = zlib.crc32(json.dumps(kept, sort_keys=True).encode())

    release_sample(name)
    edit_manifest(forget)
    assert not any(metric in table.to_csv() for table in tacosim.load("kept").tables.values())
    assert tacosim.report("kept").exists() and tacosim.replay("kept").turns
    if name == "run":  # the others' methods have changed, and test_releases.py checks their refusal
        assert any(metric in table.to_csv() for table in tacosim.resume("kept", games=30).tables.values())


def test_games_that_a_correction_changed_load_but_are_refused_with_the_cause():
    release_sample("search")
    assert len(tacosim.load("kept").games) == 12
    for again in (lambda: tacosim.resume("kept", games=20), lambda: tacosim.replay("kept")):
        with pytest.raises(tacosim.InputError, match="fault has been corrected: playouts forgot"):
            again()


def test_games_of_a_newer_version_are_not_played_on():
    release_sample()
    edit_manifest(lambda manifest: manifest["plan"].update(game_version=99))
    with pytest.raises(tacosim.InputError, match="newer version of burrito"):
        tacosim.resume("kept", games=20)


@pytest.mark.parametrize("folder", ["C:\\Users\\Me\\my bots", "\\\\server\\share\\bots"])
def test_paths_stored_on_windows_resume(folder):
    def move_to_windows(manifest):
        (source,) = (each for each in manifest["plan"]["scripts"].values() if each["path"])
        source.update(path=f"{folder}\\bot.py", loaded_in=folder)

    release_sample("script")
    edit_manifest(move_to_windows)
    assert tacosim.resume("kept", games=20, trust=True).games_played == 20


def test_a_folder_that_cannot_be_synced_and_a_file_held_for_a_moment(monkeypatch):
    real_sync, real_replace, refusals = os.fsync, os.replace, [PermissionError()] * 3

    def sync(descriptor):
        if stat.S_ISDIR(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "Invalid argument")
        real_sync(descriptor)

    def replace(draft, path):
        if refusals and Path(path).name == "run.json":
            raise refusals.pop()
        real_replace(draft, path)

    monkeypatch.setattr(files.os, "fsync", sync)
    monkeypatch.setattr(files.os, "replace", replace)
    stored_run()
    assert not refusals and tacosim.load("kept").games_played == 500


def test_resuming_to_a_precision_needs_no_games():
    stored_run()
    table = tacosim.resume("kept", precision="0.5%").table
    assert table.games[0] > 500 and (table.high - table.low).max() / 2 <= 0.005
