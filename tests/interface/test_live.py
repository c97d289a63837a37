"""Replay, stepping by hand, and a person at the table."""

import io
import re

import pytest

import tacosim
from support import VARIANTS, make, shell
from tacosim.games import GAMES
from tacosim.live import coach


@pytest.fixture
def play(monkeypatch, capsys):
    """Plays with typed answers, and returns the screen."""
    monkeypatch.setattr(coach, "REVIEW_EFFORT", 100_000)
    monkeypatch.setattr(coach, "SURVEY_EFFORT", 20_000)
    monkeypatch.setattr(coach, "FINAL_EFFORT", 20_000)
    monkeypatch.setenv("COLUMNS", "80")

    def run(typed, *arguments, **options):
        monkeypatch.setattr("sys.stdin", io.StringIO(typed))
        capsys.readouterr()
        tacosim.play(*arguments, **options)
        return re.sub(r"Your move \(.*?\): ", "", capsys.readouterr().out)

    return run


@pytest.mark.parametrize(("game", "variant"), VARIANTS)
@pytest.mark.slow
def test_a_replay_equals_its_stored_row(game, variant):
    rows = tacosim.run(game, "search:playouts=20", "expert", variant=variant, games=8, seed=1, out="kept").games
    for game_id in (0, 5):
        told, row = tacosim.replay("kept", game_id=game_id, explain=game_id > 0), rows.iloc[game_id]
        assert (told.winner_seat, told.scores, told.turns) == (row.winner_seat, [row.score_0, row.score_1], row.turns)
        assert list(told.events.iloc[-1][["score_0", "score_1"]]) == told.scores


@pytest.mark.slow
def test_any_arm_of_a_study_replays():
    result = tacosim.value("burrito", "greedy", detail=["points", "timing"], games=5, seed=1)
    for arm in ("hot_sauce_boss", "head start 8", "4 players, held until 10"):
        row = result.games.set_index(["arm", "game_id"]).loc[arm, 4]
        assert tacosim.replay(result, arm=arm, game_id=4).scores == list(row.filter(like="score_"))


def test_explain_shows_the_ratings_and_marks_the_highest():
    text = tacosim.replay("burrito", "greedy", players=2, seed=1, explain=True).text
    menus = re.findall(r"chooses among:\n((?:    .*\n)+)", text)
    for menu in menus:
        rated = re.findall(r"^    (.) +(\S+)", menu, re.MULTILINE)
        assert [float(rating) for mark, rating in rated if mark == ">"] == [max(float(rating) for _, rating in rated)]
    assert len(menus) > 30


def assert_hides_burrito(text, me):
    others = [line for line in text.splitlines() if not line.startswith(me)]
    assert not [line for line in others if re.search(r"draws (?!a hidden card|Health Inspector)", line)]
    assert not [line for line in others if re.search(r"(\)|^Ana|^Ben) plays (Food [+]|Tummy|Hot Sauce)", line)]
    assert not [line for line in others if re.search(r"chooses among|\) pass|asked", line) and me not in line]
    assert "draws a hidden card" in text and "plays a hidden card" in text


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.slow
def test_a_seats_replay_and_the_table_hide_cards_and_who_was_asked(play, seed):
    options = {"players": 3, "variant": "no-show", "seed": seed, "seat": 1}
    told = tacosim.replay("burrito", "greedy", explain=True, **options)
    assert_hides_burrito(told.text, "greedy (1)")
    assert_hides_burrito(play("1\n" * 300, "burrito", "greedy", **options), "Player")
    unseen = told.events.query("seat != 1 and action in ('deal', 'draw')")
    assert set(unseen.card) <= {"unknown", "health_inspector"} and "score_0" not in told.events


def test_a_seats_story_is_the_same_whether_or_not_an_opponent_was_asked():
    stories = []
    for held, answers in (("no_bueno", ["pass"]), ("food2", [])):
        game = tacosim.new_game("burrito", position={"hands": [["food3"], [held]], "pile": ["food1"] * 3})
        stories.append(make(game, "serve Food +3 to seat 0", *answers)._session.happenings(0, 0))
    assert stories[0] == stories[1]


def test_tacocat_hides_the_other_hand(play):
    replayed = tacosim.replay("tacocat", "greedy", seed=1, seat=0, explain=True).text
    played = play("1\n" * 400, "tacocat", "greedy", seed=1, seat=0)
    hands = r"(?:greedy \(1\)|Ana)(?: draws|: rounds won \d . hand) (.*)"
    *during_play, at_the_end = re.findall(hands, played)
    assert at_the_end.isdecimal()
    for shown in (re.findall(hands, replayed), during_play):
        assert len(shown) > 10 and all(re.fullmatch(r"\d+ hidden\.?", each) for each in shown)


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.slow
def test_the_coach_and_typing_mistakes_change_nothing(play, game):
    plain = play("1\n" * 400, game, "search:playouts=10", players=2, seed=1)
    coached = play("?\n??\n0\nzz\n\n1\n" * 400, game, "search:playouts=10", players=2, seed=1)
    assert "95% interval" in coached and "assumes" in coached and "Type a number" in coached
    story = [[line for line in text.splitlines() if line.startswith(("  |", "Scores"))] for text in (plain, coached)]
    assert story[0] == story[1] and "Your costliest decisions" in plain
    assert max(map(len, coached.splitlines())) < 80


