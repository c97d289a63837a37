"""A stored result: `run.json`, the Parquet parts that it lists, and those rows as DataFrames."""

import contextlib
import json
import operator
import os
import re
import time
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

import filelock
import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from tacosim import __version__, limits
from tacosim.engine.game import Game
from tacosim.engine.loop import ASSOCIATED, CORE_SEAT_FIGURES
from tacosim.errors import InputError, TacosimError
from tacosim.files import write_whole
from tacosim.jit.cache import engine_hash
from tacosim.learn.players import SUFFIX, SavedPlayer, read_player
from tacosim.runs.plan import Plan, plan_as_json, plan_checksum, plan_from_json, require, stored_game, whole
from tacosim.runs.rows import Progress, Rows, column_slots
from tacosim.text import command_line

if TYPE_CHECKING:
    import pandas as pd

# Per-game rows as Arrow tables, which are stored, and as the DataFrames that users get.

LABELS = pa.dictionary(pa.int32(), pa.string())
ROWS_AT_ONCE = 2**16
SWITCHES = ("comeback", "last_play_turns")


def _labels(plan: Plan) -> list[str]:
    return list(dict.fromkeys(entrant.label for arm in plan.arms for entrant in arm.lineup))


def _is_seat_column(name: str, figure: str) -> bool:
    return re.fullmatch(rf"{figure}_\d", name) is not None


def schema(plan: Plan) -> pa.Schema:
    """The same columns for every arm; an arm leaves empty those that it does not have."""
    game = plan.game
    summed_only = {name for arm in plan.arms for part in game.breakdowns(arm.rules) for name in part[2:]}
    slots = {name: slot for arm in plan.arms for name, slot in column_slots(game, arm).items()}
    fields = [("game_id", pa.int64())]
    if plan.names_arms:
        fields.append(("arm", LABELS))
    for name in sorted(slots, key=slots.__getitem__):
        if _is_seat_column(name, "strategy"):
            fields.append((name, LABELS))
        elif (
            name not in summed_only and " " not in name and not any(_is_seat_column(name, each) for each in ASSOCIATED)
        ):
            fields.append((name, pa.bool_() if name in (*SWITCHES, *game.switches) else pa.int32()))
    return pa.schema(fields)


def to_arrow(plan: Plan, layout: pa.Schema, batch: Sequence[Rows]) -> pa.Table:
    labels = _labels(plan)
    strategies, arm_names = pa.array(labels), pa.array([arm.name for arm in plan.arms])
    seats = {"winner_seat", *plan.game.stages.values()}
    pieces = []
    for number, rows in enumerate(batch):
        label_of = np.array([labels.index(entrant.label) for entrant in rows.arm.lineup], np.int32)
        arrays = [pa.array(np.arange(rows.start, rows.start + len(rows)))]
        for column in list(layout)[1:]:
            values = rows.columns.get(column.name)
            if column.name == "arm":
                arrays.append(pa.DictionaryArray.from_arrays(np.full(len(rows), number, np.int32), arm_names))
            elif values is None:
                arrays.append(pa.nulls(len(rows), column.type))
            elif column.type == LABELS:
                arrays.append(pa.DictionaryArray.from_arrays(label_of[values], strategies))
            elif column.type == pa.bool_():
                arrays.append(pa.array(values != 0))
            else:
                arrays.append(pa.array(values, mask=values < 0 if column.name in seats else None))
        pieces.append(pa.record_batch(arrays, schema=layout))
    return pa.Table.from_batches(pieces)


class _Column:
    """A column that is filled in place, since Arrow's `to_pandas` peaks at twice the frame's memory.

    It takes room for missing values only if it has some.
    """

    def __init__(
        self, rows: int, kind: Any, categories: Sequence[str] | None = None, is_nullable: bool = False
    ) -> None:
        self.categories = categories
        self.values = (
            np.zeros(rows, kind) if categories is None else np.full(rows, -1, np.min_scalar_type(-len(categories) - 1))
        )
        self.missing = np.zeros(rows, bool) if is_nullable else None

    def fill(self, places: Any, values: Any, missing: Any = False) -> None:
        self.values[places] = values
        if np.any(missing) and self.categories is None:
            self.missing = np.zeros(len(self.values), bool) if self.missing is None else self.missing
            self.missing[places] = missing

    def fill_from_arrow(self, places: np.ndarray, values: pa.Array) -> None:
        if self.categories is None:
            missing = values.is_null().to_numpy(zero_copy_only=False) if values.null_count else False
            filler = False if values.type == pa.bool_() else 0
            self.fill(places, values.fill_null(filler).to_numpy(zero_copy_only=False), missing)
        else:
            code_of = {name: code for code, name in enumerate(self.categories)}
            codes = np.array([*(code_of[name] for name in values.dictionary.to_pylist()), -1])
            self.fill(places, codes[values.indices.fill_null(-1).to_numpy()])

    def array(self) -> Any:
        import pandas as pd

        if self.categories is not None:
            return pd.Categorical.from_codes(self.values, self.categories, validate=False)
        nullable = pd.arrays.BooleanArray if self.values.dtype == bool else pd.arrays.IntegerArray
        return self.values if self.missing is None else nullable(self.values, self.missing)


