"""The decisions that the loop hands to Python."""

import sys
import threading

import numpy as np

from tacosim.compiler.intrinsics import as_argument
from tacosim.engine import loop
from tacosim.engine.records import Record
from tacosim.runs.plans.plan import Arm
from tacosim.runs.seats.contestants import Contestants
from tacosim.scripting.interpreter import Interpreter
from tacosim.scripting.player import Player

ILLEGAL = "it returned a move that is not legal. Return one of moves, unchanged"


class Asker:
    """An asker serves one job. NumPy is slow to find a record's fields, so they are found once."""

    # Interpreted scripts share `random` and their globals, so one thread of a process runs them at a time.
    lock = threading.RLock()

    def __init__(self, contestants: Contestants, arm: Arm, job: Record, *also_interpreted: Player) -> None:
        self.job, self._interpreted = job, [*contestants.interpreted, *also_interpreted]
        table = np.asarray(job)["table"]
        self._game_id, self._seating = np.asarray(job)["game_id"].item, job["seating"].item
        self._decider, self._move_count = table["state"]["decider"].item, table["move_count"].item
        self._codes, self._views = table["moves"], list(table["views"])
        self._players = [contestants.player(arm, entrant) for entrant in arm.lineup]
        self._interpreters: dict[tuple[int, Player], Interpreter] = {}
        self._game_begun = -1

    @property
    def player(self) -> Player:
        return self._players[self._seating(self._decider())]

    @property
    def view(self) -> Record:
        return self._views[self._decider()]

    @staticmethod
    def seed_python(key: int) -> None:
        loop.seed_libraries(None, key, 0, 0)
        if torch := sys.modules.get("torch"):
            torch.default_generator.manual_seed(key)

    def begin_game(self) -> None:
        """Seed the scripts and reset their globals, once for each game."""
        if self._game_begun == self._game_id():
            return
        self._game_begun, key = self._game_id(), int(self.job["game_key"])
        self.seed_python(key)
        for player in self._interpreted:
            player.begin_game(key)
        for interpreter in self._interpreters.values():
            interpreter.begin_game()

    def _choice(self, answer: int, count: int) -> int:
        codes = self._codes[:count].tolist() if answer >= 0 else ()
        if answer >= 0 and answer & 0xFFFFFFFF not in codes:
            raise ValueError(ILLEGAL)
        return ~answer if answer < 0 else codes.index(answer & 0xFFFFFFFF)

    def interpret(self) -> int:
        self.begin_game()
        seat, count = self._decider(), self._move_count()
        player = self._players[self._seating(seat)]
        interpreter = self._interpreters.get((seat, player))
        if interpreter is None:
            interpreter = self._interpreters[seat, player] = player.interpreter(self._views[seat], self.job)
        return self._choice(interpreter.decide(count), count)

    def ask(self) -> int:
        """The index of the move that the decider's script makes, compiled if it can be."""
        entry, count = self.player.entry, self._move_count()
        return self._choice(entry.call(as_argument(self.view), count, 0, 0), count) if entry else self.interpret()
