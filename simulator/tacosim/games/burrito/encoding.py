"""Taco vs. Burrito as a learner sees it: only the view, and a few sums that any player could do."""

from typing import Any

from tacosim.compiler.bits import at_least, new_word
from tacosim.compiler.routines import routine
from tacosim.engine.encoding import (
    Encoding,
    Layout,
    bit_of,
    put_at_least,
    put_bits,
    put_flag,
    put_one_of,
    put_plane,
    put_signed,
)
from tacosim.engine.listing import kinds_in
from tacosim.engine.records import NO_TARGET, UNKNOWN, Move, View, side_of
from tacosim.games.burrito import cards, ending, entrynames, extended
from tacosim.games.burrito.kinds import card_numbers, is_meal_key, points_of
from tacosim.games.burrito.newcards import has_victim, is_playable
from tacosim.games.burrito.sums import (
    FAR,
    kinds_elsewhere,
    lead_after,
    likely_score,
    shifts_by_move,
    turns_to_last_card,
    work_out,
)
from tacosim.houserules.settings import Rules

INPUTS = Layout(table=60, planes=9, seat=54, seat_planes=1)
ACTIONS = Layout(table=4, planes=4, seat=2, seat_planes=1)
TABLE_ACTIONS, SEAT_ACTIONS, ACTION_PLANES = ACTIONS.table, ACTIONS.seat, ACTIONS.planes
TAKING, SENDING, LIFTING = range(1, 4)  # the planes of actions after that of discards
ENDING_TABLE, ENDING_PLANES, ENDING_SEAT = ending.ENDING_INPUTS[:3]
AGAINST_A_PARTNER = 60  # of oddness, which comes to over two points of the chance to win


@routine
def encode_table(view: View, words: Any, score_lead: int, race_lead: int) -> int:
    rules = view.rules
    is_for_new_card = cards.SPOILING <= view.phase <= cards.REACTING
    place = put_one_of(words, 0, cards.LIFTING if is_for_new_card else view.phase, 8)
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
def encode_cards(view: View, kinds: int, words: Any, place: int) -> int:
    place = put_plane(words, place, kinds_in(view.hand), kinds)
    place = put_plane(words, place, bit_of(view.pending_card), kinds)
    place = put_plane(words, place, kinds_in(view.flipped) | bit_of(view.lifted_card), kinds)
    place = put_plane(words, place, at_least(view.hand, 2), kinds)
    place = put_plane(words, place, at_least(view.hand, 3), kinds)
    place = put_plane(words, place, kinds_in(view.trash), kinds)
    one, two, three = kinds_elsewhere(view, 1), kinds_elsewhere(view, 2), kinds_elsewhere(view, 3)
    place = put_plane(words, place, ~one, kinds)
    place = put_plane(words, place, one & ~two, kinds)
    return put_plane(words, place, two & ~three, kinds)


@routine
def encode_seat(view: View, seat: int, kinds: int, words: Any, place: int) -> int:
    player = view.seats[seat]
    word, width = new_word(), 0
    width = put_flag(word, width, seat == view.current)
    width = put_flag(word, width, seat == view.pending_target)
    width = put_flag(word, width, seat == (view.last_to_play if view.receiver == NO_TARGET else view.receiver))
    width = put_flag(word, width, player.panda_retakes == 0)
    width = put_flag(word, width, player.skips)
    width = put_one_of(word, width, player.hand_size, 9)
    width = put_at_least(word, width, player.points, (1, 3, 5, 7, 10, 14))
    width = put_at_least(word, width, -player.points, (1, 3, 6))
    width = put_at_least(word, width, player.multiplier, (2, 3))
    width = put_at_least(word, width, player.hidden_by[seat], (1, 2, 4, 6))
    width = put_at_least(word, width, player.hidden - player.hidden_by[seat], (1, 2, 3, 5))
    place = put_bits(words, place, word[0], width)
    # One plane serves twice: meal cards by the meal, and the others by what I know of an opponent's hand.
    in_hand = kinds_in(player.hand) & ~view.rules._meal_cards if seat else 0
    return put_plane(words, place, in_hand | kinds_in(player.meal), kinds)


