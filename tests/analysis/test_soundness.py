import numpy as np
import polars as pl
import pytest

import calibrant

ROWS = 200


@pytest.fixture
def sound():
    rng = np.random.default_rng(3)
    confidence = rng.choice([0.5, 0.7, 0.9], ROWS)
    correct = rng.random(ROWS) < confidence
    return pl.DataFrame({"item": range(ROWS), "confidence": confidence, "correct": correct})


def outcomes(frame):
    return {check.name: check.outcome for check in calibrant.audit(frame, resamples=100).checks}


def in_first(count, value, otherwise):
    return pl.when(pl.col("item") < count).then(pl.lit(value)).otherwise(otherwise)


def test_sound_rows_pass_all_that_can_be_checked(sound):
    assert outcomes(sound) == {
        "parse_rate": "passed",
        "signal_varies": "passed",
        "rows_graded": "passed",
        "distinct_items": "passed",
        "grader_validated": "unchecked",
    }
    assert outcomes(sound.drop("item"))["distinct_items"] == "unchecked"


@pytest.mark.parametrize(
    ("damage", "flagged"),
    [
        ({"confidence": in_first(10, None, "confidence")}, []),
        ({"confidence": in_first(11, None, "confidence")}, ["parse_rate"]),
        ({"confidence": pl.lit(0.9)}, ["signal_varies"]),
        ({"correct": in_first(11, None, "correct")}, ["rows_graded"]),
        ({"status": in_first(11, "truncated", pl.lit("ok"))}, ["rows_graded"]),
        ({"item": pl.col("item") // 2}, ["distinct_items"]),
        ({"grade_certainty": in_first(11, "doubtful", pl.lit("sure"))}, ["grader_validated"]),
    ],
)
def test_each_fault_trips_its_own_check(sound, damage, flagged):
    found = outcomes(sound.with_columns(**damage))
    assert [name for name, outcome in found.items() if outcome == "flagged"] == flagged


@pytest.mark.parametrize(
    ("labelled", "disputed", "outcome"),
    [(100, 3, "passed"), (100, 15, "flagged"), (10, 0, "flagged")],
)
def test_grades_are_validated_by_enough_labels_that_agree(sound, labelled, disputed, outcome):
    theirs = pl.when(pl.col("item") < labelled).then(
        pl.col("correct") ^ (pl.col("item") < disputed)
    )
    assert outcomes(sound.with_columns(human_label=theirs))["grader_validated"] == outcome


def test_a_grader_that_misses_rare_errors_is_flagged(sound):
    lenient = sound.with_columns(correct=pl.col("item") > 0, human_label=pl.col("item") >= 10)
    check = calibrant.audit(lenient, resamples=100).checks[-1]
    assert check.outcome == "flagged"
    assert "191 of 200" in check.text
    assert "only 1 of the 10 marked wrong" in check.text


def test_a_flag_stands_beside_the_verdict(sound):
    flat = sound.with_columns(model=pl.lit("flat"), confidence=pl.lit(0.9))
    alone = str(calibrant.audit(flat))
    assert "! Varying signal: every confidence is 0.9" in alone
    both = str(calibrant.audit([flat, sound.with_columns(model=pl.lit("sound"))]))
    marked = [line.split()[0] for line in both.splitlines() if " too weak !" in line]
    assert marked == ["flat"]
    assert "varying signal flagged for 1 model" in both


def test_a_model_is_measured_on_the_signals_that_it_has(sound):
    stated = [sound.with_columns(model=pl.lit(name)) for name in "ab"]
    other = sound.with_columns(model=pl.lit("c")).rename({"confidence": "logprob"})
    bare = sound.drop("confidence").with_columns(model=pl.lit("d"))
    result = calibrant.audit([*stated, other, bare], resamples=100)
    assert {(each.model, each.signal) for each in result.estimates} == {
        ("a", "confidence"),
        ("b", "confidence"),
        (None, "confidence"),
        ("c", "logprob"),
        ("d", None),
    }
    assert result.estimate("accuracy", model="d").value == pytest.approx(sound["correct"].mean())
    assert not any(each.variant == "excluded_bounds" for each in result.estimates)
