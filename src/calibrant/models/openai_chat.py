"""OpenAI's chat completions, and the servers that copy them."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import Any

from calibrant.models.faults import ServerError
from calibrant.models.hosted import HostedModel, token_count
from calibrant.models.logprobs import covering, probability_of
from calibrant.models.protocol import Completion, Json, Request, RetryLater, Stop, ToolCall
from calibrant.models.providers import Endpoint

_MOST_ALTERNATIVES = 20
_STOPS: dict[str | None, Stop] = {
    "stop": "end",
    "length": "length",
    "model_length": "length",
    "tool_calls": "tool_calls",
    "content_filter": "filtered",
}


class OpenAIModel(HostedModel):
    sdk = "openai"
    path = "/chat/completions"

    def __init__(self, model: str, endpoint: Endpoint) -> None:
        super().__init__(model, endpoint)
        # Other servers may ignore the newer name without a word; none ignores the older.
        self._length = endpoint.provider.length_parameter if endpoint.is_standard else "max_tokens"
        self._reads_tools = True if endpoint.is_standard else None

    async def complete(self, request: Request) -> Completion:
        completion = await super().complete(request)
        if not request.tools or completion.tool_calls:
            return completion
        if self._reads_tools is None:
            await self._check_tools(request, completion)
        if self._reads_tools is False:
            ignored = {"tools": "were ignored: the prompt has as many tokens without them"}
            return replace(completion, deviations={**completion.deviations, **ignored})
        return completion

    async def _check_tools(self, request: Request, completion: Completion) -> None:
        """llama.cpp drops tools that its template lacks. One extra one-token call shows it."""
        with suppress(Exception):  # the reply in hand is paid for, and must not be lost to this
            bare = await super().complete(Request(request.messages, None, max_tokens=1))
            self._reads_tools = (
                not bare.input_tokens or bare.input_tokens != completion.input_tokens
            )

    def _body(self, request: Request, without: Collection[str]) -> dict[str, Any]:
        provider = self._endpoint.provider
        body = {"model": self._model, "messages": list(request.messages), **provider.always_sent}
        body[self._length] = request.max_tokens
        if request.temperature is not None and "temperature" not in without:
            body["temperature"] = request.temperature
        if request.seed is not None and "seed" not in without:
            body[provider.seed_parameter] = request.seed
        if (request.logprobs or request.candidates) and "logprobs" not in without:
            body["logprobs"] = True
            if request.candidates and "candidates" not in without:
                body["top_logprobs"] = _MOST_ALTERNATIVES
        if request.schema and "schema" not in without:
            schema = {"name": "reply", "strict": True, "schema": request.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        if request.tools:
            body["tools"] = list(request.tools)
        return body

    def _adapt(self, error: ServerError, body: Json) -> bool:
        names_both = "max_tokens" in error.text and "max_completion_tokens" in error.text
        if "max_tokens" in body and names_both and "support" in error.text:
            self._length = "max_completion_tokens"
            return True
        return False

    def _completion(self, reply: Json, request: Request) -> Completion:
        if not reply.get("choices"):
            raise RetryLater("The server reported success but sent no reply.")
        choice = reply["choices"][0]
        if choice.get("error") or choice.get("finish_reason") == "error":
            raise ServerError.of(200, choice.get("error") or "The reply broke off.", {})
        message = choice["message"]
        text = _text(message.get("content"))
        calls = tuple(
            ToolCall(call["function"]["name"], call["function"]["arguments"], call.get("id"))
            for call in message.get("tool_calls") or ()
        )
        covered = covering(
            (choice.get("logprobs") or {}).get("content") or (),
            text,
            has_thinking=bool(message.get("reasoning") or message.get("reasoning_content")),
            has_calls=bool(calls),
        )
        alternatives = (covered and covered[0][1].get("top_logprobs")) or ()
        lacks_alternatives = request.candidates and not alternatives
        refusal = message.get("refusal") or None
        return Completion(
            text=text,
            model=reply.get("model") or self._model,
            served_by=reply.get("provider") or self._served_by,
            stop="refusal" if refusal else _STOPS.get(choice.get("finish_reason"), "other"),
            tokens=tuple(token for token, _ in covered) if covered and request.logprobs else None,
            candidates={word: probability_of(word, alternatives) for word in request.candidates},
            tool_calls=calls,
            refusal=refusal,
            deviations={"candidates": "got no probabilities"} if lacks_alternatives else {},
            input_tokens=token_count(reply.get("usage"), "prompt_tokens"),
            output_tokens=token_count(reply.get("usage"), "completion_tokens"),
        )


def _text(content: Any) -> str:
    """Mistral's reasoning models send a list of parts."""
    if isinstance(content, str):
        return content
    return "".join(part["text"] for part in content or () if part["type"] == "text")
