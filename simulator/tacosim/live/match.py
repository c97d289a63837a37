"""A person's game against bots. The terminal and the browser both play it."""

import contextlib
import functools
from collections.abc import Sequence
from dataclasses import dataclass, field

from tacosim.engine.game import Interruption
from tacosim.errors import InputError
from tacosim.houserules.settings import Text, fold
from tacosim.live.coach import Coach, Review
from tacosim.live.session import Session, contestants_of, outside_player
from tacosim.live.telling import Storyteller, counted_from
from tacosim.runs.lineup import Strategy, load_strategies
from tacosim.runs.plan import whole
from tacosim.runs.request import Request, filled

PERSON = "Player"
BOTS = ("Ana", "Ben", "Cleo", "Dev", "Eli", "Fay", "Gus", "Hal")  # one is spare, in case the person has its name
NAME = Text(20, "a name")


class MatchSetup:
    """Who plays, and by which rules. It is slow to set up, and serves any number of games."""

    def __init__(self, request: Request, opponents: Sequence[Strategy], seat: int | None = None) -> None:
        lineup = [outside_player(request, PERSON), *opponents]
        players = request.table_size(lineup)
        lineup = filled(lineup if players > 1 else lineup[:1], players)
        self.arm = request.arm("run", lineup, players)
        self.seat = None if seat is None else whole("seat", seat, 0, players - 1)
        self._person = self.seat if self.seat and self.arm.fixed_seats else 0
        if self._person:
            lineup.insert(self._person, lineup.pop(0))
            self.arm = request.arm("run", lineup, players)
        self.request, self._lineup, self.contestants = request, lineup, contestants_of(request, self.arm)
        self._coaches: dict[tuple[int, ...], Coach] = {}

    def seat_at(self, session: Session) -> int:
        return session.job["seating"].tolist().index(self._person)

    def deal(self, seed: int) -> Session:
        # The first games of a seed are the rotations of one seating, so one of them has the wanted seat.
        ids, timeout = range(self.arm.players), self.request.pace.timeout
        sessions = (Session(self.contestants, self.arm, game_id, timeout, seed=seed) for game_id in ids)
        return next(each for each in sessions if self.seat in (None, self.seat_at(each)))

    def _opponents_at(self, session: Session) -> tuple[int, ...]:
        entrants = session.job["seating"][: self.arm.players].tolist()
        alike = [self._lineup.index(self._lineup[entrant]) for entrant in entrants]  # so that they share a coach
        return tuple(counted_from(alike, self.seat_at(session))[1:])

    def has_coach_at(self, session: Session) -> bool:
        return self._opponents_at(session) in self._coaches

    def coach_at(self, session: Session) -> Coach:
        """It knows how each bot plays. One that is interpreted is too slow for playouts, so master stands in."""
        others = self._opponents_at(session)
        if others not in self._coaches:
            master = load_strategies(self.request.game, "master")[0]
            are_quick = [self.contestants.player(self.arm, each).entry for each in self.arm.lineup]
            opponents = [self._lineup[each] if are_quick[each] else master for each in others]
            self._coaches[others] = Coach(self.request, self.arm, master, opponents)
        return self._coaches[others]


@dataclass
class Progress:
    """All that sets one game of a setup apart from another."""

    seed: int
    name: str = PERSON
    choices: list[int] = field(default_factory=list)  # everyone's, as indexes of the moves
    asked: list[int] = field(default_factory=list)  # the places of those that the person made
    spared: list[str] = field(default_factory=list)  # the kinds of interruption that the person is not asked about


class Match:
    """Between calls, either the game is over or the person has a choice to make."""

    def __init__(self, setup: MatchSetup, progress: Progress) -> None:
        try:
            progress.name = NAME.clean(progress.name)
        except ValueError:
            raise InputError(f"Your name must be {NAME.wanted}.") from None
        self.setup, self.progress = setup, progress
        self._restore()
        if not progress.choices:
            self._go_on()

    def _restore(self) -> None:
        self.session = session = self.setup.deal(self.progress.seed)
        self.seat, self.news_start = self.setup.seat_at(session), 0
        bots = iter(name for name in BOTS if fold(name) != fold(self.progress.name))
        self.names = [self.progress.name if seat == self.seat else next(bots) for seat in range(session.arm.players)]
        self.teller = Storyteller(session, self.seat, self.names, is_spoken_to=True)
        for place, choice in enumerate(self.progress.choices):
            if session.decider not in (self.seat, None):
                self._bots_choice()  # for what it does to the bot's memory and luck
            if choice not in range(len(session.moves())):
                raise InputError("That game no longer fits its rules. Start a new one.")
            self.news_start = session.story_length if place in self.progress.asked else self.news_start
            session.apply(choice)
        self._forget_review()

    def _forget_review(self) -> None:
        with contextlib.suppress(AttributeError):
            del self.review

    def _bots_choice(self) -> int:
        with self.session.blaming():
            return self.session.consult_apart()

    def _apply(self, choice: int) -> None:
        self.session.apply(choice)
        self.progress.choices.append(choice)

    def _go_on(self) -> None:
        while not self.is_over:
            if self.session.decider != self.seat:
                self._apply(self._bots_choice())
            elif len(self.session.moves()) == 1:
                self._apply(0)
            elif (interruption := self.interruption()) and interruption.kind in self.progress.spared:
                self._apply(interruption.silence)
            else:
                return

    @property
    def is_over(self) -> bool:
        return self.session.decider is None

    @property
    def coach(self) -> Coach:
        return self.setup.coach_at(self.session)

    def styles(self) -> dict[str, str]:
        """How each bot plays, by its name."""
        seats = counted_from(range(len(self.names)), self.seat)[1:]
        partners = [seat for seat in seats if (seat - self.seat) % self.session.arm.sides == 0]
        return {self.names[seat]: "your partner, " * (seat in partners) + self.session.labels()[seat] for seat in seats}

    def interruption(self) -> Interruption | None:
        if self.is_over:
            return None
        return self.teller.narrator.interruption(self.session.view(self.seat), self.session.moves())

    def choose(self, choice: int) -> None:
        if choice not in range(len(self.session.moves())):
            raise InputError("That move is not open now. Choose one of those shown.")
        self.progress.asked.append(len(self.progress.choices))
        self.news_start = self.session.story_length
        self._apply(choice)
        self._go_on()

    def spare(self) -> None:
        """Let this play go on, and every later one of its kind."""
        interruption = self.interruption()
        if interruption is None:
            raise InputError("That is only for questions about blocking. Choose a move.")
        self.progress.spared = list(dict.fromkeys([*self.progress.spared, interruption.kind]))
        self.choose(interruption.silence)

    def back_to(self, number: int) -> Progress:
        """This game as it was at one of the person's decisions, counted from 0."""
        now = self.progress
        if number not in range(len(now.asked)):
            raise InputError("There is no such move of yours to go back to.")
        return Progress(now.seed, now.name, now.choices[: now.asked[number]], now.asked[:number], list(now.spared))

    def undo(self) -> None:
        self.progress = self.back_to(len(self.progress.asked) - 1)
        self._restore()

    @functools.cached_property
    def review(self) -> Review:
        decisions = [
            (Storyteller(again, self.seat, self.names, is_spoken_to=True).decision(), self.progress.choices[place])
            for place, again in enumerate(self.session.retraced())
            if place in self.progress.asked
        ]
        return self.coach.review(decisions)
