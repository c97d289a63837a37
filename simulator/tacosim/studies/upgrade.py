"""All that is known of results in formats 1 to 3, which stored sums and no findings.

Their plans and sums are put in today's form, and today's studies read them. Where those measured something in another
way, the estimator that gives the stored figures is here.
"""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import msgspec

from tacosim.engine.game import Game
from tacosim.errors import InputError
from tacosim.render.findings import Cell, Column, Findings, tabulate
from tacosim.runs.plan import MAIN, Arm, Plan
from tacosim.runs.rows import in_deck
from tacosim.stats import estimates, hands
from tacosim.stats.estimates import (
    LEVEL as MISSES,
    MISSING,
    NORMAL,
    Estimate,
    Moments,
    Z,
    paired_contrast,
    share,
    share_difference,
    widest,
)
from tacosim.stats.metrics import CARD, EXPERT_VS, PREFIX, STRONGEST_CARD, Metric
from tacosim.studies import carddetails, study
from tacosim.studies.balance import Balance, Reading
from tacosim.studies.carddetails import SPLITS, Detail
from tacosim.studies.compare import Compare
from tacosim.studies.design import Design
from tacosim.studies.study import LEVEL, Level, study_of
from tacosim.studies.sweep import Sweep
from tacosim.studies.value import WHOLE_GAME, Value
from tacosim.studies.verdicts import Flag, Measured
from tacosim.training.jobs import UNTRAINED

if TYPE_CHECKING:
    from tacosim.runs.store import Manifest, Store

LAST_FORMAT = 3
ASIDE = "aside "  # before the keys of sums from games that were not kept
OLD_UPSETS = "This result is from release 1, whose last_play_turns also counted a tie that was made or broken."
OLD_UPSETS_FLAGGED = 0.35
Json = dict[str, Any]


def _role(command: str, facets: Json) -> str:
    part = facets.get("part", MAIN) if command in ("compare", "value") else MAIN
    if "column" in facets:
        return str(facets["column"])
    if command == "compare" and part not in ("table", "ranking"):
        return EXPERT_VS + part
    return MAIN if part == "table" or (part == "card" and "level" not in facets) else str(part)


def _arm(command: str, arm: Json) -> Json:
    adapted = {key: [trained] for key, trained in arm.get("adapted", {}).items()}
    return arm | {"role": _role(command, arm["facets"]), "trainings": arm.get("trainings", adapted)}


def _spec(plan: Json, arms: Sequence[Json]) -> Json:
    details, first_level = plan["details"], [arm for arm in arms if arm.get("level") == arms[0].get("level")]
    match plan["command"]:
        case "value":
            cards = [arm["card"] for arm in first_level if arm["role"] == "card"]
            instead = next((arm["card"] for arm in arms if arm["role"] == "base"), None)
            return {"cards": cards, "instead_of": instead, "details": ["pairs"] * bool(details.get("pairs"))}
        case "compare":
            return {"asked": details.get("metrics", [])}
        case "design":
            tolerances = details.get("tolerances", itertools.repeat(None))
            goals = [[*goal, tolerance] for goal, tolerance in zip(details["goals"], tolerances)]
            return details | {
                "goals": goals,
                "is_final": "tolerances" in details,
                "has_default_goals": details["default_goals"],
            }
        case "tune":
            return details | {
                "generations": details["search"]["generations"],
                "trial_games": details["search"]["games"],
            }
    return dict(details)


def _key(plan: Json, arms: Sequence[Json], key: str) -> str:
    """Today's key for one of the sums."""
    *prefixes, name = key.split(": ") if plan["command"] in ("value", "compare", "design") else [key]
    number, _, rest = name.partition(" ")
    if not (number.isdecimal() and rest):
        return key
    level = (
        arms[int(number)].get("level")
        if plan["command"] == "design"
        else next((each for each in prefixes if not each.startswith(PREFIX)), "")
    )
    own = [place for place, arm in enumerate(arms) if arm.get("level", "") == (level or "")]
    if plan["command"] == "design":  # which numbered the arms of all levels together
        prefixes, name = [*filter(None, [level]), *prefixes], f"{own.index(int(number))} {rest}"
    elif rest == "naive":
        name = f"naive {arms[own[int(number)]]['card']}"
    elif rest.startswith(EXPERT_VS):
        name = f"{max(place for place in range(int(number)) if arms[own[place]]['role'] == MAIN)} {rest}"
    return ": ".join([*prefixes, name])


