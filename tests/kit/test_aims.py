"""Verdicts hold whatever it takes to win: the lowest score, stakes, partners, a common fate or a draw."""

import math

import numpy as np
import pytest

import tacosim
from support import GAMES_FOLDER, KUHN_POKER, WHIST
from tacosim.pettingzoo import env
from tacosim.training import jobs

LOWEST, TOGETHER, DRAWS, INTRIGUE, OUT, BLUNT = (
    str(GAMES_FOLDER / f"{name}.py") for name in ("lowest", "together", "draws", "intrigue", "out", "blunt")
)


def metrics_of(path, players, games=20_000):
    result = tacosim.sweep(path, f"players={players}", strategy="random", games=games, seed=1)
    return result, result.table.set_index("metric").value


@pytest.mark.slow
def test_the_lowest_score_is_seen_to_win():
    result, found = metrics_of(LOWEST, 3)
    scores = np.sort(result.games.filter(regex="^score_").to_numpy())
    assert found.winning_score == pytest.approx(scores[:, 0].mean()) == pytest.approx(63.7, abs=1)
    assert found.margin == pytest.approx((scores[:, 1] - scores[:, 0]).mean())
    assert found.comeback == pytest.approx(0.39, abs=0.015) and "the lowest score always won" in result.findings[-1]


@pytest.mark.slow
def test_a_common_fate_is_seen_and_has_no_par_no_ties_and_no_seats():
    result = tacosim.run(TOGETHER, "random", players=2, games=40_000, seed=1)
    assert result.table.win_rate[0] == pytest.approx(0.025, abs=0.004) and not result.games.tied.any()
    assert "the table wins" in result.findings[0] and "par" not in repr(result) and "together" in result.findings[-1]
    assert not {"seat_gap", "tied", "comeback", "margin"} & set(metrics_of(TOGETHER, 2, 100)[1].index)


def test_a_draw_is_half_a_win_in_a_rating_and_lowers_par():
    ratings = tacosim.tournament(DRAWS, "casual", BLUNT, games=100_000, seed=1).table.rating
    assert ratings[0] - ratings[1] == pytest.approx(400 * math.log10(0.6 / 0.4), abs=3)
    assert "par is 20" in tacosim.run(DRAWS, "casual", BLUNT, games=400_000, seed=2).findings[0].replace("19.9", "20")


def test_a_seat_that_is_out_has_no_turn():
    assert tacosim.replay(OUT, "random", seed=1).scores == [2, 1, 2]


@pytest.mark.slow
def test_a_game_without_scores_has_no_figures_on_leads_and_forced_discards_are_not_plays():
    assert not {"comeback", "margin", "winning_score", "mean_score"} & set(metrics_of(INTRIGUE, 2, 100)[1].index)
    uses = tacosim.value(INTRIGUE, "random", games=3000, seed=1)
    chosen = tacosim.events(uses, game_ids=range(3000)).query(
        "action == \"choose 'princess'\" and strategy == 'random'"
    )
    assert uses.tables["uses"].set_index("card").discarded["princess"] > 0 and len(chosen)


@pytest.mark.slow
def test_a_game_of_its_own_is_judged_by_what_it_allows():
    result = tacosim.compare(INTRIGUE, "classic", "deck.guard=3", trainings=2, games=300, seed=1)
    assert "not learnt" not in set(result.table.finding) and not result._findings.caution
    skill = [arm for arm in result._origin.plan.arms if arm.role == "skill"]
    assert skill and all(arm.lineup[0].label != arm.lineup[1].label for arm in skill)


def test_an_interpreted_game_gives_no_verdict_from_master(write):
    with open(DRAWS) as file:
        path = write("slow.py", file.read().replace("die = roll", "repr(seat)\n    die = roll"))
    with pytest.warns(tacosim.TacosimWarning):
        assert "the game is not compiled" in tacosim.run(path, "master", "random", games=10).findings[0]


def test_stakes_are_in_points_a_game():
    """Random play of Kuhn poker gives the first seat an eighth of a chip, and the king a whole one."""
    result = tacosim.run(KUHN_POKER, "random", games=100_000, seed=1)
    first = result.tables["seats"].iloc[0]
    assert first.low < 1 / 8 < first.high and first.points == pytest.approx(result.games.score_0.mean())
    assert "points a game" in result.findings[0] and "%" not in result.findings[0]
    worth = tacosim.value(KUHN_POKER, "random", games=100_000, seed=1)
    king = worth.table.set_index("card").loc["king"]
    assert king.worth_low < 1 < king.worth_high
    assert worth.tables["uses"].empty and "dead" not in repr(worth.verbose)


def test_pettingzoo_pays_the_stakes_and_nothing_for_a_draw():
    def rewards(path, option, seed):
        table = env(path)
        table.reset(seed=seed)
        while not any(table.terminations.values()):
            table.step(table.action_names.index(option))
        return tuple(sorted(table.rewards.values()))

    assert {rewards(KUHN_POKER, "bet", seed) for seed in range(5)} == {(-2, 2)}
    assert {rewards(DRAWS, "sharp", seed) for seed in range(20)} == {(0, 0), (-1, 1)}


@pytest.mark.slow
def test_partners_win_together():
    result = tacosim.run(WHIST, "random", games=5000, seed=1)
    games, won = result.games, result.seats.pivot(index="game_id", columns="seat", values="won")
    assert (
        ((games.score_0 + games.score_2 > 3) == won[0]).all() and (won[0] == won[2]).all() and (won[0] != won[1]).all()
    )
    assert "par is 50%" in result.findings[0]
    with open(WHIST) as file:
        text = file.read().replace("PLAYERS, TEAMS, SCORING = 4, 2,", "PLAYERS, SCORING = 4,")
    with open("pairs.py", "w") as file:
        file.write(text.replace("table.seats[0 if", "table.seats[(0 if").replace("else 1])", "else 1)::2])"))
    assert tacosim.run("pairs.py", "random", games=5000, seed=1).table.equals(result.table)


@pytest.mark.slow
def test_the_best_reply_gains_little_on_master_in_kuhn_poker(monkeypatch):
    import pyspiel
    from open_spiel.python import policy
    from open_spiel.python.algorithms.exploitability import exploitability

    monkeypatch.setattr(jobs, "DECISIONS", 40_000_000)
    seen = tacosim.events(KUHN_POKER, "master", seed=1, game_ids=range(200_000))
    cards = seen.query("action == 'deck to hand'").set_index(["game_id", "target"]).card.astype(str)
    answers = seen[seen.action.astype(str).str.startswith("choose")].assign(
        bets=lambda rows: rows.action == "choose 'bet'"
    )
    first = answers.groupby("game_id").bets.transform("first").map({False: "p", True: "b"})
    history = np.choose(answers.turn - 1, ["", first, "pb"])
    ranks = cards.loc[list(zip(answers.game_id, answers.seat))].map({"jack": "0", "queen": "1", "king": "2"})
    peer = pyspiel.load_game("kuhn_poker")
    own = policy.TabularPolicy(peer)
    for state, share in answers.bets.groupby(ranks.to_numpy() + history).mean().items():
        own.policy_for_key(state)[:] = 1 - share, share
    assert exploitability(peer, own) < 0.02 and 0.1 < own.policy_for_key("0p")[1] < 0.5  # it bluffs with the jack
