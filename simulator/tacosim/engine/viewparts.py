"""The parts of a view that are filled in only for scripts that read them. A set of parts has a bit for each."""

from collections.abc import Sequence

from tacosim.compiler.routines import routine


def parts_among(parts: Sequence[str], *names: str) -> int:
    return sum(1 << parts.index(name) for name in names)


@routine
def is_read(unread: int, parts: int) -> bool:
    """True if any of these parts is read."""
    return unread & parts != parts
