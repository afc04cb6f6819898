"""One metric across slices: a line for each with one model, and a map with several."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from calibrant.report import cells
from calibrant.report.figures.heatmap import Tile, heatmap
from calibrant.report.figures.intervals import Point, interval_plot
from calibrant.report.html.blocks import Figure
from calibrant.results.result import Measurement, slice_name

_MAX_COLUMNS = 24
_MAX_LINES = 60


class Look(NamedTuple):
    colours: tuple[float, float, float]
    """The values drawn orange, white and blue."""
    legend: str
    """The same in words."""
    reference: float | None = None


class Entry(NamedTuple):
    model: str
    label: str
    found: Measurement


def slice_map(
    entries: Sequence[Entry],
    look: Look,
    *,
    alone: bool,
    name: str,
    title: str,
    axis: str,
    note: str,
) -> Figure:
    """The largest slices. Models keep the order of `entries`; one that is `alone` is not named."""
    sizes: Counter[str] = Counter()
    for each in entries:
        sizes[each.label] += each.found.n
    largest = (label for label, _ in sizes.most_common(_MAX_LINES if alone else _MAX_COLUMNS))
    place = {label: at for at, label in enumerate(sorted(largest, key=_natural_order))}
    drawn = [each for each in entries if each.label in place]
    if alone:
        drawn.sort(key=lambda each: place[each.label])
        spec = interval_plot(
            [Point(each.label, "", each.found, _tip(each)) for each in drawn],
            axis_title=axis,
            percent=cells.metric(drawn[0].found.metric).write is not cells.decimal,
            reference=look.reference,
        )
        caption = "Lines are 95% intervals."
    else:
        orange, white, blue = look.colours
        tiles = [Tile(e.model, e.label, e.found.value, _text(e.found), _tip(e)) for e in drawn]
        spec = heatmap(tiles, columns=list(place), orange=orange, white=white, blue=blue)
        caption = look.legend + " Grey is undefined." * any(tile.value is None for tile in tiles)
    note = f"{cells.shown_of(len(place), len(sizes), 'slices, the largest')} {note}".strip()
    return Figure(name=name, title=title, spec=spec, caption=caption, note=note)


def _text(found: Measurement) -> str:
    if found.value is None:
        return "–"
    write = cells.metric(found.metric).write
    if write is cells.decimal:
        return cells.decimal(found.value, 2)
    return write(found.value).removesuffix("%")


def _tip(entry: Entry) -> str:
    return cells.tip(f"{entry.model}\n{slice_name(entry.found.slice)}", entry.found)


def _natural_order(label: str) -> str:
    """Puts "level 2" before "level 10"."""
    return re.sub(r"(?<![.\d])\d+", lambda digits: digits[0].zfill(20), label.casefold())
