"""A training from top to bottom: its schedule, its optimiser, its games and its checkpoints."""

import io
import itertools
import math
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from tacosim.engine.records import Record, blank
from tacosim.errors import InputError, Interrupted, TacosimError, naming_failure, notify
from tacosim.files import write_whole
from tacosim.houserules.settings import Rules
from tacosim.jit.intrinsics import address_of, as_argument
from tacosim.jit.simd import WIDTH
from tacosim.learn.network import LIMITS, Weights, as_floats, as_integers, load_weights, parts_in_use, think
from tacosim.learn.players import DAMAGE, read_about, write_arrays
from tacosim.runs.batches import Batch, BatchPlayer, Threads
from tacosim.runs.plan import Arm, Pace, Plan
from tacosim.runs.request import Request
from tacosim.runs.survey import survey
from tacosim.scripts.load import Script
from tacosim.training.gradient import EXPERIENCE, LESSON, learning_steps

# How fast a training learns, and how much it explores.

# The first and last entropy coefficient for a user's game, times its decisions: the fewer they are, the more each is
# worth.
MIXING_HEAT, PLAIN_HEAT = (0.4, 0.05), (0.4, 0.03)
OWN_GAME_RATE = 0.07
SHORT_GAME = 10  # decisions; a round has more games than usual if they are shorter
STAKES_COOLING = 8  # a typical stake counts as one win, and the gains from a bluff are a small part of it


@dataclass(frozen=True)
class Schedule:
    """The learning rate falls to zero in a straight line, and the entropy coefficient to its last value."""

    rate: float
    decay: float  # without it, weights drift until the sums of the integer network wrap round
    first_entropy_coef: float  # a move that wins this much less often than another is made e times less often
    last_entropy_coef: float
    endings: int  # in self-play, each game's ending is played again so many times
    # The weights run ahead of their latest steps by this much. Without that, self-play circles a mixed strategy.
    optimism: float
    round_scale: float = 1  # a round has so many times the usual games


FROM_SCRATCH = Schedule(rate=0.035, decay=0.03, first_entropy_coef=0.02, last_entropy_coef=0.003, endings=1, optimism=5)
FROM_A_PLAYER = Schedule(
    rate=0.012, decay=0.005, first_entropy_coef=0.004, last_entropy_coef=0.0012, endings=0, optimism=5
)
# For a stage of learning new rules: in half the games, it gets as far as FROM_A_PLAYER.
BRISK = replace(FROM_A_PLAYER, rate=0.025, round_scale=1.8)


def usual_schedule(request: Request, rules: Rules, players: int, is_new: bool, is_self_play: bool) -> Schedule:
    if request.game.definition is None:
        return FROM_SCRATCH if is_new else FROM_A_PLAYER
    seen = survey(request.game, rules, players)
    round_scale = max(1, SHORT_GAME / seen.decisions)
    scratch = replace(FROM_SCRATCH, rate=OWN_GAME_RATE, round_scale=round_scale)
    usual = scratch if is_new else replace(FROM_A_PLAYER, round_scale=round_scale)
    decisions = seen.decisions * (STAKES_COOLING if seen.aim.has_stakes else 1)
    if is_self_play and request.game.has_secrets:
        first, last = (heat / decisions for heat in MIXING_HEAT)
        first = max(usual.first_entropy_coef, first if is_new else 2 * last)
        return replace(usual, first_entropy_coef=first, last_entropy_coef=max(usual.last_entropy_coef, last))
    # Without secrets, or against fixed opponents, there is a best move, and no need to mix.
    first, last = (heat / decisions for heat in PLAIN_HEAT)
    start = usual if is_self_play else scratch
    return replace(start, first_entropy_coef=first, last_entropy_coef=last, optimism=0)


# From a gradient to better weights: Muon for the two hidden layers, and Adam for the rest.

MOMENTUM, SQUARES_KEPT = 0.9, 0.99
# Multiples of the schedule's rate. Faster biases switch units off for good.
RATES = Weights(first=1, first_bias=0.025, second=1, second_bias=0.025, outputs=0.1, output_bias=0.1)
MUON_PARTS = ("first", "second")
NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)  # the published coefficients of Muon's iteration
OPTIMISM_DECAY = 0.7  # from one step to the next, of the lead by which optimistic weights run ahead
TINY = 1e-8


def _orthogonalised(matrices: np.ndarray) -> np.ndarray:
    """Roughly the same directions with every singular value at 1, so that rare inputs are learnt as soon as common."""
    linear, cubic, quintic = NEWTON_SCHULZ
    matrices = matrices / (np.linalg.norm(matrices, axis=(-2, -1), keepdims=True) + TINY)
    square, turn = matrices.swapaxes(-2, -1) @ matrices, np.eye(WIDTH, dtype=np.float32)
    # Each step multiplies by a polynomial of the square, so a tall matrix need take only their product.
    for steps_left in (2, 1, 0):
        factor = linear * np.eye(WIDTH, dtype=np.float32) + cubic * square + quintic * (square @ square)
        turn = factor if steps_left == 2 else turn @ factor
        square = factor @ square @ factor if steps_left else square
    return matrices @ turn


