"""A run's shared state: what is under way, what it has cost, and why it stopped."""

import threading
from collections import Counter
from collections.abc import Callable, Sequence

from calibrant.errors import InputError
from calibrant.models.protocol import RequestFailed, RetryLater
from calibrant.runs.limits import Limits
from calibrant.runs.plan import Job, Storable
from calibrant.runs.progress import Counts, Display
from calibrant.store.journal import Entry, Journal

Outcome = Storable | RequestFailed | RetryLater
_MOST_FAILURES_IN_A_ROW = 16


class Halt(Exception):
    """A reason to stop that running again can get past."""


class Ledger:
    """The plan's thread opens jobs. It, or the event loop's thread, settles them."""

    def __init__(self, journal: Journal, limits: Limits, display: Display) -> None:
        self.counts = Counts()
        self.display = display
        self.stopped_by: BaseException | None = None
        self.last_fault = ""
        self._journal, self._limits = journal, limits
        self._changed = threading.Condition()
        self._awaited: Callable[[], bool] = lambda: False
        self._open: dict[bytes, Job] = {}
        self._failed_before: set[bytes] = set()
        self._failures_in_a_row: Counter[str] = Counter()
        self._has_answered: set[str] = set()
        self._calls, self._reserved = limits.calls_spent, limits.tokens_spent

    @property
    def under_way(self) -> int:
        return len(self._open)

    def reuse(self, job: Job) -> bool:
        """Whether the job's reply is stored or on its way."""
        # In this order, since a job is journaled before it closes.
        succeeded = job.digest in self._open or self._journal.succeeded(job.digest)
        with self._changed:
            if succeeded:
                self.counts.reused += 1
                self.display.update(self.counts)
            elif succeeded is not None:
                self._failed_before.add(job.digest)
        return bool(succeeded)

    def cap_against(self, job: Job) -> str | None:
        """The cap that starting this job might break."""
        calls, tokens = self._limits.max_calls, self._limits.max_tokens
        if calls is not None and self._calls >= calls:
            return f"{calls:,} calls"
        with self._changed:
            if tokens is not None and self.counts.tokens + self._reserved + _cost(job) > tokens:
                return f"{tokens:,} tokens, as the next call could take {_cost(job):,}"
        return None

    def open(self, job: Job) -> None:
        with self._changed:
            self._open[job.digest] = job
            self._calls += 1
            self._reserved += _cost(job)

    def settle(self, settled: Sequence[tuple[Job, Outcome]]) -> None:
        entries = [
            job.entry(error=str(outcome))
            if isinstance(outcome, Exception)
            else job.entry(result=outcome.to_json())
            for job, outcome in settled
        ]
        self._journal.add(entries)
        with self._changed:
            for (job, outcome), entry in zip(settled, entries, strict=True):
                if isinstance(outcome, Exception):
                    self._count_failure(job, outcome)
                else:
                    self._count_answer(job, entry)
                del self._open[job.digest]
                self._failed_before.discard(job.digest)
                self._reserved -= _cost(job)
            self.display.update(self.counts)
            if self._awaited():  # waking the other thread for nothing slows this one
                self._changed.notify()

    def stop(self, reason: BaseException) -> None:
        """Start nothing more. The first reason stands, unless a later one needs a fix."""
        with self._changed:
            if self.stopped_by is None or (
                isinstance(reason, InputError) and not isinstance(self.stopped_by, InputError)
            ):
                self.stopped_by = reason
            self._changed.notify()

    def wait_until(self, ready: Callable[[], bool]) -> bool:
        """False if the run stopped instead."""
        with self._changed:
            self._awaited = ready
            while self.stopped_by is None and not ready():
                self._changed.wait(0.2)  # Windows delivers Ctrl-C only between waits
                self.display.update(self.counts)
            return self.stopped_by is None

    def _count_answer(self, job: Job, entry: Entry) -> None:
        name, result = job.model.name, entry.result or {}
        used, written = result.get("input_tokens"), result.get("output_tokens")
        self.counts.answered += 1
        self.counts.tokens += job.estimated_input if used is None else used
        self.counts.tokens += job.most_output if written is None else written
        self._has_answered.add(name)
        self._failures_in_a_row[name] = 0
        for parameter, what in result.get("deviations", {}).items():
            self.display.say(f"{name}: {parameter} {what}.", topic=f"{name} {parameter}")

    def _count_failure(self, job: Job, error: Exception) -> None:
        name, is_passing = job.model.name, isinstance(error, RetryLater)
        if is_passing:
            self.counts.given_up += 1
            self.last_fault = str(error)
        else:
            self.counts.rejected += 1
        self.display.say(f"{name} failed on {job.key}: {error}", topic=f"{name} {is_passing}")
        # Old failures do not count, or they would bar every resumed run from what follows them.
        if job.digest not in self._failed_before and (is_passing or name not in self._has_answered):
            self._failures_in_a_row[name] += 1
            if self._failures_in_a_row[name] == _MOST_FAILURES_IN_A_ROW:
                count = _MOST_FAILURES_IN_A_ROW
                self.stop(Halt(f"{name} failed {count} requests in a row. The last error: {error}"))


def _cost(job: Job) -> int:
    return job.estimated_input + job.most_output
