"""What every hosted model shares: send, drop what is refused, and check what came back."""

import json
import re
import time
from abc import ABC, abstractmethod
from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import Any, ClassVar

from calibrant.models.connection import Connection
from calibrant.models.faults import ServerError
from calibrant.models.protocol import Completion, Json, Request, RetryLater
from calibrant.models.providers import Endpoint

# The fields that a request can do without, and how servers name them when they refuse one.
_REFUSABLE = {
    "seed": re.compile(r"\b(random_)?seed\b"),
    "candidates": re.compile(r"\btop_logprobs\b"),
    "logprobs": re.compile(r"logprobs\b"),
    "schema": re.compile(r"response_format|json_schema|output_config|structured output"),
    "temperature": re.compile(r"\btemperature\b"),
}
_REFUSED_BY_VALUE = ("schema", "temperature")
_OPENROUTER_REFUSAL = "can handle the requested parameters"


class HostedModel(ABC):
    sdk: ClassVar[str]
    path: ClassVar[str]
    never_sent: ClassVar[Collection[str]] = ()

    def __init__(self, model: str, endpoint: Endpoint) -> None:
        self._model, self._endpoint = model, endpoint
        self._connection = Connection(self.sdk, endpoint)
        self._refusals: dict[tuple[str, str], str] = {}
        # Many servers answer to any model name, so the address is part of a model's identity.
        address = "" if endpoint.is_standard else f"@{endpoint.url}"
        self.name = f"{endpoint.provider_name}/{model}{address}"

    @abstractmethod
    def _body(self, request: Request, without: Collection[str]) -> dict[str, Any]: ...

    @abstractmethod
    def _completion(self, reply: Json, request: Request) -> Completion: ...

    def _adapt(self, error: ServerError, body: Json) -> bool:
        """Whether the error showed how to say the same thing in a way that the server takes."""
        return False

    def check(self) -> None:
        """Raise what the first call would, where that takes no call to find out."""
        self._endpoint.key()

    async def complete(self, request: Request) -> Completion:
        wanted = _optional_fields(request)
        dropped = {
            name: "is not offered by this API" for name in wanted if name in self.never_sent
        } | {name: self._refusals[key] for name, key in wanted.items() if key in self._refusals}
        while True:
            body, started = self._body(request, dropped), time.time()
            try:
                completion = self._read(await self._connection.post(self.path, body), request)
                break
            except ServerError as error:
                if refused := _refused(error, [name for name in wanted if name not in dropped]):
                    dropped[refused] = f"was refused, and left out ({error.message.rstrip('.')})"
                elif not self._adapt(error, body):
                    raise error.meaning(self.name, self._endpoint.key_advice()) from None
        # Only success shows that the error was really about what was dropped.
        self._refusals.update({wanted[name]: why for name, why in dropped.items()})
        return replace(
            completion,
            sent={name: body[name] for name in body if name not in ("messages", "system")},
            deviations={**_ignored(request, completion), **completion.deviations, **dropped},
            started=started,
            seconds=time.time() - started,
        )

    async def disconnect(self) -> None:
        await self._connection.close()

    def _read(self, reply: Json, request: Request) -> Completion:
        try:
            return self._completion(reply, request)
        except (LookupError, TypeError, AttributeError, ValueError) as error:
            raise RetryLater(f"The reply is not in the API's form ({error!r}).") from None

    @property
    def _served_by(self) -> str:
        return self._endpoint.provider_name if self._endpoint.is_standard else self._endpoint.url


def token_count(usage: Any, name: str) -> int | None:
    count = usage.get(name) if isinstance(usage, dict) else None
    return count if isinstance(count, int) else None


def _optional_fields(request: Request) -> dict[str, tuple[str, str]]:
    """Those that are set, each with the key under which a refusal is remembered."""
    asked = {**request.to_json(), **({"logprobs": True} if request.candidates else {})}
    return {
        name: (name, repr(asked[name]) if name in _REFUSED_BY_VALUE else "")
        for name in _REFUSABLE
        if name in asked
    }


def _refused(error: ServerError, sent: list[str]) -> str | None:
    if _OPENROUTER_REFUSAL in error.text:  # it names none, so drop the least needed
        return next(iter(sent), None)
    if error.status not in (400, 403, 422):
        return None
    named = [
        (found.start(), name) for name in sent if (found := _REFUSABLE[name].search(error.text))
    ]
    return min(named)[1] if named else None


def _ignored(request: Request, completion: Completion) -> Mapping[str, str]:
    """A success proves nothing, so look for what was asked."""
    found = {}
    if request.logprobs and completion.tokens is None and completion.text:
        found["logprobs"] = "did not come back for the reply's text"
    if request.schema and completion.stop == "end" and not _fits(completion.text, request.schema):
        found["schema"] = "was not enforced"
    if completion.stop == "length" and not completion.text and not completion.tool_calls:
        found["max_tokens"] = "ran out before any text; a reasoning model needs more"
    elif (completion.output_tokens or 0) > request.max_tokens + 1:
        found["max_tokens"] = "was exceeded"
    words = sum(len(str(message.get("content")).split()) for message in request.messages)
    if words > 1000 and 0 < (completion.input_tokens or 0) < 0.9 * words:
        found["messages"] = "were cut short: the server counted fewer tokens than they have words"
    return found


def _fits(text: str, schema: Json) -> bool:
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        return False
    return all(isinstance(value, dict) and name in value for name in schema.get("required", ()))
