"""The first page of a report on house rules."""

from tacosim.engine.game import Game
from tacosim.houserules.newcards import new_card_names
from tacosim.houserules.settings import Rules, as_toml
from tacosim.render import plots
from tacosim.render.findings import listed, listed_briefly
from tacosim.render.html import Cover
from tacosim.studies.catalogue import ONE_BOT, learning_notes
from tacosim.studies.compare.verdict import DIRECTIONS, SCORECARD
from tacosim.studies.result import Result
from tacosim.text import shortened

MOST_CHANGES, MOST_GROUNDS, LONGEST_LINE, LONGEST_TITLE = 7, 3, 240, 100
PLAYERS = {
    "casual": "a bot that plays as a newcomer is taught to.",
    "master": "a strong bot that taught itself.",
    "expert": "a strong bot with fixed habits.",
}
INTERVALS = "the range that the figure is 95% sure to lie in. pp is percentage points."


def _plain(value: object) -> str:
    return {"true": "yes", "false": "no", "[]": "none"}.get(as_toml(value), as_toml(value).replace('"', "").strip("[]"))


def _changes(game: Game, before: Rules, after: Rules) -> list[str]:
    added = [name for name in new_card_names(after) if name not in new_card_names(before)]
    lines = []
    for name in added:
        traits = [
            f"{key.rpartition('.')[2]}: {_plain(value)}"
            for key, value in after.items()
            if key.startswith(f"cards.{name}.") and value and not key.endswith(".title")
        ]
        lines.append(
            f"A new card, {game.card_titles(after)[name]}: {after[f'deck.{name}']} copies; {'; '.join(traits)}."
        )
    for setting in game.settings_under(before):
        old, new = before.get(setting.key), after.get(setting.key, 0)
        if old is not None and old != new:
            lines.append(f"{setting.about} ({setting.key}): from {_plain(old)} to {_plain(new)}.")
    return lines


def cover(comparison: Result, title: str | None) -> Cover:
    plan, findings = comparison._origin.plan, comparison._findings
    tables = [arm for arm in plan.arms if arm.facets.get("part") == "table"]
    (base, before), *others = {arm.facets["variant"]: arm.rules for arm in tables}.items()
    changes = [
        f"{name}: " * (len(others) > 1) + line for name, rules in others for line in _changes(plan.game, before, rules)
    ]
    if len(changes) > MOST_CHANGES:
        changes[MOST_CHANGES - 1 :] = [f"And {len(changes) - MOST_CHANGES + 1} more, which the rules below list."]
    names = listed_briefly([name for name, _ in others])
    labels = list(dict.fromkeys(entrant.label for arm in tables for entrant in arm.lineup))
    subject = f"{plan.game.title} for {tables[0].players} players: {names} beside {base}, over "
    subject += f"{comparison.games_played:,} simulated games each, played by {listed(labels)}."
    grounds = [each for each in findings.sentences if each != ONE_BOT and not each.startswith("Findings at")][
        : 1 + MOST_GROUNDS
    ]
    drawn = {panel.title for panel in findings.chart.panels} if findings.chart else set()
    terms = {
        each.name: f"{each.meaning[:-1]}; {DIRECTIONS[each.direction]}."
        for each in SCORECARD.values()
        if each.name in drawn
    }
    return Cover(
        shortened(title or names, LONGEST_TITLE),
        shortened(subject, LONGEST_LINE),
        [shortened(line, LONGEST_LINE) for line in changes or ["No rule."]],
        [shortened(line, 2 * LONGEST_LINE) for line in grounds]
        + [ONE_BOT] * plan.default_lineup
        + [shortened(note, LONGEST_LINE) for note in learning_notes(plan)],
        plots.as_png(plots.draw(findings.chart)) if findings.chart else b"",
        terms | {label: PLAYERS[label] for label in labels if label in PLAYERS} | {"Bars and ranges": INTERVALS},
    )
