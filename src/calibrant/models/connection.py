"""JSON in and out of an official SDK's client, with the key kept where it belongs."""

import json
import re
from importlib import import_module
from typing import Any

from calibrant.models.faults import ServerError
from calibrant.models.protocol import Json, ModelUnusable, RequestFailed, RetryLater
from calibrant.models.providers import Endpoint

_CLIENTS = {"openai": "AsyncOpenAI", "anthropic": "AsyncAnthropic"}
_PLAIN_HEADERS = {
    *(b"accept", b"accept-encoding", b"anthropic-version", b"connection"),
    *(b"content-length", b"content-type", b"host", b"user-agent"),
}
_PARTLY_MASKED_KEY = re.compile(r"\bsk-[\w*-]{6,}")
# A shorter one is a placeholder such as "ollama", which a reply may hold as a word.
_SHORTEST_REAL_KEY = 16


class Connection:
    """The SDK's `post` sends a body as it is, so what is recorded is what was sent."""

    def __init__(self, sdk: str, endpoint: Endpoint) -> None:
        import_module(sdk)  # slow, and would count as part of the first call's time
        self._sdk_name, self._endpoint = sdk, endpoint
        self._client: Any = None
        self._key: str | None = None
        self._was_reached = False

    async def post(self, path: str, body: Json) -> Json:
        from httpx2 import Response  # of the api extra, which importing this module must not need

        sdk = import_module(self._sdk_name)
        self._client = self._client or self._connect(sdk)
        try:
            response = await self._client.post(
                self._endpoint.url + path, body=body, cast_to=Response
            )
        except sdk.APIStatusError as error:
            response = error.response
        except sdk.APIConnectionError as error:
            raise self._connection_fault(error) from None
        except UnicodeEncodeError:
            raise RequestFailed("The request holds text that is not valid Unicode.") from None
        self._was_reached = True
        text = response.content.decode(errors="replace")
        return self._read(response.status_code, text, response.headers)

    async def close(self) -> None:
        client, self._client = self._client, None
        if client is not None:
            await client.close()

    def _connect(self, sdk: Any) -> Any:
        self._key = self._endpoint.key()
        is_sdks_own = self._endpoint.is_home and self._endpoint.provider_name == self._sdk_name
        hooks = {"request": [] if is_sdks_own else [self._drop_ambient_headers]}
        return getattr(sdk, _CLIENTS[self._sdk_name])(
            api_key=self._key or "none",  # with no key, an SDK would look for one itself
            base_url=self._endpoint.url,
            max_retries=0,
            http_client=sdk.DefaultAioHttpClient(follow_redirects=False, event_hooks=hooks),
        )

    async def _drop_ambient_headers(self, request: Any) -> None:
        """The SDKs add an organisation and any custom headers from the environment."""
        kept = [pair for pair in request.headers.raw if pair[0].lower() in _PLAIN_HEADERS]
        if self._key:
            kept.append((b"authorization", f"Bearer {self._key}".encode()))
        request.headers = type(request.headers)(kept, encoding="ascii")

    def _read(self, status: int, text: str, headers: Any) -> Json:
        if self._key and len(self._key) >= _SHORTEST_REAL_KEY:
            text = text.replace(self._key, "[key]")
        reply = _parsed(text)
        if status == 200 and isinstance(reply, dict) and not reply.get("error"):
            return reply
        raise ServerError.of(status, _parsed(self._without_key(text)), headers)

    def _connection_fault(self, error: Exception) -> Exception:
        from aiohttp import ClientConnectorError

        causes: list[BaseException] = [error]
        while causes[-1].__cause__ is not None:
            causes.append(causes[-1].__cause__)
        detail = self._without_key(str(causes[-1]) or str(error)).rstrip(".")
        said = f"No reply from {self._endpoint.url}: {detail}."
        if not self._was_reached and any(isinstance(c, ClientConnectorError) for c in causes):
            return ModelUnusable(f"{said} Check the address, and that the server is running.")
        return RetryLater(said)

    def _without_key(self, text: str) -> str:
        if self._key:
            text = re.sub(rf"(?<!\w){re.escape(self._key)}(?!\w)", "[key]", text)
        return _PARTLY_MASKED_KEY.sub("[key]", text)


def _parsed(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
