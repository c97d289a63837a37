"""The three screens as one Flask app."""

from pathlib import Path
from typing import Any

import flask
import jinja2
from werkzeug.exceptions import HTTPException

from tacosim.errors import InputError, ScriptError, TacosimError, notify
from tacosim.render import html
from tacosim.web import advising, playing, replaying
from tacosim.web.guard import HEADERS, MOST_BYTES
from tacosim.web.lobby import Lobby

OWN, SHARED = Path(__file__).with_name("pages"), Path(html.__file__).with_name("pages")
FILES = {"cards.css": SHARED, "film.js": SHARED, "screens.css": OWN, "screens.js": OWN}
EXPLANATIONS = {
    404: "There is no such page or game here. It may have been deleted.",
    500: "Something went wrong. The server's terminal says what, and your game is saved.",
}


def _file(name: str) -> Any:
    return flask.send_from_directory(FILES[name], name) if name in FILES else flask.abort(404)


def _refusal(error: Exception) -> tuple[str, int]:
    if isinstance(error, HTTPException):
        status = error.code or 500
        message = EXPLANATIONS.get(status, str(error.description))
    elif isinstance(error, ScriptError):
        notify(f"Error: {error}")  # it names the seed, from which the hidden cards follow
        message, status = "A script failed in that game. The server's terminal says where.", 500
    else:
        message, status = str(error), 400 if isinstance(error, InputError) else 500
    return flask.render_template("refusal.html", message=message), status


def _with_headers(response: flask.Response) -> flask.Response:
    response.headers.update(HEADERS)
    return response


def app_for(lobby: Lobby) -> flask.Flask:
    app = flask.Flask(__name__, static_folder=None)
    app.config.update(LOBBY=lobby, MAX_CONTENT_LENGTH=MOST_BYTES)
    shared = html.templates()
    app.jinja_options = {"finalize": shared.finalize, "trim_blocks": True, "lstrip_blocks": True}
    app.jinja_loader = jinja2.FileSystemLoader([OWN, SHARED])
    app.jinja_env.globals.update(runs=shared.globals["runs"], enumerate=enumerate, zip=zip)
    for screen in (playing.PLAYING, advising.ADVISING, replaying.REPLAYING):
        app.register_blueprint(screen)
    app.add_url_rule("/files/<name>", "file", _file)
    for kind in (TacosimError, HTTPException):
        app.register_error_handler(kind, _refusal)
    app.after_request(_with_headers)
    return app
