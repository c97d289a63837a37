"""Starting a game from a set position."""

from collections.abc import Mapping
from typing import Any

from tacosim.engine.pile import add_to_pile
from tacosim.engine.position import Position
from tacosim.engine.records import State
from tacosim.errors import InputError
from tacosim.games.burrito.cards import HEALTH_INSPECTOR
from tacosim.games.burrito.engine import set_table, start_play
from tacosim.games.burrito.kinds import card_numbers, card_titles
from tacosim.games.burrito.seats import goes_in_meals
from tacosim.games.burrito.table import cards_to_play_out, gain, in_endgame, serve, throw_away
from tacosim.houserules.settings import Rules


def set_position(state: State, rules: Rules, parts: Mapping[str, Any]) -> None:
    """Cards that are not named form the pile, or if the pile is given they leave the game."""
    known = ("hands", "meals", "trash", "pile", "to_play")
    position = Position(parts, known, card_numbers(rules), card_titles(rules), state)
    set_table(state, int(state.shuffling.key))
    hands, meals = position.cards_by_seat("hands"), position.cards_by_seat("meals")
    for seat, (hand, meal) in enumerate(zip(hands, meals)):
        if HEALTH_INSPECTOR in hand or not all(goes_in_meals(state.rules, card) for card in meal):
            raise InputError("A hand cannot hold an Inspector, and a meal holds only meal cards.")
        for card in hand:
            gain(state, seat, card)
        for card in meal:
            serve(state, seat, card, seat, 1 << seat)
    for card in position.cards("trash"):
        throw_away(state, card, 1)
    position.stack(position.cards("pile"))
    for card, copies in position.deck.left.items():
        if "pile" in parts:
            state.rules.deck[card] -= copies
        else:
            add_to_pile(state, card, copies)
    if in_endgame(state) and any(cards_to_play_out(state, seat) == 0 for seat in range(state.players)):
        raise InputError("That game is already over: a hand is empty in the endgame. Give each seat a card.")
    state.next_seat = position.number("to_play", 0, state.players - 1)
    start_play(state)
