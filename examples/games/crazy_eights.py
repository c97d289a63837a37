"""Crazy Eights. Play a card of the same suit or rank as the last, or an eight, which names a new suit.

You may draw up to five cards first, and pass only when you may draw no more. The game ends when a hand is empty, or
when nobody plays any more. Cards left in a hand count against it. These are the rules of OpenSpiel's crazy_eights, but
for who starts, which is always the first seat here.
"""

from tacosim.kit import Number, Pile, Word, ask, move, shuffle, win

PLAYERS = range(2, 7)
SETTINGS = {"most_draws": Number(1, 20, start=5)}

SUITS = ["clubs", "diamonds", "hearts", "spades"]
RANKS = ["2", "3", "4", "5", "6", "7", "8", "9", "10", "jack", "queen", "king", "ace"]
SUIT = {f"{rank} of {suit}": suit for rank in RANKS for suit in SUITS}
RANK = {card: card.split()[0] for card in SUIT}
# OpenSpiel charges a number card by its place in the deck, from 2 for the 2 of clubs to 37 for the 10 of spades.
COST = {card: 50 if RANK[card] == "8" else 10 if place >= 36 else place + 2 for place, card in enumerate(SUIT)}


class Table:
    deck = Pile(list(SUIT), seen_by="nobody")
    discards = Pile()
    suit = Word(SUITS)
    passes = Number(0, 7)  # in a row, since the deck ran out


class Seat:
    hand = Pile(seen_by="owner")


def setup(table):
    for seat in table.seats:
        for _ in range(7 if table.players == 2 else 5):
            move(table.deck, seat.hand)
    while RANK[move(table.deck, table.discards)] == "8":
        move(table.discards, table.deck)
        shuffle(table.deck)
    table.suit = SUIT[table.discards[-1]]


def finish(table):
    for seat in table.seats:
        seat.score = -sum(COST[card] for card in seat.hand)
    best = max(seat.score for seat in table.seats)
    win(table, [seat for seat in table.seats if seat.score == best])


def choose_card(table, seat):
    """A card, or "pass"."""
    rank, draws = RANK[table.discards[-1]], 0
    while True:
        options = [card for card in seat.hand if SUIT[card] == table.suit or RANK[card] in (rank, "8")]
        options.append("draw" if table.deck and draws < table.rules.most_draws else "pass")
        choice = ask(seat, options, "What do you play?")
        if choice != "draw":
            return choice
        move(table.deck, seat.hand)
        draws += 1


def turn(table, seat):
    card = choose_card(table, seat)
    if card == "pass":
        table.passes = 0 if table.deck else table.passes + 1
        if table.passes > table.players:
            finish(table)
        return
    move(seat.hand, table.discards, card)
    table.passes = 0
    if not seat.hand:
        finish(table)
    table.suit = ask(seat, SUITS, "Which suit comes next?") if RANK[card] == "8" else SUIT[card]
