"""Intervals that cover the luck of training, and figures from a network that has not learnt its rules."""

import io

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import tacosim
from tacosim.learn.players import master_for
from tacosim.runs.rows import moments
from tacosim.stats import estimates
from tacosim.stats.estimates import Estimate, Moments
from tacosim.studies import verdicts
from tacosim.studies.study import is_narrow_enough

ADAPTED = {"adapt": 300, "trainings": 3, "seed": 1, "skill": False}


def simulated(chance, luck, trainings=5, games=4000):
    """Two arms whose trainings each win more or less often by `luck`, around the same half."""
    rates = 0.5 + luck * chance.standard_normal((trainings, 2, 1))
    won = chance.random((trainings, 2, games)) < rates
    return Moments(moments(*np.hstack(won)), [Moments(moments(*each)) for each in won])


@pytest.mark.parametrize(
    ("estimator", "truth"),
    [
        (estimates.share, 0.5),
        (estimates.share_difference, 0),
        (lambda found: estimates.smooth(found, estimates.mean_of, 1), 0.5),
        (lambda found: estimates.smooth_difference(found, estimates.mean_of), 0),
    ],
)
def test_intervals_cover_the_luck_of_training_which_the_games_alone_miss(estimator, truth):
    chance, tries = np.random.default_rng(1), 400
    samples = [simulated(chance, 0.04) for _ in range(tries)]
    covered = np.mean([each.low <= truth <= each.high for each in map(estimator, samples)])
    assert abs(covered - 0.95) < 3 * (0.95 * 0.05 / tries) ** 0.5
    for each in samples:
        each.trainings = ()
    assert np.mean([each.low <= truth <= each.high for each in map(estimator, samples)]) < 0.5


def test_an_interval_is_never_narrower_than_its_games_make_it():
    chance = np.random.default_rng(2)
    for _ in range(50):
        found = simulated(chance, 0.0)
        whole = estimates.share_difference(found)
        found.trainings = ()
        assert whole.half_width >= estimates.share_difference(found).half_width


@pytest.mark.slow
def test_a_study_and_a_users_measure_get_students_interval_on_the_paired_trainings():
    result = tacosim.compare("tacocat", "classic", "no-jumbo", strategy="master", games=3000, **ADAPTED)
    row = result.table.query("metric == 'turns'").iloc[1]
    figures = ["value", "low", "high", "delta", "delta_low", "delta_high"]
    assert list(result.measure("turns").iloc[1][figures]) == pytest.approx(list(row[figures]))
    # A number that depends on the training alone shows what the trainings do to an interval.
    games = result.games
    values = (games.game_id % 3) ** 2 * (games.arm == "no-jumbo")
    expected, found = stats.ttest_1samp([0, 1, 4], 0).confidence_interval(), result.measure(values).iloc[1]
    assert (found.delta_low, found.delta_high) == pytest.approx(tuple(expected)) and not found.significant
    assert "shared among 3 trainings" in " ".join(str(result.verbose).split()) and "--trainings 3" in result.command


@pytest.mark.slow
def test_the_trainings_differ_and_are_stored_resumed_and_replayed():
    options = {"adapt": 350, "trainings": 3, "seed": 2}
    tacosim.run("tacocat", "master", "casual", games=31, out="kept", **options)
    whole = tacosim.run("tacocat", "master", "casual", games=90, **options)
    (keys,) = whole._origin.plan.arms[0].trainings.values()
    assert len(set(keys)) == 3 and tacosim.resume("kept", games=90).games.equals(whole.games)
    assert tacosim.load("kept").table.equals(whole.table)
    for game_id in range(40, 46):
        assert tacosim.replay("kept", game_id=game_id).turns == whole.games.turns[game_id]
    alone = tacosim.run("tacocat", "master", "casual", games=90, **options | {"trainings": 1})
    assert alone.games[::3].equals(whole.games[::3]) and not alone.games.equals(whole.games)


