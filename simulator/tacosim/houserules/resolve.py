"""From variants, rules files and single settings to the full rules of a game, and back."""

import contextlib
import copy
import os
import re
import textwrap
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tacosim import limits
from tacosim.errors import InputError, unknown, warn
from tacosim.files import read_text
from tacosim.houserules.file import flatten, key_places, parse_file, parse_value
from tacosim.houserules.settings import (
    Kind,
    ListOf,
    NewCards,
    Rulebook,
    Rules,
    Setting,
    add_card,
    add_number,
    as_toml,
    check_teams,
    fold,
    name_in_key,
    new_card_names,
    plain_text,
    sort_cards,
)
from tacosim.options import RulesSource, RulesSources

# From variants, rules files and single settings to the full rules of a game.


class FileSettings(dict[str, Any]):
    """Settings from a file that also holds other things. Messages say `where` they are."""

    def __init__(self, settings: Mapping[str, Any], where: str) -> None:
        super().__init__(settings)
        self.where = where


class StoredSettings(dict[str, Any]):
    """Settings whose new cards keep their order. Those of any other source are put in the order of their keys."""


def default_rules(game: Rulebook) -> dict[str, Any]:
    return {setting.key: copy.copy(setting.default) for setting in game.settings}


def find_setting(
    game: Rulebook, settings: Sequence[Setting], key: str, where: str = ""
) -> tuple[str, Setting, int | None]:
    """A typed key's own spelling, its setting, and which entry of a list it names, if one."""
    for setting in settings:
        if fold(key) in map(fold, (setting.key, *setting.aliases)):
            return setting.key, setting, None
        for entry, names in enumerate(setting.entries):
            if fold(key) in map(fold, names):
                return names[0], setting, entry
    for setting in game.settings:
        if "." in setting.key and fold(key.split(".")[-1]) == fold(setting.key.split(".")[-1]):
            raise InputError(f"Unknown setting '{key}'{where}. Did you mean '{setting.key}'?")
        if "." in key and fold(key.split(".")[-1]) == fold(setting.key):
            raise InputError(f"Unknown setting '{key}'{where}. Move {setting.key} above the first [table].")
    if game.new_cards and (card := name_in_key(key)):
        traits = (name for each in game.new_cards.settings(card) for name in (each.key, *each.aliases))
        raise unknown("setting", key, [name for name in traits if name.startswith("cards.")], where)
    raise unknown("setting", key, [setting.key for setting in settings], where)


def _clean(kind: Kind, key: str, value: Any, where: str) -> Any:
    try:
        return kind.clean(value)
    except (ValueError, OverflowError):
        raise InputError(f"{key} cannot be {as_toml(value)[:60]}{where}. Write {kind.wanted}.") from None


class _Draft(dict[str, Any]):
    """Rules on their way to being whole."""

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.origins: dict[str, str] = {}  # where each key was last set, for messages


def _add_card(game: Rulebook, rules: _Draft, key: str, value: Any, where: str) -> None:
    if typed := name_in_key(key):
        if game.new_cards is None:
            raise InputError(f"{game.title} takes no new cards. Remove cards.{typed}{where}.")
        known = set(rules)
        add_card(game.new_cards, rules, typed, where)
        if fold(key.rpartition(".")[2]) not in (fold(setting.key) for setting in game.settings):
            add_number(game.new_cards, rules, key, value)
        rules.origins |= dict.fromkeys(rules.keys() - known, where)


def _apply_settings(
    game: Rulebook, rules: _Draft, settings: Mapping[str, Any], source: str, places: Mapping[str, str] | None = None
) -> None:
    """Messages name the `source`, or a key's own place in it."""
    pairs = list(flatten(dict(settings)))
    if len(pairs) > limits.SETTINGS:
        raise InputError(
            f"The rules{source} have {len(pairs):,} settings, and the limit is {limits.SETTINGS:,}. Remove some."
        )
    wheres = {key: (places or {}).get(fold(key), source) for key, _ in pairs}
    for key, value in pairs:
        _add_card(game, rules, key, value, wheres[key])
    pairs = [(key, value) for key, value in pairs if not isinstance(value, Mapping)]
    seen, known = set(), game.settings_under(rules)
    for typed, value in sorted(pairs, key=lambda pair: fold(pair[0]) != "variant"):
        where = wheres[typed]
        is_heading = fold(typed) in ("game", "variant")
        key, setting, entry = (fold(typed), None, None) if is_heading else find_setting(game, known, typed, where)
        if key in seen:
            raise InputError(f"{key} is set twice{where}, the second time as '{typed}'. Keep one.")
        seen.add(key)
        rules.origins[key] = where
        if key == "variant":
            rules.update(variant_settings(game, "+".join(map(str, as_list(value))), where))
        elif setting is None:
            if fold(value) not in (game.name, fold(game.title)):
                raise InputError(f"The rules{where} are for '{value}', not {game.name}. Name that game.")
        elif entry is None:
            rules[key] = _clean(setting.kind, key, value, where)
        else:
            assert isinstance(setting.kind, ListOf)
            rules[setting.key] = list(rules[setting.key])
            rules[setting.key][entry] = _clean(setting.kind.item, key, value, where)


