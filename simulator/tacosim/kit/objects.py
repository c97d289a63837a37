"""The table, its seats and its piles as a game's code and its scripts see them, and what that code can do."""

import functools
import numbers
from collections.abc import Callable
from typing import Any, NamedTuple

from numba import types

from tacosim.engine.game import Dialect
from tacosim.engine.loop import CODE_BITS
from tacosim.engine.records import EVERYONE, NOBODY, Move, State, View, code_of
from tacosim.jit.build import by_type, helper, interrupting_helper
from tacosim.jit.intrinsics import not_none
from tacosim.jit.passes import present
from tacosim.kit import declare
from tacosim.kit.declare import Declaration
from tacosim.kit.engine import next_seat
from tacosim.kit.table import (
    FIRST_PLACE,
    FIRST_TUPLE,
    HIGHEST_OPTION,
    LOWEST_OPTION,
    MOST_PARTS,
    NO_ACTION,
    PART_BITS,
    SEEN,
    TOP,
    action_in,
    action_part,
    begin_offer,
    blueprint_at,
    code_for,
    end_game,
    is_new_step,
    move_card,
    next_answer,
    offer,
    part_of,
    roll_die,
    settle,
    show_cards,
    shuffle_pile,
    start_of,
)
from tacosim.scripts.python.containers import WORD, numbered_word, word_number
from tacosim.scripts.python.handles import Handle, HandleType, Listing, checked_place

# The table, its seats and its piles, as a game's own code and its strategy scripts handle them.

NUMBER_OPTIONS = HIGHEST_OPTION - LOWEST_OPTION + 1


def word_of(state: State, number: int) -> Any:
    return blueprint_at(state.rules.blueprint).declaration.texts[number]


@by_type(word_of)
def _word_of(state: Any, number: Any) -> Any:
    return lambda state, number: numbered_word(number)


def number_of(state: State, word: Any) -> int:
    """NO_ACTION for a text that the game does not know."""
    if not isinstance(word, str):
        raise TypeError(f"a text is needed here, not {word!r}")
    return blueprint_at(state.rules.blueprint).declaration.word_numbers.get(word, NO_ACTION)


@by_type(number_of)
def _number_of(state: Any, word: Any) -> Any:
    return (lambda state, word: word_number(not_none(word))) if present(word) == WORD else None


def question_number(state: State, question: Any) -> int:
    """A question that the code builds is known by its fixed words. Python also keeps it whole, to show to people."""
    state.question_text = question or ""
    if question is None:
        return 0
    number = number_of(state, question)
    return number if number != NO_ACTION else blueprint_at(state.rules.blueprint).declaration.number_of_built(question)


@by_type(question_number)
def _question_number(state: Any, question: Any) -> Any:
    def known_number(state: State, question: Any) -> int:
        number = 0 if question is None else number_of(state, question)
        return number if number < blueprint_at(state.rules.blueprint).texts else 0

    return known_number


class CardName(str):
    """In `check`, a name that was read from a pile knows which seats see that card."""

    seen_by = EVERYONE


def name_of(state: State, card: int) -> Any:
    name = word_of(state, (card & 255) + 1)
    if getattr(state, "is_examined", False):
        name = CardName(name)
        name.seen_by = part_of(card, SEEN)
    return name


@by_type(name_of)
def _name_of(state: Any, card: Any) -> Any:
    return lambda state, card: word_of(state, (card & 255) + 1)


class AnyTable(Handle):
    __slots__ = ()


class AnySeat(Handle):
    __slots__ = ()

    def __repr__(self) -> str:
        return f"seat {self._index}"


class Cards(Listing):
    """A pile, from the bottom up."""

    __slots__ = ()

    def __len__(self) -> int:
        return self._state.cells[start_of(self._state, self._index)]

    def _item(self, place: int) -> Any:
        return name_of(self._state, self._state.cells[start_of(self._state, self._index) + 1 + place])


@helper
def _word_action(state: State, seat: int, word: Any) -> int:
    number = number_of(state, word)
    return number if number < blueprint_at(state.rules.blueprint).first_number_action else NO_ACTION


