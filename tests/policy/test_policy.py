import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import polars as pl
import pytest

import calibrant
from calibrant import InputError, Policy
from calibrant.analysis.certify.population import scores_of
from calibrant.policy import file
from calibrant.tables.read import read_answers

FORMAT_1 = Path(__file__).with_name("policy_format_1.json")


@pytest.fixture(scope="module")
def policy(answers):
    return calibrant.certify(answers(), resamples=100).policy


def test_decisions_repeat_the_certificate(answers, policy, tmp_path):
    policy.save(tmp_path / "p.json")
    loaded, rows = Policy.load(tmp_path / "p.json"), answers().to_dicts()
    assert loaded == policy
    kept = [row["correct"] for row in rows if loaded.decide(row)]
    assert (len(kept), kept.count(False)) == (
        policy.rule().evidence.accepted,
        policy.rule().evidence.wrong,
    )


@pytest.mark.parametrize(("low", "high"), [(0, 100), (1, 10), (0, 1), (-1, 7)])
def test_fused_scores_agree_to_the_last_bit(answers, low, high):
    data = answers().with_columns(pl.col("stated_confidence") / 100.3 * (high - low) + low)
    options = {"scale": f"{low}-{high}"}
    policy = calibrant.certify(
        data, signal=["confidence", "entropy"], resamples=100, **options
    ).policy
    frame = read_answers(data, signals=["confidence", "entropy"], **options).frame
    terms = policy.rule().signals
    assert len(terms) == 2
    certified = scores_of(
        [t.weight for t in terms], [frame[f"signal:{t.name}"].to_numpy() for t in terms]
    )
    assert [policy.decide(row).score for row in data.to_dicts()] == certified.tolist()


def test_scales_are_never_mixed_up(answers, policy):
    assert policy.decide(confidence=99).decision == "accept"
    assert policy.decide(confidence=1).decision == "escalate"
    assert policy.decide(confidence=0.99, scale="0-1") == policy.decide(confidence=99)
    with pytest.raises(InputError, match="looks like 0-1"):
        policy.decide(confidence=0.99)
    unit = calibrant.certify(answers().with_columns(pl.col("stated_confidence") / 100)).policy
    with pytest.raises(InputError, match="outside the scale 0-1"):
        unit.decide(confidence=30)
    with pytest.raises(InputError, match="must be a number"):
        policy.decide(confidence="99")


@pytest.mark.parametrize("given", [{}, {"confidence": None}, {"confidence": np.nan}, {"other": 99}])
def test_a_missing_signal_escalates(policy, given):
    decision = policy.decide(**given)
    assert (bool(decision), decision.reason) == (False, "confidence is missing")


def test_a_format_1_file_opens_and_decides_as_it_did():
    policy = Policy.load(FORMAT_1)
    assert policy.rule("weak").mates == ("best", "good")
    assert policy.decide(model="weak", confidence=90, agreement=2).probability > 0.95
    assert policy.decide({"model": "weak", "confidence": 90, "agreement": 2})
    assert not policy.decide(model="weak", confidence=95, agreement=0)
    assert not policy.decide(model="unknown", confidence=95, agreement=2)
    with pytest.raises(InputError, match="several models"):
        policy.decide(confidence=95, agreement=2)
    with pytest.raises(InputError, match="not a count"):
        policy.decide(model="weak", confidence=95, agreement=3)
    with pytest.raises(InputError, match="other signals: it needs agreement"):
        Policy.load(FORMAT_1, signals=["confidence"])


def test_reformatting_is_no_damage(tmp_path):
    text = json.dumps(json.loads(FORMAT_1.read_text("utf-8")), sort_keys=True, indent=1)
    text = text.replace(".0,", ",").replace("\n", "\r\n")
    (tmp_path / "p.json").write_text(text, "utf-8-sig", newline="")
    assert Policy.load(tmp_path / "p.json") == Policy.load(FORMAT_1)


def resealed(text):
    fields = json.loads(text)
    del fields["checksum"]
    return json.dumps(fields | {"checksum": file._checksum(fields)})


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda text: text[:500], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[" * 10**5, "damaged"),
        (lambda text: "[]", "not a policy"),
        (lambda text: text.replace('"max_error": 0.05', '"max_error": 0.01'), "checksum"),
        (lambda text: text.replace('"format": 1', '"format": 2'), "newer policy format 2"),
        (lambda text: resealed(text.replace('"mates"', '"x": 1, "mates"')), "rules.0.x"),
        (lambda text: resealed(text.replace('"weight": 1.0', '"weight": NaN')), "weight"),
    ],
)
def test_a_bad_file_is_refused_with_the_reason(tmp_path, damage, reason):
    (tmp_path / "p.json").write_text(damage(FORMAT_1.read_text("utf-8")), "utf-8")
    with pytest.raises(InputError, match=reason):
        Policy.load(tmp_path / "p.json")


