"""What a game must provide. Nothing outside `games/` and `strategies/` knows more of one than this."""

import functools
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np

from tacosim.engine.encoding import Encoding
from tacosim.engine.records import UNKNOWN, Move, Record, State, View
from tacosim.engine.sheets import Filled, Group, Prompt
from tacosim.engine.tips import Vocabulary
from tacosim.houserules.resolve import StoredSettings, resolve_rules
from tacosim.houserules.settings import Rulebook, Rules, find_card
from tacosim.jit.build import routine

# How a game shows itself to people: in sentences, and as cards on a table.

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
    question: str = ""  # that it answers, where the game's code built one for this decision


class Face(NamedTuple):
    """What is drawn on a card."""

    title: str
    text: str
    mark: str  # a character or three, drawn large
    family: str
    short: str = ""  # for lists of cards, if the title is too long for them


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


@dataclass(frozen=True)
class Narrator:
    """Plain words. `names` are in seat order for happenings, and count from the decider otherwise."""

    actions: Mapping[int, str]  # as `events` spells them: {PLAY: "play"}
    gauge: str  # the name of the number that each happening carries: "pile_size"
    narrate: Callable[[Sequence[Happening], Sequence[str]], list[str]]  # "Ana draws Food +2."
    describe_move: Callable[[Any, Sequence[str]], str]  # "serve Food +2 to Ana"
    describe_question: Callable[[View, Sequence[str]], str]  # "What do you play?"
    opens_scene: Callable[[State, bool], bool]  # (state, is_new_turn): whether a replay now shows the table
    faces: Mapping[int, Face]
    places: Callable[[View, Sequence[str], State | None], list[Place]]  # the seats, then the middle. A state shows all
    card_of: Callable[[Move], tuple[int, bool]]  # the card that a move names, or NO_CARD, and whether it spends it
    # (view, move, names): a sentence on what a move plainly does, for the coach: "It puts you 4 ahead."
    deed: Callable[[View, Move, Sequence[str]], str] | None = None
    interruption: Callable[[View, Sequence[Move]], Interruption | None] = lambda view, moves: None
    new_cards: Sequence[str] = ()  # what each card that house rules add does: "Guacamole: It scores +5 in a meal."
    plots_gauge: str = ""  # an axis label, where the gauge tells the story better than the scores


def spread_out(counts: Sequence[int], in_all: int = 0) -> list[int]:
    """The cards behind a count of each kind, with as many unknown ones as make up `in_all`."""
    known = [card for card, copies in enumerate(counts) for _ in range(copies)]
    return known + [UNKNOWN] * (in_all - len(known))


@routine
def no_hands(state: State, seat: int, card: int) -> int:
    if state.players:  # which always holds; numba needs a path that returns
        raise ValueError("this game does not tell the hands of a sampled world")
    return 0


@dataclass(frozen=True)
class Engine:
    """A resumable state machine. Every function is a routine."""

    name: str  # of its compiled code, and of its folder of strategies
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
    # (view, notes, state, key): builds a game that agrees with both, with their player deciding in seat 0. If it finds
    # none, nobody decides.
    sample_world: Callable[[View, Record, State, int], None]
    # (state, figures, seat_figures): writes a finished game's `Game.figures` and `Game.seat_figures`.
    write_figures: Callable[[State, Any, Any], None]
    # (state, seat, card): the copies in that hand.
    cards_held: Callable[[State, int, int], int] = no_hands
    # (state, three integers): the rules of new cards. They are compiled apart, and only if there are some. The rest
    # calls them at `state.rare_rules`.
    rare_rules: Callable[[State, int, int, int], int] | None = None
    # The same for rules that only `sample_world` reaches, at `state.world_rules`.
    world_rules: Callable[[State, int, int, int], int] | None = None
    # True if going on from a decision costs much. The engine may then get the choice without stopping, by calling
    # `state.consult`. A negative answer is a status, negated: the engine puts that in `state.stop`, and stops as usual.
    consults: bool = False
    # Fields of the view that `observe` leaves out for scripts that never read them, by their bits in `view._unread`.
    view_parts: Sequence[str] = ()
    history_parts: int = 0  # those of them that grow with the game, and that a picture of the table does not need


