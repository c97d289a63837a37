"""Levels of play, card strength, verdicts and `design`, on questions whose answers are known."""

import shlex

import numpy as np
import pytest

import tacosim
from support import standard_error
from tacosim.runs import request
from tacosim.runs.rows import moments
from tacosim.stats import hands
from tacosim.stats.estimates import Estimate, Moments
from tacosim.studies import upgrade
from tacosim.studies.design import Candidate, Misses, second_thoughts

CASUAL = {"strategy": "casual", "players": 2, "seed": 1}


def test_casual_beats_random_and_with_every_slip_is_no_better():
    for game in ("burrito", "tacocat"):
        rates = [
            tacosim.run(game, f"casual:slips={slips}", "random", games=2000, seed=1).table for slips in (0, 0.5, 1)
        ]
        assert rates[0].low[0] > rates[1].high[0] and rates[1].low[0] > 0.5 > rates[2].low[0] - 0.02


@pytest.mark.slow
def test_a_planted_reversal_is_flagged_and_equal_arms_never_are(write, monkeypatch):
    """With points doubled, a table that serves only food scores more, and one that serves only aches less."""
    serving = "def rate(view, move):\n    return move.action == 2 or 2 * (move.action == 1 and move.card in {})"
    monkeypatch.setattr(
        request, "LEVELS", (write("a.py", serving.format((0, 1, 2))), write("b.py", serving.format((3, 4, 5))))
    )
    doubled = {f"points.{card}{n}": sign * 2 * n for card, sign in (("food", 1), ("ache", -1)) for n in (1, 2, 3)}
    with pytest.warns(tacosim.TacosimWarning, match="equal"):
        result = tacosim.compare(
            "burrito",
            "classic",
            doubled,
            "classic",
            levels=True,
            metric="all",
            skill=False,
            rules={"deck.ache3": 16, "deck.food1": 2},
            games=1500,
            seed=1,
        )
    verdicts = result.table.drop_duplicates(["variant", "metric"]).set_index(["variant", "metric"]).verdict
    changed, twin = list(dict.fromkeys(result.table.variant))[1:]
    assert verdicts[changed, "mean_score"] == "reverses" and verdicts[changed, "margin"] == "holds"
    assert set(verdicts[twin]) == {"unclear"}


@pytest.mark.parametrize(
    ("study", "arguments"),
    [
        ("value", {"card": "all"}),
        ("compare", {"variants": ["classic", "secret"]}),
        ("sweep", {"axes": "hand_size=3,5"}),
    ],
)
@pytest.mark.slow
def test_levels_are_the_study_with_casual_and_with_master(study, arguments):
    options = {"players": 2, "games": 120, "seed": 1, **arguments} | ({"skill": False} if study == "compare" else {})
    call = getattr(tacosim, study)
    both = call("burrito", levels=True, trainings=1, out="kept", **options)
    for level in ("casual", "master"):
        alone = call("burrito", strategy=level, **options, **({"trainings": 1} if level == "master" else {})).table
        assert both.table.query("level == @level")[alone.columns].reset_index(drop=True).equals(alone)
    assert both.plot().axes and tacosim.load("kept").table.equals(both.table)
    assert call("burrito", trainings=1, **options).table.equals(both.table)
    with pytest.raises(tacosim.InputError, match="drop the line-up"):
        call("burrito", levels=True, strategy="greedy", **options)


@pytest.mark.parametrize(
    ("typed", "key"),
    [
        ("winning_margin", "margin"),
        ("Last-turn upsets", "last_play_turns"),
        ("Seat advantage", "seat_gap"),
        ("Best card's edge", "strongest_card"),
        ("Edge from skill", "skill"),
    ],
)
def test_a_metric_can_be_named_by_its_title(typed, key):
    options = CASUAL | {"games": 200}
    by_title, by_key = (tacosim.sweep("burrito", "hand_size=4,5", metric=name, **options) for name in (typed, key))
    assert by_title.findings == by_key.findings


