import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from werkzeug.test import Client

from tacosim.live import coach
from tacosim.web.lobby import Lobby, Saves, presets_of
from tacosim.web.serve import Guard, app_for

SIZES = {"phone": (360, 740), "laptop": (1280, 800)}


class Visitor:
    """A browser's requests, without a browser or a socket."""

    def __init__(self, game="burrito", opponents=None, stored=None, **options):
        self.saves = Saves(Path("games"))
        self.lobby = Lobby(presets_of(game, opponents, options), self.saves, stored or {}, options.get("seed"))
        self.client = Client(Guard(app_for(self.lobby), self.saves.token, ["localhost"]))

    def get(self, path="", **more):
        return self.client.get(f"/{self.saves.token}/{path}", follow_redirects=True, **more)

    def post(self, path, headers=None, **fields):
        return self.client.post(f"/{self.saves.token}/{path}", data=fields, headers=headers, follow_redirects=True)

    def deal(self, **fields):
        """The path of a new game."""
        return self.post("play", **fields).request.path.split("/", 2)[2]

    def act(self, path, **fields):
        return self.post(path, revision=re.search(r'name="revision" value="(\d+)"', self.get(path).text)[1], **fields)

    def finish(self, path):
        while "Replay it" not in (page := self.act(path, move=0)).text:
            assert page.status_code == 200
        return page


@pytest.fixture
def visitor(monkeypatch):
    for name in ("SURVEY_SECONDS", "FINAL_SECONDS", "REVIEW_SECONDS"):
        monkeypatch.setattr(coach, name, 0.05)
    return Visitor


@pytest.fixture
def serve():
    """Starts `tacosim serve`, and returns its process and its address."""
    started = []

    def start(*arguments, port=0):
        command = [sys.executable, "-m", "tacosim", "serve", *arguments, "--port", port, "--no-browser"]
        started.append(subprocess.Popen([*map(str, command), "--saves", "games"], stdout=subprocess.PIPE, text=True))
        return started[-1], started[-1].stdout.readline().strip()

    yield start
    for server in started:
        server.kill()
        server.communicate()


@pytest.fixture(scope="module")
def chromium():
    from playwright.sync_api import sync_playwright

    if not shutil.which("chromium"):
        pytest.skip("there is no chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def open_page(chromium):
    """Opens a page, which must end with no error and no request to any other place."""
    faults, contexts = [], []

    def opened(address, size="laptop"):
        contexts.append(chromium.new_context(viewport=dict(zip(("width", "height"), SIZES[size]))))
        page, origin = contexts[-1].new_page(), "/".join(address.split("/")[:3])
        page.set_default_timeout(180_000)
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
        page.goto(address)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults
