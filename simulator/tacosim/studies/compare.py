"""`compare`: each variant's balance, beside the first's on the same deals, and a verdict in plain words."""

import itertools
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Unpack

import tacosim
from tacosim.errors import InputError, warn
from tacosim.games import is_game
from tacosim.houserules.resolve import as_assignment, as_list, check_table, resolve_rules, rules_name
from tacosim.houserules.settings import Rules, new_card_names
from tacosim.options import AtLevels
from tacosim.render.findings import (
    Cell,
    Chart,
    Column,
    Dots,
    Findings,
    Panel,
    Table,
    as_percent,
    as_points,
    listed_briefly,
    shown,
    tabulate,
)
from tacosim.runs.execution import check_rows, trusted_scripts
from tacosim.runs.lineup import Strategy
from tacosim.runs.plan import MAIN, Arm, Plan
from tacosim.runs.request import Request, typed
from tacosim.runs.rows import Rows, Sums, in_deck
from tacosim.stats import hands, metrics
from tacosim.stats.estimates import Estimate
from tacosim.stats.metrics import SKILL, STRONGEST_CARD
from tacosim.studies import verdicts
from tacosim.studies.balance import (
    DIRECTIONS,
    HIGHER,
    LOWER,
    NEITHER,
    READING,
    SCORECARD,
    Balance,
    Reading,
    dealt_titles,
    find_metric,
    with_draws,
    with_side_arms,
)
from tacosim.studies.driver import Result, carry_out, is_stored, plan_of
from tacosim.studies.run import LEADS, Run, leads_panel
from tacosim.studies.study import LEVEL, Level, among, at_level, players_at, uses_table
from tacosim.studies.verdicts import FIXED, NOT_LEARNT, NOT_SETTLED, ByLevel, Flag, Measured
from tacosim.text import broken_at_joints, shortened
from tacosim.training.jobs import TeachingRequest

SIDE_BY_SIDE = 3  # so many variants each get a column, and two changes in words
PROBLEMS_TOLD = 2
TASTE_COUNTS = 0.4  # a change in a matter of taste weighs so much, beside one for the better or the worse
AXES = {LOWER: "lower is better", NEITHER: "", HIGHER: "higher is better"}
VARIANT = Column("variant", "Variant")

Readings = dict[tuple[str, str], dict[str, Reading]]  # by variant and metric, and then by level


class Diagnosis(NamedTuple):
    new_problems: list[str]
    changes: list[str]  # a sentence for each variant, and one for those that change nothing that shows
    old_problems: list[str]  # the first variant's own
    headline: str


def _judgements(by_level: Mapping[str, Reading]) -> ByLevel:
    return {level: each.judgement for level, each in by_level.items() if each.judgement}


def _happening(readings: Readings) -> set[str]:
    """The metrics that are not zero everywhere."""
    return {key for (_, key), by_level in readings.items() if any(each.value.value for each in by_level.values())}


def _weight(reading: Reading) -> float:
    """How much a change matters, or 0."""
    if not (reading.judgement and reading.judgement.matters):
        return 0
    before = max(abs(reading.value.value - reading.change.value), 1)
    times = abs(reading.change.value) / verdicts.smallest_change(reading.metric, reading.arm, before)
    return times * (TASTE_COUNTS if SCORECARD[reading.metric.key].direction == NEITHER else 1)


def _from_to(reading: Reading) -> str:
    def words(figure: float) -> str:
        if SCORECARD[reading.metric.key].is_points or reading.value.in_points:
            return as_points(figure, reading.value.in_points)
        return as_percent(figure) if reading.metric.percent else f"{figure:,.1f}"

    before, after = words(reading.value.value - reading.change.value), words(reading.value.value)
    return f"from {before.partition(' points')[0]} to {after}"


