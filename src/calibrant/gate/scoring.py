"""A surrogate on a thread of its own. Whatever goes wrong there becomes a call with no score."""

import asyncio
import logging
from concurrent.futures import Future, ThreadPoolExecutor

from calibrant.gate.proposal import Reading
from calibrant.models.protocol import ModelUnusable, RetryLater
from calibrant.surrogate.assessment import Assessment
from calibrant.surrogate.step import Call, Step
from calibrant.surrogate.surrogates import Surrogate

_log = logging.getLogger("calibrant.gate")
_TRIAL = Step([{"role": "user", "content": "Ping."}], [{"name": "ping"}], [Call("ping", {})])


class Scorer:
    def __init__(self, surrogate: Surrogate, timeout: float, *, trim: bool) -> None:
        self._surrogate, self._timeout, self._trim = surrogate, timeout, trim
        self._identity = surrogate.identity
        self._thread = ThreadPoolExecutor(1, "calibrant-gate")

    def warm_up(self) -> None:
        """Load the weights, or reach the server, now: a fault then shows at start-up."""
        try:
            self._thread.submit(self._surrogate.assess_step, _TRIAL).result()
        except RetryLater as error:
            raise ModelUnusable(f"The surrogate does not answer: {error}") from error

    def close(self) -> None:
        self._thread.shutdown(wait=False)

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
        if reading.step is not None:
            return self._thread.submit(self._assess, reading.step)
        done = Future[Assessment]()
        done.set_result(self._unscored(str(reading.fault)))
        return done

    def _assess(self, step: Step) -> Assessment:
        try:
            found = self._surrogate.assess_step(step)
        except Exception as error:
            _log.exception("The surrogate failed, so a call is escalated.")
            return self._unscored(f"The surrogate failed ({type(error).__name__}).")
        if found.messages_cut and not self._trim:
            return self._unscored("The conversation is too long for the surrogate's window.")
        if found.score is not None and not 0 <= found.score <= 1:
            return self._unscored("The surrogate gave a score that is not a number from 0 to 1.")
        return found

    def _late(self) -> Assessment:
        return self._unscored(f"The surrogate timed out after {self._timeout:g} s.")

    def _unscored(self, why: str) -> Assessment:
        return Assessment(self._identity, unscored=why)
