"""How much input is accepted. docs/input.md states the same figures."""

from calibrant.errors import InputError

MAX_FILE_BYTES = 2_000_000_000
MAX_ROWS = 50_000_000
MAX_COLUMNS = 10_000
MAX_CELLS = 1_000_000_000
MAX_CELL_BYTES = 10_000_000
MAX_JSON_DEPTH = 100
MAX_FILES = 100_000
MAX_SAMPLES = 1_000
"""Different answers to one item by one model: more mean that the items are not told apart."""
MAX_ARCHIVE_BYTES = 10_000_000_000
"""What an Inspect log may unpack to. It is read one member at a time."""
MAX_MEMBER_BYTES = 500_000_000
MAX_WORKBOOK_BYTES = 1_000_000_000
"""What an xlsx file may unpack to."""
MAX_SHEET_CELLS = 50_000_000
"""From A1 to the last row and column in use: the empty cells in between take memory too."""


def check_limit(place: str, amount: int, limit: int, unit: str, fix: str) -> None:
    if amount > limit:
        raise InputError(f"{place} is over the limit of {limit:,} {unit}. {fix}")


def check_shape(name: str, rows: int, columns: int) -> None:
    check_limit(name, rows, MAX_ROWS, "rows", "Give a sample, or one model at a time.")
    check_limit(name, columns, MAX_COLUMNS, "columns", "Keep only the columns that you need.")
    check_limit(name, rows * columns, MAX_CELLS, "cells", "Keep only the columns that you need.")