class Optimiser:
    def __init__(self, weights: Weights, decay: float, optimism: float) -> None:
        self.weights, self._decay, self._optimism = weights, decay, optimism
        self._means, self._squares, self._leads = ([np.zeros_like(each) for each in weights] for _ in range(3))
        self._steps = np.zeros((), np.int64)

    def _direction(self, part: int, gradient: np.ndarray) -> np.ndarray:
        mean, square, steps = self._means[part], self._squares[part], int(self._steps)
        mean += (1 - MOMENTUM) * (gradient - mean)
        if Weights._fields[part] in MUON_PARTS:
            return _orthogonalised(MOMENTUM * mean + (1 - MOMENTUM) * gradient)
        square += (1 - SQUARES_KEPT) * (gradient * gradient - square)
        return mean / (1 - MOMENTUM**steps) / (np.sqrt(square / (1 - SQUARES_KEPT**steps)) + TINY)

    def step(self, gradient: Weights, rate: float) -> None:
        self._steps += 1
        floats = Weights(*(each.astype(np.float32) for each in gradient))
        # The stages of the ending learn from each other's decisions too. Their noise would drown the first's signal.
        for staged in (floats.second, floats.second_bias, floats.outputs, floats.output_bias):
            staged[1:] += staged[1:].sum(axis=0)
        for part, (weights, lead, own_rate, limit) in enumerate(zip(self.weights, self._leads, RATES, LIMITS)):
            move = -rate * own_rate * self._direction(part, floats[part])
            more_lead = self._optimism * move - (1 - OPTIMISM_DECAY) * lead
            lead += more_lead
            weights *= 1 - self._decay * rate
            weights += move + more_lead
            np.clip(weights, -limit, limit, out=weights)

    def state(self) -> list[np.ndarray]:
        """All that a checkpoint must keep."""
        return [*self.weights, *self._means, *self._squares, self._steps, *self._leads]

    def restore(self, state: list[np.ndarray]) -> None:
        for own, kept in zip(self.state(), state):
            own[...] = kept


# Games from which a learner gathers a gradient, played like any others on this machine's cores.


class _LearningPlayer(BatchPlayer):
    """Each thread adds to a gradient of its own."""

    def __init__(self, plan: Plan, scripts: Mapping[str, Script]) -> None:
        super().__init__(plan, scripts, lambda plan, rows: {}, keeps_rows=False)
        self.network = self.contestants.network(plan.arms[0], plan.arms[0].lineup[0])
        self.lesson = blank(LESSON)
        self.lesson["network"], self.lesson["think"] = address_of(self.network), think(plan.game).address
        self._steps = learning_steps(plan.game)
        self.lesson["learn"] = self._steps.learn.address
        self.by_thread: dict[int, tuple[Record, Record]] = {}

    def _new_job(self, arm: Arm, start: int) -> Record:
        if threading.get_ident() not in self.by_thread:
            experience, ending = blank(EXPERIENCE), blank(self.plan.game.engine.state)
            experience["lesson"], experience["ending"] = address_of(self.lesson), address_of(ending)
            self.by_thread[threading.get_ident()] = experience, ending
        job = super()._new_job(arm, start)
        job["experience"] = address_of(self.by_thread[threading.get_ident()][0])
        job["play_game"] = self._steps.play_game.address
        policies = job["entrants"]["own"]
        policies["think"][policies["network"] == self.lesson["network"]] = self._steps.think.address
        return job

    def play(self, start: int, stop: int) -> Batch:
        batch = super().play(start, stop)
        self._steps.learn.call(as_argument(self.by_thread[threading.get_ident()][0]), 0, 0, 0)
        return batch


class Practice:
    """The learner is each arm's first entrant."""

    def __init__(self, plan: Plan, scripts: Mapping[str, Script], pace: Pace, endings: int) -> None:
        """Each game's ending is played again `endings` times, which only suits players without a memory."""
        self._player = _LearningPlayer(plan, scripts)
        self._player.lesson["endings"] = endings
        self._threads = Threads(self._player, pace.workers, pace.timeout)

    def play(self, weights: Weights, entropy_coef: float, start: int, stop: int) -> tuple[Weights, int]:
        """The gradient from these games of every arm, and how many decisions went into it."""
        lesson = self._player.lesson
        load_weights(self._player.network, weights)
        lesson["entropy_coef"] = entropy_coef
        lesson["second_transposed"][: len(weights.second)] = weights.second.swapaxes(1, 2)
        cuts = np.unique(np.linspace(start, stop, self._threads.workers + 1).astype(int)).tolist()
        for future in [self._threads.submit(*cut) for cut in itertools.pairwise(cuts)]:
            self._threads.wait_for(future)
        total, decisions = Weights(*(np.zeros(each.shape, np.int32) for each in weights)), 0
        for experience, _ in self._player.by_thread.values():
            for whole, part in zip(total, parts_in_use(experience["gradient"], weights)):
                whole += part
                part[:] = 0
            decisions += int(experience["learnt_count"])
            experience["learnt_count"] = 0
        return total, decisions

    def close(self) -> None:
        self._threads.close()


