"""Splitting the table of answers into the groups that are measured."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from operator import or_

import numpy as np
import polars as pl

from calibrant.errors import InputError
from calibrant.results.result import Slice
from calibrant.stats.arrays import Booleans, Floats, Integers
from calibrant.stats.resample import Sample
from calibrant.stats.tally import run_starts
from calibrant.tables.answers import Answers, Signal, slice_column

MAX_GROUPS = 20_000


@dataclass(frozen=True)
class Group:
    """The rows of one model, or of all when `model` is None, within one slice."""

    frame: pl.DataFrame
    model: str | None
    slice: Slice
    has_ids: bool = True
    """False where the input names no items, so that each row stands as its own."""

    @property
    def key(self) -> str:
        """Names the group's own random numbers."""
        return repr((self.model, dict(self.slice)))

    @cached_property
    def labelled(self) -> Booleans:
        return self.frame["correct"].is_not_null().to_numpy()

    @cached_property
    def correct(self) -> Booleans:
        # Not `fill_null`, which starts the query engine: too slow for thousands of groups.
        correct = self.frame["correct"]
        return (correct & correct.is_not_null()).to_numpy()

    @cached_property
    def doubtful(self) -> Booleans:
        column = self.frame.get_column("doubtful", default=None)
        return np.zeros(self.frame.height, bool) if column is None else column.to_numpy()

    @cached_property
    def surely_correct(self) -> Booleans:
        """The labels that a certificate rests on: where the grader had doubts, wrong."""
        return self.correct & ~self.doubtful

    @cached_property
    def items(self) -> Integers | None:
        column = self.frame.get_column("item_code", default=None)
        return None if column is None else column.to_numpy()

    def has_status(self, *statuses: str) -> Booleans:
        column = self.frame["status"]
        return reduce(or_, (column == str(status) for status in statuses)).to_numpy()

    def scores(self, signal: Signal | None) -> Floats:
        """NaN where missing. With no signal every row ties, which leaves accuracy measurable."""
        return self.frame[signal.column].to_numpy() if signal else np.zeros(self.frame.height)

    def usable(self, signal: Signal | None) -> Booleans:
        return self.labelled & ~np.isnan(self.scores(signal))

    def sample(self, signal: Signal | None, rows: Booleans | None = None) -> Sample:
        """The rows with both a label and this signal, or the subset of them in `rows`."""
        is_probability = signal is not None and signal.is_probability
        everything = Sample(self.scores(signal), self.correct, self.items, is_probability)
        return everything.where(self.usable(signal) if rows is None else rows)

    def models(self) -> list["Group"]:
        parts = _split(self.frame, ["model"])
        return [replace(self, frame=part, model=model) for (model,), part in parts]

    def slices(self, columns: Sequence[str]) -> Iterator["Group"]:
        for values, part in _split(self.frame, [slice_column(name) for name in columns]):
            yield replace(self, frame=part, slice=dict(zip(columns, values, strict=True)))


def all_rows(answers: Answers) -> Group:
    """The whole table as one group, with an item code wherever two figures can share a row."""
    frame = answers.frame.drop("item", strict=False)
    if "item_code" not in frame and (len(answers.signals) > 1 or frame["model"].n_unique() > 1):
        # Each row is its own item. Sorting first keeps the codes free of the rows' order.
        signals = [signal.column for signal in answers.signals]
        slices = [slice_column(name) for name in answers.slices]
        frame = frame.sort("model", *signals, "correct", "status", *slices)
        frame = frame.with_row_index("item_code")
    return Group(frame.rechunk(), None, {}, has_ids="item" in answers.frame)


def check_group_count(answers: Answers, slicings: Sequence[Sequence[str]]) -> None:
    signals = max(len(answers.signals), 1)
    count = 0
    for columns in [[], *slicings]:
        keys = answers.frame.select("model", *map(slice_column, columns))
        count += signals * keys.group_by(keys.columns).len().height
        if count > MAX_GROUPS:
            cause = f"--by {','.join(columns)}" if columns else "The model column"
            raise InputError(
                f"{cause} makes {count:,} groups of model, slice and signal; the limit is "
                f"{MAX_GROUPS:,}. Use a column with fewer distinct values."
            )


def _split(
    frame: pl.DataFrame, columns: Sequence[str]
) -> Iterator[tuple[tuple[str, ...], pl.DataFrame]]:
    """The rows for each combination of values in `columns`, in sorted order."""
    codes = np.zeros(frame.height, dtype=np.uint16)
    for position, column in enumerate(columns):
        values = frame[column].to_physical().to_numpy()
        if position:
            combined = codes * (np.int64(values.max()) + 1) + values
            values = np.unique(combined, return_inverse=True)[1]
        # The limit on groups keeps codes within 16 bits, which NumPy sorts in linear time.
        codes = values.astype(np.uint16)
    if not np.all(codes[:-1] <= codes[1:]):
        order = np.argsort(codes, kind="stable")
        frame, codes = frame[order], codes[order]
    starts = run_starts(codes).tolist()
    for start, end in zip(starts, [*starts[1:], frame.height], strict=True):
        yield tuple(frame[column][start] for column in columns), frame.slice(start, end - start)
