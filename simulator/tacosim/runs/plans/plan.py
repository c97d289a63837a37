"""A plan: everything that decides a study's games, as plain data that can be stored or sent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any

from msgspec import Meta

from tacosim import limits
from tacosim.engine.game import Game
from tacosim.errors import InputError
from tacosim.games import find_game
from tacosim.houserules.resolve import as_list
from tacosim.houserules.settings import Rules
from tacosim.houserules.teams import side_count
from tacosim.houserules.writing import as_assignment, changes
from tacosim.learning.players import SavedPlayer
from tacosim.runs.plans.pace import whole
from tacosim.runs.plans.strategy import with_params
from tacosim.scripting.script import Params
from tacosim.scripting.source import Source
from tacosim.text import command_line

SEED_STEP = 10**12 + 39  # between arms that need unrelated deals
MAIN = "main"  # the role of the arms that a study is about
Seed = Annotated[int, Meta(ge=0, le=limits.SEED)]


@dataclass(frozen=True)
class Entrant:
    label: str
    script: str  # a key of the plan's scripts
    overrides: dict[str, int | float]
    network: str | None = None  # a key of the plan's networks, for a script that asks one
    saved_as: str | None = None  # how a command line names it with its saved player


@dataclass(frozen=True)
class Arm:
    """One setting in which the plan's games are played. A study's treatment goes to the first entrant."""

    name: str
    rules: Mapping[str, Any]
    lineup: tuple[Entrant, ...]  # if it is longer than the table, each game draws from it
    players: int
    role: str = MAIN  # in its study
    facets: Mapping[str, Any] = field(default_factory=dict)  # the columns that name it in the study's tables
    level: str = ""  # of play, in a study that is made at several
    seed_offset: Seed = 0
    fixed_seats: bool = False  # entrant k sits in seat k
    card: str | None = None  # dealt first
    points: int = 0  # a head start
    hold_until: int | None = None  # the size of the pile at which that card must be served
    tracking: bool = False  # it keeps every figure
    tracked_games: Seed = 0  # without that, so many first games still note who leads
    counts_cards: bool = False  # it keeps the opening hands, and what the first entrant did with its cards
    draws_beside: str | None = None  # it sums what each draw is worth beside this card, or with "" beside any
    # The keys of the trainings that play in each network's place. Game i is played by training i mod their count.
    trainings: Mapping[str, Sequence[str]] = field(default_factory=dict)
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
    def studied_entrants(self) -> list[bool]:
        """Pool all entrants that use the first one's strategy, if the seats rotate."""
        alike = [each.label == self.lineup[0].label and not self.fixed_seats for each in self.lineup]
        return [True, *alike[1:]]


class Networks(dict[str, SavedPlayer]):
    """A plan's networks by their keys. They are stored and sent beside its JSON."""


@dataclass(frozen=True)
class Adaptation:
    """The training that a plan's networks get under each arm's rules, before any game."""

    games: Annotated[int, Meta(ge=1, le=limits.MOST_GAMES)]
    seed: Seed = 0
    includes_saved: bool = False  # saved players adapt too, as they do when the user asks for it


@dataclass(frozen=True)
class Plan:
    game_name: str
    seed: Seed
    games: Annotated[int, Meta(ge=1, le=limits.MOST_GAMES)]
    arms: Annotated[tuple[Arm, ...], Meta(min_length=1, max_length=limits.ARMS)]
    scripts: Mapping[str, Source]
    precision: Annotated[float, Meta(gt=0, lt=0.5)] | None = None
    study: str = ""  # its name, and its own fields
    spec: Mapping[str, Any] = field(default_factory=dict)
    call: tuple[str, ...] = ()  # the command that repeats it, without the seed and the size
    size_option: str = "--games"
    names_arms: bool = True  # its rows have the column `arm`
    rules_name: str = "classic"  # the user's own name for the rules that the arms start from
    game_version: Annotated[int, Meta(ge=1)] = 1  # of the game's behaviour, when the games were last checked
    game_definition: Mapping[str, Any] | None = None  # of a user's game, with its text
    adaptation: Adaptation | None = None
    trainings: Annotated[int, Meta(ge=1, le=limits.TRAININGS)] = 1  # of each network under each arm's rules
    has_separate_starts: bool = False  # no two of those trainings began as one network
    is_ready: bool = False  # its networks have adapted
    leaves_out_master: bool = False  # which would have had too many rules to learn
    networks: Networks = field(default_factory=Networks)

    @property
    def game(self) -> Game:
        return find_game(self.game_name, self.game_definition)

    def arm_seed(self, arm: Arm) -> int:
        return (self.seed + arm.seed_offset) % 2**63

    def rules_of(self, arm: Arm) -> str:
        return f"{self.rules_name}, arm {arm.name}" if len(self.arms) > 1 else self.rules_name

    def functions(self) -> list[str]:
        """The strategies that have no text to store."""
        return [source.name for source in self.scripts.values() if not source.files]

    def command_line(self, *more: str) -> str:
        size = [self.size_option, str(self.games)]
        if self.precision:
            size += ["--precision", str(self.precision)]
        return command_line("tacosim", *self.call, *more, *size, "--seed", self.seed)

    def replay_line(self, arm: Arm, game_id: int) -> str:
        lineup = [
            typed_strategy(self.scripts[entrant.script], entrant.overrides, entrant.saved_as) for entrant in arm.lineup
        ]
        options = {
            "set": assignments(self.game, arm.rules),
            "players": arm.players if arm.players != len(lineup) else None,
            "card": arm.card,
            "points": arm.points or None,
            "hold_until": arm.hold_until,
            "fixed_seats": arm.fixed_seats or None,
            "seed": self.arm_seed(arm),
            "game_id": game_id,
        }
        return command_line("tacosim", "replay", self.game.typed, *lineup, *option_words(options))


def typed_strategy(source: Source, overrides: Params, saved_as: str | None = None) -> str:
    return with_params(saved_as or source.path or source.name, overrides)


def option_words(options: Mapping[str, Any]) -> list[str]:
    """Arguments of a function as the options of its command. Those that are None are left out."""
    words = []
    for name, given in options.items():
        option = name.replace("_", "-")
        for value in as_list(given):
            words += [f"--{'' if value else 'no-'}{option}"] if isinstance(value, bool) else [f"--{option}", str(value)]
    return words


def assignments(game: Game, rules: Rules) -> list[str]:
    return [as_assignment(key, value) for key, value in changes(game, rules).items()]


def check_treatment(game: Game, arm: Arm) -> None:
    whole("points", arm.points, -1000, 1000)
    whole("hold_until", arm.hold_until or 0, 0, limits.CARDS)
    for card in filter(None, (arm.card, arm.draws_beside)):
        if not game.dealt_copies(arm.rules).get(card):
            raise InputError(f"The deck has no {card} to deal. Add one, or choose another --card.")
    is_star = game.star and arm.card == game.star.key
    if (arm.points and not game.star) or (arm.hold_until is not None and not is_star):
        raise InputError("--points and --hold-until repeat an arm of `value`, and this is not one.")


def network_keys(arms: Sequence[Arm]) -> list[str]:
    seated = [each.network for arm in arms for each in arm.lineup if each.network]
    return list(dict.fromkeys([*seated, *(key for arm in arms for keys in arm.trainings.values() for key in keys)]))
