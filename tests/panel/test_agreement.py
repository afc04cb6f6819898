import math

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import calibrant
from calibrant.analysis import agreement
from calibrant.analysis.agreement import AnswerMatrix
from calibrant.answers.equivalence import equivalent
from calibrant.tables.read import read_answers


def table(rows, *extra):
    return pl.DataFrame(rows, schema=["model", "item", "answer", *extra], orient="row")


def counts(frame):
    matrix = AnswerMatrix.of(read_answers(frame, texts=("answer", "question")))
    return [None if math.isnan(count) else count for count in matrix.counts()]


ANSWERS = ["Paris", "paris.", "It is Paris", "Lyon", "I don't know", "", None]


@given(
    st.dictionaries(
        st.tuples(st.sampled_from("abcd"), st.integers(0, 4)), st.sampled_from(ANSWERS), min_size=1
    )
)
def test_the_matrix_matches_a_comparison_of_every_pair(said):
    rows = [(model, item, answer) for (model, item), answer in said.items()]
    matrix = AnswerMatrix.of(read_answers(table(rows), texts=("answer",)))
    for model in matrix.models:
        positions, agrees = matrix.agreements(model)
        assert positions.tolist() == [at for at, row in enumerate(rows) if row[0] == model]
        for at, found in zip(positions, agrees, strict=True):
            _, item, answer = rows[at]
            expected = [
                equivalent(answer or "", said[mate, item] or "")
                if mate != model and (mate, item) in said
                else np.nan
                for mate in matrix.models
            ]
            np.testing.assert_array_equal(found, expected)
            mates = np.delete(found, matrix.models.index(model))
            np.testing.assert_array_equal(matrix.counts()[at], mates.sum())


def test_a_missing_row_makes_the_signal_missing_and_a_refusal_makes_it_lower():
    rows = [
        *[("a", 1, "Paris"), ("b", 1, "paris"), ("c", 1, "I don't know")],
        *[("a", 2, "Rome"), ("b", 2, "Rome")],
        *[("a", 3, "I don't know"), ("b", 3, "I don't know"), ("c", 3, None)],
    ]
    assert counts(table(rows)) == [1, 1, 0, None, None, 0, 0, 0]


def test_a_provider_error_is_no_disagreement():
    rows = [("a", 1, "B", "ok"), ("b", 1, None, "provider error")]
    rows += [("a", 2, "B", "ok"), ("b", 2, "B", "unparsed")]
    assert counts(table(rows, "status")) == [None, None, 0, 0]


def test_x_is_unparsed_among_option_letters_and_an_answer_among_words():
    def both_say(answers):
        return table([(m, item, a) for m in "ab" for item, a in enumerate(answers)])

    assert counts(both_say(["X", "A", "D"]))[:3] == [0, 1, 1]
    assert counts(both_say(["X", "Paris", "Rome"]))[:3] == [1, 1, 1]


def test_sentences_do_not_agree_by_repeating_their_question():
    question = "Rita Coolidge sang the title song for which Bond film?"
    said = ["Rita Coolidge sang the title song for Octopussy.", "Octopussy"]
    said += ["Rita Coolidge sang the title song for Flash Gordon."]
    rows = [(model, 1, answer, question) for model, answer in zip("abc", said, strict=True)]
    assert counts(table(rows, "question")) == [1, 1, 0]


def test_a_mate_with_several_samples_counts_as_one_call():
    rows = [("a", item, "A") for item in range(1000)]
    rows += [("b", item, answer) for item in range(1000) for answer in "AAAB"]
    found = counts(table(rows))[:1000]
    assert set(found) == {0, 1}
    assert np.mean(found) == pytest.approx(0.75, abs=0.05)


@pytest.mark.parametrize("samples", [1, 3])
def test_flipping_every_label_leaves_agreement_unchanged(simulated, samples):
    frame = simulated({"a": 2, "b": 1, "c": 0}, items=80, samples=samples)
    variants = [frame, frame.with_columns(~pl.col("correct")), frame.drop("correct")]
    first, *others = (calibrant.panel(each, resamples=100).signals_by_row for each in variants)
    assert first["agreement"].n_unique() == 3
    assert all(other.equals(first) for other in others)


def test_too_many_different_answers_are_refused(monkeypatch):
    monkeypatch.setattr(agreement, "MAX_COMPARISONS", 10)
    with pytest.raises(calibrant.InputError, match="limit"):
        counts(table([(f"m{at}", 1, f"answer {at}") for at in range(10)]))
