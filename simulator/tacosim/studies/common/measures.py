"""Metrics that an arm is not always measured by: what a card is worth, and what skill is.

Side arms follow the arm that they serve.
"""

import functools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

from tacosim.engine.game import Game
from tacosim.errors import unknown
from tacosim.houserules.settings import fold
from tacosim.runs.plans.plan import Arm
from tacosim.runs.plans.rows import Rows, in_deck
from tacosim.runs.plans.strategy import Strategy, load_strategies
from tacosim.runs.plans.sums import Sums, moments
from tacosim.runs.request import Request, filled
from tacosim.stats import forcedcards, hands, metrics
from tacosim.stats.metrics import CARD, EXPERT_VS_RANDOM, SKILL, STRONGEST_CARD, Metric
from tacosim.studies.common.scorecard import OTHERS, scorecard


def _titles(game: Game, arms: Iterable[Arm]) -> dict[str, str]:
    """The title of every card that some arm could deal."""
    return {key: game.card_titles(arm.rules)[key] for arm in arms for key in game.dealt_copies(arm.rules)}


def find_metric(game: Game, arms: Sequence[Arm], name: str, more: Sequence[str] = ()) -> str:
    """A metric's key, from that key or the title that a table gives it, as people type them."""
    if name.strip().lower().startswith(CARD):
        every_card = {key: value for arm in arms for key, value in arm.rules.items()}
        card = game.find_card(every_card, name.strip()[len(CARD) :])
        if card not in _titles(game, arms):
            raise unknown("card", card, list(_titles(game, arms)), " among those that are dealt")
        return CARD + card
    players = max(arm.players for arm in arms)
    offered = [metrics.WIN_RATE, *metrics.balance(game, players), metrics.skill(players, has_teams=False)]
    if cards := list(_titles(game, arms)):
        offered.append(hands.strongest_card(game, cards))
    known = [*(each.key for each in offered), *more]
    by_spelling = {fold(entry.name): key for key, entry in (scorecard(game) | OTHERS).items() if key in known}
    by_spelling |= {fold(each.title): each.key for each in offered}
    by_spelling |= {fold(key): key for key in known}  # last, so that no title hides a key
    if fold(name) in by_spelling:
        return by_spelling[fold(name)]
    raise unknown("metric", name, [*known, f"{CARD}KEY"])


def _is_of_cards(key: str) -> bool:
    return key == STRONGEST_CARD or key.startswith(CARD)


def with_side_arms(request: Request, arm: Arm, lineup: Sequence[Strategy], keys: Sequence[str]) -> list[Arm]:
    """The arm as these metrics need it, and the side arms that they need beside it."""
    arms = [replace(arm, counts_cards=any(map(_is_of_cards, keys)) and bool(in_deck(request.game, arm.rules)))]
    pools = {}
    if SKILL in keys:
        pools[SKILL] = [lineup[0], _built_in(request.game, "casual" if lineup[0].is_learned else "random")]
    if EXPERT_VS_RANDOM in keys:
        pools[EXPERT_VS_RANDOM] = [
            _built_in(request.game, request.game.usual_strategy),
            _built_in(request.game, "random"),
        ]
    for key, pool in pools.items():
        table = filled(pool, arm.sides)
        arms.append(request.pool_arm(f"{arm.name}: {key}", table, arm.players, arm.rules, facets={"column": key}))
    return arms


@functools.cache
def _built_in(game: Game, name: str) -> Strategy:
    return load_strategies(game, name)[0]


def more_metrics(game: Game, arms: Sequence[Arm], keys: Sequence[str], players: int) -> list[Metric]:
    """The metrics among `keys` that take side arms or counted cards. The strongest card brings every card's along."""
    found = [metrics.skill(players, any(arm.sides < arm.players for arm in arms))] if SKILL in keys else []
    if not any(map(_is_of_cards, keys)):
        return found
    titles = _titles(game, (arm for arm in arms if not arm.is_side_arm))
    if not titles:
        return found
    cards = [card for card in titles if STRONGEST_CARD in keys or CARD + card in keys]
    if any(arm.counts_cards for arm in arms):
        strongest = hands.strongest_card(game, list(titles))
        effect: Callable[[str, str], Metric] = functools.partial(hands.card_effect, game)
    else:
        strongest, effect = forcedcards.strongest_card(list(titles)), forcedcards.card_effect
    if STRONGEST_CARD in keys:
        found.append(strongest)
    return found + [effect(card, titles[card]) for card in cards]


def served(batch: Sequence[Rows]) -> list[tuple[int, Rows]]:
    """The other arms' rows, by their numbers, each with a column for each of its side arms."""
    found: list[tuple[int, Rows]] = []
    for number, rows in enumerate(batch):
        if rows.arm.is_side_arm:
            found[-1][1].columns[rows.arm.facets["column"]] = rows.first_entrant_won()
        else:
            found.append((number, rows))
    return found


def metric_sums(batch: Sequence[Rows], by_players: Mapping[int, Sequence[Metric]]) -> Sums:
    return {
        f"{number} {metric.key}": moments(*metric.columns(rows))
        for number, rows in served(batch)
        for metric in by_players[rows.arm.players]
    }
