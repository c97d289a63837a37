"""Running a script's file in a namespace of its own, and the strategy that it defines."""

import base64
import builtins
import contextlib
import functools
import importlib
import inspect
import linecache
import math
import numbers
import os
import random
import secrets
import sys
import tempfile
import threading
import traceback
import types
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from types import ModuleType
from typing import Any

import numpy as np

import tacosim.strategies
from tacosim import limits, toolkit
from tacosim.engine.game import Game
from tacosim.errors import InputError, ScriptError, unknown
from tacosim.files import read_script
from tacosim.games import GAMES, find_game, module_of
from tacosim.learn.search import searched_choice
from tacosim.scripts.identity import BUILT_INS, GENERATORS, Reach, Snapshot, digest

# Running a script's file in a namespace of its own, and keeping the text of all that it read.

MODULE_PREFIX = "tacosim_script."
SCRIPTING_VERSION = 2  # raised by any change to how fingerprints are taken, or to which scripts compile
# A sibling file never stands in for one of these, even if it is called random.py.
RESERVED = sys.stdlib_module_names | {"numpy", "numba", "tacosim"}

_watching = threading.local()


def _under(root: Path, stored_path: str) -> Path:
    """A path of any system, as one inside `root`."""
    path = PureWindowsPath(stored_path)  # which splits at both kinds of slash
    return root.joinpath(*path.parts[1:] if path.anchor else path.parts)


@dataclass
class Source:
    """A script as it is stored. `files` and `data` (in base 64) are named from the script's folder."""

    name: str
    built_in: bool = False
    path: str | None = None
    files: dict[str, str] = field(default_factory=dict)
    data: dict[str, str] = field(default_factory=dict)
    loaded_in: str | None = None  # the working folder, from which it may have named its data
    fingerprint: str | None = None  # of its text, its settings and all the values that it reads
    is_exact: bool = True  # false if it reads something that the fingerprint cannot cover
    is_interpreted: bool = False  # by its own wish, or as it was when its run began
    version: int = 1  # the SCRIPTING_VERSION that loaded it

    def is_same_as(self, other: "Source") -> bool:
        return self.is_exact and other.is_exact and self.fingerprint == other.fingerprint

    def contents(self) -> dict[str, bytes]:
        texts = {name: text.encode() for name, text in self.files.items()}
        return texts | {name: base64.b64decode(content) for name, content in self.data.items()}

    def is_on_disk(self) -> bool:
        """True if the same files still lie where they were. This runs nothing."""
        if self.path is None or not os.path.isabs(self.path) or Path(self.path).name not in self.files:
            return False
        folder = Path(self.path).parent
        try:
            same_text = all(read_script(folder / name) == text for name, text in self.files.items())
            return same_text and all((folder / name).read_bytes() == self.contents()[name] for name in self.data)
        except (InputError, OSError):
            return False

    def unpack(self, root: Path) -> tuple[Path, Path]:
        """Write the files under `root`, laid out as they were. Returns the script and its working folder."""
        script, working = (_under(root, path or "") for path in (self.path, self.loaded_in))
        targets = {script.parent / name: content for name, content in self.contents().items()}
        if not all(path.resolve().is_relative_to(root.resolve()) for path in (*targets, working)):
            raise ScriptError(f"The stored script {self.name} is damaged: it names a file outside its folder.")
        for target, content in targets.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(content)
        working.mkdir(parents=True, exist_ok=True)
        return script, working


@contextlib.contextmanager
def own_random_state() -> Iterator[None]:
    """Leave the caller's generators, in `random`, NumPy and torch, as they were."""
    python_state, numpy_state = random.getstate(), np.random.get_state()
    try:
        with sys.modules["torch"].random.fork_rng(devices=[]) if sys.modules.get("torch") else contextlib.nullcontext():
            yield
    finally:
        random.setstate(python_state)
        np.random.set_state(numpy_state)


