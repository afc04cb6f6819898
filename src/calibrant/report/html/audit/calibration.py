"""Whether stated confidence matches accuracy, on average and level by level."""

from calibrant.report import cells
from calibrant.report.figures.intervals import Point, interval_plot
from calibrant.report.figures.reliability import MIN_JOINED, reliability_plot
from calibrant.report.html.audit.view import AuditView
from calibrant.report.html.blocks import Block, Figure, Prose


def gap_blocks(view: AuditView) -> list[Block]:
    figures = [figure for signal in view.drawn_signals if (figure := _gap_figure(view, signal))]
    if not figures:
        return []
    intro = Prose(
        "A calibrated model is right as often as it says it will be. Where mean confidence lies "
        "to the right of accuracy, the model is overconfident."
    )
    return [intro, *figures]


def _gap_figure(view: AuditView, signal: str) -> Figure | None:
    gaps = {
        model: gap.value
        for model in view.drawn_models
        if (gap := view.get(model, signal, "overconfidence")) and gap.value is not None
    }
    if not gaps:
        return None
    points = [
        Point(model, cells.metric(metric).label, measurement, cells.tip(model, measurement))
        for model in sorted(gaps, key=lambda model: -gaps[model])
        for metric in ("accuracy", "mean_confidence")
        if (measurement := view.get(model, signal, metric))
    ]
    return Figure(
        name=view.name("confidence-accuracy", signal),
        title=view.title("Mean confidence and accuracy", signal),
        spec=interval_plot(points, axis_title="Accuracy or confidence", percent=True, joined=True),
        caption="Lines are 95% intervals."
        + (" The most overconfident model comes first." if len(gaps) > 1 else ""),
        note=view.left_out(),
    )


def reliability_blocks(view: AuditView) -> list[Block]:
    figures = [
        Figure(
            name=view.name("reliability", signal),
            title=view.title("Accuracy at each level of confidence", signal),
            spec=reliability_plot(curves),
            caption="Bands are 95% intervals. Numbers along the bottom count each bin’s answers; "
            f"the line joins bins of {MIN_JOINED} or more.",
            note=view.left_out(),
        )
        for signal in view.drawn_signals
        if (curves := [c for c in view.curves(signal) if any(bin_.n for bin_ in c.reliability)])
    ]
    if not figures:
        return []
    columns = [
        ("ECE", "ece", None),
        ("ECE if calibrated", "ece", "if_calibrated"),
        ("Brier score", "brier", None),
        ("Median confidence", "median_confidence", None),
        ("Wrong when at least 80% sure", "confident_error", None),
    ]
    intro = Prose(
        "Of the answers given with 80% confidence, 80% should be right. Points below the dashed "
        "diagonal are overconfident. ECE is the mean distance from that diagonal; chance alone "
        "makes it positive, so it stands beside what a calibrated model would show."
    )
    return [intro, *figures, *view.table("ECE, Brier score and confident errors", columns)]
