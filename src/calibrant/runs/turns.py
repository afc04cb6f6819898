"""Models that take turns in one run."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from calibrant.runs.barrier import BARRIER, Barrier
from calibrant.store.journal import FILE_NAME


def check_ahead(models: Iterable[object], folder: Path) -> None:
    """Only in a new run, since stored replies need no key and no weights."""
    if not (folder / FILE_NAME).exists():
        check_each(models)


def check_each(models: Iterable[object]) -> None:
    """Find a missing key or a wrong local name before the other models have been paid for."""
    for model in models:
        if check := getattr(model, "check", None):
            check()


def hand_over(models: Iterable[object]) -> Iterator[Barrier]:
    """Let any local ones finish, and free their memory for the next."""
    if unloads := [model.unload for model in models if hasattr(model, "unload")]:
        yield BARRIER
        for unload in unloads:
            unload()
