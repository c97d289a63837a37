"""The skeleton of every study: what it sums, its levels of play, and what is said around its findings."""

import functools
import importlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import msgspec

from tacosim.engine.game import Game
from tacosim.engine.records import USES
from tacosim.render.findings import Column, Findings, Table, as_percent, listed_briefly, tabulate
from tacosim.runs.plan import INTERPRETED, MAIN, Arm, Plan
from tacosim.runs.rows import Progress, Rows, Sums
from tacosim.stats.estimates import Estimate, Moments
from tacosim.stats.metrics import Tallies, by_training, terms
from tacosim.text import listed

PLAYERS = {"casual": "casual players", "master": "strong players"}
LEVEL = Column("level", "Level", is_optional=True)
STRATEGY = Column("strategy", "Strategy")
UNFINISHED = "unfinished games"  # the key of its sums: the games counted, and then a count for each arm
MANY_UNFINISHED = 0.01


def players_at(level: str) -> str:
    return PLAYERS.get(level, level)


def among(level: str) -> str:
    """Words to follow a figure, such as " among strong players". A study with a line-up of its own has none."""
    return f" among {players_at(level)}" if level else ""


def payoff_column(arm: Arm) -> Column:
    return Column(terms(arm).column, terms(arm).title, prefix="")


def uses_table(rows: Iterable[Sequence[Any]], *facets: Column) -> Table:
    columns = [LEVEL, *facets, Column("card", "Card"), *(Column(use, use.title()) for use in USES)]
    return tabulate("uses", "What becomes of the copies that reach the hand", columns, rows)


def at_level(level: str, arms: Sequence[Arm]) -> list[Arm]:
    return [replace(arm, name=f"{level}: {arm.name}", level=level) if level else arm for arm in arms]


@dataclass(frozen=True)
class Level:
    """A study as it would be at one level of play alone. Sums know its arms by their places here."""

    name: str  # empty for the user's own line-up
    plan: Plan
    sums: Tallies
    games: int

    @property
    def game(self) -> Game:
        return self.plan.game

    @property
    def players(self) -> str:
        """Who plays, for people."""
        return players_at(self.name) or self.plan.arms[0].lineup[0].label

    @property
    def heading(self) -> str:
        return self.players.removesuffix(" players").capitalize() if self.name in PLAYERS else self.players

    def arms(self, role: str = MAIN) -> dict[int, Arm]:
        return {number: arm for number, arm in enumerate(self.plan.arms) if arm.role == role}

    def moments(self, key: str, arm: Arm) -> Moments:
        return self.sums.moments(key, bool(arm.trainings))


def _split(plan: Plan) -> dict[str, Plan]:
    def plain(arm: Arm) -> Arm:
        return replace(arm, name=arm.name.removeprefix(f"{arm.level}: "))

    names = dict.fromkeys(arm.level for arm in plan.arms)
    return {name: replace(plan, arms=tuple(plain(arm) for arm in plan.arms if arm.level == name)) for name in names}


def levels_of(plan: Plan, sums: Sums, games: int) -> list[Level]:
    def own(prefix: str) -> Tallies:
        keys = [key for key in sums if key.startswith(prefix) and key != UNFINISHED]
        return Tallies({key.removeprefix(prefix): sums[key] for key in keys}, plan.arms[0].aim.has_stakes)

    return [Level(name, part, own(f"{name}: " if name else ""), games) for name, part in _split(plan).items()]


@dataclass(frozen=True)
class Study:
    """A subclass's fields are the study's spec, which is stored with its plan. Its module has its command's name."""

    name: ClassVar[str]  # its command, and then any option that selects it
    judges_rules: ClassVar[bool] = False  # so a network that has not learnt them gives no verdict
    may_stop: ClassVar[bool] = False  # before its usual number of games, by `has_enough`
    by_name: ClassVar[dict[str, type["Study"]]] = {}

    def __init_subclass__(cls) -> None:
        if hasattr(cls, "name"):
            Study.by_name.setdefault(cls.name, cls)

    def tally(self, plan: Plan, batch: list[Rows]) -> Sums:
        """Sum a batch of one level's arms, from the games of one training."""
        raise NotImplementedError

    def findings(self, levels: Sequence[Level]) -> Findings:
        """Its title is the subject alone, and its method only what is special to it."""
        raise NotImplementedError

    def has_enough(self, level: Level) -> bool:
        """True if more games would add little at the level that has trainings."""
        raise NotImplementedError


def study_of(plan: Plan) -> Study:
    if plan.study not in Study.by_name and plan.study.partition(" ")[0].isidentifier():
        try:
            importlib.import_module(f"tacosim.studies.{plan.study.partition(' ')[0]}")
        except ModuleNotFoundError:
            raise ValueError(f"there is no study called {plan.study!r:.40}") from None
    return msgspec.convert(plan.spec, Study.by_name[plan.study])


