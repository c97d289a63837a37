"""What each card does once nobody has blocked it."""

from tacosim.games.burrito.table import trash_inspected_meal
from tacosim.compiler.bits import bit_count
from tacosim.compiler.intrinsics import clear
from tacosim.compiler.routines import hot_routine, rare_routine, routine
from tacosim.engine.pile import draw
from tacosim.engine.records import EVERYONE, NO_CARD, NO_TARGET, UNKNOWN, State
from tacosim.engine.streams import below
from tacosim.engine.viewparts import is_read
from tacosim.games.burrito import cards
from tacosim.games.burrito.cards import HEALTH_INSPECTOR, HOT_SAUCE_BOSS
from tacosim.games.burrito.hands import exchange_hands, exchange_meals
from tacosim.games.burrito.memory import remember_going_into_pile
from tacosim.games.burrito.moments import acts_at, open_moment, reactions_come_first
from tacosim.games.burrito.program import WHEN_PLAYED
from tacosim.games.burrito.seats import goes_in_meals, seat_in_turn
from tacosim.games.burrito.state import EVERY_SEAT
from tacosim.games.burrito.table import (
    announce,
    ask,
    gain,
    is_face_down,
    is_protected,
    lift,
    log_happening,
    may_look,
    serve,
    throw_away,
    throw_away_meal,
)


@routine
def inspect(state: State, seat: int, owner: int) -> None:
    if not reactions_come_first(state, HEALTH_INSPECTOR, seat, owner):
        trash_inspected_meal(state, seat, owner)


@routine
def fire_inspector(state: State, seat: int) -> None:
    throw_away(state, HEALTH_INSPECTOR, 1)
    if state.rules.inspector_targeted:
        ask(state, seat, cards.INSPECTING)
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
    state.seats[seat].panda_retakes -= card == cards.TRASH_PANDA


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
                log_happening(state, cards.FIGHT_OFF, seat, NO_CARD, NO_TARGET, EVERYONE)
                return
            card = draw(state)
            state.flip_count += 1
            state.flipped[card] += 1
            log_happening(state, cards.FLIP, fighter, card, NO_TARGET, EVERYONE)
            value = max(state.rules.points[card], 0)
            winner = fighter if value > best else winner
            tied = (0 if value > best else tied) | int(value >= best) << fighter
            best = max(best, value)
        fighting = tied
    log_happening(state, cards.FIGHT_WON, winner, NO_CARD, NO_TARGET, EVERYONE)
    if state.rules.fight_winner_plays_next:
        state.next_seat, state.is_turn_promised = winner, True
    ask(state, winner, cards.CLAIMING)


@routine
def resolve_order_envy(state: State, seat: int, target: int) -> None:
    state.swappers |= 1 << seat
    for loser in (seat, target):
        player = state.seats[loser]
        in_hand = player.hand[HOT_SAUCE_BOSS] if state.rules.envy_swaps_hands else 0
        state.boss_fates[loser, cards.BOSS_SWAPPED] += player.meal[HOT_SAUCE_BOSS] + in_hand
    exchange_meals(state, seat, target)
    if state.rules.envy_swaps_hands:
        exchange_hands(state, seat, target)
    log_happening(state, cards.SWAP, seat, NO_CARD, target, EVERYONE)


@routine
def crow_lifts(state: State, owner: int, card: int, choices: int) -> None:
    """Lift a kind from a meal, or for an UNKNOWN card any of its first `choices` cards."""
    lift(state, owner, card, below(state.luck, choices) if card == UNKNOWN else 0)
    stolen = state.lifted.card == HOT_SAUCE_BOSS and owner != state.current
    state.boss_fates[owner, cards.BOSS_STOLEN] += stolen


@routine
def crow_drops(state: State, source: int, owner: int, card: int, played_by: int, seen: int) -> None:
    serve(state, owner, card, played_by, seen)
    looks = int(may_look(state, owner, owner)) << owner
    # The extra bit keeps a face-down card out of the public events, even one that all eight have seen.
    hidden = int(is_face_down(state, card)) << 8
    announce(state, cards.CARRY, source, card, owner, seen | looks | hidden)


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
    state.phase = cards.PLAY_OVER
    if goes_in_meals(state.rules, card):
        serve(state, target, card, seat, 1 << seat)
        state.pending_card = NO_CARD
        if state.recording:
            seen = 1 << seat | int(may_look(state, target, target)) << target
            log_happening(state, cards.SERVE, seat, card, target, seen if is_face_down(state, card) else EVERYONE)
    elif card == cards.TRASH_PANDA:
        ask(state, seat, cards.SALVAGING)
    elif card == cards.CRAFTY_CROW and state.seats[target].meal_size:  # a reaction may have emptied it
        ask(state, seat, cards.LIFTING)
    elif card == cards.ORDER_ENVY:
        resolve_order_envy(state, seat, target)
    elif card == cards.FOOD_FIGHT:
        resolve_food_fight(state, seat)
    if acts_at(state, WHEN_PLAYED, card):
        open_moment(state, WHEN_PLAYED, 1 << card, seat, seat if target == NO_TARGET else target)
