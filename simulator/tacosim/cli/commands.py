"""The commands. Each parses its options, calls a function and prints what that returns."""

import contextlib
import functools
import os
import sys
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

import tacosim
from tacosim.errors import Interrupted, notify
from tacosim.options import (
    Adapting,
    Advising,
    AtLevels,
    Options,
    Patience,
    Resuming,
    Retelling,
    RuleOptions,
    TableOptions,
    flags_of,
)
from tacosim.text import command_line

# The options that commands share.

PLOT_KINDS = (".png", ".svg", ".pdf")


def _check_plot(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in PLOT_KINDS:
        raise click.BadParameter(f"the name must end in {', '.join(PLOT_KINDS)}.")
    if path and not next(folder for folder in path.absolute().parents if os.path.exists(folder)).is_dir():
        raise click.BadParameter(f"{path.parent} is not a folder.")
    return path


def _several(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda command: functools.reduce(lambda inner, option: option(inner), reversed(options), command)


def _taking(options: Any, *left_out: str) -> Callable[[Any], Any]:
    """Give a command the options that its function takes. --set goes with --rules."""
    made = []
    for name, flag in flags_of(options).items():
        if name not in left_out:
            ways: dict[type, Any] = {bool: {"is_flag": True, "default": None}, list: {"multiple": True}}
            settings = ways.get(flag.kind, {"type": flag.kind})
            made.append(click.option(f"--{name.replace('_', '-')}", metavar=flag.metavar, help=flag.help, **settings))
        made += [SET] * (name == "rules")
    return _several(*made)


SET = click.option("--set", "settings", metavar="KEY=VALUE", multiple=True, help="One setting, applied last.")
PLOT = click.option(
    "--plot", type=click.Path(dir_okay=False, path_type=Path), callback=_check_plot, help="Draw a PNG, SVG or PDF."
)
FORM = click.option(
    "--format",
    "form",
    type=click.Choice(["table", "csv", "json"], case_sensitive=False),
    default="table",
    help="CSV and JSON give the main table alone.",
)
TRUST = click.option("--trust", is_flag=True, help="Run the stored scripts without asking.")
VERBOSE = click.option("--verbose", is_flag=True, help="Print every table and note.")
OUTPUT = _several(PLOT, FORM, VERBOSE)


def _assignments(text: str) -> list[str]:
    """One --set may hold several, as `design` prints them."""
    from tacosim.houserules.resolve import split_outside_brackets

    parts = split_outside_brackets(text)
    return parts if all("=" in part for part in parts) else [text]


def as_arguments(options: dict[str, Any]) -> dict[str, Any]:
    """Parsed options as a Python function takes them: --set joins --rules, and what was not given is left out."""
    arguments = dict(options)
    if "settings" in arguments:
        from tacosim.houserules.resolve import parse_assignments

        # One at a time, so that a later --set overrides an earlier one.
        settings = [parse_assignments(_assignments(text)) for text in arguments.pop("settings")]
        arguments["rules"] = [*map(Path, arguments["rules"]), *settings]
    return {name: value for name, value in arguments.items() if value not in (None, (), [])}


# Calling a function for a command, and printing what it returns.


def call(function: str, *arguments: Any, **options: Any) -> Any:
    """Whatever scripts print goes to standard error, so that standard output holds only the result."""
    with contextlib.redirect_stdout(sys.stderr):
        return getattr(tacosim, function)(*arguments, **as_arguments(options))


def save_plot(result: Any, path: Path | None) -> None:
    if path:
        from tacosim.render import plots

        plots.save(result.plot(), path)
        notify(f"Wrote {path}.")


def show(result: Any, form: str, verbose: bool) -> None:
    from tacosim.render import terminal

    findings = result._findings
    if form == "table":
        terminal.print_findings(findings, verbose)
        return
    sys.stdout.write((terminal.as_csv if form == "csv" else terminal.as_json)(findings.tables[0]))
    notify("\n".join([findings.title, *findings.said(verbose), *(findings.notes if verbose else ()), findings.method]))


def call_and_show(
    function: str, *arguments: Any, form: str, plot: Path | None = None, verbose: bool = False, **options: Any
) -> Any:
    try:
        result = call(function, *arguments, **options)
    except Interrupted as interruption:
        if interruption.result is not None:
            show(interruption.result, form, verbose)
        raise
    show(result, form, verbose)
    save_plot(result, plot)
    return result


# The commands that play many games, or show what was played.

AGAINST = click.option(
    "--against", metavar="S", multiple=True, help="An opponent. Repeatable; the last fills the table."
)


@click.command()
@click.argument("game")
@click.argument("strategies", nargs=-1)
@_taking(Adapting)
@OUTPUT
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
@_taking(AtLevels)
@OUTPUT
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
@_taking(AtLevels)
@TRUST
@OUTPUT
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
@_taking(AtLevels)
@OUTPUT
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
@_taking(AtLevels)
@OUTPUT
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
@_taking(Options)
@OUTPUT
def tournament(game: str, strategies: tuple[str, ...], **given: Any) -> None:
    """Rank strategies, by default the built-in ones, head to head.

    \b
    Examples:
      tacosim tournament burrito --players 4 --plot ranks.png
      tacosim tournament burrito v1.py v2.py --against casual
    """
    call_and_show("tournament", game, strategies, **given)


@click.command()
@click.argument("game")
@click.argument("player", metavar="[STRATEGY]", required=False)
@AGAINST
@click.option("--tips", type=int, metavar="N", help="The most tips to find [5].")
@click.option("--save", metavar="FILE", help="Write the strategy with its tips as a script.")
@_taking(Options)
@OUTPUT
def explain(game: str, player: str | None, **given: Any) -> None:
    """Where a strategy loses its wins, and tips that win them back.

    \b
    By default, it explains casual among casual. Examples:
      tacosim explain burrito --players 3
      tacosim explain burrito my_bot.py --against casual --players 3 --tips 5 --save better.py
    """
    call_and_show("explain", game, player, **given)


@click.command()
@click.argument("script")
@click.option("--game", help="Needed if the script could play either game.")
@AGAINST
@click.option("--only", metavar="NAME", multiple=True, help="Tune this parameter and hold the rest. Repeatable.")
@click.option("--generations", type=int, metavar="N", help="Rounds of the optimiser [30].")
@click.option("--trial-games", metavar="N", help="Games for each candidate [a twentieth of --games].")
@click.option("--save", metavar="FILE", help="Write the tuned strategy as a script.")
@_taking(Options)
@OUTPUT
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
@_taking(Options)
@OUTPUT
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
@_taking(Resuming)
@TRUST
@OUTPUT
def resume(folder: str, **given: Any) -> None:
    """Finish a stored study, or extend it to --games in all.

    \b
    Example:
      tacosim resume runs/first --games 10m
    """
    call_and_show("resume", folder, **given)


@click.command()
@click.argument("folder", metavar="DIR")
@OUTPUT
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
@_taking(AtLevels)
def report(sources: tuple[str, ...], **given: Any) -> None:
    """One HTML page to share, on stored results or on a game.

    \b
    Examples:
      tacosim report runs/first runs/boss --html boss.html
      tacosim report burrito --rules ours.toml --players 3
    """
    click.echo(f"Wrote {call('report', sources, **given)}.")


# The commands for one game, one script or one set of rules.


@click.command()
@click.argument("source", metavar="DIR|GAME")
@click.argument("strategies", nargs=-1)
@click.option("--game-id", type=int, default=0, metavar="N", help="Which game [0].")
@click.option("--seat", type=int, metavar="N", help="Show only what this seat knew.")
@click.option("--explain", is_flag=True, help="Show the open moves, with a script's ratings or master's chances.")
@click.option("--debug", is_flag=True, help="Interpret your scripts, for tracebacks, print and breakpoint().")
@click.option("--html", metavar="FILE", help="Also write a page on which to step through the game.")
@_taking(Retelling)
@TRUST
@PLOT
def replay(source: str, strategies: tuple[str, ...], plot: Path | None, **given: Any) -> None:
    """Retell one game in plain sentences.

    \b
    Examples:
      tacosim replay runs/first --game-id 7 --explain
      tacosim replay tacocat master casual --seed 1 --seat 0
    """
    from tacosim.live.replay import told

    try:
        save_plot(told(source, strategies, click.echo, **as_arguments(given)), plot)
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
@_taking(TableOptions)
def play(game: str, opponents: tuple[str, ...], **given: Any) -> None:
    """Play a game yourself, with a coach.

    \b
    Examples:
      tacosim play burrito master casual --variant secret
      tacosim play tacocat search
    """
    tacosim.play(game, opponents, **as_arguments(given))


@click.command()
@click.argument("game", required=False)
@click.argument("opponents", nargs=-1)
@click.option("--host", metavar="ADDRESS", help="Where to listen; 0.0.0.0 lets a phone in [127.0.0.1].")
@click.option("--port", type=int, metavar="N", help="0 takes any free port [8765].")
@click.option("--browser/--no-browser", default=True, help="Whether to open the page at once.")
@click.option("--saves", metavar="DIR", help="Where to keep the games [your user data folder].")
@click.option("--results", metavar="DIR", multiple=True, help="A stored result to replay. Repeatable.")
@_taking(TableOptions)
@TRUST
def serve(game: str | None, opponents: tuple[str, ...], **given: Any) -> None:
    """Play, get advice and replay games in a browser.

    \b
    Examples:
      tacosim serve
      tacosim serve burrito --rules ours.toml --host 0.0.0.0
    """
    tacosim.serve(game, opponents, **as_arguments(given))


@click.command()
@click.argument("game")
@click.argument("file", required=False)
@click.option("--strategy", metavar="S", help="How you play after this move [master].")
@click.option("--seed", type=int, metavar="N", help="The seed of the playouts [0].")
@_taking(Advising, "strategy", "players", "fixed_seats", "seed", "timeout")
@OUTPUT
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
@_taking(Patience)
@FORM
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
@FORM
def list_choices(game: str | None, **given: Any) -> None:
    """The games, their variants and the built-in strategies.

    \b
    Example:
      tacosim list burrito
    """
    call_and_show("list", game, **given)


@click.command()
@click.argument("game")
@_taking(RuleOptions)
def rules(game: str, **given: Any) -> None:
    """Print the rules in force, as a file that --rules reads.

    \b
    Example:
      tacosim rules burrito --variant secret > ours.toml
    """
    click.echo(call("rules", game, **given), nl=False)


BY_PURPOSE = {
    "Play better": (serve, play, advise, explain, value, replay),
    "Try house rules": (rules, compare, sweep, design, report),
    "Write and test strategies": (run, tournament, new, check, tune, train),
    "Make your own game": (invent,),
    "Look things up, and go on": (list_choices, load, resume),
}
