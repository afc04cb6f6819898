"""Which mates are paid for, and whether a policy applies exactly what was certified."""

from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pytest

import calibrant
from calibrant.analysis import alternatives
from calibrant.analysis.agreement import AnswerMatrix
from calibrant.analysis.certify.choice import Chooser
from calibrant.analysis.certify.population import populations
from calibrant.stats.resample import Resampler
from calibrant.tables.read import read_answers


def certify(data, **options):
    return calibrant.certify(data, resamples=100, **options)


def with_mates(own, **mates):
    own = own.with_columns(answer=pl.when("correct").then(pl.lit("A")).otherwise(pl.lit("B")))
    others = (own.with_columns(answer=said, model=pl.lit(name)) for name, said in mates.items())
    return pl.concat([own.with_columns(model=pl.lit("lab/own")), *others])


def test_a_copy_and_a_guesser_are_not_paid_for(answers):
    guesses = pl.Series(np.random.default_rng(1).choice(list("ABCD"), 3000))
    data = with_mates(answers(), copy=pl.col("answer"), guesser=guesses)
    result = certify(data, mates=2, model="own")
    (certificate,) = result.certificates
    assert (certificate.code, certificate.extra_calls) == ("gate", 0)
    assert "No mate added enough" in result.findings[0].text


@pytest.mark.parametrize("wrong", [10, 110])
def test_a_model_that_needs_no_gate_needs_no_mates(wrong):
    right = np.random.default_rng(0).permutation(3000) >= wrong
    own = pl.DataFrame({"item": np.arange(3000), "correct": right, "confidence": 0.9})
    result = certify(with_mates(own, oracle=pl.lit("A")), mates=1, model="own")
    assert (result.certificates[0].code, result.policy.rules[0].mates) == ("no_gate_needed", ())
    assert result.policy.decide(confidence=0.9)


def test_the_labels_that_certify_choose_nothing(panel):
    table = read_answers(pl.concat([panel(600), panel(600, seed=1)]), texts=["answer"])
    chooser = Chooser(
        signals=table.signals,
        max_error=0.05,
        resampler=Resampler(),
        matrix=AnswerMatrix.of(table),
        mates=2,
    )
    group = populations(table, pooled=False)[-1]
    before = chooser.candidates(group)
    tested = pl.col("item_code").is_in(group.items[before[0].rows].tolist())
    flipped = group.frame.with_columns(pl.col("correct") ^ tested)
    after = chooser.candidates(type(group)(flipped, group.model, {}))

    def choices(candidates):
        return [(c.weights, c.mates, c.failure_chance, c.thresholds.starts) for c in candidates]

    assert choices(before) == choices(after)
    assert [len(each.mates) for each in before] == [0, 1, 2]
    assert sum(each.failure_chance for each in before) == pytest.approx(0.05)


def test_a_mapped_column_wins_over_one_that_has_the_signals_name(answers):
    data = answers().rename({"stated_confidence": "second_look"}).with_columns(confidence=100)
    policy = certify(data, map={"confidence": "second_look"}).policy
    evidence = policy.rule().evidence
    assert sum(bool(policy.decide(row)) for row in data.to_dicts()) == evidence.accepted
    assert calibrant.check(policy, data).estimate("accepted_error").n == evidence.accepted


def test_values_as_frames_and_databases_give_them(answers):
    policy = certify(answers().with_columns(model=7)).policy
    assert policy.decide({"model": 7, "confidence": Decimal(99)})
    assert policy.decide(confidence=pd.NA).reason == "confidence is missing"


def test_rows_of_other_models_are_not_counted_as_used(panel):
    rows = certify(panel(100), model="weak").rows
    assert (rows.used, rows.excluded) == (100, {"of another model": 350})


def test_a_piped_policy_is_bound_to_its_surrogate(answers, tmp_path, monkeypatch):
    answers().with_columns(surrogate=pl.lit("small")).write_csv(tmp_path / "a.csv")
    with (tmp_path / "a.csv").open() as piped:
        monkeypatch.setattr("sys.stdin", piped)
        assert certify("-").policy.rule().bound_to == {"surrogate": "small"}


@pytest.mark.parametrize(("limit", "code"), [(2000, "try_mates"), (1, "try_model")])
def test_the_audit_survives_too_many_different_answers(panel, monkeypatch, limit, code):
    monkeypatch.setattr(alternatives, "_MAX_COMPARISONS", limit)
    data = panel().with_columns(answer=pl.col("answer") + pl.col("item").cast(str))
    findings = calibrant.audit(data, resamples=100).findings
    assert code in [each.code for each in findings if each.model == "weak"]
