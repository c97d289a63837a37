"""Tips do what they say, and `explain` finds those that are known."""

import shlex
from pathlib import Path

import pytest

import tacosim
from support import COURT, FIESTA, HOLD_AT_20, PIG, share_error
from tacosim.engine.tips import read_tip
from tacosim.games import GAMES, open_game
from tacosim.houserules.resolve import resolve_rules

FIRST = "def choose(view, moves):\n    return moves[0]\n"
BLUNDER = """
from tacosim.games.burrito import DISCARD, ORDER_ENVY
from tacosim.strategies.burrito import expert


def rate(view, move):
    return 1000 if move.action == DISCARD and move.card == ORDER_ENVY else expert.rate(view, move)
"""
HIGH_CARD = '''
"""Each player names a number, and the highest wins."""
from tacosim.kit import Number, ask, win

PLAYERS = range(2, 3)


class Table:
    named = Number(0, 2)


class Seat:
    score = Number(0, 3)


def turn(table, seat):
    seat.score = ask(seat, [1, 2, 3], "Which number?")
    table.named += 1
    if table.named == 2:
        best = max(each.score for each in table.seats)
        win(table, [each for each in table.seats if each.score == best])
'''


def first_seats_events(game, strategy, tips, **options):
    events = tacosim.events(game, strategy, "random", tip=tips, fixed_seats=True, seed=1, game_ids=range(60), **options)
    return events[events.seat == 0]


@pytest.mark.parametrize("strategy", ["random", "greedy", "master"])
def test_a_tip_binds_any_strategy_just_while_its_conditions_hold(strategy):
    def piles_at_blocks(*tips):
        return first_seats_events("burrito", strategy, tips).query("action == 'block'").pile_size

    bound = piles_at_blocks("never block if pile_size >= 3 and pile_size <= 30", "always block")
    assert not bound.between(3, 30).any() and (bound > 30).any() and (bound < 3).any()
    assert piles_at_blocks("always block").between(3, 30).any()


@pytest.mark.slow
def test_a_tip_plays_as_the_same_rule_in_python_compiled_or_not(write):
    rule = """
        from tacosim.games.burrito import DISCARD
        def choose(view, moves):
            lead = view.seats[0].score - max(view.seats[1].score, view.seats[2].score)
            applies = lead >= 2 and min(view.seats[1].hand_size, view.seats[2].hand_size) <= 5
            return ([move for move in moves if applies and move.action == DISCARD] or list(moves))[0]
        """
    tips = 'PARAMS = {"ahead": 2}\nTIPS = ["always discard if lead >= ahead and smallest_hand <= 5"]\n'
    interpreted = "def choose(view, moves):\n    del view\n    return moves[0]\n"

    def scores(text, name):
        return tacosim.run("burrito", write(name, text), "random", players=3, games=200, seed=1).seats.score

    with pytest.warns(tacosim.TacosimWarning, match="interpreter"):
        slow = scores(tips + interpreted, "slow.py")
    assert slow.equals(scores(rule, "rule.py")) and slow.equals(scores(tips + FIRST, "tipped.py"))
    assert not slow.equals(scores(FIRST, "first.py"))
    game = tacosim.new_game("burrito", seed=1)
    assert game.describe(game.ask(write("one.py", 'TIPS = ["always discard"]\n' + FIRST))).startswith("discard")


def test_tips_in_a_users_game_play_as_its_script_does(write):
    tips = 'TIPS = ["always choose hold if stake >= 20", "always choose roll"]\n'
    ours, theirs = (
        tacosim.run(PIG, each, games=100, seed=1).seats.score for each in (write("bot.py", tips + FIRST), HOLD_AT_20)
    )
    assert ours.equals(theirs)


@pytest.mark.parametrize(("name", "rules"), [*((name, None) for name in (*GAMES, PIG, COURT)), ("burrito", FIESTA)])
def test_every_kind_of_move_and_measure_can_be_written_and_told(name, rules):
    game = open_game(name)
    vocabulary = game.vocabulary(resolve_rules(game, rules), game.usual_seats)
    texts = [f"never {kind}" for kind in vocabulary.kinds]
    texts += [f"never {next(iter(vocabulary.kinds))} if {measure} <= 0" for measure in vocabulary.measures]
    assert [read_tip(text, vocabulary).text() for text in texts] == texts
    sentences = [read_tip(text, vocabulary).sentence(vocabulary) for text in texts]
    assert not any("{" in each or each.endswith(" ") for each in sentences)


@pytest.mark.parametrize(
    ("tip", "cause"),
    [
        ("sometimes block", "is not a tip"),
        ("never block if pile_size > 3", "is not a tip"),
        ("never blok", "Did you mean 'block'"),
        ("never block if pile >= 1", "Did you mean 'pile_size'"),
        ("never block if pile_size >= many", "Unknown parameter 'many'"),
        ("master block", "begins with always or never"),
    ],
)
def test_a_bad_tip_names_its_fix(tip, cause):
    with pytest.raises(tacosim.InputError, match=cause):
        tacosim.replay("burrito", "random", tip=tip)


