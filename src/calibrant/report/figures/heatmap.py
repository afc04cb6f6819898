"""A grid of values with names along both sides."""

from collections.abc import Sequence
from dataclasses import dataclass

from calibrant.report.figures import theme
from calibrant.report.figures.theme import Spec

_LABELS_WIDTH = 220
_CELL_WIDTH = 42
_LEVEL_LETTERS = 32  # as many as fit side by side on a phone


@dataclass(frozen=True, slots=True)
class Tile:
    """One cell. It is grey where `value` is None."""

    row: str
    column: str
    value: float | None
    text: str
    tip: str


def heatmap(
    tiles: Sequence[Tile], *, columns: Sequence[str], orange: float, white: float, blue: float
) -> Spec:
    """Rows keep the order of `tiles`. The colours are fixed at three values, so maps compare."""
    downs = {name: at for at, name in enumerate(dict.fromkeys(tile.row for tile in tiles))}
    acrosses = {name: at for at, name in enumerate(columns)}
    rows = [
        {
            "row": theme.key(tile.row),
            "down": downs[tile.row],
            "column": theme.key(tile.column),
            "across": acrosses[tile.column],
            "value": tile.value,
            "text": tile.text,
            "tip": tile.tip,
        }
        for tile in tiles
    ]
    x = theme.names("column", "across")
    x["axis"] |= {
        "orient": "top",
        "labelAngle": 0 if max(map(len, columns)) * len(columns) <= _LEVEL_LETTERS else -35,
        "labelExpr": f"truncate({theme.KEY_TEXT}, 26, 'center')",
    }
    place = {"x": x, "y": theme.names("row", "down"), "tooltip": theme.TOOLTIP}
    stops = sorted([(orange, "#e98f4e"), (white, "#f8f8f6"), (blue, "#5a9bd8")])
    scale = {
        "domain": [value for value, _ in stops],
        "range": [colour for _, colour in stops],
        "interpolate": "lab",
        "clamp": True,
    }
    tile_mark = {"type": "rect", "stroke": "white", "strokeWidth": 1.5}
    layers: list[Spec] = [
        {"mark": tile_mark | {"color": "#e3e6ea"}, "encoding": place},
        {
            "transform": [{"filter": "isValid(datum.value)"}],
            "mark": tile_mark,
            "encoding": place | {"color": theme.number("value", scale=scale, legend=None)},
        },
        {
            "mark": {"type": "text", "color": theme.INK, "fontSize": 11},
            "encoding": place | {"text": {"field": "text"}},
        },
    ]
    min_width = _LABELS_WIDTH + _CELL_WIDTH * len(columns)
    return theme.single(rows, layers, height=22 * len(downs), min_width=min_width)
