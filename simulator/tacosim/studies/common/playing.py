"""From a study's plan to its result."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from tacosim.runs.execution import interruption, opened_store, play_plan
from tacosim.runs.pace import Pace
from tacosim.runs.plan import Plan
from tacosim.runs.verifying import (
    check_rows,
)
from tacosim.scripting.script import Script
from tacosim.studies.common import catalogue
from tacosim.studies.common.request import Request
from tacosim.studies.common.result import Origin, Result

if TYPE_CHECKING:
    from tacosim.runs.store import Store


def finish(plan: Plan, scripts: Mapping[str, Script], pace: Pace, store: "Store | None") -> Result:
    if store and store.progress.complete:
        return Result(Origin(store.plan, store.progress, pace, scripts, store))
    if store:
        check_rows(store, scripts, pace)
    progress, signal_number = play_plan(plan, scripts, pace, catalogue, store)
    result = Result(Origin(plan, progress, pace, scripts, store))
    if signal_number:
        raise interruption(result, signal_number)
    return result


def carry_out(request: Request, plan: Plan) -> Result:
    if request.out is None:
        return finish(plan, request.scripts, request.pace, None)
    with opened_store(plan, request.out) as store:
        return finish(plan, request.scripts, request.pace, store)