@pytest.mark.slow
def test_a_planted_blunder_is_the_first_tip_and_the_saved_script_wins_what_was_promised(write, cli):
    options = {"against": "expert", "players": 2, "games": 2000, "seed": 1}
    result = tacosim.explain("burrito", write("bot.py", BLUNDER), tips=1, save="better.py", out="kept", **options)
    (tip,) = result.table.itertuples()
    assert (
        tip.rule.startswith("never discard")
        and tip.low > 0.1
        and f"# {tip.tip}: +" in Path("better.py").read_text("utf-8")
    )
    again = tacosim.run("burrito", "better.py", "expert", games=2000, seed=2).table.win_rate[0]
    assert abs(again - tip.win_rate) < 4 * 2**0.5 * share_error(again, 2000)
    words = shlex.split(tip.replay)[1:]
    place = words.index("--tip")
    with_it, without = (cli(*each)[1].splitlines()[-1] for each in (words, words[:place] + words[place + 2 :]))
    assert with_it.startswith("bot.py") and without.startswith("expert")
    assert tacosim.load("kept").table.equals(result.table) and tacosim.resume("kept", games=2100).games_played == 2100
    assert len(str(result).splitlines()) <= 30 and result.plot().axes


@pytest.mark.slow
def test_in_pig_random_learns_to_hold_at_about_twenty(monkeypatch):
    monkeypatch.setattr("tacosim.training.jobs.DECISIONS", 40_000)
    result = tacosim.explain(PIG, "random", against=HOLD_AT_20, tips=2, games=4000, seed=1)
    vocabulary = open_game(PIG).vocabulary(resolve_rules(open_game(PIG), None), 2)
    (first, *_) = (each for each in read_tip(result.table.rule[0], vocabulary).conditions if each.measure == "stake")
    assert 14 <= first.number <= 26 and result.table.win_rate.iloc[-1] > 0.45


@pytest.mark.slow
def test_a_strategy_that_is_already_the_best_gets_no_tip(write, monkeypatch):
    monkeypatch.setattr("tacosim.training.jobs.DECISIONS", 4000)
    game, options = write("high.py", HIGH_CARD), {"against": "random", "games": 2000, "seed": 1}
    best = tacosim.explain(game, write("three.py", "def choose(view, moves):\n    return 3\n"), save="x.py", **options)
    assert best.table.empty and "no tip was found" in best.findings[0] and not Path("x.py").exists()
    assert list(tacosim.explain(game, "random", **options).table.tip) == ['Choose "3"']


@pytest.mark.slow
def test_the_losses_are_where_a_script_is_bad(write):
    """It plays as master does, but for throwing cards away once the pile is empty."""
    script = (
        "from tacosim.toolkit import master_choice\ndef choose(view, moves):\n    return moves[master_choice(view)]\n"
    )
    bot = write("bot.py", script + 'TIPS = ["always discard if pile_size <= 0"]\n')
    losses = tacosim.explain("burrito", bot, against="master", players=2, tips=0, games=1500, seed=1).tables["losses"]
    stages = losses.query("by == 'stage'").set_index("part")
    assert (
        stages.low["Once the pile is empty"] > 0.2 and (stages.gain.drop("Once the pile is empty").abs() < 0.06).all()
    )


@pytest.mark.slow
def test_a_function_can_be_explained_in_teams_with_new_cards_but_not_saved():
    def first(view, moves):
        return moves[0]

    result = tacosim.explain("burrito", first, rules=[FIESTA, "teams=2"], tips=1, games=60, seed=1)
    assert {"stage", "decision"} == set(result.tables["losses"].by)
    with pytest.raises(tacosim.InputError, match="no file to copy"):
        tacosim.explain("burrito", first, save="better.py")


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:.*interpreter")
def test_a_script_that_counts_on_a_forbidden_move_plays_another_compiled_or_not(write):
    script = 'TIPS = ["never discard"]\ndef choose(v, ms):\n    {}\n    return [m for m in ms if m.action == 2][0]\n'
    rules = {f"deck.{key}": 0 for key in ("no_bueno", "trash_panda", "crafty_crow", "food_fight", "order_envy")}
    options = {"rules": rules, "fixed_seats": True, "games": 50, "seed": 1}
    compiled, interpreted = (
        tacosim.run("burrito", write(f"{name}.py", script.format(line)), "random", **options)
        for name, line in (("quick", "pass"), ("slow", "del v"))
    )
    assert compiled.seats.score.equals(interpreted.seats.score)
    assert "discard" not in set(tacosim.events(compiled).query("seat == 0").action)
    with pytest.raises(tacosim.ScriptError, match="IndexError"):
        tacosim.run("burrito", write("bad.py", script.format("pass")), "random", games=50, seed=1)
