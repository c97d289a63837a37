"""The course of a game: the deal, a turn, blocking, and the end."""

from tacosim.compiler.bits import lowest_bit
from tacosim.compiler.intrinsics import call_at
from tacosim.compiler.routines import hot_routine, rare_routine, routine
from tacosim.engine import pile, streams
from tacosim.engine.counting import DISCARDED, HELD, PLAYED, count_dealt, count_draw, count_use
from tacosim.engine.game import NOT_SERVED
from tacosim.engine.listing import kinds_in
from tacosim.engine.records import EVERYONE, FREE_CHOICE, NO_CARD, NO_TARGET, NOBODY, State, move_parts
from tacosim.engine.story import leaders, note_standings
from tacosim.games.burrito import cards, draws, effects, program
from tacosim.games.burrito.acting import NO_ANSWER
from tacosim.games.burrito.cards import HEALTH_INSPECTOR, NO_BUENO
from tacosim.games.burrito.moments import acts_at, open_later_reactions, open_moment, reactions_come_first
from tacosim.games.burrito.scoring import abandon_game, post_scores, settle_scores
from tacosim.games.burrito.seats import is_among, seat_after, seat_in_turn, steps_between
from tacosim.games.burrito.table import (
    announce,
    ask,
    cards_in_hands,
    clear_table,
    gain,
    give_up,
    in_endgame,
    is_face_down,
    log_happening,
    note_last_card,
    open_play,
    rescore,
    throw_away,
)


@routine
def begin_play(state: State) -> None:
    state.pending_card = NO_CARD
    state.pending_target = state.last_to_play = NO_TARGET
    state.blocks = 0
    ask(state, state.current, cards.TURN)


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
        log_happening(state, cards.SKIPPED, seat, NO_CARD, NO_TARGET, EVERYONE)
        seat = seat_in_turn(state, seat, 1)
    state.current = seat
    state.next_seat, state.is_turn_promised = seat_in_turn(state, seat, 1), False
    state.turns += 1
    state.plays_left = state.rules.plays_per_turn
    log_happening(state, cards.BEGIN, seat, NO_CARD, NO_TARGET, EVERYONE)
    begin_play(state)
    state.phase = cards.DRAWING
    if state.rules._has_steps:
        wake_meal_cards(state, seat)


@hot_routine
def draw_for_turn(state: State) -> None:
    seat = state.current
    if state.reshuffles_left and state.pile_size == 0:
        draws.reshuffle(state, seat)
    if state.pile_size == 0:
        open_play(state)
        return
    card = pile.draw(state)
    if state.draws:
        count_draw(state, seat, card)
    if card == HEALTH_INSPECTOR:
        log_happening(state, cards.DRAW, seat, card, NO_TARGET, EVERYONE)
        state.phase = cards.PLAY_OVER
        state.plays_left = 1
        effects.fire_inspector(state, seat)
    elif acts_at(state, program.WHEN_DRAWN, card):
        log_happening(state, cards.DRAW, seat, card, NO_TARGET, EVERYONE)
        throw_away(state, card, 1)
        open_moment(state, program.WHEN_DRAWN, 1 << card, seat, seat)
    else:
        log_happening(state, cards.DRAW, seat, card, NO_TARGET, 1 << seat)
        gain(state, seat, card)
        ask(state, seat, cards.TURN)


@rare_routine
def end_game(state: State) -> None:
    """A tie-breaking Food Fight gives each tied player the same chance, so lots stand in for it."""
    ask(state, NOBODY, cards.GAME_OVER)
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
        log_happening(state, cards.TIE_BREAK, state.winner, NO_CARD, NO_TARGET, EVERYONE)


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
    if state.rules.game_ends != cards.ON_LAST_CARD:
        return over or state.rules.game_ends == cards.ON_EMPTY_PILE or cards_in_hands(state) == 0
    for seat in range(state.players):
        over |= state.seats[seat].hand_size == 0
    return over


@routine
def end_turn(state: State) -> None:
    is_last = is_last_turn(state)
    if state.tracking:
        post_scores(state, is_last)
        note_standings(state)
        log_happening(state, cards.END, state.current, NO_CARD, NO_TARGET, EVERYONE)
    if is_last:
        end_game(state)
    else:
        begin_turn(state)


