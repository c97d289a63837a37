"""The commands for one game, one script or one set of rules."""

import sys
import traceback
from pathlib import Path
from typing import Any

import click

import tacosim
from tacosim.cli import options
from tacosim.cli.output import call, call_and_show, save_plot
from tacosim.text import command_line


@click.command()
@click.argument("source", metavar="DIR|GAME")
@click.argument("strategies", nargs=-1)
@click.option("--game-id", type=int, default=0, metavar="N", help="Which game [0].")
@click.option("--arm", metavar="NAME", help="Which arm of a stored study [the first].")
@click.option("--seat", type=int, metavar="N", help="Show only what this seat knew.")
@click.option("--explain", is_flag=True, help="Show the open moves, with a script's ratings or master's chances.")
@click.option("--debug", is_flag=True, help="Interpret your scripts, for tracebacks, print and breakpoint().")
@click.option("--card", metavar="KEY", help="Deal the first entrant this card first, as `value` does.")
@click.option("--points", type=int, metavar="N", help="Give the first entrant a head start, as `value` does.")
@click.option("--hold-until", type=int, metavar="N", help="Make it serve --card with N cards left, as `value` does.")
@click.option("--html", metavar="FILE", help="Also write a page on which to step through the game.")
@options.TABLE
@options.TRUST
@options.PLOT
def replay(source: str, strategies: tuple[str, ...], plot: Path | None, **given: Any) -> None:
    """Retell one game in plain sentences.

    \b
    Examples:
      tacosim replay runs/first --game-id 7 --explain
      tacosim replay tacocat master casual --seed 1 --seat 0
    """
    from tacosim.live.replay import told

    try:
        save_plot(told(source, strategies, click.echo, **options.as_arguments(given)), plot)
    except Exception as error:
        if not given["debug"] or isinstance(error, tacosim.TacosimError):
            raise
        traceback.print_exception(error)
        sys.exit(2)


@click.command()
@click.argument("game")
@click.argument("opponents", nargs=-1)
@click.option("--seat", type=int, metavar="N", help="Your seat; 0 plays first [drawn].")
@click.option("--name", metavar="TEXT", help="What the game calls you [Player].")
@options.TABLE
def play(game: str, opponents: tuple[str, ...], **given: Any) -> None:
    """Play a game yourself, with a coach.

    \b
    Examples:
      tacosim play burrito master casual --variant secret
      tacosim play tacocat search
    """
    tacosim.play(game, opponents, **options.as_arguments(given))


@click.command()
@click.argument("game", required=False)
@click.argument("opponents", nargs=-1)
@click.option("--host", metavar="ADDRESS", help="Where to listen; 0.0.0.0 lets a phone in [127.0.0.1].")
@click.option("--port", type=int, metavar="N", help="0 takes any free port [8765].")
@click.option("--browser/--no-browser", default=True, help="Whether to open the page at once.")
@click.option("--saves", metavar="DIR", help="Where to keep the games [your user data folder].")
@click.option("--results", metavar="DIR", multiple=True, help="A stored result to replay. Repeatable.")
@options.TABLE
@options.TRUST
def serve(game: str | None, opponents: tuple[str, ...], **given: Any) -> None:
    """Play, get advice and replay games in a browser.

    \b
    Examples:
      tacosim serve
      tacosim serve burrito --rules ours.toml --host 0.0.0.0
    """
    tacosim.serve(game, opponents, **options.as_arguments(given))


@click.command()
@click.argument("game")
@click.argument("file", required=False)
@click.option("--strategy", metavar="S", help="How you play after this move [master].")
@click.option("--opponents", metavar="S", multiple=True, help="How the others play [as you do]. Repeatable.")
@click.option("--games", metavar="N", help="Playouts for each move [60k, shared among the moves].")
@click.option("--seed", type=int, metavar="N", help="Without it, one is drawn and printed.")
@click.option("--workers", type=int, metavar="N", help="Cores to use [all cores].")
@options.RULES
@options.ADAPT
@options.OUTPUT
def advise(game: str, file: str | None, **given: Any) -> None:
    """What to play at a real table, from what you can see.

    \b
    Without a file, it prints one to fill in. Examples:
      tacosim advise burrito > table.toml
      tacosim advise burrito table.toml
    """
    if file is None:
        click.echo(call("advise", game), nl=False)
    else:
        call_and_show("advise", game, file, **given)


@click.command()
@click.argument("game")
@click.argument("file")
def new(game: str, file: str) -> None:
    """Write a commented strategy script to start from.

    \b
    Example:
      tacosim new burrito my_bot.py
    """
    path = call("new", game, file)
    click.echo(f"Wrote {path}. Try: {command_line('tacosim', 'run', game, path, 'casual')}")


@click.command()
@click.argument("file")
def invent(file: str) -> None:
    """Write a small game of your own to start from.

    \b
    Its path then stands wherever a game's name does. Example:
      tacosim invent my_game.py
    """
    path = call("invent", file)
    click.echo(f"Wrote {path}. Try: {command_line('tacosim', 'run', path, 'master', 'random')}")


@click.command()
@click.argument("script")
@click.option("--game", help="Only this game [all that the script can play].")
@click.option("--games", metavar="N", help="The most games in each try [1000].")
@click.option("--seed", type=int, metavar="N", help="The seed of every try [0].")
@options.TIMEOUT
@options.FORM
def check(script: str, **given: Any) -> None:
    """Try a script, or your own game, at every table and variant.

    \b
    Example:
      tacosim check my_bot.py
    """
    tries = call_and_show("check", script, **given)._findings.tables[0].rows
    sys.exit(2 if any(row["fault"] for row in tries) else 0)


@click.command("list")
@click.argument("game", required=False)
@options.FORM
def list_choices(game: str | None, **given: Any) -> None:
    """The games, their variants and the built-in strategies.

    \b
    Example:
      tacosim list burrito
    """
    call_and_show("list", game, **given)


@click.command()
@click.argument("game")
@options.RULES
def rules(game: str, **given: Any) -> None:
    """Print the rules in force, as a file that --rules reads.

    \b
    Example:
      tacosim rules burrito --variant secret > ours.toml
    """
    click.echo(call("rules", game, **given), nl=False)


TOOLS = (replay, play, serve, advise, new, invent, check, list_choices, rules)