@pytest.mark.slow
def test_card_metrics_agree_with_value_and_a_card_instead_of_itself_is_nothing():
    options = CASUAL | {"rules": {"points.food3": 30}, "games": 3000}
    cards = tacosim.value("burrito", card="all", **options)
    effects = cards.table.set_index("card").effect
    compared = tacosim.compare("burrito", "classic", "secret", metric="strongest_card", skill=False, **options).table
    found = compared.query("variant == 'classic'").set_index("metric")
    food = found.loc["card.food3"]
    assert found.value["strongest_card"] == found.value.filter(like="card.").max()
    assert abs(food.value - effects["food3"]) < 3 * standard_error(food)
    assert tacosim.sweep("burrito", "hand_size=5", metric="card.Food +3", **options).table.value.iloc[-1] == food.value
    instead = tacosim.value("burrito", card=["food3", "food2"], instead_of="food2", **options).table.set_index("card")
    assert list(instead.loc["food2", ["effect", "low", "high"]]) == [0, 0, 0]
    beside_plain = cards.tables["ranks"].set_index("card").beside_plain["food3"]
    assert beside_plain == pytest.approx(effects["food3"] - effects["food2"])
    assert abs(instead.effect["food3"] - beside_plain) < 3 * standard_error(instead.loc["food3"])
    assert tacosim.value("burrito", card="food3", **options).table.worth[0] == beside_plain


def from_forced_arms(chance):
    won = chance.random((10, 400)) < 0.3
    own, both = Moments(moments(*won[:5])), Moments(moments(*won))
    return upgrade._largest_effect(own, 4), upgrade._largest_effect_difference(both)


def from_every_hand(chance):
    columns = []
    for won in chance.random((2, 400)) < 0.3:
        copies = chance.multinomial(5, [0.25] * 4, 400).T
        columns += [part for held in (*copies, copies.sum(axis=0)) for part in (held * won, held)]
    both = Moments(moments(*columns))
    return hands.largest_lead(both, 4), hands.largest_lead_difference(both, 4)


@pytest.mark.parametrize("estimate", [from_forced_arms, from_every_hand])
def test_the_strongest_cards_interval_covers_though_the_luckiest_card_tops_the_list(estimate):
    chance = np.random.default_rng(1)
    found = [estimate(chance) for _ in range(300)]
    covered, alarms = sum(each.low <= 0 <= each.high for each, _ in found), sum(each.p < 0.05 for _, each in found)
    assert covered >= 0.95 * 300 - 2 * (300 * 0.05 * 0.95) ** 0.5 and alarms <= 15


@pytest.mark.slow
def test_compare_leads_with_a_verdict_and_keeps_every_row(cli):
    command = [
        "compare",
        "burrito",
        "classic",
        "head_start=[30]",
        "--strategy",
        "casual",
        "--players",
        2,
        "--games",
        2000,
        "--seed",
        1,
    ]
    _, brief, _ = cli(*command)
    assert brief.splitlines()[2].startswith("In head_start=[30], the 1st player is favoured")
    assert "Turns a player" in brief and "Spread of turns" not in brief
    assert (
        "Spread of turns" in cli(*command, "--metric", "all")[1]
        and "turns_spread" in cli(*command, "--format", "csv")[1]
    )


def test_stored_runs_are_compared_on_their_own_games():
    runs = [
        tacosim.run("burrito", "greedy", variant=name, games=300, seed=seed, out=name + "-run")
        for seed, name in enumerate(["classic", "secret"])
    ]
    for compared in (tacosim.compare("classic-run", "secret-run", skill=False), tacosim.compare("burrito", runs)):
        turns = compared.table.query("metric == 'turns'")
        assert list(turns.variant) == ["classic-run", "secret-run"]
        assert list(turns.value) == pytest.approx([each.games.turns.mean() for each in runs])
    with pytest.raises(tacosim.InputError, match="not both"):
        tacosim.compare("burrito", "classic-run", "secret")


