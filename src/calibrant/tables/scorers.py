"""A harness's scores as labels, checked against the totals that the harness recorded."""

from collections.abc import Iterator
from typing import cast

import polars as pl

from calibrant.results.result import Finding
from calibrant.results.wording import counted, percent
from calibrant.tables.cells import Column
from calibrant.tables.raw import Log, quote, quote_all


def full_marks(column: Column) -> pl.Series:
    """An answer is right only with a score of 1."""
    credit = column.numbers()[0]
    column.reject(
        (credit < 0) | (credit > 1),
        "is not a score from 0 to 1, so it cannot say whether the answer is right. "
        "Choose another with --map correct=SCORER.",
    )
    return credit == 1


def findings(column: Column, log: Log) -> Iterator[Finding]:
    """Which score was taken, what became of partial credit, and any gap from the log's total."""
    scores = (*log.scores, *log.ratings)
    if column.name not in scores:
        return
    name, score = column.table.name, quote(column.name)
    credit = column.numbers()[0].drop_nulls()
    if credit.is_empty():
        return
    mean = cast(float, credit.mean())
    if others := [other for other in scores if other != column.name]:
        text = (
            f"The labels of {name} are its score {score}. It also has {quote_all(others, 8)}: "
            f"choose with --map correct={others[0]}."
        )
        yield Finding(model=None, code="several_scorers", text=text)
    if partial := int(((credit > 0) & (credit < 1)).sum()):
        text = (
            f"In {name}, {score} gives partial credit to {counted(partial, 'answer')}. Only full "
            f"marks count as right here; with partial credit, the mean is {percent(mean, 1)}."
        )
        yield Finding(model=None, code="partial_credit", text=text)
    recorded = log.scores.get(column.name)
    if recorded is not None and abs(recorded - mean) > 1e-6:
        text = (
            f"The harness recorded {percent(recorded, 1)} for {score}, but the "
            f"{counted(len(credit), 'scored answer')} in {name} give {percent(mean, 1)}. "
            f"{log.why_totals_differ}"
        )
        yield Finding(model=None, code="accuracy_differs", text=text.strip())
