"""Strategies, from the way that users name them, and as they are stored or sent."""

import contextlib
import inspect
import os
import pickle
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from tacosim.engine.game import Game
from tacosim.errors import InputError, ScriptError
from tacosim.games import GAMES, find_game
from tacosim.houserules.resolve import parse_assignments
from tacosim.learn.players import SUFFIX, SavedPlayer, read_player
from tacosim.options import StrategySpec, StrategySpecs
from tacosim.scripts.load import (
    TRAINING,
    Params,
    Script,
    Source,
    built_in_files,
    from_module,
    load_built_in,
    load_file,
    load_function,
    run_stored,
)

# A strategy: a script with its parameters, from the way that users name one.

NETWORK = "network"  # like a parameter, it names a saved player for a script to ask in master's place
WITH_NETWORK = re.compile(rf"(.+):(.*,)?\s*{NETWORK}\s*=\s*(.+\{SUFFIX})\s*(,.*)?", re.IGNORECASE)


@dataclass(frozen=True)
class Strategy:
    script: Script
    name: str
    overrides: Params = field(default_factory=dict)
    saved: SavedPlayer | None = None  # played in the place of master's own weights
    saved_as: str | None = None  # how a command line names it with that saved player

    @property
    def is_learned(self) -> bool:
        """True if its script, or that script's playouts, will ask a network."""
        return bool(self.saved or self.script.asks_master)

    @property
    def training(self) -> int | None:
        """The training of master that it names, if any."""
        if TRAINING in self.script.defaults or TRAINING not in self.overrides:
            return None
        return int(self.overrides[TRAINING])

    @property
    def params(self) -> Params:
        return self.script.defaults | self.overrides

    @property
    def label(self) -> str:
        return with_params(self.name, self.overrides)

    def but(self, overrides: Mapping[str, Any]) -> "Strategy":
        cleaned = {name: self.script.clean_param(name, value) for name, value in overrides.items()}
        changed = replace(self, overrides=self.overrides | cleaned)
        if self.saved and changed.training:
            raise InputError(f"{self.name} plays by its own weights, so it takes no training. Drop one or the other.")
        return changed


def with_params(name: str, params: Params) -> str:
    """A strategy as the command line takes it."""
    listed = ",".join(f"{key}={repr(value).removesuffix('.0')}" for key, value in params.items())
    separator = "," if f":{NETWORK}=" in name else ":"
    return f"{name}{separator}{listed}" if listed else name


def spec_list(specs: StrategySpecs) -> list[Any]:
    if specs is None:
        return []
    has_params = isinstance(specs, tuple) and len(specs) == 2 and isinstance(specs[1], Mapping)
    if isinstance(specs, list | tuple) and not has_params:
        return [spec for each in specs for spec in spec_list(each)]
    return [specs]


def _split(spec: Any) -> tuple[Any, Mapping[str, Any]]:
    if isinstance(spec, tuple):
        name, inline = _split(spec[0])
        return name, {**inline, **spec[1]}
    if isinstance(spec, str) and (found := WITH_NETWORK.fullmatch(spec.strip())):
        name, before, path, after = found.groups("")
        return name, {**parse_assignments(list(filter(None, (before + after).split(",")))), NETWORK: path}
    if (
        isinstance(spec, str)
        and ":" in spec
        and not os.path.exists(spec)
        and not spec.lower().endswith((".py", SUFFIX))
    ):
        name, _, listed = spec.rpartition(":")
        return name, parse_assignments(listed.split(",")) if listed else {}
    if not (isinstance(spec, str | os.PathLike) or inspect.isfunction(getattr(spec, "py_func", spec))):
        raise InputError(f"{spec!r} is no strategy. Give a built-in's name, a script's path or a function.")
    return spec, {}


def _is_saved_player(name: Any) -> bool:
    return isinstance(name, str | os.PathLike) and str(name).strip().lower().endswith(SUFFIX)


def _load(game: Game, name: Any) -> Script:
    if not isinstance(name, str | os.PathLike):
        return load_function(name)
    if _is_saved_player(name):
        return load_built_in(game, "master")
    plain = str(name).strip().lower()
    is_path = isinstance(name, os.PathLike) or plain.endswith(".py") or "/" in plain or os.path.isfile(name)
    if isinstance(name, str) and (plain in built_in_files(game) or not is_path):
        return load_built_in(game, plain)
    return load_file(Path(name).expanduser())


