"""Reading what a person typed, and writing a file so that it is whole or absent."""

import contextlib
import errno
import os
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from tacosim import limits
from tacosim.errors import InputError

NARROW_ENCODINGS = ["utf_8", "utf_16", "cp1252"]  # UTF-16 only after its mark
# Only these put zero bytes in text. Offered for any file, they would read a short one as Chinese.
WIDE_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
# A virus scanner or a reader on Windows can hold a file for a moment.
PAUSES_FOR_A_HELD_FILE = (0.05, 0.1, 0.2, 0.5, 1, 2, 4)
CANNOT_SYNC = (errno.EINVAL, errno.ENOTSUP, errno.ENOSYS)


def read_text(path: Path) -> str:
    """Read a text file, however its editor saved it."""
    import charset_normalizer

    try:
        with path.open("rb") as file:
            content = file.read(limits.FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    if len(content) > limits.FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of 1 MB. Check that it is the file you meant.")
    encodings = WIDE_ENCODINGS if 0 in content else NARROW_ENCODINGS
    # Code is dense with symbols, so no amount of them counts against a reading.
    readings = charset_normalizer.from_bytes(content, cp_isolation=encodings, threshold=100, preemptive_behaviour=False)
    # Bytes are never valid UTF-8 by chance, however odd the words look.
    text = max(readings, key=lambda reading: "utf_8" in reading.could_be_from_charset, default=None)
    if text is None or "\0" in str(text):
        raise InputError(f"{path} is not a text file. Save it as plain text in UTF-8.")
    return str(text).lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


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
    """Have `write` fill a draft, which then takes the file's place."""
    draft = path.with_name(f".{path.name}.tmp")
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
