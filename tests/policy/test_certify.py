import json
import shlex
import subprocess
import sys

import numpy as np
import polars as pl
import pytest
from scipy.stats import binomtest
from sklearn.isotonic import IsotonicRegression
from sklearn.linear_model import LogisticRegression

import calibrant
from calibrant.stats import recalibration
from calibrant.stats.tally import Tally

SIGNALS = ["stated_confidence", "entropy", "noise"]


def certify(data, **options):
    return calibrant.certify(data, resamples=100, **options)


def run(folder, *arguments):
    command = [sys.executable, "-m", "calibrant", *map(str, arguments)]
    return subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8")


def test_one_signal_spends_no_items_and_matches_the_audit(answers):
    data = pl.concat([answers(), answers(seed=1)])
    (certificate,), (verdict,) = certify(data).certificates, calibrant.audit(data).verdicts
    assert (certificate.chosen_on, certificate.items) == (0, 3000)
    assert (certificate.threshold, certificate.coverage) == (verdict.threshold, verdict.coverage)
    assert binomtest(certificate.wrong, certificate.accepted, 0.05, "less").pvalue <= 0.05


def test_a_lone_reversed_signal_is_turned_round_at_no_cost_in_items(answers):
    (certificate,) = certify(answers(), signal="entropy").certificates
    assert certificate.weights == {"entropy": -1}
    assert certificate.certified
    assert certificate.chosen_on == 0


def test_fusion_finds_signs_drops_noise_and_keeps_more(answers):
    data = answers(10_000)
    (fused,) = certify(data, signal=SIGNALS).certificates
    assert {name: np.sign(w) for name, w in fused.weights.items()} == {
        "entropy": -1,
        "confidence": 1,
    }
    assert (fused.chosen_on, fused.items) == (2000, 8000)
    assert fused.coverage == fused.accepted / 8000 > certify(data).certificates[0].coverage + 0.05


def test_false_certificates_stay_rare_with_fifty_noise_signals():
    rng = np.random.default_rng(0)
    noise = pl.DataFrame(rng.normal(size=(600, 50)))
    trials = [
        noise.with_columns(model=pl.lit(f"m{n}"), correct=rng.random(600) > 0.051)
        for n in range(60)
    ]
    result = certify(pl.concat(trials), signal=noise.columns)
    assert np.mean([each.certified for each in result.certificates]) <= 0.05


def test_mates_are_neither_copies_nor_often_absent(panel):
    result = certify(panel(), mates=2, model="weak")
    (certificate,) = result.certificates
    assert (certificate.mates, certificate.extra_calls) == (["best"], 1)
    assert certificate.coverage > 0.6
    assert result.estimate("coverage_without_mates").value == 0
    assert "is best, with 98.5% of its 1,500" in next(
        f.text for f in result.findings if f.code == "best_model"
    )


@pytest.mark.parametrize("ids", [True, False])
def test_row_order_changes_nothing(answers, panel, ids):
    repeated = pl.concat([panel(400), panel(400, seed=1)])
    data, options = (
        (repeated, {"mates": 1}) if ids else (answers().drop("item"), {"signal": SIGNALS})
    )
    first, second = (
        certify(data.sample(fraction=1, shuffle=True, seed=s), **options) for s in (1, 2)
    )
    assert first.estimates == second.estimates
    assert first.policy.rules == second.policy.rules


def test_repeats_are_no_extra_evidence():
    data = pl.DataFrame({"item": list(range(40)) * 10, "correct": True, "confidence": 0.9})
    assert certify(data).policy is None


def test_doubtful_labels_count_as_wrong():
    data = pl.DataFrame({"correct": [True] * 200, "confidence": 0.9})
    assert certify(data).policy
    result = certify(
        data.with_columns(
            grade_certainty=pl.Series(["sure"] * 9 + ["doubtful"]).gather(np.arange(200) % 10)
        )
    )
    assert result.policy is None
    assert "doubtful" in result.labels


def test_pooling_gives_one_rule_for_any_model(answers):
    data = answers().with_columns(model=pl.col("item") % 3)
    result = certify(data, pooled=True)
    assert result.estimate("certified_coverage").model is None
    assert result.policy.decide(confidence=100, model="another")


def test_recalibration_matches_scikit_learn():
    rng = np.random.default_rng(0)
    scores = rng.integers(10, size=20_000) / 10
    correct = rng.random(20_000) < 0.1 + 0.8 * scores**2
    tally, grid = Tally.of(scores, correct), np.unique(scores)
    platt = LogisticRegression(C=np.inf, tol=1e-9).fit(scores[:, None], correct)
    expected = platt.predict_proba(grid[:, None])[:, 1]
    assert recalibration.logistic(tally)(grid) == pytest.approx(expected, abs=1e-3)
    expected = IsotonicRegression().fit(scores, correct).predict(grid)
    assert recalibration.isotonic(tally)(grid) == pytest.approx(expected, abs=0.01)


