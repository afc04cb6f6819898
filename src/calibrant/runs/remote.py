"""Calls to remote models, on an event loop in its own thread, so a notebook's is left alone."""

import asyncio
import random
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from calibrant.models.protocol import RemoteModel, RequestFailed, RetryLater
from calibrant.runs.ledger import Halt, Ledger, Outcome
from calibrant.runs.limits import Limits
from calibrant.runs.plan import Job, Storable
from calibrant.runs.throttle import Throttle

_LONGEST_BACKOFF_SECONDS = 30
# Being turned away among other calls is more the fault of the crowd than of the request.
_COST_OF_A_CROWDED_ATTEMPT = 0.25


@dataclass(frozen=True)
class _Lane:
    model: RemoteModel[Any, Storable]
    places: asyncio.Semaphore
    """Held across a job's retries, so that an outage does not draw in the whole plan."""
    throttle: Throttle


class RemoteCalls:
    def __init__(self, ledger: Ledger, limits: Limits) -> None:
        self._ledger, self._limits = ledger, limits
        self._lanes: dict[int, _Lane] = {}
        self._tasks: set[asyncio.Task[None]] = set()
        self._in_flight: set[asyncio.Task[Any] | None] = set()
        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        self._closed = threading.Event()
        threading.Thread(target=self._serve, name="calibrant-calls", daemon=True).start()

    @property
    def in_flight(self) -> int:
        return len(self._in_flight)

    @property
    def capacity(self) -> int:
        return self._limits.concurrency * max(len(self._lanes), 1)

    def submit(self, job: Job, model: RemoteModel[Any, Storable]) -> None:
        self._loop.call_soon_threadsafe(self._start, job, model)

    def close(self, *, gives_up: Callable[[], bool]) -> None:
        """Drop what has not been sent, and wait for the replies on their way until `gives_up`."""
        self._loop.call_soon_threadsafe(self._closing.set)
        while not self._closed.wait(0.1):
            if gives_up():  # again and again, since an HTTP client may swallow a cancellation
                with suppress(RuntimeError):  # the loop has just closed
                    self._loop.call_soon_threadsafe(self._cancel_all)

    def _serve(self) -> None:
        try:
            with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
                runner.run(self._until_closed())
        finally:
            self._closed.set()

    async def _until_closed(self) -> None:
        await self._closing.wait()
        for task in self._tasks - self._in_flight:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        for lane in self._lanes.values():
            await lane.model.disconnect()

    def _cancel_all(self) -> None:
        for task in self._tasks:
            task.cancel()

    def _start(self, job: Job, model: RemoteModel[Any, Storable]) -> None:
        if id(model) not in self._lanes:
            most = self._limits.concurrency
            self._lanes[id(model)] = _Lane(model, asyncio.Semaphore(most), Throttle(most))
        task = self._loop.create_task(self._work(job, self._lanes[id(model)]))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _work(self, job: Job, lane: _Lane) -> None:
        try:
            async with lane.places:
                outcome = await self._persist(job, lane)
                if outcome is not None:
                    self._ledger.settle([(job, outcome)])
        except Exception as error:
            self._ledger.stop(error)

    async def _persist(self, job: Job, lane: _Lane) -> Outcome | None:
        """The job's final outcome, or None if the run stopped first."""
        spent = 0.0
        while self._ledger.stopped_by is None:
            entered = await lane.throttle.enter()
            if self._ledger.stopped_by is not None:
                break
            outcome = await self._call(job, lane.model)
            if not isinstance(outcome, RetryLater):
                lane.throttle.leave(answered=not isinstance(outcome, RequestFailed))
                return outcome
            self._heed(outcome, lane, entered)
            lane.throttle.leave(answered=False)
            delay = min(self._limits.first_delay * 2**spent, _LONGEST_BACKOFF_SECONDS)
            spent += _COST_OF_A_CROWDED_ATTEMPT if outcome.crowded and lane.throttle.active else 1
            if spent >= self._limits.attempts:
                return outcome
            if self._ledger.stopped_by is None:
                self._ledger.counts.retries += 1
                await asyncio.sleep(delay * random.uniform(0.5, 1))
        return None

    async def _call(self, job: Job, model: RemoteModel[Any, Storable]) -> Outcome:
        task = asyncio.current_task()
        self._in_flight.add(task)
        try:
            return await model.complete(job.request)
        except (RetryLater, RequestFailed) as error:
            return error
        finally:
            self._in_flight.discard(task)

    def _heed(self, fault: RetryLater, lane: _Lane, entered: float) -> None:
        if fault.crowded:
            lane.throttle.back_off(entered)
        if fault.after:
            asked = f"{lane.model.name} asks for a wait of {fault.after:,.0f} s."
            if fault.after > self._limits.longest_wait:
                raise Halt(asked)
            if fault.after > 5:
                self._ledger.display.say(asked)
            lane.throttle.pause(fault.after)
