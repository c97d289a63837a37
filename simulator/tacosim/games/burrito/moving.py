"""The one way in which a new card moves a card, which also tells those who see it go."""

from tacosim.compiler.routines import rare_routine, routine
from tacosim.engine.records import EVERYONE, NO_CARD, NO_TARGET, UNKNOWN, Record, State
from tacosim.engine.streams import below
from tacosim.engine.viewparts import is_read
from tacosim.games.burrito import cards
from tacosim.games.burrito.cards import IN_HAND, IN_MEAL, IN_PILE, IN_TRASH
from tacosim.games.burrito.draws import put_in_pile
from tacosim.games.burrito.state import EVERY_SEAT
from tacosim.games.burrito.table import (
    announce,
    gain,
    is_face_down,
    lift,
    log_happening,
    lose,
    may_look,
    serve,
    throw_away,
)


@routine
def take_out(state: State, zone: int, seat: int, card: int, actor: int) -> tuple[int, int, int]:
    """The card, who has seen it, and who counts as having played it. One from the pile has left it already."""
    if zone == IN_HAND:
        lose(state, seat, card)
        return card, 1 << seat, seat
    if zone == IN_MEAL:
        lift(state, seat, card, below(state.luck, state.seats[seat].meal_size) if card == UNKNOWN else 0)
        card, state.lifted.card = int(state.lifted.card), NO_CARD
        return card, int(state.lifted.seen), int(state.lifted.played_by)
    if zone == IN_TRASH:
        throw_away(state, card, -1)
        return card, EVERYONE, actor
    if state.flip_count:
        state.flipped[card] -= 1
        state.flip_count -= 1
    return card, 0, actor


@routine
def put_in(state: State, zone: int, seat: int, card: int, seen: int, played_by: int) -> int:
    """Returns who has seen it now."""
    if zone == IN_HAND:
        gain(state, seat, card)
        return seen | 1 << seat
    if zone == IN_MEAL:
        serve(state, seat, card, played_by, seen)
        return seen | int(may_look(state, seat, seat)) << seat if is_face_down(state, card) else EVERYONE
    if zone == IN_TRASH:
        throw_away(state, card, 1)
        return EVERYONE
    put_in_pile(state, card)
    return seen


@routine
def update_known_hands(state: State, step: Record, card: int, witnesses: int) -> None:
    """To those who do not see it, a card that leaves a hand could be any that they knew to be there."""
    known, source, receiver = state.known, state.act.source, state.act.receiver
    for viewer in range(state.players):
        sees = witnesses >> viewer & 1
        for kind in range(state.rules.kinds if step.zone == IN_HAND else 0):
            known[source, viewer, kind] -= known[source, viewer, kind] > 0 and (kind == card or not sees)
        known[receiver, viewer, card] += sees and step.to_zone == IN_HAND


@routine
def tell_of_move(state: State, step: Record, card: int, actor: int, witnesses: int) -> None:
    zone, to_zone, source, receiver = step.zone, step.to_zone, state.act.source, state.act.receiver
    if zone == IN_PILE and to_zone == IN_HAND and witnesses == 1 << receiver:
        log_happening(state, cards.DRAW, receiver, card, NO_TARGET, witnesses)
        return
    action, seat, target = cards.MOVED + cards.ZONE_COUNT * zone + to_zone, source, receiver
    if zone == IN_HAND and to_zone == IN_HAND and actor == receiver:
        action, seat, target = cards.STEAL, receiver, source
    elif zone == IN_HAND and to_zone == IN_TRASH:
        action, target = cards.DROP, NO_TARGET
    elif zone == IN_MEAL and to_zone == IN_TRASH:
        action, seat, target = cards.SPOIL, actor, source
    announce(state, action, seat, card, target, witnesses)


@rare_routine
def move_card(state: State, step: Record, card: int, actor: int, seen_by: int) -> None:
    """Move a card between a step's places. An UNKNOWN one is any of a meal's."""
    card, seen, played_by = take_out(state, step.zone, state.act.source, card, actor)
    witnesses = put_in(state, step.to_zone, state.act.receiver, card, seen | seen_by, played_by)
    if is_read(state.unread, EVERY_SEAT):
        update_known_hands(state, step, card, witnesses)
    tell_of_move(state, step, card, actor, witnesses)
