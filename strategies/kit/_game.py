"""Market Day. On your turn, draw a card, and then sell a fruit or keep your hand. You sell all that you hold of it.

Each fruit that you sell together is worth one more than the last. The richest player wins when the deck runs out.
"""

from tacosim.kit import Pile, ask, move, win

PLAYERS = range(2, 5)
SETTINGS = {"hand_size": 3, "hand_limit": 5}  # house rules, as in --set hand_limit=6
PRICE = {"apple": 1, "pear": 2, "mango": 4}


class Table:
    deck = Pile({"apple": 14, "pear": 10, "mango": 6}, seen_by="nobody")  # a face-down pile starts shuffled
    market = Pile()


class Seat:  # every seat also has a score
    hand = Pile(seen_by="owner")


def setup(table):
    for seat in table.seats:
        for _ in range(table.rules.hand_size):
            move(table.deck, seat.hand)


def turn(table, seat):
    move(table.deck, seat.hand)
    options = list(seat.hand)
    if len(seat.hand) <= table.rules.hand_limit:
        options.append("keep")
    fruit = ask(seat, options, "What do you sell?")
    sold = 0
    while fruit in seat.hand:
        move(seat.hand, table.market, fruit)
        seat.score += PRICE[fruit] + sold
        sold += 1
    if not table.deck:
        best = max(each.score for each in table.seats)
        win(table, [each for each in table.seats if each.score == best])