def _deed(by_level: Mapping[str, Reading], has_figures: bool = True) -> str:
    """What some rules do to one measure, at the level where that matters most."""
    level = max(by_level, key=lambda level: _weight(by_level[level]))
    main, found = by_level[level], _judgements(by_level)
    measure = SCORECARD[main.metric.key]
    deed, figures = measure.rises if main.change.value > 0 else measure.falls, _from_to(main)
    if verdicts.verdict(found) == verdicts.HOLDS:
        return f"{deed} for everyone" + (f" ({figures}{among(level)})" if has_figures else "")
    whom = among(level) + (" only" if verdicts.is_only_for(found, level) else "")
    opposite = "; it is the other way for the others" if verdicts.verdict(found) == verdicts.REVERSES else ""
    return deed + whom + (f" ({figures}{opposite})" if has_figures or opposite else "")


def _nothing_shows(base: str, quiet: Mapping[str, list[dict[str, Reading]]]) -> Iterator[str]:
    """Sentences on the variants in which no change matters: no effect is told from too few games."""
    causes: dict[tuple[str, str], list[str]] = {}
    unsettled: dict[str, None] = {}
    for name, groups in quiet.items():
        found = [
            (level, each.metric.title, each.judgement)
            for group in groups
            for level, each in group.items()
            if each.judgement
        ]
        levels = list(dict.fromkeys(level for level, _, each in found if each.finding not in (NOT_LEARNT, FIXED)))
        still_open = [(title, each) for _, title, each in found if each.finding == NOT_SETTLED]
        unsettled |= dict.fromkeys(title.lower() for title, _ in still_open)
        why = verdicts.why_open([each for _, each in still_open]) if still_open else ""
        if levels:
            causes.setdefault((why, among(levels[0]) if len(levels) < len(groups[0]) else ""), []).append(name)
    for (why, whom), names in causes.items():
        who = listed_briefly(names, 4)
        if why:
            yield (
                f"No change that matters shows for {who}{whom}, "
                f"but {why} to rule one out in {listed_briefly(list(unsettled))}."
            )
        else:
            yield (
                f"{who} {'plays' if len(names) == 1 else 'play'} like {base}{whom}: "
                "no rate moves by 2 points, and no other figure by 5%."
            )


def _diagnosis(base: str, readings: Readings, raised: Sequence[Flag]) -> Diagnosis:
    problems = verdicts.grouped(raised)
    old = [group for group in problems if group[0].variant == base]
    known = {flag[1:4] for group in old for flag in group}
    new = [group for group in problems if any(flag[1:4] not in known for flag in group)]
    told = {(group[0].variant, group[0].flag) for group in new}
    by_variant: dict[str, list[dict[str, Reading]]] = {}
    for (variant, key), by_level in readings.items():
        if variant != base and key in SCORECARD:
            by_variant.setdefault(variant, []).append(by_level)
    changes, quiet = [], {}
    for variant, groups in by_variant.items():
        weighed = [(max(map(_weight, group.values())), group) for group in groups]
        untold = [
            each
            for each in weighed
            if each[0] and (variant, SCORECARD[next(iter(each[1].values())).metric.key].flag) not in told
        ]
        largest = sorted(untold, key=lambda each: -each[0])[: 2 if len(by_variant) < SIDE_BY_SIDE else 1]
        if largest:
            deeds = ", and ".join(_deed(group) for _, group in largest)
            changes.append(
                (largest[0][0], f"{variant} {deeds}.", f"Beside {base}, {variant} {_deed(largest[0][1], False)}")
            )
        elif variant not in dict(told):
            quiet[variant] = groups
    changes.sort(key=lambda each: -each[0])

    def also_in(problem: Flag) -> str:
        others = [
            group[0].variant for group in problems if group not in old + new and group[0].problem == problem.problem
        ]
        return f" So too in {listed_briefly(others)}." if others else ""

    said = [*(sentence for _, sentence, _ in changes), *_nothing_shows(base, quiet)]
    headlines = [
        *(f"In {group[0].variant}, {group[0].problem}" for group in new),
        *(each[2] for each in changes),
        *said,
    ]
    return Diagnosis(
        list(map(verdicts.sentence, new)),
        said,
        [verdicts.sentence(group) + also_in(group[0]) for group in old],
        [*headlines, "These games give no verdict"][0],
    )


