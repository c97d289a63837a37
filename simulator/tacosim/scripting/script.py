"""A loaded strategy script: its function, its parameters, and what identifies it."""

import importlib
import inspect
import math
import numbers
import random
import secrets
import sys
import types
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

import tacosim.strategies
from tacosim import limits, toolkit
from tacosim.engine.game import Game
from tacosim.errors import InputError, ScriptError, unknown
from tacosim.games import GAMES, find_game
from tacosim.learning.search import searched_choice
from tacosim.games import module_of
from tacosim.scripting.reach import BUILT_INS, GENERATORS, Reach, digest
from tacosim.scripting.snapshot import Snapshot
from tacosim.scripting.source import SCRIPTING_VERSION, Source, run_file

FORMS = ("rate", "choose")
PLAYOUT_HELPERS = (toolkit.playout, toolkit.playout_choice, toolkit.playout_round, toolkit.world_hand, searched_choice)
MASTER_HELPERS = (toolkit.master_chance, toolkit.master_choice, toolkit.master_win_chance)
USUAL_PLAYOUT = "expert"  # a user's game has none, and takes master
TRAINING = "training"  # a parameter of every script that asks master, unless it has its own of that name
Params = dict[str, int | float]


def _is_number(value: Any) -> bool:
    is_real: bool = isinstance(value, numbers.Real) and not isinstance(value, bool)
    return is_real and abs(value) <= sys.float_info.max


class Script:
    def __init__(self, function: Any, form: str, namespace: Mapping[str, Any], source: Source) -> None:
        self.function: Callable[..., Any] = getattr(function, "py_func", function)
        self.form, self.source = form, source
        self.name = source.name
        self.place = source.path or source.name
        if not isinstance(self.function, types.FunctionType) or not _takes_two(self.function):
            second = "move" if form == "rate" else "moves"
            raise ScriptError(f"{self.place}: {form} must be a plain function, def {form}(view, {second}).")
        reached = self.reached = Reach(self.function)
        self.uses_playouts, self.uses_master = reached.has(*PLAYOUT_HELPERS), reached.has(*MASTER_HELPERS)
        self.uses_search = reached.has(searched_choice)
        self.generators = [value for _, value in reached.met.values() if isinstance(value, GENERATORS)]
        self.uses_library_random = (
            bool(self.generators) or reached.has(random, np.random) or (reached.has(np) and "random" in reached.names)
        )
        # A script that builds on others takes over their settings, and its own come last.
        scopes: list[Mapping[str, Any]] = [
            each.__globals__ for each in reached.functions if each.__globals__ is not self.function.__globals__
        ]
        scopes += [self.function.__globals__, namespace] if source.path else [namespace]
        declaring = [namespace] if namespace.get("GAME") else scopes
        self.games = {str(scope["GAME"]).strip().lower() for scope in declaring if scope.get("GAME")}
        self.playout: str = next((s["PLAYOUT"] for s in reversed(scopes) if "PLAYOUT" in s), USUAL_PLAYOUT)
        self.asks_master = self.uses_master
        self.is_ours = self.function.__module__.startswith(BUILT_INS) and source.built_in
        self.defaults = self._read_params(self._merged(scopes, "PARAMS"))
        self.ranges = self._read_ranges(self._merged(scopes, "RANGES"))
        self._identify()

    def _identify(self) -> None:
        """`code_key` names the machine code, and `digest` the play. If they cannot be exact, they are unique."""
        self.loaded_globals = Snapshot(self.reached)
        unique = "" if self.reached.is_exact else secrets.token_hex(8)
        kinds = [(name, type(value).__name__) for name, value in self.defaults.items()]
        self.code_key = digest(self.form, kinds, self.reached.text, unique)
        source = self.source
        values = Reach(self.function, lasting=True) if source.files else self.reached
        settings = (self.form, self.defaults, self.playout)
        source.is_exact, source.version = self.reached.is_exact, SCRIPTING_VERSION
        source.fingerprint = digest(
            source.name, *(() if source.built_in else (source.files, source.data, values.text, settings))
        )
        self.digest = source.fingerprint + unique

    def _merged(self, scopes: list[Mapping[str, Any]], name: str) -> dict[str, Any]:
        if not all(isinstance(scope.get(name, {}), dict) for scope in scopes):
            raise ScriptError(f"{self.place}: {name} must be a dict, with a parameter's name for each key.")
        return {key: value for scope in scopes for key, value in scope.get(name, {}).items()}

    def _read_params(self, given: dict[str, Any]) -> Params:
        if len(given) > limits.PARAMS:
            raise ScriptError(f"{self.place} has {len(given)} parameters, and the limit is {limits.PARAMS}.")
        for name, value in given.items():
            if not (isinstance(name, str) and name.isidentifier() and _is_number(value) and abs(value) < 2**63):
                raise ScriptError(
                    f"{self.place}: PARAMS cannot have {name!r}: {value!r}. Use a Python name and an int or float."
                )
        return {name: int(v) if isinstance(v, numbers.Integral) else float(v) for name, v in given.items()}

    def _read_ranges(self, given: dict[str, Any]) -> dict[str, tuple[float, float]]:
        for name, bounds in given.items():
            if name not in self.defaults:
                raise unknown("parameter", name, self.defaults, f" in the RANGES of {self.place}")
            is_pair = isinstance(bounds, tuple | list) and len(bounds) == 2 and all(map(_is_number, bounds))
            if not is_pair or not bounds[0] <= self.defaults[name] <= bounds[1]:
                raise ScriptError(
                    f"{self.place}: the range of {name} must be (lowest, highest), around {self.defaults[name]}."
                )
        return {name: (bounds[0], bounds[1]) for name, bounds in given.items()}

    def playout_in(self, game: Game) -> str:
        return "master" if game.definition and self.playout == USUAL_PLAYOUT else str(self.playout)

    def prepare_for(self, game: Game) -> None:
        if self.games and not {game.name, f"{game.name}.py"} & self.games:
            raise ScriptError(f"{self.name} is a script for {min(self.games)}, not {game.name}. See its GAME line.")
        if self.uses_playouts:
            self.asks_master |= load_built_in(game, self.playout_in(game).partition(":")[0], False).uses_master

    def clean_param(self, name: str, value: Any) -> int | float:
        defaults, ranges = self.defaults, self.ranges
        if self.asks_master and TRAINING not in defaults:
            defaults, ranges = defaults | {TRAINING: 1}, ranges | {TRAINING: (1, limits.TRAININGS)}
        if name not in defaults:
            raise unknown("parameter", name, defaults, f" of {self.name}")
        is_whole = isinstance(defaults[name], int)
        lowest, highest = ranges.get(name, (-(2**63), 2**63 - 1) if is_whole else (-math.inf, math.inf))
        if not _is_number(value) or (is_whole and value % 1) or not lowest <= value <= highest:
            bounds = f" from {lowest} to {highest}" if name in ranges else ""
            kind = "whole number" if is_whole else "number"
            raise InputError(f"{name} of {self.name} cannot be {value!r}. Write a {kind}{bounds}.")
        return int(value) if is_whole else float(value)


