"""From OpenAI's and Anthropic's forms, as JSON or as their SDKs' objects, to a step."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

from calibrant.errors import InputError
from calibrant.models.protocol import Json
from calibrant.surrogate.feedback import without_note
from calibrant.surrogate.step import Call, Step, call_of
from calibrant.surrogate.writing import as_json
from calibrant.tables.limits import MAX_JSON_DEPTH
from calibrant.tables.raw import name_key

ARGUMENTS = ("arguments", "input", "args")

_ROLES = {"system": "system", "developer": "system", "user": "user", "assistant": "assistant"}
_ROLES |= {"tool": "tool", "function": "tool"}
_UNSHOWN = ("tool_use", "tool_result", "thinking", "redacted_thinking")
_NOT_TEXT = {"image", "audio", "video", "file", "document", "reasoning", "tool"}
"""Words in the types of blocks that hold encoded data."""
_RUN_BY_THE_PROVIDER = ("server_tool_use", "mcp_tool_use")
_NOT_CALLS = ("text", "thinking", "tool_result", *_RUN_BY_THE_PROVIDER)
"""How the types of other blocks end."""
_SCHEMAS = ("parameters", "input_schema", "inputSchema")


def step_of(messages: Any, tools: Any, calls: Any, *, system: Any = None) -> Step:
    """`calls` is a list of calls or content blocks, one call, or the assistant's whole message.

    `system` is Anthropic's system prompt. Raises `InputError` for what is in neither form. A call
    to an unknown tool, or with arguments that are not JSON, is still a call.
    """
    said = [{"role": "system", "content": system}] * bool(system) + objects(messages, "messages")
    proposed = calls_in(calls)
    if said and _holds(said[-1], proposed):
        said.pop()  # or the surrogate would only have to copy the calls, and would trust them all
    offered = [_tool(each) for each in objects(tools, "tools")]
    for found, lack in ((said, "messages"), (offered, "tools"), (proposed, "calls")):
        if not found:
            raise InputError(f"There are no {lack}.")
    ids: dict[str, str] = {}
    return Step([turn for each in plain(said) for turn in _turns(each, ids)], offered, proposed)


def calls_in(given: Any) -> list[Call]:
    return [_call(each) for each in _call_objects(plain(given))]


def role_of(message: Json) -> str | None:
    return _ROLES.get(name_key(str(message.get("role"))))


def objects(given: Any, name: str) -> list[Json]:
    """A list of objects, which a table's cell may hold as JSON text."""
    try:
        parsed = json.loads(given) if isinstance(given, str) else given
    except (ValueError, RecursionError):
        parsed = given
    found = plain(parsed)
    if found is None:
        return []
    if not isinstance(found, list) or not all(isinstance(each, dict) for each in found):
        raise InputError(f"The {name} must be a list of objects.")
    return found


def plain(value: Any, depth: int = 0) -> Any:
    """As JSON's own types, whatever pydantic or NumPy wrapped it in."""
    if depth > MAX_JSON_DEPTH:
        raise InputError(f"It is over the limit of {MAX_JSON_DEPTH} levels of nesting.")
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {str(key): plain(inner, depth + 1) for key, inner in value.items()}
    if isinstance(value, list | tuple):
        return [plain(inner, depth + 1) for inner in value]
    if unwrap := getattr(value, "model_dump", None) or getattr(value, "tolist", None):
        return plain(unwrap(), depth + 1)
    return str(value)


def _holds(message: Json, calls: list[Call]) -> bool:
    made = calls_in(message) if role_of(message) == "assistant" else []
    return bool(calls) and all(call in made for call in calls)


def _call_objects(given: Any) -> list[Json]:
    """What only might be a call is kept, so that it is scored or refused, and never overlooked."""
    if isinstance(given, dict) and "role" in given:
        blocks = given["content"] if isinstance(given.get("content"), list) else []
        legacy = [given["function_call"]] if given.get("function_call") else []
        used = [each for each in blocks if isinstance(each, dict) and _is_call_block(each)]
        return [*objects(given.get("tool_calls"), "tool_calls"), *objects(legacy, "calls"), *used]
    listed = objects([given] if isinstance(given, dict) else given, "calls")
    return [e for e in listed if _is_call_block(e) or not str(e.get("type")).endswith(_NOT_CALLS)]


