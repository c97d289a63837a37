"""From a study's arms to its result: adapting, playing and storing."""

import contextlib
import copy
import functools
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec
import numpy as np

from tacosim.errors import InputError, Interrupted, ScriptError, notify, unknown, warn
from tacosim.houserules.resolve import changes, rules_name
from tacosim.render import terminal
from tacosim.render.findings import Findings
from tacosim.runs.execution import check_rows, outside_influences, play_plan, played_again
from tacosim.runs.lineup import pack_script, unpack_script
from tacosim.runs.plan import Arm, Pace, Plan, differences, option_words, same_scripts
from tacosim.runs.request import Request
from tacosim.runs.rows import Progress, Sums, merged
from tacosim.scripts.load import Script
from tacosim.stats.metrics import measured
from tacosim.studies import study
from tacosim.studies.study import Level, Study, is_precise, levels_of, study_of, tally
from tacosim.text import command_line
from tacosim.training.jobs import made_ready

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from tacosim.runs.store import Store

# What every study returns.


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
        from tacosim.runs.store import schema

        known = schema(self._origin.plan).names
        names = known if columns is None else [columns] if isinstance(columns, str) else list(columns)
        for name in names:
            if name not in known:
                raise unknown("column", name, known)
        return names

    def _columns(self, columns: str | Sequence[str] | None) -> dict[str, Any]:
        from tacosim.runs.store import game_columns

        names = self._column_names(columns)
        return game_columns(self._origin.plan, self._arrow(names), names, range(self.games_played))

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
        from tacosim.runs.store import as_frame

        return as_frame(self._columns(columns))

    def parts(self, columns: str | Sequence[str] | None = None) -> "Iterator[pd.DataFrame]":
        """`games` a piece at a time."""
        from tacosim.runs.store import as_frame, game_columns

        def frame_of(table: Any) -> "pd.DataFrame":
            game_ids = table["game_id"].to_numpy()
            games = range(game_ids.min(), game_ids.max() + 1)
            return as_frame(game_columns(self._origin.plan, [table], names, games))

        names = self._column_names(columns)
        return map(frame_of, self._arrow(names))

    @functools.cached_property
    def games(self) -> "pd.DataFrame":
        """A row for each game."""
        return self.read()

    @functools.cached_property
    def seats(self) -> "pd.DataFrame":
        """A row for each game and seat."""
        from tacosim.runs.store import seats_frame

        if self._origin.store and "games" not in vars(self):
            return seats_frame(self._origin.plan, self._columns(None))
        plain = {
            name: each.to_numpy() if isinstance(each.dtype, np.dtype) else each.array
            for name, each in self.games.items()
        }
        return seats_frame(self._origin.plan, plain)

    def measure(self, values: Any) -> "pd.DataFrame":
        """The mean in each arm of a number for each row of `games`, and its paired change from the first arm.

        `values` may also be a column's name, or a function of `games`. Missing values are left out.
        """
        import pandas as pd

        arms, given = self._origin.plan.arms, values(self.games) if callable(values) else values
        if isinstance(given, str):  # without a store, reading a column plays the games again
            given = (self.games if given in vars(self).get("games", ()) else self.read(given))[given]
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


# From a study's arms to its result: adapting, playing, and storing.


def plan_of(request: Request, study: Study, arms: Sequence[Arm], *arguments: str, **options: Any) -> Plan:
    """`arguments` and `options` are those of the study's own command, apart from the ones that all commands share."""
    game = option_words({"game": request.game.typed}) if options.pop("names_game", False) else [request.game.typed]
    call = (study.name.partition(" ")[0], *game, *arguments, *option_words(options), *request.shared_words())
    has_size = request.options.keys() & {"games", "precision"}
    may_stop = study.may_stop and not has_size and any(arm.trainings for arm in arms)
    return replace(request.plan(arms), study=study.name, spec=msgspec.to_builtins(study), call=call, may_stop=may_stop)