@helper
def _number_action(state: State, seat: int, number: int) -> int:
    first = blueprint_at(state.rules.blueprint).first_number_action
    return first + number - LOWEST_OPTION if LOWEST_OPTION <= number <= HIGHEST_OPTION else NO_ACTION


@helper
def _switch_action(state: State, seat: int, switch: bool) -> int:
    return blueprint_at(state.rules.blueprint).first_number_action + NUMBER_OPTIONS + int(switch)


@helper
def _seat_action(state: State, seat: int, other: Any) -> int:
    return blueprint_at(state.rules.blueprint).first_seat_action + (other._index - seat) % state.players


@helper
def _move_action(state: State, seat: int, move: Any) -> int:
    return action_in(move._index & CODE_BITS)


@helper
def _optional_action(state: State, seat: int, option: Any) -> int:
    return 0 if option is None else action_for(state, seat, not_none(option))


@helper
def _with_part(action: int, part: int, place: int) -> int:
    return action | part + 1 << PART_BITS * place if action != NO_ACTION and 0 <= part < FIRST_TUPLE else NO_ACTION


@helper
def _pair_action(state: State, seat: int, parts: Any) -> int:
    return _with_part(_with_part(0, action_for(state, seat, parts[0]), 0), action_for(state, seat, parts[1]), 1)


@helper
def _triple_action(state: State, seat: int, parts: Any) -> int:
    return _with_part(_pair_action(state, seat, parts), action_for(state, seat, parts[2]), 2)


TUPLE_ACTIONS = {2: _pair_action, 3: _triple_action}


def action_for(state: State, seat: int, option: Any) -> int:
    """The number of an option that is put to `seat`, or NO_ACTION if it can have none."""
    if isinstance(option, CardName) and not option.seen_by >> seat & 1:
        state.offers_unseen_card = True
    kinds: dict[type, Any] = {str: _word_action, bool: _switch_action, int: _number_action, AnySeat: _seat_action}
    kinds |= {Option: _move_action, type(None): _optional_action}
    if isinstance(option, tuple) and len(option) in TUPLE_ACTIONS:
        kinds[tuple] = TUPLE_ACTIONS[len(option)]
    return next((each(state, seat, option) for kind, each in kinds.items() if isinstance(option, kind)), NO_ACTION)


@by_type(action_for)
def _action_for(state: Any, seat: Any, option: Any) -> Any:
    kinds = {type(WORD): _word_action, types.Boolean: _switch_action, types.Integer: _number_action}
    kinds |= {types.Optional: _optional_action, types.NoneType: _optional_action}
    found = [each for kind, each in kinds.items() if isinstance(option, kind)]
    found += [each for kind, each in ((AnySeat, _seat_action), (Option, _move_action)) if _is_a(option, kind)]
    found += (
        [TUPLE_ACTIONS[len(option)]] if isinstance(option, types.BaseTuple) and len(option) in TUPLE_ACTIONS else []
    )
    numbered = found[0] if found else None
    return numbered and (lambda state, seat, option: numbered(state, seat, option))


@helper
def _first_part(option: Any, is_word: bool) -> int:
    """The action of its first part that is a word, or of the first that is not."""
    for place in range(MOST_PARTS):
        part = action_part(_move_action(option._state, 0, option), place)
        if part != NO_ACTION and (part < blueprint_at(option._state.rules.blueprint).first_number_action) == is_word:
            return part
    return 0


