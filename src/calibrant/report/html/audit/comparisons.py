"""Differences between models, signals and slices, and the figures over all models."""

from calibrant.report import cells
from calibrant.report.cells import Cell
from calibrant.report.html.audit.view import AuditView
from calibrant.report.html.blocks import Block, Prose, Table
from calibrant.report.html.common import fold_if_long
from calibrant.results.result import Measurement, slice_name

_MAX_DIFFERENCES = 100
_POOLED_METRICS = ("accuracy", "overconfidence", "ece", "brier", "confident_error", "auroc", "aurc")
_AUROC_PARTS = {
    "rank_normalised": "AUROC, ranked within each model",
    "model_identity": "AUROC due to which model answered",
}


def difference_blocks(view: AuditView) -> list[Block]:
    differences = [m for m in view.result.estimates if m.versus is not None]
    if all(m.value is None for m in differences):
        return []
    differences.sort(key=lambda m: (m.p_holm is None, m.p_holm, -abs(m.value or 0)))
    blocks: list[Block] = [
        Prose(
            "Each interval is for its own comparison. The p-values carry Holm’s correction for "
            "making several, so go by those when picking out a difference. The clearest come first."
        )
    ]
    for kind in ("Signal", "Model", "Slice"):
        found = [m for m in differences if _kind(view, m) == kind]
        table = Table(
            [kind, "Minus", "Measure", "Difference", "p (Holm)", "n"],
            [_difference_row(view, kind, m) for m in found[:_MAX_DIFFERENCES]],
            numeric=[3, 4, 5],
            note=cells.shown_of(_MAX_DIFFERENCES, len(found), "comparisons, the clearest"),
        )
        blocks += fold_if_long(f"Between {kind.lower()}s ({len(found):,})", len(found), [table])
    return blocks


def _kind(view: AuditView, m: Measurement) -> str:
    """What the two sides of a difference are."""
    if m.versus != m.signal and m.versus in view.result.signals:
        return "Signal"
    return "Slice" if m.slice else "Model"


def _difference_row(view: AuditView, kind: str, m: Measurement) -> list[Cell]:
    names = {
        "Model": (m.model or "All models") if len(view.models) > 1 else "",
        "Signal": (m.signal or "") if len(view.result.signals) > 1 else "",
        "Slice": slice_name(m.slice),
    }
    side = names.pop(kind)
    return [
        Cell(side, ", ".join(filter(None, names.values()))),
        Cell(m.versus or ""),
        Cell(cells.metric(m.metric).label),
        cells.cell(m),
        Cell(cells.p_text(m.p_holm)),
        Cell(f"{m.n:,}"),
    ]


def pooled_blocks(view: AuditView) -> list[Block]:
    rows = []
    for signal in [*view.result.signals, None]:
        detail = view.subject("", signal).detail
        for metric in _POOLED_METRICS:
            pooled, macro = view.get(None, signal, metric), view.get(None, signal, metric, "macro")
            if pooled or macro:
                name = Cell(cells.metric(metric).label, detail)
                rows.append([name, cells.cell(pooled), cells.cell(macro)])
        for variant, label in _AUROC_PARTS.items():
            if part := view.get(None, signal, "auroc", variant):
                rows.append([Cell(label, detail), cells.cell(part), cells.NOT_APPLICABLE])
    if not rows:
        return []
    intro = Prose(
        "Pooling treats all rows as one population. A pooled AUROC also reflects which model "
        "answered, for better or worse; ranking the signal within each model first takes that away."
    )
    return [intro, Table(["Measure", "Pooled", "Mean over models"], rows, numeric=[1, 2])]
