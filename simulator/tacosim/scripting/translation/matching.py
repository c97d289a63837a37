"""`match` becomes a chain of `if` and `else`."""

import ast
from typing import Any

from tacosim.scripting.translation.trees import VERBATIM, Rule, expression, statements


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
        self.refuse(pattern, "this kind of pattern is not compiled. Match values or tuples of them, or write `if`")
