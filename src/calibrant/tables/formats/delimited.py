"""CSV and TSV. Every cell stays text, so that `007` and `None` survive."""

import csv
import io
import re
from collections.abc import Collection, Iterator
from itertools import islice

import polars as pl

from calibrant.errors import InputError
from calibrant.tables import limits
from calibrant.tables.formats import grid
from calibrant.tables.formats.text import decode
from calibrant.tables.raw import RawTable

_SEPARATORS = ",;\t|"
_HEAD_CHARACTERS = 1_000_000
_BATCH_ROWS = 20_000
_WIDEST_PATTERN = 200
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_PACKED = (b"\x1f\x8b", b"\x28\xb5\x2f\xfd", b"\xd0\xcf\x11\xe0", b"%PDF", b"\x89PNG", b"ARROW1")


def recognises(content: bytes) -> bool:
    return not content.startswith(_PACKED)


def read(content: bytes, name: str, known: Collection[str]) -> RawTable:
    if not recognises(content):
        raise InputError(f"{name} is compressed or binary. Save it as plain CSV or as xlsx.")
    text = decode(content, name)
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_CELL_BYTES))
    head = text[:_HEAD_CHARACTERS]
    separator = max(_SEPARATORS, key=lambda candidate: _fit(head, candidate, known))
    rows = _head_rows(head, separator)
    if not rows:
        raise InputError(f"{name} has no header. Put the column names in its first row.")
    titles = grid.find_header(rows, known)
    header = rows[titles]
    limits.check_shape(name, 0, len(header))
    # Spaces after a separator are data, unless they hide an opening quote.
    padded = _stripped(_head_rows(head, separator, padded=False)) != _stripped(rows)

    reader = csv.reader(_lines(head), delimiter=separator, skipinitialspace=True)
    for _ in islice(reader, titles + 1):
        pass
    body = text[sum(map(len, islice(_lines(head), reader.line_num))) :]
    del text
    first_row = titles + 2
    limits.check_shape(name, body.count("\n") if '"' not in body else 0, len(header))
    schema = {str(at): pl.String for at in range(len(header))}
    if _is_regular(body, separator, len(header)):
        # The first line only fixes the width, which an empty row would not.
        source = io.BytesIO((separator.join(schema) + "\n" + body).encode())
        del body
        frame = pl.read_csv(source, separator=separator, schema=schema)
    else:
        checked = _checked_rows(body, name, separator, padded, len(header), first_row)
        batches = iter(lambda: list(islice(checked, _BATCH_ROWS)), [])
        frame = pl.concat(
            [pl.DataFrame(schema=schema), *(pl.DataFrame(b, schema, orient="row") for b in batches)]
        )
    return grid.grid_table(name, header, frame, first_row)


def _lines(text: str) -> Iterator[str]:
    return (line[0] for line in _LINE.finditer(text))


def _head_rows(head: str, separator: str, *, padded: bool = True) -> list[list[str]]:
    reader = csv.reader(_lines(head), delimiter=separator, skipinitialspace=padded)
    return list(islice(reader, grid.HEAD_ROWS))


def _stripped(rows: list[list[str]]) -> list[list[str]]:
    return [[cell.strip() for cell in row] for row in rows]


def _fit(head: str, separator: str, known: Collection[str]) -> tuple[int, int]:
    """How well a separator splits the header: by known names, then by columns."""
    rows = _head_rows(head, separator) or [[]]
    header = rows[grid.find_header(rows, known)]
    return grid.count_known(header, known), len(header)


def _is_regular(body: str, separator: str, width: int) -> bool:
    """Whether the text is strict RFC 4180. On anything else Polars can merge or pad rows."""
    if width > _WIDEST_PATTERN:
        return False
    between = f"[{separator}]"
    cell = rf'(?:"(?:[^"]|"")*"|[^"{separator}\r\n]*)'
    row = rf"(?:{cell}(?:{between}{cell}){{{width - 1}}})?"
    return bool(pl.Series([body]).str.contains(rf"\A(?:{row}\r?\n)*{row}\z").item())


def _checked_rows(
    body: str, name: str, separator: str, padded: bool, width: int, first_row: int
) -> Iterator[list[str]]:
    """Each row at the header's width, or an error that names the row that is not."""
    reader = csv.reader(_lines(body), delimiter=separator, skipinitialspace=padded, strict=True)
    number = first_row - 1
    try:
        for number, row in enumerate(reader, first_row):
            if len(row) != width:
                if grid.count_filled(row[width:] if len(row) > width else row):
                    raise InputError(
                        f"{name}, row {number} has {len(row)} cells and the header has {width}. "
                        f"Give it one for each column, with quotes around any that holds "
                        f"{separator!r}, or remove the row."
                    )
                row = (row + [""] * width)[:width]
            if number % _BATCH_ROWS == 0:
                limits.check_shape(name, number - first_row, width)
            yield row
    except csv.Error as error:
        fault = (
            f"a cell is over the limit of {limits.MAX_CELL_BYTES:,} bytes. Shorten it"
            if "field limit" in str(error)
            else 'a quote is not closed at the end of its cell. Close it, and write "" inside one'
        )
        raise InputError(f"{name}, row {number + 1}: {fault}.") from error
