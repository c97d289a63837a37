import pytest

from tacosim.training import jobs as adapting


@pytest.fixture(autouse=True)
def short_trainings(monkeypatch):
    monkeypatch.setattr(adapting, "DECISIONS", 40_000)
