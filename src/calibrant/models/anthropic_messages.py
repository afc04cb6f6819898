"""Anthropic's own API. Its OpenAI-compatible one ignores parameters without a word."""

import json
from collections.abc import Collection
from typing import Any

from calibrant.models.hosted import HostedModel, token_count
from calibrant.models.protocol import Completion, Json, Request, RequestFailed, Stop, ToolCall

_STOPS: dict[str | None, Stop] = {
    "end_turn": "end",
    "stop_sequence": "end",
    "max_tokens": "length",
    "model_context_window_exceeded": "length",
    "tool_use": "tool_calls",
    "refusal": "refusal",
}
_SYSTEM_ROLES = ("system", "developer")


class AnthropicModel(HostedModel):
    sdk = "anthropic"
    path = "/v1/messages"
    never_sent = ("temperature", "seed", "logprobs", "candidates")

    def _body(self, request: Request, without: Collection[str]) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self._model, "max_tokens": request.max_tokens}
        body["messages"] = [_turn(m) for m in request.messages if m["role"] not in _SYSTEM_ROLES]
        if system := [
            b for m in request.messages if m["role"] in _SYSTEM_ROLES for b in _blocks(m)
        ]:
            body["system"] = system
        if request.schema and "schema" not in without:
            schema = _enforceable(request.schema)
            body["output_config"] = {"format": {"type": "json_schema", "schema": schema}}
        if request.tools:
            body["tools"] = [_tool(tool["function"]) for tool in request.tools]
        return body

    def _completion(self, reply: Json, request: Request) -> Completion:
        blocks, stop = reply["content"], _STOPS.get(reply.get("stop_reason"), "other")
        explanation = (reply.get("stop_details") or {}).get("explanation")
        deviations = {}
        if reply.get("stop_reason") == "schema_enforcement_failed":
            deviations["schema"] = "was not enforced"
        elif request.schema and _enforceable(request.schema) != request.schema:
            deviations["schema"] = "was rewritten to the subset that this API enforces"
        return Completion(
            text="".join(block["text"] for block in blocks if block["type"] == "text"),
            model=reply.get("model") or self._model,
            served_by=self._served_by,
            stop=stop,
            candidates=dict.fromkeys(request.candidates),
            tool_calls=tuple(
                ToolCall(block["name"], json.dumps(block["input"], ensure_ascii=False), block["id"])
                for block in blocks
                if block["type"] == "tool_use"
            ),
            refusal=(explanation or "The model declined.") if stop == "refusal" else None,
            deviations=deviations,
            input_tokens=token_count(reply.get("usage"), "input_tokens"),
            output_tokens=token_count(reply.get("usage"), "output_tokens"),
        )


def _enforceable(schema: Json) -> Json:
    from anthropic import transform_schema

    try:
        return transform_schema(dict(schema))
    except (ValueError, AssertionError):  # let the server be the judge of it
        return schema


def _tool(function: Json) -> Json:
    described = {name: function[name] for name in ("name", "description") if name in function}
    return {**described, "input_schema": function.get("parameters") or {"type": "object"}}


def _turn(message: Json) -> Json:
    if message["role"] == "tool":
        result = {"tool_use_id": message["tool_call_id"], "content": _blocks(message)}
        return {"role": "user", "content": [{"type": "tool_result", **result}]}
    calls = [_tool_use(call) for call in message.get("tool_calls") or ()]
    return {"role": message["role"], "content": [*_blocks(message), *calls]}


def _blocks(message: Json) -> list[Json]:
    content = message.get("content") or []
    return [{"type": "text", "text": content}] if isinstance(content, str) else list(content)


def _tool_use(call: Json) -> Json:
    function = call["function"]
    try:
        arguments = json.loads(function["arguments"])
    except ValueError:
        raise RequestFailed("An earlier tool call's arguments are not JSON.") from None
    return {"type": "tool_use", "id": call["id"], "name": function["name"], "input": arguments}
