"""Server-sent events. Each is written anew, so a client sees only what was read here."""

import codecs
import re
from collections.abc import AsyncIterable, AsyncIterator, Iterator
from dataclasses import dataclass

from calibrant.gate.refusal import BadReply

MAX_REPLY = 64 * 2**20
KEEP_ALIVE = b": keep-alive\n\n"
_LINE_END = re.compile(rb"\r\n|\r|\n")
_PLAIN_FIELD = re.compile(rb"(?:event|id|retry):[ -~]*")


@dataclass(frozen=True)
class Event:
    """One with no data only keeps the connection alive."""

    data: bytes
    head: bytes = b""
    """Its other fields."""

    def __bytes__(self) -> bytes:
        return b"%sdata: %s\n\n" % (self.head, self.data) if self.data else KEEP_ALIVE


class Decoder:
    def __init__(self) -> None:
        self._begun, self._after_return = bytearray(), False
        self._data, self._head = bytearray(), bytearray()

    def feed(self, chunk: bytes) -> Iterator[Event]:
        *ended, rest = _LINE_END.split(chunk.removeprefix(b"\n") if self._after_return else chunk)
        self._after_return = chunk.endswith(b"\r")
        for end in ended:
            line, self._begun = bytes(self._begun + end), bytearray()
            if event := self._read(line.removeprefix(codecs.BOM_UTF8)):
                yield event
        self._begun += rest
        require_size(len(self._begun) + len(self._data) + len(self._head))

    def _read(self, line: bytes) -> Event | None:
        if line.startswith(b"data:"):
            self._data += b" " + line[5:]  # JSON takes a space wherever it takes a line break
        elif not line:
            data, head = self._data, self._head
            self._data, self._head = bytearray(), bytearray()
            return Event(bytes(data.strip()), bytes(head)) if data else None
        elif line.startswith(b":"):
            return Event(b"")
        elif _PLAIN_FIELD.fullmatch(line):
            self._head += line + b"\n"
        elif line.lstrip().startswith((b"{", b"[", b"<")):
            raise BadReply("it is not an event stream")
        return None


async def batches(chunks: AsyncIterable[bytes]) -> AsyncIterator[Iterator[Event]]:
    """The events that came together, and so can go on in one write."""
    decoder = Decoder()
    async for chunk in chunks:
        yield decoder.feed(chunk)
    yield decoder.feed(b"\r\r")  # some servers leave their last event open


def require_size(size: int) -> None:
    if size > MAX_REPLY:
        raise BadReply(f"it is over the limit of {MAX_REPLY // 2**20} MiB")
