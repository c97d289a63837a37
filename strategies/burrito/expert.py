"""Weighs each move's swing against what its card would be worth later, and plans for Order Envy.

It races to play the last card, which nobody can block, and wants that to be an Order Envy. While it
holds one, it spoils its own meal and feeds the leader's. Its parameters come from the tuner.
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
    KINDS,
    LIFT,
    MEAL_KINDS,
    NO_BUENO,
    NO_TARGET,
    ON_LAST_CARD,
    OPEN,
    ORDER_ENVY,
    PICKING,
    PLAY,
    SALVAGE,
    SEND_BACK,
    SPOIL,
    TRASH_PANDA,
    TURN,
    UNKNOWN,
    leader,
    multiplier,
    points_change,
)
from tacosim.strategies.burrito._guesses import (
    blind_points,
    crows_pick,
    hidden_points,
    likely_hand_size,
    pending_points,
)
from tacosim.strategies.burrito._houserules import (
    answer_points,
    cards_to_come,
    has_new_cards,
    hits_partner,
    holding_points,
    is_new,
    is_ours,
    lasting_points,
    pile_ends_it_soon,
    players_gain,
    victims_loss,
)
from tacosim.toolkit import Move, View

GAME = "burrito"
PARAMS = {
    # What a point in a meal is worth to me, where one in my own is 1.
    "spite_leader": 1.6,  # negated, like the next
    "spite_others": 0.156,
    "plan_self": -1.94,  # while I plan to end on an Order Envy
    "plan_leader": 4.68,
    "plan_crowd": 0.572,  # how far I follow that plan against two or more
    "plan_hidden": 0.056,  # and then if meals are hidden
    "inspector_fear": 0.252,
    "growth": 0.486,  # points that a meal will gain, for each card left in the pile
    # What a card is worth in the hand.
    "keep_food": 1.99,
    "keep_ache": -1.09,
    "keep_boss": 19.2,
    "keep_panda": 51.3,
    "keep_crow": -9.74,
    "keep_envy": 988.0,
    "keep_fight": -4.77,
    "keep_no_bueno": 153.0,
    # The share of that which counts once the pile is gone, and then if I trail in the race.
    "late": 0.599,
    "late_envy": 4.85,
    "late_no_bueno": 4.98,
    "hurry": 0.533,
    "spare_envy": -0.502,  # what a second Order Envy is worth, as a share of the first
    # Other plays. A `_race` counts only if the play wins or loses me the race.
    "fight": 200.0,
    "late_fight": -6.85,
    "panda": 0.372,
    "panda_envy": 142.0,
    "panda_no_bueno": 141.0,
    "panda_race": 42.4,
    "crow_threat": 2.71,
    "envy_gift": 974.0,  # the cost of handing over another Order Envy
    "envy_race": 385.0,
    "block_cost": 209.0,
    "crowd_block_cost": 82.5,
    "block_trailing": 7.9,
    "block_race": 21.0,
    "late_block_cost": -59.3,
}
RANGES = {
    "spite_leader": (-0.5, 2),
    "spite_others": (-1.5, 1.5),
    "plan_self": (-8, 1.5),
    "plan_leader": (-1.5, 6),
    "plan_crowd": (0, 1),
    "plan_hidden": (0, 1),
    "inspector_fear": (0, 0.5),
    "growth": (0, 1),
    "keep_food": (-2, 8),
    "keep_ache": (-5, 6),
    "keep_boss": (-10, 40),
    "keep_panda": (-10, 60),
    "keep_crow": (-10, 80),
    "keep_envy": (0, 1000),
    "keep_fight": (-20, 30),
    "keep_no_bueno": (-20, 250),
    "late": (0, 3),
    "late_envy": (0, 7),
    "late_no_bueno": (-1, 5),
    "hurry": (0, 1.5),
    "spare_envy": (-0.6, 1.2),
    "fight": (-30, 200),
    "late_fight": (-20, 20),
    "panda": (-1, 1.5),
    "panda_envy": (-60, 400),
    "panda_no_bueno": (-40, 160),
    "panda_race": (-20, 250),
    "crow_threat": (0, 12),
    "envy_gift": (0, 1000),
    "envy_race": (-50, 500),
    "block_cost": (-30, 250),
    "crowd_block_cost": (-20, 100),
    "block_trailing": (-30, 80),
    "block_race": (-50, 160),
    "late_block_cost": (-60, 40),
}
UNTHINKABLE = 1e9


def race_lead(view: View, partner: int, change: int) -> int:
    """The turns by which I run out of cards first, if all draw and play one a turn. Below zero, I trail.

    That is after I have exchanged hands with `partner` (0 for nobody), and my hand has changed by `change`.
    """
    players = view.players
    mine = view.seats[0].hand_size - (view.phase == TURN)
    guessed = 0 if view.rules.show_hand_sizes else likely_hand_size(view)
    direction = -1 if view.is_reversed else 1
    first_without_draw = (view.current + direction * (1 + view.pile_size)) % players
    my_last = soonest = 1000
    for seat in range(players):
        size = view.seats[partner if seat == 0 else seat].hand_size
        size = mine if seat == partner else guessed if size == HIDDEN else size
        waits = direction * (seat - first_without_draw)
        waits += players * (waits < 0)
        if seat == 0:
            my_last = waits + players * (size + change)
        else:
            soonest = min(soonest, waits + players * size)
    return soonest - my_last


def can_end_on_envy(view: View) -> bool:
    return view.rules.game_ends == ON_LAST_CARD and not view.rules.traits[ORDER_ENVY].not_as_last_card


def is_envy_safe(view: View) -> bool:
    """New cards can guard the meal that I mean to take, or take my Envy first."""
    for card in range(KINDS, view.rules.kinds):
        traits = view.rules.traits[card]
        if view.rules.deck[card] and (traits.protects_from_envy or traits.steal or traits.drop):
            return False
    return True


def likely_score(view: View, seat: int) -> float:
    player = view.seats[seat]
    return (player.points + hidden_points(view, seat)) * player.multiplier


def weight(view: View, seat: int) -> float:
    """What a point in a seat's meal is worth to me."""
    params = view.params
    if seat != 0 and is_ours(view, seat):
        return 1.0
    if seat != 0 and view.seats[seat].score < view.seats[leader(view)].score and view.seats[seat].hidden == 0:
        return -params.spite_others
    usual, planned = (1.0, params.plan_self) if seat == 0 else (-params.spite_leader, params.plan_leader)
    resolve = 1.0 if view.players == 2 else params.plan_crowd if view.rules.meals == OPEN else params.plan_hidden
    counts_on_envy = view.hand[ORDER_ENVY] > 0 and can_end_on_envy(view) and is_envy_safe(view)
    return usual + (planned - usual) * resolve * counts_on_envy


