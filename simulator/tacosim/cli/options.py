"""The options that commands share, each defined once."""

import functools
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

PLOT_KINDS = (".png", ".svg", ".pdf")


def _check_plot(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    if path and path.suffix.lower() not in PLOT_KINDS:
        raise click.BadParameter(f"the name must end in {', '.join(PLOT_KINDS)}.")
    if path and not next(folder for folder in path.absolute().parents if os.path.exists(folder)).is_dir():
        raise click.BadParameter(f"{path.parent} is not a folder.")
    return path


def _several(*options: Callable[[Any], Any]) -> Callable[[Any], Any]:
    return lambda command: functools.reduce(lambda inner, option: option(inner), reversed(options), command)


RULES = _several(
    click.option("--variant", metavar="A+B", help="Variants to play; see `tacosim list`."),
    click.option("--rules", metavar="FILE", multiple=True, help="A rules file, applied after --variant."),
    click.option("--set", "settings", metavar="KEY=VALUE", multiple=True, help="One setting, applied last."),
)
TIMEOUT = click.option(
    "--timeout", type=float, metavar="S", help="Seconds that a script may take over a decision [20]."
)
ADAPT = _several(
    click.option("--adapt", metavar="N", help="Games in which master learns new rules first, or 0 [100k]."),
    click.option("--training-seed", type=int, metavar="N", help="The seed of that learning [0]."),
)
TABLE = _several(
    click.option(
        "--strategy", metavar="S", multiple=True, help="A name or a script, as in greedy:spite=0.4. Repeatable."
    ),
    click.option("--players", type=int, metavar="N", help="Repeat the last strategy until N seats are filled."),
    click.option(
        "--fixed-seats", is_flag=True, default=None, help="Entrant k sits in seat k, where by default they rotate."
    ),
    click.option("--seed", type=int, metavar="N", help="Without it, one is drawn and printed."),
    RULES,
    ADAPT,
    TIMEOUT,
)
RUNNING = _several(
    click.option("--games", metavar="N", help="Games in each arm, such as 200k or 1m [100k]."),
    click.option("--precision", metavar="P", help="Stop at this half-width, such as 0.1%; --games is the cap."),
    click.option("--workers", type=int, metavar="N", help="Cores to use [all cores]."),
    click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address."),
)
OUT = click.option("--out", metavar="DIR", help="Keep the result in this folder.")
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
TRAININGS = click.option(
    "--trainings", type=int, metavar="K", help="Share the games among K trainings of master, from 1 to 5."
)
LEVELS = click.option(
    "--levels", is_flag=True, default=None, help="Answer for master too, however many rules it must learn."
)
VERBOSE = click.option("--verbose", is_flag=True, help="Print every table and note.")
OUTPUT = _several(PLOT, FORM, VERBOSE)
STUDY = _several(TABLE, RUNNING, OUT, OUTPUT)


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
