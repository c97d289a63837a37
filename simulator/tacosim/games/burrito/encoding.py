"""Taco vs. Burrito as a learner sees it: only the view, and a few sums that any player could do."""

from typing import Any

from tacosim.compiler.bits import at_least
from tacosim.compiler.routines import routine
from tacosim.engine.encoding import (
    Encoding,
    Layout,
    bit_of,
    put_at_least,
    put_flag,
    put_one_of,
    put_plane,
    put_signed,
)
from tacosim.engine.listing import kinds_in
from tacosim.engine.records import NO_TARGET, UNKNOWN, Move, View
from tacosim.games.burrito import cards, entrynames
from tacosim.games.burrito.cards import ALL_KINDS, HIDDEN
from tacosim.games.burrito.newcards import WITHOUT_VICTIM, card_numbers, is_meal_key, points_of
from tacosim.houserules.settings import Rules

INPUTS = Layout(table=60, planes=9, seat=54, seat_planes=1)
ACTIONS = Layout(table=4, planes=4, seat=2, seat_planes=1)
TABLE_ACTIONS, SEAT_ACTIONS, ACTION_PLANES = ACTIONS.table, ACTIONS.seat, ACTIONS.planes
FAR = 10**6


@routine
def likely_score(view: View, seat: int) -> int:
    """Unknown cards count +2 if the meal's owner played them, or a former owner is likely to have, and else -1."""
    player = view.seats[seat]
    if player.hidden == 0:
        return int(player.score)
    wanted = int(player.hidden_by[seat])
    for other in range(len(player.hidden_by)):
        wanted += player.hidden_by[other] if other != seat and player.hidden_by[other] >= 3 else 0
    return player.score + (3 * wanted - player.hidden) * player.multiplier


@routine
def turns_to_last_card(view: View, players: int, seat: int, first_without_draw: int) -> int:
    """The turns from the pile's end to a seat's last card, if everyone plays one card a turn."""
    size = view.seats[seat].hand_size - int(seat == view.current and view.phase == cards.TURN)
    if view.seats[seat].hand_size == HIDDEN:
        size = view.rules.hand_size - 1
    waits = seat - first_without_draw
    return waits + players * (size + int(waits < 0))


@routine
def encode_table(view: View, words: Any, score_lead: int, race_lead: int) -> int:
    rules = view.rules
    place = put_one_of(words, 0, cards.LIFTING if view.phase == cards.SPOILING else view.phase, 8)
    place = put_flag(words, place, view.phase == cards.SPOILING)
    place = put_at_least(words, place, -view.pile_size, (0, -1, -2, -3, -4, -5, -7, -10, -14, -19, -25, -32))
    place = put_flag(words, place, view.blocks & 1)
    place = put_flag(words, place, view.blocks > 1)
    place = put_flag(words, place, view.last_card)
    place = put_flag(words, place, view.pending_card == UNKNOWN or view.lifted_card == UNKNOWN)
    place = put_at_least(words, place, view.plays_left, (2, 3))
    place = put_at_least(words, place, view.reshuffles_left, (1, 2))
    place = put_flag(words, place, rules.meals == cards.SUPER_SECRET)
    place = put_flag(words, place, not rules.show_hand_sizes)
    place = put_flag(words, place, rules.crow_swaps)
    place = put_flag(words, place, rules.inspector_targeted)
    place = put_flag(words, place, rules.multipliers[2] < 2 * rules.multipliers[1])
    place = put_signed(words, place, score_lead, (1, 2, 3, 4, 6, 9, 13, 20))
    return put_signed(words, place, race_lead, (1, 2, 3, 5, 8))


@routine
def encode_cards(view: View, kinds: int, players: int, words: Any, place: int) -> int:
    place = put_plane(words, place, kinds_in(view.hand), kinds)
    place = put_plane(words, place, bit_of(view.pending_card), kinds)
    place = put_plane(words, place, kinds_in(view.flipped) | bit_of(view.lifted_card), kinds)
    place = put_plane(words, place, at_least(view.hand, 2), kinds)
    place = put_plane(words, place, at_least(view.hand, 3), kinds)
    place = put_plane(words, place, kinds_in(view.trash), kinds)
    # The copies that are in the pile, in other hands or face down.
    none = one = two = 0
    for card in range(min(kinds, ALL_KINDS)):
        left = view.rules.deck[card] - view.hand[card] - view.trash[card] - view.flipped[card]
        for seat in range(players):
            left -= view.seats[seat].meal[card]
        left -= view.pending_card == card
        none |= int(left <= 0) << card
        one |= int(left == 1) << card
        two |= int(left == 2) << card
    place = put_plane(words, place, none, kinds)
    place = put_plane(words, place, one, kinds)
    return put_plane(words, place, two, kinds)


