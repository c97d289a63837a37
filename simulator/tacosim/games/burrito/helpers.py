"""What most scripts want to work out from a view."""

from typing import Any

from tacosim.engine.records import NO_CARD, View, side_of
from tacosim.games.burrito.cards.formulas import meal_points
from tacosim.games.burrito.codes import HOT_SAUCE_BOSS, KINDS
from tacosim.games.burrito.state import MAX_MULTIPLIERS
from tacosim.games.burrito.table import goes_in_meals
from tacosim.jit.build import helper
from tacosim.jit.intrinsics import scramble


@helper
def multiplier(view: View, bosses: int) -> int:
    """What a meal with this many Bosses is multiplied by."""
    return view.rules.multipliers[max(0, min(bosses, MAX_MULTIPLIERS))]


@helper
def meal_score(view: View, seat: int) -> int:
    """The score of a meal as far as it is known, without the head start."""
    return view.seats[seat].score - view.seats[seat].head_start


@helper
def points_change(view: View, seat: int, card: int, copies: int) -> int:
    """How a meal's known points change, before its Bosses, if it gains `copies` of a card. Use -1 for a loss."""
    printed = copies * view.rules.points[card]
    # A user's script for the classic cards has short arrays, and so compiles none of the formulas.
    if len(view.rules.points) == KINDS or not view.rules._has_formulas:
        return printed
    return -view.seats[seat].points + meal_points(view.rules, view, seat, card, copies)


@helper
def score_change(view: View, seat: int, card: int, copies: int) -> int:
    """How a seat's known score changes if its meal gains `copies` of a card. Use -1 for a loss."""
    player = view.seats[seat]
    bosses = player.meal[HOT_SAUCE_BOSS] + copies * (card == HOT_SAUCE_BOSS)
    points = player.points + points_change(view, seat, card, copies)
    return points * multiplier(view, bosses) + player.head_start - player.score


@helper
def opponents(view: View) -> Any:
    """The other players' seats, clockwise from me. `view.seats` has spare ones at its end."""
    return view.seats[1 : view.players]


@helper
def is_partner(view: View, seat: int) -> bool:
    """True if another seat is on my team."""
    return seat != 0 and seat < view.players and side_of(view.rules.teams, seat) == 0


@helper
def leader(view: View) -> int:
    """The player on another side with the highest known score; of those tied, the first clockwise from me."""
    best = 1
    for seat in range(2, view.players):
        is_ahead = view.seats[seat].score > view.seats[best].score
        best = seat if is_ahead & (side_of(view.rules.teams, seat) != 0) else best
    return best


@helper
def unseen(view: View, card: int) -> int:
    """How many copies of a card could be in the pile, in other hands or face down."""
    placed = view.trash[card] + view.flipped[card] + (view.pending_card == card) + (view.lifted_card == card)
    for seat in range(view.players):
        placed += view.seats[seat].hand[card] + view.seats[seat].meal[card]
    return view.rules.deck[card] - placed


@helper
def is_meal_card(view: View, card: int) -> bool:
    """True if a card, printed or new, goes into a meal. NO_CARD and UNKNOWN do not."""
    return card >= 0 and goes_in_meals(view.rules, card)


@helper
def card_named(view: View, name: str) -> int:
    """The number of the card with this key, or NO_CARD if the rules have none."""
    code = name_code(name)
    for card in range(view.rules.kinds):
        if view.rules.traits[card]._name == code:
            return card
    return NO_CARD


@helper
def name_code(name: str) -> int:
    """A number that stands for a name, since records hold no text."""
    code = 0
    for place in range(len(name)):
        code = scramble(code, ord(name[place]))
    return code
