"""The screen for a real table.

The page's address holds the form, and then any orders that have yet to be carried out on it. So the server keeps
nothing, and an order that is sent twice, or on a slow link, has its effect exactly once.
"""

import collections
import contextlib
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

import flask

from tacosim.engine.sheets import ADVISE, OPEN, OWN_KEY, WHO, Cards, Count, Entry, Filled, Group, Seat, Several
from tacosim.engine.tables import TableError
from tacosim.errors import InputError
from tacosim.houserules.settings import fold
from tacosim.live.advise import coach_for, described_table, table_format_of
from tacosim.live.match import BOTS, NAME
from tacosim.text import ME
from tacosim.web.lobby import LEVELS, SETTING_UP, RulesPreset, lobby

OPPONENTS = {level: LEVELS[level] for level in ("casual", "master")}
PILE = "pile_size"
ADVISING = flask.Blueprint("advice", __name__)


class Sheet:
    """The form as it stands."""

    def __init__(self, presets: Sequence[RulesPreset], filled: Filled) -> None:
        self.filled, self.preset = filled, presets[filled.number("game") % len(presets)]
        self.format, self.rules = table_format_of(self.preset.game), self.preset.rules
        players = filled.number("players") if filled.number("players") in self.preset.sizes else self.preset.sizes[0]
        self.names, self.unfit_names = [ME], list[str]()
        for seat in range(1, players):
            self._add_name(f"name{seat}")
        self.groups: Sequence[Group] = self.format.sheet(self.rules, self.names, filled)
        self.entries = {entry.key: entry for group in self.groups for entry in (*group.entries, *group.rare)}

    def _add_name(self, key: str) -> None:
        name, taken = "", list(map(fold, self.names))
        with contextlib.suppress(ValueError):
            name = NAME.clean(self.filled.text(key))
        if not name or fold(name) in taken:
            self.unfit_names += [key] if self.filled.text(key) else []
            name = next(each for each in BOTS if fold(each) not in taken)
        self.names.append(name)

    def label(self, key: str) -> str:
        owners = (f"{group.title}: " for group in self.groups if self.entries[key] in (*group.entries, *group.rare))
        return next(owners) + self.entries[key].label

    def check_typing(self) -> None:
        for key in self.unfit_names:
            raise TableError("Each player needs a name of their own, of up to 20 letters.", key)
        for entry in self.entries.values():
            if isinstance(entry, Count) and self.filled.is_unfit(entry):
                raise TableError(f"That must be a whole number from {entry.lowest} to {entry.highest}.", entry.key)

    def description(self) -> dict[str, Any]:
        """The table as `advise` takes it."""
        parts: dict[str, Any] = {"opponents": [{"name": name} for name in self.names[1:]]}
        for key, entry in self.entries.items():
            value = self.filled[entry]
            if isinstance(entry, Cards) and entry.is_needed and not value:
                raise TableError("No card has been added there yet.", key)
            if not key.startswith(OWN_KEY) and value is not None:
                *path, last = key.split(".")
                holder: Any = parts
                for step in path:
                    holder = holder[int(step)] if step.isdecimal() else holder.setdefault(step, {})
                holder[last] = self.names[value] if isinstance(entry, Seat) else value
        return parts


def _carry_out(sheet: Sheet, order: str) -> None:
    """An order says what was done, and not what came of it, since the page that sent it may have been out of date."""
    filled, (verb, _, rest) = sheet.filled, order.partition("|")
    filled.forget([ADVISE])
    match verb, rest.split("|", 1 if verb == "set" else -1):
        case "set", [key, text]:
            filled.set(key, text)
        case "add", [key, step] if isinstance(entry := sheet.entries.get(key), Count):
            filled.set(key, max(entry.lowest, min(filled[entry] + int(step), entry.highest)))
        case "tick", [key, value, is_ticked] if isinstance(sheet.entries.get(key), Several):
            filled.move(value, key, key if is_ticked else "")
        case "move", [source, target, card] if not source or card in filled.cards(source):
            filled.move(card, source, target)
        case "event", words:
            sheet.format.record(sheet.rules, sheet.names, filled, words)
        case "advise", _:
            filled.set(ADVISE, 1)
            filled.forget([OPEN])


