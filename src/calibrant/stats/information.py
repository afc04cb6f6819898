"""meta-I₂ᵣ: the share of the uncertainty about being right that the confidence bin removes.

Every function here takes a tally whose levels are bins.
"""

import math

import numpy as np
from scipy.special import chndtr, chndtrinc, gammaln

from calibrant.stats import intervals
from calibrant.stats.arrays import Floats
from calibrant.stats.resample import Resampled
from calibrant.stats.tally import Tally, column_sums

PERMUTATIONS = 2000


def information(tally: Tally) -> Floats:
    """I(correct; bin) / H(correct), before its bias is removed."""
    within = column_sums(_entropy(tally.right, tally.wrong))
    return 1 - within / _entropy(column_sums(tally.right), tally.total_wrong)


def chance_information(tally: Tally) -> float:
    """The mean of `information` over every permutation of the labels, exactly.

    Under a permutation, each bin's count of wrong answers is hypergeometric.
    """
    sizes, total, wrong = tally.counts, float(tally.total[0]), float(tally.total_wrong[0])
    right = total - wrong
    reach = math.ceil(7 * math.sqrt(sizes.max() * wrong * right) / total) + 3
    bad = np.round(sizes * wrong / total) + np.arange(-reach, reach + 1)
    good = sizes - bad
    # An impossible count puts gammaln on a pole, which gives it no weight.
    log_weight = -gammaln(np.stack([bad, good, wrong - bad, right - good]) + 1).sum(axis=0)
    weight = np.exp(log_weight - log_weight.max(axis=1, keepdims=True))
    within = (weight * _entropy(good.clip(min=0), bad.clip(min=0))).sum(axis=1) / weight.sum(axis=1)
    return float(1 - within.sum() / _entropy(np.array([right]), np.array([wrong]))[0])


def permutation_p(binned: Resampled, rng: np.random.Generator) -> float:
    """How often shuffled labels give as much information as these do.

    Shuffling treats rows as independent. Where items repeat, the information is first divided
    by how much noisier the draws are than independent rows would make them (Rao and Scott).
    """
    tally = binned.observed
    observed, bins = float(information(tally)[0]), len(tally.levels)
    if binned.rows_per_item > 1:
        scale = _noise_scale(observed, information(binned.draws), bins)
        observed /= np.clip(scale * (bins - 1) / chance_information(tally), 1, binned.rows_per_item)
    sizes = tally.counts[:, 0].astype(np.int64)
    wrong = rng.multivariate_hypergeometric(sizes, int(tally.total_wrong[0]), PERMUTATIONS).T
    null = information(Tally(tally.levels, tally.counts - wrong, wrong.astype(float)))
    return float(1 + np.count_nonzero(null >= observed - 1e-12)) / (PERMUTATIONS + 1)


def _noise_scale(raw: float, draws: Floats, bins: int) -> float:
    """The s at which s·χ²(bins − 1, raw/s) has the variance of the draws."""
    freedom, variance = bins - 1, float(draws.var())
    return variance / (2 * raw + math.sqrt(4 * raw**2 + 2 * freedom * variance))


def information_interval(
    raw: float, chance: float, draws: Floats, bins: int, units: float
) -> intervals.Interval:
    """An interval for the true figure, which can reach zero.

    Information is a sum of squares near zero, so no percentile of its draws is ever zero. This
    inverts a noncentral χ² instead. Strong signals with few errors are skewed in a way that χ²
    misses and the draws show, so the lower end is never above theirs.
    """
    scale, tail = _noise_scale(raw, draws, bins), intervals.tail_for(units)
    few, many = sorted([bins - 1, chance / scale])
    low = _noncentrality(raw / scale, many, 1 - tail) * scale
    high = _noncentrality(max(raw, chance) / scale, few, tail) * scale
    drawn_low = intervals.percentile(draws, units)[0] - chance
    return max(min(low, drawn_low), 0), high


def _noncentrality(statistic: float, freedom: float, share_below: float) -> float:
    if chndtr(statistic, freedom, 0) <= share_below:
        return 0.0
    return float(chndtrinc(statistic, freedom, share_below))


def _entropy(right: Floats, wrong: Floats) -> Floats:
    """The entropy of right against wrong, times their number."""
    return _x_log_x(right + wrong) - _x_log_x(right) - _x_log_x(wrong)


def _x_log_x(counts: Floats) -> Floats:
    # Several times faster than scipy.special.xlogy, which is not vectorised.
    return counts * np.log(np.maximum(counts, 1e-30))
