"""The record that one thread plays games in, and the layout of the figures that a game leaves there."""

import functools

import numpy as np

from tacosim import limits
from tacosim.engine.game import Engine
from tacosim.engine.records import CARD_COUNTS, MAX_MOVES, STREAM, record

MAX_POOL = 2 * limits.ENTRANTS

# The core's figures come first, and the game's follow. One with a space in its name is summed, but never stored.
LEADS = "leads by stage"
CORE_FIGURES = ("winner_seat", "turns", "lead_changes", "comeback", "last_play_turns", LEADS)
CORE_SEAT_FIGURES = ("strategy", "score", "decisions")
# Seat figures with a bit for each kind of card that a seat is associated with. The second is for the kinds that do not
# fit the first. Neither is stored.
ASSOCIATED, KINDS_IN_A_FIGURE = ("associated", "also associated"), 31
FIGURE_SLOTS = 80
SEAT_FIGURE_SLOTS = 48
FIRST_CARD_SLOT = FIGURE_SLOTS + limits.SEATS * SEAT_FIGURE_SLOTS  # a state's CARD_COUNTS go here
ALL_SLOTS = FIRST_CARD_SLOT + CARD_COUNTS.itemsize // 4

# `decide` is the address of an entry point, or 0 to hand each decision to Python.
# `unread` has a bit for each of `Engine.view_parts` that need not be filled in.
POLICY = record(decide="i8", unread="i8", writes_on_view="?", think="i8", network="i8", params=("i8", limits.PARAMS))
# `networks` has an address for each training. The games take them in turn.
ENTRANT = record(own=POLICY, playout=POLICY, networks=("i8", limits.TRAININGS))


@functools.cache
def table_record(engine: Engine) -> np.dtype:
    """A game in progress, with its players."""
    return record(
        move_count="i8",
        heartbeat="i8",
        halted="?",
        stepping="?",
        deciders=("i8", limits.SEATS),
        decisions=("i8", limits.SEATS),
        moves=("i4", MAX_MOVES),
        views=(engine.view, limits.SEATS),
        state=engine.state,
    )


@functools.cache
def job_record(engine: Engine) -> np.dtype:
    return record(
        seed="i8",
        first_game="i8",
        game_id="i8",
        game_key="i8",
        in_game="?",
        play_on="i8",
        play_game="i8",  # the same address, unless a learner takes in each game
        playouts="i8",
        search="i8",
        reseed="i8",
        experience="i8",  # the address of what a learner keeps of its games, or 0
        tracked_games="i8",  # if set, only so many first games note who leads
        trainings="i8",
        pool_size="i8",
        places="i8",  # for entrants in one game: its seats, or its teams
        fixed_seats="?",
        entrants=(ENTRANT, MAX_POOL),
        shuffling=STREAM,
        order=("i8", MAX_POOL),
        seating=("i8", limits.SEATS),
        figures=("i4", ALL_SLOTS),
        kept=("i4", ALL_SLOTS),
        table=table_record(engine),
        # Playouts start from `clean_view`, a view that no script has touched, and take place at `playout_table`.
        clean_view=engine.view,
        notes=engine.notes,
        clean_view_at="i8",
        playout_count="i8",
        playout_table=table_record(engine),
    )
