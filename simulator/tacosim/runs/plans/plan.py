"""A plan: everything that decides a study's games, as plain data that can be stored or sent."""

import itertools
import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from tacosim import limits
from tacosim.engine.game import Game
from tacosim.errors import InputError
from tacosim.games import find_game
from tacosim.houserules.settings import Rules
from tacosim.houserules.teams import side_count
from tacosim.houserules.writing import as_assignment, changes
from tacosim.learning.players import SavedPlayer
from tacosim.runs.plans.pace import whole
from tacosim.runs.plans.strategy import with_params
from tacosim.scripting.script import Params
from tacosim.scripting.source import Source

SEED_STEP = 10**12 + 39  # between arms that need unrelated deals
ANALYSIS_VERSION = 2  # 1 has no `clear_for`, and takes an `=` goal as met by the nearest


@dataclass(frozen=True)
class Entrant:
    label: str
    script: str  # a key of the plan's scripts
    overrides: Params
    network: str | None = None  # a key of the plan's networks, for a script that asks one
    saved_as: str | None = None  # how a command line names it with its saved player


@dataclass(frozen=True)
class Arm:
    """One setting in which the plan's games are played. A study's treatment goes to the first entrant."""

    name: str
    rules: Rules
    lineup: tuple[Entrant, ...]  # if it is longer than the table, each game draws from it
    players: int
    facets: Mapping[str, Any] = field(default_factory=dict)  # what the arm stands for in its study
    tracking: bool = False
    card: str | None = None  # dealt first
    points: int = 0  # a head start
    serve_turn: int = 0  # the turn on which that card must be played
    seed_offset: int = 0
    fixed_seats: bool = False  # entrant k sits in seat k
    # The keys of the trainings that play in each network's place. Game i is played by training i mod their count.
    trainings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    level: str = ""  # of play, in a study that is made at several
    counts_cards: bool = False  # it keeps the opening hands, and what the first entrant did with its cards
    # If set, the sums come from ordinary deals at this seed offset, and the arm's own games are played only for rows.
    evidence_offset: int = 0
    unlearnt: str = ""  # why its network does not know these rules, if that is so

    @property
    def sides(self) -> int:
        """How many can win: the teams, or else the seats."""
        return side_count(self.rules, self.players)

    @property
    def places(self) -> int:
        """How many entrants one game has. Each takes a whole team, unless the line-up names every seat."""
        return self.players if len(self.lineup) == self.players else self.sides

    @property
    def training_count(self) -> int:
        return max(map(len, self.trainings.values()), default=1)

    def networks_of(self, key: str) -> Sequence[str]:
        """The keys of the networks that play in this one's place."""
        return self.trainings.get(key, [key])

    @property
    def evidence(self) -> "Arm":
        """The arm whose games are summed in this one's place, which is usually itself."""
        if not self.evidence_offset:
            return self
        name, offset = f"{self.name}: ordinary deals", self.evidence_offset
        return replace(self, name=name, card=None, seed_offset=offset, evidence_offset=0)

    @property
    def is_side_arm(self) -> bool:
        """True if it only gives a column to the arm before it."""
        return "column" in self.facets


@dataclass(frozen=True)
class Plan:
    command: str
    game_name: str
    seed: int
    games: int
    arms: tuple[Arm, ...]
    scripts: Mapping[str, Source]
    precision: float | None = None
    details: Mapping[str, Any] = field(default_factory=dict)
    arguments: tuple[str, ...] = ()  # of the command that repeats it, without the seed and the size
    game_version: int = 1  # of the game's behaviour, when the first games were played
    rules_name: str = ""  # the user's own name for the rules that the arms start from
    adapt: int = 0  # the games for which each network trains under each arm's rules
    default_lineup: bool = False  # the user named no strategy
    aside: Mapping[str, list[int]] = field(default_factory=dict)  # sums of games played first, and not kept as rows
    trainings: int = 1  # of each network under each arm's rules
    has_separate_starts: bool = False  # no two of those trainings began as one network
    analysis_version: int = 1  # a stored study keeps the methods that it began with
    game_definition: Mapping[str, Any] | None = None  # of a user's game, with its text
    networks: Mapping[str, SavedPlayer] = field(default_factory=dict)  # stored and sent beside the plan

    @property
    def game(self) -> Game:
        return find_game(self.game_name, self.game_definition)

    def arm_seed(self, arm: Arm) -> int:
        return (self.seed + arm.seed_offset) % 2**63

    def base_rules_name(self) -> str:
        """A plan without a name for its rules has their settings in its command line."""
        settings = [value for option, value in itertools.pairwise(self.arguments) if option == "--set"]
        return self.rules_name or ",".join(settings) or "classic"

    def rules_of(self, arm: Arm) -> str:
        return f"{self.base_rules_name()}, arm {arm.name}" if len(self.arms) > 1 else self.base_rules_name()

    def functions(self) -> list[str]:
        """The strategies that have no text to store."""
        return [source.name for source in self.scripts.values() if not source.files]

    def command_line(self) -> str:
        size = ["--test-games" if self.command == "train" else "--games", str(self.games)]
        if self.precision:
            size += ["--precision", str(self.precision)]
        game = ["--game", self.game.typed] if self.command == "tune" else [self.game.typed]
        return shlex.join(["tacosim", self.command, *game, *self.arguments, *size, "--seed", str(self.seed)])

    def replay_line(self, arm: Arm, game_id: int) -> str:
        lineup = [
            typed_strategy(self.scripts[entrant.script], entrant.overrides, entrant.saved_as) for entrant in arm.lineup
        ]
        words = ["tacosim", "replay", self.game.typed, *lineup, *rules_arguments(self.game, arm.rules)]
        treatment = {"--card": arm.card, "--points": arm.points, "--serve-turn": arm.serve_turn}
        options = {"--players": arm.players} if arm.players != len(lineup) else {}
        options |= {name: value for name, value in treatment.items() if value}  # type: ignore[misc]
        options |= {"--seed": self.arm_seed(arm), "--game-id": game_id}
        if arm.fixed_seats:
            words.append("--fixed-seats")
        return shlex.join(words + [str(word) for option in options.items() for word in option])


def typed_strategy(source: Source, overrides: Params, saved_as: str | None = None) -> str:
    return with_params(saved_as or source.path or source.name, overrides)


def repeated(option: str, values: Iterable[str]) -> list[str]:
    return [word for value in values for word in (option, value)]


def rules_arguments(game: Game, rules: Rules) -> list[str]:
    return repeated("--set", (as_assignment(key, value) for key, value in changes(game, rules).items()))


def check_treatment(game: Game, arm: Arm) -> None:
    whole("points", arm.points, -1000, 1000)
    whole("serve_turn", arm.serve_turn, 0, limits.CARDS)
    if arm.card is not None and not game.dealt_copies(arm.rules).get(arm.card):
        raise InputError(f"The deck has no {arm.card} to deal. Add one, or choose another --card.")
    if (arm.points and not game.star) or (arm.serve_turn and not (game.star and arm.card == game.star.key)):
        raise InputError("--points and --serve-turn repeat an arm of `value --detail`, and this is not one.")
