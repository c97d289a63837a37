"""What games leave behind: their figures as columns, and summaries as exact integer sums."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from tacosim import limits
from tacosim.engine.game import Game
from tacosim.engine.loop import CORE_FIGURES, CORE_SEAT_FIGURES, FIGURE_SLOTS, FIRST_CARD_SLOT, LEADS, SEAT_FIGURE_SLOTS
from tacosim.engine.records import KIND_SLOTS, USES
from tacosim.houserules.settings import Rules
from tacosim.runs.plan import Arm

# Summaries as exact integer sums, so that where batches begin and end cannot show.

Sums: TypeAlias = dict[str, list[int]]
FEW_COLUMNS = 4


def moments(*columns: np.ndarray) -> list[int]:
    """The count, the sum of each column, and the sum of each product of two, as a square."""
    block = np.array(columns, dtype=np.int64)
    largest = max(int(block.max()), -int(block.min()))
    bound = largest**2 * block.shape[1]
    exact = block if bound < 2**63 else block.astype(object)
    if bound < 2**53 and len(block) > FEW_COLUMNS:  # floats are as exact here, and multiply many times faster
        floats = block.astype(float)
        products = (floats @ floats.T).astype(np.int64)
    else:
        products = exact @ exact.T
    return [block.shape[1], *exact.sum(axis=1).tolist(), *products.ravel().tolist()]


def merged(total: Mapping[str, list[int]], more: Mapping[str, list[int]]) -> Sums:
    added = {key: [a + b for a, b in zip(total[key], sums)] if key in total else sums for key, sums in more.items()}
    return {**total, **added}


# How far a plan has been played.


@dataclass(frozen=True)
class Progress:
    games: int = 0  # of each arm, from game 0 without a gap
    seconds: float = 0.0
    complete: bool = False
    sums: Sums = field(default_factory=dict)

    def plus(self, games: int, sums: Sums, seconds: float) -> "Progress":
        return Progress(games, seconds, False, merged(self.sums, sums))


# The figures of a batch of games, as columns.

ALWAYS = ("winner_seat", "turns", "strategy", "score")


def column_slots(game: Game, arm: Arm) -> dict[str, int]:
    """The columns that an arm keeps, and where a job's figures hold each."""
    counted = {name for part in game.breakdowns(arm.rules) for name in (part.hits, part.chances)}
    tracked = (*CORE_FIGURES, *CORE_SEAT_FIGURES, *game.seat_figures(arm.rules), *game.stages.values())
    tracked += tuple(name for name in game.figures if " " in name)
    kept = {*ALWAYS, *game.plain_figures(arm.rules), *(tracked if arm.tracking else counted)}
    kept |= {LEADS} if arm.tracked_games else set()
    slots = {name: slot for slot, name in enumerate((*CORE_FIGURES, *game.figures)) if name in kept}
    for slot, name in enumerate((*CORE_SEAT_FIGURES, *game.seat_figures(arm.rules))):
        if name in kept:
            for seat in range(arm.players):
                slots[f"{name}_{seat}"] = FIGURE_SLOTS + seat * SEAT_FIGURE_SLOTS + slot
    return slots | _card_slots(game, arm) if arm.counts_cards else slots


def in_deck(game: Game, rules: Rules) -> list[str]:
    """The keys of the cards that can be dealt."""
    return [key for key, copies in game.dealt_copies(rules).items() if copies]


def _card_slots(game: Game, arm: Arm) -> dict[str, int]:
    """Their names have a space, as no stored column's has: "dealt food1_0" and "played food1"."""
    slots: dict[str, int] = {}
    numbers = game.cards(arm.rules)
    for key in in_deck(game, arm.rules):
        first = FIRST_CARD_SLOT + numbers[key]
        slots |= {f"dealt {key}_{seat}": first + seat * KIND_SLOTS for seat in range(arm.players)}
        slots |= {f"{use} {key}": first + place * KIND_SLOTS for place, use in enumerate(USES, limits.SEATS)}
    return slots


@dataclass(frozen=True)
class Rows:
    """One arm's games from `start` on. `strategy` is an index into the arm's line-up."""

    arm: Arm
    start: int
    columns: dict[str, np.ndarray]
    draws: np.ndarray | None = None  # the engine's sums, for each training

    def __getitem__(self, name: str) -> np.ndarray:
        return self.columns[name]

    def __len__(self) -> int:
        return len(self["turns"])

    def of_training(self, training: int, count: int) -> "Rows":
        """The games that one of `count` trainings played."""
        first = (training - self.start) % count
        columns = {name: each[first::count] for name, each in self.columns.items()}
        return Rows(self.arm, self.start + first, columns, None if self.draws is None else self.draws[[training]])

    def by_seat(self, name: str) -> np.ndarray:
        return np.array([self[f"{name}_{seat}"] for seat in range(self.arm.players)])

    def payoffs(self, winner: str = "winner_seat") -> np.ndarray:
        """A row for each seat: whether its side won, or with stakes, its side's score."""
        sides = np.arange(self.arm.players, dtype=np.int32) % self.arm.sides
        return self.scores_by_side()[sides] if self.arm.aim.has_stakes else self[winner] == sides[:, None]

    def scores_by_side(self) -> np.ndarray:
        scores, sides = self.by_seat("score"), self.arm.sides
        return scores if sides == len(scores) else scores.reshape(-1, sides, len(self)).sum(axis=0, dtype=np.int32)

    def entrants(self) -> np.ndarray:
        """Give each game's entrants, with a row for each place at the table."""
        return self.by_seat("strategy")[: self.arm.places]

    def winning_entrant(self, winner: str = "winner_seat") -> np.ndarray:
        """The place in the line-up of the entrant in the winning side's first seat, or -1."""
        seats = self[winner]
        return np.where(seats < 0, -1, np.take_along_axis(self.by_seat("strategy"), seats[None], 0)[0])

    def first_payoff(self, winner: str = "winner_seat") -> np.ndarray:
        if self.arm.places > self.arm.sides or self.arm.aim.has_stakes:
            first_seat = (self.by_seat("strategy") == 0).argmax(axis=0)
            return np.take_along_axis(self.payoffs(winner), first_seat[None], 0)[0]
        return self.winning_entrant(winner) == 0

    def is_labelled(self, entrants: np.ndarray, label: str) -> np.ndarray:
        return np.array([*(entrant.label == label for entrant in self.arm.lineup), False])[entrants]
