"""`advise`: what to play at a real table."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from tacosim.engine.game import Game, TableFormat
from tacosim.engine.tables import TableError
from tacosim.errors import InputError, unknown
from tacosim.files import read_text
from tacosim.games import GameName, open_game
from tacosim.houserules.file import parse_file
from tacosim.houserules.resolve import FileSettings, as_list
from tacosim.houserules.settings import fold
from tacosim.jit.intrinsics import scramble
from tacosim.live.coach import Coach, Counsel, more
from tacosim.live.session import Session, contestants_of, outside_player
from tacosim.live.telling import Decision, Storyteller
from tacosim.options import Advising, StrategySpecs
from tacosim.render.findings import Cell, Chart, Column, Dots, Findings, plus_minus, star, tabulate
from tacosim.runs import request as requests
from tacosim.runs.lineup import load_strategies
from tacosim.runs.request import Request, filled
from tacosim.studies.driver import Summary
from tacosim.studies.study import caveat
from tacosim.training.jobs import TeachingRequest

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# A real table, from one player's description of it, and the coaches that suit it.


def table_format_of(game: Game) -> TableFormat:
    if game.table_format is None:
        raise InputError(
            f"advise cannot read a table of {game.title}, whose turns begin in its code. `tacosim play` has a coach."
        )
    return game.table_format


def described_table(request: Request, parts: Mapping[str, Any]) -> Storyteller:
    table_format = table_format_of(request.game)
    names = table_format.names(parts)
    if request.players not in (None, len(names)):
        raise InputError(f"The table has {len(names)} players, not {request.players}. Leave out --players.")
    arm = request.arm("run", [outside_player(request, "you")], len(names))
    session = Session(
        contestants_of(request, arm), arm, 0, None, lambda state: table_format.arrange(state, arm.rules, parts)
    )
    if not session.moves():
        cause = "There is nothing to choose from. Name the cards of the trash or the meal to take from."
        raise TableError(cause, "trash")
    return Storyteller(session, 0, names)


def coach_for(request: Request, teller: Storyteller, own: StrategySpecs, opponents: StrategySpecs = None) -> Coach:
    """The last of `opponents` fills the table. Without any, they play as the player does."""
    arm, (assumed, *extra) = teller.session.arm, load_strategies(request.game, own)
    others = load_strategies(request.game, opponents) or [assumed]
    if extra:
        raise InputError("--strategy is how you go on, so it takes one. Name the others' with --opponents.")
    if len(others) >= arm.players:
        raise InputError(f"{len(others)} opponents do not fit a table of {arm.players}. Drop one from --opponents.")
    return Coach(request, arm, assumed, filled(others, arm.players - 1))


def if_they_are_new(decision: Decision, usual: Counsel, other: Counsel) -> list[str]:
    """A sentence, if the usual advice is clearly not the best against newcomers."""
    played = other.survey
    if usual.choice in played.as_good_as_best() or not played.lead(other.choice, usual.choice).low > 0:
        return []
    return [f"Against newcomers, {decision.quoted(other.choice)} wins {more(played.lead(other.choice, usual.choice))}."]


# `advise`: what to play at a real table, from what one player can see.

USUAL_PLAYOUTS, MOST_USUAL_WORLDS = 60_000, 10_000
NEWCOMERS_SHARE = 3  # the look at newcomers gets so many times fewer
MOST_PLAYOUTS = 10**8
MOVES_DRAWN = 15


class Advice(Summary):
    """Each move's chance to win, best first."""

    def __init__(self, findings: Findings, reason: str, seed: int, games_played: int) -> None:
        super().__init__(findings)
        self.reason, self.seed, self.games_played = reason, seed, games_played

    def plot(self) -> "Figure":
        from tacosim.render import plots

        assert self._findings.chart
        size = f"{self.games_played:,} games a move, seed {self.seed}. Bars are 95% intervals."
        return plots.draw(self._findings.chart, f"{self._findings.title}. {size}", self._findings.caution)


