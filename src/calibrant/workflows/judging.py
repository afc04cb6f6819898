"""Putting a table's doubtful grades to a model judge."""

from collections.abc import Iterator
from pathlib import Path

import polars as pl

from calibrant.answers.grading import Grade
from calibrant.results.result import Finding
from calibrant.results.wording import counted
from calibrant.runs.judge import Judge, judged
from calibrant.runs.limits import Limits
from calibrant.runs.plan import Job
from calibrant.runs.receipts import Receipts
from calibrant.runs.roster import open_models
from calibrant.runs.runner import run
from calibrant.store.journal import Journal
from calibrant.tables.answers import Answers


def judge_doubtful(
    answers: Answers,
    grades: pl.DataFrame,
    *,
    spec: str,
    base_url: str | None,
    folder: Path,
    limits: Limits,
    quiet: bool,
) -> tuple[pl.DataFrame, list[Finding]]:
    """The grades with the judge's in place of the doubtful ones, and what to say of that."""
    judge = Judge(spec, open_models([spec], base_url)[spec])
    places = grades["doubtful"].arg_true()
    if places.is_empty():
        text = f"No grade is doubtful, so {spec} was not asked."
        return grades, [Finding(model=None, code="judged", text=text)]

    def jobs() -> Iterator[Job]:
        for row in answers.frame[places].iter_rows(named=True):
            yield judge.job(row["answer"], row["gold"], row.get("question"))

    run(jobs(), folder, limits, total=len(places), label="Judging", quiet=quiet)
    with Journal.reading(folder) as journal:
        receipts = Receipts(journal)
        verdicts = [
            judged(Grade(*by_rule), receipts.get(spec, job))
            for by_rule, job in zip(grades[places].iter_rows(), jobs(), strict=True)
        ]
    settled = pl.DataFrame(verdicts, grades.schema, orient="row")
    unclear = settled["correct"].null_count()
    text = f"{spec} judged {counted(len(places), 'doubtful answer')}."
    text += f" It gave no clear verdict on {unclear:,}, left ungraded." if unclear else ""
    merged = [column.clone().scatter(places, settled[column.name]) for column in grades]
    return pl.DataFrame(merged), [
        Finding(model=None, code="judged", text=text),
        *receipts.findings(),
    ]
