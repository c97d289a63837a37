"""`report`: one HTML page, from stored results or straight from a game."""

import os
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any, TypeAlias, Unpack

import msgspec

from tacosim.engine.game import Game
from tacosim.errors import InputError
from tacosim.games import GameName, is_game
from tacosim.houserules.resolve import as_list, changes, rules_as_toml
from tacosim.houserules.settings import Rules, new_card_names
from tacosim.options import AtLevels
from tacosim.render import plots
from tacosim.render.findings import Chart, Dots, Lines, listed_briefly
from tacosim.render.html import Chapter, NewCard, Page, as_html, page_path, write_page
from tacosim.runs.plan import MAIN, Arm
from tacosim.runs.request import LEVELS
from tacosim.stats import hands
from tacosim.stats.estimates import Estimate
from tacosim.studies.compare import Compare, compare
from tacosim.studies.driver import Result, is_stored
from tacosim.studies.explain import explain
from tacosim.studies.stored import load
from tacosim.studies.study import PLAYERS, leaves_out_luck
from tacosim.studies.sweep import sweep
from tacosim.studies.tournament import tournament
from tacosim.studies.value import value
from tacosim.training.jobs import TeachingRequest

ReportSource: TypeAlias = "Result | str | os.PathLike[str]"

MOST_RULE_SETS, LONGEST_NAME = 12, 24
TERMS = {
    "casual": ("Casual players", "are bots that play as a newcomer is taught to."),
    "master": ("Strong players", "are bots that taught themselves by playing."),
}


def _for_people(name: str) -> str:
    """A variant's name, without the file names and the keys that it was typed with."""
    if re.search(r"=|\bcards\.", name):
        return "House Rules"
    return " + ".join(re.sub(r"[-_]+", " ", PurePath(part).stem).title() for part in name.split("+"))


def _names(variants: list[str], title: str | None) -> dict[str, str]:
    names = [_for_people(variant) for variant in variants]
    names = [f"{name} {number}" if names.count(name) > 1 else name for number, name in enumerate(names, 1)]
    if len(variants) == 2 and len(title or names[1]) > LONGEST_NAME:
        names[1] = "This Version"
    elif len(variants) == 2 and title:
        names[1] = title
    return dict(zip(variants, names))


def _plain(value: Any, titles: Mapping[str, str]) -> str:
    if isinstance(value, list):
        return ", ".join(_plain(each, titles) for each in value) or "none"
    if isinstance(value, bool):
        return "yes" if value else "no"
    return titles.get(value, value.replace("-", " ")) if isinstance(value, str) else str(value)


def _changes(game: Game, before: Rules, after: Rules) -> list[str]:
    titles = {**game.card_titles(before), **game.card_titles(after)}
    lines = [f"{titles[name]} is left out." for name in new_card_names(before) if name not in new_card_names(after)]
    for setting in game.settings_under(before):
        old, new = before.get(setting.key), after.get(setting.key)
        if None not in (old, new) and old != new:
            card = next((titles[name] + ": " for name in new_card_names(before) if name in setting.key.split(".")), "")
            lines.append(f"{card}{setting.about}: from {_plain(old, titles)} to {_plain(new, titles)}.")
    return lines


def _renamed(text: str, names: Mapping[str, str]) -> str:
    """A verdict names a variant as it was typed, at the start of a sentence or after certain words."""
    typed = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return re.sub(
        rf"(?:^|(?<=, )|(?<=[Ii]n )|(?<=for )|(?<=and )|(?<=like )|(?<= of )|(?<=side ))({typed})(?=[ ,.:]|$)",
        lambda found: names[found[1]],
        text,
    )


