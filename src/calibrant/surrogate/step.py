"""What is scored: the calls of one assistant turn, and all that the agent had before it."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from calibrant.models.protocol import Json


@dataclass(frozen=True)
class Call:
    name: str
    arguments: Any
    """A dictionary, unless the agent wrote something else, such as text that is not JSON."""


@dataclass(frozen=True)
class Step:
    """Holds no label, so no scorer can see one. `forms.step_of` makes one from any form."""

    messages: Sequence[Json]
    """In OpenAI's chat form, with plain text as content."""
    tools: Sequence[Json]
    """Each has a `name`, and may have a `description` and `parameters`."""
    calls: Sequence[Call]

    @cached_property
    def schemas(self) -> dict[str, Json]:
        return {tool["name"]: tool.get("parameters") or {} for tool in self.tools}

    @property
    def request(self) -> str:
        """The user's latest message."""
        said = (each["content"] for each in reversed(self.messages) if each["role"] == "user")
        return next(said, "")

    def to_json(self) -> Json:
        """The order of a call's arguments never counts, so it is left out."""
        calls = [json.dumps(vars(call), sort_keys=True) for call in self.calls]
        return {"messages": self.messages, "tools": self.tools, "calls": calls}


def call_of(name: str, arguments: Any) -> Call:
    """Arguments may be given as JSON text. An empty text, or none, means no arguments."""
    if isinstance(arguments, str) and arguments.strip():
        try:
            return Call(name, json.loads(arguments, parse_constant=_refuse))
        except (ValueError, RecursionError):
            return Call(name, arguments)
    return Call(name, {} if arguments is None or isinstance(arguments, str) else arguments)


def _refuse(constant: str) -> None:
    raise ValueError(f"{constant} is not JSON")
