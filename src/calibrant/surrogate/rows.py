"""Users' files of tool calls and transcripts, as one row for each step."""

import hashlib
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike, fspath
from pathlib import Path
from typing import Any, TypeAlias

import polars as pl

from calibrant.errors import InputError
from calibrant.models.protocol import Json
from calibrant.results.result import Source
from calibrant.surrogate.forms import calls_in, objects, plain, role_of, step_of
from calibrant.surrogate.step import Step
from calibrant.surrogate.writing import as_json
from calibrant.tables import limits
from calibrant.tables.formats.frames import PandasFrame
from calibrant.tables.formats.json_rows import JsonFile
from calibrant.tables.raw import name_key
from calibrant.tables.roles import spells

Calls: TypeAlias = str | PathLike[str] | pl.DataFrame | PandasFrame | Sequence[Json]
"""A JSON or JSON Lines file, "-" for standard input, a frame, or the rows themselves."""

CONVERSATIONS = ("messages", "traj", "trajectory", "transcript")
_LIKE_CALLS = ("tool_calls", "tool_call", "function_calls", "function_call", "call")
_EXAMPLE = '{"messages": [...], "tools": [...], "calls": [{"name": ..., "arguments": ...}]}'


@dataclass(frozen=True)
class Row:
    fields: Json
    place: str
    step: Step | None = None
    reason: str | None = None
    """Why there is no step."""


def read_rows(data: Calls, tools: Calls | None = None) -> tuple[list[Row], list[Source]]:
    """`tools` are those of the rows that list none. A faulty row is kept, with the reason."""
    records, source = _records(data)
    offered, sources = None, [source]
    if tools is not None:
        listed, tool_source = _records(tools)
        offered = [tool for _, each in listed for tool in _field(each, "tools") or [each]]
        sources.append(tool_source)
    if records and all("role" in record for _, record in records):
        records = [(source.name, {"messages": [message for _, message in records]})]
    rows = [
        row
        for number, (place, record) in enumerate(records, 1)
        for row in _rows(record, place, number, offered)
    ]
    if not rows:
        raise InputError(f"{source.name} has no tool calls. Write each row like {_EXAMPLE}.")
    if not any(row.step for row in rows):
        advice = "Give them with --tools." if "no tools" in str(rows[0].reason) else ""
        raise InputError(f"{rows[0].place}: {rows[0].reason} {advice or f'Write {_EXAMPLE}.'}")
    return rows, sources


def _rows(record: Json, place: str, number: int, offered: Any) -> Iterator[Row]:
    steps = [record]
    if "calls" not in map(name_key, record):
        if not any(spells(key, "item") for key in record):
            # A transcript's steps are not independent, so they are all one item.
            named = _field(record, "task_id", "id")
            record = {**record, "item": number if named is None else named}
        try:
            steps = _turns_with_calls(record)
        except InputError as error:
            yield Row(record, place, reason=str(error))
            return
    for fields in steps:
        try:
            step = step_of(
                _field(fields, *CONVERSATIONS),
                _field(fields, "tools", "functions") or offered,
                _field(fields, "calls"),
                system=_field(fields, "system"),
            )
            yield Row(fields, place, step)
        except InputError as error:
            yield Row(fields, place, reason=str(error))


def _turns_with_calls(transcript: Json) -> list[Json]:
    for name in _LIKE_CALLS:
        if (found := _field(transcript, name)) and not isinstance(found, int | float):
            raise InputError(
                f'The field "{name}" is unclear. Name it "calls" to score it, or drop it to score '
                "the calls in the messages."
            )
    messages = objects(_field(transcript, *CONVERSATIONS), "messages")
    shared = {
        f"previous_{key}" if name_key(key) == "turn" else key: value
        for key, value in transcript.items()
        if name_key(key) not in CONVERSATIONS
    }
    steps: list[Json] = [
        {**shared, "turn": at, "messages": messages[:at], "calls": list(map(vars, calls))}
        for at, message in enumerate(messages)
        if role_of(message) == "assistant" and (calls := calls_in(message))
    ]
    if not steps:
        raise InputError('There are no "calls", and no message of the assistant has any.')
    return steps


def _field(record: Json, *names: str) -> Any:
    by_key = {name_key(key): value for key, value in record.items() if value is not None}
    return next((by_key[name_key(name)] for name in names if name_key(name) in by_key), None)


def _records(data: Calls) -> tuple[list[tuple[str, Json]], Source]:
    path, word = None, "row"
    if isinstance(data, str | PathLike):
        path = None if data == "-" else Path(data).expanduser()
        name = fspath(data) if path else "standard input"
        content = _content(path, name)
        file = JsonFile(content, name)
        numbered, word = list(file.objects()), file.row_word
    else:
        name, numbered = "the input", list(enumerate(_in_memory(data), 1))
        content = as_json(numbered).encode(errors="replace")
    records = []
    for number, record in numbered:
        place = f"{name}, {word} {number}"
        if not isinstance(record, dict | list):
            raise InputError(f"{place} is not an object. Write each row like {_EXAMPLE}.")
        try:
            records.append(
                (place, plain(record if isinstance(record, dict) else {"messages": record}))
            )
        except InputError as error:
            raise InputError(f"{place}: {error}") from None
    digest = hashlib.sha256(content).hexdigest()
    return records, Source(
        name=name, path=path, sha256=digest, rows=len(records), columns={}, scales={}
    )


def _content(path: Path | None, name: str) -> bytes:
    try:
        size = path.stat().st_size if path else 0
        limits.check_limit(name, size, limits.MAX_FILE_BYTES, "bytes", "Split it.")
        return path.read_bytes() if path else sys.stdin.buffer.read()
    except OSError as error:
        raise InputError(
            f"Cannot read {name}: {error.strerror}. Give a JSON Lines file."
        ) from error


def _in_memory(data: Any) -> list[Any]:
    if isinstance(data, pl.DataFrame):
        return [{key: _sparse(cell) for key, cell in row.items()} for row in plain(data.to_dicts())]
    if isinstance(data, PandasFrame):
        rows = plain(data.to_dict("records"))  # type: ignore[attr-defined]
        return [{key: cell if cell == cell else None for key, cell in row.items()} for row in rows]
    if isinstance(data, Sequence):
        return list(map(plain, data))
    raise InputError(
        f"Cannot read a {type(data).__name__}. Give a path, a frame or a list of rows."
    )


def _sparse(cell: Any) -> Any:
    """Polars gives each object of a column the keys of all the others, as nulls."""
    if isinstance(cell, Mapping):
        return {key: _sparse(inner) for key, inner in cell.items() if inner is not None}
    return list(map(_sparse, cell)) if isinstance(cell, list) else cell
