"""Logistic regression with a normal prior, so that it has an answer even with no errors."""

import numpy as np
from scipy.special import expit

from calibrant.stats.arrays import Floats

_MAX_STEPS = 50
_INTERCEPT_PRECISION = 0.1
_TOLERANCE = 1e-6


def fit_logistic(
    features: Floats, right: Floats, counts: Floats, prior: Floats, precision: float
) -> Floats:
    """The intercept, then a weight for each row of `features`, which must be standardised.

    Each column stands for `counts` answers, of which `right` are right.
    """
    design = np.vstack([np.ones(features.shape[1]), features])
    odds = (right.sum() + 1) / ((counts - right).sum() + 1)
    centre = np.append(np.log(odds), prior)
    stiffness = np.append(_INTERCEPT_PRECISION, np.full(len(prior), precision))
    weights = centre.copy()
    for _ in range(_MAX_STEPS):
        # Unlike BLAS, einsum sums in one order on any number of threads.
        chance = expit(np.einsum("k,kn->n", weights, design))
        slope = np.einsum("kn,n->k", design, right - counts * chance)
        bend = np.einsum("kn,jn->kj", design * (counts * chance * (1 - chance)), design)
        step = np.linalg.solve(bend + np.diag(stiffness), slope - stiffness * (weights - centre))
        size = np.abs(step).max()
        weights += step / max(size, 1)
        if size < _TOLERANCE:
            break
    return weights


def standardised(values: Floats, counts: Floats) -> tuple[Floats, float]:
    """The values as deviations, and their spread, which is 1 if all are equal."""
    if values.min() == values.max():
        return np.zeros(len(values)), 1.0
    size = float(np.abs(values).max())  # dividing by it keeps the squares finite
    mean = float(np.average(values / size, weights=counts))
    spread = float(np.average((values / size - mean) ** 2, weights=counts)) ** 0.5
    return (values / size - mean) / spread, spread * size
