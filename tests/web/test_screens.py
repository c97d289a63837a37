"""The three screens, through their requests."""

import html
import json
import random
import re
import shutil
from pathlib import Path

import numpy as np
import pytest

import tacosim
from support import COURT, DATA, FIESTA, PATIENCE, PIG
from tacosim.games import GAMES, find_game
from tacosim.houserules.resolve import default_rules
from tacosim.jit.intrinsics import copy
from tacosim.live.replay import find_games
from tacosim.training import jobs as adapting

MARKUP = "<img src=x>{{7*7}}"


def board(page):
    return re.sub(r'name="revision" value="\d+"', "", page.text)


@pytest.mark.parametrize(
    ("game", "options"),
    [
        ("burrito", {"variant": "no-show+craftiest-crow+targeted-inspector"}),
        ("burrito", {"rules": [FIESTA, {"teams": 2}]}),
        ("tacocat", {}),
        pytest.param(COURT, {"players": 3}, marks=pytest.mark.slow),
        pytest.param(PATIENCE, {}, marks=pytest.mark.slow),
    ],
)
def test_a_whole_game_with_a_hint_a_review_and_a_replay(visitor, monkeypatch, game, options):
    monkeypatch.setattr(adapting, "DECISIONS", 4000)
    person = visitor(game, seed=1, **options)
    path = person.deal()
    assert "Make that move" in person.get(f"{path}?hint=1").text
    assert "not over" in person.get(path.replace("play", "replay")).text
    person.finish(path)
    assert "<polyline" in person.get(f"{path}?review=1").text and path[5:] in person.get("replay").text
    assert "data-scenes" in person.get(f"{path.replace('play', 'replay')}?seat=0").text


def test_undo_a_reload_and_a_restart_give_the_same_table(visitor):
    person = visitor(seed=2)
    path = person.deal()
    pages = [board(person.act(path, move=0)) for _ in range(6)]
    assert board(person.get(path)) == pages[-1] and len(set(pages)) == 6
    again = visitor()
    assert board(again.get(path)) == pages[-1] and path in again.get().text
    assert board(again.act(path, undo=1)) == pages[-2] and board(again.act(path, move=0)) == pages[-1]
    assert "other rules" in visitor(variant="secret").get(path).text


def test_two_tabs_do_not_disturb_each_other(visitor):
    person = visitor(seed=2)
    first, second = person.deal(), person.deal()
    waiting, moved = person.get(second).text, board(person.act(first, move=0))
    late = person.post(first, revision=1, move=0)
    assert "another tab" in late.text and board(person.get(first)) == moved and person.get(second).text == waiting


def test_a_kind_of_block_can_be_turned_off_and_on(visitor):
    person = visitor(seed=1, rules={"deck.no_bueno": 30})
    path = person.deal()
    while not (asked := re.search(r"don't ask me to (.*?)<", person.get(path).text)):
        person.act(path, move=0)
    assert f"Ask me again to {asked[1]}" in person.act(path, spare=1).text
    for _ in range(25):
        assert asked[0] not in person.act(path, move=0).text
    assert "Ask me again" not in person.act(path, ask=0).text


def test_a_mistake_can_be_played_again_and_the_finished_game_stays(visitor):
    person = visitor("tacocat", seed=1)
    path = person.deal()
    second = board(person.act(path, move=0)).replace(path, "")
    person.finish(path)
    branch = person.act(path, again=1)
    assert board(branch).replace(branch.request.path.split("/", 2)[2], "") == second
    assert "Replay it" in person.get(path).text


@pytest.mark.parametrize("variant", ["classic", "no-show", "super-secret"])
def test_a_page_does_not_depend_on_what_its_seat_cannot_see(visitor, variant):
    """Every card that the person does not know in another's hand or meal becomes a Food +1."""
    person = visitor(seed=987654321, variant=variant)
    path, changed = person.deal(), 0
    for _ in range(12):
        before = person.act(path, move=0).text
        with person.lobby.opened(path[5:]) as opened:
            session, me = opened.match.session, opened.match.seat
        kept = session.snapshot()
        state = session.state
        for seat in set(range(session.arm.players)) - {me}:
            hand, known = state["seats"][seat]["hand"], state["known"][seat, me]
            changed += (hand - known)[1:].sum()
            hand[:] = known + (hand - known).sum() * (np.arange(len(hand)) == 0)
            state["scores"][seat] += 100
        assert person.get(path).text == before and "987654321" not in before
        copy(session.table, kept)
    assert changed > 20