class Option(Handle):
    """A move or an earlier answer, for a script. It equals the option that the game gave to `ask`."""

    __slots__ = ()
    action = property(lambda self: self._index & 255)
    card = property(lambda self: self._index >> 8 & 255)
    target = property(lambda self: self._index >> 16 & 255)
    count = property(lambda self: self._index >> 24 & 255)
    seat = property(lambda self: self._index >> 32)
    word = property(lambda self: word_of(self._state, _first_part(self, True)))

    @property
    def number(self) -> int:
        blueprint, action = blueprint_at(self._state.rules.blueprint), _first_part(self, False)
        if action >= blueprint.first_seat_action:
            return action - blueprint.first_seat_action
        place = action - blueprint.first_number_action
        return 0 if place < 0 else place + LOWEST_OPTION if place < NUMBER_OPTIONS else place - NUMBER_OPTIONS

    def __getitem__(self, place: int) -> "Option":
        part = action_part(_move_action(self._state, 0, self), place) if 0 <= place < MOST_PARTS else NO_ACTION
        if part == NO_ACTION:
            raise IndexError("the option has no such part")
        return Option(self._state, code_for(part))

    def __eq__(self, other: Any) -> bool:
        return action_for(self._state, 0, other) == _move_action(self._state, 0, self)

    def __hash__(self) -> int:
        return hash(self.word or self.number)

    def __repr__(self) -> str:
        if action_in(self._index & CODE_BITS) >= FIRST_TUPLE:
            return f"Move({', '.join(repr(part.word or part.number) for part in self)})"  # type: ignore[attr-defined]
        return f"Move({self.word or self.number!r})"


class Answers(Listing):
    __slots__ = ()

    def __len__(self) -> int:
        return self._state.answer_count

    def _item(self, place: int) -> Option:
        return Option(self._state, self._state.answers[place])


class Classes(NamedTuple):
    table: Any
    seat: Any


def _refuse_change(self: Any, value: Any) -> None:
    raise AttributeError("this cannot be set. Cards go from pile to pile with move, and a list is set item by item")


def _numbers_class(field: declare.Number, complaint: str, can_change: bool) -> type:
    low, high, count = field.low, field.high, field.count or 0

    class Numbers(Listing):
        __slots__ = ()

        def __len__(self) -> int:
            return count

        def _item(self, place: int) -> int:
            return self._state.cells[self._index + place]

        def __setitem__(self, place: int, value: int) -> None:
            if not (can_change and low <= value <= high):
                raise ValueError(complaint)
            self._state.cells[self._index + checked_place(self, place)] = _whole(value)

    return Numbers


def _whole(value: Any) -> int:
    if not isinstance(value, numbers.Integral):
        raise TypeError(f"a Number holds whole numbers, not {value!r}. Divide with //, or use round")
    return int(value)


@by_type(_whole)
def _whole_in_compiled_code(value: Any) -> Any:
    return (lambda value: not_none(value) + 0) if isinstance(present(value), types.Integer | types.Boolean) else None


def _number_property(
    name: str, field: declare.Number | declare.Word, game: Declaration, cell: Any, can_change: bool
) -> Any:
    """`cell` finds the field's cell for a handle."""
    if isinstance(field, declare.Word):
        choices = tuple(game.word_numbers[choice] for choice in field.choices)
        unlisted = f"{name} was given a text that is not among its choices"

        def set_word(self: Any, word: Any) -> None:
            for place in range(len(choices)):
                if choices[place] == number_of(self._state, word):
                    self._state.cells[cell(self)] = place
                    return
            raise ValueError(unlisted)

        return property(
            lambda self: word_of(self._state, choices[self._state.cells[cell(self)]]),
            set_word if can_change else _refuse_change,
        )
    low, high = field.low, field.high
    complaint = (
        f"{name} has left its range of {low} to {high}. Widen the range" if can_change else f"{name} cannot be set"
    )
    if field.count:
        listing = _numbers_class(field, complaint, can_change)
        return property(lambda self: listing(self._state, cell(self)), _refuse_change)

    def set_number(self: Any, value: int) -> None:
        if not (can_change and low <= value <= high):
            raise ValueError(complaint)
        self._state.cells[cell(self)] = _whole(value)

    return property(lambda self: self._state.cells[cell(self)], set_number)


