"""The progress bar."""

import contextlib
from collections.abc import Callable, Iterator

from rich.console import Console


@contextlib.contextmanager
def progress_bar(label: str, total: int, shown: bool) -> Iterator[Callable[[int], None]]:
    """Yields a function that takes the amount done."""
    if not shown:
        yield lambda done: None
        return
    from rich import progress

    columns = (progress.TextColumn(label), progress.BarColumn(), progress.TaskProgressColumn())
    console = Console(stderr=True)
    with progress.Progress(*columns, progress.TimeRemainingColumn(), console=console, transient=True) as bar:
        task = bar.add_task("", total=total)
        yield lambda done: bar.update(task, completed=done)
