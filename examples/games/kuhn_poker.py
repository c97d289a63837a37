"""Kuhn poker. Both ante a chip and get one of three cards. Pass, or bet one chip.

Facing a bet, pass to fold or bet to call. The higher card takes the pot at a showdown.
These are the rules of OpenSpiel's kuhn_poker.
"""

from tacosim.kit import Number, Pile, ask, move, show, win

PLAYERS = 2
SCORING = "stakes"
RANK = {"jack": 0, "queen": 1, "king": 2}


class Table:
    deck = Pile(list(RANK), seen_by="nobody")


class Seat:
    hand = Pile(seen_by="owner")
    stake = Number(1, 2)
    score = Number(-2, 2)


def setup(table):
    for seat in table.seats:
        move(table.deck, seat.hand)


def pay(table, winner):
    winner.score, winner.next.score = winner.next.stake, -winner.next.stake
    win(table, winner)


def turn(table, seat):
    if ask(seat, ["pass", "bet"], "Do you put in a chip?") == "bet":
        seat.stake = 2
    if seat.stake < seat.next.stake:
        pay(table, seat.next)
    if table.turns > 1 and seat.stake == seat.next.stake:
        for each in table.seats:
            show(each.hand, table)
        pay(table, max(table.seats, key=lambda each: RANK[each.hand[0]]))
