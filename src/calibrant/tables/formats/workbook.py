"""Excel workbooks (xlsx) with one sheet of answers."""

import io
import re
import zipfile
import zlib
from collections.abc import Collection

import polars as pl

from calibrant.errors import InputError
from calibrant.tables import limits
from calibrant.tables.formats import grid
from calibrant.tables.raw import RawTable, quote, quote_all

_CELL_COLUMN = re.compile(rb' r="([A-Z]{1,3})\d')
_ROW_NUMBER = re.compile(rb'row r="(\d{1,10})"')


def recognises(content: bytes) -> bool:
    return content.startswith(b"PK\x03\x04")


def read(content: bytes, name: str, known: Collection[str]) -> RawTable:
    import fastexcel

    try:
        _check_size(content, name)
        book = fastexcel.read_excel(content)
        heads = {
            sheet: _rows(
                book.load_sheet(
                    sheet, header_row=None, skip_rows=0, n_rows=grid.HEAD_ROWS, dtypes="string"
                ).to_polars()
            )
            for sheet in book.sheet_names
        }
        sheet = _choose_sheet(heads, name, known)
        titles = grid.find_header(heads[sheet], known)
        # Typed, not as text, which would round numbers to nine places.
        body = book.load_sheet(
            sheet, header_row=None, skip_rows=titles + 1, schema_sample_rows=None
        ).to_polars()
    except (
        fastexcel.FastExcelError,
        zipfile.BadZipFile,
        zlib.error,
        EOFError,
        RuntimeError,
    ) as error:
        raise InputError(
            f"{name} cannot be opened as a workbook. Save it again as xlsx, with no password."
        ) from error
    return grid.grid_table(f"{name}, sheet {quote(sheet)}", heads[sheet][titles], body, titles + 2)


def _rows(frame: pl.DataFrame) -> list[list[str]]:
    return [[cell or "" for cell in row] for row in frame.iter_rows()]


def _choose_sheet(heads: dict[str, list[list[str]]], name: str, known: Collection[str]) -> str:
    counts = {
        sheet: max(grid.count_known(row, known) for row in rows)
        for sheet, rows in heads.items()
        if rows
    }
    if not counts:
        raise InputError(f"{name} is empty. Give a table with a header and a row for each answer.")
    enough = min(2, max(counts.values()))
    sheets = [sheet for sheet, count in counts.items() if count >= enough]
    if len(sheets) > 1:
        raise InputError(
            f"{name} has several sheets that could hold the answers: {quote_all(sheets)}. "
            "Save each one that you want as its own file."
        )
    return sheets[0]


def _check_size(content: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        fix = "Save the sheet as CSV."
        limits.check_limit(name, unpacked, limits.MAX_WORKBOOK_BYTES, "bytes unpacked", fix)
        for member in archive.namelist():
            if "worksheets/" in member and member.endswith(".xml"):
                xml = archive.read(member)
                rows = max(map(int, _ROW_NUMBER.findall(xml)), default=0)
                columns = max(map(_column_number, set(_CELL_COLUMN.findall(xml))), default=0)
                fix = "Delete the stray cells far from the table, or save the sheet as CSV."
                limits.check_limit(name, rows * columns, limits.MAX_SHEET_CELLS, "cells", fix)


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**at for at, letter in enumerate(reversed(letters)))
