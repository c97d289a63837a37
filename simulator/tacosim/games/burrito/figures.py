"""What a finished game leaves in its row."""

from typing import Any

from tacosim.compiler.routines import routine
from tacosim.engine.job import ASSOCIATED, KINDS_IN_A_FIGURE, SEAT_FIGURE_SLOTS
from tacosim.engine.listing import kinds_in
from tacosim.engine.records import State
from tacosim.games.burrito.cards import HOT_SAUCE_BOSS, KEYS, KINDS, MEAL_KINDS
from tacosim.games.burrito.kinds import is_meal_key
from tacosim.games.burrito.seats import goes_in_meals
from tacosim.houserules.newcards import new_card_names
from tacosim.houserules.settings import Rules

FATES = {
    "boss_blocked": "Blocked when played",
    "boss_stolen": "Taken from the meal by another's Crow",
    "boss_swapped": "Swapped away by an Order Envy",
    "boss_inspected": "Trashed by an Inspector",
    "boss_negative": "Multiplies a negative meal at the end",
    "boss_positive": "Multiplies a positive meal at the end",
}
FIGURES = ("tied",)
PRINTED_SEAT_FIGURES = (*KEYS[:MEAL_KINDS], ASSOCIATED[0], *FATES)
FIRST_ASSOCIATED, FIRST_FATE = MEAL_KINDS, MEAL_KINDS + 1
FIRST_NEW_CARD = len(PRINTED_SEAT_FIGURES)


def _new_meal_cards(rules: Rules) -> list[str]:
    return [name for name in new_card_names(rules) if is_meal_key(rules, name)]


def seat_figures(rules: Rules) -> list[str]:
    has_many_kinds = KINDS + len(new_card_names(rules)) > KINDS_IN_A_FIGURE
    return [*PRINTED_SEAT_FIGURES, *_new_meal_cards(rules), *(ASSOCIATED[1:] if has_many_kinds else ())]


def plain_figures(rules: Rules) -> list[str]:
    return [*FIGURES, *KEYS[:MEAL_KINDS], *_new_meal_cards(rules)]


@routine
def write_figures(state: State, figures: Any, seat_figures: Any) -> None:
    figures[0] = state.tied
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
