"""An audit's result, indexed for the sections that show it."""

from collections.abc import Sequence

from calibrant.report import cells
from calibrant.report.cells import Cell, Grid
from calibrant.report.html.blocks import Block
from calibrant.report.html.common import MAX_DRAWN_MODELS, table
from calibrant.report.index import Index
from calibrant.results.audit import AuditResult, Curves

MAX_DRAWN_SIGNALS = 6

Column = tuple[str, str, str | None]
"""A table column's title, metric and variant."""


class AuditView(Index):
    """Finds a result's estimates, and settles which models and signals are drawn."""

    def __init__(self, result: AuditResult) -> None:
        super().__init__(result)
        self.result = result
        self.models = [verdict.model for verdict in result.verdicts]
        self.drawn_models = self.models[:MAX_DRAWN_MODELS]
        relied_on = {verdict.signal for verdict in result.verdicts}
        by_use = sorted(result.signals, key=lambda signal: signal not in relied_on)
        self.drawn_signals = [s for s in result.signals if s in by_use[:MAX_DRAWN_SIGNALS]]
        self._curves = {(curve.model, curve.signal): curve for curve in result.curves}

    def curves(self, signal: str) -> list[Curves]:
        return [self._curves[m, signal] for m in self.drawn_models if (m, signal) in self._curves]

    def left_out(self) -> str:
        """What the figures have no room for."""
        models = cells.shown_of(MAX_DRAWN_MODELS, len(self.models), "models, the most usable")
        signals = cells.shown_of(MAX_DRAWN_SIGNALS, len(self.result.signals), "signals")
        return f"{models} {signals}".strip()

    def name(self, stem: str, signal: str | None) -> str:
        """A figure's name. Signals go by number, since their own names may not suit a file."""
        if signal is None or len(self.result.signals) == 1:
            return stem
        return f"{stem}-signal-{self.result.signals.index(signal) + 1}"

    def title(self, title: str, signal: str | None) -> str:
        return (
            title
            if signal is None or len(self.result.signals) == 1
            else f"{title} (signal: {signal})"
        )

    def subject(self, model: str, signal: str | None) -> Cell:
        return Cell(model, signal if signal and len(self.result.signals) > 1 else "")

    def table(self, summary: str, columns: Sequence[Column]) -> list[Block]:
        """A row for each model and signal, less the rows and columns that would be empty."""
        alone = len(self.models) == 1
        found = [
            (
                Cell(signal) if alone else self.subject(model, signal),
                [self.get(model, signal, m, v) for _, m, v in columns],
            )
            for model in self.models
            for signal in self.result.signals
        ]
        found = [(subject, row) for subject, row in found if any(row)]
        filled = [at for at in range(len(columns)) if any(row[at] for _, row in found)]
        titles = ["Signal" if alone else "Model", *(columns[at][0] for at in filled)]
        rows = [[subject, *(cells.cell(row[at]) for at in filled)] for subject, row in found]
        return table(Grid(titles, rows, title=summary))
