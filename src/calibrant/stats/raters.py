"""Two sets of right-or-wrong labels on the same answers, and labels with noise added.

In these kernels a tally's labels are the grader's, and its levels are the reference's: 0 or 1.
"""

import numpy as np

from calibrant.stats import kernels
from calibrant.stats.arrays import Booleans, Floats
from calibrant.stats.metrics import Metric
from calibrant.stats.resample import Kernel, Sample
from calibrant.stats.tally import Tally, column_sums

_MAX_NOISY_LEVELS = 256


def _leniency(tally: Tally) -> Floats:
    return (column_sums(tally.right) - column_sums(tally.counts * tally.level_column)) / tally.total


def _kappa(tally: Tally) -> Floats:
    reference = tally.level_column
    graded_right = column_sums(tally.right) / tally.total
    called_right = column_sums(tally.counts * reference) / tally.total
    by_chance = graded_right * (1 - called_right) + called_right * (1 - graded_right)
    disputed = column_sums(tally.right * (1 - reference) + tally.wrong * reference) / tally.total
    return 1 - kernels.ratio(disputed, by_chance)


LENIENCY = Metric("leniency", _leniency, limits=(-1, 1))
"""The share that the grader calls right, minus the share that the reference does."""

KAPPA = Metric("kappa", _kappa, limits=(-1, 1), undefined="both give every answer the same label")
"""Cohen's κ."""


def with_labels_flipped(
    kernel: Kernel,
    sample: Sample,
    exposed: Booleans,
    rate: float,
    draws: int,
    rng: np.random.Generator,
) -> Floats:
    """A statistic in each of `draws` worlds where each exposed label flips with chance `rate`."""
    distinct, level = np.unique(sample.scores, return_inverse=True)
    size = min(len(distinct), _MAX_NOISY_LEVELS)
    level = level * size // len(distinct)

    def count(rows: Booleans) -> Floats:
        return np.bincount(level[rows], minlength=size)[:, None].astype(float)

    def flips(rows: Booleans) -> Floats:
        return rng.binomial(count(rows & exposed).astype(int), rate, (size, draws)).astype(float)

    levels, right, wrong = np.arange(float(size)), count(sample.correct), count(~sample.correct)
    gained = flips(~sample.correct) - flips(sample.correct)
    lost_by_merging = kernel(Tally.of(sample.scores, sample.correct)) - kernel(
        Tally(levels, right, wrong)
    )
    return kernel(Tally(levels, right + gained, wrong - gained)) + lost_by_merging
