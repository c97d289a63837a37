"""Starting a game from a set position."""

from collections.abc import Mapping
from typing import Any

from tacosim.engine.pile import add_to_pile
from tacosim.engine.position import Position
from tacosim.engine.records import State
from tacosim.errors import InputError
from tacosim.games.tacocat.cards import CARDS, TITLES
from tacosim.games.tacocat.engine import give_attack_to
from tacosim.games.tacocat.rounds import clear_round, gain, open_round, set_table
from tacosim.houserules.settings import Rules


def set_position(state: State, rules: Rules, parts: Mapping[str, Any]) -> None:
    """A round's start or, with `to_play`, an attack. Cards that are not named lie under the pile."""
    position = Position(parts, ("hands", "discards", "pile", "pawn", "to_play"), CARDS, TITLES, state)
    set_table(state, int(state.deal_key))
    state.rounds = 1
    state.pawn = position.number("pawn", int(state.pawn), state.rules.spaces - 1)
    clear_round(state)
    hands = position.cards_by_seat("hands")
    if len(hands[0]) != len(hands[1]) or not 2 <= len(hands[0]) <= 12:
        raise InputError("Both hands of a position need the same number of cards, from 2 to 12.")
    for seat, hand in enumerate(hands):
        for card in hand:
            gain(state, seat, card)
    for card in position.cards("discards"):
        state.discards[card] += 1
    top = position.cards("pile")
    for card, copies in position.deck.left.items():
        add_to_pile(state, card, copies)
    position.stack(top)
    if "to_play" in parts:
        give_attack_to(state, position.number("to_play", 0, 1))
    elif state.rules.exchange and state.pile_size < 2 * len(hands[0]):
        raise InputError("The pile is too small for both exchanges. Discard fewer cards, or give to_play.")
    else:
        open_round(state)
