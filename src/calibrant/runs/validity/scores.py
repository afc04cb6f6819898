"""Per-item scores from any harness, as the table that the gates judge."""

from collections.abc import Sequence

import polars as pl

from calibrant.analysis.validity.evidence import KEY, SCHEMA
from calibrant.errors import InputError
from calibrant.results.result import Source
from calibrant.results.validity import FAMILIES, ORIGINAL
from calibrant.tables.cells import Column, without_missing
from calibrant.tables.load import Input, default_models, load
from calibrant.tables.raw import RawTable, name_key, quote, quote_all
from calibrant.tables.wishes import Wishes

_NEEDED = ("item", "family", "score")
_SPELLINGS = {
    "item": ("item_id", "id"),
    "edit": ("perturbation", "method"),
    "input": ("prompt",),
    "input_sha256": ("input_hash",),
}
_FAMILIES = {name: name for name in (ORIGINAL, *FAMILIES)} | {
    "orig": ORIGINAL,
    "fmt": "format",
    "sem": "semantic",
    "attr": "attribute",
}
WISHES = Wishes(named={name_key(name) for name in (*SCHEMA, "row", "label", "reply")})


def read_scores(
    data: Sequence[Input], benchmark: str, *, is_only: bool
) -> tuple[pl.DataFrame, list[Source]]:
    """The rows of `benchmark`: all of them, where a table names none and it `is_only` one."""
    files = load(data, WISHES)
    parts = [
        _read(file.table, model, benchmark if is_only else "(no benchmark)")
        for file, model in zip(files, default_models(files), strict=True)
    ]
    everything = pl.concat(parts)
    names = everything["benchmark"].unique().sort()
    own = [name for name in names if name_key(name) == name_key(benchmark)]
    scores = everything.filter(pl.col("benchmark").is_in(own))
    if scores.is_empty():
        raise InputError(f"The scores have no rows of {benchmark}. They have {quote_all(names)}.")
    # Edits may be numbered afresh in each family.
    is_shared = (pl.col("family").n_unique().over("edit") > 1) & (pl.col("family") != ORIGINAL)
    edit = pl.when(is_shared).then(pl.concat_str("family", "edit", separator=" ")).otherwise("edit")
    scores = scores.with_columns(benchmark=pl.lit(benchmark), edit=edit)
    if (repeated := scores.filter(pl.struct(KEY).is_duplicated())).height:
        raise InputError(
            f"Item {quote(repeated['item'][0])} has several rows for {quote(repeated['edit'][0])}. "
            "Give each item one original, and name each perturbation in a column called edit."
        )
    return scores, [file.source({}) for file in files]


def column(table: RawTable, *names: str) -> Column | None:
    """The first of these that the table has."""
    found = (table.find(name) for own in names for name in (own, *_SPELLINGS.get(own, ())))
    return next((Column(table, at) for at in found if at is not None), None)


def yes_or_no(cells: Column) -> pl.Series:
    values, odd = cells.labels()
    cells.reject(odd, "is not yes or no. Write 1 or 0, or leave the cell blank.")
    return values


def _read(table: RawTable, model: str, benchmark: str) -> pl.DataFrame:
    found = {name: cells for name in SCHEMA if (cells := column(table, name))}
    if not table.height or not found.keys() >= set(_NEEDED):
        raise InputError(
            f"{table.name} is in the wrong layout: expected a row for each item and edit, with "
            f"{quote_all([*_NEEDED, 'edit', 'input'])}. It has {quote_all(table.header, 8)}."
        )
    given = pl.DataFrame({name: _values(name, cells) for name, cells in found.items()})
    frame = given.with_columns(pl.lit(None).alias(name) for name in SCHEMA if name not in found)
    is_original = pl.col("family") == ORIGINAL
    return (
        frame.cast(SCHEMA)
        .with_columns(
            pl.col("model").fill_null(model),
            pl.col("benchmark").fill_null(benchmark),
            pl.col("applied").fill_null(True) | is_original,
            input=pl.coalesce("input", "input_sha256"),
            edit=pl.when(is_original).then("family").otherwise(pl.coalesce("edit", "family")),
        )
        .select(SCHEMA.names())
    )


def _values(name: str, cells: Column) -> pl.Series:
    if name in ("input", "output"):
        # Untrimmed, since an edit may be one of spacing.
        exact = cells.cells.cast(pl.String)
        return exact.set(cells.text().is_null(), None)
    if name in ("applied", "cut_short"):
        return yes_or_no(cells)
    if name in ("score", "gold"):
        labels, odd = cells.labels()
        values = cells.numbers()[0] if odd.any() else labels.cast(pl.Float64)
        is_share = cells.cells.cast(pl.String).str.contains("%", literal=True).fill_null(False)
        values = (values / 100).zip_with(is_share, values)
        cells.reject(((values < 0) | (values > 1)).fill_null(False), "is not from 0 to 1.")
        return values
    if name in ("options", "gold_position"):
        values, least = cells.numbers()[0], 2 * (name == "options")
        is_odd = (values < least) | (values > 1_000) | (values != values.round())
        cells.reject(is_odd.fill_null(False), f"is not a whole number from {least} to 1,000.")
        return values
    text = cells.text()
    if name == "family":
        text = text.str.to_lowercase().replace_strict(_FAMILIES, default=None)
        cells.reject(text.is_null(), f"is not one of {', '.join((ORIGINAL, *FAMILIES))}.")
    if name == "item":
        cells.reject(text.is_null(), "is blank. Give every row its item's id.")
    return without_missing(text) if name in ("missing", "unit", "input_sha256") else text
