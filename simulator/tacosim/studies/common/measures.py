"""Metrics that take side arms: what a card is worth, and what skill is. Side arms follow the arm that they serve."""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from tacosim.engine.game import Game
from tacosim.errors import unknown
from tacosim.houserules.cardnames import find_card
from tacosim.houserules.settings import fold
from tacosim.runs.plans.plan import Arm
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.strategy import Strategy, load_strategies
from tacosim.runs.plans.sums import Sums, moments
from tacosim.runs.request import Request, filled
from tacosim.stats import metrics
from tacosim.stats.metrics import CARD, SKILL, STRONGEST_CARD, Metric


def is_side_arm(arm: Arm) -> bool:
    return "column" in arm.facets


def _titles(game: Game, arms: Iterable[Arm]) -> dict[str, str]:
    """The title of every card that some arm could deal."""
    return {key: game.card_titles(arm.rules)[key] for arm in arms for key in game.dealt_copies(arm.rules)}


def find_metric(game: Game, arms: Sequence[Arm], name: str, more: Sequence[str] = ()) -> str:
    """A metric's key, as people type it."""
    plain = [each.key for each in (metrics.WIN_RATE, *metrics.balance(game, max(arm.players for arm in arms)))]
    known = [*plain, SKILL, STRONGEST_CARD, *more]
    if name.strip().lower().startswith(CARD):
        names = {key: (title, key) for key, title in _titles(game, arms).items()}
        return CARD + find_card(name.strip()[len(CARD) :], names, " among those that are dealt", hint=1)
    if key := next((key for key in known if fold(key) == fold(name)), None):
        return key
    raise unknown("metric", name, [*known, f"{CARD}KEY"])


def _cards(keys: Sequence[str], cards: Iterable[str]) -> list[str]:
    return [card for card in cards if STRONGEST_CARD in keys or CARD + card in keys]


def with_side_arms(request: Request, arm: Arm, lineup: Sequence[Strategy], keys: Sequence[str]) -> list[Arm]:
    """The arm, and those that these metrics need beside it."""
    copies = request.game.dealt_copies(arm.rules)
    arms = [arm]
    for card in _cards(keys, filter(copies.get, copies)):
        arms.append(replace(arm, name=f"{arm.name}: {card}", facets={"column": CARD + card}, tracking=False, card=card))
    if SKILL in keys:
        is_learned = lineup[0].network(request.game, arm.rules, arm.players) is not None
        table = filled([lineup[0], _built_in(request.game, "casual" if is_learned else "random")], arm.players)
        arms.append(request.pool_arm(f"{arm.name}: skill", table, arm.players, arm.rules, facets={"column": SKILL}))
    return arms


@functools.cache
def _built_in(game: Game, name: str) -> Strategy:
    return load_strategies(game, name)[0]


def side_metrics(game: Game, arms: Sequence[Arm], keys: Sequence[str], players: int) -> list[Metric]:
    """The metrics among `keys` that take side arms. The strongest card brings every card's along."""
    found = [metrics.skill(players)] * (SKILL in keys)
    if any(key == STRONGEST_CARD or key.startswith(CARD) for key in keys):
        titles = _titles(game, (arm for arm in arms if not is_side_arm(arm)))
        found += [metrics.strongest_card(list(titles))] * (STRONGEST_CARD in keys)
        found += [metrics.card_effect(card, titles[card]) for card in _cards(keys, titles)]
    return found


def served(batch: Sequence[Rows]) -> list[tuple[int, Rows]]:
    """The other arms' rows, by their numbers, each with a column for each of its side arms."""
    found: list[tuple[int, Rows]] = []
    for number, rows in enumerate(batch):
        if is_side_arm(rows.arm):
            found[-1][1].columns[rows.arm.facets["column"]] = metrics.first_entrant_won(rows)
        else:
            found.append((number, rows))
    return found


def metric_sums(batch: Sequence[Rows], by_players: Mapping[int, Sequence[Metric]]) -> Sums:
    return {
        f"{number} {metric.key}": moments(*metric.columns(rows))
        for number, rows in served(batch)
        for metric in by_players[rows.arm.players]
    }
