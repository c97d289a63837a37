"""What new cards are worth, judged by their traits, and when house rules end the game. For the built-ins."""

from tacosim.games.burrito import KINDS, NO_CARD, ON_EMPTY_PILE
from tacosim.toolkit import View

A_CARD, A_TURN, A_LOOK, A_GUARD = 1.5, 2.0, 0.3, 1.0  # in points
CARDS_IN_A_RESHUFFLE = 20  # roughly


def is_new(card: int) -> bool:
    return KINDS <= card < NO_CARD


def guard_points(view: View, card: int) -> float:
    """What a card's protection adds to a meal."""
    traits = view.rules.traits[card]
    return A_GUARD * (traits.protects_from_crow + traits.protects_from_envy + traits.protects_from_inspector)


def players_gain(view: View, card: int) -> float:
    """What an action card brings whoever plays it, in points."""
    traits = view.rules.traits[card]
    cards = min(traits.draw, view.pile_size) + traits.steal
    return A_CARD * cards + A_TURN * min(traits.again, 1) + A_LOOK * min(traits.peek, 1)


def victims_loss(view: View, card: int, victim: int) -> float:
    """What it costs its victim, in points. Cards to play are a gift, even when they are a `burden`."""
    traits, player = view.rules.traits[card], view.seats[victim]
    cards = traits.steal + traits.drop - min(traits.burden, view.pile_size) / 2
    best = 2 if player.hidden else 0
    for kind in range(view.rules.kinds if traits.spoil else 0):
        best = max(best, view.rules.points[kind] * (player.meal[kind] > 0))
    return A_CARD * cards + A_TURN * traits.skip + traits.spoil * best * player.multiplier


def holding_points(view: View, card: int) -> float:
    """What a new card is worth in the hand, in points."""
    points = view.rules.points[card]
    return A_CARD if points == 0 else max(points, -points / 2)


def cards_to_come(view: View) -> int:
    return view.pile_size + view.reshuffles_left * CARDS_IN_A_RESHUFFLE


def pile_ends_it_soon(view: View) -> bool:
    """True if the pile ends the game, and this may be my last turn."""
    return view.rules.game_ends == ON_EMPTY_PILE and cards_to_come(view) < view.players
