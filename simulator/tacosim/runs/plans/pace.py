"""The options that change no game: how many are played, where, and how patiently."""

import numbers
import re
import sys
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

from tacosim import limits
from tacosim.errors import InputError, unknown
from tacosim.houserules.settings import Whole, plain_text

DEFAULT_TIMEOUT = 20.0
SUFFIXES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9}
GAME_COUNT = re.compile(r"(\d+|[1-9]\d{0,2}(?:[,_ ]\d{3})+|\d+(?:_\d+)+)(\.\d+)?(e\+?\d{1,3})? ?([kmb]?)")


def whole(name: str, value: Any, lowest: int, highest: int) -> int:
    if isinstance(value, numbers.Integral) and not isinstance(value, bool) and lowest <= int(value) <= highest:
        return int(value)
    raise InputError(f"{name} cannot be {value!r}. Write {Whole(lowest, highest).wanted}.")


def game_count(given: Any, name: str = "games") -> int:
    match = GAME_COUNT.fullmatch(plain_text(given).lower()[:100])
    # "1.000" is one to some people and a thousand to others.
    is_clear = match and (match[3] or match[4] or not match[2] or not isinstance(given, str))
    if match and is_clear:
        count = Decimal(re.sub("[,_ ]", "", match[1]) + (match[2] or "") + (match[3] or "")) * SUFFIXES[match[4]]
        if count > limits.MOST_GAMES:
            raise InputError(f"{name} cannot be {given}: the limit is 10^12.")
        if count >= 1 and count % 1 == 0:
            return int(count)
    raise InputError(f"{name} cannot be {given!r}. Write a whole number from 1, such as 5000, 200k, 1m or 1e6.")


def half_width(given: Any) -> float:
    text = plain_text(given)
    try:
        fraction = float(Decimal(text.removesuffix("%")) / (100 if text.endswith("%") else 1))
    except ArithmeticError:
        fraction = 0
    if not 0 < fraction < 0.5:
        raise InputError(f"precision cannot be {given!r}. Write a half-width under 50%, such as 0.1% or 0.001.")
    return fraction


class Pace:
    """The checked options that change no game."""

    def __init__(self, options: Mapping[str, Any], allowed: Any) -> None:
        for name in options:
            if name not in allowed.__annotations__:
                raise unknown("argument", name, allowed.__annotations__)
        given = {name: value for name, value in options.items() if value is not None}
        self.games = game_count(given["games"]) if "games" in given else None
        self.precision = half_width(given["precision"]) if "precision" in given else None
        self.workers = whole(
            "workers",
            given["workers"] if "workers" in given else min(usable_cores(), limits.WORKERS),
            1,
            limits.WORKERS,
        )
        self.scheduler = given.get("scheduler")
        self.progress = bool(given.get("progress", sys.stderr.isatty()))
        self.timeout = given.get("timeout", DEFAULT_TIMEOUT)
        if not (isinstance(self.timeout, numbers.Real) and float(self.timeout) > 0):
            raise InputError(f"timeout cannot be {self.timeout!r}. Write a number of seconds above 0.")


def usable_cores() -> int:
    """This honours a container's quota."""
    import loky

    return loky.cpu_count()
