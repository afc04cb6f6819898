"""Python values to a column."""

import ast
import hashlib
import json
from collections.abc import Sequence
from types import NoneType
from typing import Any

import polars as pl

_TYPES: dict[frozenset[type], type[pl.DataType]] = {
    frozenset(): pl.Null,
    frozenset({str}): pl.String,
    frozenset({bool}): pl.Boolean,
    frozenset({int}): pl.Int64,
    frozenset({float}): pl.Float64,
    frozenset({int, float}): pl.Float64,
}


def to_column(values: Sequence[object]) -> pl.Series:
    """Typed where the values agree. Otherwise text, as a CSV file would have held them."""
    types = frozenset(map(type, values)) - {NoneType}
    dtype: type[pl.DataType] | pl.DataType | None = _TYPES.get(types)
    if types == {list}:
        inner = {type(each) for cell in values if isinstance(cell, list) for each in cell}
        if inner_dtype := _TYPES.get(frozenset(inner) - {NoneType}):
            dtype = pl.List(inner_dtype)
    if dtype is not None:
        try:
            return pl.Series(values, dtype=dtype)
        except (OverflowError, TypeError, UnicodeError):
            pass  # an integer past 64 bits, or half a surrogate pair
    return pl.Series([None if value is None else _text(value) for value in values], dtype=pl.String)


def stack(parts: Sequence[pl.Series]) -> pl.Series:
    """Join parts of a column, as text if their types differ."""
    dtypes = {part.dtype for part in parts if part.dtype != pl.Null}
    if dtypes == {pl.Int64(), pl.Float64()}:
        dtypes = {pl.Float64()}
    if len(dtypes) == 1:
        return pl.concat([part.cast(*dtypes) for part in parts])
    if dtypes and all(isinstance(dtype, pl.List) for dtype in dtypes):
        return to_column([cell for part in parts for cell in part.to_list()])
    return pl.concat([as_text(part).cast(pl.String) for part in parts])


def as_text(cells: pl.Series) -> pl.Series:
    """A column of lists or other objects as a CSV file would hold it; any other as it is."""
    if not (cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary, pl.Duration)):
        return cells
    values = [_text(cell) if isinstance(cell, list) else cell for cell in cells.to_list()]
    return to_column(values).alias(cells.name)


def checksum(frame: pl.DataFrame) -> str:
    """The SHA-256 of a frame's cells, which stands in for that of a file's bytes."""
    digest = hashlib.sha256()
    for rows in frame.iter_slices(500_000):
        flat = pl.DataFrame([as_text(cells) for cells in rows])
        digest.update(flat.write_csv(include_header=False).encode())
    return digest.hexdigest()


def written_list(text: str) -> list[Any] | None:
    """The list that a cell spells in JSON or, as pandas saves one, in Python."""
    if not (text.startswith("[") and text.endswith("]")):
        return None
    for parse in (json.loads, ast.literal_eval):
        try:
            value = parse(text)
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            continue
        if not isinstance(value, list):
            return None
        return [encodable(v) if isinstance(v, str) else v for v in value] if "\\" in text else value
    return None


def _text(value: object) -> str:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    return encodable(str(value))


def encodable(text: str) -> str:
    """JSON can spell half a surrogate pair, which no column or file can hold."""
    return text.encode(errors="backslashreplace").decode()
