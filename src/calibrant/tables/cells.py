"""One column's cells, read as text, labels or numbers."""

from collections.abc import Callable

import polars as pl

from calibrant.errors import InputError
from calibrant.tables import limits
from calibrant.tables.formats.values import to_column
from calibrant.tables.raw import RawTable, quote

BLANK = "(blank)"
MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "nil", "-", "–", "—")

_RIGHT = ("true", "t", "yes", "y", "1", "correct", "c", "right", "pass", "passed", "wahr", "vrai")
_WRONG = (
    "false",
    "f",
    "no",
    "n",
    "0",
    "incorrect",
    "i",
    "wrong",
    "fail",
    "failed",
    "falsch",
    "faux",
)
_LABELS = dict.fromkeys(_RIGHT, True) | dict.fromkeys(_WRONG, False)
_GROUPED = r"^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$"
_FEW = 50_000


class Column:
    """A column that can say where a bad cell is."""

    def __init__(self, table: RawTable, position: int) -> None:
        self.table = table
        self.name = table.header[position].strip()
        self.cells = cells = table.fetch(position)
        if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary, pl.Duration):
            self.cells = to_column(cells.to_list())
        elif cells.dtype.is_float():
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
        commas, grouped = text.str.contains(",", literal=True), text.str.contains(_GROUPED)
        ambiguous = "has a mark that could be decimal or for thousands. Write it as 1234 or 1.234."
        if (commas & ~grouped).any():
            self.reject(spread(text.str.contains(r"^[+-]?[1-9]\d{0,2}\.\d{3}$")), ambiguous)
            text = text.str.replace(",", ".", literal=True)
        elif commas.any():
            if not text.str.contains(r"\.|,.*,").any():
                self.reject(spread(commas), ambiguous)
            text = text.str.replace_all(",", "", literal=True)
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
        cells = self.cells
        if cells.dtype == pl.Null or cells.head(2 * _FEW).n_unique() > _FEW:
            return cells, lambda parsed: parsed
        if cells.dtype.is_numeric() or cells.dtype.is_temporal() or cells.dtype == pl.Boolean:
            distinct = cells.unique()
            positions = pl.int_range(len(distinct), dtype=pl.UInt32, eager=True)
            codes = cells.replace_strict(distinct, positions)
        else:
            distinct = cells.unique().drop_nulls().cast(pl.String)
            codes = cells.cast(pl.Enum(distinct)).to_physical().cast(pl.UInt32)
            if cells.has_nulls():
                codes, distinct = codes.fill_null(len(distinct)), distinct.extend_constant(None, 1)
        return distinct, lambda parsed: parsed.gather(codes)


def to_enum(text: pl.Series) -> pl.Series:
    return text.cast(pl.Enum(text.unique().sort()))


def constant(text: str, height: int) -> pl.Series:
    return pl.repeat(text, height, dtype=pl.Enum([text]), eager=True)


def without_missing(text: pl.Series) -> pl.Series:
    return text.set(text.str.to_lowercase().is_in(MISSING).fill_null(False), None)


def _text(cells: pl.Series) -> pl.Series:
    text = cells.cast(pl.String)
    if cells.dtype.is_float():
        return text.str.strip_suffix(".0")  # spreadsheets and pandas hold 7 as 7.0
    text = text.str.strip_chars().str.normalize("NFC")
    return text.set((text == "").fill_null(False), None)


def _label_codes(cells: pl.Series) -> pl.Series:
    """0 for wrong, 1 for right, 2 for neither, null for missing."""
    text = without_missing(_text(cells)).str.to_lowercase().str.replace(r"[.,]0*$", "")
    codes = text.replace_strict(_LABELS, default=2, return_dtype=pl.UInt8)
    return codes.set(text.is_null(), None)
