"""Plays as a newcomer is taught to: feeds itself, hurts the leader and blocks what hurts it. It counts no cards."""

from collections.abc import Sequence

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
    NO_BUENO,
    NO_TARGET,
    ORDER_ENVY,
    PLAY,
    SALVAGE,
    SEND_BACK,
    SPOIL,
    UNKNOWN,
    is_meal_card,
    leader,
    meal_score,
)
from tacosim.strategies.burrito._guesses import hidden_points
from tacosim.strategies.burrito._houserules import guard_points, is_new, players_gain, victims_loss
from tacosim.strategies.common._slips import slips_now, whim
from tacosim.toolkit import Move, View, random_below

GAME = "burrito"
PARAMS = {"slips": 0.05}  # the share of its decisions that it makes at random; 0.3 to 0.5 may stand for a child
RANGES = {"slips": (0, 1)}

AN_ACTION, A_SWAP = 1.5, 3.0  # in points: what a Panda or a Fight seems worth, and the least that an Envy must gain


def meal(view: View, seat: int) -> float:
    return meal_score(view, seat) + hidden_points(view, seat)


def taste(view: View, card: int, seat: int) -> float:
    """What a card seems to add to a meal. A face-down one is taken for food."""
    if card == HOT_SAUCE_BOSS:
        return meal(view, seat) / 2
    return 1.0 if card == UNKNOWN else view.rules.points[card] + guard_points(view, card)


def for_me(view: View, seat: int, points: float) -> float:
    """It cares for its own meal, and for the leader's more than for the others'."""
    return points if seat == 0 else -points * (0.9 if seat == leader(view) else 0.4)


def play(view: View, card: int, target: int) -> float:
    if is_meal_card(view, card):
        return for_me(view, target, taste(view, card, target))
    if card == ORDER_ENVY:
        return meal(view, target) - meal(view, 0) - A_SWAP
    if card == CRAFTY_CROW:
        return for_me(view, target, -min(meal(view, target), 3.0))
    if is_new(card):
        blow = 0.0 if target == NO_TARGET else for_me(view, target, -victims_loss(view, card, target))
        return players_gain(view, card) + blow
    return AN_ACTION


def hurts_me(view: View) -> bool:
    """Whether the play, as it now stands, does."""
    card = view.pending_card
    if view.current == 0:
        return view.blocks % 2 == 1
    is_gift = is_meal_card(view, card) and taste(view, card, 0) >= 0
    is_good_swap = card == ORDER_ENVY and meal(view, view.current) >= meal(view, 0)
    return view.blocks % 2 == 0 and view.pending_target == 0 and not (is_gift or is_good_swap)


def appeal(view: View, move: Move) -> float:
    if move.action == PLAY:
        return play(view, move.card, move.target)
    if move.action == DISCARD:
        return -1.0 * (move.card == NO_BUENO)
    if move.action == BLOCK:
        return 1.0 if hurts_me(view) else -1.0
    if move.action == SALVAGE or move.action == CLAIM:
        if move.card == HEALTH_INSPECTOR:
            return AN_ACTION if view.rules.inspector_targeted else -meal(view, 0) - AN_ACTION
        return taste(view, move.card, 0) if is_meal_card(view, move.card) else AN_ACTION
    if move.action == LIFT or move.action == SEND_BACK or move.action == SPOIL:
        return for_me(view, move.target, -taste(view, move.card, move.target))
    if move.action == GIVE:
        return for_me(view, move.target, taste(view, view.lifted_card, move.target))
    return for_me(view, move.target, -meal(view, move.target)) if move.action == INSPECT else 0.0


def choose(view: View, moves: Sequence[Move]) -> Move:
    if slips_now(view):
        return moves[random_below(view, len(moves))]
    return max(moves, key=lambda move: appeal(view, move) + whim(view))
