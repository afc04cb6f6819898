"""A loopback server that speaks OpenAI's and Anthropic's APIs and fails on demand.

Set `server.respond` to a function from a `Call` to what to send back: the reply's text, a whole
JSON body such as `chat(...)`, a `Reply` such as `failure(429)`, a `Stream`, or `HANG_UP`. It may
be async.
"""

import asyncio
import inspect
import json
import threading
import time
from dataclasses import dataclass, field

from aiohttp import web

HANG_UP = object()


@dataclass
class Call:
    number: int
    path: str
    headers: dict
    body: dict
    at: float

    @property
    def prompt(self):
        content = self.body["messages"][-1]["content"]
        return content if isinstance(content, str) else content[0].get("text")


@dataclass
class Reply:
    status: int
    body: object
    headers: dict = field(default_factory=dict)


@dataclass
class Stream:
    """Each piece is raw bytes, an event's JSON, `HANG_UP`, or a `threading.Event` to wait for."""

    pieces: list
    headers: dict = field(default_factory=lambda: {"content-type": "text/event-stream"})
    status: int = 200

    async def send(self, request):
        response = web.StreamResponse(status=self.status, headers=self.headers)
        await response.prepare(request)
        for piece in self.pieces:
            if piece is HANG_UP:
                request.transport.close()
            elif isinstance(piece, threading.Event):
                await asyncio.to_thread(piece.wait, 30)
            elif isinstance(piece, bytes):
                await response.write(piece)
            else:
                await response.write(f"data: {json.dumps(piece)}\n\n".encode())
        return response


def failure(status, message="It failed.", headers=None, **fields):
    return Reply(status, {"error": {"message": message, **fields}}, headers or {})


def token(text, logprob, alternatives=None):
    top = [token(*alternative) for alternative in (alternatives or {}).items()]
    return {"token": text, "logprob": logprob, "bytes": list(text.encode()), "top_logprobs": top}


def chat(content, *, tokens=None, finish="stop", **message):
    choice = {
        "index": 0,
        "finish_reason": finish,
        "message": {"role": "assistant", "content": content, **message},
        "logprobs": None if tokens is None else {"content": tokens},
    }
    return {
        "id": "chatcmpl-1",
        "object": "chat.completion",
        "created": 1,
        "model": "fake-2027-01",
        "choices": [choice],
        "usage": {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15},
    }


def message(*blocks, stop="end_turn", **fields):
    return {
        "id": "msg_1",
        "type": "message",
        "role": "assistant",
        "model": "fake-2027-01",
        "content": [{"type": "text", "text": b} if isinstance(b, str) else b for b in blocks],
        "stop_reason": stop,
        "usage": {"input_tokens": 10, "output_tokens": 5},
        **fields,
    }


class FakeServer:
    """A context manager. `url` is the base URL for OpenAI's API and `origin` for Anthropic's."""

    def __init__(self, respond=lambda call: f"re: {call.prompt}", delay=0.0, tls=None):
        self.respond, self.delay, self._tls = respond, delay, tls
        self.calls = []
        self.active = self.most_active = 0

    def script(self, *replies):
        """Send these in turn, and the last one ever after."""
        start = len(self.calls)
        self.respond = lambda call: replies[min(call.number - start, len(replies) - 1)]

    @property
    def prompts(self):
        return [call.prompt for call in self.calls]

    def __enter__(self):
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        asyncio.run_coroutine_threadsafe(self._start(), self._loop).result()
        return self

    def __exit__(self, *_):
        asyncio.run_coroutine_threadsafe(self._runner.cleanup(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        server = web.Server(self._handle, access_log=None, handler_cancellation=True)
        self._runner = web.ServerRunner(server, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0, backlog=1024, ssl_context=self._tls).start()
        self.origin = (
            f"{'https' if self._tls else 'http'}://127.0.0.1:{self._runner.addresses[0][1]}"
        )
        self.url = f"{self.origin}/v1"

    async def _handle(self, request):
        body = await request.json() if request.body_exists else None
        headers = {name.lower(): value for name, value in request.headers.items()}
        call = Call(len(self.calls), request.path, headers, body, time.monotonic())
        self.calls.append(call)
        self.active += 1
        self.most_active = max(self.most_active, self.active)
        try:
            reply = self.respond(call)
            if inspect.isawaitable(reply):
                reply = await reply
            if not isinstance(reply, Reply):
                await asyncio.sleep(self.delay)
        finally:
            self.active -= 1
        if reply is HANG_UP:
            request.transport.abort()
            return web.Response()
        if isinstance(reply, Stream):
            return await reply.send(request)
        if isinstance(reply, str):
            reply = message(reply) if call.path.endswith("/messages") else chat(reply)
        if not isinstance(reply, Reply):
            reply = Reply(200, reply)
        text = reply.body if isinstance(reply.body, str) else json.dumps(reply.body)
        return web.Response(
            status=reply.status, text=text, headers=reply.headers, content_type="application/json"
        )