@pytest.mark.slow
def test_a_whole_game_through_standard_input_and_leaving_early():
    whole, early = (shell("play", "burrito", "greedy", "--seed", 1, input=typed) for typed in ("1\n" * 300, "1\n"))
    assert (whole.returncode, early.returncode) == (0, 0)
    assert " wins after " in whole.stdout and "You have left" in early.stdout


@pytest.mark.parametrize(
    ("game", "position", "winning"),
    [
        (
            "burrito",
            {"hands": [["order_envy"], ["food1"] * 2], "meals": [[], ["food3"]], "pile": []},
            "play Order Envy on seat 1",
        ),
        ("tacocat", {"hands": [[1, 12], [5, 6]], "discards": [1], "pawn": 0, "to_play": 0}, "attack with 12"),
    ],
)
def test_the_coach_finds_a_forced_win(game, position, winning):
    advice = tacosim.new_game(game, position=position, seed=1).advice(0.1).set_index("move").win_rate
    assert advice[winning] == 1 > advice.drop(winning).max()


def story(text):
    return [line for line in text.splitlines() if line.startswith(("  |", "Scores"))]


def test_a_move_may_be_typed_in_words_or_as_a_card_and_then_its_target(play):
    options = {"players": 3, "seed": 3}
    numbered = play("5\n", "burrito", "casual", **options)
    assert "Food +3: [5] serve to me" in numbered and "Player plays Food +3 into their own meal" in numbered
    for typed in ("food 3 me\n", "Serve Food +3 to me.\n", "food 3\nme\n", "food\n3 me\n", "food 3\n5\n"):
        assert story(play(typed, "burrito", "casual", **options)) == story(numbered)


def test_a_question_about_blocking_names_a_meal_as_the_story_does(play):
    lines = play("1\n" * 60, "burrito", "casual", players=3, seed=2).splitlines()
    questions = [line for line in lines if "Do you block it?" in line]
    assert any("into their own meal" in question for question in questions)
    assert not any(re.search(r"(\w+) plays .* into \1's meal\.", question) for question in questions)


def test_undo_gives_back_the_same_game(play):
    straight = play("1\n" * 6, "burrito", "casual", players=3, seed=3)
    winding = play("undo\n1\n1\n2\nundo\nundo\n" + "1\n" * 5, "burrito", "casual", players=3, seed=3)
    assert "You have not moved yet" in winding and story(winding)[-20:] == story(straight)[-20:]


def test_a_kind_of_block_can_be_turned_off_and_on(play):
    asked = "I never block food aimed at someone else"
    options = {"players": 3, "seed": 1, "rules": {"deck.no_bueno": 30}}
    usual, spared, restored = (
        play(f"{words}pass\ndiscard\n1\n" * 12, "burrito", "casual", **options).count(asked)
        for words in ("", "never\n", "never\nalways\n")
    )
    assert usual > 3 and spared == 1 and restored > 1


def test_help_the_cards_and_a_name(play):
    screen = play("help\ncards\n", "burrito", "casual", name="Ana", players=3, variant="craftiest-crow", seed=1)
    assert "undo" in screen and "Crafty Crow: Move a card from any meal" in screen
    assert "You are Ana" in screen and "Ben (casual)" in screen and "Cleo" in screen and "\x1b" not in screen


def test_a_terminal_gets_colour(play, monkeypatch):
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert "\x1b[32mFood +3\x1b[0m" in play("", "burrito", "casual", players=3, seed=3)


def test_stepping_refuses_an_illegal_move_and_a_position_that_the_deck_cannot_make():
    game = tacosim.new_game("tacocat", seed=1)
    with pytest.raises(tacosim.InputError, match="not legal"):
        game.apply(tacosim.new_game("burrito", seed=1).moves()[0])
    with pytest.raises(tacosim.InputError, match="3 of Order Envy, but the deck has only 2"):
        tacosim.new_game("burrito", position={"hands": [["order_envy"] * 3, []]})


def test_a_script_sees_only_the_cards_that_a_position_leaves_in_the_game(write):
    text = "def rate(view, move):\n    assert view.rules.deck.sum() == 5\n    return 0.0\n"
    position = {"hands": [["food1", "food2"], ["food3"]], "pile": ["food1", "food1"]}
    game = tacosim.new_game("burrito", position=position, seed=1)
    assert game.ask(write("counter.py", text)) in game.moves()


def test_a_strategy_that_is_asked_again_and_again_draws_new_lots():
    game, places = tacosim.new_game("burrito", players=2, seed=1), set()
    while not game.over:
        move = game.ask("random")
        if len(game.moves()) == 2:
            places.add(game.moves().index(move))
        game.apply(move)
    assert places == {0, 1}
