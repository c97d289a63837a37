"""Rules for a user's game and its scripts, in which texts are words of that game."""

import ast
from typing import Any

from tacosim.scripting.translation.trees import Rule, expression, statements

MOST_ROUNDS = 20_000  # of a game's loops, in one call of a function


class TextsAsWords(Rule):
    """Messages stay as they are."""

    def visit_Constant(self, node: ast.Constant) -> ast.AST:
        if not isinstance(node.value, str):
            return node
        name = self.fresh()
        self.unit.texts[name] = node.value
        return ast.copy_location(ast.Name(name, ast.Load()), node)

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        is_printed = isinstance(node.value, ast.Call) and self.value_of(node.value.func) is print
        if is_printed:
            self.refuse(node, "`print` is not compiled here. Remove it when you are done")
        return node if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        node.test = self.visit(node.test)
        return node

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        return node

    def visit_JoinedStr(self, node: ast.JoinedStr) -> ast.AST:
        self.refuse(node, "an f-string is not compiled. Make a list or a dict of such texts at the top of the file")

    def visit_Try(self, node: ast.Try) -> ast.AST:
        self.refuse(node, "`try` is not compiled. Test for the case with `if`")


class OptionsAsTuples(Rule):
    """A list that is written out for `ask` needs no memory."""

    def visit_Call(self, node: ast.Call) -> ast.AST:
        options = (
            node.args[1] if getattr(self.value_of(node.func), "__qualname__", "") == "ask" and node.args[1:] else None
        )
        is_ours = getattr(self.value_of(node.func), "__module__", "").startswith("tacosim.")
        if (
            is_ours
            and isinstance(options, ast.List | ast.Tuple)
            and not any(isinstance(each, ast.Starred) for each in options.elts)
        ):
            node.args[1] = expression("own_uniform(OPTIONS)", options, OPTIONS=ast.Tuple(options.elts, ast.Load()))
        return self.generic_visit(node)


class CountedLoops(Rule):
    """Nothing can stop compiled code from outside, so an endless loop must stop itself."""

    def apply(self) -> None:
        loops: list[Any] = [node for node in ast.walk(self.definition) if isinstance(node, ast.While | ast.For)]
        counting = f"own_rounds += 1\nif own_rounds > {MOST_ROUNDS}: raise RuntimeError"
        for loop in loops:
            loop.body[:0] = statements(counting, loop)
        self.definition.body[:0] = statements("own_rounds = 0", self.definition) if loops else []
