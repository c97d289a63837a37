"""`serve`: the app, who may reach it, and where it listens."""

import contextlib
import ipaddress
import logging
import os
import secrets
import socket
import threading
import webbrowser
from collections.abc import Callable, Collection, Iterable, Sequence
from pathlib import Path
from typing import Any, Unpack
from urllib.parse import urlsplit

import flask
import ifaddr
import jinja2
import platformdirs
import segno
import waitress
from waitress import wasyncore
from werkzeug.exceptions import Forbidden, HTTPException
from werkzeug.wrappers import Request

from tacosim.errors import InputError, ScriptError, TacosimError, notify
from tacosim.games import GameName
from tacosim.houserules.resolve import as_list
from tacosim.live.replay import find_games
from tacosim.options import StrategySpecs, TableOptions
from tacosim.render import html
from tacosim.render.findings import plus_minus
from tacosim.runs.plan import whole
from tacosim.studies.stored import load
from tacosim.waiting import POLL_SECONDS
from tacosim.web import realtable, screens
from tacosim.web.lobby import SETTING_UP, Lobby, RulesPreset, Saves, presets_of

# Who may talk to the server, and what a page may load.

MOST_BYTES = 16_384  # of a request's body, and of its address with its headers
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


class Guard:
    """It stands before the app, which it mounts under the token."""

    def __init__(self, app: Callable[..., Iterable[bytes]], token: str, hosts: Collection[str]) -> None:
        self._app, self._token, self._hosts = app, token, hosts

    def _complaint(self, request: Request, token: str) -> str:
        host = request.headers.get("Host", "")
        try:
            is_ours = urlsplit(f"//{host}").hostname in self._hosts and "@" not in host
        except ValueError:
            is_ours = False
        if not is_ours:  # another site could otherwise point a name of its own at this machine
            return "This server answers only to the address that it printed."
        if request.headers.get("Origin", f"http://{host}") != f"http://{host}":
            return "This server takes requests only from its own pages."
        if not secrets.compare_digest(token.encode(), self._token.encode()):
            return "Open the whole address that `tacosim serve` printed, with the token at its end."
        return ""

    def __call__(self, environ: dict[str, Any], start_response: Any) -> Iterable[bytes]:
        token, slash, rest = environ["PATH_INFO"].removeprefix("/").partition("/")
        if complaint := self._complaint(Request(environ), token):
            return Forbidden(complaint)(environ, start_response)
        return self._app(environ | {"SCRIPT_NAME": f"/{token}", "PATH_INFO": slash + rest}, start_response)


# The three screens as one Flask app.

OWN, SHARED = Path(__file__).with_name("pages"), Path(html.__file__).with_name("pages")
FILES = {"cards.css": SHARED, "film.js": SHARED, "screens.css": OWN, "screens.js": OWN, "sheet.js": OWN}
TYPES = {".css": "text/css", ".js": "text/javascript"}  # the system's own table can be wrong
EXPLANATIONS = {
    404: "There is no such page or game here. It may have been deleted.",
    500: "Something went wrong. The server's terminal says what, and your game is saved.",
}


def _file(name: str) -> Any:
    return (
        flask.send_from_directory(FILES[name], name, mimetype=TYPES[Path(name).suffix])
        if name in FILES
        else flask.abort(404)
    )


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
    app.jinja_env.globals.update(runs=shared.globals["runs"], enumerate=enumerate, zip=zip, plus_minus=plus_minus)
    for screen in (screens.PLAYING, realtable.ADVISING, screens.REPLAYING):
        app.register_blueprint(screen)
    app.add_url_rule("/files/<name>", "file", _file)
    for kind in (TacosimError, HTTPException):
        app.register_error_handler(kind, _refusal)
    app.after_request(_with_headers)
    return app


# `serve`: listening, and telling people where.

LOOPBACK, USUAL_PORT, THREADS = "127.0.0.1", 8765, 8
Folder = str | os.PathLike[str]


def _listener(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:  # the second is for a name that cannot be encoded
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host.") from None


def outward_address(version: int) -> str:
    """This machine's address on its default route, if it has one. Choosing a route sends nothing."""
    family, anywhere = (socket.AF_INET, "192.0.2.1") if version == 4 else (socket.AF_INET6, "2001:db8::1")
    with contextlib.suppress(OSError), socket.socket(family, socket.SOCK_DGRAM) as probe:
        probe.connect((anywhere, 9))
        return probe.getsockname()[0]
    return ""


def own_names(host: str, bound: str) -> list[str]:
    """What a browser may call this server. The first is the one to print."""
    address = ipaddress.ip_address(bound)
    if not address.is_unspecified:
        return [host.lower(), bound, *(["localhost"] if address.is_loopback else [])]
    found = (str(each.ip if each.is_IPv4 else each.ip[0]) for adapter in ifaddr.get_adapters() for each in adapter.ips)
    own = [each for each in map(ipaddress.ip_address, found) if each.version == address.version]
    outward = outward_address(address.version)
    own.sort(key=lambda each: (str(each) != outward, each.is_loopback, each.is_link_local))
    return [*map(str, own), "localhost"]


def _announce(address: str, is_local: bool, browser: bool) -> None:
    print(address, flush=True)
    if not is_local:
        segno.make(address).terminal(compact=True)
        print("Scan this with a phone on the same network. Anyone who has the address can use the table.", flush=True)
    notify("Open that address in a browser. Ctrl-C stops the server, and loses no game.")
    if browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()


def _warm_up(preset: RulesPreset) -> None:
    """Compile the likeliest table while the person is still choosing."""
    setup = preset.setup(preset.players, next(iter(preset.levels)))
    with SETTING_UP:
        setup.coach_at(setup.deal(0))


def serve(
    game: GameName | None = None,
    opponents: StrategySpecs = None,
    *more: StrategySpecs,
    host: str = LOOPBACK,
    port: int = USUAL_PORT,
    browser: bool = True,
    saves: Folder | None = None,
    results: Folder | Sequence[Folder] = (),
    trust: bool = False,
    **options: Unpack[TableOptions],
) -> None:
    """Serve the table until Ctrl-C. `saves` is the folder for its games, and `results` are stored ones to replay."""
    presets = presets_of(game, [opponents, *more], options)  # type: ignore[list-item]
    stored = {str(folder): find_games(load(folder), (), {"trust": trust}) for folder in as_list(results)}
    with _listener(host, whole("port", port, 0, 65535)) as listener:
        kept = Saves(Path(saves or platformdirs.user_data_path("tacosim") / "games").expanduser())
        bound, port = listener.getsockname()[:2]
        names = own_names(host, bound)
        app = Guard(app_for(Lobby(presets, kept, stored, options.get("seed"))), kept.token, names)
        sizes = {"max_request_body_size": MOST_BYTES, "max_request_header_size": MOST_BYTES}
        channels: dict[int, object] = {}
        server = waitress.create_server(app, channels, sockets=[listener], threads=THREADS, ident="tacosim", **sizes)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        serving = threading.Thread(target=server.run, daemon=True)
        serving.start()
        try:
            name = f"[{names[0]}]" if ":" in names[0] else names[0]
            _announce(f"http://{name}:{port}/{kept.token}/", ipaddress.ip_address(bound).is_loopback, browser)
            _warm_up(presets[0])
            while serving.is_alive():
                serving.join(POLL_SECONDS)
        finally:
            server.trigger.pull_trigger(lambda: wasyncore.close_all(channels))
            serving.join(1)
