"""The words and tables of `calibrant grade`, shared by its page and its terminal summary."""

from collections.abc import Sequence

from calibrant.report import cells
from calibrant.report.cells import SHARE, Cell, Grid, Metric
from calibrant.results.grading import FLIP_RATE, GradingResult
from calibrant.results.result import Measurement
from calibrant.results.wording import counted, exact_percent, percent

GAP = Metric("Gap", cells.points)

_COMPARISONS = (
    ("Agreement", "label_agreement", None, SHARE),
    ("Agreement on sure grades", "label_agreement", "sure", SHARE),
    ("Agreement on sure, right grades", "label_agreement", "sure_right", SHARE),
    ("Agreement on doubtful grades", "label_agreement", "doubtful", SHARE),
    ("Cohen’s κ", "kappa", None, Metric("κ")),
    ("Leniency of the rules", "leniency", None, GAP),
    ("Bias to long answers", "length_bias", None, GAP),
    ("Judge’s leniency to itself", "self_leniency", None, GAP),
)


class GradingView:
    def __init__(self, result: GradingResult) -> None:
        self.result = result
        self._found = {
            (m.metric, m.model, m.signal, m.variant, *m.slice.values()): m for m in result.estimates
        }

    def get(
        self,
        metric: str,
        model: str | None = None,
        variant: str | None = None,
        *,
        signal: str | None = None,
        within: Sequence[str] = (),
    ) -> Measurement | None:
        return self._found.get((metric, model, signal, variant, *within))

    def title(self) -> str:
        rules, graded = self.result.rules, self.result.rows.used
        if not graded:
            return "No answer could be graded"
        right, doubtful = sum(r.right for r in rules), sum(r.doubtful for r in rules)
        return (
            f"{counted(graded, 'answer')} graded: {percent(right / graded, 1)} right, "
            f"{percent(doubtful / graded, 1)} doubtful"
        )

    def models(self) -> Grid:
        rows = [
            [
                Cell(model),
                cells.cell(self.get("accuracy", model)),
                cells.bounds(self.get("accuracy", model, "doubtful_bounds")),
                cells.cell(self.get("doubtful_share", model), SHARE),
                cells.cell(self.get("refusal_rate", model), SHARE),
            ]
            for model in self.result.models
        ]
        return Grid(["Model", "Accuracy", "Doubts could make it", "Doubtful", "Refusals"], rows)

    def comparisons(self) -> Grid:
        names = list(self.result.references)
        rows = []
        for label, metric, variant, style in _COMPARISONS:
            found = [self.get(metric, variant=variant, within=[name]) for name in names]
            if any(found):
                rows.append([Cell(label), *(cells.cell(each, style) for each in found)])
        return Grid(["The rules against", *names], rows)

    def rules(self) -> Grid:
        names = list(self.result.references)
        rows = [
            [
                Cell(each.rule),
                *(Cell(f"{count:,}") for count in (each.right, each.wrong, each.doubtful)),
                *(
                    cells.cell(self.get("label_agreement", within=[name, each.rule]), SHARE)
                    for name in names
                ),
            ]
            for each in self.result.rules
        ]
        agreement = [f"Agrees with {name}" for name in names]
        return Grid(["Rule", "Right", "Wrong", "Of these, doubtful", *agreement], rows)

    def noise(self) -> Grid:
        figures: list[tuple[str, str, str | None]] = [("Accuracy", "accuracy", None)]
        figures += [(f"AUROC of {signal}", "auroc", signal) for signal in self.result.signals]
        rows = [
            [
                Cell(model),
                Cell(label),
                cells.cell(self.get(metric, model, signal=signal)),
                cells.cell(flipped),
            ]
            for model in self.result.models
            for label, metric, signal in figures
            if (flipped := self.get(metric, model, "labels_flipped", signal=signal))
        ]
        columns = ["Model", "Figure", "As graded", f"{exact_percent(FLIP_RATE)} flipped"]
        return Grid(columns, rows, names=2)
