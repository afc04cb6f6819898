"""Turning any score into a probability of being right, and judging that on unseen rows."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import expit, log_expit, logit

from calibrant.stats.arrays import Floats, Integers
from calibrant.stats.logistic import fit_logistic, standardised
from calibrant.stats.resample import Sample
from calibrant.stats.tally import Tally, run_starts

Method = Literal["isotonic", "logistic"]

FOLDS = 5
MIN_ROWS = 50
_MAX_ROWS = 100_000
_MAX_KNOTS = 40
_WEAK_PRECISION = 0.1
_NEAR_CERTAIN = 0.005


@dataclass(frozen=True)
class Curve:
    """Straight lines between knots, and level beyond the outermost."""

    scores: Floats
    probabilities: Floats

    def __call__(self, scores: Floats) -> Floats:
        probabilities: Floats = np.interp(scores, self.scores, self.probabilities)
        return probabilities


def isotonic(tally: Tally) -> Curve:
    """The best rising curve, through the centre of each of its steps."""
    from scipy.optimize import isotonic_regression

    binned = tally.merged(_bin_starts(tally))
    right, counts = binned.right[:, 0].copy(), binned.counts[:, 0].copy()
    # One phantom at each end, so that a run of right answers never promises certainty.
    right[0] += 1
    np.add.at(counts, [0, -1], 1)
    fit = isotonic_regression(right / counts, weights=counts)
    steps = fit.blocks[:-1]
    return Curve(binned.merged(steps).levels, fit.x[steps])


def logistic(tally: Tally) -> Curve:
    """Platt scaling, on the log-odds of a score within 0–1 if that fits better.

    It is tabulated at the scores seen, so that both methods give one kind of curve.
    """
    levels, right, wrong = tally.levels, tally.right[:, 0], tally.wrong[:, 0]
    views = [levels]
    if levels[0] >= 0 and levels[-1] <= 1:
        views.append(logit(levels.clip(_NEAR_CERTAIN, 1 - _NEAR_CERTAIN)))
    fits = []
    for view in views:
        deviations, _ = standardised(view, right + wrong)
        weights = fit_logistic(deviations[None], right, right + wrong, np.zeros(1), _WEAK_PRECISION)
        fits.append(weights[0] + weights[1] * deviations)
    log_odds = max(fits, key=lambda z: (right * log_expit(z) + wrong * log_expit(-z)).sum())
    knots = np.union1d(_bin_starts(tally), [len(levels) - 1])
    # Rare scores hold few rows, but the curve may bend most among them.
    knots = np.union1d(knots, run_starts((expit(log_odds) * _MAX_KNOTS).astype(np.intp)))
    return Curve(levels[knots], expit(log_odds[knots]))


METHODS: dict[Method, Callable[[Tally], Curve]] = {"isotonic": isotonic, "logistic": logistic}


def thinned(tally: Tally, rng: np.random.Generator) -> Tally:
    """A random part of a large tally: more rows would not move a curve of so few knots."""
    share = _MAX_ROWS / tally.total[0]
    if share >= 1:
        return tally
    right, wrong = rng.binomial(np.array([tally.right, tally.wrong], dtype=np.int64), share)
    return _occupied(tally.levels, right[:, 0], wrong[:, 0])


def cross_fitted(tally: Tally, rng: np.random.Generator) -> dict[Method, Sample]:
    """By each method, every row's probability from a curve that was fitted without that row."""
    cells = np.array([tally.wrong[:, 0], tally.right[:, 0]], dtype=np.int64)
    is_right, level = np.divmod(np.repeat(np.arange(cells.size), cells.ravel()), cells.shape[1])
    correct, folds = is_right == 1, rng.permutation(len(level)) % FOLDS
    probabilities = {method: np.empty(len(level)) for method in METHODS}
    for fold in range(FOLDS):
        held = folds == fold
        right, wrong = (
            np.bincount(level[~held & rows], minlength=cells.shape[1])
            for rows in (correct, ~correct)
        )
        rest = _occupied(tally.levels, right, wrong)
        for method, fit in METHODS.items():
            probabilities[method][held] = fit(rest)(tally.levels[level[held]])
    return {m: Sample(each, correct, is_probability=True) for m, each in probabilities.items()}


def _occupied(levels: Floats, right: Integers, wrong: Integers) -> Tally:
    keep = right + wrong > 0
    return Tally(levels[keep], right[keep, None].astype(float), wrong[keep, None].astype(float))


def _bin_starts(tally: Tally) -> Integers:
    if len(tally.levels) <= _MAX_KNOTS:
        return np.arange(len(tally.levels))
    below = np.cumsum(tally.counts) - tally.counts[:, 0]
    return run_starts((below * _MAX_KNOTS // tally.total).astype(np.intp))
