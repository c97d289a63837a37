"""A third block of a learner's inputs, for what teams and the language of cards add. Other rules leave it off."""

from typing import Any

from tacosim.compiler.bits import at_least, lowest_bit, without_lowest_bit
from tacosim.compiler.routines import rare_routine, routine
from tacosim.engine.encoding import (
    Layout,
    at_least_names,
    bit_of,
    entry_names,
    put_flag,
    put_plane,
    put_signed,
    signed_names,
)
from tacosim.engine.listing import kinds_in
from tacosim.engine.records import View, side_of
from tacosim.games.burrito import cards
from tacosim.games.burrito.formulas import meal_points
from tacosim.games.burrito.language.english import ZONES

GAINS, SCORE_STEPS = (1, 3, 6), (1, 4, 9, 16, 30)
EXTENDED_TABLE = [
    "play goes backwards",
    *(f"phase: {phase}" for phase in ("picking", "choosing", "reacting")),
    *(f"the card to pick {way} a {zone}" for way in ("leaves", "goes to") for zone in ZONES.values()),
]
EXTENDED_PLANES = ["{card} is acting", *at_least_names("points that {card} from my hand would add to my meal", GAINS)]
SEAT = ["is on my side", "has the card to pick", "gets the card to pick", *signed_names("known score", SCORE_STEPS)]
SEAT_PLANES = at_least_names("{card} in the meal", (2, 3))
EXTENDED_INPUTS = Layout(len(EXTENDED_TABLE), len(EXTENDED_PLANES), len(SEAT), len(SEAT_PLANES), is_usually_off=True)


def extended_names(kinds: list[str], players: int) -> list[str]:
    seat, seat_planes = ([f"{{seat}}: {each}" for each in names] for names in (SEAT, SEAT_PLANES))
    return entry_names(kinds, players, EXTENDED_TABLE, EXTENDED_PLANES, seat, seat_planes)


@routine
def encode_gains(view: View, kinds: int, words: Any, place: int) -> int:
    left = kinds_in(view.hand) & view.rules._meal_cards
    while left:
        card, left = lowest_bit(left), without_lowest_bit(left)
        gain = meal_points(view.rules, view, 0, card, 1) - view.seats[0].points
        for plane, least in enumerate(GAINS):
            put_flag(words, place + plane * kinds + card, gain >= least)
    return place + len(GAINS) * kinds


@rare_routine
def encode_extended(view: View, kinds: int, players: int, words: Any, place: int) -> int:
    place = put_flag(words, place, view.is_reversed)
    for phase in (cards.PICKING, cards.CHOOSING, cards.REACTING):
        place = put_flag(words, place, view.phase == phase)
    for zone in (view.pick_from, view.pick_to):
        place = put_plane(words, place, bit_of(zone), cards.ZONE_COUNT)
    place = encode_gains(view, kinds, words, put_plane(words, place, bit_of(view.acting_card), kinds))
    for seat in range(players):
        player = view.seats[seat]
        place = put_flag(words, place, side_of(view.rules.teams, seat) == 0)
        place = put_flag(words, place, seat == view.pick_owner)
        place = put_flag(words, place, seat == view.receiver)
        place = put_signed(words, place, player.score, SCORE_STEPS)
        place = put_plane(words, place, at_least(player.meal, 2), kinds)
        place = put_plane(words, place, at_least(player.meal, 3), kinds)
    return place
