"""The screen for stepping through a finished game."""

from dataclasses import replace
from typing import Any

import flask

from tacosim.errors import InputError
from tacosim.live.replay import retell
from tacosim.live.telling import Storyteller
from tacosim.runs.plans.pace import whole
from tacosim.runs.seats.asking import Asker
from tacosim.web.forms import number, one_of
from tacosim.web.lobby import lobby
from tacosim.web.offerings import SETTING_UP

REPLAYING = flask.Blueprint("replay", __name__)


def _viewer() -> int | None:
    return number("seat") if flask.request.args.get("seat") else None


def _page(teller: Storyteller, title: str, **kept: Any) -> str:
    return flask.render_template("replay.html", film=teller.film(title), teller=teller, kept=kept)


@REPLAYING.get("/replay")
def choices() -> str:
    games = [(key, offering, saved) for key, offering, saved in lobby().games() if saved.is_over]
    return flask.render_template("replays.html", games=games, stored=lobby().stored)


@REPLAYING.get("/replay/<key>")
def played(key: str) -> str:
    with lobby().sitting(key) as sitting:
        match, viewer = sitting.match, _viewer()
        if not match.is_over:
            raise InputError("That game is not over, and a replay would show its secrets. Finish it first.")
        viewer = None if viewer is None else whole("seat", viewer, 0, len(match.names) - 1)
        return _page(Storyteller(match.session, viewer, match.names), sitting.offering.title)


@REPLAYING.get("/stored")
def stored() -> str:
    games = one_of(list(lobby().stored.values()), "result")
    with SETTING_UP, Asker.lock:
        told = retell(replace(games, arm=one_of(games.plan.arms, "arm")), number("game_id", 0), _viewer())
    kept = {name: number(name, 0) for name in ("result", "arm", "game_id")}
    return _page(told._teller, told.text.splitlines()[0], **kept)
