"""`report`: one HTML page, from stored results or straight from a game."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, TypeAlias, Unpack

from tacosim.errors import InputError
from tacosim.houserules.resolve import as_list
from tacosim.houserules.writing import changes, rules_as_toml
from tacosim.render import plots
from tacosim.render.html import Chapter, page, page_path, write_page
from tacosim.runs.request import DEFAULT_ADAPT, LEVELS, AtLevels, Request
from tacosim.scripting.gamefile import GameName, is_game
from tacosim.studies.compare.command import compare
from tacosim.studies.load import is_stored, load
from tacosim.studies.report.cover import cover
from tacosim.studies.result import Result
from tacosim.studies.sweep.command import sweep
from tacosim.studies.tournament.command import tournament
from tacosim.studies.value.command import value
from tacosim.training.firstuse import StudyRequest

ReportSource: TypeAlias = "Result | str | os.PathLike[str]"

MOST_RULE_SETS = 12


def _chapter(result: Result) -> Chapter:
    plan = result._origin.plan
    rule_sets: dict[str, str] = {}
    for arm in plan.arms:
        text = rules_as_toml(plan.game, arm.rules)
        if text not in rule_sets.values() and len(rule_sets) < MOST_RULE_SETS:
            rule_sets[
                arm.name if plan.command in ("compare", "sweep", "design") or rule_sets else plan.base_rules_name()
            ] = text
    png = plots.as_png(result.plot()) if result.games_played else b""
    return Chapter(result._findings, png, rule_sets, result.seed, result.command)


def _adapt_unasked(request: Request, players: int) -> dict[str, int]:
    """A report is read by people who cannot run it again, so its networks learn the rules first."""
    seated = [each for lineup in request.lineups().values() for each in lineup]
    networks = filter(None, (request.network(each, request.rules, players) for each in seated))
    if "adapt" in request.options or all(each.is_trained_for(request.rules, players) for each in networks):
        return {}
    # A report that was stored unadapted is found again as it is.
    stored = StudyRequest(request.game, {"out": request.out.with_name("cards")}).stored_plan if request.out else None
    return {"adapt": stored.adapt if stored else DEFAULT_ADAPT}


def _study(game: GameName, options: dict[str, Any]) -> list[Result]:
    """What the rules change from the classic ones, what the cards are worth, and which strategies win."""
    folder = options.pop("out", None)

    def kept_in(name: str) -> dict[str, Any]:
        return {"out": Path(folder, name) if folder else None}

    stored = [name for name in ("balance", "strategies") if folder and is_stored(Path(folder, name))]
    request = StudyRequest(game, options | kept_in([*stored, "balance"][0]), AtLevels)
    lineup = options.pop("strategy", None)
    players = request.table_size(request.strategies())
    options |= {"seed": request.seed, "players": players, **_adapt_unasked(request, players)}
    users = [spec for spec in dict.fromkeys(as_list(lineup)) if spec not in request.game.roster]
    plain = {name: each for name, each in options.items() if name not in ("variant", "rules")}
    changed = changes(request.game, request.rules)
    named: Any = [*as_list(options.get("variant")), *as_list(options.get("rules"))]
    rotating = {
        name: each for name, each in options.items() if name not in ("fixed_seats", "levels", "adapt", "trainings")
    }
    roster = list(dict.fromkeys([*request.game.roster, *(LEVELS if request.levels else ())]))
    results = []
    if changed or len(request.game.variants) > 1:
        results.append(
            compare(game, ["classic", named] if changed else None, strategy=lineup, **plain, **kept_in("balance"))
        )
    else:
        results.append(
            sweep(game, f"players={players}", strategy=lineup, **options | {"players": None}, **kept_in("balance"))
        )
    if any(request.game.dealt_copies(request.rules).values()):
        results.append(value(game, lineup, card="all", **options, **kept_in("cards")))
    if players > 1:
        results.append(tournament(game, [*roster, *users], **rotating, **kept_in("strategies")))
    return results


def report(
    sources: "ReportSource | Sequence[ReportSource]",
    *more: ReportSource,
    html: str | os.PathLike[str] = "report.html",
    title: str | None = None,
    **options: Unpack[AtLevels],
) -> Path:
    """Write a self-contained page on results, on their folders, or on a game by its name.

    One on house rules opens with a single printed page, under `title`.
    """
    given = {name: each for name, each in options.items() if each not in (None, [], ())}
    path = page_path(html)
    results: list[Result] = []
    named: list[Any] = [*as_list(sources), *more]
    games = [each for each in named if is_game(each) and not is_stored(each)]
    if given and not games:
        raise InputError(
            f"A report on stored results plays no games, so it takes no --{next(iter(given))}. "
            "For the page's name, use --html."
        )
    for source in named:
        if source in games:
            results += _study(
                source, given | ({"out": Path(str(given["out"]), Path(source).stem)} if "out" in given else {})
            )
        else:
            results.append(source if isinstance(source, Result) else load(source))
    results.sort(key=lambda each: each._origin.plan.command == "tournament")  # which comes last
    comparisons = [each for each in results if each._origin.plan.command == "compare" and each.games_played]
    has_cover = comparisons and (not games or given.keys() & {"variant", "rules"})
    first_page = cover(comparisons[0], title) if has_cover else None
    write_page(path, page([_chapter(result) for result in results], first_page, "" if first_page else title or ""))
    return path