def _after(presets: Sequence[RulesPreset], filled: Filled, orders: Sequence[str]) -> Filled:
    """A pile that has been corrected goes on counting down. Cards that are only now listed in the trash were there."""
    for order in orders:
        sheet = Sheet(presets, filled)
        with contextlib.suppress(ValueError, LookupError):  # an address that no page has made
            _carry_out(sheet, order)
        before, after = sheet.entries.get(PILE), Sheet(presets, filled).entries.get(PILE)
        is_counted = order.startswith(("move|", "event|")) and not order.startswith(("move||trash|", "move|trash||"))
        if is_counted and isinstance(before, Count) and isinstance(after, Count) and filled.is_typed(after):
            filled.set(PILE, max(0, filled[after] + after.usual - before.usual))
    return filled


def _advice(sheet: Sheet, opponents: str) -> dict[str, Any]:
    preset, players = sheet.preset, len(sheet.names)
    request = preset.kept(("request", players), lambda: preset.request(players))
    with SETTING_UP:
        teller = described_table(request, sheet.description())
    coach = preset.kept(("coach", players, opponents), lambda: coach_for(request, teller, "master", opponents))
    decision = teller.decision()
    counsel = coach.counsel(decision)
    return {"hint": counsel, "question": teller.question(), "moves": decision.names, "assumption": coach.assumption}


def _answer(sheet: Sheet, opponents: str) -> dict[str, Any]:
    try:
        sheet.check_typing()
        return _advice(sheet, opponents) if sheet.filled.text(ADVISE) else {}
    except TableError as error:
        where = f" Check “{sheet.label(error.key)}”." if error.key in sheet.entries else ""
        return {"complaint": error.cause + where, "marked": error.key}
    except InputError as error:
        return {"complaint": str(error)}


def _kind_of(entry: Entry) -> str:
    return "Choice" if isinstance(entry, Seat) else type(entry).__name__


@ADVISING.get("/table", endpoint="sheet")
def sheet_page() -> Any:
    presets = [each for each in lobby().presets if each.game.table_format]
    if not presets:
        raise InputError(f"{lobby().presets[0].title} has no advice at a real table, as its turns begin in its code.")
    texts = flask.request.args.to_dict(flat=False)
    if orders := texts.pop("do", None):
        fields = _after(presets, Filled(texts), orders).texts
        kept = {key: [text for text in each if text] for key, each in fields.items() if key}
        return flask.redirect(f"{flask.url_for('.sheet')}?{urlencode(kept, True)}", 303)
    sheet = Sheet(presets, Filled(texts))
    filled, game, rules = sheet.filled, sheet.preset.game, sheet.rules
    opponents = filled.text("opponents") if filled.text("opponents") in OPPONENTS else next(iter(OPPONENTS))
    placed = collections.Counter(
        card for each in sheet.entries.values() if isinstance(each, Cards) for card in filled[each]
    )
    faces, prompt = game.narrator(rules).faces, sheet.format.prompt(rules, sheet.names, filled)
    events: dict[str, list[tuple[str, str]]] = {}
    for event in prompt.events:
        events.setdefault(event.card, []).append((event.label, "|".join(map(str, ("event", *event.words)))))
    return flask.render_template(
        "sheet.html",
        presets=presets,
        sheet=sheet,
        filled=filled,
        levels=OPPONENTS,
        opponents=opponents,
        zones={
            each.key: (group.title, each) for group in sheet.groups for each in group.entries if isinstance(each, Cards)
        },
        faces={key: faces[card] for key, card in game.cards(rules).items()},
        used_up=[key for key, count in game.dealt_copies(rules).items() if placed[key] >= count],
        opened=filled.text(OPEN),
        who=(WHO, filled.number(WHO) % len(sheet.names)),
        prompt=prompt.question,
        events=events,
        kind_of=_kind_of,
        **_answer(sheet, opponents),
    )