def test_cross_fitting_cannot_learn_noise():
    rng = np.random.default_rng(0)
    tallies = (Tally.of(rng.random(60), rng.random(60) < 0.5) for _ in range(60))
    samples = [recalibration.cross_fitted(tally, rng)["isotonic"] for tally in tallies]
    assert np.mean([(each.scores - each.correct) ** 2 for each in samples]) > 0.25


def test_recalibration_repairs_overconfidence(answers):
    result = certify(answers(skill=0.5))
    assert result.estimate("ece").value > 0.2
    assert all(result.estimate("ece", variant=m).value < 0.04 for m in recalibration.METHODS)


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        (lambda d: d, {"mates": 5}, "at least 6 models"),
        (lambda d: d, {"mates": -1}, "number of models"),
        (lambda d: d, {"mates": 1, "pooled": True}, "--pooled"),
        (lambda d: d, {"model": "wek"}, "'wek' is not among the models"),
        (lambda d: d.drop("answer"), {"mates": 1}, "--map answer"),
        (lambda d: d.with_columns(answer=pl.lit("")), {"mates": 1}, "--map answer"),
        (lambda d: d.drop("item"), {"mates": 1}, "--map item"),
        (lambda d: d.with_columns(surrogate="item"), {}, "more than one surrogate"),
    ],
)
def test_bad_requests_name_their_cause(panel, change, options, message):
    with pytest.raises(calibrant.InputError, match=message):
        certify(change(panel(50)), **options)


def test_the_command_writes_a_policy_or_exits_1(answers, tmp_path):
    answers().write_csv(tmp_path / "a.csv")
    done = run(tmp_path, "certify", "a.csv", "-o", "p.json", "--json")
    assert json.loads(done.stdout)["certificates"][0]["code"] == "gate"
    written = (tmp_path / "p.json").read_bytes()
    failed = run(tmp_path, "certify", "a.csv", "--max-error", "0.01%", "-o", "p.json")
    assert (done.returncode, failed.returncode) == (0, 1)
    assert (tmp_path / "p.json").read_bytes() == written
    assert run(tmp_path, "certify", "a.csv", "-o", "a.csv").returncode == 2
    assert run(tmp_path, "check", "p.json", "a.csv", "--require", "coverage>=99%").returncode == 1


def test_names_stay_text_in_the_pages(panel, tmp_path):
    data = panel().with_columns(model=pl.col("model") + "<img src=x>")
    result = certify(data, mates=1)
    for each in (result, calibrant.check(result.policy, data)):
        each.save_report(tmp_path / "report.html")
        page = (tmp_path / "report.html").read_text("utf-8")
        assert "&lt;img src=x&gt;" in page
        assert "<img src=x>" not in page


def suggestions(audit):
    return {f.model: f for f in audit.findings if f.code.startswith("try_")}


def test_the_audit_suggests_mates_with_a_command_that_works(panel, tmp_path):
    panel().with_columns(model=pl.col("model") + " it's $x").write_csv(tmp_path / "a b.csv")
    finding = suggestions(calibrant.audit(tmp_path / "a b.csv", resamples=100))["weak it's $x"]
    assert finding.code == "try_mates"
    assert "not certified" in finding.text
    _, *arguments = shlex.split(finding.text.partition("To certify it: ")[2])
    assert run(tmp_path, *arguments, "-o", "p.json").returncode == 0


def test_the_audit_suggests_a_column_but_never_noise_or_another_grading(answers):
    data = answers(8000).with_columns(stated_confidence=90, passed=pl.col("correct").cast(int))
    (finding,) = suggestions(calibrant.audit(data, resamples=100)).values()
    assert "entropy (lower is surer)" in finding.text
    assert "signal=['confidence', 'entropy', 'noise']" in finding.text
    assert not suggestions(calibrant.audit(data.drop("entropy"), resamples=100))


def test_the_audit_gives_a_threshold_in_the_files_units():
    data = pl.DataFrame({"confidence": [95, 50] * 100, "correct": [True, False] * 100})
    assert "0.95 (95 on the file's 0–100)" in calibrant.audit(data).findings[0].text


def test_the_atlas_certifies_with_two_mates(reference_data):
    result = certify(reference_data / "atlas" / "trials.csv", mates=2)
    assert sum(each.certified for each in result.certificates) >= 31
    assert np.mean([each.coverage for each in result.certificates]) >= 0.85
