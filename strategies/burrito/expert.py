"""Weighs each move's swing against what its card would be worth later, and plans for Order Envy.

It spends cheap cards while Inspectors lurk, and keeps its best one for last, when nobody can block.
Holding an Order Envy, it cares less for its own meal, which it means to trade away.
Its parameters come from `tacosim tune`.
"""

from tacosim.games.burrito import (
    BLOCK,
    CLAIM,
    CRAFTY_CROW,
    DISCARD,
    FOOD_FIGHT,
    GIVE,
    HEALTH_INSPECTOR,
    HIDDEN,
    HOT_SAUCE_BOSS,
    INSPECT,
    LIFT,
    MEAL_KINDS,
    NO_BUENO,
    ORDER_ENVY,
    PLAY,
    SALVAGE,
    SEND_BACK,
    TRASH_PANDA,
    TURN,
    UNKNOWN,
    leader,
    multiplier,
)
from tacosim.strategies.burrito._guesses import blind_points, crows_pick, hidden_points, pending_points
from tacosim.toolkit import Move, View

GAME = "burrito"
PARAMS = {
    # What a point in a meal is worth to me, where one in my own is 1.
    "spite": 0.00426,
    "spite_behind": 0.752,
    "envy_self": -1.16,
    "envy_spite": -0.515,
    "inspector_fear": 0.383,
    "growth": 0.0393,  # points that a meal will gain, for each card left in the pile
    # What a card is worth in the hand.
    "keep_food": 1.77,
    "keep_ache": -0.991,
    "keep_boss": 5.63,
    "keep_panda": 0.894,
    "keep_crow": 14.6,
    "keep_envy": 98.7,
    "keep_fight": -1.86,
    "keep_no_bueno": 18.5,
    # The share of that which still counts once the pile is gone.
    "late": 1.42,
    "late_envy": 2.42,
    "late_no_bueno": 2.4,
    "hurry": 0.953,  # the share left if another player will run out of cards first
    # Other plays.
    "fight": 5.25,
    "late_fight": -4.43,
    "panda": 0.0957,
    "late_panda": 9.97,
    "crow_threat": 1.08,
    "envy_hand": 3.04,  # what giving my hand away costs, for each card of it that I prize
    "block_cost": 23.6,
    "late_block_cost": 3.69,
    "race": 4.9,  # what a shorter hand is worth if it lets me play the last card
}
RANGES = {
    "spite": (0, 3),
    "spite_behind": (0, 1.5),
    "envy_self": (-3, 1.5),
    "envy_spite": (-1.5, 1.5),
    "inspector_fear": (0, 0.5),
    "growth": (0, 1),
    "keep_food": (-1, 3),
    "keep_ache": (-3, 3),
    "keep_boss": (0, 40),
    "keep_panda": (0, 20),
    "keep_crow": (0, 40),
    "keep_envy": (0, 250),
    "keep_fight": (-5, 5),
    "keep_no_bueno": (0, 50),
    "late": (0, 3),
    "late_envy": (0, 3),
    "late_no_bueno": (0, 3),
    "hurry": (0, 1.5),
    "fight": (-5, 10),
    "late_fight": (-15, 5),
    "panda": (0, 2),
    "late_panda": (-10, 30),
    "crow_threat": (0, 4),
    "envy_hand": (-5, 10),
    "block_cost": (0, 60),
    "late_block_cost": (-5, 20),
    "race": (-5, 20),
}


def likely_score(view: View, seat: int) -> float:
    player = view.seats[seat]
    return (player.points + hidden_points(view, seat)) * player.multiplier


def weight(view: View, seat: int) -> float:
    """What a point in a seat's meal is worth to me."""
    params = view.params
    plans_envy = view.hand[ORDER_ENVY] > 0 and view.pending_card != ORDER_ENVY
    if seat == 0:
        return params.envy_self if plans_envy else 1.0
    if view.seats[seat].score < view.seats[leader(view)].score and view.seats[seat].hidden == 0:
        return -params.spite_behind
    return -params.envy_spite if plans_envy else -params.spite


def gain(view: View, seat: int, card: int, copies: int, blind_guess: float) -> float:
    """What I gain if a seat's meal gets `copies` of a card."""
    player = view.seats[seat]
    if card == HOT_SAUCE_BOSS:
        points = player.points + hidden_points(view, seat) + view.params.growth * view.pile_size
        change = points * (multiplier(view, player.meal[HOT_SAUCE_BOSS] + copies) - player.multiplier)
    else:
        change = copies * (blind_guess if card == UNKNOWN else view.rules.points[card]) * player.multiplier
    inspectors = view.rules.deck[HEALTH_INSPECTOR] - view.trash[HEALTH_INSPECTOR]
    return change * weight(view, seat) * max(0.1, 1 - view.params.inspector_fear * inspectors)