def _split(
    game: Game, table_format: TableFormat, parts: Mapping[str, Any], where: str
) -> tuple[dict[str, Any], list[Any]]:
    """What describes the table, and the sources of its rules."""
    own = {fold(key) for key in table_format.parts}
    settings = {key: value for key, value in parts.items() if fold(key) not in own}
    named = [value for key in list(settings) if fold(key) == "rules" for value in as_list(settings.pop(key))]
    spellings = [name for each in game.settings for name in (each.key, *each.aliases)]
    heads = {fold(name.partition(".")[0]) for name in (*spellings, "game", "variant", "cards")}
    for key in settings:
        if fold(str(key).partition(".")[0]) not in heads:
            raise unknown("key", key, [*table_format.parts, "rules", "variant"], where)
    sources = [FileSettings(each, where) if isinstance(each, Mapping) else each for each in (settings, *named) if each]
    return {key: value for key, value in parts.items() if fold(key) in own}, sources


def _findings(request: requests.Request, coach: Coach, teller: Storyteller, counsel: Counsel) -> Findings:
    decision, played, plan = teller.decision(), counsel.survey, coach.rehearser.contestants.plan
    rows, near_best = counsel.table(), counsel.final.as_good_as_best()
    columns = [Column("move", "Move"), Column("win_rate", "Chance to win", prefix="")]
    marked = [
        (decision.names[move], Cell(chance, f"{plus_minus(chance)} {star(move in near_best) or ' '}"))
        for move, chance in rows
    ]
    tables = [tabulate("moves", teller.question(), columns, marked)]
    drawn = {decision.names[move]: chance for move, chance in rows[:MOVES_DRAWN]}
    unlearnt = "master has not learnt these rules, so its advice may be poor." if plan.arms[0].unlearnt else ""
    return Findings(
        f"{request.game.title}, {teller.session.arm.players} players, {request.rules_name} rules: advice",
        [*counsel.sentences, *filter(None, [caveat(plan)])],
        tables,
        Chart(counsel.sentences[0], [Dots("", "Chance to win", list(drawn), {"": [*drawn.values()]})]),
        method=(
            "* cannot be told apart from the best. "
            f"{coach.assumption} {played.worlds:,} games a move, seed {request.seed}."
        ),
        caution=unlearnt,
    )


def advise(
    game: GameName, table: str | os.PathLike[str] | Mapping[str, Any] | None = None, **options: Unpack[Advising]
) -> Any:
    """`Advice` for a table, as a file or a dict. Without one, the text of a file to fill in.

    `strategy` is how you go on afterwards, by default master, and `opponents` how the others do, by default the same.
    `games` is the number of playouts for each move.
    """
    found = open_game(game)
    table_format = table_format_of(found)
    if table is None:
        return table_format.example
    if isinstance(table, Mapping):
        where, given = "", table
    else:
        where, given = f" in {table}", parse_file(read_text(Path(table).expanduser()), str(table))
    parts, sources = _split(found, table_format, given, where)
    seed = options.get("seed") or 0  # so that the same table gets the same advice
    request = TeachingRequest(
        game, {**options, "seed": seed, "rules": [*sources, *as_list(options.get("rules"))]}, Advising
    )
    try:
        teller = described_table(request, parts)
    except InputError as error:
        raise InputError(f"{table}: {error}" if where else str(error)) from None
    decision = teller.decision()
    count = request.pace.games or min(USUAL_PLAYOUTS // len(decision.moves), MOST_USUAL_WORLDS)
    if count * len(decision.moves) > MOST_PLAYOUTS:
        raise InputError(f"That makes more than the limit of {MOST_PLAYOUTS:,} playouts. Lower --games.")
    first = scramble(request.seed, 0) >> 1
    own, opponents = request.options.get("strategy") or "master", request.options.get("opponents")
    coach = coach_for(request, teller, own, opponents)
    counsel = coach.counsel(decision, range(first, first + count))
    if not opponents and coach.rehearser.labels[0] != "casual":
        fewer = range(first, first + -(-count // NEWCOMERS_SHARE))
        other = coach_for(request, teller, own, "casual").counsel(decision, fewer)
        counsel.sentences.extend(if_they_are_new(decision, counsel, other))
    return Advice(_findings(request, coach, teller, counsel), counsel.reason, request.seed, count)
