"""How many calls one server gets at once: halved when it is crowded, regained one by one."""

import asyncio
import time
from collections import deque
from contextlib import suppress

_FIRST_CALL_ALONE_SECONDS = 2.0


class Throttle:
    """The first call goes alone, so that a wrong key or a refused parameter is met only once."""

    def __init__(self, most: int) -> None:
        self.active = 0
        self._most = most
        self._limit = 1.0
        self._is_open = False
        self._last_cut = self._paused_until = 0.0
        self._waiting: deque[asyncio.Future[None]] = deque()
        self._loop = asyncio.get_running_loop()
        self._loop.call_later(_FIRST_CALL_ALONE_SECONDS, self._open)

    async def enter(self) -> float:
        """Wait for a turn, and return the time at which it came."""
        turn = self._loop.create_future()
        self._waiting.append(turn)
        self._admit()
        await turn
        return time.monotonic()

    def leave(self, *, answered: bool) -> None:
        self.active -= 1
        if answered:
            self._limit = min(self._limit + 1 / self._limit, self._most)
            self._open()
        self._admit()

    def back_off(self, entered: float) -> None:
        """Calls that began before the last cut say nothing about the present limit."""
        self._open()
        if entered >= self._last_cut:
            self._limit = max(self._limit / 2, 1)
            self._last_cut = time.monotonic()

    def pause(self, seconds: float) -> None:
        self._paused_until = max(self._paused_until, time.monotonic() + seconds)
        self._loop.call_later(seconds + 0.02, self._admit)

    def _open(self) -> None:
        if not self._is_open:
            self._is_open, self._limit = True, self._most
            self._loop.call_soon(self._admit)

    def _admit(self) -> None:
        if time.monotonic() < self._paused_until:
            return
        while self._waiting and self.active < int(self._limit):
            with suppress(asyncio.InvalidStateError):  # cancelled while it waited
                self._waiting.popleft().set_result(None)
                self.active += 1
