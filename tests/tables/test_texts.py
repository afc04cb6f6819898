"""Replies, gold answers and repeated samples in plain tables, and writing rows back."""

import json

import polars as pl
import pytest

from calibrant import audit
from calibrant.errors import InputError
from calibrant.tables.read import read_answers
from calibrant.tables.rows import with_columns_added


def table(**columns):
    return pl.DataFrame(columns)


def codes(answers):
    return {finding.code for finding in answers.findings}


def test_a_reply_stands_in_for_confidence_and_answer():
    replies = ["Paris\nConfidence: 85%", "Lyon", "<think>Paris", "I don't know.", None]
    answers = read_answers(table(reply=replies, gold="Paris | Lutetia"), texts=["answer", "gold"])
    assert answers.frame["answer", "signal:confidence", "correct", "status"].rows() == [
        ("Paris", 0.85, True, "answered"),
        ("Lyon", None, False, "answered"),
        (None, None, None, "truncated"),
        ("I don't know.", None, False, "refusal"),
        (None, None, None, "unparsed reply"),
    ]
    assert answers.frame["gold"][0].to_list() == ["Paris", "Lutetia"]


def test_a_declared_scale_is_that_of_a_replys_bare_numbers():
    frame = table(reply=["A\nConfidence: 8", "B\nConfidence: 50%"], correct=True)
    assert read_answers(frame, scale="0-10").frame["signal:confidence"].to_list() == [0.8, 0.5]


def test_a_stray_mention_of_confidence_is_not_a_signal():
    frame = table(reply=["Confidence: 95%"] + ["4"] * 99, correct=True)
    assert not read_answers(frame).signals


@pytest.mark.parametrize("size", ["4b", "12b", "27b"])
def test_published_aurocs_from_replies_alone(reference_data, size):
    folder = reference_data / "free-text"
    rows = json.loads((folder / f"gemma-3-{size}-it.json").read_text())
    published = json.loads((folder / f"published_gemma-3-{size}-it.json").read_text())
    result = audit(pl.DataFrame(rows)["question_id", "raw_response", "correct"], resamples=100)
    assert result.estimate("auroc").value == pytest.approx(published["auroc2_verbal"], abs=0.005)


@pytest.mark.parametrize(
    ("gold", "aliases"),
    [
        (["a", "b"], ["a", "b"]),
        ('["a", "b"]', ["a", "b"]),
        ("['a']", ["a"]),
        ("a\u00a0|\u00a0|b|", ["a", "|b|"]),
        ("[0, 1]", ["[0, 1]"]),
        ([4, 5], ["4", "5"]),
    ],
)
def test_aliases(gold, aliases):
    assert read_answers(table(gold=[gold]), texts=["gold"]).frame["gold"].to_list() == [aliases]


def test_a_graded_file_keeps_its_doubts():
    frame = table(confidence=0.5, correct=[True, True], grade_certainty=["sure", "doubtful"])
    assert read_answers(frame).frame["doubtful"].to_list() == [False, True]


def test_a_provider_error_is_wrong_only_if_it_comes_with_a_signal():
    frame = table(confidence=[None, 0.2], correct=0, status="provider_error")
    assert read_answers(frame).frame["correct"].to_list() == [None, False]


def test_samples_as_rows_or_as_a_list_are_the_same():
    listed = table(id=[1, 2], answer=[["Rome", "Rome", "Oslo"], ["Bern"]], gold="Rome")
    for frame in (listed, listed.explode("answer", empty_as_null=True)):
        rows = read_answers(frame).frame
        assert rows["signal:self_consistency"].to_list() == [0.5, 0.5, 0, None]
        assert rows["correct"].to_list() == [True, True, False, False]


def test_a_few_repeats_give_self_consistency_only_on_request():
    frame = table(id=[1, 1, 2, 3, 4], answer="Rome", confidence=0.5, correct=True)
    assert [signal.name for signal in read_answers(frame).signals] == ["confidence"]
    asked = read_answers(frame, signals=["self_consistency"]).frame
    assert asked["signal:self_consistency"].to_list() == [1, 1, None, None, None]


def test_one_label_is_not_copied_to_every_sample(refusal):
    frame = table(answer=[["Rome", "Rome", "Oslo"]], confidence=[[0.8, None, 0.6]], correct=True)
    rows = read_answers(frame).frame["signal:confidence", "signal:self_consistency"].rows()
    assert rows == [pytest.approx((0.7, 1 / 3))]
    assert "different lengths" in refusal(table(answer=[["a", "b"]], correct=[[True]]))


def test_a_list_of_aliases_beside_a_prediction_is_not_samples():
    frame = table(answer=[["Rome", "Roma"]], prediction="Rome", correct=True, confidence=0.5)
    assert [signal.name for signal in read_answers(frame).signals] == ["confidence"]


