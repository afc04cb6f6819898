"""How an agent is asked for its next query, and how its reply is read."""

import json
from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from calibrant.batteries.sql_tasks import SCHEMA
from calibrant.models.protocol import Completion, Json, Model, Request, ToolCall
from calibrant.surrogate.forms import calls_in
from calibrant.surrogate.step import Call, call_of
from calibrant.surrogate.writing import as_json

TOOL = "run_sql"
_QUERY = {"query": {"type": "string", "description": "One SQLite SELECT statement."}}
TOOLS = [
    {
        "type": "function",
        "function": {
            "name": TOOL,
            "description": "Run a query on the shop's database.",
            "parameters": {"type": "object", "properties": _QUERY, "required": ["query"]},
        },
    }
]
INSTRUCTIONS = (
    f"Answer the question with one SQLite query on this database:\n{SCHEMA}\n"
    "Select only the columns that are asked for. The result of your last query is your answer."
)
_FIRST_FORM = 'Reply in JSON: {"query": "SELECT ..."}'
_LATER_FORM = (
    'If that answers the question, reply {"action": "keep", "query": ""}. '
    'If not, reply {"action": "redo", "query": "SELECT ..."} with a better query.'
)
_ACTION = {"action": {"type": "string", "enum": ["keep", "redo"]}}

AgentFunction = Callable[[list[Json], list[Json]], Any]
"""From messages and tools in OpenAI's form to the assistant's message, or its calls."""


@dataclass(frozen=True)
class Agent:
    model: Model
    reply_tokens: int
    fills_forms: bool = False
    """For a local model, whose template may ignore tools: its reply is held to a JSON form."""

    def request(self, messages: Sequence[Json]) -> Request:
        if not self.fills_forms:
            return Request(messages, max_tokens=self.reply_tokens, tools=TOOLS)
        fields = _ACTION | _QUERY if messages[-1]["role"] == "tool" else _QUERY
        schema = {"type": "object", "properties": fields, "required": list(fields)}
        return Request(list(map(_as_text, messages)), max_tokens=self.reply_tokens, schema=schema)

    def call(self, reply: Completion) -> Call | None:
        """The first call that it makes, or None if it stands by its last."""
        if not self.fills_forms:
            return next((call_of(each.name, each.arguments) for each in reply.tool_calls), None)
        form = call_of(TOOL, reply.text).arguments
        if not isinstance(form, dict):
            return Call(TOOL, form)
        return None if form.get("action") == "keep" else Call(TOOL, {"query": form.get("query")})


@dataclass(frozen=True)
class FunctionModel:
    """A user's own agent, as a model for the runner."""

    function: AgentFunction
    name: str
    batch_size: int = 1

    def complete_batch(self, requests: Sequence[Request]) -> Sequence[Completion]:
        return [self._complete(request) for request in requests]

    def _complete(self, request: Request) -> Completion:
        reply = self.function(deepcopy([*request.messages]), deepcopy([*request.tools]))
        calls = [] if isinstance(reply, str) else calls_in(reply)
        made = [ToolCall(call.name, json.dumps(call.arguments)) for call in calls]
        return Completion("", self.name, "function", tool_calls=made)


def exchange(call: Call, number: int, result: str) -> list[Json]:
    """The two messages that a call and its result add."""
    name = f"call{number:05}"  # Mistral takes only nine letters and digits
    function = {"name": call.name, "arguments": as_json(call.arguments)}
    made = {"id": name, "type": "function", "function": function}
    return [
        {"role": "assistant", "content": None, "tool_calls": [made]},
        {"role": "tool", "tool_call_id": name, "content": result},
    ]


def _as_text(message: Json) -> Json:
    match message["role"]:
        case "system":
            return {"role": "system", "content": f"{message['content']}\n{_FIRST_FORM}"}
        case "assistant":
            arguments = message["tool_calls"][0]["function"]["arguments"]
            return {"role": "assistant", "content": arguments}
        case "tool":
            return {"role": "user", "content": f"Result: {message['content']}\n\n{_LATER_FORM}"}
    return message
