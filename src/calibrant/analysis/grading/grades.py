"""A grade for each row of a table of answers."""

import polars as pl

from calibrant.answers.grading import grade_answer
from calibrant.stats.resample import Resampler
from calibrant.tables.answers import Answers, Status
from calibrant.tables.copies import SPOT_CHECK_COLUMN

_GRADE = {"correct": pl.Boolean, "rule": pl.String, "doubtful": pl.Boolean, "refusal": pl.Boolean}


def grade_rows(answers: Answers) -> pl.DataFrame:
    """`correct`, `rule`, `doubtful` and `refusal`. A failed or cut-off request has no grade."""
    frame = answers.frame
    questions = frame["question"].to_list() if "question" in frame else [None] * frame.height
    texts = zip(frame["answer"].to_list(), frame["gold"].to_list(), questions, strict=True)
    rows = [grade_answer(answer, golds or (), question=asked) for answer, golds, asked in texts]
    grades = pl.DataFrame(dict(zip(_GRADE, zip(*rows, strict=True), strict=True)), _GRADE)

    status = frame["status"].cast(pl.String)
    cut_short = status == Status.TRUNCATED.value
    if "signal:confidence" in frame:  # the confidence comes last, so the answer before it is whole
        cut_short &= frame["signal:confidence"].is_null()
    failed = cut_short | (status == Status.PROVIDER_ERROR.value)
    refused = (status == Status.REFUSAL.value) & ~grades["correct"].fill_null(False)
    return grades.with_columns(
        correct=pl.when(~failed).then("correct"),
        rule=pl.when(failed).then(status).otherwise("rule"),
        doubtful=pl.col("doubtful") & ~failed,
        refusal=pl.col("refusal") | refused,
    )


def graded_columns(grades: pl.DataFrame) -> pl.DataFrame:
    """The columns that a graded file gains."""
    certainty = pl.when("doubtful").then(pl.lit("doubtful")).otherwise(pl.lit("sure"))
    return grades.select(
        "correct",
        grade_rule="rule",
        grade_certainty=pl.when(pl.col("correct").is_not_null()).then(certainty),
        refusal="refusal",
    )


def spot_check(answers: Answers, grades: pl.DataFrame, size: int, seed: int) -> pl.DataFrame:
    """Graded rows drawn at random, with the grade hidden and an empty column for a person's."""
    shown = [name for name in ("item", "question", "gold", "answer") if name in answers.frame]
    rows = (
        answers.frame.filter(grades["correct"].is_not_null())
        .select(shown)
        .with_columns(pl.col("gold").list.join(" | "))
        .sort(shown)
    )
    chosen = Resampler(seed=seed).rng("spot check").permutation(rows.height)[:size]
    return rows[chosen].with_columns(pl.lit(None, pl.String).alias(SPOT_CHECK_COLUMN))
