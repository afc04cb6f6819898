"""A probe on one screen."""

from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from calibrant.report.cells import Cell, Grid
from calibrant.report.probe import PROVISIONAL, SCALE, ProbeView, task_name
from calibrant.report.terminal import screen
from calibrant.report.terminal.screen import notes, text
from calibrant.results.probe import ProbeResult, Task
from calibrant.results.result import Finding

_MAX_SUBJECTS_IN_FULL = 3
_WIDE = 150
_TASK_WIDTH, _SUBJECT_WIDTH = 28, 17


def probe_summary(result: ProbeResult, width: int) -> Iterator[RenderableType]:
    view, subjects = ProbeView(result), result.subjects
    return screen.spaced(
        list(screen.reading(result))[: None if subjects else -1],
        screen.heading(view.title()),
        _scores(view, width) if subjects else (),
        *map(screen.grid, (view.reliability("raters"), *view.correlations())),
        _notes(view, [finding for finding in result.findings if finding.code != "provisional"]),
    )


def _scores(view: ProbeView, width: int) -> Iterator[RenderableType]:
    subjects = view.result.subjects
    listed = [s for s in subjects if len(subjects) <= screen.MAX_LINES or not s.is_person]
    if len(subjects) == 1:
        yield from screen.grid(view.profile(subjects[0]))
    elif width >= _WIDE:
        yield from screen.grid(view.side_by_side(listed))
    else:
        yield from screen.spaced(*map(screen.grid, _turned(view.side_by_side(listed), width)))
    if hidden := len(subjects) - len(listed):
        yield text(f"Each of the {hidden:,} people is in --report, --csv and --json.", "dim")
    yield text(f"{SCALE} {screen.BRACKETS}", "dim")
    if any(finding.code == "provisional" for finding in view.result.findings):
        yield text(PROVISIONAL, "dim")


def _turned(grid: Grid, width: int) -> Iterator[Grid]:
    """With the tasks down the side, and as many subjects across as there is room for."""
    across = max(1, (width - _TASK_WIDTH) // _SUBJECT_WIDTH)
    names = screen.model_names((row[0].text for row in grid.rows), width)
    sides = [Cell(side) for side in ("Tier", *map(task_name, Task))]
    for start in range(0, len(grid.rows), across):
        subjects, *rows = zip(*grid.rows[start : start + across], strict=True)
        columns = ["Subject", *(names[subject.text] for subject in subjects)]
        yield Grid(columns, [[side, *row] for side, row in zip(sides, rows, strict=True)])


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
