"""Gating a reply that comes in one piece."""

import asyncio

from calibrant.gate.proxy import calls as wire
from calibrant.gate.proxy.turn import Turn
from calibrant.gate.strict_json import dumps
from calibrant.surrogate.feedback import with_note


async def gated(body: bytes, turn: Turn) -> bytes:
    """Byte for byte as it came, unless calls are held."""
    reply = wire.parsed(body)
    calling = [(c, taken) for c in wire.choices_of(reply) if (taken := wire.take(c.get("message")))]
    wire.require_none_in(reply)
    if not calling:
        return body
    rulings = await asyncio.gather(*(turn.rule(taken) for _, taken in calling))
    if all(ruling.releases for ruling in rulings):
        return body
    for (choice, taken), ruling in zip(calling, rulings, strict=True):
        message = choice["message"]
        if ruling.releases:
            message |= taken
        else:
            message["content"] = with_note(message.get("content"), ruling.notice)
            choice |= {"finish_reason": "stop", "calibrant": ruling.fields}
    return dumps(reply)
