"""The table of studies: which analysis reads which kind of plan."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

from tacosim.render.findings import Findings, Table
from tacosim.runs.backends.batches import Tally
from tacosim.runs.plans.plan import Plan
from tacosim.runs.plans.progress import Progress
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.sums import Sums
from tacosim.stats.estimates import Estimate
from tacosim.stats.tallies import Tallies, by_training
from tacosim.studies.common import levels, luck
from tacosim.studies.common.flags import flags_table
from tacosim.studies.compare import analysis as compare
from tacosim.studies.compare import verdict
from tacosim.studies.design import analysis as design
from tacosim.studies.run import analysis as run
from tacosim.studies.sweep import analysis as sweep
from tacosim.studies.tournament import analysis as tournament
from tacosim.studies.tournament import field
from tacosim.studies.train import analysis as train
from tacosim.studies.value import analysis as value
from tacosim.text import listed

ONE_BOT = "These figures describe the bot {}, not every player. --levels shows which hold for casual and master."


class Study(NamedTuple):
    tally: Tally
    findings: Callable[[Plan, Tallies], Findings]
    judges_rules: bool = False  # it speaks of the rules, so a network that has not learnt them must not count
    judgement: Callable[[Plan, Findings], list[str]] | None = None  # its verdict, over all levels of play
    weighs_levels: bool = False  # it reads all levels at once, where others are made once at each


STUDIES = {
    "run": Study(run.tally, run.findings),
    "value": Study(value.tally, value.findings, judges_rules=True),
    "compare": Study(compare.tally, compare.findings, judges_rules=True, judgement=verdict.judgement),
    "sweep": Study(sweep.tally, sweep.findings, judges_rules=True),
    "design": Study(design.tally, design.findings, judges_rules=True, weighs_levels=True),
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


def judges_rules(plan: Plan) -> bool:
    return _study(plan).judges_rules


def at_each_level(tally: Tally, plan: Plan, batch: list[Rows]) -> Sums:
    """A tally, kept apart for each level of play and each training."""
    if not _is_split(plan):
        return by_training(tally, plan, batch)
    return {
        f"{level}: {key}": sums
        for level, part in levels.split(plan).items()
        for key, sums in by_training(tally, part, [rows for rows in batch if rows.arm.level == level]).items()
    }


def tally(plan: Plan, batch: list[Rows]) -> Sums:
    return at_each_level(_study(plan).tally, plan, batch)


def _at_one_level(plan: Plan, sums: Sums) -> Findings:
    study = _study(plan)
    found = study.findings(plan, Tallies(sums))
    is_ignorant = all(arm.unlearnt for arm in plan.arms if not arm.is_side_arm) and not study.weighs_levels
    return replace(found, sentences=[]) if is_ignorant else found


def _analysed(plan: Plan, sums: Sums) -> Findings:
    judgement = _study(plan).judgement
    if _is_split(plan):
        parts = {level: _at_one_level(part, levels.sums_at(level, sums)) for level, part in levels.split(plan).items()}
        found = levels.combined(parts, judgement is not None, says_for_whom=plan.analysis_version > 1)
    else:
        found = _at_one_level(plan, sums)
    sentences = [*judgement(plan, found), *found.sentences] if judgement else list(found.sentences)
    if caution := luck.caution(plan):
        sentences.insert(1, caution)
    flags = [] if found.flags is None else [flags_table(found.flags, has_levels=bool(plan.arms[0].level))]
    return replace(found, tables=[*found.tables, *flags], sentences=sentences, caution=caution)


def _open_estimates(plan: Plan, sums: Sums) -> list[Estimate]:
    """The headline's estimates that are still wider than the precision."""
    return [each for each in _analysed(plan, sums).headline if not each.half_width <= (plan.precision or 0)]


def is_precise(plan: Plan, sums: Sums) -> bool:
    """True once more games cannot help: they do not shrink the spread between trainings."""
    return all(each.is_training_bound for each in _open_estimates(plan, sums))


def _precision_note(plan: Plan, progress: Progress, precision: float) -> str:
    wanted, still_open = f"a precision of {precision * 100:g} percentage points", _open_estimates(plan, progress.sums)
    if not still_open:
        return f"Reached {wanted}."
    if not all(each.is_training_bound for each in still_open):
        return f"The cap on games came before {wanted}."
    reached = 100 * max(each.half_width for each in still_open)
    return (
        f"Stopped at ±{reached:.2g} points, short of {wanted}: the trainings differ, and more games cannot shrink that."
    )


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


def _rules(plan: Plan) -> str:
    words = f"{plan.base_rules_name()} rules"
    if any(arm.rules != plan.arms[0].rules for arm in plan.arms):
        words = f"starting from {words}"
    return f"{words}, fixed seats" if plan.arms[0].fixed_seats else words


def findings(plan: Plan, progress: Progress) -> Findings:
    """The analysis, with the notes that go under every result."""
    found = Findings(plan.command, [Table("empty", "", ())], ["No game has been played yet."])
    if progress.games:
        found = _analysed(plan, progress.sums)
    sizes = (
        sorted({arm.players for arm in plan.arms}) if plan.command in ("sweep", "design") else [plan.arms[0].players]
    )
    title = f"{plan.game.title}, {listed([str(size) for size in sizes])} players, {_rules(plan)}: {found.title}"
    untrained = [] if found.caution else luck.untrained_note(plan)
    notes = [*found.notes, *untrained, *luck.luck_note(plan, judges_rules(plan)), _size(plan, progress)]
    if not progress.complete:
        title = f"PARTIAL. {title}"
        notes.append(f"This result is partial: {progress.games:,} of {plan.games:,} games.")
    elif plan.precision:
        notes.append(_precision_note(plan, progress, plan.precision))
    notes += filter(None, [caveat(plan)])
    sentences = [*found.sentences, ONE_BOT.format(plan.game.usual_strategy)] if plan.default_lineup else found.sentences
    return replace(found, title=title, notes=notes, sentences=sentences)
