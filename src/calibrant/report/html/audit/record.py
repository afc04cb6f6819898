"""The end of the page: findings, excluded rows and methods."""

from calibrant.report import cells
from calibrant.report.cells import Cell, Grid
from calibrant.report.html import common
from calibrant.report.html.audit.view import AuditView
from calibrant.report.html.blocks import Block, Prose
from calibrant.results.audit import AuditResult, Verdict
from calibrant.results.wording import counted

_METHODS = (
    "Intervals are 95%. A proportion of independent rows has Wilson’s interval. Other figures use "
    "a Bayesian bootstrap with two phantom answers in each draw, so that it holds with few "
    "errors; where items repeat, whole items are resampled. ECE has ten equal bins, closed on the "
    "right, and a bias-aware interval. A threshold is certified by exact binomial tests in fixed "
    "sequences (Learn-then-Test) on one row per item. The certificate holds with 95% confidence "
    "for each model, on data like this, and is as good as the labels."
)


def finding_blocks(result: AuditResult) -> list[Block]:
    codes = {(verdict.model, verdict.code) for verdict in result.verdicts}
    several = len(result.verdicts) > 1
    general = [f for f in result.findings if f.model is None]
    verdicts = [f for f in result.findings if (f.model, f.code) in codes]
    others = [f for f in result.findings if f.model is not None and (f.model, f.code) not in codes]
    if not several:
        return common.findings("Findings", general + others, name_models=False)
    return [
        *common.findings("About the whole audit", general, name_models=False),
        *common.findings("Each verdict in full", verdicts, name_models=True),
        *common.findings("About single models", others, name_models=True),
    ]


def excluded_blocks(view: AuditView) -> list[Block]:
    result = view.result
    rows = [
        _excluded_row(view, verdict)
        for verdict in result.verdicts
        if any(result.rows_by_model[verdict.model].excluded.values())
    ]
    if not rows or not result.rows.used:
        return [common.row_counts(result.rows)]
    columns = ["Model", "Used", "Accuracy, all labelled", "Accuracy could be", "AUROC could be"]
    grid = Grid(columns, rows, title=f"{counted(len(rows), 'model')} with excluded rows")
    note = (
        "“Could be” runs from the worst to the best that the excluded rows could hold. "
        "It is a bound, not a 95% interval."
    )
    return [common.row_counts(result.rows), *common.table(grid, note)]


def _excluded_row(view: AuditView, verdict: Verdict) -> list[Cell]:
    model, signal = verdict.model, verdict.signal
    counts = view.result.rows_by_model[model]
    return [
        Cell(model, common.reasons(counts.excluded)),
        Cell(f"{counts.used:,}", f"of {counts.read:,}"),
        cells.cell(
            view.get(model, signal, "accuracy", "all_labelled")
            or view.get(model, signal, "accuracy")
        ),
        cells.bounds(view.get(model, signal, "accuracy", "excluded_bounds")),
        cells.bounds(view.get(model, signal, "auroc", "excluded_bounds")),
    ]


def method_blocks(result: AuditResult) -> list[Block]:
    return [Prose(_METHODS), *common.provenance(result)]
