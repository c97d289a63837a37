"""Reading what a person typed, and writing a file so that it is whole or absent."""

import contextlib
import errno
import io
import json
import os
import secrets
import time
import tokenize
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tacosim import limits
from tacosim.errors import InputError, naming_failure

# A virus scanner or a reader on Windows can hold a file for a moment.
PAUSES_FOR_A_HELD_FILE = (0.05, 0.1, 0.2, 0.5, 1, 2, 4)
CANNOT_SYNC = (errno.EINVAL, errno.ENOTSUP, errno.ENOSYS)


def _read_bytes(path: Path) -> bytes:
    with naming_failure(f"read {path}", "Check the path."), path.open("rb") as file:
        content = file.read(limits.FILE_BYTES + 1)
    if len(content) > limits.FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of 1 MB. Check that it is the file you meant.")
    return content


def _decoded(path: Path, content: bytes, encoding: str) -> str:
    try:
        text = io.TextIOWrapper(io.BytesIO(content), encoding).read()
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: some letters are not in UTF-8. Save it as UTF-8.") from None
    if "\0" in text:
        raise InputError(f"{path} is not plain text in UTF-8. Save it as UTF-8.")
    return text.lstrip("\ufeff").rstrip("\x1a")


def read_text(path: Path) -> str:
    """UTF-8, UTF-16 or UTF-32. The bytes of a short file in any other encoding could mean several things."""
    content = _read_bytes(path)
    return _decoded(path, content, json.detect_encoding(content))


def read_script(path: Path) -> str:
    """As Python reads it: in UTF-8, unless its first lines name another encoding."""
    content, encoding = _read_bytes(path), "utf-8"
    with contextlib.suppress(SyntaxError):  # decoding names the line
        encoding = tokenize.detect_encoding(io.BytesIO(content).readline)[0]
    return _decoded(path, content, encoding)


def _replace(draft: Path, path: Path) -> None:
    for pause in PAUSES_FOR_A_HELD_FILE:
        with contextlib.suppress(PermissionError):
            return os.replace(draft, path)
        time.sleep(pause)
    os.replace(draft, path)


def _sync(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in CANNOT_SYNC:
            raise


def write_whole(path: Path, write: Callable[[Any], object]) -> None:
    """Have `write` fill a draft, which then takes the file's place. Each writer has a draft of its own."""
    draft = path.with_name(f".{path.name[:100]}.{secrets.token_hex(4)}.tmp")
    try:
        with draft.open("wb") as file:
            write(file)
            file.flush()
            _sync(file.fileno())
        _replace(draft, path)
    finally:
        with contextlib.suppress(OSError):
            draft.unlink()
    # Windows and some network drives cannot sync a folder. Only a power cut could then undo the rename.
    with contextlib.suppress(OSError):
        folder = os.open(path.parent, os.O_RDONLY)
        try:
            os.fsync(folder)
        finally:
            os.close(folder)
