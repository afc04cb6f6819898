"""A grade by rule for each row."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice, repeat

import polars as pl

from calibrant.answers.grading import Grade, grade_answer
from calibrant.tables.answers import NO_REPLY, Status

_GRADE = {"correct": pl.Boolean, "rule": pl.String, "doubtful": pl.Boolean, "refusal": pl.Boolean}


def grade_columns(
    answers: pl.Series,
    golds: pl.Series,
    questions: pl.Series | None,
    status: pl.Series,
    confidence: pl.Series | None,
) -> pl.DataFrame:
    """`correct`, `rule`, `doubtful` and `refusal`. A failed or cut-off request has no grade."""
    status = status.cast(pl.String)
    has_confidence = status.is_null() if confidence is None else confidence.is_not_null()
    # A blank with no confidence, where other rows have one, is more likely a request that failed.
    said_nothing = (status == Status.ANSWERED.value) & (has_confidence | (not has_confidence.any()))
    answers = answers.zip_with(~said_nothing, answers.fill_null(""))
    asked = repeat(None) if questions is None else questions.to_list()
    grades = _graded(zip(answers.to_list(), _as_tuples(golds), asked, strict=False))

    # The confidence comes last, so the answer before it is whole.
    cut_short = (status == Status.TRUNCATED.value) & ~has_confidence
    failed = cut_short | status.is_in(NO_REPLY)
    refused = (status == Status.REFUSAL.value) & ~grades["correct"].fill_null(False)
    return grades.with_columns(
        correct=pl.when(~failed).then("correct"),
        rule=pl.when(failed).then(status).otherwise("rule"),
        doubtful=pl.col("doubtful") & ~failed,
        refusal=pl.col("refusal") | refused,
    )


def _as_tuples(golds: pl.Series) -> Iterator[tuple[str, ...]]:
    """Far quicker than `to_list`, which makes a series of each cell."""
    aliases = iter(golds.explode(empty_as_null=True).drop_nulls().to_list())
    return (
        tuple(islice(aliases, n)) for n in golds.list.drop_nulls().list.len().fill_null(0).to_list()
    )


def _graded(rows: Iterable[tuple[str | None, tuple[str, ...], str | None]]) -> pl.DataFrame:
    """Grades each distinct row once, and keeps only a number for each row."""
    kinds: dict[Grade, int] = {}

    @lru_cache(maxsize=1 << 16)
    def kind(answer: str | None, golds: tuple[str, ...], question: str | None) -> int:
        return kinds.setdefault(grade_answer(answer, golds, question=question), len(kinds))

    codes = pl.Series([kind(*row) for row in rows], dtype=pl.UInt32)
    return pl.DataFrame([tuple(grade) for grade in kinds], _GRADE, orient="row")[codes]