def finish(plan: Plan, scripts: Mapping[str, Script], pace: Pace, store: "Store | None" = None) -> Result:
    if store and store.progress.complete:
        return Result(Origin(store.plan, store.progress, pace, scripts, store))
    plan = made_ready(plan, pace, study_of(plan).judges_rules)
    if store:
        store.plan = plan = replace(plan, game_version=plan.game.version)
        store.findings = None
    progress, signal_number = play_plan(plan, scripts, pace, tally, is_precise, store)
    result = Result(Origin(plan, progress, pace, scripts, store))
    if store:
        store.save(progress, result._findings.as_json())
    if not signal_number:
        return result
    advice = f"Nothing can be resumed. To run it again so that it can be: {result.command} --out DIR"
    if result.folder and result.resumable:
        advice = f"To go on: {command_line('tacosim', 'resume', result.folder)}"
    raise Interrupted(f"Stopped early. {advice}", result, signal_number)


@contextlib.contextmanager
def earlier_work(folder: Path) -> "Iterator[Store | None]":
    """Claim a folder, and give what this release has stored there."""
    from tacosim.runs import store

    with store.claim(folder):
        if store.holds_result(folder) and store.stored_format(folder) < store.FORMAT_VERSION:
            raise InputError(f"{folder} holds a result of an earlier release. Load or resume it, or name a new folder.")
        yield store.read_store(folder) if store.holds_result(folder) else None


def _check_same_work(store: "Store", plan: Plan) -> None:
    differing = differences(store.plan, plan)
    inexact = [source.name for source in plan.scripts.values() if not source.is_exact]
    if differing == ["scripts"] and inexact:
        raise InputError(
            f"{inexact[0]} reads something that cannot be compared between runs, such as a file or the clock, "
            f"so the games in {store.folder} are not reused. Name a new folder for --out, or use `tacosim load`."
        )
    if differing == ["games"] and plan.games > store.plan.games:
        extend = command_line("tacosim", "resume", store.folder, "--games", plan.games)
        raise InputError(f"{store.folder} holds this study with {store.plan.games:,} games. To extend it: {extend}")
    if differing:
        words = {"arms": "rules or strategies", "game_name": "game", "scripts": "strategies", "spec": "options"}
        what = words.get(differing[0], differing[0])
        raise InputError(f"{store.folder} holds other work (it differs in its {what}). Name a new folder for --out.")


def _check_learning(request: Request, plan: Plan) -> None:
    for option in ("adapt", "trainings"):
        if request.options.get(option) and request.adapt != 0 and not (plan.networks or plan.leaves_out_master):
            raise InputError(
                f"--{option} is for a learned player, and the line-up has none. Name master or a .npz file, or drop it."
            )
    saved = ((arm, each) for arm in plan.arms for each in arm.lineup if each.saved_as and not request.adapt)
    for arm, entrant in saved:
        own = plan.networks[str(entrant.network)]
        if not own.is_trained_for(arm.rules, arm.players):
            rules = rules_name(plan.game, [changes(plan.game, own.rules[0])])
            warn(
                f"{entrant.label} was trained for {own.players} players and {rules} rules, not for this table of "
                f"{arm.players}, so it may play below its best. --adapt trains it further."
            )
            return


def carry_out(request: Request, plan: Plan) -> Result:
    _check_learning(request, plan)
    if request.out is None:
        return finish(plan, request.scripts, request.pace)
    from tacosim.runs.store import Store

    with earlier_work(request.out) as store:
        if store:
            _check_same_work(store, plan)
        else:
            store = Store(request.out, plan)
            store.save(store.progress)  # before any training, so that `resume` can go on with that too
            if plan.functions():
                warn(f"{plan.functions()[0]} is a function, not a file, so {request.out} is marked as not resumable.")
        store.drop_unlisted()
        scripts = {old: request.scripts[new] for old, new in same_scripts(store.plan, plan)}
        check_rows(store, scripts, request.pace)
        if store.progress.games:
            notify(f"Reusing the {store.progress.games:,} games stored in {store.folder}.")
        return finish(store.plan, scripts, request.pace, store)


def play_aside(request: Request, plan: Plan, doing: str = "") -> list[Level]:
    """Games that only prepare a study. They are not stored, and `doing` names their progress bar, if any."""
    first_batch = -(-plan.games // (2 * request.pace.workers))  # with nothing to save, small batches only cost time
    progress, signal_number = play_plan(
        replace(plan, precision=None, may_stop=False),
        request.scripts,
        request.pace,
        tally,
        doing=doing,
        first_batch=1 if doing else first_batch,
    )
    if signal_number:
        raise Interrupted("Stopped before the study's own games had begun. Nothing was stored.", None, signal_number)
    return levels_of(plan, progress.sums, progress.games)
