import numpy as np
import pytest

from calibrant.results import wording
from calibrant.stats.certificate import Thresholds, one_row_per_item


@pytest.mark.parametrize("scores", [np.ones, np.arange])
def test_five_percent_needs_59_answers_without_an_error(scores):
    def certify(rows):
        return Thresholds.of(scores(rows, dtype=float), np.ones(rows, bool)).certify(0.05)

    assert certify(58) is None
    assert certify(59).accepted == 59


def test_a_missing_score_is_never_accepted():
    scores = np.r_[np.ones(100), np.full(100, np.nan)]
    assert Thresholds.of(scores, np.ones(200, bool)).certify(0.05).coverage == 0.5


@pytest.mark.parametrize("levels", [8, 10**6])
def test_false_certificates_stay_under_five_percent(levels):
    rng = np.random.default_rng(0)
    gates = [
        Thresholds.of(rng.integers(levels, size=800) / levels, rng.random(800) > 0.05).certify(0.05)
        for _ in range(2000)
    ]
    assert 0.01 < np.mean([gate is not None for gate in gates]) <= 0.05


def test_the_labels_asked_for_certify_about_as_often_as_promised():
    def sample(rows, wrong):
        scores = np.repeat([1.0, 0.5], rows // 2)
        return Thresholds.of(scores, ~wrong(np.where(scores == 1, 0.03, 0.4)))

    exactly = sample(200, lambda error: np.arange(200) % 100 < 100 * error)
    assert exactly.certify(0.05) is None
    _, labels = exactly.labels_needed(0.05, np.random.default_rng(1))
    rng = np.random.default_rng(0)
    retests = [sample(labels, lambda error: rng.random(len(error)) < error) for _ in range(500)]
    assert 0.78 <= np.mean([retest.certify(0.05) is not None for retest in retests]) <= 0.93


def test_the_row_picked_for_an_item_is_blind_to_its_label():
    items, correct = np.repeat(np.arange(5000), 4), np.tile([True, True, True, False], 5000)
    rows = one_row_per_item(items, np.zeros(len(items)), correct, np.random.default_rng(0))
    assert np.array_equal(items[rows], np.arange(5000))
    assert correct[rows].mean() == pytest.approx(0.75, abs=0.02)


@pytest.mark.parametrize(
    ("value", "next_lower", "written"),
    [
        (0.95, 0.9, "0.95"),
        (100.0, -np.inf, "100"),
        (2 / 3, 1 / 3, "0.6666"),
        (-0.12345641, -0.2, "-0.1235"),
        (0.9999991, 0.999999, "0.9999991"),
    ],
)
def test_a_printed_threshold_accepts_the_same_rows(value, next_lower, written):
    assert wording.threshold(value, next_lower) == written