def _field_properties(game: Declaration, of_seat: bool, can_change: bool) -> dict[str, Any]:
    # The table's handle has the index 0.
    first_cell, cells_each = (game.table_cells, game.seat_cells) if of_seat else (0, 0)
    first_pile, piles_each = (len(game.piles(False)), len(game.piles(True))) if of_seat else (0, 0)

    def cell_finder(cell: int) -> Any:
        return helper(lambda self: first_cell + self._index * cells_each + cell)

    def pile_property(place: int) -> property:
        return property(lambda self: Cards(self._state, first_pile + self._index * piles_each + place), _refuse_change)

    own = {
        name: _number_property(name, field, game, cell_finder(cell), can_change and not (of_seat and name == "number"))
        for name, field, cell in game.numbers(of_seat)
    }
    return {
        "__slots__": (),
        **own,
        **{name: pile_property(place) for place, name in enumerate(game.piles(of_seat))},
    }


def _setting_property(game: Declaration, name: str, place: int) -> property:
    stored = helper(lambda self: blueprint_at(self._state.rules.blueprint).settings[place])
    if isinstance(game.settings[name], declare.Word):
        return property(lambda self: word_of(self._state, stored(self)), _refuse_change)
    return property(
        (lambda self: stored(self) != 0) if name in game.switches else (lambda self: stored(self)), _refuse_change
    )


# The toolkit's helpers read these, so a script can hand them its view.
VIEW_PROPERTIES = {
    "question": property(lambda self: word_of(self._state, self._state.question)),
    "answers": property(lambda self: Answers(self._state, 0)),
    "params": property(lambda self: self._state.params),
    "memory": property(lambda self: self._state.memory),
    "_stream": property(lambda self: self._state._stream),
    "_inference": property(lambda self: self._state._inference),
    "_moves": property(lambda self: self._state._moves),
    "_job": property(lambda self: self._state._job),
    "_playouts": property(lambda self: self._state._playouts),
}


@functools.cache
def classes_of(game: Declaration, for_scripts: bool) -> Classes:
    """The classes for scripts read a view, and can change nothing."""

    def following(self: Any) -> Any:
        found = next_seat(self._state, self._index)
        return seat(self._state, self._index if found < 0 else found)

    class Seats(Listing):
        __slots__ = ()

        def __len__(self) -> int:
            return self._state.players

        def _item(self, place: int) -> Any:
            return seat(self._state, place)

    seat = type(
        "Seat",
        (AnySeat,),
        _field_properties(game, True, not for_scripts) | {"next": property(following, _refuse_change)},
    )
    settings = {name: _setting_property(game, name, place) for place, name in enumerate(game.settings)}
    rules = type("Rules", (Handle,), {"__slots__": (), **settings})
    given = {
        "seats": property(lambda self: Seats(self._state, 0), _refuse_change),
        "rules": property(lambda self: rules(self._state, 0), _refuse_change),
        "players": property(lambda self: self._state.players, _refuse_change),
        "turns": property(lambda self: self._state.turns, _refuse_change),
    }
    own = _field_properties(game, False, not for_scripts)
    return Classes(type("Table", (AnyTable,), (VIEW_PROPERTIES if for_scripts else {}) | own | given), seat)


TABLE_NAMES = ("seats", "rules", "players", "turns", "question", "params", "memory")
SEAT_NAMES = ("next", "number", "out")


# What a game's code can do. Each is plain Python in the interpreter, and is compiled from the same source.

MOST_SIDES = 10_000
UNFIT_OPTION = (
    "ask was given an option that it cannot take. An option is a seat, True, False, None, a whole number from "
    f"{LOWEST_OPTION} to {HIGHEST_OPTION}, a text that the file spells out or lists at its top, or a tuple of two or "
    "three of those"
)
UNFIT_DIE = f"a die needs from 1 to {MOST_SIDES:,} sides"


def _index_of(kind: type, wanted: str) -> Any:
    """A function that gives the number of a handle of this kind, and refuses anything else."""

    def index_of(handle: Any) -> int:
        if not isinstance(handle, kind):
            raise TypeError(f"{wanted} is needed here, not {handle!r}")
        return handle._index  # type: ignore[attr-defined]

    by_type(index_of)(lambda handle: (lambda handle: not_none(handle)._index) if _is_a(present(handle), kind) else None)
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


