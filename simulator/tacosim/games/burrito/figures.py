"""What a finished game leaves in its row, and what can explain a playout's end."""

from typing import Any

from tacosim.compiler.routines import routine
from tacosim.engine.job import SEAT_FIGURE_SLOTS
from tacosim.engine.listing import kinds_in
from tacosim.engine.records import State
from tacosim.games.burrito.cards import HOT_SAUCE_BOSS, KEYS, KINDS, MEAL_KINDS, ORDER_ENVY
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
GOOD_SCORE = 10
REASONS = (
    "you play the last card",
    "you play an Order Envy",
    "an opponent plays an Order Envy",
    "your meal ends with a Boss",
    f"you end on {GOOD_SCORE} points or more",
    f"an opponent ends on {GOOD_SCORE} points or more",
)
FIGURES = ("tied",)
PRINTED_SEAT_FIGURES = (*KEYS[:MEAL_KINDS], "associated", *FATES)
ASSOCIATED = MEAL_KINDS
FIRST_FATE = ASSOCIATED + 1
FIRST_NEW_CARD = len(PRINTED_SEAT_FIGURES)


def _new_meal_cards(rules: Rules) -> list[str]:
    return [name for name in new_card_names(rules) if f"cards.{name}.effects" not in rules]


def seat_figures(rules: Rules) -> list[str]:
    return [*PRINTED_SEAT_FIGURES, *_new_meal_cards(rules)]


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
        row[ASSOCIATED] = state.actions_played[seat] | kinds_in(player.meal)
        for fate in range(4):
            row[FIRST_FATE + fate] = state.boss_fates[seat, fate]
        row[FIRST_FATE + 4] = player.meal[HOT_SAUCE_BOSS] if player.points < 0 else 0
        row[FIRST_FATE + 5] = player.meal[HOT_SAUCE_BOSS] if player.points > 0 else 0


@routine
def reasons_met(state: State) -> int:
    others_played, others_best = 0, int(state.scores[1])
    for seat in range(1, state.players):
        others_played |= state.actions_played[seat]
        others_best = max(others_best, state.scores[seat])
    met = state.played_out & 1
    met |= (state.actions_played[0] >> ORDER_ENVY & 1) << 1
    met |= (others_played >> ORDER_ENVY & 1) << 2
    met |= int(state.seats[0].meal[HOT_SAUCE_BOSS] > 0) << 3
    met |= int(state.scores[0] >= GOOD_SCORE) << 4
    return met | int(others_best >= GOOD_SCORE) << 5
