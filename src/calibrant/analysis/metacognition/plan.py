"""Which cells to measure, and the bins that each is held to."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from calibrant.analysis.groups import Group
from calibrant.errors import InputError
from calibrant.results.metacognition import Design, degrees
from calibrant.stats.bins import BINS, Bins
from calibrant.stats.tally import Tally
from calibrant.tables.answers import Signal, slice_column
from calibrant.tables.raw import name_key

STIMULUS = "stimulus"
CHOICES = "choices"

_DATASET = ("dataset", "data set", "benchmark")
_TEMPERATURE = ("temperature", "temp", "t")
_REFERENCE_TEMPERATURE = 1.0


@dataclass(frozen=True)
class Plan:
    group: Group
    signal: Signal
    design: Design
    bins: Bins
    ratings: Bins
    """The confidence ratings of a two-choice task."""


def dataset_among(columns: Iterable[str]) -> str | None:
    return _named(columns, _DATASET)


def temperature_among(columns: Iterable[str], rows: Group) -> str | None:
    """The column that is named as a temperature, if it holds numbers."""
    column = _named(columns, _TEMPERATURE)
    seen: dict[float, str] = {}
    for written in rows.frame[slice_column(column)].unique().sort() if column else ():
        number = degrees(written)
        if math.isfinite(number) and seen.setdefault(number, written) != written:
            raise InputError(
                f"The column {column} writes one temperature as both {seen[number]} and {written}. "
                "Write it one way."
            )
    return column if seen else None


def reference_temperature(temperatures: Iterable[str]) -> str:
    """1.0, or the nearest to it."""
    return min(temperatures, key=lambda t: (abs(degrees(t) - _REFERENCE_TEMPERATURE), t))


def plan_cells(
    everything: Group,
    signals: Sequence[Signal],
    slicings: Sequence[Sequence[str]],
    temperature: str | None,
    median_split: bool,
    given_bins: Bins | None,
) -> Iterator[Plan]:
    """Whole models on their own bins; slices on those of their model and data set, at 1.0."""
    for model in everything.models():
        for signal in signals:
            yield _plan(model, signal, None, median_split, given_bins)
            for slicing in slicings:
                dataset = dataset_among(slicing)
                for task in model.slices([dataset]) if dataset else [model]:
                    fixed = _plan(task, signal, temperature, median_split, given_bins)
                    parts = list(task.slices(slicing))
                    if temperature in slicing:
                        parts.sort(key=lambda part: _reading_order(part, temperature))
                    yield from (replace(fixed, group=part) for part in parts)


def _plan(
    group: Group, signal: Signal, temperature: str | None, median_split: bool, given: Bins | None
) -> Plan:
    rows = group.usable(signal)
    design: Design = "median_split" if median_split else "open"
    if not median_split and _is_two_choice(group):
        design = "two_choice"
    if given is not None or not rows.any():
        bins = given or Bins(np.empty(0), 0)
        return Plan(group, signal, design, bins, bins)
    levels = np.unique(group.scores(signal)[rows])
    if temperature is not None:
        column = group.frame[slice_column(temperature)]
        rows = rows & (column == reference_temperature(column.filter(rows).unique())).to_numpy()
    sample = group.sample(signal, rows)
    bins = Bins.of(Tally.of(sample.scores, sample.correct))
    return Plan(group, signal, design, bins, Bins.one_each(levels) if len(levels) <= BINS else bins)


def _is_two_choice(group: Group) -> bool:
    """Not where the rows mix a two-choice data set with another."""
    choices = group.frame.get_column(CHOICES, default=None)
    return choices is not None and not choices.has_nulls() and choices.n_unique() == 1


def _reading_order(part: Group, temperature: str | None) -> tuple[list[str], float]:
    others = [value for name, value in part.slice.items() if name != temperature]
    return others, degrees(part.slice[temperature or ""])


def _named(columns: Iterable[str], names: Sequence[str]) -> str | None:
    return next((column for column in columns if name_key(column) in map(name_key, names)), None)
