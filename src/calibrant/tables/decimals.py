"""Gold answers that a spreadsheet saved with a decimal comma."""

import polars as pl

from calibrant.tables.cells import COMMA_STYLE, POINT_STYLE


def with_decimal_points(golds: pl.Series) -> pl.Series:
    """Where most marked numbers are written as 2,5 is, accept 2.5 as well."""
    text = golds.list.join("|")
    if not text.str.contains(r"\d,\d").any():
        return golds
    text = text.str.replace_all(r"[\s'’](\d{3})\b", "$1")
    comma = text.str.contains(COMMA_STYLE) & text.str.contains(r"\d[.,]\d")
    point = text.str.contains(POINT_STYLE) & text.str.contains(r"\d[.,]\d")
    if (comma & ~point).sum() <= point.sum():
        return golds
    number = text.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    return pl.select(pl.when(comma).then(golds.list.concat(number)).otherwise(golds)).to_series()
