"""The data set and the temperature: what a model's answers were collected under.

Either moves a signal's whole range, so a figure taken across them would partly measure that.
"""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import polars as pl

from calibrant.results.metacognition import degrees
from calibrant.results.result import Finding, Slice
from calibrant.results.wording import counted
from calibrant.tables.answers import Answers, slice_column
from calibrant.tables.raw import name_key, quote_all
from calibrant.tables.sweeps import MOST_CONDITIONS, POOLED, TEMPERATURE

AT_REFERENCE = "at_reference"

_DATASET = ("dataset", "benchmark")
COLUMNS = (*_DATASET, *TEMPERATURE)
"""Read wherever an input has them. "T" could be anything, so it counts only in a `--by`."""

_REFERENCE_TEMPERATURE = 1.0


@dataclass(frozen=True)
class Conditions:
    slicings: Sequence[Sequence[str]]
    """Those asked for, and those that the conditions add. Each names `dataset`, if there is one."""
    dataset: str | None
    """The column, where some model has several."""
    temperature: str | None
    """The column, where it is sliced by."""

    def leads(self, slice_: Slice) -> bool:
        """Whether it is a headline: a whole model or, where it has several, one data set."""
        return list(slice_) == ([self.dataset] if self.dataset else [])


def dataset_among(columns: Sequence[str]) -> str | None:
    return _named(columns, _DATASET)


def reference_temperature(temperatures: Iterable[str]) -> str:
    """1.0, or the nearest to it."""
    return min(temperatures, key=_from_reference)


def with_conditions(
    answers: Answers, slicings: Sequence[Sequence[str]]
) -> tuple[Answers, Conditions]:
    """Add the column `AT_REFERENCE`, and findings that say what was kept apart."""
    frame, findings = answers.frame, [f for f in answers.findings if f.code != POOLED]
    asked = {name for slicing in slicings for name in slicing}

    def varies(column: str, within: Sequence[str]) -> bool:
        values = frame.group_by(within).agg(n=pl.col(slice_column(column)).n_unique())["n"]
        most = max(values)
        if most > MOST_CONDITIONS and column not in asked:
            text = f"Figures pool over {most:,} values of {column}. --by {column} keeps them apart."
            findings.append(Finding(model=None, code="pooled_conditions", text=text))
            return False
        return bool(most > 1)

    dataset = dataset_among(answers.slices)
    dataset = dataset if dataset and varies(dataset, ["model"]) else None
    task = ["model", slice_column(dataset)] if dataset else ["model"]
    temperature = _named(answers.slices, (*TEMPERATURE, "t"))
    if temperature:
        frame = frame.with_columns(_one_spelling(frame[slice_column(temperature)]))
        temperature = temperature if temperature in asked or varies(temperature, task) else None

    frame = frame.with_columns(pl.lit(True).alias(AT_REFERENCE))
    if temperature:
        usable = pl.any_horizontal(pl.col(s.column).is_not_null() for s in answers.signals)
        frame = _with_reference(frame, temperature, task, usable & pl.col("correct").is_not_null())
        findings += _about_temperature(frame, temperature)
        slicings = slicings if temperature in asked else [*slicings, [temperature]]
    if dataset:
        text = (
            f"Each {dataset} has its own bins and figures. Those with no slice, in --json and "
            "--csv, pool them, and so partly measure which is harder."
        )
        findings.append(Finding(model=None, code="several_datasets", text=text))
        crossed = (s if dataset in s else (dataset, *s) for s in ([], *slicings))
        slicings = list(dict.fromkeys(map(tuple, crossed)))
    conditions = Conditions(slicings, dataset, temperature)
    return replace(answers, frame=frame, findings=findings), conditions


def _from_reference(temperature: str) -> tuple[float, float]:
    number = degrees(temperature)
    return round(abs(number - _REFERENCE_TEMPERATURE), 9), number


def _one_spelling(temperatures: pl.Series) -> pl.Series:
    """Two files may write one temperature as 1 and as 1.0."""
    written = temperatures.unique().sort().to_list()
    first = {degrees(each): each for each in reversed(written)}
    same = {each: first[degrees(each)] for each in written if math.isfinite(degrees(each))}
    return temperatures.cast(pl.String).replace(same).cast(temperatures.dtype)


def _with_reference(
    frame: pl.DataFrame, temperature: str, task: Sequence[str], usable: pl.Expr
) -> pl.DataFrame:
    """Where a task has no usable row with a number for a temperature, every row is kept."""
    column = pl.col(slice_column(temperature))
    numbers = [t for t in frame[slice_column(temperature)].unique() if math.isfinite(degrees(t))]
    places = {t: at for at, t in enumerate(sorted(numbers, key=_from_reference))}
    place = column.cast(pl.String).replace_strict(places, default=None, return_dtype=pl.Int64)
    frame = frame.with_columns(place.alias(AT_REFERENCE))
    best = pl.col(AT_REFERENCE).filter(usable).min().over(task)
    return frame.with_columns(pl.col(AT_REFERENCE).eq_missing(best) | best.is_null())


def _about_temperature(frame: pl.DataFrame, temperature: str) -> Iterator[Finding]:
    column = frame[slice_column(temperature)]
    if not frame[AT_REFERENCE].all():
        held = column.filter(frame[AT_REFERENCE]).unique().sort().cast(pl.String)
        text = (
            f"Figures that name no {temperature} are taken at {', '.join(held)}, which also sets "
            f"the bins: {frame[AT_REFERENCE].sum():,} of {frame.height:,} rows. The rest are in "
            f"the slices by {temperature}."
        )
        yield Finding(model=None, code="reference_temperature", text=text)
    if odd := [t for t in column.unique().sort() if not math.isfinite(degrees(t))]:
        text = (
            f"{temperature} is not a number in {counted(int(column.is_in(odd).sum()), 'row')}: "
            f"{quote_all(odd, 6)}. Each value has its own slice, but no place in the comparison "
            "of temperatures or its figure."
        )
        yield Finding(model=None, code="unreadable_temperature", text=text)


def _named(columns: Sequence[str], names: Sequence[str]) -> str | None:
    return next((column for name in names for column in columns if name_key(column) == name), None)
