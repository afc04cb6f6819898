"""What CSV and spreadsheets share: titles above the header, empty rows, repeated headers."""

from collections.abc import Collection, Sequence

import polars as pl

from calibrant.tables.raw import RawTable, name_key

HEAD_ROWS = 100
"""How far down the header is looked for."""
_LONGEST_NAME = 1_000
_RULE = "|:?-+:?"
"""An empty cell, or one of the line under a Markdown table's header."""


def count_known(row: Sequence[str], known: Collection[str]) -> int:
    return len(
        {key for cell in row if len(cell) < _LONGEST_NAME and (key := name_key(cell)) in known}
    )


def count_filled(row: Sequence[str]) -> int:
    return sum(bool(cell.strip()) for cell in row)


def find_header(rows: Sequence[Sequence[str]], known: Collection[str]) -> int:
    """The first row that could be the header: skipping one too many would lose rows silently."""
    counts = [count_known(row, known) for row in rows]
    filled = [count_filled(row) for row in rows]
    sure = next((at for at, count in enumerate(counts) if count >= 2), None)
    if sure is not None:
        return next(at for at, count in enumerate(counts) if count and filled[at] >= filled[sure])
    # One known name alone could be a label, such as "correct".
    widest = max(filled)
    return next(at for at, count in enumerate(counts) if filled[at] + count >= widest)


def grid_table(name: str, header: Sequence[str], body: pl.DataFrame, first_row: int) -> RawTable:
    """The rows under a header, without those that are empty, a rule, or the header again."""
    names = [pl.escape_regex(cell.strip()[:_LONGEST_NAME]) for cell in header]
    spare = pl.concat([_rows_like(body, [_RULE] * len(header)), _rows_like(body, names)])
    row_numbers: pl.Series | range = range(first_row, first_row + body.height)
    if len(spare):
        keep = pl.repeat(True, body.height, eager=True).scatter(spare, False)
        body, row_numbers = body.filter(keep), keep.arg_true() + first_row
    return RawTable(
        name=name, header=header, height=body.height, fetch=body.to_series, row_numbers=row_numbers
    )


def _rows_like(body: pl.DataFrame, patterns: Sequence[str]) -> pl.Series:
    """The rows in which every cell matches its column's pattern."""
    rows = pl.int_range(body.height, dtype=pl.UInt32, eager=True)
    for position, pattern in enumerate(patterns):
        if rows.is_empty():
            break
        column = body.to_series(position)
        text = (column if len(rows) == body.height else column.gather(rows)).cast(pl.String)
        rows = rows.filter(text.fill_null("").str.contains(rf"^[\s\ufeff]*({pattern})\s*$"))
    return rows
