"""Lines for a person at a terminal: wrapped, with the cards' names in colour."""

import re
import shutil
import textwrap
from collections.abc import Iterable, Sequence

from rich.console import Console
from rich.text import Text

from tacosim.engine.narrator import FAMILIES, Face
from tacosim.text import printable

COLOURS = dict(zip(FAMILIES, ("green", "red", "yellow", "cyan", "magenta", "blue")))


class Screen:
    def __init__(self, faces: Iterable[Face], names: Sequence[str]) -> None:
        self._styles = {face.title: COLOURS[face.family] for face in faces if not face.title.isdecimal()}
        self._styles |= dict.fromkeys(names, "bold")

    def say(self, lines: Iterable[str]) -> None:
        width, console = shutil.get_terminal_size().columns - 1, Console(soft_wrap=True)
        for line in printable("\n".join(lines)).splitlines():
            indent = "  |     " if line.startswith("  |") else "      " if line.startswith(" ") else ""
            wrapped = textwrap.fill(line, width, subsequent_indent=indent, break_on_hyphens=False)
            text = Text(wrapped.replace("\N{NO-BREAK SPACE}", " "))
            for word, style in self._styles.items():
                text.highlight_regex(rf"(?<!\w){re.escape(word)}(?!\w)", style)
            console.print(text)
