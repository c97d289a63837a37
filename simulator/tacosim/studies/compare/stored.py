"""Stored runs as the arms of `compare`. Their own games are played again, this time with every metric."""

import os
from dataclasses import replace
from typing import Any

from tacosim.errors import InputError
from tacosim.runs.plans.plan import Arm
from tacosim.runs.request import Request
from tacosim.runs.verifying import check_rows, trusted_scripts
from tacosim.studies.load import is_stored, load
from tacosim.studies.result import Result


def is_run(source: Any) -> bool:
    return isinstance(source, Result) or (isinstance(source, str | os.PathLike) and is_stored(source))


def as_result(source: Any) -> Result:
    return source if isinstance(source, Result) else load(source)


def run_name(source: Any) -> str:
    if isinstance(source, Result):
        return source.folder.name if source.folder else source._origin.plan.base_rules_name()
    return os.path.basename(os.path.abspath(source))


def take_over(request: Request, results: list[Result]) -> None:
    """The request gets the first run's seed, and as many games as they all hold, unless it has its own."""
    if extra := sorted(
        request.options.keys() & {"variant", "rules", "strategy", "players", "levels", "adapt", "trainings"}
    ):
        raise InputError(f"A stored run has its own rules and line-up. Leave out --{extra[0]}.")
    for result in results:
        plan = result._origin.plan
        if plan.command != "run" or plan.game is not request.game or not result.games_played:
            raise InputError(f"{run_name(result)} is not a `run` of {request.game.name} with games in it. Name one.")
        if plan.arms[0].players != results[0]._origin.plan.arms[0].players:
            raise InputError("Those runs have different numbers of players. Use `sweep` with players=... for that.")
    if len({result._origin.plan.arms[0].training_count for result in results} - {1}) > 1:
        raise InputError("Those runs have different numbers of trainings, which cannot be paired. Store them alike.")
    request.pace.games = request.pace.games or min(result.games_played for result in results)
    request.seed = request.seed if "seed" in request.options else results[0].seed


def stored_arm(request: Request, result: Result, first_seed: int, trust: bool) -> Arm:
    origin = result._origin
    if origin.is_trusted or origin.store is None:
        scripts = origin.loaded_scripts()
    else:
        scripts = trusted_scripts(origin.store, trust)
        check_rows(origin.store, scripts, request.pace)
    (arm,) = origin.plan.arms
    request.scripts |= {script.digest: script for script in scripts.values()}
    request.networks |= origin.plan.networks
    lineup = tuple(replace(each, script=scripts[each.script].digest) for each in arm.lineup)
    return replace(arm, lineup=lineup, tracking=True, seed_offset=(result.seed - first_seed) % 2**63)
