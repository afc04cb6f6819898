"""Which rows answer the same item."""

import polars as pl

from calibrant.results.result import Finding
from calibrant.results.wording import counted
from calibrant.tables.cells import Column, without_missing
from calibrant.tables.distinct import factorise
from calibrant.tables.raw import quote

# One question on this many of a model's rows, and on this share of them, looks like a template.
_TEMPLATE_ROWS, _TEMPLATE_SHARE = 20, 0.05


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


def told_apart(ids: pl.Series, questions: pl.Series) -> pl.Series:
    """The ids, with its question added to each one that stands for several."""
    shared = _with_several(ids, questions)
    if shared.is_empty():
        return ids
    both = pl.concat_str(ids, questions, separator=": ", ignore_nulls=True)
    item = pl.when(ids.is_in(shared.implode())).then(both).otherwise(ids.cast(pl.String))
    return pl.select(item).to_series()


def inconsistent(ids: pl.Series, words: pl.Series, column: str, what: str) -> list[Finding]:
    """Point out ids that are kept as items, though their rows differ in question or gold answer."""
    shared = _with_several(ids, words)
    if shared.is_empty():
        return []
    text = (
        f"Rows with the same {quote(column)} count as one item, though the {what} differs for "
        f"{counted(len(shared), 'id')}, such as {quote(shared[0])}. If they are different items, "
        "name a column that tells them apart with --map item=COLUMN."
    )
    return [Finding(model=None, code="inconsistent_items", text=text)]


def _with_several(ids: pl.Series, words: pl.Series) -> pl.Series:
    rows = pl.DataFrame({"id": ids, "words": words}).drop_nulls()
    # Sorting by hash brings an id's rows together in a fifth of the memory that grouping takes.
    order = rows["id"].hash().arg_sort()
    ids, words = rows["id"].gather(order), rows["words"].hash().gather(order)
    return ids.filter((ids == ids.shift()) & (words != words.shift())).unique().sort()


def few_questions(frame: pl.DataFrame, column: str) -> list[Finding]:
    """Point out a question that may be a template, where nothing else tells items apart."""
    sizes = frame.drop_nulls("item").group_by("model", "item").len()
    rows = pl.col("len")
    common = sizes.filter(
        rows >= _TEMPLATE_ROWS, rows >= _TEMPLATE_SHARE * rows.sum().over("model")
    )
    if common.is_empty():
        return []
    _, question, size = common.sort("len", "item").row(-1)
    text = (
        f"With no id column, rows with the same {quote(column)} count as one item, which makes "
        f"{frame.height:,} rows {counted(sizes['item'].n_unique(), 'item')}: {size:,} of them ask "
        f"{quote(question)}. If that is a template, name the real items with --map item=COLUMN."
    )
    return [Finding(model=None, code="few_questions", text=text)]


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
        order = [name for name, dtype in frame.schema.items() if not dtype.is_nested()]
        rows = frame.with_row_index().filter(ids.is_null()).sort(order)["index"]
        spare = pl.int_range(items, items + len(rows), dtype=pl.UInt32, eager=True)
        codes = codes.scatter(rows, spare)
    return frame.with_columns(item_code=codes)
