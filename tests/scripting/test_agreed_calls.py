"""Every library call that may be compiled gives Python's value or Python's error."""

import math
import re
import warnings

import numpy as np
import pytest
from hypothesis import given, strategies as st

from scripting.test_translation import both_forms
from tacosim.jit import faithful
from tacosim.runs import checks

pytestmark = pytest.mark.slow

# `i` holds four whole numbers and `f` four floats; `a` and `b` are whole, and `x` is a float. T stands for each array.
START = "i = np.array([a, b, len(xs), 2]); f = i * 0.75 - 1; x = a / 8\n"
OF_AN_ARRAY = """abs all amax amin any argmax argmin argwhere around asarray average ceil copy cos count_nonzero
    cumprod cumsum diag diff exp exp2 expm1 fabs flatnonzero flip floor isfinite isinf isnan logical_not max mean
    median min nanmax nanmean nanmin nansum negative ones_like prod ptp ravel rint round sign sin sort square std sum
    tanh transpose trunc unique var zeros_like arctan""".split()
OF_TWO_ARRAYS = """add append arctan2 equal fmax fmin greater greater_equal hypot isclose isin less less_equal
    logaddexp logical_and logical_or maximum minimum multiply not_equal outer subtract array_equal""".split()
OF_A_FLOAT = """acos acosh asin asinh atan atanh ceil cos cosh degrees erf erfc exp expm1 fabs floor gamma isfinite
    isinf isnan lgamma log log10 log1p log2 radians sin sinh sqrt tan tanh trunc""".split()
CALLS = [
    *(f"np.{name}(T)" for name in OF_AN_ARRAY),
    *(f"np.{name}(T, i[::-1].copy())" for name in OF_TWO_ARRAYS),
    *(f"np.{name}(T * T + 1)" for name in ("log", "log10", "log1p", "log2", "sqrt")),
    *(f"np.{name}(T, 3)" for name in ("divide", "floor_divide", "mod", "power", "repeat", "roll", "delete", "take")),
    *(f"np.{name}((T, i))" for name in ("concatenate", "hstack", "stack", "vstack")),
    *(
        f"T.{name}()"
        for name in "all any argmax argmin copy cumsum flatten max mean min prod ravel std sum var".split()
    ),
    *("np.clip(T, -0.5, 1.5)", "T.clip(-1, 2)", "np.where(T > 0, T, 0.5)", "np.nonzero(T)[0]", "T.nonzero()[0]"),
    *("np.argsort(T, kind='mergesort')", "T.argsort(kind='mergesort')", "np.searchsorted(np.sort(T), x)"),
    *("np.percentile(T, 30)", "np.quantile(T, 0.3)", "np.full_like(T, 2.5)", "np.empty_like(T).size", "T.take(1)"),
    *("np.reshape(T, (2, 2))[1]", "T.reshape(2, 2).transpose()[1]", "T.astype(np.int64)", "T[:1].item()"),
    "np.allclose(T, T[::-1].copy())",
    *("np.digitize(T, np.arange(3))", "np.interp(x, np.arange(4), T)", "np.bincount(np.abs(i), f)", "np.array([a, x])"),
    *("np.dot(f, f)", "f.dot(f)", "np.linalg.norm(f)", "np.arange(a, b, 0.5)", "np.linspace(a, b, 4)", "np.eye(2)"),
    *("np.full(2, x)", "np.zeros(2)", "np.ones(2, np.int64)", "np.empty(3).size", "np.round(f / 3, 1)"),
]
STEPS = [
    *(f"return math.{name}(x)" for name in OF_A_FLOAT),
    "return math.atan2(a, b) + math.copysign(a, x) + math.gcd(a, b) + math.hypot(a, x) + math.pow(a, 2)",
    *(f"return operator.{name}(a, b)" for name in "add eq ge gt le lt mul ne sub truediv".split()),
    "return operator.neg(a) + abs(x) + all(xs) + any(xs) + bool(a) + divmod(a, b)[1]",
    "return float(a) + int(x * 3) + ord('a') + len(tuple((a, b)))",
    "return digits([n * v for n, v in enumerate(xs)]) + digits([p * q for p, q in zip(xs, range(a))])",
    "return digits(list(map(negated, xs))) + digits(list(filter(negated, xs))) + next(iter(xs)) if len(xs) else 0",
    "return max(a, x) + min(a, b) + pow(a, 2) + round(x) + digits(reversed(sorted(xs))) + sum(xs[slice(1, 3)])",
    "if a > 99: print(a)\nreturn isinstance(a, int) + 2 * isinstance(x, int)",
    "return 'ab'.startswith('a') + 'ab'.endswith('a')",
    "i.sort(); f.fill(x); return digits(i) + f[0]",
    "ys = list(xs); ys.append(a); ys.extend([b]); ys.insert(b, a); ys.reverse(); return digits(ys) + ys.count(a)",
    "ys = list(xs); ys.remove(a); return ys.index(b) + ys.pop() + digits(ys.copy())",
    "ys = list(xs); ys.clear(); return len(ys)",
    "s = set(xs); s.add(a); s.discard(b); s.update(xs[:1]); t = {a, b}\n"
    "return digits([len(s.union(t)), len(s.difference(t)), len(s.intersection(t))])",
    "s, t = set(xs), {a, b}\nreturn s.isdisjoint(t) + 2 * t.issubset(s) + 4 * t.issuperset(s)",
    "c = Counter(xs); return digits([k + 3 * n for k, n in c.most_common(2)]) + c[a]",
    "return TABLE.get(a, 0) + digits(TABLE.keys()) + sum(TABLE.values()) + sum(k * v for k, v in TABLE.items())",
]
DRAWS = """random.random() random.uniform(1,2) random.randint(0,7) random.randrange(2,20,3) random.getrandbits(40)
    random.gauss(0,1) random.normalvariate(0,1) random.triangular(0,1,.2) random.betavariate(2,3)
    random.gammavariate(2,3) random.weibullvariate(1,2) random.choice([1,5,9]) np.random.random()
    np.random.random_sample() np.random.rand(2).sum() np.random.randn() np.random.randint(2,9) np.random.uniform(1,2)
    np.random.normal(0,1) np.random.standard_normal() np.random.choice(5) np.random.permutation(5)[1]
    np.random.beta(2,3) np.random.binomial(100,.4) np.random.poisson(30) np.random.exponential(2) np.random.gamma(2,3)
    np.random.gumbel(0,1) np.random.laplace(0,1) np.random.logistic(0,1) np.random.lognormal(0,1)
    np.random.geometric(.3) np.random.triangular(0,.2,1) np.random.dirichlet(np.ones(3))[0]
    np.random.multinomial(5,np.ones(3)/3)[0] np.random.hypergeometric(5,6,3)""".split()
