"""Cutting a signal into bins that hold about equal numbers of answers."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from calibrant.stats.arrays import Floats, Integers
from calibrant.stats.tally import Tally, run_starts, sum_runs

BINS = 8


@dataclass(frozen=True)
class Bins:
    """Ascending `edges`; a score on an edge goes up. `middle` bins lie below the median."""

    edges: Floats
    middle: int

    @classmethod
    def of(cls, tally: Tally) -> Self:
        """Edges at the linear quantiles, less those that ties would leave with an empty bin."""
        levels, cumulative = tally.levels, np.cumsum(tally.counts[:, 0])
        rank = np.arange(1, BINS) / BINS * (cumulative[-1] - 1)
        below = levels[np.searchsorted(cumulative, np.floor(rank), "right")]
        first_above = np.searchsorted(cumulative, np.ceil(rank), "right")
        above, part = levels[first_above], rank % 1
        # Rounding must not move an edge off a tied score, or onto the score below it.
        between = np.maximum(below * (1 - part) + above * part, np.nextafter(below, np.inf))
        edges = np.minimum(between, above)
        kept = first_above > np.concatenate([[0], first_above[:-1]])
        if not kept.any():  # nearly all share the lowest score, so set that apart
            return cls(levels[1:2], 0)
        return cls(edges[kept], int(kept[: BINS // 2].sum()))

    @classmethod
    def one_each(cls, levels: Floats) -> Self:
        return cls(levels[1:], len(levels) // 2)

    def __len__(self) -> int:
        return len(self.edges) + 1

    def index(self, scores: Floats) -> Integers:
        return np.searchsorted(self.edges, scores, "right")

    def regroup(self, tally: Tally) -> Tally:
        """The same counts, with a level for each bin that holds any."""
        index = self.index(tally.levels)
        starts = run_starts(index)
        right, wrong = sum_runs(tally.right, starts), sum_runs(tally.wrong, starts)
        return Tally(index[starts].astype(float), right, wrong)
