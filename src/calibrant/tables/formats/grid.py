"""What CSV and spreadsheets share: titles above the header, empty rows, repeated headers."""

from collections.abc import Collection, Sequence

import polars as pl

from calibrant.tables.raw import RawTable, name_key

HEAD_ROWS = 100
"""How far down the header is looked for."""


def count_known(row: Sequence[str], known: Collection[str]) -> int:
    return len({key for cell in row if len(cell) < 200 and (key := name_key(cell)) in known})


def count_filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def find_header(rows: Sequence[Sequence[str]], known: Collection[str]) -> int:
    """The first row with the most known names, or else the first that looks like a table's."""
    counts = [count_known(row, known) for row in rows]
    if max(counts) >= 2:  # one alone could be a label, such as "correct"
        return counts.index(max(counts))
    filled = [count_filled(row) for row in rows]
    named = (at for at, count in enumerate(counts) if count and filled[at] >= max(filled) - 1)
    return min(next(named, len(rows)), filled.index(max(filled)))


def grid_table(name: str, header: Sequence[str], body: pl.DataFrame, first_row: int) -> RawTable:
    """The rows under a header, without those that are empty or are the header again."""
    spare = pl.Series(range(0), dtype=pl.UInt32)
    if body.height:
        blank = _rows_equal_to(body, [""] * len(header))
        spare = pl.concat([blank, _rows_equal_to(body, [cell.strip() for cell in header])])
    row_numbers: pl.Series | range = range(first_row, first_row + body.height)
    if len(spare):
        keep = pl.repeat(True, body.height, eager=True).scatter(spare, False)
        body, row_numbers = body.filter(keep), keep.arg_true() + first_row
    return RawTable(
        name=name, header=header, height=body.height, fetch=body.to_series, row_numbers=row_numbers
    )


def _rows_equal_to(body: pl.DataFrame, cells: Sequence[str]) -> pl.Series:
    rows = pl.int_range(body.height, dtype=pl.UInt32, eager=True)
    for column, cell in zip(body, cells, strict=True):
        text = (column if len(rows) == body.height else column.gather(rows)).cast(pl.String)
        rows = rows.filter(text.fill_null("").str.strip_chars(" \t\xa0\ufeff") == cell)
    return rows
