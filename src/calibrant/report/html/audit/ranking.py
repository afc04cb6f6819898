"""Whether the signal ranks right answers above wrong ones."""

from calibrant.report import cells
from calibrant.report.figures.intervals import Point, interval_plot
from calibrant.report.html.audit.view import AuditView
from calibrant.report.html.blocks import Block, Figure, Prose


def auroc_blocks(view: AuditView) -> list[Block]:
    def best_first(model: str) -> float:
        measured = (view.get(model, signal, "auroc") for signal in view.drawn_signals)
        return -max((m.value for m in measured if m and m.value is not None), default=-1)

    alone = len(view.models) == 1
    points = [
        Point(
            signal if alone else model,
            "" if alone else signal,
            auroc,
            cells.tip(view.title(model, signal), auroc),
        )
        for model in sorted(view.drawn_models, key=best_first)
        for signal in view.drawn_signals
        if (auroc := view.get(model, signal, "auroc"))
    ]
    if all(point.estimate.value is None for point in points):
        return []
    blocks: list[Block] = [
        Prose(
            "AUROC is the chance that a right answer gets a higher signal than a wrong one, with "
            "ties counted as half. It is what a gate depends on: an overconfident model can still "
            "rank its answers well."
        ),
        Figure(
            name="auroc",
            title="AUROC",
            spec=interval_plot(points, axis_title="AUROC", reference=0.5),
            caption="Lines are 95% intervals. The dashed line is chance.",
            note=view.left_out(),
        ),
    ]
    variants = [
        ("Without refusals", "auroc", "without_refusals"),
        ("Missing signal ranked last", "auroc", "missing_ranked_last"),
    ]
    columns = [("AUROC", "auroc", None), *variants, ("meta-I₂ᵣ", "meta_i", None)]
    return blocks + view.table("AUROC and meta-I₂ᵣ for each model", columns)
