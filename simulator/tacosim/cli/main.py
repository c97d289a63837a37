"""The `tacosim` command: its streams, its messages and its exit status."""

import gc
import io
import os
import signal
import sys
import threading
import warnings
from typing import Any, NoReturn, TextIO

import click

from tacosim import __version__
from tacosim.cli import commands
from tacosim.errors import InputError, Interrupted, TacosimError, TacosimWarning, notify

# Standard streams that cannot fail, so that a command's other work is still done after `| head`.


class Forgiving(io.RawIOBase):
    """Drops whatever cannot be written, and keeps the first reason."""

    def __init__(self, raw: Any) -> None:
        self._raw = raw
        self.failure: OSError | None = None

    def write(self, content: Any) -> int | None:
        if self.failure is None:
            try:
                return self._raw.write(content)
            except OSError as error:
                self.failure = error
        return len(content)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._raw.fileno()

    def isatty(self) -> bool:
        return self._raw.isatty()


def forgiving(stream: TextIO | None) -> tuple[TextIO, Forgiving]:
    """Python gives None for a stream that was closed before it started."""
    if stream is None:
        raw, encoding = Forgiving(io.FileIO(os.devnull, "w")), "utf-8"
    else:
        raw, encoding = Forgiving(getattr(stream.buffer, "raw", stream.buffer)), stream.encoding
    return io.TextIOWrapper(io.BufferedWriter(raw), encoding, errors="replace", line_buffering=True), raw


# The `tacosim` command: its messages and its exit status.

FAILURE, MISTAKE, SIGNALLED = 1, 2, 128
RESIGNAL_SECONDS = 0.02


class GroupedCommands(click.Group):
    def format_commands(self, context: click.Context, formatter: click.HelpFormatter) -> None:
        for heading, group in commands.BY_PURPOSE.items():
            with formatter.section(heading):
                formatter.write_dl([(f"{each.name:10}", each.get_short_help_str(66)) for each in group])


@click.group(
    cls=GroupedCommands,
    commands=[each for group in commands.BY_PURPOSE.values() for each in group],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(__version__, prog_name="tacosim")
def cli() -> None:
    """Simulate Taco vs. Burrito (burrito) and Tacocat Spelled Backwards (tacocat).

    \b
    Examples:
      tacosim run burrito master casual --players 4
      tacosim value burrito --plot boss.png
      tacosim compare burrito classic secret
    """


def _show_warning(message: Any, category: type[Warning], *place: Any, **more: Any) -> None:
    notify(f"Warning: {message}")


def _stopped(cause: BaseException | None) -> int:
    if isinstance(cause, Interrupted):
        notify(str(cause))
        return SIGNALLED + cause.signal_number
    notify("Stopped.")
    return SIGNALLED + signal.SIGINT


def run_command(arguments: list[str] | None = None) -> int:
    """The exit status. Whatever the user did wrong gets one message and no traceback."""
    try:
        with warnings.catch_warnings(action="default", category=TacosimWarning):
            warnings.showwarning = _show_warning
            return cli.main(arguments, prog_name="tacosim", standalone_mode=False) or 0
    except click.ClickException as error:
        error.show()
        return error.exit_code
    except SystemExit as done:
        return int(done.code or 0)
    except TacosimError as error:
        notify(f"Error: {error.args[0]}")
        return MISTAKE if isinstance(error, InputError) else FAILURE
    except click.Abort as abort:
        return _stopped(abort.__cause__)
    except KeyboardInterrupt as interruption:
        return _stopped(interruption)


def _terminate(number: int, frame: Any) -> NoReturn:
    raise Interrupted("Stopped.", None, number)


def _signal_again(lost: Any) -> None:
    """Python drops an exception that is raised while it collects garbage, even the one that a signal became."""
    if isinstance(lost.exc_value, KeyboardInterrupt):
        number = getattr(lost.exc_value, "signal_number", signal.SIGINT)
        threading.Timer(RESIGNAL_SECONDS, signal.raise_signal, [number]).start()
    else:
        sys.__unraisablehook__(lost)


def main() -> NoReturn:
    # The games use every core already, and idle BLAS threads would spin on them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    signal.signal(signal.SIGTERM, _terminate)
    sys.unraisablehook = _signal_again
    sys.stdout, output = forgiving(sys.stdout)
    sys.stderr, _ = forgiving(sys.stderr)
    status = run_command()
    sys.stdout.flush()
    # After a broken pipe, as with `| head`, the reader has all that it wants.
    if output.failure and not isinstance(output.failure, BrokenPipeError):
        notify(f"Error: Cannot write the output: {output.failure.strerror}. Send it somewhere else.")
        status = status or FAILURE
    gc.freeze()  # or Python would spend its last moments collecting the compiler's garbage
    sys.exit(status)
