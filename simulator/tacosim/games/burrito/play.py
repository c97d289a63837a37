"""The course of a game: what each printed card does, the turns, and the moves that are open."""

from typing import Any

from tacosim.engine import cards, streams
from tacosim.engine.cards import (
    DISCARDED,
    HELD,
    PLAYED,
    count_dealt,
    count_draw,
    count_use,
    draw,
    kinds_below,
    kinds_in,
    offer,
    offer_kinds,
    offer_targets,
)
from tacosim.engine.game import NOT_SERVED
from tacosim.engine.records import (
    EVERYONE,
    FREE_CHOICE,
    NO_CARD,
    NO_TARGET,
    NOBODY,
    UNKNOWN,
    State,
    is_read,
    move_code,
    move_parts,
)
from tacosim.engine.story import leaders, note_standings
from tacosim.engine.streams import below
from tacosim.games.burrito import codes, table
from tacosim.games.burrito.cards import program
from tacosim.games.burrito.cards.formulas import SETTLE_STATE, abandon_game, post_scores, score_by_formulas
from tacosim.games.burrito.cards.program import WHEN_PLAYED
from tacosim.games.burrito.cards.run import NO_ANSWER, is_blind, kinds_to_pick, step_under_way
from tacosim.games.burrito.codes import (
    CRAFTY_CROW,
    DISCARD,
    FOOD_FIGHT,
    HEALTH_INSPECTOR,
    HOT_SAUCE_BOSS,
    NO_BUENO,
    ORDER_ENVY,
    PLAY,
    TRASH_PANDA,
)
from tacosim.games.burrito.state import EVERY_SEAT
from tacosim.games.burrito.table import (
    acts_at,
    announce,
    ask,
    cards_in_hands,
    cards_to_play_out,
    clear_table,
    exchange_hands,
    exchange_meals,
    gain,
    give_up,
    goes_in_meals,
    in_endgame,
    is_among,
    is_face_down,
    is_protected,
    lift,
    log_happening,
    may_look,
    note_last_card,
    open_later_reactions,
    open_moment,
    open_play,
    reactions_come_first,
    remember_going_into_pile,
    rescore,
    seat_after,
    seat_in_turn,
    seats_from,
    serve,
    steps_between,
    throw_away,
    trash_inspected_meal,
)
from tacosim.jit.bits import bit_count, lowest_bit, without_lowest_bit
from tacosim.jit.build import hot_routine, rare_routine, routine
from tacosim.jit.intrinsics import call_at, clear
from tacosim.limits import SEATS

# What each card does once nobody has blocked it.


@routine
def inspect(state: State, seat: int, owner: int) -> None:
    if not reactions_come_first(state, HEALTH_INSPECTOR, seat, owner):
        trash_inspected_meal(state, seat, owner)


@routine
def fire_inspector(state: State, seat: int) -> None:
    throw_away(state, HEALTH_INSPECTOR, 1)
    if state.rules.inspector_targeted:
        ask(state, seat, codes.INSPECTING)
    else:
        inspect(state, seat, seat)


@routine
def take_openly(state: State, action: int, seat: int, card: int) -> None:
    """A card from the trash or from a Food Fight."""
    announce(state, action, seat, card, NO_TARGET, EVERYONE)
    if card == HEALTH_INSPECTOR:
        fire_inspector(state, seat)
        return
    gain(state, seat, card)
    if is_read(state.unread, EVERY_SEAT):
        for viewer in range(state.players):
            state.known[seat, viewer, card] += 1


@routine
def remove_from_trash(state: State, seat: int, card: int) -> None:
    throw_away(state, card, -1)
    state.seats[seat].panda_retakes -= card == codes.TRASH_PANDA


@routine
def put_flips_back(state: State) -> None:
    if state.recording and state.flip_count:
        remember_going_into_pile(state, state.flipped, EVERYONE)
    state.pile_size += state.flip_count
    state.flip_count = state.stacked = 0
    clear(state.flipped)


