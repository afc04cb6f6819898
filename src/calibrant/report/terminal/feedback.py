"""The terminal summary of `calibrant feedback`."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from calibrant.report import feedback
from calibrant.report.terminal import screen
from calibrant.results.feedback import FeedbackResult


def feedback_summary(result: FeedbackResult) -> Iterator[RenderableType]:
    verdict, *others = result.findings
    yield from screen.reading(result)
    yield from (Text(), screen.text(verdict.text, "bold"), screen.text(feedback.lead(result)))
    for columns, rows in (feedback.arms(result), feedback.contrasts(result)):
        yield from (Text(), screen.table(columns, (list(map(screen.cell, row)) for row in rows)))
    if others:
        yield Text()
        yield from screen.notes(others, name_models=False)
