"""Comprehensions, and the builtins that consume them, become small functions with a plain loop."""

import ast
import sys
from typing import Any, NamedTuple

from tacosim.scripting.translation.trees import VERBATIM, Rule, expression, statements


class Loop(NamedTuple):
    """The lines before the loop, those for each `own_item` and its `own_key`, and those after it."""

    start: str
    step: str
    end: str


def _extreme(comparison: str, has_default: bool) -> Loop:
    step = f"""
if not own_found:
    own_best, own_best_key, own_found = own_item, own_key, True
elif own_key {comparison} own_best_key:
    own_best, own_best_key = own_item, own_key"""
    otherwise = "return own_extra" if has_default else "raise ValueError('max() or min() was given nothing')"
    return Loop("own_found = False", step, f"if own_found: return own_best\n{otherwise}")


LIST = Loop("own_items = []", "own_items.append(own_item)", "return own_items")
KEYED = Loop("own_items = []; own_keys = []", "own_items.append(own_item); own_keys.append(own_key)", "")
SORTED = KEYED._replace(end="return own_sort_by(own_items, own_keys, own_extra)")
DICT = KEYED._replace(end="return own_paired(own_items, own_keys)")
ANY = Loop("", "if own_item: return True", "return False")
ALL = Loop("", "if not own_item: return False", "return True")
SUM = Loop("own_total = own_extra", "own_total = own_total + own_item", "return own_total")
if sys.version_info >= (3, 12):
    SUM = Loop(
        f"{SUM.start}; own_lost = 0",
        f"own_lost += own_lost_in_adding(own_total, own_item); {SUM.step}",
        "return own_total + own_lost",
    )
NEXT = Loop("", "return own_item", "raise StopIteration")
NEXT_OR_DEFAULT = NEXT._replace(end="return own_extra")


class Loops(Rule):
    def visit_ListComp(self, node: ast.ListComp) -> ast.AST:
        return self.loop(LIST, node)

    def visit_DictComp(self, node: ast.DictComp) -> ast.AST:
        return self.loop(DICT, node)

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        self.refuse(node, "a generator compiles only inside any, all, sum, max, min, next, sorted or list. Write [...]")

    def visit_For(self, node: Any) -> ast.AST:
        """A loop over a dict's items sees the values that are changed meanwhile."""
        method = getattr(node.iter, "func", None)
        if isinstance(method, ast.Attribute) and method.attr == "items" and isinstance(method.value, ast.Name):
            node.iter = expression("own_zip(PAIRS.keys(), PAIRS.values())", node.iter, PAIRS=method.value)
        return self.generic_visit(node)

    def visit_Expr(self, node: ast.Expr) -> ast.AST:
        call: Any = node.value
        is_sort = isinstance(call, ast.Call) and getattr(call.func, "attr", "") == "sort" and not call.args
        if is_sort and isinstance(call.func.value, ast.Name) and (ordered := self.sorted(call.func.value, call)):
            return statements("own_refill(ITEMS, ORDERED)", node, ITEMS=call.func.value, ORDERED=ordered)[0]
        return self.generic_visit(node)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        is_plain = node.args and not any(isinstance(each, ast.Starred) for each in node.args)
        return (self.consumer(self.value_of(node.func), node) if is_plain else None) or self.generic_visit(node)

    def consumer(self, function: Any, call: ast.Call) -> ast.AST | None:
        items, *rest = call.args
        named = {each.arg: each.value for each in call.keywords}
        if (function is max or function is min) and named.keys() <= {"key", "default"} and (named or not rest):
            items = ast.copy_location(ast.Tuple(call.args, ast.Load()), call) if rest else items
            loop = _extreme(">" if function is max else "<", "default" in named)
            return self.loop(loop, items, named.get("key"), named.get("default"))
        if function is sorted and not rest:
            return self.sorted(items, call)
        if function is sum and len(extras := [*rest, *named.values()]) <= 1:
            return self.loop(SUM, items, extra=extras[0] if extras else expression("0", call))
        if function is next and isinstance(items, ast.GeneratorExp) and len(rest) <= 1 and not named:
            return self.loop(NEXT_OR_DEFAULT, items, extra=rest[0]) if rest else self.loop(NEXT, items)
        if rest or named:
            return None
        loops = [loop for builtin, loop in ((any, ANY), (all, ALL), (list, LIST)) if function is builtin]
        return self.loop(loops[0], items) if loops else None

    def sorted(self, items: ast.expr, call: ast.Call) -> ast.AST | None:
        named = {each.arg: each.value for each in call.keywords}
        if not named.keys() <= {"key", "reverse"}:
            return None
        return self.loop(SORTED, items, named.get("key"), named.get("reverse", expression("False", call)))

    def loop(self, loop: Loop, items: Any, key: Any = None, extra: ast.expr | None = None) -> ast.AST:
        """A call of a new function, which passes over a comprehension or over any other iterable."""
        if not isinstance(items, ast.GeneratorExp) and loop not in (LIST, DICT) or not hasattr(items, "generators"):
            items = expression("own_each for own_each in ITEMS", items, ITEMS=items)
        self.check_assignments(items)
        body = self.item_and_key(items, key) + statements(loop.step, items)
        for number, level in reversed(list(enumerate(items.generators))):
            for condition in reversed(level.ifs):
                body = statements("if CONDITION: BODY", condition, CONDITION=condition, BODY=body)
            source = level.iter if number else expression("own_source", items)
            body = statements("for TARGET in SOURCE: BODY", items, TARGET=level.target, SOURCE=source, BODY=body)
        body = [*statements(loop.start, items), *body, *statements(loop.end, items)]
        given = {"own_source": items.generators[0].iter} | ({"own_extra": extra} if extra else {})
        (definition,) = statements("def lifted(): BODY", items, BODY=body)
        definition.args.args = [ast.copy_location(ast.arg(expression(name, items).id), items) for name in given]
        captured = self.lift(definition)
        call = expression(f"{definition.name}({', '.join(VERBATIM + name for name in captured)})", items)
        call.args += [self.visit(each) for each in given.values()]
        return call

    def item_and_key(self, items: Any, key: Any) -> list[ast.stmt]:
        if isinstance(items, ast.DictComp):
            return statements("own_item = KEY; own_key = VALUE", items, KEY=items.key, VALUE=items.value)
        item = statements("own_item = ITEM", items.elt, ITEM=items.elt)
        if not isinstance(key, ast.Lambda):
            return item + statements("own_key = own_item", items)
        if len(key.args.args) != 1:
            self.refuse(key, "a key must take exactly one argument")
        return item + statements(f"{VERBATIM}{key.args.args[0].arg} = own_item; own_key = KEY", key.body, KEY=key.body)

    def check_assignments(self, items: ast.AST) -> None:
        inside = {id(node) for node in ast.walk(items)}
        assigned = {node.target.id for node in ast.walk(items) if isinstance(node, ast.NamedExpr)}
        for node in ast.walk(self.definition):
            if isinstance(node, ast.Name) and node.id in assigned and id(node) not in inside:
                self.refuse(items, f"`:=` sets {node.id} from inside a comprehension. Use a loop, or another name")
