"""A new card is a card like any other, and a handicap can stay with its player."""

import shlex
import tomllib

import pytest

import tacosim
from support import FIESTA, ROOT
from tacosim.games import find_game

EXAMPLES = sorted((ROOT / "examples").glob("*.toml"))
EXPANSION = ROOT / "examples" / "expansion.toml"
BAD_CARDS = {
    "[cards.x]\ncopies = 1\neffects = []": "1 to 8 entries",
    "[cards.order_envy]\ncopies = 1": "cards.order_envy in ours.toml, line 2: that name is taken. Choose another",
    '[cards."Food +1"]\ncopies = 1': "that name is taken",
    "[cards.score]\ncopies = 1": "that name is taken",
    '[cards."=1"]\ncopies = 1': "in ours.toml: a card's name is a letter",
    '[cards.x]\ncopies = 1\npoints = 2\neffects = ["skip"]': "line 3 has both points and effects.*use when_served",
    "".join(f"[cards.c{n}]\ncopies = 1\n" for n in range(25)): "cards.c24 in ours.toml.* limit of 24. Remove one",
    "[cards.x]\npoints = 2": "cards.x in ours.toml, line 2 has no copies. Add copies",
    "[cards.x]": "cards.x in ours.toml, line 1 has no copies",
    "[cards.x]\ncopies = 1\npionts = 2": "line 3. Did you mean 'cards.x.points'",
    "[cards.x]\ncopies = 1\nreshuffles = 2": "Move reshuffles above",
    "[cards.x]\ncopies = 1\n[deck]\nx = 2": "deck.x is set twice in ours.toml",
    'not_as_last_card = ["no_bueno"]': "not_as_last_card in ours.toml, line 1 cannot hold no_bueno",
    'not_as_last_card = ["order_envi"]': "in not_as_last_card in ours.toml, line 1. Did you mean 'order_envy'",
    'game_ends = "pile"\nempty_hand_ends = "at-once"': "needs empty_hand_ends",
    "extra_cards = [10, 10, 10, 10]": "with extra_cards, take 60 cards",
}


@pytest.mark.parametrize(("text", "message"), BAD_CARDS.items(), ids=range(len(BAD_CARDS)))
def test_a_bad_card_or_setting_names_the_place_and_the_fix(write, text, message):
    with pytest.raises(tacosim.InputError, match=message):
        tacosim.run("burrito", "random", rules=write("ours.toml", text), games=1)


def test_a_card_as_people_type_it(write):
    clean = '[cards.sour_cream]\ncopies = 2\neffects = ["draw 1"]\n'
    typed = '[Cards."Sour Cream"]\nEffects = "Draw1"\n[deck]\nsour-cream = "2"\n'
    assert tacosim.rules("burrito", rules=write("a.toml", typed)) == tacosim.rules(
        "burrito", rules=write("b.toml", clean)
    )


def test_rules_prints_cards_back_and_its_example_works(write):
    printed = tacosim.rules("burrito", rules=EXPANSION)
    assert tomllib.loads(printed)["cards"]["siesta"] == {"title": "Siesta", "copies": 2, "effects": ["skip", "draw 1"]}
    assert tacosim.rules("burrito", rules=write("again.toml", printed)) == printed
    example = tacosim.rules("burrito").partition("# [cards.")[2].replace("\n# ", "\n").replace("\n#\n", "\n")
    assert "guacamole_0" in tacosim.run("burrito", "random", rules=write("x.toml", f"[cards.{example}"), games=1).games


@pytest.mark.parametrize("path", EXAMPLES, ids=lambda path: path.stem)
def test_an_example_runs_its_own_command_and_is_named_in_the_result(cli, path):
    command = shlex.split(path.read_text().splitlines()[1].removeprefix("#").replace("examples/", f"{path.parent}/"))
    status, output, messages = cli(*command[1:], "--games", 50)
    assert status == 0 and path.name in output and "Warning" not in messages


@pytest.mark.slow
def test_a_new_card_is_valued_swept_stored_and_replayed(cli, capsys):
    rules = [EXPANSION, {"cards.siesta.title": 'A "long", {odd} nap'}]
    result = tacosim.value(
        "burrito", "greedy", card=["Guacamole", "food1", "siesta"], rules=rules, games=3000, seed=1, out="kept"
    )
    effects = result.table.set_index("card")
    assert set(effects.index) == {"guacamole", "food1", "siesta"} and result.seats.guacamole.max() == 3
    assert tacosim.resume("kept", games=3100).games_played == 3100
    assert "Guacamole (+5)" in tacosim.replay("kept").text
    assert cli(*shlex.split(result.command)[1:], "--format", "json")[0] == 0
    capsys.readouterr()
    sweep = tacosim.sweep(
        "burrito",
        "deck.guacamole=0..4:4",
        "cards.guacamole.points=1,9",
        rules=EXPANSION,
        strategy="greedy",
        games=500,
        seed=1,
    )
    scores = sweep.table.query("metric == 'mean_score'").value.tolist()
    assert scores[0] == scores[1] and scores[2] + 3 < scores[3] and "Compiling" not in capsys.readouterr().err


def test_arms_may_differ_in_their_cards():
    result = tacosim.compare("burrito", "classic", EXPANSION, strategy="greedy", skill=False, games=50, seed=1)
    assert result.seats.groupby("arm").lid.count().to_dict() == {"classic": 0, "expansion.toml": 200}


