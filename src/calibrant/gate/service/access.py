"""Who may ask what, and how much. Every request passes here first."""

import asyncio
import secrets
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from calibrant.gate.desk import Desk
from calibrant.gate.refusal import Refusal

MAX_OPEN = 1000
TOKEN_HEADER = "x-calibrant-token"
_BODY_SECONDS = 60
_PUBLIC = {"/", "/healthz", "/review", "/docs", "/openapi.json"}
_REVIEWERS = "/v1/reviews"


@dataclass(frozen=True)
class Tokens:
    agent: str | None = field(repr=False)
    """None leaves the agent's paths open to this machine."""
    reviewer: str = field(repr=False)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


class Access:
    def __init__(self, app: ASGIApp, desk: Desk, tokens: Tokens, max_body: int) -> None:
        self._app, self._desk, self._tokens, self._max_body = app, desk, tokens, max_body
        self._open = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        self._open += 1
        try:
            headers = Headers(scope=scope)
            self._require_own_origin(headers)
            if scope["path"] in _PUBLIC:  # these read no body, so a stranger's takes no room
                return await self._app(scope, receive, send)
            self._admit(scope, headers)
            if (body := await self._body(headers, receive)) is not None:
                await self._app(scope, _replaying(body, receive), send)
        except Refusal as refusal:
            self._desk.refusals.labels(refusal.status).inc()
            await refusal.response()(scope, receive, send)
        finally:
            self._open -= 1

    def _require_own_origin(self, headers: Headers) -> None:
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            raise Refusal(403, "other_origin", "A page from another origin may not use the gate.")
        # Another site can point its own name at this machine, and so seem to be the same origin.
        if self._tokens.agent is None and not is_loopback(_name_in(host)):
            raise Refusal(403, "other_host", "Without a token, the gate answers only as localhost.")

    def _admit(self, scope: Scope, headers: Headers) -> None:
        """Metrics and reviewers get through however busy agents keep the service."""
        path, tokens = scope["path"], self._tokens
        scheme, _, bearer = headers.get("authorization", "").partition(" ")
        bearer = bearer.strip() if scheme.lower() == "bearer" else ""
        if path.startswith(_REVIEWERS):
            if not _same(bearer, tokens.reviewer):
                raise Refusal(401, "not_a_reviewer", "This needs the reviewer's token.")
            return
        is_agents = _same(bearer, tokens.agent)
        if tokens.agent and not (is_agents or _same(headers.get(TOKEN_HEADER, ""), tokens.agent)):
            why = f"Send the gate's token as the API key, or in the header {TOKEN_HEADER}."
            raise Refusal(401, "no_token", why)
        if is_agents or _same(bearer, tokens.reviewer):  # neither may go on to the upstream
            scope["headers"] = [pair for pair in scope["headers"] if pair[0] != b"authorization"]
        if self._open > MAX_OPEN and path != "/metrics":
            raise Refusal(429, "too_many_requests", f"The limit is {MAX_OPEN:,} open requests.")

    async def _body(self, headers: Headers, receive: Receive) -> bytes | None:
        """None if the client hung up."""
        too_large = f"The body is over the limit of {self._max_body:,} bytes."
        if int(headers.get("content-length", 0)) > self._max_body:
            raise Refusal(413, "too_large", too_large)
        if headers.get("content-encoding", "identity") != "identity":
            raise Refusal(415, "compressed", "Send the body uncompressed.")
        body = bytearray()
        try:
            async with asyncio.timeout(_BODY_SECONDS):
                while (message := await receive())["type"] == "http.request":
                    body += message.get("body", b"")
                    if len(body) > self._max_body:
                        raise Refusal(413, "too_large", too_large)
                    if not message.get("more_body"):
                        return bytes(body)
        except TimeoutError:
            raise Refusal(408, "too_slow", f"The body took over {_BODY_SECONDS} s.") from None
        return None


def _replaying(body: bytes, receive: Receive) -> Receive:
    unread: list[Message] = [{"type": "http.request", "body": body}]

    async def replay() -> Message:
        return unread.pop() if unread else await receive()

    return replay


def _name_in(host: str) -> str:
    try:
        return urlsplit(f"//{host}").hostname or ""
    except ValueError:
        return ""


def _same(given: str, token: str | None) -> bool:
    return token is not None and secrets.compare_digest(given.encode(), token.encode())
