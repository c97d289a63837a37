"""The records of a game and of a player's view of it. Arrays of cards have room for every new kind."""

import numpy as np

from tacosim.engine.records import record, retyped, state_record, view_record
from tacosim.engine.viewparts import parts_among
from tacosim.games.burrito.cards import ALL_KINDS, KINDS, MOST_EFFECTS
from tacosim.limits import CARDS, SEATS

MAX_MULTIPLIERS = 16
EVENT_WINDOW = 32

TRAITS = record(
    is_meal_card="?",
    has_victim="?",
    not_as_last_card="?",
    protects_from_crow="?",
    protects_from_envy="?",
    protects_from_inspector="?",
    # How many cards, or times, in all of its effects.
    draw="i1",
    again="i1",
    skip="i1",
    steal="i1",
    drop="i1",
    burden="i1",
    peek="i1",
    spoil="i1",
    _effects=("i1", MOST_EFFECTS),  # in order, and then zeros
    _amounts=("i1", MOST_EFFECTS),
    _name="i8",  # see `name_code`
)

RULES = record(
    deck=("i2", ALL_KINDS),
    points=("i2", ALL_KINDS),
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
    kinds="i1",
    block_draws="?",
    reshuffles="i1",
    meal_limit="i2",
    plays_per_turn="i1",
    game_ends="i1",
    _bars_plays="?",  # whether a meal limit, a protection or `not_as_last_card` can rule a play out
    _meal_cards="i4",  # a bit for each kind
    _blockable="i4",
    traits=(TRAITS, ALL_KINDS),
)
BYTES_BEFORE_TRAITS = RULES.fields["_blockable"][1] + 4  # type: ignore[index]

# In the state this is the truth. In a view, it holds only what the viewer is sure of.
SEAT = record(
    meal=("i2", ALL_KINDS),
    meal_size="i2",
    points="i4",
    score="i4",
    head_start="i2",
    panda_retakes="i2",
    hidden="i2",
    hand_size="i2",
    multiplier="i2",
    skips="i2",
    hidden_by=("i2", SEATS),
    hand=("i2", ALL_KINDS),
)
BYTES_BEFORE_HAND = SEAT.fields["hand"][1]  # type: ignore[index]

FACE_DOWN = record(card="i2", played_by="i2", seen="i2")  # `seen` has a bit for each seat
EVENT = record(action="i1", card="i1", seat="i1", target="i1")

# What one player remembers that no view shows. See memory.py.
MEMORY = record(
    shown=("i2", ALL_KINDS),  # cards that it saw go into the pile, and has not seen since
    draws=("i2", SEATS),  # how many each seat may have drawn of those
    shared=("u1", (SEATS, SEATS, ALL_KINDS)),  # by holder, viewer and card: what it knows that the viewer knows
)

STATE = state_record(
    RULES,
    phase="i8",
    current="i8",  # whose turn it is
    next_seat="i8",
    pending_card="i8",
    pending_target="i8",
    blocks="i8",
    last_to_play="i8",
    played_out="i8",  # a bit for each seat that has played a last card
    blockers="i8",  # a bit for each seat that holds a No Bueno
    receiver="i8",  # of the card that a Crow has lifted
    flip_count="i8",
    trash_size="i8",
    unlisted="i8",  # cards in the trash that a person describing the table could not name
    event_count="i8",
    turns_to_wait="i8",  # for the timing study
    plays_left="i8",  # in this turn, the one under way included
    reshuffles_left="i8",
    effects_done="i8",  # of the new card that is being played
    tied="?",
    lifted=FACE_DOWN,
    held=("i8", SEATS),  # a bit for each kind in a hand
    trash=("i2", ALL_KINDS),
    flipped=("i2", ALL_KINDS),
    head_starts=("i2", SEATS),
    extra_cards=("i2", SEATS),
    actions_played=("i4", SEATS),  # a bit for each kind
    boss_fates=("i2", (SEATS, 4)),
    seats=(SEAT, SEATS),
    events=("i4", 2 * EVENT_WINDOW),  # a ring, held twice so that any window is one slice
    known=("i2", (SEATS, SEATS, ALL_KINDS)),  # by holder, viewer and card; a holder's own row bounds the rest
    face_down=(FACE_DOWN, (SEATS, CARDS)),  # each meal in the order placed, if meals are hidden
    glimpsed=("i2", (SEATS, SEATS)),  # by holder and viewer: how many of the cards everyone knows that the viewer knows
    memories=(MEMORY, SEATS),
)
KNOWN_BYTES_A_HAND = STATE["known"].itemsize // SEATS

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
    plays_left="i2",
    reshuffles_left="i2",
    hand=("i2", ALL_KINDS),
    trash=("i2", ALL_KINDS),
    flipped=("i2", ALL_KINDS),
    rules=RULES,
    seats=(SEAT, SEATS),
    events=(EVENT, EVENT_WINDOW),
)

# Its parts, in the groups that are filled in together.
VIEW_PARTS = ("traits", *(name for name in VIEW.names or () if not name.startswith("_")))
COURSE = parts_among(VIEW_PARTS, "players", "phase", "turn", "current", "pile_size", "plays_left", "reshuffles_left")
PENDING = parts_among(VIEW_PARTS, "pending_card", "pending_target", "blocks", "last_to_play", "last_card")
LIFTED = parts_among(VIEW_PARTS, "lifted_card", "lifted_by", "receiver")
HAND = parts_among(VIEW_PARTS, "hand")
TRASH = parts_among(VIEW_PARTS, "trash")
FLIPPED = parts_among(VIEW_PARTS, "flipped")
SETTINGS = parts_among(VIEW_PARTS, "rules")
CARD_TRAITS = parts_among(VIEW_PARTS, "traits")
EVERY_SEAT = parts_among(VIEW_PARTS, "seats")
EVENTS = parts_among(VIEW_PARTS, "events", "event_count")

# With seats counted from the viewer, and UNKNOWN for each face-down card that it has not seen.
NOTES = record(
    unlisted="i8",
    next_seat="i8",
    effects_done="i8",
    lifted=FACE_DOWN,
    glimpsed=("i2", (SEATS, SEATS)),
    memory=MEMORY,
    face_down=(FACE_DOWN, (SEATS, CARDS)),
)


def _without_new_kinds(name: str, kind: np.dtype) -> np.dtype:
    item = retyped(kind.base, _without_new_kinds) if kind.base.names else kind.base
    return np.dtype((item, (KINDS,) if kind.shape == (ALL_KINDS,) else kind.shape)) if kind.shape else item


# What scripts see under rules with no new card.
PRINTED_VIEW = retyped(VIEW, _without_new_kinds)
