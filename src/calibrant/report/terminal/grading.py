"""The terminal summary of `calibrant grade`."""

from collections.abc import Iterator

from rich.console import RenderableType

from calibrant.report.grading import GradingView
from calibrant.report.terminal import screen
from calibrant.results.grading import GradingResult

_MAX_ROWS = 40


def grading_summary(result: GradingResult) -> Iterator[RenderableType]:
    view = GradingView(result)
    return screen.spaced(
        screen.reading(result),
        screen.heading(view.title()),
        screen.grid(view.models(), _MAX_ROWS),
        screen.grid(view.comparisons()),
        screen.notes(result.findings, name_models=len(result.models) > 1),
    )
