"""Python's arithmetic, with its errors, where numba's own would give a quiet NaN, an infinity or a zero."""

import math
from collections.abc import Callable
from typing import Any

from numba import types

from tacosim.jit.build import by_type, helper

SPLITTER = 2.0**27 + 1
ROUNDING = ("ceil", "floor", "trunc")
OVERFLOWING = ("cosh", "exp", "expm1", "sinh")
BOUNDED = ("acos", "acosh", "asin", "atanh", "cos", "gamma", "lgamma", "log10", "log1p", "log2", "sin", "sqrt", "tan")


@helper
def finite(number: Any) -> Any:
    """A number that is about to become a whole one."""
    if number != number:
        raise ValueError("cannot convert float NaN to integer")
    if abs(number) == math.inf:
        raise OverflowError("cannot convert float infinity to integer")
    return number


def _rounding(function: Callable[[float], int]) -> Callable[[float], int]:
    return helper(lambda number: function(finite(number)))


def _checked(function: Callable[[float], float], overflows: bool) -> Callable[[float], float]:
    def checked(number: float) -> float:
        result = function(float(number))
        is_infinite = math.isinf(result) and math.isfinite(number)
        if is_infinite and overflows:
            raise OverflowError("math range error")
        if is_infinite or (result != result and number == number):
            raise ValueError("math domain error")
        return result

    return helper(checked)


natural_log = _checked(math.log, overflows=False)


@helper
def log(number: float, base: Any = None) -> float:
    if base is None:
        return natural_log(number)
    return natural_log(number) / natural_log(base)


@helper
def math_pow(base: float, exponent: float) -> float:
    result = math.pow(float(base), float(exponent))
    if math.isfinite(base) and math.isfinite(exponent) and not math.isfinite(result):
        if result != result or base == 0:
            raise ValueError("math domain error")
        raise OverflowError("math range error")
    return result


@helper
def float_power(base: float, exponent: float) -> float:
    if base == 0 and exponent < 0:
        raise ZeroDivisionError("0.0 cannot be raised to a negative power")
    if base < 0 and exponent % 1 > 0:
        raise ValueError("a negative number to a fractional power is a complex number")
    return math_pow(base, exponent)


def power(base: Any, exponent: Any, must_be_whole: bool = False) -> Any:
    """`**`. Whole numbers give a float unless a whole one is needed, since the exponent may be negative."""
    return base**exponent


@by_type(power, prefer_literal=True)
def _power(base: Any, exponent: Any, must_be_whole: Any = False) -> Any:
    kinds = [types.unliteral(each) for each in (base, exponent)]
    if types.float32 in kinds or not all(isinstance(each, types.Number | types.Boolean) for each in kinds):
        return lambda base, exponent, must_be_whole=False: base**exponent
    if isinstance(must_be_whole, types.Boolean) and not any(isinstance(each, types.Float) for each in kinds):

        def whole_power(base: Any, exponent: Any, must_be_whole: bool = False) -> Any:
            if exponent < 0:
                raise TypeError("a negative power is a float, and a whole number is needed here")
            return int(base) ** int(exponent)

        return whole_power
    return lambda base, exponent, must_be_whole=False: float_power(base, exponent)


def shift_count(places: Any) -> Any:
    """The right side of a shift. Past 63 places, the processor would start again from 0."""
    return places


@by_type(shift_count)
def _shift_count(places: Any) -> Any:
    def checked(places: Any) -> Any:
        if places < 0:
            raise ValueError("negative shift count")
        return min(places, 63)

    return checked if isinstance(places, types.Integer) else lambda places: places


@helper
def _product_error(first: float, second: float) -> float:
    """What rounding took from a product, by Dekker's splitting."""
    first_high = first * SPLITTER - (first * SPLITTER - first)
    second_high = second * SPLITTER - (second * SPLITTER - second)
    first_low, second_low = first - first_high, second - second_high
    error = first_high * second_high - first * second + first_high * second_low + first_low * second_high
    return error + first_low * second_low


@helper
def _round_to_places(number: float, places: int) -> float:
    scale = 10.0 ** abs(places)
    scaled = number * scale if places >= 0 else number / scale
    if not abs(scaled) < 2.0**52:
        return number
    # 0.35 lies below its decimal, but ten times it rounds to exactly 3.5.
    if scaled % 1 == 0.5 and places > 0 and _product_error(number, scale) != 0:
        scaled += math.copysign(0.25, _product_error(number, scale))
    return round(scaled) / scale if places >= 0 else round(scaled) * scale


def rounded(number: Any, places: Any = None) -> Any:
    return round(number, places)


@by_type(rounded)
def _rounded(number: Any, places: Any = None) -> Any:
    if places is None:
        return lambda number, places=None: round(finite(float(number)))
    if isinstance(number, types.Float):
        return lambda number, places=None: _round_to_places(number, places)
    return lambda number, places=None: int(_round_to_places(float(number), places))


@helper
def lost_in_adding(total: Any, number: Any) -> Any:
    """What rounding takes from an addition. From Python 3.12 on, `sum` keeps it."""
    if abs(total + number) == math.inf:
        return 0
    return total - (total + number) + number if abs(total) >= abs(number) else number - (total + number) + total


# What compiled scripts call in the place of each of these.
REPLACEMENTS: dict[Any, Any] = {
    **{getattr(math, name): _rounding(getattr(math, name)) for name in ROUNDING},
    **{getattr(math, name): _checked(getattr(math, name), name in OVERFLOWING) for name in OVERFLOWING + BOUNDED},
    math.log: log,
    math.pow: math_pow,
    pow: power,
    round: rounded,
}
