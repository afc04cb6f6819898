"""A model that answered the same items at several temperatures, or in an experiment's arms.

Those answers are not samples of one another, and a figure or threshold taken across them holds
under none of the conditions.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import polars as pl

from calibrant.results.metacognition import degrees
from calibrant.results.result import Finding
from calibrant.tables.cells import BLANK, MISSING, Column, to_enum
from calibrant.tables.raw import RawTable, name_key

TEMPERATURE = ("temperature", "temp")
MOST_CONDITIONS = 30
"""A column with more values than this describes the questions, and not how they were asked."""


@dataclass(frozen=True)
class Sweep:
    columns: tuple[str, ...]
    """Its own name first."""
    preposition: str
    spelled: Callable[[str], str]
    """One spelling for each value."""
    flag: str | None = None
    """A column that, where it is false, makes a value of its own."""

    @property
    def name(self) -> str:
        return self.columns[0]

    @property
    def pooled_code(self) -> str:
        return f"pooled_{self.name}s"

    def values_in(self, table: RawTable) -> pl.Series | None:
        keys = [name_key(name) for name in table.header]
        position = next((keys.index(name) for name in self.columns if name in keys), None)
        if position is None:
            return None
        written = Column(table, position).categories().cast(pl.String)
        values = written.replace_strict({each: self.spelled(each) for each in written.unique()})
        if self.flag is None or self.flag not in keys:
            return values
        is_off = ~Column(table, keys.index(self.flag)).labels()[0].fill_null(True)
        return (values + f", not {self.flag}").zip_with(is_off, values)

    def kept_apart(self, frame: pl.DataFrame, values: pl.Series) -> pl.DataFrame | None:
        """The rows, with each swept model named for its value. None if no model was swept."""
        if "item" not in frame or values.n_unique() == 1:
            return None
        rows = frame.select(pl.col("model").cast(pl.String), "item", at=values.fill_null(BLANK))
        spread = pl.col("at").n_unique()
        swept = (
            rows.filter(spread.over("model").is_between(2, MOST_CONDITIONS))
            .drop_nulls("item")
            .filter(spread.over("model", "item") > 1)
        )
        if swept.is_empty():
            return None
        is_swept = pl.col("model").is_in(swept["model"].unique().implode())
        named = pl.when(is_swept).then(pl.format(f"{{}} ({self.name} {{}})", "model", "at"))
        return frame.with_columns(model=to_enum(rows.select(named.otherwise("model")).to_series()))

    def is_sliced(self, slices: Sequence[str]) -> bool:
        return any(name_key(name) in self.columns for name in slices)

    def finding(self, *, pooled: bool) -> Finding:
        name, at = self.name, self.preposition
        asked = f"The same questions were asked {at} several {name}s"
        if pooled:
            text = (
                f"{asked}. Figures and thresholds that name no {name} pool them all, and hold {at}"
                f" none: read the slices, or leave out --by {name} for a verdict {at} each."
            )
            return Finding(model=None, code=self.pooled_code, text=text)
        text = (
            f"{asked}, so a model {at} each counts as a model of its own. Any agreement between"
            " them is a model's with itself."
        )
        return Finding(model=None, code=f"several_{name}s", text=text)


def _in_degrees(temperature: float) -> str:
    return f"{temperature:g}" if math.isfinite(temperature) else BLANK


def _temperature(written: str) -> str:
    """A word, such as "high", is a condition as much as a number is."""
    number, word = degrees(written), written.lower()
    return _in_degrees(number) if math.isfinite(number) or word in MISSING else word


TEMPERATURES = Sweep(TEMPERATURE, "at", _temperature)
ARMS = Sweep(("arm",), "in", str.lower, flag="labelled")
POOLED = TEMPERATURES.pooled_code


def name_at(model: str, temperature: float) -> str:
    """
    >>> name_at("gemma", 1.0)
    'gemma (temperature 1)'
    """
    return f"{model} (temperature {_in_degrees(temperature)})"
