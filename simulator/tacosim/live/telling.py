"""A game as one seat is told it: its story, its events and its menus."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from tacosim.engine.game import Face, Game, Happening, Place, Zone
from tacosim.engine.plainview import plain
from tacosim.engine.records import NO_CARD, NO_TARGET, UNKNOWN, Record
from tacosim.engine.story import ENTRY
from tacosim.houserules.settings import Rules
from tacosim.live.session import Session
from tacosim.render.html import Film, Scene
from tacosim.text import ME, listed

if TYPE_CHECKING:
    import pandas as pd

# A session's story, as lines to read and as rows to analyse.

Columns: TypeAlias = dict[str, np.ndarray]
Item = TypeVar("Item")
COLUMNS = ("game_id", "step", "turn", "seat", "strategy", "action", "card", "target", "gauge")


def counted_from(by_seat: Sequence[Item], seat: int) -> list[Item]:
    return [*by_seat[seat:], *by_seat[:seat]]


def _zone_text(zone: Zone, faces: Mapping[int, Face]) -> str:
    known = [faces[card].short or faces[card].title for card in zone.cards if card != UNKNOWN]
    if zone.is_stack and known and zone.cards[-1] != UNKNOWN:
        return f"{len(zone.cards)} cards, with {known[-1]} on top"
    parts = [name if copies == 1 else f"{name} x{copies}" for name, copies in Counter(known).items()]
    hidden = len(zone.cards) - len(known)
    return ", ".join([*parts, f"{hidden} hidden"] if hidden else parts) or "none"


def _place_lines(place: Place, faces: Mapping[int, Face]) -> list[str]:
    parts = [*map(" ".join, place.facts), *(f"{zone.name} {_zone_text(zone, faces)}" for zone in place.zones)]
    lines = [f"{place.name}: {' | '.join(parts)}"] if parts else []
    if place.track:
        first, *spaces, last = (f"[{each}]" if at == place.pawn else each for at, each in enumerate(place.track))
        lines.append(f"Board: {first} < {' '.join(spaces)} > {last}")
    return lines


@dataclass(frozen=True)
class Decision:
    """All that the coach needs to know of one. The lists have an entry for each move."""

    table: Record
    view: Record
    turn: int
    players: list[str]  # counted from the decider
    names: list[str]
    oddness: list[int]

    @property
    def moves(self) -> range:
        return range(len(self.names))

    @property
    def codes(self) -> list[int]:
        return self.table["moves"][: len(self.names)].tolist()

    def quoted(self, move: int) -> str:
        return f'"{self.names[move]}"'


class Storyteller:
    """Tells what `viewer` knows, or everything if that is None. A viewer who is spoken to is "me" in its moves."""

    def __init__(
        self, session: Session, viewer: int | None, names: Sequence[str] | None = None, is_spoken_to: bool = False
    ) -> None:
        self.session, self.viewer, self.narrator = session, viewer, session.game.narrator(session.arm.rules)
        self.names = names or [f"{label} ({seat})" for seat, label in enumerate(session.labels())]
        self._told, self._is_spoken_to = 0, is_spoken_to

    def new_cards(self) -> list[str]:
        cards = self.narrator.new_cards
        return ["New cards:", *(f"  {line}" for line in cards)] if cards else []

    def news(self) -> list[str]:
        """What has happened since the last call."""
        first, self._told = self._told, self.session.story_length
        return self.story(first)

    def story(self, first: int = 0) -> list[str]:
        return self.narrator.narrate(self.session.happenings(first, self.viewer), self.names)

    def _sight(self) -> tuple[Any, list[str], Any]:
        """A person who has played a game sees everything at its end."""
        if self.viewer is None or (self._is_spoken_to and self.session.decider is None):
            return self.session.view(0, has_history=False), list(self.names), plain(self.session.state)
        return self.session.view(self.viewer, has_history=False), counted_from(self.names, self.viewer), None

    def table(self) -> list[str]:
        places = self.narrator.places(*self._sight())
        return [f"  | {line}" for place in places for line in _place_lines(place, self.narrator.faces)]

    def places(self) -> list[Place]:
        """The seats, counted from the viewer's, and then the middle."""
        view, names, truth = self._sight()
        *seats, middle = self.narrator.places(view, names, truth)
        return [*counted_from(seats, 0 if truth is None else self.viewer or 0), middle]

    def _deciders_names(self) -> list[str]:
        names = counted_from(self.names, self.session.decider or 0)
        return [ME, *names[1:]] if self._is_spoken_to else names

    @property
    def may_pause(self) -> bool:
        """A user's game stops only where a seat has a choice, and whether a rival has one can be a secret."""
        return (
            not self.session.game.engine.consults or self.viewer is None or self.session.decider in (self.viewer, None)
        )

    def question(self) -> str:
        return self.session.built_question or self.narrator.describe_question(
            self.session.view(self.session.decider or 0, has_history=False), self._deciders_names()
        )

    def move_names(self) -> list[str]:
        return [self.narrator.describe_move(move, self._deciders_names()) for move in self.session.moves()]

    def decision(self) -> Decision:
        session, view = self.session, self.session.view_record(self.session.decider or 0)
        oddness = [int(session.game.encoding.oddness_of(view, move)) for move in session.moves()]
        players = [ME, *self._deciders_names()[1:]]
        table = session.snapshot()
        table["heartbeat"] = 1  # as at a first decision: it seeds the strategies, and a position has one hint
        return Decision(table, view, int(session.state["turns"]), players, self.move_names(), oddness)

    def film(self, title: str) -> Film:
        """The whole game so far, with a scene wherever the viewer learnt something."""
        scenes, teller = [], None
        for again in self.session.retraced():
            teller = teller or Storyteller(again, self.viewer, self.names)
            if teller.may_pause and (news := teller.news() + (teller.outcome()[-2:] if again.decider is None else [])):
                scenes.append(Scene(teller.places(), news, int(again.state["turns"])))
        return Film(title, self.narrator.faces, scenes)

    def outcome(self) -> list[str]:
        session = self.session
        sides = session.arm.sides
        scores = ", ".join(
            f"{listed(self.names[side::sides])} {sum(session.scores[side::sides])}" for side in range(sides)
        )
        nobody = "It is a draw" if session.arm.sides > 1 else "The game is lost"
        nobody = nobody if session.game.can_be_lost_by_all else "The game is unfinished"
        winners = [self.names[seat] for seat in session.winners]
        verdict = f"{listed(winners)} {'win' if winners[1:] else 'wins'}" if winners else nobody
        return ["", *self.table(), f"Scores: {scores}.", f"{verdict} after {session.state['turns']} turns."]


