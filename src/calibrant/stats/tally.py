"""Right and wrong answers, counted at each level of a signal.

Every statistic is a function of a tally, so none can depend on row order or break a tie.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from calibrant.stats.arrays import Booleans, Floats, Integers

CALIBRATION_BINS = 10
CONFIDENT = 0.8

# Absorbs float noise, so that 0.1 + 0.2 falls where 0.3 does.
_DECIMALS = 9


@dataclass(frozen=True)
class Tally:
    """`right` and `wrong` have a row for each of the ascending `levels` and a column per draw.

    The observed data is a tally with one column.
    """

    levels: Floats
    right: Floats
    wrong: Floats

    @classmethod
    def of(cls, scores: Floats, correct: Booleans) -> Self:
        levels, counts = np.unique(scores, return_counts=True)
        wrong_levels, wrong_counts = np.unique(scores[~correct], return_counts=True)
        wrong = np.zeros(len(levels))
        wrong[np.searchsorted(levels, wrong_levels)] = wrong_counts
        return cls(levels, (counts - wrong)[:, None], wrong[:, None])

    @cached_property
    def counts(self) -> Floats:
        return self.right + self.wrong

    @cached_property
    def total(self) -> Floats:
        return column_sums(self.counts)

    @cached_property
    def total_wrong(self) -> Floats:
        return column_sums(self.wrong)

    @cached_property
    def accepted(self) -> Floats:
        """How many answers a threshold at each level accepts."""
        return _at_or_above(self.counts)

    @cached_property
    def accepted_wrong(self) -> Floats:
        return _at_or_above(self.wrong)

    @cached_property
    def bins(self) -> Integers:
        """Each level's calibration bin: closed on the right, with 0 in the first."""
        upper_edge: Floats = np.ceil(np.round(self.levels * CALIBRATION_BINS, _DECIMALS))
        return (upper_edge - 1).clip(min=0).astype(np.intp)

    @cached_property
    def confident(self) -> Booleans:
        return np.round(self.levels, _DECIMALS) >= CONFIDENT

    @cached_property
    def level_column(self) -> Floats:
        """The levels, shaped to multiply the counts and in their precision."""
        return self.levels.astype(self.right.dtype)[:, None]

    def merged(self, starts: Integers) -> "Tally":
        """Join the levels from each of `starts` up to the next, at their mean."""
        shares = self.counts / self.total  # not counts, which could overflow with huge scores
        mean = sum_runs(shares * self.level_column, starts) / sum_runs(shares, starts)
        return Tally(mean[:, 0], sum_runs(self.right, starts), sum_runs(self.wrong, starts))

    def table(self, count: int) -> Floats:
        """The wrong counts, then the right, where levels number `count` cells, some empty."""
        table = np.zeros((2, count, self.right.shape[1]))
        for level, wrong, right in zip(self.levels, self.wrong, self.right, strict=True):
            table[0, int(level)] += wrong
            table[1, int(level)] += right
        return table


def column_sums(values: Floats) -> Floats:
    sums: Floats = values.sum(axis=0)
    return sums


def mid_ranks(scores: Floats) -> Floats:
    """For each score, how many are lower, plus half of those that tie with it, itself included."""
    levels, counts = np.unique(scores, return_counts=True)
    ranks: Floats = np.cumsum(counts) - counts / 2
    return ranks[np.searchsorted(levels, scores)]


def count_codes(codes: Integers) -> tuple[Integers, Integers]:
    """The distinct codes in order, and how often each occurs. Dense ones need no sorting.

    >>> [each.tolist() for each in count_codes(np.array([7, 5, 7]))]
    [[5, 7], [1, 2]]
    """
    if not len(codes) or codes.max() - (lowest := codes.min()) > 4 * len(codes):
        return np.unique(codes, return_counts=True)
    counts = np.bincount(codes - lowest)
    found = np.flatnonzero(counts)
    return (found + int(lowest)).astype(codes.dtype), counts[found]


def run_starts(values: Integers | Booleans) -> Integers:
    """Where each run of equal values begins."""
    return np.flatnonzero(np.concatenate([[True], values[1:] != values[:-1]]))


def sum_runs(values: Floats, starts: Integers) -> Floats:
    """Sum the rows from each of `starts` up to the next."""
    # With many columns this is several times faster than np.add.reduceat.
    ends = [*starts[1:], len(values)]
    return np.array([values[a:b].sum(axis=0) for a, b in zip(starts, ends, strict=True)])


def running_sums(values: Floats) -> Floats:
    """Each row plus all those before it."""
    if len(values) > values.shape[1]:
        return np.cumsum(values, axis=0)
    # np.cumsum takes one column at a time, which with many columns is ten times slower.
    sums = values.copy()
    for row in range(1, len(sums)):
        sums[row] += sums[row - 1]
    return sums


def _at_or_above(values: Floats) -> Floats:
    return running_sums(values[::-1])[::-1]
