"""--adapt: training each of a plan's networks further, under each arm's rules."""

import contextlib
from dataclasses import replace

from tacosim.compiler.cache import cache_folder
from tacosim.errors import InputError, notify
from tacosim.files import write_whole
from tacosim.learning.players import SUFFIX, SavedPlayer, read_player
from tacosim.runs.plans.plan import Arm, Plan
from tacosim.runs.request import Request
from tacosim.training.courses import Course, identity, trained


def _adapted_once(request: Request, course: Course, notice: str) -> SavedPlayer:
    """The player is cached, so that an interrupted study, or one with the same arm and seed, need not train again."""
    path = cache_folder() / f"adapted-{identity(request, course)}{SUFFIX}"
    with contextlib.suppress(InputError):
        return read_player(request.game, path)
    notify(notice)
    player = trained(request, course)
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, lambda file: file.write(player.content))
    return player


def adapted(request: Request, plan: Plan) -> Plan:
    """The plan with each of its networks trained further, once for each set of rules and table size."""

    def courses(arm: Arm) -> dict[str, Course]:
        keys = (entrant.network for entrant in arm.lineup if entrant.network)
        return {key: Course(plan.networks[key], [arm.rules], arm.players, plan.adapt) for key in keys}

    distinct = {
        identity(request, course): (course, arm) for arm in reversed(plan.arms) for course in courses(arm).values()
    }
    players = {}
    for number, (name, (course, arm)) in enumerate(reversed(distinct.items()), 1):
        subject = f"{arm.name} ({number} of {len(distinct)})" if len(distinct) > 1 else plan.base_rules_name()
        players[name] = _adapted_once(request, course, f"Adapting to {subject}.")
    arms = tuple(
        replace(arm, adapted={key: players[identity(request, course)].key for key, course in courses(arm).items()})
        for arm in plan.arms
    )
    return replace(plan, arms=arms, networks={**plan.networks, **{each.key: each for each in players.values()}})
