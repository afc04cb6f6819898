"""The terminal summary of `calibrant feedback`."""

from collections.abc import Iterator

from rich.console import RenderableType

from calibrant.report import feedback
from calibrant.report.terminal import screen
from calibrant.results.feedback import FeedbackResult


def feedback_summary(result: FeedbackResult) -> Iterator[RenderableType]:
    return screen.spaced(
        screen.reading(result),
        screen.heading(feedback.title(result), feedback.lead(result)),
        screen.grid(feedback.arms(result)),
        screen.grid(feedback.contrasts(result)),
        screen.notes(result.findings[1:], name_models=False),
    )
