"""Showing on a terminal that a long analysis is under way, and how far it has come."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread

from calibrant.results.stages import Stage, watching

PATIENCE_SECONDS = 1.0


@contextmanager
def working(label: str) -> Iterator[None]:
    """Quick work shows nothing, and the bar leaves nothing behind."""
    if not sys.stderr.isatty():
        yield
        return
    finished = Event()
    with watching(label) as stage:
        painter = Thread(target=_paint, args=(stage, finished), daemon=True)
        painter.start()
        try:
            yield
        finally:
            finished.set()
            painter.join()


def _paint(stage: Stage, finished: Event) -> None:
    if finished.wait(PATIENCE_SECONDS):
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeElapsedColumn

    columns = "{task.description}", BarColumn(), TaskProgressColumn(), TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, auto_refresh=False) as bar:
        bar.add_task(stage.label)
        (task,) = bar.tasks
        while not finished.is_set():
            task.description, task.completed, task.total = stage.label, stage.done, stage.total
            bar.refresh()
            finished.wait(0.2)
