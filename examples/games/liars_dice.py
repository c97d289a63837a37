"""Liar's Dice, for two. Each rolls in secret. Then they take turns to bid on how many dice show a face.

A bid must name more dice than the last, or as many and a higher face. Sixes count as any face. Whoever calls a bid a
lie wins if it is one, and otherwise loses. These are the rules of OpenSpiel's liars_dice.
"""

from tacosim.kit import Number, Word, ask, roll, win

MOST_DICE, WILD = 5, 6
PLAYERS = 2
SETTINGS = {"dice": Number(1, MOST_DICE, start=1)}

BIDS = [f"{count} x {face}" for count in range(1, 2 * MOST_DICE + 1) for face in range(1, 7)]
RANK = {bid: rank for rank, bid in enumerate(["", *BIDS])}


class Table:
    bid = Word(["", *BIDS])


class Seat:
    dice = Number(1, 6, count=MOST_DICE, seen_by="owner")  # only the first few are in play


def setup(table):
    for seat in table.seats:
        for die in range(table.rules.dice):
            seat.dice[die] = roll(seat, 6)


def is_true(table, bid):
    count, face = divmod(RANK[bid] - 1, 6)
    showing = sum(seat.dice[die] in (face + 1, WILD) for seat in table.seats for die in range(table.rules.dice))
    return showing > count


def turn(table, seat):
    options = [BIDS[rank] for rank in range(RANK[table.bid], 12 * table.rules.dice)]
    if table.bid:
        options.append("liar")
    choice = ask(seat, options, "What do you bid?")
    if choice == "liar":
        win(table, seat.next if is_true(table, table.bid) else seat)
    table.bid = choice
