"""What a finished game leaves in its row."""

from collections.abc import Callable
from typing import Any

import numpy as np

from tacosim.compiler.routines import routine
from tacosim.engine.game import SERVED_ON
from tacosim.engine.job import ASSOCIATED, KINDS_IN_A_FIGURE, SEAT_FIGURE_SLOTS
from tacosim.engine.listing import kinds_in
from tacosim.engine.records import State
from tacosim.games.burrito.cards import HOT_SAUCE_BOSS, KEYS, KINDS, MEAL_KINDS
from tacosim.games.burrito.kinds import is_meal_key
from tacosim.games.burrito.seats import goes_in_meals
from tacosim.houserules.newcards import new_card_names
from tacosim.houserules.settings import Rules

MEAL_POINTS = "meal points"
FATES = {
    "boss_blocked": "Blocked when played",
    "boss_stolen": "Taken from the meal by another's Crow",
    "boss_swapped": "Swapped away by an Order Envy",
    "boss_inspected": "Trashed by an Inspector",
    "boss_negative": "Multiplies a negative meal at the end",
    "boss_positive": "Multiplies a positive meal at the end",
}
FIGURES = ("tied", SERVED_ON)
PRINTED_SEAT_FIGURES = (*KEYS[:MEAL_KINDS], ASSOCIATED[0], *FATES, MEAL_POINTS)
FIRST_ASSOCIATED, FIRST_FATE = MEAL_KINDS, MEAL_KINDS + 1
FIRST_NEW_CARD = len(PRINTED_SEAT_FIGURES)


def _new_meal_cards(rules: Rules) -> list[str]:
    return [name for name in new_card_names(rules) if is_meal_key(rules, name)]


def seat_figures(rules: Rules) -> list[str]:
    has_many_kinds = KINDS + len(new_card_names(rules)) > KINDS_IN_A_FIGURE
    return [*PRINTED_SEAT_FIGURES, *_new_meal_cards(rules), *(ASSOCIATED[1:] if has_many_kinds else ())]


def plain_figures(rules: Rules) -> list[str]:
    return ["tied", *KEYS[:MEAL_KINDS], *_new_meal_cards(rules)]


def scored_again(by_seat: Callable[[str], np.ndarray], played: Rules, other: Rules) -> np.ndarray:
    """Each seat's score, had the same meals been multiplied by other rules."""
    bosses = by_seat(KEYS[HOT_SAUCE_BOSS])
    before, after = (np.take([1, *each["hot_sauce_multipliers"]], bosses, mode="clip") for each in (played, other))
    return by_seat("score") + by_seat(MEAL_POINTS) * (after - before)


@routine
def write_figures(state: State, figures: Any, seat_figures: Any) -> None:
    figures[0], figures[1] = state.tied, state.served_on
    for seat in range(state.players):
        player, row = state.seats[seat], seat_figures[seat * SEAT_FIGURE_SLOTS :]
        for card in range(MEAL_KINDS):
            row[card] = player.meal[card]
        slot = FIRST_NEW_CARD
        for card in range(KINDS, state.rules.kinds):
            row[slot] = player.meal[card]
            slot += goes_in_meals(state.rules, card)
        if not state.tracking:
            continue
        associated = state.actions_played[seat] | kinds_in(player.meal)
        row[slot], row[FIRST_ASSOCIATED] = divmod(associated, 1 << KINDS_IN_A_FIGURE)
        for fate in range(4):
            row[FIRST_FATE + fate] = state.boss_fates[seat, fate]
        row[FIRST_FATE + 4] = player.meal[HOT_SAUCE_BOSS] if player.points < 0 else 0
        row[FIRST_FATE + 5] = player.meal[HOT_SAUCE_BOSS] if player.points > 0 else 0
        row[FIRST_FATE + 6] = player.points
