"""Pig. Roll a die as often as you dare, and then hold to bank the sum. A 1 loses it. The first to the goal wins."""

from tacosim.kit import Number, ask, roll, win

PLAYERS = range(2, 7)
SETTINGS = {"goal": Number(1, 200, start=100)}


class Table:
    stake = Number(0, 205)


class Seat:
    score = Number(0, 205)


def turn(table, seat):
    table.stake = 0
    while (die := roll(table, 6)) != 1:
        table.stake += die
        if seat.score + table.stake >= table.rules.goal:
            seat.score += table.stake
            win(table, seat)
        if ask(seat, ["roll", "hold"], "Do you roll again?") == "hold":
            seat.score += table.stake
            return
