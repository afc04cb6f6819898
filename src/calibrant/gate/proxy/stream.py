"""Gating a streamed reply: text goes on at once, and calls when the stream is whole."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from typing import Any

from calibrant.gate.proxy import calls as wire
from calibrant.gate.proxy.events import KEEP_ALIVE, Event, batches, require_size
from calibrant.gate.proxy.fragments import Fragments
from calibrant.gate.proxy.turn import Ruling, Turn
from calibrant.gate.refusal import BadReply, Refusal
from calibrant.gate.strict_json import dumps
from calibrant.models.protocol import Json

_DONE = b"[DONE]"
_KEEP_ALIVE_SECONDS = 5
_FRAME = ("id", "object", "created", "model", "system_fingerprint", "service_tier")


async def gated(chunks: AsyncIterable[bytes], turn: Turn) -> AsyncIterator[bytes]:
    """A stream that fails ends in an error event, which clients raise, and with no call."""
    held, is_done, passing = _Buffer(), False, bytearray()
    try:
        async for batch in batches(chunks):
            for event in batch:
                if is_done := event.data.startswith(_DONE):
                    break
                passing += held.sift(event) if event.data else KEEP_ALIVE
            if is_done and not held.calls:
                break  # the last text and the end go in one write
            if passing:
                yield bytes(passing)
                passing.clear()
            if is_done:
                break
        if held.calls and not held.has_failed:
            if not (is_done or held.calls.keys() <= held.finished):
                raise BadReply("the stream ended in the middle of a tool call")
            calls = {index: fragments.whole() for index, fragments in held.calls.items()}
            ruling = asyncio.gather(*map(turn.rule, calls.values()))
            try:
                while not (await asyncio.wait([ruling], timeout=_KEEP_ALIVE_SECONDS))[0]:
                    yield KEEP_ALIVE
            finally:
                ruling.cancel()
            yield b"".join(held.ending(calls, dict(zip(calls, ruling.result(), strict=True))))
    except Refusal as refusal:
        turn.desk.refusals.labels(refusal.status).inc()
        yield bytes(passing) + bytes(Event(refusal.body))
    else:
        if is_done:
            yield bytes(passing) + bytes(Event(_DONE))


class _Buffer:
    """Keeps back calls, and what must follow them: their choices' ends, and the usage."""

    def __init__(self) -> None:
        self.calls: defaultdict[int, Fragments] = defaultdict(Fragments)
        self.finished: set[int] = set()
        self.has_failed = False
        self._has_text: set[int] = set()
        self._later: list[dict[str, Any]] = []
        self._frame: dict[str, Any] = {}
        self._usage: Any = None
        self._size = 0

    def sift(self, event: Event) -> bytes:
        """The part of the event that may pass now."""
        chunk = wire.parsed(event.data)
        choices = wire.choices_of(chunk)
        taken = [wire.take(choice.get("delta")) for choice in choices]
        wire.require_none_in(chunk)
        self._frame |= {key: chunk[key] for key in _FRAME if chunk.get(key)}
        self._usage = chunk.get("usage") or self._usage
        self.has_failed |= bool(chunk.get("error"))
        ends: list[Json] = []
        for choice, fields in zip(choices, taken, strict=True):
            index, delta = _index(choice), choice.get("delta")
            self.has_failed |= bool(choice.get("error")) or choice.get("finish_reason") == "error"
            if fields:
                self.calls[index].add(fields)
                self.finished.discard(index)
            if isinstance(delta, dict) and delta.get("content"):
                self._has_text.add(index)
            if index in self.calls and choice.get("finish_reason") and not self.has_failed:
                self.finished.add(index)
                ends.append({**choice, "index": index, "delta": {}, "logprobs": None})
                choice["finish_reason"] = None
        is_last_word = self.calls and not choices and not self.has_failed
        if not (ends or any(taken) or is_last_word):
            return bytes(event)
        self._size += len(event.data)
        require_size(self._size)
        if ends or is_last_word:
            self._later.append({**chunk, "choices": ends} if ends else chunk)
            chunk = {key: value for key, value in chunk.items() if key != "usage"}
        return b"" if is_last_word else bytes(Event(dumps(chunk), event.head))

    def ending(self, calls: dict[int, Json], rulings: dict[int, Ruling]) -> Iterator[bytes]:
        for index, ruling in rulings.items():
            notice = "\n\n" * (index in self._has_text) + ruling.notice
            said: Json = {"delta": calls[index]}
            if not ruling.releases:
                said = {"delta": {"content": notice}, "calibrant": ruling.fields}
            yield self._chunk({"index": index, **said, "finish_reason": None})
            if index not in self.finished:
                usual = next(iter(calls[index])) if ruling.releases else "stop"
                yield self._chunk({"index": index, "delta": {}, "finish_reason": usual})
        if self._usage and self._later:  # clients take the usage from the last chunk
            self._later[-1]["usage"] = self._usage
        for chunk in self._later:
            for choice in wire.choices_of(chunk):
                if not rulings[choice["index"]].releases:
                    choice["finish_reason"] = "stop"
            yield bytes(Event(dumps(chunk)))

    def _chunk(self, choice: Json) -> bytes:
        return bytes(Event(dumps({**self._frame, "choices": [choice]})))


def _index(choice: Json) -> int:
    if not isinstance(index := choice.get("index") or 0, int):
        raise BadReply("a choice's index is not a whole number")
    return index
