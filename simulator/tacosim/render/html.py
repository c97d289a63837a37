"""Findings as HTML: a fragment for a notebook, and a page to share. Jinja escapes all text."""

import base64
import functools
from collections.abc import Sequence
from dataclasses import dataclass

import jinja2

from tacosim.render.findings import Findings
from tacosim.text import printable
from tacosim.version import VERSION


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
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("tacosim.render", "."),
        autoescape=True,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["base64"] = lambda content: base64.b64encode(content).decode()
    return templates


def fragment(findings: Findings) -> str:
    return _templates().get_template("findings.html.jinja").render(findings=findings)


def page(chapters: Sequence[Chapter], cover: Cover | None, title: str = "") -> str:
    """`title` heads the findings."""
    template = _templates().get_template("report.html.jinja")
    return template.render(chapters=chapters, cover=cover, title=title, version=VERSION)
