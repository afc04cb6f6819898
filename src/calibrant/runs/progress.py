"""A run's counts, and showing them on standard error."""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeRemainingColumn, track

from calibrant.results.wording import printable

_SECONDS_BETWEEN_LOG_LINES = 15


@dataclass
class Counts:
    """What one invocation did."""

    answered: int = 0
    reused: int = 0
    rejected: int = 0
    """Requests that the model would not take, such as a prompt that is too long."""
    given_up: int = 0
    """Requests that met a passing fault on every attempt."""
    retries: int = 0
    tokens: int = 0

    @property
    def errors(self) -> int:
        return self.rejected + self.given_up

    @property
    def done(self) -> int:
        return self.answered + self.reused + self.errors


def tracked(steps: range, label: str, *, quiet: bool) -> Iterable[int]:
    """For work that makes no calls. A terminal shows a bar, which leaves nothing behind."""
    console = Console(stderr=True)
    if quiet or len(steps) < 2 or not console.is_interactive:
        return steps
    return track(steps, label, console=console, transient=True)


class Display:
    """A bar in a terminal or notebook, and an occasional line in a log."""

    def __init__(self, label: str, total: int | None, *, quiet: bool) -> None:
        self._console = Console(stderr=True, quiet=quiet, markup=False, highlight=False)
        self._is_live = not quiet and (self._console.is_interactive or self._console.is_jupyter)
        self._bar = Progress(
            TextColumn("{task.description}", markup=False),
            BarColumn(),
            TimeRemainingColumn(),
            console=self._console,
            refresh_per_second=4,
            redirect_stdout=False,
        )
        self._task = self._bar.add_task(label, total=total)
        self._label, self._total = label, total
        self._began = self._shown = time.monotonic()
        self._last_line = ""
        self._said: set[str] = set()

    @contextmanager
    def showing(self, counts: Counts) -> Iterator[None]:
        self._began = self._shown = time.monotonic()
        if self._is_live:
            self._show(counts)
            self._bar.start()
        try:
            yield
        finally:
            self._show(counts)
            if self._is_live:
                self._bar.stop()

    def update(self, counts: Counts) -> None:
        if time.monotonic() - self._shown > (0.1 if self._is_live else _SECONDS_BETWEEN_LOG_LINES):
            self._show(counts)

    def say(self, message: str, *, topic: str | None = None) -> None:
        """Print the first message on each topic."""
        if (topic or message) not in self._said:
            self._said.add(topic or message)
            self._console.print(printable(message), soft_wrap=True, emoji=False)

    def _show(self, counts: Counts) -> None:
        self._shown = time.monotonic()
        rate = counts.answered / max(self._shown - self._began, 1e-3)
        of_total = "" if self._total is None else f"/{max(self._total, counts.done):,}"
        reused = f" ({counts.reused:,} reused)" if counts.reused else ""
        line = (
            f"{self._label} {counts.done:,}{of_total}{reused}, {rate:,.1f}/s,"
            f" errors {counts.errors:,}, retries {counts.retries:,}, tokens {counts.tokens:,}"
        )
        if self._is_live:
            self._bar.update(self._task, completed=counts.done, description=line)
        elif line != self._last_line:
            self._console.print(line, soft_wrap=True)
        self._last_line = line
