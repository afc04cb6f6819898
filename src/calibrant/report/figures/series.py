"""Small plots of points, each with an optional band and line: one panel for each model."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from calibrant.report.figures import theme
from calibrant.report.figures.theme import Spec


@dataclass(frozen=True, slots=True, kw_only=True)
class Mark:
    """A point. Points of one `series` share a colour and are joined."""

    panel: str
    series: str = ""
    x: float
    y: float
    low: float | None = None
    high: float | None = None
    tip: str


def series_plot(
    marks: Sequence[Mark], *, x_axis: Spec, y_axis: Spec, diagonal: bool = False
) -> Spec:
    """`diagonal` adds the line y = x, and gives both axes one range."""
    order = {name: at for at, name in enumerate(dict.fromkeys(mark.series for mark in marks))}
    rows = [
        asdict(mark)
        | {"panel": theme.key(mark.panel), "series": theme.key(mark.series)}
        | {"place": order[mark.series]}
        for mark in marks
    ]
    scale: Spec = {"zero": False, "padding": 8, "nice": False}
    chance: list[Spec] = []
    if diagonal:
        values = [value for mark in marks for value in (mark.x, mark.y)]
        low, high = min(values) - 0.2, max(values) + 0.2
        scale = {"domain": [low, high], "nice": False}
        ends = {"x": low, "y": low, "x2": high, "y2": high}
        rule = {"type": "rule", "color": theme.MUTED, "strokeDash": [4, 3]}
        encoding = {name: {"datum": value} for name, value in ends.items()}
        chance.append(theme.once({"mark": rule, "encoding": encoding}))
    colour = {
        "field": "series",
        "type": "nominal",
        "sort": {"field": "place", "op": "min"},
        "scale": {"range": theme.SERIES},
        "legend": {"title": None, "labelExpr": theme.KEY_TEXT} if len(order) > 1 else None,
    }
    y = theme.number("y", scale=scale, axis={"tickCount": 5} | y_axis)
    x = theme.number("x", scale=scale, axis={"tickCount": 6} | x_axis)
    place = {"x": x, "y": y, "color": colour}
    layers: list[Spec] = [
        {
            "transform": [{"filter": "isValid(datum.low)"}],
            "mark": {"type": "rule", "strokeWidth": 2, "opacity": 0.45},
            "encoding": place | {"y": y | {"field": "low"}, "y2": {"field": "high"}},
        },
        {"mark": {"type": "line", "strokeWidth": 1.2}, "encoding": place},
        {
            "mark": {"type": "circle", "size": 36, "opacity": 1},
            "encoding": place | {"tooltip": theme.TOOLTIP},
        },
        *chance,
    ]
    if len({mark.panel for mark in marks}) == 1:
        return theme.single(rows, layers, height=320) | {"width": 560}
    return theme.panels(rows, layers, aspect=0.7)
