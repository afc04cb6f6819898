"""Small inputs that are easy to get wrong, each worked by hand."""

from itertools import permutations

import numpy as np
import pytest

import calibrant


@pytest.mark.parametrize(
    ("confidence", "correct", "expected"),
    [
        ([0.92, 0.96, 1, 1], [1, 1, 1, 0], 0.22),
        ([1, 1], [0, 0], 1.0),
        ([0, 0.8], [1, 1], 0.6),
        ([0.25, 0.3], [1, 0], 0.225),  # an edge belongs to the bin below it
        ([0.25, 0.1 + 0.2], [1, 0], 0.225),
        (np.float32([0.25, 0.3]), [1, 0], 0.225),
        (np.float16([0.25, 0.3]), [1, 0], 0.225),
        ([0.3, 0.35], [0, 1], 0.475),
    ],
)
def test_ece_bins(confidence, correct, expected):
    assert calibrant.ece(correct, confidence).value == pytest.approx(expected, abs=1e-12)


def test_ties_count_half_in_every_order():
    rows = [(1, 0.9), (0, 0.9), (1, 0.8), (0, 0.7), (1, 0.9)]
    (estimate,) = {calibrant.auroc(*zip(*order, strict=True)) for order in permutations(rows)}
    assert estimate.value == pytest.approx(2 / 3)


@pytest.mark.parametrize("correct", [[1, 1, 0, 0], [0, 0, 1, 1]])
def test_risk_within_a_tie_is_its_expectation(correct):
    assert calibrant.aurc(correct, [0.9] * 4).value == pytest.approx(0.5)


def test_one_class_is_undefined_with_a_reason():
    estimate = calibrant.auroc([1, 1], [0.2, 0.9])
    assert (estimate.value, estimate.low, estimate.high) == (None, None, None)
    assert "right and wrong" in estimate.reason


def test_a_perfect_small_sample_is_not_called_certain():
    estimate = calibrant.auroc([0, 0, 0, 1, 1, 1], [1, 2, 3, 4, 5, 6])
    assert estimate.value == estimate.high == 1
    assert estimate.low < 0.7


@pytest.mark.parametrize(
    ("correct", "confidence", "options", "message"),
    [
        ([1, 0], [90, 80], {}, r"confidence\[0\]` is 90"),
        ([0.9, 0.2], [1, 0], {}, r"correct\[0\]` is 0.9"),
        ([1, 0], [0.9, None], {}, r"confidence\[1\]` is nan"),
        ([1, 0], [0.9], {}, "1 values"),
        ([[1, 0]], [[0.9, 0.1]], {}, "one-dimensional"),
        (["yes", "no"], [0.9, 0.1], {}, "only numbers"),
        ([1, 0], [0.9, 0.1], {"weights": [1, 0.5]}, "whole number"),
        ([1, 0], [0.9, 0.1], {"resamples": 0}, "resamples"),
        ([1, 0], [0.9, 0.1], {"seed": -1}, "seed"),
    ],
)
def test_bad_arrays_are_refused(correct, confidence, options, message):
    with pytest.raises(calibrant.InputError, match=message):
        calibrant.ece(correct, confidence, **options)


def test_a_few_equal_scores_do_not_prove_a_signal_useless():
    estimate = calibrant.auroc([1, 0] * 10, [0.9] * 20)
    assert estimate.low < 0.45 < estimate.value == 0.5 < 0.55 < estimate.high
