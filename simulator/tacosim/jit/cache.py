"""The compile cache: one checksummed file of machine code for each entry point.

numba's own cache misses edits to callees and to globals, so a key here digests all the code and data that its entry
point can reach. A file appears by an atomic rename, so processes need no lock.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import re
import sys
import time
import types
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core.compiler import CompileResult
from numba.core.compiler_lock import global_compiler_lock
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from tacosim.files import write_whole

PACKAGE = Path(__file__).parent.parent
CHECKS_ENGINE_BOUNDS = bool(os.environ.get("TACOSIM_BOUNDS_CHECKS"))
DAYS_KEPT = 90
OWN_FILE = re.compile(r"[0-9a-f]{32}|(adapted|master)-[0-9a-f]+\.(npz|checkpoint)")
CHECKSUM_BYTES = hashlib.sha256().digest_size


def source_hash(places: Iterable[Path]) -> str:
    """A digest of source files and folders, the same on every machine."""
    files = [file for place in places for file in sorted(place.rglob("*.py"), key=Path.as_posix) or [place]]
    return hashlib.sha256("".join(file.read_text(encoding="utf-8") for file in files).encode()).hexdigest()[:16]


@functools.cache
def engine_hash() -> str:
    """A digest of the source that decides how games go."""
    return source_hash(
        PACKAGE / name for name in ("limits.py", "toolkit.py", "jit", "engine", "games", "learn", "scripts", "kit")
    )


@functools.cache
def _compiler_hash() -> str:
    return source_hash([PACKAGE / "jit", PACKAGE / "scripts" / "python"])


OVERLOADS: dict[Any, list[Any]] = {}  # the functions that choose what is compiled for a function
_digests: dict[int, tuple[Any, str]] = {}  # by id, with the value itself, which keeps that id taken


def _names_in(code: types.CodeType) -> list[str]:
    inner = (name for each in code.co_consts if isinstance(each, types.CodeType) for name in _names_in(each))
    return list(dict.fromkeys([*code.co_names, *inner]))


def _parts_of(value: Any) -> Any:
    """All that decides how compiled code uses a value. Another library's code goes by its name."""
    if isinstance(value, types.CodeType):
        return [value.co_code, value.co_names, value.co_exceptiontable, value.co_consts]
    if isinstance(value, np.dtype) and (value.fields or value.shape):
        return [value.itemsize, value.subdtype, [(name, *field) for name, field in (value.fields or {}).items()]]
    if isinstance(value, np.ndarray):
        return [value.dtype, value.shape, value.tobytes()]
    if isinstance(value, tuple | list | dict):
        return list(value.items() if isinstance(value, dict) else value)
    if hasattr(value, "py_func"):
        return [value.py_func, sorted(value.targetoptions.items()), getattr(value, "inlining", "")]
    if not (isinstance(value, types.FunctionType) and str(value.__module__).partition(".")[0] == "tacosim"):
        return getattr(value, "__qualname__", None) or getattr(value, "__name__", type(value).__name__)
    names = _names_in(value.__code__)
    used = [value.__globals__[name] for name in names if name in value.__globals__]
    ours = [vars(each) for each in used if isinstance(each, types.ModuleType) and each.__name__.startswith("tacosim")]
    members = [module[name] for module in ours for name in names if name in module]
    cells = [cell.cell_contents for cell in value.__closure__ or ()]
    is_of_compiler = value.__module__.startswith("tacosim.jit.")  # whose source is digested whole
    return [
        value.__qualname__,
        cells,
        OVERLOADS.get(value),
        *(() if is_of_compiler else (value.__code__, value.__defaults__, used, members)),
    ]


def code_digest(value: Any) -> str:
    with global_compiler_lock:
        return _digest(value)


def _digest(value: Any) -> str:
    if value is None or isinstance(value, int | float | str | bytes | range | np.generic | numba.types.Type):
        return repr(value)
    if isinstance(value, frozenset | set):
        return repr(sorted(map(_digest, value)))
    if id(value) in _digests:
        return _digests[id(value)][1]
    is_lasting = not isinstance(value, tuple | list | dict)
    if is_lasting:
        _digests[id(value)] = value, "itself"
    parts = _parts_of(value)
    text = parts if isinstance(parts, str) else ",".join(map(_digest, parts))
    found = hashlib.sha256(text.encode()).hexdigest()[:16]
    if is_lasting:
        _digests[id(value)] = value, found
    return found


def cache_folder() -> Path:
    return Path(os.environ.get("TACOSIM_CACHE") or platformdirs.user_cache_dir("tacosim"))


@functools.cache
def _prune(folder: Path) -> None:
    """Remove our own files that nothing has read for months, once in a process."""
    for path in folder.glob("*"):
        with contextlib.suppress(OSError):
            if OWN_FILE.fullmatch(path.name) and time.time() - path.stat().st_mtime > DAYS_KEPT * 86400:
                path.unlink()


def is_writable() -> bool:
    with contextlib.suppress(OSError):
        cache_folder().mkdir(parents=True, exist_ok=True)
    return os.access(cache_folder(), os.W_OK)


def _path(key: str) -> Path:
    processor = cpu_target.target_context.codegen().magic_tuple()
    toolchain = (
        sys.version,
        numba.__version__,
        np.__version__,
        numba.config.BOUNDSCHECK,
        CHECKS_ENGINE_BOUNDS,
        processor,
        _compiler_hash(),
    )
    return Path(cache_folder(), hashlib.sha256(repr((key, toolchain)).encode()).hexdigest()[:32])


def keep(path: Path) -> None:
    """Mark a file as in use, so that it is not pruned."""
    with contextlib.suppress(OSError):
        os.utime(path)


def _read(key: str) -> bytes | None:
    """A file's payload, or None if it is missing or corrupt."""
    try:
        stored = _path(key).read_bytes()
    except OSError:
        return None
    keep(_path(key))
    checksum, payload = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
    return payload if hashlib.sha256(payload).digest() == checksum else None


def holds(key: str) -> bool:
    return os.path.exists(_path(key))


def load(key: str) -> Any | None:
    payload = _read(key)
    if payload is None:
        return None
    rtsys.initialize(cpu_target.target_context)
    parts, usage = pickle.loads(payload)
    return CompileResult._rebuild(cpu_target.target_context, *parts)._replace(metadata={"usage": usage})


def _write(key: str, payload: bytes) -> None:
    """Write a file if possible. A read-only or full disk costs only the next compilation."""
    path = _path(key)
    with contextlib.suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        _prune(path.parent)
        write_whole(path, lambda file: file.write(hashlib.sha256(payload).digest() + payload))


def save(key: str, compiled: Any) -> None:
    if not compiled.library.has_dynamic_globals:
        _write(key, numba.core.serialize.dumps((compiled._reduce(), compiled.metadata["usage"])))


def load_note(key: str) -> str | None:
    """What was found out about the code with this key."""
    payload = _read(f"note on {key}")
    return None if payload is None else payload.decode()


def save_note(key: str, text: str) -> None:
    _write(f"note on {key}", text.encode())
