"""How far an analysis has come, for whoever is watching. With no watcher it costs nothing."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

Step = TypeVar("Step")


@dataclass
class Stage:
    label: str
    done: int = 0
    total: int | None = None


_watched: ContextVar[Stage | None] = ContextVar("watched", default=None)


@contextmanager
def watching(label: str) -> Iterator[Stage]:
    token = _watched.set(stage := Stage(label))
    try:
        yield stage
    finally:
        _watched.reset(token)


def counting(steps: Sequence[Step], label: str) -> Iterator[Step]:
    """The steps of a long loop. A loop within a counted one is not counted."""
    stage = _watched.get()
    if stage is None or stage.total is not None:
        yield from steps
        return
    before, stage.label, stage.total = stage.label, label, len(steps)
    try:
        for step in steps:
            yield step
            stage.done += 1
    finally:
        stage.label, stage.done, stage.total = before, 0, None
