"""Choosing signals, their weights and a model's mates, on rows that will never certify.

Nothing here has to be right for a certificate to be valid. It only decides how much is kept.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit, log_expit

from calibrant.stats.arrays import Booleans, Floats
from calibrant.stats.logistic import fit_logistic, standardised

MAX_FUSED = 6

# In log-odds for each standard deviation: what a signal known to rise with trust is expected to
# be worth, and how firmly. A few errors cannot then turn it round.
_EXPECTED_WEIGHT = 0.6
_PRECISION = 4.0
# A certificate needs the error seen to be about this far under the limit.
_MARGIN = 0.8
_TOLERATED_LOSS = 0.02
# What a mate loses by sharing a wrong answer, against 1 gained by sharing a right one.
_SHARED_ERROR_COST = 3
_MIN_MATE_OVERLAP = 0.8
# How much more often a mate must agree with a right answer than with a wrong one.
_MIN_MATE_CONTRAST = 0.2


@dataclass(frozen=True)
class Fusion:
    """A weighted sum of the signals at `positions`."""

    positions: Sequence[int]
    weights: Sequence[float]
    """The weightiest comes first and is 1 or −1, so that it keeps its own units."""
    aim: float | None = None
    """The coverage at which a test is likeliest to pass, if the rows show one."""
    reach: float = 0.0
    """The share of all rows that it is expected to keep."""
    evidence: float = 0.0
    """Its log-likelihood less that of the accuracy alone."""


def choose_fusion(
    signals: Sequence[Floats], correct: Booleans, directed: Sequence[bool], max_error: float
) -> Fusion:
    """Add signals one by one while each earns its place; if none varies, take the fullest.

    A `directed` signal is known to rise with trust, and is let in unless the rows speak against
    it. Any other must beat what the luckiest of that many pure-noise signals would show.
    """
    toll = 1.5 + math.log(max(directed.count(False), 1))

    def price(fit: Fusion, added: int) -> float:
        return -1.0 if directed[added] and fit.weights[fit.positions.index(added)] > 0 else toll

    best: Fusion | None = None
    for _ in range(MAX_FUSED):
        chosen, evidence, reach = (
            (best.positions, best.evidence, best.reach) if best else ([], 0, 0)
        )
        fits = [
            (fit, fit.evidence - evidence - price(fit, at))
            for at in range(len(signals))
            if at not in chosen
            and (fit := _fit([*chosen, at], signals, correct, directed, max_error))
        ]
        earned = [(f, gain) for f, gain in fits if gain > 0 and f.reach >= reach - _TOLERATED_LOSS]
        if not earned:
            best = best or max(fits, key=lambda pair: pair[1], default=(None, 0))[0]
            break
        best = max(earned, key=lambda pair: (pair[0].reach, pair[1]))[0]
    return best or Fusion([int(np.isnan(signals).sum(axis=1).argmin())], [1.0])


def _fit(
    positions: Sequence[int],
    signals: Sequence[Floats],
    correct: Booleans,
    directed: Sequence[bool],
    max_error: float,
) -> Fusion | None:
    values = np.array([signals[at] for at in positions])
    complete = ~np.isnan(values).any(axis=0)
    values, right = values[:, complete], correct[complete]
    if not len(right) or (values.min(axis=1) == values.max(axis=1)).any():
        return None
    ones = np.ones(len(right))
    deviations, spreads = map(np.array, zip(*(standardised(v, ones) for v in values), strict=True))
    prior = np.array([_EXPECTED_WEIGHT * directed[at] for at in positions])
    fitted = fit_logistic(deviations, right * ones, ones, prior, _PRECISION)
    order = np.argsort(-np.abs(fitted[1:]), kind="stable")
    slopes, spreads = fitted[1:][order], spreads[order]
    with np.errstate(all="ignore"):
        weights = slopes / abs(slopes[0]) * (spreads[0] / spreads)
    if not (np.isfinite(weights).all() and weights.all()):
        return None

    log_odds = fitted[0] + np.einsum("k,kn->n", fitted[1:], deviations)
    flat = math.log((right.sum() + 1) / ((~right).sum() + 1))
    signs = np.where(right, 1, -1)
    kept = np.arange(1, len(right) + 1)
    errors = np.cumsum(np.sort(expit(-log_odds)))
    return Fusion(
        positions=[positions[at] for at in order],
        weights=[float(f"{weight:.3g}") for weight in weights],
        aim=float(((max_error * kept - errors) / np.sqrt(kept)).argmax() + 1) / len(right),
        reach=np.count_nonzero(errors <= _MARGIN * max_error * kept) / len(correct),
        evidence=float((log_expit(signs * log_odds) - log_expit(signs * flat)).sum()),
    )


def choose_mates(agrees: Floats, correct: Booleans, most: int) -> list[int]:
    """The columns that most often share a right answer, and least often a wrong one.

    `agrees` is 1, 0, or NaN where that mate has no answer, which leaves the row with no signal.
    After the first, a mate is passed over if it would do that to many rows. So is one whose
    agreement says next to nothing, such as a copy of the model or a model that guesses.
    """
    # One phantom disagreement on each side, so that a few errors cannot condemn a mate.
    with_right, with_wrong = (
        np.nansum(side, axis=0) / ((~np.isnan(side)).sum(axis=0) + 1)
        for side in (agrees[correct], agrees[~correct])
    )
    telling = with_right - with_wrong >= _MIN_MATE_CONTRAST
    worth = np.where(correct, 1, -_SHARED_ERROR_COST)[:, None]
    chosen: list[int] = []
    count, least = np.zeros((len(agrees), 1)), 0.0
    while len(chosen) < most:
        counts = count + agrees
        rows = (~np.isnan(counts)).sum(axis=0)
        eligible = telling & (rows > least)
        eligible[chosen] = False
        if not eligible.any():
            break
        best = int(np.where(eligible, np.nansum(counts * worth, axis=0), -np.inf).argmax())
        chosen.append(best)
        count, least = counts[:, [best]], _MIN_MATE_OVERLAP * rows[best]
    return chosen
