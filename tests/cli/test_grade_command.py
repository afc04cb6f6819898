import csv
import json

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import cohen_kappa_score, roc_auc_score

import calibrant

ANSWERS = """\
id,reply,gold,correct,note
007,"Oslo. Confidence: 90",Oslo | Christiania,no,=1+1
008,"1960. Confidence: 60",30 June 1960,yes,
009,I don't know.,Lima,no,é
010,"<think>Lima",Lima,,x
"""


def read(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def test_a_graded_file_keeps_every_field_and_goes_into_audit(run, tmp_path):
    (tmp_path / "in.csv").write_text(ANSWERS, "utf-8")
    done = run("grade", "in.csv", "-o", "out.csv", "--json", "--report", "out.html")
    assert done.returncode == 0, done.stderr
    assert json.loads(done.stdout)["rows"] == {"read": 4, "used": 3, "excluded": {"truncated": 1}}
    assert "previous_correct" in done.stderr
    assert "agree with “correct” on 66.7%" in (tmp_path / "out.html").read_text("utf-8")
    before, after = read(tmp_path / "in.csv"), read(tmp_path / "out.csv")
    assert [
        {n: r[n] for n in before[0]} | {"correct": r["previous_correct"]} for r in after
    ] == before
    assert [(r["correct"], r["grade_certainty"], r["refusal"]) for r in after] == [
        ("true", "sure", "false"),
        ("true", "doubtful", "false"),
        ("false", "sure", "true"),
        ("", "", "false"),
    ]
    assert calibrant.audit(tmp_path / "out.csv").estimate("accuracy").value == 1

    calibrant.grade(tmp_path / "out.csv", output=tmp_path / "again.csv")
    again = read(tmp_path / "again.csv")
    assert [row["previous_correct"] for row in again] == [row["correct"] for row in before]


def test_the_input_is_never_replaced(run, tmp_path):
    (tmp_path / "in.csv").write_text(ANSWERS, "utf-8")
    assert run("grade", "in.csv", "-o", "in.csv").returncode == 2
    assert (tmp_path / "in.csv").read_text("utf-8") == ANSWERS


@pytest.mark.parametrize(
    ("columns", "options", "message"),
    [
        ({"answer": ["a"]}, {}, "no gold answers"),
        ({"gold": ["a"]}, {}, "no answers or replies"),
        ({"answer": ["a"], "gold": ["a"]}, {"against": "people"}, "--against people"),
        ({"answer": ["a"], "gold": ["a"], "p": [None]}, {"against": "p"}, "is empty"),
        ({"answer": ["a"], "gold": ["a"], "p": [1]}, {"judged_by": {"p": "x"}}, "no answer is by"),
    ],
)
def test_what_is_missing_is_named(columns, options, message):
    with pytest.raises(calibrant.InputError, match=message):
        calibrant.grade(pl.DataFrame(columns), **options)


@pytest.fixture(scope="module")
def labelled():
    """People reject some long answers that the rules accept, and the judge favours model a."""
    rng, n = np.random.default_rng(0), 2000
    right, own, long = rng.random(n) < 0.6, np.arange(n) % 2 == 0, np.arange(n) % 5 < 2
    people = right & ~(long & (rng.random(n) < 0.25))
    city = np.where(right, "Oslo", "Lima")
    return pl.DataFrame(
        {
            "model": np.where(own, "a", "b"),
            "answer": np.char.add(np.where(long, "It is surely ", "In "), city),
            "gold": "Oslo",
            "confidence": (rng.random(n) + right * 0.5) / 1.5,
            "people": people,
            "judge": people | (own & (rng.random(n) < 0.3)),
            "truth": right,
            "long": long,
        }
    )


def test_the_graders_audit_matches_direct_computation(labelled):
    result = calibrant.grade(labelled, against="people", judged_by={"judge": "a"})
    truth, people, judge, long = (
        labelled[name].to_numpy().astype(int) for name in ("truth", "people", "judge", "long")
    )
    own = (labelled["model"] == "a").to_numpy()
    expected = {
        ("people", "label_agreement"): np.mean(truth == people),
        ("people", "kappa"): cohen_kappa_score(truth, people),
        ("people", "leniency"): np.mean(truth - people),
        ("people", "length_bias"): (truth - people)[long == 1].mean(),
        ("judge", "self_leniency"): (judge - people)[own].mean(),
    }
    for (column, metric), value in expected.items():
        found = result.estimate(metric, slice={"against": column})
        assert found.value == pytest.approx(value)
        assert value - 0.05 < found.low < value < found.high < value + 0.05
    assert {"length_bias", "self_leniency"} <= {finding.code for finding in result.findings}

    shuffled = labelled.sample(fraction=1, shuffle=True, seed=1)
    again = calibrant.grade(shuffled, against="people", judged_by={"judge": "a"})
    assert again.estimates == result.estimates


def test_label_noise_matches_flipping_rows(labelled):
    rows = labelled.filter(model="a")
    result, rng = calibrant.grade(rows), np.random.default_rng(1)
    worlds = rows["truth"].to_numpy() ^ (rng.random((100, rows.height)) < 0.1)
    aurocs = [roc_auc_score(labels, rows["confidence"]) for labels in worlds]
    for metric, values in (("accuracy", worlds.mean(axis=1)), ("auroc", aurocs)):
        found = result.estimate(metric, variant="labels_flipped")
        assert found.value == pytest.approx(np.mean(values), abs=0.005)
        assert found.high - found.low == pytest.approx(3.92 * np.std(values), rel=0.25)


def test_a_spot_check_is_blind_safe_in_a_spreadsheet_and_reads_back(tmp_path):
    frame = pl.DataFrame({"answer": ["=2+2", "-4", "Lima"], "gold": ["Oslo", "-4", "Lima | Rimac"]})
    result, sheet = calibrant.grade(frame), tmp_path / "sheet.csv"
    result.save_spot_check(sheet)
    rows = read(sheet)
    assert list(rows[0]) == ["gold", "answer", "human_correct"]
    assert sorted(row["answer"] for row in rows) == ["'-4", "'=2+2", "Lima"]
    result.save_spot_check(sheet)  # a second run finds it untouched
    sheet.write_bytes(sheet.read_bytes().replace(b"Lima,", b"Lima,yes"))
    with pytest.raises(calibrant.InputError, match="exists"):
        result.save_spot_check(sheet)
    checked = calibrant.grade(pl.DataFrame(rows).with_columns(human_correct=pl.lit("yes")))
    agreement = checked.estimate("label_agreement", slice={"against": "human_correct"})
    assert agreement.value == pytest.approx(2 / 3)


def test_a_table_with_nothing_to_grade_still_reports(tmp_path):
    result = calibrant.grade(pl.DataFrame({"reply": ["a", None], "gold": [None, "b"]}))
    assert result.rows.excluded == {"no answer": 1, "no gold answer": 1}
    assert "No answer could be graded" in repr(result)
