"""The best panel that the search found, beside the plain alternative."""

from calibrant.report import cells
from calibrant.report.cells import Cell
from calibrant.report.html.blocks import Block, Prose, Table
from calibrant.report.panel import PanelView


def best_blocks(view: PanelView) -> list[Block]:
    best = view.result.best
    if best is None:
        return []
    metrics = ("accuracy", "risk_at_80", "aurc", "auroc")
    figures = [view.held_out(best, metric) for metric in metrics]
    sides = [
        (Cell(best.lead, f"checked by {', '.join(best.mates)}"), f"{best.cost:g}"),
        (Cell(best.alone, "alone"), f"{best.alone_cost:g}"),
        (Cell("Panel minus alone"), f"{best.cost - best.alone_cost:+g}"),
    ]
    table = Table(
        ["Answers from", "Cost", *(cells.metric(metric).label for metric in metrics)],
        [
            [name, Cell(cost), *(cells.cell(found[at]) for found in figures)]
            for at, (name, cost) in enumerate(sides)
        ],
        numeric=range(1, len(metrics) + 2),
        note="Cost is calls per answer, or the sum of the costs given with --cost. AURC is the "
        "error among the answers kept, averaged over every share that could be kept.",
    )
    method = Prose(
        f"Both were chosen from {best.candidates:,} models for the lowest AURC on "
        f"{best.search_items:,} items, and are judged here on {best.held_out_items:,} others. The "
        "panel ranks its lead’s answers by agreement, and the lead’s own signal breaks ties. For a "
        "threshold with a guarantee, run calibrant certify with --mates.",
        quiet=True,
    )
    return [Prose(view.advice(best)), table, method]
