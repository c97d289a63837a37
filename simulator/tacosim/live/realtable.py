"""A real table, from one player's description of it, and the coaches that suit it."""

from collections.abc import Mapping
from typing import Any

from tacosim.engine.game import Game, TableFormat
from tacosim.errors import InputError
from tacosim.live.coaching import wording
from tacosim.live.coaching.coach import Coach, Counsel
from tacosim.live.session import Session, contestants_of, outside_player
from tacosim.live.telling import Decision, Storyteller
from tacosim.runs.plans.strategy import StrategySpecs, load_strategies
from tacosim.runs.request import Request, filled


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
        raise InputError("There is nothing to choose from. Name the cards of the trash or the meal to take from.")
    return Storyteller(session, 0, names)


def coach_for(request: Request, teller: Storyteller, own: StrategySpecs, opponents: StrategySpecs = None) -> Coach:
    """The last of `opponents` fills the table. Without any, they play as the player does."""
    arm, (assumed, *more) = teller.session.arm, load_strategies(request.game, own)
    others = load_strategies(request.game, opponents) or [assumed]
    if more:
        raise InputError("--strategy is how you go on, so it takes one. Name the others' with --opponents.")
    if len(others) >= arm.players:
        raise InputError(f"{len(others)} opponents do not fit a table of {arm.players}. Drop one from --opponents.")
    return Coach(request, arm, assumed, filled(others, arm.players - 1))


def if_they_are_new(decision: Decision, usual: Counsel, other: Counsel) -> list[str]:
    """A sentence, if the usual advice is clearly not the best against newcomers."""
    played = other.survey
    if usual.choice in played.as_good_as_best() or not played.lead(other.choice, usual.choice).low > 0:
        return []
    return [
        f"Against newcomers, {decision.quoted(other.choice)} is better: it wins "
        f"{wording.about(played.chance(other.choice))}, against {played.chance(usual.choice).value:.0%}."
    ]
