"""Finding the calls in a chat message, and any that lie where the proxy does not gate them."""

from typing import Any

from calibrant.gate import strict_json
from calibrant.gate.proposal import digest
from calibrant.gate.refusal import BadReply
from calibrant.models.protocol import Json
from calibrant.surrogate.step import call_of

FIELDS = ("tool_calls", "function_call")
_OF_A_FUNCTION = {"name", "arguments"}
# Without case or underscores, since some clients match keys that loosely.
_CALL_WORDS = {"toolcall", "toolcalls", "functioncall", "functioncalls", "tooluse"}
_CALL_TYPES = {*_CALL_WORDS, "customtoolcall"}


def parsed(data: bytes) -> dict[str, Any]:
    try:
        reply = strict_json.loads(data)
    except ValueError as error:
        why = error if isinstance(error, strict_json.RepeatedKey) else "it is not JSON"
        raise BadReply(str(why)) from None
    if not isinstance(reply, dict):
        raise BadReply("it is not a JSON object")
    return reply


def choices_of(reply: Json) -> list[dict[str, Any]]:
    choices = reply.get("choices")
    return [c for c in choices if isinstance(c, dict)] if isinstance(choices, list) else []


def take(message: Any) -> dict[str, Any]:
    """Remove the fields that hold calls from a message or a delta, and return them."""
    if not isinstance(message, dict):
        return {}
    taken = {field: message.pop(field) for field in FIELDS if message.get(field)}
    if not isinstance(taken.get("tool_calls", []), list):
        raise BadReply("its tool_calls are not a list")
    return taken


def require_none_in(value: Any) -> None:
    for found in strict_json.objects_in(value):
        for key, inner in found.items():
            if isinstance(inner, str | list | dict) and inner and _is_call(key, inner):
                raise BadReply("it has a tool call outside the place that OpenAI's API gives them")


def listed(fields: Json) -> list[Any]:
    """Both kinds of call, in the form of `tool_calls`."""
    calls, legacy = fields.get("tool_calls"), fields.get("function_call")
    return [*(calls if isinstance(calls, list) else ()), *([{"function": legacy}] * bool(legacy))]


def as_function(call: Any) -> Json | None:
    """Its name and arguments, or None if it is anything but a plain call to a function."""
    match call:
        case {"function": {"name": str(name)} as function} if not call.get("custom"):
            is_whole = function.get("arguments") is not None or function.keys() <= _OF_A_FUNCTION
            if is_whole and call.get("type") in (None, "function"):
                return {"name": name, "arguments": function.get("arguments")}
    return None


def fingerprint(conversation: str, calls: list[Any]) -> str:
    """The same when an agent sends the calls back, even with their arguments spaced anew."""
    known = [(call.get("id"), vars(call_of(**f))) for call in calls if (f := as_function(call))]
    return digest([conversation, known])


def _is_call(key: str, value: Any) -> bool:
    if key == "type" and isinstance(value, str):
        return value.replace("_", "").casefold() in _CALL_TYPES
    return key.replace("_", "").casefold() in _CALL_WORDS
