"""The panel's signal against each member's own."""

from calibrant.report import cells
from calibrant.report.cells import SHARE, Cell, Grid, capital
from calibrant.report.figures.intervals import Point, interval_plot
from calibrant.report.html.blocks import Block, Figure, KeyFigures, Prose, Table
from calibrant.report.html.common import INTERVALS, MAX_DRAWN_MODELS, table
from calibrant.report.panel import LIFT, PanelView, words

_POOLINGS = {
    None: "Pooled",
    "macro": "Mean over members",
    "rank_normalised": "Pooled, ranked within each member",
    "model_identity": "Due to which member answered",
}


def key_figures(view: PanelView) -> list[Block]:
    result = view.result
    figures = [
        (f"AUROC of {words(result.signal)}", view.get("auroc", view.whole), None),
        (f"AUROC of {words(result.own_signal or '')}", view.own(view.whole), None),
        ("Lift when a mate agrees", view.get("lift"), LIFT),
        ("All wrong alike", view.get("shared_wrong"), SHARE),
        ("All give the same answer", None if view.graded else view.get("unanimous"), SHARE),
    ]
    items = [(label, cells.cell(found, style)) for label, found, style in figures if found]
    if not view.graded:
        return [KeyFigures(items)] if items else []
    note = "AUROC is how well a signal tells right from wrong: 0.5 is chance, 1 is perfect."
    return [KeyFigures(items), Prose(f"{note} {INTERVALS}", quiet=True)]


def member_table(view: PanelView) -> list[Block]:
    result, members = view.result, view.members()
    if not view.graded or view.whole:
        return [] if view.whole else [Prose(f"Members: {', '.join(members)}.", quiet=True)]
    columns = ["Member", "Accuracy", f"AUROC of {words(result.signal)}"]
    if result.own_signal:
        columns += [f"AUROC of {words(result.own_signal)}", "Difference", "Better"]
    rows = []
    for member in members:
        figures = [view.get("accuracy", member), view.get("auroc", member)]
        figures += [view.own(member), view.gain(member)]
        said, tone = view.outcome(member)
        rows.append(
            [Cell(member), *map(cells.cell, figures), Cell(said, tone=tone)][: len(columns)]
        )
    return table(Grid(columns, rows), numeric=range(1, 5))


def auroc_blocks(view: PanelView) -> list[Block]:
    if not view.graded:
        return []
    members, signals = view.members(), view.result.signals
    points = [
        Point(member, words(signal), found, cells.tip(f"{member}\n{words(signal)}", found))
        for member in members[:MAX_DRAWN_MODELS]
        for signal in signals
        if (found := view.get("auroc", member, signal=signal))
    ]
    figure = Figure(
        name="auroc",
        title="AUROC of each signal",
        spec=interval_plot(points, axis_title="AUROC", reference=0.5),
        caption="Lines are 95% intervals, and the dashed one is chance."
        + " The members that the panel helps least come first." * (view.whole is None),
        note=cells.shown_of(MAX_DRAWN_MODELS, len(members), "members"),
    )
    if view.whole:
        gains = [
            [Cell(capital(words(s))), cells.cell(view.get("auroc", view.whole, versus=s))]
            for s in signals[1:]
        ]
        return [figure, Table([f"{capital(words(signals[0]))} minus", "AUROC"], gains, [1])]
    rows = [
        [
            Cell(label),
            *(cells.cell(view.get("auroc", None, variant, signal=signal)) for signal in signals),
            *[cells.cell(view.gain(None, variant))] * bool(view.result.own_signal),
        ]
        for variant, label in _POOLINGS.items()
    ]
    columns = ["AUROC", *(capital(words(signal)) for signal in signals)]
    columns += ["Difference"] * bool(view.result.own_signal)
    intro = Prose(
        "A pooled AUROC also reflects which member answered, and that alone can make a panel win "
        "or lose. Ranking each signal within each member first takes it away."
    )
    return [figure, intro, *table(Grid(columns, rows)), *map(Prose, view.leaked())]
