"""A plan: everything that decides a study's games, as plain data that can be stored or sent."""

import json
import math
import numbers
import re
import sys
import zlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict, dataclass, field, replace
from decimal import Decimal
from typing import Annotated, Any

import msgspec
from msgspec import Meta

from tacosim import limits
from tacosim.engine.game import Aim, Game
from tacosim.engine.loop import MAX_POOL
from tacosim.errors import InputError, unknown
from tacosim.games import find_game
from tacosim.houserules.resolve import as_assignment, as_list, changes, check_table
from tacosim.houserules.settings import Rules, Whole, plain_text, side_count
from tacosim.learn.players import SavedPlayer
from tacosim.runs.lineup import with_params
from tacosim.scripts.load import Params, Source
from tacosim.text import command_line

# The options that change no game: how many are played, where, and how patiently.

DEFAULT_TIMEOUT = 20.0
SUFFIXES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}
GAME_COUNT = re.compile(r"(\d+|[1-9]\d{0,2}(?:[,_ ]\d{3})+|\d+(?:_\d+)+)(\.\d+)?(e\+?\d{1,3})? ?([kmb]?)")


def whole(name: str, value: Any, lowest: int, highest: int) -> int:
    if isinstance(value, numbers.Integral) and not isinstance(value, bool) and lowest <= int(value) <= highest:
        return int(value)
    raise InputError(f"{name} cannot be {value!r}. Write {Whole(lowest, highest).wanted}.")


def game_count(given: Any, name: str = "games") -> int:
    match = GAME_COUNT.fullmatch(plain_text(given).lower()[:100])
    # "1.000" is one to some people and a thousand to others.
    is_clear = match and (match[3] or match[4] or not match[2] or not isinstance(given, str))
    if match and is_clear:
        count = Decimal(re.sub("[,_ ]", "", match[1]) + (match[2] or "") + (match[3] or "")) * SUFFIXES[match[4]]
        if count > limits.MOST_GAMES:
            raise InputError(f"{name} cannot be {given}: the limit is 10^12.")
        if count >= 1 and count % 1 == 0:
            return int(count)
    raise InputError(f"{name} cannot be {given!r}. Write a whole number from 1, such as 5000, 200k, 1m or 1e6.")


def half_width(given: Any) -> float:
    text = plain_text(given)
    try:
        fraction = float(Decimal(text.removesuffix("%")) / (100 if text.endswith("%") else 1))
    except ArithmeticError:
        fraction = 0
    if not 0 < fraction < 0.5:
        raise InputError(f"precision cannot be {given!r}. Write a half-width under 50%, such as 0.1% or 0.001.")
    return fraction


class Pace:
    """The checked options that change no game."""

    def __init__(self, options: Mapping[str, Any], allowed: Any) -> None:
        for name in options:
            if name not in allowed.__annotations__:
                raise unknown("argument", name, allowed.__annotations__)
        given = {name: value for name, value in options.items() if value is not None}
        self.games = game_count(given["games"]) if "games" in given else None
        self.precision = half_width(given["precision"]) if "precision" in given else None
        workers = given["workers"] if "workers" in given else min(usable_cores(), limits.WORKERS)
        self.workers = whole("workers", workers, 1, limits.WORKERS)
        self.scheduler = given.get("scheduler")
        self.progress = bool(given.get("progress", sys.stderr.isatty()))
        self.timeout = given.get("timeout", DEFAULT_TIMEOUT)
        if not (isinstance(self.timeout, numbers.Real) and float(self.timeout) > 0):
            raise InputError(f"timeout cannot be {self.timeout!r}. Write a number of seconds above 0.")


def usable_cores() -> int:
    """This honours a container's quota."""
    import loky

    return loky.cpu_count()


