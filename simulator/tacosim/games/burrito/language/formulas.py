"""Reading a formula. Python's parser finds its shape, and nothing in it is ever run."""

import ast
import functools
import re
import warnings

from tacosim.errors import unknown
from tacosim.games.burrito import program
from tacosim.games.burrito.cards import ANY_KIND, IN_MEAL, IN_PILE
from tacosim.games.burrito.kinds import points_of
from tacosim.games.burrito.language.parts import Mistake, Place, Term, number
from tacosim.games.burrito.language.phrases import Context, read_kinds, read_number, read_place, read_who

MEASURES = {
    "count": program.COUNT,
    "points": program.POINTS,
    "kinds": program.DIFFERENT,
    "most": program.MOST,
    "fewest": program.FEWEST,
    "score": program.SCORE,
}
EXTREMES = {"min": program.SMALLER, "max": program.LARGER}
OPERATORS = {
    ast.Add: program.PLUS,
    ast.Sub: program.MINUS,
    ast.Mult: program.TIMES,
    ast.FloorDiv: program.DIVIDED,
    ast.Div: program.DIVIDED,
    ast.Lt: program.BELOW,
    ast.LtE: program.AT_MOST,
    ast.Eq: program.EQUAL,
    ast.NotEq: program.UNEQUAL,
    ast.And: program.BOTH,
    ast.Or: program.EITHER,
}
MIRRORED: dict[type, type] = {ast.Gt: ast.Lt, ast.GtE: ast.LtE}
# What a measure counts is a phrase, and no Python, so it is put in quotes first.
MEASURE = re.compile(rf"\b({'|'.join(MEASURES)}) ?\(([^()]*)\)")
ADVICE = 'Write numbers, + - * /, comparisons such as == and >=, and, or, not, and "A if CONDITION else B".'


def _measure(context: Context, name: str, phrase: str) -> Term:
    if name == "score":
        return Term(program.SCORE, place=Place(IN_MEAL, read_who(context, phrase)))
    which, has_place, where = phrase.rpartition(" in ")
    place = read_place(context, where) if has_place else Place(IN_MEAL)
    kinds = read_kinds(context, which if has_place else phrase)
    if place.zone == IN_PILE and (name != "count" or kinds.bits != ANY_KIND):
        raise Mistake("nobody may look through the pile. Only count(cards in the pile) can be asked of it.")
    if name in ("most", "fewest") and place.who not in program.GROUPS:
        raise Mistake(f"{name} compares several players. Write {name}({kinds.singular} in each opponent's meal).")
    return Term(MEASURES[name], kinds=kinds, place=place)


def _constant(context: Context, node: ast.expr, what: str) -> Term:
    term = _term(context, node)
    if term.op != program.NUMBER:
        raise Mistake(f"{what} must be a plain number, or one of the card's named numbers.")
    return term


def _joined(op: int, terms: list[Term]) -> Term:
    return functools.reduce(lambda first, second: Term(op, (first, second)), terms)


def _call(context: Context, name: str, arguments: list[ast.expr]) -> Term:
    match arguments:
        case [ast.Constant(str(phrase))] if name in MEASURES:
            return _measure(context, name, phrase)
        case [_, _, *_] if name in EXTREMES:
            return _joined(EXTREMES[name], [_term(context, each) for each in arguments])
        case [sides] if name == "roll" and (count := _constant(context, sides, "a die's sides").number) > 0:
            return Term(program.ROLL, number=count, die=sides.col_offset)
    if name in (*MEASURES, *EXTREMES, "roll"):
        raise Mistake(f"{name} cannot take that. Write as in count(food in my hand), min(2, players) or roll(6).")
    raise Mistake(str(unknown("function", name, [*MEASURES, *EXTREMES, "roll"])))


def _compared(left: Term, operator: ast.cmpop, right: Term) -> Term:
    if type(operator) in MIRRORED:
        return _compared(right, MIRRORED[type(operator)](), left)
    if type(operator) not in OPERATORS:
        raise Mistake(f"that comparison is not in the language. {ADVICE}")
    return Term(OPERATORS[type(operator)], (left, right))


def _term(context: Context, node: ast.expr) -> Term:
    def terms(*nodes: ast.expr) -> list[Term]:
        return [_term(context, each) for each in nodes]

    match node:
        case ast.Constant(int(value)):
            return number(read_number(context, str(int(value))))
        case ast.Name("players"):
            return Term(program.PLAYERS)
        case ast.Name("printed"):
            return number(points_of(context.rules, context.card))
        case ast.Name(name):
            return number(read_number(context, name))
        case ast.UnaryOp(ast.UAdd(), operand):
            return _term(context, operand)
        case ast.UnaryOp(ast.USub(), operand):
            term = _term(context, operand)
            return number(-term.number) if term.op == program.NUMBER else Term(program.MINUS, (number(0), term))
        case ast.UnaryOp(ast.Not(), operand):
            return Term(program.EQUAL, (_term(context, operand), number(0)))
        case ast.BinOp(left, operator, right) if type(operator) in OPERATORS:
            return _joined(OPERATORS[type(operator)], terms(left, right))
        case ast.BoolOp(joiner, values):
            return _joined(OPERATORS[type(joiner)], terms(*values))
        case ast.Compare(first, operators, others):
            sides = terms(first, *others)
            chain = _joined(program.BOTH, [_compared(*link) for link in zip(sides, operators, sides[1:])])
            if chain.size > program.MOST_TERMS:  # each chain doubles what lies within it
                raise Mistake(f"it has more than the limit of {program.MOST_TERMS} parts. Use fewer comparisons.")
            return chain
        case ast.IfExp(condition, then, otherwise):
            return Term(program.SELECT, tuple(terms(condition, then, otherwise)))
        case ast.Subscript(ast.List([_, *_] as entries), index):
            table = [_constant(context, each, "a table's entry") for each in entries]
            return Term(program.ENTRY, (_term(context, index), *table), len(table))
        case ast.Call(ast.Name(name), arguments, []):
            return _call(context, name, arguments)
        case ast.List():
            raise Mistake("a table needs an index after it, as in [1, 3, 6][count(this)].")
    raise Mistake(f"'{ast.unparse(node)}' is not in the language. {ADVICE}")


def _depth(term: Term) -> int:
    """How many numbers wait on the engine's stack at once."""
    operands = term.operands[:1] if term.op == program.ENTRY else term.operands
    return max((waiting + _depth(each) for waiting, each in enumerate(operands)), default=1)


def read_formula(context: Context, text: str) -> Term:
    quoted = MEASURE.sub(lambda call: f"{call[1]}({call[2].strip()!r})", text.strip())
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(quoted, mode="eval")
    except (SyntaxError, ValueError):
        raise Mistake(f"'{text}' is no formula. Check its brackets. {ADVICE}") from None
    term = _term(context, tree.body)
    if _depth(term) > program.DEEPEST_FORMULA:
        raise Mistake(f"it nests deeper than the limit of {program.DEEPEST_FORMULA}. Use a table, or fewer brackets.")
    return term
