"""Findings as HTML: a fragment for a notebook, and a page to share. Jinja escapes all text."""

import base64
import functools
import itertools
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import jinja2

from tacosim.errors import InputError, TacosimError
from tacosim.render.findings import Findings
from tacosim.text import printable
from tacosim.version import VERSION

OWN_PAGE = b"<title>tacosim re"  # a report or a replay


@dataclass(frozen=True)
class Chapter:
    findings: Findings
    png: bytes
    rules: dict[str, str]  # as TOML, by the arms that play them
    seed: int
    command: str


@dataclass(frozen=True)
class Cover:
    """One printed page, for someone who will read no further."""

    title: str
    subject: str
    changes: Sequence[str]
    cards: Sequence[str]
    problems: Sequence[str]
    verdict: Sequence[str]
    png: bytes
    terms: dict[str, str]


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
    return environment


def fragment(findings: Findings) -> str:
    return templates().get_template("findings.html").render(findings=findings)


def page(chapters: Sequence[Chapter], cover: Cover | None, title: str = "") -> str:
    """`title` heads the findings."""
    template = templates().get_template("report.html")
    return template.render(chapters=chapters, cover=cover, title=title, version=VERSION)


def page_path(given: str | os.PathLike[str]) -> Path:
    """Check where a page is to go, before the work is done. Only a page of our own is ever overwritten."""
    path = Path(given).expanduser()
    if path.suffix.lower() not in (".html", ".htm"):
        raise InputError(f"A page's name ends in .html. Try {path}.html.")
    if os.path.exists(path) and (path.is_dir() or OWN_PAGE not in path.read_bytes()[:1000]):
        raise InputError(f"{path} exists and is not a tacosim report or replay. Name another file with --html.")
    return path


def write_page(path: Path, text: str) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
    except OSError as error:
        raise TacosimError(f"Cannot write the page to {path}: {error.strerror}.") from None
