"""Bins and meta-I₂ᵣ against NumPy, scikit-learn and simulation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from scipy.stats import entropy
from sklearn.metrics import adjusted_mutual_info_score, mutual_info_score

from calibrant.stats.bins import Bins
from calibrant.stats.information import permutation_p
from calibrant.stats.metrics import METRICS
from calibrant.stats.resample import Resampler, Sample
from calibrant.stats.tally import Tally


def meta_i(scores, correct, items=None, seed=0):
    resampled = Resampler(400, seed, len(scores)).resample(Sample(scores, correct, items))
    return METRICS["meta_i"].measure(resampled).estimate


@given(st.integers(0, 2**32), st.integers(60, 400), st.sampled_from([2, 5, 12, 10**6]))
def test_agrees_with_numpy_quantiles_and_scikit_learn(seed, rows, levels):
    rng = np.random.default_rng(seed)
    scores = np.round(rng.beta(3, 1, rows) * levels) / levels
    correct = rng.random(rows) < 0.2 + 0.6 * scores
    edges = np.quantile(scores, np.arange(1, 8) / 8)
    expected = np.unique(np.searchsorted(edges, scores, "right"), return_inverse=True)[1]
    assert (Bins.of(Tally.of(scores, correct)).index(scores) == expected).all()

    # scikit-learn's adjusted score is (I − chance) / (H − chance), which gives away its chance.
    mutual = mutual_info_score(correct, expected)
    entropies = entropy(np.bincount(correct)), entropy(np.bincount(expected))
    adjusted = adjusted_mutual_info_score(correct, expected, average_method="max")
    chance = (mutual - adjusted * max(entropies)) / (1 - adjusted)
    assert meta_i(scores, correct).value == pytest.approx((mutual - chance) / entropies[0])


def test_a_signal_that_is_nearly_always_at_its_lowest_keeps_two_bins():
    scores = np.repeat([0.8, 0.9, 1.0], [190, 5, 5])
    assert Bins.of(Tally.of(scores, scores > 0.8)).edges.tolist() == [0.9]


def test_a_continuous_signal_that_saturates_has_an_interval():
    rng = np.random.default_rng(0)
    scores = np.where(np.arange(1000) < 900, 0.7, rng.random(1000) * 0.7)
    found = meta_i(scores, rng.random(1000) < scores + 0.2)
    assert 0 < found.low < found.value < found.high < 0.3


@pytest.mark.parametrize(("slope", "repeats"), [(0, 1), (0, 5), (0.4, 1), (1.5, 1), (1.5, 5)])
def test_the_interval_covers(slope, repeats):
    rng = np.random.default_rng(4)
    chance = expit(1 + slope * np.linspace(-1.5, 1.5, 8))
    truth = 1 - entropy([chance, 1 - chance]).mean() / entropy([chance.mean(), 1 - chance.mean()])
    covered = []
    for seed in range(150):
        level = rng.permutation(np.arange(240) % 8)
        rows = [level.astype(float), rng.random(240) < chance[level], np.arange(240)]
        found = meta_i(*(each.repeat(repeats) for each in rows), seed=seed)
        covered.append(found.low - 1e-9 <= truth <= found.high)
    assert np.mean(covered) >= 0.91


@pytest.mark.parametrize("repeats", [1, 5])
def test_the_permutation_test_holds_its_level_when_items_repeat(repeats):
    rng = np.random.default_rng(6)
    p_values = []
    for seed in range(100):
        rows = [rng.integers(0, 4, 300).astype(float), rng.random(300) < 0.6, np.arange(300)]
        binned = Resampler(400, seed, 300).resample(Sample(*(r.repeat(repeats) for r in rows)))
        p_values.append(permutation_p(binned, rng))
    assert np.mean(np.array(p_values) < 0.05) <= 0.1
    assert 0.35 < np.median(p_values) < 0.65
