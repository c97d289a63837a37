"""Each study, on a case whose answer is known."""

import math
import re
from dataclasses import replace

import numpy as np
import pytest

import tacosim
from support import share_error, standard_error
from tacosim.games import find_game
from tacosim.runs.lineup import load_strategies
from tacosim.runs.request import Request
from tacosim.stats import estimates
from tacosim.stats.estimates import Estimate
from tacosim.studies import tournament
from tacosim.studies.carddetails import worth_in_points
from tacosim.studies.tune import bounds, optimise

BOSS = "hot_sauce_boss"


def metrics(result, variant):
    return result.table[result.table.variant == variant].set_index("metric")


def test_the_run_table_agrees_with_its_rows():
    result = tacosim.run("burrito", "greedy", "random", players=4, games=3000, seed=1)
    table, seats = result.table.set_index("strategy"), result.seats
    assert list(table.seats) == [1, 3]
    assert table.win_rate.to_dict() == pytest.approx(seats.groupby("strategy").won.mean().to_dict())
    assert list(result.tables["seats"].win_rate) == pytest.approx(list(seats.groupby("seat").won.mean()))
    assert standard_error(table.loc["random"]) == pytest.approx(standard_error(table.loc["greedy"]) / 3)


@pytest.mark.parametrize(("name", "opponent"), [("burrito", "random"), ("tacocat", "casual")])
@pytest.mark.slow
def test_effects_weighted_by_copies_sum_to_zero(name, opponent):
    result = tacosim.value(name, "greedy", opponent, card="all", games=15_000, seed=1)
    copies = find_game(name).dealt_copies(result._origin.plan.arms[0].rules)
    weights = np.array([copies[card] for card in result.table.card]) / sum(copies.values())
    assert abs(result.table.effect @ weights) < standard_error(result.table).min() / 2
    assert result.table.effect.abs().max() > 4 * standard_error(result.table).max()


def test_a_forced_card_leaves_the_rest_of_the_deal_ordinary():
    events = tacosim.events(
        "burrito", "random", players=2, card=BOSS, seed=1, rules={"deck.food_fight": 4}, game_ids=range(700)
    )
    bosses = events[(events.action == "deal") & (events.card == BOSS)].groupby(["game_id", "seat"]).size()
    assert bosses.index.get_level_values("game_id").nunique() == 700
    assert abs((bosses == 2).sum() / 700 - 4 / 53) < 4 * share_error(4 / 53, 700)


def test_the_inspector_is_never_dealt_and_costs_whoever_draws_it():
    result = tacosim.value("burrito", "casual", card="Health Inspector", games=3000, seed=1)
    assert result.tables["moments"].set_index("pile_low").high[0] < -0.1 and "never dealt" in str(result.verbose)
    with pytest.raises(tacosim.InputError, match="never dealt"):
        tacosim.value("burrito", card="Health Inspector", detail="pairs")


@pytest.mark.slow
def test_the_boss_is_worth_nothing_with_multipliers_of_one():
    options = {"players": 2, "games": 40_000, "seed": 1}
    usual, flat = (
        tacosim.value("burrito", "greedy", rules={"hot_sauce_multipliers": each, "deck.order_envy": 0}, **options).table
        for each in ([5], [1])
    )
    assert usual.low[0] > 0 > flat.effect[0]


def test_the_naive_figure_is_the_win_rate_of_meals_with_a_boss():
    result = tacosim.value("burrito", "greedy", games=3000, seed=1)
    with_boss = result.seats.query("arm == 'ordinary' and hot_sauce_boss > 0")
    assert result.table.naive[0] == pytest.approx(with_boss.won.mean())
    assert "correlation" in str(result.verbose)


def test_worth_in_points_interpolates():
    surplus = {
        points: Estimate(0.02 * points - 0.05, 0.02 * points - 0.06, 0.02 * points - 0.04) for points in range(6)
    }
    assert worth_in_points(surplus)[:3] == pytest.approx((2.5, 2, 3))


