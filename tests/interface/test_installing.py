"""Extras that are missing, and fonts."""

import shlex
import sys
import tomllib
import warnings

from matplotlib.text import Text

import tacosim
from support import ROOT


def test_a_missing_extra_gets_a_command_that_installs_it(cli, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    status, _, message = cli("run", "tacocat", "--games", 10, "--scheduler", "tcp://127.0.0.1:1")
    assert status == 2 and shlex.split(message.partition("run: ")[2]) == [
        sys.executable,
        "-m",
        "pip",
        "install",
        ".[dask]",
    ]
    assert "dask" in tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]


def texts_of(title, write):
    write("ours.toml", f'[cards.new]\ncopies = 2\npoints = 4\ntitle = "{title}"\n')
    result = tacosim.value("burrito", "random", rules="ours.toml", card="new", games=8, seed=1)
    with warnings.catch_warnings(record=True, action="always") as caught:
        (figure := result.plot()).savefig("plot.png")
    return [each for each in figure.findobj(Text) if title in each.get_text()], [str(each.message) for each in caught]


def test_a_title_is_shown_as_typed_in_a_font_that_has_it_or_gets_one_warning(write):
    # matplotlib's own STIX fonts have this letter, and its usual font does not.
    texts, warned = texts_of("Taco ⦿ ²", write)
    assert texts and not warned and all(len(each.get_fontfamily()) > 1 for each in texts)
    texts, warned = texts_of("㎡ \U0002b734", write)
    assert texts and len(warned) == 1 and "No font" in warned[0]