def _worth(results: Sequence[Result], variant: Arm, card: str) -> Dots | None:
    """From `value` if it studied these rules, so that the page gives each card one number."""
    for result in sorted(results, key=lambda each: each._origin.plan.study == Compare.name):
        plan, tables = result._origin.plan, {table.name: table for table in result._findings.tables}
        is_its_own = (
            plan.arms[0].rules == variant.rules
            and plan.arms[0].players == variant.players
            and not plan.spec.get("instead_of")
        )
        rows = [
            row
            for row in (tables["cards"].rows if "cards" in tables else ())
            if row["card"] == card and not row.get("unlearnt") and row.get("worth") is not None
            if (row["variant"] == variant.facets["variant"] if "variant" in row else is_its_own)
        ]
        if rows:
            series = {
                PLAYERS.get(row.get("level", ""), variant.lineup[0].label): [
                    Estimate(row["worth"], row["worth_low"], row["worth_high"])
                ]
                for row in rows
            }
            plain = plan.game.card_titles(variant.rules).get(hands.plain_card(plan.game, variant.rules))
            title = (
                "A mark is what being dealt the card adds to the chance to win, "
                f"in points, beside {f'a {plain}' if plain else 'an average card'}."
            )
            return Dots(title, "", [card], series)
    return None


def _chapter(result: Result, is_told: bool, shows_dots: bool = True) -> Chapter:
    found, png = result._findings, b""
    if found.chart and shows_dots:
        png = plots.as_png(result.plot())
    elif found.chart and (curves := [panel for panel in found.chart.panels if isinstance(panel, Lines)]):
        png = plots.as_png(plots.draw(Chart("How often the leader goes on to win", curves, len(curves))))
    tables = [table for table in found.tables if shows_dots or table.name not in ("cards", "flags", "levels")]
    return Chapter(replace(found, tables=tables), [] if is_told else found.said(verbose=True), png, result.command)


def _plain_page(results: Sequence[Result], title: str | None) -> Page:
    texts: dict[str, str] = {}
    for plan in (each._origin.plan for each in results):
        for arm in (arm for arm in plan.arms if arm.role == MAIN and len(texts) < MOST_RULE_SETS):
            texts.setdefault(
                rules_as_toml(plan.game, arm.rules),
                arm.name.removeprefix(f"{arm.level}: ") if arm.facets else plan.rules_name,
            )
    plans = [each._origin.plan for each in results]
    terms = dict(TERMS[arm.level] for plan in plans for arm in plan.arms if arm.level in TERMS)
    luck = (
        " It leaves out the luck of a bot's training."
        if any(leaves_out_luck(plan, bool(plan.arms[0].level)) for plan in plans)
        else ""
    )
    terms["A bar or a ±"] = f"is the range that a figure is 95% sure to lie in.{luck}"
    rules = {
        name if list(texts.values()).count(name) == 1 else f"{name} {number}": text
        for number, (text, name) in enumerate(texts.items(), 1)
    }
    return Page(title or plans[0].game.title, [_chapter(each, is_told=False) for each in results], rules, terms)