def test_deciding_loads_no_numerical_library():
    code = (
        "import sys, calibrant; calibrant.Policy.load(sys.argv[1]).decide(model='weak');"
        "print({'numpy', 'scipy', 'polars'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, FORMAT_1], text=True) == "set()\n"


def test_a_policy_is_bound_to_what_made_its_scores(answers):
    data = answers().with_columns(surrogate=pl.lit("small"), template_hash=pl.lit("007"))
    policy = calibrant.certify(data, resamples=100).policy
    assert policy.rule().bound_to == {"surrogate": "small", "template_hash": "007"}
    with pytest.raises(InputError, match="certified for surrogate 'small'"):
        policy.decide(confidence=99, surrogate="large")
    with pytest.raises(InputError, match="certified for template_hash"):
        calibrant.check(policy, data.with_columns(template_hash=pl.lit("008")))


@pytest.mark.parametrize(("skill", "guarantee"), [(3.2, "holding"), (1.0, "violated")])
def test_check_sees_the_error_change_though_the_scores_do_not(answers, policy, skill, guarantee):
    data = answers(seed=1, skill=skill)
    result = calibrant.check(policy, data, require="accepted_error<=5%")
    assert (result.checks[0].guarantee, result.checks[0].moved) == (guarantee, False)
    assert result.passed == (guarantee == "holding")
    wrong = [not row["correct"] for row in data.to_dicts() if policy.decide(row)]
    assert result.estimate("accepted_error").value == np.mean(wrong)


def test_check_sees_a_shift_without_labels(answers, policy):
    data, stated = answers(seed=1).drop("correct"), pl.col("stated_confidence")

    def check(change):
        (only,) = calibrant.check(policy, data.with_columns(stated_confidence=change)).checks
        assert only.guarantee == "unlabelled"
        return only.moved

    assert not check(stated / 100)
    assert check(stated * 0.9)
    assert check(pl.when(pl.col("item") % 5 > 0).then(stated))
    with pytest.raises(InputError, match="other signals: it needs confidence"):
        calibrant.check(policy, data.drop("stated_confidence"))


def test_failed_requests_are_no_shift(answers):
    failed = pl.col("item") % 5 == 0

    def with_failures(data):
        status = pl.when(failed).then(pl.lit("provider error")).otherwise(pl.lit("answered"))
        kept = pl.when(~failed).then(pl.col("correct", "stated_confidence"))
        return data.with_columns(kept, status=status)

    policy = calibrant.certify(with_failures(answers()), resamples=100).policy
    result = calibrant.check(policy, with_failures(answers(seed=1)))
    assert (result.checks[0].moved, result.rows.excluded) == (False, {"provider error": 600})


def test_rows_that_repeat_an_item_are_not_counted_as_used(answers):
    data = pl.concat(answers(500, seed).with_columns(model=seed) for seed in range(3))
    certified = calibrant.certify(data, pooled=True, max_error=0.2, resamples=100)
    checked = calibrant.check(certified.policy, data)
    assert checked.estimate("coverage").n == 500
    for rows in (certified.rows, checked.rows):
        assert (rows.read, rows.used, rows.excluded) == (1500, 500, {"repeating an item": 1000})


def test_check_needs_only_the_signals_of_the_models_at_hand(answers):
    stating = answers().drop("entropy").with_columns(model=pl.lit("stating"))
    silent = answers().drop("stated_confidence").with_columns(model=pl.lit("silent"))
    policy = calibrant.certify([stating, silent], signal=["confidence", "entropy"]).policy
    for log, signal in [(stating, "confidence"), (silent, "entropy")]:
        assert calibrant.check(policy, log).checks[0].signal == signal
    with pytest.raises(InputError, match="other signals: it needs entropy"):
        calibrant.check(policy, stating.with_columns(model=pl.lit("silent")))


def test_check_counts_mates_or_takes_the_logged_count(panel):
    data = panel(seed=1)
    wide = data.pivot("model", index="item", values="answer").sort("item")
    count = sum((wide["weak"] == wide[mate]).cast(int) for mate in ("best", "good"))
    own = data.filter(model="weak")
    counted, logged = (
        calibrant.check(FORMAT_1, each).estimate("accepted_error", model="weak")
        for each in (data, own.with_columns(agreement=count))
    )
    assert counted == logged
    with pytest.raises(InputError, match="counts agreement with 'best', 'good'"):
        calibrant.check(FORMAT_1, own)
