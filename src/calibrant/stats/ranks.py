"""Rank correlations of two measures across a few subjects, each with an interval and a p."""

import math
from itertools import permutations

import numpy as np
from scipy.special import ndtri, stdtr

from calibrant.stats.arrays import Floats
from calibrant.stats.estimate import Estimate
from calibrant.stats.intervals import TAIL
from calibrant.stats.tally import mid_ranks

Correlation = tuple[Estimate, float | None]
"""With its two-sided p."""

MIN_SUBJECTS = 5
_MAX_EXACT = 8


def spearman(x: Floats, y: Floats, units: int | None = None) -> Correlation:
    """Spearman's ρ, with Bonett and Wright's (2000) interval. Up to 8 pairs, p is exact.

    `units` is how many independent pairs there are, if not all.
    """
    n = units or len(x)
    if reason := _why_undefined(x, y, n):
        return Estimate(value=None, n=len(x), reason=reason), None
    first, second = (_standardised(mid_ranks(values)) for values in (x, y))
    rho = float(np.clip((first * second).sum(), -1, 1))
    if len(x) <= _MAX_EXACT:
        shuffled = (np.array(list(permutations(first))) * second).sum(axis=1)
        p = float(np.mean(np.abs(shuffled) >= abs(rho) - 1e-9))
    else:
        t = abs(rho) * math.sqrt((n - 2) / max(1 - rho**2, 1e-300))
        p = 2 * float(stdtr(n - 2, -t))
    error = math.sqrt((1 + rho**2 / 2) / (n - 3))
    return _with_interval(rho, error, 12 / (n**3 - n), len(x)), p


def kendall(x: Floats, y: Floats) -> Correlation:
    """Kendall's τ-b, with the interval of Fieller, Hartley and Pearson (1957)."""
    from scipy.stats import kendalltau  # slow to import, and seldom needed

    n = len(x)
    if reason := _why_undefined(x, y, n):
        return Estimate(value=None, n=n, reason=reason), None
    found = kendalltau(x, y)
    error = math.sqrt(0.437 / (n - 4))
    return _with_interval(float(found.statistic), error, 4 / (n**2 - n), n), float(found.pvalue)


def _why_undefined(x: Floats, y: Floats, n: int) -> str | None:
    if n < MIN_SUBJECTS:
        return f"too few to rank: has {n}, needs {MIN_SUBJECTS}"
    return None if np.ptp(x) and np.ptp(y) else "one of the two never varies"


def _standardised(values: Floats) -> Floats:
    centred: Floats = values - values.mean()
    return centred / math.sqrt(np.square(centred).sum())


def _with_interval(value: float, error: float, one_swap: float, n: int) -> Estimate:
    """On Fisher's z, where a perfect order counts as one swap short of it, or z has no end."""
    z = math.atanh(max(min(value, 1 - one_swap), one_swap - 1))
    half = -float(ndtri(TAIL)) * error
    low, high = math.tanh(z - half), math.tanh(z + half)
    return Estimate(value=value, low=min(low, value), high=max(high, value), n=n)