@pytest.mark.parametrize("planted", [3, 9])
@pytest.mark.slow
def test_a_planted_head_start_is_found_at_its_true_size(planted, monkeypatch):
    """Every arm is dealt the card, and the card's own arm gets points too. 9 is not on the study's grid."""
    make_arm = Request.arm

    def plant(request, name, *table, **more):
        arm = make_arm(request, name, *table, **more)
        return (
            arm if name == "ordinary" else replace(arm, card="food1", points=planted if name == "food1" else arm.points)
        )

    monkeypatch.setattr(Request, "arm", plant)
    worth = tacosim.value("burrito", "random", card="food1", detail="points", games=20_000, seed=1).tables["points"]
    assert worth.low[0] <= planted <= worth.high[0] < worth.low[0] + 0.5


def test_a_held_boss_is_served_on_the_first_turn_that_the_pile_is_down_to_its_size():
    rules = {"deck.hot_sauce_boss": 1, "deck.order_envy": 0, "deck.health_inspector": 0, "deck.no_bueno": 0}
    options = {"players": 2, "card": BOSS, "hold_until": 10, "rules": rules, "seed": 1}
    events = tacosim.events("burrito", "random", game_ids=range(30), **options)
    first = events[events.action.isin(["play", "discard"]) & (events.card == BOSS)].groupby("game_id").head(1)
    assert len(first) == 30 and (first.seat == first.target).all() and first.pile_size.max() == 10
    plays = events[events.action.isin(["play", "discard"]) & (events.pile_size <= 10)]
    own = plays[plays.seat.to_numpy() == first.seat.to_numpy()[plays.game_id]]
    assert (own.groupby("game_id").card.first() == BOSS).all()


@pytest.mark.parametrize(
    ("fate", "cause"),
    [("blocked", "no_bueno"), ("stolen", "crafty_crow"), ("swapped", "order_envy"), ("inspected", "health_inspector")],
)
@pytest.mark.slow
def test_a_fate_needs_its_cause(fate, cause):
    usual, without = (
        tacosim.value("burrito", "random", rules=rules, games=1000, seed=1).tables["fates"].set_index("fate").share
        for rules in ({}, {f"deck.{cause}": 0})
    )
    assert without[f"boss_{fate}"] == 0 < usual[f"boss_{fate}"] and (without > 0).sum() == 5


def test_every_detail_is_reported_and_stacking_cannot_matter_with_one_boss():
    result = tacosim.value("burrito", "greedy", detail="all", rules={"deck.hot_sauce_boss": 1}, games=200, seed=1)
    details = {"size", "strategy", "variant", "stacking", "stacking_changes", "points", "when", "meal", "pairs"}
    assert set(result.tables) == {"cards", "moments", "fates", *details, "ranks", "uses", "flags"}
    assert not result.tables["stacking_changes"].delta.any()
    assert result.tables["stacking"].effect.nunique() == 1
    assert result.tables["size"].set_index("players").effect[4] == result.table.effect[0]


def test_a_symmetric_game_shows_no_seat_effect():
    result = tacosim.compare("tacocat", "classic", "must-defend", strategy="greedy", skill=False, games=40_000, seed=1)
    for variant in ("classic", "must-defend"):
        table = metrics(result, variant)
        assert table.low.seat_gap == 0 < table.value.seat_gap
        assert abs(table.value.seat_0_win_rate - 0.5) < 4 * share_error(0.5, 40_000)


def test_a_head_start_shows_in_its_seat_and_at_its_size():
    result = tacosim.compare(
        "burrito", "classic", "head_start=[0,8]", strategy="random", skill=False, games=5000, seed=1
    )
    table = metrics(result, "head_start=[0,8]")
    assert table.delta.mean_score == pytest.approx(8 / 4) and table.delta.turns == 0
    assert table.significant.seat_1_win_rate and table.delta.seat_1_win_rate > 0.2 and table.low.seat_gap > 0.2
    assert not table.significant.turns


