"""The terminal summary of `calibrant score`."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from calibrant.report.cells import Cell, shown_of
from calibrant.report.score import ScoringView
from calibrant.report.terminal import screen
from calibrant.results.score import SCORE, ScoringResult

_MAX_ROWS = 15
_MAX_CALLS = 5
_SUSPECT_WIDTH = 60


def scoring_summary(result: ScoringResult) -> Iterator[RenderableType]:
    view = ScoringView(result)
    yield screen.text(
        f"Read {result.sources[0].name}; scored {result.scored:,} of {result.rows.read:,} rows "
        f"with {result.surrogate} at {result.revision[:12]}.",
        "dim",
    )
    yield from (Text(), screen.text(view.title(), "bold"), screen.text(view.lead()))
    yield from _table(*view.signals())
    for column in result.slicings:
        yield from _table(*view.slices(column, [SCORE, *result.baselines]), prefix="AUROC by ")
    if result.least_trusted:
        rows = [
            [
                screen.text(call.name),
                screen.text(f"{call.score:.3f}"),
                screen.text(call.suspect[:_SUSPECT_WIDTH], "yellow"),
                screen.text(call.why),
            ]
            for call in result.least_trusted[:_MAX_CALLS]
        ]
        yield Text()
        yield screen.table(["Least trusted", "Score", "Suspect", "Why"], rows, numeric=[1])
    if result.findings:
        yield Text()
        yield from screen.notes(result.findings, name_models=False)


def _table(
    columns: Sequence[str], rows: Sequence[Sequence[Cell]], prefix: str = ""
) -> Iterator[RenderableType]:
    if rows:
        texts = (list(map(screen.cell, row)) for row in rows[:_MAX_ROWS])
        yield Text()
        yield screen.table([prefix + columns[0], *columns[1:]], texts)
    if note := shown_of(_MAX_ROWS, len(rows), "values"):
        yield screen.text(note, "dim")
