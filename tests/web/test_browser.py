"""Whole games in Chromium, at a phone's size and a laptop's."""

import random
import re
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import tacosim
from support import CRAZY_EIGHTS, ROOT

pytestmark = pytest.mark.slow
TAPPABLE = ".turn-panel button:is([name=move], [popovertarget^=use], [popovertarget^=take]):visible"


def settled(page):
    page.locator("body:not([aria-busy])").wait_for()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def press(page, name, role="button"):
    page.get_by_role(role, name=name).first.click()
    settled(page)


def tap_a_move(page, luck):
    for options in (TAPPABLE, ":popover-open [name=move]"):
        if count := page.locator(options).count():
            page.locator(options).nth(luck.randrange(count)).click()
            settled(page)


@pytest.mark.parametrize("size", ["phone", "laptop"])
@pytest.mark.parametrize("game", ["burrito", "tacocat"])
def test_a_whole_game_by_tapping(serve, open_page, game, size):
    page, luck = open_page(serve(game, "--seed", 1)[1], size), random.Random(1)
    page.get_by_label("Your name").fill("<b>Sam</b>")
    press(page, "Deal")
    press(page, "Hint", "link")
    press(page, "Make that move")
    press(page, "Undo")
    while page.get_by_role("link", name="Hint").count():
        tap_a_move(page, luck)
    page.locator(".chart").wait_for()
    settled(page)
    assert "<b>Sam</b>" in page.inner_text("main")
    ending = page.url
    press(page, "Play again from there")
    assert page.url != ending and page.get_by_role("link", name="Hint").count()
    page.goto(ending.partition("?")[0].replace("/play/", "/replay/"))
    page.get_by_role("slider").press("End")
    settled(page)
    assert "wins after" in page.inner_text(".news")


def test_a_whole_game_by_keyboard_across_a_restart(serve, open_page):
    server, address = serve("burrito", "--players", 2, "--seed", 1)
    page = open_page(address)
    page.get_by_role("button", name="Deal").press("Enter")
    settled(page)
    for turn in range(300):
        if turn == 5:
            table = page.inner_text("main")
            server.kill()
            server.wait()
            page.keyboard.press("u")
            page.get_by_text("does not answer").wait_for()
            assert serve("burrito", port=urlsplit(address).port)[1] == address
            page.reload()
            assert page.inner_text("main") == table
        if page.get_by_role("link", name="Replay it").count():
            break
        while not page.evaluate("document.activeElement.matches('[name=move], [popovertarget^=use]')"):
            page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        if page.locator(":popover-open").count():
            page.keyboard.press("Enter")
        settled(page)
    assert "wins after" in page.inner_text(".question")


def test_a_real_table_on_a_phone(serve, open_page):
    page = open_page(serve("burrito")[1] + "table", "phone")
    press(page, "Add")
    for card in ("Order Envy", "Order Envy", "Food +3"):
        press(page, f"Add {card}")
    assert page.get_by_role("button", name="Add Order Envy").is_disabled()
    press(page, "Done")
    press(page, "Food +3")
    press(page, "To Ana: meal")
    page.get_by_label("Cards in the pile", exact=True).fill("0")
    press(page, "What should I do?")
    assert "play Order Envy on Ana" in page.text_content(".answer")
    page.reload()
    assert "meal scores 3" in page.get_by_role("region", name="Ana").inner_text()


@pytest.mark.parametrize("game", ["tacocat", CRAZY_EIGHTS])
def test_a_replays_file_needs_nothing_else(open_page, game):
    told = tacosim.replay(game, "random", players=2, seed=1, html="game.html")
    page = open_page(Path("game.html").absolute().as_uri(), "phone")
    first = page.inner_text(".board")
    for _ in range(9):
        page.keyboard.press("ArrowRight")
    settled(page)
    assert page.inner_text("output").startswith("10 of") and page.inner_text(".board") != first
    page.get_by_role("slider").press("End")
    assert told.text.splitlines()[-1].lower() in page.inner_text(".news").lower()


@pytest.mark.slow
def test_a_report_opens_with_its_answer_on_any_screen_and_prints_without_its_detail(chromium):
    rules = [ROOT / "examples" / name for name in ("expansion.toml", "family.toml", "calm-ending.toml")]
    path = tacosim.report("burrito", rules=rules, title="Ours & <theirs>", players=3, games=600, seed=1)
    for width, height in ((1366, 768), (390, 844)):
        page, requests = chromium.new_page(viewport={"width": width, "height": height}), []
        page.on("request", lambda request, requests=requests: requests.append(request.url))
        page.goto(path.absolute().as_uri())
        assert page.inner_text("h1") == "Ours & <theirs>" and {url[:5] for url in requests} <= {"file:", "data:"}
        assert page.locator("#problems li").first.bounding_box()["y"] < height - 50
        assert page.evaluate("document.documentElement.scrollWidth") <= width
    words = page.inner_text("body").partition("In detail")[0]
    assert re.search(r"Guacamole \d copies", words) and not re.search(r"\.toml|--\w|\w_\w|\w=|…", words)
    assert len(re.findall(rb"/Type\s*/Page\b", page.pdf())) <= 2