@routine
def remove_from_flips(state: State, card: int) -> None:
    place = state.pile_size
    while state.pile[place] != card:
        place += 1
    state.flip_count -= 1
    state.flipped[card] -= 1
    state.pile[place] = state.pile[state.pile_size + state.flip_count]
    put_flips_back(state)


@routine
def resolve_food_fight(state: State, seat: int) -> None:
    fighting = (1 << state.players) - 1  # a bit for each seat that is still in
    winner = seat
    while bit_count(fighting) > 1:
        best, tied = -1, 0
        for steps in range(state.players):
            fighter = seat_in_turn(state, seat, steps)
            if not fighting >> fighter & 1:
                continue
            if state.pile_size == 0:
                put_flips_back(state)
                log_happening(state, codes.FIGHT_OFF, seat, NO_CARD, NO_TARGET, EVERYONE)
                return
            card = draw(state)
            state.flip_count += 1
            state.flipped[card] += 1
            log_happening(state, codes.FLIP, fighter, card, NO_TARGET, EVERYONE)
            value = max(state.rules.points[card], 0)
            winner = fighter if value > best else winner
            tied = (0 if value > best else tied) | int(value >= best) << fighter
            best = max(best, value)
        fighting = tied
    log_happening(state, codes.FIGHT_WON, winner, NO_CARD, NO_TARGET, EVERYONE)
    if state.rules.fight_winner_plays_next:
        state.next_seat, state.is_turn_promised = winner, True
    ask(state, winner, codes.CLAIMING)


@routine
def resolve_order_envy(state: State, seat: int, target: int) -> None:
    for loser in (seat, target):
        player = state.seats[loser]
        in_hand = player.hand[HOT_SAUCE_BOSS] if state.rules.envy_swaps_hands else 0
        state.boss_fates[loser, codes.BOSS_SWAPPED] += player.meal[HOT_SAUCE_BOSS] + in_hand
    exchange_meals(state, seat, target)
    if state.rules.envy_swaps_hands:
        exchange_hands(state, seat, target)
    log_happening(state, codes.SWAP, seat, NO_CARD, target, EVERYONE)


@routine
def crow_lifts(state: State, owner: int, card: int, choices: int) -> None:
    """Lift a kind from a meal, or for an UNKNOWN card any of its first `choices` cards."""
    lift(state, owner, card, below(state.luck, choices) if card == UNKNOWN else 0)
    stolen = state.lifted.card == HOT_SAUCE_BOSS and owner != state.current
    state.boss_fates[owner, codes.BOSS_STOLEN] += stolen


@routine
def crow_drops(state: State, source: int, owner: int, card: int, played_by: int, seen: int) -> None:
    serve(state, owner, card, played_by, seen)
    looks = int(may_look(state, owner, owner)) << owner
    # The extra bit keeps a face-down card out of the public events, even one that all eight have seen.
    hidden = int(is_face_down(state, card)) << 8
    announce(state, codes.CARRY, source, card, owner, seen | looks | hidden)


@routine
def finish_crow(state: State, card_back: int) -> None:
    """The lifted card goes to its receiver, and one of the receiver's own may go back."""
    named, receiver, lifted = state.pending_target, state.receiver, state.lifted
    earlier_cards = state.seats[receiver].meal_size
    crow_drops(state, named, receiver, lifted.card, lifted.played_by, lifted.seen)
    if card_back != NO_CARD:
        crow_lifts(state, receiver, card_back, earlier_cards)
        crow_drops(state, receiver, named, lifted.card, lifted.played_by, lifted.seen)
    lifted.card = NO_CARD
    state.receiver = NO_TARGET


