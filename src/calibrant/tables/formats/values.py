"""Python values to a column."""

import json
from collections.abc import Sequence
from types import NoneType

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
    dtype = _TYPES.get(frozenset(map(type, values)) - {NoneType})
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
    dtype = dtypes.pop() if len(dtypes) == 1 else pl.String
    return pl.concat([part.cast(dtype) for part in parts])


def _text(value: object) -> str:
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    return str(value).encode(errors="backslashreplace").decode()
