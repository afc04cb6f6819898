"""A threshold with a guarantee: Learn-then-Test (Angelopoulos et al., arXiv 2110.01052).

Thresholds are tested from strict to lax, each by an exact binomial test of "the error above
it exceeds the limit". The chance of a false certificate is shared out without looking at labels,
mostly to three starting points. A test that passes hands its share on to the next; one that
fails loses it. This is Wiens's fallback procedure, which bounds the chance of any false pass.
"""

import math
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, ndtri

from calibrant.stats.arrays import Booleans, Floats, Integers
from calibrant.stats.tally import Tally, run_starts

FAILURE_CHANCE = 0.05
USEFUL_COVERAGE = 0.1
POWER = 0.8
MAX_LABELS = 10**9

Starts = tuple[tuple[float, float], ...]
"""The coverage at which each sequence of tests starts, and its share of the failure chance.

The rest is spread over all thresholds, so that enough labels can certify any good one.
"""

_BLIND_STARTS: Starts = ((0.05, 0.24), (0.2, 0.48), (0.5, 0.24))
_RETESTS = 400
_MAX_THRESHOLDS = 100


@dataclass(frozen=True, slots=True)
class Gate:
    """A threshold, and what it accepts of the rows at hand."""

    threshold: float
    next_lower: float
    """The highest score that it rejects."""
    accepted: int
    wrong: int
    rows: int

    @property
    def coverage(self) -> float:
        return self.accepted / self.rows


@dataclass(frozen=True)
class Thresholds:
    """The thresholds worth testing on a sample, strictest first."""

    values: Floats
    next_lower: Floats
    accepted: Integers
    wrong: Integers
    rows: int
    starts: Starts = _BLIND_STARTS

    @classmethod
    def of(cls, scores: Floats, correct: Booleans) -> "Thresholds":
        """At most one for each hundredth of the rows. A NaN score is never accepted."""
        scored = ~np.isnan(scores)
        return cls.of_tally(Tally.of(scores[scored], correct[scored]), len(scores))

    @classmethod
    def of_tally(cls, tally: Tally, rows: int) -> "Thresholds":
        accepted = tally.accepted[::-1, 0].astype(np.int64)
        wrong = tally.accepted_wrong[::-1, 0].astype(np.int64)
        keep = np.arange(len(accepted))
        if len(accepted) > _MAX_THRESHOLDS:
            steps = np.linspace(0, accepted[-1], _MAX_THRESHOLDS + 1)[1:]
            keep = np.unique(np.searchsorted(accepted, steps))
        levels = np.append(tally.levels[::-1], -np.inf)
        return cls(levels[keep], levels[keep + 1], accepted[keep], wrong[keep], rows)

    def aimed_at(self, coverage: float | None) -> "Thresholds":
        """Start near the coverage where a test is likeliest to pass, as found on *other* rows."""
        if coverage is None:
            return self
        return replace(self, starts=((0.25 * coverage, 0.1), (0.8 * coverage, 0.86)))

    def all_or_nothing(self) -> "Thresholds":
        """Test only the laxest threshold."""
        return replace(self, starts=((1.0, 1.0),))

    def certify(self, max_error: float, failure_chance: float = FAILURE_CHANCE) -> Gate | None:
        """The laxest threshold whose true error is at most `max_error`, if any can be shown."""
        laxest = int(self._laxest_at([max_error], failure_chance)[0])
        return None if laxest < 0 else self._gate(laxest)

    def labels_needed(
        self, max_error: float, rng: np.random.Generator, failure_chance: float = FAILURE_CHANCE
    ) -> tuple[Gate, int] | None:
        """The useful threshold closest to certifying, and about how many fresh labels it needs.

        With that many, `certify` succeeds in 80% of retests drawn from these very rows.
        """
        error, coverage = self.wrong / self.accepted, self.accepted / self.rows
        (promising,) = np.nonzero((error < max_error) & (coverage >= USEFUL_COVERAGE))
        if not len(promising):
            return None
        # The usual sample size for one binomial test is a floor, and the search starts there.
        error, margin = error[promising], max_error - error[promising]
        spread = -ndtri(failure_chance) * math.sqrt(max_error * (1 - max_error))
        spread += ndtri(POWER) * np.sqrt(error * (1 - error))
        floors = (spread / margin) ** 2 / coverage[promising]
        labels = min(math.ceil(floors.min()), MAX_LABELS)
        retest = self._merged_beyond(promising[-1])
        while labels < MAX_LABELS and retest._power(labels, max_error, rng, failure_chance) < POWER:
            labels = math.ceil(labels * 1.2)
        return self._gate(promising[floors.argmin()]), labels

    def certifiable_error(
        self, above: float, failure_chance: float = FAILURE_CHANCE
    ) -> float | None:
        """The lowest whole percentage over `above` that certifies with useful coverage."""
        limits = np.arange(math.floor(above * 100) + 1, 100) / 100
        laxest = self._laxest_at(limits, failure_chance)
        useful = np.append(self.accepted, 0)[laxest] >= USEFUL_COVERAGE * self.rows
        return float(limits[useful.argmax()]) if useful.any() else None

    def _laxest_at(self, max_errors: ArrayLike, failure_chance: float) -> Integers:
        accepted, wrong = self.accepted[:, None], self.wrong[:, None]
        return _laxest_passing(accepted, wrong, np.asarray(max_errors), failure_chance, self.starts)

    def _merged_beyond(self, index: int) -> "Thresholds":
        """Without the tests between this one and the laxest. The earlier ones are not affected."""
        keep = np.union1d(np.arange(index + 1), len(self.values) - 1)
        return replace(
            self,
            values=self.values[keep],
            next_lower=self.next_lower[keep],
            accepted=self.accepted[keep],
            wrong=self.wrong[keep],
        )

    def _power(
        self, labels: int, max_error: float, rng: np.random.Generator, failure_chance: float
    ) -> float:
        cells = np.diff([self.wrong, self.accepted - self.wrong], prepend=0).ravel()
        unscored = self.rows - self.accepted[-1]
        drawn = rng.multinomial(labels, np.append(cells, unscored) / self.rows, _RETESTS)
        wrong, right = drawn.T[:-1].reshape(2, -1, _RETESTS).cumsum(axis=1)
        laxest = _laxest_passing(
            wrong + right, wrong, np.array([max_error]), failure_chance, self.starts
        )
        return float(np.mean(laxest >= 0))

    def _gate(self, index: int) -> Gate:
        accepted, wrong = int(self.accepted[index]), int(self.wrong[index])
        threshold, next_lower = float(self.values[index]), float(self.next_lower[index])
        return Gate(threshold, next_lower, accepted, wrong, self.rows)