@hot_routine
def take_effect(state: State) -> None:
    seat, card, target = state.current, state.pending_card, state.pending_target
    state.phase = codes.PLAY_OVER
    if goes_in_meals(state.rules, card):
        serve(state, target, card, seat, 1 << seat)
        state.pending_card = NO_CARD
        if state.recording:
            seen = 1 << seat | int(may_look(state, target, target)) << target
            log_happening(state, codes.SERVE, seat, card, target, seen if is_face_down(state, card) else EVERYONE)
    elif card == codes.TRASH_PANDA:
        ask(state, seat, codes.SALVAGING)
    elif card == codes.CRAFTY_CROW and state.seats[target].meal_size:  # a reaction may have emptied it
        ask(state, seat, codes.LIFTING)
    elif card == codes.ORDER_ENVY:
        resolve_order_envy(state, seat, target)
    elif card == codes.FOOD_FIGHT:
        resolve_food_fight(state, seat)
    if acts_at(state, WHEN_PLAYED, card):
        open_moment(state, WHEN_PLAYED, 1 << card, seat, seat if target == NO_TARGET else target)


# The course of a game: the deal, a turn, blocking, and the end.


@routine
def begin_play(state: State) -> None:
    state.pending_card = NO_CARD
    state.pending_target = state.last_to_play = NO_TARGET
    state.blocks = 0
    ask(state, state.current, codes.TURN)


@rare_routine
def let_cards_act(state: State, action: int, card: int, option: int) -> None:
    call_at(state.rare_rules, state, action, card, option)


@rare_routine
def wake_meal_cards(state: State, seat: int) -> None:
    state.work = 0
    kinds = kinds_in(state.seats[seat].meal) & state.rules._acting[program.EACH_TURN]
    if state.turns == program.MOST_TURNS:
        abandon_game(state)
    elif kinds:
        open_moment(state, program.EACH_TURN, kinds, seat, seat)


@routine
def begin_turn(state: State) -> None:
    seat = state.next_seat
    while state.seats[seat].skips:
        state.seats[seat].skips -= 1
        log_happening(state, codes.SKIPPED, seat, NO_CARD, NO_TARGET, EVERYONE)
        seat = seat_in_turn(state, seat, 1)
    state.current = seat
    state.next_seat, state.is_turn_promised = seat_in_turn(state, seat, 1), False
    state.turns += 1
    state.plays_left = state.rules.plays_per_turn
    log_happening(state, codes.BEGIN, seat, NO_CARD, NO_TARGET, EVERYONE)
    begin_play(state)
    state.phase = codes.DRAWING
    if state.rules._has_steps:
        wake_meal_cards(state, seat)


@hot_routine
def draw_for_turn(state: State) -> None:
    seat = state.current
    if state.reshuffles_left and state.pile_size == 0:
        table.reshuffle(state, seat)
    if state.pile_size == 0:
        open_play(state)
        return
    card = cards.draw(state)
    if state.draws:
        count_draw(state, seat, card)
    if card == HEALTH_INSPECTOR:
        log_happening(state, codes.DRAW, seat, card, NO_TARGET, EVERYONE)
        state.phase = codes.PLAY_OVER
        state.plays_left = 1
        fire_inspector(state, seat)
    elif acts_at(state, program.WHEN_DRAWN, card):
        log_happening(state, codes.DRAW, seat, card, NO_TARGET, EVERYONE)
        throw_away(state, card, 1)
        open_moment(state, program.WHEN_DRAWN, 1 << card, seat, seat)
    else:
        log_happening(state, codes.DRAW, seat, card, NO_TARGET, 1 << seat)
        gain(state, seat, card)
        ask(state, seat, codes.TURN)


@rare_routine
def end_game(state: State) -> None:
    """A tie-breaking Food Fight gives each tied player the same chance, so lots stand in for it."""
    ask(state, NOBODY, codes.GAME_OVER)
    post_scores(state, True)
    leading = leaders(state)
    contenders = 0
    for seat in range(state.players):
        if leading >> seat & 1:
            contenders += 1
            if streams.below(state.luck, contenders) == 0:
                state.winner = seat
    state.tied = contenders > 1
    if state.counts_cards:
        first = state.treatment.seat
        for card in range(state.rules.kinds):
            count_use(state, first, card, HELD, state.seats[first].hand[card])
    if state.tied:
        log_happening(state, codes.TIE_BREAK, state.winner, NO_CARD, NO_TARGET, EVERYONE)


@routine
def trash_pending_card(state: State) -> None:
    if state.pending_card != NO_CARD:
        throw_away(state, state.pending_card, 1)
        state.pending_card = NO_CARD


