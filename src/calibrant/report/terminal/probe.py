"""A probe on one screen."""

from collections.abc import Iterator

from rich.columns import Columns
from rich.console import RenderableType
from rich.text import Text

from calibrant.report.probe import PROVISIONAL, SCALE, Grid, ProbeView
from calibrant.report.terminal.screen import cell, notes, reading, table, text
from calibrant.results.probe import ProbeResult, Task
from calibrant.results.result import Finding

_MAX_LINES = 12
_MAX_SUBJECTS_IN_FULL = 3
_WIDE = 150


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
    grid = view.side_by_side(listed)
    if width >= _WIDE:
        yield _table(grid)
    else:  # eight columns would be cut, and digits with them
        for name, tier, *scores in grid.rows:
            yield text(name.text, "bold") + text(f"  {tier.text}")
            yield Columns(
                (
                    text(f"{task:>12} ") + cell(score)
                    for task, score in zip(Task, scores, strict=True)
                ),
                equal=True,
            )
    if hidden := len(subjects) - len(listed):
        yield text(f"Each of the {hidden:,} people is in --report, --csv and --json.", "dim")


def _notes(view: ProbeView, findings: list[Finding]) -> Iterator[Text]:
    """Each model's dissociations in full, and for a few subjects every other note too."""
    subjects = view.result.subjects
    models = {each.name for each in subjects if not each.is_person}
    is_few, rest = len(subjects) <= _MAX_SUBJECTS_IN_FULL, []
    for finding in findings:
        if is_few or (finding.code == "dissociation" and finding.model in models):
            yield from notes([finding], name_models=len(subjects) > 1)
        else:
            rest.append(finding)
    yield from notes(rest, name_models=True)


def _table(grid: Grid) -> RenderableType:
    rows = (list(map(cell, row)) for row in grid.rows)
    return table(grid.columns, rows, numeric=range(grid.names, len(grid.columns)))
