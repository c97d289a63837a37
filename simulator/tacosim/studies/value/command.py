"""`value`: what being dealt a card does to the first entrant's chance to win.

Each arm's facets name its `part` of the study, its `level` there, and the arm that is its `base`.
"""

import contextlib
import functools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, Unpack

from tacosim.errors import InputError, unknown
from tacosim.houserules.resolve import RulesSources, as_list, check_table, resolve_rules
from tacosim.houserules.settings import fold
from tacosim.runs.plans.plan import SEED_STEP, Arm, Plan, repeated
from tacosim.runs.plans.strategy import Strategy, StrategySpecs, load_strategies
from tacosim.runs.request import AtLevels, Request
from tacosim.scripting.gamefile import GameName
from tacosim.studies import catalogue
from tacosim.studies.common.levels import at_level
from tacosim.studies.playing import carry_out, play_aside
from tacosim.studies.result import Result
from tacosim.studies.value import timing
from tacosim.training.firstuse import StudyRequest

HEAD_STARTS = (-100, -32, -16, -8, -6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6, 8, 10, 16, 32, 100)
MANY_CARDS = 4  # from so many on, fresh ordinary deals say more of each than its own arm does
SHARE_OF_GAMES, MOST_GAMES = 2, 50_000  # for the timings that are not asked for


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
    if not any(game.dealt_copies(request.rules).values()):
        lack = (
            "deals no opening hands from a face-down pile in its set-up"
            if game.cards(request.rules)
            else "has no cards"
        )
        raise InputError(f"value measures what being dealt a card is worth, and {game.title} {lack}.")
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
    known = ["size", "strategy", "variant"] if len(game.printed_seats or game.seats) > 1 else ["strategy", "variant"]
    if game.star:
        known += ["points", "timing", "stacking"] if card == game.star.key else ["points"]
    known.append("pairs")
    for name in given:
        if name not in (*known, "all"):
            raise unknown("detail", name, [*known, "all"], f" for {card}")
    return [name for name in known if name in given or "all" in given]


def _settings(
    request: Request, part: str, lineup: list[Strategy], players: int
) -> Iterator[tuple[Any, list[Strategy], int, RulesSources]]:
    """Each level of a part that repeats the whole experiment: its line-up, table size and change to the rules."""
    game = request.game
    if part == "size":
        yield from ((size, lineup[:size], size, None) for size in game.printed_seats or game.seats)
    elif part == "strategy":
        yield from ((each.label, [each], players, None) for each in load_strategies(game, [*game.roster, "random"]))
    else:
        changes = game.star.stackings if game.star and part == "stacking" else game.variants
        yield from ((name, lineup, players, each) for name, each in changes.items())


def _add_detail(request: Request, arms: list[Arm], part: str, lineup: list[Strategy], instead: str | None) -> None:
    card, players = arms[1].card, arms[1].players

    def add(name: str, level: Any, base: int | None, *setting: Any, **treatment: Any) -> None:
        facets = {"part": part, "level": level} | ({} if base is None else {"base": base})
        arms.append(request.arm(name, *(setting or (lineup, players)), facets=facets, **treatment))

    if part == "points":
        for points in HEAD_STARTS:
            add(f"head start {points}", points, 1, points=points, card=instead)
    elif part == "timing":
        for turn in timing.timed_turns(request.game, request.rules, players):
            add(f"served on turn {turn}", turn, 1, card=card, serve_turn=turn)
    elif part != "pairs":  # which needs no arm of its own
        for level, its_lineup, size, change in _settings(request, part, lineup, players):
            with contextlib.suppress(InputError):  # a level that these house rules rule out
                rules = resolve_rules(request.game, change, request.rules)
                check_table(request.game, rules, size)
                setting = its_lineup, size, rules
                add(f"{part} {level}: ordinary", level, None, *setting, card=instead, counts_cards=True)
                add(f"{part} {level}: {card}", level, len(arms) - 1, *setting, card=card, counts_cards=True)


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
    arms = [replace(arm, counts_cards=True) for arm in arms]
    if len(cards) >= MANY_CARDS:
        # Arms on the same deals largely repeat each other's evidence. The star's own games still give its fates.
        star = request.game.star and request.game.star.key
        for number, key in enumerate(cards, 1):
            arms[number] = replace(arms[number], evidence_offset=0 if key == star else number * SEED_STEP)
    for part in parts:
        _add_detail(request, arms, part, lineup, instead)
    return arms


def _with_timing(request: Request, plan: Plan) -> Plan:
    """A study of the star card first plays fewer games in which it is served on a set turn."""
    arms = tuple(timing.aside_arms(plan))
    if not arms:
        return plan
    aside = replace(plan, arms=arms, games=max(1, min(plan.games // SHARE_OF_GAMES, MOST_GAMES)))
    tally = functools.partial(catalogue.at_each_level, timing.tally_aside)
    return replace(plan, aside=play_aside(request, aside, tally, "Timing"))


def value(
    game: GameName,
    strategies: StrategySpecs = None,
    *more: StrategySpecs,
    card: str | Sequence[str] | None = None,
    detail: str | Sequence[str] | None = None,
    instead_of: str | None = None,
    **options: Unpack[AtLevels],
) -> Result:
    """How much being dealt a card changes the first entrant's chance to win, beside any card or `instead_of`."""
    request = StudyRequest(game, options, AtLevels)
    cards, notes = _cards(request, _words(card))
    lineups = request.lineups(strategies, *more)
    if detail and len(cards) > 1:
        raise InputError("--detail studies one card in depth. Name it with --card.")
    parts = _details(request, cards[0], _words(detail))
    instead = find_card(request, str(instead_of)) if instead_of else None
    arms = [
        arm for level, each in lineups.items() for arm in at_level(level, _arms(request, each, cards, parts, instead))
    ]
    arguments = request.lineup_arguments(next(iter(lineups.values())))
    arguments += repeated("--card", _words(card)) + repeated("--detail", _words(detail))
    arguments += repeated("--instead-of", _words(instead))
    plan = request.plan("value", arms, arguments, notes=notes, pairs="pairs" in parts)
    return carry_out(request, plan, functools.partial(_with_timing, request))
