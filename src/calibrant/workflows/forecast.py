"""A dry run of any plan."""

from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from rich.console import RenderableType

from calibrant.report.html.page import Page
from calibrant.report.html.run import forecast_page
from calibrant.report.terminal.run import forecast_summary
from calibrant.results.result import Finding, RowCounts
from calibrant.results.run import ForecastResult, ModelForecast
from calibrant.runs.barrier import Barrier
from calibrant.runs.plan import Job, preview
from calibrant.workflows.outputs import Outputs


class Forecast(Outputs, ForecastResult):
    """The calls that a run would make, and their tokens."""

    def _page(self) -> Page:
        return forecast_page(self)

    def _summary(self, width: int) -> Iterator[RenderableType]:
        return forecast_summary(self)


def forecast(
    plan: Iterable[Job | Barrier], folder: Path, *, rows: int, findings: Sequence[Finding] = ()
) -> Forecast:
    return Forecast(
        rows=RowCounts(read=rows, used=rows, excluded={}),
        estimates=[],
        findings=findings,
        sources=[],
        seed=0,
        resamples=0,
        forecasts=[
            ModelForecast(model=name, **vars(counts))
            for name, counts in preview(plan, folder).items()
        ],
    )
