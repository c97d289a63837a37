"""Ordinary Python in a first draft compiles, and plays the games that Python itself plays."""

import textwrap
import warnings

import pytest

import tacosim
from support import GAMES_FOLDER
from tacosim.games import code_of_game, open_game
from tacosim.pettingzoo import env

HEAD = """\
from collections import Counter
from tacosim.kit import Number, Pile, ask, move, roll, show, shuffle, win
PLAYERS = 3
class Table:
    deck = Pile({f"{rank} {suit}": 2 for rank in (2, 9, 10) for suit in ("red", "blue")} | {"7": 2}, seen_by="nobody")
    gone = Pile()
class Seat:
    hand = Pile(seen_by="owner")
def setup(table):
    for seat in table.seats:
        for _ in range(4):
            move(table.deck, seat.hand)
def turn(table, seat):
    if table.turns == 7:
        win(table, max(table.seats, key=lambda each: each.score))
"""
DRAFTS = {
    "sets": """
        ranks = {int(card.split()[0]) for card in seat.hand}
        seat.score += sum(rank for rank in ranks if rank - 1 not in ranks) + len(set(seat.hand))
        move(seat.hand, table.gone, ask(seat, sorted(set(seat.hand))[:2]))
        """,
    "counting": """
        counts, own = Counter(card for each in table.seats for card in each.hand), Counter()
        seen = {}
        for card in seat.hand:
            own[card] += 1
            seen[card] = seen.get(card, 0) + 2
        first, second, third = (len(each.hand) for each in table.seats)
        seat.score += counts["7"] + own["2 red"] + max(seen.values()) + first + second - third
        move(seat.hand, table.gone, Counter(seat.hand).most_common(1)[0][0])
        """,
    "texts": """
        card = ask(seat, seat.hand, f"You have {seat.score} points. Which card?")
        seat.score += int(card) if card.isdigit() else card.endswith("red") + (card[0] == "1") + (card[-3:] == "lue")
        if not card.isdigit():
            rank, suit = card.split()
            seat.score += int(rank) * (suit == "red")
        move(seat.hand, table.gone, min(seat.hand) if ask(seat, [True, False], "Not " + card + "?") else card)
        """,
    "lists": """
        options = ["keep"] + (["drop"] if seat.hand else []) + [*seat.hand]
        options += ["more"] if table.deck else []
        seat.score += options.index(ask(seat, options)) + len(seat.hand + ["x"])
        """,
    "none": """
        card = ask(seat, list(seat.hand) + [None])
        if card is not None:
            move(seat.hand, table.gone, card)
        rivals = [each for each in table.seats if each is not seat]
        rivals.append(None)
        rival = ask(seat, rivals)
        if rival:
            rival.score -= 1
        seat.score += (not rival) + (rival == seat.next) + (card != "7")
        bid = ask(seat, [None, 1, 2])
        seat.score += (0 if bid is None else bid) + (card == "7")
        """,
    "tuples": """
        choice = ask(seat, [(card, each) for card in seat.hand for each in table.seats if each is not seat] + [None])
        if choice is not None:
            card, rival = choice
            move(seat.hand, rival.hand, card)
        word, size, doubles = ask(seat, [("up", 1, True), ("up", 2, False), ("down", 1, False)])
        seat.score += size * (1 + doubles) * (word == "up")
        """,
    "places": """
        if seat.next.hand:
            seat.score += move(seat.next.hand, seat.hand, ask(seat, range(len(seat.next.hand)))) == "7"
        show(seat.hand, table, card=-1)
        """,
}


def draft(write, body, name="draft.py"):
    return write(name, HEAD + textwrap.indent(textwrap.dedent(body), "    "))


def assert_compiles(path):
    with warnings.catch_warnings(action="error", category=tacosim.TacosimWarning):
        checked = tacosim.check(path, games=30).table
    assert checked.compiled.all() and checked.fault.isna().all() and checked.decisions_examined.min() >= 0


