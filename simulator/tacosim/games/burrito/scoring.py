"""Scores. Printed points are kept up to date as cards move, and formulas are worked out only when a score is read."""

from tacosim.compiler.bits import lowest_bit, without_lowest_bit
from tacosim.compiler.routines import rare_routine, routine
from tacosim.engine.records import EVERYONE, NO_TARGET, NOBODY, Record, State
from tacosim.games.burrito.cards import GAME_OVER, STILL_HELD
from tacosim.games.burrito.formulas import NO_CHANGE, evaluate, meal_points
from tacosim.games.burrito.table import ask, log_happening, rescore


@routine
def settle_scores(rules: Record, table: Record) -> None:
    for seat in range(table.players if rules._has_formulas else 0):
        table.seats[seat].points = meal_points(rules, table, seat, 0, 0)
        rescore(rules, table.seats[seat])


@rare_routine
def score_hands(state: State) -> None:
    for seat in range(state.players):
        left = state.held[seat] & state.rules._scored_in_hand
        while left:
            card, left = lowest_bit(left), without_lowest_bit(left)
            formula = state.rules._book.cards[card].worth_in_hand
            for _ in range(state.seats[seat].hand[card]):
                state.scores[seat] += evaluate(state.rules, state, formula, (seat, seat, seat, 0), NO_CHANGE)
                if state.decider == NOBODY:
                    log_happening(state, STILL_HELD, seat, card, NO_TARGET, EVERYONE)


@routine
def post_scores(state: State, is_final: bool) -> None:
    settle_scores(state.rules, state)
    for seat in range(state.players):
        state.scores[seat] = state.seats[seat].score
    if is_final and state.rules._scored_in_hand:
        score_hands(state)


@rare_routine
def abandon_game(state: State) -> None:
    ask(state, NOBODY, GAME_OVER)
    post_scores(state, False)
    state.tied = False
