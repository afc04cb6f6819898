"""Calls that an agent wants to make: as a step to score, or with the reason that they are none."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import accumulate
from typing import Any

from calibrant.errors import InputError
from calibrant.gate import strict_json
from calibrant.models.protocol import Json
from calibrant.surrogate.forms import ARGUMENTS, objects, plain, step_of
from calibrant.surrogate.step import Step

_OF_A_FUNCTION = {"name", "function"}


@dataclass(frozen=True, kw_only=True)
class Proposal:
    messages: Any
    tools: Any
    calls: Any
    system: Any = None
    model: str | None = None
    conversation: str | float | None = None
    """The caller's own name for it."""
    fault: str | None = None
    """Why the caller already knows that the calls cannot be scored."""
    fingerprint: str | None = None
    """What the proxy will know the calls by, when their results come back."""
    waits: float = 0.0
    """How many seconds the caller will wait for a reviewer."""


@dataclass(frozen=True)
class Reading:
    """A proposal, copied into plain values."""

    row: Json
    """Its messages, tools and calls, as `score` reads them."""
    openings: list[str]
    step: Step | None = None
    fault: str | None = None


def read(proposal: Proposal) -> Reading:
    row: dict[str, Any] = {"messages": [], "tools": [], "calls": "(They cannot be shown.)"}
    try:
        row["calls"] = plain(proposal.calls)
        row["messages"] = [_with_functions(m) for m in objects(proposal.messages, "messages")]
        # A tool of another kind, such as a custom one, is no choice among the functions.
        row["tools"] = [t for t in objects(proposal.tools, "tools") if t.keys() & _OF_A_FUNCTION]
        if fault := proposal.fault or _ambiguity(row["calls"]):
            raise InputError(fault)
        step = step_of(row["messages"], row["tools"], row["calls"], system=proposal.system)
    except InputError as error:
        return Reading(row, openings(row["messages"], proposal.conversation), fault=str(error))
    clean = {"messages": step.messages, "tools": step.tools, "calls": list(map(vars, step.calls))}
    return Reading(clean, openings(step.messages, proposal.conversation), step)


def openings(messages: Iterable[Any], name: str | float | None) -> list[str]:
    """What a conversation may be known by: its name, or else each beginning of what its user said.

    The first message alone would make one conversation of all that begin with "Hi".
    """
    if name is not None:
        return [digest(str(name))]
    said = [
        m.get("content") for m in messages if isinstance(m, Mapping) and m.get("role") == "user"
    ]
    return list(accumulate(said or [None], lambda *chain: digest(chain), initial=""))[1:]


def digest(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:32]


def _with_functions(message: Json) -> Json:
    """An earlier call to a custom tool is context like any other."""
    calls = objects(message.get("tool_calls"), "tool_calls")
    return {**message, "tool_calls": list(map(_as_function, calls))} if calls else message


def _as_function(call: Json) -> Json:
    if not isinstance(custom := call.get("custom"), dict):
        return call
    arguments = {"input": custom.get("input")}
    return {"id": call.get("id"), "name": custom.get("name"), "arguments": arguments}


def _ambiguity(calls: Any) -> str | None:
    """Calls, and their arguments, may each be JSON text."""
    if isinstance(calls, str):
        try:
            calls = strict_json.loads(calls)
        except strict_json.RepeatedKey:
            return "The arguments give one key twice, so it is unclear which value would run."
        except ValueError:
            return None  # the surrogate gives such arguments a score of 0
    for found in strict_json.objects_in(calls):
        if found.get("type") == "custom" and found.get("custom"):
            return "A custom tool takes free text, which the surrogate does not judge."
        for key in ("tool_calls", *ARGUMENTS):
            if isinstance(found.get(key), str) and (why := _ambiguity(found[key])):
                return why
    return None