def _page_on_rules(results: Sequence[Result], comparison: Result, title: str | None) -> Page:
    plan, found = comparison._origin.plan, comparison._findings
    assert found.chart
    base, *others = {arm.facets["variant"]: arm for arm in plan.arms if arm.role == MAIN}.values()
    names = _names([arm.facets["variant"] for arm in (base, *others)], title)
    whose = {arm.name: f"{names[arm.facets['variant']]}: " if len(others) > 1 else "" for arm in others}
    cards = [
        NewCard(
            whose[arm.name] + plan.game.card_titles(arm.rules)[card],
            arm.rules[f"deck.{card}"],
            plan.game.new_cards.describe(arm.rules, card),
            _worth(results, arm, card),
        )
        for arm in others
        for card in new_card_names(arm.rules)
        if plan.game.new_cards and card not in new_card_names(base.rules)
    ]
    cards.sort(key=lambda card: -list(card.worth.series.values())[-1][0].value if card.worth else 0)
    own = listed_briefly([names[arm.facets["variant"]] for arm in others])
    bots = "casual and strong bots" if base.level == LEVELS[-1] else "bots of one kind"
    problems = [_renamed(each, names) for each in found.parts["problems"]] or [f"No problem shows in {own}."]
    caution = (
        ["Some of the bots have not learnt these rules, so their figures give no verdict."]
        if any(arm.unlearnt for arm in plan.arms)
        else []
    )
    meanings = dict(note.partition(": ")[::2] for note in found.notes)
    dots = [panel for panel in found.chart.panels if isinstance(panel, Dots)]
    plain = _plain_page(results, title)
    return replace(
        plain,
        title=title or own,
        chapters=[
            _chapter(each, is_told=bool(cards or each._findings.parts), shows_dots=each is not comparison)
            for each in results
        ],
        subject=(
            f"{plan.game.title} for {base.players} players, beside {names[base.facets['variant']]} rules. "
            f"Each was played {comparison.games_played:,} times by {bots}."
        ),
        verdict=[*caution, *(_renamed(each, names) for each in found.parts["changes"])]
        or ["Its changes are the problems."],
        problems=problems,
        measures=[
            (
                msgspec.structs.replace(panel, labels=[names[each] for each in panel.labels]),
                meanings.get(panel.title, ""),
            )
            for panel in dots
        ],
        changes=[whose[arm.name] + line for arm in others for line in _changes(plan.game, base.rules, arm.rules)],
        cards=cards,
        tips=[line for each in results for line in each._findings.parts.get("tips", ())],
    )


def _studies(game: GameName, options: dict[str, Any]) -> list[Result]:
    """What the rules change from the classic ones, what the cards are worth, how to win, and how strategies rank."""
    folder = options.pop("out", None)

    def kept_in(name: str) -> dict[str, Any]:
        return {"out": Path(folder, name) if folder else None}

    request = TeachingRequest(game, options | kept_in("balance"), AtLevels)
    lineup, players = request.named(), request.table_size(request.strategies())
    options = {name: each for name, each in options.items() if name != "strategy"} | {
        "seed": request.seed,
        "players": players,
    }
    plain = {name: each for name, each in options.items() if name not in ("variant", "rules")}
    named: Any = [*as_list(options.get("variant")), *as_list(options.get("rules"))]
    if (changed := changes(request.game, request.rules)) or len(request.game.variants) > 1:
        results = [
            compare(game, ["classic", named] if changed else None, strategy=lineup, **plain, **kept_in("balance"))
        ]
    else:
        results = [
            sweep(game, f"players={players}", strategy=lineup, **options | {"players": None}, **kept_in("balance"))
        ]
    if any(request.game.dealt_copies(request.rules).values()):
        results.append(value(game, lineup, card="all", **options, **kept_in("cards")))
    if changed:
        table = {name: each for name, each in options.items() if name not in ("levels", "trainings", "precision")}
        results.append(explain(game, **table, **kept_in("tips")))
    if players > 1 and (users := [spec for spec in lineup if spec not in LEVELS]):
        rotating = {name: each for name, each in options.items() if name not in ("fixed_seats", "levels", "trainings")}
        results.append(tournament(game, [*dict.fromkeys(users), *LEVELS], **rotating, **kept_in("strategies")))
    return results


def report(
    sources: "ReportSource | Sequence[ReportSource]",
    *more: ReportSource,
    html: str | os.PathLike[str] = "report.html",
    title: str | None = None,
    **options: Unpack[AtLevels],
) -> Path:
    """Write a self-contained page on results, on their folders, or on a game by its name.

    One on house rules opens with the verdict and the problems, under `title`.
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
            results += _studies(
                source, given | ({"out": Path(str(given["out"]), Path(source).stem)} if "out" in given else {})
            )
        else:
            results.append(source if isinstance(source, Result) else load(source))
    comparison = next((each for each in results if "problems" in each._findings.parts), None)
    write_page(path, as_html(_page_on_rules(results, comparison, title) if comparison else _plain_page(results, title)))
    return path
