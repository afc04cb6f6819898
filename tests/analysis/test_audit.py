import json

import numpy as np
import polars as pl
import pytest
from scipy.stats import rankdata
from sklearn.metrics import roc_auc_score

import calibrant


def audit(columns, **options):
    return calibrant.audit(pl.DataFrame(columns), **options)


def codes(result):
    return [finding.code for finding in result.findings]


def blocks(*levels):
    """Rows from (confidence, right, wrong) triples."""
    rows = [(c, ok) for c, right, wrong in levels for ok in [True] * right + [False] * wrong]
    return pl.DataFrame(rows, schema=["confidence", "correct"], orient="row")


@pytest.fixture(scope="module")
def answers():
    rng = np.random.default_rng(0)
    model, item = np.repeat([0, 1, 2], 400), np.tile(np.arange(400), 3)
    chance = np.clip(0.5 + 0.15 * model + rng.normal(0, 0.2, 1200), 0, 1)
    return pl.DataFrame(
        {
            "model": [f"m{index}" for index in model],
            "item": item,
            "domain": np.array(["art", "law"])[item % 2],
            "year": item % 3,
            "confidence": chance.round(1),
            "margin": chance + rng.normal(-2, 0.5, 1200),
            "correct": rng.random(1200) < chance,
        }
    )


@pytest.mark.parametrize(
    ("levels", "code", "threshold"),
    [
        ([(0.9, 500, 5), (0.5, 100, 1)], "no_gate_needed", 0.5),
        ([(1.0, 300, 0), (0.99, 150, 150)], "gate", 1.0),
        ([(0.9, 97, 3), (0.5, 50, 50)], "more_labels", None),
        ([(0.9, 80, 20), (0.5, 50, 50)], "signal_too_weak", None),
        ([(0.9, 5, 0), (0.5, 50, 50)], "signal_too_weak", None),
    ],
)
def test_verdicts(levels, code, threshold):
    result = calibrant.audit(blocks(*levels))
    assert result.verdicts[0].code == codes(result)[0] == code
    assert result.estimate("threshold").value == threshold
    assert (result.estimate("certified_coverage").value > 0) == (threshold is not None)


def test_the_error_offered_instead_does_certify():
    rows = blocks((0.9, 360, 40), (0.5, 50, 50))
    offered = calibrant.audit(rows).verdicts[0].certifiable_error
    assert calibrant.audit(rows, max_error=offered).verdicts[0].code == "gate"
    assert calibrant.audit(rows, max_error=offered - 0.01).verdicts[0].threshold is None


def test_repeats_of_an_item_do_not_certify():
    result = audit({"item": list(range(20)) * 30, "confidence": [0.9] * 600, "correct": [1] * 600})
    assert result.verdicts[0].code == "more_labels"
    assert result.estimate("accuracy").low < 0.9
    assert {"repeated_items", "constant_signal"} <= set(codes(result))


def test_choosing_among_signals_is_paid_for():
    rows = blocks((0.9, 59, 0)).with_columns(other=pl.col("confidence"))
    assert calibrant.audit(rows).verdicts[0].code == "no_gate_needed"
    assert calibrant.audit(rows, signal=["confidence", "other"]).verdicts[0].code == "more_labels"


@pytest.mark.parametrize("column", ["confidence", "correct"])
def test_without_a_signal_or_labels_it_cannot_tell(column):
    result = calibrant.audit(blocks((0.9, 3, 1)).drop(column))
    assert result.verdicts[0].code == "cannot_tell"
    assert result.estimate("accuracy").value == (0.75 if column == "confidence" else None)
    assert "cannot tell" in repr(result)


def test_missing_scores_are_counted_and_bounded():
    result = audit({"confidence": [0.9, 0.1, None, None], "correct": [1, 0, 1, 0]})
    assert result.to_dict()["rows"] == {"read": 4, "used": 2, "excluded": {"no confidence": 2}}
    assert result.estimate("auroc").value == 1
    assert result.estimate("auroc", variant="missing_ranked_last").value == 0.625
    bounds = result.estimate("auroc", variant="excluded_bounds")
    assert (bounds.low, bounds.high) == (roc_auc_score([1, 0, 1, 0], [0.9, 0.1, 0, 1]), 1)


def test_refusals_are_kept_and_provider_errors_are_not_wrong_answers():
    result = audit(
        {
            "confidence": [0.9, 0.8, 0.85, 0.0, None],
            "correct": [1, 1, 0, 0, None],
            "status": ["ok", "ok", "ok", "refusal", "provider error"],
        }
    )
    assert result.rows.excluded == {"provider error": 1}
    assert result.estimate("accuracy").value == 0.5
    assert result.estimate("auroc").value == 0.75
    assert result.estimate("auroc", variant="without_refusals").value == 0.5
    bounds = result.estimate("accuracy", variant="excluded_bounds")
    assert (bounds.low, bounds.high) == (0.4, 0.6)


def test_percentages_give_the_same_figures_as_shares():
    first, second = (
        audit({"confidence": values, "correct": [1, 0, 1]}).estimates
        for values in ([95, 80, 100], [0.95, 0.8, 1.0])
    )
    assert first == second