class Breakdown(NamedTuple):
    """A share of something that happens within games, as a ratio of two figures."""

    place: str
    what: str
    hits: str
    chances: str


# The figure of a game with a star card: the points of the meal that a held card was made to go into.
SERVED_ON, NOT_SERVED = "served on", -(2**31)


@dataclass(frozen=True)
class StarCard:
    """The card that `value` studies by default, and in more depth than the others."""

    key: str
    fates: Mapping[str, str]  # a seat figure, and what it says befell the card
    stackings: Mapping[str, Rules]  # rival readings of the card's rule
    first_pile: Callable[[Rules, int], int]  # its size after the deal to so many players
    # (a game's seat figures by name, its rules, one of the stackings): the scores of the same meals.
    scored_again: Callable[[Callable[[str], np.ndarray], Rules, Rules], np.ndarray]


@dataclass(frozen=True)
class TableFormat:
    """A table as one of its players describes it, for `advise`. That player is seat 0."""

    parts: Sequence[str]  # the keys that are not rules
    names: Callable[[Mapping[str, Any]], list[str]]  # of the players, from the description
    arrange: Callable[[State, Rules, Mapping[str, Any]], None]  # makes a state in which seat 0 knows just that
    example: str  # to fill in
    sheet: Callable[[Rules, Sequence[str], Filled], list[Group]]  # the same as a form, for the players of these names
    prompt: Callable[[Rules, Sequence[str], Filled], Prompt]  # what can happen next at that table
    record: Callable[[Rules, Sequence[str], Filled, Sequence[str]], None]  # changes the form by the words of an event


@dataclass(frozen=True, eq=False)
class Dialect:
    """How users' scripts see a game whose views and moves mean nothing without its own names."""

    key: str  # it differs whenever compiled code or a network would
    words: Sequence[str]  # every text of the game, by its number
    adapt: Callable[[Callable[..., Any], str], Callable[..., Any]]  # (a script's function, its form): one for records
    view: Callable[[View], Any]
    move: Callable[[View, Any], Any]


WINNING_SEATS = "winning seats"  # the figure of a user's game, with a bit for each seat that its code named
HIGHEST, LOWEST, STAKES = SCORINGS = ("highest", "lowest", "stakes")
UNRANKED, UNSCORED = "unranked", "unscored"  # scores that do not tell who wins, and none


@dataclass(frozen=True)
class Aim:
    """What it takes to win at one table. A user's game declares it, or else its random games show it."""

    scoring: str = HIGHEST
    teams: int = 0  # beside any that the rules set; 1 if all win or lose together
    has_draws: bool = False
    centre: float = 0.0  # with stakes, a side's mean score in those games
    unit: float = 1.0  # and the points that weigh as a whole win does: twice that score's standard deviation
    seen: str = ""  # a sentence on what was not declared

    @property
    def has_stakes(self) -> bool:
        return self.scoring == STAKES


class Correction(NamedTuple):
    """A mended fault. Games that were stored before it go on only if every one of them still plays the same."""

    fault: str
    may_change: Callable[[Rules, bool], bool]  # the games under these rules, with or without playouts
    reworded: Callable[[Rules], Rules] = lambda rules: rules  # to mean today what they meant then


