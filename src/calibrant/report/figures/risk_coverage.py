"""Risk–coverage curves: the error among the answers that a threshold keeps."""

from collections.abc import Sequence

from calibrant.report.cells import short_names
from calibrant.report.figures import theme
from calibrant.report.figures.theme import Row, Spec
from calibrant.results.audit import Curves
from calibrant.results.wording import exact_percent

_X = theme.number(
    "coverage",
    scale={"domain": [0, 1]},
    axis={"title": "Answers kept", "format": ".0%", "values": [0, 0.25, 0.5, 0.75, 1]},
)
_Y = theme.number("risk", axis={"title": "Error among kept", "format": ".1~%", "tickCount": 4})
_REACHABLE = {"filter": "isValid(datum.stop)"}
_CERTIFIED = {"filter": "isValid(datum.certified)"}


def risk_coverage_plot(curve: Curves, certified: float | None, max_error: float) -> Spec:
    """One curve with its intervals. Setting the parameter `stop` rings that reachable point.

    `certified` is the coverage of the certified threshold, where there is one.
    """
    # The wide intervals of the strictest thresholds are cut off, or they would flatten the curve.
    tops = (p.high if p.coverage >= 0.1 else p.risk for p in curve.risk_coverage)
    y = _Y | {"scale": {"domain": [0, min(1, 1.1 * max(1.5 * max_error, *tops))]}}
    interval = {
        "transform": [_REACHABLE],
        "mark": {
            "type": "rule",
            "color": theme.BLUE,
            "opacity": 0.25,
            "strokeWidth": 3,
            "clip": True,
        },
        "encoding": {"x": _X, "y": y | {"field": "low"}, "y2": {"field": "high"}},
    }
    ring = {
        "transform": [{"filter": "datum.stop === stop"}],
        "mark": {"type": "point", "color": theme.ORANGE, "size": 260, "strokeWidth": 3},
        "encoding": {"x": _X, "y": y, "opacity": {"value": 1}},
    }
    limit_label = {
        "mark": {"type": "text", "color": theme.RED, "align": "left", "x": 4, "dy": -8},
        "encoding": {
            "y": {"datum": max_error},
            "text": {"value": f"limit {exact_percent(max_error)}"},
        },
    }
    side = "right" if (certified or 0) > 0.5 else "left"
    certified_label = {
        "transform": [_CERTIFIED],
        "mark": {"type": "text", "color": theme.GREEN, "align": side, "y": -8},
        "encoding": {"x": _X | {"field": "certified"}, "text": {"value": "certified threshold"}},
    }
    layers = [interval, *_layers(y, max_error, 45), theme.once(limit_label), certified_label, ring]
    spec = theme.single(_rows(curve, certified, curve.model), layers, height=300)
    return spec | {"params": [*spec["params"], {"name": "stop", "value": -1}]}


def risk_coverage_panels(curves: Sequence[tuple[Curves, float | None]], max_error: float) -> Spec:
    """A small plot for each curve and its certified coverage, all on one square-root scale."""
    y = _Y | {"scale": {"type": "sqrt"}, "axis": _Y["axis"] | {"values": [0, 0.05, 0.2, 0.5, 1]}}
    names = short_names(curve.model for curve, _ in curves)
    rows = [row for c, certified in curves for row in _rows(c, certified, names[c.model])]
    return theme.panels(rows, _layers(y, max_error, 14), aspect=0.55)


def _rows(curve: Curves, certified: float | None, name: str) -> list[Row]:
    panel = theme.key(name)
    rows: list[Row] = [
        {"panel": panel, "coverage": round(coverage, 6), "risk": round(risk, 6)}
        for coverage, risk in curve.expected_risk
    ]
    rows += [
        {
            "panel": panel,
            "stop": stop,
            "coverage": round(point.coverage, 6),
            "risk": round(point.risk, 6),
            "low": round(point.low, 6),
            "high": round(point.high, 6),
        }
        for stop, point in enumerate(curve.risk_coverage)
    ]
    if certified is not None:
        rows.append({"panel": panel, "certified": certified})
    return rows


def _layers(y: Spec, max_error: float, dot_size: int) -> list[Spec]:
    return [
        theme.once(
            {
                "mark": {"type": "rule", "color": theme.RED, "strokeDash": [4, 3]},
                "encoding": {"y": {"datum": max_error}},
            }
        ),
        {
            "transform": [_CERTIFIED],
            "mark": {"type": "rule", "color": theme.GREEN, "strokeWidth": 1.5},
            "encoding": {"x": _X | {"field": "certified"}},
        },
        {
            "transform": [{"filter": "isValid(datum.risk) && !isValid(datum.stop)"}],
            "mark": {"type": "line", "color": theme.BLUE, "strokeWidth": 1.5},
            "encoding": {"x": _X, "y": y},
        },
        {
            "transform": [_REACHABLE],
            "mark": {"type": "circle", "color": theme.BLUE, "size": dot_size, "opacity": 1},
            "encoding": {"x": _X, "y": y},
        },
    ]
