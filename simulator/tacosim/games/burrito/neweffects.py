"""The effects that new cards are made of, and the extra draws of house rules."""

from tacosim.compiler.intrinsics import clear
from tacosim.compiler.routines import rare_routine, routine
from tacosim.engine.pile import add_to_pile
from tacosim.engine.records import EVERYONE, NO_CARD, NO_TARGET, UNKNOWN, State
from tacosim.engine.streams import below
from tacosim.games.burrito import cards
from tacosim.games.burrito.cards import HEALTH_INSPECTOR
from tacosim.games.burrito.memory import remember_going_into_pile
from tacosim.games.burrito.table import announce, ask, gain, give_up, lift, log_happening, lose, throw_away


@routine
def place_of_extra_draw(state: State) -> int:
    """That of a random card of the pile that is no Inspector, or -1. A stacked pile gives its topmost."""
    chosen, candidates = -1, 0
    for place in range(state.pile_size - 1, -1, -1):
        if state.pile[place] == HEALTH_INSPECTOR:
            continue
        if place >= state.pile_size - state.stacked:
            state.stacked -= 1
            return place
        candidates += 1
    passed_over = below(state.shuffling, candidates) if candidates else -1
    while passed_over >= 0:
        chosen += 1
        passed_over -= state.pile[chosen] != HEALTH_INSPECTOR
    return chosen


@rare_routine
def extra_draw(state: State, seat: int) -> None:
    place = place_of_extra_draw(state)
    if place < 0:
        return
    card = state.pile[place]
    state.pile_size -= 1
    for later in range(place, state.pile_size):
        state.pile[later] = state.pile[later + 1]
    log_happening(state, cards.DRAW, seat, card, NO_TARGET, 1 << seat)
    gain(state, seat, card)


@rare_routine
def reshuffle(state: State, seat: int) -> None:
    state.reshuffles_left -= 1
    if state.recording:
        remember_going_into_pile(state, state.trash)
    for card in range(state.rules.kinds):
        add_to_pile(state, card, state.trash[card])
    clear(state.trash)
    state.trash_size = 0
    log_happening(state, cards.RESHUFFLE, seat, NO_CARD, NO_TARGET, EVERYONE)


@routine
def random_card_of(state: State, seat: int) -> int:
    card, passed_over = 0, below(state.luck, state.seats[seat].hand_size)
    while passed_over >= state.seats[seat].hand[card]:
        passed_over -= state.seats[seat].hand[card]
        card += 1
    return card


@routine
def steal(state: State, seat: int, victim: int) -> None:
    """A stolen card could, for the others, be any that they knew to be in that hand."""
    card, known = random_card_of(state, victim), state.known
    lose(state, victim, card)
    gain(state, seat, card)
    for viewer in range(state.players):
        sees = viewer in (seat, victim)
        for kind in range(state.rules.kinds):
            known[victim, viewer, kind] -= known[victim, viewer, kind] > 0 and (kind == card or not sees)
        known[seat, viewer, card] += sees
    announce(state, cards.STEAL, seat, card, victim, 1 << seat | 1 << victim)


@routine
def drop(state: State, victim: int) -> None:
    card = random_card_of(state, victim)
    give_up(state, victim, card, False)
    throw_away(state, card, 1)
    announce(state, cards.DROP, victim, card, NO_TARGET, EVERYONE)


@routine
def peek(state: State, seat: int, victim: int) -> None:
    for card in range(state.rules.kinds):
        state.known[victim, seat, card] = state.known[victim, victim, card] = state.seats[victim].hand[card]
    log_happening(state, cards.PEEK, seat, NO_CARD, victim, EVERYONE)


@routine
def act_once(state: State, effect: int, seat: int, victim: int) -> None:
    if effect in (cards.DRAW, cards.BURDEN):
        extra_draw(state, seat if effect == cards.DRAW else victim)
    elif effect == cards.AGAIN:
        state.next_seat = seat
        log_happening(state, cards.AGAIN, seat, NO_CARD, NO_TARGET, EVERYONE)
    elif effect == cards.SKIP:
        state.seats[victim].skips += 1
        log_happening(state, cards.SKIP, seat, NO_CARD, victim, EVERYONE)
    elif effect == cards.PEEK:
        peek(state, seat, victim)
    elif effect == cards.SPOIL:
        if state.seats[victim].meal_size:
            ask(state, seat, cards.SPOILING)
    elif state.seats[victim].hand_size:
        if effect == cards.STEAL:
            steal(state, seat, victim)
        else:
            drop(state, victim)


@rare_routine
def continue_effects(state: State) -> None:
    """Go on to the card's last effect, or to one that needs a decision."""
    traits = state.rules.traits[state.pending_card]
    while state.effects_done < cards.MOST_EFFECTS and state.phase != cards.SPOILING:
        for _ in range(traits._amounts[state.effects_done]):
            act_once(state, traits._effects[state.effects_done], state.current, state.pending_target)
        state.effects_done += 1


@rare_routine
def spoil(state: State, card: int) -> None:
    victim = state.pending_target
    lift(state, victim, card, below(state.luck, state.seats[victim].meal_size) if card == UNKNOWN else 0)
    throw_away(state, state.lifted.card, 1)
    announce(state, cards.SPOIL, state.current, state.lifted.card, victim, EVERYONE)
    state.lifted.card = NO_CARD
    continue_effects(state)
