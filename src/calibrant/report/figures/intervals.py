"""Estimates with their intervals, one named line each."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibrant.report.figures import theme
from calibrant.report.figures.theme import Spec
from calibrant.stats.estimate import Estimate


@dataclass(frozen=True, slots=True)
class Point:
    """An estimate on the line called `label`. Points of one `series` share a colour."""

    label: str
    series: str
    estimate: Estimate
    tip: str


def interval_plot(
    points: Sequence[Point],
    *,
    axis_title: str,
    percent: bool = False,
    reference: float | None = None,
    joined: bool = False,
) -> Spec:
    """Lines keep the order of `points`. An undefined estimate keeps its line, and says so.

    `joined` draws the gap between a line's points, where otherwise they are set one above another.
    """
    labels = {name: at for at, name in enumerate(dict.fromkeys(p.label for p in points))}
    series = {name: at for at, name in enumerate(dict.fromkeys(p.series for p in points))}
    rows = [
        {
            "label": theme.key(point.label),
            "line": labels[point.label],
            "series": theme.key(point.series),
            "place": series[point.series],
            "value": point.estimate.value,
            "low": point.estimate.low,
            "high": point.estimate.high,
            "tip": point.tip,
        }
        for point in points
    ]
    by_series = {"field": "series", "type": "nominal", "sort": {"field": "place", "op": "min"}}
    line = theme.names("label", "line")
    line["axis"] |= {"grid": True, "gridColor": "#f1f4f7"}
    line["scale"] = {"paddingInner": 0.35, "paddingOuter": 0.2}
    legend = {"title": None, "labelExpr": theme.KEY_TEXT} if len(series) > 1 else None
    shared = {
        "y": line,
        "color": by_series | {"scale": {"range": theme.SERIES}, "legend": legend},
        "tooltip": theme.TOOLTIP,
    }
    if not joined:
        shared["yOffset"] = by_series
    # With no precision in the format, Vega gives each tick the digits that it needs.
    axis = {
        "title": axis_title,
        "format": "%" if percent else "f",
        "tickCount": 6,
        "labelOverlap": True,
    }
    layers: list[Spec] = [
        {
            "transform": [{"filter": "isValid(datum.low)"}],
            "mark": {"type": "rule", "strokeWidth": 2, "opacity": 0.55},
            "encoding": shared | {"x": theme.number("low", axis=axis), "x2": {"field": "high"}},
        },
        {
            "transform": [{"filter": "isValid(datum.value)"}],
            "mark": {"type": "circle", "size": 55, "opacity": 1},
            "encoding": shared | {"x": theme.number("value", axis=axis, scale={"zero": False})},
        },
        {
            "transform": [{"filter": "!isValid(datum.value)"}],
            "mark": {
                "type": "text",
                "align": "left",
                "x": 4,
                "fontSize": 10,
                "fontStyle": "italic",
            },
            "encoding": shared | {"text": {"value": "undefined"}},
        },
    ]
    if joined:
        gap = {
            "y": line,
            "x": theme.number("value", aggregate="min", axis=axis),
            "x2": {"field": "value", "aggregate": "max"},
        }
        band = {"type": "rule", "color": "#e1e6eb", "strokeWidth": 8}
        layers.insert(0, {"mark": band, "encoding": gap})
    if reference is not None:
        rule = {"type": "rule", "color": theme.MUTED, "strokeDash": [4, 3]}
        layers.append(theme.once({"mark": rule, "encoding": {"x": {"datum": reference}}}))
    line_height = 20 if joined else 13 + 7 * len(series)
    return theme.single(rows, layers, height=len(labels) * line_height + 16)
