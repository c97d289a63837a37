"""The first page of a report on house rules, for a reader who knows the game and nothing of tacosim."""

import re
from collections.abc import Mapping
from dataclasses import replace
from pathlib import PurePath
from typing import Any

from tacosim.engine.game import Game
from tacosim.houserules.newcards import new_card_names
from tacosim.houserules.settings import Rules
from tacosim.render import plots
from tacosim.render.findings import Chart, Dots, listed_briefly
from tacosim.render.html import Cover
from tacosim.runs.plans.plan import Arm, Plan
from tacosim.stats.metrics import CARD
from tacosim.studies.common import levels, luck
from tacosim.studies.common.flags import percent
from tacosim.studies.common.scorecard import scorecard
from tacosim.studies.compare.verdict import diagnosis
from tacosim.studies.result import Result
from tacosim.text import listed, shortened

MOST_CHANGES, MOST_SENTENCES, LONGEST_LINE, LONGEST_TITLE, LONGEST_NAME = 6, 4, 320, 100, 40
PLAYERS = {
    "casual": ("Casual players", "bots that play as a newcomer is taught to."),
    "master": ("Strong players", "bots that taught themselves by playing."),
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


def _balance(comparison: Result, arm: Arm, card: str) -> str:
    """What a card is worth and how often it is played, at this arm's level."""
    place = {"variant": arm.facets["variant"], "level": arm.level, "metric": CARD + card, "card": card}
    rows = {
        table.name: row
        for table in comparison._findings.tables
        for row in table.rows
        if table.name in ("balance", "uses") and all(row.get(key, wanted) == wanted for key, wanted in place.items())
    }
    if arm.unlearnt or len(rows) < 2 or None in (rows["balance"]["value"], rows["uses"]["played"]):
        return ""
    worth, played = rows["balance"], percent(rows["uses"]["played"])
    size = f"{100 * worth['value']:+z.1f} ±{50 * (worth['high'] - worth['low']):.1f} points"
    return f"{size}{levels.among(arm.level)} (played {played} of the time)"


def _new_cards(comparison: Result, tables: list[Arm], variant: str) -> list[str]:
    game, arms = comparison._origin.plan.game, [arm for arm in tables if arm.facets["variant"] == variant]
    rules, lines = arms[0].rules, []
    for card in new_card_names(rules):
        if game.new_cards and card not in new_card_names(tables[0].rules):
            copies = "1 copy" if rules[f"deck.{card}"] == 1 else f"{rules[f'deck.{card}']} copies"
            line = f"{game.card_titles(rules)[card]}, {copies}: {game.new_cards.describe(rules, card)}"
            sizes = list(filter(None, (_balance(comparison, arm, card) for arm in arms)))
            lines.append(f"{line} Being dealt it moves the chance to win by {listed(sizes)}." if sizes else line)
    return lines


def _renamed(chart: Chart, names: Mapping[str, str]) -> Chart:
    panels = [
        replace(
            panel,
            labels=[names[label] for label in panel.labels],
            series={levels.PLAYERS.get(level, level): each for level, each in panel.series.items()},
        )
        for panel in chart.panels
        if isinstance(panel, Dots)
    ]
    return replace(chart, panels=panels)


def _terms(plan: Plan, chart: Chart) -> dict[str, str]:
    drawn = {panel.title for panel in chart.panels}
    terms = {each.name: f"{each.meaning}." for each in scorecard(plan.game).values() if each.name in drawn}
    terms |= dict(PLAYERS[arm.level] for arm in plan.arms if arm.level in PLAYERS)
    terms["Points"] = "percentage points of the chance to win, where a card, a seat or skill is measured."
    starts = "trained apart" if plan.has_separate_starts else "all from one start"
    covered = f"It covers several versions of the strong bot, {starts}." if plan.trainings > 1 else ""
    if plan.networks and not covered:
        covered = "It leaves out the luck of the strong bot's training."
    return terms | {"Bars and ±": f"the range that a figure is 95% sure to lie in. {covered}".strip()}


def _at_most(lines: list[str], most: int) -> list[str]:
    if len(lines) > most:
        lines = [*lines[: most - 1], f"And {len(lines) - most + 1} more, which the following pages list."]
    return [shortened(line, LONGEST_LINE) for line in lines]


def cover(comparison: Result, title: str | None) -> Cover:
    plan, findings = comparison._origin.plan, comparison._findings
    assert findings.chart
    tables = [arm for arm in plan.arms if arm.facets.get("part") == "table"]
    (base, before), *others = {arm.facets["variant"]: arm.rules for arm in tables}.items()
    names = _names([base, *(variant for variant, _ in others)], title)
    whose = {variant: f"{names[variant]}: " if len(others) > 1 else "" for variant, _ in others}
    changes = [whose[variant] + line for variant, rules in others for line in _changes(plan.game, before, rules)]
    cards = [whose[variant] + line for variant, _ in others for line in _new_cards(comparison, tables, variant)]
    own = listed_briefly([names[variant] for variant, _ in others])
    bots = "casual and by strong bots" if tables[0].level else "bots of one kind, whose habits may not be people's"
    subject = f"{plan.game.title} for {tables[0].players} players, beside {names[base]} rules. "
    subject += f"Each was played {comparison.games_played:,} times by {bots}."
    (new_problems, said, old_problems), caution = diagnosis(plan, findings, names), luck.caution(plan, names)
    if not new_problems and (examined := [arm for arm in tables if arm.rules != before and not arm.unlearnt]):
        whom = levels.among(examined[0].level) if caution else ""
        new_problems = [f"No new problem shows in {own}{whom}."]
    chart = _renamed(findings.chart, names)
    return Cover(
        shortened(title or (_for_people(others[0][0]) if len(others) == 1 else own), LONGEST_TITLE),
        subject,
        _at_most(changes, MOST_CHANGES),
        _at_most(cards, 2 * MOST_CHANGES),
        _at_most(new_problems + old_problems, MOST_SENTENCES + 1),
        _at_most(said[:MOST_SENTENCES], MOST_SENTENCES) + ([caution] if caution else []),
        plots.as_png(plots.draw(chart, caution=caution)),
        _terms(plan, chart),
    )
