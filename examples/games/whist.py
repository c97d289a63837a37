"""A short Whist, for two pairs of partners who sit opposite each other. Each gets seven cards, and spades are trumps.

Follow the suit that was led if you can. The highest trump takes the trick, or else the highest card of that suit, and
its player leads next. The pair with more tricks wins.
"""

from tacosim.kit import Number, Pile, ask, move, win

PLAYERS, TEAMS, SCORING = 4, 2, "highest"
SETTINGS = {"trumps": True}

RANKS = ["8", "9", "10", "jack", "queen", "king", "ace"]
SUIT = {f"{rank} of {suit}": suit for suit in ("clubs", "diamonds", "hearts", "spades") for rank in RANKS}
RANK = {card: RANKS.index(card.split()[0]) for card in SUIT}


class Table:
    deck = Pile(list(SUIT), seen_by="nobody")
    trick = Pile()
    gone = Pile()


class Seat:
    hand = Pile(seen_by="owner")
    score = Number(0, 7)


def setup(table):
    while table.deck:
        move(table.deck, table.seats[len(table.deck) % 4].hand)


def strength(table, card):
    return table.rules.trumps and SUIT[card] == "spades", SUIT[card] == SUIT[table.trick[0]], RANK[card]


def turn(table, seat):
    following = [card for card in seat.hand if table.trick and SUIT[card] == SUIT[table.trick[0]]]
    move(seat.hand, table.trick, ask(seat, following or list(seat.hand), "Which card do you play?"))
    if len(table.trick) < 4:
        return None
    best = max(range(4), key=lambda place: strength(table, table.trick[place]))
    taker = table.seats[(seat.number + 1 + best) % 4]
    taker.score += 1
    while table.trick:
        move(table.trick, table.gone)
    if not seat.hand:
        win(table, table.seats[0 if table.seats[0].score + table.seats[2].score > 3 else 1])
    return taker