SEED_STEP = 10**12 + 39  # between arms that need unrelated deals
MAIN = "main"  # the role of the arms that a study is about
INTERPRETED = "the game is not compiled, so it could train on only a few games"  # a reason for `unlearnt`
PRECISION_CHECKPOINTS, STOPPING_CHECKPOINTS = (1000, 1.2), (10_000, 1.5)  # the first, and their growth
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
    tips: tuple[str, ...] = ()  # that it follows, after those of its own script
    mentor: str | None = None  # the key of the network that a tip may hand decisions to
    tracking: bool = False  # it keeps every figure
    tracked_games: Seed = 0  # without that, so many first games still note who leads
    counts_cards: bool = False  # it keeps the opening hands, and what the first entrant did with its cards
    draws_beside: str | None = None  # it sums what each draw is worth beside this card, or with "" beside any
    # The keys of the trainings that play in each network's place. Game i is played by training i mod their count.
    trainings: Mapping[str, Sequence[str]] = field(default_factory=dict)
    aim: Aim = field(default_factory=Aim)
    unlearnt: str = ""  # why its network does not know these rules, if that is so

    @property
    def sides(self) -> int:
        """How many can win: the teams, or else the seats."""
        return self.aim.teams or side_count(self.rules, self.players)

    @property
    def par(self) -> float | None:
        """The win rate of an even match, where the rules fix one."""
        return None if self.aim.has_stakes or self.aim.has_draws or self.sides == 1 else 1 / self.sides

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
    may_stop: bool = False  # once the learning levels off
    includes_saved: bool = False  # saved players adapt too, as they do when the user asks for it


@dataclass(frozen=True)
class Plan:
    game_name: str
    seed: Seed
    games: Annotated[int, Meta(ge=1, le=limits.MOST_GAMES)]
    arms: Annotated[tuple[Arm, ...], Meta(min_length=1, max_length=limits.ARMS)]
    scripts: Mapping[str, Source]
    precision: Annotated[float, Meta(gt=0, lt=0.5)] | None = None
    may_stop: bool = False  # nobody chose its size, so it ends once its study would gain little from more games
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

    def next_checkpoint(self, games: int) -> int:
        """The first count above `games` at which it may stop. The counts never depend on the workers."""
        if not (self.precision or self.may_stop):
            return limits.MOST_GAMES
        checkpoint, growth = PRECISION_CHECKPOINTS if self.precision else STOPPING_CHECKPOINTS
        while checkpoint <= games:
            checkpoint = math.ceil(checkpoint * growth / 100) * 100
        return checkpoint

    @property
    def game(self) -> Game:
        return find_game(self.game_name, self.game_definition)

    def arm_seed(self, arm: Arm) -> int:
        return (self.seed + arm.seed_offset) % 2**63

    def prototype(self, arm: Arm) -> Arm:
        """The first arm, for one that differs from it only in its tips. A search has hundreds, to share its set-up."""
        first = self.arms[0]
        return first if arm.tips and replace(arm, name=first.name, tips=first.tips) == first else arm

    def rules_of(self, arm: Arm) -> str:
        return f"{self.rules_name}, arm {arm.name}" if len(self.arms) > 1 else self.rules_name

    def functions(self) -> list[str]:
        """The strategies that have no text to store."""
        return [source.name for source in self.scripts.values() if not source.files]

    def command_line(self, *more: str) -> str:
        size = [] if self.may_stop else [self.size_option, str(self.games)]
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
            "tip": list(arm.tips),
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
    seated += [arm.mentor for arm in arms if arm.mentor]
    return list(dict.fromkeys([*seated, *(key for arm in arms for keys in arm.trainings.values() for key in keys)]))


# A plan as JSON. What is read is checked as strictly as what is typed: the engine trusts its input.

NO_PART_OF_THE_WORK = ("scripts", "call", "game_version", "game_definition", "rules_name", "is_ready")


def require(holds: object, complaint: str) -> None:
    if not holds:
        raise ValueError(complaint)


