"""Keeping users' names as text, wherever they are shown."""

import re
import shlex
import subprocess
import sys
import textwrap
import unicodedata
from collections.abc import Sequence, Sized

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def printable(text: str) -> str:
    """Replace the control characters that would steer a terminal or break a page."""
    return "".join("\ufffd" if unicodedata.category(c) in ("Cc", "Cs") and c != "\n" else c for c in text)


def broken_at_joints(name: str, width: int) -> list[str]:
    """The lines of a name without spaces, as variants and parameters make: `classic:` and `hand_size=3`."""
    return [
        line.replace(" ", "") for line in textwrap.wrap(re.sub(r"(?<=[:,+/])(?=\D)|(?<==)(?=\[)", " ", name), width)
    ]


def inert_in_spreadsheet(text: str) -> str:
    return f"'{text}" if text.lstrip(" ").startswith(FORMULA_STARTS) else text


def shortened(text: str, most: int) -> str:
    keep = most // 2 - 2
    return printable(text if len(text) <= most else f"{text[:keep]}…{text[-keep:]}")


def listed(names: Sequence[str], joiner: str = "and") -> str:
    *most, last = names
    return f"{', '.join(most)} {joiner} {last}" if most else last


def command_line(*words: object) -> str:
    """A command that can be pasted into this system's shell. On Windows, that is cmd or PowerShell."""
    if sys.platform != "win32":
        return shlex.join(map(str, words))
    return " ".join(map(_quoted_for_windows, map(str, words)))


def _quoted_for_windows(word: str) -> str:
    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    return subprocess.list2cmdline([f"{word} "]).removesuffix(' "') + ('\\"' if word.endswith("\\") else '"')


def with_article(noun: str) -> str:
    return f"{'an' if noun[0].lower() in 'aeiou' else 'a'} {noun}"


BLANK = "…"  # stands for a part of a text that varies
ME = "me"  # the name of the player who is spoken to


def whose(name: str) -> str:
    return "your" if name == ME else f"{name}'s"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def is_or_are(names: Sized) -> str:
    return "is" if len(names) == 1 else "are"
