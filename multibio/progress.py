"""Progress of long work, with an estimate of the time left."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import cache

from rich.console import Console
from rich.progress import Progress, TimeRemainingColumn

SECONDS_BETWEEN_LINES = 15

console = Console(stderr=True, markup=False, highlight=False, soft_wrap=True)


@cache
def _bars() -> Progress:
    columns = Progress.get_default_columns()[:-1]
    return Progress(*columns, TimeRemainingColumn(), console=console, transient=True)


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yield a function to call with each number of steps done. A terminal gets a bar, a log gets lines."""
    if not console.is_terminal:
        yield _Lines(label, total).advance
        return
    bars = _bars()
    task = bars.add_task(label.replace("[", r"\["), total=total)
    bars.start()
    try:
        yield lambda steps: bars.advance(task, steps)
    finally:
        bars.remove_task(task)
        if not bars.tasks:
            bars.stop()


class _Lines:
    def __init__(self, label: str, total: int) -> None:
        self.label, self.total, self.done = label, total, 0
        self.started = self.shown = time.monotonic()

    def advance(self, steps: int) -> None:
        self.done += steps
        now = time.monotonic()
        if now - self.shown >= SECONDS_BETWEEN_LINES and 0 < self.done < self.total:
            self.shown = now
            left = timedelta(seconds=round((now - self.started) * (self.total - self.done) / self.done))
            console.print(f"{self.label}: {self.done}/{self.total}, about {left} left")