@dataclass(frozen=True, eq=False, kw_only=True)
class Game(Rulebook):
    """House rules can add cards, so whatever lists cards is a function of the rules."""

    engine: Engine
    encoding: Encoding
    narrator: Callable[[Rules], Narrator]
    pack_rules: Callable[[Rules, State], None]  # writes the rules into a state, for the engine to read
    vocabulary: Callable[[Rules, int], Vocabulary]  # of tips, at a table of so many

    # All the rest is optional. First, its cards.
    cards: Callable[[Rules], Mapping[str, int]] = lambda rules: {}  # each one's number, by its key: {"food1": 0}
    card_titles: Callable[[Rules], Mapping[str, str]] = lambda rules: {}  # for people: {"food1": "Food +1"}
    dealt_copies: Callable[[Rules], Mapping[str, int]] = lambda rules: {}  # of each that can be in an opening hand
    plain_card: str = ""  # the key of a card with nothing special about it, to measure the others by
    star: StarCard | None = None  # the card that `value` studies by default
    counts_draws: bool = False  # its engine calls `count_draw`
    shows_last_cards: bool = False  # a card that is held to the end of a round has then had its use

    # Its own figures.
    figures: Sequence[str] = ()  # a game's columns, in the order that `write_figures` writes them: ("tied",)
    seat_figures: Callable[[Rules], Sequence[str]] = lambda rules: ()  # "food1" gives food1_0, food1_1...
    plain_figures: Callable[[Rules], Sequence[str]] = lambda rules: ()  # those that every run keeps; studies keep all
    metrics: Mapping[str, str] = field(default_factory=dict)  # figures that measure a game: {"tied": "Ties"}
    switches: Sequence[str] = ()  # figures that are true or false
    association: str = ""  # what the seat figure `associated` means, as in "a seat that ..."
    stages: Mapping[str, str] = field(default_factory=dict)  # a part of a game, and its winner's figure
    breakdown_title: str = ""  # of the table in which `run` shows the next
    breakdowns: Callable[[Rules], Sequence[Breakdown]] = lambda rules: ()  # shares of things within games
    has_secrets: bool = True  # one player can know what another does not, so good play may have to be mixed
    scoring: str | None = HIGHEST  # as declared
    teams: int | None = 0
    can_be_lost_by_all: bool = False  # a game without a winner has then ended properly

    # Its strategies. Every game has `random`, `casual` and `master`.
    roster: Sequence[str] = ()  # the scripts that a tournament ranks by default
    script_view: Callable[[Rules], np.dtype] | None = None  # `engine.view`, with its arrays as long as scripts see them
    dialect: Dialect | None = None

    # Single games.
    set_position: Callable[[State, Rules, Mapping[str, Any]], None] | None = None  # replaces a deal by a user's own
    table_format: TableFormat | None = None

    about: str = ""  # how it is played
    caveat: Callable[[Rules], str] = lambda rules: ""  # a note to go under every result by these rules
    corrections: Sequence[Correction] = ()  # oldest first
    definition: Mapping[str, Any] | None = None  # for a user's game, all that it is made from

    @property
    def typed(self) -> str:
        """How a command line names it."""
        return self.definition["source"]["path"] if self.definition else self.name

    @property
    def identity(self) -> Any:
        """A user's game is known by its text, wherever that lies."""
        return [self.definition["source"][part] for part in ("files", "data")] if self.definition else self.name

    def view_for(self, rules: Rules) -> np.dtype:
        """The type of the view that a user's script is shown."""
        return self.script_view(rules) if self.script_view else self.engine.view

    @property
    def version(self) -> int:
        """The version of the game's behaviour. Stored plans record it."""
        return 1 + len(self.corrections)

    def stored_rules(self, settings: Rules, version: int) -> Rules:
        """Rules that were stored at some version. Their cards keep their order, on which the deal depends."""
        for correction in self.corrections[version - 1 :]:
            settings = correction.reworded(settings)
        return resolve_rules(self, StoredSettings(settings))

    def find_card(self, rules: Rules, name: object, where: str = "") -> str:
        """A card's key, from its key or its title as people type them."""
        printed = self.card_titles({setting.key: setting.default for setting in self.settings})
        titles = self.card_titles(rules)
        names = {key: (title, key, printed.get(key, title)) for key, title in titles.items()}
        return find_card(name, names, where, hint=1)


Made = TypeVar("Made")


def once_for_each_engine(make: Callable[[Game], Made]) -> Callable[[Game], Made]:
    """Games that share an engine share its compiled code."""
    made: dict[Engine, Made] = {}

    @functools.wraps(make)
    def find(game: Game) -> Made:
        if game.engine not in made:
            made[game.engine] = make(game)
        return made[game.engine]

    return find
