"""The plainest command gives the true answer, in a few lines."""

import shlex

import pytest

import tacosim
from support import DATA, FIESTA

DOGGY, ENDLESS = (DATA / "faults" / "cards" / name for name in ("doggy.toml", "endless.toml"))
FEW = {"games": 200, "seed": 1}
STUDIES = {
    "run": ["run", "burrito"],
    "run tacocat": ["run", "tacocat"],
    "boss": ["value", "burrito"],
    "cards": ["value", "burrito", "--card", "all"],
    "ranks": ["value", "tacocat", "--card", "all"],
    "compare": ["compare", "burrito", "classic", "secret", "craftiest-crow"],
    "sweep": ["sweep", "burrito", "hand_size=4..6"],
    "tournament": ["tournament", "burrito"],
    "design": ["design", "burrito", "hand_size=4,6"],
}


@pytest.mark.parametrize("command", STUDIES.values(), ids=STUDIES)
@pytest.mark.slow
def test_an_answer_fits_on_a_screen_and_verbose_has_more(cli, command):
    status, answer, messages = cli(*command, "--games", 200, "--seed", 1)
    assert status == 0, messages
    assert len(answer.splitlines()) <= 30 and max(map(len, answer.splitlines())) <= 100
    assert "expert" not in answer or command[0] == "tournament"
    assert len(cli(*command, "--games", 200, "--seed", 1, "--verbose")[1]) > len(answer)


def test_many_variants_keep_each_figure_on_one_line():
    answer = str(tacosim.compare("burrito", players=3, **FEW))
    rows = [line for line in answer.splitlines() if line.startswith("targeted-inspector  ")]
    assert [len(row.split()) for row in rows] == [9, 9] and max(map(len, answer.splitlines())) <= 100


@pytest.mark.parametrize(("study", "arguments"), [("value", []), ("compare", ["classic", "secret"])])
def test_with_no_lineup_a_study_seats_casual_and_master_and_never_expert(study, arguments):
    result = getattr(tacosim, study)("burrito", *arguments, **FEW)
    assert set(result.table.level) == {"casual", "master"}
    assert {name.partition(":")[0] for name in result.seats.strategy.dropna()} <= {"casual", "master", "random"}


def test_trainings_are_announced_and_then_reused_by_other_commands_and_deals(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr("tacosim.training.jobs._path", lambda name: tmp_path / name)
    tacosim.run("burrito", rules=DOGGY, players=4, **FEW)
    assert "master first learns these rules: 1 training of" in capsys.readouterr().err
    tacosim.tournament("burrito", "master", "casual", rules=DOGGY, players=4, games=10, seed=2)
    tacosim.replay("burrito", rules=DOGGY, players=4, seed=3)
    assert "learns" not in capsys.readouterr().err
    tacosim.run("burrito", rules=DOGGY, players=4, training_seed=1, **FEW)
    assert "learns" in capsys.readouterr().err


PLACES = {
    "replay": lambda rules: tacosim.replay("burrito", rules=rules, seed=1),
    "events": lambda rules: tacosim.events("burrito", rules=rules, seed=1, game_ids=0),
    "ask": lambda rules: tacosim.new_game("burrito", rules=rules, seed=1).ask("master"),
    "advice": lambda rules: tacosim.new_game("burrito", rules=rules, seed=1).advice(0.01),
    "play": lambda rules: tacosim.play("burrito", rules=rules, seed=1),
    "environment": lambda rules: tacosim.pettingzoo.env("burrito", rules=rules, opponents="master").reset(seed=1),
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.slow
def test_master_learns_new_rules_wherever_it_plays(place, capsys, tmp_path, monkeypatch):
    monkeypatch.setattr("tacosim.training.jobs._path", lambda name: tmp_path / name)
    monkeypatch.setattr("builtins.input", lambda prompt: "q")
    PLACES[place](DOGGY)
    assert "master first learns" in capsys.readouterr().err


@pytest.mark.slow
def test_master_that_has_learnt_a_card_worth_keeping_beats_casual_again():
    table = {"rules": DOGGY, "players": 2, "games": 2000, "seed": 1}
    unlearnt, learnt = (tacosim.run("burrito", adapt=n, trainings=1, **table).table.iloc[0] for n in (0, 30_000))
    assert unlearnt.unlearnt and learnt.low > unlearnt.high + 0.05


@pytest.mark.slow
def test_a_large_sweep_answers_for_casual_and_prints_the_command_that_adds_master(cli):
    result = tacosim.sweep("burrito", "points.food1=2..13", players=2, trainings=1, games=20, seed=1)
    assert set(result.table.level) == {"casual"}
    status, table, _ = cli(*shlex.split(result.findings[-1].splitlines()[-1])[1:], "--format", "csv")
    assert status == 0 and "\nmaster," in table


@pytest.mark.parametrize(
    ("study", "arguments"),
    [("run", []), ("value", []), ("sweep", ["hand_size=4,5"]), ("compare", ["classic", "triple-sauce"])],
)
@pytest.mark.slow
def test_every_study_says_first_that_games_are_unfinished(study, arguments):
    result = getattr(tacosim, study)("burrito", *arguments, strategy="casual", rules=ENDLESS, games=10, seed=1)
    assert "were unfinished" in result.findings[0] and "were unfinished" in str(result).splitlines()[2]


def test_a_run_gives_its_scores_lengths_and_leads_as_its_games_have_them():
    result = tacosim.run("burrito", "greedy", "random", players=3, games=400, seed=1)
    scores, lengths = result.tables["score_counts"].set_index(["strategy", "score"]), result.tables["lengths"]
    by_strategy = result.seats.groupby("strategy", observed=True).score.value_counts()
    assert scores.seats.to_dict() == by_strategy.to_dict()
    assert result.tables["scores"].p50[0] == result.seats.query("strategy == 'greedy'").score.quantile(0.5, "lower")
    assert dict(zip(lengths.turns, lengths.games)) == pytest.approx(result.games.turns.value_counts().to_dict())
    events, winners, won = tacosim.events(result), result.games.winner_seat, []
    for game_id, ends in events[events.action == "end"].groupby("game_id"):
        halfway = ends.filter(like="score_").to_numpy()[len(ends) // 2 - 1]
        won += [halfway.argmax() == winners[game_id]] if (halfway == halfway.max()).sum() == 1 else []
    assert result.tables["leads"].set_index("progress").leader_wins[0.5] == pytest.approx(sum(won) / len(won))


def test_events_name_each_seats_strategy():
    result = tacosim.run("burrito", "greedy", "random", "casual", rules=FIESTA, games=20, seed=1)
    events = tacosim.events(result).dropna(subset="seat").astype({"seat": int})
    seated = result.seats.set_index(["game_id", "seat"]).strategy
    assert list(events.strategy) == list(seated[list(zip(events.game_id, events.seat))])
