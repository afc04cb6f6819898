"""Maniscalco and Lau's maximum-likelihood meta-d′, for many tables at once.

A table has shape (stimulus, cell, draw). Its cells run from "surely S1" to "surely S2", and the
first `middle` are S1 responses. With the type-1 criterion moved to zero, the stimuli have means
meta-d′ × (∓½ − c/d′), and each response is an ordered probit cut off at zero. The two responses
share only meta-d′, and each has a tridiagonal Hessian, so a Newton step is a few array sums.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, ndtri

from calibrant.stats.arrays import Floats
from calibrant.stats.tally import running_sums

_MAX_STEPS = 60
_MAX_MOVE = 0.5


@dataclass(frozen=True)
class Fit:
    """One column for each table. `meta_d` and `gaps` are NaN where the fit did not converge."""

    d_prime: Floats
    criterion: Floats
    meta_d: Floats
    gaps: Floats
    """The distances between neighbouring criteria, the type-1 criterion among them."""

    def type2_criteria(self, middle: int) -> Floats:
        """In ascending order, on the axis where the stimuli lie at ∓meta-d′/2."""
        below, above = map(running_sums, _sides(self.gaps, middle - 1))
        return np.concatenate([-below[::-1], above]) + self.meta_d * self.criterion / self.d_prime


def _z_above(tables: Floats) -> Floats:
    """For each stimulus and each boundary between cells, z of the share above it."""
    above = np.cumsum(tables[:, ::-1], axis=1)[:, ::-1]
    z: Floats = ndtri(above[:, 1:] / above[:, :1])
    return z


def type1(tables: Floats, middle: int) -> tuple[Floats, Floats]:
    """d′ and the criterion c."""
    z_false_alarm, z_hit = ndtri(tables[:, middle:].sum(axis=1) / tables.sum(axis=1))
    return z_hit - z_false_alarm, -(z_hit + z_false_alarm) / 2


def fit(tables: Floats, middle: int, *, near: Fit | None = None) -> Fit:
    """Fit tables with no empty cell. Draws start from `near`, the fit to what was observed."""
    d_prime, criterion = type1(tables, middle)
    if near is None:
        meta_d, gaps = d_prime.copy(), -np.diff(_z_above(tables).mean(axis=0), axis=0)
    else:
        meta_d = d_prime * (near.meta_d / near.d_prime)
        gaps = near.gaps.repeat(len(d_prime), axis=1)
    # The error left after a Newton step is about the square of that step.
    tolerance = 1e-6 if near is None else 5e-3
    active = np.arange(len(meta_d))
    with np.errstate(all="ignore"):  # a table that overflows becomes NaN, and counts as failed
        slopes = np.array([[-0.5], [0.5]]) - criterion / d_prime
        for _ in range(_MAX_STEPS):
            meta_d[active], gaps[:, active], size = _step(
                tables, middle, slopes, meta_d[active], gaps.take(active, axis=1)
            )
            going = np.flatnonzero(size > tolerance)
            if len(going) < len(active):
                active = active[going]
                tables, slopes = tables.take(going, axis=2), slopes.take(going, axis=1)
            if not len(active):
                break
    meta_d[active] = np.nan
    failed = ~np.isfinite(meta_d + gaps.sum(axis=0))
    meta_d[failed], gaps[:, failed] = np.nan, np.nan
    return Fit(d_prime, criterion, meta_d, gaps)


def _sides(values: Floats, count_below: int) -> tuple[Floats, Floats]:
    """The S1 and the S2 responses' parts, each running outwards from the type-1 criterion."""
    return values[..., :count_below, :][..., ::-1, :], values[..., count_below:, :]


def _step(
    tables: Floats, middle: int, slopes: Floats, meta_d: Floats, gaps: Floats
) -> tuple[Floats, Floats, Floats]:
    """The next meta-d′ and gaps, and how far from the maximum these ones were."""
    counts, widths = _sides(tables, middle), _sides(gaps, middle - 1)
    below = _response(counts[0], -slopes, meta_d, widths[0])
    above = _response(counts[1], slopes, meta_d, widths[1])
    # Far from the maximum the likelihood may curve the wrong way; go uphill all the same.
    move = (below.gradient + above.gradient) / np.abs(below.curvature + above.curvature)
    taken = move.clip(-_MAX_MOVE, _MAX_MOVE)
    change = np.concatenate([below.widening(taken)[::-1], above.widening(taken)]) / gaps
    # Shrinking by division keeps the criteria in order.
    factor = np.where(change < 0, 1 / (1 - change), 1 + np.minimum(change, 3))
    return meta_d + taken, gaps * factor, np.maximum(np.abs(move), np.abs(change).max(axis=0))


@dataclass(frozen=True)
class _Response:
    """One response's log-likelihood as a parabola in meta-d′, with its criteria at their best."""

    gradient: Floats
    curvature: Floats
    criteria_move: Floats
    criteria_drift: Floats
    """How much further the criteria move for each unit that meta-d′ does."""

    def widening(self, move: Floats) -> Floats:
        return np.diff(self.criteria_move + self.criteria_drift * move, axis=0, prepend=0)


def _response(counts: Floats, slopes: Floats, meta_d: Floats, gaps: Floats) -> _Response:
    # x is each stimulus's mean less each criterion, the type-1 criterion first.
    x = np.empty_like(counts)
    x[:, 0] = slopes * meta_d
    for rating, gap in enumerate(gaps):
        x[:, rating + 1] = x[:, rating] - gap
    beyond, density = ndtr(x), np.exp(-0.5 * x * x) / math.sqrt(2 * math.pi)
    chance = beyond.copy()
    chance[:, :-1] -= beyond[:, 1:]
    pull = counts / chance
    weight = pull / chance
    total_pull = counts.sum(axis=1, keepdims=True) / beyond[:, :1]
    inner_pull = np.concatenate([total_pull, pull[:, :-1]], axis=1)
    inner_weight = np.concatenate([-total_pull / beyond[:, :1], weight[:, :-1]], axis=1)

    # The gradient in x, and the two bands of minus the Hessian.
    gradient = density * (pull - inner_pull)
    diagonal = density * density * (weight + inner_weight) + x * gradient
    beside = -density[:, :-1] * density[:, 1:] * weight[:, :-1]
    row_sums = diagonal.copy()
    row_sums[:, :-1] += beside
    row_sums[:, 1:] += beside

    coupling = (slopes[:, None] * row_sums[:, 1:]).sum(axis=0)
    targets = np.stack([-gradient[:, 1:].sum(axis=0), coupling])
    move, drift = _solve(diagonal[:, 1:].sum(axis=0), beside[:, 1:].sum(axis=0), targets)
    return _Response(
        gradient=(slopes * gradient.sum(axis=1)).sum(axis=0) + (coupling * move).sum(axis=0),
        curvature=(slopes**2 * row_sums.sum(axis=1)).sum(axis=0) - (coupling * drift).sum(axis=0),
        criteria_move=move,
        criteria_drift=drift,
    )


def _solve(diagonal: Floats, beside: Floats, targets: Floats) -> Floats:
    """Thomas's algorithm, in place, for a symmetric tridiagonal system in every column."""
    for row, link in enumerate(beside):
        ratio = link / diagonal[row]
        diagonal[row + 1] -= ratio * link
        targets[:, row + 1] -= ratio * targets[:, row]
    targets[:, -1] /= diagonal[-1]
    for row in reversed(range(len(beside))):
        targets[:, row] = (targets[:, row] - beside[row] * targets[:, row + 1]) / diagonal[row]
    return targets