def upgraded(manifest: "Manifest") -> "Manifest":
    if manifest.format_version > LAST_FORMAT:
        return manifest
    old, command = manifest.plan, manifest.plan["command"]
    arms, words = [_arm(command, arm) for arm in old["arms"]], old["arguments"]
    game = old["game_definition"]["source"]["path"] if old.get("game_definition") else old["game_name"]
    settings = [value for option, value in itertools.pairwise(words) if option == "--set"]
    plan = old | {
        "arms": arms,
        "study": f"{command} --against" if old["details"].get("against") else command,
        "spec": _spec(old, arms),
        "call": [command, *["--game"] * (command == "tune"), game, *words],
        "size_option": "--test-games" if command == "train" else "--games",
        "names_arms": command != "run",
        "rules_name": old.get("rules_name") or ",".join(settings) or "classic",
        "adaptation": {"games": old["adapt"], "includes_saved": True} if old.get("adapt") else None,
        "is_ready": True,
    }
    sums = {_key(old, arms, key): each for key, each in manifest.progress.sums.items()}
    for key, each in old.get("aside", {}).items():
        *prefixes, name = key.split(": ")
        sums[": ".join([*prefixes, ASIDE + name])] = each
    return replace(manifest, plan=plan, progress=replace(manifest.progress, sums=sums))


def check_resumable(store: "Store", plan: Plan) -> None:
    if store.format_version <= LAST_FORMAT and study_of(plan).judges_rules:
        raise InputError(
            f"{store.folder} was measured by the methods of an earlier release, so it can be loaded but not extended. "
            f"To run it afresh: {plan.command_line()}"
        )


def _effects(cases: int) -> list[list[float]]:
    """The weights that take the last of some columns from each of the others."""
    return [[(column == case) - (column == cases) for column in range(cases + 1)] for case in range(cases)]


def _largest_effect(moments: Moments, cases: int) -> Estimate:
    """The most by which one of the first columns' shares exceeds that of the column after them.

    The luckiest case tops the list, so the lower end is one that holds for all the cases at once.
    """
    gains = [moments.means[case] - moments.means[cases] for case in range(cases)]
    errors = [math.sqrt((moments.variance(each) + Z**2 / moments.games) / moments.games) for each in _effects(cases)]
    strict = NORMAL.inv_cdf(1 - MISSES / 2 / cases)
    low = max(gain - strict * error for gain, error in zip(gains, errors))
    return Estimate(max(gains), max(low, -1.0), min(max(gain + Z * error for gain, error in zip(gains, errors)), 1.0))


def _largest_effect_difference(moments: Moments) -> Estimate:
    half = moments.width // 2
    own, base = (max(means[:-1]) - means[-1] for means in (moments.means[:half], moments.means[half:]))
    contrasts = [paired_contrast(moments, a, b) for a in _effects(half - 1) for b in _effects(half - 1)]
    return moments.bounded(widest(own - base, contrasts), -1, 1)


