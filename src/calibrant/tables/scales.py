"""Putting confidences on 0–1. A scale belongs to a column, never to a row."""

import re
from typing import NamedTuple

import numpy as np
import polars as pl

from calibrant.errors import InputError
from calibrant.results.result import Finding
from calibrant.tables.cells import Column
from calibrant.tables.raw import quote

_NUMBER = r"\s*(-?\d{1,15}(?:\.\d+)?)\s*"
_ONE_SCALE = "Put the whole column on one scale, or give each scale its own file."


class Scale(NamedTuple):
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.low:g}-{self.high:g}"


UNIT, PERCENT = Scale(0, 1), Scale(0, 100)


def parse_scale(text: str) -> Scale:
    match = re.fullmatch(f"{_NUMBER}[-–]{_NUMBER}", str(text))
    if not match or float(match[1]) >= float(match[2]):
        raise InputError(
            f"--scale {quote(text)} is not a scale. Write LOW-HIGH, such as 0-1, 0-100 or 1-10."
        )
    return Scale(float(match[1]), float(match[2]))


def read_scores(column: Column) -> pl.Series:
    """A signal that only ranks, on whatever scale it has."""
    return _numbers(column)[0]


def read_probabilities(
    column: Column, declared: Scale | None, models: pl.Series
) -> tuple[pl.Series, Scale, list[Finding]]:
    values, percent = _numbers(column)
    if percent is not None and declared not in (None, PERCENT):
        column.reject(percent, f"is a percentage, but --scale says {declared}. Use --scale 0-100.")
    scale = declared or (PERCENT if percent is not None else _infer(column, values))
    column.reject(
        (values < scale.low) | (values > scale.high),
        f"is outside the scale {scale}. Correct it, leave it blank, or give another --scale.",
    )
    if scale == UNIT:
        return values, scale, []
    findings = []
    if scale.high > 1 and percent is None and (values > 1).any():
        findings = _check_one_scale(column, values, models, scale, inferred=declared is None)
    # NumPy divides exactly, where Polars multiplies by a reciprocal; rounding makes 33.3% 0.333.
    unit = np.round((values.to_numpy() - scale.low) / (scale.high - scale.low), 15)
    return pl.Series(unit, nan_to_null=True), scale, findings


def _numbers(column: Column) -> tuple[pl.Series, pl.Series | None]:
    values, percent = column.numbers()
    if percent is not None:
        bare = ~percent & (values > 0)
        doubtful = bare & (values < 1) if (bare & (values > 1)).any() else bare
        column.reject(doubtful, f"has no % sign, though other rows have one. {_ONE_SCALE}")
    return values, percent


def _infer(column: Column, values: pl.Series) -> Scale:
    if (values > 10).any():
        return PERCENT
    if (values > 1).sum() == 1 and values.is_between(0, 1, closed="none").any():
        column.reject(
            values > 1,
            "is the only value above 1. Correct it, remove the row if it is a total, or give the "
            "scale, as in --scale 0-10.",
        )
    column.reject(
        values > 1,
        "is above 1 and nothing is above 10, so the scale is unclear. "
        "Give it, as in --scale 1-10, --scale 0-10, --scale 1-5 or --scale 0-100.",
    )
    return UNIT


def _check_one_scale(
    column: Column, values: pl.Series, models: pl.Series, scale: Scale, *, inferred: bool
) -> list[Finding]:
    """Refuse a model whose values are really on 0–1, and point out those that might be."""
    value = pl.col("value")
    summary = (
        pl.LazyFrame({"model": models, "value": values})
        .filter(value > 0)
        .group_by("model")
        .agg(top=value.max(), fractions=(value < 1).sum(), rows=pl.len())
        .sort("model")
        .collect()
    )
    findings = []
    for model, top, fractions, rows in summary.iter_rows():
        if top <= 1 and (fractions or inferred):
            column.reject(
                (models == model) & (values > 0),
                f"looks like 0-1, as do all values of {quote(model)}, but the column is on "
                f"{scale}. {_ONE_SCALE}",
            )
        if inferred and fractions > rows / 2:
            column.reject(
                (models == model) & (values > 1),
                f"is above 1, but most values of {quote(model)} are on 0-1. {_ONE_SCALE} "
                "If they are all percentages, add --scale 0-100.",
            )
        if inferred and (fractions or top <= 10):
            doubt = f"{fractions:,} between 0 and 1" if fractions else "none above 10"
            text = (
                f"In {column.table.name}, {quote(column.name)} is read as 0-100, but among the "
                f"values of {quote(model)} there are {doubt}. Check that they are percentages."
            )
            findings.append(Finding(model=model, code="doubtful_scale", text=text))
    return findings
