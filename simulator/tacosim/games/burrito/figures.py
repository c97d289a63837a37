"""What a finished game leaves in its row."""

from typing import Any

from tacosim.compiler.routines import routine
from tacosim.engine.job import SEAT_FIGURE_SLOTS
from tacosim.engine.records import State
from tacosim.games.burrito.cards import HOT_SAUCE_BOSS, KEYS, MEAL_KINDS

FATES = {
    "boss_blocked": "Blocked when played",
    "boss_stolen": "Taken from the meal by another's Crow",
    "boss_swapped": "Swapped away by an Order Envy",
    "boss_inspected": "Trashed by an Inspector",
    "boss_negative": "Multiplies a negative meal at the end",
    "boss_positive": "Multiplies a positive meal at the end",
}
FIGURES = ("tied",)
MEAL_FIGURES = KEYS[:MEAL_KINDS]
SEAT_FIGURES = (*MEAL_FIGURES, "associated", *FATES)


@routine
def write_figures(state: State, figures: Any, seat_figures: Any) -> None:
    figures[0] = state.tied
    for seat in range(state.players):
        player, row = state.seats[seat], seat_figures[seat * SEAT_FIGURE_SLOTS :]
        for card in range(MEAL_KINDS):
            row[card] = player.meal[card]
        if not state.tracking:
            continue
        row[MEAL_KINDS] = state.actions_played[seat]
        for card in range(MEAL_KINDS):
            row[MEAL_KINDS] |= int(player.meal[card] > 0) << card
        for fate in range(4):
            row[MEAL_KINDS + 1 + fate] = state.boss_fates[seat, fate]
        row[MEAL_KINDS + 5] = player.meal[HOT_SAUCE_BOSS] if player.points < 0 else 0
        row[MEAL_KINDS + 6] = player.meal[HOT_SAUCE_BOSS] if player.points > 0 else 0
