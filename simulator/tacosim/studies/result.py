"""What every study returns."""

import copy
import functools
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tacosim.errors import InputError, ScriptError, unknown
from tacosim.render import terminal
from tacosim.render.findings import Findings
from tacosim.runs.execution import played_again
from tacosim.runs.plans.pace import Pace
from tacosim.runs.plans.packing import pack_script, unpack_script
from tacosim.runs.plans.plan import Plan
from tacosim.runs.plans.progress import Progress
from tacosim.runs.plans.sums import Sums, merged
from tacosim.runs.verifying import outside_influences
from tacosim.scripting.script import Script
from tacosim.stats.tallies import measured
from tacosim.studies import study

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from tacosim.runs.plans.store import Store


class Summary:
    """Tables and findings, which show themselves in a terminal or a notebook."""

    def __init__(self, findings: Findings, is_verbose: bool = False) -> None:
        self._findings, self._is_verbose = findings, is_verbose

    @functools.cached_property
    def tables(self) -> "dict[str, pd.DataFrame]":
        """Every table, by name. The first is `table`."""
        import pandas as pd

        return {table.name: pd.DataFrame(table.rows, columns=table.columns) for table in self._findings.tables}

    @property
    def table(self) -> "pd.DataFrame":
        return next(iter(self.tables.values()))

    @property
    def findings(self) -> list[str]:
        """What the tables say, in plain sentences."""
        return self._findings.said(verbose=True)

    @property
    def verbose(self) -> "Summary":
        """The same, showing every table and note."""
        return Summary(self._findings, is_verbose=True)

    def __repr__(self) -> str:
        return terminal.as_text(self._findings, self._is_verbose)

    def _repr_html_(self) -> str:
        from tacosim.render import html

        return html.fragment(self._findings, self._is_verbose)


@dataclass(frozen=True)
class Origin:
    """A result's rows come from its store, or else from its scripts and seed."""

    plan: Plan
    progress: Progress
    pace: Pace
    scripts: Mapping[str, Script] | None = None
    store: "Store | None" = None
    # Scripts that came from another process, and load on first use. A function's is pickled, a file's is empty.
    packed_scripts: Mapping[str, bytes] | None = None

    @property
    def is_trusted(self) -> bool:
        """True if the caller supplied the scripts, rather than a stored folder."""
        return self.scripts is not None or self.packed_scripts is not None

    def loaded_scripts(self) -> Mapping[str, Script]:
        packed = self.packed_scripts or {}
        return self.scripts or {
            key: unpack_script(self.plan.game, self.plan.scripts[key], packed[key]) for key in packed
        }

    def __reduce__(self) -> tuple[Any, ...]:
        packed = (
            {key: pack_script(script) for key, script in self.scripts.items()} if self.scripts else self.packed_scripts
        )
        pace = copy.copy(self.pace)
        pace.scheduler = None
        return Origin, (self.plan, self.progress, pace, None, self.store, packed)


