"""What every study returns."""

import copy
import functools
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tacosim.errors import InputError, ScriptError, unknown
from tacosim.render import terminal
from tacosim.render.findings import Findings
from tacosim.runs.execution import played_again
from tacosim.runs.pace import Pace
from tacosim.runs.plan import Plan
from tacosim.runs.progress import Progress
from tacosim.runs.sums import Sums, merged
from tacosim.scripting.script import Script
from tacosim.scripting.strategy import pack_script, unpack_script
from tacosim.studies.common import catalogue

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from tacosim.runs.store import Store


class Summary:
    """Tables and findings, which show themselves in a terminal or a notebook."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings

    @functools.cached_property
    def tables(self) -> "dict[str, pd.DataFrame]":
        """Every table, by name. The first is `table`."""
        import pandas as pd

        return {table.name: pd.DataFrame(table.rows) for table in self._findings.tables}

    @property
    def table(self) -> "pd.DataFrame":
        return next(iter(self.tables.values()))

    @property
    def findings(self) -> list[str]:
        """What the tables say, in plain sentences."""
        return list(self._findings.sentences)

    def __repr__(self) -> str:
        return terminal.as_text(self._findings)

    def _repr_html_(self) -> str:
        from tacosim.render import html

        return html.fragment(self._findings)


@dataclass(frozen=True)
class Origin:
    """Where a result's rows come from: its store, or else its scripts and seed."""

    plan: Plan
    progress: Progress
    pace: Pace
    scripts: Mapping[str, Script] | None = None
    store: "Store | None" = None
    # Scripts that came from another process, and load on first use. A function's is pickled, a file's is empty.
    packed_scripts: Mapping[str, bytes] | None = None

    @property
    def is_trusted(self) -> bool:
        """Whether the caller supplied the scripts, rather than a stored folder."""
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


def _column_names(columns: str | Sequence[str] | None) -> list[str] | None:
    return None if columns is None else [columns] if isinstance(columns, str) else list(columns)


class Result(Summary):
    """A study's findings, with its per-game rows on demand."""

    def __init__(self, origin: Origin) -> None:
        super().__init__(catalogue.findings(origin.plan, origin.progress))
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
            table.attrs["rules"] = self._origin.plan.base_rules_name()
        return tables

    def plot(self) -> "Figure":
        from tacosim.render import plots

        plan = self._origin.plan
        if self._findings.chart is None:
            raise InputError("There is nothing to plot: no game has been played yet.")
        size = f"{self.games_played:,} games{' an arm' * (len(plan.arms) > 1)}, seed {self.seed}"
        footer = f"{self._findings.title}. {size}. Bars and ± are 95% intervals. {catalogue.caveat(plan)}"
        return plots.draw(self._findings.chart, footer.strip())

    def _arrow(self, columns: Sequence[str] | None) -> Iterator[Any]:
        from tacosim.runs import frames

        origin = self._origin
        names = frames.schema(origin.plan).names
        for column in columns or ():
            if column not in names:
                raise unknown("column", column, names)
        needed = [name for name in names if columns is None or name in (*columns, "game_id", "arm")]
        if origin.store:
            return origin.store.tables(needed)
        return (rows.select(needed) for rows in self._rows_played_again())

    def _rows_played_again(self) -> Iterator[Any]:
        origin = self._origin
        sums: Sums = {}
        for batch in played_again(
            origin.plan, origin.loaded_scripts(), origin.pace, 0, self.games_played, catalogue.tally
        ):
            sums = merged(sums, batch.sums)
            yield batch.rows
        if sums != origin.progress.sums:
            raise ScriptError(
                "Played again, the games do not add up to the table: a script depends on something besides its view, "
                "such as a file or the clock. To keep the rows as they are played, run it with out=."
            )

    def __reduce__(self) -> tuple[Any, ...]:
        return Result, (self._origin,)

    def read(self, columns: str | Sequence[str] | None = None) -> "pd.DataFrame":
        """Some columns of `games`, without holding the others in memory."""
        from tacosim.runs import frames

        names = _column_names(columns)
        return frames.games_frame(self._origin.plan, self._arrow(names), names)

    def parts(self, columns: str | Sequence[str] | None = None) -> "Iterator[pd.DataFrame]":
        """`games` a piece at a time."""
        from tacosim.runs import frames

        names = _column_names(columns)
        return (frames.games_frame(self._origin.plan, [table], names) for table in self._arrow(names))

    @functools.cached_property
    def games(self) -> "pd.DataFrame":
        """A row for each game."""
        return self.read()

    @functools.cached_property
    def seats(self) -> "pd.DataFrame":
        """A row for each game and seat."""
        from tacosim.runs import frames

        return frames.seats_frame(self._origin.plan, self.games)