def gain(view: View, seat: int, card: int, copies: int, blind_guess: float) -> float:
    """What I gain if a seat's meal gets `copies` of a card."""
    player = view.seats[seat]
    if card == HOT_SAUCE_BOSS:
        points = player.points + hidden_points(view, seat) + view.params.growth * view.pile_size
        change = points * (multiplier(view, player.meal[HOT_SAUCE_BOSS] + copies) - player.multiplier)
    else:
        change = (
            copies * blind_guess if card == UNKNOWN else points_change(view, seat, card, copies)
        ) * player.multiplier
    inspectors = view.rules.deck[HEALTH_INSPECTOR] - view.trash[HEALTH_INSPECTOR]
    return change * weight(view, seat) * max(0.1, 1 - view.params.inspector_fear * inspectors)


def inspect(view: View, seat: int) -> float:
    return -weight(view, seat) * likely_score(view, seat)


def carry(view: View, card: int, source: int, receiver: int) -> float:
    guess = blind_points(view, source) if card == UNKNOWN else 0.0
    return gain(view, source, card, -1, guess) + gain(view, receiver, card, 1, guess)


def lift(view: View, card: int, source: int) -> float:
    """A card from my own meal, which the swapping Crow allows, goes to the leader."""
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


def race_swing(view: View, partner: int, change: int) -> int:
    """1 if that exchange or change wins me the race, and -1 if it loses it."""
    return (race_lead(view, partner, change) > 0) - (race_lead(view, 0, 0) > 0)


def envy(view: View, player: int, target: int) -> float:
    if is_ours(view, player) == is_ours(view, target):
        return 0.0
    if player != 0 and target != 0:
        ours, theirs = (player, target) if is_ours(view, player) else (target, player)
        return (likely_score(view, theirs) - likely_score(view, ours)) * (1 + view.params.spite_leader)
    params, partner = view.params, max(player, target)
    swing = (likely_score(view, partner) - likely_score(view, 0)) * (1 + params.spite_leader)
    if not view.rules.envy_swaps_hands:
        return swing
    if (
        view.last_card
        or not can_end_on_envy(view)
        or (cards_to_come(view) == 0 and view.phase == TURN and view.seats[0].hand_size == 1)
    ):
        return swing
    gift = view.hand[ORDER_ENVY] > (view.phase == TURN)
    # Against two or more, the race is too open to be worth a meal.
    race = race_swing(view, partner, 0) if view.players == 2 else 0
    return swing - params.envy_gift * gift + params.envy_race * race