@dataclass(frozen=True)
class _OldBalance(Balance):
    def readings(self, level: Level, shown: Iterable[str]) -> dict[tuple[int, str], Reading]:
        """`significant` was Holm's test, over every row but those of games that never happened."""
        found = super().readings(level, shown)
        happens = {
            key for (_, key), each in found.items() if each.value.value or key not in ("unfinished", "no_winner")
        }
        tested = {place: each.judgement for place, each in found.items() if each.judgement and place[1] in happens}
        for (place, judgement), is_real in zip(
            tested.items(), estimates.holm([each.change.p for each in tested.values()])
        ):
            found[place] = found[place]._replace(judgement=judgement._replace(significant=is_real))
        return found

    def flags(self, game: Game, variants: Sequence[Measured]) -> list[Flag]:
        """The old `last_play_turns` had a higher threshold, and in a game of rounds it was no defect."""
        upsets = {each.name: each.metrics.get("last_play_turns", MISSING).value for each in variants}
        return [
            flag
            for flag in super().flags(game, variants)
            if flag.flag != "last_play" or (upsets[flag.variant] >= OLD_UPSETS_FLAGGED and not game.stages)
        ]

    def card_metrics(self, plan: Plan, cards: Mapping[str, str]) -> list[Metric]:
        """Before format 3, each card was forced into a side arm. These are only read, so they have no columns."""
        if any(arm.counts_cards for arm in plan.arms):
            return super().card_metrics(plan, cards)
        change = partial(estimates.smooth_difference, statistic=estimates.gap_of)
        strongest = partial(_largest_effect, cases=len(cards))
        return [
            Metric(STRONGEST_CARD, "Best card's edge", lambda rows: (), strongest, _largest_effect_difference, True),
            *(
                Metric(CARD + card, f"{title}, beside an average card", lambda rows: (), share_difference, change, True)
                for card, title in cards.items()
            ),
        ]


@dataclass(frozen=True)
class _OldCompare(_OldBalance, Compare):
    def findings(self, levels: Sequence[Level]) -> Findings:
        found, rows = super().findings(levels), []
        for number, arm in levels[0].arms("ranking").items():
            roster = Moments(levels[0].sums[f"{number} ranking"])
            for place, label in enumerate(dict.fromkeys(entrant.label for entrant in arm.lineup)):
                rows.append(
                    (arm.facets["variant"], label, estimates.clustered_share(roster.only(2 * place, 2 * place + 1)))
                )
        columns = [Column("variant", "Variant"), Column("strategy", "Strategy"), Column("win_rate", "Win rate", "")]
        return replace(
            found,
            tables=[*found.tables, *[tabulate("ranking", "At tables of the built-ins", columns, rows)] * bool(rows)],
        )


@dataclass(frozen=True)
class _OldSweep(_OldBalance, Sweep):
    def pairs(self, arm: Arm, base: Arm) -> bool:
        return False


@dataclass(frozen=True)
class _OldDesign(_OldBalance, Design):
    pass


@dataclass(frozen=True)
class _OldValue(Value):
    def lead(self, level: Level, card: str, other: str, stage: str = WHOLE_GAME) -> Estimate:
        """Before format 3, each card had an arm of its own, and the ranks came from forcing every card."""
        if card == other:
            return estimates.NO_CHANGE
        if level.plan.arms[0].counts_cards:
            return super().lead(level, card, other, stage)
        if other == self.baselines(level.plan)[0] and card in self.cards:
            return share_difference(level.sums.moments(f"{1 + self.cards.index(card)} {stage}".strip()))
        key = next((key for key in ("ranks", f"{ASIDE}ranks") if key in level.sums), "")
        deck = in_deck(level.game, level.plan.arms[0].rules)
        return (
            share_difference(level.sums.moments(key).only(deck.index(card), deck.index(other)))
            if key and other
            else MISSING
        )

    def _ranks(self, level: Level, card: str) -> tuple[int, int, int, Estimate | None]:
        """They never came from the arm of `instead_of`."""
        return Value._ranks(replace(self, instead_of=None), level, card)

    def baselines(self, plan: Plan) -> tuple[str, str]:
        """Format 1 measured a lone card only beside an average one."""
        return (self.instead_of or hands.ANY_CARD,) * 2 if self.lacks_ranks else super().baselines(plan)

    lacks_ranks: bool = False

    def _split_effect(self, level: Level, number: int) -> Estimate:
        arm, own = level.plan.arms[number], level.plan.arms[1]
        if not own.counts_cards:
            return share_difference(level.sums.moments(str(number)))
        if (arm.rules, arm.lineup, arm.players) == (own.rules, own.lineup, own.players):
            return self.lead(level, self.cards[0], self.baselines(level.plan)[0])
        return hands.lead(level.moments(str(number), arm))

    def asked_details(self, levels: Sequence[Level], card: Cell) -> Iterator[Detail]:
        def arms(role: str) -> list[tuple[Level, int, Any]]:
            return [
                (level, number, arm.facets["level"])
                for level in levels
                for number, arm in level.arms(role).items()
                if "base" in arm.facets
            ]

        delta, tables = Column("delta", "Beside its own timing", signed=True), []
        for part, words in SPLITS.items():
            columns = [
                LEVEL,
                Column("players" if part == "size" else part, words.capitalize()),
                Column("effect", "Beside an average card", "", signed=True),
            ]
            tables.append(
                tabulate(
                    part,
                    "",
                    columns,
                    [(level.name, setting, self._split_effect(level, number)) for level, number, setting in arms(part)],
                )
            )
        turns = {(level.name, turn): level.sums.moments(str(number)) for level, number, turn in arms("timing")}
        columns = [LEVEL, Column("turn", "Served on turn"), Column("win_rate", "Win rate", ""), delta]
        tables.append(
            tabulate(
                "timing", "", columns, [(*place, share(each), share_difference(each)) for place, each in turns.items()]
            )
        )
        columns = [LEVEL, Column("players", "Players"), Column("moment", "Served"), Column("turn", "Turn"), delta]
        tables.append(tabulate("when", "", columns, [row for level in levels for row in _set_turns(level, turns)]))
        yield Detail([table for table in tables if table.rows])
        yield from carddetails.points(levels, card)
        yield from [carddetails.pairs(levels, card.value)] if "pairs" in self.details else ()


