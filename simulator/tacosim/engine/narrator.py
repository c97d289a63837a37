"""How a game shows itself to people: in sentences, and as cards on a table."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from tacosim.engine.records import NO_CARD, UNKNOWN, Move, State, View

# The families of cards. Each has a colour of its own.
GOOD, BAD, BOOST, ACTION, DEFENCE, PLAIN = FAMILIES = ("good", "bad", "boost", "action", "defence", "plain")


class Happening(NamedTuple):
    """An entry of a game's story. `card` is UNKNOWN where the reader did not see it."""

    action: int
    seat: int
    card: int
    target: int
    gauge: int
    turn: int
    scores: tuple[int, ...]


class Face(NamedTuple):
    """What is drawn on a card."""

    title: str
    text: str
    mark: str  # a character or three, drawn large
    family: str


class Zone(NamedTuple):
    """Cards that lie together. Those that the reader cannot see are UNKNOWN."""

    name: str
    cards: Sequence[int]
    is_stack: bool = False  # only its size and its last card, the top one, matter
    is_hand: bool = False


class Place(NamedTuple):
    """A seat, or the middle of the table."""

    name: str
    facts: Sequence[tuple[str, str]]  # ("score", "7")
    zones: Sequence[Zone]
    track: Sequence[str] = ()  # the spaces of a board
    pawn: int = 0


class Interruption(NamedTuple):
    """A question out of turn, which a person may want to be spared."""

    kind: str  # it follows "Don't ask me to": "block a Trash Panda"
    silence: int  # the index of the move that lets the play go on


class Reason(NamedTuple):
    """Something that can happen in a playout, and explain advice. {seat} stands for the opponent in `seat`."""

    text: str  # it follows "a playout in which": "you play the last card"
    seat: int = 0
    is_vague: bool = False  # it says little more than who wins
    lesson: str = ""  # what to tell someone who would have spent the card `kept`
    kept: int = NO_CARD


@dataclass(frozen=True)
class Narrator:
    """Plain words. `names` are in seat order for happenings, and count from the decider otherwise."""

    actions: Mapping[int, str]  # as `events` spells them: {PLAY: "play"}
    gauge: str  # the name of the number that each happening carries: "pile_size"
    narrate: Callable[[Sequence[Happening], Sequence[str]], list[str]]  # "Ana draws Food +2."
    describe_move: Callable[[Any, Sequence[str]], str]  # "serve Food +2 to Ana"
    describe_table: Callable[[View, Sequence[str], State | None], list[str]]  # a state reveals all
    describe_question: Callable[[View, Sequence[str]], str]  # "What do you play?"
    opens_scene: Callable[[State], bool]  # whether a replay shows the table before this decision
    faces: Mapping[int, Face]
    places: Callable[[View, Sequence[str], State | None], list[Place]]  # each seat, and then the middle
    card_of: Callable[[Move], tuple[int, bool]]  # the card that a move names, or NO_CARD, and whether it spends it
    interruption: Callable[[View, Sequence[Move]], Interruption | None] = lambda view, moves: None
    new_cards: Sequence[str] = ()  # what each card that house rules add does: "Guacamole: It scores +5 in a meal."
    plots_gauge: str = ""  # an axis label, where the gauge tells the story better than the scores


def spread_out(counts: Sequence[int], in_all: int = 0) -> list[int]:
    """The cards behind a count of each kind, with as many unknown ones as make up `in_all`."""
    known = [card for card, copies in enumerate(counts) for _ in range(copies)]
    return known + [UNKNOWN] * (in_all - len(known))
