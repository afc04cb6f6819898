"""Logs that the real Inspect AI and the real lm-eval write while the tests run."""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest

from calibrant.tables.read import read_answers

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
QUESTIONS = [
    ("The capital of France is", ["Paris", "a small village near Rome"], 0),
    ("Two plus two equals", ["five", "four", "a rather large number"], 1),
    ("Ice is frozen", ["x", "water that has turned solid in the cold"], 1),
    ("The capital of Australia is", ["Sydney", "the city of Canberra"], 1),
]


def run(*arguments, cwd):
    environment = os.environ | {"HF_DATASETS_CACHE": str(cwd / "cache"), "XDG_DATA_HOME": str(cwd)}
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], cwd=cwd, env=environment, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()[-3000:]


def codes(answers):
    return {finding.code for finding in answers.findings}


@pytest.fixture(scope="module")
def inspect_logs(tmp_path_factory, unavailable):
    if not find_spec("inspect_ai"):
        unavailable("install inspect-ai")
    folder = tmp_path_factory.mktemp("inspect")
    run(Path(__file__).with_name("harnesses") / "run_inspect.py", folder / "logs", cwd=folder)
    return folder / "logs"


@pytest.mark.parametrize("form", ["eval", "json", "chunked"])
def test_inspect_gives_every_signal(inspect_logs, form):
    answers = read_answers(inspect_logs / form, by=["region"], texts=["question"])
    rows = answers.frame.sort("item", "signal:confidence")
    assert [s.name for s in answers.signals] == ["confidence", "self_consistency", "logprob"]
    assert rows["correct"].to_list() == [False, True, True, False, False, True, True, True, True]
    stated = [0.4, 0.8, 0.9, 0.2, 0.3, 0.6, 0.99, 0.99, 0.99]
    assert rows["signal:confidence"].to_list() == pytest.approx(stated)
    assert rows["signal:logprob"].to_list() == pytest.approx([each - 1 for each in stated])
    assert rows["signal:self_consistency"].to_list() == [0, 0.5, 0.5, 0, 0, 0, 1, 1, 1]
    assert rows["by:region"].to_list() == ["Europe"] * 3 + ["other"] * 6
    assert rows["question"][0].endswith("Capital of France?")
    assert codes(answers) == {"several_scorers"}


def test_inspect_scorers_are_chosen_by_the_user(inspect_logs, refusal):
    log = inspect_logs / "eval"
    lenient = read_answers(log, columns={"correct": "lenient"})
    assert lenient.frame["correct"].sum() == 6
    assert codes(lenient) == {"several_scorers", "partial_credit"}
    assert read_answers(log, signals=["style.brevity"]).frame["signal:style.brevity"].count() == 9
    assert "predict itself" in refusal(log, signals=["lenient"])


def test_copies_of_one_inspect_run_count_once(inspect_logs):
    answers = read_answers(inspect_logs)
    assert answers.frame.height == 9
    assert "repeated_run" in codes(answers)


@pytest.fixture(scope="module")
def lm_eval_logs(tmp_path_factory, unavailable):
    if not find_spec("lm_eval"):
        unavailable("install lm-eval")
    folder = tmp_path_factory.mktemp("lm_eval")
    rows = [{"question": q, "choices": c, "label": n, "answer": c[n]} for q, c, n in QUESTIONS]
    (folder / "rows.jsonl").write_text("\n".join(map(json.dumps, rows)))
    shared = {
        "dataset_path": "json",
        "dataset_kwargs": {"data_files": {"test": "rows.jsonl"}},
        "test_split": "test",
        "doc_to_text": "{{question}}",
    }
    first_word = [{"function": "regex", "regex_pattern": r"(\w+)"}, {"function": "take_first"}]
    tasks = {
        "choose": {
            "output_type": "multiple_choice",
            "doc_to_choice": "choices",
            "doc_to_target": "label",
            "metric_list": [{"metric": "acc"}, {"metric": "acc_norm"}],
        },
        "write": {
            "output_type": "generate_until",
            "doc_to_target": "answer",
            "generation_kwargs": {"until": ["\n"], "max_gen_toks": 3, "do_sample": False},
            "metric_list": [{"metric": "exact_match"}],
            "filter_list": [
                {"name": "whole", "filter": [{"function": "take_first"}]},
                {"name": "first-word", "filter": first_word},
            ],
        },
    }
    for name, task in tasks.items():
        (folder / f"{name}.yaml").write_text(json.dumps({"task": name} | shared | task))
    run(
        *("-m", "lm_eval", "--model", "hf", "--model_args", f"pretrained={MODEL},dtype=float32"),
        *("--tasks", "choose.yaml,write.yaml", "--device", "cpu", "--batch_size", 16),
        *("--log_samples", "--output_path", "logs"),
        cwd=folder,
    )
    return folder / "logs"


def recorded(logs, task, key):
    return json.loads(next(logs.rglob("results_*.json")).read_text())["results"][task][key]


@pytest.mark.parametrize("metric", ["acc", "acc_norm"])
def test_lm_eval_choices_follow_the_metric(lm_eval_logs, metric):
    samples = next(lm_eval_logs.rglob("samples_choose_*"))
    answers = read_answers(samples, columns={"correct": metric}, texts=["answer", "gold"])
    rows = answers.frame
    assert rows["model"].unique().to_list() == [MODEL]
    assert rows["correct"].mean() == recorded(lm_eval_logs, "choose", f"{metric},none")
    assert [a in gold for a, gold in rows["answer", "gold"].rows()] == rows["correct"].to_list()
    assert rows["signal:choice_probability"].is_between(1 / 3, 1).all()
    assert codes(answers) == {"several_scorers"}


def test_lm_eval_folder_counts_each_document_once(lm_eval_logs):
    answers = read_answers(lm_eval_logs, by=["task"], columns={"correct": "first-word"})
    written = answers.frame.filter(answers.frame["by:task"] == "write")
    assert (answers.frame.height, answers.frame["item"].n_unique()) == (8, 8)
    assert written["correct"].mean() == recorded(lm_eval_logs, "write", "exact_match,first-word")
    assert codes(answers) == {"several_scorers", "several_filters", "no_signal"}