def event_columns(entries: np.ndarray, first_game: int, seatings: np.ndarray, scores: int) -> Columns:
    """A story's entries, as narrow as they can be. Scores are those at the end of the last whole turn.

    `seatings` has a row for each seat and a column for each game, with the entrant that sat there.
    """
    game = entries["game"].astype(np.int64)
    steps = np.arange(len(game)) - np.searchsorted(game, np.arange(game[-1] + 1 if len(game) else 0))[game]
    columns: Columns = {"game_id": game + first_game, "step": steps.astype(np.int32), "turn": entries["turn"].copy()}
    columns |= {name: entries[name].astype(np.int8) for name in ("seat", "card", "target")}
    columns |= {name: entries[name].copy() for name in ("action", "gauge")}
    is_nobody = entries["seat"] == NO_TARGET
    columns["strategy"] = np.where(is_nobody, -1, seatings[entries["seat"] * ~is_nobody, game]).astype(np.int8)
    columns = {name: columns[name] for name in COLUMNS}
    return columns | {f"score_{seat}": entries["scores"][:, seat].copy() for seat in range(scores)}


def no_events(players: int) -> Columns:
    return event_columns(np.empty(0, ENTRY), 0, np.empty((players, 0)), players)


def events_frame(game: Game, rules: Rules, labels: Sequence[str], columns: Columns) -> "pd.DataFrame":
    import pandas as pd

    def named(codes: np.ndarray, names: Mapping[int, str]) -> pd.Categorical:
        places = np.full(max([127, *names]) + 1, -1, np.int8 if len(names) < 128 else np.int16)
        places[list(names)] = range(len(names))
        return pd.Categorical.from_codes(places[codes], list(names.values()), validate=False)

    narrator, frame = game.narrator(rules), dict[str, Any](columns)
    frame["action"] = named(columns["action"], narrator.actions)
    frame["card"] = named(
        columns["card"], {card: key for key, card in game.cards(rules).items()} | {UNKNOWN: "unknown"}
    )
    strategies = list(dict.fromkeys(labels))
    places = np.array([*map(strategies.index, labels), -1], np.int8)
    frame["strategy"] = pd.Categorical.from_codes(places[columns["strategy"]], strategies, validate=False)
    for name in ("seat", "target"):
        frame[name] = pd.arrays.IntegerArray(columns[name], columns[name] == NO_TARGET)
    return pd.DataFrame({narrator.gauge if name == "gauge" else name: each for name, each in frame.items()}, copy=False)


def session_events(session: Session, viewer: int | None) -> "pd.DataFrame":
    """Scores can be secret, so a viewer gets none."""
    entries = np.zeros(len(happenings := session.happenings(0, viewer)), ENTRY)
    for name in Happening._fields[:-2]:
        entries[name] = [getattr(each, name) for each in happenings]
    players = session.arm.players if viewer is None else 0
    for entry, happening in zip(entries, happenings):
        entry["scores"][:players] = happening.scores[:players]
    columns = event_columns(entries, session.game_id, np.arange(session.arm.players)[:, None], players)
    return events_frame(session.game, session.arm.rules, session.labels(), columns)


# A decision's moves as a person meets them: grouped by card, and found by a few typed words.


class Offer(NamedTuple):
    """The moves that name one card, or else those that name none."""

    card: int
    is_spent: bool
    moves: dict[int, str]  # what each is called, by its index

    @property
    def is_one_tap(self) -> bool:
        return len(self.moves) == 1 and not next(iter(self.moves.values())).startswith("discard")


def offers_of(teller: Storyteller) -> list[Offer]:
    offers: dict[tuple[int, bool], Offer] = {}
    for index, (move, name) in enumerate(zip(teller.session.moves(), teller.move_names())):
        card, is_spent = teller.narrator.card_of(move)
        key = (card, is_spent and card != NO_CARD)
        offers.setdefault(key, Offer(*key, {})).moves[index] = name
    return sorted(offers.values(), key=lambda offer: offer.card)


def without_title(name: str, title: str) -> str:
    """Beside its card, "serve Food +2 to Ana" is "serve to Ana"."""
    return " ".join(name.replace(title, "", 1).split()) or "choose"


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+|\d+", text.casefold())


def _fits(typed: Sequence[str], words: Sequence[str]) -> bool:
    """True if each typed word starts another word of the name. A number must be whole."""
    left = list(words)
    for word in typed:
        found = [each for each in left if each == word or (each.startswith(word) and not word.isdecimal())]
        if not found:
            return False
        left.remove(min(found, key=len))
    return True


def moves_meant(typed: str, names: dict[int, str]) -> list[int]:
    """The moves that some words could mean, such as "food 2" or "crow ana". A move's whole name means only it."""
    words = _words(typed)
    exact = [move for move, name in names.items() if _words(name) == words]
    return exact or [move for move, name in names.items() if words and _fits(words, _words(name))]