def _balance_table(levels: Sequence[Level], readings: Readings) -> Table:
    order = list(dict.fromkeys(key for _, key in readings))
    rows = [
        (level.name, variant, *each.cells(), *verdicts.verdict_cells(_judgements(by_level), level.name))
        for level in levels
        for (variant, key), by_level in sorted(readings.items(), key=lambda item: order.index(item[0][1]))
        if (each := by_level.get(level.name))
    ]
    return tabulate("balance", "Every metric", [LEVEL, VARIANT, *READING, *verdicts.COLUMNS], rows)


def _scorecard(levels: Sequence[Level], readings: Readings, keys: Sequence[str]) -> Table:
    rows = []
    for level, variant, key in itertools.product(levels, dict.fromkeys(variant for variant, _ in readings), keys):
        each, direction = readings[variant, key][level.name], SCORECARD[key].direction if key in SCORECARD else NEITHER
        gain = each.change.value * direction if each.judgement and each.judgement.matters else 0
        judged = "better" if gain > 0 else "worse" if gain else "same"
        rows.append((level.name, variant, key, each.value, DIRECTIONS[direction], judged))
    columns = [Column("level", is_optional=True), Column("variant"), Column("metric"), Column("value", prefix="")]
    return tabulate("scorecard", "", [*columns, Column("direction"), Column("judged")], rows)


def _folded(variant: str, width: int) -> str:
    """A setting's name is kept whole, if that takes under twice the width."""
    longest_key = max(map(len, re.findall(r"\w+=", variant)), default=0)
    parts = broken_at_joints(shortened(variant, 3 * width), max(width, min(longest_key, 2 * width)))
    return "\n".join(parts)


def _brief(levels: Sequence[Level], readings: Readings, keys: Sequence[str]) -> Table:
    """The first variant's figures, and the others' changes."""
    variants = list(dict.fromkeys(variant for variant, _ in readings))

    def cell(variant: str, key: str, level: Level) -> str:
        each = readings[variant, key][level.name]
        return (
            each.judgement.marked(each.metric.percent)
            if each.judgement
            else shown(Estimate(each.value.value, in_points=each.value.in_points), each.metric.percent)
        )

    titles = [readings[variants[0], key][levels[0].name].metric.title for key in keys]
    unit = "points a game" if levels[0].sums.has_stakes else "points, for a rate"
    title = f"{variants[0]}, and each change from it (in {unit})"
    if len(variants) <= SIDE_BY_SIDE:
        places = [(variant, level) for variant in variants for level in levels]
        headers = [
            _folded(variant, 28 if len(levels) == 1 else 14) + (f"\n{level.heading.lower()}" if level.name else "")
            for variant, level in places
        ]
        return Table(
            "",
            title,
            ["", *headers],
            [[name, *(cell(variant, key, level) for variant, level in places)] for name, key in zip(titles, keys)],
        )
    cells = []
    for level in levels:
        cells += [[level.heading, *[""] * len(keys)]] if level.name else []
        for variant in variants:  # so many columns leave no room for the intervals
            cells.append([_folded(variant, 24), *(re.sub(r" ±[\d.,]+", "", cell(variant, key, level)) for key in keys)])
    return Table(
        "", f"{title}. --verbose has the intervals", ["", *(each.replace(" ", "\n") for each in titles)], cells
    )


def _panels(levels: Sequence[Level], readings: Readings, keys: Sequence[str]) -> Iterator[Panel]:
    variants = list(dict.fromkeys(variant for variant, _ in readings))
    for key in keys:
        first = readings[variants[0], key][levels[0].name]
        series = {
            players_at(level.name): [readings[each, key][level.name].value for each in variants] for level in levels
        }
        axis = AXES[SCORECARD[key].direction] if key in SCORECARD else ""
        yield Dots(
            first.metric.title,
            axis,
            variants,
            series,
            first.metric.percent,
            None if len(levels) > 1 else first.value.value,
        )


