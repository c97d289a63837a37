"""The `tacosim` command: its messages and its exit status."""

import gc
import os
import signal
import sys
import warnings
from typing import Any, NoReturn

import click

from tacosim.cli import studies, tools
from tacosim.errors import InputError, Interrupted, TacosimError, TacosimWarning, notify
from tacosim.version import VERSION

FAILURE, MISTAKE, SIGNALLED = 1, 2, 128


@click.group(commands=[*studies.COMMANDS, *tools.COMMANDS], context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(VERSION, prog_name="tacosim")
def cli() -> None:
    """Simulate Taco vs. Burrito (burrito) and Tacocat Spelled Backwards (tacocat).

    \b
    Examples:
      tacosim run burrito greedy random --players 4 --games 1m
      tacosim value burrito --plot boss.png
      tacosim compare burrito classic secret
    """


def _show_warning(message: Any, category: type[Warning], *place: Any, **more: Any) -> None:
    notify(f"Warning: {message}")


def run_command(arguments: list[str]) -> int:
    """The exit status. Whatever the user did wrong gets one message and no traceback."""
    try:
        with warnings.catch_warnings(action="default", category=TacosimWarning):
            warnings.showwarning = _show_warning
            with cli.make_context("tacosim", arguments) as context:
                cli.invoke(context)
    except click.exceptions.Exit as done:
        return done.exit_code
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except SystemExit as done:
        return int(done.code or 0)
    except TacosimError as error:
        notify(f"Error: {error.args[0]}")
        return MISTAKE if isinstance(error, InputError) else FAILURE
    except Interrupted as interruption:
        notify(str(interruption))
        return SIGNALLED + interruption.signal_number
    except KeyboardInterrupt:
        notify("\nStopped.")
        return SIGNALLED + signal.SIGINT
    return 0


def _terminate(number: int, frame: Any) -> NoReturn:
    raise Interrupted("Stopped.", None, number)


def main() -> NoReturn:
    # The games use every core already, and idle BLAS threads would spin on them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, _terminate)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(errors="replace")  # type: ignore[union-attr]
    try:
        status = run_command(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:
        os._exit(0)  # as after `| head`: the reader has all that it wants
    gc.freeze()  # or Python would spend its last moments collecting the compiler's garbage
    sys.exit(status)
