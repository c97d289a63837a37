"""A training from start to end: its schedule, its learning curve and its checkpoints."""

import io
import json
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from tacosim.errors import InputError, Interrupted, TacosimError, notify
from tacosim.files import write_whole
from tacosim.learning.players import DAMAGE
from tacosim.learning.weights import Weights, as_floats, as_integers, grown, with_stages
from tacosim.progressbar import progress_bar
from tacosim.signals import signals_deferred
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
    identities: Sequence[str] = ()  # a checkpoint must have one of these digests of the training, and gets the first
    seed: int = 0  # which a checkpoint lends to a command that names none


def read_checkpoint(path: Path) -> tuple[dict, list[np.ndarray]]:
    try:
        with np.load(io.BytesIO(path.read_bytes()), allow_pickle=False) as arrays:
            about = json.loads(arrays["about"].item())
            about = {name: about[name] for name in ("identity", "seed", "played", "curve")}
            return about, [arrays[f"arr_{number}"] for number in range(len(arrays) - 1)]
    except DAMAGE as error:
        raise InputError(f"The checkpoint {path} is damaged ({error}). Remove it, to train from the start.") from None


def _in_todays_form(state: list[np.ndarray], like: Weights) -> list[np.ndarray]:
    """A checkpoint from before networks had stages gives its weights, and the optimiser starts afresh."""
    weights = Weights(*state[: len(like)])
    if weights.second.ndim == like.second.ndim:
        return state
    return list(grown(with_stages(weights), Weights(*(each.shape for each in like))))


def _write_checkpoint(path: Path, about: dict, state: list[np.ndarray]) -> None:
    try:
        write_whole(path, lambda file: np.savez(file, *state, about=np.array(json.dumps(about))))
    except OSError as error:
        raise TacosimError(
            f"Cannot write the checkpoint {path}: {error.strerror}. Make room, and train again."
        ) from None


def carry_out_training(training: Training, shows_progress: bool) -> tuple[Weights, list]:
    """The trained weights, and the curve: the games played so far, with what `measure` gave then."""
    schedule, path = training.schedule, training.checkpoint
    learner = Optimiser(as_floats(training.weights), schedule.decay, schedule.optimism)
    each_table = -(-training.games // training.tables)
    in_a_round = max(FEWEST_GAMES_A_ROUND, min(MOST_GAMES_A_ROUND, math.isqrt(training.games // 3)))
    step = -(-in_a_round // training.tables)
    played, curve = 0, []
    if path and path.exists():
        about, state = read_checkpoint(path)
        if about["identity"] not in training.identities:
            raise InputError(f"{path} is the checkpoint of another training. Remove it, or choose another --save.")
        played, curve = about["played"], about["curve"]
        learner.restore(_in_todays_form(state, training.weights))
        notify(f"Going on from {played * training.tables:,} games, in {path}.")
    saved_at = time.monotonic()
    # The optimiser's matrices are small, and idle threads of BLAS would take the cores from the games.
    with (
        threadpool_limits(1),
        signals_deferred() as signals,
        progress_bar("Training", each_table, shows_progress) as show,
    ):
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
                about = {"identity": training.identities[0], "seed": training.seed, "played": played, "curve": curve}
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
            played = stop
            show(played)
