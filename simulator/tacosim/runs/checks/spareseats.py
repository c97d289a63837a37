"""A view has room for eight seats at any table, and a loop over them all is seldom meant."""

import ast
import contextlib
from collections.abc import Iterable, Iterator

from tacosim import limits
from tacosim.errors import warn
from tacosim.scripting.reach import code_objects
from tacosim.scripting.script import Script


def _is_unbounded(node: ast.AST) -> bool:
    if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Slice) and node.slice.upper is None:
        node = node.value
    return isinstance(node, ast.Attribute) and node.attr == "seats"


def _lines_with_loops(text: str) -> Iterator[int]:
    with contextlib.suppress(SyntaxError):
        for node in ast.walk(ast.parse(text)):
            is_call = isinstance(node, ast.Call) and getattr(node.func, "id", "zip") != "zip"
            passed_over = [node.iter] if isinstance(node, ast.For | ast.comprehension) else node.args if is_call else []  # type: ignore[attr-defined]
            yield from (each.lineno for each in passed_over if _is_unbounded(each))


def warn_of_spare_seats(scripts: Iterable[Script], players: int) -> None:
    for script in scripts:
        if script.source.built_in or "seats" not in script.reached.names or players == limits.SEATS:
            continue
        codes = [code for function in script.reached.functions for code in code_objects(function.__code__)]
        reached = {(code.co_filename, line) for code in codes for *_, line in code.co_lines()}
        found = [(file, line) for file, text in script.reached.texts.items() for line in _lines_with_loops(text)]
        for file, line in sorted(reached.intersection(found))[:1]:
            warn(
                f"{file}, line {line}: view.seats has {limits.SEATS} seats at any table, and this counts the spare "
                "ones too. Write opponents(view), or view.seats[: view.players]."
            )
