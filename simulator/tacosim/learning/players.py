"""Saved players: a network's weights with what it was trained for, as a .npz file. Loading one runs no code."""

import functools
import hashlib
import io
import json
import zipfile
import zlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from tacosim import limits
from tacosim.engine.encoding import Encoding
from tacosim.engine.game import Game
from tacosim.errors import InputError
from tacosim.games import find_game
from tacosim.houserules.resolve import check_table, resolve_rules
from tacosim.houserules.settings import Rules
from tacosim.houserules.writing import changes
from tacosim.learning.weights import Weights, fitted, shapes

FORMAT_VERSION = 1
SUFFIX = ".npz"
DAMAGE = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    EOFError,
    OSError,
    RuntimeError,
    MemoryError,
    zipfile.BadZipFile,
    zlib.error,
)


@dataclass(frozen=True, eq=False)
class SavedPlayer:
    game: Game
    encoding: Encoding
    weights: Weights  # as integers
    players: int
    rules: Sequence[Rules]  # all that it was trained under; they have the same cards
    games: int  # the budget of its latest training
    history: Mapping[str, Any] = field(default_factory=dict)  # that training's start, opponent, seed and so on
    is_learning: bool = False  # its weights will change, so it is not the player that it starts as

    def is_trained_for(self, rules: Rules, players: int) -> bool:
        return players == self.players and rules in self.rules

    def weights_for(self, rules: Rules, players: int) -> Weights:
        return fitted(self.encoding, self.weights, self.encoding.kinds(self.rules[0]), self.players, rules, players)

    @functools.cached_property
    def content(self) -> bytes:
        about = {
            "format_version": FORMAT_VERSION,
            "game": self.game.name,
            "encoding_version": self.encoding.version,
            "players": self.players,
            "rules": [changes(self.game, each) for each in self.rules],
            "games": self.games,
            "history": self.history,
        }
        file = io.BytesIO()
        np.savez_compressed(file, about=np.array(json.dumps(about)), **self.weights._asdict())
        return file.getvalue()

    @functools.cached_property
    def key(self) -> str:
        """A digest of all that decides how it plays."""
        table: tuple[Any, ...] = (self.game.name, self.players, self.encoding.kinds(self.rules[0]), self.is_learning)
        table += (self.encoding.version,) if self.encoding.version > 1 else ()  # stored keys must stay as they are
        return hashlib.sha256(repr(table).encode() + b"".join(each.tobytes() for each in self.weights)).hexdigest()[:16]

    def __reduce__(self) -> tuple[Any, ...]:
        return parse_player, (self.content, "A pickled player")


def _unpacked(about: Mapping[str, Any], arrays: Any) -> SavedPlayer:
    game = find_game(about["game"])
    if (encoding := game.encoding_numbered(about["encoding_version"])) is None:
        raise ValueError(f"no release had an encoding {about['encoding_version']}")
    rules = [resolve_rules(game, dict(each)) for each in about["rules"]]
    players, games = about["players"], about["games"]
    if not (type(players) is type(games) is int and isinstance(about["history"], dict)):
        raise ValueError("its description makes no sense")
    check_table(game, rules[0], players)
    weights = Weights(*(arrays[name] for name in Weights._fields))
    expected = shapes(encoding, len(encoding.kinds(rules[0])), players)
    if any(each.dtype != np.int16 or each.shape != shape for each, shape in zip(weights, expected)):
        raise ValueError("its weights do not fit its game")
    return SavedPlayer(game, encoding, weights, players, rules, games, about["history"])


def parse_player(content: bytes, name: str) -> SavedPlayer:
    too_large = InputError(
        f"{name} is larger than the limit of 10 MB for a player. Check that it is the file you meant."
    )
    if len(content) > limits.PLAYER_BYTES:
        raise too_large
    try:
        unpacked_size = sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(content)).infolist())
        if unpacked_size <= limits.PLAYER_BYTES:
            arrays = np.load(io.BytesIO(content), allow_pickle=False)
            about = json.loads(arrays["about"].item())
            is_newer = (
                about["format_version"] > FORMAT_VERSION
                or about["encoding_version"] > find_game(about["game"]).encoding.version
            )
            if not is_newer:
                return _unpacked(about, arrays)
    except DAMAGE as error:
        raise InputError(
            f"{name} is damaged, or is no player from `tacosim train` ({str(error).rstrip('.')[:200]}). "
            "Restore it, or train again."
        ) from None
    if unpacked_size > limits.PLAYER_BYTES:
        raise too_large
    raise InputError(f"{name} has a newer format than this tacosim reads. Upgrade tacosim.")


def read_player(game: Game | None, path: Path) -> SavedPlayer:
    try:
        with path.open("rb") as file:
            player = parse_player(file.read(limits.PLAYER_BYTES + 1), str(path))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if game and player.game is not game:
        raise InputError(f"{path} is a player for {player.game.name}, not {game.name}. Train one for {game.name}.")
    return player


SHIPPED = Path(__file__).with_name("shipped")


@functools.cache
def shipped_players(game: Game) -> list[SavedPlayer]:
    return [read_player(game, path) for path in sorted(SHIPPED.glob(f"{game.name}-*{SUFFIX}"))]


def master_for(game: Game, rules: Rules, players: int) -> SavedPlayer:
    """The shipped player that was trained for the nearest table size, and then for the nearest rules."""

    def distance(player: SavedPlayer) -> tuple[int, int]:
        settings_apart = min(sum(own[key] != rules[key] for key in own) for own in player.rules)
        return abs(player.players - players), settings_apart

    return min(shipped_players(game), key=distance)
