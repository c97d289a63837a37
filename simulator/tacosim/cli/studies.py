"""The commands that play many games, or show what was played."""

from typing import Any

import click

from tacosim.cli import options
from tacosim.cli.output import call, call_and_show

AGAINST = click.option(
    "--against", metavar="S", multiple=True, help="An opponent. Repeatable; the last fills the table."
)


@click.command()
@click.argument("game")
@click.argument("strategies", nargs=-1)
@options.TRAININGS
@options.STUDY
def run(game: str, strategies: tuple[str, ...], **given: Any) -> None:
    """Win rates by strategy and by seat.

    \b
    Examples:
      tacosim run burrito greedy my_bot.py random --players 4 --games 1m
      tacosim run tacocat greedy random --set jumbo_attacks=false
    """
    call_and_show("run", game, strategies, **given)


@click.command()
@click.argument("game")
@click.argument("strategies", nargs=-1)
@click.option("--card", metavar="KEY", multiple=True, help="A card's key, or all [Hot Sauce Boss, or every rank].")
@click.option(
    "--detail", metavar="PART", multiple=True, help="size, strategy, variant, points, timing, stacking, pairs or all."
)
@click.option("--instead-of", metavar="KEY", help="Measure beside this card [a Food +2, or an average card].")
@options.LEVELS
@options.TRAININGS
@options.STUDY
def value(game: str, strategies: tuple[str, ...], **given: Any) -> None:
    """What a card is worth, when dealt and when drawn.

    \b
    Examples:
      tacosim value burrito --players 3
      tacosim value burrito --card all --plot cards.png
      tacosim value burrito --detail all
      tacosim value burrito --card hot_sauce_boss --instead-of food3
    """
    call_and_show("value", game, strategies, **given)


@click.command()
@click.argument("game")
@click.argument("variants", nargs=-1)
@click.option("--skill/--no-skill", default=True, help="Also measure the edge from skill [yes].")
@click.option("--metric", metavar="NAME", multiple=True, help="Also show this one, such as card.KEY; or all.")
@options.LEVELS
@options.TRUST
@options.TRAININGS
@options.STUDY
def compare(game: str, variants: tuple[str, ...], **given: Any) -> None:
    """What each variant changes, and what is wrong with it.

    \b
    Examples:
      tacosim compare burrito
      tacosim compare burrito classic secret+craftiest-crow ours.toml
      tacosim compare burrito classic classic:deck.hot_sauce_boss=1
      tacosim compare burrito classic ours.toml --metric card.order_envy
      tacosim compare runs/before runs/after
    """
    call_and_show("compare", game, variants, **given)


@click.command()
@click.argument("game")
@click.argument("axes", nargs=-1)
@click.option("--metric", metavar="NAME", help="The metric to show and plot [win_rate, or turns among equals].")
@options.LEVELS
@options.TRAININGS
@options.STUDY
def sweep(game: str, axes: tuple[str, ...], **given: Any) -> None:
    """Every metric over a grid of settings, parameters and players.

    \b
    Examples:
      tacosim sweep burrito deck.hot_sauce_boss=0..6 players=2..4
      tacosim sweep burrito param.spite=0..1:0.25 --strategy greedy
    """
    call_and_show("sweep", game, axes, **given)


@click.command()
@click.argument("game")
@click.argument("axes", nargs=-1)
@click.option(
    "--goal",
    metavar="METRIC<X",
    multiple=True,
    help="Also > and =, as in win_rate=0.5+-0.03. Repeatable [a balanced game].",
)
@options.TRAININGS
@options.LEVELS
@options.STUDY
def design(game: str, axes: tuple[str, ...], **given: Any) -> None:
    """Find the smallest change of rules that meets your goals.

    \b
    Finalists are confirmed on 20k games unless you give --games. Examples:
      tacosim design burrito --players 2
      tacosim design burrito deck.order_envy=0..3 last_card_blockable=true,false --goal "last_play_turns<0.2"
    """
    call_and_show("design", game, axes, **given)


@click.command()
@click.argument("game")
@click.argument("strategies", nargs=-1)
@AGAINST
@options.STUDY
def tournament(game: str, strategies: tuple[str, ...], **given: Any) -> None:
    """Rank strategies, by default the built-in ones, head to head.

    \b
    Examples:
      tacosim tournament burrito --players 4 --plot ranks.png
      tacosim tournament burrito v1.py v2.py --against casual
    """
    call_and_show("tournament", game, strategies, **given)


@click.command()
@click.argument("script")
@click.option("--game", help="Needed if the script could play either game.")
@AGAINST
@click.option("--only", metavar="NAME", multiple=True, help="Tune this parameter and hold the rest. Repeatable.")
@click.option("--generations", type=int, metavar="N", help="Rounds of the optimiser [30].")
@click.option("--trial-games", metavar="N", help="Games for each candidate [a twentieth of --games].")
@click.option("--save", metavar="FILE", help="Write the tuned strategy as a script.")
@options.STUDY
def tune(script: str, **given: Any) -> None:
    """Optimise a script's PARAMS, and test the gain on fresh deals.

    \b
    Examples:
      tacosim tune my_bot.py --against master --players 3
      tacosim tune greedy --game burrito --only spite
    """
    call_and_show("tune", script, **given)


@click.command()
@click.argument("game")
@click.option("--save", metavar="FILE", help="Where to keep the player [GAME-PLAYERS.npz].")
@click.option("--start", metavar="S", help="master, scratch or a saved player [master].")
@AGAINST
@click.option("--test-games", metavar="N", help="Games in each final test [--games, up to 40k].")
@options.STUDY
def train(game: str, **given: Any) -> None:
    """Train a player against itself, or to exploit --against.

    It learns from --games games, and is then tested.

    \b
    Examples:
      tacosim train burrito --players 3 --rules ours.toml --games 300k --save ours.npz
      tacosim train burrito --against my_bot.py --games 300k --save counter.npz
    """
    call_and_show("train", game, **given)


@click.command()
@click.argument("folder", metavar="DIR")
@options.RUNNING
@options.TIMEOUT
@options.TRUST
@options.OUTPUT
def resume(folder: str, **given: Any) -> None:
    """Finish a stored study, or extend it to --games in all.

    \b
    Example:
      tacosim resume runs/first --games 10m
    """
    call_and_show("resume", folder, **given)


@click.command()
@click.argument("folder", metavar="DIR")
@options.OUTPUT
def load(folder: str, **given: Any) -> None:
    """Print a stored result again, without playing.

    \b
    Example:
      tacosim load runs/first --plot first.svg
    """
    call_and_show("load", folder, **given)


@click.command()
@click.argument("sources", metavar="DIR...|GAME", nargs=-1, required=True)
@click.option("--html", metavar="FILE", default="report.html", help="The page to write [report.html].")
@click.option("--title", metavar="TEXT", help="Your own title for it.")
@options.LEVELS
@options.TRAININGS
@options.TABLE
@options.RUNNING
@options.OUT
def report(sources: tuple[str, ...], **given: Any) -> None:
    """One HTML page to share, on stored results or on a game.

    \b
    Examples:
      tacosim report runs/first runs/boss --html boss.html
      tacosim report burrito --rules ours.toml --players 3
    """
    click.echo(f"Wrote {call('report', sources, **given)}.")


STUDIES = (run, value, compare, sweep, design, tournament, tune, train, resume, load, report)