def test_variants_that_house_rules_exclude_are_left_out_of_a_default_comparison():
    with pytest.warns(tacosim.TacosimWarning, match="secret is left out: cards.*face-down card"):
        table = tacosim.compare("burrito", rules=FIESTA, strategy="random", skill=False, games=5).table
    assert "secret" not in set(table.variant) and "craftiest-crow" in set(table.variant)


@pytest.mark.filterwarnings("error::tacosim.TacosimWarning")
@pytest.mark.slow
def test_a_script_finds_a_card_by_name_and_reads_its_traits(write):
    script = """
        from tacosim.games.burrito import KINDS, NO_CARD, PLAY, card_named, is_meal_card

        def rate(view, move):
            siesta, lid = card_named(view, "siesta"), card_named(view, "lid")
            assert (siesta, card_named(view, "food2"), card_named(view, "nothing")) == (KINDS + 2, 1, NO_CARD)
            assert view.rules.traits[siesta].draw == 1 and view.rules.traits[lid].protects_from_envy
            assert is_meal_card(view, lid) and not is_meal_card(view, siesta) and view.rules.kinds == KINDS + 4
            return move.action == PLAY and move.card == lid and move.target == 0
    """
    seats = tacosim.run("burrito", write("bot.py", script), "random", rules=EXPANSION, games=200, seed=1).seats
    lids = seats.groupby("strategy").lid.mean()
    assert lids["bot.py"] > 1.5 * lids["random"]


@pytest.mark.parametrize("body", ["WEIGHTS[move.card] if move.card < 100 else 0", "(view.hand * WEIGHTS).sum()"])
@pytest.mark.slow
def test_a_released_script_is_told_of_cards_that_it_does_not_know(write, body):
    write("bot.py", f"import numpy as np\nWEIGHTS = np.ones(13)\ndef rate(view, move):\n    return {body}")
    assert tacosim.run("burrito", "bot.py", rules={"reshuffles": 1}, games=20).games_played == 20
    with pytest.raises(tacosim.ScriptError, match="new cards that it may not know: guacamole, lid"):
        tacosim.run("burrito", "bot.py", rules=EXPANSION, games=20)


SETTINGS = [
    EXPANSION,
    {"plays_per_turn": 2, "meal_limit": 4},
    {"game_ends": "pile"},
    {"game_ends": "all-hands", "reshuffles": 1},
    {"not_as_last_card": ["order_envy"], "block_draws": True},
]


@pytest.mark.parametrize("rules", SETTINGS, ids=range(len(SETTINGS)))
@pytest.mark.slow
def test_the_built_ins_play_house_rules_sensibly(rules):
    entrants = [*find_game("burrito").roster, "master"]
    assert (
        tacosim.tournament(
            "burrito", entrants, against="random", players=3, rules=rules, games=1000, seed=1
        ).table.low.min()
        > 0.6
    )


@pytest.mark.parametrize("strategy", [*find_game("burrito").roster, "master"])
def test_the_built_ins_keep_good_new_cards_and_give_bad_ones_away(strategy):
    rules = {"cards": {"good": {"copies": 5, "points": 6}, "bad": {"copies": 5, "points": -6}}, "deck.order_envy": 0}
    means = (
        tacosim.run("burrito", strategy, "random", rules=rules, games=300, seed=1)
        .seats.groupby("strategy")[["good", "bad"]]
        .mean()
    )
    assert means.good[strategy] > means.good["random"] and means.bad[strategy] < means.bad["random"]


def test_fixed_seats_keep_a_handicap_with_its_entrant(cli):
    lineup, options = ["random", "greedy", "greedy"], {"rules": {"head_start": [1000]}, "games": 90, "seed": 1}
    with pytest.warns(tacosim.TacosimWarning, match="head_start belongs to a seat.*--fixed-seats"):
        assert tacosim.run("burrito", lineup, **options).table.wins[0] == 30
    result = tacosim.run("burrito", lineup, fixed_seats=True, out="kept", **options)
    assert result.table.wins[0] == 90 and "--fixed-seats" in result.command
    assert set(tacosim.resume("kept", games=120).games.strategy_0) == {"random"}
    assert tacosim.replay("burrito", lineup, fixed_seats=True, seed=1, game_id=1).text.count("Turn 1: random (0)") == 1


def test_results_name_their_rules(write, cli):
    result = tacosim.run(
        "burrito", "random", variant="secret", rules=write("our house.toml", "hand_size = 4"), games=9, out="kept"
    )
    name = "secret+our house.toml"
    assert name in repr(tacosim.load("kept")) and name in result.plot().get_supxlabel()
    assert name in tacosim.report("kept").read_text() and name in cli("load", "kept", "--format", "csv")[2]
    assert result.table.attrs["rules"] == name


def test_replays_show_true_points():
    text = tacosim.replay("burrito", "greedy", rules={"points.food3": 5}, seed=1).text
    assert "Food +5" in text and "+3" not in text


def test_more_bosses_than_multipliers_get_a_note():
    assert "rulebook doubles" in repr(tacosim.run("burrito", "random", rules={"deck.hot_sauce_boss": 3}, games=9))
    assert "rulebook doubles" not in repr(tacosim.run("burrito", "random", games=9))