@routine
def encode_seat(view: View, seat: int, kinds: int, words: Any, place: int) -> int:
    player = view.seats[seat]
    place = put_flag(words, place, seat == view.current)
    place = put_flag(words, place, seat == view.pending_target)
    place = put_flag(words, place, seat == (view.last_to_play if view.receiver == NO_TARGET else view.receiver))
    place = put_flag(words, place, player.panda_retakes == 0)
    place = put_flag(words, place, player.skips)
    place = put_one_of(words, place, player.hand_size, 9)
    place = put_at_least(words, place, player.points, (1, 3, 5, 7, 10, 14))
    place = put_at_least(words, place, -player.points, (1, 3, 6))
    place = put_at_least(words, place, player.multiplier, (2, 3))
    place = put_at_least(words, place, player.hidden_by[seat], (1, 2, 4, 6))
    place = put_at_least(words, place, player.hidden - player.hidden_by[seat], (1, 2, 3, 5))
    # One plane serves twice: meal cards by the meal, and the others by what I know of an opponent's hand.
    in_hand = kinds_in(player.hand) & ~view.rules._meal_cards if seat else 0
    return put_plane(words, place, in_hand | kinds_in(player.meal), kinds)


@routine
def encode(view: View, kinds: int, players: int, words: Any) -> int:
    first_without_draw = (view.current + 1 + max(view.pile_size, 0)) % players
    my_score, my_end = likely_score(view, 0), turns_to_last_card(view, players, 0, first_without_draw)
    best_score, first_end = -FAR, FAR
    for seat in range(1, players):
        best_score = max(best_score, likely_score(view, seat))
        first_end = min(first_end, turns_to_last_card(view, players, seat, first_without_draw))
    place = encode_table(view, words, my_score - best_score, first_end - my_end)
    place = encode_cards(view, kinds, players, words, place)
    for seat in range(players):
        score, end = likely_score(view, seat), turns_to_last_card(view, players, seat, first_without_draw)
        place = put_flag(words, place, score >= max(best_score, my_score))
        place = put_flag(words, place, end == min(first_end, my_end))
        place = put_flag(words, place, seat == first_without_draw)
        place = put_signed(words, place, score - my_score, (1, 2, 4, 7, 12, 20))
        place = put_signed(words, place, end - my_end, (1, players + 1, 2 * players + 1))
        place = encode_seat(view, seat, kinds, words, place)
    return place


@routine
def action_of(move: Move, kinds: int) -> int:
    action, card = move.action, int(move.card)
    seat_start = TABLE_ACTIONS + ACTION_PLANES * kinds
    if move.target != NO_TARGET:
        seat_start += int(move.target) * (SEAT_ACTIONS + kinds)
    if action == cards.PLAY:
        return seat_start + SEAT_ACTIONS + card
    if action == cards.DISCARD:
        return TABLE_ACTIONS + card
    if action in (cards.PASS, cards.BLOCK):
        return int(action == cards.BLOCK)
    if action in (cards.GIVE, cards.INSPECT):
        return seat_start + int(action == cards.INSPECT)
    if action == cards.KEEP or card == UNKNOWN:
        return 2 + int(card == UNKNOWN)
    plane = 1 if action in (cards.SALVAGE, cards.CLAIM) else 2 if action == cards.SEND_BACK else 3
    return TABLE_ACTIONS + plane * kinds + card


@routine
def episode_of(view: View) -> tuple[int, int]:
    return 0, 0


def nearest_card(rules: Rules, key: str) -> str:
    if is_meal_key(rules, key):
        points = points_of(rules, key)
        return f"food{min(max(points, 1), 3)}" if points >= 0 else f"ache{min(-points, 3)}"
    effects = {words.partition(" ")[0] for words in rules[f"cards.{key}.effects"]}
    return "food_fight" if effects <= set(WITHOUT_VICTIM) else "crafty_crow"


ENCODING = Encoding(
    version=1,
    inputs=INPUTS,
    actions=ACTIONS,
    encode=encode,
    action_of=action_of,
    episode_of=episode_of,
    kinds=lambda rules: list(card_numbers(rules)),
    input_names=entrynames.input_names,
    action_names=entrynames.action_names,
    nearest_card=nearest_card,
    borrowed_planes=3,
)
