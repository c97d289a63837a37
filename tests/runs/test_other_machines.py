"""Other Pythons, readers and shells, and files that must survive a failure."""

import shutil
import subprocess
import sys
import threading
from pathlib import Path

import pandas as pd
import pytest

import tacosim
from support import ROOT, shell
from tacosim.files import write_whole
from tacosim.text import command_line

BOT = "PARAMS = {'weight': 1.0}\ndef rate(view, move):\n    return view.params.weight * move.card + 0.125"


@pytest.mark.slow
def test_a_script_compiles_where_packages_are_added_by_hand_and_sitecustomize_prints(write, tmp_path):
    write("noisy/sitecustomize.py", "print('hello')")
    write("bot.py", f"{BOT} + {tmp_path.stat().st_mtime_ns}")  # no cache has it
    code = f"""import sys; sys.path[:0] = {[str(ROOT / "simulator"), *sys.path]}
import site; site.addsitedir({str(Path(pd.__file__).parent.parent)!r})
import tacosim
assert tacosim.check("bot.py", game="tacocat", games=2).table.compiled.all()"""
    base = Path(sys.executable).resolve()  # outside the environment, so it finds no package by itself
    environment = {"PYTHONPATH": "noisy", "TACOSIM_CACHE": tacosim.jit.cache.cache_folder()}
    done = subprocess.run([base, "-c", code], capture_output=True, text=True, env=environment)
    assert done.returncode == 0 and "interpret" not in done.stderr, done.stderr


@pytest.mark.filterwarnings("ignore:The .fastparquet. engine")
def test_fastparquet_reads_the_rows():
    result = tacosim.run("burrito", "greedy", "random", games=500, seed=1, out="kept")
    (part, *_) = sorted(Path("kept/games").iterdir())
    rows = pd.read_parquet(part, engine="fastparquet")
    assert rows.astype(str).equals(result.games[: len(rows)][rows.columns].astype(str))


def test_two_writers_of_one_file_both_succeed():
    both_are_writing, failures = threading.Barrier(2), []

    def write(text):
        try:
            write_whole(Path("shared"), lambda file: (file.write(text), both_are_writing.wait(10)))
        except OSError as error:
            failures.append(error)

    threads = [threading.Thread(target=write, args=(text,)) for text in (b"one", b"other")]
    for step in ("start", "join"):
        for thread in threads:
            getattr(thread, step)()
    assert not failures and Path("shared").read_bytes() in (b"one", b"other")


def test_a_command_is_quoted_for_windows(monkeypatch):
    monkeypatch.setattr(sys, "platform", "win32")
    words = ["tacosim", "turns<45", r"C:\my rules\a.toml", "head_start=[0,8]", "C:\\my runs\\"]
    assert command_line(*words) == r'tacosim "turns<45" "C:\my rules\a.toml" "head_start=[0,8]" "C:\my runs\\"'


def test_a_failed_plot_leaves_the_earlier_one(cli, monkeypatch):
    def fail(figure, file, **options):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    Path("plot.png").write_bytes(b"earlier")
    monkeypatch.setattr("matplotlib.figure.Figure.savefig", fail)
    assert cli("run", "tacocat", "random", "--games", 5, "--plot", "plot.png")[0]
    assert Path("plot.png").read_bytes() == b"earlier"


def test_tune_replaces_its_own_file_but_not_one_that_was_edited(write):
    options = {"game": "tacocat", "generations": 1, "games": 20, "seed": 1, "save": "tuned.py"}
    for _ in range(2):
        tacosim.tune(write("bot.py", BOT), **options)
    edited = Path("tuned.py").read_text() + "# my own note\n"
    with pytest.raises(tacosim.InputError, match=r"tuned\.py"):
        tacosim.tune("bot.py", **options | {"save": write("tuned.py", edited)})
    assert Path("tuned.py").read_text() == edited


@pytest.mark.slow
def test_editing_a_sentence_compiles_nothing_and_editing_a_rule_does(tmp_path):
    def messages_after(path, old, new):
        file = tmp_path / "tacosim" / path
        assert old in file.read_text(encoding="utf-8")
        file.write_text(file.read_text(encoding="utf-8").replace(old, new, 1), encoding="utf-8")
        done = shell("run", "tacocat", "random", "--games", 5, env={"PYTHONPATH": str(tmp_path)})
        assert done.returncode == 0, done.stderr
        return done.stderr

    shutil.copytree(ROOT / "simulator" / "tacosim", "tacosim")
    shutil.copytree(ROOT / "strategies", "tacosim/strategies")
    tacosim.run("tacocat", "random", games=5)
    assert "Compiling" not in messages_after("games/tacocat/play.py", '"""', '"""Some more words.\n\n')
    never = f"top = state.pile_size - 1 - (state.pile_size == {tmp_path.stat().st_mtime_ns})"
    assert "Compiling" in messages_after("engine/cards.py", "top = state.pile_size - 1", never)