@pytest.mark.slow
@pytest.mark.parametrize("name", DRAFTS)
def test_ordinary_python_compiles_and_means_the_same(write, name):
    path = draft(write, DRAFTS[name])
    assert_compiles(path)
    compiled = tacosim.run(path, "random", games=40, seed=1).games
    with pytest.warns(tacosim.TacosimWarning, match="interpreter"):
        slow = tacosim.run(draft(write, DRAFTS[name] + "repr(seat)", "slow.py"), "random", games=40, seed=1).games
    assert slow.equals(compiled) and compiled.score_0.nunique() > 1


@pytest.mark.slow
@pytest.mark.parametrize("name", ["lowest", "intrigue", "together"])
def test_the_first_drafts_of_newcomers_compile(name):
    assert_compiles(GAMES_FOLDER / f"{name}.py")


def test_every_cause_is_named_at_once(write):
    body = """
        name = f"{seat.score} red"
        try:
            seat.score += hash(seat)
        except ValueError:
            pass
        seat.score += len("-".join(seat.hand))
        """
    with pytest.warns(tacosim.TacosimWarning) as caught:
        tacosim.run(draft(write, body), "random", games=1)
    lines = str(caught[0].message).splitlines()
    assert [line.split(": ")[0].rpartition(" ")[2] for line in lines] == ["17", "18", "19", "22"]
    assert ["f-string" in lines[0], "`try`" in lines[1], "`hash`" in lines[2], "`.join`" in lines[3]] == [True] * 4


@pytest.mark.slow
def test_a_script_reads_tuples_none_and_the_answers_so_far_and_may_use_random(write):
    script = """
        import random
        def choose(view, moves):
            ups = [each for each in view.answers if each.word == "up" and each.seat == 0]
            if moves[0][0] == "up":
                return moves[1] if ups and ups[-1] == ("up", 1, True) else moves[0]
            return random.choice([move for move in moves if move != None and move[1].number == 1] or moves)
        """
    path = draft(write, DRAFTS["tuples"])
    with warnings.catch_warnings(action="error", category=tacosim.TacosimWarning):
        text = tacosim.replay(path, write("bot.py", script), seed=1).text
    assert [line for line in text.splitlines() if "(0): up" in line] == [
        "bot.py (0): up, 1, yes.",
        "bot.py (0): up, 2, no.",
    ]
    assert ", bot.py (1)." in text and "(0): nothing" not in text


@pytest.mark.slow
def test_tuples_are_equally_likely_and_each_has_an_action_of_its_own(write):
    path = draft(write, DRAFTS["tuples"])
    game, table = tacosim.new_game(path, seed=1), env(path)
    table.reset(seed=1)
    assert (
        table.observe("player_0")["action_mask"].sum()
        == len(game.moves())
        == 2 * len(set(game.view().seats[0].hand)) + 1
    )
    game.apply(None)
    game.apply(("down", 1, False))
    assert [(each.seat, each.word) for each in game.view().answers] == [(2, ""), (2, "down")]
    chosen = tacosim.events(path, "random", seed=1, game_ids=range(500)).action.value_counts()
    assert 1.7 < chosen["choose 'up'"] / chosen["choose 'down'"] < 2.3


@pytest.mark.slow
def test_a_built_question_is_shown_whole_only_to_the_seat_that_is_asked():
    whole, seen = (
        tacosim.replay(GAMES_FOLDER / "intrigue.py", "random", players=4, seed=7, seat=seat).text for seat in (None, 0)
    )
    asked = [line for line in whole.splitlines() if line.startswith("Whom does the") and "…" not in line]
    assert asked and all((line in seen) == ("? random (0):" in line) for line in asked)
    assert code_of_game(open_game(GAMES_FOLDER / "intrigue.py")).entry


@pytest.mark.parametrize(("name", "finding"), [("blind", "for a blind pick"), ("unshuffled", "was never shuffled")])
@pytest.mark.slow
def test_check_names_a_newcomers_mistake(name, finding):
    assert finding in tacosim.check(GAMES_FOLDER / f"{name}.py", games=5).table.fault[0]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("PLAYERS = range(2, 10**12)", "from 1 to 8"),
        ("SCORING = 'most'", "SCORING cannot"),
        ("TEAMS = 2", "TEAMS cannot"),
    ],
)
def test_an_impossible_declaration_is_refused(write, line, cause):
    with pytest.raises(tacosim.ScriptError, match=cause):
        tacosim.run(write("mine.py", f"{HEAD}{line}\n"))
