"""`new_game`: a game that the caller steps by hand."""

import copy
import functools
import itertools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tacosim import limits
from tacosim.engine.plainview import Move
from tacosim.engine.records import Record
from tacosim.errors import InputError
from tacosim.games import find_game
from tacosim.houserules.resolve import RulesSources
from tacosim.houserules.settings import Rules
from tacosim.live.coach import Coach
from tacosim.live.session import Session, contestants_of, outside_player
from tacosim.live.telling import Storyteller, session_events
from tacosim.runs.plans.pace import whole
from tacosim.runs.plans.strategy import StrategySpec, load_strategies
from tacosim.runs.request import Request

if TYPE_CHECKING:
    import pandas as pd


class LiveGame:
    """A game in progress. Forced moves play themselves, so there are always two or more until it is over."""

    def __init__(self, request: Request, session: Session) -> None:
        self._request, self._session = request, session
        self._teller = Storyteller(session, None, [f"seat {seat}" for seat in range(session.arm.players)])
        self._skip_forced()

    def __reduce__(self) -> tuple[Any, ...]:
        return _around, (self._session,)

    def _skip_forced(self) -> None:
        while len(self._session.moves()) == 1:
            self._session.apply(0)

    def _decider(self) -> int:
        if self._session.decider is None:
            raise InputError("The game is over. Start another with tacosim.new_game.")
        return self._session.decider

    @property
    def over(self) -> bool:
        return self._session.decider is None

    @property
    def to_play(self) -> int | None:
        """The seat that decides now."""
        return self._session.decider

    @property
    def winner_seat(self) -> int | None:
        return self._session.winner

    @property
    def scores(self) -> list[int]:
        """The true scores, at the end of the last whole turn."""
        return self._session.scores

    @property
    def events(self) -> "pd.DataFrame":
        return session_events(self._session, None)

    def view(self, seat: int | None = None) -> Any:
        """What a seat knows, by default the decider, as a script would see it."""
        last_seat = self._session.arm.players - 1
        return self._session.view(self._decider() if seat is None else whole("seat", seat, 0, last_seat))

    def moves(self) -> list[Move]:
        return self._session.moves()

    def _index(self, move: Move) -> int:
        self._decider()
        if move not in self.moves():
            raise InputError(f"{move!r} is not legal now. Choose one of moves().")
        return self.moves().index(move)

    def describe(self, move: Move) -> str:
        return self._teller.move_names()[self._index(move)]

    def apply(self, move: Move) -> None:
        self._session.apply(self._index(move))
        self._skip_forced()

    def ask(self, strategy: StrategySpec) -> Move:
        """The move that a strategy would make now, with an empty memory. The game does not change."""
        seat, request, session = self._decider(), self._request, self._session
        arm = request.arm("run", load_strategies(request.game, [strategy]), session.arm.players)
        return self.moves()[session.second_opinion(contestants_of(request, arm), arm, seat)]

    def advice(self, seconds: float = 1.0, strategy: StrategySpec = "expert") -> "pd.DataFrame":
        """Each move's chance to win, in the order of `moves()`, if everyone plays like `strategy` from here on."""
        import pandas as pd

        self._decider()
        coach = Coach(self._request, self._session, [strategy])
        chances = coach.try_moves(self._session.snapshot(), itertools.count(), seconds).chances()
        named = zip(self._teller.move_names(), chances)
        return pd.DataFrame([{"move": name, **chance.columns("win_rate")} for name, chance in named])

    def __repr__(self) -> str:
        teller = self._teller
        return "\n".join(teller.outcome()[1:] if self.over else [*teller.table(), f"Seat {self.to_play} decides."])


def _around(session: Session) -> LiveGame:
    options = {"players": session.arm.players, "rules": session.arm.rules, "seed": session.contestants.plan.seed}
    return LiveGame(Request(session.game.name, options), session)


def _set_position(game: str, rules: Rules, position: Mapping[str, Any], state: Record) -> None:
    find_game(game).set_position(state, rules, position)


def new_game(
    game: str,
    *,
    players: int | None = None,
    variant: str | None = None,
    rules: RulesSources = None,
    seed: int | None = None,
    game_id: int = 0,
    position: Mapping[str, Any] | None = None,
) -> LiveGame:
    """A game at its first decision: the deal of `seed` and `game_id`, or a set position."""
    if players is None and position and "hands" in position:
        players = len(position["hands"])
    request = Request(game, {"players": players, "variant": variant, "rules": rules, "seed": seed})
    person = outside_player(request, "you")
    arm = request.arm("run", [person], request.table_size([person]))
    game_id = whole("game_id", game_id, 0, limits.MOST_GAMES - 1)
    arrange = None if position is None else functools.partial(_set_position, game, arm.rules, copy.deepcopy(position))
    return LiveGame(request, Session(contestants_of(request, arm), arm, game_id, None, arrange))
