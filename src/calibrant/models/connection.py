"""JSON to a server and back, with the key kept where it belongs.

The official SDKs say which headers their providers want. Bodies go straight to aiohttp, their
fastest transport, since their own layers above it cost four times as much as it does.
"""

import json
import re
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from calibrant.models.faults import ServerError
from calibrant.models.protocol import Json, ModelUnusable, RequestFailed, RetryLater
from calibrant.models.providers import Endpoint
from calibrant.version import __version__

_CLIENTS = {"openai": "AsyncOpenAI", "anthropic": "AsyncAnthropic"}
_PLAIN_HEADERS = {
    "accept": "application/json",
    "content-type": "application/json",
    "user-agent": f"calibrant/{__version__}",
}
_SECONDS_TO_CONNECT, _SECONDS_OF_SILENCE = 10, 600
_THIS_MACHINE = re.compile(r"localhost|127(\.\d+){3}|0\.0\.0\.0|::1")
_PARTLY_MASKED_KEY = re.compile(r"\bsk-[\w*-]{6,}")
# A shorter one is a placeholder such as "ollama", which a reply may hold as a word.
_SHORTEST_REAL_KEY = 16


class Connection:
    """It sends a body as it is, so what is recorded is what was sent."""

    def __init__(self, sdk: str, endpoint: Endpoint) -> None:
        self._sdk, self._endpoint = sdk, endpoint
        self._is_sdks_own = endpoint.is_home and endpoint.provider_name == sdk
        self._session: Any = None
        self._key: str | None = None
        self._echo = ""
        self._sent_headers: dict[str, str] = {}
        self._was_reached = False
        # These are slow, and would count as part of the first call's time.
        import_module("aiohttp")
        if self._is_sdks_own or sdk == "anthropic":
            import_module(sdk)

    async def post(self, path: str, body: Json) -> Json:
        from aiohttp import ClientError  # the base install must be able to import this module

        if self._session is None:
            self._key = self._endpoint.key()
            self._sent_headers, self._echo = self._headers(), _as_echoed(self._key or "")
            self._session = _session(self._endpoint.url)
        url, content = self._endpoint.url + path, _encoded(body)
        try:
            # aiohttp would show a session's own headers, and so the key, to a proxy in the clear.
            async with self._session.post(
                url, data=content, headers=self._sent_headers, allow_redirects=False
            ) as response:
                text = (await response.read()).decode(errors="replace")
        except (ClientError, OSError) as error:
            raise self._connection_fault(error) from None
        self._was_reached = True
        return self._read(response.status, text, response.headers)

    async def close(self) -> None:
        session, self._session = self._session, None
        if session is not None:
            await session.close()

    def _headers(self) -> dict[str, str]:
        """An SDK adds an organisation and custom headers from the environment, which are for its
        own provider alone."""
        if self._is_sdks_own:
            return _sdk_headers(self._sdk, self._key)
        headers = dict(_PLAIN_HEADERS)
        if self._sdk == "anthropic":
            headers["anthropic-version"] = _sdk_headers(self._sdk, None)["anthropic-version"]
        return headers | ({"authorization": f"Bearer {self._key}"} if self._key else {})

    def _read(self, status: int, text: str, headers: Any) -> Json:
        if self._key and len(self._key) >= _SHORTEST_REAL_KEY:
            text = re.sub(self._echo, "[key]", text)
        reply = _parsed(text)
        if status == 200 and isinstance(reply, dict) and not reply.get("error"):
            return reply
        raise ServerError.of(status, _parsed(self._without_key(text)), headers)

    def _connection_fault(self, error: Exception) -> Exception:
        from aiohttp import ClientConnectorError, ClientHttpProxyError

        detail = re.sub(r"//\S*@", "//", str(error))  # a proxy's address may hold a password
        detail = self._without_key(detail or type(error).__name__).rstrip(".")
        said = f"No reply from {self._endpoint.url}: {detail}."
        if isinstance(error, ClientHttpProxyError) and error.status in (403, 407):
            return ModelUnusable(f"{said} The proxy refused. Check HTTPS_PROXY and NO_PROXY.")
        if not self._was_reached and isinstance(error, ClientConnectorError):
            return ModelUnusable(f"{said} Check the address, and that the server is running.")
        return RetryLater(said)

    def _without_key(self, text: str) -> str:
        if self._key:
            text = re.sub(rf"(?<!\w){self._echo}(?!\w)", "[key]", text)
        return _PARTLY_MASKED_KEY.sub("[key]", text)


def _as_echoed(key: str) -> str:
    """A pattern, since some writers of JSON escape a character such as /, + or =."""
    return "".join(
        c if c.isalnum() else rf"(?:\\?{re.escape(c)}|\\u(?i:{ord(c):04x}))" for c in key
    )


def _sdk_headers(sdk: str, key: str | None) -> dict[str, str]:
    # With no key, an SDK would look for one itself.
    client = getattr(import_module(sdk), _CLIENTS[sdk])(api_key=key or "none")
    headers = [*client.auth_headers.items(), *client.default_headers.items()]
    return {name.lower(): value for name, value in headers if isinstance(value, str)}


def _session(url: str) -> Any:
    import aiohttp

    # The SDKs' certificates, since some builds of Python come with none.
    trust = import_module("httpx2").create_ssl_context() if url.startswith("https:") else True
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0, ssl=trust, keepalive_timeout=4),
        proxy=_proxy_for(url),
        timeout=aiohttp.ClientTimeout(
            sock_connect=_SECONDS_TO_CONNECT, sock_read=_SECONDS_OF_SILENCE
        ),
        cookie_jar=aiohttp.DummyCookieJar(),
    )


def _proxy_for(url: str) -> str | None:
    """aiohttp's `trust_env` would also send passwords from ~/.netrc."""
    parts = urlsplit(url)
    if _THIS_MACHINE.fullmatch(parts.hostname or "") or proxy_bypass(parts.netloc):
        return None
    proxies = getproxies()
    proxy = proxies.get(parts.scheme) or proxies.get("all")
    return proxy if not proxy or "://" in proxy else f"http://{proxy}"


def _encoded(body: Json) -> bytes:
    try:
        return json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode()
    except UnicodeEncodeError:
        raise RequestFailed("The request holds text that is not valid Unicode.") from None


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