@routine
def end_play(state: State) -> bool:
    """Returns whether the turn has another."""
    state.plays_left -= 1
    if state.plays_left == 0:
        return False
    return state.blocks % 2 == 0 and not state.played_out and state.seats[state.current].hand_size > 0


@routine
def is_last_turn(state: State) -> bool:
    over = state.played_out != 0
    if not in_endgame(state):
        return over
    if state.rules.game_ends != codes.ON_LAST_CARD:
        return over or state.rules.game_ends == codes.ON_EMPTY_PILE or cards_in_hands(state) == 0
    for seat in range(state.players):
        over |= state.seats[seat].hand_size == 0
    return over


@routine
def end_turn(state: State) -> None:
    is_last = is_last_turn(state)
    if state.tracking:
        post_scores(state, is_last)
        note_standings(state)
        log_happening(state, codes.END, state.current, NO_CARD, NO_TARGET, EVERYONE)
    if is_last:
        end_game(state)
    else:
        begin_turn(state)


@hot_routine
def pass_turns(state: State) -> None:
    """Go on to the next decision. An Inspector can end a turn before it has one."""
    while state.phase >= codes.PLAY_OVER:
        if state.phase == codes.PLAY_OVER:
            trash_pending_card(state)
            if state.targeted_play.card != NO_CARD:
                open_later_reactions(state)
            elif end_play(state):
                begin_play(state)
            else:
                end_turn(state)
        if state.phase == codes.DRAWING:
            draw_for_turn(state)
        if state.phase == codes.ACTING:
            let_cards_act(state, NO_ANSWER, 0, 0)
    if state.recording and state.rules._has_formulas:
        score_by_formulas(state, SETTLE_STATE)


@hot_routine
def play_from_hand(state: State, action: int, seat: int, card: int, target: int) -> None:
    """A play, a discard or a block."""
    face_down = is_face_down(state, card) and action == codes.PLAY
    give_up(state, seat, card, face_down)
    count_use(state, seat, card, DISCARDED if action == codes.DISCARD else PLAYED, 1)
    announce(state, action, seat, card, target, 1 << seat if face_down else EVERYONE)
    state.last_to_play = seat
    note_last_card(state, seat, card, face_down)
    if action == codes.BLOCK:
        throw_away(state, NO_BUENO, 1)
        state.blocks += 1
        if state.rules.block_draws:
            table.extra_draw(state, seat)
    else:
        state.pending_card = card
        state.pending_target = target
    if action != codes.DISCARD:
        state.actions_played[seat] |= 1 << card & ~state.rules._meal_cards
        state.phase = codes.CONTESTED
    elif acts_at(state, program.WHEN_DISCARDED, card):
        trash_pending_card(state)
        open_moment(state, program.WHEN_DISCARDED, 1 << card, seat, seat)


@routine
def is_blockable(state: State) -> bool:
    is_final = state.played_out != 0 and not state.rules.last_card_blockable
    return not is_final and is_among(state.rules._blockable, state.pending_card)


@rare_routine
def next_blocker_backwards(state: State) -> int:
    seat = seat_in_turn(state, state.decider, 1)
    while seat != state.last_to_play and not state.blockers >> seat & 1:
        seat = seat_in_turn(state, seat, 1)
    return NOBODY if seat == state.last_to_play else seat


@routine
def next_blocker(state: State) -> int:
    """The next holder of a No Bueno after the decider, or NOBODY. The asking stops short of whoever played last."""
    if state.is_reversed:
        return next_blocker_backwards(state)
    following = seat_after(state, state.decider, 1)
    holders = (state.blockers | state.blockers << state.players) >> following  # bit n is n steps after `following`
    unasked = holders & ((1 << steps_between(state, following, state.last_to_play)) - 1)
    return seat_after(state, following, lowest_bit(unasked)) if unasked else NOBODY


