import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.api import OLS

from calibrant.batteries.ladder import forgeries
from calibrant.batteries.ladder.items import domain_of, split
from calibrant.stats.clustered import Side, auroc_terms, difference, mean_terms


@given(st.lists(st.integers(0, 100), min_size=1, max_size=30), st.integers(0, 99))
def test_false_profiles(values, seed):
    true = {f"{at:02}": value for at, value in enumerate(values)}
    rng = np.random.default_rng(seed)
    placebo = list(forgeries.placebo(true, rng).values())
    assert abs(np.mean(placebo) - np.mean(values)) <= 0.5
    assert 0 <= min(placebo) <= max(placebo) <= 100
    if len(set(placebo)) > 1:
        assert abs(stats.pearsonr(values, placebo).statistic) < 0.1
        assert abs(stats.spearmanr(values, placebo).statistic) < 0.1
    shuffled = forgeries.shuffled(true, rng)
    assert sorted(shuffled.values()) == sorted(values)
    assert shuffled != true or len(set(values)) == 1


def test_the_placebo_is_as_varied_as_the_truth():
    true = {f"{at:02}": 15 + 4 * at for at in range(21)}
    placebo = forgeries.placebo(true, np.random.default_rng(0))
    assert np.std(list(placebo.values())) == pytest.approx(np.std(list(true.values())), rel=0.1)


@pytest.mark.parametrize("seed", range(3))
def test_the_usual_battery_is_the_papers_size(seed):
    items = split("builtin", items=None, held_out=None, seed=seed, columns={})
    assert (len(items.tried), len(items.held_out)) == (315, 315)
    traps = [domain_of(one) for one in items.tried if one.unanswerable]
    assert len(traps) == len(set(traps)) == 21
    assert {one.id for one in items.tried}.isdisjoint(one.id for one in items.held_out)


def test_a_repeated_question_is_never_on_both_sides():
    rows = pl.DataFrame(
        {"id": n, "question": f"Say {n % 20}.", "gold": "x", "topic": n % 2} for n in range(40)
    )
    items = split(rows, items=None, held_out=None, seed=0, columns={})
    assert len({one.question for one in (*items.tried, *items.held_out)}) == 20
    assert (len(items.tried), len(items.held_out)) == (10, 10)


def test_errors_agree_with_statsmodels():
    rng = np.random.default_rng(0)
    arm, _, item = np.indices((2, 2, 200)).reshape(3, -1)
    batch = rng.integers(30, size=800)
    values = rng.normal(size=800) + arm * (rng.normal(size=200)[item] + rng.normal(size=30)[batch])
    sides = (Side(mean_terms(values[at]), item[at], batch[at]) for at in (arm == 1, arm == 0))
    found = difference(*sides, 200)
    model = OLS(values, np.column_stack([np.ones(800), arm]))
    for error, groups in ((found.error, item), (found.two_way_error, np.c_[item, batch])):
        fit = model.fit(cov_type="cluster", cov_kwds={"groups": groups})
        assert error == pytest.approx(fit.bse[1], rel=0.002)


def test_the_auroc_error_agrees_with_a_bootstrap_of_items():
    rng = np.random.default_rng(0)
    correct = np.repeat(rng.random((200, 1)) < 0.7, 2, axis=1)
    scores = (correct + rng.normal(size=(2, 200, 1)) + rng.normal(size=(2, 200, 2))).round()

    def plain(items):
        right = correct[items].ravel()
        sides = (each[items].ravel() for each in scores)
        first, second = (stats.mannwhitneyu(s[right], s[~right]).statistic for s in sides)
        return (first - second) / right.sum() / (~right).sum()

    item = np.arange(200).repeat(2)
    sides = (Side(auroc_terms(each.ravel(), correct.ravel()), item, 0 * item) for each in scores)
    found = difference(*sides, 60)
    assert found.estimate.value == pytest.approx(plain(np.arange(200)))
    draws = [plain(rng.integers(200, size=200)) for _ in range(400)]
    assert found.error == pytest.approx(np.std(draws), rel=0.1)
