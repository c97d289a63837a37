"""`replay` and `events`: the games of a result or a line-up, retold in words or as rows."""

import collections
import contextlib
import functools
import html
import itertools
import os
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias, Unpack

import numpy as np

from tacosim import limits
from tacosim.engine.loop import MAX_POOL
from tacosim.engine.records import Record
from tacosim.engine.story import Story
from tacosim.errors import InputError, ScriptError, unknown
from tacosim.games import GameName, is_game
from tacosim.houserules.resolve import as_list
from tacosim.live.session import Session
from tacosim.live.telling import Columns, Storyteller, event_columns, events_frame, no_events, session_events
from tacosim.options import Retelling, StrategySpecs
from tacosim.render.findings import Chart, Lines
from tacosim.render.html import Film, page_path, write_page
from tacosim.runs.batches import Batch, BatchPlayer, Threads
from tacosim.runs.checks import explained, vetted_contestants
from tacosim.runs.execution import check_ends, check_games, no_sums, trusted_scripts
from tacosim.runs.plan import Arm, Pace, Plan, check_treatment, game_count, usable_cores, whole
from tacosim.runs.rows import Rows
from tacosim.runs.seats import Contestants
from tacosim.scripts.load import Script
from tacosim.stats.estimates import Estimate
from tacosim.studies.driver import Result, is_stored
from tacosim.studies.stored import load
from tacosim.studies.value import find_card
from tacosim.text import printable
from tacosim.training.jobs import TeachingRequest, made_ready

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from tacosim.runs.store import Store

# Finding the games to retell: in a result, in its folder, or from a line-up and a seed.

GamesSource: TypeAlias = "Result | str | os.PathLike[str]"


@dataclass(frozen=True)
class Games:
    plan: Plan
    arm: Arm
    scripts: Mapping[str, Script]
    pace: Pace
    count: int = limits.MOST_GAMES
    store: "Store | None" = None

    def game_id(self, given: Any) -> int:
        return whole("game_id", given, 0, self.count - 1)

    @property
    def checked_plan(self) -> Plan:
        """A game is the stored one if it has the same course. How it was then measured does not matter."""
        return replace(self.plan, arms=(replace(self.arm, tracking=False, draws_beside=None),))

    def check_stored(self, game_id: int) -> None:
        if self.store:
            check_games(self.store, self.checked_plan, self.scripts, self.pace, range(game_id, game_id + 1))


def _from_lineup(game: GameName, strategies: Sequence[Any], options: Mapping[str, Any]) -> Games:
    request = TeachingRequest(game, options, Retelling)
    lineup = request.strategies(*strategies)
    players = request.table_size(lineup)
    treatment = {name: options[name] for name in ("points", "hold_until") if name in options}
    treatment["card"] = find_card(request, options["card"]) if options.get("card") else None
    treatment["tips"] = tuple(map(str, as_list(options.get("tip"))))
    is_pool = request.sides(request.rules, players) < len(lineup) <= MAX_POOL and len(lineup) != players
    make_arm = request.pool_arm if is_pool else request.arm
    arm = make_arm("run", lineup, players, **treatment)
    check_treatment(request.game, arm)
    plan = made_ready(request.plan([arm]), request.pace)
    return Games(plan, plan.arms[0], request.scripts, request.pace)


def find_games(source: GamesSource, strategies: Sequence[Any], options: Mapping[str, Any]) -> Games:
    given = {name: value for name, value in options.items() if value not in (None, [], ())}
    if not isinstance(source, Result) and not is_stored(source) and (is_game(source) or strategies):
        return _from_lineup(source, strategies, given)
    pace = Pace(given, Retelling)
    if extra := [*(["strategy"] if strategies else []), *sorted(given.keys() - {"arm", "trust", "timeout"})]:
        raise InputError(f"A stored result has its own line-up, rules and seed. Leave out the {extra[0]}.")
    origin = (source if isinstance(source, Result) else load(source))._origin
    if origin.progress.games == 0:
        raise InputError("That result holds no games yet. Resume it first.")
    arms = {arm.name: arm for arm in origin.plan.arms}
    name = given.get("arm", origin.plan.arms[0].name)
    if name not in arms:
        raise unknown("arm", name, arms)
    if origin.is_trusted or origin.store is None:
        return Games(origin.plan, arms[name], origin.loaded_scripts(), pace, origin.progress.games)
    scripts = trusted_scripts(origin.store, bool(given.get("trust")))
    games = Games(origin.plan, arms[name], scripts, pace, origin.progress.games, origin.store)
    check_ends(origin.store, games.checked_plan, scripts, pace)
    return games


# `replay`: any game again, in sentences.


