"""Differences between signals, between models and between slices."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations
from typing import TypeVar

import numpy as np

from calibrant.analysis.measure import Measured, measure, resample
from calibrant.results.result import Measurement, slice_name
from calibrant.stats.arrays import Booleans
from calibrant.stats.intervals import holm, p_value
from calibrant.stats.metrics import METRICS, Drawn, difference
from calibrant.stats.resample import Resampler
from calibrant.stats.tally import count_codes

COMPARED = ("accuracy", "overconfidence", "brier", "auroc")

# With more sides than this, each meets one reference, so that work grows with the sides.
_MAX_ALL_PAIRS = 4

Side = TypeVar("Side", bound=Measured)


@dataclass(frozen=True)
class Contrast:
    """Two sides, and each metric's difference between them."""

    left: Measured
    versus: str
    differences: dict[str, Drawn]
    paired: bool = True
    unmatched: int = 0
    """Items left out because only one side has them."""

    @property
    def name(self) -> str:
        return f"{slice_name(self.left.group.slice) or self.left.group.model} against {self.versus}"

    @property
    def defined(self) -> bool:
        return any(drawn.draws is not None for drawn in self.differences.values())


def pairs(sides: Mapping[str, Measured], reference: str | None = None) -> list[tuple[str, str]]:
    """Each side against `reference`; without one, every pair of a few sides, or the largest."""
    if reference is None or reference not in sides:
        if len(sides) <= _MAX_ALL_PAIRS:
            return list(combinations(sides, 2))
        reference = max(sides, key=lambda name: sides[name].figures["accuracy"].estimate.n)
    return [(name, reference) for name in sides if name != reference]


def between_signals(left: Measured, right: Measured, versus: str, resampler: Resampler) -> Contrast:
    """On the rows that have both signals."""
    both = left.group.usable(left.signal) & right.group.usable(right.signal)
    metrics = [m for m in COMPARED if m != "accuracy" and m in left.figures and m in right.figures]
    first, second = (_on_rows(side, both, metrics, resampler) for side in (left, right))
    differences = {m: difference(first[m], second[m], int(both.sum())) for m in metrics}
    return Contrast(left, versus, differences)


def between_groups(
    left: Measured, right: Measured, versus: str, resampler: Resampler, *, min_overlap: float
) -> Contrast:
    """`on_shared_items`, in the metrics that an audit compares."""
    metrics = [name for name in COMPARED if name in left.figures]

    def remeasure(side: Measured, rows: Booleans) -> Mapping[str, Drawn]:
        return _on_rows(side, rows, metrics, resampler)

    return on_shared_items(left, right, versus, metrics, remeasure, min_overlap=min_overlap)


def on_shared_items(
    left: Side,
    right: Side,
    versus: str,
    metrics: Sequence[str],
    remeasure: Callable[[Side, Booleans], Mapping[str, Drawn]],
    *,
    min_overlap: float = 0,
) -> Contrast:
    """On shared items where more than `min_overlap` of the items are shared, else on all rows."""
    first, second = left.figures, right.figures
    n = first["accuracy"].estimate.n + second["accuracy"].estimate.n
    paired, unmatched = False, 0
    if left.group.items is not None and right.group.items is not None:
        left_rows, right_rows = left.group.usable(left.signal), right.group.usable(right.signal)
        on_left = count_codes(left.group.items[left_rows])[0]
        on_right = count_codes(right.group.items[right_rows])[0]
        shared = on_left[np.isin(on_left, on_right, kind="table")]
        paired = len(shared) > min_overlap * max(len(on_left), len(on_right))
        if paired:
            n, unmatched = len(shared), len(on_left) + len(on_right) - 2 * len(shared)
        if paired and len(on_left) > n:
            first = remeasure(left, left_rows & np.isin(left.group.items, shared, kind="table"))
        if paired and len(on_right) > n:
            second = remeasure(right, right_rows & np.isin(right.group.items, shared, kind="table"))
    differences = {name: difference(first[name], second[name], n) for name in metrics}
    return Contrast(left, versus, differences, paired, unmatched)


def tested(family: Sequence[Contrast]) -> list[dict[str, Measurement]]:
    """Each contrast's differences, with p-values corrected by Holm's method within each metric."""
    found = [
        {m: c.left.label(d.estimate, m, versus=c.versus) for m, d in c.differences.items()}
        for c in family
    ]
    for metric in {metric for each in found for metric in each}:
        raw = {
            at: p_value(drawn.draws)
            for at, each in enumerate(family)
            if (drawn := each.differences.get(metric)) and drawn.draws is not None
        }
        for at, p in zip(raw, holm(list(raw.values())), strict=True):
            found[at][metric] = replace(found[at][metric], p_holm=float(p))
    return found


def with_holm(family: Sequence[Contrast]) -> list[Measurement]:
    """`tested`, as one list."""
    return [measurement for each in tested(family) for measurement in each.values()]


def _on_rows(
    side: Measured, rows: Booleans, metrics: Sequence[str], resampler: Resampler
) -> dict[str, Drawn]:
    if rows.sum() == side.figures["accuracy"].estimate.n:
        return dict(side.figures)
    resampled = resample(resampler, side.group, side.group.sample(side.signal, rows))
    return measure(resampled, [METRICS[name] for name in metrics])
