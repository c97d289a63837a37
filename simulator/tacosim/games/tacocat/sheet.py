"""The form for a real table of Tacocat Spelled Backwards."""

from collections.abc import Sequence

from tacosim.engine.sheet import NO_OR_YES, Cards, Choice, Count, Entry, Filled, Group, Several
from tacosim.games.tacocat.cards import CARDS, RANK12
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


def sheet(rules: Rules, names: Sequence[str], filled: Filled) -> list[Group]:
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