class Replay:
    """One game, retold."""

    def __init__(self, teller: Storyteller, lines: list[str]) -> None:
        self._teller = teller
        self.text: str = "\n".join(lines) + "\n"
        self.winner_seat: int | None = teller.session.winner
        self.scores: list[int] = teller.session.scores
        self.turns: int = int(teller.session.state["turns"])

    @functools.cached_property
    def events(self) -> "pd.DataFrame":
        return session_events(self._teller.session, self._teller.viewer)

    def plot(self) -> "Figure":
        """The scores, or the pawn, over time."""
        from tacosim.render import plots

        teller, session = self._teller, self._teller.session
        if teller.viewer is not None:
            raise InputError("The plot shows the true scores, which a seat may not know. Leave out --seat.")
        by_turn = {happening.turn: happening for happening in session.happenings()}
        series = {name: [Estimate(h.scores[seat]) for h in by_turn.values()] for seat, name in enumerate(teller.names)}
        if teller.narrator.plots_gauge:
            series = {"": [Estimate(happening.gauge) for happening in by_turn.values()]}
        panel = Lines("", "Turn", teller.narrator.plots_gauge or "Score", list(by_turn), series, percent=False)
        return plots.draw(
            Chart(teller.outcome()[-1], [panel]),
            f"{self.text.splitlines()[0]} Rules: {session.contestants.plan.rules_of(session.arm)}.",
        )

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        words = f"<details><summary>In words</summary><pre>{html.escape(self.text)}</pre></details>"
        return self._film().frame() + words

    def _film(self) -> Film:
        return self._teller.film(self.text.splitlines()[0])


def _debugging_contestants(games: Games) -> Contestants:
    """Users' scripts are interpreted, unless they draw on numba's `random`, whose numbers differ from Python's."""
    users = [key for key, each in games.scripts.items() if not (each.is_ours or each.uses_library_random)]
    return vetted_contestants(games.plan, games.scripts, interpreted=users)


def _decide(session: Session, debug: bool) -> int:
    if not debug:
        with session.blaming():
            return session.consult()
    try:
        return session.consult()
    except SystemExit as error:
        raise RuntimeError("the script called sys.exit") from error
    except Exception as error:
        raise explained(session.contestants, session.arm, session.job, error) from None


def _explanation(teller: Storyteller, choice: int) -> list[str]:
    names = teller.move_names()
    scores = [f"{rating:10.4g}  " for rating in teller.session.ratings()] or [""] * len(names)
    chances = [f"{chance:6.1%}  " for chance in teller.session.chances()] or [""] * len(names)
    options = [f"    {'>' if n == choice else ' '} {scores[n]}{chances[n]}{name}" for n, name in enumerate(names)]
    return [f"  {teller.names[teller.session.decider or 0]} chooses among:", *options]


def replay(
    source: GamesSource,
    *strategies: StrategySpecs,
    game_id: int = 0,
    seat: int | None = None,
    explain: bool = False,
    debug: bool = False,
    html: str | os.PathLike[str] | None = None,
    **options: Unpack[Retelling],
) -> Replay:
    """Retell a game of a result, of its folder, or of a game's name with a line-up and a seed.

    With `debug`, a script's own exception passes through. `html` is a file to write, in which a browser can step
    through the game.
    """
    return told(source, strategies, None, game_id, seat, explain, debug, html, **options)


def told(
    source: GamesSource,
    strategies: Sequence[StrategySpecs],
    echo: Callable[[str], object] | None,
    game_id: int = 0,
    seat: int | None = None,
    explain: bool = False,
    debug: bool = False,
    html: str | os.PathLike[str] | None = None,
    **options: Any,
) -> Replay:
    """`echo` gets each line as it is told, so that a terminal shows what led up to a fault."""
    path = None if html is None else page_path(html)
    game = retell(find_games(source, strategies, options), game_id, seat, explain, debug, echo)
    if path:
        write_page(path, game._film().page())
    return game


def retell(
    games: Games,
    game_id: int,
    seat: int | None,
    explain: bool = False,
    debug: bool = False,
    echo: Callable[[str], object] | None = None,
) -> Replay:
    game_id = games.game_id(game_id)
    viewer = None if seat is None else whole("seat", seat, 0, games.arm.players - 1)
    games.check_stored(game_id)
    contestants = _debugging_contestants(games) if debug else vetted_contestants(games.plan, games.scripts)
    lines: list[str] = []

    def say(more: Iterable[str]) -> None:
        for line in map(printable, more):
            lines.append(line)
            if echo:
                echo(line)

    with contestants.interpreting():
        session = Session(contestants, games.arm, game_id, None if debug else games.pace.timeout)
        teller = Storyteller(session, viewer)
        whose = "" if viewer is None else f", as seat {viewer} saw it"
        say(
            [
                f"{contestants.game.title}: game {game_id} of seed {games.plan.arm_seed(games.arm)}{whose}.",
                *teller.new_cards(),
            ]
        )
        turn = -1
        while session.decider is not None:
            if teller.may_pause:
                say(teller.news())
                is_new_turn, turn = turn != session.state["turns"], int(session.state["turns"])
                say(teller.table() if teller.narrator.opens_scene(session.state, is_new_turn) else [])
            choice = _decide(session, debug)
            if explain and viewer in (None, session.decider) and len(session.moves()) > 1:
                say(_explanation(teller, choice))
            try:
                session.apply(choice)
            except ScriptError:
                say(teller.news())  # what led up to a fault in a user's game
                raise
        say([*teller.news(), *teller.outcome()])
    return Replay(teller, lines)