def test_levels_share_the_games_among_the_shipped_trainings():
    result = tacosim.compare("tacocat", "classic", "no-jumbo", levels=True, skill=False, games=30, seed=1)
    shared = result.games.query("arm == 'master: classic'").reset_index()
    for number in (1, 4):
        alone = tacosim.run("tacocat", f"master:training={number}", games=30, seed=1).games
        assert alone.turns[number - 1 :: 5].equals(shared.turns[number - 1 :: 5])
    assert "They were trained apart" in " ".join(str(result.verbose).split())
    fewer = tacosim.compare("tacocat", "classic", "no-jumbo", levels=True, trainings=2, games=5)
    assert "--trainings 2" in fewer.command and "shared among 2 trainings" in str(fewer.verbose)


@pytest.mark.slow
def test_each_adaptation_starts_from_its_own_training_unless_one_is_named():
    for strategy, starts, note in (
        ("master", (1, 2), "trained apart"),
        ("master:training=3", (3, 3), "as one network"),
    ):
        result = tacosim.run("tacocat", strategy, adapt=50, trainings=2, games=5, seed=1)
        plan = result._origin.plan
        (keys,) = plan.arms[0].trainings.values()
        for key, start in zip(keys, starts):
            shipped = master_for(plan.game, plan.arms[0].rules, 2, start)
            assert np.corrcoef(plan.networks[key].weights.first.ravel(), shipped.weights.first.ravel())[0, 1] > 0.99
        assert note in " ".join(str(result.verbose).split())


