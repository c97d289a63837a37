"""`explain`: where a strategy loses its wins, and the few tips that win them back."""

import itertools
import json
import math
import os
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Unpack

import numpy as np

from tacosim import limits
from tacosim.engine.tips import ALWAYS, ANY_MOVE, ASK_MASTER, NEVER, Condition, Tip, Vocabulary, read_tip
from tacosim.errors import InputError, notify
from tacosim.games import GameName
from tacosim.jit.intrinsics import scramble
from tacosim.options import Options, StrategySpec, StrategySpecs
from tacosim.render.findings import (
    Cell,
    Chart,
    Column,
    Dots,
    Findings,
    Panel,
    Table,
    as_points,
    plus_minus,
    shown,
    tabulate,
)
from tacosim.runs.lineup import Strategy, load_strategies, spec_list
from tacosim.runs.plan import MAIN, Arm, Plan, whole
from tacosim.runs.request import Request, typed
from tacosim.runs.rows import Rows, Sums, moments
from tacosim.stats.estimates import MISSING, Estimate, share, share_difference
from tacosim.stats.metrics import terms
from tacosim.studies.driver import Result, carry_out, earlier_work, plan_of, play_aside
from tacosim.studies.study import STRATEGY, Level, Study, payoff_column
from tacosim.studies.tournament import Field
from tacosim.studies.tune import check_destination, save_script
from tacosim.text import listed
from tacosim.training.jobs import TeachingRequest, made_ready
from tacosim.waiting import progress_bar

DEFAULT_GAMES, DEFAULT_TIPS = 20_000, 5
RIVAL, STAGE, DECISION = "rival", "stage", "decision"  # the roles of arms, beside MAIN
EXAMPLE_GAMES = 500  # the first games, among which one is sought that a tip turned

# A race is some heats. Each has so many games for each candidate, of which so many go on.
BROAD_RACE = ((150, 80), (700, 16), (2500, 3))
NARROW_RACE = ((300, 40), (1200, 10), (4000, 2), (8000, 1))
MOST_BROAD, MOST_NARROW = 450, 200  # candidates
TRIAL_GAMES, SURE, SMALLEST_GAIN = 12_000, 3.0, 0.004  # a winner must gain so many standard errors, and so much
# Later tips gain less, so after a search that fails, the heats have more games. The last failure ends it.
EFFORTS = (1, 3)
FULL_EFFORT_GAMES = 2000  # a study of fewer games searches less in proportion


class Gain(NamedTuple):
    """Of a candidate, beside the same games without it."""

    games: float = 0
    net: float = 0  # more wins, or their worth in stakes
    changed: float = 0  # games with another outcome: the sum of the squared differences

    @property
    def mean(self) -> float:
        return self.net / self.games

    @property
    def is_sure(self) -> bool:
        return self.mean >= SMALLEST_GAIN and self.net >= SURE * math.sqrt(self.changed)


