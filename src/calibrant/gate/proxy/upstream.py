"""The one server that the proxy contacts."""

from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager

import aiohttp
from starlette.requests import Request
from yarl import URL

from calibrant.errors import InputError
from calibrant.gate.defaults import UPSTREAM_KEY_VARIABLE
from calibrant.gate.proxy.events import require_size
from calibrant.gate.refusal import BadReply, Refusal
from calibrant.models.providers import Endpoint

Headers = list[tuple[bytes, bytes]]

_TIMEOUT = aiohttp.ClientTimeout(sock_connect=30, sock_read=600)
_OF_ONE_HOP = (
    *(b"connection", b"keep-alive", b"proxy-", b"te", b"trailer", b"transfer-encoding", b"upgrade"),
    *(b"content-length", b"content-encoding", b"x-calibrant-"),
)
_NOT_SENT = (*_OF_ONE_HOP, b"host", b"accept-encoding", b"cookie", b"expect", b"origin", b"range")
# The upstream has no say in what a browser may do at this origin, nor in where a client goes next.
_NOT_RETURNED = (
    *(*_OF_ONE_HOP, b"access-control-", b"set-cookie", b"alt-svc", b"location", b"refresh"),
    *(b"content-security-policy", b"date"),
)


class Upstream:
    def __init__(self, url: str, key: str | None = None) -> None:
        """`key` stands in where a request has no key of its own."""
        self.url, self._key = _checked(url), key
        self._session: aiohttp.ClientSession

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[None]:
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=_TIMEOUT,
            cookie_jar=aiohttp.DummyCookieJar(),
            headers={"accept-encoding": "gzip"},
            max_field_size=2**16,
        ) as self._session:
            yield

    async def send(self, request: Request, path: str, body: bytes) -> aiohttp.ClientResponse:
        """The caller closes the response."""
        kept = _without(request.scope["headers"], _NOT_SENT)
        headers = [(name.decode("latin-1"), value.decode("latin-1")) for name, value in kept]
        if self._key and "authorization" not in request.headers:
            headers.append(("authorization", f"Bearer {self._key}"))
        query = request.scope["query_string"].decode("latin-1")
        url = URL(f"{self.url}/{path}" + f"?{query}" * bool(query), encoded=True)
        try:
            response = await self._session.request(
                request.method, url, headers=headers, data=body or None, allow_redirects=False
            )
        except (aiohttp.ClientError, TimeoutError, ValueError) as error:
            # The error's own text may quote the address or a header, and so a key.
            why = f"The upstream did not answer ({type(error).__name__})."
            raise Refusal(
                504 if isinstance(error, TimeoutError) else 502, "no_reply", why
            ) from None
        if response.status < 200 or 300 <= response.status < 400:
            response.close()
            raise BadReply("it is a redirect, which would take the agent around the gate")
        return response


async def chunks(response: aiohttp.ClientResponse) -> AsyncIterator[bytes]:
    """Decompressed."""
    try:
        async for chunk in response.content.iter_any():
            yield chunk
    except (aiohttp.ClientError, TimeoutError) as error:
        raise BadReply(f"it broke off ({type(error).__name__})") from None


async def whole(response: aiohttp.ClientResponse) -> bytes:
    body = bytearray()
    async with response:
        async for chunk in chunks(response):
            body += chunk
            require_size(len(body))
    return bytes(body)


def returned_headers(response: aiohttp.ClientResponse) -> Headers:
    kept = _without(((name.lower(), value) for name, value in response.raw_headers), _NOT_RETURNED)
    return [*kept, (b"content-security-policy", b"sandbox; default-src 'none'")]


def _without(headers: Iterable[tuple[bytes, bytes]], names: tuple[bytes, ...]) -> Headers:
    """A name that ends in a hyphen stands for all that begin with it."""
    families = tuple(name for name in names if name.endswith(b"-"))
    return [(n, value) for n, value in headers if n not in names and not n.startswith(families)]


def _checked(url: str) -> str:
    """No message repeats the address, which may hold a secret."""
    try:
        return str(URL(Endpoint.of("ollama", url, None).url))  # a provider that has no key
    except (InputError, ValueError):
        raise InputError(
            "The upstream must be a base URL, such as https://api.openai.com/v1, and cannot hold a "
            "password, ? or #. The agent's own key and query are passed on, or a key can be put in "
            f"{UPSTREAM_KEY_VARIABLE}."
        ) from None
