"""Rules as text again: as a file, as assignments for --set, and as a name."""

import os
import re
import textwrap
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tacosim.houserules.newcards import NewCards, name_in_key, new_card_names
from tacosim.houserules.resolve import (
    RulesSources,
    as_list,
    default_rules,
)
from tacosim.houserules.rulebook import Rulebook
from tacosim.houserules.rulesfile import flatten
from tacosim.houserules.settings import Rules, as_toml

COMMENT_WIDTH = 100


def changes(game: Rulebook, rules: Rules) -> dict[str, Any]:
    defaults = default_rules(game)
    return {key: value for key, value in rules.items() if value != defaults.get(key)}


def _as_typed(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{','.join(map(_as_typed, value))}]"
    is_bare_word = isinstance(value, str) and re.fullmatch(r"[A-Za-z][\w+-]*( \d)?", value, re.ASCII)
    return value if is_bare_word and value not in ("true", "false", "inf", "nan") else as_toml(value)


def as_assignment(key: str, value: Any) -> str:
    """A setting in the form that --set takes."""
    return f"{key}={_as_typed(value)}"


def _card_as_toml(new_cards: NewCards, rules: Rules, name: str) -> list[str]:
    meaning = textwrap.wrap(new_cards.describe(rules, name), COMMENT_WIDTH, initial_indent="# ", subsequent_indent="# ")
    lines = ["", *meaning, f"[cards.{name if name.isascii() else as_toml(name)}]"]
    for setting in new_cards.settings_under(rules, name):
        trait = next(key for key in (setting.key, *setting.aliases) if key.startswith("cards.")).rpartition(".")[2]
        lines += [f"{trait} = {as_toml(rules[setting.key])}"] if setting.key in rules else []
    return lines


def rules_as_toml(game: Rulebook, rules: Rules) -> str:
    lines = [f"# House rules for {game.title}. Use them with --rules FILE.", f'game = "{game.name}"']
    for setting in game.settings:
        lines += ["", f"# {setting.about}: {setting.kind.wanted}.", f"{setting.key} = {as_toml(rules[setting.key])}"]
    if game.new_cards:
        for name in new_card_names(rules):
            lines += _card_as_toml(game.new_cards, rules, name)
        lines += ["", *(f"# {line}".rstrip() for line in game.new_cards.example.splitlines())]
    return "\n".join(lines) + "\n"


def rules_name(game: Rulebook, sources: RulesSources, with_folders: bool = False) -> str:
    """What the user called these rules: the variants and files named, and any settings given one by one."""
    parts = []
    for source in as_list(sources):
        if isinstance(source, Mapping):
            pairs = list(flatten(dict(source)))
            cards = dict.fromkeys(
                f"cards.{name}" for key, _ in pairs if key.count(".") > 1 and (name := name_in_key(key))
            )
            brief = len(pairs) > 3 and cards
            settings = [as_assignment(key, value) for key, value in pairs if not (brief and name_in_key(key))]
            parts.append(",".join([*settings, *(cards if brief else ())]))
        elif isinstance(source, list | tuple):
            parts.append(rules_name(game, source, with_folders))
        else:
            parts.append(Path(source).name if os.path.isfile(source) and not with_folders else str(source))
    return "+".join(filter(None, parts)) or "classic"