class Search:
    """A greedy search. Single decisions' regrets are too chaotic to guide it, so tips are raced on whole games."""

    def __init__(self, request: Request, plan: Plan) -> None:
        """`plan` has one arm, whose first entrant gets the tips."""
        self.request, self.plan, self.arm = request, made_ready(plan, request.pace), plan.arms[0]
        self.vocabulary = request.game.vocabulary(self.arm.rules, self.arm.players)
        self.chance, self.heats = random.Random(request.seed), itertools.count()
        self.effort = self.least_effort = min(1, plan.games / FULL_EFFORT_GAMES)
        self.conditions = [
            Condition(name, is_at_least, step + is_at_least)
            for name, measure in self.vocabulary.measures.items()
            for step in measure.steps
            for is_at_least in (False, True)
        ]

    def gains(self, found: Sequence[Tip], candidates: Sequence[Tip], games: int) -> dict[Tip, Gain]:
        """Each heat has deals of its own, which the study itself never sees."""
        games = math.ceil(games * self.effort)
        ready, before, gains = self.plan.arms[0], tuple(tip.text() for tip in found), {}
        for first in range(0, len(candidates), limits.ARMS - 1):
            part = candidates[first : first + limits.ARMS - 1]
            texts = [before, *((*before, tip.text()) for tip in part)]
            arms = tuple(replace(ready, name=str(number), tips=each) for number, each in enumerate(texts))
            seed = scramble(self.request.seed, ~next(self.heats))
            (level,) = play_aside(self.request, replace(self.plan, arms=arms, games=games, seed=seed))
            for number, tip in enumerate(part, 1):
                paired = level.sums.moments(str(number))
                with_it, without = paired.totals
                squares = paired.product(0, 0) + paired.product(1, 1) - 2 * paired.product(0, 1)
                gains[tip] = Gain(games, (with_it - without) / ready.aim.unit, squares / ready.aim.unit**2)
        return gains

    def race(self, found: Sequence[Tip], candidates: Sequence[Tip], heats: Sequence[tuple[int, int]]) -> list[Tip]:
        totals = dict.fromkeys(candidates, Gain())
        for games, survivors in heats:
            played = self.gains(found, list(totals), games)
            summed = {tip: Gain(*map(sum, zip(totals[tip], each))) for tip, each in played.items()}
            best = sorted(
                (tip for tip in summed if summed[tip].changed), key=lambda tip: (-summed[tip].net, len(tip.conditions))
            )
            totals = {tip: summed[tip] for tip in best[:survivors]}
        return list(totals)

    def _sample(self, first: Sequence[Tip], rest: Sequence[Tip], most: int) -> list[Tip]:
        sure = dict.fromkeys(first)
        others = [tip for tip in dict.fromkeys(rest) if tip not in sure]
        return [*sure, *self.chance.sample(others, max(0, min(len(others), most - len(sure))))]

    def broad(self, found: Sequence[Tip]) -> list[Tip]:
        """Each kind of move that changes any game: alone, under the usual conditions, and under others by chance."""
        plain = [
            Tip(verb, name)
            for name, kind in self.vocabulary.kinds.items()
            for verb, words in ((ALWAYS, kind.always), (NEVER, kind.never))
            if words
        ]
        live = [tip for tip, gain in self.gains(found, plain, BROAD_RACE[0][0]).items() if gain.changed]
        staged = [tip._replace(conditions=(each,)) for tip in live for each in self.vocabulary.usual]
        others = [tip._replace(conditions=(each,)) for tip in live for each in self.conditions]
        return self.race(found, self._sample([*live, *staged], others, MOST_BROAD), BROAD_RACE)

    def _neighbours(self, tip: Tip) -> tuple[list[Tip], list[Tip]]:
        """The same move with a condition dropped or moved, and then with one added or put in another's place."""
        near, far = [tip], []
        for place, own in enumerate(tip.conditions):
            rest = (*tip.conditions[:place], *tip.conditions[place + 1 :])
            steps = self.vocabulary.measures[own.measure].steps
            numbers = [
                number
                for number in (own.number - 2, own.number - 1, own.number + 1, own.number + 2)
                if steps[0] < number <= steps[-1]
            ]
            moved = [each for each in self.conditions if each[:2] == own[:2]] + [
                own._replace(number=each) for each in numbers
            ]
            near += [tip._replace(conditions=rest), *(tip._replace(conditions=(*rest, each)) for each in moved)]
        for rest in {tip.conditions[:1]: 0, tip.conditions[1:]: 0}:
            far += [
                tip._replace(conditions=(*rest, each))
                for each in self.conditions
                if all(each[:2] != own[:2] for own in rest)
            ]
        return near, far

    def best(self, found: Sequence[Tip]) -> Tip | None:
        """The next tip, if its gain on fresh deals is beyond doubt. A condition stays only if it earns its place."""
        near, far = zip(*map(self._neighbours, self.broad(found)), ([], []))
        candidates = self._sample([*itertools.chain(*near)], [*itertools.chain(*far)], MOST_NARROW)
        for winner in self.race(found, candidates, NARROW_RACE):
            simpler = [
                winner._replace(conditions=each)
                for size in range(len(winner.conditions) + 1)
                for each in itertools.combinations(winner.conditions, size)
            ]
            gains = self.gains(found, simpler, TRIAL_GAMES)
            if gains[winner].is_sure:
                return next(
                    tip
                    for tip in simpler
                    if gains[tip].mean > gains[winner].mean - SMALLEST_GAIN / 2 and gains[tip].is_sure
                )
        return None

    def tips(self, most: int) -> list[Tip]:
        found, efforts = list[Tip](), list(EFFORTS)
        with progress_bar("Seeking tips", most, self.request.pace.progress) as show:
            while len(found) < most and efforts:
                self.effort = self.least_effort * efforts[0]
                if tip := self.best(found):
                    found.append(tip)
                else:
                    efforts.pop(0)
                show(len(found))
        return found


