"""The folder in which the server keeps its games and its token."""

import dataclasses
import json
import os
import re
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from werkzeug.exceptions import NotFound

from tacosim.errors import InputError, TacosimError
from tacosim.files import write_whole
from tacosim.live.match import Progress

FORMAT_VERSION = 1
MOST_GAMES = 1000
KEY = re.compile(r"[0-9a-f]{16}")
TOKEN = re.compile(r"[\w-]{22}", re.ASCII)


@dataclass
class SavedGame:
    game: str  # a built-in's name, or a digest of the text of a user's
    game_version: int
    changes: dict[str, Any]  # the settings that are not at their defaults
    players: int
    opponents: str
    progress: Progress
    status: str = ""  # for a list of games: "Turn 7"
    is_over: bool = False
    revision: int = 0  # it rises with every change, so that a page can tell that it is out of date


class Saves:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        try:
            folder.mkdir(parents=True, exist_ok=True)
            self.token = self._kept_token()
        except OSError as error:
            raise InputError(f"Cannot keep games in {folder}: {error.strerror}. Name another with --saves.") from None

    def _kept_token(self) -> str:
        """An open page goes on working after a restart, since the address stays the same."""
        with open(os.open(self.folder / "token", os.O_RDWR | os.O_CREAT, 0o600), "r+", errors="replace") as file:
            if not TOKEN.fullmatch(token := file.read()):
                file.seek(0)
                file.truncate(file.write(token := secrets.token_urlsafe(16)))
        return token

    def _path(self, key: str) -> Path:
        if not KEY.fullmatch(key):
            raise NotFound
        return self.folder / f"{key}.json"

    def latest_first(self) -> list[str]:
        paths = [path for path in self.folder.glob("*.json") if KEY.fullmatch(path.stem)]
        return [path.stem for path in sorted(paths, key=lambda path: -path.stat().st_mtime)]

    def new_key(self) -> str:
        if len(self.latest_first()) >= MOST_GAMES:
            raise InputError(f"There are {MOST_GAMES:,} saved games, which is the limit. Delete some.")
        return secrets.token_hex(8)

    def read(self, key: str) -> SavedGame:
        path = self._path(key)
        try:
            stored = json.loads(path.read_bytes())
            if stored["format_version"] <= FORMAT_VERSION:
                del stored["format_version"]
                return SavedGame(**stored | {"progress": Progress(**stored["progress"])})
        except FileNotFoundError:
            raise NotFound from None
        except (OSError, ValueError, TypeError, LookupError):
            raise InputError(f"The saved game {key} is damaged. Start a new one.") from None
        raise InputError(f"The game {key} was saved by a newer tacosim. Upgrade to open it.")

    def write(self, key: str, game: SavedGame) -> None:
        text = json.dumps({"format_version": FORMAT_VERSION, **dataclasses.asdict(game)})
        try:
            write_whole(self._path(key), lambda file: file.write(text.encode()))
        except OSError as error:
            raise TacosimError(f"Cannot save the game: {error.strerror}. Make room, and move again.") from None

    def delete(self, key: str) -> None:
        self._path(key).unlink(missing_ok=True)
