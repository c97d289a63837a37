"""The errors and the warning that users meet."""

import contextlib
import difflib
import sys
import warnings
from collections.abc import Iterable, Iterator
from typing import Any

from tacosim.text import printable


class TacosimError(Exception):
    """Something failed. The message names the cause."""


class InputError(TacosimError, ValueError):
    """The user's mistake. The message names the cause and the fix."""


class ScriptError(InputError):
    """A strategy script or a user's game could not be loaded, or failed in a game."""


class StuckScript(ScriptError):
    """A script has not returned, and its thread cannot be stopped."""

    def __str__(self) -> str:
        return f"{self.args[0]}\nIts thread runs on until Python is restarted."


class GameFault(TacosimError):
    """The code of a user's game has failed, or has not ended. Running it again in Python finds the line."""


class Unfaithful(Exception):
    """This part of a script would not do what Python does if it were compiled, so the script is interpreted."""

    def __init__(self, file: str, line: int, reason: str) -> None:
        super().__init__(file, line, reason)


class Interrupted(KeyboardInterrupt):
    """Ctrl-C or SIGTERM stopped a study. `result` holds the games played so far."""

    def __init__(self, message: str, result: Any = None, signal_number: int = 2) -> None:
        super().__init__(message)
        self.result, self.signal_number = result, signal_number


class TacosimWarning(UserWarning):
    """The work goes on, but the user should know."""


def warn(message: str) -> None:
    warnings.warn(message, TacosimWarning, stacklevel=2)


def notify(message: str) -> None:
    """Say what is going on, apart from the results."""
    print(printable(message), file=sys.stderr, flush=True)


def unknown(kind: str, name: object, known: Iterable[str], where: str = "") -> InputError:
    """The error for a name that does not exist, with the nearest one that does."""
    names = list(known)
    nearest = difflib.get_close_matches(str(name).lower(), names, n=1, cutoff=0.5)
    hint = f" Did you mean '{nearest[0]}'?" if nearest else ""
    choices = f" Choose from: {', '.join(names)}." if names else " There are none."
    return InputError(f"Unknown {kind} '{name}'{where}.{hint}{'' if hint and len(names) > 12 else choices}")


@contextlib.contextmanager
def naming_failure(attempt: str, fix: str = "", kind: type[TacosimError] = InputError) -> Iterator[None]:
    """Turn the system's refusal into "Cannot ATTEMPT: its reason. FIX"."""
    try:
        yield
    except OSError as error:
        raise kind(f"Cannot {attempt}: {error.strerror}. {fix}".strip()) from None


def missing_extra(extra: str, purpose: str) -> str:
    """The command names this Python, and uses the quotes that every shell reads."""
    return (
        f'{purpose} needs the {extra} extra. In tacosim\'s folder, run: "{sys.executable}" -m pip install ".[{extra}]"'
    )
