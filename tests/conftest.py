import os
import textwrap
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from compile_engines import CACHE

# Tests share compiled code with each other, and leave the user's own cache alone.
os.environ["TACOSIM_CACHE"] = str(CACHE)

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--rewrite", action="store_true", help="Rewrite the stored playthroughs and the public surface.")


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def brief_learning(monkeypatch):
    """Few tests need master to have learnt new rules well, and those ask for it."""
    monkeypatch.setattr("tacosim.runs.request.DEFAULT_ADAPT", 32)


@pytest.fixture
def write():
    """Writes a file in the scratch folder, and returns its name."""

    def write_file(name, text):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return name

    return write_file


@pytest.fixture
def cli(capsys):
    """Runs a command in this process, and returns its exit status, output and messages."""
    from tacosim.cli.main import run_command

    def run(*arguments):
        capsys.readouterr()
        status = run_command([str(argument) for argument in arguments])
        return status, *capsys.readouterr()

    return run


@pytest.fixture
def matches_stored(request):
    def check(path, text):
        if request.config.getoption("--rewrite"):
            path.parent.mkdir(exist_ok=True)
            path.write_text(text, encoding="utf-8")
        assert text == path.read_text(encoding="utf-8"), "If the change is meant, run pytest --rewrite."

    return check
