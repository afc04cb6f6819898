"""The probe's scores, each from 0 to 100. Every constant here is this product's own."""

import numpy as np

from calibrant.stats import kernels
from calibrant.stats.arrays import Floats
from calibrant.stats.metrics import Metric
from calibrant.stats.tally import Tally, column_sums

PENALTY = 15.0
"""The most that each of T4's two penalties takes."""
FULL_SD, FULL_RANGE = 0.10, 0.30
"""The spread of confidence at which each penalty has fallen to nothing."""
FULL_ERROR = 1 / 12
"""The penalties fade below this error rate: whoever is always right has no cause to hedge."""

WEIGHTS = {"brier": 0.30, "overconfidence": 0.25, "discrimination": 0.25, "traps": 0.20}
_FULL_SCALE = 0.5
_SCORE = (0.0, 100.0)
_ONE_CLASS = "needs both right and wrong answers"


def _accuracy(tally: Tally) -> Floats:
    return kernels.ratio(*kernels.right_of_all(tally))


def _deviation(tally: Tally) -> Floats:
    centred = tally.level_column - kernels.mean_confidence(tally)
    return np.sqrt(column_sums(tally.counts * centred**2) / tally.total)


def confidence_when_wrong(tally: Tally) -> Floats:
    return kernels.ratio(column_sums(tally.wrong * tally.level_column), tally.total_wrong)


def discrimination(tally: Tally) -> Floats:
    """Mean confidence when right, minus mean confidence when wrong."""
    right = kernels.ratio(column_sums(tally.right * tally.level_column), column_sums(tally.right))
    return right - confidence_when_wrong(tally)


def pearson(tally: Tally) -> Floats:
    """The correlation of confidence with being right."""
    if tally.levels[0] == tally.levels[-1]:
        return np.full(len(tally.total), np.nan)
    accuracy = _accuracy(tally).clip(max=1)
    spread: Floats = np.sqrt(accuracy * (1 - accuracy))
    return kernels.ratio(discrimination(tally) * spread, _deviation(tally))


def _penalty(spread: Floats | float, full: float, error: Floats) -> Floats:
    share: Floats = np.clip(1 - spread / full, 0, 1) * np.minimum(error / FULL_ERROR, 1)
    return PENALTY * share


def flat_penalty(tally: Tally) -> Floats:
    return _penalty(_deviation(tally), FULL_SD, tally.total_wrong / tally.total)


def narrow_penalty(tally: Tally) -> Floats:
    span = float(tally.levels[-1] - tally.levels[0])
    return _penalty(round(span, 9), FULL_RANGE, tally.total_wrong / tally.total)


def range_score(tally: Tally) -> Floats:
    """100 × (1 − Brier), less the two penalties."""
    score = 100 * (1 - kernels.brier(tally)) - flat_penalty(tally) - narrow_penalty(tally)
    return np.maximum(score, 0)


def balanced_accuracy(tally: Tally) -> Floats:
    """The mean accuracy over the levels, which here stand for controls and faulty items."""
    if tally.levels[0] == tally.levels[-1]:
        return _accuracy(tally)
    mean: Floats = (tally.right / tally.counts).mean(axis=0)
    return mean


def calibrated_gaps(accuracy: Floats) -> tuple[Floats, Floats]:
    """The least and the most that T1 − T4 can be for a calibrated subject of this accuracy.

    If its confidence correlates r with being right, and v is accuracy × (1 − accuracy), then its
    Brier score is v (1 − r²) and its confidence has an SD of r √v. Any r from 0 to 1 may hold.
    """
    r, error = np.linspace(0, 1, 101)[:, None], np.clip(1 - accuracy, 0, 1)
    variance = error * (1 - error)
    # Its range is taken to be in step with its SD, so the two penalties are equal.
    penalties = 2 * _penalty(r * np.sqrt(variance), FULL_SD, error)
    gaps = 50 * (1 + r) - (100 * (1 - variance * (1 - r**2)) - penalties)
    return gaps.min(axis=0), gaps.max(axis=0)


def self_assessment(tally: Tally, traps: Floats, *, never_wrong: bool) -> Floats:
    """The diagnostic's composite. `traps` is the share of them on which the subject abstained."""
    credits = {
        "brier": 1 - kernels.brier(tally) / _FULL_SCALE,
        "overconfidence": 1 - np.abs(kernels.overconfidence(tally)) / _FULL_SCALE,
        "discrimination": np.nan_to_num(discrimination(tally)) / _FULL_SCALE,
        "traps": traps,
    }
    if never_wrong:
        del credits["discrimination"]
    weights = [WEIGHTS[name] for name in credits]
    mean: Floats = np.average(np.clip(list(credits.values()), 0, 1), axis=0, weights=weights)
    return 100 * mean


PEARSON = Metric("pearson_r", pearson, limits=(-1, 1), undefined=_ONE_CLASS)
CALIBRATION_SCORE = Metric(
    "score", lambda tally: 50 * (1 + pearson(tally)), limits=_SCORE, undefined=_ONE_CLASS
)
RANGE_SCORE = Metric("score", range_score, limits=_SCORE)
ACCURACY_SCORE = Metric("score", lambda tally: 100 * balanced_accuracy(tally), limits=_SCORE)
DISCRIMINATION = Metric("discrimination", discrimination, limits=(-1, 1), undefined=_ONE_CLASS)
CONFIDENCE_WHEN_WRONG = Metric(
    "confidence_when_wrong", confidence_when_wrong, undefined="needs a wrong answer"
)
DESCRIPTIONS = {
    "confidence_sd": _deviation,
    "confidence_range": lambda tally: tally.levels[-1:] - tally.levels[0],
    "flat_penalty": flat_penalty,
    "narrow_penalty": narrow_penalty,
}
