"""The table, its seats and its piles, as a game's own code and its strategy scripts handle them."""

import functools
import numbers
from typing import Any, NamedTuple

from numba import types

from tacosim.compiler.handles import Handle, HandleType, Listing, checked_place
from tacosim.compiler.routines import by_type, helper
from tacosim.compiler.words import WORD, numbered_word, word_number
from tacosim.engine.records import NO_CARD, NO_TARGET, State
from tacosim.games.homemade import fields
from tacosim.games.homemade.declaration import Declaration
from tacosim.games.homemade.engine import next_seat
from tacosim.games.homemade.piles import start_of
from tacosim.games.homemade.state import HIGHEST_OPTION, LOWEST_OPTION, blueprint_at
from tacosim.games.homemade.steps import action_in

NO_ACTION = -1
NUMBER_OPTIONS = HIGHEST_OPTION - LOWEST_OPTION + 1


def word_of(state: State, number: int) -> Any:
    return blueprint_at(state.rules.blueprint).declaration.words[number]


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
    return (lambda state, word: word_number(word)) if word == WORD else None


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
        return word_of(self._state, (self._state.cells[start_of(self._state, self._index) + 1 + place] & 255) + 1)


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
    return action_in(move._index)


def action_for(state: State, seat: int, option: Any) -> int:
    """The number of an option that is put to `seat`, or NO_ACTION if it can have none."""
    kinds = {str: _word_action, bool: _switch_action, int: _number_action, AnySeat: _seat_action, Option: _move_action}
    return next((each(state, seat, option) for kind, each in kinds.items() if isinstance(option, kind)), NO_ACTION)


@by_type(action_for)
def _action_for(state: Any, seat: Any, option: Any) -> Any:
    kinds = {type(WORD): _word_action, types.Boolean: _switch_action, types.Integer: _number_action}
    found = [each for kind, each in kinds.items() if isinstance(option, kind)]
    if isinstance(option, HandleType):
        found = [
            each for kind, each in ((AnySeat, _seat_action), (Option, _move_action)) if issubclass(option.kind, kind)
        ]
    numbered = found[0] if found else None
    return numbered and (lambda state, seat, option: numbered(state, seat, option))


class Option(Handle):
    """A move, for a script. It equals the option that the game gave to `ask`."""

    __slots__ = ()
    action = property(lambda self: self._index & 255)
    card = property(lambda self: NO_CARD)
    target = property(lambda self: NO_TARGET)
    count = property(lambda self: self._index >> 24)

    @property
    def word(self) -> Any:
        action = action_in(self._index)
        return word_of(self._state, action * (action < blueprint_at(self._state.rules.blueprint).first_number_action))

    @property
    def number(self) -> int:
        blueprint, action = blueprint_at(self._state.rules.blueprint), action_in(self._index)
        if action >= blueprint.first_seat_action:
            return action - blueprint.first_seat_action
        place = action - blueprint.first_number_action
        return 0 if place < 0 else place + LOWEST_OPTION if place < NUMBER_OPTIONS else place - NUMBER_OPTIONS

    def __eq__(self, other: Any) -> bool:
        return action_for(self._state, 0, other) == action_in(self._index)

    def __hash__(self) -> int:
        return hash(self.word or self.number)

    def __repr__(self) -> str:
        return f"Move({self.word or self.number!r})"


class Classes(NamedTuple):
    table: Any
    seat: Any


def _refuse_change(self: Any, value: Any) -> None:
    raise AttributeError("this cannot be set. Cards go from pile to pile with move, and a list is set item by item")


def _numbers_class(field: fields.Number, complaint: str, can_change: bool) -> type:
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
    return (lambda value: value + 0) if isinstance(value, types.Integer | types.Boolean) else None


def _number_property(
    name: str, field: fields.Number | fields.Word, game: Declaration, cell: Any, can_change: bool
) -> Any:
    """`cell` finds the field's cell for a handle."""
    if isinstance(field, fields.Word):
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
    if isinstance(game.settings[name], fields.Word):
        return property(lambda self: word_of(self._state, stored(self)), _refuse_change)
    return property(
        (lambda self: stored(self) != 0) if name in game.switches else (lambda self: stored(self)), _refuse_change
    )


# The toolkit's helpers read these, so a script can hand them its view.
VIEW_PROPERTIES = {
    "question": property(lambda self: word_of(self._state, self._state.question)),
    "params": property(lambda self: self._state.params),
    "memory": property(lambda self: self._state.memory),
    "_stream": property(lambda self: self._state._stream),
    "_thoughts": property(lambda self: self._state._thoughts),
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
    return Classes(type("Table", (AnyTable,), own | given | (VIEW_PROPERTIES if for_scripts else {})), seat)


TABLE_NAMES = ("seats", "rules", "players", "turns", "question", "params", "memory")
SEAT_NAMES = ("next", "number", "out")
