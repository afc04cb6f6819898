"""One input for each kind of crash, since a quick run need not meet them again."""

import json
from dataclasses import replace

import pytest

from calibrant.errors import InputError
from calibrant.policy.policy import Policy
from calibrant.policy.rule import Calibrator
from calibrant.runs.ask.freeze import Frozen
from calibrant.runs.ask.study import Study
from calibrant.surrogate.forms import calls_in
from calibrant.tables.read import read_answers

from . import samples
from .samples import TESTS, stored


@pytest.fixture
def saved(tmp_path):
    def write(document, name="a.json"):
        (tmp_path / name).write_text(
            document if isinstance(document, str) else json.dumps(document)
        )
        return tmp_path / name

    return write


def test_half_a_surrogate_pair_in_a_written_list(saved):
    path = saved([{"answer": "B", "gold": '["\\ud800", "B"]'}])
    assert read_answers(path).frame["correct"].to_list() == [True]


def test_half_a_surrogate_pair_in_a_finding(saved):
    lines = [samples.LM_EVAL[0] | {"filter": name} for name in ("none", "\ud800")]
    assert any("correct=\\ud800" in each.text for each in read_answers(saved(lines)).findings)


def test_a_run_whose_id_is_a_list(saved):
    log = samples.INSPECT | {"eval": samples.INSPECT["eval"] | {"task_id": [1]}}
    assert read_answers(saved(log)).frame.height == 2


@pytest.mark.parametrize("numbers", ["[1e308, 1e308]", "[1e999, -1e999]", f"[{10**400}, 1]"])
def test_samples_too_large_to_average(saved, numbers):
    with pytest.raises(InputError, match="too large"):
        read_answers(saved([{"responses": ["A", "B"], "logprob": numbers, "correct": True}]))


@pytest.mark.parametrize(
    "calls", ["9" * 5000, {"role": "assistant", "function_call": 1}], ids=["digits", "no object"]
)
def test_calls_that_are_not_objects(calls):
    with pytest.raises(InputError, match="list of objects"):
        calls_in(calls)


def test_a_signal_too_large_for_a_float_escalates():
    policy = Policy.load(TESTS / "policy/policy_format_1.json")
    rule = policy.rules[0]
    assert not policy.decide({term.column: 10**400 for term in rule.signals}, model=rule.model)


def test_a_calibrator_holds_only_probabilities():
    valid = Calibrator(method="isotonic", scores=(0.0,), probabilities=(1.0,))
    with pytest.raises(ValueError, match="between 0 and 1"):
        replace(valid, probabilities=(-2.0,))


def test_a_policy_nested_to_any_depth(saved):
    for depth in range(800, 1000):
        with pytest.raises(InputError):
            Policy.load(saved(f'{{"kind": "calibrant policy", "x": {"[" * depth}{"]" * depth}}}'))


@pytest.mark.parametrize("number", [2**63, "9" * 5000], ids=["64 bits", "5,000 digits"])
def test_a_huge_number_in_a_study(saved, number):
    text = (TESTS / "ask/run_v1/study.toml").read_text()
    with pytest.raises(InputError):
        Study.load(saved(text.replace("[design]", f"[design]\nreply_tokens = {number}")))


def test_a_frozen_study_with_no_canonical_form(saved):
    path = saved(stored("ask/run_v1/study.frozen.json") | {"version": "\ud800"}, "a.frozen.json")
    with pytest.raises(InputError, match="has changed"):
        Frozen.beside(path.with_name("a.toml"))
