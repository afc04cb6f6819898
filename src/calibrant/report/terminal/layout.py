"""A table that fits its screen: titles wrap first, then intervals go under their values."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.console import Console, ConsoleOptions, JustifyMethod
from rich.table import Table
from rich.text import Text

_GAP = 2
_LEAST_TEXT_WIDTH = 10
_FEW_ROWS = 12
_INTERVAL = re.compile(r" \[[^\[\]]*\]$")


class _Column:
    def __init__(self, title: Text, cells: Sequence[Text], *, numeric: bool) -> None:
        self.title, self.cells, self.numeric = title, cells, numeric
        found = [_INTERVAL.search(cell.plain) if numeric else None for cell in cells]
        self.ends = [each.start() if each else None for each in found]
        """Where each value ends and its interval begins."""
        values = (cell.plain[:end] for cell, end in zip(cells, self.ends, strict=True))
        self.value_widths = sorted(map(cell_len, values)) or [0]
        self.interval_width = max((cell_len(each[0]) for each in found if each), default=0)
        self.longest_word = max(map(cell_len, title.plain.split()), default=1)

    def body_width(self, *, stacked: bool) -> int:
        widest = self.value_widths[-1]
        return max(widest, self.interval_width - 1) if stacked else widest + self.interval_width

    def usual_width(self) -> int:
        """Among many rows a few long names may fold, which costs fewer lines than stacking all."""
        if self.numeric or len(self.cells) <= _FEW_ROWS:
            return max(self.body_width(stacked=False), self.longest_word)
        return max(self.value_widths[len(self.cells) * 3 // 4], self.longest_word)

    def shown(self, *, stacked: bool) -> Iterator[Text]:
        for cell, end in zip(self.cells, self.ends, strict=True):
            if self.interval_width and not stacked:  # the values end in line
                yield Text(" " * (self.value_widths[-1] - cell_len(cell.plain[:end]))) + cell
            else:
                yield cell[:end] + "\n" + cell[end + 1 :] if end else cell


@dataclass(frozen=True)
class FittedTable:
    """What is still too wide then folds. Nothing is cut."""

    titles: Sequence[Text]
    rows: Sequence[Sequence[Text]]
    numeric: Collection[int]

    def __rich_console__(self, _: Console, options: ConsoleOptions) -> Iterator[Table]:
        columns = [
            _Column(title, [row[at] for row in self.rows], numeric=at in self.numeric)
            for at, title in enumerate(self.titles)
        ]
        room = options.max_width - _GAP * (len(columns) - 1)
        stacked = sum(column.usual_width() for column in columns) > room
        table = Table(box=None, pad_edge=False, header_style="bold")
        for column, width in zip(columns, _widths(columns, room, stacked=stacked), strict=True):
            right = column.numeric and (stacked or not column.interval_width)
            justify: JustifyMethod = "right" if right else "left"
            table.add_column(column.title, justify=justify, width=width, overflow="fold")
        for row in zip(*(column.shown(stacked=stacked) for column in columns), strict=True):
            table.add_row(*row)
        yield table


def _widths(columns: Sequence[_Column], room: int, *, stacked: bool) -> list[int]:
    """Titles give way first, then words, and figures last. Each time, the widest column does."""
    bodies = [max(column.body_width(stacked=stacked), column.longest_word) for column in columns]
    widths = [
        min(max(body, column.title.cell_len), max(room, 1))
        for column, body in zip(columns, bodies, strict=True)
    ]
    figures = [
        body if column.numeric else min(body, _LEAST_TEXT_WIDTH)
        for column, body in zip(columns, bodies, strict=True)
    ]
    for floors in (bodies, figures, [1] * len(columns)):
        for _ in range(sum(widths) - room):
            if spare := [at for at, floor in enumerate(floors) if widths[at] > floor]:
                widths[max(spare, key=widths.__getitem__)] -= 1
    return widths
