"""Planted flaws are flagged, harmless changes are not, and a verdict says what it knows."""

import re

import pytest

import tacosim
from support import DATA

CASUAL = {"strategy": "casual", "players": 3, "games": 3000, "seed": 1, "skill": False}
GOLDEN_TACO = DATA / "faults" / "golden_taco.toml"
ENDLESS = {"tiles": False, "deck": [40] + [0] * 11}  # every round is tied


def raised(result, variant=-1):
    """The flags of a variant, by its place, with their subjects."""
    flags, name = result.tables["flags"], list(dict.fromkeys(result.table.variant))[variant]
    return {(row.flag, row.subject) for row in flags[flags.variant == name].itertuples()}


def test_an_untouchable_card_of_100_points_dominates_and_leads_the_verdict():
    result = tacosim.compare("burrito", "classic", GOLDEN_TACO, **CASUAL)
    assert raised(result) - raised(result, 0) == {("dominant_card", "golden_taco")}
    effect = result.table.set_index(["variant", "metric"]).value["golden_taco.toml", "card.golden_taco"]
    assert re.fullmatch(
        rf"In golden_taco.toml, Golden Taco dominates: .* {100 * effect:.0f} points\.", result.findings[0]
    )
    assert "better" not in " ".join(result.findings)


def test_a_card_that_is_never_worth_playing_is_dead(write):
    write("blank.toml", "[cards.napkin]\ncopies = 4\npoints = 0")
    result = tacosim.compare("burrito", "classic", "blank.toml", **CASUAL)
    assert raised(result) - raised(result, 0) == {("dead_card", "napkin")}


@pytest.mark.parametrize(
    ("game", "rules", "options", "flag"),
    [
        ("burrito", "head_start=[0,15]", {}, ("seat_advantage", 1)),
        ("burrito", "meal_limit=19", {"players": 6}, ("ties", "")),
        ("burrito", "deck.food1=60", {}, ("length", "")),
        ("tacocat", "no-tiles", {"players": 2}, ("length", "")),
        ("tacocat", ENDLESS, {"players": 2, "games": 20}, ("unfinished", "")),
        ("burrito", "head_start=[500]", {"levels": True, "strategy": None, "skill": True}, ("little_skill", "")),
    ],
)
def test_a_planted_flaw_is_flagged(game, rules, options, flag):
    result = tacosim.compare(game, "classic", rules, **CASUAL | {"games": 1500} | options)
    assert flag in raised(result)
    assert all(re.search(r"\d", sentence) for sentence in result.tables["flags"].sentence)


def test_the_first_variant_is_examined_too():
    result = tacosim.compare("burrito", GOLDEN_TACO, "classic", **CASUAL)
    assert ("dominant_card", "golden_taco") in raised(result, 0) - raised(result)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_harmless_changes_raise_no_flag_that_classic_lacks(seed):
    salsa = {"cards": {"salsa": {"copies": 2, "points": 2}}}
    variants = ["meal_limit=19", "points.food3=4", "deck.food1=10", "hand_size=6", salsa]
    result = tacosim.compare("burrito", "classic", *variants, **CASUAL | {"seed": seed, "games": 1000})
    assert all(raised(result, place) <= raised(result, 0) for place in range(1, 6))


def test_a_deciding_round_is_no_defect_and_an_empty_table_has_its_columns():
    result = tacosim.compare("tacocat", "classic", "no-jumbo", **CASUAL | {"players": 2})
    assert list(result.tables["flags"]) == ["variant", "flag", "level", "subject", "sentence"]
    assert result.tables["flags"].empty


def test_a_metric_that_the_rules_fix_earns_nothing():
    result = tacosim.compare("tacocat", "classic", "no-tiles", **CASUAL | {"players": 2})
    assert "better" not in set(result.tables["scorecard"].judged)
    assert result.findings[0].startswith("In no-tiles, games are far longer: each player gets")
    assert not any("deciding rounds" in sentence for sentence in result.findings)


def test_no_effect_is_told_from_too_few_games():
    many, few = (tacosim.compare("burrito", "classic", "meal_limit=19", **CASUAL | {"games": n}) for n in (6000, 40))
    assert any("plays like classic" in sentence for sentence in many.findings)
    assert any("the games are too few" in sentence for sentence in few.findings)


def test_a_change_that_is_clear_at_one_level_says_at_which(write, monkeypatch):
    """Only a table that serves food feels what food is worth."""
    script = "def rate(view, move):\n    return {} * (move.action == 1)"
    levels = (write("serves.py", script.format(1)), write("discards.py", script.format(-1)))
    monkeypatch.setattr("tacosim.runs.request.LEVELS", levels)
    options = CASUAL | {"strategy": None, "games": 500}
    table = tacosim.compare("burrito", "classic", "points.food3=30", levels=True, **options).table
    row = table.query("metric == 'mean_score' and variant != 'classic'").iloc[0]
    assert (row.verdict, row.clear_for) == ("unclear", "serves.py")


def test_designs_finalists_get_flags():
    options = {"strategy": "casual", "players": 3, "games": 1500, "seed": 1}
    flags = tacosim.design("burrito", "head_start=20", goal="seat_0_win_rate>0.4", **options).tables["flags"]
    assert list(flags.query("flag == 'seat_advantage'").variant) == ["head_start=[20]"]


def test_an_equal_goal_is_met_only_within_its_tolerance():
    def design(goal, games):
        return tacosim.design("burrito", "hand_size=5", goal=goal, strategy="casual", players=3, games=games, seed=1)

    missed = design("win_rate=0.355", 6000)
    assert not missed.table.meets.any() and "The nearest is" in missed.findings[0]
    close_call = design("win_rate=33.3%", 600)
    assert design("win_rate=33.3%", 6000).table.meets[0] and not close_call.table.meets[0]
    assert "perhaps" in str(close_call) and "perhaps" not in str(missed)
    assert close_call.findings[0].startswith("No candidate is sure")
    assert design("win_rate=35.5%+-5%", 6000).table.meets[0]
