"""Running a script's file in a namespace of its own, and keeping the text of all that it read."""

import base64
import builtins
import contextlib
import functools
import linecache
import os
import random
import sys
import tempfile
import threading
import traceback
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from types import ModuleType
from typing import Any

import numpy as np

from tacosim import limits
from tacosim.errors import InputError, ScriptError
from tacosim.files import read_script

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