def _is_call_block(block: Json) -> bool:
    kind = block.get("type")
    has_call = any(block.get(key) is not None for key in ("function", *ARGUMENTS))
    return kind == "tool_use" or (has_call and kind not in _RUN_BY_THE_PROVIDER)


def _call(given: Json) -> Call:
    inner = _named(given, "call")
    arguments = next((inner[k] for k in ARGUMENTS if k in inner), None)
    if arguments is None and (others := inner.keys() - {"name", "id", "type", "arguments"}):
        raise InputError(f'A call has {min(others)!r} but no "arguments".')
    # Through text, so that NaN is no more JSON in a dictionary than in a string.
    call = call_of(inner["name"], as_json(arguments) if isinstance(arguments, dict) else arguments)
    return Call(call.name, plain(call.arguments))


def _tool(given: Json) -> Json:
    inner = _named(given, "tool")
    parameters = next((inner[key] for key in _SCHEMAS if inner.get(key)), None)
    for key, value in () if parameters else inner.items():
        if isinstance(value, dict) and value.get("properties") and not key.startswith("output"):
            raise InputError(f'The tool {inner["name"]!r} has {key!r} but no "parameters".')
    if parameters and not isinstance(parameters, dict):
        raise InputError(f"The parameters of the tool {inner['name']!r} must be a JSON schema.")
    tool = {"name": inner["name"], "description": inner.get("description")}
    return {key: value for key, value in (tool | {"parameters": parameters}).items() if value}


def _named(given: Json, what: str) -> Json:
    inner = given["function"] if isinstance(given.get("function"), dict) else given
    if not isinstance(inner.get("name"), str) or (what == "tool" and not inner["name"]):
        raise InputError(f'Each {what} must be a function with a "name".')
    return inner


def _turns(message: Json, ids: dict[str, str]) -> Iterator[Json]:
    """Ids are renumbered, so that two runs of one conversation are the same step."""

    def renumbered(given: object) -> str:
        return ids.setdefault(str(given), f"call_{len(ids)}")

    role, content = role_of(message), message.get("content")
    if role is None:
        raise InputError(f"A message's role must be one of {', '.join(_ROLES)}.")
    blocks = content if isinstance(content, list) else []
    results = [b for b in blocks if isinstance(b, dict) and b.get("type") == "tool_result"]
    for block in results:
        answers = renumbered(block.get("tool_use_id"))
        yield {"role": "tool", "tool_call_id": answers, "content": _result(block)}
    turn: dict[str, Any] = {"role": role, "content": _text(content)}
    if role == "tool":
        turn["content"] = _result(message)
        turn["tool_call_id"] = renumbered(message.get("tool_call_id"))
    for each in _call_objects(message) if role == "assistant" else ():
        call = _call(each)
        arguments = call.arguments if isinstance(call.arguments, str) else as_json(call.arguments)
        function = {"name": call.name, "arguments": arguments}
        made = {"id": renumbered(each.get("id")), "type": "function", "function": function}
        turn.setdefault("tool_calls", []).append(made)
    if turn["content"] or not results:
        yield turn


def _result(holder: Json) -> str:
    """An earlier score that was fed back to the agent must not sway the next."""
    return without_note(_text(holder.get("content")))


def _text(content: Any) -> str:
    """What is not text, such as an image, is shown as its kind in brackets."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(_part, content)))
    return content if isinstance(content, str) else "" if content is None else as_json(content)


def _part(part: Any) -> str:
    """A tool's result may be a list of its own records, which are no blocks and are read whole."""
    match part:
        case str():
            return part
        case {"type": kind} if kind in _UNSHOWN:
            return ""
        case {"text": str(text)} if len(part) == 1 or str(part.get("type")).endswith("text"):
            return text
        case {"type": "document", "source": {"type": "text", "data": str(text)}}:
            return text
        case {"type": "mcp_tool_result", "content": content}:
            return _text(content)
        case {"type": str(kind)} if not _NOT_TEXT.isdisjoint(kind.split("_")):
            return f"[{kind}]"
    return as_json(part)
