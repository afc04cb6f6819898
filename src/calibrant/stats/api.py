"""The statistics as public functions of arrays."""

from typing import TypedDict, Unpack

import numpy as np
from numpy.typing import ArrayLike

from calibrant.errors import InputError
from calibrant.stats.arrays import Floats, Integers
from calibrant.stats.estimate import Estimate
from calibrant.stats.metrics import METRICS
from calibrant.stats.resample import DEFAULT_RESAMPLES, Resampler, Sample

_MAX_TOTAL_WEIGHT = 50_000_000


class Options(TypedDict, total=False):
    """The keyword options that every statistic takes."""

    items: ArrayLike | None
    """Each row's item id. Give it where items repeat, so that items are resampled, not rows."""
    weights: ArrayLike | None
    """Whole numbers: how many times each row counts."""
    resamples: int
    seed: int


def auroc(correct: ArrayLike, confidence: ArrayLike, **options: Unpack[Options]) -> Estimate:
    """The chance that a right answer has a higher confidence than a wrong one; ties count half.

    `confidence` is any score on which higher means more trustworthy.

    >>> round(auroc([1, 0, 1, 0, 1], [0.9, 0.9, 0.8, 0.7, 0.9]).value, 3)
    0.667
    """
    return _measure("auroc", correct, confidence, **options)


def aurc(correct: ArrayLike, confidence: ArrayLike, **options: Unpack[Options]) -> Estimate:
    """The area under the risk–coverage curve: the mean error of the top k, for k = 1…n.

    >>> aurc([1, 1, 0, 0], [0.9, 0.9, 0.9, 0.9]).value
    0.5
    """
    return _measure("aurc", correct, confidence, **options)


def ece(correct: ArrayLike, confidence: ArrayLike, **options: Unpack[Options]) -> Estimate:
    """Expected calibration error of probabilities, in ten bins closed on the right.

    >>> round(ece([1, 1, 1, 0], [0.92, 0.96, 1, 1]).value, 3)
    0.22
    """
    return _measure("ece", correct, confidence, **options)


def brier(correct: ArrayLike, confidence: ArrayLike, **options: Unpack[Options]) -> Estimate:
    """The mean of (confidence − correct)², for probabilities.

    >>> brier([1, 0], [1.0, 0.5]).value
    0.125
    """
    return _measure("brier", correct, confidence, **options)


def overconfidence(
    correct: ArrayLike, confidence: ArrayLike, **options: Unpack[Options]
) -> Estimate:
    """Mean confidence minus accuracy, for probabilities.

    >>> overconfidence([1, 0], [1.0, 0.5]).value
    0.25
    """
    return _measure("overconfidence", correct, confidence, **options)


def confident_error(
    correct: ArrayLike, confidence: ArrayLike, **options: Unpack[Options]
) -> Estimate:
    """The share wrong among answers given a probability of 0.8 or more.

    >>> confident_error([1, 0, 0], [0.9, 0.8, 0.5]).value
    0.5
    """
    return _measure("confident_error", correct, confidence, **options)


def _measure(
    name: str,
    correct: ArrayLike,
    confidence: ArrayLike,
    *,
    items: ArrayLike | None = None,
    weights: ArrayLike | None = None,
    resamples: int = DEFAULT_RESAMPLES,
    seed: int = 0,
) -> Estimate:
    metric = METRICS[name]
    labels = _numbers("correct", correct)
    _require("correct", labels, (labels == 0) | (labels == 1), "0 or 1")
    scores = _numbers("confidence", confidence, len(labels))
    if metric.needs_probability:
        _require("confidence", scores, (scores >= 0) & (scores <= 1), "within 0–1")
    codes = None if items is None else _item_codes(items, len(labels))
    if weights is not None:
        times = _numbers("weights", weights, len(labels))
        _require("weights", times, (times >= 0) & (times % 1 == 0), "a whole number from 0")
        if times.sum() > _MAX_TOTAL_WEIGHT:
            raise InputError(f"`weights` may add up to {_MAX_TOTAL_WEIGHT:,} at most.")
        rows = np.repeat(np.arange(len(labels)), times.astype(np.int64))
        labels, scores, codes = labels[rows], scores[rows], None if codes is None else codes[rows]
    if not len(labels):
        return Estimate(value=None, n=0, reason="no rows")
    resampler = Resampler.over(codes, resamples, seed)
    sample = Sample(scores, labels == 1, codes, metric.needs_probability)
    return metric.measure(resampler.resample(sample)).estimate


def _numbers(name: str, values: ArrayLike, length: int | None = None) -> Floats:
    try:
        array = np.asarray(values)
        if array.dtype in (np.float16, np.float32):
            # Single precision 0.3 is 0.30000001 in double, which lies in another calibration bin.
            distinct, position = np.unique(array, return_inverse=True)
            array = distinct.astype(str).astype(np.float64)[position]
        array = array.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"`{name}` must hold only numbers: {error}") from error
    _check_shape(name, array.shape, length)
    _require(name, array, np.isfinite(array), "a finite number; drop or fill such rows")
    return array


def _item_codes(items: ArrayLike, length: int) -> Integers:
    ids = np.asarray(items)
    _check_shape("items", ids.shape, length)
    if ids.dtype.kind in "fO" and any(each is None or each != each for each in ids.tolist()):
        raise InputError("`items` has missing ids. Give every row one.")
    return np.unique(ids.astype(str) if ids.dtype == object else ids, return_inverse=True)[1]


def _check_shape(name: str, shape: tuple[int, ...], length: int | None) -> None:
    if len(shape) != 1:
        raise InputError(f"`{name}` must be one-dimensional, but has shape {shape}.")
    if length is not None and shape[0] != length:
        raise InputError(f"`{name}` has {shape[0]} values, but `correct` has {length}.")


def _require(name: str, values: Floats, valid: ArrayLike, expected: str) -> None:
    if not np.all(valid):
        index = int(np.argmin(valid))
        raise InputError(f"`{name}[{index}]` is {values[index]:g}, but must be {expected}.")
