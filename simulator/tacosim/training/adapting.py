"""--adapt: training a plan's networks further under each arm's rules, and judging whether they have learnt them."""

import itertools
import statistics
import time
from dataclasses import replace

from tacosim.errors import Interrupted, notify
from tacosim.learning.players import SavedPlayer
from tacosim.runs.plans.plan import Arm, Plan
from tacosim.runs.plans.strategy import load_strategies
from tacosim.runs.request import Request
from tacosim.training.courses import Course, identity, win_rate
from tacosim.training.keeping import kept_player, trained_and_kept

EXAM_GAMES = 2000  # shared among the trainings
LEARNT_ODDS = 2  # a network that knows the rules beats casual players at this many times the odds of par


def _trained_players(request: Request, courses: dict[str, tuple[Course, str]]) -> dict[str, SavedPlayer]:
    """Each is cached, so that an interrupted study, or one with the same arm and seed, need not train again."""
    players = {name: player for name in courses if (player := kept_player(request.game, f"adapted-{name}"))}
    waiting = {name: each for name, each in courses.items() if name not in players}
    if waiting:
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
        try:
            players[name] = trained_and_kept(request, course, f"adapted-{name}")
        except Interrupted as stop:
            if "seed" in request.options:
                raise
            raise Interrupted(f"{stop} It needs this seed: --seed {request.seed}", None, stop.signal_number) from None
    return players


def _courses(plan: Plan, arm: Arm) -> dict[str, list[Course]]:
    """The trainings of each of an arm's networks."""
    keys = (entrant.network for entrant in arm.lineup if entrant.network)
    return {
        key: [
            Course(plan.networks[start], [arm.rules], arm.players, plan.adapt, training=number)
            for number, start in zip(range(plan.trainings), itertools.cycle(arm.networks_of(key)))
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
    seated = {key: plan.networks[key] for own_names in names for key in own_names}
    return replace(plan, arms=arms, networks=seated | {each.key: each for each in players.values()})


def _why_unlearnt(request: Request, plan: Plan, arm: Arm, key: str) -> str:
    if plan.networks[key].is_trained_for(arm.rules, arm.players):
        return ""
    if not plan.networks[arm.networks_of(key)[0]].is_trained_for(arm.rules, arm.players):
        return "it was not trained for them"
    casual, games = load_strategies(request.game, "casual"), EXAM_GAMES // arm.training_count
    rate = statistics.mean(
        win_rate(
            request, Course(None, [arm.rules], arm.players, 0, training=number), plan.networks[each], casual, games
        )
        for number, each in enumerate(arm.networks_of(key))
    )
    if rate >= LEARNT_ODDS / (LEARNT_ODDS + arm.sides - 1):
        return ""
    return (
        f"after its training it wins only {rate:.0%} against casual players, where par is {1 / arm.sides:.0%}; "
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
