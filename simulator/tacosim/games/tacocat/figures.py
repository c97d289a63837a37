"""What a finished game leaves in its row, and what can explain a playout's end."""

from typing import Any

from tacosim.compiler.routines import routine
from tacosim.engine.game import Breakdown
from tacosim.engine.job import SEAT_FIGURE_SLOTS
from tacosim.engine.narrator import Reason
from tacosim.engine.records import NO_TARGET, NOBODY, State
from tacosim.games.tacocat.state import MAX_SPACES
from tacosim.houserules.settings import Rules

SPACE_COUNTS = ("rounds", "arrow_wins", "duels", "duel_wins")
FIGURES = (
    "rounds",
    "first_round_winner",
    *(f"{count}_on_{space}" for space in range(MAX_SPACES) for count in SPACE_COUNTS),
)
SEAT_FIGURES = ("associated",)
LOW_RANK = 2
REASONS = (
    Reason("you take this round", is_vague=True),
    Reason(f"your last card of this round is a {LOW_RANK} or lower"),
    Reason(f"your opponent's last card of this round is a {LOW_RANK} or lower"),
)


@routine
def write_figures(state: State, figures: Any, seat_figures: Any) -> None:
    figures[0] = state.rounds
    figures[1] = NOBODY if state.first_round_winner == NO_TARGET else state.first_round_winner
    for space in range(state.rules.spaces):
        for count in range(4):
            figures[2 + 4 * space + count] = state.space_counts[space, count]
    for seat in range(2):
        seat_figures[seat * SEAT_FIGURE_SLOTS] = state.first_ranks[seat]


@routine
def reasons_met(state: State) -> int:
    mine, theirs = state.first_shown[0], state.first_shown[1]
    return int(state.first_round_winner == 0) | int(mine <= LOW_RANK) << 1 | int(theirs <= LOW_RANK) << 2


def breakdowns(rules: Rules) -> list[Breakdown]:
    found = []
    for space, hand_size in enumerate(rules["board"]):
        is_centre = space == len(rules["board"]) // 2
        place = f"space {space} (centre, {hand_size} cards)" if is_centre else f"space {space} ({hand_size} cards)"
        found.append(Breakdown(place, "duel's winner", f"duel_wins_on_{space}", f"duels_on_{space}"))
        if not is_centre:
            found.append(Breakdown(place, "arrow's player", f"arrow_wins_on_{space}", f"rounds_on_{space}"))
    return found
