"""The rules that rewrite a function's syntax tree into the Python that numba compiles."""

import ast
import collections
import copy
import dis
import itertools
import random
import re
import sys
import types
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tacosim.jit.faithful import LIFTED_PREFIX, OWN_PREFIX, WORD_KEYS
from tacosim.scripts.identity import code_objects
from tacosim.scripts.python.causes import Cause

# Finding a function's syntax tree, and the tools that the rules share.

COMPREHENSIONS = (ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
SCOPES = (ast.FunctionDef, ast.Lambda, *COMPREHENSIONS)
NOT_CONSTANT = object()
VERBATIM = "verbatim_"  # goes before a script's own name in a template, in case that starts with own_


def _steps(code: types.CodeType) -> list[tuple[str, str]]:
    """What code does, apart from the small ways in which a notebook compiles it differently."""
    steps = (step for each in code_objects(code) for step in dis.get_instructions(each))
    return [
        (step.opname.replace("METHOD", "ATTR"), repr(step.argval))
        for step in steps
        if step.opname not in ("PUSH_NULL", "EXTENDED_ARG", "NOP")
        and step.opcode not in dis.hasjrel
        and not isinstance(step.argval, types.CodeType | frozenset)
    ]


def tree_of(function: types.FunctionType, text: str) -> ast.FunctionDef | None:
    """A function's definition in the text of its file, unless that text is not what it was made from."""
    code = function.__code__
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text)
            compiled = compile(module, code.co_filename, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except (SyntaxError, ValueError):
        return None
    place = (code.co_name, code.co_firstlineno)
    twins = [each for each in code_objects(compiled) if (each.co_name, each.co_firstlineno) == place]
    found = [
        node
        for node in ast.walk(module)
        if isinstance(node, ast.FunctionDef | ast.Lambda)
        and (getattr(node, "name", "<lambda>"), [*getattr(node, "decorator_list", []), node][0].lineno) == place
    ]
    if len(found) != 1 or len(twins) != 1 or _steps(twins[0]) != _steps(code):
        return None
    return as_definition(found[0], "unnamed")


def as_definition(node: ast.FunctionDef | ast.Lambda, name: str) -> ast.FunctionDef:
    """A bare `def`, without decorators or annotations. A lambda takes the name."""
    body = node.body if isinstance(node, ast.FunctionDef) else statements("return VALUE", node, VALUE=node.body)
    definition: Any = statements(f"def {getattr(node, 'name', name)}(): pass", node)[0]
    definition.args, definition.body = node.args, body
    for each in ast.walk(node.args):
        if isinstance(each, ast.arg):
            each.annotation = None
    return definition


class _Filler(ast.NodeTransformer):
    def __init__(self, parts: Mapping[str, Any]) -> None:
        self.parts = parts

    def visit_Expr(self, node: ast.Expr) -> Any:
        part = self.parts.get(getattr(node.value, "id", ""))
        return part if isinstance(part, list) else self.generic_visit(node)

    def visit_Name(self, node: ast.Name) -> Any:
        if node.id in self.parts:
            return copy.deepcopy(self.parts[node.id])
        is_ours = node.id.startswith("own_")
        node.id = OWN_PREFIX + node.id.removeprefix("own_") if is_ours else node.id.removeprefix(VERBATIM)
        return node


def statements(template: str, origin: ast.AST, **parts: Any) -> list[Any]:
    """A template on the line of `origin`. Names in capitals stand for parts, and own_ names are the translator's."""
    module = ast.parse(template)
    for node in ast.walk(module):
        ast.copy_location(node, origin)
    return _Filler(parts).visit(module).body


def expression(template: str, origin: ast.AST, **parts: Any) -> Any:
    return statements(f"({template})", origin, **parts)[0].value


def own_nodes(scope: ast.AST) -> Iterator[ast.AST]:
    """All that lies in a function, but not inside the functions and comprehensions in it."""
    for node in ast.iter_child_nodes(scope):
        yield node
        if not isinstance(node, SCOPES):
            yield from own_nodes(node)


def bound_name(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return None if isinstance(node.ctx, ast.Load) else node.id
    return node.arg if isinstance(node, ast.arg) else node.name if isinstance(node, ast.FunctionDef) else None


def local_names(scope: ast.AST) -> set[str]:
    nodes = list(own_nodes(scope))
    shared = {name for node in nodes if isinstance(node, ast.Nonlocal) for name in node.names}
    return {name for node in nodes if (name := bound_name(node))} - shared


def names_in(node: ast.AST) -> set[str]:
    return {each.id for each in ast.walk(node) if isinstance(each, ast.Name)}


@dataclass
class Unit:
    """One of a script's functions, while it is being translated."""

    file: str
    namespace: Mapping[str, Any]  # its globals, the variables that it closes over, and the builtins
    definitions: list[ast.FunctionDef]  # its own, and those lifted out of it
    guesses: set[str]  # the containers that must begin with floats, and perhaps WORD_KEYS
    words: list[str]  # of the user's game that it belongs to or plays, if any
    refusals: list[Cause] = field(default_factory=list)
    numbers: Iterator[int] = field(default_factory=itertools.count)
    constants: dict[str, Any] = field(default_factory=dict)  # that the rules have made, by their names


class Rule(ast.NodeTransformer):
    """A rewrite of one definition."""

    def __init__(self, unit: Unit, definition: ast.FunctionDef) -> None:
        self.unit, self.definition = unit, definition
        self.locals = local_names(definition)

    def apply(self) -> None:
        self.generic_visit(self.definition)

    def refuse(self, node: Any, reason: str) -> Any:
        """The rules go on, so that every cause is found. Returns what takes the node's place."""
        self.unit.refusals.append(Cause(self.unit.file, node.lineno, reason))
        return statements("pass", node)[0] if isinstance(node, ast.stmt) else expression("None", node)

    def constant(self, value: Any, origin: ast.AST) -> ast.expr:
        name = self.fresh()
        self.unit.constants[name] = value
        return expression(name, origin)

    def value_of(self, node: ast.AST) -> Any:
        """The value of a literal, a global or a module's member. Anything else is NOT_CONSTANT."""
        if isinstance(node, ast.Constant):
            return node.value
        if isinstance(node, ast.Name) and node.id not in self.locals:
            return self.unit.namespace.get(node.id, NOT_CONSTANT)
        if isinstance(node, ast.Attribute) and isinstance(module := self.value_of(node.value), types.ModuleType):
            return getattr(module, node.attr, NOT_CONSTANT)
        return NOT_CONSTANT

    def fresh(self, name: str = "") -> str:
        return f"{name}__{next(self.unit.numbers)}" if name else f"{OWN_PREFIX}{next(self.unit.numbers)}"

    def lift(self, definition: ast.FunctionDef) -> Sequence[str]:
        """Make it a function apart. Returns the variables of ours that it needs, which are now its first parameters."""
        captured = sorted(names_in(definition) & self.locals - local_names(definition))
        definition.name = f"{LIFTED_PREFIX}{next(self.unit.numbers)}"
        definition.args.args[:0] = [ast.copy_location(ast.arg(name), definition) for name in captured]
        self.unit.definitions.append(definition)
        return captured

    def call_of(self, body: list[ast.stmt], origin: ast.AST, **given: ast.expr) -> ast.expr:
        """A call of a new function with this body, and with a parameter for each of `given`."""
        (definition,) = statements("def lifted(): BODY", origin, BODY=body)
        definition.args.args = [ast.copy_location(ast.arg(expression(name, origin).id), origin) for name in given]
        captured = self.lift(definition)
        call = expression(f"{definition.name}({', '.join(VERBATIM + name for name in captured)})", origin)
        call.args += [self.visit(each) for each in given.values()]
        return call


def is_kits(function: Any, *names: str) -> bool:
    return getattr(function, "__module__", "") == "tacosim.kit.objects" and function.__qualname__ in names


def no_keys(rule: Rule, origin: ast.AST) -> ast.expr:
    """The keys of an empty dict, which must have a type."""
    return expression("[KEY][:0]", origin, KEY=rule.constant("" if WORD_KEYS in rule.unit.guesses else 0, origin))


# Lists whose parts numba cannot join, such as an empty one or None, are filled item by item.


def _is_none(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def _parts(node: ast.expr) -> list[ast.expr]:
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
        return [*_parts(node.left), *_parts(node.right)]
    return [*_parts(node.body), *_parts(node.orelse)] if isinstance(node, ast.IfExp) else [node]


class JoinedLists(Rule):
    def apply(self) -> None:
        self.given_none = set()
        for node in ast.walk(self.definition):
            if isinstance(node, ast.Call) and getattr(node.func, "attr", "") in ("append", "insert"):
                self.given_none |= names_in(node.func) if any(map(_is_none, node.args)) else set()
            elif isinstance(node, ast.AugAssign) and any(map(_is_none, ast.walk(node.value))):
                self.given_none |= names_in(node.target)
        super().apply()

    def needs_filling(self, node: ast.expr) -> bool:
        parts = _parts(node)
        lists = [each for each in parts if isinstance(each, ast.List) and isinstance(each.ctx, ast.Load)]
        if len(parts) > 1 and (any(not each.elts for each in lists) or (lists and self.unit.words)):
            return any(not isinstance(each, ast.List) or each.elts for each in parts)
        items = [item for each in lists for item in each.elts]
        return any(isinstance(each, ast.Starred) for each in items) or (
            len(items + parts) > 2 and any(map(_is_none, items))
        )

    def filling(self, target: ast.expr, node: ast.expr) -> list[ast.stmt]:
        if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Add):
            return self.filling(target, node.left) + self.filling(target, node.right)
        if isinstance(node, ast.IfExp):
            body, otherwise = (self.filling(target, each) for each in (node.body, node.orelse))
            return statements(
                "if TEST: BODY; pass\nelse: OTHERWISE", node, TEST=node.test, BODY=body, OTHERWISE=otherwise
            )
        if isinstance(node, ast.List):
            lines = (
                self.filling(target, each.value)
                if isinstance(each, ast.Starred)
                else statements("ITEMS.append(ITEM)", each, ITEMS=target, ITEM=each)
                for each in node.elts
            )
            return [line for each in lines for line in each]
        source = (
            ast.copy_location(ast.ListComp(node.elt, node.generators), node)
            if isinstance(node, ast.GeneratorExp)
            else node
        )
        each = self.fresh()
        return statements(f"for {each} in SOURCE: ITEMS.append({each})", node, SOURCE=source, ITEMS=target)

    def visit_List(self, node: ast.expr) -> ast.AST:
        if not self.needs_filling(node):
            return self.generic_visit(node)
        lines = self.filling(expression("own_items", node), node)
        return self.call_of(statements("own_items = []; LINES; return own_items", node, LINES=lines), node)

    visit_BinOp = visit_IfExp = visit_List

    def visit_AugAssign(self, node: ast.AugAssign) -> Any:
        name = getattr(node.target, "id", "")
        is_odd = self.needs_filling(node.value) or name in self.given_none
        has_list = isinstance(node.op, ast.Add) and any(isinstance(each, ast.List) for each in _parts(node.value))
        if has_list and is_odd and name and name not in names_in(node.value):
            return list(map(self.visit, self.filling(expression(VERBATIM + name, node), node.value)))
        return self.generic_visit(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        is_new = isinstance(node.value, ast.ListComp | ast.BinOp) or getattr(node.value, "elts", None)
        is_new = is_new or self.value_of(getattr(node.value, "func", node)) in (list, sorted)
        self.generic_visit(node)
        if is_new and getattr(node.targets[0], "id", None) in self.given_none:
            node.value = expression("own_with_none(ITEMS)", node, ITEMS=node.value)
        return node


# Comprehensions, and the builtins that consume them, become small functions with a plain loop.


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
SET = LIST._replace(end="return own_as_set(own_items)")
COUNTER = LIST._replace(end="return own_counted(own_items)")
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
        return self.refuse(node, "a generator compiles only where it is used up at once. Write [...]")

    def visit_SetComp(self, node: ast.SetComp) -> ast.AST:
        return self.loop(SET, ast.copy_location(ast.GeneratorExp(node.elt, node.generators), node))

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        if isinstance(node.value, ast.GeneratorExp) and isinstance(node.targets[0], ast.Tuple | ast.List):
            node.value = self.loop(LIST, node.value)
        return self.generic_visit(node)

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
        if self.value_of(node.func) is collections.Counter and not (node.args or node.keywords):
            return expression("own_counted(KEYS)", node, KEYS=no_keys(self, node))
        if is_kits(self.value_of(node.func), "ask", "win") or getattr(node.func, "attr", "") == "extend":
            node.args = [self.loop(LIST, each) if isinstance(each, ast.GeneratorExp) else each for each in node.args]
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
        consumers = ((any, ANY), (all, ALL), (list, LIST), (set, SET), (collections.Counter, COUNTER))
        loops = [loop for builtin, loop in consumers if function is builtin]
        return self.loop(loops[0], items) if loops else None

    def sorted(self, items: ast.expr, call: ast.Call) -> ast.AST | None:
        named = {each.arg: each.value for each in call.keywords}
        if not named.keys() <= {"key", "reverse"}:
            return None
        return self.loop(SORTED, items, named.get("key"), named.get("reverse", expression("False", call)))

    def loop(self, loop: Loop, items: Any, key: Any = None, extra: ast.expr | None = None) -> ast.expr:
        """A call of a new function, which passes over a comprehension or over any other iterable."""
        if not isinstance(items, ast.GeneratorExp) and loop not in (LIST, DICT) or not hasattr(items, "generators"):
            items = expression("own_each for own_each in ITEMS", items, ITEMS=items)
        self.check_assignments(items)
        body = self.item_and_key(items, key)
        if self.unit.words and "own_key" in loop.step and loop is not DICT:
            body += statements("own_order = own_ranked(own_key, own_ranks)", items)
            loop = loop._replace(step=loop.step.replace("own_key", "own_order").replace("own_orders", "own_keys"))
        body += statements(loop.step, items)
        is_orderless = key is None and loop not in (LIST, DICT, COUNTER, NEXT, NEXT_OR_DEFAULT)
        for number, level in reversed(list(enumerate(items.generators))):
            for condition in reversed(level.ifs):
                body = statements("if CONDITION: BODY", condition, CONDITION=condition, BODY=body)
            source = level.iter if number else expression("own_source", items)
            source = expression("own_in_any_order(ITEMS)", items, ITEMS=source) if is_orderless else source
            body = statements("for TARGET in SOURCE: BODY", items, TARGET=level.target, SOURCE=source, BODY=body)
        body = [*statements(loop.start, items), *body, *statements(loop.end, items)]
        given = {"own_source": items.generators[0].iter} | ({"own_extra": extra} if extra else {})
        return self.call_of(body, items, **given)

    def item_and_key(self, items: Any, key: Any) -> list[ast.stmt]:
        if isinstance(items, ast.DictComp):
            return statements("own_item = KEY; own_key = VALUE", items, KEY=items.key, VALUE=items.value)
        item = statements("own_item = ITEM", items.elt, ITEM=items.elt)
        if not isinstance(key, ast.Lambda):
            return item + statements("own_key = own_item", items)
        if len(key.args.args) != 1:
            return [ast.Expr(self.refuse(key, "a key must take exactly one argument"))]
        return item + statements(f"{VERBATIM}{key.args.args[0].arg} = own_item; own_key = KEY", key.body, KEY=key.body)

    def check_assignments(self, items: ast.AST) -> None:
        inside = {id(node) for node in ast.walk(items)}
        assigned = {node.target.id for node in ast.walk(items) if isinstance(node, ast.NamedExpr)}
        for node in ast.walk(self.definition):
            if isinstance(node, ast.Name) and node.id in assigned and id(node) not in inside:
                self.refuse(items, f"`:=` sets {node.id} from inside a comprehension. Use a loop, or another name")


# `match` becomes a chain of `if` and `else`.


def _joined(operator: ast.boolop, tests: list[Any], origin: ast.AST) -> ast.expr:
    if len(tests) < 2:
        return tests[0] if tests else expression("True", origin)
    return ast.copy_location(ast.BoolOp(operator, tests), origin)


class Matching(Rule):
    def visit_Match(self, node: ast.Match) -> list[ast.stmt]:
        self.generic_visit(node)
        subject, is_open = self.fresh(), self.fresh()
        lines = statements(f"{subject} = SUBJECT; {is_open} = True", node, SUBJECT=node.subject)
        otherwise: list[ast.stmt] = []
        for case in reversed(node.cases):
            captures: list[ast.stmt] = []
            test = self.test(case.pattern, expression(subject, case.pattern), captures)
            if case.guard:
                # A case whose guard fails has still bound its names.
                guarded = captures + statements(
                    f"{is_open} = GUARD", case.guard, GUARD=ast.UnaryOp(ast.Not(), case.guard)
                )
                template = f"{is_open} = True\nif TEST: GUARDED\nif not {is_open}: BODY\nelse: OTHERWISE"
            else:
                guarded = []
                is_sure = isinstance(test, ast.Constant)
                template = "CAPTURES\nBODY" if is_sure else "if TEST: CAPTURES; BODY\nelse: OTHERWISE"
            parts = {"TEST": test, "GUARDED": guarded, "CAPTURES": captures, "BODY": case.body, "OTHERWISE": otherwise}
            otherwise = statements(template, case.pattern, **parts)
        return lines + otherwise

    def test(self, pattern: ast.pattern, subject: ast.expr, captures: list[ast.stmt]) -> ast.expr:
        match pattern:
            case ast.MatchValue(value=value):
                return expression("SUBJECT == VALUE", pattern, SUBJECT=subject, VALUE=value)
            case ast.MatchSingleton(value=constant):
                return expression(f"SUBJECT is {constant}", pattern, SUBJECT=subject)
            case ast.MatchAs(pattern=inner, name=name):
                if name:
                    captures += statements(f"{VERBATIM}{name} = SUBJECT", pattern, SUBJECT=subject)
                return self.test(inner, subject, captures) if inner else expression("True", pattern)
            case ast.MatchOr(patterns=choices):
                bound: list[ast.stmt] = []
                tests = [self.test(choice, subject, bound) for choice in choices]
                if not bound:
                    return _joined(ast.Or(), tests, pattern)
            case ast.MatchSequence(patterns=parts) if not any(isinstance(part, ast.MatchStar) for part in parts):
                items = [expression(f"SUBJECT[{place}]", pattern, SUBJECT=subject) for place in range(len(parts))]
                fits = expression(f"len(SUBJECT) == {len(parts)}", pattern, SUBJECT=subject)
                return _joined(ast.And(), [fits, *map(self.test, parts, items, [captures] * len(parts))], pattern)
        return self.refuse(
            pattern, "this kind of pattern is not compiled. Match values or tuples of them, or write `if`"
        )


# Nested functions and lambdas become functions apart, which are handed the variables that they use.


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
            if node.name in names_in(node):  # so it is never ready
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


# Rules that keep numbers and containers to Python's meaning.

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
            numerals = {word: int(word) for word in self.unit.words if re.fullmatch(r"-?\d{1,15}", word)}
            node.args += [self.constant(numerals, node)] if numerals else []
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
            return self.refuse(node, "`**` in a dict is not compiled. Write out its items")
        if not node.keys:
            return expression("own_paired(KEYS, [0][:0])", node, KEYS=no_keys(self, node))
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
        if is_new and getattr(node.targets[0], "id", None) in self.unit.guesses:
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


MOST_ROUNDS = 20_000  # of a game's loops, in one call of a function


class CountedLoops(Rule):
    """Nothing can stop compiled code from outside, so an endless loop must stop itself."""

    def apply(self) -> None:
        loops: list[Any] = [node for node in ast.walk(self.definition) if isinstance(node, ast.While | ast.For)]
        counting = f"own_rounds += 1\nif own_rounds > {MOST_ROUNDS}: raise RuntimeError"
        for loop in loops:
            loop.body[:0] = statements(counting, loop)
        self.definition.body[:0] = statements("own_rounds = 0", self.definition) if loops else []
