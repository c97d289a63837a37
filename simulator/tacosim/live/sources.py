"""Finding the games to retell: in a result, in its folder, or from a line-up and a seed."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, TypeAlias

from tacosim import limits
from tacosim.engine.job import MAX_POOL
from tacosim.errors import InputError, unknown
from tacosim.houserules.teams import side_count
from tacosim.runs.plans.pace import Pace, whole
from tacosim.runs.plans.plan import Arm, Plan, check_treatment
from tacosim.runs.request import TableOptions
from tacosim.runs.verifying import check_ends, check_games, trusted_scripts
from tacosim.games import GameName, is_game
from tacosim.scripting.script import Script
from tacosim.studies.result import Result, is_stored
from tacosim.studies.stored import load
from tacosim.studies.value import find_card
from tacosim.training.adapting import TeachingRequest, made_ready

if TYPE_CHECKING:
    from tacosim.runs.plans.store import Store

GamesSource: TypeAlias = "Result | str | os.PathLike[str]"


class Retelling(TableOptions, total=False):
    arm: str | None
    trust: bool | None
    card: str | None
    points: int | None
    hold_until: int | None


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
    is_pool = side_count(request.rules, players) < len(lineup) <= MAX_POOL and len(lineup) != players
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
