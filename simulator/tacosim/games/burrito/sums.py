"""Sums that a player can do from the view: the likely scores, who runs out of cards first, and what a move shifts."""

from tacosim.compiler.bits import at_least, lowest_bit, without_lowest_bit
from tacosim.compiler.intrinsics import clear
from tacosim.compiler.routines import rare_routine, routine
from tacosim.compiler.vectors import add_counts
from tacosim.engine.listing import kinds_in
from tacosim.engine.records import Move, View
from tacosim.games.burrito import cards
from tacosim.games.burrito.cards import HIDDEN, HOT_SAUCE_BOSS
from tacosim.games.burrito.formulas import meal_points
from tacosim.games.burrito.seats import goes_in_meals
from tacosim.games.burrito.state import MAX_MULTIPLIERS

FAR = 10**6
HIDDEN_POINTS, SCORES = range(2)  # the rows of `by_seat` in the thoughts


@routine
def guess_hidden_points(view: View, seat: int) -> int:
    """Unknown cards count +2 if the meal's owner played them, or a former owner is likely to have, and else -1."""
    player = view.seats[seat]
    if player.hidden == 0:
        return 0
    wanted = int(player.hidden_by[seat])
    for other in range(len(player.hidden_by)):
        wanted += player.hidden_by[other] if other != seat and player.hidden_by[other] >= 3 else 0
    return 3 * wanted - player.hidden


@routine
def work_out(view: View, players: int) -> None:
    """Do the sums that the rest of this file reads again and again. It must come first at each decision."""
    by_seat, left = view._thoughts.by_seat, view._thoughts.by_kind
    clear(left)
    add_counts(left, view.rules.deck, 1)
    add_counts(left, view.hand, -1)
    add_counts(left, view.trash, -1)
    add_counts(left, view.flipped, -1)
    for seat in range(players):
        player, hidden_points = view.seats[seat], guess_hidden_points(view, seat)
        by_seat[HIDDEN_POINTS, seat] = hidden_points
        by_seat[SCORES, seat] = player.score + hidden_points * player.multiplier
        add_counts(left, player.meal, -1)
    if view.pending_card < cards.ALL_KINDS:
        left[view.pending_card] -= 1


@routine
def likely_score(view: View, seat: int) -> int:
    return int(view._thoughts.by_seat[SCORES, seat])


@routine
def elsewhere(view: View, card: int) -> int:
    """The copies that are in the pile, in other hands or face down."""
    return int(view._thoughts.by_kind[card])


@routine
def kinds_elsewhere(view: View, least: int) -> int:
    """A bit for each kind with at least so many such copies."""
    return at_least(view._thoughts.by_kind, least)


@routine
def kinds_unplaced(view: View, players: int) -> int:
    """A bit for each kind with such a copy that is not known to be in a hand. Call it last: it spends the counts."""
    for seat in range(1, players):
        add_counts(view._thoughts.by_kind, view.seats[seat].hand, -1)
    return kinds_elsewhere(view, 1)


@routine
def turns_to_last_card(view: View, players: int, seat: int, first_without_draw: int) -> int:
    """The turns from the pile's end to a seat's last card, if everyone plays one card a turn."""
    size = view.seats[seat].hand_size - int(seat == view.current and view.phase == cards.TURN)
    if view.seats[seat].hand_size == HIDDEN:
        size = view.rules.hand_size - 1
    waits = first_without_draw - seat if view.is_reversed else seat - first_without_draw
    return waits + players * (size + int(waits < 0))


@rare_routine
def shift_by_formulas(view: View, seat: int, card: int, copies: int) -> int:
    player, hidden_points = view.seats[seat], view._thoughts.by_seat[HIDDEN_POINTS, seat]
    bosses = max(0, min(player.meal[HOT_SAUCE_BOSS] + copies * (card == HOT_SAUCE_BOSS), MAX_MULTIPLIERS))
    points = meal_points(view.rules, view, seat, card, copies) + hidden_points
    return points * view.rules.multipliers[bosses] + player.head_start - likely_score(view, seat)


