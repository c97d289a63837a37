"""Turning TOML text, as people really type it, into keys and values."""

import re
import tomllib
from collections.abc import Iterator
from typing import Any

from tacosim import limits
from tacosim.errors import InputError
from tacosim.houserules.settings import fold, plain_text

LONG_STRING = r'"{3}(?:[^\\]|\\[\s\S])*?"{3,5}' + r"|'{3}[\s\S]*?'{3,5}"
STRING_OR_COMMENT = re.compile(LONG_STRING + r"""|"(?:[^"\\\n]|\\.)*"|'[^'\n]*'|#.*""")
LINE = re.compile(rf"^(?:{STRING_OR_COMMENT.pattern}|.)*", re.MULTILINE)  # which a string can make longer
ASSIGNMENT = re.compile(r"""^((?:"[^"=]*"|'[^'=]*'|[^=#\[\]\n"'])+?)\s*=([\s\S]*)$""")
TABLE_HEADER = re.compile(r"^\[([^\[\]=,#]+)\]\s*(#.*)?$")
BARE_WORD = re.compile(r"""(?<![\w"'.+-])[A-Za-z][\w+ -]*(?<! )(?![\w"'+-])""")
BARE_POINT = re.compile(r"(?<![\w.])\.(?=\d)")
DOTTED_THOUSANDS = re.compile(r"\d\.\d{3}(?!\d)")
SWITCH_OR_PADDED_NUMBER = re.compile(r"^\s*(yes|no|on|off|true|false|[+-]?0\d+)\s*(#.*)?$", re.IGNORECASE)


def check_nesting(text: str, where: str) -> None:
    depth = 0
    for mark in re.findall(r"[\[\]{}]", STRING_OR_COMMENT.sub("", text)):
        depth = max(0, depth + (1 if mark in "[{" else -1))
        if depth > limits.NESTING:
            raise InputError(f"{where} nests deeper than the limit of {limits.NESTING}. No setting needs that.")


def _plain_code(text: str) -> str:
    """The text made plain, apart from what stands in quotes: a title is kept as it was typed."""
    parts = re.split(f"({STRING_OR_COMMENT.pattern})", text)
    return "".join(part if part[:1] in ('"', "'") else plain_text(part) for part in parts)


def parse_value(text: str) -> Any:
    """A value from the command line: TOML, where words need no quotes and .5 needs no zero."""
    text = _plain_code(text)
    check_nesting(text, "A value")
    for attempt in (text, BARE_POINT.sub("0.", text), BARE_WORD.sub(lambda word: f'"{word[0]}"', text)):
        try:
            return tomllib.loads(f"value = {attempt}")["value"]
        except ValueError:
            continue
    return text


def _quote_key(key: str, where: str) -> str:
    if key.count(".") > limits.NESTING:
        raise InputError(f"{where} nests deeper than the limit of {limits.NESTING}. No setting needs that.")
    return ".".join('"' + part.strip().strip("\"'") + '"' for part in key.split("."))


def _mend(line: str, where: str) -> str:
    """Quote what people leave bare, where it can mean only one thing."""
    line = _plain_code(line)
    if line.startswith("```"):  # pasted from a page or a chat
        return ""
    if header := TABLE_HEADER.match(line):
        return f"[{_quote_key(header[1], where)}]"
    if assignment := ASSIGNMENT.match(line):
        if DOTTED_THOUSANDS.search(STRING_OR_COMMENT.sub("", assignment[2])):
            return "?"  # valid TOML, but refused with advice
        bare = SWITCH_OR_PADDED_NUMBER.match(assignment[2])
        value = f'"{bare[1]}"' if bare and bare[1] not in ("true", "false") else assignment[2]
        return f"{_quote_key(assignment[1], where)} = {value}"
    return line


def _advice(line: str, error: ValueError) -> str:
    code = STRING_OR_COMMENT.sub(lambda part: "" if part[0][0] == "#" else part[0], line).strip()
    key, equals, value = (part.strip() for part in code.partition("="))
    if "overwrite" in str(error) or "twice" in str(error) or "Duplicate" in str(error):
        return f"{key} is set twice. Keep one."
    if re.search("[\u2018\u2019\u201c\u201d\u201e]", code):
        straight = re.sub("[\u2018\u2019\u201c\u201d\u201e]", '"', code)
        return f"curly quotes are not TOML. Write: {straight}"
    if not equals and ":" in code:
        return f"TOML has = where this has a colon. Write: {re.sub(' *: *', ' = ', code, count=1)}"
    if equals and re.fullmatch(r"[\d\s+-]+(,[\d\s+-]+)+", value):
        return f"'{value}' is ambiguous. Write a number without a comma, or a list: {key} = [{value}]"
    if equals and DOTTED_THOUSANDS.search(value):
        return f"'{value}' is ambiguous. Write whole numbers without a point."
    if equals and BARE_WORD.search(value) and not re.search("[\"']", value):
        quoted = BARE_WORD.sub(lambda word: f'"{word[0]}"', value)
        return f"a word needs quotes. Write: {key} = {quoted}"
    return f"'{code[:60]}' is not TOML. Write key = value, as `tacosim rules GAME` does; a comment starts with #."


def flatten(table: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    if prefix.count(".") > limits.NESTING:
        raise InputError(f"The rules nest deeper than the limit of {limits.NESTING}. No setting needs that.")
    for key, value in table.items():
        if isinstance(value, dict) and value:
            yield from flatten(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}", value


def parse_file(text: str, name: str) -> dict[str, Any]:
    check_nesting(text, name)
    lines = text.split("\n")
    try:
        return tomllib.loads(LINE.sub(lambda line: _mend(line[0], name), text))
    except ValueError as error:
        place = re.search(r"at line (\d+)", str(error))
        number = int(place[1]) if place else len(text.rstrip().split("\n"))
        raise InputError(f"{name}, line {number}: {_advice(plain_text(lines[number - 1]), error)}") from None


class KeyPlace(str):
    """Words for a message, such as " in ours.toml, line 3". A list's entries may be on lines of their own."""

    entries: list[str]


def line_of(where: str, entry: int) -> str:
    return where.entries[entry] if isinstance(where, KeyPlace) and entry < len(where.entries) else where


def key_places(text: str, name: str) -> dict[str, KeyPlace]:
    """Where each key of a valid file stands, by its folded spelling."""
    places, table, entries = {}, "", list[str]()
    number = 1
    for line in map(_plain_code, LINE.findall(text)):
        where = KeyPlace(f" in {name}, line {number}")
        number += 1 + line.count("\n")
        header, assignment = TABLE_HEADER.match(line), ASSIGNMENT.match(line)
        if found := header or assignment:
            key = re.sub("[\"']", "", found[1] if header else table + found[1])
            table = f"{key}." if header else table
            places[fold(key)] = where
            entries = where.entries = []
        quoted = STRING_OR_COMMENT.findall(assignment[2] if assignment else line)
        entries += [where for each in quoted if not each.startswith("#")]
    return places
