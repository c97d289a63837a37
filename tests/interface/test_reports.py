"""The test that a finding must pass before it is published."""

import runpy

import pytest

from support import ROOT

EVIDENCE = runpy.run_path(str(ROOT / "reports" / "evidence.py"))
Figure, Twice = EVIDENCE["Figure"], EVIDENCE["Twice"]


@pytest.mark.parametrize(
    ("second", "grandmasters", "is_confirmed"),
    [
        ((5, 3, 7), 2, True),
        ((5, 3, 7), -2, False),
        ((2, -1, 5), 2, False),
        ((9, 8, 10), 2, False),
        ((-4, -6, -2), 2, False),
    ],
    ids=["all agree", "grandmaster differs", "the second holds zero", "the sizes differ", "the second reverses"],
)
def test_a_finding_needs_a_second_seed_and_grandmaster(second, grandmasters, is_confirmed):
    found = Twice(Figure(4, 2, 6), Figure(*second))
    assert found.is_confirmed_by(Figure(grandmasters, grandmasters - 3, grandmasters + 3)) == is_confirmed
