"""The course of a game: the deal, a turn, blocking, and the end."""

from tacosim.compiler.bits import lowest_bit
from tacosim.compiler.routines import routine
from tacosim.engine import pile, streams
from tacosim.engine.counting import DISCARDED, HELD, PLAYED, count_dealt, count_use
from tacosim.engine.records import EVERYONE, NO_CARD, NO_TARGET, NOBODY, State, move_parts
from tacosim.engine.story import UNNOTICED, leaders, note_standings
from tacosim.games.burrito import cards, effects, neweffects
from tacosim.games.burrito.cards import HEALTH_INSPECTOR, NO_BUENO
from tacosim.games.burrito.seats import is_among, seat_after, steps_between
from tacosim.games.burrito.table import (
    announce,
    ask,
    cards_in_hands,
    cards_to_play_out,
    clear_table,
    gain,
    give_up,
    in_endgame,
    is_face_down,
    log_happening,
    rescore,
    throw_away,
)


@routine
def post_scores(state: State) -> None:
    for seat in range(state.players):
        state.scores[seat] = state.seats[seat].score


@routine
def begin_play(state: State) -> None:
    state.pending_card = NO_CARD
    state.pending_target = state.last_to_play = NO_TARGET
    state.blocks = 0
    ask(state, state.current, cards.TURN)


@routine
def begin_turn(state: State) -> None:
    seat = state.next_seat
    while state.seats[seat].skips:
        state.seats[seat].skips -= 1
        log_happening(state, cards.SKIPPED, seat, NO_CARD, NO_TARGET, EVERYONE)
        seat = seat_after(state, seat, 1)
    state.current = seat
    state.next_seat = seat_after(state, seat, 1)
    state.turns += 1
    if state.turns_to_wait > 1 and seat == state.treatment.seat:
        state.turns_to_wait -= 1
    state.plays_left = state.rules.plays_per_turn
    log_happening(state, cards.BEGIN, seat, NO_CARD, NO_TARGET, EVERYONE)
    begin_play(state)
    if state.reshuffles_left and state.pile_size == 0:
        neweffects.reshuffle(state, seat)
    if state.pile_size == 0:
        if state.seats[seat].hand_size == 0:
            log_happening(state, cards.EMPTY_HANDED, seat, NO_CARD, NO_TARGET, EVERYONE)
            state.phase = cards.PLAY_OVER
        return
    card = pile.draw(state)
    if card == HEALTH_INSPECTOR:
        log_happening(state, cards.DRAW, seat, card, NO_TARGET, EVERYONE)
        state.phase = cards.PLAY_OVER
        state.plays_left = 1
        effects.fire_inspector(state, seat)
    else:
        log_happening(state, cards.DRAW, seat, card, NO_TARGET, 1 << seat)
        gain(state, seat, card)


@routine
def end_game(state: State) -> None:
    """A tie-breaking Food Fight gives each tied player the same chance, so lots stand in for it."""
    post_scores(state)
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
    ask(state, NOBODY, cards.GAME_OVER)


@routine
def end_play(state: State) -> bool:
    """Returns whether the turn has another."""
    if state.pending_card != NO_CARD:
        throw_away(state, state.pending_card, 1)
        state.pending_card = NO_CARD
    state.plays_left -= 1
    if state.plays_left == 0:
        return False
    return state.blocks % 2 == 0 and not state.played_out and state.seats[state.current].hand_size > 0


@routine
def end_turn(state: State) -> bool:
    """Returns whether the game is over."""
    if state.tracking:
        post_scores(state)
        note_standings(state)
        log_happening(state, cards.END, state.current, NO_CARD, NO_TARGET, EVERYONE)
    over = state.played_out != 0
    if not in_endgame(state):
        return over
    if state.rules.game_ends != cards.ON_LAST_CARD:
        return over or state.rules.game_ends == cards.ON_EMPTY_PILE or cards_in_hands(state) == 0
    for seat in range(state.players):
        over |= state.seats[seat].hand_size == 0
    return over


@routine
def pass_turns(state: State) -> None:
    """Go on to the next decision. An Inspector can end a turn before it has one."""
    while state.phase == cards.PLAY_OVER:
        if end_play(state):
            begin_play(state)
        elif end_turn(state):
            end_game(state)
        else:
            begin_turn(state)


@routine
def play_from_hand(state: State, action: int, seat: int, card: int, target: int) -> None:
    """A play, a discard or a block."""
    face_down = is_face_down(state, card) and action == cards.PLAY
    give_up(state, seat, card, face_down)
    count_use(state, seat, card, DISCARDED if action == cards.DISCARD else PLAYED, 1)
    announce(state, action, seat, card, target, 1 << seat if face_down else EVERYONE)
    state.last_to_play = seat
    if in_endgame(state) and cards_to_play_out(state, seat) == 0:
        state.played_out |= 1 << seat
        witnesses = 1 << seat if face_down else EVERYONE
        witnesses = witnesses if state.rules.show_hand_sizes else 1 << seat | UNNOTICED
        log_happening(state, cards.LAST_CARD, seat, card, NO_TARGET, witnesses)
    if action == cards.BLOCK:
        throw_away(state, NO_BUENO, 1)
        state.blocks += 1
        if state.rules.block_draws:
            neweffects.extra_draw(state, seat)
    else:
        state.pending_card = card
        state.pending_target = target
    if action != cards.DISCARD:
        state.actions_played[seat] |= 1 << card & ~state.rules._meal_cards
        state.phase = cards.CONTESTED


@routine
def is_blockable(state: State) -> bool:
    is_final = state.played_out != 0 and not state.rules.last_card_blockable
    return not is_final and is_among(state.rules._blockable, state.pending_card)


@routine
def contest(state: State) -> None:
    """Ask the next holder of a No Bueno after the decider. When none is left, the play stands or falls."""
    following = seat_after(state, state.decider, 1)
    # Bit n stands for the seat n steps after `following`. The asking stops short of whoever played last.
    holders = (state.blockers | state.blockers << state.players) >> following
    unasked = holders & ((1 << steps_between(state, following, state.last_to_play)) - 1)
    if is_blockable(state) and unasked:
        ask(state, seat_after(state, following, lowest_bit(unasked)), cards.BLOCKING)
        return
    state.phase = cards.PLAY_OVER
    if state.blocks & 1:
        state.boss_fates[state.current, cards.BOSS_BLOCKED] += state.pending_card == cards.HOT_SAUCE_BOSS
        log_happening(state, cards.BLOCKED, state.current, state.pending_card, state.pending_target, EVERYONE)
    else:
        effects.take_effect(state)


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
    action, card, steps, _ = move_parts(move)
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
    elif action == cards.SPOIL:
        neweffects.spoil(state, card)
    else:
        continue_crow(state, action, card, target)
    if state.phase == cards.CONTESTED:
        contest(state)
    pass_turns(state)


@routine
def set_table(state: State, key: int) -> None:
    """Everything but the cards."""
    clear_table(state)
    streams.start(state.shuffling, key, streams.SHUFFLING)
    streams.start(state.luck, key, streams.LUCK)
    state.winner = NOBODY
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
        post_scores(state)
        note_standings(state)
    begin_turn(state)
    pass_turns(state)


@routine
def deal(state: State, key: int) -> None:
    set_table(state, key)
    # Counts down to 1, which is the turn to play the forced card.
    state.turns_to_wait = state.treatment.turn + 1 if state.treatment.turn else 0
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
