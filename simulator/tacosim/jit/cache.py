"""The compile cache: one checksummed file of machine code for each entry point.

numba's own cache misses edits to callees and to globals, so callers name everything that the
code depends on in its key. A file appears by an atomic rename, so processes need no lock.
"""

import contextlib
import functools
import hashlib
import os
import pickle
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numba
import numpy as np
import platformdirs
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from tacosim.files import write_whole

PACKAGE = Path(__file__).parent.parent
CHECKS_ENGINE_BOUNDS = bool(os.environ.get("TACOSIM_BOUNDS_CHECKS"))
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


def cache_folder() -> Path:
    return Path(os.environ.get("TACOSIM_CACHE") or platformdirs.user_cache_dir("tacosim"), engine_hash())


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
    )
    return Path(cache_folder(), hashlib.sha256(repr((key, toolchain)).encode()).hexdigest()[:32])


def _read(key: str) -> bytes | None:
    """A file's payload, or None if it is missing or corrupt."""
    try:
        stored = _path(key).read_bytes()
    except OSError:
        return None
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
