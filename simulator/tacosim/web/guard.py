"""Who may talk to the server, and what a page may load."""

import secrets
from collections.abc import Callable, Collection, Iterable
from typing import Any
from urllib.parse import urlsplit

from werkzeug.exceptions import Forbidden
from werkzeug.wrappers import Request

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