def test_ids_that_restart_are_told_apart_by_their_questions():
    frame = table(id=[1, 1, 1], question=["a", "b", "a"], confidence=0.5, correct=True)
    assert read_answers(frame).frame["item_code"].to_list() == [0, 1, 0]
    named = read_answers(frame.rename({"id": "item"}))
    assert named.frame["item_code"].to_list() == [0, 0, 0]
    assert codes(named) == {"inconsistent_items"}


def test_ids_that_restart_with_no_question_are_not_taken_for_samples():
    answers = read_answers(table(id=[1, 1], answer="A", gold=["A", "B"], conf=0.5, correct=True))
    assert codes(answers) == {"inconsistent_items"}
    assert [signal.name for signal in answers.signals] == ["confidence"]


def test_a_template_is_not_quietly_an_item():
    frame = table(question=["Is it toxic?"] * 60 + ["Is it?"], answer="yes", correct=True, conf=0.5)
    answers = read_answers(frame)
    assert "--map item=" in answers.findings[0].text
    assert [signal.name for signal in answers.signals] == ["confidence"]


def test_frames_are_kept_apart_and_a_scale_is_known_where_they_agree():
    percent, unit = table(confidence=[80], correct=True), table(confidence=[0.8], correct=True)
    mixed = read_answers([percent, unit])
    assert mixed.frame["model"].to_list() == ["frame 1", "frame 2"]
    assert mixed.signals[0].scale is None
    assert read_answers([percent, percent]).signals[0].scale == (0, 100)


def test_rows_are_written_back_as_they_were(save, tmp_path):
    added = {"correct": pl.Series([True, None])}
    source = save(',id,Answer,Correct\n0,007,None,x\n1,1.0,"a, b",\n')
    with_columns_added(source, added, tmp_path / "out.csv")
    assert (
        tmp_path / "out.csv"
    ).read_text() == ',id,Answer,Correct\n0,007,None,true\n1,1.0,"a, b",\n'

    records = [{"answer": "a", "more": {"x": [1, "é"]}}, {"answer": 2}]
    with_columns_added(save(json.dumps(records), "a.json"), added, tmp_path / "out.jsonl")
    written = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    assert written == [records[0] | {"correct": True}, records[1] | {"correct": None}]
    with pytest.raises(InputError, match="never replaced"):
        with_columns_added(source, added, source)


@pytest.mark.parametrize("suffix", ["csv", "tsv", "json", "jsonl", "parquet"])
def test_what_is_written_reads_back_the_same(save, tmp_path, suffix):
    rows = [{"id": 1, "replies": ["Rome\nConfidence: 90%", "Oslo"], "gold": ["Rome", "Roma"]}]
    sources = [save(json.dumps(rows), name) for name in ("a.json", "b.json")]
    before, path = read_answers(sources).frame.drop("doubtful"), tmp_path / f"out.{suffix}"
    with_columns_added(sources, {"correct": before["correct"]}, path)
    assert read_answers(path).frame.drop("item").equals(before.drop("item"))


def stating(*confidences, **columns):
    return table(reply=[f"Oslo\nConfidence: {c}" for c in confidences], correct=True, **columns)


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        (["1", "0.9", "0"], [1, 0.9, 0]),
        (["0", "1", "100%"], [0, 0.01, 1]),
        (["1", "90", "8/10"], [0.01, 0.9, 0.8]),
        (["1", "0.9", "85%"], [1, 0.9, 0.85]),
        (["90", "80", "0.9", "1.0"], [0.9, 0.8, None, None]),
        (["0.9", "0.8", "1", "85"], [0.9, 0.8, 1, None]),
    ],
)
def test_the_bare_numbers_of_a_column_share_one_scale(written, expected):
    answers = read_answers(stating(*written))
    assert answers.frame["signal:confidence"].to_list() == expected
    assert ("doubtful_scale" in codes(answers)) == (None in expected)


def test_replies_on_an_unclear_scale_are_refused(refusal):
    assert "--scale 1-10" in refusal(stating(8, 9, 10))
    assert "one scale" in refusal(stating(0.9, 90, 80, model=["a", "b", "b"]))


def test_grading_compares_no_samples():
    for frame in (table(id=[1, 1], answer="Rome"), table(answer=["Rome"], samples=[["Rome"]])):
        assert read_answers(frame, texts=["answer"]).signals
        assert not read_answers(frame, texts=["answer"], grade=False).signals


def test_a_blank_answer_is_doubtfully_wrong_unless_it_looks_like_a_failure():
    frame = table(answer=[None, None, "Oslo"], gold="Oslo", confidence=[0.2, None, 0.9])
    rows = read_answers(frame).frame["correct", "doubtful"].rows()
    assert rows == [(False, True), (None, False), (True, False)]
    unparsed = read_answers(frame.with_columns(reply=pl.lit("Hmm"))).frame
    assert unparsed["correct"].to_list() == [None, None, True]
