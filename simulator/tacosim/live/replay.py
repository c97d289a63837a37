"""`replay`: any game again, in sentences."""

import functools
import html
import os
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Unpack

from tacosim.errors import InputError, ScriptError
from tacosim.live.session import Session
from tacosim.live.sources import Games, GamesSource, Retelling, find_games
from tacosim.live.telling import Storyteller, session_events
from tacosim.render.film import Film
from tacosim.render.findings import Chart, Lines
from tacosim.render.html import page_path, write_page
from tacosim.runs.checks.blame import explained
from tacosim.runs.checks.vetting import vetted_contestants
from tacosim.runs.plans.pace import whole
from tacosim.runs.plans.strategy import StrategySpecs
from tacosim.runs.seats.contestants import Contestants
from tacosim.stats.estimates import Estimate
from tacosim.text import printable

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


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
        while session.decider is not None:
            say(teller.news())
            if teller.narrator.opens_scene(session.state):
                say(teller.table())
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