# `events`: a row for everything that happened, recorded by the compiled loop.

GAMES_AT_ONCE, USUAL_HAPPENINGS = 128, 500


class _Recorder(BatchPlayer):
    """A recorder's batches hold events as `rows`. Games that outgrow their room are played again with more."""

    _own = threading.local()

    def play(self, start: int, stop: int) -> Batch:
        own = self._own
        own.room = USUAL_HAPPENINGS * (stop - start)
        batch = super().play(start, stop)
        if len(own.story) > own.room:
            own.room = len(own.story)
            batch = super().play(start, stop)
        return replace(batch, rows=event_columns(own.story.take(), start, own.seatings, len(own.seatings)))

    def _play_arm(self, arm: Arm, slots: dict[str, int], start: int, stop: int) -> tuple[Rows, float]:
        rows, seconds = super()._play_arm(arm, slots, start, stop)
        self._own.seatings = rows.by_seat("strategy")
        return rows, seconds

    def _new_job(self, arm: Arm, start: int) -> Record:
        job = super()._new_job(arm, start)
        self._own.story = Story(job["table"]["state"], self._own.room)
        return job


def _ranges(game_ids: list[int]) -> Iterator[tuple[int, int]]:
    """Neighbouring games are played together."""
    for _, neighbours in itertools.groupby(enumerate(game_ids), lambda pair: pair[1] - pair[0]):
        run = [game_id for _, game_id in neighbours]
        yield from ((start, min(start + GAMES_AT_ONCE, run[-1] + 1)) for start in run[::GAMES_AT_ONCE])


def _recorded(threads: Threads, game_ids: list[int]) -> Iterator[Columns]:
    waiting: collections.deque[Any] = collections.deque()
    for start, stop in _ranges(game_ids):
        waiting.append(threads.submit(start, stop))
        if len(waiting) > 2 * threads.workers:
            yield threads.wait_for(waiting.popleft()).rows
    yield from (threads.wait_for(future).rows for future in waiting)


def _frame(games: Games, columns: Columns) -> "pd.DataFrame":
    return events_frame(games.plan.game, games.arm.rules, [each.label for each in games.arm.lineup], columns)


def _frames(games: Games, game_ids: Iterable[int], size: int) -> "Iterator[pd.DataFrame]":
    recorder = _Recorder(replace(games.plan, arms=(games.arm,)), games.scripts, no_sums, keeps_rows=False)
    chosen = map(games.game_id, game_ids)
    with contextlib.closing(Threads(recorder, usable_cores(), games.pace.timeout)) as threads:
        while part := list(itertools.islice(chosen, size)):
            columns = no_events(games.arm.players)
            for piece in _recorded(threads, part):
                # They grow in place, since freed pieces seldom go back to the system.
                for name, column in columns.items():
                    column.resize(len(column) + len(piece[name]), refcheck=False)
                    column[len(column) - len(piece[name]) :] = piece[name]
            yield _frame(games, columns)


def events(
    source: GamesSource,
    *strategies: StrategySpecs,
    game_ids: int | Iterable[int] | None = None,
    part_games: int | str | None = None,
    **options: Unpack[Retelling],
) -> Any:
    """A DataFrame with a row for everything that happened in the chosen games, by default all of a result's.

    With `part_games`, an iterator of such frames, each for so many games.
    """
    games = find_games(source, strategies, options)
    if game_ids is None and games.count == limits.MOST_GAMES:
        raise InputError("Say which games, such as game_ids=range(1000).")
    chosen: Any = range(games.count) if game_ids is None else game_ids
    chosen = chosen if np.iterable(chosen) and not isinstance(chosen, str) else [chosen]
    if part_games is not None:
        return _frames(games, chosen, game_count(part_games, "part_games"))
    frames = list(_frames(games, chosen, limits.MOST_GAMES))
    return frames[0] if frames else _frame(games, no_events(games.arm.players))