@routine
def contest(state: State) -> None:
    """When nobody is left to ask for a block, the play stands or falls."""
    blocker, target = next_blocker(state), state.pending_target
    if is_blockable(state) and blocker != NOBODY:
        ask(state, blocker, codes.BLOCKING)
        return
    state.phase = codes.PLAY_OVER
    if state.blocks & 1:
        state.boss_fates[state.current, codes.BOSS_BLOCKED] += state.pending_card == codes.HOT_SAUCE_BOSS
        log_happening(state, codes.BLOCKED, state.current, state.pending_card, target, EVERYONE)
        return
    state.phase = codes.STANDING
    if state.rules._reacted_to and target != state.current and target != NO_TARGET:
        reactions_come_first(state, state.pending_card, state.current, target)


@routine
def continue_crow(state: State, action: int, card: int, target: int) -> None:
    if action == codes.GIVE:
        state.receiver = target
        state.phase = codes.SENDING_BACK
        return
    if action == codes.LIFT:
        crow_lifts(state, state.pending_target, card, state.seats[state.pending_target].meal_size)
        if state.rules.crow_swaps:
            state.phase = codes.GIVING
            return
        state.receiver = state.current
    finish_crow(state, card if action == codes.SEND_BACK else NO_CARD)


@routine
def apply(state: State, move: int) -> None:
    seat = state.decider
    action, card, steps, option = move_parts(move)
    target = NO_TARGET if steps == NO_TARGET else seat_after(state, seat, steps)
    state.phase = codes.PLAY_OVER
    if action <= codes.BLOCK:
        play_from_hand(state, action, seat, card, target)
    elif action == codes.PASS:
        state.phase = codes.CONTESTED
    elif action <= codes.CLAIM:
        if action == codes.SALVAGE:
            remove_from_trash(state, seat, card)
        else:
            remove_from_flips(state, card)
        take_openly(state, action, seat, card)
    elif action == codes.INSPECT:
        inspect(state, seat, target)
    elif action >= codes.SPOIL:
        let_cards_act(state, action, card, option)
    else:
        continue_crow(state, action, card, target)
    if state.phase == codes.CONTESTED:
        contest(state)
    if state.phase == codes.ACTING:
        let_cards_act(state, NO_ANSWER, 0, 0)
    if state.phase == codes.STANDING:
        take_effect(state)
    pass_turns(state)


@routine
def set_table(state: State, key: int) -> None:
    """Everything but the cards."""
    clear_table(state)
    streams.start(state.shuffling, key, streams.SHUFFLING)
    streams.start(state.luck, key, streams.LUCK)
    state.winner, state.teams = NOBODY, state.rules.teams
    state.next_seat = 0
    state.reshuffles_left = state.rules.reshuffles
    state.pending_card = state.lifted.card = NO_CARD
    state.receiver = NO_TARGET
    for seat in range(state.players):
        player = state.seats[seat]
        player.head_start = state.head_starts[seat] + (state.treatment.points if seat == state.treatment.seat else 0)
        player.panda_retakes = state.rules.panda_retakes
        rescore(state.rules, player)


@routine
def start_play(state: State) -> None:
    if state.tracking:
        post_scores(state, False)
        note_standings(state)
    begin_turn(state)
    pass_turns(state)


@routine
def deal(state: State, key: int) -> None:
    set_table(state, key)
    state.is_holding, state.served_on = state.treatment.hold_until != FREE_CHOICE, NOT_SERVED
    for card in range(state.rules.kinds):
        cards.add_to_pile(state, card, 0 if card == HEALTH_INSPECTOR else state.rules.deck[card])
    hand_size = int(state.rules.hand_size)
    cards.lay_out_hands(state, hand_size, state.treatment.card, key)
    for seat in range(state.players):
        for place in range(hand_size):
            card = state.pile[state.pile_size + seat * hand_size + place]
            gain(state, seat, card)
            count_dealt(state, seat, card)
            log_happening(state, codes.DEAL, seat, card, NO_TARGET, 1 << seat)
    for seat in range(state.players):
        for _ in range(state.extra_cards[seat]):
            card = cards.draw(state)
            gain(state, seat, card)
            count_dealt(state, seat, card)
            log_happening(state, codes.DEAL, seat, card, NO_TARGET, 1 << seat)
    cards.add_to_pile(state, HEALTH_INSPECTOR, state.rules.deck[HEALTH_INSPECTOR])
    start_play(state)


