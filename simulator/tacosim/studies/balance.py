"""What `compare`, `sweep` and `design` share: the metrics of some rules, and each one's change from the first arm."""

import functools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from tacosim.engine.game import Aim, Game
from tacosim.errors import unknown
from tacosim.houserules.settings import fold, new_card_names
from tacosim.render.findings import Cell, Column, plus_minus
from tacosim.runs.lineup import Strategy, load_strategies
from tacosim.runs.plan import MAIN, Arm, Plan
from tacosim.runs.request import Request, filled
from tacosim.runs.rows import Rows, Sums, in_deck, moments
from tacosim.stats import hands, metrics
from tacosim.stats.estimates import NO_CHANGE, Estimate, apart
from tacosim.stats.metrics import CARD, EXPERT_VS, SKILL, STRONGEST_CARD, Metric
from tacosim.studies.study import Level, Study, is_narrow_enough
from tacosim.studies.verdicts import (
    FIXED,
    Claim,
    Flag,
    Judgement,
    Measured,
    excuse_of,
    find_flags,
    judged,
    smallest_change,
)

LOWER, NEITHER, HIGHER = -1, 0, 1
DIRECTIONS = {LOWER: "lower is better", NEITHER: "a matter of taste", HIGHER: "higher is better"}
EXPERTS_RIVALS = ("greedy", "random")
GAMES_TO_SEEM_FIXED = 300
FIXED_BY_RULES = ("last_play_turns", "comeback", "margin")  # rules that leave these no room have not improved them


class Measure(NamedTuple):
    """One of the few metrics that matter to a designer."""

    direction: int
    meaning: str
    rises: str  # what rules do that raise it
    falls: str
    flag: str = ""  # that says the same, more strongly
    is_points: bool = False  # it is a difference of two rates


SCORECARD = {
    "win_rate": Measure(
        NEITHER,
        "How well the first strategy does, or a table that plays together.",
        "makes winning easier",
        "makes winning harder",
    ),
    "seat_gap": Measure(
        LOWER,
        "How much more often the best seat wins than the worst.",
        "makes the seats less fair",
        "makes the seats fairer",
        "seat_advantage",
        True,
    ),
    SKILL: Measure(
        HIGHER,
        "How far above an even share one better player wins among weaker ones.",
        "rewards skill more",
        "rewards skill less",
        "little_skill",
        True,
    ),
    STRONGEST_CARD: Measure(
        LOWER,
        "What being dealt the best card adds to the chance to win, beside an average card.",
        "makes the deal matter more",
        "makes the deal matter less",
        "dominant_card",
        True,
    ),
    "last_play_turns": Measure(
        LOWER,
        "How often the winner was behind before the last turn.",
        "brings more last-turn upsets",
        "brings fewer last-turn upsets",
        "last_play",
    ),
    "tied": Measure(LOWER, "How often the top score is shared.", "brings more ties", "brings fewer ties", "ties"),
    "unfinished": Measure(
        LOWER,
        "Games that were stopped with no winner.",
        "leaves more games unfinished",
        "leaves fewer games unfinished",
        "unfinished",
    ),
    "no_winner": Measure(NEITHER, "Games that end with no winner.", "brings more draws", "brings fewer draws"),
    "comeback": Measure(
        NEITHER, "How often the winner was behind at half-time.", "allows more comebacks", "allows fewer comebacks"
    ),
    "margin": Measure(
        NEITHER, "The winner's lead over the next player.", "widens the winning margin", "narrows the winning margin"
    ),
    "turns_each": Measure(
        NEITHER,
        "The turns that each player gets in a game.",
        "gives each player more turns",
        "gives each player fewer turns",
        "length",
    ),
}


class Reading(NamedTuple):
    """A metric in one arm, with its change from the first arm that has that metric."""

    arm: Arm
    metric: Metric
    value: Estimate
    judgement: Judgement | None  # None in that first arm

    @property
    def change(self) -> Estimate:
        return self.judgement.change if self.judgement else NO_CHANGE

    @property
    def significant(self) -> bool:
        return bool(self.judgement and self.judgement.significant)

    def cells(self, par: float | None = None) -> tuple[Any, ...]:
        """The values of READING."""
        metric, change = self.metric, plus_minus(self.change, self.metric.percent, True) if self.judgement else ""
        value = Cell(self.value, plus_minus(self.value, metric.percent))
        return Cell(metric.key, metric.title), value, par, Cell(self.change, change), self.significant