def _opponents(arm: Arm) -> str:
    return listed(list(dict.fromkeys(entrant.label for entrant in arm.lineup[1:]))) if arm.sides > 1 else "nobody"


@dataclass(frozen=True)
class Explain(Study):
    """Its main arms have no tip, one tip, and so on. So have those against another opponent."""

    name = "explain"
    most: int

    def tally(self, plan: Plan, batch: list[Rows]) -> Sums:
        won, sums = [rows.first_payoff() for rows in batch], {}
        for number, rows in enumerate(batch):
            base = won[0 if rows.arm.role in (STAGE, DECISION) else number - bool(rows.arm.tips)]
            sums[str(number)] = moments(won[number], base)
            if rows.arm.role == MAIN:
                turned = rows.start + np.flatnonzero(won[number] > base)
                sums[f"turned {number}"] = np.bincount(turned[turned < EXAMPLE_GAMES], minlength=EXAMPLE_GAMES).tolist()
        return sums

    def _losses(self, level: Level) -> tuple[Table, list[Panel], str]:
        """A part that never comes up at this table is left out."""
        rows, panels, largest = list[tuple[str, Estimate, str]](), list[Panel](), []
        for role, title in ((STAGE, "by stage"), (DECISION, "by kind of decision")):
            paired = {arm.facets["part"]: level.sums.moments(str(number)) for number, arm in level.arms(role).items()}
            gains = {part: share_difference(each) for part, each in paired.items() if each.variance([1.0, -1.0])}
            rows += [(part, gain, role) for part, gain in gains.items()]
            if gains:
                axis = f"Gain if master makes these choices ({terms(level.plan.arms[0]).change_unit})"
                panels.append(
                    Dots(f"Where wins are lost, {title}", axis, list(gains), {"": list(gains.values())}, reference=0)
                )
                part = max(gains, key=lambda part: gains[part].value)
                if gains[part].value > 2 * gains[part].half_width:
                    where = "in choosing " * (role == DECISION)
                    largest.append(
                        f"{where}{part[0].lower()}{part[1:]} ({as_points(gains[part].value, level.sums.has_stakes)})"
                    )
        columns = [Column("part", "Master decides"), Column("gain", "Gain (points)", "", signed=True), Column("by")]
        sentence = f"It loses most {', and '.join(largest)}." if largest else ""
        return (
            tabulate("losses", "Where the wins are lost. The parts interact, so they need not add up", columns, rows),
            panels,
            sentence,
        )

    def findings(self, levels: Sequence[Level]) -> Findings:
        (level,) = levels
        (_, base), *tipped = level.arms().items()
        vocabulary, rivals = level.game.vocabulary(base.rules, base.players), list(level.arms(RIVAL).items())
        who, field, rival = base.lineup[0].label, _opponents(base), _opponents(rivals[0][1]) if rivals else ""
        rows, replays = [], []
        for (number, arm), other in itertools.zip_longest(tipped, rivals[1:]):
            paired, turned = level.sums.moments(str(number)), np.flatnonzero(level.sums[f"turned {number}"])
            replays.append(level.plan.replay_line(arm, int(turned[0])) if len(turned) else "")
            gain, rate = share_difference(paired), share(paired)
            elsewhere = share_difference(level.sums.moments(str(other[0]))) if other else None
            sentence = read_tip(arm.tips[-1], vocabulary).sentence(vocabulary)
            wins = Cell(rate.value, shown(Estimate(rate.value, in_points=rate.in_points)))
            rows.append((sentence, gain, wins, elsewhere, arm.tips[-1], replays[-1]))
        columns = [
            Column("tip", "Tip, on top of those above it"),
            Column("gain", "Gain", "", signed=True),
            Column(terms(base).column, "Wins"),
        ]
        columns += [
            Column("rival_gain", f"Against\n{rival}", "rival_", signed=True, is_optional=True),
            Column("rule"),
            Column("replay"),
        ]
        tips = tabulate("tips", "", columns, rows)
        if not rows:
            tips = replace(tips, columns=["tip", "gain", "low", "high", "win_rate"])
        (losses, panels, lost), start = self._losses(level), share(level.sums.moments("0"))
        opening = f"{who} wins {plus_minus(start)}{terms(base).unit}" + f" against {field}" * (base.sides > 1)
        count = f"{len(rows)} {'tip takes' if len(rows) == 1 else 'tips take'}"
        headline = (
            f"{opening}, and {count} it to {rows[-1][2].text}."
            if rows
            else f"{opening}, and no tip was found that helps it."
        )
        sentences = [" ".join(filter(None, [headline, lost]))]
        if rows and rival:
            failing = [str(number) for number, row in enumerate(rows, 1) if row[3] and not row[3].low > 0]
            which = f"tip {failing[0]} is" if len(failing) == 1 else f"tips {listed(failing or [''])} are"
            sentences.append(
                f"Against {rival}, {which} not shown to help." if failing else f"Each also helps against {rival}."
            )
        if rows:
            series = {f"against {field}": [row[1] for row in rows]} | (
                {f"against {rival}": [row[3] or MISSING for row in rows]} if rival else {}
            )
            panels.append(
                Dots("The tips", f"Gain ({terms(base).change_unit})", [row[0] for row in rows], series, reference=0)
            )
            sentences += [f"To watch the first tip win a game:\n  {replays[0]}"] if replays[0] else []
        return Findings(
            f"how {who} could win more",
            sentences,
            [tips, losses, tabulate("start", "With no tips", [STRATEGY, payoff_column(base)], [(who, start)])],
            Chart(headline, panels) if panels else None,
            [tips] if rows else [losses],
            "Gains are in points.",
            [f"To watch tip {number} win a game:\n  {line}" for number, line in enumerate(replays[1:], 2) if line],
            parts={"tips": [f"{row[0]}: {shown(row[1], signed=True)} points." for row in rows]},
            headline=[row[1] for row in rows],
        )