def stored_game(stored: Mapping[str, Any]) -> Game:
    """This runs none of its code."""
    if definition := stored.get("game_definition"):
        source = msgspec.convert(definition["source"], Source)
        require(source.path and source.contents(), "its game has no file")
    return find_game(stored["game_name"], definition)


def _checked_arm(plan: Plan, arm: Arm) -> Arm:
    game = plan.game
    arm = replace(arm, rules=game.stored_rules(arm.rules, plan.game_version))
    check_table(game, arm.rules, arm.players)
    check_treatment(game, arm)
    require(arm.aim.teams >= 0 and arm.players % arm.sides == 0 and arm.aim.unit > 0, "its aim makes no sense")
    require(all(each.script in plan.scripts for each in arm.lineup), "an entrant has no script")
    require(arm.sides <= len(arm.lineup) <= MAX_POOL, f"{len(arm.lineup)} entrants cannot fill {arm.players} seats")
    require(not arm.fixed_seats or len(arm.lineup) == arm.places, "fixed seats need an entrant each")
    require(arm.draws_beside is None or game.counts_draws, "its game counts no draws")
    counts = {len(each) for each in arm.trainings.values()}
    require(len(counts) <= 1 and 1 <= arm.training_count <= limits.TRAININGS, "its trainings make no sense")
    return arm


def plan_from_json(stored: Mapping[str, Any], read_network: Callable[[str], SavedPlayer]) -> Plan:
    """A damaged plan raises ValueError."""
    plan, game = msgspec.convert(stored, Plan), stored_game(stored)
    arms = tuple(_checked_arm(plan, arm) for arm in plan.arms)
    require(len({arm.name for arm in arms}) == len(arms), "two arms share a name")
    for source in plan.scripts.values():
        source.contents()
    keys = network_keys(arms)
    require(all(re.fullmatch("[0-9a-f]{16}", key) for key in keys), "a network's key makes no sense")
    networks = Networks({key: read_network(key) for key in keys})
    require(
        all(each.key == key and each.fits(game) for key, each in networks.items()),
        "a network is not the one that played",
    )
    return replace(plan, arms=arms, networks=networks)


def plan_as_json(plan: Plan) -> dict[str, Any]:
    parts = asdict(replace(plan, networks=Networks()))
    del parts["networks"]
    return json.loads(json.dumps(parts))


def plan_checksum(stored: Mapping[str, Any]) -> int:
    """Settings at their defaults are left out, so that those of a later release change nothing."""
    game = stored_game(stored)
    arms = [{**arm, "rules": changes(game, arm["rules"])} for arm in stored["arms"]]
    return zlib.crc32(json.dumps({**stored, "arms": arms}, sort_keys=True).encode())


def same_scripts(stored: Plan, fresh: Plan) -> set[tuple[str, str]]:
    """The keys by which two plans know the scripts in the same seats."""
    return {(a.script, b.script) for old, new in zip(stored.arms, fresh.arms) for a, b in zip(old.lineup, new.lineup)}


def differences(stored: Plan, fresh: Plan) -> list[str]:
    """What keeps two plans from being the same work."""

    def outline(plan: Plan) -> dict[str, Any]:
        parts = plan_as_json(plan) | {"game_name": plan.game.identity}
        for arm in parts["arms"]:
            # A stored study keeps the master that began it, even if a stronger one has been shipped since.
            arm["lineup"] = [
                (each["label"], each["overrides"], each["saved_as"] and each["network"]) for each in arm["lineup"]
            ]
            del arm["trainings"], arm["unlearnt"]  # which adapting sets
        return {key: part for key, part in parts.items() if key not in NO_PART_OF_THE_WORK}

    theirs, ours = outline(stored), outline(fresh)
    differing = [key for key in ours if ours[key] != theirs[key]]
    if not all(stored.scripts[old].is_same_as(fresh.scripts[new]) for old, new in same_scripts(stored, fresh)):
        differing.append("scripts")
    return differing
