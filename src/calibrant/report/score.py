"""What the terminal and the page both say of scored calls."""

from collections.abc import Sequence

from calibrant.report import cells
from calibrant.report.cells import Cell, Grid, Metric
from calibrant.report.index import Index
from calibrant.results.result import Measurement, Slice
from calibrant.results.score import LENGTH, RANKED_LAST, SCORE, ScoringResult
from calibrant.results.wording import counted

ACCEPTED = Metric("Accuracy at 50% coverage", cells.percent)
NAMES = {
    SCORE: "Score",
    "argument_logprob": "Argument mean",
    "worst_argument_logprob": "Worst argument",
    "call_logprob": "Call mean",
    "request_pmi": "Request PMI",
    "verdict_logodds": "Verdict",
    "tool_logprob": "Tool choice",
    "completeness": "Completeness",
    "schema_valid": "Schema validity",
    LENGTH: "Length",
    "confidence": "Stated confidence",
    "self_consistency": "Self-consistency",
}


class ScoringView:
    def __init__(self, result: ScoringResult) -> None:
        self.result = result
        self._index = Index(result)

    def get(
        self,
        metric: str,
        signal: str | None,
        versus: str | None = None,
        within: Slice | None = None,
    ) -> Measurement | None:
        return self._index.get(None, signal, metric, versus=versus, within=within)

    def title(self) -> str:
        auroc = self.get("auroc", SCORE)
        if auroc is None or auroc.value is None:
            return f"Scored {self.result.scored:,} of {counted(self.result.rows.read, 'row')}"
        if auroc.low is None or auroc.low <= 0.5:
            return "These labels do not show that the score finds wrong calls"
        return f"The score ranks a right call above a wrong one {auroc.value:.0%} of the time"

    def lead(self) -> str:
        whole, half = self.get("accuracy", None), self.get("accuracy_at_50", SCORE)
        if not (whole and half) or whole.value is None or half.value is None:
            return 'Add a "correct" field to some rows to measure how well the score works here.'
        return (
            f"Of {counted(whole.n, 'labelled call')}, {cells.percent(whole.value)} are right; of "
            f"the most trusted half, {cells.percent(half.value)}.{self._left_out(whole.n)}"
        )

    def _left_out(self, used: int) -> str:
        """Dropping the rows with no score can flatter the score, so say what they would do."""
        last = next((each for each in self.result.estimates if each.variant == RANKED_LAST), None)
        if last is None or last.value is None:
            return ""
        return (
            f" That leaves out {counted(last.n - used, 'labelled row')} with no score; with such "
            f"rows ranked last, the AUROC is {cells.decimal(last.value)}."
        )

    def signals(self) -> Grid:
        rows = [
            [
                Cell(NAMES[name] + " (baseline)" * (name in self.result.baselines)),
                cells.cell(auroc),
                cells.cell(self.get("accuracy_at_50", name), ACCEPTED),
                cells.cell(self.get("auroc", SCORE, name)),
                Cell(f"{auroc.n:,}"),
            ]
            for name in self.result.signals
            if (auroc := self.get("auroc", name))
        ]
        return Grid(["Signal", "AUROC", ACCEPTED.label, "The score’s lead", "Calls"], rows)

    def slices(self, column: str, signals: Sequence[str]) -> Grid:
        """AUROC for each value of a column, those with the most errors first."""
        wrong = {
            each.slice[column]: round(each.n * (1 - (each.value or 0)))
            for each in self.result.estimates
            if each.metric == "accuracy" and column in each.slice
        }
        rows = [
            [Cell(value), Cell(f"{count:,}")]
            + [_bare(self.get("auroc", name, within={column: value})) for name in signals]
            for value, count in sorted(wrong.items(), key=lambda pair: -pair[1])
        ]
        return Grid([f"AUROC by {column}", "Wrong", *(NAMES[name] for name in signals)], rows)


def _bare(found: Measurement | None) -> Cell:
    return Cell(f"{found.value:.2f}") if found and found.value is not None else cells.NOT_APPLICABLE