def load_strategies(game: Game, specs: StrategySpecs) -> list[Strategy]:
    """Load each script once. Different scripts of one name are told apart by their paths, or by number."""
    parts = [_split(spec) for spec in spec_list(specs)]
    scripts = {name: _load(game, name) for name in dict.fromkeys(name for name, _ in parts)}
    names: dict[tuple[str, str], str] = {}
    for typed, script in scripts.items():
        script.prepare_for(game)
        namesakes = {(other.digest, other.place) for other in scripts.values() if other.name == script.name}
        name = script.name
        if len(namesakes) > 1 and not script.source.built_in:
            name = str(typed) if script.source.path else f"{name} #{len(names) + 1}"
        names.setdefault((script.digest, script.place), name)
    strategies = {typed: Strategy(script, names[script.digest, script.place]) for typed, script in scripts.items()}
    paths = {typed: Path(os.path.abspath(Path(typed).expanduser())) for typed in scripts if _is_saved_player(typed)}
    for typed, path in paths.items():
        has_namesake = any(other != path and other.name == path.name for other in paths.values())
        name = str(typed) if has_namesake else path.name
        strategies[typed] = Strategy(scripts[typed], name, saved=read_player(game, path), saved_as=str(path))
    return [_with_settings(game, strategies[typed], settings) for typed, settings in parts]


def _with_settings(game: Game, strategy: Strategy, settings: Mapping[str, Any]) -> Strategy:
    if NETWORK not in settings or NETWORK in strategy.script.defaults:
        return strategy.but(settings)
    if strategy.saved or not strategy.script.asks_master:
        raise InputError(f"{strategy.name} does not ask master, so it takes no {NETWORK}. Try grandmaster.")
    if not _is_saved_player(settings[NETWORK]):
        raise InputError(
            f"{NETWORK} cannot be {settings[NETWORK]!r}. Write the path of a saved player, ending in {SUFFIX}."
        )
    path = Path(os.path.abspath(Path(settings[NETWORK]).expanduser()))
    name, typed = f"{strategy.name}:{NETWORK}={settings[NETWORK]}", strategy.script.source.path or strategy.name
    given = replace(strategy, name=name, saved=read_player(game, path), saved_as=f"{typed}:{NETWORK}={path}")
    return given.but({key: value for key, value in settings.items() if key != NETWORK})


def script_games(spec: StrategySpec) -> list[str]:
    """The games that a strategy can play."""
    name, _ = _split(spec)
    games = [find_game(game) for game in GAMES]
    if _is_saved_player(name):
        return [read_player(None, Path(name).expanduser()).game.typed]
    if owners := [game.name for game in games if name in built_in_files(game)]:
        return owners
    declared = sorted(_load(games[0], name).games)
    if not set(declared) <= set(GAMES):
        raise InputError(f"That script is for {declared[0]}. Give the path of that game's file with --game.")
    return declared or list(GAMES)


def playout_strategy(game: Game, script: Script) -> Strategy:
    """The strategy that plays every seat in a script's playouts."""
    name, overrides = _split(script.playout_in(game))
    policy = load_built_in(game, name)
    if policy.uses_playouts:
        raise ScriptError(f"{script.place}: PLAYOUT must name a built-in that uses no playouts itself.")
    return Strategy(policy, name).but(overrides)


# Scripts that are stored with a plan, or sent to another process.


def load_stored(game: Game, source: Source) -> Script:
    """Run a stored script, which the caller must have reason to trust."""
    if source.built_in:
        return load_built_in(game, source.name)
    script = from_module(*run_stored(source))
    script.place = source.path or source.name
    script.prepare_for(game)
    if source.version == script.source.version and source.fingerprint != script.source.fingerprint:
        raise ScriptError(
            f"{source.name} is not the script that the run began with: data that it loads differs. "
            "Keep each data file under 1 MB and in the script's folder, where it is stored with the run."
        )
    return script


def pack_script(script: Script) -> bytes:
    """What another process needs besides the script's source: nothing for a file, and a function itself."""
    import cloudpickle

    if script.source.files:
        return b""
    settings = {"PARAMS": script.defaults, "RANGES": script.ranges, "PLAYOUT": script.playout}
    # A function that cannot travel should not keep the tables from doing so.
    with contextlib.suppress(Exception), script.loaded_globals.in_force():
        return cloudpickle.dumps((script.function, script.form, settings))
    return b""


def unpack_script(game: Game, source: Source, packed: bytes) -> Script:
    if source.files:
        return load_stored(game, source)
    if not packed:
        raise ScriptError(f"The function {source.name} could not be pickled with this result. Keep its rows with out=.")
    function, form, settings = pickle.loads(packed)
    script = Script(function, form, settings, replace(source))
    script.prepare_for(game)
    if source.is_exact and script.source.fingerprint != source.fingerprint:
        raise ScriptError(
            f"The function {source.name} is not the one that played: a module that it uses holds other values in "
            "this process. Give them to the function itself, as a default argument or in a closure."
        )
    return script
