"""A whole game that agrees with one player's view, with the unseen cards placed at random."""

from tacosim.compiler.intrinsics import as_codes, copy
from tacosim.compiler.routines import routine
from tacosim.engine import pile
from tacosim.engine.records import EVERYONE, UNKNOWN, State, View
from tacosim.games.burrito import cards
from tacosim.games.burrito.cards import HOT_SAUCE_BOSS, KINDS, NO_BUENO
from tacosim.games.burrito.engine import set_table
from tacosim.games.burrito.helpers import unseen
from tacosim.games.burrito.state import EVENT_WINDOW
from tacosim.games.burrito.table import gain, rescore, seat_after, serve, throw_away


@routine
def draw_meal_card(state: State) -> int:
    return pile.draw_between(state, 0, HOT_SAUCE_BOSS)


@routine
def restore_seat(view: View, state: State, seat: int) -> None:
    shown, player = view.seats[seat], state.seats[seat]
    player.head_start = shown.head_start
    player.panda_retakes = shown.panda_retakes
    rescore(state.rules, player)
    for card in range(KINDS):
        state.known[seat, 0, card] = state.known[seat, seat, card] = shown.hand[card]
        for _ in range(shown.hand[card]):
            gain(state, seat, card)
        for _ in range(shown.meal[card]):
            serve(state, seat, card, 0, 1)
    for played_by in range(view.players):
        for _ in range(shown.hidden_by[played_by]):
            serve(state, seat, draw_meal_card(state), played_by, 1 << played_by)


@routine
def restore_play(view: View, state: State) -> None:
    state.decider = 0
    state.phase = view.phase
    state.turns = view.turn
    state.current = view.current
    state.pending_card = draw_meal_card(state) if view.pending_card == UNKNOWN else view.pending_card
    state.pending_target = view.pending_target
    state.blocks = view.blocks
    state.last_to_play = view.last_to_play
    state.played_out = int(view.last_card)
    state.receiver = view.receiver
    won_fight = view.pending_card == cards.FOOD_FIGHT and view.phase != cards.BLOCKING
    plays_next = won_fight and view.rules.fight_winner_plays_next
    state.next_seat = 0 if plays_next else seat_after(state, view.current, 1)
    lifted = state.lifted
    if view.lifted_card == UNKNOWN:
        lifted.card, lifted.played_by, lifted.seen = (draw_meal_card(state), view.lifted_by, 1 << view.lifted_by)
    else:
        lifted.card, lifted.played_by = view.lifted_card, 0
        lifted.seen = EVERYONE if view.rules.meals == cards.OPEN else 1
    # A full ring starts at its first slot, and a part-filled one has as many slots before its end.
    state.event_count = view.event_count
    newest = -state.event_count & (EVENT_WINDOW - 1)
    for age in range(EVENT_WINDOW):
        slot = (newest + age) & (EVENT_WINDOW - 1)
        state.events[slot] = state.events[slot + EVENT_WINDOW] = as_codes(view.events)[age]


@routine
def fill_hands(view: View, state: State) -> None:
    """Each unseen card that is not in the pile goes to a hand that lacks one, or else to the smallest."""
    while state.pile_size > view.pile_size:
        neediest, need = 1, -(2**31)
        for seat in range(1, view.players):
            lacks = view.seats[seat].hand_size - state.seats[seat].hand_size
            if lacks > need:
                neediest, need = seat, lacks
        gain(state, neediest, pile.draw_between(state, 0, NO_BUENO))


@routine
def sample_world(view: View, state: State, key: int) -> None:
    copy(state.rules, view.rules)
    state.players = view.players
    set_table(state, key)
    for card in range(KINDS):
        pile.add_to_pile(state, card, unseen(view, card))
        throw_away(state, card, view.trash[card])
    restore_play(view, state)
    for seat in range(view.players):
        restore_seat(view, state, seat)
    fill_hands(view, state)
    copy(state.flipped, view.flipped)
    for card in range(KINDS):
        for _ in range(view.flipped[card]):
            state.pile[state.pile_size + state.flip_count] = card
            state.flip_count += 1


@routine
def cards_held(state: State, seat: int, card: int) -> int:
    return int(state.seats[seat].hand[card])
