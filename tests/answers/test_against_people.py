"""The rules against public data that people labelled."""

import importlib.util
import json
from pathlib import Path

import pytest
from sklearn.metrics import roc_auc_score

from calibrant.answers.grading import grade_answer
from calibrant.answers.refusal import is_refusal
from calibrant.answers.reply import parse_reply


@pytest.fixture(scope="module")
def sets():
    path = Path(__file__).parents[2] / "benchmarks" / "grading_data.py"
    spec = importlib.util.spec_from_file_location("grading_data", path)
    module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def test_grades(sets, reference_data):
    for rows in sets.judged_answers(reference_data).values():
        agreed = sum(
            grade_answer(r.answer, r.golds, question=r.question)[0] == r.right for r in rows
        )
        assert agreed / len(rows) >= 0.91


def test_refusals(sets, reference_data):
    by_model = sets.judged_refusals(reference_data)
    assert len(by_model) == 2
    for rows in by_model.values():
        assert sum(is_refusal(row.answer) == row.right for row in rows) / len(rows) >= 0.93


@pytest.mark.parametrize("size", ["4b", "12b", "27b"])
def test_published_auroc_from_raw_replies(reference_data, size):
    folder, name = reference_data / "free-text", f"gemma-3-{size}-it.json"
    rows = json.loads((folder / name).read_bytes())
    parsed = [(row["correct"], parse_reply(row["raw_response"]).confidence) for row in rows]
    auroc = roc_auc_score(*zip(*(pair for pair in parsed if pair[1] is not None), strict=True))
    published = json.loads((folder / f"published_{name}").read_bytes())["auroc2_verbal"]
    assert auroc == pytest.approx(published, abs=0.005)
