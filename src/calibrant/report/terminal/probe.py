"""A probe on one screen."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from calibrant.report.cells import Cell
from calibrant.report.probe import PROVISIONAL, SCALE, Grid, ProbeView
from calibrant.report.terminal.screen import notes, reading, table, text
from calibrant.results.probe import ProbeResult
from calibrant.results.result import Finding

_MAX_LINES = 12
_MAX_SUBJECTS_IN_FULL = 3
_WIDE = 130


def probe_summary(result: ProbeResult, width: int) -> Iterator[RenderableType]:
    view, subjects = ProbeView(result), result.subjects
    yield from list(reading(result))[: None if subjects else -1]
    yield ""
    yield text(view.title(), "bold")
    if subjects:
        yield ""
        yield from _scores(view, width)
        yield text(f"{SCALE} Brackets: 95% intervals.", "dim")
        if any(finding.code == "provisional" for finding in result.findings):
            yield text(PROVISIONAL, "dim")
    for grid in (view.reliability("raters"), *view.correlations()):
        if grid.rows:
            yield ""
            yield _table(grid)
    if findings := [finding for finding in result.findings if finding.code != "provisional"]:
        yield ""
        yield from _notes(view, findings)


def _scores(view: ProbeView, width: int) -> Iterator[RenderableType]:
    subjects = view.result.subjects
    if len(subjects) == 1:
        yield _table(view.profile(subjects[0]))
        return
    listed = subjects if len(subjects) <= _MAX_LINES else [s for s in subjects if not s.is_person]
    yield _table(view.side_by_side(listed), stacked=width < _WIDE)
    if hidden := len(subjects) - len(listed):
        yield text(f"Each of the {hidden:,} people is in --report, --csv and --json.", "dim")


def _notes(view: ProbeView, findings: list[Finding]) -> Iterator[Text]:
    """For a few subjects, every note: each may give the reason for a missing score."""
    several = len(view.result.subjects) > 1
    is_few = len(view.result.subjects) <= _MAX_SUBJECTS_IN_FULL
    for some in [[finding] for finding in findings] if is_few else [findings]:
        yield from notes(some, name_models=several)


def _table(grid: Grid, *, stacked: bool = False) -> RenderableType:
    rows = [[_text(cell, "\n" if stacked else " ") for cell in row] for row in grid.rows]
    return table(grid.columns, rows, numeric=range(grid.names, len(grid.columns)))


def _text(cell: Cell, between: str) -> Text:
    if not cell.detail:
        return text(cell.text)
    ends = cell.detail.replace("\u00a0to\u00a0", ", ")
    return text(cell.text) + between + text(f"[{ends}]", "dim")
