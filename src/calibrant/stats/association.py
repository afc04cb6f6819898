"""How being right goes with a yes-or-no score: a mate agrees, or another model is right too."""

import math

import numpy as np

from calibrant.stats.arrays import Floats
from calibrant.stats.kernels import ratio
from calibrant.stats.metrics import Metric
from calibrant.stats.tally import Tally, column_sums

_ALIKE = "needs right and wrong answers from both models"


def lift(tally: Tally) -> Floats:
    """P(right | yes) / P(right | no)."""
    yes = tally.levels > 0
    with_yes, with_no = (
        ratio(column_sums(tally.right[side]), column_sums(tally.counts[side]))
        for side in (yes, ~yes)
    )
    return ratio(with_yes, np.where(with_no > 0, with_no, np.nan))


def phi(tally: Tally) -> Floats:
    """The correlation of two yes-or-no outcomes."""
    first, second, covariance = _margins(tally)
    return ratio(covariance, np.sqrt(np.abs(first * (1 - first) * second * (1 - second))))


def phi_over_max(tally: Tally) -> Floats:
    """φ as a share of the most that the two rates allow, which is below 1 unless they are equal."""
    first, second, covariance = _margins(tally)
    return ratio(covariance, np.minimum(first, second) - first * second)


def _margins(tally: Tally) -> tuple[Floats, Floats, Floats]:
    yes = tally.levels > 0
    first = column_sums(tally.right) / tally.total
    second = column_sums(tally.counts[yes]) / tally.total
    return first, second, column_sums(tally.right[yes]) / tally.total - first * second


LIFT = Metric(
    "lift",
    lift,
    limits=(0, math.inf),
    undefined="needs an answer that a mate agrees with, and a right one that none does",
)
PHI = Metric("phi", phi, limits=(-1, 1), undefined=_ALIKE)
PHI_OVER_MAX = Metric("phi_over_max", phi_over_max, limits=(-math.inf, 1), undefined=_ALIKE)
