"""Quick checks that intervals cover. benchmarks/interval_coverage.py is the thorough one."""

import numpy as np
import pytest
from scipy.special import ndtr
from scipy.stats import rankdata

import calibrant
from calibrant.stats.metrics import METRICS, difference
from calibrant.stats.resample import Resampler, Sample


def covers(estimate, truth):
    return estimate.low <= truth <= estimate.high


def test_ece_interval_reaches_zero_for_a_calibrated_model():
    rng = np.random.default_rng(0)
    scores = rng.random((300, 250))
    correct = rng.random(scores.shape) < scores
    covered = [covers(calibrant.ece(*pair), 0) for pair in zip(correct, scores, strict=True)]
    assert np.mean(covered) >= 0.93


def test_ece_interval_excludes_zero_for_an_overconfident_model():
    rng = np.random.default_rng(0)
    scores = rng.choice([0.7, 0.8, 0.9, 1.0], 1000)
    estimate = calibrant.ece(rng.random(1000) < scores - 0.2, scores)
    assert 0.15 < estimate.low < 0.2 < estimate.high < 0.25


def test_auroc_interval_covers_with_nine_errors():
    rng = np.random.default_rng(0)
    correct = np.arange(250) >= 9
    estimates = [calibrant.auroc(correct, rng.normal(1.5 * correct)) for _ in range(300)]
    assert np.mean([covers(each, ndtr(1.5 / np.sqrt(2))) for each in estimates]) >= 0.93


def test_two_equal_signals_are_seldom_told_apart_on_four_errors():
    rng = np.random.default_rng(0)
    correct, items = np.arange(100) >= 4, np.arange(100)
    covered = []
    for seed in range(300):
        resampler = Resampler(400, seed, len(items))
        samples = (Sample(rng.normal(1.5 * correct), correct, items) for _ in range(2))
        sides = (METRICS["auroc"].measure(resampler.resample(each)) for each in samples)
        covered.append(covers(difference(*sides, len(items)).estimate, 0))
    assert np.mean(covered) >= 0.93


@pytest.mark.parametrize("separation", [0.5, 2.0, 3.5])
def test_merging_levels_keeps_delongs_width(separation):
    rng = np.random.default_rng(0)
    correct = rng.random(40_000) < 0.7
    scores = rng.normal(separation * correct)
    ranks, variance = rankdata(scores), 0
    for side in (correct, ~correct):
        placements = (ranks[side] - rankdata(scores[side])) / (~side).sum()
        variance += placements.var() / side.sum()
    estimate = calibrant.auroc(correct, scores, resamples=10_000)
    assert estimate.high - estimate.low == pytest.approx(3.92 * np.sqrt(variance), rel=0.06)


@pytest.mark.parametrize("items", [500, 6000])
def test_copies_of_an_item_add_no_certainty(items):
    rng = np.random.default_rng(0)
    scores = rng.random(items).round(1)
    correct = rng.random(items) < scores
    once = calibrant.auroc(correct, scores)
    ids = np.tile(np.arange(items), 9)
    copied = calibrant.auroc(np.tile(correct, 9), np.tile(scores, 9), items=ids)
    assert copied.high - copied.low == pytest.approx(once.high - once.low, rel=0.1)
