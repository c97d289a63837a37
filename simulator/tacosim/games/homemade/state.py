"""The records of a user's game. They are the same for every such game, so the engine is compiled only once.

The table is one array of cells: its numbers, each seat's numbers, and then the piles. A pile is its size, and then its
cards from the bottom up. Where all these lie is data, in a blueprint.
"""

from typing import Any

from tacosim import limits
from tacosim.compiler.intrinsics import pointer_to
from tacosim.engine.records import INPUT_WORDS, MAX_MOVES, record, state_record, view_record
from tacosim.games.homemade.declaration import MOST_NUMBERS, MOST_PILES, MOST_SETTINGS

CELLS, PILES = 4096, limits.SEATS * MOST_PILES
MOST_TURNS, MOST_STEPS = 5000, 1000  # in a game; and decisions, rolls and shuffles in a turn
LIVES = 2048
LATEST_ROLLS = 2

# The parts of a card's cell, by their lowest bits. Its kind is below them.
# SEEN has a bit for each seat that knows which card lies there. Cards with one BACK cannot be told apart face down.
# A LIFE lasts from the turn's start, or from a shuffle, to the next shuffle. It is 0 for the first, which has the
# number of the COPY.
SEEN, COPY, BACK, LIFE = 8, 16, 24, 32

# Why the code of a turn stopped before its end.
FAILED, ASKED, WON, IMPOSSIBLE = range(4)
NO_SEAT = -1

# What a story tells. Moves of cards follow, one for each pair of piles, and then the answers, one for each action.
TURN, ROLL, HIDDEN_ROLL, HIDDEN_ANSWER, SHUFFLE, SHOW, OUT, WIN, FIRST_MOVE = range(9)
FIRST_ANSWER = FIRST_MOVE + MOST_PILES**2

# The actions are the words, the numbers, False and True, and then the seats.
LOWEST_OPTION, HIGHEST_OPTION = -20, 200

# A network's inputs from one cell: a bit for each of some steps that it reaches.
READING = record(cell="i4", first_step="i4", steps="i4", is_word="?")
PILE_READING = record(start="i4", planes="i4", has_top="?")
BLUEPRINT = record(
    kinds="i8",
    first_number_action="i8",
    first_seat_action="i8",
    table_cells="i8",
    seat_cells="i8",
    first_pile_cell="i8",
    pile_cells="i8",
    cells_in_use="i8",
    table_piles="i8",
    seat_piles="i8",
    piles_in_use="i8",
    deck="i8",  # the pile from which opening hands are dealt, or -1
    settings=("i8", MOST_SETTINGS),
    pile_watchers=("i8", PILES),
    pile_owners=("i8", PILES),
    pile_names=("i8", PILES),  # as places among the declared piles
    number_watchers=("i2", MOST_NUMBERS),
    lows=("i4", MOST_NUMBERS),
    highs=("i4", MOST_NUMBERS),
    first_cells=("i8", CELLS),  # before anything is shuffled
    # The inputs are those of the table, and then those of each seat.
    reading_ends=("i4", limits.SEATS + 1),
    pile_reading_ends=("i4", limits.SEATS + 1),
    readings=(READING, MOST_NUMBERS + PILES),
    pile_readings=(PILE_READING, PILES),
    steps=("i4", 64 * INPUT_WORDS),
)
BLUEPRINTS: dict[int, Any] = {}  # as Python reads them, by their addresses
blueprint_at = pointer_to(BLUEPRINT, BLUEPRINTS)

# A step of the turn. `value` is a roll, a shuffle's key or an option's place. `told` is what its witnesses learn.
STEP = record(value="i8", told="i4", witnesses="i2", is_roll="?")
# What one seat knows of the current turn. A sampled world must agree with it.
GUIDE = record(step_count="i8", life_count="i8", steps=(STEP, MOST_STEPS), kinds=("i2", LIVES))

STATE = state_record(
    record(blueprint="i8", code="i8"),  # two addresses: `code` is that of the game's set-up and turn
    on_turn="i8",  # NO_SEAT during the set-up
    rotation="i8",  # the game's own number for the seat that the core calls 0
    outcome="i8",
    asked="i8",
    question="i8",
    is_secret="?",
    is_sampled="?",
    is_tied="?",
    may_consult="?",  # a decision can be answered within the turn's code, which then need not run again
    is_consulting=("u1", 1),  # so an exception is a script's, and no fault of the game
    place="i8",  # among the steps, while the turn runs
    first_untold="i8",  # what follows so many steps is not yet in the story
    step_count="i8",
    life_count="i8",
    first_dealt="i8",  # the copy that a study's seat is dealt first
    option_count="i8",
    offered=("i8", 8),  # a bit for each action among the options
    options=("i4", MAX_MOVES),
    option_places=("i4", MAX_MOVES),
    cells=("i8", CELLS),
    cells_before=("i8", CELLS),  # when the turn began
    cells_seen=("i8", CELLS),  # room for comparing a guess with a view
    steps=(STEP, MOST_STEPS),
    life_kinds=("i2", LIVES),
    life_witnesses=("i2", LIVES),
    guide=GUIDE,
    unplaced=("i2", limits.CARDS),  # room for dealing cards out
)

NOTES = record(code="i8", viewer="i8", on_turn="i8", offered=("i8", 8), guide=GUIDE, cells_before=("i8", CELLS))

VIEW = view_record(
    rules=record(blueprint="i8"),
    players="i8",
    turns="i8",
    on_turn="i8",
    question="i8",
    rolls=("i8", LATEST_ROLLS),  # of this turn, the latest first, or 0
    cells=("i8", CELLS),  # with the seats counted from the viewer, and its secrets blank
)
VIEW_PARTS = ("rules", "turns", "on_turn", "question", "rolls", "cells")
