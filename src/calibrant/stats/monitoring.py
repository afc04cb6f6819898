"""Tests of whether new data still looks like the data that was certified."""

from collections.abc import Sequence

import numpy as np
from scipy.special import bdtr, bdtrc, kolmogorov

from calibrant.stats.arrays import Floats


def binomial_tails(wrong: int, accepted: int, error: float) -> tuple[float, float]:
    """The chance of at most, and of at least, this many wrong answers at that true error."""
    return float(bdtr(wrong, accepted, error)), float(bdtrc(wrong - 1, accepted, error))


def shift(
    scores: Floats, cuts: Sequence[float], reaching: Sequence[int], items: int
) -> tuple[float, float]:
    """The Kolmogorov–Smirnov distance from an old sample's counts, and its p-value.

    A missing score reaches no cut. Ties and few cuts only make the test more cautious.
    """
    now = np.array([np.count_nonzero(scores >= cut) for cut in cuts]) / len(scores)
    distance = float(np.abs(now - np.array(reaching) / items).max())
    size = len(scores) * items / (len(scores) + items)
    return distance, float(kolmogorov(distance * size**0.5))
