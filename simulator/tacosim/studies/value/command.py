"""`value`: what being dealt a card does to the first entrant's chance to win.

Each arm's facets name its `part` of the study, its `level` there, and the arm that is its `base`.
"""

import contextlib
import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Unpack

from tacosim.errors import InputError, unknown
from tacosim.houserules.resolve import as_list, check_table, resolve_rules
from tacosim.houserules.settings import Rules, fold
from tacosim.runs.plans.plan import Arm, Plan, repeated
from tacosim.runs.plans.strategy import Strategy, StrategySpecs, load_strategies
from tacosim.runs.request import AtLevels, Request
from tacosim.studies.common.levels import at_level
from tacosim.studies.playing import carry_out, play_aside
from tacosim.studies.result import Result
from tacosim.studies.value import ranks
from tacosim.studies.value.ranks import in_deck, studies_every_card

HEAD_STARTS = (-100, -32, -16, -8, -6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6, 8, 10, 16, 32, 100)
MOST_TIMINGS = 12
SHARE_OF_GAMES, MOST_GAMES = 4, 50_000


def _words(given: str | Sequence[str] | None) -> list[str]:
    return [word.strip() for each in as_list(given) for word in str(each).split(",")]


def find_card(request: Request, name: str) -> str:
    """The key of a card that can be dealt."""
    game, copies = request.game, request.game.dealt_copies(request.rules)
    key = game.find_card(request.rules, name.strip().removeprefix("deck."))
    if key not in copies:
        raise InputError(f"The {game.card_titles(request.rules)[key]} is never dealt, so it cannot be a first card.")
    if copies[key] == 0:
        raise InputError(f"The deck has no {key} to deal. Add one, or choose another --card.")
    return key


def _cards(request: Request, given: list[str]) -> tuple[list[str], list[str]]:
    """The cards to study, and a note on those left out."""
    game = request.game
    if given or game.star:
        names = given or [game.star.key if game.star else ""]
        if "all" not in map(fold, names):
            return list(dict.fromkeys(find_card(request, name) for name in names)), []
    copies = game.dealt_copies(request.rules)
    notes = [
        f"The {title} is never dealt." for key, title in game.card_titles(request.rules).items() if key not in copies
    ]
    return [key for key in copies if copies[key]], notes


def _details(request: Request, card: str, given: list[str]) -> list[str]:
    game = request.game
    known = ["size"] * (len(game.printed_seats) > 1) + ["strategy", "variant"]
    if game.star:
        known += ["points"] + ["timing", "stacking"] * (card == game.star.key)
    for name in given:
        if name not in (*known, "all"):
            raise unknown("detail", name, [*known, "all"], f" for {card}")
    return [name for name in known if name in given or "all" in given]


def _settings(
    request: Request, part: str, lineup: list[Strategy], players: int
) -> Iterator[tuple[Any, list[Strategy], int, Rules]]:
    """Each level of a part that repeats the whole experiment: its line-up, table size and rules."""
    game, rules = request.game, request.rules
    if part == "size":
        yield from ((size, lineup[:size], size, rules) for size in game.printed_seats)
    elif part == "strategy":
        yield from ((each.label, [each], players, rules) for each in load_strategies(game, [*game.roster, "random"]))
    else:
        changes = game.star.stackings if game.star and part == "stacking" else game.variants
        yield from ((name, lineup, players, resolve_rules(game, each, rules)) for name, each in changes.items())


def _add_detail(request: Request, arms: list[Arm], part: str, lineup: list[Strategy], instead: str | None) -> None:
    card, players = arms[1].card, arms[1].players

    def add(name: str, level: Any, base: int | None, *setting: Any, **treatment: Any) -> None:
        facets = {"part": part, "level": level} | ({} if base is None else {"base": base})
        arms.append(request.arm(name, *(setting or (lineup, players)), facets=facets, **treatment))

    if part == "points":
        for points in HEAD_STARTS:
            add(f"head start {points}", points, 1, points=points, card=instead)
    elif part == "timing" and request.game.star:
        turns = request.game.star.turns(request.rules, players)
        for turn in range(1, turns + 1, -(-turns // MOST_TIMINGS)):
            add(f"served on turn {turn}", turn, 1, card=card, serve_turn=turn)
    else:
        for level, its_lineup, size, rules in _settings(request, part, lineup, players):
            with contextlib.suppress(InputError):  # a level that these house rules rule out
                check_table(request.game, rules, size)
                add(f"{part} {level}: ordinary", level, None, its_lineup, size, rules, card=instead)
                add(f"{part} {level}: {card}", level, len(arms) - 1, its_lineup, size, rules, card=card)


def _arms(
    request: Request, lineup: list[Strategy], cards: list[str], parts: list[str], instead: str | None
) -> list[Arm]:
    players = request.table_size(lineup)
    arms = [request.arm("ordinary", lineup, players, facets={"part": "card"}, tracking=True)]
    for key in cards:
        facets = {"part": "card", "level": key, "base": len(cards) + 1 if instead else 0}
        arms.append(request.arm(key, lineup, players, facets=facets, tracking=True, card=key))
    if instead:
        arms.append(
            request.arm(f"instead: {instead}", lineup, players, facets={"part": "base"}, tracking=True, card=instead)
        )
    for part in parts:
        _add_detail(request, arms, part, lineup, instead)
    return arms


def _with_ranks(request: Request, plan: Plan) -> Plan:
    """A study of a few cards first plays fewer games with every card."""
    if studies_every_card(plan):
        return plan
    ordinary = [arm for arm in plan.arms if arm.facets["part"] == "card" and not arm.card]
    cards = in_deck(plan.game, plan.arms[0].rules)
    arms = tuple(
        replace(arm, name=f"{arm.name}: {card}", card=card, tracking=False) for arm in ordinary for card in cards
    )
    games = max(1, min(plan.games // SHARE_OF_GAMES, MOST_GAMES))
    return replace(plan, aside=play_aside(request, replace(plan, arms=arms, games=games), ranks.tally, "Ranking"))


def value(
    game: str,
    strategies: StrategySpecs = None,
    *more: StrategySpecs,
    card: str | Sequence[str] | None = None,
    detail: str | Sequence[str] | None = None,
    instead_of: str | None = None,
    **options: Unpack[AtLevels],
) -> Result:
    """How much being dealt a card changes the first entrant's chance to win, beside any card or `instead_of`."""
    request = Request(game, options, AtLevels)
    lineups = request.lineups(strategies, *more)
    cards, notes = _cards(request, _words(card))
    if detail and len(cards) > 1:
        raise InputError("--detail studies one card in depth. Name it with --card.")
    parts = _details(request, cards[0], _words(detail))
    instead = find_card(request, str(instead_of)) if instead_of else None
    arms = [
        arm for level, each in lineups.items() for arm in at_level(level, _arms(request, each, cards, parts, instead))
    ]
    arguments = request.lineup_arguments(next(iter(lineups.values())))
    arguments += repeated("--card", _words(card)) + repeated("--detail", _words(detail))
    plan = request.plan("value", arms, arguments + repeated("--instead-of", _words(instead)), notes=notes)
    return carry_out(request, plan, functools.partial(_with_ranks, request))