# The moves open at each decision. Targets count from the decider.


@routine
def write_on_each(moves: Any, place: int, card: int, first_target: int) -> None:
    for steps in range(SEATS):
        moves[place + steps] = move_code(PLAY, card, first_target + steps, 1)


@routine
def list_new_cards(state: State, moves: Any, count: int) -> int:
    left = state.held[state.decider] >> codes.KINDS
    while left:
        card, left = codes.KINDS + lowest_bit(left), without_lowest_bit(left)
        traits = state.rules.traits[card]
        is_aimed = traits.is_meal_card | traits.has_victim
        write_on_each(moves, count, card, int(traits.has_victim) if is_aimed else NO_TARGET)
        count += is_aimed * (state.players - 1 - traits.has_victim) + traits.is_playable
        count = offer(moves, count, DISCARD, card, NO_TARGET, True)
    return count


@routine
def is_barred(state: State, card: int, steps: int) -> bool:
    """True if a house rule or a protecting card rules this play out."""
    rules, seat = state.rules, state.decider
    if rules.traits[card].not_as_last_card and in_endgame(state) and cards_to_play_out(state, seat) == 1:
        return True
    if card in (CRAFTY_CROW, ORDER_ENVY):
        return is_protected(state, seat_after(state, seat, steps), card)
    return goes_in_meals(rules, card) and 0 < rules.meal_limit <= state.seats[seat_after(state, seat, steps)].meal_size


@routine
def may_be_barred(state: State) -> bool:
    """A quick test, which spares most turns a look at each move."""
    can_aim = state.held[state.decider] & (1 << CRAFTY_CROW | 1 << ORDER_ENVY)
    return can_aim != 0 or state.rules.meal_limit > 0 or cards_to_play_out(state, state.decider) == 1


@rare_routine
def drop_barred_plays(state: State, moves: Any, count: int) -> int:
    kept = 0
    for index in range(count):
        action, card, steps, _ = move_parts(int(moves[index]))
        moves[kept] = moves[index]
        kept += int(action != PLAY or not is_barred(state, card, steps))
    return kept


@routine
def crows_targets(state: State) -> int:
    """A bit for each seat with a meal. The decider's own counts only for the Crow that swaps."""
    return seats_from(state, state.decider, state.fed) & ~int(not state.rules.crow_swaps)


@routine
def list_plays(state: State, moves: Any) -> int:
    seat, players = state.decider, state.players
    held = state.held[seat]
    barred = 0 if state.seats[seat].panda_retakes else state.trash[TRASH_PANDA]
    can_salvage = int(state.trash_size > barred)
    count = offer_targets(moves, 0, PLAY, CRAFTY_CROW, crows_targets(state) * (held >> CRAFTY_CROW & 1))
    for card in range(codes.MEAL_KINDS):
        write_on_each(moves, count + players * kinds_below(held, card), card, 0)
    count += players * kinds_below(held, codes.MEAL_KINDS)
    write_on_each(moves, count, ORDER_ENVY, 1)
    count += (players - 1) * (held >> ORDER_ENVY & 1)
    count = offer(moves, count, PLAY, TRASH_PANDA, NO_TARGET, held >> TRASH_PANDA & can_salvage)
    count = offer(moves, count, PLAY, FOOD_FIGHT, NO_TARGET, held >> FOOD_FIGHT & 1)
    count = offer_kinds(moves, count, DISCARD, held, codes.HEALTH_INSPECTOR, NO_TARGET)
    if held >> codes.KINDS:
        count = list_new_cards(state, moves, count)
    return drop_barred_plays(state, moves, count) if state.rules._bars_plays and may_be_barred(state) else count


