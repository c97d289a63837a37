"""The test that a finding must pass before it is published."""

import runpy

import pytest

import tacosim
from support import ROOT

EVIDENCE = runpy.run_path(str(ROOT / "reports" / "evidence.py"))
Figure, Twice = EVIDENCE["Figure"], EVIDENCE["Twice"]


@pytest.mark.parametrize(
    ("second", "is_confirmed"),
    [((5, 3, 7), True), ((2, -1, 5), False), ((9, 8, 10), False), ((-4, -6, -2), False)],
    ids=["both agree", "the second holds zero", "the sizes differ", "the second reverses"],
)
def test_a_finding_needs_a_second_seed(second, is_confirmed):
    assert Twice(Figure(4, 2, 6, "matters"), Figure(*second)).matters == is_confirmed
    assert not Twice(Figure(4, 2, 6, "not settled"), Figure(*second)).matters


def test_two_levels_played_apart_give_the_answer_that_they_give_together():
    options = {"card": "all", "players": 3, "games": 500, "seed": 1}
    apart = EVIDENCE["AtLevels"]({level: tacosim.value("burrito", level, **options) for level in ("casual", "master")})
    together = tacosim.value("burrito", **options)
    assert apart.table.equals(together.table) and apart.findings == together.findings and apart.plot().axes
