"""What must hold for every metric, and agreement with other libraries."""

from unittest.mock import patch

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import brier_score_loss, roc_auc_score
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

import calibrant
from calibrant.stats.intervals import holm, wilson
from calibrant.stats.metrics import METRICS
from calibrant.stats.resample import Resampler, Sample

every_metric = pytest.mark.parametrize("metric", METRICS.values(), ids=METRICS)


@st.composite
def samples(draw):
    """From one row to enough distinct scores that the draws merge levels."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    rows, levels = draw(st.integers(1, 300)), draw(st.sampled_from([1, 2, 10, 20, 1000]))
    scores = rng.integers(0, levels + 1, rows) / levels
    correct = rng.random(rows) < draw(st.sampled_from([scores, 0.5, 0.97]))
    items = rng.integers(0, 100, rows) if draw(st.booleans()) else None
    return Sample(scores, correct, items, is_probability=True)


def measure(metric, sample):
    return metric.measure(Resampler(200, item_count=100).resample(sample)).estimate


@every_metric
@given(samples())
def test_row_order_changes_nothing(metric, sample):
    order = np.random.default_rng(0).permutation(len(sample))
    items = None if sample.items is None else sample.items[order]
    shuffled = Sample(sample.scores[order], sample.correct[order], items, is_probability=True)
    estimate = measure(metric, sample)
    assert measure(metric, shuffled) == estimate
    if estimate.value is not None:
        assert metric.limits[0] <= estimate.low <= estimate.value <= estimate.high <= 1


@pytest.mark.parametrize("statistic", [calibrant.auroc, calibrant.aurc])
@given(samples())
def test_ranking_figures_survive_monotone_rescaling(statistic, sample):
    rescaled = np.exp(5 * sample.scores) - 40
    options = {"items": sample.items, "resamples": 200}
    assert statistic(sample.correct, rescaled, **options) == statistic(
        sample.correct, sample.scores, **options
    )


@pytest.mark.parametrize(
    "name", ["auroc", "aurc", "ece", "brier", "overconfidence", "confident_error"]
)
@given(samples())
def test_weights_equal_repeated_rows(name, sample):
    statistic, times = getattr(calibrant, name), np.arange(len(sample)) % 4
    repeated = np.repeat(sample.correct, times), np.repeat(sample.scores, times)
    assert statistic(sample.correct, sample.scores, weights=times, resamples=200) == statistic(
        *repeated, resamples=200
    )


@given(samples())
def test_values_agree_with_scikit_learn_and_numpy(sample):
    scores, correct = sample.scores, sample.correct
    expected = {
        "brier": brier_score_loss(correct, scores, pos_label=True),
        "median_confidence": np.median(scores),
        "overconfidence": scores.mean() - correct.mean(),
    }
    if 0 < correct.sum() < len(sample):
        expected["auroc"] = roc_auc_score(correct, scores)
    if (scores >= 0.8).any():
        expected["confident_error"] = 1 - correct[scores >= 0.8].mean()
    found = {name: measure(METRICS[name], sample).value for name in expected}
    assert found == pytest.approx(expected, abs=1e-12)


@given(samples())
def test_risk_agrees_with_accepting_rows_one_at_a_time(sample):
    scores, correct = np.tile(sample.scores, 5), np.tile(sample.correct, 5)
    expected_errors = [1 - correct[scores == score].mean() for score in np.sort(scores)[::-1]]
    risk = np.cumsum(expected_errors) / np.arange(1, len(scores) + 1)
    expected = {f"risk_at_{20 * k}": risk[k * len(sample) - 1] for k in range(1, 6)}
    expected["aurc"] = risk.mean()
    found = {name: measure(METRICS[name], Sample(scores, correct)).value for name in expected}
    assert found == pytest.approx(expected, abs=1e-10)


@given(st.integers(0, 500), st.integers(0, 500))
def test_wilson_agrees_with_statsmodels(successes, failures):
    trials = max(successes + failures, 1)
    expected = proportion_confint(successes, trials, method="wilson")
    assert np.array(wilson(successes, trials)) == pytest.approx(expected, abs=1e-12)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=20))
def test_holm_agrees_with_statsmodels(p_values):
    with patch("gc.collect"):  # statsmodels calls it each time, which takes a second
        expected = multipletests(p_values, method="holm")[1]
    assert holm(p_values) == pytest.approx(expected)
