"""The screens for playing a game and for stepping through one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeVar

import flask

from tacosim.engine.records import NO_CARD
from tacosim.errors import InputError
from tacosim.live.match import PERSON, Match, Progress
from tacosim.live.replay import retell
from tacosim.live.telling import Storyteller, offers_of, without_title
from tacosim.runs.plan import whole
from tacosim.runs.seats import Asker
from tacosim.web.lobby import SETTING_UP, OpenGame, lobby

# Reading what a page sent, and answering with one.

Item = TypeVar("Item")


def number(name: str, usual: int | None = None) -> int:
    text = flask.request.values.get(name, "").strip()
    if not text and usual is not None:
        return usual
    if not (text.isdecimal() and len(text) < 19):
        raise InputError(f"The {name} must be a whole number. Go back, and try again.")
    return int(text)


def one_of(items: Sequence[Item], name: str) -> Item:
    """The browser picks by place in a list, and so can name nothing that is not in it."""
    place = number(name, 0)
    if place >= len(items):
        raise InputError(f"This server has no such {name}. Go back, and reload the page.")
    return items[place]


def go_to(screen: str, **values: Any) -> Any:
    return flask.redirect(flask.url_for(screen, **values), 303)


# The screen for playing against bots. It is drawn only from the person's own view and story.

EARLIER_LINES = 40
PLAYING = flask.Blueprint("play", __name__)


@PLAYING.get("/")
def start_page() -> str:
    preset, games, given = one_of(lobby().presets, "game"), list(lobby().games()), flask.request.args
    name = given.get("name") or next((saved.progress.name for _, _, saved in games if saved), PERSON)
    players = number("players", preset.players)
    chosen = {"players": players if players in preset.sizes else preset.players, "opponents": given.get("opponents")}
    return flask.render_template("start.html", presets=lobby().presets, preset=preset, games=games, name=name, **chosen)


@PLAYING.post("/play")
def start() -> Any:
    preset, form = one_of(lobby().presets, "game"), flask.request.form
    progress = Progress(lobby().new_seed(), form.get("name", "").strip() or PERSON)
    opponents = form.get("opponents", next(iter(preset.levels)))
    return go_to(".table", key=lobby().start(preset, number("players", preset.players), opponents, progress))


def _turn(match: Match, hand: list[int]) -> dict[str, Any]:
    """The moves: those of each card in the hand, those of other cards, and those that name none."""
    offers, interruption = offers_of(match.teller), match.interruption()
    if interruption:  # a yes or a no needs no card to tap
        offers = [offer._replace(card=NO_CARD) for offer in offers]
    held = {offer.card: offer for offer in offers if offer.is_spent and offer.card in hand}
    others = [offer for offer in offers if offer not in held.values()]
    return {
        "question": match.teller.question(),
        "held": held,
        "on_offer": [offer for offer in others if offer.card != NO_CARD],
        "plain": {move: name for offer in others if offer.card == NO_CARD for move, name in offer.moves.items()},
        "names": match.teller.move_names(),
        "interruption": interruption,
    }


def _coaching(opened: OpenGame) -> dict[str, Any]:
    match, asked = opened.match, flask.request.args
    if ("review" if match.is_over else "hint") not in asked:
        return {}
    opened.prepare_coach()
    if match.is_over:
        return {"review": match.review, "assumption": match.coach.assumption}
    opened.hint = opened.hint or match.coach.counsel(match.teller.decision())
    return {"hint": opened.hint, "assumption": match.coach.assumption}


@PLAYING.get("/play/<key>")
def table(key: str) -> str:
    with lobby().opened(key) as opened:
        match, teller = opened.match, opened.match.teller
        mine, *others, middle = teller.places()
        hand = [card for zone in mine.zones if zone.is_hand for card in zone.cards]
        story, news = teller.story(), teller.story(match.news_start)
        return flask.render_template(
            "play.html",
            key=key,
            title=opened.preset.title,
            about=match.session.game.about,
            revision=opened.saved.revision,
            faces=teller.narrator.faces,
            mine=mine,
            others=others,
            middle=middle,
            hand=hand,
            styles=match.styles(),
            earlier=story[: len(story) - len(news)][-EARLIER_LINES:],
            news=news,
            has_stakes=match.session.arm.aim.has_stakes,
            can_undo=bool(match.progress.asked),
            spared=match.progress.spared,
            is_stale="stale" in flask.request.args,
            turn=None if match.is_over else _turn(match, hand),
            outcome=teller.outcome()[-2:] if match.is_over else None,
            has_won=match.is_over and match.seat in match.session.winners,
            without_title=without_title,
            **_coaching(opened),
        )


@PLAYING.post("/play/<key>")
def act(key: str) -> Any:
    form = flask.request.form
    with lobby().opened(key) as opened:
        match, saved = opened.match, opened.saved
        if number("revision") != saved.revision:
            return go_to(".table", key=key, stale=1)
        if "again" in form:
            if not match.is_over:
                raise InputError("That game is not over yet. Use undo to go back.")
            progress = match.back_to(number("again"))
            return go_to(".table", key=lobby().start(opened.preset, saved.players, saved.opponents, progress))
        if "undo" in form:
            match.undo()
        elif "spare" in form:
            match.spare()
        elif "ask" in form:
            match.progress.spared.remove(one_of(match.progress.spared, "ask"))
        else:
            match.choose(number("move"))
        lobby().save(opened)
    return go_to(".table", key=key)


@PLAYING.post("/play/<key>/delete")
def delete(key: str) -> Any:
    lobby().saves.delete(key)
    return go_to(".start_page")


# The screen for stepping through a finished game.

REPLAYING = flask.Blueprint("replay", __name__)


def _viewer() -> int | None:
    return number("seat") if flask.request.args.get("seat") else None


def _page(teller: Storyteller, title: str, **kept: Any) -> str:
    return flask.render_template("replay.html", film=teller.film(title), teller=teller, kept=kept)


@REPLAYING.get("/replay")
def choices() -> str:
    games = [(key, preset, saved) for key, preset, saved in lobby().games() if preset and saved and saved.is_over]
    return flask.render_template("replays.html", games=games, stored=lobby().stored)


@REPLAYING.get("/replay/<key>")
def played(key: str) -> str:
    with lobby().opened(key) as opened:
        match, viewer = opened.match, _viewer()
        if not match.is_over:
            raise InputError("That game is not over, and a replay would show its secrets. Finish it first.")
        viewer = None if viewer is None else whole("seat", viewer, 0, len(match.names) - 1)
        return _page(Storyteller(match.session, viewer, match.names), opened.preset.title)


@REPLAYING.get("/stored")
def stored() -> str:
    games = one_of(list(lobby().stored.values()), "result")
    with SETTING_UP, Asker.lock:
        told = retell(replace(games, arm=one_of(games.plan.arms, "arm")), number("game_id", 0), _viewer())
    kept = {name: number(name, 0) for name in ("result", "arm", "game_id")}
    return _page(told._teller, told.text.splitlines()[0], **kept)
