"""d′, meta-d′ and the M-ratio, with their intervals and the cases in which they mean nothing."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from calibrant.errors import InputError
from calibrant.stats import meta_d_fit
from calibrant.stats.arrays import Floats
from calibrant.stats.estimate import Estimate
from calibrant.stats.metrics import MIN_OF_EACH, Drawn, unbounded, undefined
from calibrant.stats.resample import Resampled, Resampler
from calibrant.stats.tally import Tally

DEFAULT_FITS = 10_000
MAX_RATINGS = 24
FIGURES = ("d_prime", "criterion", "meta_d", "m_ratio")

_MAX_COUNT = 10**9
_NEAR_ZERO = 0.2
_SPLIT_MIN_OF_EACH, _SPLIT_MIN_D_PRIME = 50, 0.5


@dataclass(frozen=True, slots=True, kw_only=True)
class MetaD:
    """The signal-detection figures of one table of counts."""

    d_prime: Estimate
    criterion: Estimate
    meta_d: Estimate
    m_ratio: Estimate
    type2_criteria: Mapping[str, Estimate]
    """Ascending. "s2_3" is the evidence beyond which an S2 response is rated 3 or more."""
    failed_resamples: int
    """Draws with no fit. Each counts as lying beyond both ends of an interval."""


@dataclass(frozen=True)
class Efficiency:
    """`MetaD` with the draws kept."""

    figures: Mapping[str, Drawn]
    type2_criteria: Mapping[str, Estimate] = field(default_factory=dict)
    failed_resamples: int = 0


def meta_d(
    nR_S1: ArrayLike,
    nR_S2: ArrayLike,
    *,
    resamples: int = DEFAULT_FITS,
    seed: int = 0,
    median_split: bool = False,
) -> MetaD:
    """Maniscalco and Lau's (2012) meta-d′, by maximum likelihood with equal variances.

    `nR_S1` and `nR_S2` count the responses to each stimulus, from "surely S1" through to
    "surely S2". 1/(2 × ratings) is added to every cell. With `median_split` they count the wrong
    and the right answers in each confidence bin instead, and 0.5 is added.

    >>> fit = meta_d([52, 32, 35, 37, 26, 12, 4, 2], [2, 5, 15, 22, 33, 38, 40, 45])
    >>> [round(each.value, 3) for each in (fit.d_prime, fit.meta_d, fit.m_ratio)]
    [1.535, 1.634, 1.064]
    """
    counts = checked_counts(nR_S1, nR_S2)
    used = np.flatnonzero(counts.sum(axis=0))
    observed = Tally(used.astype(float), right=counts[1, used, None], wrong=counts[0, used, None])
    resampled = Resampler(resamples, seed).resample_counts(observed)
    cells = counts.shape[1]
    found = efficiency(resampled, cells, cells // 2, median_split=median_split)
    return MetaD(
        **{name: drawn.estimate for name, drawn in found.figures.items()},
        type2_criteria=found.type2_criteria,
        failed_resamples=found.failed_resamples,
    )


def checked_counts(nR_S1: ArrayLike, nR_S2: ArrayLike) -> Floats:
    """The two vectors as the rows of one array, or an `InputError`."""
    try:
        counts = np.array([np.asarray(nR_S1), np.asarray(nR_S2)], dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError("nR_S1 and nR_S2 must be lists of numbers, equally long.") from error
    if counts.ndim != 2 or counts.shape[1] % 2 or not 4 <= counts.shape[1] <= 2 * MAX_RATINGS:
        raise InputError(
            f"nR_S1 and nR_S2 each need two counts for each of 2 to {MAX_RATINGS} ratings, from "
            f'"surely S1" to "surely S2", but have {counts[0].size}.'
        )
    valid = (counts >= 0) & (counts <= _MAX_COUNT) & (counts == np.floor(counts))
    if not valid.all():
        row, cell = np.argwhere(~valid)[0]
        raise InputError(
            f"Count {cell + 1} of nR_S{row + 1} is {counts[row, cell]:g}, but must be a whole "
            f"number from 0 to {_MAX_COUNT:,}. Give raw counts: they are padded for you."
        )
    if not counts.any():
        raise InputError("Every count in nR_S1 and nR_S2 is 0.")
    return counts


def efficiency(resampled: Resampled, cells: int, middle: int, *, median_split: bool) -> Efficiency:
    """From a tally whose levels number the cells, and whose "right" answers are the S2 trials."""
    n, units = resampled.n, resampled.units
    counts = resampled.observed.table(cells)
    if reason := _no_d_prime(counts[..., 0], middle, median_split):
        return Efficiency(dict.fromkeys(FIGURES, undefined(reason, n)))
    padding = 0.5 if median_split else 1 / cells
    observed, draws = counts + padding, resampled.draws.table(cells) + padding
    d_prime, criterion = meta_d_fit.type1(observed, middle)
    drawn_d_prime, drawn_criterion = meta_d_fit.type1(draws, middle)
    figures = {
        "d_prime": centred(d_prime[0], drawn_d_prime, n, units),
        "criterion": centred(criterion[0], drawn_criterion, n, units),
    }
    reason = _no_meta_d(counts[..., 0], middle, float(d_prime[0]), median_split)
    best = None if reason else meta_d_fit.fit(observed, middle)
    if best is None or np.isnan(best.meta_d[0]):
        missing = undefined(reason or "the fit did not converge", n)
        return Efficiency(figures | {"meta_d": missing, "m_ratio": missing})

    drawn = meta_d_fit.fit(draws, middle, near=best)
    # Where d′ changes sign, c/d′ has passed through infinity and the fit is of another model.
    drawn.meta_d[drawn.d_prime * best.d_prime <= 0] = np.nan
    figures["meta_d"] = centred(best.meta_d[0], drawn.meta_d, n, units)
    ratio = best.meta_d[0] / best.d_prime[0]
    figures["m_ratio"] = centred(ratio, drawn.meta_d / drawn.d_prime, n, units)
    names = [f"s1_{rating}" for rating in range(middle, 1, -1)]
    names += [f"s2_{rating}" for rating in range(2, cells - middle + 1)]
    criteria = zip(names, best.type2_criteria(middle), drawn.type2_criteria(middle), strict=True)
    return Efficiency(
        figures,
        {name: centred(value[0], each, n, units).estimate for name, value, each in criteria},
        int(np.isnan(drawn.meta_d).sum()),
    )


def centred(value: float, draws: Floats, n: int, units: float) -> Drawn:
    """A figure in z units, with its draws' median moved onto it.

    A phantom confident error, which widens the draws as it should, also drags them all down, and
    the more so the sharper the observer.
    """
    fitted = draws[~np.isnan(draws)]
    return unbounded(
        value, draws + float(value - np.median(fitted) if len(fitted) else 0), n, units
    )


def _no_d_prime(counts: Floats, middle: int, median_split: bool) -> str | None:
    if median_split and counts.sum(axis=1).min() < _SPLIT_MIN_OF_EACH:
        return f"a median split needs {_SPLIT_MIN_OF_EACH} right and as many wrong answers"
    if not counts.sum(axis=1).all():
        return "only one of the two choices is ever the gold answer"
    if not (counts[:, :middle].any() and counts[:, middle:].any()):
        if median_split:
            return "collapsed bins: every answer is on one side of the median"
        return "only one of the two choices is ever given"
    errors = int(counts[0, middle:].sum() + counts[1, :middle].sum())
    if not median_split and errors in (0, counts.sum()):
        return f"the data has no {'right answers' if errors else 'errors'}"
    return None


def _no_meta_d(counts: Floats, middle: int, d_prime: float, median_split: bool) -> str | None:
    used = counts.sum(axis=0) > 0
    ratings_used = int(used[:middle].sum()), int(used[middle:].sum())
    if median_split:
        if min(ratings_used) < 2:
            return "collapsed bins: a median split needs two on each side"
        if d_prime < _SPLIT_MIN_D_PRIME:
            return f"d′ is {d_prime:z.2f}; a median split needs {_SPLIT_MIN_D_PRIME} or more"
        return None
    if max(ratings_used) < 2:
        return "collapsed bins: each response has only one rating"
    errors = int(counts[0, middle:].sum() + counts[1, :middle].sum())
    if min(errors, counts.sum() - errors) < MIN_OF_EACH:
        return f"too few errors or right answers: needs {MIN_OF_EACH} of each"
    if abs(d_prime) < _NEAR_ZERO:
        return f"d′ is near 0 ({d_prime:z.2f})"
    return None
