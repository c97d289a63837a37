"""The records of a game and of a player's view of it."""

from tacosim.engine.records import record, state_record, view_record
from tacosim.games.burrito.cards import KINDS
from tacosim.limits import CARDS, SEATS

MAX_MULTIPLIERS = 16
EVENT_WINDOW = 32

RULES = record(
    deck=("i2", KINDS),
    points=("i2", KINDS),
    multipliers=("i2", MAX_MULTIPLIERS + 1),
    hand_size="i2",
    panda_retakes="i1",
    meals="i1",
    food_blockable="?",
    meal_cards_blockable="?",
    last_card_blockable="?",
    inspector_targeted="?",
    crow_swaps="?",
    envy_swaps_hands="?",
    fight_winner_plays_next="?",
    empty_hand_ends_at_once="?",
    show_hand_sizes="?",
)

# In the state this is the truth. In a view, it holds only what the viewer is sure of.
SEAT = record(
    meal=("i2", KINDS),
    meal_size="i2",
    points="i4",
    score="i4",
    head_start="i2",
    panda_retakes="i2",
    hidden="i2",
    hidden_by=("i2", SEATS),
    hand_size="i2",
    multiplier="i2",
    _padding="i2",  # so that all before the hand is copied as one 64-byte block
    hand=("i2", KINDS),
)
BYTES_BEFORE_HAND = SEAT.fields["hand"][1]  # type: ignore[index]

FACE_DOWN = record(card="i2", played_by="i2", seen="i2")
EVENT = record(action="i1", card="i1", seat="i1", target="i1")

STATE = state_record(
    RULES,
    phase="i8",
    current="i8",
    next_seat="i8",
    pending_card="i8",
    pending_target="i8",
    blocks="i8",
    last_to_play="i8",
    played_out="i8",  # a bit for each seat that has played a last card
    blockers="i8",  # a bit for each seat that holds a No Bueno
    receiver="i8",
    flip_count="i8",
    trash_size="i8",
    event_count="i8",
    turns_to_wait="i8",
    tied="?",
    lifted=FACE_DOWN,
    held=("i8", SEATS),  # a bit for each kind in a hand
    trash=("i2", KINDS),
    flipped=("i2", KINDS),
    head_starts=("i2", SEATS),
    actions_played=("i4", SEATS),
    boss_fates=("i2", (SEATS, 4)),
    seats=(SEAT, SEATS),
    events=("i4", 2 * EVENT_WINDOW),  # a ring, held twice so that any window is one slice
    known=("i2", (SEATS, SEATS, KINDS)),  # by holder, viewer and card; a holder's own row bounds the rest
    face_down=(FACE_DOWN, (SEATS, CARDS)),  # each meal in the order placed, if meals are hidden
)

VIEW = view_record(
    players="i2",
    phase="i2",
    turn="i2",
    current="i2",
    pile_size="i2",
    pending_card="i2",
    pending_target="i2",
    blocks="i2",
    last_to_play="i2",
    lifted_card="i2",
    lifted_by="i2",
    receiver="i2",
    event_count="i2",
    last_card="?",
    hand=("i2", KINDS),
    trash=("i2", KINDS),
    flipped=("i2", KINDS),
    rules=RULES,
    seats=(SEAT, SEATS),
    events=(EVENT, EVENT_WINDOW),
)
