"""Each rule of the translator against CPython, on drawn numbers, and on seeded scripts made of them all."""

import linecache
import math
import random
import textwrap
import warnings

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numba import types

import tacosim
from tacosim.compiler.routines import SCRIPT_OPTIONS, EntryPoint
from tacosim.scripting.translation.translator import Translator

HEADER = """
import math, operator
import numpy as np
from dataclasses import dataclass
from typing import NamedTuple
TABLE = {1: 0.5, 2: 3, -3: 1}
NESTED = {0: {1: 2, 3: 4}, 1: {1: 5, 2: 6}}
CHOSEN, ROWS, ONE = {8, 1, -2}, [[1, 2], [3, 4.5]], 1
@dataclass
class Pair:
    low: int
    high: int
class Named(NamedTuple):
    low: int
    high: float
def digits(items):
    total = 0
    for item in items:
        total = total * 23 + item
    return total
"""
# The body of a function of an array `xs` of up to six small numbers, and two more, `a` and `b`.
IDIOMS = {
    "comprehensions": "return digits([x * y for x in xs if x != a for y in range(b % 3) if y][:9] + [b])",
    "append and reversed": """
        ys = []
        for x in reversed(xs):
            ys.append(x + a)
        return digits(reversed(ys))
    """,
    "sorted": "return digits(sorted(xs, key=lambda x: (x % 2, abs(x - a) // 3), reverse=b > 0))",
    "sort": """
        ys = list(xs)
        ys.sort(key=abs, reverse=True)
        zs = list(xs)
        zs.sort()
        return digits(ys) - digits(zs)
    """,
    "extremes": "return max(xs, key=lambda x: (x % 3, a > x)) * 50 + min((x for x in xs if x > a), default=0.5)",
    "extremes of arguments": """
        return max(a, b, key=abs) + 20 * min([(a, 1), (b, 2)], key=operator.itemgetter(0))[1]
    """,
    "any and all": "return any(1 / x > 0.3 for x in xs) + 2 * all(x > a for x in xs) + 4 * any([a, b])",
    "sum": "return sum(x * 0.1 for x in xs) + sum(xs, b) + sum(sum(y > x for y in xs) for x in xs)",
    "next": "return next((x for x in xs if x > a), 99) + next(x for x in xs if x != b)",
    "global dicts": """
        return TABLE.get(a, -1) + (b in TABLE) + sum(k * v for k, v in TABLE.items()) + NESTED[b % 2][a % 3]
    """,
    "global sets and lists": "return digits([x for x in CHOSEN if x != a]) + (a in CHOSEN) + ROWS[a % 2][b % 2]",
    "local dicts": """
        d = {}
        for x in xs:
            d[x] = d.get(x, 0) + 1
        e = {a: 1, b: 2}
        return digits(d.values()) + max(d, key=d.get) + e[a] + len({x % 2: x for x in xs})
    """,
    "membership": "return (a in (1, 2.0, b)) + 2 * (b not in [a, 3]) + 4 * (a in {1, 2})",
    "closures": """
        def far(x, by=2):
            return near(x) * by + a
        near = lambda x: abs(x - b)
        b += 1
        return sum(far(b, by=3) for b in xs) + min(xs, key=far)
    """,
    "match": """
        match (a % 3, b):
            case (0, 1 | 2): return 1
            case (1, n) if n > 0: return n + 10
            case (1, _): return n
            case (2, -1 as m): return m * 7
        return 0
    """,
    "records": """
        best = max([Pair(x, a) for x in xs], key=lambda p: p.low % 3)
        return best.low * best.high + Named(a, 0.5).high
    """,
    "names like ours": """
        own_item, known_total = a, b
        own_item **= 2
        return max((x + own_item for x in xs), key=lambda own_key: own_key * known_total)
    """,
    "powers": "return a**b + a**2 + (a * 0.5) ** -1 + (1 << 2 ** (b % 3))",
    "shifts and is": "return (a >> (b * 20)) + (a is ONE) + ((a > 0) is not True)",
    "math": """
        return math.log(a + 5, 2) + math.sqrt(b + 5) + math.exp(a * 100.0) + math.floor(a / 3) + math.acos(b / 8)
    """,
    "rounding": "return round(a / 20 + 0.3, 1) + round(b / 2) + round(a * 5, -1) + int(b / 3)",
    "unassigned": """
        if a > 0:
            c = 1
        for x in xs:
            d = x
        return c + d if b else 0
    """,
    "floats in lists": """
        floats = [0] * 3
        floats[a % 3] += 0.5
        return floats[b % 3]
    """,
}
SMALL = st.integers(-9, 9)


