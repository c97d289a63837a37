"""A real table of Tacocat Spelled Backwards as a form, and the events that keep it up to date."""

from collections.abc import Sequence

from tacosim.engine.sheets import (
    NO_OR_YES,
    OPEN,
    WHO,
    Cards,
    Choice,
    Count,
    Entry,
    Event,
    Filled,
    Group,
    Prompt,
    Several,
)
from tacosim.games.tacocat.state import CARDS, RANK12
from tacosim.houserules.settings import Rules

KINDS = list(CARDS)
DECISION = Choice(
    "decision",
    "Now",
    {"attack": "I attack", "answer": "I answer an attack", "duel": "We duel", "exchange": "I exchange"},
)
ONLY_WITH: dict[str, list[Entry]] = {
    "answer": [Cards("attack", "Cards to answer", KINDS), Choice("breached", "I have sacrificed to it", NO_OR_YES)],
    "exchange": [Cards("set_aside", "Already set aside", KINDS)],
}


def groups(rules: Rules, names: Sequence[str], filled: Filled) -> list[Group]:
    spaces = range(len(rules["board"]))
    pawn = Count("pawn", "Spaces between the pawn and my goal", len(spaces) // 2, len(spaces) - 1)
    covered = Several("covered", "Covered spaces, counted so", {space: str(space) for space in spaces})
    seat = Count("seat", "My end of a lopsided board: 0 or 1", 0, 1)
    board = rules["board"][::-1] if filled[seat] else rules["board"]
    opponent = [
        Count("opponents.0.exchanged", "Cards exchanged", 0, RANK12),
        Count("opponents.0.sacrificed", "Last sacrifice of the round, or 1", 1, RANK12, lowest=1),
    ]
    middle: list[Entry] = [Cards("discards", "Face up in this round", KINDS), pawn, covered]
    return [
        Group("Me", [Cards("hand", "Hand", KINDS)]),
        Group(names[1], opponent, seat=1),
        Group("Table", middle, [seat], f"this space deals {board[filled[pawn]]}"),
        Group("The decision", [DECISION, *ONLY_WITH.get(filled[DECISION], [])]),
    ]


# What happens at the table.

ROUND_PARTS = ("hand", "discards", "attack", "breached", "set_aside", "opponents.0.exchanged", "opponents.0.sacrificed")
VERBS = {
    "duel": "Duelled with it",
    "attack": "Attacked with it",
    "defend": "Defended with it",
    "sacrifice": "Gave it up",
}


def prompt(rules: Rules, names: Sequence[str], filled: Filled) -> Prompt:
    who = filled.number(WHO) % 2
    verbs = {"exchange": "Exchanged it"} | VERBS
    cards = [card for card in KINDS if who or card in filled.cards("hand")]
    events = [Event(card, label, [verb, who, card]) for card in cards for verb, label in verbs.items()]
    winners = (("I won", 0), (f"{names[1]} won", 1), ("a tie", 2))
    events += [Event("", f"New round: {label}", ["new round", winner, ""]) for label, winner in winners]
    return Prompt(f"What did {names[1] if who else 'you'} play?", [*events, Event("", "New game", ["new game", 2, ""])])


def _move_pawn(rules: Rules, filled: Filled, winner: int) -> None:
    spaces, step = len(rules["board"]), 2 * winner - 1
    pawn = filled.number("pawn", spaces // 2)
    filled.cards("covered").extend([str(pawn)] * rules["tiles"])
    pawn += step
    while str(pawn) in filled.cards("covered"):
        pawn += step
    filled.set("pawn", pawn)
    if pawn not in range(spaces):  # the game is over, and the next begins
        filled.forget(["pawn", "covered"])


def _answer(filled: Filled, verb: str) -> None:
    """I have answered the highest card of the attack."""
    attack = sorted((card for card in filled.cards("attack") if card in KINDS), key=KINDS.index)
    if attack:
        filled.move(attack[-1], "attack", "discards")
    is_breached = verb == "sacrifice" or filled.text("breached") == "True"
    filled.set("breached", is_breached and len(attack) > 1)
    if len(attack) <= 1:
        filled.set(DECISION.key, "answer" if is_breached else "attack")
        filled.set(WHO, int(is_breached))


def record(rules: Rules, names: Sequence[str], filled: Filled, words: Sequence[str]) -> None:
    """The words are a verb, a seat and a card."""
    verb, who, card = words[0], int(words[1]), words[2]
    if not card:
        filled.forget([*ROUND_PARTS, WHO, *["pawn", "covered"] * (verb == "new game")])
        if who < 2:
            _move_pawn(rules, filled, who)
        filled.set(DECISION.key, "exchange" if rules["exchange"] else "duel")
        return filled.set(OPEN, "hand")
    filled.move(card, "" if who else "hand", "attack" if who and verb == "attack" else "discards")
    filled.set(OPEN, *["hand"] * (verb == "exchange" and not who))
    if verb == "exchange":
        filled.set("opponents.0.exchanged", filled.number("opponents.0.exchanged") + who)
        filled.set(DECISION.key, "exchange" if who else "duel")
    elif who:
        filled.set(DECISION.key, "answer" if verb == "attack" else "attack")
        filled.set(WHO, 0)
        if verb == "sacrifice":
            filled.set("opponents.0.sacrificed", CARDS[card])
    elif verb in ("defend", "sacrifice"):
        _answer(filled, verb)
    else:
        filled.set(WHO, 1)
    return None
