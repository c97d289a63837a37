"""The numbers of the moves and phases, the records of a game and a view, and the figures that a game leaves."""

from typing import Any

from tacosim.engine.game import Breakdown
from tacosim.engine.loop import SEAT_FIGURE_SLOTS
from tacosim.engine.records import NO_TARGET, NOBODY, State, View, record, state_record, view_record
from tacosim.houserules.settings import Rules
from tacosim.jit.build import helper, routine

# The numbers of the moves and phases, and the helpers that scripts get.

# The ranks, and the names of what can be done with them. A card is its rank.

RANK1, RANK2, RANK3, RANK4, RANK5, RANK6, RANK7, RANK8, RANK9, RANK10, RANK11, RANK12 = range(1, 13)
KINDS = 13  # the length of an array of counts; its entry 0 stays empty
CARDS = {f"rank{rank}": rank for rank in range(RANK1, KINDS)}
TITLES = {key: f"Rank {rank}" for key, rank in CARDS.items()}

# Moves.
SET_ASIDE, STOP, DUEL, ATTACK, RUN, DEFEND, SACRIFICE = range(1, 8)
# What only a replay tells.
BEGIN, DEAL, EXCHANGE, DRAW, STAND, DUEL_WON, DUEL_TIED, SHOW, ROUND_WON, ROUND_TIED = range(8, 18)

# What is being decided.
EXCHANGING, DUELLING, ATTACKING, ANSWERING = range(4)
# What the engine does next, between decisions.
SHOWDOWN, GAME_OVER = range(4, 6)


# What most scripts want to work out from a view.


@helper
def lowest(view: View) -> int:
    """The lowest rank in my hand."""
    found = KINDS
    for rank in range(KINDS - 1, 0, -1):
        found = rank if view.hand[rank] else found
    return found


@helper
def highest(view: View) -> int:
    """The highest rank in my hand."""
    found = 0
    for rank in range(RANK1, KINDS):
        found = rank if view.hand[rank] else found
    return found


@helper
def unseen(view: View, card: int) -> int:
    """How many cards of a rank are in the pile or the opponent's hand."""
    return int(view.rules.deck[card] - view.hand[card] - view.set_aside[card] - view.discards[card])


# The records of a game and of a view, and the figures that a game leaves.

# The records of a game and of a player's view of it.

MAX_SPACES = 15
MAX_ROUNDS = 1000

# What is counted for each space.
ROUNDS, ARROW_WINS, DUELS, DUEL_WINS = range(4)

RULES = record(deck=("i2", KINDS), spaces="i2", exchange="?", jumbo_attacks="?", must_defend="?", tiles="?")

# As one player sees it: that player is seat 0, with the goal before space 0.
BOARD = record(hand_size=("i1", MAX_SPACES), arrow=("i1", MAX_SPACES), covered=("i1", MAX_SPACES))

SEAT = record(
    hand=("i2", KINDS),
    set_aside=("i2", KINDS),
    hand_size="i2",
    set_aside_count="i2",
    exchanged="i2",
    duel_card="i2",
    # What the opponent can infer about this hand.
    floor="i2",
    ceiling="i2",
    has_chosen="?",
)

STATE = state_record(
    RULES,
    phase="i8",
    rounds="i8",
    pawn="i8",
    arrow="i8",
    deal_key="i8",
    attack_card="i8",
    attack_left="i8",
    attack_step="i8",
    duel_winner="i8",
    first_round="i8",  # the number of the one that a game or a playout began with
    first_round_winner="i8",
    breached="?",
    first_ranks=("i2", 2),  # a bit for each rank that a seat takes into the first duel
    discards=("i2", KINDS),
    boards=(BOARD, 2),
    seats=(SEAT, 2),
    space_counts=("i4", (MAX_SPACES, 4)),
)

# What a player knows that the opponent has learnt of its hand.
NOTES = record(floor="i2", ceiling="i2", exchanged="i2")

VIEW = view_record(
    players="i2",
    phase="i2",
    round_number="i2",
    pawn="i2",
    arrow="i2",
    pile_size="i2",
    hand_size="i2",
    exchange_left="i2",
    opponent_hand_size="i2",
    opponent_exchanged="i2",
    opponent_floor="i2",
    opponent_ceiling="i2",
    attack_card="i2",
    attack_left="i2",
    attack_step="i2",
    breached="?",
    rounds_won=("i2", 2),
    hand=("i2", KINDS),
    set_aside=("i2", KINDS),
    discards=("i2", KINDS),
    board=BOARD,
    rules=RULES,
)


# What a finished game leaves in its row, and what can explain a playout's end.

SPACE_COUNTS = ("rounds", "arrow_wins", "duels", "duel_wins")
FIGURES = (
    "rounds",
    "first_round_winner",
    *(f"{count}_on_{space}" for space in range(MAX_SPACES) for count in SPACE_COUNTS),
)
SEAT_FIGURES = ("associated",)


@routine
def write_figures(state: State, figures: Any, seat_figures: Any) -> None:
    figures[0] = state.rounds
    figures[1] = NOBODY if state.first_round_winner == NO_TARGET else state.first_round_winner
    for space in range(state.rules.spaces):
        for count in range(4):
            figures[2 + 4 * space + count] = state.space_counts[space, count]
    for seat in range(2):
        seat_figures[seat * SEAT_FIGURE_SLOTS] = state.first_ranks[seat]


def breakdowns(rules: Rules) -> list[Breakdown]:
    found = []
    for space, hand_size in enumerate(rules["board"]):
        is_centre = space == len(rules["board"]) // 2
        place = f"space {space} (centre, {hand_size} cards)" if is_centre else f"space {space} ({hand_size} cards)"
        found.append(Breakdown(place, "duel's winner", f"duel_wins_on_{space}", f"duels_on_{space}"))
        if not is_centre:
            found.append(Breakdown(place, "arrow's player", f"arrow_wins_on_{space}", f"rounds_on_{space}"))
    return found
