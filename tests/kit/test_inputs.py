"""What a learner is shown of a user's game."""

import pytest

from tacosim.pettingzoo import env

MANY_KINDS = """
from tacosim.kit import Pile, Word, ask, move, win

PLAYERS = 2
CARDS = [f"card{number}" for number in range(100)]


class Table:
    deck = Pile(CARDS, seen_by="nobody")
    played = Pile()
    named = Word(CARDS)


def turn(table, seat):
    table.named = move(table.deck, table.played, ask(seat, CARDS))
    if ask(seat, [False, True]):
        win(table, seat)
"""


@pytest.mark.slow
def test_a_top_card_and_a_word_each_set_their_own_input_among_more_than_a_machine_word_holds(write):
    table = env(write("many.py", MANY_KINDS))
    for card in ("card0", "card62", "card63", "card64", "card99"):
        table.reset(seed=1)
        table.step(table.action_names.index(card))
        bits = table.observe(table.agent_selection)["observation"]
        shown = [name for name, bit in zip(table.observation_names, bits) if bit]
        assert [name for name in shown if name.endswith("on top of played")] == [f"{card} is on top of played"]
        assert [name for name in shown if name.startswith("named is")] == [f"named is {card!r}"]
