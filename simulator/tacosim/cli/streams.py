"""Standard streams that cannot fail, so that a command's other work is still done after `| head`."""

import io
import os
from typing import Any, TextIO


class Forgiving(io.RawIOBase):
    """Drops whatever cannot be written, and keeps the first reason."""

    def __init__(self, raw: Any) -> None:
        self._raw = raw
        self.failure: OSError | None = None

    def write(self, content: Any) -> int | None:
        if self.failure is None:
            try:
                return self._raw.write(content)
            except OSError as error:
                self.failure = error
        return len(content)

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return self._raw.fileno()

    def isatty(self) -> bool:
        return self._raw.isatty()


def forgiving(stream: TextIO | None) -> tuple[TextIO, Forgiving]:
    """Python gives None for a stream that was closed before it started."""
    if stream is None:
        raw, encoding = Forgiving(io.FileIO(os.devnull, "w")), "utf-8"
    else:
        raw, encoding = Forgiving(getattr(stream.buffer, "raw", stream.buffer)), stream.encoding
    return io.TextIOWrapper(io.BufferedWriter(raw), encoding, errors="replace", line_buffering=True), raw
