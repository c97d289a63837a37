"""A game for one: reach 15 to 17 with as many rolls as you like."""

from tacosim.kit import ask, roll, win

PLAYERS = 1


def turn(table, seat):
    seat.score += roll(table, 6)
    if seat.score > 17:
        win(table)
    if not ask(seat, [True, False], "Another roll?"):
        win(table, seat if seat.score >= 15 else None)


def casual(view, moves):
    return view.seats[0].score < 13
