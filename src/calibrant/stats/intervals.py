"""95% intervals and tests."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr, ndtri, stdtrit

from calibrant.stats import kernels
from calibrant.stats.arrays import Floats
from calibrant.stats.estimate import Estimate
from calibrant.stats.resample import Resampled
from calibrant.stats.tally import Tally, column_sums

SIGNIFICANT = 0.05
TAIL = SIGNIFICANT / 2
_Z = float(ndtri(1 - TAIL))

Interval = tuple[float, float]


def wilson(successes: ArrayLike, trials: ArrayLike) -> tuple[Floats, Floats]:
    """Wilson's score interval, for each of any number of proportions."""
    k, n = np.asarray(successes, dtype=float), np.asarray(trials, dtype=float)
    centre = (k + _Z**2 / 2) / (n + _Z**2)
    half = _Z * np.sqrt(k * (n - k) / n + _Z**2 / 4) / (n + _Z**2)
    return np.where(k > 0, centre - half, 0.0), np.where(k < n, centre + half, 1.0)


def proportion(count: int, n: int) -> Estimate:
    """Of independent rows."""
    low, high = wilson(count, n)
    return Estimate(value=count / n, low=float(low), high=float(high), n=n)


def tail_for(units: float) -> float:
    """The tail that widens a normal interval as Student's t widens a mean of few `units`."""
    freedom = max(units - 1, 1)
    return float(ndtr(stdtrit(freedom, TAIL) * np.sqrt(1 + 1 / freedom)))


def stretch(units: float) -> float:
    """How much too narrow the draws of a mean of so few `units` are, against Student's t.

    With a phantom that adds nothing, their variance is about (k − 1)/(k + 3) of the unbiased one.
    """
    freedom = max(units - 1, 1)
    return float(stdtrit(freedom, 1 - TAIL) / _Z * np.sqrt(1 + 4 / freedom))


def percentile(draws: Floats, units: float) -> Interval:
    """The central 95% of draws, widened for few `units`.

    A failed draw, NaN, may lie beyond either end. With too many of them there are no ends.
    """
    rank = max(round(tail_for(units) * (len(draws) + 1)) - 1, 0)
    ordered = np.sort(draws)
    failed = len(ordered) - int(np.searchsorted(ordered, np.nan))
    if failed > rank:
        return -np.inf, np.inf
    return float(ordered[rank - failed]), float(ordered[-1 - rank])


def design_effect(resampled: Resampled, share_of: Callable[[Tally], kernels.Share]) -> float:
    """How many rows of a proportion are worth one independent row."""
    if resampled.rows_per_item == 1:
        return 1.0
    draws = kernels.ratio(*share_of(resampled.draws))
    share = float(draws.mean())
    if not 0 < share < 1:
        return resampled.rows_per_item
    independent_variance = share * (1 - share) / resampled.n
    return float(np.clip(draws.var() / independent_variance, 1, resampled.rows_per_item))


def mean_interval(resampled: Resampled) -> Interval:
    """Where a probability never varies, the share that might differ could be anywhere on 0–1."""
    value, draws = resampled.evaluate(kernels.mean_confidence)
    if len(resampled.observed.levels) > 1:
        return percentile(draws, resampled.units)
    unseen = float(wilson(0, resampled.units)[1])
    return value * (1 - unseen), value + (1 - value) * unseen


def median_interval(resampled: Resampled) -> Interval:
    """Woodruff's interval: the quantiles at the ends of an interval for the share below."""
    accepted = resampled.coarse.accepted[:, 0]
    middle = int(np.abs(accepted - resampled.n / 2).argmin())
    rows = resampled.n / design_effect(resampled, lambda t: (t.accepted[middle], t.total))
    margin = (_Z / 2 + 0.5 / np.sqrt(rows)) / np.sqrt(rows)
    observed = resampled.observed
    return kernels.quantile(observed, 0.5 - margin), kernels.quantile(observed, 0.5 + margin)


def ece_interval(resampled: Resampled) -> Interval:
    """An interval for ECE that allows for its upward bias, and so can reach zero.

    Noise in a bin inflates |gap| only where the true gap is near zero. The lower end therefore
    replays the noise around gaps shrunk towards zero, the case that inflates most. The upper
    end keeps each gap's observed sign, the case that does not inflate at all.
    """
    gaps = kernels.calibration_gaps(resampled.coarse)
    drawn = kernels.calibration_gaps(resampled.draws)
    value = float(np.abs(gaps).sum())
    noise = gaps - drawn
    within_noise = _Z * noise.std(axis=1, keepdims=True)
    shrunk = np.sign(gaps) * np.maximum(np.abs(gaps) - within_noise, 0)
    inflation = column_sums(np.abs(shrunk + noise) - np.abs(shrunk))
    signed = column_sums(np.where(gaps < 0, -drawn, drawn))
    low = value - percentile(inflation, resampled.units)[1]
    # A sign can be wrong, and ECE is never less than the overall gap in either direction.
    return low, percentile(np.maximum(signed, np.abs(column_sums(drawn))), resampled.units)[1]


def p_value(differences: Floats) -> float:
    """Two-sided, that a difference is zero. Beyond the last draw, from a normal tail."""
    # A failed draw is on neither side, and so counts against the difference.
    beyond = len(differences) - max(
        np.count_nonzero(side) for side in (differences > 0, differences < 0)
    )
    counted = min(2 * (beyond + 1) / (len(differences) + 1), 1.0)
    spread = float(differences.std())
    if beyond or not spread:
        return counted
    return min(counted, 2 * float(ndtr(-abs(float(differences.mean())) / spread)))


def equivalence_p(differences: Floats, margin: float) -> float:
    """Two one-sided tests, that a difference is `margin` or more in one direction or the other."""
    inside = min(np.count_nonzero(differences > -margin), np.count_nonzero(differences < margin))
    return float(len(differences) - inside + 1) / (len(differences) + 1)


def holm(p_values: ArrayLike) -> Floats:
    """Holm's step-down correction for a family of tests."""
    raw = np.asarray(p_values, dtype=float)
    order = np.argsort(raw)
    adjusted: Floats = np.empty_like(raw)
    adjusted[order] = np.maximum.accumulate(raw[order] * np.arange(len(raw), 0, -1))
    return adjusted.clip(max=1)
