"""`events`: a row for everything that happened, recorded by the compiled loop."""

import collections
import contextlib
import itertools
import threading
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from tacosim import limits
from tacosim.engine.records import Record
from tacosim.engine.story import Story
from tacosim.errors import InputError
from tacosim.live.sources import Games, GamesSource, Retelling, find_games
from tacosim.live.telling import Columns, event_columns, events_frame, no_events
from tacosim.runs.backends.batches import Batch, BatchPlayer
from tacosim.runs.backends.threads import Threads
from tacosim.runs.execution import no_sums
from tacosim.runs.plans.pace import game_count, usable_cores
from tacosim.runs.plans.plan import Arm
from tacosim.runs.plans.strategy import StrategySpecs

if TYPE_CHECKING:
    import pandas as pd

GAMES_AT_ONCE, USUAL_HAPPENINGS = 128, 500


class _Recorder(BatchPlayer):
    """A recorder's batches hold events as `rows`. Games that outgrow their room are played again with more."""

    _own = threading.local()

    def play(self, start: int, stop: int) -> Batch:
        own = self._own
        own.room = USUAL_HAPPENINGS * (stop - start)
        batch = super().play(start, stop)
        if len(own.story) > own.room:
            own.room = len(own.story)
            batch = super().play(start, stop)
        return replace(batch, rows=event_columns(own.story.take(), start, self.plan.arms[0].players))

    def _new_job(self, arm: Arm, start: int) -> Record:
        job = super()._new_job(arm, start)
        self._own.story = Story(job["table"]["state"], self._own.room)
        return job


def _ranges(game_ids: list[int]) -> Iterator[tuple[int, int]]:
    """Neighbouring games are played together."""
    for _, neighbours in itertools.groupby(enumerate(game_ids), lambda pair: pair[1] - pair[0]):
        run = [game_id for _, game_id in neighbours]
        yield from ((start, min(start + GAMES_AT_ONCE, run[-1] + 1)) for start in run[::GAMES_AT_ONCE])


def _recorded(threads: Threads, game_ids: list[int]) -> Iterator[Columns]:
    waiting: collections.deque[Any] = collections.deque()
    for start, stop in _ranges(game_ids):
        waiting.append(threads.submit(start, stop))
        if len(waiting) > 2 * threads.workers:
            yield threads.wait_for(waiting.popleft()).rows
    yield from (threads.wait_for(future).rows for future in waiting)


def _frames(games: Games, game_ids: Iterable[int], size: int) -> "Iterator[pd.DataFrame]":
    recorder = _Recorder(replace(games.plan, arms=(games.arm,)), games.scripts, no_sums, keeps_rows=False)
    chosen = map(games.game_id, game_ids)
    with contextlib.closing(Threads(recorder, usable_cores(), games.pace.timeout)) as threads:
        while part := list(itertools.islice(chosen, size)):
            pieces = list(_recorded(threads, part))
            # A column's pieces are freed before the next is joined.
            columns = {name: np.concatenate([each.pop(name) for each in pieces]) for name in list(pieces[0])}
            yield events_frame(games.plan.game, games.arm.rules, columns)


def events(
    source: GamesSource,
    *strategies: StrategySpecs,
    game_ids: int | Iterable[int] | None = None,
    part_games: int | str | None = None,
    **options: Unpack[Retelling],
) -> Any:
    """A DataFrame with a row for everything that happened in the chosen games, by default all of a result's.

    With `part_games`, an iterator of such frames, each for so many games.
    """
    games = find_games(source, strategies, options)
    if game_ids is None and games.count == limits.MOST_GAMES:
        raise InputError("Say which games, such as game_ids=range(1000).")
    chosen: Any = range(games.count) if game_ids is None else game_ids
    chosen = chosen if np.iterable(chosen) and not isinstance(chosen, str) else [chosen]
    if part_games is not None:
        return _frames(games, chosen, game_count(part_games, "part_games"))
    frames = list(_frames(games, chosen, limits.MOST_GAMES))
    return frames[0] if frames else events_frame(games.plan.game, games.arm.rules, no_events(games.arm.players))
