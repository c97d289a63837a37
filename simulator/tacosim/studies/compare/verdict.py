"""The verdict of `compare`: what is wrong with each variant and what it changes, gravest first, in plain words."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tacosim.render.findings import Claim, Findings, Flag, in_words, listed_briefly
from tacosim.runs.plans.plan import Plan
from tacosim.studies.common import flags, levels
from tacosim.studies.common.scorecard import NEITHER, OTHERS, Entry, scorecard
from tacosim.text import listed

CHANGES_TOLD = 3  # for each variant
TASTE_COUNTS = 0.4  # a change in a matter of taste weighs so much, beside one for the better or the worse
LEVEL_SEES = {
    levels.NO_EFFECT: "It has no effect{}.",
    levels.TOO_FEW_GAMES: "The games are too few to tell{}.",
    levels.TOO_FEW_TRAININGS: "The trainings differ too much to tell{}.",
}


class Diagnosis(NamedTuple):
    new_problems: list[str]
    changes: list[str]  # and the variants that change nothing that shows
    old_problems: list[str]  # the first variant's own


def _figure(claim: Claim, entry: Entry, value: float) -> str:
    return flags.points(value) if entry.is_points else flags.percent(value) if claim.percent else f"{value:,.1f}"


def _from_to(claim: Claim, entry: Entry) -> tuple[str, str]:
    value = claim.value.value if claim.value else 0.0
    before = _figure(claim, entry, value - claim.change.value).removesuffix(" points")
    return _figure(claim, entry, value), f"{'up' if claim.change.value > 0 else 'down'} from {before}"


def _weight(claim: Claim, entry: Entry) -> float:
    """How much a change matters, or 0 if it is unclear or negligible."""
    if not claim.is_clear or not abs(claim.change.value) >= claim.negligible > 0:
        return 0
    return abs(claim.change.value) / claim.negligible * (TASTE_COUNTS if entry.direction == NEITHER else 1)


def _change(name: str, claims: Sequence[Claim], entry: Entry) -> str:
    """A sentence says what the rules do to one metric, at the level where it matters most, and then at the other."""
    main, *others = sorted(claims, key=lambda claim: -_weight(claim, entry))
    figure, before = _from_to(main, entry)
    deed = entry.rises if main.change.value > 0 else entry.falls
    text = f"{name} {deed}:{levels.among(main.level)} {entry.states.format(figure)}, {before}."
    for other in others:
        if other.is_clear:
            turn = "" if (other.change.value > 0) == (main.change.value > 0) else "the other way: "
            players = levels.PLAYERS.get(other.level, other.level)
            text += f" Among {players} it is {turn}{', '.join(_from_to(other, entry))}."
        elif other.is_trusted:
            text += " " + LEVEL_SEES[levels.why_unclear([other])].format(levels.among(other.level))
    return text


def _nothing_shows(base: str, quiet: Mapping[str, list[list[Claim]]], entries: Mapping[str, Entry]) -> list[str]:
    """Sentences on the variants in which no change matters: no effect is told from too few games."""
    by_cause: dict[tuple[str, str], list[str]] = {}
    for name, groups in quiet.items():
        claims = [claim for group in groups for claim in group]
        trusted = list(dict.fromkeys(claim.level for claim in claims if claim.is_trusted))
        is_partly = len(trusted) == 1 and any(not claim.is_trusted for claim in claims)
        by_cause.setdefault((levels.why_unclear(claims), levels.among(trusted[0]) if is_partly else ""), []).append(
            name
        )
    sentences = []
    for (cause, whom), names in by_cause.items():
        who = listed_briefly(names, 4)
        still_open = [
            c for name in names for group in quiet[name] for c in group if c.is_trusted and not c.is_negligible
        ]
        what = listed_briefly(
            list(dict.fromkeys(entries[claim.row["metric"]].name.lower() for claim in still_open)) or [""]
        )
        if cause == levels.NO_EFFECT:
            plays = "plays" if len(names) == 1 else "play"
            sentences.append(f"{who} {plays} like {base}{whom}: no rate moves by 2 points, and no other figure by 5%.")
        elif cause != levels.NOT_LEARNT:
            why = "the games are too few" if cause == levels.TOO_FEW_GAMES else "the trainings differ too much"
            sentences.append(f"No change from {base} shows for {who}{whom}, but {why} to rule one out in {what}.")
    return sentences


def diagnosis(plan: Plan, found: Findings, names: Mapping[str, str] | None = None) -> Diagnosis:
    """`names` are what to call the variants, if not as they were typed."""
    base, entries, has_levels = plan.arms[0].facets["variant"], scorecard(plan.game) | OTHERS, bool(plan.arms[0].level)

    def name_of(variant: str) -> str:
        return (names or {}).get(variant, variant)

    problems = flags.grouped(found.flags or ())
    old = [group for group in problems if group[0].variant == base]
    known = {(flag.flag, flag.subject, flag.level) for group in old for flag in group}
    new = [group for group in problems if any((flag.flag, flag.subject, flag.level) not in known for flag in group)]

    def also_in(problem: Flag) -> str:
        same = [group[0] for group in problems if group not in old + new and group[0].problem == problem.problem]
        others = [name_of(each.variant) for each in same]
        return f" That is also a problem in {listed_briefly(others)}." if others else ""

    told = {(group[0].variant, group[0].flag) for group in new}
    by_variant: dict[str, list[list[Claim]]] = {}
    for group in levels.matched(found.claims):
        if group[0].row["metric"] in entries and entries[group[0].row["metric"]].states:
            by_variant.setdefault(group[0].row["variant"], []).append(group)
    changes, quiet = [], {}
    for variant, groups in by_variant.items():
        weighed = [(max(_weight(claim, entries[group[0].row["metric"]]) for claim in group), group) for group in groups]
        untold = [
            (weight, group)
            for weight, group in weighed
            if weight and (variant, entries[group[0].row["metric"]].flag) not in told
        ]
        changes += sorted(untold, key=lambda each: -each[0])[:CHANGES_TOLD]
        if not untold and variant not in dict(told):
            quiet[name_of(variant)] = groups
    said = [
        _change(name_of(group[0].row["variant"]), group, entries[group[0].row["metric"]])
        for _, group in sorted(changes, key=lambda each: -each[0])
    ]
    return Diagnosis(
        [flags.sentence(group, name_of(group[0].variant), has_levels) for group in new],
        said + _nothing_shows(name_of(base), quiet, entries),
        [flags.sentence(group, name_of(base), has_levels) + also_in(group[0]) for group in old],
    )


def judgement(plan: Plan, found: Findings) -> list[str]:
    new_problems, changes, old_problems = diagnosis(plan, found)
    asked, groups = plan.details.get("metrics", ()), levels.matched(found.claims)
    beyond = [group for group in groups if group[0].is_shown and group[0].row["metric"] not in scorecard(plan.game)]
    answers = [
        f"{group[0].label} changes by {listed(sizes)}."
        for group in beyond
        if group[0].row["metric"] in asked
        and (
            sizes := [in_words(c.change, c.percent, signed=True) + levels.among(c.level) for c in group if c.is_trusted]
        )
    ]
    return [*new_problems, *changes, *old_problems, *answers, *levels.reversals(beyond)]
