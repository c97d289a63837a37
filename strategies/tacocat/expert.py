"""Prices each card, as a weapon and as a last card, from those still unseen, and spends the cheapest.

Its parameters come from the tuner.
"""

from tacosim.games.tacocat import ATTACK, DEFEND, DUEL, KINDS, RUN, SACRIFICE, SET_ASIDE, unseen
from tacosim.toolkit import Move, View

GAME = "tacocat"
PARAMS = {
    # The exchange, beside an average fresh card.
    "swap": 3.9,
    "swap_first": -1.12,  # more, for the player whose count limits the other
    "swap_high": 10.0,
    "swap_lowest": 6.83,
    "swap_second": 4.0,
    "swap_set": 0.194,
    # Spending a card.
    "strength": 5.58,
    "lowest": 23.6,
    "second": 2.36,
    "shield": 1.4,  # for my last high card
    # What a move achieves.
    "duel": 9.96,
    "duel_size": -0.984,
    "pressure": 3.57,
    "breach": 3.03,
    "jumbo": 3.14,
    "finish": -0.324,  # for an attack that ends the round
    "initiative": 3.6,
    "early_sacrifice": 0.447,
}
RANGES = {
    "swap": (-1, 4),
    "swap_first": (-2, 1),
    "swap_high": (0, 10),
    "swap_lowest": (0, 10),
    "swap_second": (0, 4),
    "swap_set": (-1, 1),
    "strength": (-1, 10),
    "lowest": (0, 30),
    "second": (0, 10),
    "shield": (-3, 3),
    "duel": (-2, 10),
    "duel_size": (-1.5, 0.5),
    "pressure": (-2, 8),
    "breach": (-1, 8),
    "jumbo": (-1, 5),
    "finish": (-2, 4),
    "initiative": (-1, 6),
    "early_sacrifice": (-0.5, 0.5),
}


def standing(view: View, card: int) -> tuple[float, int, int]:
    """The share of unseen cards that are lower than `card`, and how many of mine are lower and higher."""
    lower = mine_lower = 0
    for rank in range(1, KINDS):
        lower += unseen(view, rank) * (rank < card)
        mine_lower += view.hand[rank] * (rank < card)
    mine_up_to = mine_lower + view.hand[card]
    return lower / max(view.pile_size + view.opponent_hand_size, 1), mine_lower, view.hand_size - mine_up_to


def raised(base: float, exponent: int) -> float:
    """A power by repeated squaring, which is several times quicker than `**`."""
    result, left = 1.0, abs(exponent)
    while left:
        result *= base if left % 2 else 1.0
        base, left = base * base, left // 2
    return result if exponent >= 0 else 1 / result


def as_last_card(beats: float) -> float:
    """The rough chance that a card wins a showdown."""
    return raised(1 - beats, 4)


def exchange(view: View, card: int) -> float:
    params = view.params
    beats, lower, _ = standing(view, card)
    place = lower + view.hand[card] - 1
    low_worth = params.swap_lowest if place == 0 else params.swap_second / place
    worth = params.swap_high * raised(beats, 3) + low_worth * as_last_card(beats)
    in_set = view.rules.jumbo_attacks and view.hand[card] > 1
    return params.swap + params.swap_first * (view.arrow == 0) - worth - params.swap_set * in_set


def cost(view: View, card: int, copies: int, beats: float, lower: int, higher: int) -> float:
    """The cost of spending copies of one rank."""
    params = view.params
    left = view.hand[card] - copies
    place = lower + left
    low_worth = params.lowest if place == 0 else params.second / place
    fights_left = min(view.hand_size - 1 - copies, 2) / 2
    is_shield = higher == 0 and left == 0
    strength = (params.strength * copies + params.shield * is_shield) * raised(beats, 3) * fights_left
    return strength + low_worth * (as_last_card(beats) + 0.05 * (place == 0))


def attack(view: View, move: Move) -> float:
    params = view.params
    is_run = move.action == RUN
    rating = params.jumbo * (move.count - 1) + params.finish * (move.count > 1 and view.hand_size - move.count == 1)
    for card in range(move.card, move.card + (move.count if is_run else 1)):
        beats, lower, higher = standing(view, card)
        copies = 1 if is_run else move.count
        rating -= cost(view, card, copies, beats, lower, higher)
        unanswered = raised(beats, view.opponent_hand_size + 1 - move.count)
        rating += copies * params.pressure * raised(beats, 2) + params.breach * unanswered
    return rating


def rate(view: View, move: Move) -> float:
    params = view.params
    if move.action == SET_ASIDE:
        return exchange(view, move.card)
    if move.action == ATTACK or move.action == RUN:
        return attack(view, move)
    if move.action != DUEL and move.action != DEFEND and move.action != SACRIFICE:
        return 0.0
    beats, lower, higher = standing(view, move.card)
    rating = -cost(view, move.card, 1, beats, lower, higher)
    if move.action == DUEL:
        return rating + (params.duel + params.duel_size * view.hand_size) * raised(beats, 2)
    if move.action == SACRIFICE:
        return rating + params.early_sacrifice * (view.hand_size - 2)
    return rating + params.initiative * (not view.breached and view.hand_size > 2) - 0.001 * move.card