READING = (
    Column("metric", "Metric"),
    Column("value", "Value", ""),
    Column("par", is_optional=True),
    Column("delta", "Change"),
    Column("significant"),
)


def dealt_titles(game: Game, arms: Iterable[Arm]) -> dict[str, str]:
    """The title of every card that some arm could deal."""
    return {key: game.card_titles(arm.rules)[key] for arm in arms for key in game.dealt_copies(arm.rules)}


def find_metric(game: Game, arms: Sequence[Arm], name: str, more: Sequence[str] = ()) -> str:
    """A metric's key, from that key or the title that a table gives it, as people type them."""
    cards = list(dealt_titles(game, arms))
    if name.strip().lower().startswith(CARD):
        every_card = {key: value for arm in arms for key, value in arm.rules.items()}
        card = game.find_card(every_card, name.strip()[len(CARD) :])
        if card not in cards:
            raise unknown("card", card, cards, " among those that are dealt")
        return CARD + card
    largest = max(arms, key=lambda arm: arm.players)
    offered = [
        metrics.win_rate(largest),
        *metrics.balance(game, largest),
        *[metrics.skill(largest)] * (largest.sides > 1),
    ]
    offered += [hands.strongest_card(game, cards)] if cards else []
    offered += map(metrics.expert_against, EXPERTS_RIVALS if "expert" in game.roster else ())
    known = [*(each.key for each in offered), *more]
    by_spelling = {fold(each.title): each.key for each in offered} | {fold(key): key for key in known}
    if fold(name) in by_spelling:
        return by_spelling[fold(name)]
    raise unknown("metric", name, [*known, f"{CARD}KEY"])


def is_of_cards(key: str) -> bool:
    return key == STRONGEST_CARD or key.startswith(CARD)


@functools.cache
def _built_in(game: Game, name: str) -> Strategy:
    return load_strategies(game, name)[0]


def with_side_arms(request: Request, arm: Arm, lineup: Sequence[Strategy], keys: Sequence[str]) -> list[Arm]:
    """The arm as these metrics need it, then a side arm for each that takes another line-up. Its role is the key."""
    game = request.game
    arms = [replace(arm, counts_cards=any(map(is_of_cards, keys)) and bool(in_deck(game, arm.rules)))]
    for key in dict.fromkeys(keys):
        if key == SKILL and arm.sides > 1:
            # In a user's game, casual can be master itself with a few slips.
            is_fit_rival = lineup[0].is_learned and not _built_in(game, "casual").is_learned
            pool = [lineup[0], _built_in(game, "casual" if is_fit_rival else "random")]
        elif key.startswith(EXPERT_VS):
            pool = [_built_in(game, "expert"), _built_in(game, key.removeprefix(EXPERT_VS))]
        else:
            continue
        arms.append(
            request.pool_arm(
                f"{arm.name}: {key}", filled(pool, arm.sides), arm.players, arm.rules, role=key, facets=arm.facets
            )
        )
    return arms


def with_draws(game: Game, arm: Arm) -> Arm:
    """New cards are also examined as late draws."""
    has_new_cards = game.counts_draws and new_card_names(arm.rules)
    return replace(arm, draws_beside=hands.plain_card(game, arm.rules)) if has_new_cards else arm


