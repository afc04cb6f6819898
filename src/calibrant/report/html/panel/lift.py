"""What it is worth that mates agree, and how that changes on hard questions."""

from calibrant.report import cells
from calibrant.report.cells import SHARE, Cell, capital
from calibrant.report.figures.intervals import Point, interval_plot
from calibrant.report.html.blocks import Block, Figure, Prose, Table
from calibrant.report.panel import LIFT, PanelView, fifth_name, fifth_range

_SIDES = {"a_mate_agrees": "a mate agrees", "no_mate_agrees": "no mate agrees"}


def worth_blocks(view: PanelView) -> list[Block]:
    said = " ".join(view.worth())
    blocks: list[Block] = [Prose(said)] if said else []
    levels = view.all_of("share", "agreement")
    if levels:
        blocks.append(_levels(view, "accuracy" if view.graded else "share"))
    flags = [
        [
            Cell(capital(rule)),
            cells.cell(caught, SHARE),
            cells.cell(view.get("right_answers_flagged", None, variant), SHARE),
        ]
        for variant, rule in view.flag_rules()
        if (caught := view.get("confident_errors_flagged", None, variant))
    ]
    if flags:
        columns = ["Escalate when", "Confident errors caught", "Right answers stopped"]
        note = "A confident error is a wrong answer given with a confidence of 80% or more."
        blocks.append(Table(columns, flags, numeric=[1, 2], note=note))
    return blocks


def _levels(view: PanelView, metric: str) -> Figure:
    style = cells.metric(metric) if view.graded else SHARE
    points = []
    for level in view.all_of("share", "agreement"):
        name = f"{level.slice['agreement']} of {view.result.extra_calls} agree"
        label = f"{name} ({cells.cell(level, SHARE).text} of answers)" if view.graded else name
        if found := view.get(metric, slice_=level.slice):
            points.append(Point(label, "", found, cells.tip(name, found, style)))
    return Figure(
        name=f"{metric}-by-agreement",
        title=f"{style.label} of answers by how many mates agree",
        spec=interval_plot(points, axis_title=style.label, percent=True),
        caption="Lines are 95% intervals.",
    )


def difficulty_blocks(view: PanelView) -> list[Block]:
    points, rows = [], []
    for fifth in view.result.fifths:
        name, within = fifth_name(fifth), {"difficulty": str(fifth.number)}
        row = [Cell(name, f"{fifth.items:,} items"), Cell(fifth_range(fifth))]
        for variant, side in _SIDES.items():
            if found := view.get("accuracy", None, variant, slice_=within):
                points.append(Point(name, side, found, cells.tip(f"{name}\n{side}", found)))
                row += [cells.cell(found), Cell(f"{found.n:,}")]
        rows.append([*row, cells.cell(view.get("lift", slice_=within), LIFT)])
    if not rows:
        return []
    columns = ["Fifth", "Others right", "Right if a mate agrees", "n", "If none does", "n", "Lift"]
    return [
        Prose(
            "Models tend to share their mistakes on hard questions, and there agreement can vouch "
            "for a wrong answer. Difficulty comes from the models outside the panel."
        ),
        Figure(
            name="accuracy-by-difficulty",
            title="Accuracy with and without a mate’s support, by difficulty",
            spec=interval_plot(points, axis_title="Accuracy", percent=True),
            caption="Lines are 95% intervals. Items that tie stay in one fifth.",
        ),
        Table(columns, rows, numeric=range(1, len(columns))),
    ]