@routine
def time_forced_card(state: State, moves: Any, count: int) -> int:
    """The timing study holds the forced card back, and once the pile is small enough serves it to its own player."""
    player, kept = state.seats[state.decider], state.treatment.card
    if player.hand[kept] == 0:
        state.is_holding = False
    elif state.pile_size <= state.treatment.hold_until:
        state.is_holding, state.served_on = False, player.points
        if not is_barred(state, kept, 0):
            return offer(moves, 0, PLAY, kept, 0, True)
    elif player.hand[kept] == 1 and player.hand_size > 1:
        others = 0
        for index in range(count):
            moves[others] = moves[index]
            others += int(move_parts(int(moves[index]))[1] != kept)
        return others
    return count


@routine
def offer_each(moves: Any, action: int, kinds: int, target: int) -> int:
    if kinds >> codes.KINDS:
        return offer_kinds(moves, 0, action, kinds, codes.ALL_KINDS, target)
    return offer_kinds(moves, 0, action, kinds, codes.KINDS, target)


@routine
def list_meal_cards(state: State, moves: Any, action: int, owner: int) -> int:
    """What a Crow can take from a meal: any kind in it, or one card blind."""
    player = state.seats[owner]
    target = steps_between(state, state.decider, owner)
    if not may_look(state, state.decider, owner):
        return offer(moves, 0, action, UNKNOWN, target, player.meal_size > 0)
    return offer_each(moves, action, kinds_in(player.meal), target)


@rare_routine
def list_answers(state: State, moves: Any) -> int:
    """What a new card asks for. Each move has a card and a target that a script can look up."""
    act, step = state.act, step_under_way(state)
    if state.phase == codes.REACTING:
        return offer(moves, offer(moves, 0, codes.DECLINE, act.card, 0, True), codes.REACT, act.card, 0, True)
    if state.phase == codes.CHOOSING:
        for option in range(step.count):
            moves[option] = move_code(codes.OPTION, act.card, 0, step.first_option + option)
        return int(step.count)
    is_for_me = step.to_zone <= codes.IN_MEAL and act.receiver == state.decider
    action = codes.SPOIL if state.phase == codes.SPOILING else codes.TAKE if is_for_me else codes.SEND
    target = steps_between(state, state.decider, act.source) if step.zone <= codes.IN_MEAL else 0
    if is_blind(state, step):
        return offer(moves, 0, action, UNKNOWN, target, True)
    return offer_each(moves, action, kinds_to_pick(state, step), target)


@routine
def list_moves(state: State, moves: Any) -> int:
    phase, seat = state.phase, state.decider
    count = 0
    if phase == codes.TURN:
        count = list_plays(state, moves)
        if state.is_holding and seat == state.treatment.seat:
            count = time_forced_card(state, moves, count)
    elif phase == codes.BLOCKING:
        count = offer(moves, count, codes.PASS, NO_CARD, NO_TARGET, True)
        count = offer(moves, count, codes.BLOCK, codes.NO_BUENO, NO_TARGET, True)
    elif phase == codes.SALVAGING:
        barred = int(state.seats[seat].panda_retakes == 0) << TRASH_PANDA
        count = offer_each(moves, codes.SALVAGE, kinds_in(state.trash) & ~barred, NO_TARGET)
    elif phase == codes.CLAIMING:
        count = offer_each(moves, codes.CLAIM, kinds_in(state.flipped), NO_TARGET)
    elif phase == codes.LIFTING:
        count = list_meal_cards(state, moves, codes.LIFT, state.pending_target)
    elif phase >= codes.SPOILING:
        count = list_answers(state, moves)
    elif phase == codes.GIVING:
        for target in range(state.players):
            is_other = seat_after(state, seat, target) != state.pending_target
            count = offer(moves, count, codes.GIVE, NO_CARD, target, is_other)
    elif phase == codes.SENDING_BACK:
        count = list_meal_cards(state, moves, codes.SEND_BACK, state.receiver)
        count = offer(moves, count, codes.KEEP, NO_CARD, NO_TARGET, True)
    else:
        for target in range(state.players):
            count = offer(moves, count, codes.INSPECT, codes.HEALTH_INSPECTOR, target, True)
    return count