class Result(Summary):
    """A study's findings, with its per-game rows on demand."""

    def __init__(self, origin: Origin) -> None:
        stored = origin.store and origin.store.findings
        plan, progress = origin.plan, origin.progress
        super().__init__(Findings.from_json(stored) if stored else study.findings(study.study_of(plan), plan, progress))
        self._origin = origin
        self.seed: int = origin.plan.seed
        self.games_played: int = origin.progress.games
        self.partial: bool = not origin.progress.complete
        self.resumable: bool = not origin.plan.functions()
        self.folder: Path | None = origin.store.folder if origin.store else None
        self.command: str = origin.plan.command_line()

    @functools.cached_property
    def tables(self) -> "dict[str, pd.DataFrame]":
        tables = super().tables
        for table in tables.values():
            table.attrs["rules"] = self._origin.plan.rules_name
        return tables

    def plot(self) -> "Figure":
        from tacosim.render import plots

        plan, found = self._origin.plan, self._findings
        if found.chart is None:
            raise InputError("There is nothing to plot: no game has been played yet.")
        size = re.sub(r".*± is a 95% interval|--verbose.*", "", found.method)
        footer = f"{study.setting(plan)}. Bars are 95% intervals{size}".strip()
        return plots.draw(found.chart, footer, " ".join(filter(None, [found.caution, study.caveat(plan)])))

    def _column_names(self, columns: str | Sequence[str] | None) -> list[str]:
        from tacosim.runs.plans import frames

        known = frames.schema(self._origin.plan).names
        names = known if columns is None else [columns] if isinstance(columns, str) else list(columns)
        for name in names:
            if name not in known:
                raise unknown("column", name, known)
        return names

    def _columns(self, columns: str | Sequence[str] | None) -> dict[str, Any]:
        from tacosim.runs.plans import frames

        names = self._column_names(columns)
        return frames.game_columns(self._origin.plan, self._arrow(names), names, range(self.games_played))

    def _arrow(self, columns: Sequence[str]) -> Iterator[Any]:
        needed = [name for name in self._column_names(None) if name in (*columns, "game_id", "arm")]
        if self._origin.store:
            return self._origin.store.tables(needed)
        return (rows.select(needed) for rows in self._rows_played_again())

    def _rows_played_again(self) -> Iterator[Any]:
        origin = self._origin
        scripts, sums = origin.loaded_scripts(), Sums()
        for batch in played_again(origin.plan, scripts, origin.pace, 0, self.games_played, study.tally):
            sums = merged(sums, batch.sums)
            yield batch.rows
        if sums != origin.progress.sums:
            raise ScriptError(
                f"Played again, the games do not add up to the table: {outside_influences(scripts)}. "
                "To keep the rows as they are played, run it with out=."
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, (self._origin,)

    def read(self, columns: str | Sequence[str] | None = None) -> "pd.DataFrame":
        """Some columns of `games`, without holding the others in memory."""
        from tacosim.runs.plans import frames

        return frames.as_frame(self._columns(columns))

    def parts(self, columns: str | Sequence[str] | None = None) -> "Iterator[pd.DataFrame]":
        """`games` a piece at a time."""
        from tacosim.runs.plans import frames

        def frame_of(table: Any) -> "pd.DataFrame":
            game_ids = table["game_id"].to_numpy()
            games = range(game_ids.min(), game_ids.max() + 1)
            return frames.as_frame(frames.game_columns(self._origin.plan, [table], names, games))

        names = self._column_names(columns)
        return map(frame_of, self._arrow(names))

    @functools.cached_property
    def games(self) -> "pd.DataFrame":
        """A row for each game."""
        return self.read()

    @functools.cached_property
    def seats(self) -> "pd.DataFrame":
        """A row for each game and seat."""
        from tacosim.runs.plans import frames

        if self._origin.store and "games" not in vars(self):
            return frames.seats_frame(self._origin.plan, self._columns(None))
        plain = {
            name: each.to_numpy() if isinstance(each.dtype, np.dtype) else each.array
            for name, each in self.games.items()
        }
        return frames.seats_frame(self._origin.plan, plain)

    def measure(self, values: Any) -> "pd.DataFrame":
        """The mean in each arm of a number for each row of `games`, and its paired change from the first arm.

        `values` may also be a column's name, or a function of `games`. Missing values are left out.
        """
        import pandas as pd

        arms, given = self._origin.plan.arms, values(self.games) if callable(values) else values
        given = self.read(given)[given] if isinstance(given, str) else given
        count = self.games_played * len(arms)
        try:
            series = given if isinstance(given, pd.Series) else pd.Series(given)
            is_reordered = len(series) == count and series.index.isin(range(count)).all() and series.index.is_unique
            numbers = (
                (series.sort_index() if is_reordered else series).astype("Float64").to_numpy(float, na_value=np.nan)
            )
        except (TypeError, ValueError) as error:
            raise InputError(f"measure needs a number, or True or False, for each row of games ({error}).") from None
        if len(numbers) != count or not count or np.isinf(numbers).any():
            raise InputError(
                f"measure needs one finite number for each of the {count:,} rows of games, and got {len(numbers):,} "
                "values. To leave a game out, give it NaN, as values.where(...) does."
            )
        return pd.DataFrame(measured(arms, numbers.reshape(len(arms), -1)))


def is_stored(source: object) -> bool:
    """Check for a stored result's folder without importing pyarrow."""
    return isinstance(source, str | os.PathLike) and os.path.exists(os.path.join(source, "run.json"))
