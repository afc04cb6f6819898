"""The one runner: makes the calls of a plan that its folder's journal does not yet hold."""

import math
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from calibrant.models.protocol import BatchModel, QuotaExhausted
from calibrant.runs.barrier import Barrier
from calibrant.runs.cluster.pool import Pool
from calibrant.runs.incomplete import Incomplete
from calibrant.runs.interrupts import interrupts_noted
from calibrant.runs.ledger import Halt, Ledger
from calibrant.runs.limits import Limits
from calibrant.runs.plan import Job, Storable
from calibrant.runs.progress import Counts, Display
from calibrant.runs.remote import RemoteCalls
from calibrant.store.journal import CannotWrite, Journal

_PATIENCE_SECONDS = 10
_READ_AHEAD = 3
_WAITING = "Waiting for the replies in flight. Ctrl-C drops them."


def run(
    plan: Iterable[Job | Barrier],
    folder: Path,
    limits: Limits | None = None,
    *,
    total: int | None = None,
    label: str = "Requests",
    quiet: bool = False,
) -> Counts:
    """Run a plan, reading it only a little ahead. Read the replies with `plan.outcomes`.

    After a `BARRIER`, the plan may read the earlier replies with `Journal.reading(folder)`.
    Raises `Incomplete` when running again would do more, and `ModelUnusable` for a wrong key,
    model or address. Either way every reply so far is stored. `total` sizes the progress bar.
    With `limits.ray`, local models compute the same batches on Ray.
    """
    limits = limits or Limits()
    display = Display(label, total, quiet=quiet)
    waiting = f"Another process is writing to {folder}. Waiting for it to finish."
    try:
        with Journal.writing(folder, on_wait=lambda: display.say(waiting)) as journal:
            ledger = Ledger(journal, limits, display)
            with display.showing(ledger.counts):
                _Dispatcher(ledger, limits).work_through(plan)
        if ledger.stopped_by is not None:
            raise ledger.stopped_by
        if count := ledger.counts.given_up:
            raise Halt(f"Requests that kept failing: {count:,}. Last error: {ledger.last_fault}")
    except (Halt, QuotaExhausted, CannotWrite, KeyboardInterrupt) as reason:
        why = str(reason).rstrip(".") or "Interrupted"
        raise Incomplete(
            f"{why}. The replies so far are kept in {folder}; run the same command to resume."
        ) from reason
    return ledger.counts


class _Dispatcher:
    """Works in the caller's thread, where Ctrl-C can interrupt a local model at once."""

    def __init__(self, ledger: Ledger, limits: Limits) -> None:
        self._ledger = ledger
        self._remote = RemoteCalls(ledger, limits)
        self._batches: dict[int, tuple[BatchModel[Any, Storable], list[Job]]] = {}
        self._pool = Pool(limits.ray, ledger) if limits.ray else None

    def work_through(self, plan: Iterable[Job | Barrier]) -> None:
        ledger = self._ledger
        try:
            for job in plan:
                if ledger.stopped_by is not None:
                    break
                if isinstance(job, Barrier):
                    if not self._drain():
                        break
                elif not ledger.reuse(job) and self._make_room(job):
                    self._start(job)
            self._drain()
        except BaseException as reason:
            ledger.stop(reason)
        self._wind_down()

    def _drain(self) -> bool:
        """Finish every job that was started. False if the run stopped instead."""
        self._flush()
        return self._ledger.wait_until(lambda: not self._ledger.under_way)

    def _make_room(self, job: Job) -> bool:
        ledger = self._ledger
        if ledger.cap_against(job):
            # Replies are mostly shorter than reserved, so room may come as they arrive.
            self._flush()
            ledger.wait_until(lambda: not ledger.under_way or not ledger.cap_against(job))
            if cap := ledger.cap_against(job):
                ledger.stop(Halt(f"Stopped at the cap of {cap}."))
        batched = sum(len(jobs) for _, jobs in self._batches.values())
        batched += self._pool.waiting if self._pool else 0
        capacity = self._remote.capacity
        if ledger.under_way - batched >= _READ_AHEAD * capacity:
            ledger.wait_until(lambda: ledger.under_way - batched <= (_READ_AHEAD - 1) * capacity)
        return ledger.stopped_by is None

    def _start(self, job: Job) -> None:
        self._ledger.open(job)
        model = job.model
        if hasattr(model, "complete_batch"):
            assert isinstance(model, BatchModel)
            _, jobs = self._batches.setdefault(id(model), (model, []))
            jobs.append(job)
            if len(jobs) >= model.batch_size:
                self._compute(*self._batches.pop(id(model)))
        else:
            if self._pool:
                self._ledger.display.say(f"{model.name} is on a server, so Ray is not used for it.")
            self._remote.submit(job, model)

    def _flush(self) -> None:
        while self._batches and self._ledger.stopped_by is None:
            self._compute(*self._batches.popitem()[1])
        if self._pool:
            self._pool.flush()

    def _compute(self, model: BatchModel[Any, Storable], jobs: list[Job]) -> None:
        if self._pool:
            self._pool.add(jobs)
        else:
            results = model.complete_batch([job.request for job in jobs])
            self._ledger.settle(list(zip(jobs, results, strict=True)))

    def _wind_down(self) -> None:
        """Replies on their way are paid for, so they get time to arrive."""
        is_interrupted = isinstance(self._ledger.stopped_by, KeyboardInterrupt)
        deadline = time.monotonic() + (_PATIENCE_SECONDS if is_interrupted else math.inf)
        try:
            if self._pool:
                self._pool.close()
        finally:
            with interrupts_noted() as presses:
                if self._remote.in_flight:
                    self._ledger.display.say(_WAITING)
                self._remote.close(gives_up=lambda: bool(presses) or time.monotonic() > deadline)
        if presses:
            self._ledger.stop(KeyboardInterrupt())
