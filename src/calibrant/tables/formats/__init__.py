"""Bytes in, a raw table out. A new format is one file here and one line in `FORMATS`."""

from collections.abc import Callable, Collection
from pathlib import PurePath
from typing import NamedTuple

from calibrant.errors import InputError
from calibrant.tables.formats import delimited, json_rows, parquet, workbook
from calibrant.tables.raw import RawTable, Reader


class Format(NamedTuple):
    title: str
    suffixes: Collection[str]
    recognises: Callable[[bytes], bool]
    read: Reader


FORMATS = (
    Format("Parquet", {".parquet", ".pq"}, parquet.recognises, parquet.read),
    Format("xlsx", {".xlsx", ".xlsm"}, workbook.recognises, workbook.read),
    Format("JSON", {".json", ".jsonl", ".ndjson"}, json_rows.recognises, json_rows.read),
    Format("CSV or TSV", {".csv", ".tsv"}, delimited.recognises, delimited.read),
)


def read_bytes(content: bytes, name: str, known: Collection[str]) -> RawTable:
    """Read as the first format that claims the content or the suffix."""
    if not content or content.isspace():
        raise InputError(f"{name} is empty. Give a table with a header and a row for each answer.")
    suffix = PurePath(name).suffix.lower()
    for candidate in FORMATS:
        if candidate.recognises(content) or suffix in candidate.suffixes:
            return candidate.read(content, name, known)
    titles = ", ".join(candidate.title for candidate in FORMATS)
    raise InputError(f"{name} is not in a known format. Save it, unpacked, as one of: {titles}.")
