"""Roles, labels, signals, scales and items."""

import polars as pl
import pytest

from calibrant.tables.answers import Signal
from calibrant.tables.read import read_answers


def answers(**columns):
    height = len(next(iter(columns.values())))
    return pl.DataFrame({"correct": [True] * height} | columns)


def column(name, data, **options):
    return read_answers(data, **options).frame[name].to_list()


def confidence(values, **options):
    return column("signal:confidence", answers(confidence=values), **options)


def test_a_roles_own_name_wins_and_id_is_the_last_resort():
    frame = answers(confidence=[0.1], stated_confidence=[0.2], id=["a"], question_id=["b"])
    assert column("signal:confidence", frame) == [0.1]
    assert column("item", frame) == ["b"]
    assert column("item", frame.drop("question_id")) == ["a"]


def test_two_candidates_need_a_map_only_where_the_role_is_used(refusal):
    frame = answers(conf=[0.1], parsed_confidence=[0.2], target=["a"], aliases=["b"], score=[3])
    message = refusal(frame)
    assert all(part in message for part in ("'conf'", "'parsed_confidence'", "--map confidence="))
    assert column("signal:confidence", frame, columns={"Confidence": "Parsed Confidence"}) == [0.2]
    assert column("signal:score", frame, signals=["score"]) == [3]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"columns": {"truth": "correct"}}, "no role 'truth'"),
        ({"columns": {"correct": "ok"}}, "no column 'ok'"),
        ({"signals": ["entrpy"]}, "Did you mean 'entropy'"),
        ({"by": ["topic"]}, "--by topic"),
        ({"signals": ["correct"]}, "label or the gold answer"),
        ({"signals": ["Target"]}, "label or the gold answer"),
        ({"signals": ["entropy"], "columns": {"gold": "entropy"}}, "label or the gold answer"),
        ({"columns": {"confidence": "correct"}}, "label or the gold answer"),
        ({"scale": "percent"}, "LOW-HIGH"),
        ({"scale": "10-1"}, "LOW-HIGH"),
        ({"scale": {"entropy": "0-1"}}, "add --signal entropy"),
    ],
)
def test_bad_options(options, cause, refusal):
    assert cause in refusal(answers(confidence=[0.5], entropy=[2.0], target=[1]), **options)


def test_a_label_may_be_any_spelling_of_one_or_zero():
    labels = ["1E+00", "0E+00", "1,00E+00", "0.000e0", "+1", "-0", "\uff11", "No."]
    assert column("correct", answers(correct=labels)) == [True, False] * 4


def test_an_input_without_the_chosen_signal_is_not_told_to_add_a_confidence():
    read = read_answers([answers(p=[0.5]), answers(confidence=[0.5])], signals=["p"])
    assert [finding.text for finding in read.findings] == [
        "frame 2 has none of the signals in use ('p'). Add such a column, or leave that input out."
    ]


@pytest.mark.parametrize("label", [0.5, 2, "P", "0.5", "10"])
def test_anything_else_is_not_a_label(label, refusal):
    assert "position 1, column 'correct'" in refusal(answers(correct=[None, label]))


def test_no_labels_or_no_signal_is_a_finding_and_neither_is_an_error(refusal):
    frame = pl.DataFrame({"ok": ["yes", "no"], "p": [0.2, 0.4], "note": ["a", "b"]})
    unlabelled = read_answers(frame, signals=["p"])
    assert unlabelled.frame["correct"].to_list() == [None, None]
    assert [(f.code, f.text.split(":")[-1]) for f in unlabelled.findings] == [
        ("no_labels", " 'ok'.")
    ]
    unscored = read_answers(frame, columns={"correct": "ok"})
    assert not unscored.signals
    assert [(f.code, f.text.split(":")[-1]) for f in unscored.findings] == [("no_signal", " 'p'.")]
    assert "--map correct=" in refusal(frame)


def test_which_signals_are_read_and_which_are_probabilities():
    frame = answers(stated_confidence=[80], Agreement=[0.5], log_odds=[-1.0], p=[0.5])

    def signals(**options):
        return read_answers(frame, **options).signals

    stated = Signal("confidence", True, (0, 100))
    assert signals() == [stated, Signal("agreement", False)]
    assert signals(signals=["Stated Confidence", "confidence"]) == [stated]
    assert signals(signals=["log odds"]) == [Signal("log odds", False)]
    assert signals(signals=["p"], scale="0-1") == [Signal("p", True, (0, 1))]
    assert signals(signals=["confidence", "p"], scale="0-100") == [stated, Signal("p", False)]
    assert signals(signals=["confidence", "p"], scale={"P": "0-1"}) == [
        stated,
        Signal("p", True, (0, 1)),
    ]


