"""From a study's arms to its result: adapting, playing, and storing."""

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import msgspec

from tacosim.errors import InputError, Interrupted, notify, warn
from tacosim.houserules.writing import changes, rules_name
from tacosim.runs.execution import play_plan
from tacosim.runs.plans.pace import Pace
from tacosim.runs.plans.plan import Arm, Plan, option_words
from tacosim.runs.plans.planfile import differences, same_scripts
from tacosim.runs.request import Request
from tacosim.runs.verifying import check_rows
from tacosim.scripting.script import Script
from tacosim.studies.result import Origin, Result
from tacosim.studies.study import Level, Study, is_precise, levels_of, study_of, tally
from tacosim.text import command_line
from tacosim.training.adapting import made_ready

if TYPE_CHECKING:
    from tacosim.runs.plans.store import Store


def plan_of(request: Request, study: Study, arms: Sequence[Arm], *arguments: str, **options: Any) -> Plan:
    """`arguments` and `options` are those of the study's own command, apart from the ones that all commands share."""
    game = option_words({"game": request.game.typed}) if options.pop("names_game", False) else [request.game.typed]
    call = (study.name.partition(" ")[0], *game, *arguments, *option_words(options), *request.shared_words())
    return replace(request.plan(arms), study=study.name, spec=msgspec.to_builtins(study), call=call)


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
    from tacosim.runs.plans import store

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
    from tacosim.runs.plans.store import Store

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
    progress, signal_number = play_plan(
        replace(plan, precision=None), request.scripts, request.pace, tally, doing=doing
    )
    if signal_number:
        raise Interrupted("Stopped before the study's own games had begun. Nothing was stored.", None, signal_number)
    return levels_of(plan, progress.sums, progress.games)
