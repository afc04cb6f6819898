"""A grade for each row of a table of answers."""

import polars as pl

from calibrant.stats.resample import Resampler
from calibrant.tables.answers import Answers
from calibrant.tables.copies import SPOT_CHECK_COLUMN
from calibrant.tables.grades import grade_columns


def grade_rows(answers: Answers) -> pl.DataFrame:
    """`correct`, `rule`, `doubtful` and `refusal`. A failed or cut-off request has no grade."""
    frame = answers.frame
    questions = frame.get_column("question", default=None)
    confidence = frame.get_column("signal:confidence", default=None)
    return grade_columns(frame["answer"], frame["gold"], questions, frame["status"], confidence)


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
