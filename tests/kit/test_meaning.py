"""A game's file means what Python means, and its mistakes name their lines."""

import re
import shlex
import textwrap

import pytest
from numba.core.runtime import _nrt_python, rtsys

import tacosim
from support import COURT, CRAZY_EIGHTS, HOLD_AT_20, PIG, shell
from tacosim.games import code_of_game, open_game

HEAD = """\
from tacosim.kit import Number, Pile, Word, ask, move, roll, show, shuffle, win
PLAYERS = 2
class Table:
    pot = Number(0, 5)
    deck = Pile({"a": 3, "b": 3}, seen_by="nobody")
class Seat:
    hand = Pile(seen_by="owner")
def turn(table, seat):
"""
FIRST_LINE = 9


def game_with(write, body, tail=""):
    return write("mine.py", HEAD + textwrap.indent(body, "    ") + "\n" + tail)


@pytest.mark.parametrize(
    ("body", "line", "cause"),
    [
        ("table.pot += ask(seat, [1, 2])", 0, "pot has left its range of 0 to 5"),
        ("ask(seat, [1, 2])\nask(seat, seat.hand)", 1, "no options"),
        ("ask(seat, [1, 2])\nmove(table.deck, seat.hand)", 1, "pile is empty"),
        ("table.pot = 1 // ask(seat, [0, 1])", 0, "ZeroDivisionError"),
        ("ask(seat, [1, 2])", -1, "not ended after 5,000 turns"),
        ("while table.pot < 9: table.pot = 1", 0, "does not end"),
        ("while True: ask(seat, [1, 2])", 0, "not ended after 1,000"),
        pytest.param("table.pot = 3 / 2", 0, "whole numbers", marks=pytest.mark.slow),
        pytest.param("table.pott = 3", 0, "pott", marks=pytest.mark.slow),
        pytest.param("ask(seat, [1, 999])", 0, "from -20 to 200", marks=pytest.mark.slow),
        pytest.param("win(seat)", 0, "table first", marks=pytest.mark.slow),
    ],
)
def test_a_fault_names_its_line_and_a_command_that_replays_it(cli, write, body, line, cause):
    status, _, messages = cli("run", game_with(write, body), "random", "--games", 50, "--seed", 1)
    assert status == 2 and f"mine.py, line {FIRST_LINE + line} failed in game" in messages and cause in messages
    status, _, again = cli(*shlex.split(messages.partition("To see it happen: ")[2])[1:])
    assert status == 2 and f"line {FIRST_LINE + line}" in again and cause in again


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("PLAYERS = 2", "PLAYERS = 9", 2, "from 1 to 8"),
        ("Number(0, 5)", "Number(5, 0)", 4, "low and a high end"),
        ("Number(0, 5)", "5", 4, "must be a Number, a Word or a Pile"),
        ("pot =", "turns =", 4, "name of tacosim's own"),
        ('seen_by="owner"', 'seen_by="me"', 7, "seen_by cannot be"),
        ("(table, seat):", "(table):", 8, "def turn(table, seat)"),
        ("win(table, seat)", "import random; random.random()", 8, "Use roll and shuffle"),
        ("PLAYERS = 2", "PLAYERS = 2; VARIANTS = {'x': {'goal': 1}}", 2, "Unknown setting"),
    ],
)
def test_a_mistaken_declaration_is_refused_at_once(cli, write, old, new, line, cause):
    write("mine.py", (HEAD + "    win(table, seat)\n").replace(old, new))
    status, _, messages = cli("run", "mine.py")
    assert status == 2 and f"line {line}" in messages and cause in messages and "Compiling" not in messages


def test_a_game_that_changes_a_global_is_refused(write):
    game = game_with(write, "LOG.append(ask(seat, [1, 2]))\nwin(table, seat)", "LOG = []")
    with pytest.raises(tacosim.ScriptError, match="changes a global"):
        tacosim.run(game, "random", games=5)


def test_what_is_not_compiled_plays_the_same_games_with_a_warning(write):
    body = "table.pot = ask(seat, [1, 2, 3])\nif roll(table, 4) == table.pot: win(table, seat)"
    compiled = tacosim.run(game_with(write, body), "random", games=50, seed=1).games
    with pytest.warns(tacosim.TacosimWarning, match=f"line {FIRST_LINE}: .*interpreter"):
        interpreted = tacosim.run(game_with(write, "f'{seat}'.upper()\n" + body), "random", games=50, seed=1).games
    assert interpreted.equals(compiled) and compiled.turns.nunique() > 3