@routine
def encode(view: View, kinds: int, players: int, stage: int, words: Any) -> int:
    work_out(view, players)
    turns_to_come = 1 + max(view.pile_size, 0)
    first_without_draw = (view.current + (-turns_to_come if view.is_reversed else turns_to_come)) % players
    my_score, my_end = likely_score(view, 0), turns_to_last_card(view, players, 0, first_without_draw)
    best_score, first_end = -FAR, FAR
    for seat in range(1, players):
        best_score = max(best_score, likely_score(view, seat))
        first_end = min(first_end, turns_to_last_card(view, players, seat, first_without_draw))
    lead = lead_after(view, 0, 0, 0) if view.rules.teams else my_score - best_score
    place = encode_table(view, words, lead, first_end - my_end)
    place = encode_cards(view, kinds, words, place)
    for seat in range(players):
        score, end = likely_score(view, seat), turns_to_last_card(view, players, seat, first_without_draw)
        word, width = new_word(), 0
        width = put_flag(word, width, score >= max(best_score, my_score))
        width = put_flag(word, width, end == min(first_end, my_end))
        width = put_flag(word, width, seat == first_without_draw)
        width = put_signed(word, width, score - my_score, (1, 2, 4, 7, 12, 20))
        width = put_signed(word, width, end - my_end, (1, players + 1, 2 * players + 1))
        place = encode_seat(view, seat, kinds, words, put_bits(words, place, word[0], width))
    after_ending = place + ENDING_TABLE + ENDING_PLANES * kinds + ENDING_SEAT * players
    if stage != ending.EARLY:
        place = ending.encode_ending(view, kinds, players, lead, first_end - my_end, words, place)
    return extended.encode_extended(view, kinds, players, words, after_ending) if view.rules._is_extended else place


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
    if action in (cards.PASS, cards.BLOCK, cards.DECLINE, cards.REACT):
        return int(action in (cards.BLOCK, cards.REACT))
    if action == cards.OPTION:
        return (move.count - 1) % TABLE_ACTIONS
    if action in (cards.GIVE, cards.INSPECT):
        return seat_start + int(action == cards.INSPECT)
    if action == cards.KEEP or card == UNKNOWN:
        return 2 + int(card == UNKNOWN)
    if action in (cards.SALVAGE, cards.CLAIM, cards.TAKE):
        return TABLE_ACTIONS + TAKING * kinds + card
    is_my_own = action in (cards.SEND, cards.SPOIL) and move.target == 0
    return TABLE_ACTIONS + (SENDING if action == cards.SEND_BACK or is_my_own else LIFTING) * kinds + card


@routine
def episode_of(view: View) -> tuple[int, int]:
    return 0, 0


@routine
def oddness_of(view: View, move: Move) -> int:
    """Wasting points is a little odd. Helping a rival or harming myself is odder, and hitting a partner very odd."""
    if move.action == cards.DISCARD:
        return int(view.rules.points[move.card] > 0 or move.card == cards.HOT_SAUCE_BOSS)
    if move.action in (cards.PASS, cards.BLOCK):
        return 0
    own, other, target = shifts_by_move(view, move)
    is_ours = target < view.players and side_of(view.rules.teams, target) == 0
    is_on_partner = move.action == cards.PLAY and is_ours and target != 0
    if is_on_partner and (view.rules.points[move.card] < 0 or move.card in (cards.CRAFTY_CROW, cards.ORDER_ENVY)):
        return AGAINST_A_PARTNER
    gain = own + other if is_ours else own - other
    is_boss_given = move.action == cards.PLAY and move.card == cards.HOT_SAUCE_BOSS and not is_ours
    return 2 * int(gain < 0 or (gain == 0 and is_boss_given))


def nearest_card(rules: Rules, key: str) -> str:
    if is_meal_key(rules, key):
        points = points_of(rules, key)
        return f"food{min(max(points, 1), 3)}" if points >= 0 else f"ache{min(-points, 3)}"
    if not is_playable(rules, key):
        return "no_bueno"
    return "crafty_crow" if has_victim(rules, key) else "food_fight"


ENCODING = Encoding(
    inputs=[INPUTS, ending.ENDING_INPUTS, extended.EXTENDED_INPUTS],
    actions=ACTIONS,
    encode=encode,
    action_of=action_of,
    episode_of=episode_of,
    kinds=lambda rules: list(card_numbers(rules)),
    input_names=entrynames.input_names,
    action_names=entrynames.action_names,
    shown_blocks=lambda view: (0, 2) if view.rules._is_extended else (0,),
    stages=len(ending.STAGES),
    stage_of=ending.stage_of,
    outlook_of=ending.outlook_of,
    oddness_of=oddness_of,
    nearest_card=nearest_card,
    borrowed_planes=3,
)
