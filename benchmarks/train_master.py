"""Train the weights of `master` by self-play alone. Run it again to go on where it stopped.

Each training has its own seeds, and shares nothing with the others, so they can run side by side.
"""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from tacosim import limits
from tacosim.files import write_whole
from tacosim.houserules.resolve import resolve_rules
from tacosim.learn.network import FIRST_LEAD_BUCKET, LIMITS, Weights, as_floats, as_integers
from tacosim.learn.players import SHIPPED, SavedPlayer, read_player
from tacosim.runs.request import Request
from tacosim.training.course import Course, trained
from tacosim.training.loop import Schedule

WORK = Path("build/players")

# A variant that is listed twice gets twice the games.
OPEN = [*["classic"] * 5, "craftiest-crow", "targeted-inspector", "triple-sauce"]
HIDDEN = ["secret", "super-secret", "no-show"]
TEAMS = [f"{variant}:teams=2" for variant in OPEN]
TACOCAT = [*["classic"] * 4, "no-jumbo", "no-exchange", "must-defend", "no-tiles"]

# The entropy bonus keeps a learner trying moves that it knows to be worse. A finished player's logits are multiplied by
# this, for each stage of the game, which beats the same network without it.
SHARPNESS = np.array([2, 3, 3.5])

# Weights are rounded to multiples of these, which play does not notice, so that the files compress to fit the wheel.
COARSENESS = Weights(first=4, first_bias=1, second=64, second_bias=1, outputs=64, output_bias=1)

AFRESH = Schedule(rate=0.035, decay=0.02, first_entropy_coef=0.018, last_entropy_coef=0.003, endings=1, optimism=5)
FURTHER = Schedule(rate=0.016, decay=0.005, first_entropy_coef=0.008, last_entropy_coef=0.002, endings=1, optimism=5)


class Leg(NamedTuple):
    """It goes on from the latest player of its name, or else from that of `start`, or else from nothing."""

    name: str  # of the shipped file that it makes
    variants: list[str]
    games: int
    start: str = ""


LEGS = [
    Leg("burrito-2", OPEN, 800_000),
    Leg("burrito-3", OPEN, 1_400_000),
    Leg("tacocat-2", TACOCAT, 800_000),
    Leg("burrito-3-hidden", HIDDEN, 600_000, "burrito-3"),
    Leg("burrito-2-hidden", HIDDEN, 500_000, "burrito-2"),
    Leg("burrito-4", OPEN, 400_000, "burrito-3"),
    Leg("burrito-4-hidden", HIDDEN, 300_000, "burrito-3-hidden"),
    Leg("burrito-4-teams", TEAMS, 200_000, "burrito-4"),
    Leg("burrito-5", OPEN, 80_000, "burrito-4"),
    Leg("burrito-6", OPEN, 80_000, "burrito-5"),
    Leg("tacocat-2", TACOCAT, 400_000),
    Leg("burrito-3-hidden", HIDDEN, 400_000),
]


def scaled_logits(player: SavedPlayer, factors: np.ndarray) -> SavedPlayer:
    """Where the outputs would pass their limit, the layer below takes on part of the factor."""
    weights = as_floats(player.weights)
    for stage, factor in enumerate(factors[: len(weights.second)]):
        weights.outputs[stage, FIRST_LEAD_BUCKET:] *= factor
        weights.output_bias[stage, FIRST_LEAD_BUCKET:] *= factor
        excess = np.abs(weights.outputs[stage]).max() / LIMITS.outputs
        passed_down = np.clip(excess, 1, LIMITS.second / np.abs(weights.second[stage]).max())
        weights.outputs[stage] /= passed_down
        weights.second[stage] *= passed_down
        weights.second_bias[stage] *= passed_down
    return replace(player, weights=as_integers(weights), as_read=None)


def play_leg(leg: Leg, start: SavedPlayer | None, seed: int, path: Path, workers: int | None) -> SavedPlayer:
    game, players, *_ = leg.name.split("-")
    request = Request(game, {"seed": seed, "progress": True, "workers": workers})
    if not path.exists():
        click.echo(f"{path}: {leg.games:,} games")
        rules = [resolve_rules(request.game, variant) for variant in leg.variants]
        checkpoint = path.with_suffix(".checkpoint")
        course = Course(start, rules, int(players), leg.games, (), FURTHER if start else AFRESH, request.seed)
        player = trained(request, course, (), checkpoint)
        write_whole(path, lambda file: file.write(player.content))
        checkpoint.unlink(missing_ok=True)
    return read_player(request.game, path)


def finished(player: SavedPlayer) -> SavedPlayer:
    sharpened = scaled_logits(player, SHARPNESS)
    rounded = (np.fix(each / step + np.sign(each) / 2) * step for each, step in zip(sharpened.weights, COARSENESS))
    return replace(
        sharpened, weights=Weights(*(np.clip(each, 1 - 2**15, 2**15 - 1).astype(np.int16) for each in rounded))
    )


def train(training: int, to: Path, workers: int | None) -> None:
    work, players = WORK / str(training), {}
    for folder in (work, to):
        folder.mkdir(parents=True, exist_ok=True)
    for number, leg in enumerate(LEGS):
        start = players.get(leg.name) or players.get(leg.start)
        players[leg.name] = play_leg(leg, start, 1000 * training + number, work / f"{number}-{leg.name}.npz", workers)
        (to / f"{leg.name}.npz").write_bytes(finished(players[leg.name]).content)


@click.command(help=__doc__)
@click.argument("trainings", type=click.IntRange(1, limits.TRAININGS), nargs=-1)
@click.option("--to", type=Path, default=SHIPPED, help="The folder for the players. By default, those that ship.")
@click.option("--workers", type=int, help="By default, one for each core.")
def main(trainings: tuple[int, ...], to: Path, workers: int | None) -> None:
    for training in trainings or range(1, limits.TRAININGS + 1):
        train(training, to / str(training), workers)


if __name__ == "__main__":
    main()