@dataclass(frozen=True)
class Compare(Balance):
    name = "compare"
    may_stop = True
    asked: tuple[str, ...] = ()  # the metrics that the user named, or "all"

    def wants(self, plan: Plan, key: str) -> bool:
        is_mixed = any(len({entrant.label for entrant in arm.lineup}) > 1 for arm in plan.arms if arm.role == MAIN)
        return key != "win_rate" or is_mixed or plan.arms[0].sides == 1 or key in self.asked

    def tally(self, plan: Plan, batch: list[Rows]) -> Sums:
        sums = super().tally(plan, batch)
        for number, rows in enumerate(batch):
            if rows.arm.role == MAIN:
                sums |= hands.card_sums(plan.game, rows, f"{number} ")
                sums |= metrics.lead_sums(rows, f"{number} ") if metrics.has_leader(rows.arm) else {}
        return sums

    def _readings(self, levels: Sequence[Level]) -> Readings:
        found: Readings = {}
        for level in levels:
            for (_, key), each in self.readings(level, [*SCORECARD, *self.asked]).items():
                found.setdefault((each.arm.facets["variant"], key), {})[level.name] = each
        left_out = {"unfinished", "no_winner"} - _happening(found)
        return {place: each for place, each in found.items() if place[1] not in left_out}

    def _variants(self, level: Level, readings: Readings) -> list[Measured]:
        def values(name: str) -> dict[str, Estimate]:
            return {
                key: each[level.name].value
                for (variant, key), each in readings.items()
                if variant == name and level.name in each
            }

        return [
            Measured.of(level, arm, arm.facets["variant"], values(arm.facets["variant"]), f"{number} ")
            for number, arm in level.arms().items()
        ]

    def _cards(self, levels: Sequence[Level]) -> Table:
        """The new cards' worth, as `value` gives it."""
        rows = []
        for level in levels:
            titles = dealt_titles(level.game, level.plan.arms)
            for number, arm in level.arms().items():
                places, plain = [*titles, hands.ANY_CARD], hands.plain_card(level.game, arm.rules)
                for card in set(in_deck(level.game, arm.rules)) & set(
                    new_card_names(arm.rules) if arm.counts_cards else ()
                ):
                    worth = hands.lead(
                        level.moments(f"{number} {STRONGEST_CARD}", arm), places.index(card), places.index(plain)
                    )
                    rows.append((level.name, arm.facets["variant"], Cell(card, titles[card]), worth))
        columns = [LEVEL, VARIANT, Column("card", "Card"), Column("worth", "Worth when dealt (points)", signed=True)]
        return tabulate("cards", "The new cards", columns, sorted(rows, key=lambda row: row[:3]))

    def findings(self, levels: Sequence[Level]) -> Findings:
        readings = self._readings(levels)
        base = levels[0].plan.arms[0].facets["variant"]
        measured = {level.name: self._variants(level, readings) for level in levels}
        raised = [flag for level in levels for flag in self.flags(level.game, measured[level.name])]
        variants = {variant for variant, _ in readings}
        keys = [
            key
            for key in dict.fromkeys([*SCORECARD, *self.asked])
            if all(len(readings.get((variant, key), ())) == len(levels) for variant in variants)
        ]
        wanted = _happening(readings) | set(self.asked)
        in_view = [key for key in keys if key in wanted]
        curves = {
            level.name: {
                arm.facets["variant"]: metrics.leader_wins(level.sums, f"{number} ")
                for number, arm in level.arms().items()
            }
            for level in levels
        }
        leads = [
            (level, variant, Cell(at, f"{at:.0%}"), each)
            for level, own in curves.items()
            for variant, curve in own.items()
            for at, each in curve.items()
        ]
        uses = [
            (level.name, each.name, Cell(card, level.game.card_titles(each.arm.rules)[card]), *shares.values())
            for level in levels
            for each in measured[level.name]
            for card, shares in each.uses.items()
        ]
        claims = {
            f"{variant}: {each[levels[0].name].metric.title}": (_judgements(each), each[levels[0].name].metric.percent)
            for (variant, key), each in readings.items()
            if variant != base and key in in_view
        }
        every_metric, brief = _balance_table(levels, readings), _brief(levels, readings, in_view)
        tables = [
            every_metric,
            *verdicts.levels_table(claims),
            _scorecard(levels, readings, [*keys, "turns"]),
            uses_table(uses, VARIANT),
            self._cards(levels),
            tabulate("leads", "How safe a lead is", [LEVEL, VARIANT, *LEADS], leads),
            verdicts.flags_table(raised),
        ]
        new, changes, old, headline = _diagnosis(base, readings, raised)
        more = len(new[PROBLEMS_TOLD:])
        sentences = [
            *new[:PROBLEMS_TOLD],
            *([f"There {'is 1 more new problem' if more == 1 else f'are {more} more new problems'}."] if more else []),
            *changes,
        ]
        old_told = old[: max(0, PROBLEMS_TOLD - len(new) - 1)] if new or changes else old[:PROBLEMS_TOLD]
        panels = [*_panels(levels, readings, in_view)]
        columns = 3 if len(panels) in (3, 5, 6, 9) else 4
        panels += [
            leads_panel(f"How safe is a lead{among(level)}?", own) for level, own in curves.items() if any(own.values())
        ]
        return Findings(
            "variants compared",
            [*sentences, *old_told] or ["These games give no verdict."],
            tables,
            Chart(headline, panels, columns, shares_labels=True),
            [brief, every_metric] if "all" in self.asked else [brief],
            verdicts.LEGEND,
            [*new[PROBLEMS_TOLD:], *old[len(old_told) :]],
            [
                f"{readings[base, key][levels[0].name].metric.title}: {SCORECARD[key].meaning}"
                for key in in_view
                if key in SCORECARD
            ],
            headline=[
                each.change
                for (_, key), by_level in readings.items()
                for each in by_level.values()
                if key.endswith("win_rate")
            ],
            parts={"problems": [*new, *old], "changes": changes},
        )


