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
    for name in ("SURVEY_EFFORT", "FINAL_EFFORT", "REVIEW_EFFORT"):
        monkeypatch.setattr(coach, name, 30_000)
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

    def opened(address, size="laptop", delay=0):
        """`delay` is the link's, in milliseconds. Questions go to `page.asked`, and get `page.agrees`."""
        contexts.append(chromium.new_context(viewport=dict(zip(("width", "height"), SIZES[size]))))
        page, origin = contexts[-1].new_page(), "/".join(address.split("/")[:3])
        page.set_default_timeout(180_000)
        page.on("pageerror", faults.append)
        page.agrees, page.asked = True, []

        def answer(dialog):
            (page.asked if dialog.type == "confirm" else faults).append(dialog.message)
            dialog.accept() if page.agrees else dialog.dismiss()

        page.on("dialog", answer)
        link = contexts[-1].new_cdp_session(page)
        link.send("Network.enable")
        speeds = {"downloadThroughput": -1, "uploadThroughput": -1}
        link.send("Network.emulateNetworkConditions", {"offline": False, "latency": delay, **speeds})
        page.on("console", lambda message: "Content Security" in message.text and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
        page.goto(address)
        return page

    yield opened
    for context in contexts:
        context.close()
    assert not faults