@hot_routine
def pass_turns(state: State) -> None:
    """Go on to the next decision. An Inspector can end a turn before it has one."""
    while state.phase >= cards.PLAY_OVER:
        if state.phase == cards.PLAY_OVER:
            trash_pending_card(state)
            if state.blow.card != NO_CARD:
                open_later_reactions(state)
            elif end_play(state):
                begin_play(state)
            else:
                end_turn(state)
        if state.phase == cards.DRAWING:
            draw_for_turn(state)
        if state.phase == cards.ACTING:
            let_cards_act(state, NO_ANSWER, 0, 0)
    if state.recording:
        settle_scores(state.rules, state)


@hot_routine
def play_from_hand(state: State, action: int, seat: int, card: int, target: int) -> None:
    """A play, a discard or a block."""
    face_down = is_face_down(state, card) and action == cards.PLAY
    give_up(state, seat, card, face_down)
    count_use(state, seat, card, DISCARDED if action == cards.DISCARD else PLAYED, 1)
    announce(state, action, seat, card, target, 1 << seat if face_down else EVERYONE)
    state.last_to_play = seat
    note_last_card(state, seat, card, face_down)
    if action == cards.BLOCK:
        throw_away(state, NO_BUENO, 1)
        state.blocks += 1
        if state.rules.block_draws:
            draws.extra_draw(state, seat)
    else:
        state.pending_card = card
        state.pending_target = target
    if action != cards.DISCARD:
        state.actions_played[seat] |= 1 << card & ~state.rules._meal_cards
        state.phase = cards.CONTESTED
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
        ask(state, blocker, cards.BLOCKING)
        return
    state.phase = cards.PLAY_OVER
    if state.blocks & 1:
        state.plays_blocked[state.current] |= 1 << state.pending_card
        state.boss_fates[state.current, cards.BOSS_BLOCKED] += state.pending_card == cards.HOT_SAUCE_BOSS
        log_happening(state, cards.BLOCKED, state.current, state.pending_card, target, EVERYONE)
        return
    state.phase = cards.STANDING
    if state.rules._reacted_to and target != state.current and target != NO_TARGET:
        reactions_come_first(state, state.pending_card, state.current, target)


@routine
def continue_crow(state: State, action: int, card: int, target: int) -> None:
    if action == cards.GIVE:
        state.receiver = target
        state.phase = cards.SENDING_BACK
        return
    if action == cards.LIFT:
        effects.crow_lifts(state, state.pending_target, card, state.seats[state.pending_target].meal_size)
        if state.rules.crow_swaps:
            state.phase = cards.GIVING
            return
        state.receiver = state.current
    effects.finish_crow(state, card if action == cards.SEND_BACK else NO_CARD)


@routine
def apply(state: State, move: int) -> None:
    seat = state.decider
    action, card, steps, option = move_parts(move)
    target = NO_TARGET if steps == NO_TARGET else seat_after(state, seat, steps)
    state.phase = cards.PLAY_OVER
    if action <= cards.BLOCK:
        play_from_hand(state, action, seat, card, target)
    elif action == cards.PASS:
        state.phase = cards.CONTESTED
    elif action <= cards.CLAIM:
        if action == cards.SALVAGE:
            effects.remove_from_trash(state, seat, card)
        else:
            effects.remove_from_flips(state, card)
        effects.take_openly(state, action, seat, card)
    elif action == cards.INSPECT:
        effects.inspect(state, seat, target)
    elif action >= cards.SPOIL:
        let_cards_act(state, action, card, option)
    else:
        continue_crow(state, action, card, target)
    if state.phase == cards.CONTESTED:
        contest(state)
    if state.phase == cards.ACTING:
        let_cards_act(state, NO_ANSWER, 0, 0)
    if state.phase == cards.STANDING:
        effects.take_effect(state)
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
        pile.add_to_pile(state, card, 0 if card == HEALTH_INSPECTOR else state.rules.deck[card])
    hand_size = int(state.rules.hand_size)
    pile.lay_out_hands(state, hand_size, state.treatment.card, key)
    for seat in range(state.players):
        for place in range(hand_size):
            card = state.pile[state.pile_size + seat * hand_size + place]
            gain(state, seat, card)
            count_dealt(state, seat, card)
            log_happening(state, cards.DEAL, seat, card, NO_TARGET, 1 << seat)
    for seat in range(state.players):
        for _ in range(state.extra_cards[seat]):
            card = pile.draw(state)
            gain(state, seat, card)
            count_dealt(state, seat, card)
            log_happening(state, cards.DEAL, seat, card, NO_TARGET, 1 << seat)
    pile.add_to_pile(state, HEALTH_INSPECTOR, state.rules.deck[HEALTH_INSPECTOR])
    start_play(state)