def _named_rules(request: Request, sources: list[Any]) -> dict[str, Rules]:
    all_rules = [resolve_rules(request.game, source, request.rules) for source in sources]
    short = [rules_name(request.game, [source]) for source in sources]
    named: dict[str, Rules] = {}
    for source, name, rules in zip(sources, short, all_rules):
        name = rules_name(request.game, [source], short.count(name) > 1)
        if name in named:
            name += f" #{len(named) + 1}"
        if twin := next((other for other in named if named[other] == rules), None):
            warn(f"{name} comes out equal to {twin}, so the two cannot differ.")
        named[name] = rules
    return named


def _argument(request: Request, source: Any, rules: Rules) -> str:
    if isinstance(source, str) and not os.path.isfile(source):
        return source
    changed = [as_assignment(key, value) for key, value in rules.items() if value != request.rules.get(key)]
    return f"classic:{','.join(changed)}".rstrip(":")


def _playable_variants(request: Request, players: int) -> list[str]:
    check_table(request.game, request.rules, players)
    playable = []
    for name in request.game.variants:
        try:
            check_table(request.game, resolve_rules(request.game, name, request.rules), players)
            playable.append(name)
        except InputError as error:
            warn(f"{name} is left out: {error}")
    return playable


def _variant_tables(request: Request, named: dict[str, Rules], lineup: list[Strategy]) -> list[Arm]:
    tables = []
    for name, rules in named.items():
        try:
            tables.append(request.arm(name, lineup, request.table_size(lineup), rules, tracking=True))
        except InputError as error:
            raise InputError(f"In {name}: {error}") from None
    return tables


def _is_run(source: Any) -> bool:
    return isinstance(source, Result) or is_stored(source)


def _as_result(source: Any) -> Result:
    return source if isinstance(source, Result) else tacosim.load(source)


def _run_name(source: Any) -> str:
    if isinstance(source, Result):
        return source.folder.name if source.folder else source._origin.plan.rules_name
    return os.path.basename(os.path.abspath(source))