def outcome(function, *arguments):
    try:
        return float(function(*arguments))
    except Exception as error:
        return type(error)


def both_forms(name):
    text = f"{HEADER}\ndef sample(xs, a, b):\n{textwrap.indent(textwrap.dedent(IDIOMS[name]), '    ')}\n"
    linecache.cache[name] = (len(text), None, text.splitlines(True), name)
    scope = {"__name__": __name__}
    with warnings.catch_warnings(action="ignore"):
        exec(compile(text, name, "exec"), scope)
    translated = Translator({name: text}, np.dtype([]), {"floats"}).function(scope["sample"])

    def entry(xs, a, b, result):
        result[0] = translated(xs, a, b)
        return 0

    arguments = (types.int64[::1], types.int64, types.int64, types.float64[::1])
    call = EntryPoint(entry, arguments, None, options=SCRIPT_OPTIONS).call

    def compiled(xs, a, b):
        result = np.zeros(1)
        call(np.array(xs, np.int64), a, b, result)
        return result[0]

    return scope["sample"], compiled


@pytest.mark.parametrize("name", IDIOMS)
def test_an_idiom_gives_pythons_value_or_error(name):
    python, compiled = both_forms(name)

    @given(st.lists(SMALL, max_size=6), SMALL, SMALL)
    def agree(xs, a, b):
        expected, found = outcome(python, xs, a, b), outcome(compiled, xs, a, b)
        assert found == expected or math.isclose(found, expected, rel_tol=1e-15)

    agree()


class ScriptWriter:
    """Small random scripts."""

    FORMS = (
        "({0} + {1})",
        "({0} * {1} % 17)",
        "({0} / 4)",
        "({0} if {1} > 2 else {2})",
        "2 ** -(move.card % 4)",
        "abs({0} - {1})",
        "round({0} / 10, 1)",
        "math.sqrt(abs({0}))",
        "(move.action is PLAY)",
        "(move.card in (FOOD1, ACHE2, {0}))",
        "WORTH.get(move.card, {0})",
        "sum(s.score > {0} for s in opponents(view))",
        "max((n * {0} for n in view.hand if n), default={1})",
        "sorted(range(5), key=lambda n: (n * {0}) % 2, reverse=True)[1]",
        "min(opponents(view), key=lambda s: (s.hand_size, {0})).score",
        "(view.hand * view.rules.deck * 9000)[2]",
    )
    LEAVES = ("move.card", "move.target", "view.turn", "view.pile_size", "view.hand[2]", "gains[0]", "3", "0.5")

    def __init__(self, seed):
        self.chance = random.Random(seed)

    def number(self, depth=2):
        if not depth:
            return self.chance.choice(self.LEAVES)
        return self.chance.choice(self.FORMS).format(*(self.number(depth - 1) for _ in range(3)))

    def script(self):
        return f"""
            import math
            from tacosim.games.burrito import *
            WORTH = {{FOOD1: 1, FOOD3: 2.5}}

            def worth(view, move):
                gains = [0] * 2
                gains[move.card % 2] += {self.number(1)}
                return {self.number()} + {self.number()}

            def choose(view, moves):
                return sorted(moves, key=lambda m: worth(view, m))[{self.chance.choice([0, -1, 1])}]
        """


@pytest.mark.parametrize("seed", range(8))
def test_a_generated_script_compiles_and_agrees_with_python(write, seed):
    script = write("bot.py", ScriptWriter(seed).script())
    with warnings.catch_warnings(action="error"):
        compiled = tacosim.run("burrito", script, players=3, games=12, seed=seed)
    for game_id in range(12):
        assert (
            tacosim.replay(compiled, game_id=game_id, debug=True).text == tacosim.replay(compiled, game_id=game_id).text
        )
