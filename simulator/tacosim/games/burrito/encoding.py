"""A view as a network's inputs, and each move as one of its actions."""

from typing import Any

from tacosim.engine.cards import kinds_in
from tacosim.engine.encoding import (
    NO_LEAD_BUCKET,
    Block,
    Encoding,
    Layout,
    bit_of,
    entry_names,
    put_at_least,
    put_at_most,
    put_bits,
    put_flag,
    put_one_of,
    put_plane,
    put_signed,
)
from tacosim.engine.records import NO_TARGET, UNKNOWN, Move, View, blank, side_of
from tacosim.games.burrito import codes
from tacosim.games.burrito.cards.build import is_extended
from tacosim.games.burrito.cards.english import ZONES
from tacosim.games.burrito.cards.formulas import seen_points
from tacosim.games.burrito.codes import (
    ALL_KINDS,
    CRAFTY_CROW,
    HIDDEN,
    HOT_SAUCE_BOSS,
    NO_BUENO,
    ORDER_ENVY,
    TRASH_PANDA,
    card_numbers,
    is_meal_key,
    points_of,
)
from tacosim.games.burrito.rules import has_victim, is_playable
from tacosim.games.burrito.state import MAX_MULTIPLIERS, VIEW
from tacosim.games.burrito.table import goes_in_meals
from tacosim.houserules.settings import Rules
from tacosim.jit.bits import at_least, bit_count, lowest_bit, new_word, steps_reached, without_lowest_bit
from tacosim.jit.build import rare_routine, routine
from tacosim.jit.intrinsics import clear
from tacosim.jit.simd import add_counts

# Sums that a player can do from the view: the likely scores, who runs out of cards first, and what a move shifts.

FAR = 10**6
HIDDEN_POINTS, SCORES = range(2)  # the rows of `by_seat` in the inference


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
    by_seat, left = view._inference.by_seat, view._inference.by_kind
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
    if view.pending_card < codes.ALL_KINDS:
        left[view.pending_card] -= 1


@routine
def likely_score(view: View, seat: int) -> int:
    return int(view._inference.by_seat[SCORES, seat])


@routine
def elsewhere(view: View, card: int) -> int:
    """The copies that are in the pile, in other hands or face down."""
    return int(view._inference.by_kind[card])


@routine
def kinds_elsewhere(view: View, least: int) -> int:
    """A bit for each kind with at least so many such copies."""
    return at_least(view._inference.by_kind, least)


@routine
def kinds_unplaced(view: View, players: int) -> int:
    """A bit for each kind with such a copy that is not known to be in a hand. Call it last: it spends the counts."""
    for seat in range(1, players):
        add_counts(view._inference.by_kind, view.seats[seat].hand, -1)
    return kinds_elsewhere(view, 1)


@routine
def turns_to_last_card(view: View, players: int, seat: int, first_without_draw: int) -> int:
    """The turns from the pile's end to a seat's last card, if everyone plays one card a turn."""
    size = view.seats[seat].hand_size - int(seat == view.current and view.phase == codes.TURN)
    if view.seats[seat].hand_size == HIDDEN:
        size = view.rules.hand_size - 1
    waits = first_without_draw - seat if view.is_reversed else seat - first_without_draw
    return waits + players * (size + int(waits < 0))


@rare_routine
def shift_by_formulas(view: View, seat: int, card: int, copies: int) -> int:
    player, hidden_points = view.seats[seat], view._inference.by_seat[HIDDEN_POINTS, seat]
    bosses = max(0, min(player.meal[HOT_SAUCE_BOSS] + copies * (card == HOT_SAUCE_BOSS), MAX_MULTIPLIERS))
    points = seen_points(view, seat, card, copies) + hidden_points
    return points * view.rules.multipliers[bosses] + player.head_start - likely_score(view, seat)