def _take_over(request: Request, results: list[Result]) -> None:
    """The request gets the first run's seed, and as many games as they all hold, unless it has its own."""
    if extra := sorted(
        request.options.keys() & {"variant", "rules", "strategy", "players", "levels", "adapt", "trainings"}
    ):
        raise InputError(f"A stored run has its own rules and line-up. Leave out --{extra[0]}.")
    for result in results:
        plan = result._origin.plan
        if plan.study != Run.name or plan.game is not request.game or not result.games_played:
            raise InputError(f"{_run_name(result)} is not a `run` of {request.game.name} with games in it. Name one.")
        if plan.arms[0].players != results[0]._origin.plan.arms[0].players:
            raise InputError("Those runs have different numbers of players. Use `sweep` with players=... for that.")
    if len({result._origin.plan.arms[0].training_count for result in results} - {1}) > 1:
        raise InputError("Those runs have different numbers of trainings, which cannot be paired. Store them alike.")
    request.adapt = 0  # each run has its own networks
    request.pace.games = request.pace.games or min(result.games_played for result in results)
    request.seed = request.seed if "seed" in request.options else results[0].seed


def _stored_arm(request: Request, result: Result, first_seed: int, trust: bool) -> Arm:
    origin = result._origin
    if origin.is_trusted or origin.store is None:
        scripts = origin.loaded_scripts()
    else:
        scripts = trusted_scripts(origin.store, trust)
        check_rows(origin.store, scripts, request.pace)
    (arm,) = origin.plan.arms
    request.scripts |= {script.digest: script for script in scripts.values()}
    request.networks |= origin.plan.networks
    lineup = tuple(replace(each, script=scripts[each.script].digest) for each in arm.lineup)
    return replace(arm, lineup=lineup, tracking=True, tracked_games=0, seed_offset=(result.seed - first_seed) % 2**63)


def _stored_tables(request: Request, sources: list[Any], trust: bool) -> list[Arm]:
    """The runs' own games are played again, this time with every metric."""
    if not all(map(_is_run, sources)):
        raise InputError("compare takes either stored runs or rules, not both. Store a run for each set of rules.")
    results, names = list(map(_as_result, sources)), list(map(_run_name, sources))
    _take_over(request, results)
    names = [f"{name} #{number}" if names.count(name) > 1 else name for number, name in enumerate(names, 1)]
    return [
        replace(_stored_arm(request, each, results[0].seed, trust), name=name) for each, name in zip(results, names)
    ]


def compare(
    game: Any,
    variants: Any = None,
    *more: Any,
    skill: bool = True,
    metric: str | Sequence[str] | None = None,
    trust: bool = False,
    **options: Unpack[AtLevels],
) -> Result:
    """Variants side by side on the same deals; by default, all of the game's own. Stored runs can stand for them."""
    sources = [*as_list(variants), *more]
    if not is_game(game) and _is_run(game):
        game, sources = _as_result(game)._origin.plan.game.typed, [game, *sources]
    request = TeachingRequest(game, options, AtLevels)
    has_runs = any(_is_run(each) and each not in list(request.game.variants) for each in sources)
    lineups = {"": []} if has_runs else request.lineups()
    sources = sources or _playable_variants(request, request.table_size(next(iter(lineups.values()))))
    if len(sources) < 2:
        raise InputError("compare needs two or more variants. Add one, such as classic.")
    if has_runs:
        tables = {"": _stored_tables(request, sources, trust)}
        arguments = [str(getattr(each, "folder", each)) for each in sources]
    else:
        named = _named_rules(request, sources)
        tables = {level: _variant_tables(request, named, lineup) for level, lineup in lineups.items()}
        arguments = [_argument(request, source, rules) for source, rules in zip(sources, named.values())]
    some = next(iter(tables.values()))
    asked = [
        find_metric(request.game, some, name, ["all"]) for each in as_list(metric) for name in str(each).split(",")
    ]
    has_skill = (skill or SKILL in asked) and some[0].sides > 1 and not has_runs  # alone, nobody can be outplayed
    keys = [STRONGEST_CARD, *([SKILL] if has_skill else []), *(key for key in asked if key != SKILL)]
    arms = [
        each
        for level, lineup in lineups.items()
        for table in tables[level]
        for each in at_level(
            level,
            with_side_arms(
                request, with_draws(request.game, replace(table, facets={"variant": table.name})), lineup, keys
            ),
        )
    ]
    own = {"strategy": typed(lineups.get("", [])), "metric": asked, "skill": None if skill else False}
    return carry_out(request, plan_of(request, Compare(tuple(asked)), arms, *arguments, **own))
