"""What a game writes down on request: who led when, and every happening for a replay."""

import numpy as np

from tacosim import limits
from tacosim.engine.records import LOWEST_WINS, NOBODY, State, blank, record, side_score
from tacosim.jit.bits import at_least, bit_count
from tacosim.jit.build import rare_routine, routine
from tacosim.jit.intrinsics import address_of, copy, pointer_to

MAX_ENTRIES = 8192  # more than can happen between two decisions
PROGRESS = (10, 20, 30, 40, 50, 60, 70, 80, 90, 95)  # percent of a game's steps
ENTRY = record(
    game="i4",  # counted from the job's first
    turn="i4",
    action="i2",
    seat="i2",
    card="i2",
    target="i2",
    witnesses="i2",
    gauge="i2",
    scores=("i4", limits.SEATS),
)
ENTRY_BYTES = ENTRY.itemsize
UNNOTICED = 1 << 9  # among the witnesses: those who do not see the card do not learn that anything happened
STORY = record(length="i8", room="i8", entries="i8", game="i8")  # `entries` is an array's address
story_at, entry_at = pointer_to(STORY), pointer_to(ENTRY)


class Story:
    """Room for the happenings of a state's games. Those that do not fit are only counted."""

    def __init__(self, state: State, room: int = MAX_ENTRIES) -> None:
        self._entries, self._record = np.empty(room, ENTRY), blank(STORY)
        self._record["room"], self._record["entries"] = room, address_of(self._entries)
        state["story"], state["tracking"], state["recording"] = address_of(self._record), True, True

    def __len__(self) -> int:
        return int(self._record["length"])

    def take(self) -> np.ndarray:
        """The entries since the last call. The next ones are written over them."""
        entries = self._entries[: len(self)]
        self._record["length"] = 0
        return entries


@routine
def note(state: State, action: int, seat: int, card: int, target: int, witnesses: int, gauge: int) -> None:
    """Add a happening to the story, if one is kept. `witnesses` has a bit for each seat that sees the card."""
    if state.story == 0:
        return
    story = story_at(state.story)
    story.length += 1
    if story.length > story.room:
        return
    entry = entry_at(story.entries + (story.length - 1) * ENTRY_BYTES)
    entry.game = story.game
    entry.action = action
    entry.seat = seat
    entry.card = card
    entry.target = target
    entry.witnesses = witnesses
    entry.gauge = gauge
    entry.turn = state.turns
    copy(entry.scores, state.scores)


@rare_routine
def leading_sides(state: State) -> int:
    best, leading = -(2**62), 0
    for side in range(state.teams or state.players):
        score = side_score(state, side) * (-1 if state.scoring.kind == LOWEST_WINS else 1)
        leading = (0 if score > best else leading) | int(score >= best) << side
        best = max(best, score)
    return leading


@routine
def leaders(state: State) -> int:
    """A bit for each side that has the best score."""
    if state.teams or state.scoring.kind == LOWEST_WINS:
        return leading_sides(state)
    best = state.scores[0]
    for seat in range(1, state.players):
        best = max(best, state.scores[seat])
    return at_least(state.scores, best) & ((1 << state.players) - 1)


@routine
def note_standings(state: State) -> None:
    state.standings[state.standing_count] = leaders(state)
    state.standing_count += 1


@routine
def tension(state: State) -> tuple[int, bool, bool]:
    """Lead changes, and whether the winner was behind at half-time, and before the last step."""
    changes = sole_leader = 0
    for step in range(state.standing_count):
        leading = int(state.standings[step])
        latest = leading if bit_count(leading) == 1 else sole_leader
        changes += int(latest != sole_leader)
        sole_leader = latest
    changes -= int(sole_leader != 0)  # the first to lead took it from nobody
    last = state.standing_count - 1
    if state.winner == NOBODY or last < 1:
        return changes, False, False
    at_half_time, before_last = int(state.standings[last // 2]), int(state.standings[last - 1])
    return changes, at_half_time >> state.winner & 1 == 0, before_last >> state.winner & 1 == 0


@routine
def leads_by_stage(state: State) -> int:
    """A bit for each of PROGRESS at which one side led alone, and above those, one for each at which it was to win."""
    leads = 0
    for stage in range(len(PROGRESS) if state.winner != NOBODY else 0):
        leading = int(state.standings[(state.standing_count - 1) * PROGRESS[stage] // 100])
        leads |= int(bit_count(leading) == 1) << stage | int(leading == 1 << state.winner) << len(PROGRESS) + stage
    return leads