def test_scales_are_exact_in_decimal():
    assert confidence(list(range(101))) == [float(f"{n}e-2") for n in range(101)]
    assert confidence([33.3, 57.7]) == [0.333, 0.577]
    assert confidence(pl.Series([0.3, 0.7, None], dtype=pl.Float32)) == [0.3, 0.7, None]
    assert confidence(pl.Series(["0.30"]).cast(pl.Decimal(5, 2))) == [0.3]
    assert confidence([1, 10], scale="1-10") == [0, 1]
    assert confidence([-1, 0, 1], scale="-1-1") == [0, 0.5, 1]
    assert confidence(["1%", "0.5%"]) == [0.01, 0.005]


@pytest.mark.parametrize(
    ("values", "scale", "cause"),
    [
        ([1, 7], None, "--scale 1-10"),
        ([0.9, 1.7, 0.8], None, "if it is a total"),
        ([50, 101], None, "outside the scale 0-100"),
        ([0.5, -0.1], None, "outside the scale 0-1"),
        ([5, 0], "1-10", "outside the scale 1-10"),
        (["85%", "0.85"], None, "no % sign"),
        (["0", "5%"], "0-10", "is a percentage"),
        ([0.9, 85.0, 0.8], None, "most values"),
        ([0.5, float("inf")], None, "infinite"),
        (["0.5", "high"], None, "not a number"),
    ],
)
def test_bad_confidences_name_their_row(values, scale, cause, refusal):
    message = refusal(answers(confidence=values), scale=scale)
    assert "position 1" in message
    assert cause in message


@pytest.mark.parametrize("scale", [None, "0-100"])
def test_one_model_on_another_scale_is_an_error(scale, refusal):
    frame = answers(model=["a", "a", "b", "b"], confidence=[90.0, 80.0, 0.9, 1.0])
    assert "all values of 'b'" in refusal(frame, scale=scale)


def test_a_rare_fraction_among_percentages_is_a_percentage_and_is_pointed_out():
    read = read_answers(answers(confidence=[0.5, 80.0, 90.0]))
    assert read.frame["signal:confidence"].to_list() == [0.005, 0.8, 0.9]
    assert [finding.code for finding in read.findings] == ["doubtful_scale"]


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1,234", "0,5"], [1.234, 0.5]),
        (["1,234", "0.5"], [1234, 0.5]),
        (["−1.234,5", "1.000", "1 234,5"], [-1234.5, 1000, 1234.5]),
        (["0,85", "0.9", "NA"], [0.85, 0.9, None]),
    ],
)
def test_decimal_and_thousands_marks(cells, values):
    assert column("signal:s", answers(s=cells), signals=["s"]) == values


def test_a_mark_that_could_be_either_is_an_error(refusal):
    assert "thousands" in refusal(answers(s=["1,234", "7"]), signals=["s"])


def test_each_file_has_its_own_scale_columns_and_model(save):
    files = [
        save("conf,correct,entropy,topic\n80,1,2,law\n", "a/run.csv"),
        save('{"confidence": 0.5, "is_correct": false}', "b/run.jsonl"),
        save("confidence,correct\n.1,1\n", "a/other.csv"),
    ]
    read = read_answers(files, signals=["confidence", "entropy"], by=["topic"])
    assert read.frame.drop("status").rows() == [
        ("a/run", True, 0.8, 2.0, "law"),
        ("b/run", False, 0.5, None, "(blank)"),
        ("other", True, 0.1, None, "(blank)"),
    ]
    assert read.frame["model"].dtype == pl.Enum(["a/run", "b/run", "other"])
    assert column("model", answers(confidence=[0.5])) == ["model"]


def test_an_id_is_the_same_item_in_every_format(save):
    inputs = [answers(id=[7, 10]), answers(id=[7.0, None]), save("id,correct\n7,1\n07,1\n")]
    assert column("item_code", inputs) == [2, 1, 2, 3, 2, 0]


def test_items_are_coded_only_where_one_repeats():
    assert "item_code" not in read_answers(answers(id=["a", "b", None, ""])).frame.columns
    assert "item" not in read_answers(answers(confidence=[0.5])).frame.columns
    assert column("item_code", answers(question=["Why?", "How?", "Why? "])) == [1, 0, 1]


def test_status_and_refusals():
    frame = answers(status=["OK", "provider_error", None, "error"], refused=["no", "no", "yes", ""])
    assert column("status", frame) == ["answered", "provider error", "refusal", "provider error"]
    other = read_answers(answers(status=["pass", "error"], refusal=["I cannot", None]))
    assert other.frame["status"].to_list() == ["answered", "answered"]
    assert other.sources[0].columns == {"correct": "correct"}


@pytest.mark.parametrize(
    "other", ["abe", "Abe.", "Abe\0", "A\tbe", "\x1b[32mAbe\x1b[0m", "**Abe**"]
)
def test_names_that_look_alike_are_pointed_out(other):
    read = read_answers(answers(model=["Abe", other], confidence=[0.1, 0.2]), by=["model"])
    assert [finding.code for finding in read.findings] == ["similar_names"]
