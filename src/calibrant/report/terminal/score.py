"""The terminal summary of `calibrant score`."""

from collections.abc import Iterator, Sequence

from rich.console import RenderableType

from calibrant.report.score import ScoringView
from calibrant.report.terminal import screen
from calibrant.results.score import SCORE, DoubtedCall, ScoringResult

_MAX_CALLS = 5
_SUSPECT_WIDTH = 60


def scoring_summary(result: ScoringResult) -> Iterator[RenderableType]:
    view, signals = ScoringView(result), [SCORE, *result.baselines]
    read = (
        f"Read {result.sources[0].name}; scored {result.scored:,} of {result.rows.read:,} rows "
        f"with {result.surrogate} at {result.revision[:12]}."
    )
    return screen.spaced(
        [screen.text(read, "dim")],
        screen.heading(view.title(), view.lead()),
        screen.grid(view.signals()),
        *(
            screen.grid(view.slices(column, signals), screen.MAX_LINES)
            for column in result.slicings
        ),
        _least_trusted(result.least_trusted[:_MAX_CALLS]),
        screen.notes(result.findings, name_models=False),
    )


def _least_trusted(calls: Sequence[DoubtedCall]) -> Iterator[RenderableType]:
    rows = [
        [
            screen.text(call.name),
            screen.text(f"{call.score:.3f}"),
            screen.text(call.suspect[:_SUSPECT_WIDTH], "yellow"),
            screen.text(call.why),
        ]
        for call in calls
    ]
    if rows:
        yield screen.table(["Least trusted", "Score", "Suspect", "Why"], rows, numeric=[1])
