"""Rules that keep numbers and containers to Python's meaning."""

import ast
import random
from typing import Any

from tacosim.scripting.translation.trees import NOT_CONSTANT, VERBATIM, Rule, expression, statements

CHANGING_METHODS = {"append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse"}
CHANGING_METHODS |= {"add", "discard", "update", "setdefault", "popitem", "fill"}
BITWISE = (ast.BitAnd, ast.BitOr, ast.BitXor, ast.LShift, ast.RShift)
SMALL_INTEGERS = range(-5, 257)  # CPython keeps one object for each


def changed_by(node: ast.AST) -> ast.expr | None:
    """The container that a node changes, if any."""
    if isinstance(node, ast.Subscript) and not isinstance(node.ctx, ast.Load):
        return node.value
    return node.value if isinstance(node, ast.Attribute) and node.attr in CHANGING_METHODS else None


class FrozenGlobals(Rule):
    def apply(self) -> None:
        for node in ast.walk(self.definition):
            changed = changed_by(node)
            if isinstance(node, ast.Global):
                self.refuse(node, f"it changes the global `{node.names[0]}`. Keep a game's state in view.memory")
            if changed and hasattr(self.value_of(changed), "__len__"):
                self.refuse(node, f"it changes the global `{ast.unparse(changed)}`. Keep a game's state in view.memory")


class MovesAsList(Rule):
    """`moves` is an array in compiled code. A function that needs it to be a list gets a list."""

    def apply(self) -> None:
        name = self.definition.args.args[1].arg
        if any(getattr(self.needs_list(node), "id", None) == name for node in ast.walk(self.definition)):
            renamed = self.definition.args.args[1].arg = self.fresh()
            self.definition.body[:0] = statements(
                f"{VERBATIM}{name} = [own_move for own_move in {renamed}]", self.definition
            )

    def needs_list(self, node: ast.AST) -> Any:
        if isinstance(node, ast.Call) and self.value_of(node.func) is not NOT_CONSTANT:
            return node.args[0] if node.args and random.shuffle == self.value_of(node.func) else None
        if isinstance(node, ast.If | ast.IfExp | ast.While):
            return node.test
        if isinstance(node, ast.BoolOp):
            return node.values[-1]
        return node.value if isinstance(node, ast.Attribute) else changed_by(node)


class Numbers(Rule):
    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        if isinstance(node.op, ast.Pow) and isinstance(node.target, ast.Name):
            name = VERBATIM + node.target.id
            return self.generic_visit(statements(f"{name} = {name} ** EXPONENT", node, EXPONENT=node.value)[0])
        self.generic_visit(node)
        node.value = self.operand(node.op, node.value)
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        if isinstance(node.op, BITWISE):
            self.needs_whole(node.left, node.right)
        self.generic_visit(node)
        node.right = self.operand(node.op, node.right)
        if not isinstance(node.op, ast.Pow):
            return node
        exponent = self.value_of(node.right)
        is_whole = getattr(node, "must_be_whole", False) or (type(exponent) is int and exponent >= 0)
        template = "own_power(BASE, EXPONENT, True)" if is_whole else "own_power(BASE, EXPONENT)"
        return expression(template, node, BASE=node.left, EXPONENT=node.right)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.needs_whole(node.slice)
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        function = self.value_of(node.func)
        if function is range:
            self.needs_whole(*node.args)
        self.generic_visit(node)
        if function is int and len(node.args) == 1:
            node.func = expression("own_whole", node)
        return node

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        self.generic_visit(node)
        values = [self.value_of(side) for side in (node.left, *node.comparators)]
        if len(values) > 2 or not isinstance(node.ops[0], ast.Is | ast.IsNot) or any(each is None for each in values):
            return node
        is_small = any(type(each) is int and each in SMALL_INTEGERS for each in values)
        template = "own_same(LEFT, RIGHT, True)" if is_small else "own_same(LEFT, RIGHT)"
        template = f"not {template}" if isinstance(node.ops[0], ast.IsNot) else template
        return expression(template, node, LEFT=node.left, RIGHT=node.comparators[0])

    def needs_whole(self, *nodes: ast.AST) -> None:
        for node in nodes:
            if isinstance(node, ast.BinOp) and not isinstance(node.op, ast.Div):
                node.must_be_whole = True  # type: ignore[attr-defined]
                self.needs_whole(node.left, node.right)

    def operand(self, operator: ast.operator, node: ast.expr) -> ast.expr:
        if isinstance(operator, ast.LShift | ast.RShift):
            return expression("own_shift_count(PLACES)", node, PLACES=node)
        return node


class Containers(Rule):
    def held(self, node: ast.expr) -> ast.expr:
        return node if isinstance(node, ast.Constant | ast.Starred) else expression("own_held(VALUE)", node, VALUE=node)

    def visit_List(self, node: ast.List) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            node.elts = list(map(self.held, node.elts))
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        if getattr(node.func, "attr", "") in ("append", "insert") and self.value_of(node.func) is NOT_CONSTANT:
            node.args = list(map(self.held, node.args))
        return node

    def visit_NamedExpr(self, node: ast.NamedExpr) -> ast.AST:
        """numba loses the value of `:=`, unless it comes out of a branch."""
        self.generic_visit(node)
        node.value = expression("VALUE if own_always else VALUE", node, VALUE=node.value)
        return node

    def visit_Dict(self, node: ast.Dict) -> ast.AST:
        if None in node.keys:
            self.refuse(node, "`**` in a dict is not compiled. Write out its items")
        if not node.keys:
            return expression("own_paired([0][:0], [0][:0])", node)
        keys, values = (self.visit(ast.List(list(each), ast.Load())) for each in (node.keys, node.values))  # type: ignore[arg-type]
        return expression("own_paired(KEYS, VALUES)", node, KEYS=keys, VALUES=values)

    def visit_For(self, node: ast.For) -> ast.AST:
        self.generic_visit(node)
        if not isinstance(node.iter, ast.Call):
            node.iter = expression("own_uniform(ITEMS)", node.iter, ITEMS=node.iter)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        is_new = isinstance(node.value, ast.List | ast.Dict | ast.BinOp) or ast.unparse(node.value).startswith(
            "_tacosim_"
        )
        self.generic_visit(node)
        if is_new and getattr(node.targets[0], "id", None) in self.unit.floats:
            node.value = expression("own_with_floats(VALUE)", node, VALUE=node.value)
        return node

    def visit_AnnAssign(self, node: ast.AnnAssign) -> Any:
        plain = statements("TARGET = VALUE" if node.value else "pass", node, TARGET=node.target, VALUE=node.value)
        return self.visit(plain[0])

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        """A tuple serves in `card in [A, B]`, and needs no memory."""
        choices = node.comparators[-1]
        if isinstance(node.ops[-1], ast.In | ast.NotIn) and isinstance(choices, ast.Tuple | ast.List | ast.Set):
            node.comparators[-1] = expression("own_uniform(CHOICES)", node, CHOICES=ast.Tuple(choices.elts, ast.Load()))
        return self.generic_visit(node)
