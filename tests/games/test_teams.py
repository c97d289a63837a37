"""Teams, from the engine through the studies to the environment."""

import shlex

import numpy as np
import pytest

import tacosim
from games.test_burrito_rules import SPARE, table
from support import make, share_error, standard_error
from tacosim.pettingzoo import env

TWO = {"rules": {"teams": 2}, "seed": 1}


def test_a_team_wins_by_its_sum_and_is_named_by_its_first_seat():
    meals = [["food3", "food3"], ["food2"], ["ache2"], ["food3"]]
    game = make(table(["food1"], SPARE, SPARE, SPARE, meals=meals, pile=[], rules={"teams": 2}), "discard Food +1")
    assert (game.winner_seat, game.scores) == (1, [6, 2, -2, 3]) and "seat 1 and seat 3 win" in repr(game)


@pytest.mark.parametrize(("teams", "players"), [(2, 4), (3, 6), (2, 8)])
def test_an_entrant_takes_a_whole_team_and_every_seat_of_it_wins(teams, players):
    result = tacosim.run("burrito", "greedy", "random", players=players, rules={"teams": teams}, games=600, seed=1)
    seats, greedy = result.seats, result.table.iloc[0]
    by_team = seats.groupby(["game_id", seats.seat % teams])
    assert (by_team.strategy.nunique() == 1).all() and (by_team.won.nunique() == 1).all()
    totals = by_team.score.sum().unstack()
    assert (totals.eq(totals.max(axis=1), axis=0).sum(axis=1).gt(1) == result.games.tied).all()
    assert greedy.seats == players // teams and greedy.win_rate == pytest.approx(
        seats.won[seats.strategy == "greedy"].mean()
    )
    assert standard_error(greedy) == pytest.approx(share_error(greedy.win_rate, 600), rel=0.15)
    assert f"par is {1 / teams:.1%}".replace(".0%", "%") in result.findings[0]


def test_a_line_up_that_names_every_seat_mixes_the_teams():
    result = tacosim.run("burrito", "greedy", *["random"] * 3, games=800, **TWO)
    rates = result.seats.groupby("strategy", observed=True).won.mean()
    assert result.table.set_index("strategy").win_rate.to_dict() == pytest.approx(rates.to_dict())
    assert rates["greedy"] + 3 * rates["random"] == pytest.approx(2) and rates["greedy"] > 0.7


@pytest.mark.parametrize(
    ("lineup", "options", "message"),
    [
        (["random"], {"players": 5, "rules": {"teams": 2}}, "2 equal teams need 4 or 6 or 8 players, not 5"),
        (["random"], {"rules": {"teams": 1}}, "leaves nobody to play against"),
        (["random"] * 3, {"players": 4, "rules": {"teams": 2}}, "fit neither 2 teams nor their 4 seats"),
    ],
)
def test_tables_that_teams_do_not_fit_are_refused(lineup, options, message):
    with pytest.raises(tacosim.InputError, match=message):
        tacosim.run("burrito", lineup, games=1, **options)


@pytest.mark.parametrize("teams", [2, 3])
def test_a_tournament_rates_whole_teams(teams):
    entrants = ["greedy", "random", *(f"greedy:spite={n}" for n in range(2 * teams - 2))]
    result = tacosim.tournament("burrito", entrants, rules={"teams": teams}, games=300, seed=1)
    assert result.table.strategy.iloc[-1] == "random" and result.table.wins.sum() == len(result.games)
    assert (result.games.strategy_0 == result.games[f"strategy_{teams}"]).all()


@pytest.mark.slow
def test_a_cards_value_agrees_with_its_own_forced_games():
    rules = {"teams": 2, "cards": {"feast": {"copies": 2, "points": 40}}, "deck.order_envy": 0}
    result = tacosim.value("burrito", "greedy", card="feast", rules=rules, games=8000, seed=1)
    events = tacosim.events("burrito", "greedy", card="feast", rules=rules, seed=1, game_ids=range(8000))
    first_cards = events.query("action == 'deal'").groupby(["game_id", "seat"]).card.first().eq("feast")
    assert first_cards.groupby("seat").mean().between(0.2, 0.32).all()  # each seat has its turn at the forced card
    ordinary = tacosim.events(result, arm="ordinary").query("action == 'deal'")
    is_feast = ordinary.groupby(["game_id", "seat"]).card.first().eq("feast").to_numpy()
    won = result.seats.query("arm == 'ordinary'").won.to_numpy()[is_feast]
    assert abs(result.table.effect[0] - (won.mean() - 0.5)) < 4 * share_error(won.mean(), len(won))


@pytest.mark.slow
def test_skill_is_measured_from_each_arms_own_par():
    sweep = tacosim.sweep("burrito", "teams=0,2", strategy="random", metric="skill", games=4000, seed=1).table
    for _, row in sweep.query("metric == 'skill'").iterrows():
        assert abs(row.value) < 4 * standard_error(row)
    assert sweep.query("metric == 'seat_2_win_rate'").value.to_numpy() == pytest.approx([0.25, 0.5], abs=0.04)


@pytest.mark.slow
def test_a_team_study_is_stored_resumed_replayed_and_reported(cli):
    result = tacosim.compare("burrito", "classic", "teams=2", strategy="greedy", games=200, seed=1, out="kept")
    assert tacosim.resume("kept", games=300).games_played == 300 and tacosim.report("kept").exists()
    plan = result._origin.plan
    arm = next(each for each in plan.arms if each.name == "teams=2")
    again = cli(*shlex.split(plan.replay_line(arm, 3))[1:])[1]
    assert (
        "team total" in again
        and again.split()[-30:] == tacosim.replay("kept", arm="teams=2", game_id=3).text.split()[-30:]
    )


@pytest.mark.parametrize("strategy", ["casual", "greedy", "expert", "master"])
def test_the_built_ins_seldom_attack_a_partner(strategy):
    plays = tacosim.events("burrito", strategy, game_ids=range(400), **TWO).query("action == 'play' and seat != target")
    attacks = plays[plays.card.isin(["ache1", "ache2", "ache3", "crafty_crow", "order_envy"])]
    assert len(attacks) > 1000 and ((attacks.seat - attacks.target) % 2 == 0).mean() < 0.05


def test_advice_counts_a_partners_win_as_mine():
    others = [
        {"name": name, "hand_size": 1, "meal": meal}
        for name, meal in (("Ana", ["food3"]), ("Bo", ["food1", "hot_sauce_boss"]), ("Cy", []))
    ]
    parts = {"teams": 2, "hand": ["food1"], "pile_size": 0, "opponents": others}
    best = tacosim.advise("burrito", parts, games=50, seed=1).table.iloc[0]
    assert (best.move, best.win_rate) == ("serve Food +1 to Bo", 1)


@pytest.mark.parametrize("opponents", [None, "casual"])
def test_the_environment_rewards_the_whole_team(opponents):
    game, chance, rewards = env("burrito", rules={"teams": 2}, opponents=opponents), np.random.default_rng(1), {}
    game.reset(seed=1)
    for agent in game.agent_iter():
        seen, rewards[agent], is_over, _, _ = game.last()
        assert len(seen["observation"]) == len(game.observation_names)
        game.step(None if is_over else chance.choice(np.flatnonzero(seen["action_mask"])))
    assert list(map(abs, rewards.values())) == [1] * (1 if opponents else 4)
    assert opponents or rewards["player_0"] == rewards["player_2"] == -rewards["player_1"]
