"""Fonts for the letters in users' titles that the usual font lacks."""

import contextlib
import functools

from matplotlib import font_manager
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from tacosim.errors import warn

USUAL = "DejaVu Sans"


@functools.cache
def _letters_of(file: str) -> frozenset[str]:
    with contextlib.suppress(OSError, RuntimeError, ValueError):  # a font of coloured pictures, for one
        font = FT2Font(file)
        font.set_size(10, 100)
        return frozenset(map(chr, font.get_charmap()))
    return frozenset()


def fit_fonts(figure: Figure) -> None:
    """Give the figure's texts the installed fonts that they need, and warn once of letters that none has."""
    texts = figure.findobj(Text)
    letters = {letter for text in texts for letter in text.get_text() if letter.isprintable()}
    missing, families = letters - _letters_of(font_manager.findfont(USUAL)), [USUAL]
    if not missing:
        return
    plain = (each for each in font_manager.fontManager.ttflist if each.weight == 400 and each.style == "normal")
    # The Last Resort font has a box for every letter.
    for family, file in sorted({(each.name, each.fname) for each in plain if "Last Resort" not in each.name}):
        if missing and missing & _letters_of(file):
            families.append(family)
            missing -= _letters_of(file)
    for text in texts:
        text.set_fontfamily(families)
    if missing:
        warn(
            f"No font that matplotlib knows has {' '.join(sorted(missing)[:8])}, so the plot shows boxes there. "
            "Install one, such as Noto Sans CJK or Symbola, and remove matplotlib's font cache."
        )
