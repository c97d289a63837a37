"""The screen for playing against bots. It is drawn only from the person's own view and story."""

from typing import Any

import flask

from tacosim.engine.records import NO_CARD
from tacosim.errors import InputError
from tacosim.live.match import PERSON, Match, Progress
from tacosim.live.menus import offers_of, without_title
from tacosim.web.forms import go_to, number, one_of
from tacosim.web.lobby import Sitting, lobby

EARLIER_LINES = 40
PLAYING = flask.Blueprint("play", __name__)


@PLAYING.get("/")
def start_page() -> str:
    offering, games = one_of(lobby().offerings, "game"), list(lobby().games())
    name = flask.request.args.get("name") or (games[0][2].progress.name if games else PERSON)
    return flask.render_template("start.html", offerings=lobby().offerings, offering=offering, games=games, name=name)


@PLAYING.post("/play")
def start() -> Any:
    offering, form = one_of(lobby().offerings, "game"), flask.request.form
    progress = Progress(lobby().new_seed(), form.get("name", "").strip() or PERSON)
    opponents = form.get("opponents", next(iter(offering.levels)))
    return go_to(".table", key=lobby().start(offering, number("players", offering.players), opponents, progress))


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


def _coaching(sitting: Sitting) -> dict[str, Any]:
    match, asked = sitting.match, flask.request.args
    if ("review" if match.is_over else "hint") not in asked:
        return {}
    sitting.prepare_coach()
    if match.is_over:
        return {"review": match.review, "assumption": match.coach.assumption}
    sitting.hint = sitting.hint or match.coach.counsel(match.teller.decision())
    return {"hint": sitting.hint, "assumption": match.coach.assumption}


@PLAYING.get("/play/<key>")
def table(key: str) -> str:
    with lobby().sitting(key) as sitting:
        match, teller = sitting.match, sitting.match.teller
        mine, *others, middle = teller.places()
        hand = [card for zone in mine.zones if zone.is_hand for card in zone.cards]
        story, news = teller.story(), teller.story(match.news_start)
        return flask.render_template(
            "play.html",
            key=key,
            title=sitting.offering.title,
            about=match.session.game.about,
            revision=sitting.saved.revision,
            faces=teller.narrator.faces,
            mine=mine,
            others=others,
            middle=middle,
            hand=hand,
            styles=match.styles(),
            earlier=story[: len(story) - len(news)][-EARLIER_LINES:],
            news=news,
            can_undo=bool(match.progress.asked),
            spared=match.progress.spared,
            is_stale="stale" in flask.request.args,
            turn=None if match.is_over else _turn(match, hand),
            outcome=teller.outcome()[-2:] if match.is_over else None,
            has_won=match.is_over and match.seat in match.session.winners,
            without_title=without_title,
            **_coaching(sitting),
        )


@PLAYING.post("/play/<key>")
def act(key: str) -> Any:
    form = flask.request.form
    with lobby().sitting(key) as sitting:
        match, saved = sitting.match, sitting.saved
        if number("revision") != saved.revision:
            return go_to(".table", key=key, stale=1)
        if "again" in form:
            if not match.is_over:
                raise InputError("That game is not over yet. Use undo to go back.")
            progress = match.back_to(number("again"))
            return go_to(".table", key=lobby().start(sitting.offering, saved.players, saved.opponents, progress))
        if "undo" in form:
            match.undo()
        elif "spare" in form:
            match.spare()
        elif "ask" in form:
            match.progress.spared.remove(one_of(match.progress.spared, "ask"))
        else:
            match.choose(number("move"))
        lobby().save(sitting)
    return go_to(".table", key=key)


@PLAYING.post("/play/<key>/delete")
def delete(key: str) -> Any:
    lobby().saves.delete(key)
    return go_to(".start_page")
