"""The type-2 ROC in z units, from a tally whose levels are bins."""

import numpy as np
from scipy.special import ndtri

from calibrant.stats import kernels, meta_d_fit
from calibrant.stats.arrays import Booleans, Floats
from calibrant.stats.metrics import MIN_OF_EACH, Drawn, too_few, unbounded, undefined
from calibrant.stats.resample import Resampled
from calibrant.stats.tally import Tally, column_sums

FIGURES = ("z_roc_slope", "d_a", "inner_d_a")

_CLIP = 1e-4


def points(tally: Tally) -> tuple[Floats, Floats]:
    """At each edge, z of the share of wrong answers above it, and of right ones."""
    wrong, right = tally.accepted_wrong, tally.accepted - tally.accepted_wrong
    shares = np.stack([wrong[1:] / wrong[0], right[1:] / right[0]]).astype(np.float64)
    z_false_alarm, z_hit = ndtri(shares.clip(_CLIP, 1 - _CLIP))
    return z_false_alarm, z_hit


def slope_and_d_a(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """By least squares of z(H) on z(F)."""
    x_mean, y_mean = x.mean(axis=0), y.mean(axis=0)
    slope = kernels.ratio(column_sums((x - x_mean) * (y - y_mean)), column_sums((x - x_mean) ** 2))
    return slope, (y_mean - slope * x_mean) * np.sqrt(2 / (1 + slope**2))


def line(resampled: Resampled) -> dict[str, Drawn]:
    """The line through every edge, and d_a again from the edges that have answers on both sides.

    A clipped point lies where the clip puts it, so a mere shift of the signal can move d_a.
    """
    observed, n = resampled.observed, resampled.n
    if reason := too_few(observed):
        return dict.fromkeys(FIGURES, undefined(reason, n))
    if len(observed.levels) < 3:
        return dict.fromkeys(FIGURES, undefined("collapsed bins: a z-ROC needs three", n))
    seen, drawn = np.array(points(observed)), np.array(points(resampled.draws))

    def through(edges: Booleans, reason: str) -> list[Drawn]:
        if not edges.any() or not np.ptp(seen[:, edges], axis=1).all():
            return [undefined(reason, n)] * 2
        both = zip(slope_and_d_a(*seen[:, edges]), slope_and_d_a(*drawn[:, edges]), strict=True)
        return [unbounded(value[0], draws, n, resampled.units) for value, draws in both]

    above = np.stack([observed.accepted_wrong, observed.accepted - observed.accepted_wrong])[..., 0]
    inner = np.minimum(above, above[:, :1] - above)[:, 1:].min(axis=0) >= MIN_OF_EACH
    slope, d_a = through(
        np.ones_like(inner),
        "right or wrong answers lie only in the end bins, so the z-ROC has no slope",
    )
    few = f"too few edges have {MIN_OF_EACH} right and as many wrong answers on each side"
    return {
        "z_roc_slope": slope,
        "d_a": d_a,
        "inner_d_a": d_a if inner.all() else through(inner, few)[1],
    }


def confidence_criterion(resampled: Resampled, bins: int, middle: int) -> Drawn:
    """−(z(H) + z(F))/2 at the median edge: higher where high confidence is given more rarely."""
    reason = "collapsed bins: ties leave no median edge" if bins < 2 else None
    middle = max(middle, 1)
    counts = resampled.observed.table(bins)
    if not reason and min(counts[:, :middle].sum(), counts[:, middle:].sum()) < MIN_OF_EACH:
        reason = "nearly every answer is on one side of the median edge"
    if reason := reason or too_few(resampled.observed):
        return undefined(reason, resampled.n)
    value = meta_d_fit.type1(counts + 0.5, middle)[1]
    draws = meta_d_fit.type1(resampled.draws.table(bins) + 0.5, middle)[1]
    return unbounded(value[0], draws, resampled.n, resampled.units)