def test_users_text_stays_text(visitor):
    rules = {"cards": {"odd": {"copies": 20, "points": 1, "title": MARKUP}}}
    person = visitor(seed=1, rules=rules)
    path = person.deal(name=MARKUP)
    pages = [person.get(path), person.get(), person.get(f"table?hand=odd&name1={MARKUP}&advise=1"), person.finish(path)]
    for page in (*pages, person.get(f"{path}?review=1"), person.get(path.replace("play", "replay"))):
        assert "<img" not in page.text and html.escape(MARKUP) in page.text


def test_a_failing_script_keeps_the_seed_from_the_page(visitor, write, capsys):
    page = visitor("burrito", write("bad.py", "def rate(view, move): return 1 / (view.turn < 2)"), seed=4242)
    answer = page.post("play")
    while answer.status_code == 200:
        answer = page.act(answer.request.path.split("/", 2)[2], move=0)
    assert "A script failed" in answer.text and "4242" not in answer.text and "seed 4242" in capsys.readouterr().err


def test_a_saved_game_of_each_format_goes_on_and_a_damaged_one_is_named(visitor):
    shutil.copytree(DATA / "saved-games-1", "games")
    person, (file,) = visitor(), Path("games").glob("*.json")
    path, stored = f"play/{file.stem}", json.loads(file.read_text())
    page = person.get(path).text
    assert "Sam" in page and stored["status"] in person.get().text and "Ask me again" in page
    assert "Replay it" in person.finish(path).text
    file.write_text(json.dumps(stored | {"format_version": 2}))
    assert "newer tacosim" in person.get(path).text
    file.write_text("{")
    assert "damaged" in person.get(path).text and person.get().status_code == 200


def tap(person, page, order):
    return person.get(f"table?{page.request.query_string.decode()}&do={order}")


def test_a_real_table_counts_for_you_and_takes_one_change_at_a_time(visitor):
    person = visitor()
    page = person.get("table?players=3")
    for order in ("move||hand|food3", "move||hand|order_envy", "move||meal|food2", "move||meal|hot_sauce_boss"):
        page = tap(person, page, order)
    assert "meal scores 4" in page.text and f'placeholder="{56 - 4 - 2 * 5}"' in page.text
    page = tap(person, tap(person, page, "move|hand|meal|food3"), "set|opponents.1.hand_size|2")
    assert "meal scores 10" in page.text and f'placeholder="{56 - 4 - 5 - 2}"' in page.text
    assert "play Order Envy on Ben" in tap(person, page, "advise").text
    assert "Give your cards" not in (empty := person.get("table?advise=1").text) and 'class="complaint"' in empty


def test_a_real_table_gets_the_advice_that_its_file_would(visitor):
    person = visitor()
    asked = (
        "hand=no_bueno&hand=food1&meal=food3&pile_size=0&opponents.0.hand_size=2&_moment=play&pending.card=order_envy"
    )
    page = html.unescape(person.get(f"table?{asked}&advise=1").text)
    assert "Ana plays Order Envy on you" in page and 'Best: "play No Bueno"' in page
    at_goal = "hand=rank1&hand=rank12&discards=rank1&pawn=0" + "".join(f"&covered={n}" for n in range(1, 7))
    assert 'Best: "attack with 12"' in html.unescape(visitor("tacocat").get(f"table?{at_goal}&advise=1").text)


@pytest.mark.parametrize(("game", "options"), [*((game, {}) for game in GAMES), ("burrito", {"rules": FIESTA})])
def test_any_address_of_a_real_table_gets_a_page(visitor, game, options):
    person, luck = visitor(game, **options), random.Random(1)
    page = person.get("table")
    for _ in range(60):
        orders = re.findall(r'data-order="(.*?)"', page.text)
        orders += [
            f"set|{name}|{value}"
            for name, values in re.findall(r'(?s)<select name="(?!game|players)(.*?)"(.*?)</select>', page.text)
            for value in [*re.findall(r'value="(.*?)"', values), "-1", "é"]
        ]
        page = tap(person, tap(person, page, luck.choice(orders)), "advise" if luck.random() < 0.2 else "keep")
        assert page.status_code == 200


def test_a_users_game_has_no_real_table(visitor):
    assert "begin in its code" in visitor(PIG).get("table").text


def scenes(text):
    return json.loads(html.unescape(re.search(r'data-scenes="(.*?)"', text)[1]))


