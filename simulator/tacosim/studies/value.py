"""`value`: what being dealt a card does to the first entrant's chance to win.

Each arm's facets name its `part` of the study, its `level` there, and the arm that is its `base`.
"""

import contextlib
import functools
from collections.abc import Iterator, Sequence
from typing import Any, Unpack

from tacosim.errors import InputError, unknown
from tacosim.houserules.resolve import as_list, check_table, resolve_rules
from tacosim.houserules.settings import Rules, fold
from tacosim.runs.plan import Arm, Plan, repeated
from tacosim.runs.rows import Rows
from tacosim.runs.sums import Sums, moments
from tacosim.scripting.strategy import Strategy, StrategySpecs, load_strategies
from tacosim.stats.metrics import first_entrant_won
from tacosim.studies import value_details, value_findings, value_ranks
from tacosim.studies.common.levels import at_level
from tacosim.studies.common.playing import carry_out
from tacosim.studies.common.request import AtLevels, Request
from tacosim.studies.common.result import Result

HEAD_STARTS = (-100, -32, -16, -8, -6, -4, -3, -2, -1, 0, 1, 2, 3, 4, 6, 8, 10, 16, 32, 100)
MOST_TIMINGS = 12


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
    return carry_out(request, plan, functools.partial(value_ranks.with_ranks, request))


def tally(plan: Plan, batch: list[Rows]) -> Sums:
    game, ordinary = plan.game, batch[0]
    won = [first_entrant_won(rows) for rows in batch]
    associated, won_by_seat = ordinary.by_seat("associated"), ordinary.won_by_seat()
    sums = value_details.tally(plan, batch, won)
    for number, rows in enumerate(batch):
        if "base" in rows.arm.facets:
            sums[str(number)] = moments(won[number], won[rows.arm.facets["base"]])
        if rows.arm.facets["part"] == "card" and rows.arm.card:
            has_card = associated >> game.cards(rows.arm.rules)[rows.arm.card] & 1
            sums[f"{number} naive"] = moments((has_card & won_by_seat).sum(axis=0), has_card.sum(axis=0))
            for stage, winner in game.stages.items():
                pair = (first_entrant_won(rows, winner), first_entrant_won(batch[rows.arm.facets["base"]], winner))
                sums[f"{number} {stage}"] = moments(*pair)
    if value_ranks.studies_every_card(plan):
        dealt = {rows.arm.card: each for rows, each in zip(batch, won) if rows.arm.facets["part"] == "card"}
        sums["ranks"] = moments(*(dealt[card] for card in value_ranks.in_deck(game, ordinary.arm.rules)))
    return sums


findings = value_findings.findings