def option_at(listing: Any, chosen: int) -> Any:
    for place, option in enumerate(listing):
        if place == chosen:
            return option
    raise RuntimeError("the turn went differently when it was run again. It may depend only on the table")


@by_type(option_at)
def _option_at(listing: Any, chosen: Any) -> Any:
    """A loop whose length is up to chance would cost as much as the rest of a decision."""
    return (lambda listing, chosen: listing[chosen]) if isinstance(listing, types.List) else option_at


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
def _named_card(pile: Any, card: Any) -> int:
    number = number_of(pile._state, card)
    if not 0 < number <= blueprint_at(pile._state.rules.blueprint).kinds:
        raise ValueError("that is not the name of a card")
    return number - 1


def card_in(pile: Any, card: Any) -> int:
    """A card's name, its place or None, as the engine takes it."""
    if card is None:
        return TOP
    return FIRST_PLACE + checked_place(pile, card) if isinstance(card, int) else _named_card(pile, card)


@by_type(card_in)
def _card_in(pile: Any, card: Any) -> Any:
    if isinstance(card, types.Integer):
        return lambda pile, card: FIRST_PLACE + checked_place(pile, card)
    if card == WORD:
        return lambda pile, card: _named_card(pile, card)
    return lambda pile, card: TOP if card is None else card_in(pile, not_none(card))


@interrupting_helper
def ask(seat: Any, options: Any, question: Any = None, secret: bool = False) -> Any:
    """Have a seat choose one of the options, and return it. Only that seat learns a `secret` choice."""
    decider, listing = seat_number(seat), as_listing(options)
    state = seat._state
    asked = question_number(state, question)
    if is_new_step(state):
        begin_offer(state)
        for place, option in enumerate(listing):
            action = action_for(state, decider, option)
            if action == NO_ACTION:
                raise ValueError(UNFIT_OPTION)
            offer(state, action, place)
        settle(state, decider, asked, secret)
    return option_at(listing, next_answer(state, decider, asked))


@helper
def roll(who: Any, sides: int) -> int:
    """Roll a die. Everyone sees it if `who` is the table, and otherwise only that seat does."""
    if not 1 <= sides <= MOST_SIDES:
        raise ValueError(UNFIT_DIE)
    watcher = watcher_of(who)
    return roll_die(who._state, sides, watcher)


@helper
def move(source: Any, target: Any, card: Any = None, bottom: bool = False) -> Any:
    """Move a card onto another pile or under it: by its name, by its place, or else the top one. Return its name."""
    first, second = pile_number(source), pile_number(target)
    state = source._state
    return word_of(state, move_card(state, first, second, card_in(source, card), bottom) + 1)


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
        show_cards(pile._state, number, seats, card_in(pile, card), 1)


@interrupting_helper
def win(table: Any, winners: Any = None) -> None:
    """End the game at once. `winners` is a seat, or a list of the seats that tie. Without any, nobody wins."""
    if watcher_of(table) != NOBODY:
        raise TypeError("win needs the table first. Write win(table, seat)")
    end_game(table._state, 0 if winners is None else seats_among(not_none(winners)))


# Strategy scripts for a user's game, which see the table in the game's own names.

NO_OPTION = "choose returned something that is not among the moves"


def dialect_of(game: Declaration) -> Dialect:
    def shown_view(view: View) -> Any:
        return classes_of(game, True).table(view, 0)

    def adapted(function: Callable[..., Any], form: str) -> Callable[..., Any]:
        table = classes_of(game, True).table

        def rate(view: View, move: Move) -> Any:
            return function(table(view, 0), Option(view, code_of(move)))

        def choose(view: View, moves: Any) -> Move:
            chosen = function(table(view, 0), [Option(view, code_of(move)) for move in moves])
            for move in moves:
                if Option(view, code_of(move)) == chosen:
                    return move
            raise ValueError(NO_OPTION)

        return rate if form == "rate" else choose

    return Dialect(game.shape, game.texts, adapted, shown_view, lambda view, move: Option(view, code_of(move)))
