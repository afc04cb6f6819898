"""How well several ratings of the same units agree: Krippendorff's α, and plain agreement."""

from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from calibrant.stats import intervals
from calibrant.stats.arrays import Floats, Integers
from calibrant.stats.estimate import Estimate
from calibrant.stats.resample import Resampler
from calibrant.stats.tally import mid_ranks

Level = Literal["nominal", "ordinal", "interval"]

_MAX_BLOCKS = 512
_UNPAIRED = Estimate(value=None, n=0, reason="no item was rated twice")


def krippendorff_alpha(
    units: Integers, values: Floats, level: Level, resampler: Resampler
) -> Estimate:
    """1 − observed / expected disagreement, from one entry per rating. `n` counts units.

    Krippendorff (2011), Computing Krippendorff's Alpha-Reliability. The interval is a Bayesian
    bootstrap over units, with one phantom unit that agrees only by chance, so that a few units in
    perfect accord do not pass for certainty.
    """
    units, values = _pairable(units, values)
    if not len(units):
        return _UNPAIRED
    sizes = np.bincount(units)
    distinct, codes = np.unique(values, return_inverse=True)
    if len(distinct) == 1:
        return Estimate(value=None, n=len(sizes), reason="every rating is the same")
    if level == "nominal":
        features = csr_array((np.ones(len(codes)), (np.arange(len(codes)), codes)))
    else:  # the ordinal distance is the interval distance between mid-ranks
        scores = mid_ranks(values) if level == "ordinal" else values / np.abs(distinct).max()
        features = csr_array((scores - scores.mean())[:, None])
    # Every distance is a squared one between features, so a set's disagreement is its spread.
    sums = _summing(units) @ features
    squares = np.bincount(units, features.power(2).sum(axis=1))
    within = (sizes * squares - sums.power(2).sum(axis=1)) / (sizes - 1)

    blocks = _summing(resampler.rng("rated units").permutation(len(sizes)) % _MAX_BLOCKS)
    rng = resampler.rng("reliability")
    weights = np.ones((blocks.shape[0], resampler.resamples + 1))
    weights[:, 1:] = rng.standard_exponential((blocks.shape[0], resampler.resamples))
    phantom = np.append(0, sizes.mean() * rng.standard_exponential(resampler.resamples))
    n, squared, observed = csr_array([blocks @ x for x in (sizes, squares, within)]) @ weights
    block_sums = blocks @ sums
    pooled = (weights * ((block_sums @ block_sums.T) @ weights)).sum(axis=0)
    expected = (n * squared - pooled) / (n * (n - 1 / sizes.sum() * n))
    alphas = 1 - (observed / expected + phantom) / (n + phantom)
    value, (low, high) = float(alphas[0]), intervals.percentile(alphas[1:], len(sizes))
    return Estimate(value=value, low=min(low, value), high=max(high, value), n=len(sizes))


def agreement(units: Integers, values: Floats, tolerance: float = 0) -> Estimate:
    """The share of pairs of ratings that lie within `tolerance`, averaged over units.

    Wilson's interval counts each unit once, which is cautious where it has over two ratings.
    """
    units, values = _pairable(units, values)
    if not len(units):
        return _UNPAIRED
    distinct, codes = np.unique(values, return_inverse=True)
    reach = np.searchsorted(distinct, values + tolerance * (1 + 1e-9), "right")
    keys = units * len(distinct) + codes
    later = np.searchsorted(keys, units * len(distinct) + reach) - np.arange(1, len(keys) + 1)
    sizes = np.bincount(units)
    agreeing = float((np.bincount(units, later) / (sizes * (sizes - 1) / 2)).sum())
    low, high = intervals.wilson(agreeing, len(sizes))
    return Estimate(value=agreeing / len(sizes), low=float(low), high=float(high), n=len(sizes))


def _pairable(units: Integers, values: Floats) -> tuple[Integers, Floats]:
    """The units with two ratings or more, renumbered and in order of unit and value."""
    _, codes, sizes = np.unique(units, return_inverse=True, return_counts=True)
    order = np.lexsort((values, codes))
    order = order[sizes[codes[order]] > 1]
    return np.unique(codes[order], return_inverse=True)[1], values[order]


def _summing(groups: Integers) -> csr_array:
    return csr_array((np.ones(len(groups)), (groups, np.arange(len(groups)))))
