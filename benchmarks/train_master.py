"""Train the weights of `master` from nothing, by self-play alone. Run it again to go on where it stopped."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import click

from tacosim.files import write_whole
from tacosim.houserules.resolve import resolve_rules
from tacosim.learning.players import SHIPPED, SavedPlayer, read_player
from tacosim.learning.weights import VALUES, as_floats, as_integers
from tacosim.runs.request import Request
from tacosim.training.courses import Course, trained
from tacosim.training.trainer import FROM_SCRATCH, Schedule

# A variant that is listed twice gets twice the games.
OPEN = [*["classic"] * 5, "craftiest-crow", "targeted-inspector", "triple-sauce"]
HIDDEN = ["secret", "super-secret", "no-show"]
TACOCAT = [*["classic"] * 4, "no-jumbo", "no-exchange", "must-defend", "no-tiles"]

LONG = Schedule(rate=1.5e-3, first_entropy=0.06, last_entropy=0.015)
# The entropy bonus keeps a learner trying moves that it knows to be worse. A finished player's logits are multiplied
# by this, which beats the same network without it.
SHARPNESS = 2


class Stage(NamedTuple):
    name: str  # of the shipped file that it makes or improves
    players: int
    variants: list[str]
    games: int
    start: str | None = None  # the file to start from, where it is not its own


STAGES = [
    Stage("burrito-2", 2, OPEN, 200_000),
    Stage("burrito-3", 3, OPEN, 200_000, "burrito-2"),
    Stage("burrito-4", 4, OPEN, 100_000, "burrito-3"),
    Stage("tacocat-2", 2, TACOCAT, 100_000),
    Stage("burrito-2-hidden", 2, HIDDEN, 40_000, "burrito-2"),
    Stage("burrito-3-hidden", 3, HIDDEN, 40_000, "burrito-3"),
    Stage("burrito-4-hidden", 4, HIDDEN, 40_000, "burrito-4"),
    Stage("burrito-3", 3, OPEN, 3_000_000),
    Stage("burrito-2", 2, OPEN, 3_000_000),
    Stage("burrito-4", 4, OPEN, 1_500_000, "burrito-3"),
    Stage("tacocat-2", 2, TACOCAT, 1_500_000),
    Stage("burrito-3-hidden", 3, HIDDEN, 1_200_000, "burrito-3"),
    Stage("burrito-2-hidden", 2, HIDDEN, 600_000, "burrito-2"),
    Stage("burrito-4-hidden", 4, HIDDEN, 600_000, "burrito-3-hidden"),
]


def sharpened(player: SavedPlayer) -> SavedPlayer:
    weights = as_floats(player.weights)
    weights.outputs[VALUES:] *= SHARPNESS
    weights.output_bias[VALUES:] *= SHARPNESS
    return replace(player, weights=as_integers(weights))


def play_stage(stage: Stage, start: SavedPlayer | None, seed: int, path: Path) -> SavedPlayer:
    request = Request(stage.name.partition("-")[0], {"seed": seed, "progress": True})
    if not path.exists():
        click.echo(f"{stage.name}: {stage.games:,} games")
        rules = [resolve_rules(request.game, variant) for variant in stage.variants]
        schedule = LONG if stage.games > 500_000 else FROM_SCRATCH
        checkpoint = path.with_suffix(".checkpoint")
        player = trained(request, Course(start, rules, stage.players, stage.games, (), schedule), (), checkpoint)
        write_whole(path, lambda file: file.write(player.content))
        checkpoint.unlink(missing_ok=True)
    return read_player(request.game, path)


@click.command(help=__doc__)
@click.option("--seed", default=1, show_default=True)
@click.option("--to", type=Path, default=SHIPPED, help="The folder for the players. By default, those that ship.")
@click.option("--stages", default=len(STAGES), help="Stop after so many.")
def main(seed: int, to: Path, stages: int) -> None:
    work = Path("build/players") / f"seed-{seed}"
    for folder in (work, to):
        folder.mkdir(parents=True, exist_ok=True)
    players: dict[str, SavedPlayer] = {}
    for number, stage in enumerate(STAGES[:stages]):
        start = players.get(stage.start or stage.name)
        players[stage.name] = play_stage(stage, start, 100 * seed + number, work / f"{number}-{stage.name}.npz")
        (to / f"{stage.name}.npz").write_bytes(sharpened(players[stage.name]).content)


if __name__ == "__main__":
    main()