# A training from start to end: its schedule, its learning curve and its checkpoints.

FEWEST_GAMES_A_ROUND, MOST_GAMES_A_ROUND = 16, 384
WARM_UP_ROUNDS = 10
FULL_ROUND = 2000  # decisions learnt from; fewer are noisier, and get a smaller step
CURVE_POINTS = 10
SECONDS_PER_CHECKPOINT = 15


@dataclass(frozen=True)
class Training:
    weights: Weights  # to start from
    games: int
    tables: int  # each game number is played at so many, one for each set of rules
    schedule: Schedule
    play: Callable[[Weights, float, int, int], tuple[Weights, int]]  # as `Practice.play`
    measure: Callable[[Weights], list[list[int]]] | None = None  # for the curve: wins and games against each rival
    checkpoint: Path | None = None
    identity: str = ""  # a digest of the training, which a checkpoint must share
    seed: int = 0  # which a checkpoint lends to a command that names none


class Checkpoint(msgspec.Struct):
    identity: str
    seed: int
    played: int
    curve: list[Any]


def read_checkpoint(path: Path) -> tuple[Checkpoint, list[np.ndarray]]:
    try:
        arrays = np.load(io.BytesIO(path.read_bytes()), allow_pickle=False)
        return read_about(arrays, Checkpoint), [arrays[f"arr_{number}"] for number in range(len(arrays) - 1)]
    except DAMAGE as error:
        raise InputError(f"The checkpoint {path} is damaged ({error}). Remove it, to train from the start.") from None


def _write_checkpoint(path: Path, about: Checkpoint, state: list[np.ndarray]) -> None:
    arrays = {f"arr_{number}": each for number, each in enumerate(state)}
    with naming_failure(f"write the checkpoint {path}", "Make room, and train again.", kind=TacosimError):
        write_whole(path, lambda file: write_arrays(file, about, arrays, np.savez))


def carry_out_training(
    training: Training, advance: Callable[[int], None], signals: Sequence[int]
) -> tuple[Weights, list]:
    """The trained weights, and the curve: the games played so far, with what `measure` gave then.

    It tells `advance` of the games that it plays, and stops at a checkpoint once there are `signals`.
    """
    schedule, path = training.schedule, training.checkpoint
    learner = Optimiser(as_floats(training.weights), schedule.decay, schedule.optimism)
    each_table = -(-training.games // training.tables)
    in_a_round = max(FEWEST_GAMES_A_ROUND, min(MOST_GAMES_A_ROUND, math.isqrt(training.games // 3)))
    step = math.ceil(in_a_round * schedule.round_scale / training.tables)
    played, curve = 0, []
    if path and path.exists():
        about, state = read_checkpoint(path)
        if about.identity != training.identity:
            raise InputError(f"{path} is the checkpoint of another training. Remove it, or choose another --save.")
        played, curve = about.played, about.curve
        learner.restore(state)
        notify(f"Going on from {played * training.tables:,} games, in {path}.")
    saved_at = time.monotonic()
    advance(played * training.tables)
    while True:
        weights, done = as_integers(learner.weights), played / each_table
        if (
            training.measure
            and done >= len(curve) / CURVE_POINTS
            and not (curve and curve[-1][0] == played * training.tables)
        ):
            curve.append([min(played * training.tables, training.games), training.measure(weights)])
        if played == each_table:
            return weights, curve
        if path and (signals or time.monotonic() - saved_at > SECONDS_PER_CHECKPOINT):
            _write_checkpoint(path, Checkpoint(training.identity, training.seed, played, curve), learner.state())
            saved_at = time.monotonic()
        if signals:
            advice = " The same command goes on from there." if path else ""
            raise Interrupted(
                f"Stopped after {played * training.tables:,} games of training.{advice}", None, signals[0]
            )
        stop = min(played + step, each_table)
        entropy_coef = schedule.first_entropy_coef * (1 - done) + schedule.last_entropy_coef * done
        rate = schedule.rate * (1 - done) * min(1, stop / step / WARM_UP_ROUNDS)
        gradient, decisions = training.play(weights, entropy_coef, played, stop)
        learner.step(gradient, rate * min(1, math.sqrt(decisions / FULL_ROUND)))
        advance((stop - played) * training.tables)
        played = stop
