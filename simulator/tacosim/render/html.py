"""Findings and replays as HTML. Jinja escapes all text."""

import base64
import functools
import html
import itertools
import math
import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import jinja2

from tacosim import __version__
from tacosim.engine.game import Face, Place
from tacosim.errors import InputError, TacosimError, naming_failure
from tacosim.files import write_whole
from tacosim.render.findings import Dots, Findings, plus_minus, shown
from tacosim.text import printable

# Findings as HTML: a fragment for a notebook, and a page to share. Jinja escapes all text.

OWN_PAGE = b"<title>tacosim re"  # a report or a replay


@dataclass(frozen=True)
class Chapter:
    """A study on a page. What the top of the page already gives is left out."""

    findings: Findings
    sentences: Sequence[str]
    png: bytes
    command: str


@dataclass(frozen=True)
class NewCard:
    title: str
    copies: int
    rule: str
    worth: Dots | None


@dataclass(frozen=True)
class Page:
    """For a reader who knows the game and nothing of tacosim. Only a comparison fills in more than the first four."""

    title: str
    chapters: Sequence[Chapter]
    rules: Mapping[str, str]  # as TOML, by their names
    terms: Mapping[str, str]
    subject: str = ""
    verdict: Sequence[str] = ()
    problems: Sequence[str] = ()
    measures: Sequence[tuple[Dots, str]] = ()  # each with its meaning
    changes: Sequence[str] = ()
    cards: Sequence[NewCard] = ()
    tips: Sequence[str] = ()


def _scale(panels: Sequence[Dots]) -> Callable[[float], str]:
    """Where a number lies on one axis that holds zero and all these intervals, in percent of its width."""
    ends = [end for panel in panels for series in panel.series.values() for each in series for end in each[:3]]
    least, most = min(0, *filter(math.isfinite, ends), 0), max(0, *filter(math.isfinite, ends), 1e-9)
    return lambda value: f"{3 + 94 * (min(max(value, least), most) - least) / (most - least):.2f}%"


@functools.cache
def templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("tacosim.render", "pages"),
        autoescape=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["base64"] = lambda content: base64.b64encode(content).decode()
    environment.globals["runs"] = lambda cards: [(card, len(list(run))) for card, run in itertools.groupby(cards)]
    environment.globals |= {"scale_of": _scale, "shown": shown, "plus_minus": plus_minus}
    return environment


def fragment(findings: Findings, verbose: bool) -> str:
    return templates().get_template("findings.html").render(findings=findings, verbose=verbose)


def as_html(page: Page) -> str:
    return templates().get_template("report.html").render(page=page, version=__version__)


def page_path(given: str | os.PathLike[str]) -> Path:
    """Check where a page is to go, before the work is done. Only a page of our own is ever overwritten."""
    path = Path(given).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A page's name ends in .html. Try {path}.html.")
    if os.path.exists(path) and (path.is_dir() or OWN_PAGE not in path.read_bytes()[:1000]):
        raise InputError(f"{path} exists and is not a tacosim report or replay. Name another file with --html.")
    return path


def write_page(path: Path, text: str) -> None:
    with naming_failure(f"write the page to {path}", kind=TacosimError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, lambda file: file.write(text.encode()))


# A game as scenes to step through, in a page of its own or in a notebook.


class Scene(NamedTuple):
    places: Sequence[Place]  # each seat, and then the middle
    news: Sequence[str]
    turn: int


class Film:
    """Most places stay the same from scene to scene, so `steps` refer to each of the `looks` by its number."""

    def __init__(self, title: str, faces: Mapping[int, Face], scenes: Sequence[Scene]) -> None:
        self.title, self.faces = title, faces
        self.steps: list[dict[str, Any]] = []
        looks: dict[str, tuple[int, tuple[Place, str]]] = {}
        for scene in scenes:
            *seats, middle = scene.places
            shown = [*((seat, "seat") for seat in seats), (middle, "middle")]
            numbers = [looks.setdefault(repr(look), (len(looks), look))[0] for look in shown]
            self.steps.append(
                {"looks": numbers, "turn": scene.turn, "news": [printable(line.strip()) for line in scene.news]}
            )
        self.looks = [look for _, look in looks.values()]

    def page(self) -> str:
        return templates().get_template("film-page.html").render(film=self)

    def frame(self) -> str:
        """The page in a frame, where its styles and a notebook's cannot disturb each other."""
        style, title, page = "width: 100%; height: 40rem; border: 0", html.escape(self.title), html.escape(self.page())
        return f'<iframe title="{title}" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'
