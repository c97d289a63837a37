"""Per-game rows as Arrow tables, which are stored, and as the DataFrames that users get."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from tacosim.engine.job import ASSOCIATED, CORE_SEAT_FIGURES
from tacosim.runs.plans.plan import Plan
from tacosim.runs.plans.rows import Rows, column_slots

if TYPE_CHECKING:
    import pandas as pd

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
    """A column that is filled in place. It can be missing values, and takes room for that only if it does."""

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