def test_models_are_compared_on_shared_items():
    result = audit(
        {
            "model": [*"AAABBBB"],
            "item": ["q1", "q2", "q3", "q3", "q2", "q1", "q4"],
            "correct": [1, 0, 1, 1, 0, 1, 0],
            "confidence": [0.5] * 7,
        }
    )
    difference = result.estimate("accuracy", model="A", versus="B")
    assert (difference.value, difference.n) == (0, 3)
    (note,) = (finding for finding in result.findings if finding.code == "unmatched_items")
    assert "1 unmatched" in note.text


@pytest.mark.parametrize("dropped", [["model"], ["model", "item"]])
def test_two_signals_share_their_draws(answers, dropped):
    rows = answers.drop(dropped).with_columns(twin=pl.col("confidence") * 3 - 7)
    result = calibrant.audit(rows, signal=["confidence", "twin"])
    difference = result.estimate("auroc", signal="confidence", versus="twin")
    assert (difference.value, difference.low, difference.high, difference.p_holm) == (0, 0, 0, 1)
    assert not [each for each in result.estimates if (each.signal, each.metric) == ("twin", "ece")]


def test_pooling(answers):
    result = calibrant.audit(answers)
    models = answers.partition_by("model")
    ranks = np.concatenate([rankdata(model["confidence"]) for model in models])
    pooled = roc_auc_score(answers["correct"], answers["confidence"])
    expected = {
        None: pooled,
        "macro": np.mean([roc_auc_score(m["correct"], m["confidence"]) for m in models]),
        "rank_normalised": roc_auc_score(answers["correct"], ranks),
        "model_identity": pooled - roc_auc_score(answers["correct"], ranks),
    }
    found = {variant: result.estimate("auroc", variant=variant).value for variant in expected}
    assert found == pytest.approx(expected, abs=1e-12)


def test_slices_and_their_contrasts(answers):
    result = calibrant.audit(answers, by=["domain", "domain+year"], versus="domain=art")
    rows = answers.filter(model="m1")
    crossed = result.estimate("accuracy", model="m1", slice={"domain": "law", "year": "2"})
    assert crossed.value == pytest.approx(rows.filter(domain="law", year=2)["correct"].mean())
    gap = result.estimate("accuracy", model="m1", slice={"domain": "law"}, versus="domain=art")
    law, art = (rows.filter(domain=name)["correct"].mean() for name in ("law", "art"))
    assert gap.value == pytest.approx(law - art)


@pytest.mark.parametrize("dropped", [[], ["item"], ["model"], ["model", "item"]])
@pytest.mark.parametrize("signals", [["confidence"], ["confidence", "margin"]])
def test_nothing_depends_on_row_order(answers, dropped, signals):
    rows = answers.drop(dropped)
    first, second = (
        json.loads(calibrant.audit(each, by="domain", signal=signals, resamples=200).to_json())
        for each in (rows, rows.sample(fraction=1, shuffle=True, seed=1))
    )
    assert first | {"sources": None} == second | {"sources": None}


def test_ece_by_chance_matches_simulated_calibrated_labels(answers):
    rows = answers.filter(model="m0")
    confidence, rng = rows["confidence"].to_numpy(), np.random.default_rng(0)
    chance = [
        calibrant.ece(rng.random(400) < confidence, confidence, resamples=100).value
        for _ in range(300)
    ]
    found = calibrant.audit(rows).estimate("ece", variant="if_calibrated")
    assert found.value == pytest.approx(np.mean(chance), rel=0.06)


def test_curves_hold_the_counts():
    (curves,) = calibrant.audit(blocks((0.9, 8, 2), (0.3, 1, 9))).curves
    assert [(b.upper, b.n, b.accuracy) for b in curves.reliability if b.n] == [
        (0.3, 10, 0.1),
        (0.9, 10, 0.8),
    ]
    points = [(p.threshold, p.coverage, p.risk) for p in curves.risk_coverage]
    assert points == [(0.9, 0.5, 0.2), (0.3, 1.0, 0.55)]


def test_too_many_groups_are_refused():
    rows = blocks((0.9, 30_000, 0)).with_row_index("row")
    with pytest.raises(calibrant.InputError, match=r"--by row makes 30,001 groups"):
        calibrant.audit(rows, by="row")


def test_doubtful_labels_are_bounded_and_count_as_wrong_in_a_certificate():
    rows = blocks((0.9, 100, 0), (0.2, 0, 20))
    certainty = pl.Series("grade_certainty", ["doubtful"] * 10 + ["sure"] * 110)
    result = calibrant.audit(rows.with_columns(certainty))
    bounds = result.estimate("accuracy", variant="doubtful_bounds")
    assert (bounds.low, bounds.value, bounds.high) == (90 / 120, 100 / 120, 100 / 120)
    assert "doubtful_labels" in codes(result)
    assert calibrant.audit(rows).verdicts[0].code == "gate"
    assert result.verdicts[0].code == "signal_too_weak"


def test_a_constant_confidence_does_not_make_its_mean_certain():
    rows = pl.DataFrame({"confidence": [1.0] * 100, "correct": [1, 0] * 50})
    mean = calibrant.audit(rows).estimate("mean_confidence")
    assert (mean.low, mean.value, mean.high) == pytest.approx((0.963, 1, 1), abs=0.001)
