"""The games on one server. Each is saved after every change, and has a lock of its own."""

import collections
import contextlib
import itertools
import secrets
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import flask

from tacosim import limits
from tacosim.errors import InputError
from tacosim.live.coaching.coach import Counsel
from tacosim.live.match import Match, Progress
from tacosim.live.sources import Games
from tacosim.web.offerings import SETTING_UP, Offering
from tacosim.web.saves import SavedGame, Saves

MOST_IN_MEMORY, LOCKS = 32, 256


@dataclass
class Sitting:
    key: str
    offering: Offering
    saved: SavedGame
    match: Match
    hint: Counsel | None = None  # for the decision at hand

    def prepare_coach(self) -> None:
        if not self.match.venue.has_coach_at(self.match.session):
            with SETTING_UP:
                self.match.venue.coach_at(self.match.session)


class Lobby:
    def __init__(self, offerings: Sequence[Offering], saves: Saves, stored: dict[str, Games], seed: int | None) -> None:
        """With a `seed`, the new games take it and the numbers after it."""
        self.offerings, self.saves, self.stored = offerings, saves, stored
        self._seeds = None if seed is None else itertools.count(seed)
        self._sittings: collections.OrderedDict[str, Sitting] = collections.OrderedDict()
        self._locks = [threading.Lock() for _ in range(LOCKS)]

    def new_seed(self) -> int:
        return next(self._seeds) % (limits.SEED + 1) if self._seeds else secrets.randbelow(limits.SEED)

    def _offering_of(self, saved: SavedGame) -> Offering | None:
        fitting = (each for each in self.offerings if (each.identity, each.changes) == (saved.game, saved.changes))
        return next(fitting, None)

    def games(self) -> Iterator[tuple[str, Offering, SavedGame]]:
        """The saved games that this server can open, the latest first."""
        for key in self.saves.latest_first():
            with contextlib.suppress(InputError):
                if offering := self._offering_of(saved := self.saves.read(key)):
                    yield key, offering, saved

    def start(self, offering: Offering, players: int, opponents: str, progress: Progress) -> str:
        key, match = self.saves.new_key(), Match(offering.venue(players, opponents), progress)
        saved = SavedGame(offering.identity, offering.game.version, offering.changes, players, opponents, progress)
        self.save(Sitting(key, offering, saved, match))
        return key

    def _opened(self, key: str) -> Sitting:
        saved = self.saves.read(key)
        if (sitting := self._sittings.pop(key, None)) and sitting.saved.revision == saved.revision:
            return sitting
        offering = self._offering_of(saved)
        if offering is None:
            raise InputError("That game has other rules than this server. Start the server with its rules again.")
        rules = offering.game.stored_rules(saved.changes, saved.game_version)
        venue = offering.venue(saved.players, saved.opponents, rules)
        return Sitting(key, offering, saved, Match(venue, saved.progress))

    @contextlib.contextmanager
    def sitting(self, key: str) -> Iterator[Sitting]:
        """After an error, the game is read afresh from its file."""
        with self._locks[hash(key) % LOCKS]:
            sitting = self._opened(key)
            yield sitting
            self._sittings[key] = sitting
            if len(self._sittings) > MOST_IN_MEMORY:
                self._sittings.popitem(last=False)

    def save(self, sitting: Sitting) -> None:
        match, revision = sitting.match, sitting.saved.revision + 1
        status = match.teller.outcome()[-1] if match.is_over else f"At turn {match.session.state['turns']}."
        now = replace(sitting.saved, progress=match.progress, status=status, is_over=match.is_over, revision=revision)
        self.saves.write(sitting.key, now)
        sitting.saved, sitting.hint = now, None


def lobby() -> Lobby:
    return flask.current_app.config["LOBBY"]
