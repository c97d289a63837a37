"""Finding a function's syntax tree, and the tools that the rules share."""

import ast
import copy
import dis
import itertools
import types
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

from tacosim.compiler.faithful import LIFTED_PREFIX, OWN_PREFIX
from tacosim.errors import Unfaithful
from tacosim.scripting.reach import code_objects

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
    floats: set[str]  # the containers that must begin with floats
    numbers: Iterator[int] = field(default_factory=itertools.count)
    texts: dict[str, str] = field(default_factory=dict)  # those that have become words, by their new names


class Rule(ast.NodeTransformer):
    """A rewrite of one definition."""

    def __init__(self, unit: Unit, definition: ast.FunctionDef) -> None:
        self.unit, self.definition = unit, definition
        self.locals = local_names(definition)

    def apply(self) -> None:
        self.generic_visit(self.definition)

    def refuse(self, node: Any, reason: str) -> NoReturn:
        raise Unfaithful(self.unit.file, node.lineno, reason)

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
