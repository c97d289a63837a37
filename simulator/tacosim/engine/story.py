"""What a game writes down on request: who led when, and every happening for a replay."""

from tacosim import limits
from tacosim.compiler.intrinsics import bit_count, copy, pointer_to
from tacosim.compiler.routines import routine
from tacosim.engine.records import NOBODY, State, record

MAX_ENTRIES = 8192  # more than can happen between two decisions
ENTRY = record(
    action="i2", seat="i2", card="i2", target="i2", witnesses="i2", gauge="i2", turn="i4", scores=("i4", limits.SEATS)
)
STORY = record(length="i8", entries=(ENTRY, MAX_ENTRIES))
story_at = pointer_to(STORY)


@routine
def note(state: State, action: int, seat: int, card: int, target: int, witnesses: int, gauge: int) -> None:
    """Add a happening to the story, if one is kept. `witnesses` has a bit for each seat that sees the card."""
    if state.story == 0:
        return
    story = story_at(state.story)
    entry = story.entries[story.length]
    story.length += 1
    entry.action = action
    entry.seat = seat
    entry.card = card
    entry.target = target
    entry.witnesses = witnesses
    entry.gauge = gauge
    entry.turn = state.turns
    copy(entry.scores, state.scores)


@routine
def leaders(state: State) -> int:
    """A bit for each seat that has the highest score."""
    best = state.scores[0]
    for seat in range(1, state.players):
        best = max(best, state.scores[seat])
    found = 0
    for seat in range(state.players):
        found |= int(state.scores[seat] == best) << seat
    return found


@routine
def note_standings(state: State) -> None:
    state.standings[state.standing_count] = leaders(state)
    state.standing_count += 1


@routine
def tension(state: State) -> tuple[int, bool, bool]:
    """Lead changes; whether the winner was behind at half-time; whether the last step changed who leads."""
    changes = sole_leader = 0
    for step in range(state.standing_count):
        leading = int(state.standings[step])
        if bit_count(leading) == 1:
            changes += int(sole_leader != 0 and leading != sole_leader)
            sole_leader = leading
    last = state.standing_count - 1
    if state.winner == NOBODY or last < 1:
        return changes, False, False
    behind = state.standings[last // 2] >> state.winner & 1 == 0
    return changes, behind, state.standings[last] != state.standings[last - 1]
