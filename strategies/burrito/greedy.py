"""Makes the move that gains the most points at once, with no thought for later."""

from tacosim.games.burrito import (
    BLOCK,
    CLAIM,
    CRAFTY_CROW,
    DISCARD,
    GIVE,
    HEALTH_INSPECTOR,
    HOT_SAUCE_BOSS,
    INSPECT,
    LIFT,
    MEAL_KINDS,
    NO_TARGET,
    ORDER_ENVY,
    PICKING,
    PLAY,
    SALVAGE,
    SEND_BACK,
    SPOIL,
    UNKNOWN,
    leader,
    meal_score,
    points_change,
    score_change,
)
from tacosim.strategies.burrito._guesses import blind_points, crows_pick, hidden_points, pending_points
from tacosim.strategies.burrito._houserules import (
    answer_points,
    has_new_cards,
    hits_partner,
    holding_points,
    is_new,
    is_ours,
    lasting_points,
    players_gain,
    points_if_held,
    victims_loss,
)
from tacosim.toolkit import Move, View

GAME = "burrito"
PARAMS = {
    "spite": 0.5,  # what an opponent's lost point is worth, beside a point of my own
    "patience": 2,  # the smallest swing that is worth an Order Envy or a No Bueno
}
RANGES = {"spite": (0, 3), "patience": (0, 20)}

A_FRESH_CARD, A_BOSS = 1.5, 4.0  # in points


def for_me(view: View, seat: int, points: float) -> float:
    """What a change in a seat's score is worth to me."""
    return points * (1.0 if is_ours(view, seat) else -view.params.spite)


def gain(view: View, seat: int, card: int, copies: int) -> float:
    return for_me(view, seat, score_change(view, seat, card, copies))


def likely_score(view: View, seat: int) -> float:
    return meal_score(view, seat) + hidden_points(view, seat)


def carry(view: View, card: int, source: int, receiver: int) -> float:
    if card == UNKNOWN:
        points = blind_points(view, source)
        return for_me(view, receiver, points) - for_me(view, source, points)
    return gain(view, source, card, -1) + gain(view, receiver, card, 1)


def lift(view: View, card: int, source: int) -> float:
    """A card from my own meal, which the swapping Crow allows, goes to the leader."""
    return carry(view, card, source, leader(view) if source == 0 else 0)


def crow(view: View, target: int) -> float:
    if view.seats[target].hidden:
        return lift(view, UNKNOWN, target)
    best = lift(view, crows_pick(view, target, 0), target)
    return max(best, lift(view, HOT_SAUCE_BOSS, target)) if view.seats[target].meal[HOT_SAUCE_BOSS] else best


def play_new_card(view: View, player: int, card: int, target: int) -> float:
    own_gain = for_me(view, player, players_gain(view, card) - points_if_held(view, card))
    if view.rules.traits[card].is_meal_card:
        return gain(view, target, card, 1) + for_me(view, target, lasting_points(view, card)) + own_gain
    targeted_play = for_me(view, target, victims_loss(view, card, target)) if target != NO_TARGET else 0.0
    return own_gain - targeted_play


def play(view: View, player: int, card: int, target: int) -> float:
    """What anyone's play is worth to me."""
    if card < MEAL_KINDS:
        return gain(view, target, card, 1)
    if card == UNKNOWN:
        return for_me(view, target, pending_points(view))
    if card == ORDER_ENVY:
        swing = likely_score(view, target) - likely_score(view, player)
        return for_me(view, player, swing) - for_me(view, target, swing)
    if card == CRAFTY_CROW and player == 0:
        return crow(view, target)
    if card == CRAFTY_CROW:
        return carry(view, UNKNOWN, target, player)
    if has_new_cards(view) and is_new(card):
        return play_new_card(view, player, card, target)
    return for_me(view, player, A_FRESH_CARD)


def card_worth(view: View, card: int) -> float:
    """The worth of a card that I could take into my hand."""
    if card == HEALTH_INSPECTOR:
        victim = leader(view) if view.rules.inspector_targeted else 0
        return -for_me(view, victim, likely_score(view, victim))
    if card < HOT_SAUCE_BOSS:
        points = view.rules.points[card]
        return points if points > 0 else -points * view.params.spite
    if has_new_cards(view) and is_new(card):
        return holding_points(view, card)
    return A_BOSS if card == HOT_SAUCE_BOSS else A_FRESH_CARD


def block(view: View) -> float:
    """What a No Bueno would gain me now."""
    stands = play(view, view.current, view.pending_card, view.pending_target)
    return stands if view.blocks % 2 else -stands


def rate(view: View, move: Move) -> float:
    if move.action == PLAY and move.card < HOT_SAUCE_BOSS:
        points = points_change(view, move.target, move.card, 1)
        return for_me(view, move.target, points * view.seats[move.target].multiplier)
    if move.action == DISCARD:
        return -points_if_held(view, move.card)
    if hits_partner(view, move):
        return -A_BOSS
    if move.action == PLAY:
        return play(view, 0, move.card, move.target) - view.params.patience * (move.card == ORDER_ENVY)
    if move.action == BLOCK:
        return block(view) - view.params.patience + 0.01
    if move.action == SALVAGE or move.action == CLAIM:
        return card_worth(view, move.card)
    if move.action == LIFT:
        return lift(view, move.card, move.target)
    if move.action == GIVE:
        return carry(view, view.lifted_card, view.pending_target, move.target)
    if move.action == SEND_BACK:
        return carry(view, move.card, move.target, view.pending_target)
    if move.action == INSPECT:
        return -for_me(view, move.target, likely_score(view, move.target))
    if move.action == SPOIL and move.card != UNKNOWN:
        return gain(view, move.target, move.card, -1)
    return answer_points(view, move) if view.phase >= PICKING else 0.0
