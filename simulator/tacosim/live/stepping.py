"""`new_game`: a game that the caller steps by hand."""

import copy
import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tacosim import limits
from tacosim.engine.plainview import Move
from tacosim.engine.records import Record
from tacosim.errors import InputError, warn
from tacosim.games import GameName, find_game
from tacosim.houserules.resolve import StoredSettings
from tacosim.houserules.settings import Rules
from tacosim.live.coach import NO_WORLDS, Coach
from tacosim.live.session import Session, contestants_of, outside_player, second_opinion
from tacosim.live.telling import Storyteller, session_events
from tacosim.options import RulesSources, StrategySpec
from tacosim.runs.lineup import load_strategies
from tacosim.runs.plan import Arm, whole
from tacosim.runs.request import Request
from tacosim.runs.seats import Contestants
from tacosim.stats.metrics import terms
from tacosim.training.jobs import TeachingRequest

if TYPE_CHECKING:
    import pandas as pd

EFFORT_A_SECOND = 1_500_000  # roughly; a clock would give the same position other figures


class LiveGame:
    """A game in progress. Forced moves play themselves, so there are always two or more until it is over."""

    def __init__(self, request: Request, session: Session) -> None:
        self._request, self._session = request, session
        self._teller = Storyteller(session, None, [f"seat {seat}" for seat in range(session.arm.players)])
        self._built_ins: dict[str, tuple[Contestants, Arm]] = {}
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
        view = self._session.view(self._decider() if seat is None else whole("seat", seat, 0, last_seat))
        return dialect.view(view) if (dialect := self._session.game.dialect) else view

    def moves(self) -> list[Move]:
        session, moves = self._session, self._session.moves()
        if moves and (dialect := session.game.dialect):
            view = session.view(self._decider())
            return [dialect.move(view, move) for move in moves]
        return moves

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

    def _seated(self, strategy: StrategySpec) -> tuple[Contestants, Arm]:
        """A built-in is set up once. Anything that comes from a file is read again, since it may have been edited."""
        if isinstance(strategy, str) and strategy in self._built_ins:
            return self._built_ins[strategy]
        request = self._request
        (loaded,) = load_strategies(request.game, [strategy])
        arm = request.arm("run", [loaded], self._session.arm.players)
        seated = contestants_of(request, arm), arm
        if isinstance(strategy, str) and loaded.script.is_ours and not loaded.saved:
            self._built_ins[strategy] = seated
        return seated

    def ask(self, strategy: StrategySpec) -> Move:
        """The move that a strategy would make now, with an empty memory. The game does not change."""
        self._decider()
        return self.moves()[second_opinion(*self._seated(strategy), self._session.table, self._session.game_id)]

    def advice(self, seconds: float = 1.0, strategy: "StrategySpec | None" = None) -> "pd.DataFrame":
        """Each move's chance to win, in the order of `moves()`, if everyone plays like `strategy` from here on."""
        import pandas as pd

        self._decider()
        request, arm = self._request, self._session.arm
        assumed = load_strategies(request.game, [strategy or "master"])[0]
        coach = Coach(request, arm, assumed, [assumed] * (arm.players - 1))
        played = coach.chances(self._teller.decision(), seconds * EFFORT_A_SECOND)
        if not played.worlds:
            warn(NO_WORLDS)
        named = enumerate(self._teller.move_names())
        return pd.DataFrame([{"move": name, **played.chance(move).columns(terms(arm).column)} for move, name in named])

    def __repr__(self) -> str:
        teller = self._teller
        return "\n".join(teller.outcome()[1:] if self.over else [*teller.table(), f"Seat {self.to_play} decides."])


def _around(session: Session) -> LiveGame:
    options = {
        "players": session.arm.players,
        "rules": StoredSettings(session.arm.rules),
        "seed": session.contestants.plan.seed,
    }
    return LiveGame(TeachingRequest(session.game, options), session)


def _set_position(game: str, rules: Rules, position: Mapping[str, Any], state: Record) -> None:
    found = find_game(game)
    assert found.set_position
    found.set_position(state, rules, position)


def new_game(
    game: GameName,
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
    request = TeachingRequest(game, {"players": players, "variant": variant, "rules": rules, "seed": seed})
    if position is not None and request.game.set_position is None:
        raise InputError(f"{request.game.title} cannot start from a position. Step it there from a deal, with apply.")
    person = outside_player(request, "you")
    arm = request.arm("run", [person], request.table_size([person]))
    game_id = whole("game_id", game_id, 0, limits.MOST_GAMES - 1)
    arrange = (
        None
        if position is None
        else functools.partial(_set_position, request.game.name, arm.rules, copy.deepcopy(position))
    )
    return LiveGame(request, Session(contestants_of(request, arm), arm, game_id, None, arrange))
