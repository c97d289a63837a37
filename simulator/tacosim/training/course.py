"""One training at a study's table: for `train`, for new rules, and for the shipped players."""

import contextlib
import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from threadpoolctl import threadpool_limits

from tacosim.houserules.settings import Rules
from tacosim.jit.intrinsics import scramble
from tacosim.learn.network import Weights, load_weights, untrained
from tacosim.learn.players import SavedPlayer
from tacosim.runs.batches import BatchPlayer, Threads, batches_in_order
from tacosim.runs.lineup import Strategy, load_strategies
from tacosim.runs.plan import SEED_STEP, Pace, Plan
from tacosim.runs.request import Request
from tacosim.runs.rows import Rows, Sums, merged
from tacosim.scripts.identity import digest
from tacosim.training.loop import Practice, Schedule, Training, carry_out_training, usual_schedule
from tacosim.waiting import progress_bar, signals_deferred

# None of these shares its deals with the study that follows.
PRACTICE_SEEDS, CURVE_SEEDS, EXAM_SEEDS = -1, -2, -3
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
    seed: int = 0
    exam_games: int = 0  # in which to measure its `gain` over its start


def as_strategy(request: Request, player: SavedPlayer, name: str, saved_as: str | None = None) -> Strategy:
    return replace(load_strategies(request.game, "master")[0], name=name, saved=player, saved_as=saved_as)


def _plan(
    request: Request, course: Course, learner: Strategy, fields: Sequence[Sequence[Strategy]], seeds: int
) -> Plan:
    tables = [
        (rules, request.seated([learner, *field], rules, course.players)) for field in fields for rules in course.rules
    ]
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
    return replace(request.plan(arms), seed=scramble(course.seed, seeds), precision=None)


def _first_entrants_wins(plan: Plan, batch: list[Rows]) -> Sums:
    return {rows.arm.name: [int(rows.first_payoff().sum())] for rows in batch}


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


def _measure_of_gain(request: Request, course: Course, learner: Strategy, start: Weights) -> Callable[[Weights], float]:
    """How much more some weights win than their start does, among players like that start."""
    has_rivals = request.sides(course.rules[0], course.players) > 1
    others = [as_strategy(request, course.start, "start")] if course.start and has_rivals else []
    plan = _plan(request, course, learner, [others], EXAM_SEEDS)
    batches, arm = BatchPlayer(plan, request.scripts, _first_entrants_wins, keeps_rows=False), plan.arms[0]

    def payoff(weights: Weights) -> float:
        return _wins(request, batches, weights, course.exam_games)[0][0] / course.exam_games

    return lambda weights: (payoff(weights) - (arm.par or payoff(start))) / arm.aim.unit


def identity(request: Request, course: Course) -> str:
    field = [(each.label, each.script.digest, each.saved and each.saved.key) for each in course.field]
    rules = [list(each.items()) for each in course.rules]
    table = (request.game.identity, request.game.version, rules, course.players, request.fixed_seats and bool(field))
    return digest(table, course.start and course.start.key, course.games, field, course.schedule, course.seed)


def set_up(
    request: Request, course: Course, rivals: Sequence[Sequence[Strategy]] = (), checkpoint: Path | None = None
) -> Callable[[Callable[[int], None], Sequence[int]], SavedPlayer]:
    """Load and compile what a training needs. Any thread can then carry it out, as `carry_out_training` is called."""
    game, rules, players = request.game, course.rules[0], course.players
    if course.start:
        start = course.start.weights_for(rules, players)
    else:
        start = untrained(game.encoding, len(game.encoding.kinds(rules)), players, course.seed)
    distinct_rules = [each for number, each in enumerate(course.rules) if each not in course.rules[:number]]
    first = SavedPlayer(game, start, players, distinct_rules, course.games, is_learning=True)
    learner = as_strategy(request, first, "learner")
    measure = None
    if rivals:
        curve_plan = _plan(request, replace(course, rules=[rules]), learner, rivals, CURVE_SEEDS)
        curve_player = BatchPlayer(curve_plan, request.scripts, _first_entrants_wins, keeps_rows=False)
        curve_games = max(1, min(MOST_CURVE_GAMES, course.games // 50))
        measure = functools.partial(_wins, request, curve_player, games=curve_games)
    gain = _measure_of_gain(request, course, learner, start) if course.exam_games else None
    plan, name = _plan(request, course, learner, [course.field], PRACTICE_SEEDS), identity(request, course)
    schedule = course.schedule or usual_schedule(request, rules, players, course.start is None, not course.field)
    practice = Practice(plan, request.scripts, request.pace, 0 if course.field else schedule.endings)
    training = Training(
        start, course.games, len(plan.arms), schedule, practice.play, measure, checkpoint, name, course.seed
    )

    def train(advance: Callable[[int], None], signals: Sequence[int]) -> SavedPlayer:
        with contextlib.closing(practice):
            weights, curve = carry_out_training(training, advance, signals)
        history = {"identity": name, "seed": course.seed, "against": [each.label for each in course.field]}
        more = {"curve": curve, **({"gain": gain(weights)} if gain else {})}
        return SavedPlayer(game, weights, players, distinct_rules, course.games, history | more)

    return train


@contextlib.contextmanager
def watched(label: str, games: int, pace: Pace) -> Iterator[tuple[Callable[[int], None], list[int]]]:
    """Yields what counts the games of some trainings, and the signals that should stop them."""
    # The optimiser's matrices are small, and idle threads of BLAS would take the cores from the games.
    with threadpool_limits(1), signals_deferred() as signals, progress_bar(label, games, pace.progress) as show:
        counts: list[int] = []

        def advance(more: int) -> None:
            counts.append(more)
            show(sum(counts))

        yield advance, signals


def trained(
    request: Request, course: Course, rivals: Sequence[Sequence[Strategy]] = (), checkpoint: Path | None = None
) -> SavedPlayer:
    """Train a player on every core. Its history has the learning curve against each field of `rivals`."""
    train = set_up(request, course, rivals, checkpoint)
    with watched("Training", course.games, request.pace) as (advance, signals):
        return train(advance, signals)
