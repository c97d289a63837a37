"""No strategy can see what its seat may not: in its view, in a replay, or through playouts."""

import pytest

import tacosim
from support import LIARS_DICE
from tacosim.kit import engine as view

PEEK = """
    from tacosim.kit import Pile, ask, move, show, shuffle, win
    PLAYERS = 3
    class Table:
        deck = Pile(["a", "b", "c", "d", "e", "f"], seen_by="nobody")
    class Seat:
        hand = Pile(seen_by="owner")
    def turn(table, seat):
        one, two, three = table.seats[0], table.seats[1], table.seats[2]
        move(table.deck, two.hand, "a")
        move(table.deck, two.hand, "b")
        show(two.hand, one, "a")
        ask(one, [1, 2])
        move(two.hand, three.hand, ask(two, two.hand, secret=True))
        ask(one, [1, 2])
        show(table.deck, one, top=1)
        move(table.deck, three.hand)
        ask(one, [1, 2])
        shuffle(three.hand)
        ask(one, [1, 2])
        win(table)
    """


def hands(game, seat):
    return [list(each.hand) for each in game.view(seat).seats]


@pytest.mark.parametrize("passed", ["a", "b"])
def test_a_seat_knows_what_it_was_shown_until_it_may_have_moved_unseen(write, passed):
    game = tacosim.new_game(write("peek.py", PEEK), seed=1)
    assert hands(game, 0) == [[], ["a", "?"], []] and hands(game, 2)[2] == ["?", "?"]
    game.apply(1)
    game.apply(passed)
    assert hands(game, 0) == [[], ["?"], ["?"]] and hands(game, 2)[0] == [passed]
    game.apply(1)
    assert hands(game, 0)[2] == [hands(game, 2)[0][1], "?"]
    game.apply(1)
    assert hands(game, 0)[2] == ["?", "?"]


def test_a_replay_tells_a_seat_no_secret():
    texts = [tacosim.replay(LIARS_DICE, "random", seed=1, seat=seat).text for seat in (None, 0)]
    assert [text.count("rolls in secret") for text in texts] == [0, 1]
    assert "dice ?" in texts[1] and "dice ?" not in texts[0]


def test_playouts_do_not_know_a_secret_choice(write):
    guess = """
        from tacosim.kit import ask, win
        PLAYERS = 2
        def turn(table, seat):
            hidden = ask(seat, ["left", "right"], secret=True)
            win(table, seat.next if ask(seat.next, ["left", "right"]) == hidden else seat)
        """
    write("left.py", "def choose(view, moves):\n    return 'left'")
    searching = tacosim.run(write("guess.py", guess), "left.py", "grandmaster", fixed_seats=True, games=400, seed=1)
    game = tacosim.new_game("guess.py")
    game.apply("left")
    advice = game.advice(0.05, "random")
    assert (advice.low < 0.56).all() and (advice.high > 0.44).all()
    write("right.py", "def choose(view, moves):\n    return 'right'")
    other = tacosim.run("guess.py", "right.py", "grandmaster", fixed_seats=True, games=400, seed=1)
    assert (searching.games.winner_seat + other.games.winner_seat == 1).all()  # it guessed alike in both


def test_check_finds_options_that_give_a_secret_away(write):
    leaking = PEEK.replace("        win(table)", "        ask(one, [*two.hand, 'c'])\n        win(table)")
    (fault,) = tacosim.check(write("peek.py", leaking), games=3).table.fault
    assert "peek.py, line 20: the options depend on something that the seat cannot see" in fault
    assert tacosim.check(write("peek.py", PEEK), games=3).table.fault.isna().all()


def test_check_finds_a_view_that_shows_too_much(write, monkeypatch):
    def show_all(state, viewer, cells):
        cells[:] = state.cells

    game = write("peek.py", PEEK)
    tacosim.run(game, "random", games=1)  # which compiles the engine as it is
    monkeypatch.setattr(view, "show_cells", show_all)
    assert "is shown a secret" in tacosim.check(game, games=1).table.fault[0]
