import pytest

from tacosim.studies import design
from tacosim.train import jobs as adapting


@pytest.fixture(autouse=True)
def short_trainings(monkeypatch):
    monkeypatch.setattr(adapting, "DECISIONS", 40_000)
    monkeypatch.setattr(design, "DEFAULT_ADAPT", 50)
