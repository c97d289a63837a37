"""Whole games in Chromium, at a phone's size and a laptop's."""

import random
import re
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest

import tacosim
from support import CRAZY_EIGHTS, ROOT

pytestmark = pytest.mark.slow
both_sizes = pytest.mark.parametrize("size", ["phone", "laptop"])
TAPPABLE = ".turn-panel button:is([name=move], [popovertarget^=use], [popovertarget^=take]):visible"


def settled(page):
    page.locator("body:not([aria-busy])").wait_for()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def tap(target):
    """A tap with a pause before it, so that it is not the second half of a double one."""
    target.page.evaluate("lastTap = { timeStamp: -Infinity }")
    target.click()
    settled(target.page)


def press(page, name, role="button"):
    tap(page.get_by_role(role, name=name).first)


def is_in_view_within(inner, outer):
    own, around = inner.bounding_box(), outer.bounding_box()
    return around["y"] <= own["y"] and own["y"] + own["height"] <= around["y"] + around["height"] + 1


def tap_a_move(page, luck):
    for options in (TAPPABLE, ":popover-open [name=move]"):
        if count := page.locator(options).count():
            tap(page.locator(options).nth(luck.randrange(count)))


@both_sizes
@pytest.mark.parametrize("game", ["burrito", "tacocat"])
def test_a_whole_game_by_tapping(serve, open_page, game, size):
    page, luck = open_page(serve(game, "--seed", 1)[1], size), random.Random(1)
    page.get_by_label("Your name").fill("<b>Sam</b>")
    press(page, "Deal")
    assert len(page.inner_text("#about").split()) > 30
    press(page, "Hint", "link")
    press(page, "Make that move")
    press(page, "Undo")
    while page.get_by_role("link", name="Hint").count():
        tap_a_move(page, luck)
    page.locator(".chart").wait_for()
    settled(page)
    assert "<b>Sam</b>" in page.inner_text("main")
    ending, page.agrees = page.url, False
    press(page, "Undo")
    assert "This game is over" in page.asked[-1] and page.locator(".chart").count()
    press(page, "Play again from there")
    assert page.url != ending and page.get_by_role("link", name="Hint").count()
    page.goto(ending.partition("?")[0].replace("/play/", "/replay/"))
    page.get_by_role("slider").press("End")
    settled(page)
    last = page.locator(".news li").last
    assert "wins after" in last.inner_text() and is_in_view_within(last, page.locator(".news"))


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


@both_sizes
def test_a_double_tap_answers_one_question_and_a_card_is_not_thrown_away_by_one_tap(serve, open_page, write, size):
    page = open_page(serve("burrito", "--rules", write("r.toml", "[deck]\nno_bueno = 30"), "--seed", 1)[1], size)
    press(page, "Deal")
    revision = lambda: int(page.input_value("[name=revision]"))  # noqa: E731
    while not page.get_by_role("button", name="pass", exact=True).count():
        before = revision()
        tap(page.locator(".hand").get_by_role("button", name="No Bueno").first)
        assert revision() == before
        tap(page.locator(":popover-open [name=move]").first)
    before, button = revision(), page.get_by_role("button", name="pass", exact=True)
    box = (button.scroll_into_view_if_needed(), button.bounding_box())[1]
    page.wait_for_timeout(400)
    for _ in range(2):
        page.mouse.click(box["x"] + 9, box["y"] + 9)
        page.wait_for_timeout(150)
    settled(page)
    assert revision() == before + 1


@both_sizes
def test_teams_have_totals_that_stay_in_view_and_the_end_is_face_up(serve, open_page, write, size):
    rules = write("r.toml", 'teams = 2\nmeals = "secret"')
    page, luck = open_page(serve("burrito", "--rules", rules, "--adapt", 0, "--seed", 1)[1], size), random.Random(1)
    assert page.get_by_label("Players").locator("option").all_inner_texts() == ["4", "6", "8"]
    press(page, "Deal")
    assert "partner" in page.inner_text(".board") and "team" in page.inner_text("main").lower()
    page.locator(".hand").scroll_into_view_if_needed()
    if size == "phone":
        assert 0 <= page.locator(".scores").bounding_box()["y"] < 100 and "Ana" in page.inner_text(".scores")
    sizes = page.eval_on_selector_all(".card .title", "all => all.map((each) => getComputedStyle(each).fontSize)")
    assert min(float(each[:-2]) for each in sizes) >= 11
    for _ in range(12):
        tap_a_move(page, luck)
    assert page.locator(".board .back").count()
    while page.get_by_role("link", name="Hint").count():
        tap_a_move(page, luck)
    assert not page.locator(".board .seat .back, .board .mine .back").count()


