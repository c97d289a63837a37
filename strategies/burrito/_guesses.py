"""Guesses at face-down cards, for the built-in strategies."""

from tacosim.toolkit import View

# Players feed themselves and upset others.
OWN_CARD, OTHERS_CARD = 2.0, -1.5
SIGN_OF_A_SWAP = 3


def hidden_points(view: View, seat: int) -> float:
    """The likely sum of a meal's unknown cards."""
    player = view.seats[seat]
    if player.hidden == 0:
        return 0.0
    wanted = player.hidden_by[seat]
    for other in range(view.players):
        # Many cards from one other player suggest that an Order Envy took that player's meal.
        if other != seat and player.hidden_by[other] >= SIGN_OF_A_SWAP:
            wanted += player.hidden_by[other]
    return wanted * OWN_CARD + (player.hidden - wanted) * OTHERS_CARD


def blind_points(view: View, seat: int) -> float:
    """The likely value of a card taken at random from a meal."""
    player = view.seats[seat]
    return (player.points + hidden_points(view, seat)) / max(player.meal_size, 1)


def pending_points(view: View) -> float:
    """The likely value of a card that is being played face down."""
    return OWN_CARD if view.pending_target == view.current else OTHERS_CARD
