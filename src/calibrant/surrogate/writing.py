"""Calls as the text that the surrogate reads, with the place of everything in it.

Arguments follow the schema's order and 5.0 is written 5, so an agent's habits cost it nothing.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from calibrant.models.protocol import Json
from calibrant.surrogate.step import Call

OPENING, CLOSING, BETWEEN = "<tool_call>[", "]</tool_call>", ", "
Span = tuple[int, int]


@dataclass(frozen=True)
class Value:
    """A number, string, boolean, null or empty container, at any depth."""

    path: str
    """As in `book.flights[0].date`, or `book#2.date` where there are several calls."""
    value: Any
    schema: Json
    span: Span


class Written:
    def __init__(self, calls: Sequence[Call], schemas: Mapping[str, Json]) -> None:
        self._parts, self._length = [OPENING], len(OPENING)
        self.values: list[Value] = []
        self.paths: list[str] = []
        """Of each call."""
        self.names: list[Span] = []
        self.arguments: list[Span] = []
        self.ends: list[int] = []
        """Where each call ends, and another could follow."""
        for number, call in enumerate(calls, 1):
            self._add(BETWEEN * (number > 1) + '{"name": ')
            self.names.append(self._add(as_json(call.name)))
            start = self._add(', "arguments": ')[1]
            self.paths.append(f"{call.name}#{number}" if len(calls) > 1 else call.name)
            self._write(call.arguments, schemas.get(call.name), self.paths[-1])
            self.arguments.append((start, self._length))
            self.ends.append(self._add("}")[1])
        self.text = "".join(self._parts) + CLOSING

    def _add(self, text: str) -> Span:
        self._parts.append(text)
        self._length += len(text)
        return self._length - len(text), self._length

    def _write(self, value: Any, schema: Any, path: str) -> None:
        schema = schema if isinstance(schema, Mapping) else {}
        if value and isinstance(value, Mapping):
            known = properties(schema)
            keys = [key for key in known if key in value] + sorted(value.keys() - known.keys())
            for at, key in enumerate(keys):
                self._add(f"{', ' if at else '{'}{as_json(key)}: ")
                self._write(value[key], known.get(key), f"{path}.{key}")
            self._add("}")
        elif value and isinstance(value, list):
            for at, inner in enumerate(value):
                self._add(", " if at else "[")
                self._write(inner, schema.get("items"), f"{path}[{at}]")
            self._add("]")
        else:
            is_whole = isinstance(value, float) and value.is_integer() and abs(value) < 1e15
            span = self._add(as_json(int(value) if is_whole else value))
            self.values.append(Value(path, value, schema, span))


def properties(schema: Json) -> Json:
    known = schema.get("properties")
    return known if isinstance(known, Mapping) else {}


def as_json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)
