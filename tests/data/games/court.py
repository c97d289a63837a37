"""Rounds of a game of elimination, with peeks, blocks out of turn, stolen cards and a secret bid for the first turn."""

from tacosim.kit import Number, Pile, Word, ask, move, roll, show, shuffle, win

PLAYERS = range(2, 9)
SETTINGS = {"rounds": Number(1, 5, start=2), "blocks": True, "ending": Word(["high", "low"])}
VARIANTS = {"short": {"rounds": 1}, "low": {"ending": "low"}}
POWER = {"spy": 1, "thief": 2, "shield": 3, "duel": 4, "crown": 9}


class Table:
    deck = Pile({"spy": 8, "thief": 6, "shield": 5, "duel": 6, "crown": 1}, seen_by="nobody")
    played = Pile()
    round = Number(0, 5)


class Seat:
    hand = Pile(seen_by="owner")
    tokens = Pile(["low", "mid", "top"], seen_by="owner")
    bid = Pile(seen_by="owner")
    luck = Number(1, 6, seen_by="owner")


def deal(table):
    for seat in table.seats:
        seat.out = False
        while seat.hand:
            move(seat.hand, table.deck)
    while table.played:
        move(table.played, table.deck)
    shuffle(table.deck)
    for seat in table.seats:
        seat.luck = roll(seat, 6)
        move(table.deck, seat.hand)
        move(table.deck, seat.hand)


def setup(table):
    deal(table)


def strength(table, seat):
    power = sum(POWER[card] for card in seat.hand) * 10 + seat.luck
    return power if table.rules.ending == "high" else -power


def end_round(table):
    max([seat for seat in table.seats if not seat.out], key=lambda seat: strength(table, seat)).score += 1
    table.round += 1
    if table.round == table.rules.rounds:
        best = max(seat.score for seat in table.seats)
        win(table, [seat for seat in table.seats if seat.score == best])
    deal(table)
    bids = [ask(seat, seat.tokens, "What do you bid?", secret=True) for seat in table.seats]
    first = table.seats[0]
    for seat, bid in zip(table.seats, bids):
        move(seat.tokens, seat.bid, bid)
        show(seat.bid, table)
        move(seat.bid, seat.tokens)
        if bid == "top":
            first = seat
    return first


def turn(table, seat):
    move(table.deck, seat.hand)
    card = move(seat.hand, table.played, ask(seat, seat.hand))
    rivals = [other for other in table.seats if other is not seat and not other.out]
    if card in ("spy", "thief", "duel"):
        victim = ask(seat, rivals, "Against whom?")
        can_block = table.rules.blocks and "shield" in victim.hand
        if ask(victim, [False, True] if can_block else [False], "Do you block?"):
            move(victim.hand, table.played, "shield")
        elif card == "spy":
            show(victim.hand, seat)
            show(table.deck, seat, top=ask(seat, range(1, 3), "How deep do you look?"))
        elif card == "thief" and victim.hand:
            shuffle(victim.hand)
            move(victim.hand, seat.hand)
            move(seat.hand, table.deck, ask(seat, seat.hand, "What do you bury?", secret=True), bottom=True)
        elif card == "duel":
            min(seat, victim, key=lambda each: strength(table, each)).out = True
    if not table.deck or sum(not each.out for each in table.seats) == 1:
        return end_round(table)
    return None