def _laxest_passing(
    accepted: Integers, wrong: Integers, max_error: Floats, failure_chance: float, starts: Starts
) -> Integers:
    """For each column, the row of the last test to pass, or -1. Columns broadcast."""
    laxest = np.full(max(accepted.shape[1], len(max_error)), -1)
    if not len(accepted):
        return laxest

    def can_pass(share: float) -> Booleans:
        # A share is held back until enough answers are accepted to pass with no error.
        return accepted >= math.log(share * failure_chance) / np.log1p(-max_error)

    coverage = accepted / np.maximum(accepted[-1], 1)
    at_starts = [share for _, share in starts]
    released = (1 - sum(at_starts)) * coverage * can_pass(min(at_starts))
    for start, share in starts:
        released += share * ((coverage >= start) & can_pass(share))
    released[-1] = 1
    shares = failure_chance * np.diff(released, axis=0, prepend=0)

    # The binomial tail is costly, and over a half wherever the error seen exceeds the limit.
    hopeful = wrong < max_error * accepted
    p_values = np.ones(hopeful.shape)
    p_values[hopeful] = bdtr(*(a[hopeful] for a in np.broadcast_arrays(wrong, accepted, max_error)))
    level = np.zeros(len(laxest))
    for index in range(len(shares)):
        level += shares[index]
        passed = (p_values[index] <= level) & (level > 0)
        laxest[passed] = index
        level *= passed
    return laxest


def one_row_per_item(
    items: Integers, scores: Floats, correct: Booleans, rng: np.random.Generator
) -> Integers:
    """The index of one row of each item, uniformly at random whatever its label."""
    order = np.argsort(items)
    starts = run_starts(items[order])
    if len(starts) == len(items):
        return order
    # Sorting within an item only removes the effect of row order; the pick is still uniform.
    order = np.lexsort((correct, scores, items))
    picked: Integers = order[starts + rng.integers(np.diff(starts, append=len(items)))]
    return picked
