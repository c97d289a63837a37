"""Charts as matplotlib figures, in one colour-blind-safe style."""

import contextlib
import functools
import io
import itertools
import math
import textwrap
import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import matplotlib
import msgspec
import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text
from matplotlib.ticker import FuncFormatter, MaxNLocator

from tacosim.errors import TacosimError, naming_failure, warn
from tacosim.files import write_whole
from tacosim.render.findings import Chart, Dots, Heat, Lines, Panel, shown
from tacosim.stats.estimates import Estimate
from tacosim.text import broken_at_joints, printable, shortened

# Fonts for the letters in users' titles that the usual font lacks.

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


# Okabe and Ito's palette. Each series also has a marker of its own.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
MARKERS = "osD^vP*X"
STYLE: Any = {
    "font.size": 10,
    "text.parse_math": False,
    "text.usetex": False,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10.5,
    "axes.titlelocation": "left",
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
    "legend.fontsize": 9,
}
VALUE_TEXT: Any = {"va": "center", "fontsize": 9, "bbox": {"facecolor": "white", "edgecolor": "none", "pad": 1}}
DPI = 130
LABEL_LETTERS = 28
LARGEST_ANNOTATED_GRID = 12
MOST_TICKS = 25


class Plot(Figure):
    """A figure that shows itself in a notebook, with no need for pyplot."""

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with matplotlib.rc_context(STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # `fit_fonts` has warned once
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        return as_png(self)


def _wrapped(text: str, width: int, lines: int) -> str:
    return "\n".join(textwrap.fill(line, width) for line in shortened(text, width * lines).split("\n"))


def _label(text: object, width: int = LABEL_LETTERS) -> str:
    name = shortened(str(text), (6 if " " in str(text) else 3) * width)
    return textwrap.fill(name, width) if " " in name else "\n".join(broken_at_joints(name, width))


def _arrays(series: Sequence[Estimate], percent: bool) -> tuple[np.ndarray, np.ndarray]:
    value, low, high = np.array([each[:3] for each in series], float).reshape(-1, 3).T * (100 if percent else 1)
    return value, np.nan_to_num(np.maximum([value - low, high - value], 0), posinf=0)


def _number_axis(axis: Any, label: str, percent: bool, ticks: int) -> None:
    unit = "%" if percent and "percentage points" not in label else ""
    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{round(value, 9):z,g}{unit}"))
    axis.set_label_text(printable(label))
    axis.grid(True)


def _legend(axes: Axes, handles: list[Any], names: Sequence[str]) -> None:
    if any(names):
        columns = max(1, min(3, 60 // (max(map(len, names)) + 4)))
        below = matplotlib.transforms.ScaledTranslation(0, -0.5, axes.figure.dpi_scale_trans)
        place: Any = {"loc": "upper center", "bbox_to_anchor": (0.5, 0), "bbox_transform": axes.transAxes + below}
        axes.legend(handles, [_label(name, 44) for name in names], ncols=columns, **place)


def _style(number: int) -> dict[str, Any]:
    colour, marker = COLOURS[number % len(COLOURS)], MARKERS[number % len(MARKERS)]
    return {"color": colour, "marker": marker, "markersize": 5, "capsize": 3, "elinewidth": 1.2}


def _draw_dots(axes: Axes, panel: Dots, is_small: bool) -> None:
    rows, handles = np.arange(len(panel.labels)), []
    for number, series in enumerate(panel.series.values()):
        values, errors = _arrays(series, panel.percent)
        offset = (number - (len(panel.series) - 1) / 2) * 0.7 / len(panel.series)
        handles.append(axes.errorbar(values, rows + offset, xerr=errors, linestyle="", **_style(number)))
        if len(panel.series) == 1:
            for row, each, end in zip(rows, series, values + errors[1]):
                text = shown(each, panel.percent, "percentage points" in panel.axis)
                axes.annotate(text, (end, row), (7, 0), textcoords="offset points", **VALUE_TEXT)
    if len(panel.series) > 1:
        for row in rows[1::2]:
            axes.axhspan(row - 0.5, row + 0.5, color="#f3f3f3", zorder=0)
    if panel.reference is not None:
        axes.axvline(panel.reference * (100 if panel.percent else 1), color="#555555", linestyle="--", linewidth=0.9)
    axes.margins(x=0.35 if len(panel.series) == 1 and is_small else 0.2)
    axes.set_yticks(rows, [_label(label) for label in panel.labels])
    axes.set_ylim(len(rows) - 0.4, -0.6)
    _number_axis(axes.xaxis, panel.axis, panel.percent, 4 if is_small else 7)
    _legend(axes, handles, list(panel.series))


def _name_ticks(axis: Any, names: Sequence[object], turn: bool) -> None:
    places = range(0, len(names), math.ceil(len(names) / MOST_TICKS))
    labels = [_label(names[place]) for place in places]
    crowded = turn and max(map(len, labels)) * len(labels) > 50
    axis.set_ticks(places, labels, **({"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if crowded else {}))


def _draw_lines(axes: Axes, panel: Lines, first_style: int) -> None:
    is_numeric = all(isinstance(x, int | float) and not isinstance(x, bool) for x in panel.x)
    xs = np.array(panel.x if is_numeric else range(len(panel.x)))
    order, handles = np.argsort(xs), []
    if panel.y_range:
        axes.set_ylim(*(end * (100 if panel.percent else 1) for end in panel.y_range))
    for number, series in enumerate(panel.series.values(), first_style):
        values, errors = _arrays(series, panel.percent)
        handles.append(axes.errorbar(xs[order], values[order], errors[:, order], linewidth=1.4, **_style(number)))
    if panel.reference is not None:
        axes.axhline(panel.reference * (100 if panel.percent else 1), color="#555555", linestyle="--", linewidth=0.9)
    if not is_numeric:
        _name_ticks(axes.xaxis, panel.x, turn=True)
    elif xs.dtype.kind == "i":
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
        axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set_xlabel(_label(panel.x_axis, 60))
    _number_axis(axes.yaxis, panel.y_axis, panel.percent, 6)
    _legend(axes, handles, list(panel.series))


def _draw_heat(axes: Axes, panel: Heat) -> None:
    scale = 100 if panel.percent else 1
    values = np.array([[cell.value for cell in row] for row in panel.cells]) * scale
    colours: dict[str, Any] = {"cmap": "cividis"}
    if panel.centre is not None:
        span = np.nanmax(np.abs(values - panel.centre * scale), initial=1.0)
        colours = {"cmap": "PuOr", "vmin": panel.centre * scale - span, "vmax": panel.centre * scale + span}
    image = axes.imshow(values, aspect="auto", **colours)
    axes.figure.colorbar(image, ax=axes, label=f"{panel.scale} (%)" if panel.percent else panel.scale)
    if max(values.shape) <= LARGEST_ANNOTATED_GRID:
        for (row, column), value in np.ndenumerate(values):
            cell = panel.cells[row][column]
            if not math.isnan(value):
                plus_minus = f"\n±{cell.half_width * scale:.2g}" if math.isfinite(cell.half_width) else ""
                is_light = np.dot(image.to_rgba(value)[:3], (0.3, 0.6, 0.1)) > 0.5
                ink = {"color": "black" if is_light else "white", "fontsize": 9 if len(panel.x) < 8 else 7}
                axes.text(column, row, f"{value:.3g}{plus_minus}", ink, ha="center", va="center")
    _name_ticks(axes.xaxis, panel.x, turn=True)
    _name_ticks(axes.yaxis, panel.y, turn=False)
    axes.set_xlabel(_label(panel.x_axis, 60))
    axes.set_ylabel(_label(panel.y_axis, 40))


def _height(panel: Panel) -> float:
    """A panel's height in inches, with its own title, axis and legend."""
    if isinstance(panel, Lines):
        return 3.6 + 0.17 * sum(_label(name, 44).count("\n") + 1 for name in panel.series)
    if isinstance(panel, Heat):
        return 2.2 + 0.45 * min(len(panel.y), 14)
    lines = max(_label(label).count("\n") + 1 for label in panel.labels)
    row = max(0.12 + 0.16 * lines, 0.14 * len(panel.series))
    return 1.05 + row * len(panel.labels) + (0.22 * len(panel.series) if any(panel.series) else 0)


def _in_its_unit(panel: Panel) -> Panel:
    """With stakes, a panel of payoffs is in points, and not in percent."""
    rows = panel.cells if isinstance(panel, Heat) else panel.series.values()
    return (
        msgspec.structs.replace(panel, percent=False) if any(each.in_points for row in rows for each in row) else panel
    )


def draw(chart: Chart, footer: str = "", caution: str = "") -> Figure:
    # Panels that share their labels fill whole rows, and any others go below them.
    groups = [
        list(group)
        for _, group in itertools.groupby(chart.panels, lambda each: chart.shares_labels and isinstance(each, Dots))
    ]
    rows = [group[first : first + chart.columns] for group in groups for first in range(0, len(group), chart.columns)]
    heights = [max(map(_height, row)) for row in rows]
    width = 8.5 if chart.columns == 1 else 11 if chart.shares_labels else 13.5
    title = _wrapped(" ".join(chart.title.split()), int(width * 9), 3)
    footer = "\n".join(filter(None, [_wrapped(caution, int(width * 14), 4), shortened(footer, int(width * 16))]))
    size = (width, sum(heights) + 0.55 + 0.16 * footer.count("\n") + 0.22 * title.count("\n"))
    with matplotlib.rc_context(STYLE):
        figure = Plot(figsize=size, dpi=DPI, layout="constrained")
        figure.suptitle(title, x=0.01, ha="left", fontsize=12, fontweight="bold")
        figure.supxlabel(footer, x=0.01, ha="left", fontsize=8.5, color="#a32000" if caution else "#444444")
        figure.get_layout_engine().set(w_pad=0.08, h_pad=0.07)  # type: ignore[union-attr, call-arg]
        bands = figure.subfigures(len(rows), squeeze=False, height_ratios=heights)
        for (band,), row in zip(bands, rows):
            is_shared = chart.shares_labels and isinstance(row[0], Dots)
            grid = band.add_gridspec(1, chart.columns if is_shared else len(row))
            for number, panel in enumerate(map(_in_its_unit, row)):
                axes = band.add_subplot(grid[number])
                axes.set_title(_label(panel.title, 36 if is_shared else 52))
                if isinstance(panel, Dots):
                    _draw_dots(axes, panel, is_shared)
                elif isinstance(panel, Lines):
                    _draw_lines(
                        axes, panel, 2 if chart.shares_labels else 0
                    )  # the first two colours are then the levels'
                else:
                    _draw_heat(axes, panel)
                if is_shared and number:
                    axes.tick_params(labelleft=False)
                if is_shared and panel is not groups[0][-1] and (legend := axes.get_legend()):
                    legend.remove()
    fit_fonts(figure)
    return figure


def save(figure: Figure, path: Path) -> None:
    with naming_failure(f"write the plot to {path}", kind=TacosimError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, lambda file: figure.savefig(file, format=path.suffix[1:].lower()))


def as_png(figure: Figure) -> bytes:
    image = io.BytesIO()
    figure.savefig(image, format="png")
    return image.getvalue()
