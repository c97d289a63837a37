"""A session's story, as lines to read and as rows to analyse."""

from collections.abc import Sequence
from typing import Any

from tacosim.engine.game import Game
from tacosim.engine.records import NO_TARGET, UNKNOWN
from tacosim.live.session import Session
from tacosim.runs.plan import Arm
from tacosim.scripting.plainview import plain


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


def event_rows(session: Session, viewer: int | None) -> list[dict[str, Any]]:
    """Scores are those at the end of the last whole turn. They can be secret, so a viewer gets none."""
    narrator = session.game.narrator(session.arm.rules)
    keys = {card: key for key, card in session.game.cards(session.arm.rules).items()} | {UNKNOWN: "unknown"}
    return [
        {
            "game_id": session.game_id,
            "step": step,
            "turn": happening.turn,
            "seat": None if happening.seat == NO_TARGET else happening.seat,
            "action": narrator.actions[happening.action],
            "card": keys.get(happening.card),
            "target": None if happening.target == NO_TARGET else happening.target,
            narrator.gauge: happening.gauge,
            **{f"score_{seat}": score for seat, score in enumerate(happening.scores) if viewer is None},
        }
        for step, happening in enumerate(session.happenings(0, viewer))
    ]


def event_columns(game: Game, arm: Arm) -> list[str]:
    scores = [f"score_{seat}" for seat in range(arm.players)]
    return ["game_id", "step", "turn", "seat", "action", "card", "target", game.narrator(arm.rules).gauge, *scores]


def events_frame(rows: list[dict[str, Any]], columns: list[str] | None = None) -> Any:
    import pandas as pd

    return pd.DataFrame(rows, columns=columns).astype({"seat": "Int8", "target": "Int8"} if rows or columns else {})
