"""Per-game rows as Arrow tables, which are stored, and as the DataFrames that users get."""

import re
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa

from tacosim.engine.job import CORE_SEAT_FIGURES
from tacosim.runs.plan import Plan
from tacosim.runs.rows import Rows, column_slots

if TYPE_CHECKING:
    import pandas as pd

LABELS = pa.dictionary(pa.int32(), pa.string())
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
    fields = [("game_id", pa.int64())] + [("arm", LABELS)] * (plan.command != "run")
    for name in sorted(slots, key=slots.__getitem__):
        if _is_seat_column(name, "strategy"):
            fields.append((name, LABELS))
        elif name not in summed_only and not _is_seat_column(name, "associated"):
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


def games_frame(plan: Plan, tables: Iterable[pa.Table], columns: Sequence[str] | None = None) -> "pd.DataFrame":
    """A row for each game, by arm and then by game, however the batches fell."""
    import pandas as pd

    table = pa.concat_tables(list(tables) or [schema(plan).empty_table()])
    converted = {}
    for name, column in zip(table.column_names, table.columns):
        if pa.types.is_dictionary(column.type):
            names = [arm.name for arm in plan.arms] if name == "arm" else _labels(plan)
            converted[name] = column.to_pandas().astype("category").cat.set_categories(names)
        elif column.null_count or name == "winner_seat":
            nullable = {pa.int32(): pd.Int32Dtype(), pa.bool_(): pd.BooleanDtype()}
            converted[name] = column.to_pandas(types_mapper=nullable.get)
        else:
            converted[name] = column.to_pandas()
    frame = pd.DataFrame(converted)
    if "arm" in frame:
        frame = frame.sort_values(["arm", "game_id"], ignore_index=True)
    return frame if columns is None else frame[list(columns)]


def seats_frame(plan: Plan, games: "pd.DataFrame") -> "pd.DataFrame":
    import pandas as pd

    keys = [key for key in ("game_id", "arm") if key in games]
    own = dict.fromkeys(name for arm in plan.arms for name in plan.game.seat_figures(arm.rules))
    figures = [name for name in (*CORE_SEAT_FIGURES, *own) if f"{name}_0" in games]
    pieces = []
    for seat in range(max(arm.players for arm in plan.arms)):
        piece = games[keys].assign(seat=seat, **{name: games.get(f"{name}_{seat}") for name in figures})
        piece.insert(len(keys) + 3, "won", games["winner_seat"].eq(seat).fillna(False).astype(bool))
        pieces.append(piece[piece["strategy"].notna()])
    return pd.concat(pieces).sort_values([*reversed(keys), "seat"], ignore_index=True)
