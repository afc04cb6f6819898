"""What each threshold keeps, and how often that is wrong."""

from calibrant.report import cells
from calibrant.report.figures.risk_coverage import risk_coverage_panels, risk_coverage_plot
from calibrant.report.html.audit.view import AuditView
from calibrant.report.html.blocks import Block, Choice, Explorer, Figure, Prose
from calibrant.results import wording
from calibrant.results.audit import Curves, RiskPoint
from calibrant.results.wording import counted, exact_percent

_Certificate = tuple[float, float]
"""A certified threshold and where it lies on the curve."""


def threshold_blocks(view: AuditView) -> list[Block]:
    by_signal = {
        signal: curves
        for signal in view.drawn_signals
        if (curves := [curve for curve in view.curves(signal) if curve.risk_coverage])
    }
    if not by_signal:
        return []
    limit = exact_percent(view.result.max_error)
    place = {verdict.model: (at, verdict.signal) for at, verdict in enumerate(view.result.verdicts)}
    in_menu = sorted(
        (curve for curves in by_signal.values() for curve in curves),
        key=lambda curve: (place[curve.model][0], curve.signal != place[curve.model][1]),
    )
    columns = [
        *((f"Error at {kept}% kept", f"risk_at_{kept}", None) for kept in (100, 80, 60, 40, 20)),
        ("AURC", "aurc", None),
    ]
    return [
        Prose(
            "A stricter threshold keeps fewer answers and, if the signal is any good, fewer "
            "errors. Move the slider to see the trade. A threshold picked by eye has no "
            f"guarantee: one that looks under {limit} on these rows is often over it on new ones."
        ),
        Explorer(
            name="threshold",
            title="Error against the share of answers kept",
            menu="Model" if len(by_signal) == 1 else "Model and signal",
            slider="Threshold, from strict to lenient",
            readouts=["Accept at or above", "Answers kept", "Error among kept", "Guarantee"],
            choices=[_choice(view, curve) for curve in in_menu],
            caption="Dots are what a threshold can reach, with 95% intervals. The line between "
            "them is what breaking ties at random would give. An answer with no signal is "
            "never kept.",
            note=view.left_out(),
        ),
        *(_panels(view, signal, curves) for signal, curves in by_signal.items() if len(curves) > 1),
        *view.table("Error at fixed shares kept, and the area under the curve", columns),
    ]


def _certificate(view: AuditView, curve: Curves) -> _Certificate | None:
    threshold = view.get(curve.model, curve.signal, "threshold")
    coverage = view.get(curve.model, curve.signal, "certified_coverage")
    if threshold is None or threshold.value is None or coverage is None or not coverage.value:
        return None
    # The curve leaves out answers with no signal, which the certificate counts as not kept.
    on_curve = (p.coverage for p in curve.risk_coverage if p.threshold == threshold.value)
    return threshold.value, next(on_curve, coverage.value)


def _panels(view: AuditView, signal: str, curves: list[Curves]) -> Figure:
    certified = [(c, found[1] if (found := _certificate(view, c)) else None) for c in curves]
    return Figure(
        name=view.name("risk-coverage", signal),
        title=view.title("Risk and coverage of each model", signal),
        spec=risk_coverage_panels(certified, view.result.max_error),
        caption="The dashed red line is the error limit. A green line marks a certified threshold. "
        "Error is on a square-root scale, to keep small errors apart.",
        note=view.left_out(),
    )


def _choice(view: AuditView, curve: Curves) -> Choice:
    threshold, coverage = _certificate(view, curve) or (None, None)
    points = curve.risk_coverage
    start = len(points) - 1
    if threshold is not None:
        start = max((at for at, p in enumerate(points) if p.threshold >= threshold), default=0)
    return Choice(
        label=view.title(curve.model, curve.signal),
        spec=risk_coverage_plot(curve, coverage, view.result.max_error),
        stops=[_readout(point, threshold, view.result.max_error) for point in points],
        start=start,
    )


def _readout(point: RiskPoint, certified: float | None, max_error: float) -> list[tuple[str, str]]:
    if certified is None:
        guarantee = ("None", "no threshold is certified")
    elif point.threshold == certified:
        guarantee = ("Certified", f"error at most {exact_percent(max_error)}, with 95% confidence")
    else:
        guarantee = ("None", f"the certified threshold is {wording.threshold(certified)}")
    short = point.label
    return [
        (short, "" if float(short) == point.threshold else f"exactly {point.threshold}"),
        (cells.percent(point.coverage), counted(point.n, "answer")),
        (cells.percent(point.risk), f"{cells.percent(point.low)} to {cells.percent(point.high)}"),
        guarantee,
    ]
