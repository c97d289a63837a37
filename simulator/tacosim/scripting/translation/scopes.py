"""Nested functions and lambdas become functions apart, which are handed the variables that they use."""

import ast
import collections
from typing import Any

from tacosim.scripting.translation.trees import (
    COMPREHENSIONS,
    SCOPES,
    VERBATIM,
    Rule,
    as_definition,
    bound_name,
    expression,
    local_names,
    names_in,
    own_nodes,
)


class UniqueNames(Rule):
    """Each inner scope gets names of its own, so that later rules can move code between scopes."""

    def apply(self) -> None:
        for scope in reversed([node for node in ast.walk(self.definition) if isinstance(node, SCOPES)][1:]):
            self.rename(scope)

    def rename(self, scope: Any) -> None:
        if isinstance(scope, COMPREHENSIONS):
            names = set().union(*(names_in(loop.target) for loop in scope.generators))
            outside = [scope.generators[0].iter]
        else:
            names, outside = local_names(scope), scope.args.defaults
        renamed = {name: self.fresh(name) for name in sorted(names)}
        kept = {id(node) for part in outside for node in ast.walk(part)} | {id(scope)}
        for node in ast.walk(scope):
            attribute = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name"}.get(type(node))
            if attribute and id(node) not in kept:
                setattr(node, attribute, renamed.get(getattr(node, attribute), getattr(node, attribute)))
            if isinstance(node, ast.Nonlocal):
                node.names = [renamed.get(name, name) for name in node.names]


class KeysAsLambdas(Rule):
    """`key=worth` becomes `key=lambda item: worth(item)`, and `worth = lambda ...` a `def`."""

    def visit_keyword(self, node: ast.keyword) -> ast.AST:
        self.generic_visit(node)
        key: Any = node.value
        if node.arg == "key" and not isinstance(key, ast.Lambda | ast.Constant):
            item = self.fresh()
            getter = getattr(self.value_of(key.func), "__name__", "") if isinstance(key, ast.Call) else ""
            parts = [self.value_of(each) for each in getattr(key, "args", [])]
            if getter in ("attrgetter", "itemgetter") and all(type(part) in (int, str) for part in parts):
                body = ", ".join(f"{item}.{part}" if getter == "attrgetter" else f"{item}[{part!r}]" for part in parts)
            else:
                body = f"KEY({item})"
            node.value = expression(f"lambda {item}: ({body})", key, KEY=key)
        return node

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.value, ast.Lambda) and [type(each) for each in node.targets] == [ast.Name]:
            return as_definition(node.value, node.targets[0].id)  # type: ignore[attr-defined]
        return node


class NestedFunctions(Rule):
    """Nested functions that cannot be lifted, as with `nonlocal`, are left to numba."""

    def apply(self) -> None:
        waiting = {node.name: node for node in self.definition.body if isinstance(node, ast.FunctionDef)}
        for node in waiting.values():
            if node.name in names_in(node):
                self.refuse(node, f"{node.name.partition('__')[0]} calls itself. Write it as a loop")
        while ready := [
            node for node in waiting.values() if not names_in(node) & waiting.keys() and self.can_lift(node)
        ]:
            self.lift_out(waiting.pop(ready[0].name))

    def calls_of(self, name: str) -> list[ast.Call]:
        calls = (node for node in ast.walk(self.definition) if isinstance(node, ast.Call))
        return [call for call in calls if getattr(call.func, "id", None) == name]

    def can_lift(self, node: ast.FunctionDef) -> bool:
        bindings = collections.Counter(map(bound_name, own_nodes(self.definition)))
        uses = [each for each in ast.walk(self.definition) if getattr(each, "id", None) == node.name]
        is_closed = not names_in(node) & self.locals
        is_simple = not node.decorator_list and not any(isinstance(each, ast.Nonlocal) for each in ast.walk(node))
        has_fixed_defaults = not any(names_in(default) & self.locals for default in node.args.defaults)
        is_only_called = len(uses) == len(self.calls_of(node.name))
        return bindings[node.name] == 1 and is_simple and has_fixed_defaults and (is_only_called or is_closed)

    def lift_out(self, node: ast.FunctionDef) -> None:
        name, lifted = node.name, as_definition(node, node.name)
        self.definition.body.remove(node)
        parameters = {each.arg.rpartition("__")[0]: each.arg for each in node.args.args}
        captured = self.lift(lifted)
        for call in self.calls_of(name):
            call.args[:0] = [expression(VERBATIM + each, call) for each in captured]
            for keyword in call.keywords:
                keyword.arg = parameters.get(keyword.arg or "", keyword.arg)
        for use in ast.walk(self.definition):
            if isinstance(use, ast.Name) and use.id == name:
                use.id = lifted.name
