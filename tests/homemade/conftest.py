import pytest

from tacosim.studies.design import command as design
from tacosim.training import firstuse


@pytest.fixture(autouse=True)
def short_trainings(monkeypatch):
    monkeypatch.setattr(firstuse, "DECISIONS", 40_000)
    monkeypatch.setattr(design, "DEFAULT_ADAPT", 50)
