"""What a game must provide. Nothing outside `games/` and `strategies/` knows more of one than this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tacosim.engine.records import State, View
from tacosim.houserules.rulebook import Rulebook
from tacosim.houserules.settings import Rules


@dataclass(frozen=True)
class Engine:
    """A resumable state machine. Every function is a routine, and none calls a strategy."""

    state: np.dtype
    view: np.dtype
    deal: Callable[[State, int], None]  # from a key, up to the first decision
    list_moves: Callable[[State, Any], int]  # writes the decider's move codes, and returns how many
    apply: Callable[[State, int], None]  # up to the next decision, or until `decider` is NOBODY
    observe: Callable[[State, int, View], None]
    sample_world: Callable[[View, State, int], None]  # from a decider's view and a key, with it in seat 0
    cards_held: Callable[[State, int, int], int]  # by seat and card
    write_figures: Callable[[State, Any, Any], None]  # for the game and for each seat, once it is over


class Happening(NamedTuple):
    """An entry of a game's story. `card` is UNKNOWN where the reader did not see it."""

    action: int
    seat: int
    card: int
    target: int
    gauge: int
    turn: int
    scores: tuple[int, ...]


@dataclass(frozen=True)
class Narrator:
    """Plain words. `names` are in seat order for happenings, and count from the decider otherwise."""

    actions: Mapping[int, str]
    gauge: str  # the name of the number that each happening carries
    narrate: Callable[[Sequence[Happening], Sequence[str]], list[str]]
    describe_move: Callable[[Any, Sequence[str]], str]
    describe_table: Callable[[View, Sequence[str], State | None], list[str]]  # a state reveals all
    describe_question: Callable[[View, Sequence[str]], str]
    opens_scene: Callable[[State], bool]  # whether a replay shows the table before this decision
    plots_gauge: str = ""  # an axis label, where the gauge tells the story better than the scores


class Breakdown(NamedTuple):
    """A share of something that happens within games, as a ratio of two figures."""

    place: str
    what: str
    hits: str
    chances: str


@dataclass(frozen=True)
class StarCard:
    """The card that `value` studies by default, and in more depth than the others."""

    key: str
    fates: Mapping[str, str]  # a seat figure, and what it says befell the card
    stackings: Mapping[str, Rules]  # rival readings of the card's rule
    turns: Callable[[Rules, int], int]  # how many turns a player has, roughly


class Correction(NamedTuple):
    """A mended fault that changed how games go. Games stored before it are not resumed or replayed."""

    fault: str
    only_playouts: bool  # it changed only the games of scripts that use playouts


@dataclass(frozen=True, eq=False, kw_only=True)
class Game(Rulebook):
    engine: Engine
    narrator: Narrator
    pack_rules: Callable[[Rules, State], None]
    set_position: Callable[[State, Mapping[str, Any]], None]
    cards: Mapping[str, int]  # by key
    card_titles: Mapping[int, str]
    dealt_copies: Callable[[Rules], Mapping[str, int]]  # of each card that can be in an opening hand
    figures: Sequence[str]  # in the order that `write_figures` writes them
    seat_figures: Sequence[str]
    plain_figures: Sequence[str]  # those that every run keeps; studies keep all
    metrics: Mapping[str, str]  # figures that measure a game, with their titles
    switches: Sequence[str]  # figures that are true or false
    association: str  # what the seat figure `associated` means, as in "a seat that ..."
    roster: Sequence[str]  # the built-in strategies that `compare` ranks
    star: StarCard | None = None
    stages: Mapping[str, str] = field(default_factory=dict)  # a part of a game, and its winner's figure
    breakdown_title: str = ""
    breakdowns: Callable[[Rules], Sequence[Breakdown]] = lambda rules: ()
    caveat: Callable[[Rules], str] = lambda rules: ""

    corrections: Sequence[Correction] = ()

    @property
    def version(self) -> int:
        """Of the game's behaviour."""
        return 1 + len(self.corrections)

    def card_title(self, key: str) -> str:
        return self.card_titles[self.cards[key]]
