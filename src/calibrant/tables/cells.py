"""One column's cells, read as text, labels or numbers."""

from collections.abc import Callable
from typing import cast

import polars as pl

from calibrant.errors import InputError
from calibrant.tables import limits
from calibrant.tables.distinct import factorise
from calibrant.tables.formats.values import as_text
from calibrant.tables.raw import RawTable, quote

BLANK = "(blank)"
MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "nil", "-", "–", "—")

_RIGHT = ("true", "t", "yes", "y", "correct", "c", "right", "pass", "passed", "wahr", "vrai")
_WRONG = ("false", "f", "no", "n", "incorrect", "i", "wrong", "fail", "failed", "falsch", "faux")
_LABELS = dict.fromkeys(_RIGHT, True) | dict.fromkeys(_WRONG, False)
_TIDY = r"^[!-~](?:[ -~]*[!-~])?$"
POINT_STYLE = r"^[+-]?(\d*|[1-9]\d{0,2}(,\d{3})+)(\.\d*)?([eE][+-]?\d+)?$"
COMMA_STYLE = r"^[+-]?(\d*|[1-9]\d{0,2}(\.\d{3})+)(,\d*)?([eE][+-]?\d+)?$"
_UNCLEAR_MARK = "has a mark that could be decimal or for thousands. Write it as 1234 or 1.234."
_FEW = 50_000


class Column:
    """A column that can say where a bad cell is."""

    def __init__(self, table: RawTable, position: int) -> None:
        self.table = table
        self.name = table.header[position].strip()
        self.cells = cells = as_text(table.fetch(position))
        if cells.dtype.is_float():
            self.cells = cells.fill_nan(None)
        if self.cells.dtype == pl.String:
            self.reject(
                self.cells.str.len_bytes() > limits.MAX_CELL_BYTES,
                f"is over the limit of {limits.MAX_CELL_BYTES:,} bytes in a cell. Shorten it.",
            )

    def reject(self, bad: pl.Series, complaint: str) -> None:
        """Raise for the first bad row, if there is one."""
        if bad.any():
            row = bad.arg_true()[0]
            raise InputError(
                f"{self.table.place(row)}, column {quote(self.name)}: "
                f"{quote(self.cells[row])} {complaint}"
            )

    def text(self) -> pl.Series:
        """Trimmed text, null where blank."""
        return _text(self.cells)

    def categories(self) -> pl.Series:
        """An Enum of the trimmed text, with `BLANK` for a gap."""
        return self._by_distinct(lambda cells: to_enum(_text(cells).fill_null(BLANK)))

    def labels(self) -> tuple[pl.Series, pl.Series]:
        """True, false or null for each row, and which rows hold something else."""
        cells = self.cells
        if cells.dtype == pl.Boolean:
            return cells, pl.repeat(False, len(cells), eager=True)
        if cells.dtype.is_numeric():
            return cells == 1, ((cells != 0) & (cells != 1)).fill_null(False)
        codes = self._by_distinct(_label_codes)
        return codes == 1, (codes == 2).fill_null(False)

    def numbers(self) -> tuple[pl.Series, pl.Series | None]:
        """Finite numbers or null, and which rows had a % sign, if any did."""
        percent = None
        dtype = self.cells.dtype
        if dtype.is_integer() or dtype in (pl.Float64, pl.Boolean, pl.Null):
            values = self.cells.cast(pl.Float64)
        elif dtype.is_numeric():
            # By way of the shortest decimal, so that a 32-bit 0.3 is 0.3.
            values = self._by_distinct(lambda cells: cells.cast(pl.String).cast(pl.Float64))
        else:
            values = self.cells.cast(pl.String).cast(pl.Float64, strict=False).fill_nan(None)
            if values.null_count() > self.cells.null_count():
                values, percent = self._written_numbers()
        self.reject(values.is_infinite(), "is infinite. Give a finite number, or leave it blank.")
        return values, percent

    def _written_numbers(self) -> tuple[pl.Series, pl.Series | None]:
        distinct, spread = self._distinct()
        text = without_missing(_text(distinct).str.normalize("NFKC"))
        percent = text.str.ends_with("%").fill_null(False)
        text = text.str.replace(r"\s*%$", "").str.replace("−", "-", literal=True)
        text = text.str.replace_all(r"[ '’](\d{3})\b", "$1")
        if text.str.contains(",", literal=True).any():
            point, comma = text.str.contains(POINT_STYLE), text.str.contains(COMMA_STYLE)
            only_point, only_comma = point & ~comma, comma & ~point
            unclear = point & comma & text.str.contains("[.,]")
            if only_point.any() == only_comma.any():
                self.reject(spread(unclear), _UNCLEAR_MARK)
            elif only_comma.any():
                only_comma = comma
            text = (
                text.str.replace_all(".", "", literal=True)
                .str.replace(",", ".", literal=True)
                .zip_with(only_comma, text)
            )
            text = text.str.replace_all(",", "", literal=True).zip_with(point, text)
        values = text.cast(pl.Float64, strict=False)
        self.reject(
            spread(values.is_null() & text.is_not_null()),
            "is not a number. Write one such as 0.85 or 85%, or leave the cell blank.",
        )
        return spread(values.fill_nan(None)), spread(percent) if percent.any() else None

    def _by_distinct(self, parse: Callable[[pl.Series], pl.Series]) -> pl.Series:
        distinct, spread = self._distinct()
        return spread(parse(distinct))

    def _distinct(self) -> tuple[pl.Series, Callable[[pl.Series], pl.Series]]:
        """The values to parse, once each if they are few, and the way back to the rows."""
        sample = self.cells.head(2 * _FEW)
        if sample.dtype == pl.Null or sample.n_unique() > _FEW:
            return self.cells, lambda parsed: parsed
        distinct, codes = factorise(self.cells)
        return distinct, lambda parsed: parsed.gather(codes)


def to_enum(text: pl.Series) -> pl.Series:
    return text.cast(pl.Enum(text.unique().sort()))


def categories_of(groups: pl.Series) -> pl.Series:
    return cast(pl.Enum, groups.dtype).categories


def constant(text: str, height: int) -> pl.Series:
    return pl.repeat(text, height, dtype=pl.Enum([text]), eager=True)


def without_missing(text: pl.Series) -> pl.Series:
    missing = text.str.contains(f"(?i)^({'|'.join(MISSING)})$")
    return text.set(missing.fill_null(False), None) if missing.any() else text


def _text(cells: pl.Series) -> pl.Series:
    text = cells.cast(pl.String)
    if cells.dtype.is_float():
        return text.str.strip_suffix(".0")  # spreadsheets and pandas hold 7 as 7.0
    untidy = (~text.str.contains(_TIDY)).arg_true()
    if untidy.is_empty():
        return text
    tidied = text.gather(untidy).str.strip_chars().str.normalize("NFC")
    return text.clone().scatter(untidy, tidied.set(tidied == "", None))


def _label_codes(cells: pl.Series) -> pl.Series:
    """0 for wrong, 1 for right, 2 for neither, null for missing."""
    text = without_missing(_text(cells)).str.normalize("NFKC").str.to_lowercase()
    number = text.str.replace(",", ".", literal=True).cast(pl.Float64, strict=False)
    words = text.str.strip_suffix(".").replace_strict(_LABELS, default=2, return_dtype=pl.UInt8)
    codes = words.set((number == 0).fill_null(False), 0).set((number == 1).fill_null(False), 1)
    return codes.set(text.is_null(), None)
