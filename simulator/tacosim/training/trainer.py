"""A training from start to end: its schedule, its learning curve and its checkpoints."""

import io
import json
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tacosim import extras
from tacosim.errors import InputError, Interrupted, TacosimError, notify
from tacosim.files import write_whole
from tacosim.learning.players import DAMAGE
from tacosim.learning.weights import Weights, as_floats, as_integers
from tacosim.progressbar import progress_bar
from tacosim.signals import signals_deferred

MOST_GAMES_A_ROUND, FEWEST_GAMES_A_ROUND, WANTED_ROUNDS = 256, 16, 200
WARM_UP_ROUNDS = 10
CURVE_POINTS = 10
SECONDS_PER_CHECKPOINT = 15


@dataclass(frozen=True)
class Schedule:
    """The learning rate falls to zero in a straight line, and the entropy's weight falls to its last value."""

    rate: float
    first_entropy: float
    last_entropy: float


FROM_SCRATCH = Schedule(3e-3, 0.06, 0.015)
FROM_A_PLAYER = Schedule(8e-4, 0.01, 0.003)


@dataclass(frozen=True)
class Training:
    weights: Weights  # to start from
    games: int
    tables: int  # each game number is played at so many, one for each set of rules
    seed: int
    schedule: Schedule
    play: Callable[[Weights, int, int], tuple[np.ndarray, np.ndarray]]  # a range of games: decisions and outcomes
    measure: Callable[[Weights], list[list[int]]] | None = None  # for the curve: wins and games against each rival
    checkpoint: Path | None = None
    identity: str = ""  # all that a checkpoint must share with this training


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


def carry_out_training(training: Training, shows_progress: bool) -> tuple[Weights, list]:
    """The trained weights, and the curve: the games played so far, with what `measure` gave then."""
    extras.require("train", "Training")
    from tacosim.training.ppo import Learner

    learner, schedule, path = Learner(as_floats(training.weights)), training.schedule, training.checkpoint
    each_table = -(-training.games // training.tables)
    in_a_round = max(FEWEST_GAMES_A_ROUND, min(MOST_GAMES_A_ROUND, training.games // WANTED_ROUNDS))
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
    with signals_deferred() as signals, progress_bar("Training", each_table, shows_progress) as show:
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
            decisions, won = training.play(weights, played, stop)
            rate = schedule.rate * (1 - done) * min(1, stop / step / WARM_UP_ROUNDS)
            entropy = schedule.first_entropy + (schedule.last_entropy - schedule.first_entropy) * done
            if len(decisions):
                learner.learn(decisions, won, rate, entropy, (training.seed, played))
            played = stop
            show(played)
