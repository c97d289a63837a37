"""Who may talk to the server, and what they may name."""

import mimetypes
import re
import socket
import urllib.error
import urllib.request
from pathlib import Path

import ifaddr
import pytest

from support import shell
from tacosim.web import lobby as saves
from tacosim.web.serve import _announce, own_names


def test_every_address_needs_the_token(visitor):
    person = visitor()
    game, token = person.deal(), person.saves.token
    for path in ("", game, "table", "replay", "files/cards.css"):
        assert person.get(path).status_code == 200
        for wrong in ("", f"/{token[:-1]}", f"/{token}x", "/é"):
            answer = person.client.get(f"{wrong}/{path}")
            assert answer.status_code == 403 and token not in answer.text
    assert (Path("games") / "token").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    "headers",
    [{"Host": host} for host in ("other.test", "localhost.other.test", "x@localhost", "[")]
    + [{"Origin": origin} for origin in ("http://other.test", "null", "http://localhost:1")],
)
def test_another_host_or_origin_changes_nothing(visitor, headers):
    person = visitor()
    assert person.post("play", headers).status_code == 403 and not person.saves.latest_first()
    assert person.post("play", {"Origin": "http://localhost"}).status_code == 200


def test_the_browser_can_name_no_file_or_script(visitor, write):
    person, script = visitor(), write("bot.py", "open('ran', 'w')\ndef rate(view, move): return 0")
    for fields in ({"opponents": script}, {"opponents": "master:training=2"}, {"game": script}, {"game": 99}):
        assert person.post("play", **fields).status_code == 400
    for path in ("files/../serve.py", "files/play.html", "play/token", "play/..%2Ftoken", "replay/0123456789abcdef"):
        assert person.get(path).status_code == 404
    assert person.get(f"stored?result={script}").status_code == 400 and not Path("ran").exists()


def test_requests_have_limits(visitor, monkeypatch):
    person = visitor()
    game = person.deal()
    assert person.post("play", name="x" * 20_000).status_code == 413
    for fields in ({"name": "x" * 21}, {"players": 9}, {"players": "9" * 5000}, {"players": "two"}):
        assert person.post("play", **fields).status_code == 400
    for fields in ({"move": 999}, {"move": -1}, {"undo": 1}, {"again": 0}, {"ask": 0}, {}):
        assert person.act(game, **fields).status_code == 400
    monkeypatch.setattr(saves, "MOST_GAMES", 1)
    assert "which is the limit" in person.post("play").text
    assert person.post(f"{game}/delete").status_code == person.post("play").status_code == 200


def test_only_an_open_host_answers_to_more_than_loopback_and_it_prints_the_default_routes_address(monkeypatch):
    addresses = ("127.0.0.1", "172.17.0.1", "192.168.1.20")
    adapters = [ifaddr.Adapter(each, each, [ifaddr.IP(each, 24, each)]) for each in addresses]
    monkeypatch.setattr(ifaddr, "get_adapters", lambda: adapters)
    monkeypatch.setattr("tacosim.web.serve.outward_address", lambda version: "192.168.1.20")
    assert set(own_names("127.0.0.1", "127.0.0.1")) == {"127.0.0.1", "localhost"}
    assert own_names("0.0.0.0", "0.0.0.0") == ["192.168.1.20", "172.17.0.1", "127.0.0.1", "localhost"]


def test_scripts_are_served_as_scripts_whatever_the_system_calls_them(visitor, monkeypatch):
    mimetypes.init()
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    person = visitor()
    path = re.search(r'<script src="/[^/]*/(.*?)"', person.get().text)[1]
    assert person.get(path).mimetype == "text/javascript"


@pytest.mark.slow
def test_the_server_listens_on_loopback_and_refuses_a_long_address(serve):
    _, address = serve("tacocat")
    assert address.startswith("http://127.0.0.1:") and b"A new game" in urllib.request.urlopen(address).read()
    with pytest.raises(urllib.error.HTTPError, match="431"):
        urllib.request.urlopen(f"{address}table?{'hand=rank1&' * 2000}")


def test_a_phone_gets_a_code_to_scan(capsys):
    _announce("http://table.test/", is_local=True, browser=False)
    assert capsys.readouterr().out == "http://table.test/\n"
    _announce("http://table.test/", is_local=False, browser=False)
    assert capsys.readouterr().out.count("█") > 50


@pytest.mark.slow
def test_a_mistake_at_the_start_gets_one_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        busy = ["burrito", "--port", taken.getsockname()[1]]
        for words, cause in ((busy, "already in use"), (["--variant", "secret"], "Name it"), (["chess"], "chess")):
            ended = shell("serve", *words, "--no-browser", "--saves", "games")
            assert ended.returncode == 2 and cause in ended.stderr and not ended.stdout