@pytest.mark.slow
def test_design_finds_a_planted_answer_among_a_thousand(cli):
    """Each card more in the deck adds most of a turn, and only deck.food1 can add enough alone."""
    axes = ["deck.food1=0..60:4", "points.food2=1..8", "points.food3=1..8"]
    turns = tacosim.sweep("burrito", "deck.food1=36,40", games=2000, **CASUAL).table.query("metric == 'turns'").value
    result = tacosim.design("burrito", axes, goal=f"turns>{turns.mean():.1f}", games=2000, out="kept", **CASUAL)
    assert list(result.table.iloc[0, :3]) == ["deck.food1=40", 1, True]
    assert list(result.table) == ["rules", "changes", "meets", "turns", "turns_low", "turns_high"]
    assert result.findings[0].endswith("is deck.food1=40.") and result.plot().axes
    assert tacosim.load("kept").table.equals(result.table)
    status, again, _ = cli(*shlex.split(result.command)[1:], "--format", "csv")
    assert status == 0 and again.splitlines()[1].startswith("deck.food1=40,1,True")
    assert cli("run", "burrito", "--set", result.table.rules.iloc[1], "--games", 1)[0] == 0


@pytest.mark.slow
def test_design_says_when_nothing_meets_the_goals_and_finds_the_nearest():
    hopeless = tacosim.design("burrito", "hand_size=3..6", goal="turns<5", games=300, **CASUAL)
    assert not hopeless.table.meets.any() and hopeless.findings[0].startswith("No candidate meets the goals")
    assert hopeless.table.turns[0] == hopeless.table.turns.min()
    options = {"strategy": ["random", "casual"], "fixed_seats": True, "games": 3000, "seed": 1}
    even = tacosim.design("burrito", "head_start=0..60:5", goal="win_rate=50%+-6%", **options).table
    rates = tacosim.sweep("burrito", "head_start=0..60:5", **options).table.query("metric == 'win_rate'")
    assert even.rules[0] == f"head_start={rates.head_start[(rates.value - 0.5).abs().idxmin()]}" and even.meets[0]


@pytest.mark.slow
def test_designs_intervals_cover_despite_the_search():
    """Among equal players the first entrant wins half, under any rules, so whatever the search picks was lucky."""
    options = CASUAL | {"goal": "win_rate>0.6", "games": 100, "workers": 1}
    best = [tacosim.design("burrito", "points.food1=1..20", **options | {"seed": seed}).table for seed in range(30)]
    covered = np.concatenate([(each.win_rate_low <= 0.5) & (each.win_rate_high >= 0.5) for each in best])
    assert covered.mean() > 0.95 - 3 * (0.95 * 0.05 / 60) ** 0.5


def test_finalists_that_fail_once_master_adapts_give_way_to_larger_changes():
    def tried(miss, **changes):
        return Candidate(changes, 1, ""), Misses(
            Estimate(miss, miss - 0.1, miss + 0.1), max(miss, 0), Estimate(0, 0, 0)
        )

    adapted = [tried(0.5, a=1), tried(0.2, b=1)]
    others = [(*each, 100) for each in (tried(-1, a=1, c=1), tried(-1, b=1, c=1), tried(0.9, b=1, d=1))]
    assert [each.rules for each in second_thoughts(adapted, others)] == ["b=1", "a=1", "b=1,c=1"]
    assert [each.rules for each in second_thoughts([tried(-0.5, a=1)], others)] == ["a=1"]


@pytest.mark.slow
def test_design_with_nothing_given_ranks_the_variants_at_both_levels():
    result = tacosim.design("tacocat", games=100, adapt=0, seed=1)
    assert {"seat_gap", "skill", "strongest_card", "last_play_turns"} <= set(result.table)
    assert set(result.tables["levels"].level) == {"casual", "master"} and "fair seats" in repr(result)


@pytest.mark.parametrize(
    ("goal", "cause"),
    [
        ("turns", "not a goal"),
        ("trns<3", "Did you mean 'turns'"),
        ("comeback<30", "Write 30%"),
        ("card.x<0", "Unknown card"),
    ],
)
def test_a_bad_goal_names_its_fix(goal, cause):
    with pytest.raises(tacosim.InputError, match=cause):
        tacosim.design("burrito", "hand_size=4", goal=goal, **CASUAL)
