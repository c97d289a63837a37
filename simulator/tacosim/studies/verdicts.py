"""Whether a change matters: at each level of play by itself, and then at both."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple, TypeVar

from tacosim.render.findings import Cell, Column, Table, plus_minus, tabulate
from tacosim.stats.estimates import Estimate, stand_out
from tacosim.studies.study import PLAYERS
from tacosim.text import listed

MATTERS, TOO_SMALL, NOT_SETTLED = "matters", "too small to matter", "not settled"
NOT_LEARNT, FIXED = "not learnt", "fixed by the rules"  # the excuses for no verdict
HOLDS, REVERSES, UNCLEAR = "holds", "reverses", "unclear"
SMALLEST_POINTS, SMALLEST_SHARE = 0.02, 0.05  # that matter: of a rate, and of any other figure
FEWEST_GAMES = 10  # below which even the width of an interval is mostly luck
MARKS = {MATTERS: "*", NOT_SETTLED: "?", NOT_LEARNT: "!"}
LEGEND = "* matters, ? not settled."
COLUMNS = (Column("finding", "Finding"), Column("verdict", is_optional=True), Column("clear_for", is_optional=True))

Key = TypeVar("Key", bound=Hashable)


class Claim(NamedTuple):
    """A difference that a study measured."""

    change: Estimate
    smallest: float = SMALLEST_POINTS
    is_shown: bool = True
    excuse: str = ""


class Judgement(NamedTuple):
    change: Estimate
    significant: bool  # the change is real, however small
    finding: str

    @property
    def matters(self) -> bool:
        return self.finding == MATTERS

    def marked(self, percent: bool = True) -> str:
        return plus_minus(self.change, percent, signed=True) + MARKS.get(self.finding, " ")


ByLevel = Mapping[str, Judgement]


def _finding(claim: Claim, is_real: bool, games: int) -> str:
    change = claim.change
    if claim.excuse or games < FEWEST_GAMES:
        return claim.excuse or NOT_SETTLED
    if -claim.smallest <= change.low and change.high <= claim.smallest:
        return TOO_SMALL
    return MATTERS if is_real and abs(change.value) >= claim.smallest else NOT_SETTLED


def judged(claims: Mapping[Key, Claim], games: int) -> dict[Key, Judgement]:
    """One level's claims. Those that are shown are tested apart from the rest, which would only drown them."""
    real: dict[Key, bool] = {}
    for is_shown in (True, False):
        keys = [key for key, claim in claims.items() if claim.is_shown == is_shown]
        real |= dict(zip(keys, stand_out([claims[key].change for key in keys])))
    return {
        key: Judgement(claim.change, real[key] and games >= FEWEST_GAMES, _finding(claim, real[key], games))
        for key, claim in claims.items()
    }


def by_claim(levels: Mapping[str, Mapping[Key, Judgement]]) -> dict[Key, ByLevel]:
    keys = dict.fromkeys(key for each in levels.values() for key in each)
    return {key: {level: each[key] for level, each in levels.items() if key in each} for key in keys}


def verdict(found: ByLevel) -> str:
    if len(found) < 2 or not all(each.matters for each in found.values()):
        return UNCLEAR
    return HOLDS if len({each.change.value > 0 for each in found.values()}) == 1 else REVERSES


def clear_for(found: ByLevel) -> str:
    clear = [level for level, each in found.items() if each.matters]
    return "neither" if not clear else "both" if len(clear) > 1 else clear[0]


def verdict_cells(found: ByLevel | None, level: str) -> tuple[Any, ...]:
    """The values of COLUMNS. A baseline is compared with nothing, and has none."""
    if not found:
        return None, None, None
    return found[level].finding, verdict(found) if level else None, clear_for(found) if level else None


def is_only_for(found: ByLevel, level: str) -> bool:
    """ "Only" is a claim of absence, so every other level must have been shown to be too small."""
    return len(found) > 1 and all(each.finding == TOO_SMALL for name, each in found.items() if name != level)


def reading(found: ByLevel) -> str:
    """The verdict in a few words."""

    def short(level: str) -> str:
        return PLAYERS.get(level, level).removesuffix(" players")

    findings = {each.finding for each in found.values()}
    if verdict(found) != UNCLEAR:
        return "matters to both" if verdict(found) == HOLDS else "reverses"
    if len(findings) == 1:
        return findings.pop()
    if MATTERS in findings and is_only_for(found, clear_for(found)):
        return f"matters to {short(clear_for(found))} only"
    if MATTERS in findings:
        other = next(level for level in found if level != clear_for(found))
        return f"matters to {short(clear_for(found))}; {short(other)}{MARKS.get(found[other].finding, '')}"
    return listed([f"{each.finding} for {short(level)}" for level, each in found.items() if each.finding != TOO_SMALL])


def why_open(judgements: Sequence[Judgement]) -> str:
    is_bound = all(each.change.is_training_bound for each in judgements)
    return "the trainings differ too much" if is_bound else "the games are too few"


def levels_table(claims: Mapping[str, tuple[ByLevel, bool]]) -> list[Table]:
    """Each claim at every level, side by side. A claim has its label, and says whether it is of a rate."""
    names = list(dict.fromkeys(level for found, _ in claims.values() for level in found))
    if len(names) < 2:
        return []
    columns = [
        Column("finding", "Finding"),
        *(Column(name, name) for name in names),
        Column("verdict", "Verdict"),
        Column("clear_for"),
    ]
    rows = [
        (
            label,
            *(Cell(each.change, each.marked(percent)) for each in found.values()),
            Cell(verdict(found), reading(found)),
            clear_for(found),
        )
        for label, (found, percent) in claims.items()
        if len(found) == len(names)
    ]
    return [tabulate("levels", "At each level of play", columns, rows)]
