"""Data sets and temperatures are kept apart, whether or not `by` names them."""

import numpy as np
import polars as pl
import pytest

import calibrant


def analyse(data, **options):
    return calibrant.metacognition(data, signal="logprob", resamples=500, **options)


def finding(result, code):
    (text,) = (each.text for each in result.findings if each.code == code)
    return text


def trials(seed, *, rows=1200, shift=0.0, accuracy=0.6, sensitivity=1.2, **columns):
    rng = np.random.default_rng(seed)
    correct = rng.random(rows) < accuracy
    logprob = sensitivity * (correct - 0.5) + rng.normal(size=rows) + shift - 10
    domain = np.resize(["art", "law"], rows)
    return pl.DataFrame({"correct": correct, "logprob": logprob, "domain": domain, **columns})


@pytest.mark.parametrize("by", [None, "domain", "temperature"])
def test_figures_that_name_no_temperature_are_those_at_1(by):
    usual = trials(0, Temperature=1.0)
    result = analyse(pl.concat([trials(1, shift=-2, accuracy=0.3, Temperature=2.0), usual]), by=by)
    alone = analyse(usual, by="domain")
    for where in [{}, {"domain": "law"}] if by == "domain" else [{}]:
        assert result.estimate("meta_i", slice=where) == alone.estimate("meta_i", slice=where)
    assert {tuple(p.edges) for p in result.profiles} == {tuple(alone.profiles[0].edges)}
    assert [shift.slice for shift in result.shifts] == [{"temperature": "2"}]
    assert "1,200 of 2,400 rows" in finding(result, "reference_temperature")


def test_a_useless_signal_gains_nothing_from_an_easier_data_set():
    easy = trials(0, sensitivity=0, shift=3, accuracy=0.9, dataset="easy")
    hard = trials(1, sensitivity=0, accuracy=0.2, dataset="hard")
    result = analyse(pl.concat([easy, hard]), by="domain")
    assert [p.slice for p in result.profiles[:2]] == [{"dataset": "easy"}, {"dataset": "hard"}]
    assert all(result.estimate("meta_i", slice=p.slice).value < 0.02 for p in result.profiles[:2])
    for profile in (p for p in result.profiles if p.slice.get("dataset") == "hard"):
        assert profile.edges == pytest.approx(np.quantile(hard["logprob"], np.arange(1, 8) / 8))
    pooled = f"{result.estimate('meta_i').value:.3f}"
    assert "model, hard" in repr(result)
    assert pooled not in repr(result)


def test_models_meet_within_each_data_set():
    parts = [trials(at, model="ab"[at % 2], dataset="xy"[at // 2]) for at in range(4)]
    (table,) = (t for t in repr(analyse(pl.concat(parts))).split("\n\n") if t.startswith("Minus b"))
    assert [line.split("  ")[0] for line in table.splitlines()[1:]] == ["a, x", "a, y"]


def test_a_condition_that_is_constant_for_each_model_changes_nothing():
    data = pl.concat(
        [trials(at, model=f"m{at}", temperature=at, dataset=f"d{at}") for at in (0, 1)]
    )
    assert analyse(data).estimates == analyse(data.drop("temperature", "dataset")).estimates


def test_each_data_set_has_its_own_reference():
    settings = [("a", 0.5), ("a", 1.0), ("b", 0.0), ("b", 0.7)]
    data = pl.concat([trials(at, dataset=d, temperature=t) for at, (d, t) in enumerate(settings)])
    result = analyse(data)
    assert [shift.versus for shift in result.shifts] == [
        "dataset=a, temperature=1",
        "dataset=b, temperature=0.7",
    ]
    assert result.estimate("meta_i", slice={"dataset": "b"}).n == 1200


def test_unreadable_temperatures_are_counted_and_spellings_merged():
    result = analyse(trials(0, temperature=["1", "1.0", "0,5", "\uff10\uff0e5", "hot", None] * 200))
    assert result.estimate("accuracy").n == 400
    assert len(result.shifts) == 1
    assert "400 rows: '(blank)', 'hot'" in finding(result, "unreadable_temperature")
    assert result.estimate("accuracy", slice={"temperature": "hot"}).n == 200


def test_a_column_of_many_values_is_not_a_sweep():
    result = analyse(trials(0, temperature=np.arange(1200) % 100))
    assert (result.estimate("accuracy").n, result.shifts) == (1200, [])
    assert "100 values" in finding(result, "pooled_conditions")


def test_a_large_shift_of_the_signal_is_not_taken_for_a_change_of_capacity():
    data = pl.concat(
        trials(2 * run + cold, rows=3000, sensitivity=1.5, shift=2 * cold).with_columns(
            model=run, temperature=1 - cold
        )
        for run in range(20)
        for cold in (0, 1)
    )
    assert sum(shift.code == "capacity_change" for shift in analyse(data).shifts) <= 2


def test_a_lean_towards_one_answer_is_a_shift_of_policy():
    rng, parts = np.random.default_rng(0), []
    for temperature, criterion in ((1.0, -0.3), (2.0, 0.3)):
        gold = rng.random(6000) < 0.5
        evidence = 1.5 * (gold - 0.5) + rng.normal(size=6000) - criterion
        columns = {"gold": gold, "answer": evidence > 0, "logprob": -np.exp(-np.abs(evidence))}
        parts.append(pl.DataFrame(columns | {"temperature": temperature}))
    (shift,) = analyse(pl.concat(parts)).shifts
    assert (shift.code, shift.policy, shift.capacity) == ("policy_shift", "criterion", "meta_d")
