"""A column as its distinct values and a code for each row, so that each value is handled once."""

from itertools import count

import polars as pl

_CHECKED_AT_ONCE = 1_000_000


def all_differ(cells: pl.Series) -> bool:
    """By hash, which takes little memory. A collision gives a rare false no."""
    return cells.hash().n_unique() == len(cells)


def factorise(cells: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The distinct values, null included, and each row's position among them."""
    # Grouping text by its hash is several times faster than by the text itself.
    for seed in count():
        keys = cells.hash(seed)
        first = keys.arg_unique()
        positions = pl.int_range(len(first), dtype=pl.UInt32, eager=True)
        if len(first) == len(cells):
            return cells, positions
        distinct, codes = cells.gather(first), keys.replace_strict(keys.gather(first), positions)
        if all(
            distinct.gather(codes.slice(at, _CHECKED_AT_ONCE))
            .eq_missing(cells.slice(at, _CHECKED_AT_ONCE))
            .all()
            for at in range(0, len(cells), _CHECKED_AT_ONCE)
        ):
            break
    return distinct, codes