def _save(strategy: Strategy, tips: Sequence[Tip], gains: Sequence[str], vocabulary: Vocabulary, path: Path) -> None:
    """Each threshold becomes a parameter, so that `tune` can move it. A yes or a no stays as it is."""
    lines, params = [f"    {json.dumps(text)},\n" for text in strategy.script.tips], dict(strategy.params)
    for number, (tip, gain) in enumerate(zip(tips, gains), len(lines) + 1):
        thresholds: list[object] = []
        for each in tip.conditions:
            name = f"tip{number}_{'min' if each.is_at_least else 'max'}_{each.measure}"
            is_tunable = (
                name.isascii() and len(vocabulary.measures[each.measure].steps) > 1 and len(params) < limits.PARAMS
            )
            params |= {name: each.number} if is_tunable else {}
            thresholds.append(name if is_tunable else each.number)
        lines.append(f"    # {tip.sentence(vocabulary)}: {gain} points.\n    {json.dumps(tip.text(thresholds))},\n")
    save_script(strategy, path, params, f"TIPS = [\n{''.join(lines)}]\n")
    notify(f"Wrote {path}.")


def _part_arms(request: TeachingRequest, base: Arm, vocabulary: Vocabulary) -> Iterator[Arm]:
    (master,) = load_strategies(request.game, "master")
    mentor = request.having_learnt(master, base.players).saved
    assert mentor
    request.networks[mentor.key] = mentor
    parts = [(STAGE, part, f"{ANY_MOVE} if {test}") for part, test in vocabulary.stages.items()]
    for role, part, text in [*parts, *((DECISION, *each) for each in vocabulary.decisions.items())]:
        yield replace(
            base, name=part, role=role, facets={"part": part}, tips=(f"{ASK_MASTER} {text}",), mentor=mentor.key
        )