def _takes_two(function: Callable[..., Any]) -> bool:
    try:
        inspect.signature(function).bind(None, None)
    except TypeError:
        return False
    return True


def from_module(module: types.ModuleType, source: Source) -> Script:
    forms = [form for form in FORMS if hasattr(module, form)]
    # One of the two may have been imported, to build on.
    if len(forms) == 2:
        forms = [form for form in forms if getattr(getattr(module, form), "__module__", "") == module.__name__]
    if len(forms) != 1:
        raise ScriptError(
            f"{source.path} must define exactly one of rate(view, move) and choose(view, moves). "
            "`tacosim new GAME FILE` writes an example."
        )
    return Script(getattr(module, forms[0]), forms[0], vars(module), source)


def load_file(path: Path) -> Script:
    return from_module(*run_file(path))


def load_function(function: Any) -> Script:
    """A function from a notebook cell. It is a `choose` if it is so named, or if it takes `moves`."""
    plain = getattr(function, "py_func", function)
    takes_moves = plain.__name__ != "rate" and list(inspect.signature(plain).parameters)[1:2] == ["moves"]
    form = "choose" if plain.__name__ == "choose" or takes_moves else "rate"
    # A notebook's globals serve many functions, so one takes only the settings that it can use.
    names = ("PLAYOUT", "PARAMS", "RANGES") if "params" in Reach(plain).names else ("PLAYOUT",)
    namespace = {name: plain.__globals__[name] for name in names if name in plain.__globals__}
    return Script(plain, form, namespace, Source(plain.__name__, is_interpreted=hasattr(plain, "is_interpreted")))


def built_in_files(game: Game) -> dict[str, Path]:
    root = Path(tacosim.strategies.__file__).parent
    paths = [path for folder in ("common", game.engine.name) for path in sorted((root / folder).glob("[a-z]*.py"))]
    return {path.stem: path for path in paths}


def load_built_in(game: Game, name: str, is_prepared: bool = True) -> Script:
    script = _own_casual(game) if name == "casual" and game.definition else None
    script = script or _load_ours(game, name)
    if is_prepared:
        script.prepare_for(game)
    return script


def _own_casual(game: Game) -> Script | None:
    """A user's game may define it. Its text is stored with the game's."""
    module = module_of(game)
    if not getattr(module, "casual", None):
        return None
    script = Script(module.casual, "choose", {}, Source("casual", True, None, {"casual": "in the game's file"}))
    script.place = module.casual.__code__.co_filename
    return script


def _load_ours(game: Game, name: str) -> Script:
    files = built_in_files(game)
    if name not in files:
        if owner := next((other for other in GAMES if name in built_in_files(find_game(other))), None):
            raise InputError(f"{name} is a strategy for {owner}, not {game.name}. See `tacosim list {game.typed}`.")
        raise unknown(f"{game.name} strategy", name, files)
    path = files[name]
    module = importlib.import_module(f"tacosim.strategies.{path.parent.name}.{name}")
    return from_module(module, Source(name, True, None, {path.name: path.read_text(encoding="utf-8")}))
