import krippendorff
import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import calibrant
from calibrant.stats.probe import calibrated_gaps, range_score
from calibrant.stats.ranks import kendall, spearman
from calibrant.stats.reliability import agreement, krippendorff_alpha
from calibrant.stats.resample import Resampler
from calibrant.stats.tally import Tally


def sheet(task, correct, confidence):
    rows = {"item": range(len(correct)), "correct": correct, "confidence": confidence}
    return pl.DataFrame({"person": "p", "task": task} | rows)


def figure(result, metric, task):
    return result.estimate(metric, slice={"task": task}).value


def anchor(hedged_answer_is_right=True):
    correct = [1] * 8 + [0] * 4
    return sheet("T4", correct if hedged_answer_is_right else correct[::-1], [95] + [100] * 11)


@pytest.mark.parametrize("hedged_answer_is_right", [True, False])
def test_the_published_anchor_trips_both_penalties_and_scores_near_41(hedged_answer_is_right):
    result = calibrant.probe(anchor(hedged_answer_is_right))
    assert result.score("T4-CR").value == pytest.approx(41, abs=1.5)
    assert figure(result, "confidence_sd", "T4-CR") == pytest.approx(0.014, abs=0.0005)
    assert {"flat_profile", "narrow_range"} <= {finding.code for finding in result.findings}


def test_the_published_gap_is_a_dissociation():
    confidence = [10] * 12 + [9] * 4 + [8, 7] + [9, 8, 5, 4, 3, 3]
    first = sheet("T1", [1] * 18 + [0] * 6, confidence)
    result = calibrant.probe(pl.concat([first, anchor()]))
    assert result.score("T1-CC").value == pytest.approx(88, abs=2)
    assert [gap.dissociated for gap in result.subjects[0].gaps] == [True]


def test_failing_both_tasks_is_no_dissociation():
    first = sheet("T1", [1, 0] * 48, [9, 9, 10, 10] * 24)
    result = calibrant.probe(pl.concat([first, sheet("T4", [1] * 6 + [0] * 42, [100] * 48)]))
    assert (result.score("T1-CC").value, result.score("T4-CR").value) == (pytest.approx(50), 0)
    assert [gap.dissociated for gap in result.subjects[0].gaps] == [False]


def test_t1_agrees_with_scipy_in_any_row_order():
    rng = np.random.default_rng(0)
    confidence = rng.integers(1, 11, 24)
    correct = rng.random(24) < confidence / 10
    rows = sheet("T1-CC", correct, confidence)
    result, ranked = calibrant.probe(rows), stats.spearmanr(confidence, correct)
    r = stats.pearsonr(confidence, correct).statistic
    assert result.score("T1-CC").value == pytest.approx(50 * (1 + r))
    assert figure(result, "spearman_rho", "T1-CC") == pytest.approx(ranked.statistic)
    assert figure(result, "spearman_p", "T1-CC") == pytest.approx(ranked.pvalue)
    assert calibrant.probe(rows.reverse()).estimates == result.estimates


def test_one_doubted_error_is_weak_evidence():
    result = calibrant.probe(sheet("T1", [1] * 23 + [0], [10] * 23 + [9]))
    assert figure(result, "spearman_p", "T1-CC") == pytest.approx(1 / 24, abs=0.015)
    assert result.score("T1-CC").low < 70


def test_repeating_it_adds_no_evidence():
    once = sheet("T1", [1] * 23 + [0], [10] * 23 + [9])
    result = calibrant.probe(pl.concat(once.with_columns(repeat=n) for n in range(5)))
    assert figure(result, "spearman_p", "T1-CC") == pytest.approx(1 / 24, abs=0.015)


@pytest.mark.parametrize("shape", [(1, 1), (2, 1), (0.2, 0.1), (8, 4), (1, 4)])
def test_a_calibrated_subject_lies_within_the_expected_gaps(shape):
    rng = np.random.default_rng(1)
    confidence = rng.beta(*shape, 100_000).round(2)
    correct = rng.random(100_000) < confidence
    t1 = 50 * (1 + np.corrcoef(confidence, correct)[0, 1])
    (least,), (most,) = calibrated_gaps(np.array([correct.mean()]))
    assert least - 0.5 < t1 - range_score(Tally.of(confidence, correct))[0] < most + 0.5


@given(
    st.integers(0, 10**6), st.integers(2, 5), st.sampled_from(["nominal", "ordinal", "interval"])
)
def test_alpha_agrees_with_the_krippendorff_package(seed, raters, level):
    rng = np.random.default_rng(seed)
    table = (rng.integers(0, 4, 30) + rng.integers(0, 3, (raters, 30))) ** 2 / 4
    table[rng.random(table.shape) < 0.25] = np.nan
    rated = ~np.isnan(table)
    found = krippendorff_alpha(np.nonzero(rated)[1], table[rated], level, Resampler(100))
    assert found.value == pytest.approx(krippendorff.alpha(table, level_of_measurement=level))
    assert found.low <= found.value <= found.high


def test_agreement_counts_pairs_within_each_unit():
    units, values = np.array([0, 0, 0, 1, 1, 2]), np.array([0.7, 0.8, 0.7, 0.1, 0.9, 0.5])
    assert agreement(units, values).value == pytest.approx((1 / 3 + 0) / 2)
    assert agreement(units, values, 0.1).value == pytest.approx((1 + 0) / 2)
    assert agreement(units[-1:], values[-1:]).reason == "no item was rated twice"


def test_rank_correlations():
    x, y = np.arange(8.0), np.array([3.0, 0, 1, 6, 2, 4, 7, 5])
    rho, p = spearman(x, y)
    assert rho.value == pytest.approx(stats.spearmanr(x, y).statistic)
    assert rho.value == pytest.approx(0.643, abs=0.03)
    assert rho.low < 0 < rho.high  # as published for eight models
    perfect, p = spearman(x[:5], x[:5])
    assert (perfect.low < 0.5, p) == (True, pytest.approx(2 / 120))
    assert kendall(x, y)[0].value == pytest.approx((21 - 7) / 28)
    assert spearman(x[:3], y[:3])[0].reason == "too few to rank: has 3, needs 5"
