"""What a game must provide. Nothing outside `games/` and `strategies/` knows more of one than this."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tacosim.engine.encoding import Encoding
from tacosim.engine.records import Record, State, View
from tacosim.houserules.cardnames import find_card
from tacosim.houserules.rulebook import Rulebook
from tacosim.houserules.settings import Rules


@dataclass(frozen=True)
class Engine:
    """A resumable state machine. Every function is a routine, and none calls a strategy."""

    state: np.dtype  # the whole truth of one game, from `state_record`
    view: np.dtype  # what one player knows for certain, from `view_record`
    notes: np.dtype  # what else that player remembers, such as what the others have seen; only worlds need it
    # (state, key): shuffles by the key, deals, and plays up to the first decision.
    deal: Callable[[State, int], None]
    # (state, moves): writes the code of each move open to the decider, and returns how many there are.
    list_moves: Callable[[State, Any], int]
    # (state, code): makes a listed move, and plays up to the next decision or until `decider` is NOBODY.
    apply: Callable[[State, int], None]
    # (state, seat, view): fills in that seat's view, with seats counted from it.
    observe: Callable[[State, int, View], None]
    # (state, seat, notes): the same for its notes. The state must have been recording.
    take_notes: Callable[[State, int, Record], None]
    # (view, notes, state, key): builds a game that agrees with both, with their player deciding in seat 0.
    sample_world: Callable[[View, Record, State, int], None]
    # (state, seat, card): the copies in that hand.
    cards_held: Callable[[State, int, int], int]
    # (state, figures, seat_figures): writes a finished game's `Game.figures` and `Game.seat_figures`.
    write_figures: Callable[[State, Any, Any], None]
    # (state): for a finished playout, a bit for each of `Game.reasons` that came true for seat 0.
    reasons_met: Callable[[State], int]
    # Fields of the view that `observe` leaves out for scripts that never read them, by their bits in `view._unread`.
    view_parts: Sequence[str] = ()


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

    actions: Mapping[int, str]  # as `events` spells them: {PLAY: "play"}
    gauge: str  # the name of the number that each happening carries: "pile_size"
    narrate: Callable[[Sequence[Happening], Sequence[str]], list[str]]  # "Ana draws Food +2."
    describe_move: Callable[[Any, Sequence[str]], str]  # "serve Food +2 to Ana"
    describe_table: Callable[[View, Sequence[str], State | None], list[str]]  # a state reveals all
    describe_question: Callable[[View, Sequence[str]], str]  # "What do you play?"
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


@dataclass(frozen=True)
class TableFormat:
    """A table as one of its players describes it, for `advise`. That player is seat 0."""

    parts: Sequence[str]  # the keys that are not rules
    names: Callable[[Mapping[str, Any]], list[str]]  # of the players, from the description
    arrange: Callable[[State, Rules, Mapping[str, Any]], None]  # makes a state in which seat 0 knows just that
    example: str  # to fill in


class Correction(NamedTuple):
    """A mended fault that changed how games go. Games stored before it are not resumed or replayed."""

    fault: str
    only_playouts: bool  # it changed only the games of scripts that use playouts


@dataclass(frozen=True, eq=False, kw_only=True)
class Game(Rulebook):
    """House rules can add cards, so whatever lists cards is a function of the rules."""

    engine: Engine
    encoding: Encoding  # that new networks learn
    older_encodings: Sequence[Encoding] = ()  # that saved players may still use
    narrator: Callable[[Rules], Narrator]
    pack_rules: Callable[[Rules, State], None]  # writes the rules into a state, for the engine to read
    script_view: Callable[[Rules], np.dtype]  # `engine.view`, with its arrays at the lengths that scripts see
    set_position: Callable[[State, Rules, Mapping[str, Any]], None]  # replaces a deal by a user's position
    table_format: TableFormat
    reasons: Sequence[str]  # what can explain advice, each to follow "a playout in which": "you play the last card"
    cards: Callable[[Rules], Mapping[str, int]]  # each card's number, by its key: {"food1": 0}
    card_titles: Callable[[Rules], Mapping[str, str]]  # its name for people: {"food1": "Food +1"}
    dealt_copies: Callable[[Rules], Mapping[str, int]]  # of each card that can be in an opening hand
    figures: Sequence[str]  # a game's own columns, in the order that `write_figures` writes them: ("tied",)
    seat_figures: Callable[[Rules], Sequence[str]]  # the same for each seat; "food1" gives food1_0, food1_1...
    plain_figures: Callable[[Rules], Sequence[str]]  # those of both that every run keeps; studies keep all
    metrics: Mapping[str, str]  # figures that measure a game, with their titles: {"tied": "Ties"}
    switches: Sequence[str]  # figures that are true or false
    association: str  # what the seat figure `associated` means, as in "a seat that ..."
    roster: Sequence[str]  # the built-in strategies that `compare` ranks
    plain_card: str = ""  # the key of a card with nothing special about it, to measure the others by
    star: StarCard | None = None  # the card that `value` studies by default
    stages: Mapping[str, str] = field(default_factory=dict)  # a part of a game, and its winner's figure
    breakdown_title: str = ""  # of the table in which `run` shows the next
    breakdowns: Callable[[Rules], Sequence[Breakdown]] = lambda rules: ()  # shares of things within games
    caveat: Callable[[Rules], str] = lambda rules: ""  # a note to go under every result by these rules
    has_deciding_round: bool = False  # a last step that changes who leads is then a fair contest, and no flaw
    shows_last_cards: bool = False  # a card that is held to the end of a round has then had its use
    corrections: Sequence[Correction] = ()  # oldest first

    @property
    def version(self) -> int:
        """The version of the game's behaviour. Stored plans record it."""
        return 1 + len(self.corrections)

    def encoding_numbered(self, version: int) -> Encoding | None:
        return next((each for each in (self.encoding, *self.older_encodings) if each.version == version), None)

    def find_card(self, rules: Rules, name: object, where: str = "") -> str:
        """A card's key, from its key or its title as people type them."""
        printed = self.card_titles({setting.key: setting.default for setting in self.settings})
        titles = self.card_titles(rules)
        names = {key: (title, key, printed.get(key, title)) for key, title in titles.items()}
        return find_card(name, names, where, hint=1)
