"""A model that answered the same items at several temperatures.

Those answers are not samples of one another, and a figure or threshold taken across them holds at
no temperature.
"""

import math
from collections.abc import Sequence

import polars as pl

from calibrant.results.metacognition import degrees
from calibrant.results.result import Finding
from calibrant.tables.cells import BLANK, Column, to_enum
from calibrant.tables.raw import RawTable, name_key

TEMPERATURE = ("temperature", "temp")
POOLED = "pooled_temperatures"
MOST_CONDITIONS = 30
"""A column with more values than this describes the questions, and not how they were asked."""


def name_at(model: str, temperature: float) -> str:
    """
    >>> name_at("gemma", 1.0)
    'gemma (temperature 1)'
    """
    return f"{model} (temperature {f'{temperature:g}' if math.isfinite(temperature) else BLANK})"


def temperatures_in(table: RawTable) -> pl.Series | None:
    """Infinite where a cell is not a number."""
    keys = [name_key(name) for name in table.header]
    position = next((keys.index(name) for name in TEMPERATURE if name in keys), None)
    if position is None:
        return None
    written = Column(table, position).categories().cast(pl.String)
    numbers = {each: degrees(each) for each in written.unique()}
    return written.replace_strict(numbers, return_dtype=pl.Float64)


def kept_apart(frame: pl.DataFrame, temperatures: pl.Series) -> pl.Series | None:
    """Each row's model, named with its temperature if it was swept. None if no model was."""
    if "item" not in frame or temperatures.n_unique() == 1:
        return None
    rows = frame.select(pl.col("model").cast(pl.String), "item", at=temperatures)
    rows = rows.with_columns(pl.col("at").cast(pl.Float64).fill_null(math.inf))
    spread = pl.col("at").n_unique()
    swept = (
        rows.filter(spread.over("model").is_between(2, MOST_CONDITIONS))
        .drop_nulls("item")
        .filter(spread.over("model", "item") > 1)
    )
    if swept.is_empty():
        return None
    pairs = rows.select("model", "at").unique().join(swept, on="model", how="semi")
    names = pairs.with_columns(name=pl.Series([name_at(*pair) for pair in pairs.iter_rows()]))
    named = rows.join(names, on=["model", "at"], how="left", maintain_order="left")
    return to_enum(named["name"].fill_null(named["model"])).alias("model")


def is_sliced(slices: Sequence[str]) -> bool:
    return any(name_key(name) in TEMPERATURE for name in slices)


def finding(*, pooled: bool) -> Finding:
    if pooled:
        text = (
            "The same questions were asked at several temperatures. Figures and thresholds that"
            " name no temperature pool them all, and hold at none: read the slices, or leave out"
            " --by temperature for a verdict at each."
        )
        return Finding(model=None, code=POOLED, text=text)
    text = (
        "The same questions were asked at several temperatures, so a model at each counts as a"
        " model of its own. Any agreement between them is a model's with itself."
    )
    return Finding(model=None, code="several_temperatures", text=text)
