"""The terminal summary of `calibrant grade`."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from calibrant.report.cells import shown_of
from calibrant.report.grading import GradingView, Grid
from calibrant.report.terminal import screen
from calibrant.results.grading import GradingResult

_MAX_ROWS = 40


def grading_summary(result: GradingResult) -> Iterator[RenderableType]:
    view = GradingView(result)
    yield from screen.reading(result)
    yield Text()
    yield screen.text(view.title(), "bold")
    for grid in (view.models(), view.comparisons()):
        if grid.rows:
            yield from (Text(), *_table(grid))
    if result.findings:
        yield Text()
        yield from screen.notes(result.findings, name_models=len(result.models) > 1)


def _table(grid: Grid) -> Iterator[RenderableType]:
    yield screen.table(grid.columns, (list(map(screen.cell, row)) for row in grid.rows[:_MAX_ROWS]))
    if note := shown_of(_MAX_ROWS, len(grid.rows), "models"):
        yield screen.text(note, "dim")
