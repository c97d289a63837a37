"""Training a player at a study's table: for `train`, for --adapt, and for the shipped players."""

import contextlib
import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tacosim.compiler.cache import cache_folder
from tacosim.compiler.intrinsics import scramble
from tacosim.errors import InputError, notify
from tacosim.files import write_whole
from tacosim.houserules.settings import Rules
from tacosim.learning.network import load_weights
from tacosim.learning.players import SUFFIX, SavedPlayer, read_player
from tacosim.learning.trainer import FROM_A_PLAYER, FROM_SCRATCH, Schedule, Training, carry_out_training
from tacosim.learning.weights import Weights, untrained
from tacosim.runs.batches import BatchPlayer
from tacosim.runs.driver import batches_in_order
from tacosim.runs.plan import Arm, Plan
from tacosim.runs.practice import Practice
from tacosim.runs.sums import Sums, merged
from tacosim.runs.threads import Threads
from tacosim.scripting.identity import digest
from tacosim.scripting.strategy import Strategy, load_strategies
from tacosim.studies.common import gauntlet
from tacosim.studies.common.request import Request, filled

# Neither shares its deals with the study that follows.
PRACTICE_SEEDS, CURVE_SEEDS = -1, -2
TABLE_SEED_STEP = 10**12 + 39
MOST_CURVE_GAMES = 4000


@dataclass(frozen=True)
class Course:
    """What to train."""

    start: SavedPlayer | None  # None for scratch
    rules: Sequence[Rules]  # the games are shared equally among these
    players: int
    games: int
    field: Sequence[Strategy] = ()  # the other seats; without them, it plays itself
    schedule: Schedule | None = None


def as_strategy(request: Request, player: SavedPlayer, name: str, saved_as: str | None = None) -> Strategy:
    return replace(load_strategies(request.game, "master")[0], name=name, saved=player, saved_as=saved_as)


def _plan(
    request: Request, course: Course, learner: Strategy, fields: Sequence[Sequence[Strategy]], seeds: int
) -> Plan:
    tables = [(rules, filled([learner, *field], course.players)) for field in fields for rules in course.rules]
    arms = [
        request.pool_arm(
            str(number),
            lineup,
            course.players,
            rules,
            seed_offset=number * TABLE_SEED_STEP,
            fixed_seats=request.fixed_seats and len(set(map(id, lineup))) > 1,
        )
        for number, (rules, lineup) in enumerate(tables)
    ]
    return replace(request.plan("train", arms), seed=scramble(request.seed, seeds), precision=None)


def _wins(request: Request, player: BatchPlayer, weights: Weights, games: int) -> list[list[int]]:
    plan, sums = player.plan, Sums()
    load_weights(player.contestants.network(plan.arms[0], plan.arms[0].lineup[0]), weights)
    with contextlib.closing(Threads(player.fork(), request.pace.workers, request.pace.timeout)) as threads:
        for batch in filter(None, batches_in_order(plan, threads, 0, games)):
            sums = merged(sums, batch.sums)
    return [[sums[arm.name][1], games] for arm in plan.arms]


def identity(request: Request, course: Course) -> str:
    field = [(each.label, each.script.digest, each.saved and each.saved.key) for each in course.field]
    start = course.start and course.start.key
    rules = [list(each.items()) for each in course.rules]
    table = (request.game.name, request.game.version, rules, course.players, request.fixed_seats and bool(field))
    return digest(table, start, course.games, field, course.schedule, request.seed)


def trained(
    request: Request, course: Course, rivals: Sequence[Sequence[Strategy]] = (), checkpoint: Path | None = None
) -> SavedPlayer:
    """Its history has the learning curve against each field of `rivals`."""
    game, rules, players = request.game, course.rules[0], course.players
    if course.start:
        weights = course.start.weights_for(rules, players)
    else:
        weights = untrained(game, len(game.encoding.kinds(rules)), players, request.seed)
    distinct_rules = [each for number, each in enumerate(course.rules) if each not in course.rules[:number]]
    first = SavedPlayer(game, weights, players, distinct_rules, course.games, is_learning=True)
    learner = as_strategy(request, first, "learner")
    measure = None
    if rivals:
        curve_plan = _plan(request, replace(course, rules=[rules]), learner, rivals, CURVE_SEEDS)
        curve_player = BatchPlayer(curve_plan, request.scripts, gauntlet.tally, keeps_rows=False)
        curve_games = max(1, min(MOST_CURVE_GAMES, course.games // 50))
        measure = functools.partial(_wins, request, curve_player, games=curve_games)
    plan = _plan(request, course, learner, [course.field], PRACTICE_SEEDS)
    schedule = course.schedule or (FROM_A_PLAYER if course.start else FROM_SCRATCH)
    own = identity(request, course)
    with contextlib.closing(Practice(plan, request.scripts, request.pace)) as practice:
        training = Training(
            weights, course.games, len(plan.arms), request.seed, schedule, practice.play, measure, checkpoint, own
        )
        weights, curve = carry_out_training(training, request.pace.progress)
    history = {"identity": own, "seed": request.seed, "against": [each.label for each in course.field], "curve": curve}
    return SavedPlayer(game, weights, players, distinct_rules, course.games, history)


def _adapted_once(request: Request, course: Course, notice: str) -> SavedPlayer:
    """Kept in the cache, so that an interrupted study, or another with the same arm and seed, need not train again."""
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