@dataclass(frozen=True)
class Balance(Study):
    judges_rules = True

    def card_metrics(self, plan: Plan, cards: Mapping[str, str]) -> list[Metric]:
        if not any(arm.counts_cards for arm in plan.arms):
            return []
        return [
            hands.strongest_card(plan.game, list(cards)),
            *(hands.card_effect(plan.game, *each) for each in cards.items()),
        ]

    def wants(self, plan: Plan, key: str) -> bool:
        return True

    def has_enough(self, level: Level) -> bool:
        """Each change is as narrow as the smallest that matters, or else the trainings make most of its width."""
        changes = [each for (_, key), each in self.readings(level, ()).items() if key in SCORECARD and each.judgement]
        return all(is_narrow_enough(each.change, each.judgement.smallest) for each in changes if each.judgement)

    def pairs(self, arm: Arm, base: Arm) -> bool:
        """True if two arms' games are summed side by side. At other table sizes, the deals have little in common."""
        return arm.players == base.players

    def flags(self, game: Game, variants: Sequence[Measured]) -> list[Flag]:
        return find_flags(game, variants)

    def metrics(self, plan: Plan) -> dict[tuple[int, Aim], list[Metric]]:
        """Those that are measured at each kind of table."""
        roles, titles = {arm.role for arm in plan.arms}, dealt_titles(plan.game, plan.arms)
        has_one_par = all(arm.par == 1 / arm.players for arm in plan.arms)
        more = self.card_metrics(plan, titles) if titles else []
        more += [metrics.expert_against(rival) for rival in EXPERTS_RIVALS if EXPERT_VS + rival in roles]
        found = {}
        for table, arm in {(arm.players, arm.aim): arm for arm in plan.arms}.items():
            skill = [metrics.skill(arm, has_one_par)] if SKILL in roles and arm.sides > 1 else []
            every = (metrics.win_rate(arm), *metrics.balance(plan.game, arm), *skill, *more)
            found[table] = [each for each in every if self.wants(plan, each.key)]
        return found

    def tally(self, plan: Plan, batch: list[Rows]) -> Sums:
        mains: dict[int, Rows] = {}
        for number, rows in enumerate(batch):
            if rows.arm.role == MAIN:
                mains[number] = rows
            else:
                mains[max(mains)].columns[rows.arm.role] = rows.first_payoff()
                mains[max(mains)].columns[f"{rows.arm.role} total"] = rows.payoffs()[: rows.arm.sides].sum(axis=0)
        sums, by_table, bases = Sums(), self.metrics(plan), dict[str, tuple[Arm, Sequence[np.ndarray]]]()
        for number, rows in mains.items():
            for metric in by_table[rows.arm.players, rows.arm.aim]:
                columns = metric.columns(rows)
                base, base_columns = bases.setdefault(metric.key, (rows.arm, columns))
                sums[f"{number} {metric.key}"] = moments(
                    *columns, *(base_columns if self.pairs(rows.arm, base) else ())
                )
        return sums

    def _measured(self, level: Level) -> Iterator[tuple[int, Arm, Metric]]:
        by_table = self.metrics(level.plan)
        for number, arm in level.arms().items():
            yield from (
                (number, arm, each) for each in by_table[arm.players, arm.aim] if f"{number} {each.key}" in level.sums
            )

    def values(self, level: Level) -> dict[int, dict[str, Estimate]]:
        """Each main arm's metrics, by its place."""
        found: dict[int, dict[str, Estimate]] = {}
        for number, arm, metric in self._measured(level):
            sums = level.sums.moments(f"{number} {metric.key}", bool(arm.trainings) and metric.is_of_lineup)
            found.setdefault(number, {})[metric.key] = metric.estimate(sums)
        return found

    def readings(self, level: Level, shown: Iterable[str]) -> dict[tuple[int, str], Reading]:
        """By the arm's place and the metric's key. The changes in the metrics that are `shown` are tested together."""
        values, shown, claims = self.values(level), set(shown), {}
        bases: dict[str, int] = {}
        for number, arm, metric in self._measured(level):
            if (first := bases.setdefault(metric.key, number)) == number:
                continue
            base, own, before = level.plan.arms[first], values[number][metric.key], values[first][metric.key]
            sums = level.sums.moments(
                f"{number} {metric.key}", bool(arm.trainings or base.trainings) and metric.is_of_lineup
            )
            if metric.has_par and arm.sides != base.sides:
                change = apart(own.scaled(1, -1 / arm.sides), before.scaled(1, -1 / base.sides))
            else:
                change = metric.difference(sums) if self.pairs(arm, base) else apart(own, before)
            is_fixed = metric.key in FIXED_BY_RULES and sums.games >= GAMES_TO_SEEM_FIXED and not sums.variance([1.0])
            excuse = excuse_of(arm, base) if metric.is_of_lineup else ""
            excuse = excuse or (FIXED if is_fixed and change.value else "")
            smallest = smallest_change(metric, arm, before.value)
            claims[number, metric.key] = Claim(change, smallest, metric.key in shown, excuse)
        judgements = judged(claims, level.games)
        return {
            (number, metric.key): Reading(arm, metric, values[number][metric.key], judgements.get((number, metric.key)))
            for number, arm, metric in self._measured(level)
        }
