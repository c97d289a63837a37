"""Training a player at a study's table: for `train`, for --adapt, and for the shipped players."""

import contextlib
import functools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from tacosim.compiler.intrinsics import scramble
from tacosim.houserules.settings import Rules
from tacosim.learning.network import load_weights
from tacosim.learning.players import SavedPlayer
from tacosim.learning.weights import Weights, untrained
from tacosim.runs.backends.batches import BatchPlayer
from tacosim.runs.backends.driver import batches_in_order
from tacosim.runs.backends.threads import Threads
from tacosim.runs.plans.plan import SEED_STEP, Plan
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.strategy import Strategy, load_strategies
from tacosim.runs.plans.sums import Sums, merged
from tacosim.runs.request import Request, seated
from tacosim.scripting.reach import digest
from tacosim.training.practice import Practice
from tacosim.training.schedules import Schedule, usual_schedule
from tacosim.training.trainer import Training, carry_out_training

# None of these shares its deals with the study that follows.
PRACTICE_SEEDS, CURVE_SEEDS, EXAM_SEEDS, LATER_TRAININGS = -1, -2, -3, -(2**32)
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
    training: int = 0  # its number among the independent trainings of one course
    former_starts: Sequence[str] = ()  # the keys of the players that stood where `start` does, in earlier releases


def seed_of(request: Request, course: Course) -> int:
    return scramble(request.seed, LATER_TRAININGS - course.training) if course.training else request.seed


def as_strategy(request: Request, player: SavedPlayer, name: str, saved_as: str | None = None) -> Strategy:
    return replace(load_strategies(request.game, "master")[0], name=name, saved=player, saved_as=saved_as)


def _plan(
    request: Request, course: Course, learner: Strategy, fields: Sequence[Sequence[Strategy]], seeds: int
) -> Plan:
    tables = [(rules, seated([learner, *field], rules, course.players)) for field in fields for rules in course.rules]
    arms = [
        request.pool_arm(
            str(number),
            lineup,
            course.players,
            rules,
            seed_offset=number * SEED_STEP,
            fixed_seats=request.fixed_seats and seeds != EXAM_SEEDS and len(set(map(id, lineup))) > 1,
        )
        for number, (rules, lineup) in enumerate(tables)
    ]
    return replace(request.plan("train", arms), seed=scramble(seed_of(request, course), seeds), precision=None)


def _first_entrants_wins(plan: Plan, batch: list[Rows]) -> Sums:
    return {rows.arm.name: [int(rows.first_entrant_won().sum())] for rows in batch}


def _wins(request: Request, player: BatchPlayer, weights: Weights, games: int) -> list[list[int]]:
    plan, sums = player.plan, Sums()
    load_weights(player.contestants.network(plan.arms[0], plan.arms[0].lineup[0]), weights)
    with contextlib.closing(Threads(player.fork(), request.pace.workers, request.pace.timeout)) as threads:
        for batch in filter(None, batches_in_order(plan, threads, 0, games)):
            sums = merged(sums, batch.sums)
    return [[sums[arm.name][0], games] for arm in plan.arms]


def win_rate(request: Request, course: Course, player: SavedPlayer, field: Sequence[Strategy], games: int) -> float:
    """How often a player wins against a field at the course's table, on deals that no training saw."""
    plan = _plan(request, course, as_strategy(request, player, "learner"), [field], EXAM_SEEDS)
    batches = BatchPlayer(plan, request.scripts, _first_entrants_wins, keeps_rows=False)
    ((wins, _),) = _wins(request, batches, player.weights, games)
    return wins / games


def identity(request: Request, course: Course, start: str | None = None) -> str:
    field = [(each.label, each.script.digest, each.saved and each.saved.key) for each in course.field]
    start = start or (course.start.key if course.start else None)
    rules = [list(each.items()) for each in course.rules]
    table = (request.game.identity, request.game.version, rules, course.players, request.fixed_seats and bool(field))
    return digest(table, start, course.games, field, course.schedule, seed_of(request, course))


def identities(request: Request, course: Course) -> list[str]:
    """List a course's identity, and those under which an earlier release may have begun it."""
    return [identity(request, course, start) for start in (None, *course.former_starts)]


def trained(
    request: Request, course: Course, rivals: Sequence[Sequence[Strategy]] = (), checkpoint: Path | None = None
) -> SavedPlayer:
    """Train a player. Its history has the learning curve against each field of `rivals`."""
    game, rules, players = request.game, course.rules[0], course.players
    if course.start:
        weights = course.start.weights_for(rules, players)
    else:
        weights = untrained(game.encoding, len(game.encoding.kinds(rules)), players, seed_of(request, course))
    distinct_rules = [each for number, each in enumerate(course.rules) if each not in course.rules[:number]]
    first = SavedPlayer(game, weights, players, distinct_rules, course.games, is_learning=True)
    learner = as_strategy(request, first, "learner")
    measure = None
    if rivals:
        curve_plan = _plan(request, replace(course, rules=[rules]), learner, rivals, CURVE_SEEDS)
        curve_player = BatchPlayer(curve_plan, request.scripts, _first_entrants_wins, keeps_rows=False)
        curve_games = max(1, min(MOST_CURVE_GAMES, course.games // 50))
        measure = functools.partial(_wins, request, curve_player, games=curve_games)
    plan = _plan(request, course, learner, [course.field], PRACTICE_SEEDS)
    schedule = course.schedule or usual_schedule(request, rules, players, course.start is None, not course.field)
    endings = 0 if course.field else schedule.endings
    with contextlib.closing(Practice(plan, request.scripts, request.pace, endings)) as practice:
        training = Training(
            weights,
            course.games,
            len(plan.arms),
            schedule,
            practice.play,
            measure,
            checkpoint,
            identities(request, course),
            request.seed,
        )
        weights, curve = carry_out_training(training, request.pace.progress)
    against = [each.label for each in course.field]
    history = {"identity": identity(request, course), "seed": request.seed, "against": against, "curve": curve}
    return SavedPlayer(game, weights, players, distinct_rules, course.games, history)