@pytest.mark.slow
def test_the_cost_is_announced_before_any_training(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr("tacosim.training.jobs._path", lambda name: tmp_path / name)
    monkeypatch.setattr("tacosim.training.jobs.set_up", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        tacosim.compare("tacocat", "classic", "no-jumbo", games=10, adapt=100, skill=False, seed=1)
    assert "10 trainings of 100 games" in capsys.readouterr().err


@pytest.mark.slow
def test_a_precision_that_the_trainings_rule_out_stops_and_says_so():
    options = {"adapt": 2000, "trainings": 2, "seed": 3, "rules": {"deck": [3] * 12}, "precision": 0.0001}
    result = tacosim.run("tacocat", "master", "greedy", games="5m", **options)
    assert result.games_played < 1_000_000 and "the trainings differ" in repr(result)


@pytest.mark.parametrize("trainings", [0, 6, 2.5, "many"])
def test_trainings_run_from_one_to_five(trainings):
    with pytest.raises(tacosim.InputError, match="trainings"):
        tacosim.compare("tacocat", "classic", "no-jumbo", levels=True, trainings=trainings, games=5)


def test_rules_that_master_has_not_learnt_give_no_verdict_and_every_output_says_why(cli):
    options = {"adapt": 0, "players": 3, "games": 600, "seed": 1}
    result = tacosim.compare("burrito", "classic", "deck.order_envy=0", **options)
    changed = result.table[result.table.variant != "classic"]
    assert set(changed.clear_for) <= {"casual", "neither"} and set(changed.verdict) == {"unclear"}
    assert result.tables["flags"].query("variant != 'classic' and level == 'master'").empty
    drawn = " ".join(" ".join(text.get_text().split()) for text in result.plot().texts)
    for output in (" ".join(repr(result).split()), result._repr_html_(), " ".join(result.findings), drawn):
        assert "measure its ignorance" in output
    command = ["value", "burrito", "--adapt", 0, "--set", "hand_size=3", "--card", "food1", "--games", 50]
    _, table, messages = cli(*command, "--format", "csv")
    assert "measure its ignorance" in " ".join(messages.split())
    assert pd.read_csv(io.StringIO(table)).set_index("level").unlearnt.to_dict() == {"casual": False, "master": True}


def test_no_design_meets_its_goals_on_figures_of_ignorance():
    result = tacosim.design("burrito", "hand_size=3,4", goal="turns>1", players=3, adapt=0, games=50, seed=1)
    assert dict(zip(result.table.rules, result.table.meets)) == {"": True, "hand_size=3": False, "hand_size=4": False}


@pytest.mark.parametrize(("options", "admits"), [({"strategy": "master", "trainings": 1}, True), ({}, False)])
def test_a_plot_says_if_its_intervals_leave_out_the_luck_of_training(options, admits):
    footer = tacosim.value("burrito", card="no_bueno", games=100, seed=1, **options).plot().get_supxlabel()
    assert ("luck of training" in " ".join(footer.split())) == admits


def findings_among(chance, effect, idle_rows, luck=0.02):
    """The verdict on one change, and on many rows beside it in which nothing changes."""

    def claim(shift):
        rates = 0.5 + np.array([[shift], [0]]) + luck * chance.standard_normal((5, 2, 1))
        won = chance.random((5, 2, 400)) < rates
        whole = Moments(moments(*np.hstack(won)), [Moments(moments(*each)) for each in won])
        return verdicts.Claim(estimates.share_difference(whole))

    found = verdicts.judged(dict(enumerate([claim(effect), *(claim(0) for _ in range(idle_rows))])), 2000)
    return [each.finding for each in found.values()]


@pytest.mark.parametrize("idle_rows", [5, 60])
def test_a_plain_effect_is_found_however_many_rows_there_are_and_idle_rows_seldom_are(idle_rows):
    chance = np.random.default_rng(1)
    tables = np.array([findings_among(chance, -0.25, idle_rows) for _ in range(60)])
    assert (tables[:, 0] == "matters").mean() > 0.9
    assert (tables[:, 1:] == "matters").mean() < 0.01


def test_only_is_said_just_where_the_other_level_is_shown_to_be_too_small():
    def reading(casual, master):
        claims = {"casual": casual, "master": master}
        found = {
            level: verdicts.judged({0: verdicts.Claim(Estimate(value, value - half, value + half, p))}, 1000)[0]
            for level, (value, half, p) in claims.items()
        }
        return verdicts.reading(found)

    assert reading((0.0004, 0.0002, 1e-4), (0.033, 0.04, 0.1)) == "not settled for strong"
    assert reading((0.0004, 0.0002, 1e-4), (0.033, 0.01, 1e-4)) == "matters to strong only"
    assert "only" not in reading((0.05, 0.01, 1e-9), (0.033, 0.04, 0.1))


def test_stopping_at_a_precision_does_not_favour_trainings_that_agree():
    """Five trainings play on until the study would stop. Their own rates are lucky draws around a half."""
    chance, covered = np.random.default_rng(1), []
    for _ in range(400):
        rates, wins, games = 0.5 + 0.012 * chance.standard_normal(5), np.zeros(5, int), 0
        while True:
            wins, games = wins + chance.binomial(500, rates), games + 500
            parts = [Moments([games, int(each), int(each)]) for each in wins]
            found = estimates.share(Moments([5 * games, int(wins.sum()), int(wins.sum())], parts))
            if is_narrow_enough(found, 0.005):
                break
        covered.append(found.low <= 0.5 <= found.high)
    assert np.mean(covered) > 0.95 - 2.5 * (0.95 * 0.05 / 400) ** 0.5


@pytest.mark.slow
def test_each_set_of_rules_learns_for_as_long_as_it_gains(tmp_path, monkeypatch):
    monkeypatch.setattr("tacosim.training.jobs._path", lambda name: tmp_path / name)
    monkeypatch.setattr("tacosim.training.jobs.TeachingRequest.adaptation_games", lambda *_: 40_000)
    keepers = {"cards": {"bag": {"copies": 5, "worth_in_hand": 12}}}
    result = tacosim.compare("burrito", "classic", keepers, strategy="master", players=2, trainings=1, games=20, seed=1)
    plan = result._origin.plan
    last_stages = [plan.networks[keys[0]].games for arm in plan.arms for keys in arm.trainings.values()]
    assert last_stages[0] == 4000 < last_stages[-1]


@pytest.mark.slow
def test_with_no_size_a_comparison_stops_once_it_is_settled_and_where_it_would_on_any_cores():
    def compared(**options):
        return tacosim.compare(
            "burrito", "classic", "triple-sauce", strategy="master", players=2, skill=False, seed=1, **options
        )

    one, two = compared(workers=1), compared(workers=2)
    assert one.table.equals(two.table) and one.games_played < 100_000
    assert not one.partial and one.table.equals(compared(games=one.games_played).table)