def _set_turns(level: Level, own_turns: Mapping[tuple[str, int], Moments]) -> Iterator[tuple[Any, ...]]:
    """Format 3 served the star card on three turns, at each table size where it was dealt."""
    star = level.game.star
    dealt = {
        arm.players: arm for arm in level.plan.arms if star and arm.card == star.key and arm.role in ("card", "size")
    }
    for players, arm in (
        sorted(dealt.items()) if star and len(level.arms("card")) == 1 and level.plan.arms[0].counts_cards else ()
    ):
        last = max(1, sum(copies for key, copies in arm.rules.items() if key.startswith("deck.")) // players - 2)
        turns = range(1, last + 1, -(-last // 12))
        names = {
            min(turns, key=lambda turn: abs(turn - part * turns.stop)): name
            for name, part in (("late", 0.88), ("midway", 0.45), ("at once", 0))
        }
        for turn, name in sorted(names.items()):
            key = f"{ASIDE}timing {players} {turn}"
            yield (
                level.name,
                players,
                name,
                turn,
                share_difference(level.sums.moments(key) if key in level.sums else own_turns[level.name, turn]),
            )


def add_findings(store: "Store") -> None:
    """Work out what an older result comes to. Nothing is written to its folder."""
    if store.format_version > LAST_FORMAT:
        return
    plan, kinds = store.plan, {each.name: each for each in (_OldValue, _OldCompare, _OldSweep, _OldDesign)}
    has_ranks = any(key.endswith(("ranks", "hands ")) for key in store.progress.sums)
    reader = (
        msgspec.convert({**plan.spec, "lacks_ranks": not has_ranks}, kinds[plan.study])
        if plan.study in kinds
        else study_of(plan)
    )

    def flagged(arm: Arm) -> Arm:
        networks = (plan.networks[arm.networks_of(each.network)[0]] for each in arm.lineup if each.network)
        is_trained = plan.study == "train" or all(each.is_trained_for(arm.rules, arm.players) for each in networks)
        return arm if is_trained else replace(arm, unlearnt=UNTRAINED)

    store.plan = plan = replace(plan, arms=tuple(map(flagged, plan.arms)))
    found = study.findings(reader, plan, store.progress)
    store.findings = replace(found, sentences=[*found.sentences, *[OLD_UPSETS] * isinstance(reader, Balance)]).as_json()
