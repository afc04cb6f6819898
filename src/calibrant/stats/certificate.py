"""A threshold with a guarantee: Learn-then-Test (Angelopoulos et al., arXiv 2110.01052).

Thresholds are tested from strict to lax, each by an exact binomial test of "the error above
it exceeds the limit". The chance of a false certificate is shared among three starting points,
placed without looking at labels. A test that passes hands its share on to the next; one that
fails loses it. This is Wiens's fallback procedure, which bounds the chance of any false pass.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import bdtr, ndtri

from calibrant.stats.arrays import Booleans, Floats, Integers
from calibrant.stats.tally import Tally, run_starts

FAILURE_CHANCE = 0.05
USEFUL_COVERAGE = 0.1
POWER = 0.8

# The coverage at which each sequence of tests starts, and its share of the failure chance.
_STARTS = {0.05: 0.25, 0.2: 0.5, 0.5: 0.25}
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

    def certify(self, max_error: float, failure_chance: float = FAILURE_CHANCE) -> Gate | None:
        """The laxest threshold whose true error is at most `max_error`, if any can be shown."""
        if not len(self.values):
            return None
        shares = np.zeros(len(self.values))
        for coverage, share in _STARTS.items():
            # A start with too few answers to pass even without an error would waste its share.
            fewest = math.log(share * failure_chance) / math.log1p(-max_error)
            start = np.searchsorted(self.accepted, max(coverage * self.accepted[-1], fewest))
            shares[min(int(start), len(shares) - 1)] += share * failure_chance
        p_values = bdtr(self.wrong, self.accepted, max_error)
        laxest, level = None, 0.0
        for index, (share, p) in enumerate(zip(shares.tolist(), p_values.tolist(), strict=True)):
            level += share
            if level and p <= level:
                laxest = index
            else:
                level = 0.0
        return None if laxest is None else self._gate(laxest)

    def labels_needed(
        self, max_error: float, failure_chance: float = FAILURE_CHANCE
    ) -> tuple[Gate, int] | None:
        """The useful threshold closest to certifying, and about how many fresh labels it needs.

        The count gives 80% power if the true error is the one seen here. It is the usual sample
        size for a one-sided binomial test, with a continuity correction.
        """
        error, coverage = self.wrong / self.accepted, self.accepted / self.rows
        (promising,) = np.nonzero((error < max_error) & (coverage >= USEFUL_COVERAGE))
        if not len(promising):
            return None
        error, margin = error[promising], max_error - error[promising]
        level = failure_chance * max(_STARTS.values())
        spread = -ndtri(level) * math.sqrt(max_error * (1 - max_error))
        spread += ndtri(POWER) * np.sqrt(error * (1 - error))
        labels = ((spread / margin) ** 2 + 1 / margin) / coverage[promising]
        best = int(labels.argmin())
        return self._gate(promising[best]), max(math.ceil(labels[best]), self.rows)

    def certifiable_error(
        self, above: float, failure_chance: float = FAILURE_CHANCE
    ) -> float | None:
        """The lowest whole percentage over `above` that certifies with useful coverage."""
        for percent in range(math.floor(above * 100) + 1, 100):
            gate = self.certify(percent / 100, failure_chance)
            if gate and gate.coverage >= USEFUL_COVERAGE:
                return percent / 100
        return None

    def _gate(self, index: int) -> Gate:
        accepted, wrong = int(self.accepted[index]), int(self.wrong[index])
        threshold, next_lower = float(self.values[index]), float(self.next_lower[index])
        return Gate(threshold, next_lower, accepted, wrong, self.rows)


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
