"""What a game's code can do. Each is plain Python in the interpreter, and is compiled from the same source."""

from typing import Any

from numba import types

from tacosim.compiler.handles import HandleType
from tacosim.compiler.intrinsics import not_none
from tacosim.compiler.routines import by_type, helper, interrupting_helper
from tacosim.engine.records import EVERYONE, NOBODY, State
from tacosim.games.homemade.objects import NO_ACTION, AnySeat, AnyTable, Cards, action_for, number_of, word_of
from tacosim.games.homemade.piles import TOP, move_card, show_cards, shuffle_pile
from tacosim.games.homemade.state import HIGHEST_OPTION, LOWEST_OPTION, blueprint_at
from tacosim.games.homemade.steps import begin_offer, end_game, is_new_step, next_answer, offer, roll_die, settle

MOST_SIDES = 10_000
UNFIT_OPTION = (
    "ask was given an option that it cannot take. An option is a seat, True or False, a whole number from "
    f"{LOWEST_OPTION} to {HIGHEST_OPTION}, or a text that the file spells out or lists at its top"
)
UNFIT_DIE = f"a die needs from 1 to {MOST_SIDES:,} sides"


def _index_of(kind: type, wanted: str) -> Any:
    """A function that gives the number of a handle of this kind, and refuses anything else."""

    def index_of(handle: Any) -> int:
        if not isinstance(handle, kind):
            raise TypeError(f"{wanted} is needed here, not {handle!r}")
        return handle._index  # type: ignore[attr-defined]

    by_type(index_of)(lambda handle: (lambda handle: handle._index) if _is_a(handle, kind) else None)
    return index_of


def _is_a(handle: Any, kind: type) -> bool:
    return isinstance(handle, HandleType) and issubclass(handle.kind, kind)


seat_number, pile_number = _index_of(AnySeat, "a seat"), _index_of(Cards, "a pile")


def watcher_of(who: Any) -> int:
    """A seat's number, or NOBODY for the whole table."""
    return NOBODY if isinstance(who, AnyTable) else seat_number(who)


@by_type(watcher_of)
def _watcher_of(who: Any) -> Any:
    return (lambda who: NOBODY) if _is_a(who, AnyTable) else (lambda who: seat_number(who))


def as_listing(options: Any) -> Any:
    """Python may be given a generator, which could be read only once."""
    if isinstance(options, str):
        raise TypeError(f"ask needs a list of options. Write [{options!r}]")
    return list(options)


@by_type(as_listing)
def _as_listing(options: Any) -> Any:
    return lambda options: options


def seats_among(winners: Any) -> int:
    return 1 << winners._index if isinstance(winners, AnySeat) else _seats_in(winners)


@helper
def _seats_in(winners: Any) -> int:
    seats = 0
    for seat in winners:
        seats |= 1 << seat_number(seat)
    return seats


@by_type(seats_among)
def _seats_among(winners: Any) -> Any:
    if isinstance(winners, types.NoneType):
        return lambda winners: 0
    return (lambda winners: 1 << winners._index) if _is_a(winners, AnySeat) else (lambda winners: _seats_in(winners))


@helper
def kind_of(state: State, card: Any) -> int:
    number = number_of(state, card)
    if not 0 < number <= blueprint_at(state.rules.blueprint).kinds:
        raise ValueError("that is not the name of a card")
    return number - 1


@interrupting_helper
def ask(seat: Any, options: Any, question: Any = None, secret: bool = False) -> Any:
    """Have a seat choose one of the options, and return it. Only that seat learns a `secret` choice."""
    decider, listing = seat_number(seat), as_listing(options)
    state = seat._state
    if is_new_step(state):
        begin_offer(state)
        for place, option in enumerate(listing):
            action = action_for(state, decider, option)
            if action == NO_ACTION:
                raise ValueError(UNFIT_OPTION)
            offer(state, action, place)
        settle(state, decider, 0 if question is None else max(0, number_of(state, question)), secret)
    chosen = next_answer(state, decider)
    for place, option in enumerate(listing):
        if place == chosen:
            return option
    raise RuntimeError("the turn went differently when it was run again. It may depend only on the table")


@helper
def roll(who: Any, sides: int) -> int:
    """Roll a die. Everyone sees it if `who` is the table, and otherwise only that seat does."""
    if not 1 <= sides <= MOST_SIDES:
        raise ValueError(UNFIT_DIE)
    watcher = watcher_of(who)
    return roll_die(who._state, sides, watcher)


@helper
def move(source: Any, target: Any, card: Any = None, bottom: bool = False) -> Any:
    """Move a card, by default the top one, onto another pile or under it. Return its name."""
    first, second = pile_number(source), pile_number(target)
    state = source._state
    return word_of(state, move_card(state, first, second, TOP if card is None else kind_of(state, card), bottom) + 1)


@helper
def shuffle(pile: Any) -> None:
    number = pile_number(pile)
    shuffle_pile(pile._state, number)


@helper
def show(pile: Any, who: Any, card: Any = None, top: Any = None) -> None:
    """Show a pile to a seat, or to the whole table: all of it, one `card` of it, or so many from the `top`."""
    number, watcher = pile_number(pile), watcher_of(who)
    seats = EVERYONE if watcher == NOBODY else 1 << watcher
    if card is None:
        show_cards(pile._state, number, seats, TOP, len(pile) if top is None else top)
    else:
        show_cards(pile._state, number, seats, kind_of(pile._state, card), 1)


@interrupting_helper
def win(table: Any, winners: Any = None) -> None:
    """End the game at once. `winners` is a seat, or a list of the seats that tie. Without any, nobody wins."""
    if watcher_of(table) != NOBODY:
        raise TypeError("win needs the table first. Write win(table, seat)")
    end_game(table._state, 0 if winners is None else seats_among(not_none(winners)))
