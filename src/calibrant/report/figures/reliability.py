"""Reliability curves: accuracy against confidence, with each bin's count and band."""

from collections.abc import Sequence

from calibrant.report.cells import short_names
from calibrant.report.figures import theme
from calibrant.report.figures.theme import Row, Spec
from calibrant.results.audit import Curves, ReliabilityBin

MIN_JOINED = 10
"""Smaller bins stay off the line, which would otherwise mostly trace noise."""


def reliability_plot(curves: Sequence[Curves]) -> Spec:
    """One large plot for a single model; otherwise a small one for each."""
    names = short_names(curve.model for curve in curves)
    rows = [_row(names[c.model], bin_) for c in curves for bin_ in c.reliability if bin_.n]
    if len(curves) == 1:
        return theme.single(rows, _layers(large=True), height=360) | {"width": 560}
    return theme.panels(rows, _layers(large=False), aspect=0.7)


def _row(model: str, bin_: ReliabilityBin) -> Row:
    return {
        "panel": theme.key(model),
        "lower": bin_.lower,
        "upper": bin_.upper,
        "middle": (bin_.lower + bin_.upper) / 2,
        "n": bin_.n,
        "confidence": bin_.confidence,
        "accuracy": bin_.accuracy,
        "low": bin_.low,
        "high": bin_.high,
        "tip": f"{model}\nConfidence {bin_.lower:.0%} to {bin_.upper:.0%}, n = {bin_.n:,}\n"
        f"Mean confidence {bin_.confidence:.1%}\n"
        f"Accuracy {bin_.accuracy:.1%} [{bin_.low:.1%}, {bin_.high:.1%}]",
    }


def _layers(*, large: bool) -> list[Spec]:
    axis = {"format": ".0%", "values": [0, 0.2, 0.4, 0.6, 0.8, 1] if large else [0, 0.5, 1]}
    x = theme.number("confidence", scale={"domain": [0, 1]}, axis=axis | {"title": "Confidence"})
    # The strip below zero holds the counts.
    y_scale = {"domain": [-0.07 if large else -0.12, 1], "nice": False}
    y = theme.number("accuracy", scale=y_scale, axis=axis | {"title": "Accuracy"})
    size = theme.number("n", scale={"range": [12, 260 if large else 90]}, legend=None)
    count = "datum.n < 1000 ? datum.n : format(datum.n, '.2~s')"
    diagonal = {"x": {"datum": 0}, "y": {"datum": 0}, "x2": {"datum": 1}, "y2": {"datum": 1}}
    return [
        {
            "mark": {"type": "rect", "color": theme.BLUE, "opacity": 0.13},
            "encoding": {
                "x": x | {"field": "lower"},
                "x2": {"field": "upper"},
                "y": y | {"field": "low"},
                "y2": {"field": "high"},
                "tooltip": theme.TOOLTIP,
            },
        },
        theme.once(
            {
                "mark": {"type": "rule", "color": theme.MUTED, "strokeDash": [4, 3]},
                "encoding": diagonal,
            }
        ),
        {
            "transform": [{"filter": f"datum.n >= {MIN_JOINED}"}],
            "mark": {"type": "line", "color": theme.BLUE, "strokeWidth": 1.2},
            "encoding": {"x": x, "y": y},
        },
        {
            "mark": {"type": "circle", "color": theme.BLUE, "opacity": 1},
            "encoding": {"x": x, "y": y, "size": size, "tooltip": theme.TOOLTIP},
        },
        {
            "transform": [{"calculate": count, "as": "count"}],
            "mark": {"type": "text", "color": theme.MUTED, "fontSize": 11 if large else 8.5},
            "encoding": {
                "x": x | {"field": "middle"},
                "y": {"datum": -0.04 if large else -0.07},
                "text": {"field": "count"},
            },
        },
    ]