def game_columns(plan: Plan, tables: Iterable[pa.Table], names: Sequence[str], games: range) -> dict[str, Any]:
    """A row for each of these games, by arm and then by game, however the batches fell."""
    rows, layout, arm_names = len(games) * len(plan.arms), schema(plan), [arm.name for arm in plan.arms]
    columns = {}
    for name in names:
        kind = layout.field(name).type
        labels = None if kind != LABELS else arm_names if name == "arm" else _labels(plan)
        columns[name] = _Column(rows, None if labels else kind.to_pandas_dtype(), labels, name == "winner_seat")
    for batch in (batch for table in tables for batch in table.to_batches(ROWS_AT_ONCE)):
        places = batch["game_id"].to_numpy() - games.start
        if "arm" in layout.names:
            arms = _Column(len(batch), None, arm_names)
            arms.fill_from_arrow(np.arange(len(batch)), batch["arm"])
            places += arms.values.astype(np.int64) * len(games)
        for name, column in columns.items():
            column.fill_from_arrow(places, batch[name])
    pa.default_memory_pool().release_unused()
    return {name: column.array() for name, column in columns.items()}


def as_frame(columns: dict[str, Any]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(columns, copy=False)


def _parts(column: Any) -> tuple[np.ndarray, Any]:
    """A column's plain values or codes, and which are missing."""
    if hasattr(column, "categories"):
        return column.codes, False
    if hasattr(column.dtype, "numpy_dtype"):
        return column.to_numpy(column.dtype.numpy_dtype, na_value=0), column.isna()
    return column, False


def seats_frame(plan: Plan, games: dict[str, Any]) -> "pd.DataFrame":
    """It empties `games`, so that each column there can be freed once it is used."""
    count = len(games["game_id"]) // len(plan.arms)
    starts = np.cumsum([0, *(count * arm.players for arm in plan.arms)])
    seats = range(max(arm.players for arm in plan.arms))

    def by_seat(columns: Iterable[Any]) -> Any:
        spread = None
        for seat, column in zip(seats, columns):
            values, missing = _parts(column)
            spread = spread or _Column(starts[-1], values.dtype, getattr(column, "categories", None))
            for number, arm in enumerate(plan.arms):
                own = slice(number * count, (number + 1) * count)
                if seat < arm.players:
                    places = slice(starts[number] + seat, starts[number + 1], arm.players)
                    spread.fill(places, values[own], missing is not False and missing[own])
        return spread and spread.array()

    own = dict.fromkeys(name for arm in plan.arms for name in plan.game.seat_figures(arm.rules))
    names = [name for name in (*CORE_SEAT_FIGURES, *own) if f"{name}_0" in games]
    figures = {name: by_seat(games.pop(f"{name}_{seat}") for seat in seats) for name in names}
    columns: dict[str, Any] = {key: by_seat(games[key] for _ in seats) for key in ("game_id", "arm") if key in games}
    winners = games["winner_seat"].to_numpy(np.int8, na_value=-1)
    games.clear()
    columns["seat"] = by_seat(np.broadcast_to(np.int64(seat), len(winners)) for seat in seats)
    columns |= {name: figures.pop(name) for name in names[:2]}
    sides = np.repeat(np.array([arm.sides for arm in plan.arms], np.int8), count)
    return as_frame(columns | {"won": by_seat(winners == seat % sides for seat in seats)} | figures)


# A stored result: `run.json`, and the Parquet parts that it lists.
#
# A part is written first and `run.json` second, each by an atomic rename. So whenever the process
# stops, the folder holds a whole prefix of the games. Reading never runs a script.

FORMAT_VERSION = 4
MANIFEST, PARTS, PLAYERS, LOCK = "run.json", "games", "players", ".lock"
ROWS_PER_PART = 250_000
SECONDS_PER_PART = 5


@dataclass(frozen=True)
class Part:
    start: int
    stop: int
    crc32: int

    @property
    def name(self) -> str:
        return f"part-{self.start:013d}.parquet"


def _checksum(path: Path) -> int:
    checksum = 0
    with path.open("rb") as file:
        while block := file.read(2**20):
            checksum = zlib.crc32(block, checksum)
    return checksum


def _json_checksum(part: Any) -> int:
    return zlib.crc32(json.dumps(part, sort_keys=True).encode())


@dataclass
class Store:
    folder: Path
    plan: Plan
    progress: Progress = field(default_factory=Progress)
    parts: list[Part] = field(default_factory=list)
    engine: str = field(default_factory=engine_hash)  # that played the first games
    findings: Mapping[str, Any] | None = None  # what the games so far come to, unless the process was cut off
    format_version: int = FORMAT_VERSION  # in which it was found
    failed: bool = False
    _waiting: list[pa.Table] = field(default_factory=list)
    _saved_at: float = field(default_factory=time.monotonic)

    def tables(self, columns: Sequence[str] | None = None) -> Iterator[pa.Table]:
        for part in self.parts:
            self.check_part(part)
            yield pq.ParquetFile(self.folder / PARTS / part.name).read(columns)

    def rows_between(self, start: int, stop: int) -> Iterator[pa.Table]:
        for part in self.parts:
            if part.start < stop and start < part.stop:
                table = pq.ParquetFile(self.folder / PARTS / part.name).read()
                game_ids = table["game_id"].to_numpy()
                yield table.filter((start <= game_ids) & (game_ids < stop))

    def check_part(self, part: Part) -> None:
        path = self.folder / PARTS / part.name
        if not path.is_file() or _checksum(path) != part.crc32:
            raise InputError(
                f"{path} is {'damaged' if path.is_file() else 'missing'}: it held games {part.start:,} to "
                f"{part.stop - 1:,}. Restore it, or play the run again into a new folder: {self.plan.command_line()}"
            )

    def add(self, rows: pa.Table, progress: Progress) -> None:
        self._waiting.append(rows)
        if sum(map(len, self._waiting)) >= ROWS_PER_PART or time.monotonic() - self._saved_at > SECONDS_PER_PART:
            self.save(progress)

    def save(self, progress: Progress, findings: Mapping[str, Any] | None = None) -> None:
        """Write the rows that wait, and then the manifest that makes them count."""
        waiting, self._waiting = self._waiting, []
        parts = list(self.parts)
        try:
            self._write_networks()
            if waiting:
                parts.append(self._write_part(pa.concat_tables(waiting), progress.games))
            plan = plan_as_json(self.plan)
            manifest = {
                "format_version": FORMAT_VERSION,
                "tacosim_version": __version__,
                "engine": self.engine,
                "resumable": not self.plan.functions(),
                "plan": plan,
                "plan_crc32": plan_checksum(plan),
                "parts": [vars(part) for part in parts],
                "progress": vars(progress),
                "sums_crc32": _json_checksum(progress.sums),
                "findings": findings,
                "findings_crc32": _json_checksum(findings),
            }
            write_whole(self.folder / MANIFEST, lambda file: file.write(json.dumps(manifest).encode()))
        except OSError as error:
            self.failed = True
            raise TacosimError(
                f"Cannot write to {self.folder}: {error.strerror or error}. The first {self.progress.games:,} "
                f"games are safe. Make room, then go on with: {command_line('tacosim', 'resume', self.folder)}"
            ) from None
        self.parts, self.progress, self.findings, self._saved_at = parts, progress, findings, time.monotonic()

    def _write_networks(self) -> None:
        for key, player in self.plan.networks.items():
            path = self.folder / PLAYERS / f"{key}{SUFFIX}"
            if not path.exists():
                path.parent.mkdir(exist_ok=True)
                write_whole(path, operator.methodcaller("write", player.content))

    def _write_part(self, table: pa.Table, stop: int) -> Part:
        path = self.folder / PARTS / Part(self.progress.games, stop, 0).name
        path.parent.mkdir(exist_ok=True)
        # Differences are written in half the time of a dictionary, and take a fifth more room.
        # fastparquet misreads those of 64 bits, and any column without statistics.
        numbers = {
            field.name: "PLAIN" if pa.types.is_int64(field.type) else "DELTA_BINARY_PACKED"
            for field in table.schema
            if pa.types.is_integer(field.type)
        }
        options = {
            "use_dictionary": [name for name in table.column_names if name not in numbers],
            "column_encoding": numbers,
            "compression": {name: "zstd" if numbers.get(name) == "PLAIN" else "snappy" for name in table.column_names},
        }
        write_whole(path, lambda file: pq.write_table(table, file, **options))
        return Part(self.progress.games, stop, _checksum(path))

    def drop_unlisted(self) -> None:
        """Remove what a crash left half done."""
        listed = {part.name for part in self.parts}
        for pattern in ("part-*.parquet", ".part-*.tmp"):
            for path in (self.folder / PARTS).glob(pattern):
                if path.name not in listed:
                    with contextlib.suppress(OSError):  # unlisted, it does no harm
                        path.unlink()


def holds_result(folder: Path) -> bool:
    return os.path.exists(folder / MANIFEST)


class _LostPlayer(InputError):
    """A file beside the manifest is at fault, and not the manifest."""


def _stored_player(game: Game, path: Path) -> SavedPlayer:
    try:
        return read_player(game, path)
    except InputError:
        fault = "damaged" if path.is_file() else "missing"
        raise _LostPlayer(f"{path} is {fault}: it held a network that played. Restore it from a copy.") from None


@dataclass
class Manifest:
    format_version: int
    engine: str
    plan: dict[str, Any]
    parts: list[Part]
    progress: Progress
    sums_crc32: int
    plan_crc32: int | None = None
    findings: dict[str, Any] | None = None
    findings_crc32: int = _json_checksum(None)


def _checked(folder: Path, manifest: Manifest, upgraded: Callable[[Manifest], Manifest]) -> Store:
    had_none = manifest.format_version == 1 and manifest.plan_crc32 is None
    is_whole = had_none or manifest.plan_crc32 == plan_checksum(manifest.plan)
    require(is_whole, "its plan has been edited, and no longer describes its games")
    require(_json_checksum(manifest.progress.sums) == manifest.sums_crc32, "its sums do not match their checksum")
    require(_json_checksum(manifest.findings) == manifest.findings_crc32, "its findings do not match their checksum")
    manifest, game = upgraded(manifest), stored_game(manifest.plan)
    plan = plan_from_json(manifest.plan, lambda key: _stored_player(game, folder / PLAYERS / f"{key}{SUFFIX}"))
    parts, progress = manifest.parts, manifest.progress
    require(0 <= progress.games <= plan.games and progress.seconds >= 0, "its progress makes no sense")
    is_unbroken = [0, *(part.stop for part in parts)] == [*(part.start for part in parts), progress.games]
    require(is_unbroken, "its parts do not add up to its games")
    return Store(folder, plan, progress, parts, manifest.engine, manifest.findings, manifest.format_version)


@contextlib.contextmanager
def blaming_manifest(folder: Path) -> Iterator[None]:
    try:
        yield
    except _LostPlayer:
        raise
    except (OSError, ValueError, LookupError, TypeError, RecursionError) as error:
        cause = str(error) if isinstance(error, ValueError) else f"{type(error).__name__}: {error}"
        raise InputError(f"{folder / MANIFEST} is damaged ({cause.rstrip('.')}). Restore it from a copy.") from None


def read_store(folder: Path, upgraded: Callable[[Manifest], Manifest] = lambda manifest: manifest) -> Store:
    if not holds_result(folder):
        raise InputError(f"{folder} holds no stored result: it has no {MANIFEST}. Name a folder made by --out.")
    if (version := stored_format(folder)) > FORMAT_VERSION:
        raise InputError(
            f"{folder} has the newer format {version}, and this tacosim reads up to {FORMAT_VERSION}. Upgrade tacosim."
        )
    with blaming_manifest(folder):
        store = _checked(folder, msgspec.convert(json.loads((folder / MANIFEST).read_bytes()), Manifest), upgraded)
    for part in store.parts:
        store.check_part(part)
    return store


def stored_format(folder: Path) -> int:
    with blaming_manifest(folder):
        return whole("format_version", json.loads((folder / MANIFEST).read_bytes())["format_version"], 1, 10**6)


def stored_seed(folder: Path) -> int | None:
    """That of the result in a folder, if it holds one."""
    if not holds_result(folder):
        return None
    with blaming_manifest(folder):
        return whole("seed", json.loads((folder / MANIFEST).read_bytes())["plan"]["seed"], 0, limits.SEED)


@contextlib.contextmanager
def claim(folder: Path) -> Iterator[None]:
    """Be the only writer of a folder that is empty or holds a result."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock = filelock.FileLock(folder / LOCK, blocking=False)
        present = {path.name for path in folder.iterdir() if not path.match(f".{MANIFEST}*.tmp")}
        # A crash before the first manifest leaves a lock, and perhaps these.
        begun = {LOCK, *([PLAYERS] if LOCK in present else [])}
        if not holds_result(folder) and present - begun:
            raise InputError(f"{folder} holds other files, which are never overwritten. Name a new folder.")
        lock.acquire()
    except filelock.Timeout:
        raise InputError(f"Another process is writing to {folder}. Wait for it, or name another folder.") from None
    except OSError as error:
        raise InputError(f"Cannot write to the folder {folder}: {error.strerror}. Name another.") from None
    try:
        yield
    finally:
        lock.release()
