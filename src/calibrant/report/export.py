"""A result as data: JSON, a frame, or CSV."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass
from typing import Any

import polars as pl

from calibrant.results.result import Measurement, Result, Source, slice_name

JSON_FORMAT = 1

_COLUMNS = {
    **dict.fromkeys(["model", "signal", "slice", "metric", "variant", "versus"], pl.String),
    **dict.fromkeys(["value", "low", "high"], pl.Float64),
    "n": pl.Int64,
    "p_holm": pl.Float64,
    "reason": pl.String,
}


def to_dict(result: Result) -> dict[str, Any]:
    return {"format": JSON_FORMAT, **_plain(result)}


def to_json(result: Result) -> str:
    return json.dumps(to_dict(result), allow_nan=False)


def to_frame(result: Result) -> pl.DataFrame:
    """A row for each estimate."""
    columns = {name: [getattr(each, name) for each in result.estimates] for name in _COLUMNS}
    columns["slice"] = [slice_name(slice_) or None for slice_ in columns["slice"]]
    return pl.DataFrame(columns, schema=_COLUMNS)


def to_csv(result: Result) -> str:
    return spreadsheet_safe(to_frame(result)).write_csv()


def spreadsheet_safe(frame: pl.DataFrame) -> pl.DataFrame:
    """Put an apostrophe before any text that a spreadsheet would run as a formula."""
    return frame.with_columns(pl.col(pl.String).str.replace(r"^(\s*[=+\-@]|[\t\r])", "'${1}"))


def _plain(value: Any) -> Any:
    if isinstance(value, Measurement):  # by far the most numerous
        return {name: getattr(value, name) for name in _COLUMNS} | {"slice": dict(value.slice)}
    if isinstance(value, str | float | int | None):
        return value
    if is_dataclass(value):
        # A source's name says where it came from; its resolved path is no one else's business.
        private = "path" if isinstance(value, Source) else None
        return {f.name: _plain(getattr(value, f.name)) for f in fields(value) if f.name != private}
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, Sequence):
        return [_plain(item) for item in value]
    raise TypeError(f"{type(value).__name__} has no JSON form")