@functools.cache
def _watch_opened_files() -> None:
    def note(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and hasattr(_watching, "opened"):
            file, _, flags = arguments
            if isinstance(file, str | os.PathLike) and not flags & os.O_WRONLY:
                _watching.opened.append(os.path.abspath(file))

    sys.addaudithook(note)


class _Importer:
    """Imports siblings afresh for each load, so edits take effect and two scripts share no module."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files: dict[str, str] = {}
        self.modules: dict[str, ModuleType] = {}

    def execute(self, name: str, path: Path) -> ModuleType:
        module = self.modules[name] = ModuleType(MODULE_PREFIX + name)
        module.__file__ = str(path)
        vars(module)["__builtins__"] = vars(builtins) | {"__import__": self.import_module}
        if os.path.isdir(path):
            return module
        text = self.files[path.relative_to(self.folder).as_posix()] = read_script(path)
        linecache.cache[str(path)] = (len(text), None, text.splitlines(keepends=True), str(path))
        sys.modules[module.__name__] = module  # dataclasses look their module up
        exec(compile(text, str(path), "exec", dont_inherit=True), vars(module))
        return module

    def sibling(self, name: str) -> ModuleType | None:
        if name in self.modules:
            return self.modules[name]
        stem = self.folder.joinpath(*name.split("."))
        for path in (stem.with_suffix(".py"), stem / "__init__.py", stem):
            if path.is_file() if path.suffix else any(path.glob("*.py")):
                module = self.execute(name, path)
                parent, _, child = name.rpartition(".")
                if parent:
                    setattr(self.sibling(parent), child, module)
                return module
        return None

    def import_module(
        self, name: str, scope: Any = None, local: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        if level:
            package = Path(scope["__file__"]).relative_to(self.folder).parts[:-level]
            name = ".".join([*package, name]).strip(".")
        top = name.partition(".")[0]
        if not name:
            module: ModuleType | None = ModuleType(MODULE_PREFIX)
        elif top in RESERVED or self.sibling(top) is None:
            return builtins.__import__(name, scope, local, fromlist)
        else:
            module = self.sibling(name)
        if module is None:
            raise ModuleNotFoundError(f"No module named '{name}'")
        for child in fromlist or ():
            if not hasattr(module, child) and (found := self.sibling(f"{name}.{child}".strip("."))):
                setattr(module, child, found)
        return module if fromlist else self.modules[top]


def describe_failure(error: BaseException, files: Collection[str]) -> tuple[str, str]:
    """The innermost place in `files` that an exception passed through, if any, and its cause."""
    if isinstance(error, SyntaxError):
        return f"{error.filename}, line {error.lineno}", f"SyntaxError: {error.msg}"
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename in files]
    place = f"{frames[-1].filename}, line {frames[-1].lineno}" if frames else ""
    return place, f"{type(error).__name__}: {error}".rstrip(": ")


def _data_files(opened: list[str], folder: Path) -> dict[str, str]:
    paths = {Path(name) for name in opened if not name.endswith((".py", ".pyc"))}
    return {
        path.relative_to(folder).as_posix(): base64.b64encode(path.read_bytes()).decode()
        for path in sorted(paths)
        if path.is_relative_to(folder) and path.is_file() and path.stat().st_size <= limits.FILE_BYTES
        if "site-packages" not in path.relative_to(folder).parts
    }


def run_file(path: Path) -> tuple[ModuleType, Source]:
    path = Path(os.path.abspath(path))
    importer = _Importer(path.parent)
    _watch_opened_files()
    _watching.opened = opened = list[str]()
    try:
        with own_random_state():
            random.seed(0)
            np.random.seed(0)
            module = importer.execute("__script__", path)
    except InputError:
        raise
    except (Exception, SystemExit) as error:
        place, cause = describe_failure(error, {str(path.parent / name) for name in importer.files})
        raise ScriptError(f"Cannot load {place or path}: {cause}") from error
    finally:
        del _watching.opened
    data = {name: text for name, text in _data_files(opened, path.parent).items() if name not in importer.files}
    return module, Source(path.name, False, str(path), importer.files, data, os.getcwd() if data else None)


def run_stored(source: Source) -> tuple[ModuleType, Source]:
    """Run a stored file, which the caller must have reason to trust."""
    if source.path and source.is_on_disk() and not source.data:
        return run_file(Path(source.path))
    folder = tempfile.TemporaryDirectory(prefix="tacosim-")
    path, working = source.unpack(Path(folder.name))
    with contextlib.chdir(working) if source.data else contextlib.nullcontext():
        module, loaded = run_file(path)
    vars(loaded)["unpacked_in"] = vars(module)["__unpacked_in__"] = folder  # the files live as long as either does
    return module, loaded


# A loaded strategy script: its function, its parameters, and what identifies it.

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
        self.tips: Sequence[str] = next((s["TIPS"] for s in reversed(scopes) if "TIPS" in s), ())
        if not isinstance(self.tips, list | tuple) or not all(isinstance(each, str) for each in self.tips):
            raise ScriptError(f"{self.place}: TIPS must be a list of texts, as `tacosim explain --save` writes it.")
        self._identify()

    def _identify(self) -> None:
        """`code_key` names the machine code, and `digest` the play. If they cannot be exact, they are unique."""
        self.loaded_globals = Snapshot(self.reached)
        unique = "" if self.reached.is_exact else secrets.token_hex(8)
        kinds = [(name, type(value).__name__) for name, value in self.defaults.items()]
        self.code_key = digest(self.form, kinds, self.reached.text, unique)
        source = self.source
        values = Reach(self.function, lasting=True) if source.files else self.reached
        settings = (self.form, self.defaults, self.playout, *self.tips)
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
