"""Saved players: a network's weights with what it was trained for, as a .npz file. Loading one runs no code."""

import functools
import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

import msgspec
import numpy as np

from tacosim import limits
from tacosim.engine.game import Game
from tacosim.errors import InputError, naming_failure
from tacosim.games import find_game
from tacosim.houserules.resolve import StoredSettings, changes, check_table, resolve_rules
from tacosim.houserules.settings import Rules, team_count
from tacosim.learn.network import Weights, fitted, grown, shapes, with_stages

FORMAT_VERSION = 2
SUFFIX = ".npz"
Described = TypeVar("Described")
# What zipfile and NumPy raise for a file that is cut short or edited, or is something else.
DAMAGE = (ValueError, LookupError, TypeError, EOFError, OSError, RuntimeError, zipfile.BadZipFile, zlib.error)


class About(msgspec.Struct, omit_defaults=True):
    """All that a file holds besides the weights."""

    format_version: int
    game: str
    encoding_version: int
    players: int
    rules: list[dict[str, Any]]  # what differs from the classic ones
    games: int
    history: dict[str, Any]
    game_definition: dict[str, Any] | None = None


def write_arrays(file: BinaryIO, about: Any, arrays: Mapping[str, Any], save: Any = np.savez_compressed) -> None:
    save(file, about=np.array(json.dumps(msgspec.to_builtins(about))), **arrays)


def read_about(arrays: Any, kind: type[Described]) -> Described:
    return msgspec.convert(json.loads(str(arrays["about"])), kind)


@dataclass(frozen=True, eq=False)
class SavedPlayer:
    game: Game
    weights: Weights  # as integers
    players: int
    rules: Sequence[Rules]  # all that it was trained under; they have the same cards
    games: int  # the budget of its latest training
    history: Mapping[str, Any] = field(default_factory=dict)  # that training's start, opponent, seed and so on
    is_learning: bool = False  # its weights will change, so it is not the player that it starts as
    as_read: tuple[str, bytes] | None = None  # a file's own key and content, which outlast its encoding

    def is_trained_for(self, rules: Rules, players: int) -> bool:
        return players == self.players and rules in self.rules

    def fits(self, game: Game) -> bool:
        """A user's game may have been edited since, so long as it shows and asks the same things."""
        if self.game.dialect and game.dialect:
            return self.game.dialect.key == game.dialect.key
        return self.game is game

    def weights_for(self, rules: Rules, players: int) -> Weights:
        return fitted(self.game.encoding, self.weights, self.rules[0], self.players, rules, players)

    @functools.cached_property
    def content(self) -> bytes:
        if self.as_read:
            return self.as_read[1]
        game, file = self.game, io.BytesIO()
        rules, definition = [changes(game, each) for each in self.rules], dict(game.definition or {}) or None
        table = (game.name, game.encoding.version, self.players, rules)
        write_arrays(
            file, About(FORMAT_VERSION, *table, self.games, dict(self.history), definition), self.weights._asdict()
        )
        return file.getvalue()

    @functools.cached_property
    def key(self) -> str:
        """A digest of all that decides how it plays."""
        return self.as_read[0] if self.as_read else _key(self, self.game.encoding.version, self.weights)

    def __reduce__(self) -> tuple[Any, ...]:
        return parse_player, (self.content, "A pickled player")


def _key(player: SavedPlayer, encoding_version: int, weights: Weights) -> str:
    game = player.game
    table: tuple[Any, ...] = (game.name, player.players, game.encoding.kinds(player.rules[0]), player.is_learning)
    table += (encoding_version,) if encoding_version > 1 else ()  # stored keys must stay as they are
    return hashlib.sha256(repr(table).encode() + b"".join(each.tobytes() for each in weights)).hexdigest()[:16]


def _unpacked(content: bytes) -> SavedPlayer | None:
    """None if it is of a newer format."""
    arrays = np.load(io.BytesIO(content), allow_pickle=False)
    if read_about(arrays, dict[str, Any])["format_version"] > FORMAT_VERSION:
        return None
    about = read_about(arrays, About)
    game, version = find_game(about.game, about.game_definition), about.encoding_version
    if version > game.encoding.version:
        return None
    rules = [resolve_rules(game, StoredSettings(each)) for each in about.rules]
    check_table(game, rules[0], about.players)
    stored, kinds = Weights(*(arrays[name] for name in Weights._fields)), len(game.encoding.kinds(rules[0]))
    weights = with_stages(stored) if about.format_version == 1 else stored
    own_encoding = replace(game.encoding, inputs=game.encoding.inputs[:version], stages=len(weights.second))
    expected = shapes(own_encoding, kinds, about.players)
    if any(each.dtype != np.int16 or each.shape != shape for each, shape in zip(weights, expected)):
        raise ValueError("its weights do not fit its game")
    weights = grown(weights, shapes(game.encoding, kinds, about.players))
    player = SavedPlayer(game, weights, about.players, rules, about.games, about.history)
    return replace(player, as_read=(_key(player, version, stored), content))


def parse_player(content: bytes, name: str) -> SavedPlayer:
    try:
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist() if len(content) <= limits.PLAYER_BYTES else []
        is_too_large = max(len(content), sum(each.file_size for each in parts)) > limits.PLAYER_BYTES
        player = None if is_too_large else _unpacked(content)
    except (*DAMAGE, MemoryError) as error:
        raise InputError(
            f"{name} is damaged, or is no player from `tacosim train` ({str(error).rstrip('.')[:200]}). "
            "Restore it, or train again."
        ) from None
    if is_too_large:
        raise InputError(f"{name} is larger than the limit of 10 MB for a player. Check that it is the file you meant.")
    if player is None:
        raise InputError(f"{name} has a newer format than this tacosim reads. Upgrade tacosim.")
    return player


def read_player(game: Game | None, path: Path) -> SavedPlayer:
    with naming_failure(f"read {path}", "Check the path."), path.open("rb") as file:
        player = parse_player(file.read(limits.PLAYER_BYTES + 1), str(path))
    if game and game.definition and player.game.name == game.name and not player.fits(game):
        raise InputError(f"{path} was trained before {game.name} had its present fields and texts. Train it again.")
    if game and not player.fits(game):
        raise InputError(f"{path} is a player for {player.game.name}, not {game.name}. Train one for {game.name}.")
    return player


SHIPPED = Path(__file__).with_name("shipped")


@functools.cache
def shipped_players(game: Game, training: int, players: int, has_teams: bool) -> list[SavedPlayer]:
    """List a training's player of each sort for the nearest table size, with the nearest first.

    A file is named for its game, its table size and its sort, as burrito-3.npz and burrito-3-hidden.npz are.
    """
    nearest: dict[str, Path] = {}
    paths = sorted(SHIPPED.glob(f"{training}/{game.name}-*{SUFFIX}"))
    for path in sorted(paths, key=lambda path: abs(int(path.stem.split("-")[1]) - players)):
        nearest.setdefault("".join(path.stem.split("-")[2:]), path)
    return [read_player(game, path) for sort, path in nearest.items() if (sort == "teams") == has_teams]


def master_for(game: Game, rules: Rules, players: int, training: int = 1) -> SavedPlayer:
    """The shipped player that was trained with or without teams, for the nearest rules and table size."""

    def settings_apart(player: SavedPlayer) -> int:
        return min(sum(own[key] != rules[key] for key in own) for own in player.rules)

    return min(shipped_players(game, training, players, team_count(rules) > 0), key=settings_apart)
