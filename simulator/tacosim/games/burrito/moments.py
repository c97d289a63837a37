"""The moments at which new cards may act. Opening one only notes it, and acting.py then carries it out."""

from tacosim.compiler.routines import rare_routine, routine
from tacosim.engine.records import NO_CARD, State
from tacosim.games.burrito.cards import ACTING
from tacosim.games.burrito.program import AFTER, BEFORE
from tacosim.games.burrito.seats import is_among


@routine
def acts_at(state: State, moment: int, card: int) -> bool:
    return state.rules._acting[moment] >> card & 1 != 0


@rare_routine
def open_moment(state: State, moment: int, kinds: int, me: int, other: int) -> None:
    act = state.act
    act.moment, act.unfired, act.me, act.them, act.other = moment, kinds, me, me, other
    act.card, act.is_cancelled = NO_CARD, False
    state.phase = ACTING


@routine
def reactions_come_first(state: State, card: int, by: int, at: int) -> bool:
    """Call it when a card is about to take effect on a player. If it is true, the card waits for the moment's end."""
    if not is_among(state.rules._reacted_to, card):
        return False
    state.blow.card, state.blow.by, state.blow.at = card, by, at
    open_moment(state, BEFORE, state.rules._book.cards[card].reacting_before, at, by)
    return True


@routine
def open_later_reactions(state: State) -> None:
    blow = state.blow
    open_moment(state, AFTER, state.rules._book.cards[blow.card].reacting_after, blow.at, blow.by)
