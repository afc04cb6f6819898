"""The paths that the proxy serves. Any other is refused, since it might return a tool call."""

import re
from collections.abc import AsyncIterator
from contextlib import suppress

from aiohttp import ClientResponse
from starlette.requests import Request
from starlette.responses import Response, StreamingResponse
from starlette.routing import Route
from starlette.types import Receive, Scope, Send

from calibrant.gate import strict_json
from calibrant.gate.desk import Desk
from calibrant.gate.proxy import calls, stream, upstream, whole
from calibrant.gate.proxy.turn import Turn
from calibrant.gate.proxy.upstream import Upstream
from calibrant.gate.refusal import BadReply, Refusal, json_object

CONVERSATION_HEADER = "x-calibrant-conversation"
_MODEL = re.compile(r"models(?:/\w[\w.:@+-]*)*", re.ASCII)
_STREAMED_CALL = re.compile(rb"^data:.*(?:tool_calls|function_call)\"\s*:", re.MULTILINE)


class Proxy:
    def __init__(self, desk: Desk, server: Upstream, *, wait: float, feedback: bool) -> None:
        self._desk, self._server, self._wait, self._feedback = desk, server, wait, feedback

    @property
    def routes(self) -> list[Route]:
        return [
            Route("/v1/chat/completions", self._chat, methods=["POST"]),
            Route("/v1/embeddings", self._callless, methods=["POST"]),
            Route("/v1/moderations", self._callless, methods=["POST"]),
            Route("/v1/models", self._callless, methods=["GET"]),
            Route("/v1/models/{name:path}", self._callless, methods=["GET"]),
        ]

    async def _chat(self, request: Request) -> Response:
        body = await request.body()
        asked = json_object(body)
        if asked.get("tools") or asked.get("functions"):
            self._desk.require_room()  # now too, before the reply is paid for
        turn = Turn(self._desk, asked, request.headers.get(CONVERSATION_HEADER), self._wait)
        if self._feedback and (with_scores := await turn.with_feedback()):
            body = strict_json.dumps(with_scores)
        reply = await self._server.send(request, "chat/completions", body)
        if not reply.ok:
            return await _unchanged(reply)
        kind = reply.content_type
        if kind == "text/event-stream" or (asked.get("stream") and not kind.endswith("json")):
            return _Stream(reply, stream.gated(upstream.chunks(reply), turn))
        gated = await whole.gated(await upstream.whole(reply), turn)
        return _from(reply, Response(gated, reply.status, media_type="application/json"))

    async def _callless(self, request: Request) -> Response:
        path = request.scope["path"].removeprefix("/v1/")
        if request.method != "POST" and not _MODEL.fullmatch(path):
            raise Refusal(404, "not_found", "That is not the name of a model.")
        return await _unchanged(await self._server.send(request, path, await request.body()))


class _Stream(StreamingResponse):
    def __init__(self, reply: ClientResponse, content: AsyncIterator[bytes]) -> None:
        super().__init__(content, reply.status, media_type="text/event-stream")
        self._reply = reply
        _from(reply, self)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        """If the agent hangs up, so does the proxy, and the upstream stops generating."""
        async with self._reply:
            await super().__call__(scope, receive, send)


async def _unchanged(reply: ClientResponse) -> Response:
    """An error may quote the request's own calls, so only a completion's place is searched."""
    body = await upstream.whole(reply)
    with suppress(ValueError):
        found = strict_json.loads(body)
        calls.require_none_in(found.get("choices") if isinstance(found, dict) else None)
    if _STREAMED_CALL.search(body):
        raise BadReply("it has a tool call outside a chat completion")
    return _from(reply, Response(body, reply.status))


def _from(reply: ClientResponse, response: Response) -> Response:
    """With the upstream's headers, but for those that the response has of its own."""
    own = {name for name, _ in response.raw_headers}
    response.raw_headers += [
        pair for pair in upstream.returned_headers(reply) if pair[0] not in own
    ]
    return response
