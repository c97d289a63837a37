"""The screen for a real table. All that has been tapped in is in the page's address, so the server keeps nothing."""

import collections
import contextlib
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

import flask

from tacosim.engine.sheet import OWN_KEY, Cards, Entry, Filled, Group
from tacosim.errors import InputError
from tacosim.houserules.settings import fold
from tacosim.houserules.teams import team_count
from tacosim.live.match import BOTS, NAME
from tacosim.live.realtable import coach_for, described_table, table_format_of
from tacosim.live.telling import ME
from tacosim.web.forms import number, one_of
from tacosim.web.lobby import lobby
from tacosim.web.offerings import LEVELS, SETTING_UP, Offering

OPPONENTS = {level: LEVELS[level] for level in ("casual", "master")}
Texts = dict[str, list[str]]
ADVISING = flask.Blueprint("advice", __name__)


def _names(players: int) -> list[str]:
    names = [ME]
    for seat in range(1, players):
        usual = next(name for name in BOTS if fold(name) not in map(fold, names))
        name = usual
        with contextlib.suppress(ValueError):
            name = NAME.clean(flask.request.args.get(f"name{seat}"))
        names.append(usual if fold(name) in map(fold, names) else name)
    return names


def _changed(texts: Texts, change: str) -> Texts:
    """Carry out a button's order: "set|KEY|TEXT", or "move|FROM|TO|CARD", where either place may be left empty."""
    texts = {key: list(values) for key, values in texts.items() if key not in ("do", "advise")}
    match change.split("|", 3):
        case ["set", key, text]:
            texts[key] = [text]
        case ["move", source, target, card]:
            if card in texts.get(source, []):
                texts[source].remove(card)
            texts.setdefault(target, []).append(card)
        case ["advise"]:
            texts |= {"advise": ["1"], "open": []}
    return {key: [text for text in values if text] for key, values in texts.items() if key}


def _description(entries: Sequence[Entry], names: Sequence[str], filled: Filled) -> dict[str, Any]:
    """The table as `advise` takes it."""
    parts: dict[str, Any] = {"opponents": [{"name": name} for name in names[1:]]}
    for entry in entries:
        if not entry.key.startswith(OWN_KEY) and filled[entry] is not None:
            *path, last = entry.key.split(".")
            holder: Any = parts
            for step in path:
                holder = holder[int(step)] if step.isdecimal() else holder.setdefault(step, {})
            holder[last] = filled[entry]
    return parts


def _advice(offering: Offering, parts: dict[str, Any], players: int, opponents: str) -> dict[str, Any]:
    request = offering.kept(("request", players), lambda: offering.request(players))
    try:
        with SETTING_UP:
            teller = described_table(request, parts)
    except InputError as error:
        return {"complaint": str(error)}
    coach = offering.kept(("coach", players, opponents), lambda: coach_for(request, teller, "master", opponents))
    decision = teller.decision()
    counsel = coach.counsel(decision)
    return {"hint": counsel, "question": teller.question(), "moves": decision.names, "assumption": coach.assumption}


def _entries(groups: Sequence[Group]) -> list[Entry]:
    return [entry for group in groups for entry in (*group.entries, *group.rare)]


@ADVISING.get("/table")
def sheet() -> Any:
    offerings = [each for each in lobby().offerings if each.game.table_format]
    if not offerings:
        raise InputError(f"{lobby().offerings[0].title} has no advice at a real table, as its turns begin in its code.")
    texts, given = flask.request.args.to_dict(flat=False), flask.request.args
    if "do" in given:
        return flask.redirect(f"{flask.url_for('.sheet')}?{urlencode(_changed(texts, given['do']), True)}", 303)
    offering = one_of(offerings, "game")
    game, rules = offering.game, offering.rules
    players = max(game.seats[0], min(number("players", offering.players if team_count(rules) else 2), game.seats[-1]))
    names, filled = _names(players), Filled(texts)
    opponents = given["opponents"] if given.get("opponents") in OPPONENTS else next(iter(OPPONENTS))
    groups = table_format_of(game).sheet(rules, names, filled)
    zones = {each.key: (group.title, each) for group in groups for each in group.entries if isinstance(each, Cards)}
    placed = collections.Counter(card for each in _entries(groups) if isinstance(each, Cards) for card in filled[each])
    faces, copies = game.narrator(rules).faces, game.dealt_copies(rules)
    description = _description(_entries(groups), names, filled)
    return flask.render_template(
        "sheet.html",
        offerings=offerings,
        offering=offering,
        players=players,
        levels=OPPONENTS,
        opponents=opponents,
        groups=groups,
        zones=zones,
        filled=filled,
        faces={key: faces[card] for key, card in game.cards(rules).items()},
        used_up=[key for key, count in copies.items() if placed[key] >= count],
        opened=given.get("open", ""),
        kind_of=lambda entry: type(entry).__name__,
        **(_advice(offering, description, players, opponents) if "advise" in given else {}),
    )
