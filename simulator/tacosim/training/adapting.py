"""--adapt: training a plan's networks further under each arm's rules, and judging whether they have learnt them."""

import contextlib
import operator
import statistics
import time
from dataclasses import replace
from pathlib import Path

from tacosim import extras
from tacosim.compiler.cache import cache_folder
from tacosim.errors import InputError, notify
from tacosim.files import write_whole
from tacosim.learning.players import SUFFIX, SavedPlayer, read_player
from tacosim.runs.plans.plan import Arm, Plan
from tacosim.runs.plans.strategy import load_strategies
from tacosim.runs.request import Request
from tacosim.training.courses import Course, identity, trained, win_rate

EXAM_GAMES = 2000  # shared among the trainings
LEARNT_ODDS = 2  # a network that knows the rules beats casual players at this many times the odds of par


def _cache_path(name: str) -> Path:
    return cache_folder() / f"adapted-{name}{SUFFIX}"


def _trained_players(request: Request, courses: dict[str, tuple[Course, str]]) -> dict[str, SavedPlayer]:
    """Each is cached, so that an interrupted study, or one with the same arm and seed, need not train again."""
    players = {}
    for name in courses:
        with contextlib.suppress(InputError):
            players[name] = read_player(request.game, _cache_path(name))
    waiting = {name: each for name, each in courses.items() if name not in players}
    if waiting:
        extras.require("train", "Training")
        each = next(iter(waiting.values()))[0].games
        trainings = "1 training" if len(waiting) == 1 else f"{len(waiting):,} trainings"
        cheaper = " --trainings 1 is quicker, but its intervals leave out the luck of training."
        notify(
            f"Adapting takes {trainings} of {each:,} games, {len(waiting) * each:,} games in all."
            + (cheaper if request.trainings > 1 else "")
        )
    began = time.monotonic()
    for done, (name, (course, subject)) in enumerate(waiting.items()):
        left = f", about {(time.monotonic() - began) / done * (len(waiting) - done) / 60:.1f} min left" if done else ""
        notify(f"Adapting to {subject} ({done + 1} of {len(waiting)}{left}).")
        player = players[name] = trained(request, course)
        with contextlib.suppress(OSError):
            _cache_path(name).parent.mkdir(parents=True, exist_ok=True)
            write_whole(_cache_path(name), operator.methodcaller("write", player.content))
    return players


def _courses(plan: Plan, arm: Arm) -> dict[str, list[Course]]:
    """The trainings of each of an arm's networks."""
    keys = (entrant.network for entrant in arm.lineup if entrant.network)
    return {
        key: [
            Course(plan.networks[key], [arm.rules], arm.players, plan.adapt, training=n) for n in range(plan.trainings)
        ]
        for key in keys
    }


def adapted(request: Request, plan: Plan) -> Plan:
    """The plan with its networks trained further. Arms with the same rules and table size share their trainings."""
    courses: dict[str, tuple[Course, str]] = {}
    names = [
        {key: [identity(request, each) for each in own] for key, own in _courses(plan, arm).items()}
        for arm in plan.arms
    ]
    for arm, own_names in zip(plan.arms, names):
        for key, own in _courses(plan, arm).items():
            for name, course in zip(own_names[key], own):
                courses.setdefault(name, (course, arm.name if plan.command != "run" else plan.base_rules_name()))
    players = _trained_players(request, courses)
    arms = tuple(
        replace(arm, trainings={key: [players[name].key for name in own] for key, own in own_names.items()})
        for arm, own_names in zip(plan.arms, names)
    )
    return replace(plan, arms=arms, networks={**plan.networks, **{each.key: each for each in players.values()}})


def _why_unlearnt(request: Request, plan: Plan, arm: Arm, key: str) -> str:
    if plan.networks[key].is_trained_for(arm.rules, arm.players):
        return ""
    if key not in arm.trainings:
        return "it was not trained for them"
    casual, games = load_strategies(request.game, "casual"), EXAM_GAMES // arm.training_count
    rate = statistics.mean(
        win_rate(
            request, Course(None, [arm.rules], arm.players, 0, training=number), plan.networks[each], casual, games
        )
        for number, each in enumerate(arm.trainings[key])
    )
    if rate >= LEARNT_ODDS / (LEARNT_ODDS + arm.players - 1):
        return ""
    return (
        f"after its training it wins only {rate:.0%} against casual players, where par is {1 / arm.players:.0%}; "
        "it needs longer, or else skill counts for little there"
    )


def with_ignorance_marked(request: Request, plan: Plan) -> Plan:
    """The plan, with each arm saying if a network there has not learnt its rules."""
    reasons: dict[tuple[str, str, int], str] = {}

    def reason(arm: Arm, key: str) -> str:
        table = (key, repr(arm.rules), arm.players)
        if table not in reasons:
            reasons[table] = _why_unlearnt(request, plan, arm, key)
        return reasons[table]

    def marked(arm: Arm) -> Arm:
        found = (reason(arm, entrant.network) for entrant in arm.lineup if entrant.network)
        return replace(arm, unlearnt=next(filter(None, found), ""))

    return replace(plan, arms=tuple(map(marked, plan.arms)))
