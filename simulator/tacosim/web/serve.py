"""`serve`: listening, and telling people where."""

import ipaddress
import logging
import os
import socket
import threading
import webbrowser
from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import ifaddr
import platformdirs
import segno
import waitress
from waitress import wasyncore

from tacosim.daemons import POLL_SECONDS
from tacosim.errors import InputError, notify
from tacosim.houserules.resolve import as_list
from tacosim.live.sources import find_games
from tacosim.runs.plans.pace import whole
from tacosim.runs.plans.strategy import StrategySpecs
from tacosim.runs.request import TableOptions
from tacosim.games import GameName
from tacosim.studies.load import load
from tacosim.web.app import app_for
from tacosim.web.guard import MOST_BYTES, Guard
from tacosim.web.lobby import Lobby
from tacosim.web.offerings import SETTING_UP, Offering, offerings_of
from tacosim.web.saves import Saves

LOOPBACK, USUAL_PORT, THREADS = "127.0.0.1", 8765, 8
Folder = str | os.PathLike[str]


def _listener(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, TypeError) as error:  # the second is for a name that cannot be encoded
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        raise InputError(f"Cannot listen on {host}, port {port}: {cause}. Choose another --port or --host.") from None


def own_names(host: str, bound: str) -> list[str]:
    """What a browser may call this server. The first is the one to print."""
    address = ipaddress.ip_address(bound)
    if not address.is_unspecified:
        return [host.lower(), bound, *(["localhost"] if address.is_loopback else [])]
    found = (str(each.ip if each.is_IPv4 else each.ip[0]) for adapter in ifaddr.get_adapters() for each in adapter.ips)
    own = [each for each in map(ipaddress.ip_address, found) if each.version == address.version]
    return [*map(str, sorted(own, key=lambda each: (each.is_loopback, each.is_link_local))), "localhost"]


def _announce(address: str, is_local: bool, browser: bool) -> None:
    print(address, flush=True)
    if not is_local:
        segno.make(address).terminal(compact=True)
        print("Scan this with a phone on the same network. Anyone who has the address can use the table.", flush=True)
    notify("Open that address in a browser. Ctrl-C stops the server, and loses no game.")
    if browser:
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()


def _warm_up(offering: Offering) -> None:
    """Compile the likeliest table while the person is still choosing."""
    venue = offering.venue(offering.players, next(iter(offering.levels)))
    with SETTING_UP:
        venue.coach_at(venue.deal(0))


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
    offerings = offerings_of(game, [opponents, *more], options)  # type: ignore[list-item]
    stored = {str(folder): find_games(load(folder), (), {"trust": trust}) for folder in as_list(results)}
    with _listener(host, whole("port", port, 0, 65535)) as listener:
        kept = Saves(Path(saves or platformdirs.user_data_path("tacosim") / "games").expanduser())
        bound, port = listener.getsockname()[:2]
        names = own_names(host, bound)
        app = Guard(app_for(Lobby(offerings, kept, stored, options.get("seed"))), kept.token, names)
        sizes = {"max_request_body_size": MOST_BYTES, "max_request_header_size": MOST_BYTES}
        channels: dict[int, object] = {}
        server = waitress.create_server(app, channels, sockets=[listener], threads=THREADS, ident="tacosim", **sizes)
        logging.getLogger("waitress.queue").setLevel(logging.ERROR)
        serving = threading.Thread(target=server.run, daemon=True)
        serving.start()
        try:
            name = f"[{names[0]}]" if ":" in names[0] else names[0]
            _announce(f"http://{name}:{port}/{kept.token}/", ipaddress.ip_address(bound).is_loopback, browser)
            _warm_up(offerings[0])
            while serving.is_alive():
                serving.join(POLL_SECONDS)
        finally:
            server.trigger.pull_trigger(lambda: wasyncore.close_all(channels))
            serving.join(1)