def tally(plan: Plan, batch: list[Rows]) -> Sums:
    """The plan's study's sums, kept apart for each level of play and each training."""
    study = study_of(plan)
    sums = {UNFINISHED: [len(batch[0]), *(int((rows["winner_seat"] < 0).sum()) for rows in batch)]}
    for name, part in _split(plan).items():
        own = by_training(study.tally, part, [rows for rows in batch if rows.arm.level == name])
        sums |= {f"{name}: {key}" if name else key: each for key, each in own.items()}
    return sums


def is_precise(plan: Plan, progress: Progress) -> bool:
    """Only the games' share of a width is tested. To stop once the trainings agree would flatter the intervals."""
    study, levels = study_of(plan), levels_of(plan, progress.sums, progress.games)
    if plan.may_stop:
        return study.has_enough(levels[-1])
    return all(is_narrow_enough(each, plan.precision or 0) for each in study.findings(levels).headline)


def is_narrow_enough(estimate: Estimate, precision: float) -> bool:
    return estimate.is_training_bound or estimate.half_width * (1 - estimate.training_share) <= precision


def _precision(plan: Plan, headline: Sequence[Estimate]) -> str:
    wanted = f"a precision of {(plan.precision or 0) * 100:g} percentage points"
    if not all(is_narrow_enough(each, plan.precision or 0) for each in headline):
        return f"The cap on games came before {wanted}."
    if not any(each.trainings for each in headline):
        return f"Reached {wanted}."
    widest = 100 * max(each.half_width for each in headline)
    return f"Stopped at ±{widest:.2g} points: the trainings differ, and more games cannot shrink that."


def _arm_names(arms: Sequence[Arm]) -> str:
    return listed_briefly(list(dict.fromkeys(arm.name.removeprefix(f"{arm.level}: ") for arm in arms)))


def _unfinished(plan: Plan, sums: Sums) -> tuple[str, float]:
    games, *counts = sums.get(UNFINISHED, [1, 0])
    worst = 0 if plan.game.can_be_lost_by_all else max(counts)
    arms = [arm for arm, count in zip(plan.arms, counts) if count >= min(worst, MANY_UNFINISHED * games)]
    mains = [arm for arm in arms if arm.role == MAIN] or arms
    is_everywhere = {arm.name for arm in mains} >= {arm.name for arm in plan.arms if arm.role == MAIN}
    where = "" if is_everywhere else f" in {_arm_names(mains)}" if mains[0].facets else among(mains[0].level)
    share = f"{'Up to ' if len(set(counts)) > 1 else ''}{as_percent(worst / games)}"
    return f"{share} of games{where} were unfinished, and count as won by nobody.", worst / games


def _ignorance(plan: Plan, judges_rules: bool) -> str:
    unlearnt = [arm for arm in plan.arms if arm.unlearnt]
    if not unlearnt:
        return ""
    seated = [arm for arm in plan.arms if any(each.network for each in arm.lineup)]
    where = (
        "these rules"
        if len(unlearnt) == len(seated)
        else f"the rules of {_arm_names([arm for arm in unlearnt if arm.role == MAIN] or unlearnt)}"
    )
    who = listed(sorted(_unlearnt_labels(plan, unlearnt)))
    cure = "A larger --adapt may do." if plan.adaptation else "--adapt 100k trains it first."
    cure = "Mend the lines that the warning names." if unlearnt[0].unlearnt == INTERPRETED else cure
    verdict = ", so they give no verdict" if judges_rules else ""
    return (
        f"{who} has not learnt {where} ({unlearnt[0].unlearnt}). "
        f"Its figures there measure its ignorance{verdict}. {cure}"
    )


def _unlearnt_labels(plan: Plan, arms: Sequence[Arm]) -> set[str]:
    """The entrants at fault: those that were not trained for their tables, or else all that are learned."""
    learned = [(each, arm) for arm in arms for each in arm.lineup if each.network]
    untrained = {
        each.label
        for each, arm in learned
        if not plan.networks[arm.networks_of(str(each.network))[0]].is_trained_for(arm.rules, arm.players)
    }
    return untrained or {each.label for each, _ in learned}


def _with_unlearnt_marked(plan: Plan, table: Table) -> Table:
    """Add the column `unlearnt`. A row is about the arms that agree with its level and its facets."""
    arms = [arm for arm in plan.arms if arm.unlearnt]
    labels = _unlearnt_labels(plan, arms)

    def is_unlearnt(row: Mapping[str, Any]) -> bool:
        if "strategy" in row and "level" not in row:
            return bool(labels & {row["strategy"], row.get("opponent"), row.get("against")})
        return any(
            all(row.get(key, own) == own for key, own in {**arm.facets, "level": arm.level}.items()) for arm in arms
        )

    cells = [
        [f"{name} (unlearnt)" if name in labels and table.headers[0] == "Strategy" else name, *rest]
        for name, *rest in table.cells
    ]
    rows = [{**row, "unlearnt": is_unlearnt(row)} for row in table.rows]
    return replace(table, cells=cells, rows=rows, columns=[*table.columns, "unlearnt"] if rows else table.columns)


