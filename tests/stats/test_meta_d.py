"""meta-d′ against published fits, metadpy and simulated observers."""

import runpy
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize

import calibrant
from calibrant.stats import meta_d_fit
from calibrant.stats.intervals import equivalence_p, p_value, percentile

simulated = runpy.run_path(str(Path(__file__).parents[2] / "benchmarks" / "observers.py"))
observer, random_table = simulated["observer"], simulated["random_table"]


def test_the_toolbox_example():
    fit = calibrant.meta_d([52, 32, 35, 37, 26, 12, 4, 2], [2, 5, 15, 22, 33, 38, 40, 45])
    found = [fit.d_prime.value, fit.meta_d.value, fit.m_ratio.value]
    assert found == pytest.approx([1.535, 1.634, 1.064], abs=5e-4)
    assert fit.m_ratio.low < 1 < fit.m_ratio.high
    assert fit.failed_resamples == 0


@pytest.mark.filterwarnings("ignore")
def test_agrees_with_metadpy_or_is_more_likely(unavailable):
    try:
        from metadpy import mle
    except ImportError:
        unavailable("install metadpy to compare with it")
    rng, close = np.random.default_rng(5), 0
    for _ in range(12):
        table = random_table(rng)
        ratings = table.shape[1] // 2
        ours = calibrant.meta_d(*table, resamples=100)
        if ours.meta_d.value is None:
            continue
        padded, meta_d = table + 1 / (2 * ratings), ours.meta_d.value
        theirs = mle.fit_metad(*padded, ratings)
        d_prime, criterion = ours.d_prime.value, ours.criterion.value
        assert d_prime == pytest.approx(theirs["dprime"])
        criteria = [c.value - meta_d * criterion / d_prime for c in ours.type2_criteria.values()]
        loss = mle.fit_meta_d_logL(
            np.array([meta_d, *criteria]), *padded, ratings, d_prime, criterion, 1
        )
        close += abs(meta_d - theirs["meta_d"]) < 1e-3
        assert -loss >= theirs["logL"] - 1e-7
    assert close >= 6


@pytest.mark.parametrize("seed", range(25))
def test_a_general_optimiser_finds_nothing_more_likely(seed):
    table = random_table(np.random.default_rng(seed))
    ratings = table.shape[1] // 2
    padded = table + 1 / (2 * ratings)
    ours = meta_d_fit.fit(padded[..., None], ratings)

    def loss(point):
        boundary = point[0] * ours.criterion[0] / ours.d_prime[0]
        below, above = np.cumsum(np.exp(point[1:]).reshape(2, -1), axis=1)
        criteria = boundary + np.concatenate([-below[::-1], above])
        return -(padded * np.log(simulated["rating_chances"](point[0], boundary, criteria))).sum()

    gaps = ours.gaps[:, 0]
    outwards = np.concatenate([gaps[: ratings - 1][::-1], gaps[ratings - 1 :]])
    with np.errstate(all="ignore"):
        other = minimize(loss, [0.5, *[-1] * len(gaps)])
    assert loss(np.array([ours.meta_d[0], *np.log(outwards)])) <= other.fun + 1e-7


def test_draws_started_near_the_estimate_reach_the_same_maximum():
    rng = np.random.default_rng(0)
    table = observer(rng, 120, 1.5, 1.0, 0.3)[..., None]
    draws = rng.gamma(table, size=(2, 8, 500)) + 1 / 8
    quick = meta_d_fit.fit(draws, 4, near=meta_d_fit.fit(table + 1 / 8, 4))
    assert quick.meta_d == pytest.approx(meta_d_fit.fit(draws, 4).meta_d, abs=1e-3)


@pytest.mark.parametrize(("meta_d", "criterion"), [(0.0, 0.2), (0.8, -0.5), (1.5, 0), (2.2, 0.4)])
def test_recovers_a_known_observer(meta_d, criterion):
    table = observer(np.random.default_rng(1), 2_000_000, 1.5, meta_d, criterion, share_s2=0.3)
    fit = calibrant.meta_d(*table, resamples=200)
    found = [fit.d_prime.value, fit.criterion.value, fit.meta_d.value]
    assert found == pytest.approx([1.5, criterion, meta_d], abs=0.015)
    expected = meta_d * criterion / 1.5 + np.array([-1.5, -1, -0.5, 0.5, 1, 1.5])
    assert [c.value for c in fit.type2_criteria.values()] == pytest.approx(expected, abs=0.015)


