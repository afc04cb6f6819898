"""Server-sent events. Each is written anew, so a client sees only what was read here."""

import re
from collections.abc import AsyncIterable, AsyncIterator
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


async def events(chunks: AsyncIterable[bytes]) -> AsyncIterator[Event]:
    data, head = bytearray(), bytearray()
    async for line in _lines(chunks):
        if line.startswith(b"data:"):
            # JSON takes a space wherever it takes a line break.
            data += b" " + line[5:]
        elif _PLAIN_FIELD.fullmatch(line):
            head += line + b"\n"
        elif line.startswith(b":"):
            yield Event(b"")
        elif line.lstrip().startswith((b"{", b"[", b"<")):
            raise BadReply("it is not an event stream")
        elif not line:
            if data:
                yield Event(bytes(data.strip()), bytes(head))
            data, head = bytearray(), bytearray()
        require_size(len(data) + len(head))


def require_size(size: int) -> None:
    if size > MAX_REPLY:
        raise BadReply(f"it is over the limit of {MAX_REPLY // 2**20} MiB")


async def _lines(chunks: AsyncIterable[bytes]) -> AsyncIterator[bytes]:
    """Ends with an empty one, since some servers leave their last event open."""
    begun, after_return = bytearray(), False
    async for chunk in chunks:
        *ended, rest = _LINE_END.split(chunk.removeprefix(b"\n") if after_return else chunk)
        after_return = chunk.endswith(b"\r")
        for end in ended:
            yield bytes(begun + end).removeprefix(b"\xef\xbb\xbf")
            begun.clear()
        begun += rest
        require_size(len(begun))
    yield bytes(begun)
    yield b""