def variant_settings(game: Rulebook, names: str, where: str = "") -> dict[str, Any]:
    """The settings of variants joined by +."""
    combined: dict[str, Any] = {}
    set_by: dict[str, str] = {}
    for typed in names.split("+"):
        name = next((name for name in game.variants if fold(name) == fold(typed)), None)
        if name is None:
            raise unknown(f"{game.name} variant", typed, game.variants, where)
        for key, value in game.variants[name].items():
            if combined.setdefault(key, copy.copy(value)) != value:
                raise InputError(f"{set_by[key]} and {name} set {key} differently{where}. Choose one of them.")
            set_by[key] = name
    return combined


def split_outside_brackets(text: str) -> list[str]:
    """Split at the commas that are not inside a list or quotes."""
    parts, depth = [""], 0
    for letter in re.findall(r'"(?:[^"\\]|\\.)*"|.', text, re.DOTALL):  # a quoted text counts as one
        depth += (letter == "[") - (letter == "]")
        if letter == "," and depth == 0:
            parts.append("")
        else:
            parts[-1] += letter
    return parts


def parse_assignments(texts: Sequence[str]) -> dict[str, Any]:
    settings = {}
    for text in texts:
        key, equals, value = (part.strip() for part in text.partition("="))
        if not (key and equals):
            raise InputError(f"'{text}' is not a setting. Write key=value, with a list in [ ].")
        if key in settings:
            raise InputError(f"{key} is set twice. Keep one.")
        settings[key] = parse_value(value)
    return settings


def _is_file_name(game: Rulebook, text: str) -> bool:
    if all(fold(part) in map(fold, game.variants) for part in text.split("+")):
        return False
    return text.lower().endswith(".toml") or os.path.isfile(text) or ("/" in text and "=" not in text)


def _apply(game: Rulebook, rules: _Draft, source: RulesSource) -> None:
    if isinstance(source, Mapping):
        _apply_settings(game, rules, source, getattr(source, "where", ""))
    elif isinstance(source, os.PathLike) or (isinstance(source, str) and _is_file_name(game, source)):
        path = Path(source).expanduser()
        text = read_text(path)
        settings = parse_file(text, str(path))
        if not settings:
            warn(f"{path} holds no settings, so it changes no rule.")
        _apply_settings(game, rules, settings, f" in {path}", key_places(text, str(path)))
    elif isinstance(source, str):
        base, _, inline = (
            source.partition(":") if ":" in source.partition("=")[0] or "=" not in source else ("classic", "", source)
        )
        if base != source and _is_file_name(game, base):
            _apply(game, rules, base)
        else:
            rules.update(variant_settings(game, plain_text(base)))
        if inline:
            _apply_settings(game, rules, parse_assignments(split_outside_brackets(inline)), "")
    else:
        raise InputError(f"{source!r} cannot be rules. Give a variant's name, a path, a dict or a list of them.")


def as_list(given: Any) -> list[Any]:
    return [] if given is None else list(given) if isinstance(given, list | tuple | range) else [given]


def resolve_rules(game: Rulebook, sources: RulesSources, base: Rules | None = None) -> dict[str, Any]:
    """The full rules, with each source applied on top of those before it."""
    rules = _Draft(default_rules(game) if base is None else base)
    for source in as_list(sources):
        known = new_card_names(rules)
        _apply(game, rules, source)
        if not isinstance(source, StoredSettings) and new_card_names(rules) != known:
            sort_cards(rules)
    game.finish_rules(rules, rules.origins)
    return {setting.key: rules[setting.key] for setting in game.settings_under(rules) if setting.key in rules}


def check_table(game: Rulebook, rules: Rules, players: int) -> None:
    if players not in game.seats:
        seats = f"{game.seats[0]} to {game.seats[-1]}" if len(game.seats) > 1 else str(game.seats[0])
        raise InputError(f"{game.title} takes {seats} players, not {players}. Change the line-up or --players.")
    check_teams(rules, players)
    game.check_rules(rules, players)


# Rules as text again: as a file, as assignments for --set, and as a name.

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


def is_playable(game: Rulebook, rules: Rules, players: int) -> bool:
    with contextlib.suppress(InputError):
        check_table(game, rules, players)
        return True
    return False
