"""Metrics that an arm is not always measured by: what a card is worth, and what skill is.

Side arms follow the arm that they serve.
"""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from tacosim.engine.game import Game
from tacosim.errors import unknown
from tacosim.houserules.settings import fold
from tacosim.runs.plans.plan import Arm
from tacosim.runs.plans.rows import Rows
from tacosim.runs.plans.strategy import Strategy, load_strategies
from tacosim.runs.plans.sums import Sums, moments
from tacosim.runs.request import Request, filled
from tacosim.stats import forcedcards, hands, metrics
from tacosim.stats.metrics import CARD, EXPERT_VS_RANDOM, SKILL, STRONGEST_CARD, Metric


def _titles(game: Game, arms: Iterable[Arm]) -> dict[str, str]:
    """The title of every card that some arm could deal."""
    return {key: game.card_titles(arm.rules)[key] for arm in arms for key in game.dealt_copies(arm.rules)}


def find_metric(game: Game, arms: Sequence[Arm], name: str, more: Sequence[str] = ()) -> str:
    """A metric's key, as people type it."""
    plain = [each.key for each in (metrics.WIN_RATE, *metrics.balance(game, max(arm.players for arm in arms)))]
    known = [*plain, SKILL, STRONGEST_CARD, *more]
    if name.strip().lower().startswith(CARD):
        every_card = {key: value for arm in arms for key, value in arm.rules.items()}
        card = game.find_card(every_card, name.strip()[len(CARD) :])
        if card not in _titles(game, arms):
            raise unknown("card", card, list(_titles(game, arms)), " among those that are dealt")
        return CARD + card
    if key := next((key for key in known if fold(key) == fold(name)), None):
        return key
    raise unknown("metric", name, [*known, f"{CARD}KEY"])


def _is_of_cards(key: str) -> bool:
    return key == STRONGEST_CARD or key.startswith(CARD)


def with_side_arms(request: Request, arm: Arm, lineup: Sequence[Strategy], keys: Sequence[str]) -> list[Arm]:
    """The arm as these metrics need it, and the side arms that they need beside it."""
    arms = [replace(arm, counts_cards=any(map(_is_of_cards, keys)))]
    pools = {}
    if SKILL in keys:
        is_learned = lineup[0].network(request.game, arm.rules, arm.players) is not None
        pools[SKILL] = [lineup[0], _built_in(request.game, "casual" if is_learned else "random")]
    if EXPERT_VS_RANDOM in keys:
        pools[EXPERT_VS_RANDOM] = [_built_in(request.game, "expert"), _built_in(request.game, "random")]
    for key, pool in pools.items():
        table = filled(pool, arm.players)
        arms.append(request.pool_arm(f"{arm.name}: {key}", table, arm.players, arm.rules, facets={"column": key}))
    return arms


@functools.cache
def _built_in(game: Game, name: str) -> Strategy:
    return load_strategies(game, name)[0]


def more_metrics(game: Game, arms: Sequence[Arm], keys: Sequence[str], players: int) -> list[Metric]:
    """The metrics among `keys` that take side arms or counted cards. The strongest card brings every card's along."""
    found = [metrics.skill(players)] if SKILL in keys else []
    if not any(map(_is_of_cards, keys)):
        return found
    titles = _titles(game, (arm for arm in arms if not arm.is_side_arm))
    cards = [card for card in titles if STRONGEST_CARD in keys or CARD + card in keys]
    if any(arm.counts_cards for arm in arms):
        strongest, effect = hands.strongest_card(game, list(titles)), functools.partial(hands.card_effect, game)
    else:
        strongest, effect = forcedcards.strongest_card(list(titles)), functools.partial(forcedcards.card_effect)
    if STRONGEST_CARD in keys:
        found.append(strongest)
    return found + [effect(card, titles[card]) for card in cards]


def served(batch: Sequence[Rows]) -> list[tuple[int, Rows]]:
    """The other arms' rows, by their numbers, each with a column for each of its side arms."""
    found: list[tuple[int, Rows]] = []
    for number, rows in enumerate(batch):
        if rows.arm.is_side_arm:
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