def leaves_out_luck(plan: Plan, judges_rules: bool) -> bool:
    """True if the intervals miss some of the luck of training, where that is behind the figures."""
    if max(arm.training_count for arm in plan.arms) > 1:
        return not plan.has_separate_starts
    return bool(plan.adaptation or (judges_rules and plan.networks))


def _luck_note(plan: Plan, judges_rules: bool) -> str:
    count = max(arm.training_count for arm in plan.arms)
    adapted = (
        f"Each network first trained for {'up to ' * plan.adaptation.may_stop}{plan.adaptation.games:,} "
        "more games under its rules. "
        if plan.adaptation
        else ""
    )
    if count == 1:
        return (
            f"{adapted}The intervals do not cover the luck of training." if leaves_out_luck(plan, judges_rules) else ""
        )
    starts = (
        "They were trained apart, and the first for longest, so that difference is in the spread too."
        if plan.has_separate_starts
        else "Some began as one network, so the intervals leave out the luck of its first training."
    )
    return (
        f"{adapted}The games were shared among {count} trainings, "
        f"and the intervals cover the spread between them. {starts}"
    )


def caveat(plan: Plan) -> str:
    return max((plan.game.caveat(arm.rules) for arm in plan.arms), key=len)


def setting(plan: Plan) -> str:
    """The game, the table size and the rules."""
    mains = [arm for arm in plan.arms if arm.role == MAIN]
    sizes = listed([str(size) for size in sorted({arm.players for arm in mains})])
    rules = f", {plan.rules_name} rules"
    if any(arm.rules != mains[0].rules for arm in mains):
        rules = "" if plan.rules_name == "classic" else f", starting from {plan.rules_name} rules"
    return f"{plan.game.title}, {sizes} {'player' if sizes == '1' else 'players'}{rules}" + (
        ", fixed seats" if mains[0].fixed_seats else ""
    )


def size(plan: Plan, progress: Progress, judges_rules: bool) -> str:
    games = progress.games * len(plan.arms)
    luck = ", without the luck of training" if leaves_out_luck(plan, judges_rules) else ""
    return f"± is a 95% interval{luck}. {games:,} {'game' if games == 1 else 'games'}, seed {plan.seed}."


def findings(study: Study, plan: Plan, progress: Progress) -> Findings:
    """A study's own findings, with what is said around every result."""
    found = Findings(study.name, ["No game has been played yet."], [Table("empty", "", (), ())])
    if progress.games:
        found = study.findings(levels_of(plan, progress.sums, progress.games))
    (unfinished, share), ignorance = _unfinished(plan, progress.sums), _ignorance(plan, study.judges_rules)
    cautions = [unfinished if share >= MANY_UNFINISHED else "", ignorance]
    sentences, title = list(found.sentences), f"{setting(plan)}: {found.title}"
    if not progress.complete:
        title = f"PARTIAL. {title}"
        cautions.append(f"This result is partial: {progress.games:,} of {plan.games:,} games.")
    elif plan.precision:
        sentences.append(_precision(plan, found.headline))
    if plan.leaves_out_master:
        more = plan.command_line("--levels")
        sentences.append(
            f"This is for casual players alone, since master has many rules to learn. To add it:\n  {more}"
        )
    speed = progress.games * len(plan.arms) / max(progress.seconds, 1e-9)
    each = f"{progress.games:,} games" + (f" in each of {len(plan.arms):,} arms" if len(plan.arms) > 1 else "")
    notes = [*found.notes, unfinished if 0 < share < MANY_UNFINISHED else "", _luck_note(plan, study.judges_rules)]
    notes.append(f"{each}: {progress.seconds:.1f} s, {speed:,.{1 if speed < 100 else 0}f} games per second.")
    mark = functools.partial(_with_unlearnt_marked, plan) if ignorance else lambda table: table
    return replace(
        found,
        title=title,
        sentences=[
            *sentences,
            *filter(None, [caveat(plan)]),
            *dict.fromkeys(each.aim.seen for each in plan.arms if each.aim.seen),
        ],
        tables=list(map(mark, found.tables)),
        brief=list(map(mark, found.brief)),
        method=f"{found.method} {size(plan, progress, study.judges_rules)} --verbose shows more.".lstrip(),
        notes=list(filter(None, notes)),
        caution=" ".join(filter(None, cautions)),
    )
