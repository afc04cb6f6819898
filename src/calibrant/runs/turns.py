"""Models that take turns in one run."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from calibrant.runs.barrier import BARRIER, Barrier
from calibrant.store.journal import FILE_NAME


def check_ahead(models: Iterable[object], folder: Path) -> None:
    """Find a missing key or a wrong local name before the other models have been paid for.

    Only in a new run, since stored replies need neither.
    """
    for model in () if (folder / FILE_NAME).exists() else models:
        if check := getattr(model, "check", None):
            check()


def hand_over(models: Iterable[object]) -> Iterator[Barrier]:
    """Let any local ones finish, and free their memory for the next."""
    if unloads := [model.unload for model in models if hasattr(model, "unload")]:
        yield BARRIER
        for unload in unloads:
            unload()
