"""The built-ins ask here what new cards are worth, who is on my side, and when house rules end the game."""

from tacosim.games.burrito import (
    CRAFTY_CROW,
    DECLINE,
    HOT_SAUCE_BOSS,
    IN_HAND,
    KINDS,
    NO_CARD,
    NO_TARGET,
    ON_EMPTY_PILE,
    OPTION,
    ORDER_ENVY,
    PLAY,
    REACT,
    UNKNOWN,
    is_partner,
    points_change,
)
from tacosim.toolkit import Move, View

A_CARD, A_TURN, A_LOOK, A_GUARD = 1.5, 2.0, 0.3, 1.0  # in points
CARDS_IN_A_RESHUFFLE = 20  # roughly
SPITE = 0.5  # what an opponent's lost point is worth, where a strategy has no view of its own


def is_new(card: int) -> bool:
    return KINDS <= card < NO_CARD


def has_new_cards(view: View) -> bool:
    """The classic game is faster for asking this first. For a user's script, the first test is a constant."""
    return len(view.rules.points) > KINDS and view.rules.kinds > KINDS


def is_ours(view: View, seat: int) -> bool:
    return seat == 0 or (view.rules.teams > 0 and is_partner(view, seat))


def hits_partner(view: View, move: Move) -> bool:
    if view.rules.teams == 0 or move.action != PLAY or not is_partner(view, move.target):
        return False
    return move.card == CRAFTY_CROW or move.card == ORDER_ENVY or view.rules.points[move.card] < 0


def guard_points(view: View, card: int) -> float:
    """What a card's protection adds to a meal. Users' copies of the built-ins import this."""
    traits = view.rules.traits[card]
    return A_GUARD * (traits.protects_from_crow + traits.protects_from_envy + traits.protects_from_inspector)


def lasting_points(view: View, card: int) -> float:
    """What a card adds to a meal besides its score: by protecting it, or by acting from it."""
    return guard_points(view, card) + view.rules.traits[card].worth_to_target if has_new_cards(view) else 0.0


def points_if_held(view: View, card: int) -> float:
    """What a card scores or does by staying in the hand."""
    return view.rules.traits[card].worth_held if has_new_cards(view) else 0.0


def players_gain(view: View, card: int) -> float:
    """What a new card brings whoever plays it, in points, with what it costs the others."""
    if not has_new_cards(view):
        return 0.0
    traits = view.rules.traits[card]
    cards = min(traits.draw, view.pile_size) + traits.steal
    the_rest = traits.worth_to_player - SPITE * traits.worth_to_others
    return A_CARD * cards + A_TURN * min(traits.again, 1) + A_LOOK * min(traits.peek, 1) + the_rest


def victims_loss(view: View, card: int, victim: int) -> float:
    """What it costs its victim, in points. Cards to play are a gift, even when they are a `burden`."""
    traits, player = view.rules.traits[card], view.seats[victim]
    cards = traits.steal + traits.drop - min(traits.burden, view.pile_size) / 2
    best = 2 if player.hidden else 0
    for kind in range(view.rules.kinds if traits.spoil else 0):
        best = max(best, view.rules.points[kind] * (player.meal[kind] > 0))
    return A_CARD * cards + A_TURN * traits.skip + traits.spoil * best * player.multiplier - traits.worth_to_target


def holding_points(view: View, card: int) -> float:
    """What a new card is worth in the hand, in points."""
    points = view.rules.points[card]
    return (A_CARD if points == 0 else max(points, -points / 2)) + points_if_held(view, card)


def points_at(view: View, place: int, seat: int, card: int, copies: int) -> float:
    """What I gain if a hand or a meal gets `copies` of a card."""
    if seat == NO_TARGET or card == UNKNOWN:
        return 0.0
    if place == IN_HAND:
        points = copies * (2 * A_CARD if card == HOT_SAUCE_BOSS else holding_points(view, card))
    else:
        boss = view.seats[seat].points / 2 if card == HOT_SAUCE_BOSS else 0.0
        points = points_change(view, seat, card, copies) + copies * (boss + lasting_points(view, card))
    return points if is_ours(view, seat) else -SPITE * points


def answer_points(view: View, move: Move) -> float:
    """What it is worth to answer a new card so: by a pick, an option or a reaction."""
    if move.action == DECLINE or not has_new_cards(view):
        return 0.0
    if move.action == REACT or move.action == OPTION:
        return view.rules.traits[move.card].option_worth[move.count if move.action == OPTION else 0]
    leaving = points_at(view, view.pick_from, view.pick_owner, move.card, -1)
    return leaving + points_at(view, view.pick_to, view.receiver, move.card, 1)


def cards_to_come(view: View) -> int:
    return view.pile_size + view.reshuffles_left * CARDS_IN_A_RESHUFFLE


def pile_ends_it_soon(view: View) -> bool:
    """True if the pile ends the game, and this may be my last turn."""
    return view.rules.game_ends == ON_EMPTY_PILE and cards_to_come(view) < view.players
