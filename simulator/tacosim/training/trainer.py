"""A training from start to end: its schedule, its learning curve and its checkpoints."""

import io
import json
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tacosim.errors import InputError, Interrupted, TacosimError, notify
from tacosim.files import write_whole
from tacosim.learning.players import DAMAGE
from tacosim.learning.weights import Weights, as_floats, as_integers
from tacosim.training.optimiser import Optimiser
from tacosim.training.schedules import Schedule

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


def read_checkpoint(path: Path) -> tuple[dict, list[np.ndarray]]:
    try:
        with np.load(io.BytesIO(path.read_bytes()), allow_pickle=False) as arrays:
            about = json.loads(arrays["about"].item())
            about = {name: about[name] for name in ("identity", "seed", "played", "curve")}
            return about, [arrays[f"arr_{number}"] for number in range(len(arrays) - 1)]
    except DAMAGE as error:
        raise InputError(f"The checkpoint {path} is damaged ({error}). Remove it, to train from the start.") from None


def _write_checkpoint(path: Path, about: dict, state: list[np.ndarray]) -> None:
    try:
        write_whole(path, lambda file: np.savez(file, *state, about=np.array(json.dumps(about))))
    except OSError as error:
        raise TacosimError(
            f"Cannot write the checkpoint {path}: {error.strerror}. Make room, and train again."
        ) from None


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
    step = -(-in_a_round // training.tables)
    played, curve = 0, []
    if path and path.exists():
        about, state = read_checkpoint(path)
        if about["identity"] != training.identity:
            raise InputError(f"{path} is the checkpoint of another training. Remove it, or choose another --save.")
        played, curve = about["played"], about["curve"]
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
            about = {"identity": training.identity, "seed": training.seed, "played": played, "curve": curve}
            _write_checkpoint(path, about, learner.state())
            saved_at = time.monotonic()
        if signals:
            advice = " The same command goes on from there." if path else ""
            raise Interrupted(
                f"Stopped after {played * training.tables:,} games of training.{advice}", None, signals[0]
            )
        stop = min(played + step, each_table)
        temperature = schedule.first_temperature * (1 - done) + schedule.last_temperature * done
        rate = schedule.rate * (1 - done) * min(1, stop / step / WARM_UP_ROUNDS)
        gradient, decisions = training.play(weights, temperature, played, stop)
        learner.step(gradient, rate * min(1, math.sqrt(decisions / FULL_ROUND)))
        advance((stop - played) * training.tables)
        played = stop
