"""The library calls that a script may have compiled. A test compares each one with Python."""

import builtins
import math
import operator
import random
from typing import Any

import numpy as np

NAMES = {
    builtins: """abs all any bool divmod enumerate filter float int isinstance iter len list map max min next ord pow
        print range reversed round set slice sorted sum tuple zip""",
    math: """acos acosh asin asinh atan atan2 atanh ceil copysign cos cosh degrees erf erfc exp expm1 fabs floor
        gamma gcd hypot isfinite isinf isnan lgamma log log10 log1p log2 pow radians sin sinh sqrt tan tanh trunc""",
    operator: "add eq ge gt le lt mul ne neg sub truediv",
    random: """betavariate choice gammavariate gauss getrandbits normalvariate randint random randrange shuffle
        triangular uniform weibullvariate""",
    np: """abs add all allclose amax amin any append arange arctan arctan2 argmax argmin argsort argwhere around array
        array_equal asarray average bincount ceil clip concatenate copy cos count_nonzero cumprod cumsum delete diag
        diff digitize divide dot empty empty_like equal exp exp2 expm1 eye fabs flatnonzero flip floor floor_divide
        fmax fmin full full_like greater greater_equal hstack hypot interp isclose isfinite isin isinf isnan less
        less_equal linspace log log10 log1p log2 logaddexp logical_and logical_not logical_or max maximum mean median
        min minimum mod multiply nanmax nanmean nanmin nansum negative nonzero not_equal ones ones_like outer
        percentile power prod ptp quantile ravel repeat reshape rint roll round searchsorted sign sin sort sqrt square
        stack std subtract sum take tanh transpose trunc unique var vstack where zeros zeros_like""",
    np.linalg: "norm",
    np.random: """beta binomial choice dirichlet exponential gamma geometric gumbel hypergeometric laplace logistic
        lognormal multinomial normal permutation poisson rand randint randn random random_sample shuffle
        standard_normal triangular uniform""",
}
FUNCTIONS: set[Any] = {getattr(module, name) for module, names in NAMES.items() for name in names.split()}
# The methods of arrays, lists, sets, dicts and text.
METHODS = """all any argmax argmin argsort astype clip copy cumsum dot fill flatten item max mean min nonzero prod
    ravel reshape sort std sum take transpose var append clear count extend index insert pop remove reverse add
    difference discard intersection isdisjoint issubset issuperset union update get items keys values endswith
    startswith""".split()