def worth(view: View, card: int) -> float:
    """What a card is worth in the hand."""
    params = view.params
    if card < HOT_SAUCE_BOSS:
        points = view.rules.points[card]
        return points * params.keep_food if points > 0 else -points * params.keep_ache
    if has_new_cards(view) and is_new(card):
        return holding_points(view, card)
    kept = (
        params.keep_boss,
        params.keep_panda,
        params.keep_crow,
        params.keep_envy,
        params.keep_fight,
        params.keep_no_bueno,
    )
    return kept[card - HOT_SAUCE_BOSS]


def keeping(view: View, card: int) -> float:
    """What I give up by spending a card now."""
    kept = worth(view, card) * (view.params.spare_envy if card == ORDER_ENVY and view.hand[card] > 1 else 1.0)
    if pile_ends_it_soon(view):
        return 0.0
    return kept if cards_to_come(view) > 0 else kept * late_share(view, card)


def late_share(view: View, card: int) -> float:
    params, lead = view.params, race_lead(view, 0, 0)
    plays_in_hand = view.seats[0].hand_size - view.rules.traits[card].not_as_last_card
    if lead < view.players * (2 - plays_in_hand) and card != NO_BUENO:
        return 0.0  # this is my last chance to play it
    late = params.late_envy if card == ORDER_ENVY else params.late_no_bueno if card == NO_BUENO else params.late
    return late * (params.hurry if lead < 0 else 1.0)


def panda(view: View) -> float:
    params, best = view.params, 0.0
    for card in range(ORDER_ENVY):
        if view.trash[card] and card != TRASH_PANDA:
            best = max(best, worth(view, card))
    for card in range(KINDS, view.rules.kinds):
        best = max(best, worth(view, card) * (view.trash[card] > 0))
    prizes = params.panda_envy * (view.trash[ORDER_ENVY] > 0) + params.panda_no_bueno * (view.trash[NO_BUENO] > 0)
    return best * params.panda + prizes + params.panda_race * race_swing(view, 0, 1)


def play_new_card(view: View, player: int, card: int, target: int) -> float:
    traits = view.rules.traits[card]
    spite = view.params.spite_leader
    worth_to_me = players_gain(view, card) * (1.0 if is_ours(view, player) else -spite)
    if traits.is_meal_card:
        return gain(view, target, card, 1, 0.0) + weight(view, target) * lasting_points(view, card) + worth_to_me
    if target != NO_TARGET:
        worth_to_me += victims_loss(view, card, target) * (-1.0 if is_ours(view, target) else spite)
    return worth_to_me


def play(view: View, player: int, card: int, target: int) -> float:
    """What anyone's play is worth to me."""
    if card < MEAL_KINDS or card == UNKNOWN:
        return gain(view, target, card, 1, pending_points(view))
    if card == ORDER_ENVY:
        return envy(view, player, target)
    if card == CRAFTY_CROW:
        return crow(view, player, target)
    if has_new_cards(view) and is_new(card):
        return play_new_card(view, player, card, target)
    if player != 0:
        return (
            0.0
            if is_ours(view, player)
            else -view.params.panda_envy * (card == TRASH_PANDA and view.trash[ORDER_ENVY] > 0)
        )
    if card == FOOD_FIGHT:
        return view.params.fight if view.pile_size >= view.players else view.params.late_fight
    return panda(view)


def block(view: View) -> float:
    params = view.params
    stands = play(view, view.current, view.pending_card, view.pending_target)
    early_cost = params.block_cost if view.players == 2 else params.crowd_block_cost
    cost = early_cost if cards_to_come(view) > 0 else params.late_block_cost
    race = params.block_race * race_swing(view, 0, -1) + params.block_trailing * (race_lead(view, 0, 0) < 0)
    return (stands if view.blocks % 2 else -stands) - cost + race


def rate(view: View, move: Move) -> float:
    if hits_partner(view, move):
        return -UNTHINKABLE
    if move.action == PLAY and move.card < MEAL_KINDS:
        return gain(view, move.target, move.card, 1, 0.0) - keeping(view, move.card)
    if move.action == PLAY:
        return play(view, 0, move.card, move.target) - keeping(view, move.card)
    if move.action == DISCARD:
        return -keeping(view, move.card)
    if move.action == BLOCK:
        return block(view)
    if move.action == SALVAGE or move.action == CLAIM:
        victim = leader(view) if view.rules.inspector_targeted else 0
        return inspect(view, victim) if move.card == HEALTH_INSPECTOR else worth(view, move.card)
    if move.action == LIFT:
        return lift(view, move.card, move.target)
    if move.action == GIVE:
        return carry(view, view.lifted_card, view.pending_target, move.target)
    if move.action == SEND_BACK:
        return carry(view, move.card, move.target, view.pending_target)
    if move.action == INSPECT:
        return inspect(view, move.target)
    if move.action == SPOIL:
        return gain(view, move.target, move.card, -1, 0.0)
    return answer_points(view, move) if view.phase >= PICKING else 0.0
