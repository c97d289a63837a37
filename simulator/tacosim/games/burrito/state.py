"""The records of a game and of a player's view of it. Arrays of cards have room for every new kind."""

from functools import partial

import numpy as np

from tacosim.engine.records import parts_among, record, retyped, state_record, view_record
from tacosim.games.burrito.cards.program import ACT, BOOK, MOMENTS, MOST_OPTIONS, TARGETED_PLAY
from tacosim.games.burrito.codes import ALL_KINDS, KINDS
from tacosim.limits import CARDS, SEATS

MAX_MULTIPLIERS = 16
EVENT_WINDOW = 32
COUNTS_BYTES = 2 * ALL_KINDS  # an array of cards
PRINTED_BYTES = 32  # its start, which holds the printed kinds

TRAITS = record(
    is_meal_card="?",
    is_playable="?",
    has_victim="?",
    not_as_last_card="?",
    protects_from_crow="?",
    protects_from_envy="?",
    protects_from_inspector="?",
    # How many cards, or times, in all of its effects that have a short form.
    draw="i1",
    again="i1",
    skip="i1",
    steal="i1",
    drop="i1",
    burden="i1",
    peek="i1",
    spoil="i1",
    # Rough guesses in points at all else that it does. See cards/build.py.
    worth_to_player="i2",
    worth_to_target="i2",
    worth_to_others="i2",
    worth_held="i2",
    option_worth=("i2", MOST_OPTIONS + 1),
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
    teams="i1",
    _is_extended="?",  # by teams, or by a card that says more than points, protection and short effects
    _has_steps="?",
    _has_formulas="?",  # for what a meal scores
    _bars_plays="?",  # whether a meal limit, a protection or `not_as_last_card` can rule a play out
    _formulas="i8",  # the address of their code for views
    _meal_cards="i8",  # a bit for each kind, as in the next five
    _face_down_cards="i8",
    _scored_in_hand="i8",
    _reacted_to="i8",
    _acting=("i8", len(MOMENTS)),
    _blockable="i8",
    traits=(TRAITS, ALL_KINDS),
    _book=BOOK,
)
BYTES_BEFORE_TRAITS = RULES.fields["_blockable"][1] + 8  # type: ignore[index]
TRAITS_BYTES = TRAITS.itemsize

# In the state this is the truth. In a view, it holds only what the viewer is sure of.
SEAT = record(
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
    meal=("i2", ALL_KINDS),
    hand=("i2", ALL_KINDS),
)
SEAT_BYTES, BYTES_BEFORE_MEAL = SEAT.itemsize, SEAT.fields["meal"][1]  # type: ignore[index]

FACE_DOWN = record(card="i2", played_by="i2", seen="i2")  # `seen` has a bit for each seat
EVENT = record(action="i1", card="i1", seat="i1", target="i1")

# What one player remembers that no view shows. See table.py.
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
    fed="i8",  # and one for each with a meal
    receiver="i8",  # of the card that a Crow has lifted
    flip_count="i8",
    trash_size="i8",
    unlisted="i8",  # cards in the trash that a person describing the table could not name
    event_count="i8",
    served_on="i8",  # for the timing study: the meal's points when the held card was served
    plays_left="i8",  # in this turn, the one under way included
    work="i8",  # the steps that new cards have taken in this turn
    reshuffles_left="i8",
    is_reversed="?",
    is_turn_promised="?",  # a Fight or a card has named the next seat, so that reversing leaves it
    is_holding="?",
    tied="?",
    targeted_play=TARGETED_PLAY,
    act=ACT,
    lifted=FACE_DOWN,
    held=("i8", SEATS),  # a bit for each kind in a hand
    trash=("i2", ALL_KINDS),
    flipped=("i2", ALL_KINDS),
    counts_in_transit=("i2", ALL_KINDS),  # while two hands or meals trade places
    head_starts=("i2", SEATS),
    extra_cards=("i2", SEATS),
    actions_played=("i8", SEATS),  # a bit for each kind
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
    is_reversed="?",
    acting_card="i2",
    pick_from="i2",
    pick_owner="i2",
    pick_to="i2",
    hand=("i2", ALL_KINDS),
    trash=("i2", ALL_KINDS),
    flipped=("i2", ALL_KINDS),
    rules=RULES,
    seats=(SEAT, SEATS),
    events=(EVENT, EVENT_WINDOW),
)

# Its parts, in the groups that are filled in together.
VIEW_PARTS = ("traits", "_book", *(name for name in VIEW.names or () if not name.startswith("_")))
COURSE = parts_among(
    VIEW_PARTS, "players", "phase", "turn", "current", "pile_size", "plays_left", "reshuffles_left", "is_reversed"
)
PENDING = parts_among(VIEW_PARTS, "pending_card", "pending_target", "blocks", "last_to_play", "last_card")
IN_TRANSIT = parts_among(
    VIEW_PARTS, "lifted_card", "lifted_by", "receiver", "acting_card", "pick_from", "pick_owner", "pick_to"
)
HAND = parts_among(VIEW_PARTS, "hand")
TRASH = parts_among(VIEW_PARTS, "trash")
FLIPPED = parts_among(VIEW_PARTS, "flipped")
ALL_RULES = parts_among(VIEW_PARTS, "rules", "traits", "_book")
EVERY_SEAT = parts_among(VIEW_PARTS, "seats")
EVENTS = parts_among(VIEW_PARTS, "events", "event_count")
ANY_PART = parts_among(VIEW_PARTS, *VIEW_PARTS)

# With seats counted from the viewer, and UNKNOWN for each face-down card that it has not seen.
NOTES = record(
    unlisted="i8",
    next_seat="i8",
    is_turn_promised="?",
    targeted_play=TARGETED_PLAY,
    act=ACT,
    lifted=FACE_DOWN,
    glimpsed=("i2", (SEATS, SEATS)),
    memory=MEMORY,
    face_down=(FACE_DOWN, (SEATS, CARDS)),
)


def _with_kinds(kinds: int, name: str, kind: np.dtype) -> np.dtype:
    item = retyped(kind.base, partial(_with_kinds, kinds)) if kind.base.names and name != "_book" else kind.base
    return np.dtype((item, (kinds,) if kind.shape == (ALL_KINDS,) else kind.shape)) if kind.shape else item


# A script sees the shortest of these that has room for the cards, so its arrays keep the lengths it was written for.
SCRIPT_VIEWS = {kinds: retyped(VIEW, partial(_with_kinds, kinds)) for kinds in (KINDS, KINDS + 8, ALL_KINDS)}
