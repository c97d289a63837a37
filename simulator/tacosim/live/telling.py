"""A session's story, as lines to read and as rows to analyse."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from tacosim.engine.game import Game, Happening
from tacosim.engine.plainview import plain
from tacosim.engine.records import NO_TARGET, UNKNOWN
from tacosim.engine.story import ENTRY
from tacosim.houserules.settings import Rules
from tacosim.live.session import Session

if TYPE_CHECKING:
    import pandas as pd

Columns: TypeAlias = dict[str, np.ndarray]


def counted_from(names: Sequence[str], seat: int) -> list[str]:
    return [*names[seat:], *names[:seat]]


class Storyteller:
    """Tells what `viewer` knows, or everything if that is None."""

    def __init__(self, session: Session, viewer: int | None, names: Sequence[str] | None = None) -> None:
        self.session, self.viewer, self.narrator = session, viewer, session.game.narrator(session.arm.rules)
        self.names = names or [f"{label} ({seat})" for seat, label in enumerate(session.labels())]
        self._told = 0

    def news(self) -> list[str]:
        """What has happened since the last call."""
        happenings = self.session.happenings(self._told, self.viewer)
        self._told = self.session.story_length
        return self.narrator.narrate(happenings, self.names)

    def table(self) -> list[str]:
        seat = self.viewer or 0
        truth = plain(self.session.state) if self.viewer is None else None
        lines = self.narrator.describe_table(self.session.view(seat), counted_from(self.names, seat), truth)
        return [f"  | {line}" for line in lines]

    def move_names(self) -> list[str]:
        names = counted_from(self.names, self.session.decider or 0)
        return [self.narrator.describe_move(move, names) for move in self.session.moves()]

    def outcome(self) -> list[str]:
        session = self.session
        scores = ", ".join(f"{name} {score}" for name, score in zip(self.names, session.scores))
        verdict = "The game is unfinished" if session.winner is None else f"{self.names[session.winner]} wins"
        return ["", *self.table(), f"Scores: {scores}.", f"{verdict} after {session.state['turns']} turns."]


def event_columns(entries: np.ndarray, first_game: int, players: int) -> Columns:
    """A story's entries, as narrow as they can be. Scores are those at the end of the last whole turn."""
    game = entries["game"].astype(np.int64)
    steps = np.arange(len(game)) - np.searchsorted(game, np.arange(game[-1] + 1 if len(game) else 0))[game]
    columns: Columns = {"game_id": game + first_game, "step": steps.astype(np.int32), "turn": entries["turn"].copy()}
    columns |= {name: entries[name].astype(np.int8) for name in ("seat", "action", "card", "target")}
    columns["gauge"] = entries["gauge"].copy()
    return columns | {f"score_{seat}": entries["scores"][:, seat].copy() for seat in range(players)}


def no_events(players: int) -> Columns:
    return event_columns(np.empty(0, ENTRY), 0, players)


def events_frame(game: Game, rules: Rules, columns: Columns) -> "pd.DataFrame":
    import pandas as pd

    def named(codes: np.ndarray, names: Mapping[int, str]) -> pd.Categorical:
        places = np.full(128, -1, np.int8)
        places[list(names)] = range(len(names))
        return pd.Categorical.from_codes(places[codes], list(names.values()), validate=False)

    narrator, frame = game.narrator(rules), dict[str, Any](columns)
    frame["action"] = named(columns["action"], narrator.actions)
    frame["card"] = named(
        columns["card"], {card: key for key, card in game.cards(rules).items()} | {UNKNOWN: "unknown"}
    )
    for name in ("seat", "target"):
        frame[name] = pd.arrays.IntegerArray(columns[name], columns[name] == NO_TARGET)
    return pd.DataFrame({narrator.gauge if name == "gauge" else name: each for name, each in frame.items()}, copy=False)


def session_events(session: Session, viewer: int | None) -> "pd.DataFrame":
    """Scores can be secret, so a viewer gets none."""
    entries = np.zeros(len(happenings := session.happenings(0, viewer)), ENTRY)
    for name in Happening._fields[:-1]:
        entries[name] = [getattr(each, name) for each in happenings]
    players = session.arm.players if viewer is None else 0
    for entry, happening in zip(entries, happenings):
        entry["scores"][:players] = happening.scores[:players]
    return events_frame(session.game, session.arm.rules, event_columns(entries, session.game_id, players))