@routine
def shift_by_card(view: View, seat: int, card: int, copies: int) -> int:
    """How a seat's likely score moves if its meal gains a card, or with -1 copies loses one."""
    player = view.seats[seat]
    if view.rules._has_formulas and card < codes.ALL_KINDS:
        return shift_by_formulas(view, seat, card, copies)
    if card != HOT_SAUCE_BOSS:
        return copies * int(view.rules.points[card]) * int(player.multiplier) if card < codes.ALL_KINDS else 0
    bosses = max(0, min(player.meal[HOT_SAUCE_BOSS] + copies, MAX_MULTIPLIERS))
    return (player.points + view._inference.by_seat[HIDDEN_POINTS, seat]) * (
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
    if card == codes.ORDER_ENVY:
        gap = likely_score(view, target) - likely_score(view, player)
        return gap, -gap
    if card == codes.CRAFTY_CROW:
        return best_lift(view, player, target)
    return 0, 0


@routine
def shifts_by_move(view: View, move: Move) -> tuple[int, int, int]:
    """How the scores move for whoever has the turn and for a target, and that target. Nobody blocks afterwards."""
    action, card, target = move.action, int(move.card), int(move.target)
    is_played = action == codes.PLAY
    if action in (codes.PASS, codes.BLOCK):
        is_played = (view.blocks & 1) == (action == codes.BLOCK)
        card, target = int(view.pending_card), int(view.pending_target)
    if is_played:
        own, other = shifts_by_play(view, view.current, card, target)
        return own, other, target
    if action in (codes.LIFT, codes.SPOIL, codes.SEND_BACK):
        own = shift_by_card(view, 0, card, 1) if action == codes.LIFT else 0
        return own, shift_by_card(view, target, card, -1), target
    if action in (codes.TAKE, codes.SEND):
        own = shift_by_card(view, 0, card, 1) if action == codes.TAKE and view.pick_to == codes.IN_MEAL else 0
        return (
            own * (view.current == 0),
            shift_by_card(view, target, card, -1) * (view.pick_from == codes.IN_MEAL),
            target,
        )
    if action == codes.GIVE:
        return 0, shift_by_card(view, target, view.lifted_card, 1), target
    if card == codes.HEALTH_INSPECTOR and (action == codes.INSPECT or not view.rules.inspector_targeted):
        target = target if action == codes.INSPECT else 0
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


# What a learner is shown only as the pile runs out, when exact sums decide the game.

EARLY, LATE, WITHOUT_PILE = STAGES = range(3)
LATE_PILE = 6
LEAD_STEPS = (-6, -3, -2, -1, 0, 1, 2, 3, 4, 7)


@routine
def stage_of(view: View) -> int:
    if view.reshuffles_left or view.pile_size > LATE_PILE:
        return EARLY
    return LATE if view.pile_size else WITHOUT_PILE


@routine
def lead_bucket_of(view: View, move: Move) -> int:
    """The class of my lead after the move."""
    own, other, target = shifts_by_move(view, move)
    return NO_LEAD_BUCKET + 1 + bit_count(steps_reached(lead_after(view, own, other, target), LEAD_STEPS))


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
    width = put_signed(word, width, lead + my_up, (1, 4), "my lead after my best card")
    width = put_signed(word, width, lead - their_down, (1, 4), "my lead after their worst card for me")
    width = put_signed(word, width, lead + my_up - their_down, (1, 3), "my lead after both of those")
    width = put_signed(word, width, lead - my_down, (1, 4), "my lead after my worst card")
    width = put_signed(word, width, lead + their_up, (1, 4), "my lead after their best card for me")
    width = put_signed(word, width, lead - my_down + their_up, (1, 3), "my lead after both of these")
    width = put_signed(word, width, lead + all_up, (1, 3, 6), "my lead if all play to win")
    width = put_signed(word, width, lead + all_down, (1, 3, 6), "my lead if all play to lose")
    width = put_one_of(word, width, my_plain, 5, "meal cards in my hand")
    width = put_one_of(word, width, their_plain, 7, "meal cards out of sight")
    return put_bits(words, place, word[0], width)


@routine
def encode_race(view: View, players: int, race_lead: int, words: Any, place: int) -> int:
    """Who holds the cards that decide the race to the last card. A block sheds a card out of turn."""
    blocks, their_blocks = int(view.hand[NO_BUENO]), elsewhere(view, NO_BUENO)
    steps = (1, players + 1)
    word, width = new_word(), 0
    width = put_signed(word, width, race_lead + players * blocks, steps, "my lead in the race, after my blocks")
    width = put_signed(
        word, width, race_lead - players * their_blocks, steps, "my lead in the race, after their blocks"
    )
    width = put_signed(
        word, width, race_lead + players * (blocks - their_blocks), steps, "my lead in the race, after all blocks"
    )
    width = put_signed(word, width, blocks - their_blocks, (1, 2, 3), "my blocks minus theirs")
    width = put_signed(
        word, width, view.hand[ORDER_ENVY] - elsewhere(view, ORDER_ENVY), (1, 2), "my Order Envies minus theirs"
    )
    width = put_signed(
        word, width, view.hand[TRASH_PANDA] - elsewhere(view, TRASH_PANDA), (1, 2), "my Pandas minus theirs"
    )
    width = put_one_of(word, width, view.seats[0].hand_size - blocks, 6, "my cards other than blocks")
    width = put_at_least(word, width, their_blocks, (4, 5), "their blocks")
    width = put_flag(word, width, blocks >= 4, "my blocks >= 4")
    width = put_at_least(word, width, view.trash[NO_BUENO], (2, 3), "blocks in the trash")
    width = put_flag(word, width, view.trash[ORDER_ENVY] >= 2, "Order Envies in the trash >= 2")
    width = put_flag(word, width, view.trash[TRASH_PANDA] >= 2, "Pandas in the trash >= 2")
    return put_bits(words, place, word[0], width)


@routine
def encode_known_hand(view: View, seat: int, words: Any, place: int) -> int:
    player, known = view.seats[seat], 0
    for card in range(ALL_KINDS):
        known += player.hand[card]
    word, width = new_word(), 0
    width = put_at_least(word, width, player.hand[NO_BUENO], (2, 3), "{seat}: known blocks")
    width = put_flag(word, width, player.hand[TRASH_PANDA] >= 2, "{seat}: known Pandas >= 2")
    width = put_one_of(word, width, player.hand_size - known, 4, "{seat}: unknown cards in the hand")
    return put_bits(words, place, word[0] if seat else 0, width)  # my own hand has its planes


@routine
def encode_ending(view: View, kinds: int, players: int, lead: int, race_lead: int, words: Any, place: int) -> int:
    rival = 1
    for seat in range(2, players):
        is_ahead = likely_score(view, seat) > likely_score(view, rival)
        rival = seat if is_ahead and side_of(view.rules.teams, seat) else rival
    place = encode_swings(view, rival, lead, words, place)
    place = encode_race(view, players, race_lead, words, place)
    lead_if_it_stands = 0
    if view.phase == codes.BLOCKING:
        own, other = shifts_by_play(view, view.current, view.pending_card, view.pending_target)
        lead_if_it_stands = lead_after(view, own, other, view.pending_target)
    place = put_signed(words, place, lead_if_it_stands, (1, 2, 4, 7), "my lead if the play stands")
    place = put_signed(words, place, lead, (5, 7, 11), "my lead in the ending")
    place = put_flag(words, place, view.pile_size == LATE_PILE, "the ending has just begun")
    place = put_plane(words, place, kinds_unplaced(view, players), kinds, "{card} may be in any hand")
    best_score = max(likely_score(view, 0), likely_score(view, rival))
    for seat in range(players):
        place = put_at_least(
            words, place, best_score - likely_score(view, seat), (2, 4, 7), "{seat}: points behind the best"
        )
        place = encode_known_hand(view, seat, words, place)
    return place


# A third block of a learner's inputs, for what teams and the language of cards add. Other rules leave it off.

SCORE_STEPS = (1, 4, 9, 16, 30)
PICKED_FROM, PICKED_TO = (
    "|".join(f"the card to pick {way} a {zone}" for zone in ZONES.values()) for way in ("leaves", "goes to")
)


@routine
def encode_gains(view: View, kinds: int, words: Any, place: int) -> int:
    left, some, more, most = kinds_in(view.hand) & view.rules._meal_cards, 0, 0, 0
    while left:
        card, left = lowest_bit(left), without_lowest_bit(left)
        gain = int(view.rules.points[card])
        if view.rules._has_formulas:
            gain = seen_points(view, 0, card, 1) - view.seats[0].points
        some, more, most = some | (gain >= 1) << card, more | (gain >= 3) << card, most | (gain >= 6) << card
    place = put_plane(words, place, some, kinds, "points that {card} from my hand would add to my meal >= 1")
    place = put_plane(words, place, more, kinds, "points that {card} from my hand would add to my meal >= 3")
    return put_plane(words, place, most, kinds, "points that {card} from my hand would add to my meal >= 6")


@rare_routine
def encode_extended(view: View, kinds: int, players: int, words: Any, place: int) -> int:
    place = put_flag(words, place, view.is_reversed, "play goes backwards")
    place = put_flag(words, place, view.phase == codes.PICKING, "phase: picking")
    place = put_flag(words, place, view.phase == codes.CHOOSING, "phase: choosing")
    place = put_flag(words, place, view.phase == codes.REACTING, "phase: reacting")
    place = put_plane(words, place, bit_of(view.pick_from), codes.ZONE_COUNT, PICKED_FROM)
    place = put_plane(words, place, bit_of(view.pick_to), codes.ZONE_COUNT, PICKED_TO)
    place = put_plane(words, place, bit_of(view.acting_card), kinds, "{card} is acting")
    place = encode_gains(view, kinds, words, place)
    for seat in range(players):
        player = view.seats[seat]
        place = put_flag(words, place, side_of(view.rules.teams, seat) == 0, "{seat}: is on my side")
        place = put_flag(words, place, seat == view.pick_owner, "{seat}: has the card to pick")
        place = put_flag(words, place, seat == view.receiver, "{seat}: gets the card to pick")
        place = put_signed(words, place, player.score, SCORE_STEPS, "{seat}: known score")
        place = put_plane(words, place, at_least(player.meal, 2), kinds, "{seat}: {card} in the meal >= 2")
        place = put_plane(words, place, at_least(player.meal, 3), kinds, "{seat}: {card} in the meal >= 3")
    return place


# The actions.


def _has_no_target(rules: Rules, key: str) -> bool:
    return is_playable(rules, key) and not (is_meal_key(rules, key) or has_victim(rules, key))


def action_names(rules: Rules, players: int) -> list[str]:
    """A play with no target has the number of a play on myself."""
    names = entry_names(
        list(card_numbers(rules)),
        players,
        ["pass", "block", "send nothing back", "take, spoil or send back a hidden card"],
        ["discard {card}", "take {card} into my hand", "send {card} back", "lift or spoil {card}"],
        ["give the lifted card to {seat}", "inspect {seat}"],
        ["play {card} on {seat}"],
    )
    if is_extended(rules):
        more = ("option 1, or do not react", "option 2, or react", "option 3", "option 4")
        names[: len(more)] = [f"{name}; or {also}" for name, also in zip(names, more)]
    untargeted = {f"play {key} on me": f"play {key}" for key in card_numbers(rules) if _has_no_target(rules, key)}
    return [untargeted.get(name, name) for name in names]


# Taco vs. Burrito as a learner sees it: only the view, and a few sums that any player could do.

ANY_VIEW = blank(VIEW)
ENDING = Block(lambda players, words: encode_ending(ANY_VIEW, 1, players, 0, 0, words, 0))
EXTENDED = Block(lambda players, words: encode_extended(ANY_VIEW, 1, players, words, 0), is_usually_off=True)
PHASES = ("turn", "blocking", "salvaging", "claiming", "lifting or spoiling", "giving", "sending back", "inspecting")
PHASE_NAMES = "|".join(f"phase: {phase}" for phase in PHASES)
ACTIONS = Layout(table=4, planes=4, seat=2, seat_planes=1)
TABLE_ACTIONS, SEAT_ACTIONS, ACTION_PLANES = ACTIONS.table, ACTIONS.seat, ACTIONS.planes
TAKING, SENDING, LIFTING = range(1, 4)  # the planes of actions after that of discards
ENDING_TABLE, ENDING_PLANES, ENDING_SEAT = ENDING.layout[:3]
AGAINST_A_PARTNER = 60  # of oddness, which comes to over two points of the chance to win


@routine
def encode_table(view: View, words: Any, score_lead: int, race_lead: int) -> int:
    rules = view.rules
    is_for_new_card = codes.SPOILING <= view.phase <= codes.REACTING
    place = put_one_of(words, 0, codes.LIFTING if is_for_new_card else view.phase, 8, PHASE_NAMES)
    place = put_flag(words, place, view.phase == codes.SPOILING, "phase: spoiling")
    place = put_at_most(words, place, view.pile_size, (0, 1, 2, 3, 4, 5, 7, 10, 14, 19, 25, 32), "pile size")
    place = put_flag(words, place, view.blocks & 1, "the play stands blocked")
    place = put_flag(words, place, view.blocks > 1, "blocks >= 2")
    place = put_flag(words, place, view.last_card, "a last card has been played")
    place = put_flag(
        words,
        place,
        view.pending_card == UNKNOWN or view.lifted_card == UNKNOWN,
        "the pending or lifted card is face down",
    )
    place = put_at_least(words, place, view.plays_left, (2, 3), "plays left")
    place = put_at_least(words, place, view.reshuffles_left, (1, 2), "reshuffles left")
    place = put_flag(words, place, rules.meals == codes.SUPER_SECRET, "rules: meals are super-secret")
    place = put_flag(words, place, not rules.show_hand_sizes, "rules: hand sizes are hidden")
    place = put_flag(words, place, rules.crow_swaps, "rules: the Crow swaps")
    place = put_flag(words, place, rules.inspector_targeted, "rules: the Inspector is targeted")
    place = put_flag(
        words, place, rules.multipliers[2] < 2 * rules.multipliers[1], "rules: a second Boss less than doubles a score"
    )
    place = put_signed(words, place, score_lead, (1, 2, 3, 4, 6, 9, 13, 20), "my likely score minus the best other")
    return put_signed(words, place, race_lead, (1, 2, 3, 5, 8), "turns by which I run out of cards first")


@routine
def encode_cards(view: View, kinds: int, words: Any, place: int) -> int:
    place = put_plane(words, place, kinds_in(view.hand), kinds, "{card} in my hand >= 1")
    place = put_plane(words, place, bit_of(view.pending_card), kinds, "{card} is pending")
    place = put_plane(
        words, place, kinds_in(view.flipped) | bit_of(view.lifted_card), kinds, "{card} is flipped or lifted"
    )
    place = put_plane(words, place, at_least(view.hand, 2), kinds, "{card} in my hand >= 2")
    place = put_plane(words, place, at_least(view.hand, 3), kinds, "{card} in my hand >= 3")
    place = put_plane(words, place, kinds_in(view.trash), kinds, "{card} in the trash >= 1")
    one, two, three = kinds_elsewhere(view, 1), kinds_elsewhere(view, 2), kinds_elsewhere(view, 3)
    place = put_plane(words, place, ~one, kinds, "{card} out of sight = 0")
    place = put_plane(words, place, one & ~two, kinds, "{card} out of sight = 1")
    return put_plane(words, place, two & ~three, kinds, "{card} out of sight = 2")


@routine
def encode_seat(view: View, seat: int, kinds: int, words: Any, place: int) -> int:
    player = view.seats[seat]
    word, width = new_word(), 0
    width = put_flag(word, width, seat == view.current, "{seat}: has the turn")
    width = put_flag(word, width, seat == view.pending_target, "{seat}: is the target")
    width = put_flag(
        word,
        width,
        seat == (view.last_to_play if view.receiver == NO_TARGET else view.receiver),
        "{seat}: played last, or receives the lifted card",
    )
    width = put_flag(word, width, player.panda_retakes == 0, "{seat}: may retake no Panda")
    width = put_flag(word, width, player.skips, "{seat}: must miss a turn")
    width = put_one_of(word, width, player.hand_size, 9, "{seat}: hand size")
    width = put_at_least(word, width, player.points, (1, 3, 5, 7, 10, 14), "{seat}: known points")
    width = put_at_most(word, width, player.points, (-1, -3, -6), "{seat}: known points")
    width = put_at_least(word, width, player.multiplier, (2, 3), "{seat}: multiplier")
    width = put_at_least(
        word, width, player.hidden_by[seat], (1, 2, 4, 6), "{seat}: hidden cards played by the meal's owner"
    )
    width = put_at_least(
        word, width, player.hidden - player.hidden_by[seat], (1, 2, 3, 5), "{seat}: hidden cards played by others"
    )
    place = put_bits(words, place, word[0], width)
    # One plane serves twice: meal cards by the meal, and the others by what I know of an opponent's hand.
    in_hand = kinds_in(player.hand) & ~view.rules._meal_cards if seat else 0
    return put_plane(
        words,
        place,
        in_hand | kinds_in(player.meal),
        kinds,
        "{seat}: {card} is in the meal, or known to be in the hand",
    )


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
        width = put_flag(word, width, score >= max(best_score, my_score), "{seat}: has the best likely score")
        width = put_flag(word, width, end == min(first_end, my_end), "{seat}: runs out of cards first")
        width = put_flag(word, width, seat == first_without_draw, "{seat}: is the first with nothing to draw")
        width = put_signed(word, width, score - my_score, (1, 2, 4, 7, 12, 20), "{seat}: likely score minus mine")
        width = put_signed(
            word, width, end - my_end, (1, players + 1, 2 * players + 1), "{seat}: turns to the last card minus mine"
        )
        place = encode_seat(view, seat, kinds, words, put_bits(words, place, word[0], width))
    after_ending = place + ENDING_TABLE + ENDING_PLANES * kinds + ENDING_SEAT * players
    if stage != EARLY:
        place = encode_ending(view, kinds, players, lead, first_end - my_end, words, place)
    return encode_extended(view, kinds, players, words, after_ending) if view.rules._is_extended else place


@routine
def action_of(move: Move, kinds: int) -> int:
    action, card = move.action, int(move.card)
    seat_start = TABLE_ACTIONS + ACTION_PLANES * kinds
    if move.target != NO_TARGET:
        seat_start += int(move.target) * (SEAT_ACTIONS + kinds)
    if action == codes.PLAY:
        return seat_start + SEAT_ACTIONS + card
    if action == codes.DISCARD:
        return TABLE_ACTIONS + card
    if action in (codes.PASS, codes.BLOCK, codes.DECLINE, codes.REACT):
        return int(action in (codes.BLOCK, codes.REACT))
    if action == codes.OPTION:
        return (move.count - 1) % TABLE_ACTIONS
    if action in (codes.GIVE, codes.INSPECT):
        return seat_start + int(action == codes.INSPECT)
    if action == codes.KEEP or card == UNKNOWN:
        return 2 + int(card == UNKNOWN)
    if action in (codes.SALVAGE, codes.CLAIM, codes.TAKE):
        return TABLE_ACTIONS + TAKING * kinds + card
    is_my_own = action in (codes.SEND, codes.SPOIL) and move.target == 0
    return TABLE_ACTIONS + (SENDING if action == codes.SEND_BACK or is_my_own else LIFTING) * kinds + card


@routine
def episode_of(view: View) -> tuple[int, int]:
    return 0, 0


@routine
def oddness_of(view: View, move: Move) -> int:
    """Wasting points is a little odd. Helping a rival or harming myself is odder, and hitting a partner very odd."""
    if move.action == codes.DISCARD:
        return int(view.rules.points[move.card] > 0 or move.card == codes.HOT_SAUCE_BOSS)
    if move.action in (codes.PASS, codes.BLOCK):
        return 0
    own, other, target = shifts_by_move(view, move)
    is_ours = target < view.players and side_of(view.rules.teams, target) == 0
    is_on_partner = move.action == codes.PLAY and is_ours and target != 0
    if is_on_partner and (view.rules.points[move.card] < 0 or move.card in (codes.CRAFTY_CROW, codes.ORDER_ENVY)):
        return AGAINST_A_PARTNER
    gain = own + other if is_ours else own - other
    is_boss_given = move.action == codes.PLAY and move.card == codes.HOT_SAUCE_BOSS and not is_ours
    return 2 * int(gain < 0 or (gain == 0 and is_boss_given))


def nearest_card(rules: Rules, key: str) -> str:
    if is_meal_key(rules, key):
        points = points_of(rules, key)
        return f"food{min(max(points, 1), 3)}" if points >= 0 else f"ache{min(-points, 3)}"
    if not is_playable(rules, key):
        return "no_bueno"
    return "crafty_crow" if has_victim(rules, key) else "food_fight"


def input_names(rules: Rules, players: int) -> list[str]:
    blocks = (MAIN, EXTENDED) if is_extended(rules) else (MAIN,)
    return [name for block in blocks for name in block.names(list(card_numbers(rules)), players)]


MAIN = Block(lambda players, words: encode(ANY_VIEW, 1, players, EARLY, words))
ENCODING = Encoding(
    inputs=[MAIN.layout, ENDING.layout, EXTENDED.layout],
    actions=ACTIONS,
    encode=encode,
    action_of=action_of,
    episode_of=episode_of,
    kinds=lambda rules: list(card_numbers(rules)),
    input_names=input_names,
    action_names=action_names,
    shown_blocks=lambda view: (0, 2) if view.rules._is_extended else (0,),
    stages=len(STAGES),
    stage_of=stage_of,
    lead_bucket_of=lead_bucket_of,
    oddness_of=oddness_of,
    nearest_card=nearest_card,
    borrowed_planes=3,
)