SHUFFLING = "ys = [1, 2, 3, 4]; random.shuffle(ys); zs = np.arange(5); np.random.shuffle(zs)\n"
SMALL = st.integers(-9, 9)


def test_every_call_that_may_be_compiled_is_tried():
    text = " ".join([*CALLS, *STEPS, *DRAWS, SHUFFLING])
    for module, names in faithful.NAMES.items():
        prefix = "" if module.__name__ == "builtins" else module.__name__.replace("numpy", "np") + "."
        assert [name for name in names.split() if not re.search(rf"(?<![\w.]){prefix}{name}\(", text)] == []
    assert [name for name in faithful.METHODS if not re.search(rf"(?<!np)\.{name}\(", text)] == []


def agree(bodies):
    """The bodies are compiled as one function, in which `pick` chooses one."""
    python, compiled = both_forms(
        START
        + "".join(f"if pick == {n}:\n    " + body.replace("\n", "\n    ") + "\n" for n, body in enumerate(bodies))
        + "return 0.0",
    )

    @given(st.lists(SMALL, max_size=6), SMALL, SMALL)
    def check(xs, a, b):
        for pick, body in enumerate(bodies):
            with warnings.catch_warnings(action="ignore"):
                expected, found = python(xs, a, b, pick), compiled(xs, a, b, pick)
            is_number = isinstance(expected, float) and isinstance(found, float)
            assert found == expected or (is_number and math.isclose(found, expected, rel_tol=1e-9, abs_tol=1e-9)), body

    check()


def in_groups(items, size):
    return [items[start : start + size] for start in range(0, len(items), size)]


@pytest.mark.parametrize("calls", in_groups(CALLS, 12), ids=lambda calls: calls[0])
def test_numpy_agrees(calls):
    typed = dict.fromkeys(re.sub(r"\bT\b", array, call) for call in calls for array in "if")
    agree([f"return folded(np.asarray({call}))" for call in typed])


@pytest.mark.parametrize("steps", in_groups(STEPS, 20), ids=range(len(in_groups(STEPS, 20))))
def test_built_ins_and_methods_agree(steps):
    agree(steps)


def test_random_draws_are_the_same_from_the_same_state(write):
    from tacosim.scripts.load import load_file

    body = f"{SHUFFLING}return digits(ys) + digits(zs) + " + " + ".join(
        f"{n} * {each}" for n, each in enumerate(DRAWS, 1)
    )
    python, compiled = both_forms(body)
    text = "import random\nimport numpy as np\ndef rate(view, move):\n    " + body.replace("\n", "\n    ")
    script = load_file(write("bot.py", text))
    found = set()
    for _ in range(20):
        with checks.drawing_from(checks.compiled_state(), script):
            expected = python([], 0, 0, 0)
        found.add(value := compiled([], 0, 0, 0))
        assert np.isclose(value, expected, rtol=1e-12)
    assert len(found) == 20