def carry(view: View, card: int, source: int, receiver: int) -> float:
    guess = blind_points(view, source) if card == UNKNOWN else 0.0
    return gain(view, source, card, -1, guess) + gain(view, receiver, card, 1, guess)


def lift(view: View, card: int, source: int) -> float:
    """From my own meal, which the swapping Crow allows, a card goes to the leader."""
    return carry(view, card, source, leader(view) if source == 0 else 0)


def crow(view: View, player: int, target: int) -> float:
    """What a Crow is worth to me, if its player takes a Boss or else the best food."""
    victim = view.seats[target]
    if victim.hidden:
        card = UNKNOWN
    elif victim.meal[HOT_SAUCE_BOSS] and target != player:
        card = HOT_SAUCE_BOSS
    else:
        card = crows_pick(view, target, player)
    return lift(view, card, target) if player == 0 else carry(view, card, target, player) * view.params.crow_threat


def envy(view: View, player: int, target: int) -> float:
    swing = likely_score(view, target) - likely_score(view, player)
    if player != 0 and target != 0:
        return 0.0
    prized = view.hand[HOT_SAUCE_BOSS] + view.hand[NO_BUENO] + view.hand[ORDER_ENVY] - (view.phase == TURN)
    cost = view.params.envy_hand * prized * view.rules.envy_swaps_hands
    return (swing if player == 0 else -swing) * (1 + view.params.spite) - cost


def worth(view: View, card: int) -> float:
    """What a card is worth in the hand."""
    params = view.params
    if card < HOT_SAUCE_BOSS:
        points = view.rules.points[card]
        return points * params.keep_food if points > 0 else -points * params.keep_ache
    if card == HEALTH_INSPECTOR:
        target = leader(view) if view.rules.inspector_targeted else 0
        return -weight(view, target) * likely_score(view, target)
    kept = (
        params.keep_boss,
        params.keep_panda,
        params.keep_crow,
        params.keep_envy,
        params.keep_fight,
        params.keep_no_bueno,
    )
    return kept[card - HOT_SAUCE_BOSS]


def cards_ahead(view: View) -> int:
    """By how many cards my hand is the shortest. Below zero, another player runs out first."""
    shortest = 100
    for seat in range(1, view.players):
        size = view.seats[seat].hand_size
        shortest = min(shortest, view.seats[0].hand_size if size == HIDDEN else size)
    return shortest - view.seats[0].hand_size


def keeping(view: View, card: int) -> float:
    """What I give up by spending a card now."""
    params = view.params
    if view.pile_size > 0:
        return worth(view, card)
    late = params.late_envy if card == ORDER_ENVY else params.late_no_bueno if card == NO_BUENO else params.late
    ahead = cards_ahead(view)
    if ahead < 0 and view.seats[0].hand_size + ahead <= 1 and card != NO_BUENO:
        return 0.0  # this is my last turn
    return worth(view, card) * late * (params.hurry if ahead < 0 else 1.0)


def panda(view: View) -> float:
    best = 0.0
    for card in range(HEALTH_INSPECTOR):
        if view.trash[card] and card != TRASH_PANDA:
            best = max(best, worth(view, card))
    return best * view.params.panda + view.params.late_panda * (view.pile_size == 0)


def play(view: View, player: int, card: int, target: int) -> float:
    """What anyone's play is worth to me."""
    if card < MEAL_KINDS or card == UNKNOWN:
        return gain(view, target, card, 1, pending_points(view))
    if card == ORDER_ENVY:
        return envy(view, player, target)
    if card == CRAFTY_CROW:
        return crow(view, player, target)
    side = 1.0 if player == 0 else -1.0 / (view.players - 1)
    if card == FOOD_FIGHT:
        return side * (view.params.fight if view.pile_size >= view.players else view.params.late_fight)
    return side * panda(view)


def block(view: View) -> float:
    params = view.params
    stands = play(view, view.current, view.pending_card, view.pending_target)
    cost = params.block_cost if view.pile_size > 0 else params.late_block_cost
    closes_the_race = view.pile_size < view.players and -1 <= cards_ahead(view) <= 0
    return (stands if view.blocks % 2 else -stands) - cost + params.race * closes_the_race


def rate(view: View, move: Move) -> float:
    if move.action == PLAY:
        return play(view, 0, move.card, move.target) - keeping(view, move.card)
    if move.action == DISCARD:
        return -keeping(view, move.card)
    if move.action == BLOCK:
        return block(view)
    if move.action == SALVAGE or move.action == CLAIM:
        return worth(view, move.card)
    if move.action == LIFT:
        return lift(view, move.card, move.target)
    if move.action == GIVE:
        return carry(view, view.lifted_card, view.pending_target, move.target)
    if move.action == SEND_BACK:
        return carry(view, move.card, move.target, view.pending_target)
    if move.action == INSPECT:
        return -weight(view, move.target) * likely_score(view, move.target)
    return 0.0
