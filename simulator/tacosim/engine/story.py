"""What a game writes down on request: who led when, and every happening for a replay."""

from tacosim.compiler.intrinsics import bit_count, copy
from tacosim.compiler.routines import routine
from tacosim.engine.records import NOBODY, State


@routine
def note(state: State, action: int, seat: int, card: int, target: int, witnesses: int, gauge: int) -> None:
    """Record a happening. `witnesses` has a bit for each seat that sees the card."""
    entry = state.entries[state.entry_count]
    state.entry_count += 1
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
