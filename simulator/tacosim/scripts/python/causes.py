"""Why code is not compiled, in plain words: each line, its construct, and what to write instead."""

import ast
import os
import re
import traceback
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from numba.core.ir import Loc

from tacosim.errors import Unfaithful
from tacosim.jit.faithful import METHODS
from tacosim.scripts.identity import Reach


class Cause(NamedTuple):
    file: str
    line: int
    reason: str


CONSTRUCTS: dict[type, str] = {
    ast.Try: "`try` is not compiled. Test for the case with `if`",
    ast.ExceptHandler: "`except` is not compiled. Test for the case with `if`",
    ast.With: "`with` is not compiled. Read files at the top of the script",
    ast.Import: "`import` inside a function is not compiled. Move it to the top of the script",
    ast.ImportFrom: "`import` inside a function is not compiled. Move it to the top of the script",
    ast.ClassDef: "a class inside a function is not compiled. Move it to the top of the script",
    ast.YieldFrom: "`yield from` is not compiled. Write a loop that yields",
    ast.JoinedStr: "an f-string is compiled only as a question. Look the text up in a global list or dict",
    ast.Starred: "unpacking with `*` is not compiled. Write out the items",
    ast.Lambda: "a lambda is compiled only as a `key`, or with a name of its own. Write a `def`",
    ast.Delete: "`del` is not compiled. Leave the variable as it is",
}
USUAL_CURE = "Use numbers, tuples, lists, small dicts and plain functions"
# What numba says, and what that means.
COMPLAINTS = {
    r"Unknown attribute '(\w+)' of type (?:Table|Seat|Rules) ": "there is no field `{}`. Check its spelling",
    r"Unknown attribute '(\w+)' of type word": "`.{}` of a text is not compiled. Look the text up in a global dict",
    r"function (?:add|mod|lt|le|gt|ge|len|getitem|contains)>\) found for signature:\s+>>> \w+\(word": (
        "a text is not joined, measured or put in order here. Look it up in a global dict"
    ),
    r"Untyped global name '(\w+)'": f"`{{}}` is not compiled. {USUAL_CURE}",
    r"NameError: name '(\w+)'": "`{}` is not defined",
    r"Unknown attribute '(\w+)' of type (?:reference to )?Record": "there is no field `{}`. Check its spelling",
    r"Unknown attribute '(\w+)'": f"`.{{}}` is not compiled for this kind of value. {USUAL_CURE}",
    r"Cannot unify .* for '([A-Za-z]\w*?)(?:__\d+)?[.']": "`{}` holds two kinds of value. Use a variable for each",
    r"unify return type": "the function returns different kinds of value. Return one kind on every path",
    r"Cannot infer the type of variable '([A-Za-z]\w*)": "nothing shows what `{}` will hold. Start it with an item",
    r"Function\(<function same ": "`is` compares objects, not their values. Write ==",
    r"Function\(<built-in function (?:setitem|setattr)|Cannot resolve setattr": (
        "it changes a value that is fixed in compiled code, or stores another kind of value in it. Make a new one"
    ),
}


def _place(reached: Reach, function: Any, refusal: Exception, text: str) -> tuple[str, int] | None:
    """The innermost line of the script's that numba had reached, or None if it only disliked what is returned."""
    names = {os.path.basename(file): file for file in reached.texts}
    mentions = re.findall(r'File "([^"\n]+)", line (\d+)|([^\s/]+) \((\d+)\)', text)
    places = [(os.path.basename(a or c), int(b or d)) for a, b, c, d in mentions]
    # Some refusals name no line, but numba's own frames know which one it had reached.
    spots = [getattr(frame.f_locals.get("self"), "loc", None) for frame, _ in traceback.walk_tb(refusal.__traceback__)]
    places = places or [(os.path.basename(at.filename), at.line) for at in reversed(spots) if isinstance(at, Loc)]
    if places and all(name in ("player.py", "records.py", "objects.py") for name, _ in places):
        return None
    own = [(names[name], line) for name, line in places if name in names]
    return own[0] if own else (function.__code__.co_filename, function.__code__.co_firstlineno)


def _construct(text: str, line: int) -> str | None:
    try:
        nodes = [node for node in ast.walk(ast.parse(text)) if getattr(node, "lineno", 0) == line]
    except SyntaxError:
        return None
    keys = [node.value for node in nodes if isinstance(node, ast.keyword)]
    keys += [each for node in nodes if isinstance(node, ast.List) for each in node.elts]  # where `*` is compiled
    return next((CONSTRUCTS[type(node)] for node in nodes if type(node) in CONSTRUCTS and node not in keys), None)


def doubts(file: str, definition: ast.AST, unknown: Collection[str], scope: Mapping[str, Any]) -> Iterator[Cause]:
    """What numba would go on to refuse in a rewritten function. It stops at the first, where we name them all."""
    for node in ast.walk(definition):
        method = node.func if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) else None
        if isinstance(node, ast.Try | ast.With | ast.Import | ast.ImportFrom | ast.Delete | ast.YieldFrom):
            yield Cause(file, node.lineno, CONSTRUCTS[type(node)])
        elif isinstance(node, ast.Name) and node.id in unknown:
            yield Cause(file, node.lineno, f"`{node.id}` is not compiled. {USUAL_CURE}")
        elif method and method.attr not in METHODS:
            owner = scope.get(ast.unparse(method.value).partition(".")[0])
            is_member = isinstance(method.value, ast.Name) and type(getattr(owner, method.attr, None)) is object
            if owner is None or is_member:
                yield Cause(file, method.lineno, f"`.{method.attr}` is not compiled. {USUAL_CURE}")


def _numbas_cause(reached: Reach, function: Any, refusal: Exception) -> Cause | None:
    said = re.sub(r"\x1b\[[0-9;]*m", "", str(refusal))
    place = _place(reached, function, refusal, said)
    if place is None:
        return None
    file, line = place
    text = reached.texts[file]
    meanings = (
        words.format(*found.groups()) for pattern, words in COMPLAINTS.items() if (found := re.search(pattern, said))
    )
    quoted = "".join(text.splitlines()[line - 1 : line]).strip()[:60]
    vague = f"{f'`{quoted}`' if quoted else 'this line'} is not compiled. {USUAL_CURE}, each holding one kind of value"
    return Cause(file, line, _construct(text, line) or next(meanings, vague))


def explain(reached: Reach, function: Any, refusal: Exception, others: Sequence[Cause]) -> str:
    """A line for each cause. If the code only returns the wrong thing, the interpreter says so instead."""
    first = Cause(*refusal.args) if isinstance(refusal, Unfaithful) else _numbas_cause(reached, function, refusal)
    by_line = {cause[:2]: cause for cause in (*reversed(others), first) if cause} if first else {}
    return ".\n".join(f"{file}, line {line}: {reason}" for file, line, reason in sorted(by_line.values()))
