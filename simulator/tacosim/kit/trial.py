"""Trying a user's game in Python with random moves: against its compiled form, and for the usual mistakes."""

import collections
import contextlib
import functools
import itertools
import random
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tacosim.engine import loop
from tacosim.engine.plainview import quick
from tacosim.engine.records import NOBODY, Record, State, blank, record
from tacosim.errors import GameFault, ScriptError
from tacosim.houserules.settings import Rules
from tacosim.jit.build import Callback, EntryPoint, engine_entry
from tacosim.jit.intrinsics import RAISED, address_of, as_argument, copy, pointer_to
from tacosim.kit import declare, engine, worlds
from tacosim.kit.code import GameCode, new_state, state_in_python
from tacosim.kit.game import declaration_of
from tacosim.kit.table import (
    EVENT_BITS,
    MOVED,
    MOVED_BY_NAME,
    NO_ACTION,
    SEEN,
    SHUFFLED,
    STATE,
    VIEW,
    action_in,
    blueprint_at,
    option_with,
    start_of,
)
from tacosim.kit.worlds import NOTES
from tacosim.scripts.identity import Reach
from tacosim.scripts.load import describe_failure

FIRST_CHECK_GAMES, FIRST_CHECK_SECONDS = 40, 0.8
WORLDS_AT_A_DECISION = 4
ROOM = record(seen=VIEW, notes=NOTES, world=STATE)
_room_at = pointer_to(ROOM)


class Trial:
    """Each run of the game's code is made in Python, and once more by the compiled code on a copy of the state."""

    def __init__(self, code: GameCode, rules: Rules, players: int) -> None:
        self.code, self.difference = code, ""
        self._both, self._twin = Callback(self._run_both), blank(STATE)
        self._record = new_state(code.game, rules, players, self._both.address)
        self.state = quick(self._record)
        self.state.recording = True

    def _run_both(self, address: int) -> int:
        state, compiled = state_in_python(address), RAISED
        state.is_examined, state.offers_unseen_card = True, False
        if self.code.entry is None or state.guide:
            return self.code.python.run(address)
        copy(self._twin, state)
        with contextlib.suppress(BaseException):
            compiled = self.code.entry.call(as_argument(self._twin), 0, 0, 0)
        result = self.code.python.run(address)
        parts = ("outcome", "winner", "asked", "question", "options", "step_count", "cells")
        is_same = all(np.array_equal(self._twin[part], np.asarray(state)[part]) for part in parts)
        if not (is_same and result == compiled):
            self.difference = f"{self.code.place}: compiled, turn {state.turns} of a game goes otherwise than in Python"
        return result

    def decisions(self, games: int, seconds: float) -> Iterator[int]:
        """Stop at each decision, and give the number of its game. A fault ends the trial, and a run reports it."""
        deadline, chance = time.thread_time() + seconds, random.Random(0)
        with contextlib.suppress(GameFault), contextlib.redirect_stdout(None):
            for game in range(games):
                self.state.standing_count = 0
                engine.deal(self.state, game)
                while self.state.decider != NOBODY and not self.difference:
                    yield game
                    engine.apply(self.state, self.state.options[chance.randrange(self.state.option_count)])
                    if time.thread_time() > deadline:
                        return
                if self.difference:
                    return


def _try(
    code: GameCode, trial: Trial, games: int, seconds: float, inspect: Callable[[Any], str] = lambda state: ""
) -> str:
    """The first complaint of `inspect`, if any."""
    functions = code.reached.functions
    before = Reach(*functions).text
    complaint = next(filter(None, (inspect(trial.state) for _ in trial.decisions(games, seconds))), "")
    if Reach(*functions).text != before:
        raise ScriptError(
            f"{code.place} changes a global while it is played. A turn is run again after each decision, so keep all "
            "that changes in Table or Seat."
        )
    if code.entry:
        code.note_difference(trial.difference)
    return complaint


class VettedCode(GameCode):
    is_vetted = False

    def vet(self, rules: Rules, players: int) -> None:
        if not self.is_vetted and (self.entry is None or self.difference is None):
            _try(self, Trial(self, rules, players), FIRST_CHECK_GAMES, FIRST_CHECK_SECONDS)
        self.is_vetted = True
        self.warn_if_interpreted()


def _card_cells(state: Any) -> list[int]:
    starts = (start_of(state, pile) for pile in range(blueprint_at(state.rules.blueprint).piles_in_use))
    return [cell for start in starts for cell in range(start + 1, start + 1 + state.cells[start])]


