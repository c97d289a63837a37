"""`value`: the arms that measure what a card is worth."""

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any, Unpack

from tacosim.core.houserules import as_list, check_table, resolve_rules
from tacosim.core.settings import Rules, fold
from tacosim.errors import InputError, unknown
from tacosim.runs.plan import Arm, repeated
from tacosim.scripting.strategy import Strategy, StrategySpecs, load_strategies
from tacosim.studies.options import Options, Request, typed
from tacosim.studies.result import Result
from tacosim.studies.stored import carry_out

HEAD_STARTS = (-100, -32, -16, -8, -6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6, 8, 10, 16, 32, 100)
MOST_TIMINGS = 12


def _words(given: str | Sequence[str] | None) -> list[str]:
    return [word.strip() for each in as_list(given) for word in str(each).split(",")]


def find_card(request: Request, name: str) -> str:
    """The key of a card that can be dealt."""
    game, copies = request.game, request.game.dealt_copies(request.rules)
    for key in game.cards:
        if fold(name).removeprefix("deck.") in (fold(key), fold(game.card_title(key))):
            if key not in copies:
                raise InputError(f"The {game.card_title(key)} is never dealt, so it cannot be a first card.")
            if copies[key] == 0:
                raise InputError(f"The deck has no {key} to deal. Add one, or choose another --card.")
            return key
    raise unknown("card", name, game.cards)


def _cards(request: Request, given: list[str]) -> tuple[list[str], list[str]]:
    """The cards to study, and a note on those left out."""
    game = request.game
    if given or game.star:
        names = given or [game.star.key if game.star else ""]
        if "all" not in map(fold, names):
            return list(dict.fromkeys(find_card(request, name) for name in names)), []
    copies = game.dealt_copies(request.rules)
    notes = [f"The {game.card_title(key)} is never dealt." for key in game.cards if key not in copies]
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


def _add_detail(request: Request, arms: list[Arm], part: str, lineup: list[Strategy]) -> None:
    card, players = arms[1].card, arms[1].players

    def add(name: str, level: Any, base: int | None, *setting: Any, **favours: Any) -> None:
        facets = {"part": part, "level": level} | ({} if base is None else {"base": base})
        arms.append(request.arm(name, *(setting or (lineup, players)), facets=facets, **favours))

    if part == "points":
        for points in HEAD_STARTS:
            add(f"head start {points}", points, 1, points=points)
    elif part == "timing" and request.game.star:
        turns = request.game.star.turns(request.rules, players)
        for turn in range(1, turns + 1, -(-turns // MOST_TIMINGS)):
            add(f"served on turn {turn}", turn, 1, card=card, serve_turn=turn)
    else:
        for level, its_lineup, size, rules in _settings(request, part, lineup, players):
            with contextlib.suppress(InputError):  # a level that these house rules rule out
                check_table(request.game, rules, size)
                add(f"{part} {level}: ordinary", level, None, its_lineup, size, rules)
                add(f"{part} {level}: {card}", level, len(arms) - 1, its_lineup, size, rules, card=card)


def value(
    game: str,
    strategies: StrategySpecs = None,
    *more: StrategySpecs,
    card: str | Sequence[str] | None = None,
    detail: str | Sequence[str] | None = None,
    **options: Unpack[Options],
) -> Result:
    """How much being dealt a card changes the first entrant's chance to win."""
    request = Request(game, options)
    lineup = request.strategies(strategies, *more)
    players = request.table_size(lineup)
    cards, notes = _cards(request, _words(card))
    if detail and len(cards) > 1:
        raise InputError("--detail studies one card in depth. Name it with --card.")
    parts = _details(request, cards[0], _words(detail))
    arms = [request.arm("ordinary", lineup, players, facets={"part": "card"}, tracking=True)]
    for key in cards:
        facets = {"part": "card", "level": key, "base": 0}
        arms.append(request.arm(key, lineup, players, facets=facets, tracking=True, card=key))
    for part in parts:
        _add_detail(request, arms, part, lineup)
    arguments = typed(lineup) + repeated("--card", _words(card)) + repeated("--detail", _words(detail))
    return carry_out(request, request.plan("value", arms, arguments, notes=notes))
