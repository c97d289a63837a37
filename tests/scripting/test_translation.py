"""Each rule of the translator against CPython, on drawn numbers."""

import functools
import linecache
import math
import textwrap
import warnings

import numpy as np
import pytest
from hypothesis import given, strategies as st
from numba import types

from tacosim.jit.build import SCRIPT_OPTIONS, EntryPoint
from tacosim.scripts.python.translator import Translator

HEADER = """
import math, operator, random
import numpy as np
from collections import Counter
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
def negated(x):
    return -x
def folded(array):
    return digits(array.ravel() * 1.0) + array.size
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
    "reversed sees changes": """
        ys, zs, total = list(xs), np.array([a, b, 1]), 0
        for n, y in enumerate(reversed(ys)):
            ys[0] += y
            if n == a:
                ys.pop(), ys.pop()
            total = total * 3 + y
        for z in reversed(zs):
            zs[0] += z
        return total + zs[0] + digits(reversed(range(b))) + digits(reversed((a, 2)))
    """,
    "items see changes": """
        d, total = {1: a, 2: b}, 0
        for key, value in d.items():
            d[2] = value + 1
            total += key * value
        return total
    """,
    "overlapping slices": """
        zs = np.array([a, b, 1, 2])
        zs[1:] += zs[:-1]
        zs[1:] = zs[:-1]
        zs *= zs[::-1]
        return digits(zs)
    """,
    "float32": """
        zs = np.array([a / 7, b / 3, 0.1]).astype(np.float32)
        total = 0.0
        for z in np.maximum(zs * 0.3 + b, 0.1):
            total += z * a + 0.7
        return zs[0] ** 2 + (zs[2] > 0.1) + total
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


def both_forms(body):
    """Each gives a function's value as a float, or the type of its error."""
    name = f"sample {hash(body)}"
    text = f"{HEADER}\ndef sample(xs, a, b, pick):\n{textwrap.indent(textwrap.dedent(body), '    ')}\n"
    linecache.cache[name] = (len(text), None, text.splitlines(True), name)
    scope = {"__name__": __name__}
    with warnings.catch_warnings(action="ignore"):
        exec(compile(text, name, "exec"), scope)
    translated = Translator({name: text}, {"floats"}).function(scope["sample"])

    def entry(xs, a, b, pick, result):
        result[0] = translated(xs, a, b, pick)
        return 0

    arguments = (types.int64[::1], types.int64, types.int64, types.int64, types.float64[::1])
    call = EntryPoint(entry, arguments, None, options=SCRIPT_OPTIONS).call

    def compiled(xs, a, b, pick):
        result = np.zeros(1)
        call(np.array(xs, np.int64), a, b, pick, result)
        return result[0]

    return functools.partial(outcome, scope["sample"]), functools.partial(outcome, compiled)


@pytest.mark.parametrize("name", IDIOMS)
@pytest.mark.slow
def test_an_idiom_gives_pythons_value_or_error(name):
    python, compiled = both_forms(IDIOMS[name])

    @given(st.lists(SMALL, max_size=6), SMALL, SMALL)
    def agree(xs, a, b):
        expected, found = python(xs, a, b, 0), compiled(xs, a, b, 0)
        assert found == expected or math.isclose(found, expected, rel_tol=1e-15)

    agree()
