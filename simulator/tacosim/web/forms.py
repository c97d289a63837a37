"""Reading what a page sent, and answering with one."""

from collections.abc import Sequence
from typing import Any, TypeVar

import flask

from tacosim.errors import InputError

Item = TypeVar("Item")


def number(name: str, usual: int | None = None) -> int:
    text = flask.request.values.get(name, "").strip()
    if not text and usual is not None:
        return usual
    if not (text.isdecimal() and len(text) < 19):
        raise InputError(f"The {name} must be a whole number. Go back, and try again.")
    return int(text)


def one_of(items: Sequence[Item], name: str) -> Item:
    """The browser picks by place in a list, and so can name nothing that is not in it."""
    place = number(name, 0)
    if place >= len(items):
        raise InputError(f"This server has no such {name}. Go back, and reload the page.")
    return items[place]


def go_to(screen: str, **values: Any) -> Any:
    return flask.redirect(flask.url_for(screen, **values), 303)
