"""Guesses at face-down cards, hidden hands and what a Crow will take, for the built-in strategies."""

from tacosim.games.burrito import HOT_SAUCE_BOSS, KINDS, NO_CARD
from tacosim.toolkit import View

# Players feed themselves and upset others.
OWN_CARD, OTHERS_CARD = 2.0, -1.5
SIGN_OF_A_SWAP = 3
ABOVE_ANY_CARD = 1000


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


def crows_pick(view: View, owner: int, player: int) -> int:
    """The best card known to be in a meal, Bosses aside, or from the Crow's own player the worst."""
    pick, best = HOT_SAUCE_BOSS, 0
    for card in range(HOT_SAUCE_BOSS):
        points = view.rules.points[card] * (-1 if owner == player else 1)
        appeal = (points + ABOVE_ANY_CARD) * (view.seats[owner].meal[card] > 0)
        pick = card if appeal > best else pick
        best = max(best, appeal)
    for card in range(KINDS, view.rules.kinds):
        appeal = view.rules.points[card] * (-1 if owner == player else 1) + ABOVE_ANY_CARD
        if view.seats[owner].meal[card] and appeal > best:
            pick, best = card, appeal
    return pick


def likely_hand_size(view: View) -> int:
    """An opponent's even share of the cards that are nowhere else."""
    held = -view.pile_size - view.seats[0].hand_size - (view.pending_card != NO_CARD)
    for card in range(view.rules.kinds):
        held += view.rules.deck[card] - view.trash[card]
    for seat in range(view.players):
        held -= view.seats[seat].meal_size
    return held // (view.players - 1)


def pending_points(view: View) -> float:
    """The likely value of a card that is being played face down."""
    return OWN_CARD if view.pending_target == view.current else OTHERS_CARD
