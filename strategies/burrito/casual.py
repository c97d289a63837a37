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
    MEAL_KINDS,
    NO_BUENO,
    NO_TARGET,
    ORDER_ENVY,
    PICKING,
    PLAY,
    SALVAGE,
    SEND_BACK,
    SPOIL,
    UNKNOWN,
    is_meal_card,
    leader,
    meal_score,
    points_change,
)
from tacosim.strategies.burrito._guesses import hidden_points
from tacosim.strategies.burrito._houserules import (
    answer_points,
    has_new_cards,
    hits_partner,
    is_new,
    is_ours,
    lasting_points,
    players_gain,
    points_if_held,
    victims_loss,
)
from tacosim.strategies.common._slips import slips_now, whim
from tacosim.toolkit import Move, View, random_below

GAME = "burrito"
PARAMS = {"slips": 0.05}  # the share of its decisions that it makes at random; 0.3 to 0.5 may stand for a child
RANGES = {"slips": (0, 1)}

AN_ACTION, A_SWAP = 1.5, 3.0  # in points: what a Panda or a Fight seems worth, and the least that an Envy must gain


def meal(view: View, seat: int) -> float:
    return meal_score(view, seat) + hidden_points(view, seat)


def taste(view: View, card: int, seat: int, copies: int = 1) -> float:
    """What a card seems to add to a meal, or with -1 copies to be worth in it. A face-down one is taken for food."""
    if card == HOT_SAUCE_BOSS:
        return meal(view, seat) / 2
    return 1.0 if card == UNKNOWN else copies * points_change(view, seat, card, copies) + lasting_points(view, card)


def for_me(view: View, seat: int, points: float) -> float:
    """It cares for its own side's meals, and for the leader's more than for the others'."""
    return points if is_ours(view, seat) else -points * (0.9 if seat == leader(view) else 0.4)


def play(view: View, card: int, target: int) -> float:
    if is_meal_card(view, card):
        return for_me(view, target, taste(view, card, target)) + players_gain(view, card)
    if card == ORDER_ENVY:
        return meal(view, target) - meal(view, 0) - A_SWAP
    if card == CRAFTY_CROW:
        return for_me(view, target, -min(meal(view, target), 3.0))
    if has_new_cards(view) and is_new(card):
        targeted_play = 0.0 if target == NO_TARGET else for_me(view, target, -victims_loss(view, card, target))
        return players_gain(view, card) + targeted_play
    return AN_ACTION


def hurts_me(view: View) -> bool:
    """True if the play, as it now stands, hurts my side."""
    card, target = view.pending_card, view.pending_target
    if is_ours(view, view.current):
        return view.blocks % 2 == 1
    if view.blocks % 2 == 1 or not is_ours(view, target):
        return False
    is_gift = is_meal_card(view, card) and taste(view, card, target) >= 0
    is_good_swap = card == ORDER_ENVY and meal(view, view.current) >= meal(view, target)
    return not (is_gift or is_good_swap)


def appeal(view: View, move: Move) -> float:
    """Most moves serve a printed card or discard one. Kept short, this is compiled into its caller."""
    if hits_partner(view, move):
        return -A_SWAP
    if move.action == PLAY and move.card < MEAL_KINDS:
        return for_me(view, move.target, taste(view, move.card, move.target))
    if move.action == DISCARD:
        return -1.0 * (move.card == NO_BUENO) - points_if_held(view, move.card)
    return rarer_appeal(view, move)


def rarer_appeal(view: View, move: Move) -> float:
    if move.action == PLAY:
        return play(view, move.card, move.target) - points_if_held(view, move.card)
    if view.phase >= PICKING:
        return answer_points(view, move)
    if move.action == BLOCK:
        return 1.0 if hurts_me(view) else -1.0
    if move.action == SALVAGE or move.action == CLAIM:
        if move.card == HEALTH_INSPECTOR:
            return AN_ACTION if view.rules.inspector_targeted else -meal(view, 0) - AN_ACTION
        return taste(view, move.card, 0) if is_meal_card(view, move.card) else AN_ACTION
    if move.action == LIFT or move.action == SEND_BACK or move.action == SPOIL:
        return for_me(view, move.target, -taste(view, move.card, move.target, -1))
    if move.action == GIVE:
        return for_me(view, move.target, taste(view, view.lifted_card, move.target))
    return for_me(view, move.target, -meal(view, move.target)) if move.action == INSPECT else 0.0


def choose(view: View, moves: Sequence[Move]) -> Move:
    if slips_now(view):
        return moves[random_below(view, len(moves))]
    return max(moves, key=lambda move: appeal(view, move) + whim(view))