@routine
def shift_by_card(view: View, seat: int, card: int, copies: int) -> int:
    """How a seat's likely score moves if its meal gains a card, or with -1 copies loses one."""
    player = view.seats[seat]
    if view.rules._has_formulas and card < cards.ALL_KINDS:
        return shift_by_formulas(view, seat, card, copies)
    if card != HOT_SAUCE_BOSS:
        return copies * int(view.rules.points[card]) * int(player.multiplier) if card < cards.ALL_KINDS else 0
    bosses = max(0, min(player.meal[HOT_SAUCE_BOSS] + copies, MAX_MULTIPLIERS))
    return (player.points + view._thoughts.by_seat[HIDDEN_POINTS, seat]) * (
        view.rules.multipliers[bosses] - player.multiplier
    )


@routine
def best_lift(view: View, thief: int, owner: int) -> tuple[int, int]:
    """The shifts of both scores, if a Crow takes the known card that opens the widest gap between them."""
    left, gain, loss = kinds_in(view.seats[owner].meal), 0, 0
    while left:
        card = lowest_bit(left)
        left = without_lowest_bit(left)
        more, less = shift_by_card(view, thief, card, 1), shift_by_card(view, owner, card, -1)
        if more - less > gain - loss:
            gain, loss = more, less
    return gain, loss


@routine
def shifts_by_play(view: View, player: int, card: int, target: int) -> tuple[int, int]:
    """How the scores of a card's player and of its target move, if it takes effect."""
    if goes_in_meals(view.rules, card):
        return 0, shift_by_card(view, target, card, 1)
    if card == cards.ORDER_ENVY:
        gap = likely_score(view, target) - likely_score(view, player)
        return gap, -gap
    if card == cards.CRAFTY_CROW:
        return best_lift(view, player, target)
    return 0, 0


@routine
def shifts_by_move(view: View, move: Move) -> tuple[int, int, int]:
    """How the scores move for whoever has the turn and for a target, and that target. Nobody blocks afterwards."""
    action, card, target = move.action, int(move.card), int(move.target)
    is_played = action == cards.PLAY
    if action in (cards.PASS, cards.BLOCK):
        is_played = (view.blocks & 1) == (action == cards.BLOCK)
        card, target = int(view.pending_card), int(view.pending_target)
    if is_played:
        own, other = shifts_by_play(view, view.current, card, target)
        return own, other, target
    if action in (cards.LIFT, cards.SPOIL, cards.SEND_BACK):
        own = shift_by_card(view, 0, card, 1) if action == cards.LIFT else 0
        return own, shift_by_card(view, target, card, -1), target
    if action in (cards.TAKE, cards.SEND):
        own = shift_by_card(view, 0, card, 1) if action == cards.TAKE and view.pick_to == cards.IN_MEAL else 0
        return (
            own * (view.current == 0),
            shift_by_card(view, target, card, -1) * (view.pick_from == cards.IN_MEAL),
            target,
        )
    if action == cards.GIVE:
        return 0, shift_by_card(view, target, view.lifted_card, 1), target
    if card == cards.HEALTH_INSPECTOR and (action == cards.INSPECT or not view.rules.inspector_targeted):
        target = target if action == cards.INSPECT else 0
        return 0, view.seats[target].head_start - likely_score(view, target), target
    return 0, 0, 0


@rare_routine
def team_lead_after(view: View, own: int, other: int, target: int) -> int:
    ours, best = 0, -FAR
    for team in range(view.rules.teams):
        score = 0
        for seat in range(team, view.players, view.rules.teams):
            score += likely_score(view, seat) + own * (seat == view.current) + other * (seat == target)
        ours, best = (ours, max(best, score)) if team else (score, best)
    return ours - best


@routine
def lead_after(view: View, own: int, other: int, target: int) -> int:
    """My side's likely score minus the best other, after these shifts for whoever has the turn and for a target."""
    if view.rules.teams:
        return team_lead_after(view, own, other, target)
    best = -FAR
    for seat in range(1, view.players):
        best = max(best, likely_score(view, seat) + own * (seat == view.current) + other * (seat == target))
    return likely_score(view, 0) + own * (view.current == 0) + other * (target == 0) - best
