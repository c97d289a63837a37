"""`advise`: what to play at a real table, from what one player can see."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from tacosim.compiler.intrinsics import scramble
from tacosim.daemons import DaemonPool
from tacosim.engine.game import Game
from tacosim.errors import InputError, unknown
from tacosim.files import read_text
from tacosim.games import find_game
from tacosim.houserules.resolve import FileSettings, as_list
from tacosim.houserules.rulesfile import parse_file
from tacosim.houserules.settings import fold
from tacosim.live.coach import Coach, Playouts
from tacosim.live.session import Session, contestants_of, outside_player
from tacosim.live.telling import Storyteller, counted_from
from tacosim.render.findings import INTERVAL, Chart, Dots, Findings, Table, shown, star
from tacosim.runs import request as requests
from tacosim.studies import catalogue
from tacosim.studies.common import luck
from tacosim.studies.result import Summary

if TYPE_CHECKING:
    from matplotlib.figure import Figure

USUAL_PLAYOUTS, MOST_USUAL_WORLDS, WORLDS_AT_ONCE = 60_000, 10_000, 50
MOST_PLAYOUTS = 10**8
MOVES_DRAWN = 15


class Advising(requests.TableOptions, total=False):
    games: int | str | None
    workers: int | None


class Advice(Summary):
    """Each move's chance to win, best first."""

    def __init__(self, findings: Findings, seed: int, games_played: int) -> None:
        super().__init__(findings)
        self.seed, self.games_played = seed, games_played

    def plot(self) -> "Figure":
        from tacosim.render import plots

        assert self._findings.chart
        size = f"{self.games_played:,} playouts a move, seed {self.seed}. Bars are 95% intervals."
        return plots.draw(self._findings.chart, f"{' '.join(self.findings)}\n{self._findings.title}. {size}")


def _split(game: Game, parts: Mapping[str, Any], where: str) -> tuple[dict[str, Any], list[Any]]:
    """What describes the table, and the sources of its rules."""
    own = {fold(key) for key in game.table_format.parts}
    settings = {key: value for key, value in parts.items() if fold(key) not in own}
    named = [value for key in list(settings) if fold(key) == "rules" for value in as_list(settings.pop(key))]
    spellings = [name for each in game.settings for name in (each.key, *each.aliases)]
    heads = {fold(name.partition(".")[0]) for name in (*spellings, "game", "variant", "cards")}
    for key in settings:
        if fold(str(key).partition(".")[0]) not in heads:
            raise unknown("key", key, [*game.table_format.parts, "rules", "variant"], where)
    sources = [FileSettings(each, where) if isinstance(each, Mapping) else each for each in (settings, *named) if each]
    return {key: value for key, value in parts.items() if fold(key) in own}, sources


def _played(request: requests.Request, coach: Coach, session: Session, worlds: int) -> Playouts:
    first = scramble(request.seed, 0) >> 1
    threads = DaemonPool(request.pace.workers)
    parts = [range(start, min(start + WORLDS_AT_ONCE, worlds)) for start in range(0, worlds, WORLDS_AT_ONCE)]
    futures = [
        threads.submit(lambda part: coach.try_moves(session.snapshot(), (first + n for n in part)), part)
        for part in parts
    ]
    try:
        return Playouts(np.hstack([each.result().answers for each in futures]), request.game.reasons)
    finally:
        session.table["halted"] = True
        threads.close()


def _findings(request: requests.Request, coach: Coach, teller: Storyteller, played: Playouts) -> Findings:
    session, names, chances, order = teller.session, teller.move_names(), played.chances(), played.order()
    question = teller.narrator.describe_question(session.view(0), counted_from(teller.names, 0))
    moves, near_best = Table("moves", question, ("Move", "Chance to win", INTERVAL, "")), played.as_good_as_best()
    reasons = Table("reasons", "", ())
    for move in order:
        moves.add(
            {"move": names[move], **chances[move].columns("win_rate")},
            names[move],
            *shown(chances[move]),
            star(move in near_best),
        )
        for number, reason in enumerate(played.reasons):
            reasons.rows.append(
                {"move": names[move], "reason": reason, "share": float(played.came_true(number)[move].mean())}
            )
    drawn = order[:MOVES_DRAWN]
    panel = Dots("", "Chance to win", [names[move] for move in drawn], {"": [chances[move] for move in drawn]})
    notes = ["* cannot be told apart from the best. " + coach.assumption, *luck.untrained_note(coach.plan, "")]
    notes.append(f"{played.answers.shape[1]:,} playouts a move, seed {request.seed}.")
    return Findings(
        f"{request.game.title}, {session.arm.players} players, {request.rules_name} rules: advice",
        [moves, reasons],
        played.in_words(names),
        Chart("Your chance to win after each move", [panel]),
        notes=[*notes, *filter(None, [catalogue.caveat(coach.plan)])],
    )


def advise(
    game: str, table: str | os.PathLike[str] | Mapping[str, Any] | None = None, **options: Unpack[Advising]
) -> Any:
    """`Advice` for a table, as a file or a dict. Without one, the text of a file to fill in.

    `strategy` is how everyone plays afterwards, by default master, and `games` the playouts for each move.
    """
    found = find_game(game)
    if table is None:
        return found.table_format.example
    if isinstance(table, Mapping):
        where, given = "", table
    else:
        where, given = f" in {table}", parse_file(read_text(Path(table).expanduser()), str(table))
    parts, sources = _split(found, given, where)
    request = requests.Request(game, {**options, "rules": [*sources, *as_list(options.get("rules"))]}, Advising)
    try:
        names = found.table_format.names(parts)
        if request.players not in (None, len(names)):
            raise InputError(f"The table has {len(names)} players, not {request.players}. Leave out --players.")
        arm = request.arm("run", [outside_player(request, "you")], len(names))
        session = Session(
            contestants_of(request, arm),
            arm,
            0,
            None,
            lambda state: found.table_format.arrange(state, arm.rules, parts),
        )
        if not session.moves():
            raise InputError("There is nothing to choose from. Name the cards of the trash or the meal to take from.")
    except InputError as error:
        raise InputError(f"{table}: {error}" if where else str(error)) from None
    worlds = request.pace.games or min(USUAL_PLAYOUTS // len(session.moves()), MOST_USUAL_WORLDS)
    if worlds * len(session.moves()) > MOST_PLAYOUTS:
        raise InputError(f"That makes more than the limit of {MOST_PLAYOUTS:,} playouts. Lower --games.")
    coach = Coach(request, session, request.options.get("strategy", "master"))
    played = _played(request, coach, session, worlds)
    return Advice(_findings(request, coach, Storyteller(session, 0, names), played), request.seed, worlds)
