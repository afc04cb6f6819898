"""A surrogate on a thread of its own. Whatever goes wrong there becomes a call with no score."""

import asyncio
import logging
from concurrent.futures import Future, ThreadPoolExecutor
from threading import Thread

from calibrant.errors import InputError
from calibrant.gate.proposal import Reading
from calibrant.models.protocol import ModelUnusable, RequestFailed, RetryLater
from calibrant.surrogate.assessment import Assessment, assessed, settled
from calibrant.surrogate.step import Call, Step
from calibrant.surrogate.surrogates import ServedSurrogate, Surrogate

_log = logging.getLogger("calibrant.gate")
_TRIAL = Step([{"role": "user", "content": "Ping."}], [{"name": "ping"}], [Call("ping", {})])
_SERVED_AT_ONCE = 8
_TOO_LONG = (
    "The conversation is too long for the surrogate's window. "
    "The gate's trim option would score its latest messages."
)


class Scorer:
    """A local surrogate takes turns one by one, and a server several at once."""

    def __init__(self, surrogate: Surrogate, timeout: float, *, trim: bool) -> None:
        self._surrogate, self._timeout, self._trim = surrogate, timeout, trim
        self._identity = surrogate.identity
        self._worker = ThreadPoolExecutor(1, "calibrant-gate")
        self._room, self._closed = asyncio.Semaphore(_SERVED_AT_ONCE), asyncio.Event()
        self._loop = asyncio.new_event_loop()
        Thread(target=self._run, daemon=True).start()

    def warm_up(self) -> None:
        """Load the weights, or reach the server, now: a fault then shows at start-up."""
        limit = max(self._timeout, 60) if isinstance(self._surrogate, ServedSurrogate) else None
        trial = asyncio.wait_for(self._weigh(_TRIAL), limit)
        try:
            why = asyncio.run_coroutine_threadsafe(trial, self._loop).result().unscored
        except (RetryLater, TimeoutError) as error:
            why = str(error) or "It does not answer."
        if why:
            raise ModelUnusable(f"The surrogate cannot score even a short trial call. {why}")

    def close(self) -> None:
        self._loop.call_soon_threadsafe(self._closed.set)

    def assess(self, reading: Reading) -> Assessment:
        """The time limit covers the wait for other calls too."""
        work = self._submit(reading)
        try:
            return work.result(self._timeout)
        except TimeoutError:
            return self._late()
        finally:
            work.cancel()

    async def assess_async(self, reading: Reading) -> Assessment:
        try:
            return await asyncio.wait_for(asyncio.wrap_future(self._submit(reading)), self._timeout)
        except TimeoutError:
            return self._late()

    def _submit(self, reading: Reading) -> Future[Assessment]:
        if self._closed.is_set():
            raise InputError("The gate is closed.")
        return asyncio.run_coroutine_threadsafe(self._assess(reading), self._loop)

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._closed.wait())
            if under_way := asyncio.all_tasks(self._loop):
                runner.run(asyncio.wait(under_way, timeout=self._timeout))
            if isinstance(self._surrogate, ServedSurrogate):
                runner.run(self._surrogate.disconnect())
        self._worker.shutdown(wait=False)

    async def _assess(self, reading: Reading) -> Assessment:
        if reading.step is None:
            return Assessment(self._identity, unscored=reading.fault)
        try:
            found = await self._weigh(reading.step)
        except Exception as error:
            return self._unscored(f"The surrogate failed ({type(error).__name__}).", error)
        if found.score is None:
            return self._unscored(str(found.unscored))
        if found.messages_cut and not self._trim:
            return self._unscored(_TOO_LONG)
        if not 0 <= found.score <= 1:
            return self._unscored("The surrogate gave a score that is not a number from 0 to 1.")
        return found

    async def _weigh(self, step: Step) -> Assessment:
        """A server's request is dropped when its time is up, so one that hangs holds no other."""
        surrogate, identity = self._surrogate, self._identity
        if not isinstance(surrogate, ServedSurrogate):
            return await self._loop.run_in_executor(self._worker, surrogate.assess_step, step)
        try:
            async with self._room:
                fixed = settled(step, identity)
                return fixed or assessed(step, await surrogate.complete(step), identity)
        except RequestFailed as failure:
            return Assessment(identity, unscored=str(failure))

    def _late(self) -> Assessment:
        return self._unscored(f"The surrogate timed out after {self._timeout:g} s.")

    def _unscored(self, why: str, error: Exception | None = None) -> Assessment:
        """The error's own words are for the operator, and not for the agent."""
        surprise = None if isinstance(error, RetryLater | ModelUnusable) else error
        _log.warning("A call is escalated. %s %s", why, error or "", exc_info=surprise)
        return Assessment(self._identity, unscored=why)