@both_sizes
def test_the_start_page_keeps_its_choices_when_the_game_changes(serve, open_page, size):
    page = open_page(serve()[1], size)
    page.get_by_label("Your name").fill("Sam")
    page.get_by_label("Players").select_option("4")
    page.get_by_label("Opponents").select_option("master")
    page.get_by_label("Game").select_option(index=1)
    settled(page)
    assert [page.get_by_label(each).input_value() for each in ("Your name", "Players", "Opponents")] == [
        "Sam",
        "4",
        "master",
    ]


def pile(page):
    return page.get_by_label("Cards in the pile", exact=True)


@both_sizes
def test_a_real_table_keeps_up_and_never_shows_old_advice(serve, open_page, size):
    page = open_page(serve("burrito")[1] + "table?players=2", size)
    press(page, "Add")
    for card in ("Order Envy", "Order Envy", "Food +3"):
        press(page, f"Add {card}")
    assert page.get_by_role("button", name="Add Order Envy").is_disabled()
    press(page, "Done")
    press(page, "Food +3")
    press(page, "To Ana: meal")
    pile(page).fill("0")
    press(page, "What should I do?")
    assert "play Order Envy on Ana" in page.text_content(".answer")
    page.get_by_label("The others are").select_option("master")
    assert not page.locator(".answer").count()
    press(page, "What should I do?")
    pile(page).fill("20")
    assert not page.locator(".answer").count()
    page.reload()
    assert (
        "meal scores 3" in page.get_by_role("region", name="Ana").inner_text() and not page.locator(".answer").count()
    )
    assert (pile(page).input_value(), page.get_by_label("The others are").input_value()) == ("20", "master")
    for name in ("Drew Food +2", "Played Food +2", "Into your meal"):
        press(page, name)
    assert pile(page).input_value() == "19" and "meal scores 2" in page.get_by_role("region", name="Me").inner_text()
    press(page, "Undo")
    press(page, "Undo")
    assert pile(page).input_value() == "20" and "meal scores 0" in page.get_by_role("region", name="Me").inner_text()


@both_sizes
def test_a_real_table_loses_no_tap_or_letter_on_a_slow_link(serve, open_page, size):
    page = open_page(serve("burrito")[1] + "table?players=3&open=hand", size, delay=300)
    for card in ("Food +1", "Food +2", "Food +1", "No Bueno", "Food +3"):
        page.get_by_role("button", name=f"Add {card}").click()
        page.wait_for_timeout(120)
    page.get_by_label("Name of opponent 2").fill("")
    page.get_by_label("Name of opponent 2").press_sequentially("Grandma Jo", delay=130)
    settled(page)
    fields = parse_qs(urlsplit(page.url).query)
    assert sorted(fields["hand"]) == ["food1", "food1", "food2", "food3", "no_bueno"] and fields["name2"] == [
        "Grandma Jo"
    ]


@both_sizes
def test_a_real_table_outlasts_a_new_name_a_smaller_table_and_another_screen(serve, open_page, size):
    asked = (
        "players=3&hand=no_bueno&opponents.1.meal=food3&_moment=play&pending.card=ache3&pending.by=2&pending.target=1"
    )
    page = open_page(f"{serve('burrito')[1]}table?{asked}", size)
    page.get_by_label("Name of opponent 2").fill("Zoe")
    for players in ("2", "3"):
        page.get_by_label("Players, with me").select_option(players)
        settled(page)
    with page.expect_navigation():
        page.get_by_role("link", name="Replay").click()
    with page.expect_navigation():
        page.locator("#to-advice").click()
    assert "meal scores 3" in page.get_by_role("region", name="Zoe").inner_text()
    press(page, "What should I do?")
    assert re.search("Zoe .*Tummy Ache.* Ana", page.inner_text(".answer h2"))


@both_sizes
def test_a_replay_keeps_its_place_and_shows_what_its_seat_saw(serve, open_page, size):
    tacosim.run("burrito", "casual", players=3, games=2, seed=1, out="kept")
    page = open_page(serve("--results", "kept")[1] + "stored?game_id=1", size)
    page.get_by_role("slider").fill("12")
    step, everything = page.inner_text("output"), page.inner_text(".board")
    page.reload()
    assert page.inner_text("output") == step and not step.startswith("1 ")
    with page.expect_navigation():
        page.get_by_label("Seen by").select_option("1")
    assert not page.inner_text("output").startswith("1 ") and page.inner_text(".board") != everything
    page.go_back()
    assert page.get_by_label("Seen by").input_value() != "1" and page.inner_text(".board") == everything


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
