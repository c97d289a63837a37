"""From a study's plan to its result."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from tacosim.errors import Interrupted, notify, warn
from tacosim.houserules.writing import changes, rules_name
from tacosim.runs.backends.batches import Tally
from tacosim.runs.execution import interruption, opened_store, play_plan
from tacosim.runs.plans.pace import Pace
from tacosim.runs.plans.plan import Plan
from tacosim.runs.plans.planfile import matching_arms
from tacosim.runs.plans.sums import Sums
from tacosim.runs.request import Request
from tacosim.runs.verifying import check_rows
from tacosim.scripting.script import Script
from tacosim.studies import catalogue
from tacosim.studies.common import luck
from tacosim.studies.result import Origin, Result
from tacosim.training.adapting import adapted, with_ignorance_marked

if TYPE_CHECKING:
    from tacosim.runs.plans.store import Store


def finish(plan: Plan, scripts: Mapping[str, Script], pace: Pace, store: "Store | None") -> Result:
    if store and store.progress.complete:
        return Result(Origin(store.plan, store.progress, pace, scripts, store))
    progress, signal_number = play_plan(plan, scripts, pace, catalogue.tally, catalogue.is_precise, store)
    result = Result(Origin(plan, progress, pace, scripts, store))
    if signal_number:
        raise interruption(result, signal_number)
    return result


def _warn_of_other_tables(plan: Plan) -> None:
    for arm, entrant in luck.out_of_place(plan):
        if entrant.saved_as:
            own = plan.networks[str(entrant.network)]
            rules = rules_name(plan.game, [changes(plan.game, own.rules[0])])
            warn(
                f"{entrant.label} was trained for {own.players} players and {rules} rules, not for this table of "
                f"{arm.players}, so it may play below its best. --adapt trains it further."
            )
            return


def carry_out(request: Request, plan: Plan, with_aside: Callable[[Plan], Plan] = lambda plan: plan) -> Result:
    """`with_aside` plays whatever a study needs besides its arms, once the players are ready."""

    def prepare(fresh: Plan) -> Plan:
        ready = adapted(request, fresh) if fresh.adapt else fresh
        return with_aside(with_ignorance_marked(request, ready) if catalogue.judges_rules(fresh) else ready)

    _warn_of_other_tables(plan)
    if request.out is None:
        return finish(prepare(plan), request.scripts, request.pace, None)
    with opened_store(plan, request.out, prepare) as store:
        # The stored plan may know the same scripts by other keys.
        same = {
            key: request.scripts[entrant.script]
            for stored_arm, arm in matching_arms(store.plan, plan)
            for key, entrant in zip((each.script for each in stored_arm.lineup), arm.lineup)
        }
        check_rows(store, same, request.pace)
        if store.progress.games:
            notify(f"Reusing the {store.progress.games:,} games stored in {store.folder}.")
        return finish(store.plan, same, request.pace, store)


def play_aside(request: Request, plan: Plan, tally: Tally = catalogue.tally, doing: str = "") -> Sums:
    """Games that only prepare a study. They are not stored, and `doing` names their progress bar, if any."""
    progress, signal_number = play_plan(
        replace(plan, precision=None), request.scripts, request.pace, tally, doing=doing
    )
    if signal_number:
        raise Interrupted("Stopped before the study's own games had begun. Nothing was stored.", None, signal_number)
    return progress.sums
