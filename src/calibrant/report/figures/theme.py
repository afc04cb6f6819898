"""The look that all figures share, and the two layouts that they come in."""

from collections.abc import Mapping, Sequence
from typing import Any

Spec = dict[str, Any]
Row = Mapping[str, object]

INK = "#1d2733"
MUTED = "#5d6b7a"
BLUE = "#1f66ad"
ORANGE = "#c9601a"
GREEN = "#1b7f56"
RED = "#b5352c"
SERIES = (BLUE, ORANGE, GREEN, "#8a4fb0", "#a68a00", "#c2407f", "#2a9bb5", MUTED)

WIDTH = 880
TOOLTIP = {"field": "tip"}

# A long name loses its start, which tends to be a shared provider. Narrow pages lower the limit.
_LABEL_LENGTH = {"name": "labelLength", "value": 48}
KEY_TEXT = "slice(datum.value, 1)"
"""The expression that gives back the name in a `key`, for an axis, legend or header."""

_CONFIG = {
    "font": "Helvetica, Arial, Liberation Sans, sans-serif",
    "background": "white",
    "aria": False,
    "view": {"stroke": None},
    "axis": {
        "domain": False,
        "ticks": False,
        "gridColor": "#e9edf1",
        "labelColor": MUTED,
        "labelFontSize": 11,
        "labelPadding": 6,
        "labelSeparation": 8,
        "titleColor": MUTED,
        "titleFontSize": 11,
        "titleFontWeight": "normal",
        "titlePadding": 6,
    },
    "axisBand": {"labelColor": INK, "labelFontSize": 12, "labelLimit": 0},
    "legend": {
        "orient": "top",
        "columns": 2,
        "symbolOpacity": 1,
        "labelColor": INK,
        "labelFontSize": 12,
        "labelLimit": 280,
    },
    "title": {
        "anchor": "start",
        "color": INK,
        "fontSize": 15,
        "subtitleColor": MUTED,
        "offset": 14,
    },
}


def key(name: str) -> str:
    """A name as a category. Bare, one such as "constructor" breaks Vega's lookup tables."""
    return f":{name}"


def single(rows: Sequence[Row], layers: Sequence[Spec], *, height: int, min_width: int = 0) -> Spec:
    """One plot that fills the page's width, and scrolls rather than go below `min_width`."""
    return _frame(rows) | {
        "width": max(WIDTH, min_width),
        "height": height,
        "autosize": {"type": "fit-x", "contains": "padding"},
        "usermeta": {"minWidth": min_width},
        "layer": layers,
    }


def panels(rows: Sequence[Row], layers: Sequence[Spec], *, aspect: float) -> Spec:
    """A small plot for each row's `panel`, a `key`, in order of first appearance."""
    order = {name: at for at, name in enumerate(dict.fromkeys(row["panel"] for row in rows))}
    columns = 2 if len(order) in (2, 4) else 3 if len(order) <= 6 else 4
    width = (WIDTH - 40) // columns - 20
    header = {
        "title": None,
        "labelExpr": f"truncate({KEY_TEXT}, labelLength * 0.7, 'left')",
        "labelAnchor": "start",
        "labelColor": INK,
        "labelFontSize": 11,
        "labelPadding": 6,
    }
    return _frame([{**row, "order": order[row["panel"]]} for row in rows]) | {
        "facet": {"field": "panel", "sort": {"field": "order", "op": "min"}, "header": header},
        "columns": columns,
        "spacing": 20,
        "resolve": {"axis": {"x": "independent"}},
        "spec": {"width": width, "height": round(width * aspect), "layer": layers},
    }


def names(field: str, order: str) -> Spec:
    """An axis of names made by `key`, sorted by the number in the field `order`."""
    return {
        "field": field,
        "type": "nominal",
        "sort": {"field": order, "op": "min"},
        "axis": {"title": None, "labelExpr": f"truncate({KEY_TEXT}, labelLength, 'left')"},
    }


def number(field: str, **options: object) -> Spec:
    return {"field": field, "type": "quantitative", **options}


def once(layer: Spec) -> Spec:
    """Draw a layer of constants one time, and not for every row."""
    return layer | {"transform": [{"aggregate": [{"op": "count", "as": "rows"}]}]}


def _frame(rows: Sequence[Row]) -> Spec:
    return {"config": _CONFIG, "params": [_LABEL_LENGTH], "data": {"values": rows}}
