"""Which rows answer the same item."""

import polars as pl

from calibrant.tables.cells import Column, without_missing
from calibrant.tables.distinct import factorise


def read_ids(column: Column) -> pl.Series:
    """Ids that are equal across formats once they are text: 7, 7.0 and "7". Null where blank."""
    cells = column.cells
    if cells.dtype.is_integer():
        return cells
    if cells.dtype.is_float() and ((cells == cells.floor()) & (cells.abs() < 2**63)).all():
        return cells.cast(pl.Int64)
    ids = without_missing(column.text())
    if ids.str.ends_with(".0").any() and ids.str.contains(r"^\d+(\.0)?$").all():
        return ids.str.strip_suffix(".0")
    return ids


def with_item_codes(frame: pl.DataFrame) -> pl.DataFrame:
    """Add `item_code` if some item occurs twice. Rows with no id come last, one item each."""
    ids = frame["item"]
    distinct, codes = factorise(ids)
    items = distinct.count()
    if items == ids.count():
        return frame
    codes = (distinct.cast(pl.String).rank("ordinal") - 1).gather(codes)
    if ids.has_nulls():
        # Ordered by what they hold: rows that tie are alike in every way that counts.
        rows = frame.with_row_index().filter(ids.is_null()).sort(frame.columns)["index"]
        spare = pl.int_range(items, items + len(rows), dtype=pl.UInt32, eager=True)
        codes = codes.scatter(rows, spare)
    return frame.with_columns(item_code=codes)
