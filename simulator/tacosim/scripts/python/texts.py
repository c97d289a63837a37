"""The rules for a user's game and its scripts. Each text is a word's number there, and each function of one a table."""

import ast
import contextlib
import copy
from collections.abc import Iterator
from typing import Any

from tacosim.scripts.python.causes import CONSTRUCTS
from tacosim.scripts.python.rewrites import Rule, expression, is_kits
from tacosim.text import BLANK

TEXT_METHODS = """capitalize casefold endswith isalpha isdecimal isdigit islower isnumeric isupper lower lstrip
    partition removeprefix removesuffix replace rpartition rsplit rstrip split startswith strip title upper""".split()


def questions_in(ask: ast.Call) -> Iterator[ast.expr]:
    """The expressions that can be the question of a call of `ask`."""
    waiting = [*ask.args[2:3], *(each.value for each in ask.keywords if each.arg == "question")]
    for node in waiting:
        waiting += [node.body, node.orelse] if isinstance(node, ast.IfExp) else []
        yield node


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def with_blanks(node: ast.expr) -> str:
    """The fixed words of a text that is built, by an f-string or with +. For anything else, nothing."""

    def fixed(part: Any) -> str:
        return part.value if _is_text(part) else with_blanks(part) or BLANK

    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return fixed(node.left) + fixed(node.right)
    return "".join(map(fixed, node.values)) if isinstance(node, ast.JoinedStr) else ""


def _is_literal(node: ast.AST) -> bool:
    return not any(isinstance(each, ast.Name) for each in ast.walk(node))


class TextFunctions(Rule):
    """`card.split()[1]` becomes a look-up in a table of its value for every word."""

    def subject(self, node: Any, is_text: bool = False) -> ast.expr | None:
        """The text that an expression is a fixed function of, if any. `is_text` says that the expression is one."""
        method = getattr(getattr(node, "func", None), "attr", "")
        if method in TEXT_METHODS and all(map(_is_literal, [*node.args, *node.keywords])):
            return self.subject(node.func.value, True) or node.func.value
        if isinstance(node, ast.Call) and self.value_of(node.func) in (int, len) and len(node.args) == 1:
            return self.subject(node.args[0], self.value_of(node.func) is int)
        if isinstance(node, ast.Subscript) and _is_literal(node.slice):
            return self.subject(node.value) or (node.value if is_text and isinstance(node.slice, ast.Slice) else None)
        return None

    def table(self, node: ast.expr, subject: ast.expr) -> ast.expr:
        function = copy.deepcopy(node, {id(subject): ast.Name("word", ast.Load())})
        code, values = compile(ast.unparse(function), self.unit.file, "eval"), {}
        for word in self.unit.words:
            with contextlib.suppress(ValueError, LookupError, TypeError):
                values[word] = eval(code, {"word": word})
        self.unit.words += [each for each in values.values() if isinstance(each, str) and each not in self.unit.words]
        return self.constant(values, node)

    def looked_up(self, node: ast.expr, is_text: bool = False) -> ast.AST:
        if subject := self.subject(node, is_text):
            return expression("TABLE[WORD]", node, TABLE=self.table(node, subject), WORD=self.visit(subject))
        return self.generic_visit(node)

    visit_Call = looked_up

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        """Only its type tells whether `card[0]` is a letter."""
        node.slice = self.looked_up(node.slice, True) if self.subject(node.slice, True) else node.slice  # type: ignore[assignment]
        is_index = _is_literal(node.slice) and ast.unparse(node.slice).lstrip("-").isdecimal()
        if not (is_index and isinstance(node.ctx, ast.Load) and getattr(node.value, "id", "") in self.locals):
            return self.looked_up(node)
        parts = {"ITEMS": node.value, "INDEX": node.slice, "TABLE": self.table(node, node.value)}
        return expression("own_item_or_letter(ITEMS, INDEX, TABLE)", node, **parts)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if _is_text(node.comparators[0]) and self.subject(node.left, True):
            node.left = self.looked_up(node.left, True)  # type: ignore[assignment]
        return self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        targets = getattr(node.targets[0], "elts", ())
        if targets and isinstance(self.subject(node.value), ast.Name):
            parts = [expression(f"PARTS[{place}]", node, PARTS=node.value) for place in range(len(targets))]
            node.value = ast.copy_location(ast.Tuple(parts, ast.Load()), node)
        return self.generic_visit(node)


class TextsAsWords(Rule):
    """Messages stay as they are, and a question that is built becomes its fixed words."""

    def apply(self) -> None:
        self.questions: dict[int, str] = {}
        super().apply()

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        return self.constant(node.value, node) if _is_text(node) else node

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.Call) and is_kits(self.value_of(node.func), "ask"):
            self.questions |= {id(each): text for each in questions_in(node) if (text := with_blanks(each))}
        return self.constant(self.questions.pop(id(node)), node) if id(node) in self.questions else super().visit(node)

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        is_printed = isinstance(node.value, ast.Call) and self.value_of(node.value.func) is print
        if is_printed:
            return self.refuse(node, "`print` is not compiled here. Remove it when you are done")
        return node if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        """numba takes it that nothing but None equals None, and a move can."""
        self.generic_visit(node)
        if self.value_of(node.comparators[0]) is not None or not isinstance(node.ops[-1], ast.Eq | ast.NotEq):
            return node
        return expression(
            "not " * isinstance(node.ops[-1], ast.NotEq) + "own_equals_none(VALUE)", node, VALUE=node.left
        )

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        node.test = self.visit(node.test)
        return node

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        return node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        return self.refuse(node, CONSTRUCTS[ast.JoinedStr])

    def visit_Try(self, node: ast.Try) -> ast.AST:
        self.refuse(node, CONSTRUCTS[ast.Try])
        return self.generic_visit(node)


class OptionsAsTuples(Rule):
    """A list that is written out for `ask` needs no memory."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        options = node.args[1] if is_kits(self.value_of(node.func), "ask") and node.args[1:] else None
        if isinstance(options, ast.List | ast.Tuple) and not any(
            isinstance(each, ast.Starred) for each in options.elts
        ):
            node.args[1] = expression("own_uniform(OPTIONS)", options, OPTIONS=ast.Tuple(options.elts, ast.Load()))
        return self.generic_visit(node)
