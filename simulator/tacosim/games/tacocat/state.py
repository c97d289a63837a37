"""The records of a game and of a player's view of it."""

from tacosim.engine.records import record, state_record, view_record
from tacosim.games.tacocat.cards import KINDS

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
    first_shown=("i2", 2),  # at that round's showdown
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
