"""The fixed-size records that every game builds on."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from tacosim import limits
from tacosim.jit import passes
from tacosim.jit.build import routine
from tacosim.jit.intrinsics import as_bytes
from tacosim.jit.simd import WIDTH

# numba types records by their dtype, which a type checker cannot follow.
Record: TypeAlias = Any
State: TypeAlias = Any
View: TypeAlias = Any
Move: TypeAlias = Any

# Past the end of every array, so that using one as an index fails loudly.
NO_CARD = 100
NO_TARGET = 100
UNKNOWN = 101

NOBODY = -1
EVERYONE = 2**limits.SEATS - 1
MAX_MOVES = 320
VECTOR_BYTES = 64
MEMORY_SLOTS = 64
KIND_SLOTS = limits.KINDS
MAX_STANDINGS = 8192  # more steps than any rules allow a game


def _alignment(kind: np.dtype) -> int:
    """Large fields are copied a vector at a time, which is quickest from a vector's boundary."""
    if kind.itemsize >= VECTOR_BYTES:
        return VECTOR_BYTES
    return max((_alignment(kind.base[name]) for name in kind.base.names or ()), default=kind.base.alignment)


def record(**fields: Any) -> np.dtype:
    """A record type. A field is a type, or a (type, shape) pair for an array.

    Offsets are worked out here because NumPy forgets the alignment of a nested `np.record`.
    """
    formats = [np.dtype(kind) for kind in fields.values()]
    offsets, end = [], 0
    for kind in formats:
        offsets.append(end + -end % _alignment(kind))
        end = offsets[-1] + kind.itemsize
    boundary = VECTOR_BYTES if end >= VECTOR_BYTES else max(map(_alignment, formats), default=1)
    size = end + -end % boundary  # so that the next record of an array is aligned too
    layout: Any = {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": size}
    return np.dtype((np.record, np.dtype(layout)))


def retyped(layout: np.dtype, change: Callable[[str, np.dtype], np.dtype]) -> np.dtype:
    """A record type on the same bytes, with each field's type passed through `change`."""
    fields: Any = layout.fields
    formats = [change(name, fields[name][0]) for name in fields]
    offsets = [fields[name][1] for name in fields]
    changed: Any = {"names": list(fields), "formats": formats, "offsets": offsets, "itemsize": layout.itemsize}
    return np.dtype((np.record, np.dtype(changed)))


def read_as(layout: np.dtype, block: Record) -> Record:
    """The same memory, as a record of another type."""
    return as_bytes(block)[: layout.itemsize].view(layout)[0]


def blank(dtype: np.dtype) -> Record:
    memory = np.zeros(dtype.itemsize + VECTOR_BYTES, np.uint8)
    return np.ndarray((1,), dtype, memory, -memory.ctypes.data % VECTOR_BYTES)[0]


STREAM = record(key="i8", position="i8", upcoming="i8")
MOVE = record(action="i1", card="i1", target="i1", count="i1")

# What a study does for one seat: its first card, its extra points, and the size of the pile at which it must serve that
# card, or FREE_CHOICE.
TREATMENT = record(seat="i8", card="i8", points="i8", hold_until="i8")
FREE_CHOICE = -1

# The copies of each kind in every opening hand, and what the first entrant did with those that came into its hand.
USES = ("played", "discarded", "held")
CARD_COUNTS = record(dealt=("i4", (limits.SEATS, KIND_SLOTS)), uses=("i4", (len(USES), KIND_SLOTS)))

INPUT_WORDS = 36  # room for the inputs of the largest table, and a word to spill into
LEAD_BUCKETS = 12  # classes of what a move leads to

# Where a network works out a decision. See learn/network.py.
INFERENCE_BUFFER = record(
    think="i8",  # the address of an entry point
    network="i8",  # and that of the weights, or 0
    move_count="i8",
    is_encoded="?",  # whether the stage and the inputs are those of this decision
    is_ready="?",  # and whether the rest is
    has_sums="?",  # whether `sums` are this network's
    policy_total="i8",
    stage="i8",
    by_kind=("i2", 64),  # room for an encoding's own working; LLVM takes vectors of odd lengths apart
    by_seat=("i8", (2, limits.SEATS)),
    inputs=("i8", INPUT_WORDS),
    summed_inputs=("i8", INPUT_WORDS),
    sums=("i2", WIDTH),  # of the first layer, for those inputs
    layers=("i2", (2, WIDTH)),
    actions=("i2", MAX_MOVES),
    lead_buckets=("i1", MAX_MOVES),
    lead_bucket_logits=("i4", LEAD_BUCKETS),
    policy_weights=("i4", MAX_MOVES),
)
CERTAIN = 2**20  # the odds of a sure thing
# What a network is asked for.
DRAWN_MOVE, MOVE_ODDS, WIN_ODDS, INPUTS_ALONE = range(4)


# What it takes to win. With stakes, a side aims at its score, which is `unit` times its payoff above `centre`.
HIGHEST_WINS, LOWEST_WINS, FOR_STAKES = range(3)
SHARES = 840  # of a whole win, which every number of sides divides
SCORING = record(kind="i8", centre="f8", unit="f8")


def state_record(rules: np.dtype, **fields: Any) -> np.dtype:
    """A game's own fields, with those that the core reads."""
    return record(
        decider="i8",  # the seat that must move, or NOBODY once the game is over
        winner="i8",  # a seat, the first seat of a team, or NOBODY
        players="i8",
        teams="i8",  # 0 for none; see `side_of`
        scoring=SCORING,
        turns="i8",
        pile_size="i8",
        stacked="i8",  # how many of the pile's top cards lie in a set order
        shuffling=STREAM,
        luck=STREAM,  # for all chance but the pile's
        treatment=TREATMENT,
        scores=("i4", limits.SEATS),  # kept up to date only while tracking, and at the end
        one_round="?",  # a playout that stops at the next deal
        tracking="?",  # whether to note who leads, for the balance metrics
        recording="?",  # whether to note each happening: in the players' memories, and in the story if there is one
        counts_cards="?",
        draws="i8",  # the address of a DRAWS, or 0
        story="i8",  # the address of a STORY, or 0
        rare_rules="i8",  # the address of the engine's entry point for them
        world_rules="i8",  # and of the one that only sampled worlds need
        world_effort="i8",  # the turns that have been run to find sampled worlds
        consult="i8",  # the address of the loop's entry point for one decision, or 0
        never_waits="?",  # every seat is compiled, so nothing need be kept for running a turn again
        stop="i8",  # why it gave no choice, or 0
        unread="i8",  # the parts of a view that nobody at the table reads, and that need no upkeep
        standing_count="i8",
        pile=("i1", limits.CARDS),
        rules=rules,
        **fields,
        card_counts=CARD_COUNTS,
        standings=("u1", MAX_STANDINGS),  # after each step, a bit for each seat that leads
    )


def view_record(**fields: Any) -> np.dtype:
    """What a game shows a player, with what every script gets. Scripts leave the `_` fields alone."""
    return record(
        **fields,
        _stream=STREAM,
        _job="i8",
        _unread="i8",
        _is_written_on="?",  # by its script, so that it must be wiped before it is filled in again
        _has_rules="?",  # they are large and never change, so they are copied once
        _playouts="i8",
        _tips="i8",  # the address of the seat's TIPS, or 0
        _follow_tips="i8",  # and that of the entry point that applies them
        _has_all_moves=("u1", 1),  # its tips have taken none away from this decision
        _moves=(MOVE, MAX_MOVES),
        _ratings=("f8", MAX_MOVES),
        params=("i8", limits.PARAMS),
        memory=("f8", MEMORY_SLOTS),
        _inference=INFERENCE_BUFFER,
        _facts=("i8", passes.WORDS),
    )


@routine
def side_of(teams: int, seat: int) -> int:
    """A side is a team, or a seat where there are none. It has the number of its first seat."""
    return seat % teams if teams else seat


@routine
def side_score(state: State, side: int) -> int:
    score = 0
    for seat in range(side, state.players, state.teams or state.players):
        score += int(state.scores[seat])
    return score


@routine
def even_payoff(state: State) -> float:
    return 0.5 if state.scoring.kind == FOR_STAKES else 1 / (state.teams or state.players)


@routine
def payoff(state: State, side: int) -> float:
    """What learners and searches aim at: 1 for a win and an even share for a draw, or the stakes on a like scale."""
    if state.scoring.kind == FOR_STAKES:
        return 0.5 + (side_score(state, side) - state.scoring.centre) / state.scoring.unit
    is_drawn = state.winner == NOBODY and (state.teams or state.players) > 1
    return even_payoff(state) if is_drawn else 1.0 * (state.winner == side)


@routine
def move_code(action: int, card: int, target: int, count: int) -> int:
    """A move's four bytes as one integer, which is how engines list and apply it."""
    return action | card << 8 | target << 16 | count << 24


@routine
def code_of(move: Move) -> int:
    return move_code(move.action & 255, move.card & 255, move.target & 255, move.count & 255)


@routine
def move_parts(code: int) -> tuple[int, int, int, int]:
    return code & 255, code >> 8 & 255, code >> 16 & 255, code >> 24


# The parts of a view that are filled in only for scripts that read them. A set of parts has a bit for each.


def parts_among(parts: Sequence[str], *names: str) -> int:
    return sum(1 << parts.index(name) for name in names)


@routine
def is_read(unread: int, parts: int) -> bool:
    """True if any of these parts is read."""
    return unread & parts != parts
