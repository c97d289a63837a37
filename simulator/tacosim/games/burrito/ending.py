"""What a learner is shown only as the pile runs out, when exact sums decide the game."""

from typing import Any

from tacosim.compiler.bits import bit_count, lowest_bit, new_word, steps_reached, without_lowest_bit
from tacosim.compiler.routines import routine
from tacosim.engine.encoding import (
    NO_OUTLOOK,
    Layout,
    put_at_least,
    put_bits,
    put_flag,
    put_one_of,
    put_plane,
    put_signed,
)
from tacosim.engine.records import Move, View, side_of
from tacosim.games.burrito import cards
from tacosim.games.burrito.cards import ALL_KINDS, CRAFTY_CROW, NO_BUENO, ORDER_ENVY, TRASH_PANDA
from tacosim.games.burrito.sums import (
    best_lift,
    elsewhere,
    kinds_unplaced,
    lead_after,
    likely_score,
    shift_by_card,
    shifts_by_move,
    shifts_by_play,
)

KNOWN_HAND_BITS = 7
ENDING_INPUTS = Layout(table=102, planes=1, seat=3 + KNOWN_HAND_BITS)
EARLY, LATE, WITHOUT_PILE = STAGES = range(3)
LATE_PILE = 6
LEAD_STEPS = (-6, -3, -2, -1, 0, 1, 2, 3, 4, 7)


@routine
def stage_of(view: View) -> int:
    if view.reshuffles_left or view.pile_size > LATE_PILE:
        return EARLY
    return LATE if view.pile_size else WITHOUT_PILE


@routine
def outlook_of(view: View, move: Move) -> int:
    """The class of my lead after the move."""
    own, other, target = shifts_by_move(view, move)
    return NO_OUTLOOK + 1 + bit_count(steps_reached(lead_after(view, own, other, target), LEAD_STEPS))


@routine
def encode_swings(view: View, rival: int, lead: int, words: Any, place: int) -> int:
    """Where my lead over my nearest rival can go: up and down, by my cards and by those that others may hold."""
    my_up = my_down = their_up = their_down = all_up = all_down = my_plain = their_plain = 0
    left = int(view.rules._meal_cards)
    while left:
        card, left = lowest_bit(left), without_lowest_bit(left)
        mine, theirs = int(view.hand[card]), max(elsewhere(view, card), 0)
        on_me, on_rival = shift_by_card(view, 0, card, 1), shift_by_card(view, rival, card, 1)
        up, down = max(on_me, -on_rival, 0), max(-on_me, on_rival, 0)
        my_up, my_down = max(my_up, up * (mine > 0)), max(my_down, down * (mine > 0))
        their_up, their_down = max(their_up, up * (theirs > 0)), max(their_down, down * (theirs > 0))
        all_up += mine * up - theirs * down
        all_down += theirs * up - mine * down
        my_plain += mine
        their_plain += theirs
    crows, their_crows = int(view.hand[CRAFTY_CROW]), max(elsewhere(view, CRAFTY_CROW), 0)
    gain, loss = best_lift(view, 0, rival)
    their_gain, my_loss = best_lift(view, rival, 0)
    my_up = max(my_up, (gain - loss) * (crows > 0))
    their_down = max(their_down, (their_gain - my_loss) * (their_crows > 0))
    all_up += crows * (gain - loss) - their_crows * (their_gain - my_loss)
    word, width = new_word(), 0
    width = put_signed(word, width, lead + my_up, (1, 4))
    width = put_signed(word, width, lead - their_down, (1, 4))
    width = put_signed(word, width, lead + my_up - their_down, (1, 3))
    width = put_signed(word, width, lead - my_down, (1, 4))
    width = put_signed(word, width, lead + their_up, (1, 4))
    width = put_signed(word, width, lead - my_down + their_up, (1, 3))
    width = put_signed(word, width, lead + all_up, (1, 3, 6))
    width = put_signed(word, width, lead + all_down, (1, 3, 6))
    width = put_one_of(word, width, my_plain, 5)
    width = put_one_of(word, width, their_plain, 7)
    return put_bits(words, place, word[0], width)


@routine
def encode_race(view: View, players: int, race_lead: int, words: Any, place: int) -> int:
    """Who holds the cards that decide the race to the last card. A block sheds a card out of turn."""
    blocks, their_blocks = int(view.hand[NO_BUENO]), elsewhere(view, NO_BUENO)
    steps = (1, players + 1)
    word, width = new_word(), 0
    width = put_signed(word, width, race_lead + players * blocks, steps)
    width = put_signed(word, width, race_lead - players * their_blocks, steps)
    width = put_signed(word, width, race_lead + players * (blocks - their_blocks), steps)
    width = put_signed(word, width, blocks - their_blocks, (1, 2, 3))
    width = put_signed(word, width, view.hand[ORDER_ENVY] - elsewhere(view, ORDER_ENVY), (1, 2))
    width = put_signed(word, width, view.hand[TRASH_PANDA] - elsewhere(view, TRASH_PANDA), (1, 2))
    width = put_one_of(word, width, view.seats[0].hand_size - blocks, 6)
    width = put_at_least(word, width, their_blocks, (4, 5))
    width = put_flag(word, width, blocks >= 4)
    width = put_at_least(word, width, view.trash[NO_BUENO], (2, 3))
    width = put_flag(word, width, view.trash[ORDER_ENVY] >= 2)
    width = put_flag(word, width, view.trash[TRASH_PANDA] >= 2)
    return put_bits(words, place, word[0], width)


@routine
def encode_known_hand(view: View, seat: int, words: Any, place: int) -> int:
    player, known = view.seats[seat], 0
    for card in range(ALL_KINDS):
        known += player.hand[card]
    word, width = new_word(), 0
    width = put_at_least(word, width, player.hand[NO_BUENO], (2, 3))
    width = put_flag(word, width, player.hand[TRASH_PANDA] >= 2)
    width = put_one_of(word, width, player.hand_size - known, 4)
    return put_bits(words, place, word[0], width)


@routine
def encode_ending(view: View, kinds: int, players: int, lead: int, race_lead: int, words: Any, place: int) -> int:
    rival = 1
    for seat in range(2, players):
        is_ahead = likely_score(view, seat) > likely_score(view, rival)
        rival = seat if is_ahead and side_of(view.rules.teams, seat) else rival
    place = encode_swings(view, rival, lead, words, place)
    place = encode_race(view, players, race_lead, words, place)
    lead_if_it_stands = 0
    if view.phase == cards.BLOCKING:
        own, other = shifts_by_play(view, view.current, view.pending_card, view.pending_target)
        lead_if_it_stands = lead_after(view, own, other, view.pending_target)
    place = put_signed(words, place, lead_if_it_stands, (1, 2, 4, 7))
    place = put_signed(words, place, lead, (5, 7, 11))
    place = put_flag(words, place, view.pile_size == LATE_PILE)
    place = put_plane(words, place, kinds_unplaced(view, players), kinds)
    best_score = max(likely_score(view, 0), likely_score(view, rival))
    for seat in range(players):
        place = put_at_least(words, place, best_score - likely_score(view, seat), (2, 4, 7))
        place = encode_known_hand(view, seat, words, place) if seat else place + KNOWN_HAND_BITS
    return place
