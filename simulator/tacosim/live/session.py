"""One game, a decision at a time, on the same loop that plays batches."""

import contextlib
import weakref
from collections.abc import Callable, Iterator
from concurrent.futures import wait
from typing import Any

import numpy as np

from tacosim.engine import loop
from tacosim.engine.game import Happening
from tacosim.engine.plainview import Move, moves_of, plain
from tacosim.engine.records import EVERYONE, NO_CARD, NOBODY, UNKNOWN, Record, blank, read_as
from tacosim.engine.story import UNNOTICED, Story
from tacosim.errors import GameFault, StuckScript
from tacosim.jit.intrinsics import address_of, as_argument, copy, scramble
from tacosim.runs.checks import Watch, blame, vetted_contestants
from tacosim.runs.lineup import Strategy, load_strategies
from tacosim.runs.plan import Arm
from tacosim.runs.request import Request
from tacosim.runs.seats import Asker, Contestants
from tacosim.scripts.load import own_random_state
from tacosim.training.jobs import made_ready
from tacosim.waiting import POLL_SECONDS, DaemonPool


class Session:
    def __init__(
        self,
        contestants: Contestants,
        arm: Arm,
        game_id: int,
        timeout: float | None,
        arrange: Callable[[Record], None] | None = None,
        seed: int | None = None,
    ) -> None:
        """Scripts run on a watched thread if there is a `timeout`, and otherwise here, as a debugger needs.

        `arrange` replaces the deal in a state by a position of its own.
        """
        self.contestants, self.arm, self.game, self.game_id = contestants, arm, contestants.game, game_id
        self.job = contestants.new_job(arm, game_id)
        self.job["seed"] = self.job["seed"] if seed is None else seed
        self.table = self.job["table"]
        self.state = self.table["state"]
        self.table["stepping"] = True
        self._story = Story(self.state)
        self._origin = (contestants, arm, game_id, timeout, arrange, seed)
        self._steps: list[int | None] = []  # each choice made, and None where a script was consulted
        self._entries: list[tuple[Any, ...]] = []
        self._questions: dict[int, str] = {}  # by the place in the story of the answer
        self._timeout, self._thread = timeout, DaemonPool(1)
        weakref.finalize(self, self._thread.close)
        self._advance(loop.NO_CHOICE)
        self._asker = Asker(contestants, arm, self.job)
        if arrange is not None:
            self._entries.clear()
            self.state["standing_count"] = 0
            arrange(self.state)
            self.table["views"]["_has_rules"] = False  # a position can take cards out of the deck
            self._advance(loop.NO_CHOICE)

    def __reduce__(self) -> tuple[Any, ...]:
        """A job is full of addresses, so a copy plays the game again instead."""
        return _played_again, (self._origin, self._steps)

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if self._timeout is None:
            return function(*arguments)
        future, watch = self._thread.submit(function, *arguments), Watch(self.contestants, self.arm, self.job)
        while not wait([future], POLL_SECONDS).done:
            watch.check(self._timeout)
        return future.result()

    def _advance(self, choice: int) -> None:
        try:
            self._call(self.contestants.play_games.call, as_argument(self.job), np.empty((0, 1), np.int32), choice)
        except GameFault as fault:
            raise blame(self.contestants, self.arm, self.job, fault) from None
        finally:
            self._entries += self._story.take().copy().tolist()
        if self.contestants.game_code and self.decider is not None:
            self._questions[self.story_length] = self.contestants.game_code.built_question(self.state)

    @property
    def built_question(self) -> str:
        """The open question, if the code of a user's game built it."""
        return self._questions.get(self.story_length, "")

    @property
    def decider(self) -> int | None:
        """The seat that must move, or None once the game is over."""
        return None if self.state["decider"] == NOBODY else int(self.state["decider"])

    @property
    def winner(self) -> int | None:
        return None if self.state["winner"] == NOBODY else int(self.state["winner"])

    @property
    def winners(self) -> list[int]:
        """Every seat of the winning side."""
        return [] if self.winner is None else list(range(self.winner, self.arm.players, self.arm.sides))

    @property
    def scores(self) -> list[int]:
        return self.state["scores"][: self.arm.players].tolist()

    def labels(self) -> list[str]:
        return [self.arm.lineup[entrant].label for entrant in self.job["seating"][: self.arm.players]]

    def moves(self) -> list[Move]:
        return [] if self.decider is None else moves_of(self.table)

    def apply(self, choice: int) -> None:
        self._steps.append(choice)
        self._advance(choice)

    def consult(self) -> int:
        """The choice of the decider's script. A forced move needs none."""
        if self.table["move_count"] == 1:
            return 0
        self._steps.append(None)
        return self._call(self._asker.ask)

    def consult_apart(self) -> int:
        """Consult the script in a game that takes turns with other games, and with its caller's own use of `random`."""
        contestants = self.contestants
        if not (contestants.interpreted or contestants.reseed):
            return self.consult()
        with Asker.lock, own_random_state():
            self._asker.begin_game()
            key = scramble(int(self.job["game_key"]), len(self._steps))
            self._asker.seed_python(key)
            if contestants.reseed:
                loop.reseed().call(as_argument(self.job["shuffling"]), key, 0, 0)
            return self.consult()

    def ratings(self) -> list[float]:
        """What the script that was just consulted made of each move, if it rates them."""
        if self.contestants.decider(self.arm, self.job).script.form != "rate":
            return []
        return self.table["views"][self.decider]["_ratings"][: self.table["move_count"]].tolist()

    def chances(self) -> list[float]:
        """What a network gave each move, if the script that was just consulted asked one."""
        inference = self.table["views"][self.decider]["_inference"]
        if not inference["is_ready"]:
            return []
        return (inference["policy_weights"][: self.table["move_count"]] / inference["policy_total"]).tolist()

    @contextlib.contextmanager
    def blaming(self) -> Iterator[None]:
        try:
            yield
        except StuckScript:
            raise
        except (Exception, SystemExit) as error:
            raise blame(self.contestants, self.arm, self.job, error) from error

    def view_record(self, seat: int, has_history: bool = True) -> Record:
        view = blank(self.game.engine.view)
        view["_unread"] = 0 if has_history else self.game.engine.history_parts
        self.game.engine.observe(self.state, seat, view)
        return view

    def view(self, seat: int, has_history: bool = True) -> Any:
        return plain(read_as(self.game.view_for(self.arm.rules), self.view_record(seat, has_history)))

    def happenings(self, first: int = 0, viewer: int | None = None) -> list[Happening]:
        """The story from entry `first` on, as far as `viewer` saw it."""
        seen = []
        for place, (_, turn, action, seat, card, target, witnesses, gauge, scores) in enumerate(
            self._entries[first:], first
        ):
            if viewer is not None and not witnesses >> viewer & 1:
                if card == NO_CARD or witnesses & UNNOTICED:
                    continue
                card = UNKNOWN
            # A built question may hold the seat's secrets. A secret answer comes after the news of one.
            question = self._questions.get(place - (witnesses != EVERYONE), "") if viewer in (None, seat) else ""
            scores = tuple(scores[: self.arm.players].tolist())
            seen.append(Happening(action, seat, card, target, gauge, turn, scores, question))
        return seen

    @property
    def story_length(self) -> int:
        return len(self._entries)

    def snapshot(self) -> Record:
        """A copy of the table, in which playouts can change nothing here."""
        table = blank(self.table.dtype)
        copy(table, self.table)
        return table

    @property
    def choices(self) -> list[int]:
        return [step for step in self._steps if step is not None]

    def retraced(self) -> Iterator["Session"]:
        """This game again: before each choice, and then as it is now. No script is consulted."""
        again = Session(*self._origin)
        for choice in self.choices:
            yield again
            again.apply(choice)
        yield again


