"""JSON and JSON Lines."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from itertools import chain, islice
from typing import Any

import polars as pl

from calibrant.errors import InputError
from calibrant.tables import limits
from calibrant.tables.formats.grid import count_known
from calibrant.tables.formats.text import decode
from calibrant.tables.formats.values import stack, to_column
from calibrant.tables.raw import RawTable, quote_all

Record = dict[str, Any]

_BATCH_ROWS = 5_000
_SPACE = re.compile(r"[\s\ufeff]*")
# Byte-order marks and the zero bytes of UTF-16 may come before and between the brackets.
_OPENING = re.compile(rb'[\s\0\xef\xbb\xbf\xfe\xff]*(\{[\s\0]*["}]|\[[\s\0]*[\[\]{])')


def recognises(content: bytes) -> bool:
    return _OPENING.match(content) is not None


def read(content: bytes, name: str, known: Collection[str]) -> RawTable:
    return JsonFile(content, name).table(known)


class JsonFile:
    """One JSON document, or one on each line. A document is parsed only once."""

    def __init__(self, content: bytes, name: str) -> None:
        self._text, self._name = decode(content, name), name
        first = list(islice(_values(self._text, name), 2))
        self._first = first[0][1] if first else []
        self._has_lines = len(first) > 1
        self.row_word = "line" if self._has_lines else "record"

    @property
    def first_object(self) -> Record:
        first = self._first[0] if isinstance(self._first, list) and self._first else self._first
        return first if isinstance(first, dict) else {}

    def objects(self) -> Iterator[tuple[int, Any]]:
        """The lines, or the entries of an array, each with its number."""
        if self._has_lines:
            return _values(self._text, self._name)
        return enumerate(self._first if isinstance(self._first, list) else [self._first], 1)

    def table(self, known: Collection[str]) -> RawTable:
        if self._has_lines:
            return records_table(
                self._name, "line", self.objects(), lambda: (row for _, row in self.objects())
            )
        records = _records(self._first, self._name, known)
        return records_table(self._name, "record", enumerate(records, 1), lambda: records)


def _values(text: str, name: str) -> Iterator[tuple[int, Any]]:
    """Each top-level value, with the line on which it starts."""
    parse = json.JSONDecoder(strict=False).raw_decode
    line, start, end = 1, 0, 0
    while (space := _SPACE.match(text, end)) and space.end() < len(text):
        line += text.count("\n", start, space.end())
        start = space.end()
        try:
            value, end = parse(text, start)
        except json.JSONDecodeError as error:
            # A line that was cut short is noticed only on the next one.
            at = f"line {error.lineno}, character {error.colno}"
            if line not in (1, error.lineno):
                at = f"line {line}"
            raise InputError(
                f"{name}, {at} is not valid JSON ({error.msg}). Repair or remove it."
            ) from error
        except RecursionError:
            raise _too_deep(f"{name}, line {line}") from None
        except ValueError as error:
            raise InputError(f"{name}, line {line}: a number is too long. Quote it.") from error
        yield line, value


def _records(document: Any, name: str, known: Collection[str]) -> list[Any]:
    """The rows of an array, of an object that holds one array, or of an object of columns."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else [document]
    arrays = {
        key: count_known(list(value[0]), known)
        for key, value in document.items()
        if isinstance(value, list) and value and isinstance(value[0], dict)
    }
    tables = [key for key, count in arrays.items() if count >= 2] or list(arrays)
    is_unknown = not (any(arrays.values()) or count_known(list(document), known))
    if is_unknown and len(tables) > 1:
        return [document]  # settings, or a summary
    if tables and (max(arrays.values()) >= 2 or count_known(list(document), known) < 2):
        if len(tables) > 1:
            raise InputError(
                f"{name} holds several tables: {quote_all(tables)}. Save each as its own file."
            )
        return list(document[tables[0]])
    columns = list(document.values())
    if columns and all(isinstance(column, list) for column in columns):
        if len(set(map(len, columns))) > 1:
            if is_unknown:
                return [document]
            lengths = quote_all(f"{key}: {len(column)}" for key, column in document.items())
            raise InputError(f"{name}: the columns differ in length ({lengths}). Pad with null.")
        return [dict(zip(document, row, strict=True)) for row in zip(*columns, strict=True)]
    if columns and all(isinstance(column, dict) for column in columns):
        if count_known(list(columns[0]), known) > count_known(list(document), known):
            return [{"id": key, **row} for key, row in document.items()]
        index = dict.fromkeys(chain.from_iterable(columns))  # as pandas writes by default
        limits.check_shape(name, len(index), len(columns))
        return [{key: column.get(at) for key, column in document.items()} for at in index]
    return [document]


def records_table(
    name: str,
    row_word: str,
    numbered: Iterator[tuple[int, Any]],
    records: Callable[[], Iterable[Record]],
) -> RawTable:
    parts: dict[str, list[pl.Series]] = {}
    numbers = [pl.Series(dtype=pl.Int64)]
    height = 0
    while batch := list(islice(numbered, _BATCH_ROWS)):
        for number, row in batch:
            if not isinstance(row, dict):
                raise InputError(
                    f"{name}, {row_word} {number} is not an object. "
                    'Write each answer like {"confidence": 0.9, "correct": true}.'
                )
        rows = [row for _, row in batch]
        keys = dict.fromkeys(chain(parts, chain.from_iterable(rows)))
        limits.check_shape(name, height + len(rows), len(keys))
        for key in keys:
            cells = [row.get(key) for row in rows]
            if not {list, dict}.isdisjoint(map(type, cells)) and _is_too_deep(cells):
                number = next(at for at, row in batch if _is_too_deep([row.get(key)]))
                raise _too_deep(f"{name}, {row_word} {number}")
            if key not in parts:
                parts[key] = [pl.repeat(None, height, eager=True)]
            parts[key].append(to_column(cells))
        numbers.append(pl.Series([number for number, _ in batch]))
        height += len(rows)
    columns = list(parts.values())
    return RawTable(
        name=name,
        header=to_column(list(parts)).to_list(),
        height=height,
        fetch=lambda at: stack(columns[at]),
        row_word=row_word,
        row_numbers=pl.concat(numbers),
        records=records,
    )


def _is_too_deep(level: list[Any]) -> bool:
    for _ in range(limits.MAX_JSON_DEPTH):
        nested = [value for value in level if isinstance(value, list | dict)]
        if not nested:
            return False
        level = list(chain.from_iterable(v.values() if isinstance(v, dict) else v for v in nested))
    return True


def _too_deep(place: str) -> InputError:
    return InputError(
        f"{place} is over the limit of {limits.MAX_JSON_DEPTH} levels of nesting. Flatten it."
    )
