"""Putting a streamed choice's calls together.

They are sent on whole, so that no client can join the pieces otherwise than they were scored.
"""

from typing import Any

from calibrant.gate.refusal import BadReply
from calibrant.models.protocol import Json

_TEXTS = ("name", "arguments", "input")


class Fragments:
    def __init__(self) -> None:
        self._calls: list[dict[str, Any]] = []
        self._at_index: dict[int, dict[str, Any]] = {}
        self._legacy: dict[str, Any] = {}

    def add(self, fields: Json) -> None:
        for piece in fields.get("tool_calls", ()):
            _merge(self._call_of(piece), piece)
        if "function_call" in fields:
            _merge(self._legacy, fields["function_call"])

    def whole(self) -> Json:
        calls = [{**_joined(call), "index": at} for at, call in enumerate(self._calls)]
        fields = {"tool_calls": calls, "function_call": _joined(self._legacy)}
        return {field: value for field, value in fields.items() if value}

    def _call_of(self, piece: Any) -> dict[str, Any]:
        """Some servers give every call one index, or none, and tell them apart by id."""
        if not isinstance(piece, dict) or not isinstance(index := piece.get("index") or 0, int):
            raise BadReply("a piece of a tool call is malformed")
        call, function = self._at_index.get(index), piece.get("function")
        is_named = isinstance(function, dict) and function.get("name")
        if call is None or (is_named and call.get("id") and _differs(piece.get("id"), call["id"])):
            call = self._at_index[index] = {}
            self._calls.append(call)
        return call


class _Text(list[str]):
    """Text that comes in parts."""


def _differs(given: Any, known: Any) -> bool:
    return bool(given) and bool(given != known)


def _merge(whole: dict[str, Any], piece: Any, *, is_known: bool = True) -> None:
    """Text grows; any other field, such as a signature to be echoed, keeps its first value."""
    if not isinstance(piece, dict):
        raise BadReply("a piece of a tool call is malformed")
    for key, value in piece.items():
        known = whole.get(key)
        if is_known and key in _TEXTS and isinstance(value, str):
            if known is None:
                known = whole[key] = _Text()
            if not isinstance(known, _Text):
                raise BadReply("the pieces of a tool call do not fit together")
            if key != "name" or known != [value]:  # some servers repeat the name in each piece
                known += [value] * bool(value)
        elif isinstance(value, dict) and isinstance(known, dict | None):
            whole[key] = known = known or {}
            _merge(known, value, is_known=is_known and key in ("function", "custom"))
        elif not known:
            whole[key] = known if value is None else value
        elif is_known and key in _TEXTS and value:
            raise BadReply("the pieces of a tool call do not fit together")


def _joined(whole: Json) -> dict[str, Any]:
    return {
        key: "".join(v) if isinstance(v, _Text) else _joined(v) if isinstance(v, dict) else v
        for key, v in whole.items()
    }