def ask_afresh(contestants: Contestants, arm: Arm, job: Record) -> int:
    """Seat the arm's first entrant, with an empty memory, at the decision on a job's table, and ask it."""
    table = job["table"]
    seat = int(table["state"]["decider"])
    loop.take_seat(table, seat, job["entrants"][0]["own"], int(table["heartbeat"]))
    view = table["views"][seat]
    view["_job"], view["_playouts"] = address_of(job), job["playouts"]
    contestants.game.engine.observe(table["state"], seat, view)
    codes = table["moves"][: table["move_count"]].tolist()
    if view["_tips"]:
        table["move_count"] = loop.follow_tips(contestants.game).call(as_argument(view), len(codes), 0, 0)
        table["moves"] = view["_moves"].view(np.int32)
    loop.begin_thinking(view, table["move_count"])
    with Asker.lock, contestants.interpreting():
        choice = Asker(contestants, arm, job).ask() if table["move_count"] > 1 else 0
    return codes.index(table["moves"][choice])


def second_opinion(contestants: Contestants, arm: Arm, table: Record, game_id: int = 0) -> int:
    """The choice of the arm's first entrant, made on a copy of a table."""
    job = contestants.new_job(arm, game_id)
    copy(job["table"], table)
    return ask_afresh(contestants, arm, job)


def _played_again(origin: tuple[Any, ...], steps: list[int | None]) -> Session:
    session = Session(*origin)
    for step in steps:
        if step is None:
            session.consult_apart()  # for what it does to the script's memory
        else:
            session.apply(step)
    return session


def outside_player(request: Request, name: str) -> Strategy:
    """The strategy for a seat that a person or a program plays. Its script is never asked."""
    return Strategy(load_strategies(request.game, "random")[0].script, name)


def contestants_of(request: Request, arm: Arm) -> Contestants:
    return vetted_contestants(made_ready(request.plan([arm]), request.pace), request.scripts)