def _lost_card(state: Any) -> str:
    blueprint = blueprint_at(state.rules.blueprint)
    first = [blueprint.first_cells[start_of(state, pile) :] for pile in range(blueprint.piles_in_use)]
    dealt = collections.Counter(card & 255 for pile in first for card in pile[1 : 1 + pile[0]])
    is_whole = dealt == collections.Counter(state.cells[cell] & 255 for cell in _card_cells(state))
    return "" if is_whole else f"A card has been lost or made in turn {state.turns}."


def _seen(state: Any, seat: int) -> Any:
    seen = quick(blank(VIEW))
    engine.observe(state, seat, seen)
    return seen


def _secret_in_a_view(state: Any) -> str:
    """A seat's view must not change when all that it may not see does."""
    blueprint, seat, twin = blueprint_at(state.rules.blueprint), state.decider, blank(STATE)
    copy(twin, state)
    other = quick(twin)
    for cell in _card_cells(other):
        if not other.cells[cell] >> SEEN + seat & 1:
            other.cells[cell] = other.cells[cell] & ~255 | (other.cells[cell] + 1 & 255) % blueprint.kinds
    for cell in range(blueprint.first_pile_cell):
        if not blueprint.number_watchers[cell] >> seat & 1:
            other.cells[cell] += 1
    is_same = np.asarray(_seen(state, seat)).tobytes() == np.asarray(_seen(other, seat)).tobytes()
    return "" if is_same else f"Seat {seat} is shown a secret in turn {state.turns}."


def _has_other_options(state: State, _first: int, _second: int, _third: int) -> int:
    """Compiled, since worlds take many turns to find. `state.guide` is the address of room for them."""
    room = _room_at(state.guide)
    engine.observe(state, state.decider, room.seen)
    worlds.take_notes(state, state.decider, room.notes)
    room.notes.ignores_options = True
    for key in range(WORLDS_AT_A_DECISION):
        worlds.sample_world(room.seen, room.notes, room.world, key)
        shared = 0
        for option in range(state.option_count):
            shared += option_with(room.world, action_in(state.options[option])) != NO_ACTION
        if room.world.decider != NOBODY and not shared == state.option_count == room.world.option_count:
            return 1
    return 0


@functools.cache
def _comparing_options() -> EntryPoint:
    return engine_entry(_has_other_options, (STATE, *loop.THREE_INTEGERS))


def _unshuffled_pile(code: GameCode, state: Any) -> str:
    """A pile that someone sees starts in the order of the file."""
    piles = list(declaration_of(code.game).piles(False).items())
    sights = np.asarray(state)["sights"]["what"][: state.sight_count]
    events, sources = sights % (1 << EVENT_BITS), sights >> EVENT_BITS & 255
    for number, (name, pile) in enumerate(piles):
        uses = events[(sources == number) & np.isin(events, (MOVED, MOVED_BY_NAME, SHUFFLED))]
        if pile.seen_by != declare.NOBODY and len(pile.cards) > 1 and list(uses[:1]) == [MOVED]:
            return (
                f"{code.place}: table.{name} is drawn from and was never shuffled, so every game has the same cards. "
                f'Write seen_by="nobody", or shuffle it in setup. If its order is meant, name the card that you move.'
            )
    return ""


def _secret_in_the_options(code: GameCode, state: Any, room: Record) -> str:
    """No option is a card that the seat cannot see, and two games that look the same to it have the same options."""
    twin = blank(STATE)
    copy(twin, state)
    twin["guide"], twin["rules"]["code"] = address_of(room), code.address
    names_unseen_card = state_in_python(address_of(state)).offers_unseen_card
    if not (names_unseen_card or _comparing_options().call(as_argument(twin), 0, 0, 0)):
        return ""
    asking = code.python.again(state)
    place, _ = describe_failure(asking, code.reached.texts) if isinstance(asking, BaseException) else (code.place, "")
    return (
        f"{place}: the options depend on something that the seat cannot see, and so give it away. "
        "Show it first, or for a blind pick, offer range(len(pile)) and move the card by its place."
    )


def examine_game(code: GameCode, rules: Rules, players: int, games: int, seconds: float) -> tuple[str, int]:
    """The first fault found, if any, and the number of decisions examined."""
    examined, room, world_rules = itertools.count(), blank(ROOM), loop.world_rules(code.game)
    room["world"]["world_rules"] = world_rules.address if world_rules else 0

    def inspect(state: Any) -> str:
        next(examined)
        found = _lost_card(state) or _unshuffled_pile(code, state) or _secret_in_a_view(state)
        return found or _secret_in_the_options(code, state, room)

    return _try(code, Trial(code, rules, players), games, seconds, inspect), next(examined)