def _stored_tips(request: Request, vocabulary: Vocabulary) -> list[Tip] | None:
    """What an earlier search found. If it was another search, the folder is then refused before any work is done."""
    if request.out is None:
        return None
    with earlier_work(request.out) as store:
        arms = [arm for arm in store.plan.arms if arm.role == MAIN] if store else None
    is_same_table = arms and store and store.plan.game is request.game and arms[0].rules == request.rules
    return None if arms is None else [read_tip(text, vocabulary) for text in arms[-1].tips if is_same_table]


def explain(
    game: GameName,
    player: "StrategySpec | None" = None,
    *,
    against: StrategySpecs = None,
    tips: int = DEFAULT_TIPS,
    save: str | os.PathLike[str] | None = None,
    **options: Unpack[Options],
) -> Result:
    """Where a strategy loses its wins, and up to `tips` rules that win them back.

    By default it explains `casual` among `casual`. `save` names a file for the strategy with those tips, as a script.
    """
    request = TeachingRequest(game, options)
    request.plays_by_default(DEFAULT_GAMES)
    explained, *others = request.named(player) or ["casual"]
    own = load_strategies(request.game, [explained])
    field = load_strategies(request.game, [*spec_list(against), *others] or ["casual"])
    players = request.table_size([*own, *field] if len(field) > 1 else own)
    lineup = [*own, *field][:players] if len(field) == 1 else [*own, *field]
    path = Path(save).expanduser() if save else None
    if path:
        check_destination(own[0], path)
    base = request.arm("no tips", lineup, players)
    vocabulary, most = request.game.vocabulary(base.rules, players), whole("tips", tips, 0, limits.TIPS)
    if most + len(own[0].script.tips) > limits.TIPS:
        raise InputError(
            f"A strategy can have {limits.TIPS} tips, and {own[0].name} has {len(own[0].script.tips)}. Lower --tips."
        )
    found = _stored_tips(request, vocabulary)
    found = Search(request, plan_of(request, Field(), [base])).tips(most) if found is None else found
    texts, tables = tuple(tip.text() for tip in found), [base]
    if found and base.sides > 1:
        rival = load_strategies(request.game, "casual" if field[0].name == "master" else "master")
        tables.append(request.arm(f"no tips, against {rival[0].name}", [*own, *rival], players, role=RIVAL))
    arms = [
        replace(table, name=table.name.replace("no tips", f"tip {count}") if count else table.name, tips=texts[:count])
        for table in tables
        for count in range(len(texts) + 1)
    ]
    arms += _part_arms(request, base, vocabulary)
    result = carry_out(request, plan_of(request, Explain(most), arms, *typed(own), against=typed(field), tips=most))
    if path and found:
        _save(own[0], found, [cells[1] for cells in result._findings.tables[0].cells], vocabulary, path)
    elif path:
        notify(f"No tip was found, so {path} was not written.")
    return result
