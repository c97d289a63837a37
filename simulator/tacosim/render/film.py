"""A game as scenes to step through, in a page of its own or in a notebook."""

import html
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tacosim.engine.narrator import Face, Place
from tacosim.render.html import templates
from tacosim.text import printable


class Scene(NamedTuple):
    places: Sequence[Place]  # each seat, and then the middle
    news: Sequence[str]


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
            self.steps.append({"looks": numbers, "news": [printable(line.strip()) for line in scene.news]})
        self.looks = [look for _, look in looks.values()]

    def page(self) -> str:
        return templates().get_template("film-page.html").render(film=self)

    def frame(self) -> str:
        """The page in a frame, where its styles and a notebook's cannot disturb each other."""
        style, title, page = "width: 100%; height: 40rem; border: 0", html.escape(self.title), html.escape(self.page())
        return f'<iframe title="{title}" sandbox="allow-scripts" style="{style}" srcdoc="{page}"></iframe>'