def test_equal_arms_get_a_warning_and_no_difference():
    with pytest.warns(tacosim.TacosimWarning, match="comes out equal"):
        table = tacosim.compare("burrito", "classic", "classic:hand_size=5", games=300, seed=1).table
    assert (table.delta == 0).all() and not table.significant.any()
    assert ((table.delta_low <= 0) & (table.delta_high >= 0)).all()


@pytest.mark.parametrize(("name", "steps"), [("burrito", ["end"]), ("tacocat", ["round_won", "round_tied"])])
@pytest.mark.slow
def test_pace_and_tension_agree_with_the_games_own_events(name, steps):
    result = tacosim.compare(
        name, "classic", list(find_game(name).variants)[-1], strategy="greedy", skill=False, games=60, seed=1
    )
    rows = result.games.query("arm == 'classic'")
    found = []
    for game_id, events in tacosim.events(result, game_ids=range(60)).groupby("game_id"):
        scores = events[events.action.isin(steps)].filter(like="score_").to_numpy()
        leaders = [set(np.flatnonzero(each == each.max())) for each in (0 * scores[0], *scores)]
        sole = [each for each in leaders if len(each) == 1]
        *_, second, best = sorted(scores[-1])
        found.append(
            {
                "lead_changes": sum(a != b for a, b in zip(sole, sole[1:])),
                "comeback": rows.winner_seat[game_id] not in leaders[len(scores) // 2],
                "last_play_turns": rows.winner_seat[game_id] not in leaders[-2],
                "margin": best - second,
                "winning_score": best,
                "turns": events.turn.max(),
            }
        )
    values = metrics(result, "classic").value
    for metric in found[0]:
        assert values[metric] == pytest.approx(np.mean([each[metric] for each in found])), metric
    assert values.turns_spread == pytest.approx(np.std([each["turns"] for each in found]))
    chosen = sum(tacosim.replay(result, game_id=n, explain=True).text.count("chooses among") for n in range(3))
    assert rows.filter(like="decisions_")[:3].sum().sum() == chosen


def test_skill_vanishes_where_no_choice_matters():
    deck = dict.fromkeys(find_game("burrito").cards({}), 0) | {"no_bueno": 30}
    result = tacosim.compare(
        "burrito", ["classic", {"deck": deck}], strategy="casual", metric="expert_vs_random", games=4000, seed=1
    )
    skill = result.table[result.table.metric == "expert_vs_random"].value.tolist()
    assert skill[0] > 0.8 and abs(skill[1] - 0.25) < 4 * share_error(0.25, 4000)
    assert abs(result.table.query("metric == 'skill'").value.iloc[1]) < 4 * share_error(0.25, 4000)


def test_a_comparison_is_about_those_seated_and_has_one_measure_of_skill():
    result = tacosim.compare("burrito", "classic", "secret", strategy=["casual", "casual"], games=300, seed=1)
    assert not {"expert", "greedy"} & set(re.findall(r"[a-z]+", str(result.verbose)))
    assert [key for key in dict.fromkeys(result.table.metric) if "skill" in key or "_vs_" in key] == ["skill"]


def test_tacocats_breakdown_is_left_out_where_unequal_players_would_confound_it():
    assert "breakdown" not in tacosim.run("tacocat", "master", "casual", games=50, seed=1).tables


def test_a_sweep_of_table_sizes_gives_win_rates_beside_par():
    result = tacosim.sweep("burrito", "players=2,3,4", strategy="casual", games=2000, seed=1)
    rates = result.table.query("metric == 'win_rate'")
    assert list(rates.par) == pytest.approx([1 / 2, 1 / 3, 1 / 4]) and not rates.significant.any()


def test_a_sweeps_changes_are_those_of_a_comparison():
    options = {"strategy": "casual", "players": 3, "games": 500, "seed": 1}
    swept = tacosim.sweep("burrito", "hand_size=5,6", **options).table.query("metric == 'turns'").iloc[1]
    compared = tacosim.compare("burrito", "classic", "hand_size=6", **options).table.query("metric == 'turns'").iloc[1]
    assert list(swept[["delta", "delta_low", "delta_high"]]) == list(compared[["delta", "delta_low", "delta_high"]])


def test_the_tacocat_breakdown_agrees_with_the_games_own_events():
    result = tacosim.run("tacocat", "random", games=80, seed=1)
    events = tacosim.events(result, game_ids=range(80))
    events["deal"] = (events.action == "begin").cumsum()
    begun, won, duels = (events[events.action == name].set_index("deal") for name in ("begin", "round_won", "duel_won"))
    shares = result.tables["breakdown"].set_index(["place", "who"]).share["space 2 (9 cards)"]
    here = begun.index[begun.pawn == 2]
    assert shares["arrow's player"] == pytest.approx((won.seat[here] == begun.seat[here]).mean())
    assert shares["duel's winner"] == pytest.approx((won.seat[here] == duels.seat.reindex(here)).mean())


def test_a_sweep_is_tidy_and_equals_the_runs_that_it_stands_for():
    result = tacosim.sweep(
        "burrito",
        "deck.hot_sauce_boss=0..2",
        "players=2,4",
        "param.spite=0..1:0.5",
        strategy="greedy",
        games=300,
        seed=1,
    )
    rates = (
        result.table.query("metric == 'win_rate'").set_index(["deck.hot_sauce_boss", "players", "param.spite"]).value
    )
    single = tacosim.run(
        "burrito", "greedy:spite=1", "greedy", players=4, rules={"deck.hot_sauce_boss": 1}, games=300, seed=1
    )
    assert len(rates) == 18 and rates[1, 4, 1.0] == single.table.win_rate[0]


@pytest.mark.parametrize("players", [2, 3, 5])
@pytest.mark.slow
def test_a_tournament_ranks_and_names_what_it_cannot_tell_apart(players):
    entrants = ["random", "greedy", "greedy:spite=0.5", "expert"]
    result = tacosim.tournament("burrito", entrants, players=players, games=4000, seed=1)
    assert (result.table.strategy[0], result.table.strategy[3]) == ("expert", "random")
    assert result.findings[1].count("greedy") == 2 and "beats" not in " ".join(result.findings)
    seats = result.seats
    tables = seats.groupby(["arm", "game_id"], observed=True).strategy
    both = tables.transform(lambda names: {"expert", "greedy"} <= set(names)).astype(bool)
    winners = seats[both & seats.won].strategy.value_counts()
    cell = result.tables["head_to_head"].set_index(["strategy", "opponent"]).share["expert", "greedy"]
    assert cell == pytest.approx(winners.expert / (winners.expert + winners.greedy))


def test_a_cycle_is_found():
    beats = np.array([[0, 70, 30], [30, 0, 70], [70, 30, 0]])
    assert "rock beats scissors" in tournament._cycle(["rock", "scissors", "paper"], beats)


def test_ratings_are_400_points_for_ten_times_the_odds():
    rated = estimates.Ratings(np.array([[1, 1]]), np.array([[10**6, 10**5]]))
    assert math.isclose(rated.rating(0).value - rated.rating(1).value, 400, abs_tol=0.01)


def test_against_a_field_pairs_the_deals():
    table = tacosim.tournament(
        "burrito", "greedy", "greedy:spite=0.51", "random", against="greedy", games=5000, seed=1
    ).table
    assert list(table.significant) == [False, False, True]
    assert standard_error(table.iloc[1], "delta_") < standard_error(table.iloc[1])


def test_tuning_does_not_lose_a_script_whose_many_parameters_are_good_already():
    (expert,) = load_strategies(find_game("burrito"), "expert")
    names, luck = list(expert.params), np.random.default_rng(1)

    def distance(params):
        shares = [(value - expert.params[name]) / np.ptp(bounds(expert, name)) for name, value in params.items()]
        return math.hypot(*shares)

    def wins(generation, candidates):
        return [luck.binomial(2000, 0.3 + 0.4 * math.exp(-3 * distance(each) ** 2)) for each in candidates]

    assert distance(optimise(expert, names, 10, 1, wins)) < 0.15