def test_a_stored_game_is_the_same_in_the_server_in_a_file_and_in_a_notebook(visitor, cli):
    result = tacosim.compare(
        "burrito", "classic", "secret", strategy="casual", skill=False, games=5, seed=1, out="kept"
    )
    person = visitor(stored={"kept": find_games("kept", (), {})})
    served = scenes(person.get("stored?arm=1&game_id=3&seat=1").text)
    assert cli("replay", "kept", "--arm", "secret", "--game-id", 3, "--seat", 1, "--html", "game.html")[0] == 0
    told = tacosim.replay(result, arm="secret", game_id=3, seat=1)
    assert served == scenes(Path("game.html").read_text()) == scenes(html.unescape(told._repr_html_()))
    lines = [line for scene in served for line in scene["news"]]
    assert lines == [line for line in told.text.splitlines()[1:] if line and not line.startswith("  |")]
    assert person.get("stored?game_id=5").status_code == 400
    Path("mine.html").write_text("mine")
    assert cli("replay", "kept", "--html", "mine.html")[0] == 2 and Path("mine.html").read_text() == "mine"


@pytest.mark.parametrize("game", GAMES)
def test_every_card_has_a_face_with_its_text(game):
    found = find_game(game)
    rules = default_rules(found)
    assert set(found.narrator(rules).faces) == set(found.cards(rules).values())
    assert all(face.text and face.mark for face in found.narrator(rules).faces.values())


def test_every_saved_game_is_listed_so_that_it_can_be_deleted(visitor):
    own, other = visitor(seed=1).deal(), visitor(seed=1, variant="secret").deal()
    file = Path("games", f"{own[5:]}.json")
    file.write_text(json.dumps(json.loads(file.read_text()) | {"players": "3"}))
    home = visitor().get()
    assert home.status_code == 200 and f"{own}/delete" in home.text and f"{other}/delete" in home.text


def recorded(person, page, *labels):
    """The page after taps on the buttons that have these labels, the last of each."""
    for label in labels:
        found = re.findall(
            rf'data-order="([^"]*)"[^>]*?(?:aria-label="{re.escape(label)}"|>{re.escape(label)}<)',
            html.unescape(page.text),
        )
        assert found, label
        page = tap(person, page, found[-1])
    return page


def test_what_happened_is_worked_out_into_the_new_table(visitor):
    person = visitor()
    page = person.get("table?players=2&hand=order_envy&hand=food1&opponents.0.meal=food3&pile_size=20")
    page = recorded(person, page, "Drew Food +2", "Swapped with Ana")
    fields = page.request.args
    assert fields.getlist("meal") == ["food3"] and not fields.getlist("opponents.0.meal") and not fields.getlist("hand")
    assert sorted(fields.getlist("opponents.0.hand")) == ["food1", "food2"]
    page = recorded(person, page, *["Add Tummy Ache -1"] * 2, *["Add Food +1"] * 3)
    assert page.request.args["pile_size"] == "19"
    fields = (page := recorded(person, page, "Took Food +3 from me")).request.args
    assert fields.getlist("opponents.0.meal") == ["food3"] and fields["pile_size"] == "18"
    assert fields.getlist("trash") == ["order_envy", "crafty_crow"]
    assert recorded(person, page, "Swap meals with Ana").request.args.getlist("meal") == ["food3"]
    fields = recorded(person, page, "Ana", "Drew Health Inspector").request.args
    assert not fields.getlist("opponents.0.meal") and {"food3", "health_inspector"} < set(fields.getlist("trash"))
    assert set(recorded(person, page, "New game").request.args) == {"players", "open"}


@pytest.mark.parametrize(
    ("asked", "words"),
    [
        ("hand=food1&pile_size=-4", "Table: Cards in the pile"),
        ("hand=food1&_moment=fight", "The decision: Flipped cards"),
        ("hand=food1&name1=me", "a name of their own"),
        ("hand=no_bueno&_moment=play&pending.card=order_envy&pending.by=1&pending.target=1", "The decision: Aimed at"),
        ("hand=food1&pile_size=56", "Table: Cards in the pile"),
        ("", "Me: Hand"),
    ],
)
def test_a_refusal_uses_the_pages_words_and_marks_the_field(visitor, asked, words):
    page = visitor().get(f"table?{asked}&advise=1").text
    complaint = re.search(r'class="complaint".*?>(.*?)<', page)[1]
    assert words in complaint and not re.search(r"_|pending|--", complaint) and 'aria-invalid="true"' in page
