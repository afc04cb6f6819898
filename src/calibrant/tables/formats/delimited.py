"""CSV and TSV. Every cell stays text, so that `007` and `None` survive."""

import csv
import re
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

import polars as pl

from calibrant.errors import InputError
from calibrant.tables import limits
from calibrant.tables.formats import grid
from calibrant.tables.formats.text import FENCES, decode
from calibrant.tables.raw import RawTable

_SEPARATORS = ",;\t|"
_HEAD_CHARACTERS = 1_000_000
_BLOCK_CHARACTERS = 1_000_000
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
    if not any(map(grid.count_filled, rows)):
        raise InputError(f"{name} has no header. Put the column names in its first row.")
    titles = grid.find_header(rows, known)
    header = rows[titles]
    limits.check_shape(name, 0, len(header))
    # Spaces after a separator are data, unless they hide an opening quote.
    padded = _stripped(_head_rows(head, separator, padded=False)) != _stripped(rows)

    reader = csv.reader(_lines(head), delimiter=separator, skipinitialspace=True)
    for _ in islice(reader, titles + 1):
        pass
    start = sum(map(len, islice(_lines(head), reader.line_num)))
    fix = "Put the column names on a line of their own."
    limits.check_limit(f"The header of {name}", start, _HEAD_CHARACTERS - 1, "characters", fix)
    first_row = titles + 2
    frame = _read_regular(text, start, name, separator, len(header))
    if frame is None:
        checked = _checked_rows(
            _lines(text, start), name, separator, padded, len(header), first_row
        )
        schema = _schema(len(header))
        batches = iter(lambda: list(islice(checked, _BATCH_ROWS)), [])
        frame = pl.concat(
            [pl.DataFrame(schema=schema), *(pl.DataFrame(b, schema, orient="row") for b in batches)]
        )
    return grid.grid_table(name, header, frame, first_row)


def _schema(width: int) -> dict[str, type[pl.DataType]]:
    return {str(at): pl.String for at in range(width)}


def _lines(text: str, start: int = 0) -> Iterator[str]:
    return (line[0] for line in _LINE.finditer(text, start))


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


def _read_regular(
    text: str, start: int, name: str, separator: str, width: int
) -> pl.DataFrame | None:
    """The rows, if the text is strict RFC 4180. On anything else Polars can merge or pad rows."""
    if width > _WIDEST_PATTERN:
        return None
    schema = _schema(width)
    cell = rf'(?:"(?:[^"]|"")*"|[^"{separator}\r\n]*)'
    row = rf"(?:{cell}(?:[{separator}]{cell}){{{width - 1}}})?"

    def parse(span: slice) -> pl.DataFrame | None:
        block = separator.join(schema) + "\n" + text[span]
        if not pl.Series([block]).str.contains(rf"\A(?:{row}\r?\n)*{row}\z").item():
            return None
        return pl.read_csv(block.encode(), separator=separator, schema=schema)

    frames, height = [pl.DataFrame(schema=schema)], 0
    spans, threads = _blocks(text, start), pl.thread_pool_size()
    with ThreadPoolExecutor(threads) as pool:
        while batch := list(islice(spans, 4 * threads)):
            for frame in pool.map(parse, batch):
                if frame is None:
                    return None
                frames.append(frame)
                height += frame.height
                limits.check_shape(name, height, width)
    return pl.concat(frames)


def _blocks(text: str, start: int) -> Iterator[slice]:
    """Stretches of text that each end at a line break outside quotes."""
    while start < len(text):
        end = text.find("\n", start + _BLOCK_CHARACTERS) + 1 or len(text)
        quotes = text.count('"', start, end)
        while quotes % 2 and end < len(text):
            line, end = end, text.find("\n", end) + 1 or len(text)
            quotes += text.count('"', line, end)
        yield slice(start, end)
        start = end


def _checked_rows(
    lines: Iterator[str], name: str, separator: str, padded: bool, width: int, first_row: int
) -> Iterator[list[str]]:
    """Each row at the header's width, or an error that names the row that is not."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=padded, strict=True)
    number = first_row - 1
    try:
        for number, row in enumerate(reader, first_row):
            if len(row) != width:
                if len(row) == 1 and row[0].startswith(FENCES):
                    raise InputError(
                        f"{name}, row {number} is a Markdown fence. Keep only the table inside it."
                    )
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