def test_a_difference_from_python_sends_the_game_to_the_interpreter(write):
    game = game_with(write, "table.pot = int((roll(table, 2) << 63) > 0)\nwin(table, table.seats[table.pot])")
    with pytest.warns(tacosim.TacosimWarning, match="otherwise than in Python"):
        assert set(tacosim.run(game, "random", games=20).games.winner_seat) == {1}


@pytest.mark.slow
def test_the_engine_plays_the_same_games_without_the_compiler():
    command = ("replay", COURT, "random", "--players", 4, "--seed", 5)
    assert shell(*command, env={"NUMBA_DISABLE_JIT": "1"}).stdout == shell(*command).stdout != ""


@pytest.mark.parametrize("leaves_the_turn", [False, True])
def test_a_decision_leaves_no_list_behind(monkeypatch, leaves_the_turn):
    if leaves_the_turn:
        monkeypatch.setattr("tacosim.engine.loop.consult", lambda game: None)
    tacosim.run(CRAZY_EIGHTS, "random", games=1)
    assert code_of_game(open_game(CRAZY_EIGHTS)).entry
    _nrt_python.memsys_enable_stats()
    try:
        before = rtsys.get_allocation_stats()
        tacosim.run(CRAZY_EIGHTS, "random", games=100, workers=1)
        after = rtsys.get_allocation_stats()
    finally:
        _nrt_python.memsys_disable_stats()
    assert after.alloc - before.alloc == after.free - before.free > 1000


def test_a_script_reads_the_table_in_the_games_names_compiled_or_not(write):
    script = """
        WORTH = {"spy": 1, "thief": 2, "shield": 0, "duel": 4, "crown": -9}
        def rate(view, move):
            me = view.seats[0]
            if view.question == "Against whom?":
                return view.seats[move.number].hand.count("?") - view.seats[move.number].score
            if move == True or move in ("top", "nonsense"):
                return 5
            return WORTH.get(move.word, 0) + me.hand.count(move.word) + me.luck * (move == 2) + len(view.deck[-2:])
        """
    options = {"players": 3, "games": 30, "seed": 1}
    checked = tacosim.check(write("bot.py", script), game=COURT, games=5).table
    assert checked.compiled.all() and checked.fault.isna().all()
    compiled = tacosim.run(COURT, "bot.py", "random", **options).games
    write("bot.py", re.sub("me = ", "me = f'{move}' and ", script))
    with pytest.warns(tacosim.TacosimWarning, match="interpreter"):
        assert tacosim.run(COURT, "bot.py", "random", **options).games.equals(compiled)


def test_a_script_that_names_no_option_is_blamed(write):
    with pytest.raises(tacosim.ScriptError, match="bot.py failed in game 0.*not among the moves"):
        tacosim.run(PIG, write("bot.py", "def choose(view, moves):\n    return 'hodl'"), HOLD_AT_20, games=5)


@pytest.mark.parametrize(("failure", "cause"), [("raise KeyError", "KeyError"), ("return 'hodl'", "among the moves")])
def test_a_script_that_fails_within_a_turn_of_a_late_game_is_blamed(write, failure, cause):
    script = write("bot.py", f"def choose(view, moves):\n    if view.turns == 72: {failure}\n    return 'hold'")
    with pytest.raises(tacosim.ScriptError, match=rf"bot.py.* failed in game \d\d\d+ .*{cause}"):
        tacosim.run(PIG, script, "random", games=100_000, seed=1, workers=1)


@pytest.mark.parametrize("game", [PIG, CRAZY_EIGHTS, COURT], ids=["pig", "crazy_eights", "court"])
@pytest.mark.slow
def test_choices_made_within_a_turn_give_the_games_of_turns_that_run_again(game, monkeypatch):
    def played():
        rows = tacosim.sweep(game, "players=3", strategy="random", games=200, seed=1).games
        return rows, tacosim.events(game, "random", players=3, seed=1, game_ids=range(20))

    within = played()
    monkeypatch.setattr("tacosim.engine.loop.consult", lambda game: None)
    assert all(ours.equals(theirs) for ours, theirs in zip(within, played()))