def test_intervals_cover():
    rng = np.random.default_rng(2)
    tables = [observer(rng, 400, 1.5, 1.2, 0.2) for _ in range(150)]
    fits = [calibrant.meta_d(*t, resamples=400, seed=at).m_ratio for at, t in enumerate(tables)]
    assert 0.9 <= np.mean([fit.low <= 0.8 <= fit.high for fit in fits]) < 1


def test_a_sharp_observer_is_not_underrated():
    rng = np.random.default_rng(7)
    tables = [observer(rng, 400, 2.5, 3) for _ in range(300)]
    fits = [calibrant.meta_d(*t, resamples=400, seed=at).meta_d for at, t in enumerate(tables)]
    assert np.mean([fit.low <= 3 <= fit.high for fit in fits]) >= 0.94


@pytest.mark.parametrize(
    ("first", "second", "reason"),
    [
        ([10] * 4, [10] * 4, "near 0"),
        ([20, 5, 0, 0, 0, 0], [0, 0, 0, 0, 5, 20], "no errors"),
        ([20, 5, 1, 0], [0, 1, 5, 20], "too few errors"),
        ([40, 0, 0, 10], [10, 0, 0, 40], "collapsed"),
        ([40, 9, 0, 0], [10, 30, 0, 0], "ever given"),
        ([40, 9, 5, 5], [0, 0, 0, 0], "gold"),
    ],
)
def test_what_cannot_be_estimated_says_why(first, second, reason):
    ratio = calibrant.meta_d(first, second, resamples=100).m_ratio
    assert ratio.value is None
    assert reason in ratio.reason


def test_failed_resamples_are_counted_and_can_withhold_the_interval():
    fit = calibrant.meta_d([10, 7, 7, 6], [6, 7, 7, 10], resamples=1000)
    assert fit.failed_resamples > 50
    assert fit.m_ratio.value is not None
    assert fit.m_ratio.low is None
    assert f"{fit.failed_resamples} of 1,000 resamples failed" in fit.m_ratio.reason


def test_failed_draws_widen_intervals_and_weaken_tests():
    draws = np.linspace(0.01, 0.2, 1000)
    holed = np.where(np.arange(1000) % 100 == 50, np.nan, draws)
    (low, high), (wider_low, wider_high) = percentile(draws, 1e6), percentile(holed, 1e6)
    assert wider_low < low < high < wider_high
    assert p_value(holed) == pytest.approx(22 / 1001)
    assert equivalence_p(holed, 0.3) == pytest.approx(11 / 1001)


@given(
    st.integers(2, 5)
    .flatmap(lambda k: st.lists(st.integers(0, 60), min_size=4 * k, max_size=4 * k))
    .filter(any)
)
def test_swapping_the_stimuli_mirrors_the_criterion_and_nothing_else(counts):
    first, second = np.reshape(counts, (2, -1))
    fit = calibrant.meta_d(first, second, resamples=100)
    mirrored = calibrant.meta_d(second[::-1], first[::-1], resamples=100)
    assert mirrored.meta_d.value == pytest.approx(fit.meta_d.value, abs=1e-6)
    if fit.criterion.value is not None:
        assert mirrored.criterion.value == pytest.approx(-fit.criterion.value)


@pytest.mark.parametrize(
    ("first", "second", "message"),
    [
        ([1, 2, 3, 4], [1, 2], "equally long"),
        ([1, 2, 3], [1, 2, 3], "two counts for each"),
        ([1, 2, 3, -4], [1, 2, 3, 4], "Count 4 of nR_S1"),
        ([1, 2, 3, 4], [1.125, 2, 3, 4], "padded for you"),
        ([1, 2, 3, 4], [1, np.nan, 3, 4], "Count 2 of nR_S2"),
        ([0] * 4, [0] * 4, "is 0"),
    ],
)
def test_bad_counts(first, second, message):
    with pytest.raises(calibrant.InputError, match=message):
        calibrant.meta_d(first, second)
