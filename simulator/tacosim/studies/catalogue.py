"""The table of studies: which analysis reads which kind of plan."""

import functools
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from tacosim.render.findings import Claim, Findings, Table, listed, listed_briefly
from tacosim.runs.backends.batches import Tally
from tacosim.runs.plans.plan import Arm, Entrant, Plan
from tacosim.runs.plans.progress import Progress
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.sums import Sums
from tacosim.studies.common import levels
from tacosim.studies.common.measures import is_side_arm
from tacosim.studies.compare import analysis as compare
from tacosim.studies.design import analysis as design
from tacosim.studies.run import analysis as run
from tacosim.studies.sweep import analysis as sweep
from tacosim.studies.tournament import analysis as tournament
from tacosim.studies.tournament import field
from tacosim.studies.train import analysis as train
from tacosim.studies.value import analysis as value

ONE_BOT = "These figures describe the bot expert, not every player. --levels shows which hold for casual and master."


class Study(NamedTuple):
    tally: Tally
    findings: Callable[[Plan, Sums], Findings]
    judgement: Callable[[Plan, list[list[Claim]]], list[str]] | None = None  # its verdict over the levels of play
    weighs_levels: bool = False  # it reads all levels at once, where others are made once at each


STUDIES = {
    "run": Study(run.tally, run.findings),
    "value": Study(value.tally, value.findings),
    "compare": Study(compare.tally, compare.findings, compare.judgement),
    "sweep": Study(sweep.tally, sweep.findings),
    "design": Study(design.tally, design.findings, weighs_levels=True),
    "tournament": Study(tournament.tally, tournament.findings),
    "tournament --against": Study(field.tally, field.findings),
    "tune": Study(field.tally, field.findings),
    "train": Study(field.tally, train.findings),
}


def _study(plan: Plan) -> Study:
    name = f"{plan.command} --against" if plan.details.get("against") else plan.command
    if name not in STUDIES:
        raise ValueError(f"there is no study called {name!r:.40}")
    return STUDIES[name]


def _is_split(plan: Plan) -> bool:
    return bool(plan.arms[0].level) and not _study(plan).weighs_levels


def tally(plan: Plan, batch: list[Rows]) -> Sums:
    if not _is_split(plan):
        return _study(plan).tally(plan, batch)
    return {
        f"{level}: {key}": sums
        for level, part in levels.split(plan).items()
        for key, sums in _study(plan).tally(part, [rows for rows in batch if rows.arm.level == level]).items()
    }


def _analysed(plan: Plan, sums: Sums) -> Findings:
    study = _study(plan)
    if not _is_split(plan):
        return study.findings(plan, sums)
    parts = levels.split(plan)
    found = {level: study.findings(part, levels.sums_at(level, sums)) for level, part in parts.items()}
    judge = functools.partial(study.judgement, parts[plan.arms[0].level]) if study.judgement else None
    return levels.combined(found, judge)


def is_precise(plan: Plan, sums: Sums) -> bool:
    headline = _analysed(plan, sums).headline
    return plan.precision is not None and all(each.half_width <= plan.precision for each in headline)


def caveat(plan: Plan) -> str:
    return max((plan.game.caveat(arm.rules) for arm in plan.arms), key=len)


def _size(plan: Plan, progress: Progress) -> str:
    games = "1 game" if progress.games == 1 else f"{progress.games:,} games"
    if len(plan.arms) > 1:
        games += f" in each of {len(plan.arms):,} arms"
    speed = progress.games * len(plan.arms) / max(progress.seconds, 1e-9)
    return (
        f"{games}, seed {plan.seed}: {progress.seconds:.1f} s, {speed:,.{1 if speed < 100 else 0}f} games per second."
    )


def out_of_place(plan: Plan) -> list[tuple[Arm, Entrant]]:
    """The places where a learned player sits at a table that it was not trained for."""
    seated = ((arm, entrant) for arm in plan.arms for entrant in arm.lineup if entrant.network and not arm.adapted)
    return [
        (arm, each)
        for arm, each in seated
        if not plan.networks[str(each.network)].is_trained_for(arm.rules, arm.players)
    ]


def learning_notes(plan: Plan, cure: str = " --adapt 200k trains it first.") -> list[str]:
    if plan.adapt:
        return [
            f"Each learned player first trained for {plan.adapt:,} more games under its arm's rules. "
            "The intervals do not cover the luck of training."
        ]
    untrained = out_of_place(plan)
    if not untrained or plan.command == "train":
        return []
    names = list(dict.fromkeys(entrant.label for _, entrant in untrained))
    arms = list(dict.fromkeys(levels.plain_name(arm) for arm, _ in untrained if not is_side_arm(arm)))
    where = (
        "these rules and this table size"
        if len(untrained) == sum(bool(each.network) for arm in plan.arms for each in arm.lineup) or not arms
        else f"the rules or table size of {listed_briefly(arms)}"
    )
    return [
        f"{listed(names)} {'was' if len(names) == 1 else 'were'} not trained for {where}, and may miss what good play "
        f"would find.{cure}"
    ]


def _rules(plan: Plan) -> str:
    words = f"{plan.base_rules_name()} rules"
    if any(arm.rules != plan.arms[0].rules for arm in plan.arms):
        words = f"starting from {words}"
    return f"{words}, fixed seats" if plan.arms[0].fixed_seats else words


def findings(plan: Plan, progress: Progress) -> Findings:
    """The analysis, with the notes that go under every result."""
    _study(plan)  # refuses an unknown one, even with no games
    found = Findings(plan.command, [Table("empty", "", ())], ["No game has been played yet."])
    if progress.games:
        found = _analysed(plan, progress.sums)
    sizes = (
        sorted({arm.players for arm in plan.arms}) if plan.command in ("sweep", "design") else [plan.arms[0].players]
    )
    title = f"{plan.game.title}, {listed([str(size) for size in sizes])} players, {_rules(plan)}: {found.title}"
    notes = [*found.notes, *learning_notes(plan), _size(plan, progress)]
    if not progress.complete:
        title = f"PARTIAL. {title}"
        notes.append(f"This result is partial: {progress.games:,} of {plan.games:,} games.")
    elif plan.precision:
        reached = "Reached" if is_precise(plan, progress.sums) else "The cap on games came before"
        notes.append(f"{reached} a precision of {plan.precision * 100:g} percentage points.")
    notes += filter(None, [caveat(plan)])
    sentences = [*found.sentences, ONE_BOT] if plan.default_lineup else found.sentences
    return replace(found, title=title, notes=notes, sentences=sentences)
