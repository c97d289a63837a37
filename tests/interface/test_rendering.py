"""Plots, pages and tables, also with names that could be taken for markup."""

import html
import itertools
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import tacosim

HOSTILE = "=[bold]$\\frac{$ <img src=x onerror=alert(1)>.py"
FIRST = "def choose(view, moves):\n    return moves[0]\n"
LONG = [f"greedy:spite=0.12345678{n},patience={n + 10}" for n in range(8)]
CROWDED = {
    "run": lambda size: tacosim.run("burrito", LONG, **size),
    "tournament": lambda size: tacosim.tournament("burrito", LONG, players=8, **size),
    "compare": lambda size: tacosim.compare(
        "burrito",
        [f"secret+craftiest-crow:deck.hot_sauce_boss={n}" for n in range(12)],
        players=8,
        strategy="random",
        **size,
    ),
    "value": lambda size: tacosim.value("burrito", LONG[0], detail="all", **size),
    "cards": lambda size: tacosim.value("tacocat", "greedy", **size),
    "lines": lambda size: tacosim.sweep("burrito", "variant=classic,secret,no-show,targeted-inspector", **size),
    "map": lambda size: tacosim.sweep("burrito", "deck.hot_sauce_boss=0..11", "players=2..8", **size),
    "replay": lambda size: tacosim.replay("burrito", LONG, seed=1),
}


def drawn_texts(figure):
    """The box of each text that a drawing of the figure really shows."""
    canvas, drawn = FigureCanvasAgg(figure), {}
    canvas.draw()
    for text in figure.findobj(Text):
        text.draw = lambda renderer, text=text: drawn.update({text: text.get_window_extent(renderer)})
    figure.set_layout_engine("none")
    canvas.draw()
    return [(text, box) for text, box in drawn.items() if text.get_visible() and text.get_text().strip()]


@pytest.mark.parametrize("name", CROWDED)
@pytest.mark.slow
def test_no_text_of_a_crowded_plot_overlaps_or_is_cut_off(name):
    figure = CROWDED[name]({"games": 100, "seed": 1}).plot()
    texts = drawn_texts(figure)
    assert (
        len(texts) > 8
        and figure.get_suptitle()
        and all(axes.get_title("left") or axes.get_ylabel() for axes in figure.axes)
    )
    for text, box in texts:
        assert all(figure.bbox.padded(1).contains(*corner) for corner in box.corners()), text
    level = [(text, box.padded(-1)) for text, box in texts if text.get_rotation() % 90 == 0]
    assert [(a, b) for (a, one), (b, other) in itertools.combinations(level, 2) if one.overlaps(other)] == []


@pytest.fixture
def hostile(write):
    return tacosim.run("burrito", write(HOSTILE, FIRST), "random", games=50, seed=1, out="kept")


@pytest.mark.slow
def test_names_stay_text(cli, hostile):
    assert HOSTILE in cli("load", "kept", "--plot", "plot.pdf")[1] and Path("plot.pdf").exists()
    assert f"\n'{HOSTILE}," in cli("load", "kept", "--format", "csv")[1]
    for page in (hostile._repr_html_(), tacosim.report("kept").read_text(), tacosim.replay(hostile)._repr_html_()):
        assert "<img src=x" not in page and html.escape(HOSTILE) in page


def test_control_characters_never_reach_the_terminal(cli, write):
    _, output, messages = cli("run", "burrito", write("\x1b[2Jbot.py", FIRST + "# new"), "random", "--games", 9)
    assert "bot.py" in output and "\x1b" not in output + messages


@pytest.mark.slow
def test_a_report_on_a_game_has_findings_first_and_never_replaces_another_file(write):
    page = tacosim.report("tacocat", rules="no-jumbo", games=100, seed=3, out="kept").read_text()
    marks = ["The verdict", "Problems", "How the game changes", "<details", "<table", "--seed 3", "jumbo_attacks = f"]
    assert sorted(marks, key=page.index) == marks
    assert not re.search(r'(src|href)="(?!data:|#)', page)
    assert tacosim.load("kept/tacocat/balance").games_played == 100
    with pytest.raises(tacosim.InputError, match="not a tacosim report"):
        tacosim.report("kept/tacocat/cards", html=write("mine.html", "dear"))


PHONE = """<iframe src="report.html" width="360" onload="
const page = this.contentDocument, images = [...page.images];
document.body.textContent = `overflow=${page.documentElement.scrollWidth - page.documentElement.clientWidth}
images=${images.length} broken=${images.filter(image => !image.naturalWidth).length}`"></iframe>"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="there is no chromium on the PATH")
@pytest.mark.slow
def test_the_report_fits_a_phone_in_a_browser(hostile, write):
    tacosim.report(hostile, tacosim.compare("burrito", "classic", "secret", games=50))
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    flags += " --disable-component-update --allow-file-access-from-files --user-data-dir=profile --dump-dom"
    flags += " --no-sandbox" * (hasattr(os, "geteuid") and os.geteuid() == 0)
    command = ["chromium", *flags.split(), Path(write("phone.html", PHONE)).absolute().as_uri()]
    shown = subprocess.run(command, capture_output=True, text=True, timeout=120).stdout
    assert "overflow=0\nimages=2 broken=0" in shown


@pytest.mark.slow
def test_sixteen_long_names_give_way_to_ranks_in_the_matrix():
    entrants = [f"greedy:spite=0.{n}123456,patience={n}" for n in range(16)]
    result = tacosim.tournament("burrito", entrants, games=10, seed=1)
    assert re.search(r"\n +" + " +".join(f"#{rank}" for rank in range(1, 17)) + "\n", repr(result.verbose))
    assert [label.get_text() for label in result.plot().axes[1].get_xticklabels()][-1] == "#16"
